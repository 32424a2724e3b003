//! `vxs.toml`, and building a whole project.

use serde_json::{Value, json};

use super::watching::start;
use super::{Sandbox, column, finish, items};

const CRATE: &str = "import \"../palette.vxs\"\nfill-box at=(0, 0, 0) size=(1m, 8, 8) color=palette.oak\n";

fn project(toml: &str) -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write("vxs.toml", format!("voxels-per-metre = 8\nout = \"assets\"\n{toml}"));
    sandbox.write("palette.vxs", "export let oak = #a06030\n");
    sandbox.write("props/crate.vxs", format!("{CRATE}define-variant red from=palette.oak to=#ff0000\n"));
    sandbox.write("props/rock.vxs", "volume voxels-per-metre=4\nfill-box at=(0, 0, 0) size=(2, 2, 2) color=#808080\n");
    sandbox.write("room.vxs", "for x in 0..5 { use \"./props/crate.vxs\" at=(10 * x, 0, 0) as=\"crate{x}\" }\n");
    sandbox
}

#[track_caller]
fn built(sandbox: &Sandbox) -> Value {
    sandbox.ask("vxs build", 0)["built"].clone()
}

fn gltf(sandbox: &Sandbox, name: &str) -> gltf::Gltf {
    gltf::Gltf::from_slice(&sandbox.bytes(name)).expect("a GLB")
}

#[test]
fn a_build_exports_each_model_and_variant_with_an_index_and_a_sheet() {
    let sandbox = project("");
    assert_eq!(finish(sandbox.command("vxs build").current_dir(sandbox.path("props")), "").code, 0);
    let index = sandbox.json("assets/index.json");
    assert_eq!(column(&index["models"], "file"), ["props/crate.glb", "props/rock.glb", "room.glb"]);
    assert_eq!(
        column(&index["models"], "size"),
        [&json!([1.0, 1.0, 1.0]), &json!([0.5, 0.5, 0.5]), &json!([6.0, 1.0, 1.0])]
    );
    assert_eq!(index["models"][0]["variants"], json!({ "red": "props/crate.red.glb" }));
    assert!(!sandbox.path("assets/palette.glb").exists() && gltf(&sandbox, "assets/room.glb").meshes().len() == 1);
    sandbox.ok("vxs export props/crate.vxs --variant red --out crate.red.glb");
    assert!(sandbox.bytes("crate.red.glb") == sandbox.bytes("assets/props/crate.red.glb"));

    // The rock is half as wide as the crate, so its top has a quarter of the area.
    let (_, sheet) = super::decode_any(&sandbox.bytes("assets/contact-sheet.png"));
    let [rock, red] =
        [[128, 128, 128, 255], [255, 0, 0, 255]].map(|top| sheet.iter().filter(|&&pixel| pixel == top).count() as f64);
    assert!((red / rock - 4.0).abs() < 0.6, "{red} and {rock}");
}

#[test]
fn a_build_makes_only_what_a_change_affects() {
    let sandbox = project("");
    assert_eq!((items(&built(&sandbox)).len(), built(&sandbox)), (3, json!([])));
    sandbox.append("room.vxs", "// A note.\n");
    assert_eq!(built(&sandbox), json!(["room.vxs"]));
    let sheet = sandbox.bytes("assets/contact-sheet.png");
    sandbox.write("palette.vxs", "export let oak = #00ff00 // Green.\n");
    assert_eq!(built(&sandbox), json!(["props/crate.vxs", "room.vxs"]));
    assert!(sandbox.bytes("assets/contact-sheet.png") != sheet);
    std::fs::remove_file(sandbox.path("assets/props/rock.glb")).unwrap();
    assert_eq!(built(&sandbox), json!(["props/rock.vxs"]));
    let before = sandbox.public_contents();
    std::fs::remove_dir_all(sandbox.path(".vxs-state")).unwrap();
    assert!(items(&built(&sandbox)).len() == 3 && sandbox.public_contents() == before);
    assert_eq!(items(&sandbox.ask("vxs build --skin", 0)["built"]).len(), 3);
}

