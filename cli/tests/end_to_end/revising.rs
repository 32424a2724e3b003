//! `list`, `amend`, `remove`, `rename`, and a `batch` that goes among the lines.

use serde_json::{Value, json};

use super::{Output, Sandbox, column, finish, items};

const SCRIPT: &str = "\
vxs 2
volume size=(16, 16, 16)
let steel = #5c6670   // cold

// The body.
define-part hull {
  fill-box at=(4, 0, 4)   size=(8, 4, 8) color=steel  // low
  define-part arm {
    fill-box x=7 y=4 z=7 size=(2, 2, 9) color=#0000ff
    define-joint yaw axis=y pivot=(8, 4, 8)
  }
}
set-voxel part=hull at=(4, 4, 4) color=#ffffff
define-animation sweep period-ms=1s {
  add-keyframe joint=yaw t-ms=0 value=0 interp=linear
  add-keyframe joint=yaw t-ms=500 value=90deg interp=linear
}
";

fn with_script(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("rig.vxs", text);
    sandbox
}

fn send(sandbox: &Sandbox, flags: &str, input: &str) -> Output {
    finish(&mut sandbox.command(&format!("voxel-anim batch {flags}")), input)
}

fn listed(sandbox: &Sandbox, flags: &str) -> Value {
    column(&sandbox.ask(&format!("voxel-anim list {flags}"), 0)["lines"], "line").into_iter().cloned().collect()
}

/// The script that a call leaves, which one `undo` must bring back to what it was.
#[track_caller]
fn revised(text: &str, call: &str) -> String {
    let sandbox = with_script(text);
    sandbox.ok(&format!("voxel-anim {call}"));
    let result = sandbox.text("rig.vxs");
    sandbox.ok("voxel-anim undo");
    assert_eq!(sandbox.text("rig.vxs"), text, "{call}");
    result
}

#[test]
fn list_gives_the_lines_of_a_part_or_a_clip_with_what_they_need() {
    let sandbox = with_script(SCRIPT);
    assert_eq!(sandbox.ok("voxel-anim list 3-5").out, "3  let steel = #5c6670   // cold\n4\n5  // The body.\n");
    assert_eq!(items(&listed(&sandbox, "")).len(), 17);
    assert_eq!(listed(&sandbox, "--part hull"), json!([3, 6, 7, 12, 13]));
    assert_eq!(listed(&sandbox, "--part arm"), json!([6, 8, 9, 10, 11, 12, 14, 15, 16, 17]));
    assert_eq!(listed(&sandbox, "--animation sweep"), json!([14, 15, 16, 17]));
    assert_eq!(listed(&sandbox, "--animation sweep --part hull"), json!([14, 17]));
    assert!(sandbox.refuses("voxel-anim list --part hul", 1, "undefined-part")["hint"].to_string().contains("hull"));
    sandbox.refuses("voxel-anim list 18", 1, "no-statement");
    let posed = "define-pose up {\n  if true {\n    pose-joint joint=yaw value=1\n  }\n}\nadd-pose animation=sweep pose=up t-ms=900\n";
    sandbox.append("rig.vxs", posed);
    assert_eq!(listed(&sandbox, "--animation sweep"), json!(Vec::from_iter(14..=23)));
}

