//! The conformance cases: the results that a replacement for the classic tool must give.

use serde_json::{Value, json};

use super::{Sandbox, digest, items, with_reals};

fn cases(json: &str) -> Vec<Value> {
    serde_json::from_str(json).expect("a list of cases")
}

#[test]
fn operations_as_calls() {
    let cases = cases(include_str!("../conformance/operations.json"));
    assert_eq!(cases.len(), 36);
    for case in cases {
        let sandbox = Sandbox::empty();
        let size = &case["volume"];
        sandbox
            .write("voxel.config.json", json!({ "width": size[0], "height": size[1], "depth": size[2] }).to_string());
        for operation in items(&case["operations"]) {
            let flags = operation.as_object().unwrap().iter().filter(|(key, _)| *key != "op");
            let flags: String = flags.map(|(key, value)| format!(" --{key} {value}")).collect();
            sandbox.ok(&format!("voxel {}{flags}", operation["op"].as_str().unwrap().replace('_', "-")));
        }
        assert_eq!(sandbox.json("actions.json"), case["operations"]);
        // Once from the script, and once from the log alone.
        for _ in 0..2 {
            let part = &sandbox.ask("voxel inspect --voxels", 0)["parts"][0];
            let found = (&part["voxelCount"], &part["exposedFaces"], &digest(part).into());
            assert_eq!(found, (&case["voxelCount"], &case["exposedFaces"], &case["sha256"]), "{}", case["name"]);
            let _ = std::fs::remove_file(sandbox.path("actions.vxs"));
        }
    }
}

#[test]
fn poses() {
    let cases = cases(include_str!("../conformance/poses.json"));
    assert_eq!(cases.len(), 5);
    for case in cases {
        let sandbox = Sandbox::new();
        sandbox.write("rig.json", case["rig"].to_string());
        sandbox.ok("voxel-anim init");
        assert_eq!(with_reals(&sandbox.json("rig.json")), with_reals(&case["rig"]));
        for pose in items(&case["poses"]) {
            let flags = pose["animation"].as_str().map(|name| format!("--animation {name} --time {}", pose["timeMs"]));
            for part in items(&sandbox.ask(&format!("vxs inspect rig.vxs {}", flags.unwrap_or_default()), 0)["parts"]) {
                let found = items(&part["matrix"]);
                let expected = items(&pose["matrices"][part["name"].as_str().unwrap()]);
                let is_near = |(a, b): (&Value, &Value)| (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 1e-5;
                assert!(
                    found.len() == 16 && found.iter().zip(expected).all(is_near),
                    "{} {} {}",
                    case["name"],
                    pose["timeMs"],
                    part["name"]
                );
            }
        }
    }
}
