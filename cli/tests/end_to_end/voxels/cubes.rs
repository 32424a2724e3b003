//! Blockbench's projects and Bedrock's geometry. In a `.geo.json`, our (x, y, z) is (x, y, −z).

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DMat4, DVec3};
use serde_json::{Value, json};

use super::{ARM, STATUE};
use crate::{Sandbox, column, decode_any, items, with_reals};

/// Each pixel's red and green are its x and y.
fn chart() -> Vec<u8> {
    let picture = image::RgbaImage::from_fn(32, 32, |x, y| [x as u8, y as u8, 0, if y == 31 { 0 } else { 255 }].into());
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.write_to(&mut bytes, image::ImageFormat::Png).expect("a PNG");
    bytes.into_inner()
}

fn geometry(bones: Value, animations: Value) -> Sandbox {
    let sandbox = Sandbox::empty();
    let model = json!({ "description": { "texture_width": 32, "texture_height": 32 }, "bones": bones });
    let file = json!({ "format_version": "1.12.0", "minecraft:geometry": [model] });
    sandbox.write("m.geo.json", format!("\u{feff}// A comment.\r\n{file}"));
    sandbox.write("m.animation.json", json!({ "animations": animations }).to_string());
    sandbox.write("m.png", chart());
    sandbox
}

/// An arm that points forward from (0, 8, 0), with a locator at its end.
fn arm(bones: Value) -> Sandbox {
    let cubes = json!([{ "origin": [-1, 7, -10], "size": [2, 2, 10], "uv": [0, 0] }]);
    let arm = json!({ "name": "arm", "pivot": [0, 8, 0], "cubes": cubes, "locators": { "hand": [0, 8, -10] } });
    geometry(json!([arm]), json!({ "animation.m.go": bones }))
}

impl Sandbox {
    /// Where a point of a part is.
    #[track_caller]
    pub(crate) fn posed(&self, arguments: &str, part: &str, point: [f64; 3]) -> DVec3 {
        let facts = self.ask(&format!("vxs inspect {arguments}"), 0);
        let part = items(&facts["parts"]).iter().find(|own| own["name"] == part).expect(part);
        let matrix: [f64; 16] = serde_json::from_value(part["matrix"].clone()).expect("a matrix");
        DMat4::from_cols_array(&matrix).transform_point3(point.into())
    }

    #[track_caller]
    fn has_hand_at(&self, file: &str, time: u32, expected: [f64; 3]) {
        let found = self.posed(&format!("{file} --animation go --time {time}"), "arm", [0.0, 8.0, 10.0]);
        assert!(found.distance(expected.into()) < 0.15, "{file} at {time}: {found}, not {expected:?}");
    }
}

#[test]
fn a_box_is_unfolded_as_the_game_unfolds_it() {
    let cube = |mirror| json!([{ "name": "b", "cubes": [{ "origin": [1, 0, -4], "size": [3, 5, 4], "uv": [2, 1], "mirror": mirror }] }]);
    let texel = |x: u8, y: u8| format!("#{x:02x}{y:02x}00");
    let cells = geometry(cube(false), json!({})).cells("m.geo.json");
    assert_eq!((cells.len(), cells.keys().next()), (60, Some(&[1, 0, 0])));
    // The strip runs from the right side, over the front and the left, to the back. The top is above the front.
    let sides = [[1, 2, 1], [1, 4, 3], [3, 2, 2], [2, 1, 0], [1, 4, 0], [2, 0, 2]];
    assert_eq!(
        sides.map(|cell| cells[&cell].clone()),
        [texel(3, 7), texel(6, 5), texel(10, 7), texel(14, 8), texel(6, 1), texel(10, 3)]
    );
    let mirrored = geometry(cube(true), json!({})).cells("m.geo.json");
    assert!(sides.iter().all(|&[x, y, z]| mirrored[&[4 - x, y, z]] == cells[&[x, y, z]]));
}

#[test]
fn turned_cubes_are_tilted_and_thin_ones_stay() {
    let plane = |v: u8| json!({ "north": { "uv": [0, v], "uv_size": [4, 2] } });
    let cubes = json!([
        { "origin": [0, 0, 0], "size": [4, 4, 4], "uv": [0, 0] },
        { "origin": [0, 8, 0], "size": [6, 2, 2], "uv": [0, 0], "pivot": [0, 8, 0], "rotation": [0, 0, 30] },
        { "origin": [10, 0, 0], "size": [4, 2, 0], "uv": plane(30) },
        { "origin": [0.5, 20, 0], "size": [0.5, 1, 1], "uv": [0, 0] },
    ]);
    let sandbox = geometry(json!([{ "name": "b", "cubes": cubes }]), json!({}));
    sandbox.ok("vxs import m.geo.json --out m.vxs");
    let script = sandbox.text("m.vxs");
    assert!(script.contains("tilt=(0deg, 0deg, -30deg)") && script.contains("voxel=50%"), "{script}");
    for file in ["m.geo.json", "m.vxs"] {
        let counts = sandbox.ask(&format!("vxs inspect {file}"), 0);
        assert_eq!(column(&counts["parts"], "voxelCount"), [64, 24, 1, 4], "{file}");
        assert!(sandbox.posed(file, "b_cubes", [6.0, 8.0, 0.0]).distance([27f64.sqrt(), 5.0, 0.0].into()) < 1e-3);
    }
}