#[test]
fn amend_changes_only_the_fields_that_it_is_given() {
    for (call, old, new) in [
        ("7 size=8,3,8 'color=#112233'", "size=(8, 4, 8) color=steel", "size=(8, 3, 8) color=#112233"),
        ("7 y=1", "at=(4, 0, 4)", "at=(4, 1, 4)"),
        (
            "7 'at=(1, 2, 3)' hollow=1",
            "(4, 0, 4)   size=(8, 4, 8) color=steel",
            "(1, 2, 3)   size=(8, 4, 8) color=steel hollow=1",
        ),
        ("9 at=1,2,3", "x=7 y=4 z=7", "at=(1, 2, 3)"),
        ("9 z=6", "z=7", "z=6"),
        ("14-17 interp=constant", "interp=linear", "interp=constant"),
        ("15 interp=", "value=0 interp=linear", "value=0"),
        ("14 period-ms=2s loop=false", "period-ms=1s", "period-ms=2s loop=false"),
        ("3 'steel=#000000'", "#5c6670", "#000000"),
        ("13 part=hull,arm", "part=hull", "part=[hull, arm]"),
    ] {
        assert_eq!(revised(SCRIPT, &format!("amend {call}")), SCRIPT.replace(old, new), "{call}");
    }
    let twice =
        "if true { define-part a pivot=(0, 0, 0) } else { define-part b }\nset-pivot part=a at=(0, // why\n 0, 0)";
    for call in ["1 pivot=1,1,1", "2 at=1,1,1"] {
        with_script(twice).refuses(&format!("voxel-anim amend {call}"), 1, "no-statement");
    }
    assert!(
        send(&with_script(twice), "--before 3", "let a = 1").err.contains("Lines 2-3 of the script are one statement")
    );
    let computed = "let p = (1, 2, 3)\ndefine-part a { set-voxel at=p color=#ffffff }";
    assert_eq!(revised(computed, "amend 2 y=5"), computed.replace("at=p", "at=(p.x, 5, p.z)"));
}

#[test]
fn a_revision_prints_its_lines_and_leaves_the_derived_files_current() {
    let sandbox = Sandbox::with_rig("");
    let before = sandbox.public_contents();
    let line = "fill-box part=hull at=(4, 0, 4) size=(8, 4, 8) color=#ff0000";
    let printed = format!("- rig.vxs:5: {line}\n+ rig.vxs:5: {}\n", line.replace("(8, 4, 8)", "(8, 2, 8)"));
    assert_eq!(sandbox.ok("voxel-anim amend 5 height=2").out, printed);
    assert_eq!(sandbox.json("parts/hull.actions.json")[0]["height"], 2);
    assert_eq!(sandbox.ask("voxel-anim remove 10", 0)["removed"][0]["line"], 10);
    assert_eq!(items(&sandbox.json("rig.json")["animations"][0]["tracks"][0]["keyframes"]).len(), 1);
    assert_eq!(column(&sandbox.ask("voxel-anim rename arm boom", 0)["added"], "line"), [4, 6, 7]);
    assert_eq!(sandbox.files_under("parts/"), ["boom.actions.json", "hull.actions.json"]);
    assert_eq!(sandbox.json("rig.json")["joints"][0]["part"], "boom");
    assert_eq!(
        sandbox.ok("voxel-anim undo 3").out,
        "undid: rename arm boom\nundid: remove 10\nundid: amend 5 height=2\n"
    );
    assert!(sandbox.public_contents() == before);
}

#[test]
fn a_bad_revision_changes_nothing() {
    let sandbox = with_script(SCRIPT);
    for (call, exit, code) in [
        ("amend 7 colour=steel", 1, "unknown-field"),
        ("amend 7 color=", 1, "missing-field"),
        ("amend 7 'hollow=1 mode=carve'", 1, "syntax"),
        ("amend 7 'hollow=1\nvxs 2'", 1, "syntax"),
        ("amend 7 y=1 y=2", 1, "duplicate-field"),
        ("amend 5 y=1", 1, "no-statement"),
        ("amend 99 y=1", 1, "no-statement"),
        ("amend 0 y=1", 2, "usage"),
        ("amend 7 y", 2, "usage"),
        ("remove 12", 1, "no-statement"),
        ("remove 9-7", 2, "usage"),
        ("rename hull arm", 1, "name-clash"),
        ("rename hull a/b", 1, "unsafe-name"),
        ("rename nothing x", 1, "undefined-name"),
        ("rename steel 1x", 1, "cannot-rename"),
    ] {
        sandbox.refuses(&format!("voxel-anim {call}"), exit, code);
    }
}

