//! Tests on third-party files, which cannot be kept in this repository. `VXS_CORPUS` names their folder.

use std::collections::HashSet;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::voxels::at_origin;
use super::{Sandbox, column, digest, items, with_reals};

fn bytes(name: &str) -> Vec<u8> {
    let folder = PathBuf::from(std::env::var_os("VXS_CORPUS").expect("VXS_CORPUS names the corpus"));
    std::fs::read(folder.join(name)).expect(name)
}

fn read(name: &str) -> String {
    String::from_utf8(bytes(name)).expect("UTF-8")
}

#[test]
#[ignore = "needs the corpus"]
fn calls_and_scripts_give_the_expected_figures() {
    let expected: Value = serde_json::from_str(&read("expected.json")).unwrap();
    let cases: Vec<_> = expected.as_object().unwrap().iter().filter(|(name, _)| !name.starts_with("vox/")).collect();
    assert!(cases.len() >= 6);
    for (name, expected) in cases {
        let sandbox = Sandbox::empty();
        let is_rig = expected.get("voxelCounts").is_some();
        let size = &expected["volume"];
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
        let sandbox = Sandbox::new();
        let rig = read(&format!("rigs/{name}.rig.json"));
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

#[test]
#[ignore = "needs the corpus"]
fn vox_files_give_the_expected_cells_and_survive_a_round_trip() {
    let expected: Value = serde_json::from_str(&read("expected.json")).unwrap();
    let cases: Vec<_> = expected.as_object().unwrap().iter().filter(|(name, _)| name.starts_with("vox/")).collect();
    assert!(cases.len() >= 12);
    for (name, expected) in cases {
        let sandbox = Sandbox::empty();
        sandbox.write("m.vox", bytes(name));
        for call in [
            "import m.vox --out a.vxs",
            "export a.vxs --out a.vox",
            "import a.vox --out b.vxs",
            "export b.vxs --out b.vox",
        ] {
            sandbox.ok(&format!("vxs {call}"));
        }
        for file in ["m.vox", "b.vxs"] {
            let voxels: Value =
                at_origin(sandbox.cells(file)).into_iter().map(|([x, y, z], color)| json!([x, y, z, color])).collect();
            assert_eq!(digest(&json!({ "voxels": voxels })), expected["sha256"], "{name}");
        }
        assert!(sandbox.bytes("a.vox") == sandbox.bytes("b.vox"), "{name}");
        let parts = sandbox.ask("vxs inspect a.vxs", 0)["parts"].take();
        assert!(!name.contains("knight") || parts[0]["operationCount"].as_u64().unwrap() <= 170);
        assert!(
            !name.contains("character") || items(&parts).iter().filter(|part| part["voxelCount"] != 0).count() == 16
        );
        assert_eq!(sandbox.text("a.vxs").matches("define-frame").count(), if name.contains("deer") { 3 } else { 0 });
    }
}

#[test]
#[ignore = "needs the corpus"]
fn voxlap_files_hold_what_their_notes_say() {
    let sandbox = Sandbox::empty();
    let inspect = |name: &str| {
        sandbox.write(name, bytes(&format!("voxlap/{name}")));
        sandbox.ask(&format!("vxs inspect {name}"), 0)
    };
    for (name, count, [x, y, z]) in
        [("test2.kv6", 102, [3.0, 3.0, 4.0]), ("voxlap5.kv6", 2480, [23.5001, 2.5003, 12.9973])]
    {
        let facts = inspect(name);
        let ours = [x, facts["volume"][1].as_f64().unwrap() - z, y];
        assert!(
            facts["voxelCount"] == count
                && (0..3).all(|i| (facts["parts"][0]["pivot"][i].as_f64().unwrap() - ours[i]).abs() < 1e-4)
        );
    }
    for name in ["slab6_vox_test.kv6", "slab6_vox_test.kvx"] {
        let facts = inspect(name);
        assert_eq!(json!([facts["voxelCount"], facts["volume"]]), json!([1531, [39, 43, 13]]));
    }
    assert_eq!(inspect("slab6_vox_test.vox")["format"], "SLAB6 .vox");
    let [kv6, kvx, vox] = ["kv6", "kvx", "vox"].map(|ending| sandbox.cells(&format!("slab6_vox_test.{ending}")));
    assert!(kv6 == kvx && kv6.iter().all(|(cell, color)| vox.get(cell) == Some(color)));
    let map = inspect("aceofspades.vxl");
    sandbox.ok("vxs export aceofspades.vxl --out again.vxl");
    let again = sandbox.ask("vxs inspect again.vxl", 0);
    assert!(
        map["volume"] == json!([512, 64, 512]) && map["colors"] == again["colors"] && map["parts"] == again["parts"]
    );
    sandbox.write("simple.vxl", bytes("voxlap/simple.vxl"));
    assert!(sandbox.refuses("vxs inspect simple.vxl", 1, "unknown-format")["message"].to_string().contains("Westwood"));
}

#[test]
#[ignore = "needs the corpus"]
fn other_programs_rigs_open_whole() {
    let sandbox = Sandbox::empty();
    for (name, path) in [("robo.qb", "other"), ("anasplit.kfa", "voxlap"), ("anasplit.kv6", "voxlap")] {
        sandbox.write(name, bytes(&format!("{path}/{name}")));
    }
    let robot = sandbox.ask("vxs inspect robo.qb", 0);
    assert_eq!((&robot["voxelCount"], items(&robot["parts"]).len()), (&json!(1291), 3));
    let rig = sandbox.ask("vxs inspect anasplit.kfa", 0);
    assert_eq!(column(&rig["animations"], "periodMs"), [800, 4600]);
    assert!(!rig["diagnostics"].to_string().contains("poses"), "{}", rig["diagnostics"]);
}

#[test]
#[ignore = "needs the corpus"]
fn goxel_s_file_and_the_palettes_are_read_as_vengi_reads_them() {
    let sandbox = Sandbox::empty();
    for name in ["other/three-layers.gox", "palettes/pico8.gpl", "palettes/nippon.png"] {
        sandbox.write(name, bytes(name));
    }
    let cells = sandbox.cells("other/three-layers.gox");
    let along = |axis: usize| cells.keys().map(move |cell| cell[axis]);
    let size = [0, 1, 2].map(|axis| along(axis).max().unwrap() - along(axis).min().unwrap() + 1);
    assert_eq!((cells.len(), size), (1208, [19, 8, 19]));
    let test = "len(pico) == 16 && pico[1] == #1d2b53 && len(palette(\"palettes/nippon.png\")) > 200";
    sandbox.write("m.vxs", format!("let pico = palette(\"palettes/pico8.gpl\")\nassert {test}"));
    sandbox.ok("vxs inspect m.vxs");
}

#[test]
#[ignore = "needs the corpus"]
fn the_knight_s_clips_play_on_other_humanoids() {
    let sandbox = Sandbox::empty();
    ["knight.glb", "mannequin.glb"].iter().for_each(|name| sandbox.write(name, bytes(&format!("meshes/{name}"))));
    sandbox.ok("vxs import mannequin.glb --out mannequin.vxs");
    sandbox.write("humanoid.vxs", "import \"std/creature\"\nuse creature.humanoid\n");
    sandbox.write("human.vxs", "import \"std/human\"\nuse human.human\n");
    for script in ["mannequin.vxs", "humanoid.vxs", "human.vxs"] {
        for clip in ["Walking_A", "Running_A", "Running_Strafe_Left", "Idle"] {
            sandbox.append(script, &format!("add-clip animation=own_{clip} path=\"knight.glb\" clip=\"{clip}\"\n"));
        }
        sandbox.ok(&format!("vxs check {script} --strict"));
        assert_walks(&sandbox, script, "own_Walking_A", 2);
    }
}

/// The feet stay out of the ground and take strides of one length, and no leg swings through more than a walk's angle.
#[track_caller]
fn assert_walks(sandbox: &Sandbox, script: &str, clip: &str, feet: usize) {
    let facts = sandbox.ask(&format!("vxs inspect {script} --animation {clip}"), 0);
    let numbers = |list: &serde_json::Value, key| {
        Vec::from_iter(column(list, key).into_iter().filter_map(|number| number.as_f64()))
    };
    let strides = numbers(&facts["gait"]["feet"], "stride");
    assert!(
        strides.len() == feet && strides.iter().all(|stride| (stride / strides[0] - 1.0).abs() < 0.25),
        "{script}: {strides:?}"
    );
    assert!(numbers(&facts["motion"]["parts"], "lowest").iter().all(|&height| height > -0.6), "{script}");
    for joint in items(&facts["motion"]["joints"])
        .iter()
        .filter(|joint| ["\"hip_", "\"upper_leg"].iter().any(|leg| joint["name"].to_string().starts_with(leg)))
    {
        assert!(
            (joint["max"].as_f64().expect("a number") - joint["min"].as_f64().expect("a number")).to_degrees() < 130.0,
            "{script}: {joint}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn wild_files_open_and_lend_their_walks() {
    let sandbox = Sandbox::empty();
    for name in ["axe.fbx", "barbarian_texture.png", "bee.glb", "draco-planet.glb", "feet-on-the-root.glb", "fox.glb"] {
        sandbox.write(name, bytes(&format!("wild/{name}")));
        sandbox.ok(&format!("vxs inspect {name}"));
    }
    let axe = sandbox.ask("vxs inspect axe.fbx", 0);
    assert_eq!(json!([axe["voxelCount"], axe["volume"], axe["diagnostics"]]), json!([4192, [46, 64, 10], []]));
    for (model, file, clip, feet) in [
        ("import \"std/human\"\nuse human.human", "feet-on-the-root.glb", "Walking", 2),
        ("import \"std/creature\"\nuse creature.quadruped preset=dog", "fox.glb", "Walk", 4),
    ] {
        sandbox.write("m.vxs", format!("{model}\nadd-clip animation=lent path=\"{file}\" clip=\"{clip}\""));
        sandbox.ok("vxs check m.vxs --strict");
        assert_walks(&sandbox, "m.vxs", "lent", feet);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn imported_humanoids_are_short_quiet_scripts_and_export_as_vrm() {
    let sandbox = Sandbox::empty();
    for path in ["meshes/knight.glb", "meshes/mannequin.glb", "wild/feet-on-the-root.glb"] {
        sandbox.write("m.glb", bytes(path));
        sandbox.ok("vxs import m.glb --out m.vxs --force");
        assert!(sandbox.text("m.vxs").lines().count() < 7000, "{path}");
        sandbox.ok("vxs check m.vxs --strict");
        sandbox.ok("vxs export m.vxs --out m.vrm");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn ordinary_work_on_the_knight_is_within_the_limits() {
    let sandbox = Sandbox::empty();
    sandbox.write("knight.glb", bytes("meshes/knight.glb"));
    let facts = sandbox.ask("vxs inspect knight.glb --resolution 1024", 0);
    assert_eq!(items(&facts["volume"]).iter().filter_map(|side| side.as_u64()).max(), Some(1024));
    let clips = items(&facts["animations"]).iter().take(20).zip(0..);
    let borrowed: String = clips
        .map(|(clip, nth)| format!("add-clip animation=k{nth} path=\"knight.glb\" clip={}\n", clip["name"]))
        .collect();
    let hero = "import \"std/human\" as human\nuse human.human\nadd-pin place=hand_l target=hand_r";
    sandbox.write("hero.vxs", format!("{hero}\n{borrowed}"));
    sandbox.ok("vxs inspect hero.vxs");
    assert!(
        sandbox.ask("vxs export knight.glb --bake --out baked.glb", 0)["triangleCount"].as_u64().unwrap() > 16_000_000
    );
}

#[test]
#[ignore = "needs the corpus"]
fn the_trials_get_no_false_alarm() {
    let sandbox = Sandbox::empty();
    for name in ["breaker", "flakhound", "griffin", "runner", "ship", "six-legs", "stall"] {
        sandbox.write("m.vxs", bytes(&format!("trials/{name}.vxs")));
        // The flakhound's raised barrels do stand outside its volume.
        let expected = if name == "flakhound" { &["clipped"][..] } else { &[] };
        assert_eq!(column(&sandbox.ask("vxs check m.vxs", 0)["diagnostics"], "code"), expected, "{name}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn minecraft_files_are_read_as_their_own_tools_read_them() {
    let sandbox = Sandbox::empty();
    for name in ["figure.bbmodel", "house.schem", "parasite.geo.json", "parasite.animation.json", "parasite.png"] {
        sandbox.write(name, bytes(&format!("minecraft/{name}")));
    }
    assert_eq!(sandbox.ask("vxs inspect house.schem", 0)["voxelCount"], 3201);
    // These pivots were measured in Blockbench 5.1. The figure is read a tenth of a voxel higher, to lie on cells.
    for (file, moment, part, [x, y, z]) in [
        ("figure.bbmodel", "walk --time 330", "finger_left_bend_0", [-4.705, 12.403, -2.071]),
        ("figure.bbmodel", "run --time 610", "finger_right_bend_1", [5.23, 14.347, -9.775]),
        ("parasite.geo.json", "misc.idle --time 0", "leg1", [4.0, 12.0, 7.0]),
    ] {
        sandbox.ok(&format!("vxs import {file} --out m.vxs --force"));
        for file in [file, "m.vxs"] {
            let facts = sandbox.ask(&format!("vxs inspect {file}"), 0);
            let pivot = &items(&facts["parts"]).iter().find(|own| own["name"] == part).unwrap()["pivot"];
            let found = sandbox.posed(
                &format!("{file} --animation {moment}"),
                part,
                serde_json::from_value(pivot.clone()).unwrap(),
            );
            assert!(found.distance([-x, y, -z].into()) < 0.15, "{file}, {moment}: {found}");
        }
    }
    // The figure's legs end without feet, and must not make a borrower crouch.
    let hero =
        "import \"std/human\" as human\nuse human.human\nadd-clip animation=w path=\"figure.bbmodel\" clip=\"walk\"\n";
    sandbox.write("hero.vxs", hero);
    assert!(sandbox.posed("hero.vxs --animation w --time 0", "hips", [9.0, 12.0, 10.0]).y > 10.0);
}
