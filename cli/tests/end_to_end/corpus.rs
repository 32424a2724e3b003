//! Real inputs, which are not ours to keep here. `VXS_CORPUS` names their folder.

use std::collections::HashSet;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Sandbox, column, digest, items, with_reals};

fn read(name: &str) -> String {
    let folder = PathBuf::from(std::env::var_os("VXS_CORPUS").expect("VXS_CORPUS names the corpus"));
    std::fs::read_to_string(folder.join(name)).expect(name)
}

#[test]
#[ignore = "needs the corpus"]
fn calls_and_scripts_give_the_expected_figures() {
    let expected: Value = serde_json::from_str(&read("expected.json")).unwrap();
    let cases: Vec<_> = expected.as_object().unwrap().iter().filter(|(name, _)| !name.starts_with("vox/")).collect();
    assert!(cases.len() >= 6);
    for (name, expected) in cases {
        let (sandbox, is_rig, size) = (Sandbox::empty(), expected.get("voxelCounts").is_some(), &expected["volume"]);
        let (tool, script) = if is_rig { ("voxel-anim", "rig.vxs") } else { ("voxel", "actions.vxs") };
        if name.starts_with("calls/") {
            sandbox.write(
                &format!("{tool}.config.json"),
                json!({ "width": size[0], "height": size[1], "depth": size[2] }).to_string(),
            );
            read(name)
                .lines()
                .for_each(|call| assert_eq!(sandbox.ok(&format!("{tool} {call}")).out.lines().count(), 1));
            sandbox.ok(&format!("{tool} render"));
            sandbox.ok(&format!("{tool} validate"));
            let lints = sandbox.ok(&format!("{tool} check")).err;
            assert_eq!(lints.contains("walks-backward"), name.contains("sentinel"), "{name}");
            assert_eq!(lints.contains("from z = 4 to z = 17"), name.contains("sentinel"), "{name}");
        } else {
            sandbox.write(script, read(name));
            sandbox.ok(&format!("vxs build {script}"));
        }
        let facts = sandbox.ask(&format!("vxs inspect {script} {}", if is_rig { "" } else { "--voxels" }), 0);
        assert_eq!(&facts["volume"], size);
        if is_rig {
            let counts: Value = items(&facts["parts"])
                .iter()
                .map(|part| (part["name"].as_str().unwrap(), part["voxelCount"].clone()))
                .collect();
            assert_eq!(counts, expected["voxelCounts"], "{name}");
        } else {
            let part = &facts["parts"][0];
            assert_eq!(
                (&part["voxelCount"], &part["exposedFaces"]),
                (&expected["voxelCount"], &expected["exposedFaces"]),
                "{name}"
            );
            assert_eq!(digest(part), expected["sha256"], "{name}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn shipped_rigs_open_whole_and_show_their_faults() {
    for (name, fault) in [
        ("garrison", "empty-model"),
        ("lumen", "ignored-handle"),
        ("scarab", "key-out-of-range"),
        ("sentinel", "walks-backward"),
        ("sunhawk", "ignored-handle"),
    ] {
        let (sandbox, rig) = (Sandbox::new(), read(&format!("rigs/{name}.rig.json")));
        sandbox.write("rig.json", &rig);
        let codes = column(&sandbox.ask("voxel-anim render", 0)["diagnostics"], "code")
            .into_iter()
            .cloned()
            .collect::<HashSet<_>>();
        assert_eq!(codes, ["empty-model", fault].map(Value::from).into(), "{name}");
        assert_eq!(with_reals(&sandbox.json("rig.json")), with_reals(&serde_json::from_str(&rig).unwrap()), "{name}");
        sandbox.ok("vxs fmt --check rig.vxs");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn atlases_are_smaller_than_vengi_voxconvert_s_with_no_more_triangles() {
    let sandbox = Sandbox::with_config("");
    sandbox.write("voxel.config.json", r#"{"width": 18, "height": 15, "depth": 8, "script": "knight.vxs"}"#);
    read("calls/knight.txt").lines().for_each(|call| drop(sandbox.ok(&format!("voxel {call}"))));
    sandbox.write("monu9.vxs", read("scripts/monu9.vxs"));
    for (name, bytes, triangles) in [("knight", 70_000, 798), ("monu9", 193_000, 2230)] {
        let answer = sandbox.ask(&format!("vxs export {name}.vxs --out m.glb --mesh atlas"), 0);
        assert!(
            answer["triangleCount"].as_u64().unwrap() <= triangles && sandbox.bytes("m.glb").len() < bytes,
            "{answer}"
        );
    }
}
