//! Opening classic workspaces, requirements, and `init`.

use serde_json::{Value, json};

use super::{Sandbox, column};

fn required_walk() -> Value {
    json!({ "name": "walk", "periodMs": 0, "looping": true, "autoPlay": true, "joints": ["hip"], "tracks": [] })
}

fn joint(name: &str, part: &str, min: f64, max: f64) -> Value {
    json!({ "name": name, "part": part, "kind": "rotation", "axis": "x", "pivot": [1, 2, 3], "min": min, "max": max, "rest": 0.0, "drive": "auto" })
}

#[test]
fn requirements_stay_until_they_are_written_and_outlast_init() {
    let sandbox = Sandbox::new();
    sandbox.write("rig.json", json!({ "parts": [], "joints": [], "animations": [required_walk()] }).to_string());
    sandbox.ok("voxel-anim define-part --name leg");
    assert!(sandbox.text("rig.vxs").contains("\nrequire-animation walk loop=true auto-play=true joints=[\"hip\"]\n"));
    assert_eq!(sandbox.json("rig.json")["animations"], json!([required_walk()]));

    sandbox.ok("voxel-anim add-keyframe --animation walk --joint hip --t-ms 0 --value 1");
    sandbox.ok("voxel-anim define-animation --name walk --period-ms 500 --auto-play false");
    sandbox.ok("voxel-anim set-voxel --part leg --at 0,0,0 --color '#000000'");
    let old_script = sandbox.text("rig.vxs");
    let old_rig = sandbox.json("rig.json");
    assert_eq!(
        (&old_rig["animations"][0]["joints"], &old_rig["animations"][0]["periodMs"]),
        (&json!(["hip"]), &json!(500))
    );

    sandbox.ok("voxel-anim init");
    assert_eq!((sandbox.json("rig.json"), sandbox.json("parts/leg.actions.json")), (old_rig, json!([])));
    assert!(
        sandbox.text("rig.vxs").contains("require-animation walk loop=true auto-play=true")
            && !sandbox.text("rig.vxs").contains("set-voxel")
    );
    sandbox.refuses("voxel-anim undo", 1, "nothing-to-undo");
    assert_eq!(sandbox.ask("voxel-anim init", 0)["backup"], "rig.vxs.2.bak");
    assert_eq!(sandbox.text("rig.vxs.bak"), old_script);
}

#[test]
fn what_classic_accepted_is_mended_with_a_warning() {
    let sandbox = Sandbox::new();
    let part = |name, parent| json!({ "name": name, "parent": parent, "pivot": [0, 0, 0] });
    let keys =
        json!([{ "tMs": 9, "value": 1.0, "interp": "linear" }, { "tMs": 2, "value": 0.0, "interp": "constant" }]);
    let rig = json!({
        "parts": [part("a", "A"), part("A", "a"), part("arm/left", "a"), part("../../secret", "arm/left")],
        "joints": [joint("j:1", "arm/left", 2.0, 1.0)],
        "animations": [{ "name": "m", "periodMs": 10, "looping": true, "autoPlay": false, "tracks": [{ "joint": "j:1", "keyframes": keys }] }],
    });
    sandbox.write("rig.json", rig.to_string());
    let log =
        json!([{ "op": "fill_box", "x": 0, "y": 0, "z": 0, "width": 2, "height": 2, "depth": 2, "color": "#ABCDEF" }])
            .to_string();
    ["parts/a.actions.json", "parts/arm/left.actions.json"].iter().for_each(|path| sandbox.write(path, &log));

    let opened = sandbox.ask("voxel-anim clear-voxel --part a --at 0,0,0", 0);
    assert_eq!(column(&opened["diagnostics"], "code"), [&["mended"; 6][..], &["foreign-change"]].concat());
    let facts = sandbox.ask("voxel-anim inspect", 0);
    assert_eq!(column(&facts["parts"], "name"), ["a", "A_2", "arm_left", "______secret"]);
    assert_eq!(column(&facts["parts"], "parent"), [&json!("A_2"), &Value::Null, &json!("a"), &json!("arm_left")]);
    assert_eq!(column(&facts["parts"], "voxelCount"), [7, 0, 8, 0]);
    let mended = sandbox.json("rig.json");
    assert_eq!(mended["joints"], json!([joint("j_1", "arm_left", 2.0, 2.0)]));
    assert_eq!(column(&mended["animations"][0]["tracks"][0]["keyframes"], "tMs"), [2, 9]);
}

#[test]
fn a_damaged_classic_file_is_reported_and_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("actions.json", "[\n{\"op\": \"explode\"}]");
    assert_eq!(sandbox.refuses("voxel translate --by 1,0,0", 1, "bad-log")["line"], 2);
    sandbox.write("rig.json", "{\"parts\": [");
    sandbox.refuses("voxel-anim init", 1, "bad-rig");
}

#[test]
fn init_writes_a_config_and_backs_up_classic_work() {
    let sandbox = Sandbox::empty();
    sandbox.refuses("voxel init", 1, "no-config");
    sandbox.refuses("voxel init --width 4", 2, "usage");
    sandbox.write("actions.json", r##"[{"op": "set_voxel", "x": 0, "y": 0, "z": 0, "color": "#000000"}]"##);
    sandbox.ok("voxel init --width 4 --height 5 --depth 6");
    assert_eq!(
        sandbox.json("voxel.config.json"),
        json!({ "width": 4, "height": 5, "depth": 6, "script": "model.vxs" })
    );
    assert_eq!(
        (sandbox.text("model.vxs").as_str(), sandbox.json("actions.json")),
        ("vxs 2\nvolume size=(4, 5, 6) background=transparent\n", json!([]))
    );
    assert_eq!(sandbox.ask("vxs inspect model.vxs.bak", 0)["voxelCount"], 1);
    sandbox.refuses("voxel init --width 9 --height 5 --depth 6", 1, "volume-mismatch");
}

#[test]
fn hand_edits_reach_the_logs_at_the_next_call_and_a_damaged_log_heals() {
    let sandbox = Sandbox::new();
    sandbox.ok("voxel clear-voxel --at 0,0,0");
    sandbox.append("actions.vxs", "translate by=(1, 0, 0)\n");
    sandbox.ok("voxel mirror --plane x --at 8");
    assert_eq!(column(&sandbox.json("actions.json"), "op"), ["clear_voxel", "translate", "mirror"]);
    sandbox.write("actions.json", "[{\"op\": \"cle");
    sandbox.ok("voxel clear-voxel --at 0,0,0");
    assert_eq!(column(&sandbox.json("actions.json"), "op").len(), 4);
}
