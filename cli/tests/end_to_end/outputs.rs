//! What a command may write over, and what it clears away.

use super::Sandbox;
use super::stored::stored;

const TANK: &str = "define-part hull {
  fill-box at=(0, 0, 0) size=(8, 4, 8) color=#56684a
  define-collider body
  define-part turret {
    fill-box at=(2, 4, 2) size=(4, 2, 4) color=#a04030
    define-joint yaw axis=y pivot=(4, 4, 4)
  }
}
define-animation turn period-ms=200 { add-spin joints=[yaw] }
";

/// Each call, with the files that it names by itself.
const CALLS: [(&str, &[&str]); 11] = [
    ("export tank.vxs --out tank.obj --lod 1", &["tank.mtl", "tank.texture.png", "tank.lod1.obj"]),
    ("export tank.vxs --out tank.glb --for three --lod 1", &["tank.bodies.js", "tank.interface.json", "tank.lod1.glb"]),
    ("export tank.vxs --out tank.gltf --for blender --lod 1", &["tank.bodies.py", "tank.lod1.gltf"]),
    ("export tank.vxs --out tank.ply --lod 1", &["tank.lod1.ply"]),
    ("export tank.vxs --out tank.stl --lod 1", &["tank.lod1.stl"]),
    ("export tank.vxs --out tank.kfa", &["tank.limbs.kv6"]),
    ("render tank.vxs --renderer cpu --size 16 --sprites 2x2 --out tank.png", &["tank.json"]),
    ("render tank.vxs --renderer cpu --size 16 --atlas 1x2 --out atlas.png", &["atlas.json"]),
    ("render tank.vxs --renderer cpu --size 16 --turntable --frames 2", &["out/tank/scene/turntable.gif"]),
    ("build tank.vxs --renderer cpu", &["out/tank/rig.json", "out/tank/meshes/hull.glb", "out/tank/scene/iso.png"]),
    ("export tank.vxs other.vxs --out pack/", &["pack/tank.interface.json"]),
];

fn with_tank() -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write("tank.vxs", TANK);
    sandbox.write("other.vxs", "set-voxel at=(0, 0, 0) color=#808080");
    sandbox
}

fn change_tank(sandbox: &Sandbox) {
    sandbox
        .write("tank.vxs", TANK.replace("#a04030", "#3040a0").replace("(4, 2, 4)", "(4, 3, 4)").replace("200", "300"));
}

#[test]
fn a_file_that_we_name_replaces_only_what_we_wrote() {
    for (call, files) in CALLS {
        for file in files {
            let sandbox = with_tank();
            sandbox.write(file, "{\"hp\": 100}");
            let error = sandbox.refuses(&format!("vxs {call}"), 1, "protected-file");
            assert!(error["message"].as_str().unwrap().replace('\\', "/").contains(file), "{error}");
        }
        let sandbox = with_tank();
        sandbox.ok(&format!("vxs {call}"));
        change_tank(&sandbox);
        sandbox.ok(&format!("vxs {call}"));
    }
}

#[test]
fn a_text_of_ours_that_someone_has_edited_is_theirs() {
    for (call, file, old, new) in [
        (CALLS[0].0, "tank.mtl", "d 1", "d 0.5"),
        (CALLS[1].0, "tank.bodies.js", "import", "// mine\nimport"),
        (CALLS[1].0, "tank.interface.json", "\"rest\": 0.0", "\"rest\": 0.5"),
        (CALLS[6].0, "tank.json", "\"periodMs\": 200", "\"periodMs\": 250"),
        (CALLS[9].0, "out/tank/rig.json", "\"parts\"", "\"hp\": 1, \"parts\""),
    ] {
        let sandbox = with_tank();
        sandbox.ok(&format!("vxs {call}"));
        // Git may change the line ends, which is no edit.
        sandbox.write(file, sandbox.text(file).replace('\n', "\r\n"));
        sandbox.ok(&format!("vxs {call}"));
        sandbox.write(file, sandbox.text(file).replacen(old, new, 1));
        sandbox.refuses(&format!("vxs {call}"), 1, "protected-file");
    }
}

#[test]
fn what_the_first_release_wrote_is_ours() {
    let sandbox = stored("1/outputs");
    change_tank(&sandbox);
    sandbox.write("out/tank/scene/turntable.gif", sandbox.bytes("turntable.gif"));
    CALLS[..9].iter().for_each(|(call, _)| _ = sandbox.ok(&format!("vxs {call}")));
}

#[test]
fn a_rig_json_without_our_meshes_is_not_ours() {
    let sandbox = with_tank();
    sandbox.write("out/tank/rig.json", stored("1/rig").bytes("rig.json"));
    sandbox.refuses("vxs build tank.vxs --renderer cpu", 1, "protected-file");
}

#[test]
fn every_key_of_our_rig_json_is_known_to_be_ours() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", include_str!("../released/all.vxs"));
    sandbox.ok("vxs build a.vxs --renderer cpu");
    sandbox.append("a.vxs", "\ndefine-part one_more");
    sandbox.ok("vxs build a.vxs --renderer cpu");
}

