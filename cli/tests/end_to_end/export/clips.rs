//! Baked curves.

use glam::{DAffine3, DVec3, Quat, Vec4};
use serde_json::json;

use super::super::Sandbox;
use super::{Glb, compile, export, extras};

const ARM: &str = "define-part arm pivot=(2, 2, 2)\nfill-box part=arm at=(1, 1, 1) size=(2, 2, 12) color=#808080\n";

/// A chain of parts with mounted, tilted and clamped joints, and curves of every kind.
pub(super) fn random_rig(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut script = String::new();
    script += &format!(
        "define-animation a period-ms={} loop={}\n",
        [1000, 1337, 0][seed as usize % 3],
        seed.is_multiple_of(2)
    );
    for part in 0..5 {
        let parent = if part == 0 { String::new() } else { format!("parent=p{}", rng.usize(part.max(2) - 2..part)) };
        let [x, y, z] = [(); 3].map(|()| rng.u8(..40));
        script += &format!("define-part p{part} {parent} pivot=({z}, {x}.5, {y})\n");
        script += &format!("fill-box part=p{part} at=({x}, {y}, {z}) size=(9, 2, 20) color=#808080\n");
        for joint in (0..rng.usize(1..3)).map(|index| format!("j{part}{index}")) {
            let kind = ["rotation", "rotation", "translation"][rng.usize(..3)];
            let axis = ["x", "y", "z"][rng.usize(..3)];
            let more = ["", "min=-1 max=0.7", "offset=(1, 2.5, -3) orient=(0.3, -1, 2)"][rng.usize(..3)];
            script += &format!(
                "group rotate=(0, {}, 0) {{ define-joint {joint} part=p{part} kind={kind} axis={axis} pivot=({y}, {z}.25, {x}) rest=0.2 {more} }}\n",
                ["0", "0", "30deg"][rng.usize(..3)]
            );
            for _ in 0..rng.usize(..6) {
                let interp =
                    ["constant", "linear", "bezier", "bezier", "ease-in", "ease-out", "ease-in-out"][rng.usize(..7)];
                let handle = if rng.u8(..4) == 0 { "out-handle=(15, 2)" } else { "" };
                let time = 50 * rng.u32(..24);
                let value = 8.0 * rng.f64() - 4.0;
                script += &format!(
                    "add-keyframe animation=a joint={joint} t-ms={time} value={value:.3} interp={interp} {handle}\n"
                );
            }
        }
    }
    script
}

/// The largest distance between a part's corner in the export and in our own posing, at and between the keys.
pub(super) fn worst_error(script: &str, glb: &Glb, clip: &str) -> f64 {
    let model = compile(script);
    let rig = model.rig();
    let mut worst = 0.0f64;
    let animation = rig.animation(clip).unwrap();
    let times = (0..2000).map(|step| f64::from(step) * 1.25).filter(|&time| time < animation.length_ms());
    for time in times {
        let world = glb.world(&glb.locals(Some((clip, time / 1000.0))));
        let pose = rig.pose_at(animation, time);
        for ((part, grid), expected) in rig.parts.iter().zip(model.grids()).zip(pose) {
            let found = world[glb.node(&part.name).index()] * DAffine3::from_translation(-part.pivot);
            let error = |corner| found.transform_point3(corner).distance(expected.transform_point3(corner));
            worst = grid.bounds().unwrap().corners().map(error).into_iter().fold(worst, f64::max);
        }
    }
    worst
}

fn only_channel(script: &str) -> Vec<(f64, [f32; 4])> {
    let glb = export(&format!("{ARM}{script}"), "").0;
    let channels: Vec<_> = glb.0.animations().flat_map(|clip| clip.channels()).collect();
    assert_eq!(channels.len(), 1);
    glb.keys(&channels[0])
}

#[test]
fn no_voxel_strays_by_more_than_the_tolerance() {
    for seed in 0..18 {
        let script = random_rig(seed);
        let glb = export(&script, "").0;
        let worst = worst_error(&script, &glb, "a");
        assert!(worst <= 0.05, "seed {seed}: {worst}");
        for channel in glb.0.animations().flat_map(|clip| clip.channels()) {
            let turns = channel.target().property() == gltf::animation::Property::Rotation;
            let is_in_order = |pair: &[(f64, [f32; 4])]| {
                pair[0].0 < pair[1].0 && (!turns || Vec4::from(pair[0].1).dot(pair[1].1.into()) >= 0.0)
            };
            assert!(glb.keys(&channel).windows(2).all(is_in_order), "seed {seed}");
        }
    }
}

#[test]
fn a_skin_moves_as_the_nodes_do() {
    let script = random_rig(4);
    let [rigid, skinned] = ["", "--skin"].map(|flags| export(&script, flags).0);
    let [expected, found] = [&rigid, &skinned].map(|glb| glb.triangles(Some(("a", 0.4))));
    assert_eq!(found.len(), 60);
    for triangle in found {
        assert!(expected.iter().any(|other| (0..3).all(|i| other.corners[i].distance(triangle.corners[i]) < 1e-3)));
    }
}

#[test]
fn keys_are_spent_only_where_the_curve_bends() {
    let slide = "define-joint j part=arm kind=translation axis=z\ndefine-animation a period-ms=1000 loop=false
        add-keyframe animation=a joint=j t-ms=1000 value=10\nadd-keyframe animation=a joint=j t-ms=0 value=0 interp=";
    assert_eq!(only_channel(&format!("{slide}linear")), [(0.0, [0.0; 4]), (1.0, [0.0, 0.0, 10.0, 0.0])]);
    assert_eq!(only_channel(&format!("{slide}constant")).len(), 2);
    // The curve is 10·(3t² − 2t³). Chords within e of it need ∫√(|f″| / 8e) dt of them, which is 8.2.
    assert!((9..=11).contains(&only_channel(&format!("{slide}bezier out-handle=(333.33, 0)\nadd-keyframe animation=a joint=j t-ms=1000 value=10 in-handle=(-333.33, 0)")).len()));
}

