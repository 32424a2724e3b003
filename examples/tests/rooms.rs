//! Inside a crate, imports run one way between folders, and never through the crate's root.

use std::path::{Path, PathBuf};

/// Each crate's top-level modules ("rooms"), in rows. A room may import from itself and from earlier rows.
const ROOMS: [(&str, &[&[&str]]); 3] = [
    (
        "ir",
        &[
            &["base"],
            &["geometry"],
            &["voxel"],
            &["sculpt"],
            &["rig"],
            &["animate"],
            &["program"],
            &["analysis", "bake"],
            &["interchange"],
        ],
    ),
    ("lang", &[&["source"], &["syntax"], &["eval"], &["tools"]]),
    (
        "cli",
        &[
            &["library", "describe"],
            &["system", "playground"],
            &["pipeline"],
            &["workspace", "viewer", "lsp", "mcp"],
            &["command"],
        ],
    ),
];

fn entries(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().expect("a folder").map(|entry| entry.expect("an entry").path()).collect()
}

/// The Rust files below a folder, each with how many modules deep it is within that folder.
fn sources(folder: &Path, depth: usize) -> Vec<(PathBuf, usize)> {
    let below = |path: PathBuf| match path.extension() {
        None => sources(&path, depth + 1),
        Some(ending) if ending == "rs" => vec![(path.clone(), depth + usize::from(!path.ends_with("mod.rs")))],
        Some(_) => Vec::new(),
    };
    entries(folder).into_iter().flat_map(below).collect()
}

/// The lines of a file that refer to a room that is not in `allowed`.
fn trespasses<'a>(text: &'a str, depth: usize, allowed: &[&str]) -> Vec<&'a str> {
    let code = text.split("#[cfg(test)]").next().unwrap_or_default();
    // An exported macro lives at the root, wherever it is written.
    let is_allowed = |path: &str| {
        path.starts_with("choice!") || path.split([':', ';', ')']).next().is_some_and(|room| allowed.contains(&room))
    };
    let trespasses = |line: &&str| {
        line.replace("$crate::Choice", "").split("crate::").skip(1).any(|path| !is_allowed(path))
            || line.contains(&"super::".repeat(depth + 1))
    };
    code.lines().filter(|line| !line.trim_start().starts_with("//")).filter(trespasses).collect()
}

#[test]
fn each_room_imports_only_from_those_before_it() {
    for (name, rows) in ROOMS {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src");
        for path in entries(&root) {
            let entry = path.file_name().unwrap().to_str().unwrap();
            if ["lib.rs", "bin"].contains(&entry) {
                continue;
            }
            let row = rows.iter().position(|row| row.contains(&entry));
            let row = row.unwrap_or_else(|| panic!("{name}/src/{entry} is in no room"));
            let allowed = [&rows[..row].concat()[..], &[entry]].concat();
            for (file, depth) in sources(&path, 0) {
                let text = std::fs::read_to_string(&file).unwrap();
                assert_eq!(trespasses(&text, depth, &allowed), [""; 0], "{}", file.display());
            }
        }
    }
}

#[test]
fn a_later_room_the_root_and_a_way_round_are_all_noticed() {
    let lines =
        ["use crate::rig::Joint;", "use crate::Grid;", "use crate::{base::Span, rig::Rig};", "use super::super::rig;"];
    let text = format!("use crate::base::Span;\nuse super::Cell;\n{}", lines.join("\n"));
    assert_eq!(trespasses(&text, 1, &["base"]), lines);
}
