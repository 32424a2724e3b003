//! Finishes and game data, in an export and in pictures.

use glam::DVec3;
use serde_json::{Value, json};

use super::super::{Sandbox, items};
use super::{export, extras};

const LANTERN: &str = "define-material brass color=#c9a24b metal=true roughness=25%
define-material pane color=#8fd3ff glass=true
define-material flame color=#ff0000 glow=true
define-material sign color=#202020 night=#00ff00
fill-box at=(0, 0, 0) size=(8, 8, 8) color=pane
fill-box at=(2, 2, 2) size=(4, 4, 4) color=flame
fill-box at=(0, 8, 0) size=(8, 2, 8) color=brass
fill-box at=(0, 10, 0) size=(8, 2, 8) color=sign
";

#[test]
fn finishes_reach_the_export_and_not_the_part_glb() {
    let (_, sandbox) = export(&format!("{LANTERN}define-lamp beam at=(4, 4, 8) cone=30deg"), "--color vertex");
    sandbox.ok("vxs export m.vxs --out m.gltf --color vertex");
    let file = sandbox.json("m.gltf");
    let has = |test: &dyn Fn(&Value) -> bool| items(&file["materials"]).iter().any(test);
    assert!(has(&|look| look["pbrMetallicRoughness"]["metallicFactor"] == 1.0
        && look["pbrMetallicRoughness"]["roughnessFactor"] == 0.25));
    assert!(has(&|look| look["alphaMode"] == "BLEND"));
    assert!(has(&|look| look["emissiveFactor"] == json!([1.0, 0.0, 0.0])));
    assert!(has(&|look| look["emissiveFactor"] == json!([0.0, 1.0, 0.0])));
    assert_eq!(file["extensions"]["KHR_materials_variants"]["variants"][0]["name"], "night");
    assert_eq!(file["extensions"]["KHR_lights_punctual"]["lights"][0]["type"], "spot");

    sandbox.ok("vxs build m.vxs --renderer cpu --out out");
    let part = super::Glb::read(&sandbox, "out/mesh.glb");
    assert!(part.0.materials().all(|look| look.alpha_mode() == gltf::material::AlphaMode::Opaque));
    assert_eq!(sandbox.json("out/rig.json")["extras"]["lamps"][0]["name"], "beam");
}

#[test]
fn pictures_show_through_glass_and_light_up_at_night() {
    let sandbox = Sandbox::empty();
    sandbox.write("m.vxs", LANTERN);
    let [day, night] = ["", "--night"].map(|flag| {
        sandbox.ok(&format!("vxs render m.vxs --renderer cpu --view front --out m.png {flag}"));
        sandbox.picture("m.png")
    });
    // Down the middle of the picture: the sign, the brass, and the flame behind its pane.
    let [sign, brass, flame] = [60, 130, 330].map(|row| row * 512 + 256);
    assert!(day[flame][0] > day[flame][2].saturating_add(30) && day[flame][2] > 30, "{:?}", day[flame]);
    assert!(day[sign][1] < 50 && night[sign][1] > 230, "{:?}", night[sign]);
    assert!(night[brass][0] < day[brass][0] && night[flame][0] > 150);
}

#[test]
fn game_data_is_on_nodes_and_chunks_are_closed() {
    let (glb, _) = export(
        "fill-box at=(0, 0, 0) size=(12, 6, 8) color=#808080
define-collider body
define-lamp beam at=(4, 4, 8) cone=30deg facing=(1, 0, 0)
add-tag cutaway
fracture count=5",
        "--scale 0.5",
    );
    let world = glb.world(&glb.locals(None));
    assert_eq!(world[glb.node("body").index()].translation, DVec3::new(3.0, 1.5, 2.0));
    assert_eq!(extras(glb.node("body").extras())["collider"]["size"], json!([6.0, 3.0, 4.0]));
    assert_eq!(extras(glb.node("model").extras())["tags"], json!(["cutaway"]));
    // A glTF light shines along its −z.
    assert!(world[glb.node("beam").index()].transform_vector3(DVec3::NEG_Z).distance(DVec3::X) < 1e-6);
    assert_eq!(glb.0.meshes().count(), 5);
    for chunk in (0..5).map(|index| glb.node(&format!("model_chunk{index}"))) {
        // By the divergence theorem, only a closed surface encloses its volume from any origin.
        let primitive = chunk.mesh().unwrap().primitives().next().unwrap();
        let reader = primitive.reader(|_| glb.0.blob.as_deref());
        let points: Vec<_> =
            reader.read_positions().unwrap().map(|point| DVec3::from(point.map(f64::from)) + 7.0).collect();
        let corners: Vec<_> = reader.read_indices().unwrap().into_u32().map(|index| points[index as usize]).collect();
        let volume = corners.chunks(3).map(|corner| corner[0].dot(corner[1].cross(corner[2])) / 6.0).sum::<f64>();
        let count = extras(chunk.extras())["chunk"]["voxelCount"].as_f64().unwrap();
        assert!((8.0 * volume - count).abs() < 0.01);
    }
}
