//! Importing a rig so that it can be edited.

use glam::DVec3;
use serde_json::{Value, json};

use super::scenes::{cuboid, post};
use super::{Sandbox, column, items};

fn names(facts: &Value) -> Vec<&Value> {
    column(&facts["parts"], "name")
}

#[test]
fn rigid_parts_in_one_place_each_keep_their_voxels_and_their_colour() {
    let facts = Sandbox::with_meshes().ask("vxs inspect closed-scissors.gltf --voxels", 0);
    assert_eq!(names(&facts), ["base", "blade_a", "blade_b"]);
    for (blade, color) in items(&facts["parts"])[1..].iter().zip(["#e73f3f", "#3f59e7"]) {
        assert_eq!(Vec::from_iter(items(&blade["voxels"]).iter().map(|voxel| &voxel[3])), [color; 2 * 16 * 2]);
    }
}

/// The post, with a red cap on its upper bone, and a slot there that holds a blue stick and a green one.
fn armed() -> Sandbox {
    let mut file = post();
    for (nth, (low, high, color)) in [
        ([-3.0, 10.0, -3.0], [3.0, 14.0, 3.0], [1, 0, 0, 1]),
        ([2.0, 4.0, -1.0], [9.0, 6.0, 1.0], [0, 0, 1, 1]),
        ([2.0, 3.0, -1.0], [7.0, 7.0, 1.0], [0, 1, 0, 1]),
    ]
    .into_iter()
    .enumerate()
    {
        let positions = file.add("VEC3", cuboid(low.into(), high.into()).iter().flat_map(DVec3::to_array));
        let mesh = json!({ "primitives": [{ "attributes": { "POSITION": positions }, "material": nth }] });
        let node = json!({ "name": (["cap", "sword", "club"][nth]), "mesh": nth + 1 });
        let material = json!({ "pbrMetallicRoughness": { "baseColorFactor": color } });
        for (list, item) in [("meshes", mesh), ("nodes", node), ("materials", material)] {
            file.0[list] = [file.0[list].as_array().cloned().unwrap_or_default(), vec![item]].concat().into();
        }
    }
    file.0["nodes"].as_array_mut().expect("a list").push(json!({ "name": "slot.r", "children": [5, 6] }));
    file.0["nodes"][3]["children"] = json!([4, 7]);
    let sandbox = Sandbox::empty();
    file.save(&sandbox);
    sandbox
}

#[test]
fn attachments_are_parts_and_a_param_chooses_among_those_in_one_slot() {
    let sandbox = armed();
    assert!(sandbox.warnings("vxs inspect m.gltf").contains("`slot.r` holds all of sword, club at once"));
    assert!(sandbox.ok("vxs import m.gltf --out m.vxs").out.contains("--set on_slot_r=NAME"));
    sandbox.ok("vxs fmt --check m.vxs");
    for (flags, held) in [("", Some("sword")), ("--set on_slot_r=club", Some("club")), ("--set on_slot_r=", None)] {
        let facts = sandbox.ask(&format!("vxs inspect m.vxs {flags}"), 0);
        assert_eq!(names(&facts), Vec::from_iter(["lower", "upper", "cap"].into_iter().chain(held)));
        sandbox.ok(&format!("vxs check m.vxs --strict {flags}"));
    }
    // Once the cap has gone, the post is whole and has none of its colour.
    let script = sandbox.text("m.vxs");
    let (before, rest) = script.split_once("define-part cap").unwrap();
    sandbox.write("m.vxs", format!("{before}{}", rest.split_once("\n}\n").unwrap().1));
    let bare = sandbox.cells("m.vxs --set on_slot_r=");
    assert!(bare.len() == 6 * 24 * 6 && bare.values().all(|color| color == "#c8c8c8"), "{}", bare.len());
}

#[test]
fn clips_stay_in_their_file_and_play_as_its_keys_would() {
    let sandbox = armed();
    sandbox.ok("vxs import m.gltf --out lines.vxs");
    sandbox.ok("vxs import m.gltf --out keys.vxs --keys");
    // A script in another folder cannot read the file, and its buffer would not come with a copy.
    sandbox.ok("vxs import m.gltf --out far/keys.vxs");
    assert!(
        sandbox
            .text("lines.vxs")
            .ends_with("add-clip animation=\"Bend it\" path=\"m.gltf\" clip=\"Bend it\" retarget=false\n")
    );
    assert!(
        sandbox.text("keys.vxs").contains("add-keyframe") && sandbox.text("far/keys.vxs") == sandbox.text("keys.vxs")
    );
    // The scale is found from the pivots, so the user may state another.
    sandbox.write("lines.vxs", sandbox.text("lines.vxs").replace("voxels-per-metre=1", "voxels-per-metre=7"));
    for time in [250, 600, 1000] {
        let [lines, keys] =
            ["lines", "keys"].map(|name| sandbox.ask(&format!("vxs inspect {name}.vxs --time {time}"), 0));
        for (ours, theirs) in column(&lines["parts"], "matrix").into_iter().zip(column(&keys["parts"], "matrix")) {
            let gaps =
                items(ours).iter().zip(items(theirs)).map(|(a, b)| (a.as_f64().unwrap() - b.as_f64().unwrap()).abs());
            assert!(gaps.fold(0.0, f64::max) < 0.1, "{ours} {theirs}");
        }
    }
}

#[test]
fn a_file_outside_the_script_s_folder_is_copied_but_never_over_another() {
    let sandbox = Sandbox::with_meshes();
    assert!(sandbox.ok("vxs import arm.fbx --out a/m.vxs").out.contains("copied"));
    assert!(sandbox.bytes("a/arm.fbx") == sandbox.bytes("arm.fbx") && sandbox.text("a/m.vxs").contains("add-clip"));
    sandbox.ok("vxs check a/m.vxs --strict");
    sandbox.write("b/arm.fbx", "mine");
    sandbox.ok("vxs import arm.fbx --out b/m.vxs");
    assert!(sandbox.text("b/arm.fbx") == "mine" && sandbox.text("b/m.vxs").contains("add-keyframe"));
}