#[test]
fn no_model_writes_over_what_another_reads() {
    let sandbox = Sandbox::empty();
    sandbox.write("pony.vxs", "fill-box at=(0, 0, 0) size=(2, 3, 4) color=#a06030");
    sandbox.ok("vxs export pony.vxs --out pony.glb");
    sandbox.ok("vxs build pony.vxs --renderer cpu");
    sandbox.write("pony.vxs", "fill-box at=(0, 0, 0) size=(2, 3, 5) color=#a06030");
    for (placed, call) in [("pony.glb", "export --out ."), ("out/pony/mesh.glb", "build --renderer cpu")] {
        sandbox.write("field.vxs", format!("place-model path=\"{placed}\" resolution=4"));
        for scripts in ["field.vxs pony.vxs", "pony.vxs field.vxs"] {
            sandbox.refuses(&format!("vxs {call} {scripts}"), 1, "protected-file");
        }
    }
}

#[test]
fn an_ending_must_match_the_content() {
    let sandbox = with_tank();
    sandbox.write("notes.md", "mine");
    for call in ["--out notes.md", "--out x.glb", "--out x", "--turntable --out x.jpg"] {
        sandbox.refuses(&format!("vxs render tank.vxs {call}"), 2, "unknown-format");
    }
    sandbox.refuses("vxs new notes.txt", 2, "unknown-format");
    sandbox.refuses("vxs export tank.vxs --out a.glb --depfile notes.md", 1, "unknown-format");
    Sandbox::with_config(r#", "mesh": "notes.md""#).refuses("voxel render", 1, "unknown-format");

    for name in ["x.png", "x.JPG"] {
        sandbox.ok(&format!("vxs render tank.vxs --renderer cpu --view front --size 64 --out {name}"));
    }
    let jpeg =
        image::load_from_memory_with_format(&sandbox.bytes("x.JPG"), image::ImageFormat::Jpeg).unwrap().to_rgb8();
    let middle = super::decode_any(&sandbox.bytes("x.png")).1[40 * 64 + 32];
    assert!(middle[3] == 255 && (0..3).all(|i| jpeg[(32, 40)][i].abs_diff(middle[i]) < 5));
    assert_eq!(jpeg[(0, 0)].0, [255; 3]);
}

#[test]
fn what_is_no_longer_made_is_removed() {
    for ending in ["glb", "obj", "ply", "stl"] {
        let sandbox = with_tank();
        sandbox.ok(&format!("vxs export other.vxs --out tank.lod3.{ending}"));
        let hand_made = sandbox.files_under("tank.lod");
        sandbox.ok(&format!("vxs export tank.vxs --out tank.{ending} --lod 2"));
        let said = sandbox.ask(&format!("vxs export tank.vxs --out tank.{ending}"), 0);
        assert_eq!(said["removedFiles"].as_array().unwrap().len(), 2 * hand_made.len());
        assert_eq!(sandbox.files_under("tank.lod"), hand_made);
    }
    let sandbox = with_tank();
    for call in
        [CALLS[1].0, CALLS[6].0, "export other.vxs --out tank.glb", "render other.vxs --renderer cpu --out tank.png"]
    {
        sandbox.ok(&format!("vxs {call}"));
    }
    assert_eq!(sandbox.files_under("tank."), ["glb", "png", "vxs"]);

    for folder in ["out/tank", "assets"] {
        let sandbox = with_tank();
        sandbox.ok(&format!("vxs build tank.vxs --renderer cpu --out {folder}"));
        sandbox.write(&format!("{folder}/parts/mine.png"), "mine");
        sandbox.write("tank.vxs", TANK.replace("turret", "dome"));
        sandbox.ok(&format!("vxs build tank.vxs --renderer cpu --out {folder}"));
        assert_eq!(sandbox.files_under(&format!("{folder}/meshes/")), ["dome.glb", "hull.glb"]);
        assert_eq!(sandbox.files_under(&format!("{folder}/parts/")), ["dome.png", "hull.png", "mine.png"]);
    }
}

#[test]
fn an_exported_page_names_no_folder() {
    let sandbox = Sandbox::empty();
    sandbox.write("private/tank.vxs", TANK.replace("axis=y pivot=(4, 4, 4)", "axis=x pivot=(4, 1, 4)"));
    sandbox.ok(&format!("vxs export '{}' --out page.html", sandbox.path("private/tank.vxs").display()));
    let page = sandbox.text("page.html");
    assert!(page.contains("vxs render tank.vxs --animation") && !page.contains("private"));
}

#[test]
fn a_percent_sign_in_a_depfile_makes_no_pattern() {
    let sandbox = Sandbox::empty();
    sandbox.write("50%.vxs", "set-voxel at=(0, 0, 0) color=#808080");
    sandbox.ok("vxs export 50%.vxs --out 50%.glb --depfile a.d");
    assert_eq!(sandbox.text("a.d"), "50\\%.glb: 50%.vxs\n50\\%.vxs:\n");
}