#[test]
fn a_whole_turn_goes_the_long_way_and_closes_its_loop() {
    let spin = "define-joint j part=arm axis=y\ndefine-animation a period-ms=2000
        add-keyframe animation=a joint=j t-ms=0 value=0 interp=linear\nadd-keyframe animation=a joint=j t-ms=2000 value=360deg";
    let glb = export(&format!("{ARM}{spin}"), "").0;
    let nose = glb.world(&glb.locals(Some(("a", 0.5))))[glb.node("arm").index()].transform_vector3(DVec3::Z);
    assert!(nose.distance(DVec3::X) < 1e-5, "{nose}");
    let keys = only_channel(spin);
    assert!(keys.len() <= 8 && keys[keys.len() - 1].0 == 2.0);
    assert!(Quat::from_array(keys[keys.len() - 1].1).abs_diff_eq(-Quat::IDENTITY, 1e-6));
}

#[test]
fn a_loop_whose_last_key_is_early_gets_a_closing_key() {
    let keys = only_channel(
        "define-joint j part=arm kind=translation axis=x\ndefine-animation a period-ms=3000
        add-keyframe animation=a joint=j t-ms=0 value=1 interp=linear\nadd-keyframe animation=a joint=j t-ms=1000 value=4 interp=linear",
    );
    assert_eq!(
        keys.iter().map(|(time, value)| (*time, value[0])).collect::<Vec<_>>(),
        [(0.0, 1.0), (1.0, 4.0), (3.0, 1.0)]
    );
}

#[test]
fn clips_are_named_and_flagged_and_leave_the_rest_pose_alone() {
    let rig = format!(
        "{ARM}define-joint j part=arm axis=x rest=0.3\nrequire-animation unwritten\ndefine-animation keyless period-ms=5\n"
    );
    let clips = "define-animation idle period-ms=500 auto-play=true\nadd-keyframe animation=idle joint=j t-ms=0 value=2
        define-animation once period-ms=900 loop=false\nadd-keyframe animation=once joint=never t-ms=0 value=1";
    let [plain, animated] = [rig.clone(), rig + clips].map(|script| export(&script, "").0);
    assert_eq!(plain.locals(None), animated.locals(None));
    let listed = animated.0.animations().map(|clip| {
        let end = animated.keys(&clip.channels().next().unwrap()).pop().unwrap().0;
        json!([clip.name(), extras(clip.extras()), (end * 1000.0).round()])
    });
    let expected = [
        json!(["idle", {"loop": true, "autoPlay": true, "layer": "idle"}, 500.0]),
        json!(["once", {"loop": false, "autoPlay": false, "layer": "once"}, 900.0]),
    ];
    assert_eq!(listed.collect::<Vec<_>>(), expected);
}

#[test]
fn an_absurd_curve_is_a_located_error() {
    let sandbox = Sandbox::empty();
    let spin = "define-joint j part=arm axis=y\ndefine-animation a period-ms=1000
        add-keyframe animation=a joint=j t-ms=0 value=0 interp=linear\nadd-keyframe animation=a joint=j t-ms=1000 value=1e9";
    sandbox.write("m.vxs", format!("{ARM}{spin}"));
    assert_eq!(sandbox.refuses("vxs export m.vxs --out m.glb", 1, "limit")["line"], 5);
}

#[test]
fn scale_joints_and_baked_frames_play_as_they_pose() {
    let script = "define-part stem { fill-box at=(2, 0, 2) size=(2, 8, 2) color=#808080 }
define-part cap parent=stem { fill-box at=(0, 8, 0) size=(6, 2, 6) color=#ff0000 }
define-joint grow part=stem kind=scale axis=y
define-joint spin part=cap axis=y pivot=(3, 8, 3)
define-animation go period-ms=1s {
  add-swing joints=[grow] value=50%
  add-spin joints=[spin]
  add-event pop t-ms=250
}";
    let model = compile(script);
    let top = |glb: &super::Glb, time| {
        glb.triangles(Some(("go", time)))
            .iter()
            .flat_map(|triangle| triangle.corners)
            .map(|corner| corner.y)
            .fold(0.0, f64::max)
    };
    for (flags, tolerance) in [("", 0.05), ("--skin --forward x", 0.05), ("--bake", 0.51), ("--bake --skin", 0.51)] {
        let (glb, _) = export(script, flags);
        for time in (0..12).map(|frame| f64::from(frame) / 12.0) {
            let expected = model.rig().pose_at(&model.rig().animations[0], 1000.0 * time)[1]
                .transform_point3(glam::DVec3::Y * 10.0)
                .y;
            assert!((top(&glb, time) - expected).abs() < tolerance, "{flags} {time}");
        }
        assert_eq!(super::extras(glb.0.animations().next().unwrap().extras())["events"][0]["name"], "pop");
    }
}

#[test]
fn a_clip_names_the_one_that_follows_it_as_the_file_does() {
    let clips = "define-joint j part=arm axis=y
        define-animation land period-ms=1s then=idle { add-swing joints=[j] value=1 }
        define-animation idle period-ms=1s { add-swing joints=[j] value=1 }";
    for (flags, name) in [("", "idle"), ("--for godot", "idle-loop")] {
        let (glb, _) = export(&format!("{ARM}{clips}"), flags);
        assert_eq!(extras(glb.0.animations().next().unwrap().extras())["then"], name);
    }
}