#[test]
fn keys_have_the_game_s_signs_order_and_curves() {
    let keyed =
        |channel: &str, keys: Value| arm(json!({ "animation_length": 1, "bones": { "ARM": { channel: keys } } }));
    // A positive turn about x lowers the front, and one about y turns it to the model's right.
    keyed("rotation", json!([90, 0, 0])).has_hand_at("m.geo.json", 0, [0.0, -2.0, 0.0]);
    keyed("rotation", json!([0, 90, 0])).has_hand_at("m.animation.json", 0, [-10.0, 8.0, 0.0]);
    keyed("rotation", json!([90, 45, 90])).has_hand_at("m.geo.json", 0, [-10.0, 8.0, 0.0]);
    keyed("scale", json!(2)).has_hand_at("m.geo.json", 0, [0.0, 8.0, 20.0]);
    keyed("position", json!([1, 2, 3])).has_hand_at("m.geo.json", 0, [1.0, 10.0, 7.0]);
    let x = |x: i32| json!([x, 0, 0]);
    let smooth = |own| json!({ "post": x(own), "lerp_mode": "catmullrom" });
    for (keys, time, expected) in [
        (json!({ "1.0": x(8), "0.0": x(0) }), 250, 2.0),
        (json!({ "0": x(0), "0.5": { "pre": x(4), "post": x(20) } }), 375, 3.0),
        (json!({ "0": x(0), "0.5": { "pre": x(4), "post": x(20) } }), 500, 20.0),
        (json!({ "0": smooth(0), "0.2": smooth(16), "0.4": smooth(16), "0.6": smooth(0) }), 300, 18.0),
        (json!({ "0": { "vector": x(0) }, "1": { "vector": x(16), "easing": "easeOutQuad" } }), 500, 12.0),
        (json!(["-Math.sin(q.anim_time * 180) * (2 + 2 * 3)", 0, 0]), 500, -8.0),
        (json!(["query.life_time > 0.5 ? math.clamp(9, 0, 5) : 1", 0, 0]), 700, 5.0),
    ] {
        keyed("position", keys).has_hand_at("m.geo.json", time, [expected, 8.0, 10.0]);
    }
}

#[test]
fn a_script_keeps_clips_sockets_and_events_and_names_the_molang_that_is_lost() {
    let bones = json!({ "arm": { "position": ["math.cos(q.anim_time * 120) * 4", "query.ground_speed", 0] } });
    let sandbox = arm(json!({ "loop": true, "bones": bones, "sound_effects": { "0.5": { "effect": "clank" } } }));
    assert!(sandbox.warnings("vxs import m.geo.json --out m.vxs").contains("`query.ground_speed`"));
    sandbox.ok("vxs import m.geo.json --out far/m.vxs");
    assert!(sandbox.text("m.vxs").contains("add-clip") && !sandbox.text("far/m.vxs").contains("add-clip"));
    for file in ["m.vxs", "far/m.vxs"] {
        sandbox.has_hand_at(file, 1500, [-4.0, 8.0, 10.0]);
        let script = sandbox.text(file);
        assert!(script.contains("define-socket hand at=(0, 8, 10)") && script.contains("add-event clank"), "{script}");
        let clip = &sandbox.ask(&format!("vxs inspect {file}"), 0)["animations"][0];
        assert_eq!((&clip["periodMs"], &clip["looping"]), (&json!(3000), &json!(true)));
    }
}