#[test]
fn remove_takes_whole_blocks_and_names_the_lines_that_depend_on_them() {
    let without = |lines: &[usize]| -> String {
        SCRIPT
            .split_inclusive('\n')
            .zip(1..)
            .filter(|(_, number)| !lines.contains(number))
            .map(|(line, _)| line)
            .collect()
    };
    assert_eq!(revised(SCRIPT, "remove 14"), without(&[14, 15, 16, 17]));
    assert_eq!(revised(SCRIPT, "remove 7"), without(&[7]));
    assert_eq!(revised(SCRIPT, "remove 16-17"), without(&[16]));
    assert_eq!(revised(SCRIPT, "remove 4-5"), without(&[4, 5]));
    let branches = "define-part a\nif true {\n  set-pivot part=a at=(1, 1, 1)\n} else {\n  let b = 1\n}\n// end\n";
    assert_eq!(revised(branches, "remove 2"), "define-part a\n// end\n");
    assert_eq!(revised(branches, "remove 4"), branches.replace(" else {\n  let b = 1\n}", ""));

    let sandbox = with_script(SCRIPT);
    for (line, users) in [(3, json!([7])), (10, json!([15, 16])), (6, json!([13, 15, 16]))] {
        let refusal = sandbox.refuses(&format!("voxel-anim remove {line}"), 1, "still-used");
        assert_eq!((&refusal["line"], json!(column(&refusal["notes"], "line"))), (&json!(line), users));
    }
}

#[test]
fn a_batch_goes_among_the_lines_with_their_indent_and_line_ends() {
    let text = SCRIPT.replace('\n', "\r\n");
    let new = "set-voxel at=(5, 4, 5) color=steel";
    let old = "  fill-box at=(4, 0, 4)   size=(8, 4, 8) color=steel  // low\r\n";
    for (flags, wanted) in [("--replace 7", format!("  {new}\r\n")), ("--before 7", format!("  {new}\r\n{old}"))] {
        let sandbox = with_script(&text);
        assert!(send(&sandbox, flags, new).out.ends_with(&format!("+ rig.vxs:7:   {new}\n")));
        assert_eq!(sandbox.text("rig.vxs"), text.replace(old, &wanted));
        sandbox.ok("voxel-anim undo");
        assert_eq!(sandbox.text("rig.vxs"), text);
    }
    // Each fault is at a line that the caller can see: in the input, or in the script as it still is.
    let errors = send(&with_script(SCRIPT), "--replace 3", "let a = 1\nlet b = c\n").err;
    assert!(errors.contains("<stdin>:2:") && errors.contains("rig.vxs:7:"), "{errors}");
}

#[test]
fn a_refused_batch_is_mended_by_one_line_and_keeps_its_place() {
    let sandbox = with_script(SCRIPT);
    let bad = "let a = 1\nlet b = c\nlet d = 3\n";
    sandbox.refuses("voxel-anim batch --retry", 1, "nothing-to-retry");
    let refusal = send(&sandbox, "--before 4", bad);
    assert!(refusal.code == 1 && refusal.err.contains(".vxs-state/rig.vxs.refused"));
    assert_eq!((sandbox.text(".vxs-state/rig.vxs.refused").as_str(), sandbox.text("rig.vxs").as_str()), (bad, SCRIPT));
    assert_eq!(send(&sandbox, "--retry 2", "let b = e").code, 1);
    assert_eq!(send(&sandbox, "--retry 2", "let b = 2").code, 0);
    assert_eq!(sandbox.text("rig.vxs"), SCRIPT.replace("cold\n", &format!("cold\n{}", bad.replace('c', "2"))));
    sandbox.refuses("voxel-anim batch --retry", 1, "nothing-to-retry");

    assert_eq!(send(&sandbox, "", "set-voxel part=leg at=(0, 0, 0) color=steel").code, 1);
    sandbox.ok("voxel-anim define-part --name leg");
    sandbox.ok("voxel-anim batch --retry");
    assert_eq!(items(&sandbox.json("parts/leg.actions.json")).len(), 1);
    assert_eq!(send(&sandbox, "--replace 4", "oops").code, 1);
    sandbox.ok("voxel-anim remove 5");
    sandbox.refuses("voxel-anim batch --retry", 1, "nothing-to-retry");
}

