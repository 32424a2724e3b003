//! Recording constraints, and reading motion back.

use serde_json::{Value, json};

use super::{Sandbox, column, items};

/// The arm of [`Sandbox::with_rig`] with a socket at its end, and a slider that is pinned to that.
fn pinned() -> Sandbox {
    let sandbox = Sandbox::with_rig("");
    for call in [
        "define-socket --name tip --part arm --at 8,5,16",
        "define-part --name block --parent hull --pivot 8,5,16",
        "define-joint --name slide --part block --kind translation --axes xz",
        "add-pin --place block --target tip --joints slide",
    ] {
        assert_eq!(sandbox.ok(&format!("voxel-anim {call}")).err, "");
    }
    sandbox
}

#[track_caller]
fn assert_near(found: &Value, expected: [f64; 3]) {
    assert!((0..3).all(|i| found[i].as_f64().is_some_and(|found| (found - expected[i]).abs() < 1e-6)), "{found}");
}

#[test]
fn inspect_gives_posed_bounds_and_sockets() {
    let sandbox = pinned();
    for (flags, [min, max, position, facing]) in [
        ("--animation sweep --time 500", [[7.0, 4.0, 7.0], [16.0, 6.0, 9.0], [16.0, 5.0, 8.0], [1.0, 0.0, 0.0]]),
        ("--animation sweep", [[7.0, 4.0, 7.0], [9.0, 6.0, 16.0], [8.0, 5.0, 16.0], [0.0, 0.0, 1.0]]),
    ] {
        let facts = sandbox.ask(&format!("voxel-anim inspect {flags}"), 0);
        let bounds = &facts["parts"][1]["posedBounds"];
        let socket = &facts["sockets"][0];
        for (found, expected) in [
            (&bounds["min"], min),
            (&bounds["max"], max),
            (&socket["posedPosition"], position),
            (&socket["posedFacing"], facing),
        ] {
            assert_near(found, expected);
        }
        assert_eq!(facts["parts"][2]["posedBounds"], Value::Null);
    }
}

#[test]
fn inspect_gives_spans_lowest_points_paths_and_distances() {
    let sandbox = pinned();
    let overview = sandbox.ok("voxel-anim inspect --animation sweep").out;
    assert!(
        overview.contains("yaw  from 0° to 90°, 2 keys: 0° at 0, 90° at 500 ms")
            && overview.contains("arm  y = 4 at 0 ms"),
        "{overview}"
    );
    let path = sandbox.ok("voxel-anim inspect --animation sweep --place tip").out;
    assert!(path.contains("500 ms  tip at (16, 5, 8), facing (1, 0, 0)"), "{path}");
    let facts = sandbox.ask("voxel-anim inspect --animation sweep --place tip --place block", 0);
    assert!(facts["distance"]["max"].as_f64().unwrap() <= 0.1 && items(&facts["places"][1]["path"]).len() > 100);
    assert!(sandbox.ok("voxel-anim inspect --place tip --place hull").out.contains("distance 18.57"));
    sandbox.refuses("voxel-anim inspect --place top", 1, "undefined-place");
}

#[test]
fn a_call_takes_a_point_and_warns_of_what_it_cannot_meet() {
    let sandbox = pinned();
    let answer = sandbox.ask("voxel-anim add-aim --place tip --target -4,20,8 --joints yaw", 0);
    assert_eq!(answer["statement"], "add-aim place=tip target=(-4, 20, 8) joints=[yaw]");
    assert_eq!(column(&answer["diagnostics"], "code"), ["constraint-unmet"]);
    assert_eq!(sandbox.ask("voxel-anim add-event --name x --animation sweep --t-ms 0", 0)["diagnostics"], json!([]));
    sandbox.refuses("voxel-anim add-pin --place tpi --target block", 1, "undefined-place");
    sandbox.refuses("voxel-anim add-spring --joints yaw --frequency 0", 2, "out-of-range");
}

