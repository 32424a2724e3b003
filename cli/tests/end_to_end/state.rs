//! A script's private files, and a workspace under version control.

use serde_json::{Value, json};

use super::stored::stored;
use super::{Sandbox, column, items};

const DOT: &str = "voxel-anim set-voxel --part hull --color '#123456' --at";

/// The bytes of some files, as a commit keeps them.
struct Commit(Vec<(&'static str, Vec<u8>)>);

impl Commit {
    fn of(sandbox: &Sandbox, files: &[&'static str]) -> Self {
        Self(files.iter().map(|&name| (name, sandbox.bytes(name))).collect())
    }

    fn check_out(&self, sandbox: &Sandbox) {
        self.0.iter().for_each(|(name, bytes)| sandbox.write(name, bytes));
    }
}

fn backups(sandbox: &Sandbox) -> Vec<String> {
    sandbox.files_under("").into_iter().filter(|name| name.ends_with(".bak")).collect()
}

fn warnings(sandbox: &Sandbox, call: &str) -> Vec<Value> {
    column(&sandbox.ask(call, 0)["diagnostics"], "code").into_iter().cloned().collect()
}

#[test]
fn private_files_are_in_one_folder_that_git_ignores() {
    let sandbox = Sandbox::with_rig("");
    sandbox.ok("voxel-anim add-spring --joints yaw");
    assert_eq!(sandbox.batch("voxel-anim", "oops").code, 1);
    let beside: Vec<_> = sandbox.files_under("").into_iter().filter(|name| !name.contains('/')).collect();
    assert_eq!(beside, ["rig.json", "rig.vxs", "voxel-anim.config.json", "voxel.config.json"]);
    assert_eq!(sandbox.text(".vxs-state/.gitignore"), "*\n");
    sandbox.refuses("voxel-anim render --out .vxs-state/a.png", 1, "protected-file");
}

#[test]
fn an_old_workspace_moves_in_with_its_history() {
    let sandbox = stored("1/rig");
    sandbox.write("rig.vxs.cache", "1234567890\n{}");
    sandbox.write("rig.vxs.refused", "define-part spare\n");
    sandbox.write("rig.vxs.voxels", "my own notes");
    sandbox.refuses("voxel-anim set-voxel --part none --at 0,0,0 --color '#123456'", 1, "undefined-part");
    let script = sandbox.text("rig.vxs");
    sandbox.ok("voxel-anim batch --retry");
    assert_eq!(sandbox.files_under("rig.vxs."), ["voxels"]);
    sandbox.ok("voxel-anim undo 2");
    assert_eq!(sandbox.text("rig.vxs"), script);
    assert_eq!(sandbox.ask("voxel-anim undo", 0)["undone"], json!([script.lines().last()]));
}

#[test]
fn no_checkout_brings_back_a_line_or_makes_a_backup() {
    const FILES: [&str; 3] = ["rig.vxs", "rig.json", "parts/hull.actions.json"];
    for restored in 1..8 {
        let sandbox = Sandbox::with_rig("");
        let tracked: Vec<_> = (0..3).filter(|bit| restored >> bit & 1 == 1).map(|bit| FILES[bit]).collect();
        let first = Commit::of(&sandbox, &tracked);
        sandbox.ok(&format!("{DOT} 1,1,1"));
        sandbox.ok("voxel-anim define-joint --name roll --part arm --axis z");
        let second = Commit::of(&sandbox, &tracked);
        sandbox.ok("voxel-anim undo 2");
        sandbox.ok("voxel-anim amend 5 color=#00ff00");
        sandbox.ok("voxel-anim amend 5 color=#ff0000");
        for commit in [&second, &first, &second] {
            commit.check_out(&sandbox);
            let script = sandbox.text("rig.vxs");
            assert_eq!(warnings(&sandbox, &format!("{DOT} 2,2,2")), [""; 0], "{tracked:?}");
            assert_eq!(sandbox.text("rig.vxs"), script + "set-voxel part=hull at=(2, 2, 2) color=#123456\n");
            sandbox.ok("voxel-anim undo");
        }
        assert_eq!(backups(&sandbox), [""; 0]);
    }
}

#[test]
fn an_entry_that_another_clone_wrote_is_not_taken_in() {
    let [sandbox, clone] = [(); 2].map(|()| Sandbox::with_rig(""));
    clone.ok(&format!("{DOT} 1,1,1"));
    clone.write("rig.vxs", clone.text("rig.vxs").replace("(1, 1, 1)", "(3, 3, 3)"));
    Commit::of(&clone, &["rig.vxs", "parts/hull.actions.json"]).check_out(&sandbox);
    sandbox.ok(&format!("{DOT} 2,2,2"));
    assert!(!sandbox.text("rig.vxs").contains("(1, 1, 1)"));
}

#[test]
fn undo_passes_over_steps_that_a_checkout_discarded() {
    let sandbox = Sandbox::with_rig("");
    let commit = Commit::of(&sandbox, &["rig.vxs"]);
    sandbox.ok(&format!("{DOT} 1,1,1"));
    sandbox.ok(&format!("{DOT} 2,2,2"));
    commit.check_out(&sandbox);
    sandbox.ok(&format!("{DOT} 3,3,3"));
    assert!(sandbox.ask("voxel-anim undo 2", 0)["undone"][1].as_str().unwrap().starts_with("add-keyframe"));
}

#[test]
fn what_is_taken_over_and_not_carried_is_kept() {
    let entry = r##"[{"op": "set_voxel", "x": 1, "y": 1, "z": 1, "color": "#123456", "why": "an eye"}]"##;
    let key = r#"{"animations": [{"name": "a", "periodMs": 9, "tracks": [{"joint": "j", "keyframes": [{"tMs": 0, "value": 1, "note": "hit"}]}]}]}"#;
    for (call, file, text) in [
        ("voxel init", "actions.json", r#"{"on": "push"}"#),
        ("voxel init", "actions.json", r#"[{"op": "set_voxel", "x": 1, "#),
        ("voxel clear-voxel --at 0,0,0", "actions.json", entry),
        ("voxel-anim init", "rig.json", r#"{"mast": "aft", "sails": 3}"#),
        ("voxel-anim define-part --name a", "rig.json", r#"{"mast": "aft", "sails": 3}"#),
        ("voxel-anim define-part --name a", "rig.json", r#"{"parts": [], "extras": {"sockets": [{"name": "s"}]}}"#),
        ("voxel-anim define-part --name a", "rig.json", key),
        ("voxel-anim define-part --name a", "parts/a.actions.json", "my notes"),
        ("voxel render", "model.png", "my picture"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, text);
        assert!(warnings(&sandbox, call).contains(&json!("foreign-change")), "{call}: {text}");
        assert_eq!(sandbox.text(&format!("{file}.bak")), text);
        assert!(!sandbox.bytes(file).windows(4).any(|word| word == b"mast"));
    }
    let sandbox = Sandbox::empty();
    sandbox.write("rig.json", "{\"parts\": [");
    sandbox.refuses("voxel-anim init --width 8 --height 8 --depth 8", 1, "bad-rig");
}

#[test]
fn unknown_keys_of_rig_json_are_carried() {
    let sandbox = Sandbox::new();
    let rig = json!({
        "parts": [{ "name": "hull", "pivot": [0, 0, 0], "mass": 3 }, { "name": "lid", "extras": { "loot": true } }],
        "animations": [{ "name": "walk", "periodMs": 0, "extras": { "sound": "step" } }],
        "extras": { "hp": 100 }, "author": "a studio",
    });
    sandbox.write("rig.json", rig.to_string());
    let calls = [
        "define-socket --name s --part hull --at 0,0,0",
        "define-part --name leg",
        "undo",
        "init",
        "define-part --name toe",
    ];
    for (nth, call) in calls.into_iter().enumerate() {
        assert_eq!(warnings(&sandbox, &format!("voxel-anim {call}")), [""; 0], "{call}");
        let mut now = sandbox.json("rig.json");
        assert_eq!([&now["extras"]["hp"], &now["author"]], [&json!(100 + nth), &json!("a studio")]);
        assert_eq!([&now["parts"][0]["mass"], &now["parts"][1]["extras"]["loot"]], [&json!(3), &json!(true)]);
        assert_eq!(now["animations"][0]["extras"]["sound"], "step");
        assert_eq!(now["extras"]["sockets"].is_array(), nth < 3);
        now["extras"]["hp"] = json!(101 + nth);
        sandbox.write("rig.json", now.to_string());
    }
    assert_eq!(warnings(&sandbox, "voxel-anim rename lid cap"), ["foreign-change"]);
    assert_eq!(items(&sandbox.json("rig.json.bak")["parts"])[1]["extras"]["loot"], true);
}

#[test]
fn the_files_of_a_part_that_has_gone_are_removed() {
    let sandbox = Sandbox::with_rig("");
    sandbox.ok("voxel-anim render --size 16");
    sandbox.ok("voxel-anim render --size 16 --out parts/mine.png");
    sandbox.ok("voxel-anim rename arm boom");
    assert_eq!(sandbox.files_under("meshes/"), ["hull.glb"]);
    assert_eq!(sandbox.files_under("parts/"), ["boom.actions.json", "hull.actions.json", "hull.png", "mine.png"]);
    sandbox.write("meshes/hull.glb", "my own");
    sandbox.write("rig.vxs", sandbox.text("rig.vxs").replace("hull", "body"));
    sandbox.ok("voxel-anim render --size 16");
    assert_eq!(sandbox.files_under("meshes/"), ["body.glb", "boom.glb", "hull.glb"]);
    assert!(!sandbox.path("parts/hull.png").exists() && !sandbox.path("parts/hull.actions.json").exists());
}
