//! Glow, cloth and particles, in exports, pictures and `inspect`.

use serde_json::Value;

use super::Sandbox;

const LANTERN: &str = "define-material lit color=#ff8020 glow=100%
define-part wall { fill-box at=(0, 0, 0) size=(16, 16, 1) color=#c0c0c0 }
define-part sign parent=wall { fill-box at=(0, 0, 1) size=(2, 2, 1) color=lit }
define-part lantern parent=wall {
  fill-box at=(7, 7, 1) size=(2, 2, 4) color=lit
  define-lamp flame at=(8, 8, 6) range=30
  define-joint shine kind=glow
}
define-animation dim period-ms=1000 loop=false { add-keys joint=shine keys=[(0, 1), (1000, 0)] interp=linear }\n";
const FLAG: &str = "define-part pole { fill-box at=(0, 0, 0) size=(1, 30, 1) color=#808080 }
define-part flag parent=pole { fill-box at=(1, 20, 0) size=(14, 9, 1) color=#ff0000 }
define-cloth part=flag pin=[(1, 20, 0), (1, 28, 0)]
add-particles smoke place=pole speed=40
add-wind direction=(0, 0, 1)
define-animation idle period-ms=1000\n";

fn document(script: &str, flags: &str) -> (Value, Sandbox) {
    let sandbox = Sandbox::empty();
    sandbox.write("m.vxs", script);
    sandbox.ok(&format!("vxs export m.vxs --out m.gltf {flags}"));
    (serde_json::from_slice(&sandbox.bytes("m.gltf")).unwrap(), sandbox)
}

#[test]
fn a_glow_points_at_its_own_material_and_light() {
    let (file, sandbox) = document(LANTERN, "");
    let channels = file["animations"][0]["channels"].as_array().unwrap();
    let pointers = channels.iter().map(|channel| &channel["target"]).filter(|target| target["path"] == "pointer");
    let pointers = Vec::from_iter(
        pointers.map(|target| target["extensions"]["KHR_animation_pointer"]["pointer"].as_str().unwrap()),
    );
    assert!(pointers.len() == 2 && pointers.iter().all(|pointer| file.pointer(pointer).is_some_and(Value::is_number)));
    assert!(file["materials"].as_array().unwrap().len() == 3 && file.get("extensionsRequired").is_none());
    assert_eq!(
        file["animations"][0]["extras"]["glow"][0],
        serde_json::json!({ "part": "lantern", "keys": [[0.0, 1.0], [1000.0, 0.0]] })
    );
    assert!(!document(LANTERN, "--for bevy").0.to_string().contains("KHR_animation_pointer"));
    sandbox.ok("vxs export m.vxs --out m.glb");
    sandbox.ok("vxs import m.glb --out back.vxs");
    for style in ["preview", "studio"] {
        let light = |time: u32| {
            sandbox.ok(&format!(
                "vxs render m.vxs --night --view front --size 32 --time {time} --style {style} --out m.png"
            ));
            let pixels = crate::decode_any(&sandbox.bytes("m.png")).1;
            [pixels[16 * 32 + 16][0], pixels[10 * 32 + 16][0], pixels[29 * 32 + 2][0]].map(i32::from)
        };
        let [lit, dark] = [light(0), light(1000)];
        assert!(lit[0] > dark[0] + 60 && lit[1] > dark[1] + 40 && dark[2] > 200, "{style}: {lit:?} {dark:?}");
    }
}

#[test]
fn soft_things_are_listed_as_one_part_and_particles_as_none() {
    let (file, sandbox) = document(FLAG, "");
    let names =
        |file: &Value| Vec::from_iter(file["nodes"].as_array().unwrap().iter().map(|node| node["name"].to_string()));
    assert!(["\"flag_3\"", "\"smoke_3\""].iter().all(|name| names(&file).contains(&name.to_string())));
    let facts = sandbox.ask("vxs inspect m.vxs --time 400", 0);
    assert!(facts["parts"].as_array().unwrap().len() == 2 && facts["voxelCount"] == 30 + 14 * 9);
    assert!(facts["parts"][1]["posedBounds"]["max"][2].as_f64().unwrap() > 8.0);
    for cost in facts["life"].as_array().unwrap() {
        assert!(["partCount", "keyCount", "triangleCount"].iter().all(|key| cost[key].as_u64() > Some(5)), "{cost}");
    }
    assert_eq!([&facts["life"][0]["line"], &facts["life"][1]["line"]], [3, 4]);
    sandbox.ok("vxs check m.vxs --strict");
    sandbox.ok("vxs build m.vxs --out built");
    assert_eq!(sandbox.files_under("built/meshes/"), ["flag.glb", "pole.glb"]);

    let (bare, _) = document(FLAG, "--no-particles");
    let smoke = Vec::from_iter(
        bare["nodes"].as_array().unwrap().iter().filter(|node| node["name"].as_str().unwrap().starts_with("smoke")),
    );
    assert!(smoke.len() == 1 && smoke[0]["extras"]["marker"]["kind"] == "emitter");
}

#[test]
fn the_player_moves_cloth() {
    let asset = vxs::compile("flag.vxs", FLAG).unwrap();
    let mut player = asset.player();
    player.play(&asset.model().rig().animations[0], 0.0);
    let before = player.pose();
    player.advance(300.0);
    let tile = asset.model().rig().part("flag_9").unwrap();
    assert!(!player.pose()[tile].abs_diff_eq(before[tile], 0.05) && asset.model().count() == 30 + 14 * 9);
}