#[test]
fn a_call_solves_only_the_animations_that_it_changes() {
    let sandbox = pinned();
    // Mark what was solved, so that it shows in rig.json for as long as it is reused.
    let solved = sandbox.text(".vxs-state/rig.vxs.solved");
    let marked = solved.split_once('\n').unwrap().1.replacen("[[0,0.0,", "[[0,0.125,", 1);
    let program = super::binary("vxs").metadata().unwrap();
    let build: Result<_, u32> = Ok((program.len(), program.modified().unwrap()));
    let seed = xxhash_rust::xxh3::xxh3_64(format!("{build:?}").as_bytes());
    let marked = format!("{}\n{marked}", xxhash_rust::xxh3::xxh3_64_with_seed(marked.as_bytes(), seed));
    sandbox.write(".vxs-state/rig.vxs.solved", &marked);
    for (call, is_reused) in [
        ("define-animation --name other --period-ms 300", true),
        ("add-swing --animation other --joints yaw --value 0.1", true),
        ("add-keyframe --animation sweep --joint yaw --t-ms 700 --value 1", false),
    ] {
        sandbox.ok(&format!("voxel-anim {call}"));
        assert_eq!(sandbox.text("rig.json").contains("0.125"), is_reused, "{call}");
    }
}

#[test]
fn reusing_what_was_solved_changes_no_byte() {
    let sandbox = pinned();
    for call in [
        "add-spring --joints yaw --gravity 1",
        "fill-box --part arm --at 7,4,0 --size 2,2,9 --color '#0000ff'",
        "define-socket --name tip --part arm --at 8,5,14",
        "define-joint --name yaw --part arm --axis y --pivot 8,4,9 --max 1",
        "define-animation --name sweep --period-ms 1200",
        "set-pivot --part block --at 8,5,12",
        "add-event --name x --animation sweep --t-ms 0",
    ] {
        sandbox.ok(&format!("voxel-anim {call}"));
        sandbox.ok("vxs build rig.vxs --renderer cpu --out fresh");
        assert_eq!(sandbox.text("rig.json"), sandbox.text("fresh/rig.json"), "{call}");
    }
}

#[test]
fn a_fault_in_a_clip_gives_the_call_that_marks_it() {
    let sandbox = Sandbox::with_rig("");
    sandbox.ok("voxel-anim define-joint --name yaw --part arm --axis x --pivot 8,4,8");
    sandbox.ok("voxel-anim add-keyframe --animation sweep --joint yaw --t-ms 500 --value -70deg");
    sandbox.write("my rig.vxs", sandbox.bytes("rig.vxs"));
    for check in ["voxel-anim check", "vxs check 'my rig.vxs'"] {
        let answer = sandbox.ask(check, 0);
        let fault =
            items(&answer["diagnostics"]).iter().find(|warning| warning["code"] == "below-ground").expect("a warning");
        let call = fault["hint"].as_str().unwrap().rsplit('`').nth(1).unwrap();
        let [marked, plain] = [call, call.trim_end_matches("--overlay lints")].map(|call| {
            sandbox.ok(&format!("{call} --renderer cpu --out p.png"));
            sandbox.picture("p.png")
        });
        assert!(call.contains("--animation sweep --time 500") && marked != plain, "{call}");
    }
}

#[test]
fn an_animation_that_is_only_required_cannot_be_played() {
    let sandbox = Sandbox::with_rig("");
    sandbox.ok("voxel-anim require-animation --name walk");
    for flags in ["--filmstrip 4", "--out a.gif"] {
        sandbox.refuses(&format!("voxel-anim render --animation walk {flags}"), 1, "missing-animation");
    }
}

#[test]
fn a_sideways_walk_is_measured_along_its_way() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", "import \"std/human\" as human\nuse human.human");
    let clips = sandbox.ask("vxs inspect a.vxs", 0)["animations"].take();
    let aside =
        |clip: &&serde_json::Value| clip["extras"]["groundDirection"][0].as_f64().is_some_and(|x| x.abs() > 0.9);
    let clip = super::items(&clips).iter().find(aside).expect("a strafe");
    let gait = sandbox.ask(&format!("vxs inspect a.vxs --animation {}", clip["name"]), 0)["gait"].take();
    let [measured, stated] = [&gait, &clip["extras"]].map(|own| own["groundSpeed"].as_f64().expect("a speed"));
    assert!((measured / stated - 1.0).abs() < 0.15, "{measured} {stated}");
}