#[test]
fn a_build_goes_on_past_a_failure_and_removes_only_its_own() {
    let sandbox = project("");
    sandbox.write("gone.vxs", "set-voxel at=(0, 0, 0) color=#ffffff\n");
    sandbox.write("edited.vxs", "set-voxel at=(0, 0, 0) color=#ffffff\n");
    sandbox.ok("vxs build");
    sandbox.ok("vxs export gone.vxs --out assets/mine.glb");
    sandbox.write("assets/edited.glb", "saved by another program");
    sandbox.write("props/rock.vxs", "fill-bocks\n");
    sandbox.write("props/crate.vxs", CRATE);
    ["gone.vxs", "edited.vxs"].iter().for_each(|name| std::fs::remove_file(sandbox.path(name)).unwrap());
    let said = sandbox.ask("vxs build", 1);
    assert_eq!(
        (&said["failed"], &said["built"]),
        (&json!(["props/rock.vxs"]), &json!(["props/crate.vxs", "room.vxs"]))
    );
    let is_there = ["gone", "props/crate.red", "mine", "edited", "props/rock"]
        .map(|name| sandbox.path(&format!("assets/{name}.glb")).exists());
    assert_eq!(is_there, [false, false, true, true, true]);
    std::fs::remove_file(sandbox.path("props/rock.vxs")).unwrap();
    sandbox.write("edited.vxs", "set-voxel at=(0, 0, 0) color=#ffffff\n");
    assert_eq!(column(&sandbox.ask("vxs build", 1)["diagnostics"], "code"), ["protected-file"]);
    assert!(sandbox.text("assets/edited.glb").starts_with("saved") && !sandbox.path("assets/props/rock.glb").exists());
}

#[test]
fn a_script_beats_the_file_an_override_beats_its_top_and_a_flag_beats_all() {
    let sandbox = project(
        "skin = true\norigin = \"corner\"\nexclude = \"drafts\"\nmodels = [\"props\", \"*.vxs\", \"*.vox\"]\n\
         [override.\"props/r*\"]\nskin = false\n[override.\"room.vxs\"]\nformat = \"vox\"\n",
    );
    sandbox.write("drafts/bad.vxs", "fill-bocks\n");
    sandbox.write("other/left.vxs", "set-voxel at=(0, 0, 0) color=#ffffff\n");
    sandbox.append("props/rock.vxs", "set-origin at=(2, 2, 2)\n");
    sandbox.ok("vxs export props/rock.vxs --out pebble.vox");
    sandbox.ok("vxs build");
    let index = sandbox.json("assets/index.json");
    assert_eq!(column(&index["models"], "file"), ["pebble.glb", "props/crate.glb", "props/rock.glb", "room.vox"]);
    assert_eq!(["crate", "rock"].map(|name| gltf(&sandbox, &format!("assets/props/{name}.glb")).skins().len()), [1, 0]);
    let is_like = |built: &str, flags: &str| {
        let plain = Sandbox::empty();
        plain.write("rock.vxs", sandbox.text("props/rock.vxs"));
        plain.ok(&format!("vxs export rock.vxs --out rock.glb {flags}"));
        plain.bytes("rock.glb") == sandbox.bytes(built)
    };
    assert!(is_like("assets/props/rock.glb", ""));
    sandbox.ok("vxs build --origin center --out elsewhere");
    assert!(is_like("elsewhere/props/rock.glb", "--origin center") && !is_like("elsewhere/props/rock.glb", ""));
    sandbox.ok("vxs export props/crate.vxs --out crate.stl");
}

#[test]
fn a_palette_holds_for_every_script_without_its_own() {
    for palette in ["\"palette.vxs\"", "\"colors.hex\"", "[\"#a06030\"]"] {
        let sandbox = project(&format!("palette = {palette}\n"));
        sandbox.write("colors.hex", "a06030\n");
        assert_eq!(column(&sandbox.ask("vxs check", 0)["diagnostics"], "code"), ["off-palette"], "{palette}");
        sandbox.append("vxs.toml", "snap = true\n");
        assert!(sandbox.ok("vxs inspect props/rock.vxs").out.contains("#a06030"));
        sandbox.append("props/rock.vxs", "define-palette colors=[#808080]\n");
        assert!(sandbox.ok("vxs inspect props/rock.vxs").out.contains("#808080"));
    }
}

