//! Scripts and workspaces that users saved with an earlier version must still give the same model.
//!
//! `tests/stored` has scripts, workspaces and expected figures from each version of the language. Add to the figures, but
//! never change one.

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Sandbox, column, digest, items};

fn copy(folder: &Path, into: &str, sandbox: &Sandbox) {
    for path in folder.read_dir().expect("a folder").map(|entry| entry.expect("an entry").path()) {
        let name = format!("{into}{}", path.file_name().unwrap_or_default().to_string_lossy());
        if path.is_dir() {
            copy(&path, &format!("{name}/"), sandbox)
        } else {
            sandbox.write(&name, std::fs::read(path).expect("a file"))
        }
    }
}

pub(super) fn stored(folder: &str) -> Sandbox {
    let sandbox = Sandbox::empty();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(folder), "", &sandbox);
    sandbox
}

/// The number of voxels, and a digest of each part's name, its cells, and its pose at one time in each animation.
fn figures(sandbox: &Sandbox, inspect: &str) -> Value {
    let facts = sandbox.ask(&format!("{inspect} --voxels"), 0);
    let mut lines: Vec<_> =
        items(&facts["parts"]).iter().map(|part| format!("{} {}\n", part["name"], digest(part))).collect();
    for animation in items(&facts["animations"]) {
        let posed = sandbox.ask(&format!("{inspect} --animation {} --time 170", animation["name"]), 0);
        let numbers = items(&posed["parts"]).iter().flat_map(|part| items(&part["matrix"]));
        lines.extend(numbers.map(|number| format!("{}\n", (number.as_f64().expect("a number") * 1e3).round() as i64)));
    }
    json!([
        facts["voxelCount"],
        Sha256::digest(lines.concat())[..8].iter().map(|byte| format!("{byte:02x}")).collect::<String>()
    ])
}

#[test]
fn scripts_give_the_cells_and_poses_that_they_gave() {
    for (version, count) in [("1", 26), ("2", 6)] {
        let sandbox = stored(version);
        let expected = sandbox.json("expected.json");
        let scripts = expected.as_object().unwrap().keys();
        let found: Value =
            scripts.map(|script| (script, figures(&sandbox, &format!("vxs inspect {script}")))).collect();
        assert!(found == expected && found.as_object().unwrap().len() >= count, "{found}");
    }
}

#[test]
fn a_project_builds_as_its_file_says() {
    let sandbox = stored("2/pack");
    sandbox.ok("vxs build");
    let index = sandbox.json("assets/index.json");
    assert_eq!(column(&index["models"], "voxelCount"), [4 * 4 * 4, 20 * 8 + (4 + 6) * 4 * 4]);
    assert_eq!(column(&sandbox.ask("vxs inspect crate.vxs", 0)["colors"], "color"), ["#96683c"]);
}

#[test]
fn a_workspace_opens_with_its_script_or_with_the_classic_files_alone() {
    for (version, folder, tool, script) in [
        ("1", "rig", "voxel-anim", "rig.vxs"),
        ("1", "static", "voxel", "model.vxs"),
        ("2", "rig", "voxel-anim", "rig.vxs"),
    ] {
        let [sandbox, classic] = [(); 2].map(|()| stored(&format!("{version}/{folder}")));
        std::fs::remove_file(classic.path(script)).unwrap();
        let expected = &stored(version).json("expected.json")[format!("{folder}/{script}")];
        assert_eq!(
            [&sandbox, &classic].map(|each| figures(each, &format!("{tool} inspect"))),
            [expected.clone(), expected.clone()]
        );
        let last = sandbox.text(script).lines().last().map(String::from);
        assert_eq!(sandbox.ask(&format!("{tool} undo"), 0)["undone"], json!([last]));
    }
}