#[test]
fn rename_follows_a_name_into_every_kind_of_place() {
    for (old, new) in [("hull", "body"), ("yaw", "turn"), ("sweep", "scan"), ("steel", "iron")] {
        assert_eq!(revised(SCRIPT, &format!("rename {old} {new}")), SCRIPT.replace(old, new));
    }
    let text = r#"import "std/motion"
define-part body
fill-box part=body at=(4, 4, 4) size=(8, 4, 8) color=#ffffff
symmetric plane=x at=8 {
  define-part leg_l parent=body {
    fill-box at=(4, 0, 4) size=(2, bounds("body").min.y, 2) color=#000000
    define-socket toe_l at=(5, 0, 5)
    define-joint hip_l axes=xz pivot=(5, 4, 5)
  }
}
carve-part part=leg_r source=[body]
define-joint tilt part=body axis=y
define-animation kick period-ms=1s {
  add-keyframe joint=hip_r_x t-ms=0 value=1
  add-pin place=toe_r
  add-level part=leg_l
  use motion.spin joint="tilt" period=1s
}
"#;
    for [old, new, side] in [
        ["leg", "shin", "_l"],
        ["leg", "shin", "_r"],
        ["toe", "tip", "_l"],
        ["hip", "top", "_l"],
        ["body", "trunk", ""],
        ["tilt", "lean", ""],
    ] {
        assert_eq!(revised(text, &format!("rename {old}{side} {new}{side}")), text.replace(old, new), "{old}{side}");
    }
    with_script(text).refuses("voxel-anim rename leg_l shin", 1, "cannot-rename");
    let computed = with_script("for i in 0..2 {\n  define-part \"leg_{i}\"\n}\n");
    assert_eq!(computed.refuses("voxel-anim rename leg_1 arm", 1, "cannot-rename")["line"], 2);

    let scoped = "let w = 1\ncomponent peg(w=2) { set-voxel at=(w, 0, 0) color=#ffffff }\nuse peg w=w\n";
    assert_eq!(revised(scoped, "rename w wide"), scoped.replace("let w", "let wide").replace("w=w", "w=wide"));
    let twice = "define-part head\ndefine-joint head part=head axis=y\n";
    with_script(twice).refuses("voxel-anim rename head skull", 1, "cannot-rename");
    assert_eq!(revised(twice, "rename head 'big nod' --kind joint"), twice.replace("joint head", "joint \"big nod\""));
}

#[test]
fn a_broken_script_is_mended_one_error_at_a_time() {
    let sandbox = with_script(&SCRIPT.replace("#0000ff", "blue").replace("set-voxel", "set-voxl"));
    sandbox.refuses("voxel-anim amend 7 color=nothing", 1, "undefined-name");
    assert_eq!(sandbox.ask("voxel-anim amend 9 color=steel", 0)["diagnostics"][0]["code"], "stale-files");
    sandbox.ok("voxel-anim remove 13");
    assert_eq!(sandbox.json("parts/arm.actions.json")[0]["color"], "#5c6670");
}

#[test]
fn undo_finds_a_revision_after_edits_elsewhere_and_after_going_round_in_a_circle() {
    let sandbox = with_script(SCRIPT);
    sandbox.ok("voxel-anim amend 9 z=6");
    let edit = |text: &str| text.replace("vxs 2\n", "// mine\nvxs 2\n").replace('\n', "\r\n");
    let amended = edit(&sandbox.text("rig.vxs"));
    sandbox.write("rig.vxs", amended.replace("z=6", "z=5"));
    sandbox.refuses("voxel-anim undo", 1, "edited-by-hand");
    sandbox.write("rig.vxs", amended);
    sandbox.ok("voxel-anim undo");
    assert_eq!(sandbox.text("rig.vxs"), edit(SCRIPT));

    let sandbox = with_script(SCRIPT);
    let calls = ["define-part --name leg", "remove 18", "define-part --name leg", "amend 9 z=6", "amend 9 z=7"];
    let states = calls.map(|call| (sandbox.text("rig.vxs"), sandbox.ok(&format!("voxel-anim {call}"))).0);
    for state in states.iter().rev() {
        sandbox.ok("voxel-anim undo");
        assert_eq!(sandbox.text("rig.vxs"), *state);
    }
}