#[test]
fn both_versions_of_a_project_give_the_same_rig() {
    let sandbox = Sandbox::empty();
    let faces = Value::from_iter(
        ["north", "up"].map(|side| (side, json!({ "uv": [4, 4, 6, 6], "texture": 0, "rotation": 90 }))),
    );
    let cube = json!({ "uuid": "c", "from": [-1, 7, -10], "to": [1, 9, 0], "faces": faces });
    let texture =
        json!({ "name": "t", "source": format!("data:image/png;base64,{}", BASE64_STANDARD.encode(chart())) });
    let group = json!({ "uuid": "g", "name": "arm", "origin": [0, 8, 0], "children": ["c"] });
    for (version, angle) in [("4.10", "90"), ("5.0", "-90")] {
        let key = |time, x: &str| json!({ "channel": "rotation", "time": time, "data_points": [{ "x": x, "y": 0, "z": "0\n" }] });
        let mut project = json!({
            "meta": { "format_version": version, "model_format": "bedrock" },
            "resolution": { "width": 32, "height": 32 },
            "elements": [cube, { "uuid": "m", "type": "mesh" }],
            "outliner": [group],
            "textures": [texture],
            "animations": [{ "name": "go", "length": 1, "animators": { "g": { "keyframes": [key(1, angle), key(0, "0")] } } }],
        });
        if version == "5.0" {
            (project["groups"], project["outliner"]) = (json!([group]), json!([{ "uuid": "g", "children": ["c"] }]));
        }
        sandbox.write("m.bbmodel", project.to_string());
        sandbox.has_hand_at("m.bbmodel", 1000, [0.0, -2.0, 0.0]);
        // A quarter turn puts the texture's bottom left at the face's top left.
        assert_eq!(sandbox.cells("m.bbmodel")[&[-1, 8, 9]], "#040500");
        assert!(sandbox.warnings("vxs inspect m.bbmodel").contains("`mesh` is left out"));
    }
}