#[test]
fn a_fault_in_the_file_is_located_for_every_command() {
    for (line, hint) in [
        ("voxel-per-metre = 4", "voxels-per-metre"),
        ("snap = yes", ""),
        ("models = 3", ""),
        ("palette = \"none.gpl\"", ""),
    ] {
        for call in ["build", "check props/rock.vxs", "fmt", "render room.vxs --out a.png"] {
            let fault = &project(line).ask(&format!("vxs {call}"), 1)["diagnostics"][0];
            assert!(
                fault["file"] == "vxs.toml" && fault["line"] == 3 && fault.to_string().contains(hint),
                "{call}: {fault}"
            );
        }
    }
    for (line, hint) in [("for = \"godott\"", "godot"), ("format = \"glbb\"", "glb"), ("lod = 99", "")] {
        let fault = &project(line).ask("vxs build", 1)["diagnostics"][0];
        assert!(
            fault["code"] == "bad-config" && fault["line"] == 3 && fault["hint"].to_string().contains(hint),
            "{fault}"
        );
    }
    ["build", "check", "fmt"].iter().for_each(|call| _ = Sandbox::empty().refuses(&format!("vxs {call}"), 2, "usage"));
    project("").refuses("vxs build room.vxs --for godot", 2, "usage");
}

#[test]
fn check_and_fmt_cover_the_project_and_a_module_is_never_exported() {
    let sandbox = project("");
    assert_eq!(sandbox.ok("vxs check").out.lines().filter(|line| line.contains(": ok;")).count(), 4);
    sandbox.append("props/rock.vxs", "set-voxel   at=(0,2,0) color=#808080\n");
    assert_eq!(sandbox.ask("vxs fmt", 0)["changed"], json!(["props/rock.vxs"]));
    sandbox.refuses("vxs export palette.vxs --out palette.glb", 1, "no-voxels");
    sandbox.ok("vxs export palette.vxs room.vxs --out some/");
    assert!(!sandbox.path("some/palette.glb").exists() && sandbox.path("some/room.glb").exists());
    sandbox.refuses("vxs check props/crate.vxs --root props", 1, "outside-root");
}

#[test]
fn watching_follows_saves_and_new_files() {
    let sandbox = project("");
    let watcher = start(&sandbox, "vxs build --watch");
    let next =
        || std::iter::repeat_with(|| watcher.next()).find(|said| said["built"] != json!([])).unwrap()["built"].clone();
    assert_eq!(items(&next()).len(), 3);
    sandbox.append("props/crate.vxs", "set-voxel at=(0, 8, 0) color=#ffffff\n");
    assert_eq!(next(), json!(["props/crate.vxs", "room.vxs"]));
    sandbox.write("props/new.vxs", CRATE);
    assert_eq!(next(), json!(["props/new.vxs"]));

    let exporter = start(&sandbox, "vxs export props/new.vxs --out new.glb --watch");
    assert_eq!(exporter.next()["voxelCount"], 512);
    sandbox.write("vxs.toml", "voxels-per-metre = 16\n");
    assert_eq!(exporter.next()["voxelCount"], 1024);
}

#[test]
fn a_new_project_and_the_dungeon_build_and_are_sound() {
    let sandbox = Sandbox::empty();
    sandbox.ok("vxs new --project");
    sandbox.refuses("vxs new --project", 1, "protected-file");
    assert_eq!(built(&sandbox), json!(["props/barrel.vxs"]));
    let dungeon = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/dungeon");
    for entry in walkdir::WalkDir::new(&dungeon).into_iter().flatten() {
        if entry.path().extension().is_some_and(|ending| ending == "vxs" || ending == "toml") {
            let name = std::path::Path::new("dungeon").join(entry.path().strip_prefix(&dungeon).unwrap());
            sandbox.write(name.to_str().unwrap(), std::fs::read(entry.path()).unwrap());
        }
    }
    for (folder, call) in [".", "dungeon"]
        .into_iter()
        .flat_map(|folder| ["check --strict", "fmt --check", "build"].map(|call| (folder, call)))
    {
        let said = finish(sandbox.command(&format!("vxs {call}")).current_dir(sandbox.path(folder)), "");
        assert_eq!(said.code, 0, "{}", said.err);
    }
    let counts =
        ["", "dungeon/"].map(|folder| items(&sandbox.json(&format!("{folder}assets/index.json"))["models"]).len());
    assert_eq!(counts, [1, 7]);
}

#[test]
fn a_pasted_no_break_space_is_named() {
    let sandbox = Sandbox::empty();
    sandbox.write("vxs.toml", "voxels-per-metre =\u{a0}8\n");
    let said = sandbox.run("vxs build").err;
    assert!(said.contains("no-break space") && said.contains("vxs.toml:1:"), "{said}");
}
