//! `validate`, and attempts to fool it.

use serde_json::json;

use super::{Sandbox, column};

const RIG: &str = "volume size=(16, 16, 16)\nrequire-animation walk loop=true auto-play=false
define-part body { fill-box at=(0, 0, 0) size=(4, 4, 4) color=#000000\ndefine-joint j axis=y min=-7 max=7\ndefine-joint back axis=y\ndefine-joint locked axis=x min=1 max=1 }
define-part empty { define-joint ghost axis=x }\ndefine-part carrier { define-joint lift kind=translation axis=y\ndefine-part load { set-voxel at=(0, 0, 0) color=#000000 } }\n";

#[test]
fn only_an_animation_that_moves_voxels_as_required_is_ok() {
    let keys = |joint: &str, keys: &[(u32, &str)]| {
        keys.iter()
            .map(|(time, value)| format!("add-keyframe animation=walk joint={joint} t-ms={time} value={value}\n"))
            .collect::<String>()
    };
    let walk = "define-animation walk period-ms=1000\n";
    let swing = [(0, "0"), (500, "1")];
    for (added, status) in [
        (String::new(), "missing"),
        (walk.into(), "missing"),
        (walk.to_owned() + &keys("j", &[(300, "1")]), "static"),
        (walk.to_owned() + &keys("j", &[(0, "1"), (500, "1")]), "static"),
        (walk.to_owned() + &keys("j", &[(0, "8"), (500, "9")]), "static"),
        (walk.to_owned() + &keys("j", &[(0, "0"), (500, "1e-9")]), "static"),
        (walk.to_owned() + &keys("j", &[(1000, "0"), (2000, "1")]), "static"),
        (walk.to_owned() + &keys("j", &[(0, "0 interp=constant"), (500, "360deg interp=constant")]), "static"),
        (walk.to_owned() + &keys("j", &swing) + &keys("back", &[(0, "0"), (500, "-1")]), "static"),
        (walk.to_owned() + &keys("locked", &swing), "static"),
        (walk.to_owned() + &keys("ghost", &swing), "static"),
        (walk.to_owned() + &keys("nobody", &swing), "static"),
        (walk.replace('\n', " loop=false\n") + &keys("j", &swing), "mismatch"),
        (walk.replace('\n', " auto-play=true\n") + &keys("j", &swing), "mismatch"),
        (walk.to_owned() + &keys("j", &[(0, "0 interp=linear"), (1000, "360deg")]), "ok"),
        (walk.to_owned() + &keys("j", &[(0, "0 out-handle=(100, 1)"), (1000, "0")]), "ok"),
        (walk.to_owned() + &keys("lift", &swing) + "define-animation spare period-ms=1", "ok"),
    ] {
        let sandbox = Sandbox::empty();
        sandbox.write("a.vxs", format!("{RIG}{added}"));
        let verdict = sandbox.ask("vxs validate a.vxs", i32::from(status != "ok"));
        assert_eq!(verdict["animations"][0], json!({ "name": "walk", "required": true, "status": status }), "{added}");
    }
}

#[test]
fn a_requirements_file_overrules_the_script() {
    let sandbox = Sandbox::with_rig("");
    sandbox.ok("voxel-anim render");
    assert_eq!(
        sandbox.ask("voxel-anim validate", 0)["animations"],
        json!([{ "name": "sweep", "required": false, "status": "ok" }])
    );
    sandbox.write(
        "wanted.json",
        json!({ "animations": [{ "name": "fire" }, { "name": "sweep", "looping": false }] }).to_string(),
    );
    assert_eq!(
        column(&sandbox.ask("voxel-anim validate --require wanted.json", 1)["animations"], "status"),
        ["missing", "mismatch"]
    );
    sandbox.refuses("voxel-anim validate --require absent.json", 1, "io");
}

#[test]
fn meshes_must_be_there_and_match_the_script() {
    let sandbox = Sandbox::with_rig("");
    let rendered = |exit| {
        column(&sandbox.ask("voxel-anim validate", exit)["parts"], "rendered")
            .iter()
            .map(|flag| **flag == true)
            .collect::<Vec<_>>()
    };
    sandbox.refuses("voxel-anim validate", 1, "stale-mesh");
    sandbox.ok("voxel-anim render");
    let expected = json!({ "name": "hull", "voxelCount": 256, "operationCount": 1, "rendered": true });
    assert_eq!(
        [&sandbox.ask("voxel-anim validate", 0)["parts"][0], &sandbox.ask("vxs validate rig.vxs", 0)["parts"][0]],
        [&expected; 2]
    );

    sandbox.ok("voxel-anim replace-color --part arm --from '#0000ff' --to '#0000fe'");
    assert_eq!(rendered(1), [true, false]);
    sandbox.ok("voxel-anim undo");
    assert_eq!(rendered(0), [true, true]);
    sandbox.write("meshes/hull.glb", [sandbox.bytes("meshes/hull.glb"), vec![0]].concat());
    assert_eq!(rendered(1), [false, true]);
}

#[test]
fn the_config_gives_the_extents_and_no_file_is_made() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "actions.json",
        r##"[{"op": "fill_sphere", "cx": 0, "cy": 0, "cz": 0, "r": 2000000000, "color": "#000000"}]"##,
    );
    sandbox.refuses("voxel validate", 1, "stale-mesh");
    sandbox.write("actions.vxs", "fill-box at=(0, 0, 0) size=(99, 99, 99) color=#000000");
    assert_eq!(sandbox.ask("voxel validate", 1)["parts"][0]["voxelCount"], 16 * 16 * 16);
}