#[test]
fn json_that_is_not_ours_never_passes_for_ours() {
    let sandbox = Sandbox::empty();
    for (name, text, code) in [
        ("a.json", r#"{"animations": [{"name": "walk"}]}"#, "unknown-format"),
        ("a.json", r#"{"parts": [{"name": "bolt"}]}"#, "unknown-format"),
        ("a.bbmodel", "{}", "unknown-format"),
        ("a.geo.json", r#"{"parts": []}"#, "unknown-format"),
        ("a.geo.json", r#"{"minecraft:geometry": ["#, "bad-file"),
        ("a.geo.json", r#"{"minecraft:geometry": [{"bones": [{"name": "a", "parent": "a"}]}]}"#, "bad-file"),
        ("a.geo.json", r#"{"minecraft:geometry": [{"bones": [{"name": "a", "pivot": [1, 2]}]}]}"#, "bad-file"),
        ("a.geo.json", r#"{"minecraft:geometry": [{"bones": [{"cubes": [{"size": [9e4, 9e4, 9e4]}]}]}]}"#, "limit"),
    ] {
        sandbox.write(name, text);
        sandbox.refuses(&format!("vxs inspect {name}"), 1, code);
    }
}

#[test]
fn an_export_has_bones_locators_keys_and_events() {
    let sandbox = Sandbox::empty();
    let more = "define-socket tip part=arm at=(3, 3, 9)\nadd-event clank animation=wave t-ms=500\n";
    sandbox.write("a.vxs", format!("volume voxels-per-metre=32\nset-origin at=(0, 0, 0)\n{ARM}{more}"));
    assert_eq!(sandbox.ask("vxs export a.vxs --for bedrock --out My-arm.geo.json", 0)["cubeCount"], 2);
    let arm = with_reals(&sandbox.json("My-arm.geo.json")["minecraft:geometry"][0]["bones"][1]);
    let cube = &arm["cubes"][0];
    assert_eq!(
        json!([arm["parent"], arm["pivot"], cube["origin"], cube["size"], arm["locators"]["tip"]]),
        json!(["base", [1.0, 1.0, -1.0], [0.5, 1.0, -4.5], [1.0, 0.5, 4.0], [1.5, 1.5, -4.5]])
    );
    let clip = &sandbox.json("My-arm.animation.json")["animations"]["animation.my_arm.wave"];
    let keys = &clip["bones"]["arm"]["rotation"];
    assert!(
        keys.as_object().unwrap().len() == 3 && (keys["0.5"][0].as_f64().unwrap() + 0.9f64.to_degrees()).abs() < 0.01,
        "{keys}"
    );
    assert_eq!(clip["timeline"], json!({ "0.5": "variable.event = 'clank';" }));

    // Its own files are replaced, and one that a person has changed is not.
    sandbox.ok("vxs export a.vxs --for geckolib --out My-arm.geo.json");
    sandbox.write("My-arm.animation.json", sandbox.text("My-arm.animation.json").replace("clank;", "clink;"));
    sandbox.refuses("vxs export a.vxs --out My-arm.geo.json", 1, "protected-file");
    sandbox.refuses("vxs export a.vxs --for bedrock --out a.glb", 2, "usage");
    sandbox.refuses("vxs export a.vxs --for godot --out a.geo.json", 2, "usage");
    sandbox.write("vxs.toml", "for = \"geckolib\"\n");
    sandbox.ok("vxs build");
    assert_eq!(sandbox.json("out/a.animation.json")["geckolib_format_version"], 2);
}

#[test]
fn colours_cost_no_cubes_and_come_back() {
    let sandbox = Sandbox::empty();
    let cross =
        "fill-box at=(0, 3, 0) size=(9, 3, 2) color=#ff0000\nfill-box at=(3, 0, 0) size=(3, 9, 2) color=#00ff00\n";
    sandbox.write("cross.vxs", format!("{cross}set-voxel at=(4, 4, 1) color=#0000ff\nset-origin at=(0, 0, 0)\n"));
    sandbox.write("statue.vxs", format!("{STATUE}set-origin at=(0, 0, 0)\n"));
    for (name, count) in [("cross", 2), ("statue", 3)] {
        for format in ["geo.json", "bbmodel"] {
            assert_eq!(sandbox.ask(&format!("vxs export {name}.vxs --out {name}.{format}"), 0)["cubeCount"], count);
            assert_eq!(sandbox.cells(&format!("{name}.{format}")), sandbox.cells(&format!("{name}.vxs")));
        }
    }
}

#[test]
fn glass_and_glow_go_where_each_target_has_them() {
    let sandbox = Sandbox::empty();
    sandbox.write(
        "a.vxs",
        "define-material pane color=#2040a0 glass=60%\ndefine-material lamp color=#ff9040 glow=100%\n\
         set-voxel at=(0, 0, 0) color=lamp\nset-voxel at=(1, 0, 0) color=pane\n",
    );
    let has = |png: &[u8], pixel: [u8; 4]| decode_any(png).1.contains(&pixel);
    sandbox.ok("vxs export a.vxs --for geckolib --out g.geo.json");
    assert!(has(&sandbox.bytes("g.png"), [0x20, 0x40, 0xa0, 102]));
    assert!(has(&sandbox.bytes("g_glowmask.png"), [0xff, 0x90, 0x40, 255]));
    sandbox.ok("vxs export a.vxs --for bedrock --out b.geo.json");
    assert!(has(&sandbox.bytes("b_mer.png"), [0, 255, 255, 255]));
    assert_eq!(column(&sandbox.json("b.geo.json")["minecraft:geometry"][0]["bones"], "name"), ["model", "model_glass"]);
    let files = unpacked(&sandbox, "vxs export a.vxs --out a.mcaddon");
    assert!(has(&files["resources/textures/entity/a.png"], [0xff, 0x90, 0x40, 1]));
    let text = |name: &str| String::from_utf8_lossy(&files[name]).into_owned();
    assert!(text("resources/entity/a.entity.json").contains("entity_emissive_alpha"));
    assert!(
        text("resources/render_controllers/a.render_controllers.json").contains("\"model_glass\": \"Material.glass\"")
    );
}

fn unpacked(sandbox: &Sandbox, call: &str) -> std::collections::BTreeMap<String, Vec<u8>> {
    let bytes = sandbox.bytes(sandbox.ask(call, 0)["files"][0].as_str().expect("a name"));
    let archive = rawzip::ZipArchive::from_slice(&bytes).expect("a zip");
    let file = |entry: Result<rawzip::ZipFileHeaderRecord, _>| {
        let entry = entry.expect("an entry");
        let data = archive.get_entry(entry.wayfinder()).expect("its data").data();
        let mut plain = Vec::new();
        std::io::copy(&mut flate2::read::DeflateDecoder::new(data), &mut plain).expect("deflate");
        (String::from_utf8_lossy(entry.file_path().as_ref()).into(), plain)
    };
    archive.entries().map(file).collect()
}

#[test]
fn an_add_on_plays_idle_and_walk_and_keeps_its_identifiers() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", "import \"std/creature\" as creature\nuse creature.quadruped preset=fox\n");
    let first = unpacked(&sandbox, "vxs export a.vxs --out fox.mcaddon");
    let look: Value = serde_json::from_slice(&first["resources/entity/fox.entity.json"]).unwrap();
    let played = look["minecraft:client_entity"]["description"]["scripts"]["animate"].to_string();
    assert!(played.contains("{\"idle\":") && played.contains("{\"walk\":"), "{played}");
    sandbox.write("a.vxs", ARM);
    let [again, other] =
        ["fox", "arm"].map(|name| unpacked(&sandbox, &format!("vxs export a.vxs --out {name}.mcaddon")));
    let uuid = |bytes: &[u8]| serde_json::from_slice::<Value>(bytes).unwrap()["header"]["uuid"].clone();
    for manifest in ["behaviour/manifest.json", "resources/manifest.json"] {
        assert!(first[manifest] == again[manifest] && uuid(&first[manifest]) != uuid(&other[manifest]));
    }
}