#[test]
fn revisions_beside_other_calls_lose_nothing() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.batch("voxel", &"set-voxel at=(0, 0, 0) color=#000000\n".repeat(6)).code, 0);
    std::thread::scope(|scope| {
        for index in 0..6 {
            let sandbox = &sandbox;
            scope.spawn(move || sandbox.ok(&format!("voxel amend {} x={index}", index + 3)));
            scope.spawn(move || sandbox.ok(&format!("voxel set-voxel --at {index},1,0 --color '#ffffff'")));
        }
    });
    assert_eq!(sandbox.ask("voxel inspect", 0)["voxelCount"], 12);
    let mut across: Vec<_> = items(&sandbox.json("actions.json")).iter().map(|entry| entry["x"].as_i64()).collect();
    across.sort();
    assert_eq!(across, (0..12).map(|twice| Some(twice / 2)).collect::<Vec<_>>());
}

#[test]
fn edit_replaces_text_that_occurs_once() {
    for ending in ["\n", "\r\n"] {
        let script = SCRIPT.replace('\n', ending);
        let edited =
            |old: &str, new: &str| revised(&script, &format!("edit --old '{old}' --new '{new}'")).replace(ending, "\n");
        assert_eq!(edited("90deg", "-45deg"), SCRIPT.replace("90deg", "-45deg"));
        assert_eq!(
            edited("cold\n\n// The body.", "warm\nlet a = 1"),
            SCRIPT.replace("cold\n\n// The body.", "warm\nlet a = 1")
        );
        assert_eq!(edited("// The body.", ""), SCRIPT.replace("// The body.\n", ""));
    }
    let sandbox = with_script(SCRIPT);
    let refusal = |old: &str| {
        sandbox.refuses(&format!("voxel-anim edit --old '{old}' --new x"), 1, "no-statement")["message"].to_string()
    };
    assert!(refusal("interp=linear").contains("2 times on lines 15, 16"));
    assert!(refusal("define-joint yaw axis=x").contains("the nearest is on line"));
    assert_eq!(
        sandbox.refuses("voxel-anim edit --old 'size=(8,4,8) color=steel' --new x", 1, "no-statement")["line"],
        7
    );
    sandbox.refuses("voxel-anim edit --old color=steel --new color=iron", 1, "undefined-name");
}

#[test]
fn amend_and_remove_take_a_declaration_s_name() {
    assert_eq!(revised(SCRIPT, "amend yaw axis=x"), SCRIPT.replace("axis=y", "axis=x"));
    assert_eq!(revised(SCRIPT, "amend steel 'steel=#000000'"), SCRIPT.replace("#5c6670", "#000000"));
    assert_eq!(revised(SCRIPT, "remove sweep"), SCRIPT[..SCRIPT.find("define-animation").unwrap()]);
    let namesakes = "vxs 2\ndefine-part a { define-joint a axis=y }\ndefine-part b { define-joint c axis=y }\n";
    assert_eq!(revised(namesakes, "amend a axis=z"), namesakes.replacen("axis=y", "axis=z", 1));
    assert_eq!(revised(namesakes, "remove c"), namesakes.replace(" define-joint c axis=y", ""));
    let sandbox = with_script(namesakes);
    sandbox.refuses("voxel-anim remove a", 1, "no-statement");
    sandbox.refuses("voxel-anim remove d", 1, "undefined-name");
}

#[test]
fn a_large_change_is_summed_up_and_a_batch_s_warnings_are_at_the_script_s_lines() {
    let sandbox = with_script(SCRIPT);
    let many = String::from_iter((0..30).map(|nth| format!("let a{nth} = 1\n")));
    assert_eq!(send(&sandbox, "--replace 5", &many).out, "rig.vxs: took out 1 line (5), and put in 30 lines (5-34)\n");
    let warned = send(&sandbox, "", "let b = 1\ndefine-part c parent=nothing\n");
    assert!(
        warned.code == 0 && warned.err.contains("rig.vxs:48:") && !warned.err.contains("<stdin>"),
        "{}",
        warned.err
    );
}
