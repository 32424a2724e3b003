//! glTF files, with their skins and clips. The fixtures are put together here from the specification.

use std::f64::consts::FRAC_PI_2;

use glam::{DMat3, DMat4, DVec3};
use serde_json::{Value, json};

use super::{Sandbox, column, items, png};

/// A file's JSON, and its one buffer.
pub(super) struct Gltf(pub(super) Value, Vec<u8>);

impl Gltf {
    fn new() -> Self {
        Self(json!({ "asset": { "version": "2.0" }, "accessors": [], "bufferViews": [] }), Vec::new())
    }

    /// Adds an accessor, and returns its index.
    pub(super) fn add(&mut self, shape: &str, numbers: impl IntoIterator<Item = f64>) -> usize {
        let start = self.1.len();
        let index = items(&self.0["accessors"]).len();
        self.1.extend(numbers.into_iter().flat_map(|number| (number as f32).to_le_bytes()));
        let length = self.1.len() - start;
        let width = if shape == "MAT4" { 16 } else { shape[3..].parse().unwrap_or(1) };
        let view = json!({ "buffer": 0, "byteOffset": start, "byteLength": length });
        let accessor =
            json!({ "bufferView": index, "componentType": 5126, "type": shape, "count": length / 4 / width });
        for (list, item) in [("bufferViews", view), ("accessors", accessor)] {
            self.0[list].as_array_mut().expect("a list").push(item);
        }
        index
    }

    pub(super) fn save(&self, sandbox: &Sandbox) {
        let mut json = self.0.clone();
        json["buffers"] = json!([{ "uri": "my%20data.bin", "byteLength": self.1.len() }]);
        sandbox.write("m.gltf", json.to_string());
        sandbox.write("my data.bin", &self.1);
    }
}

/// The corners of the triangles of a box.
pub(super) fn cuboid(low: DVec3, high: DVec3) -> Vec<DVec3> {
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let corner = |bits: usize| DVec3::from([0, 1, 2].map(|i| if bits >> i & 1 == 1 { high[i] } else { low[i] }));
    faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).map(corner).collect()
}

/// A post of 6×24×6 in two halves, each with a bone. Between those is a bone with no weights, 2 below the upper one. In
/// `Bend it` that turns by a quarter about z in a second, and the root slides 6 along x along a cubic.
pub(super) fn post() -> Gltf {
    let mut file = Gltf::new();
    let corners = [0.0, 12.0].map(|y| cuboid(DVec3::new(-3.0, y, -3.0), DVec3::new(3.0, y + 12.0, 3.0))).concat();
    let attributes = json!({
        "POSITION": file.add("VEC3", corners.iter().flat_map(DVec3::to_array)),
        "JOINTS_0": file.add("VEC4", (0..72).flat_map(|_| [0.0, 1.0, 0.0, 0.0])),
        "WEIGHTS_0": file.add("VEC4", (0..72).flat_map(|nth| if nth < 36 { [0.7, 0.3, 0.0, 0.0] } else { [0.3, 0.7, 0.0, 0.0] })),
    });
    let unbound =
        file.add("MAT4", [0.0, -12.0].into_iter().flat_map(|y| DMat4::from_translation(DVec3::Y * y).to_cols_array()));
    let times = file.add("SCALAR", [0.0, 1.0]);
    let half = 0.5f64.sqrt();
    let turns = file.add("VEC4", [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, half, half]);
    let slides = file.add("VEC3", [0.0, 0.0, 12.0, 0.0, 6.0, 0.0].into_iter().flat_map(|x| [x, 0.0, 0.0]));
    file.0["nodes"] = json!([
        { "name": "post", "mesh": 0, "skin": 0, "translation": [50, 50, 50] },
        { "name": "lower", "children": [2] },
        { "name": "between", "translation": [0, 10, 0], "children": [3] },
        { "name": "upper", "translation": [0, 2, 0] },
    ]);
    file.0["meshes"] = json!([{ "primitives": [{ "attributes": attributes }] }]);
    file.0["skins"] = json!([{ "joints": [1, 3], "inverseBindMatrices": unbound }]);
    file.0["animations"] = json!([{
        "name": "Bend it",
        "samplers": [{ "input": times, "output": turns }, { "input": times, "output": slides, "interpolation": "CUBICSPLINE" }],
        "channels": [
            { "sampler": 0, "target": { "node": 2, "path": "rotation" } },
            { "sampler": 1, "target": { "node": 1, "path": "translation" } },
        ],
    }]);
    file
}

#[test]
fn a_skin_becomes_parts_that_follow_their_bones() {
    let sandbox = Sandbox::empty();
    post().save(&sandbox);
    sandbox.ok("vxs import m.gltf --resolution 24 --out m.vxs");
    sandbox.ok("vxs fmt --check m.vxs");
    let facts = sandbox.ask("vxs inspect m.vxs --voxels", 0);
    assert_eq!(column(&facts["parts"], "name"), ["lower", "upper"]);
    assert_eq!([&facts["parts"][1]["parent"], &facts["animations"][0]["name"]], ["lower", "Bend it"]);
    assert_eq!(sandbox.cells("m.vxs").len(), 6 * 24 * 6);
    // The surface is shared out at y = 12, and below it each part reaches into the other around the joint.
    let heights = |part: usize, x: i64| {
        let voxels = items(&facts["parts"][part]["voxels"]).iter().filter(|voxel| voxel[0] == x && voxel[2] == 3);
        Vec::from_iter(voxels.filter_map(|voxel| voxel[1].as_i64()))
    };
    assert_eq!([heights(0, 0), heights(1, 0)], [Vec::from_iter(0..12), Vec::from_iter(12..24)]);
    assert!(heights(0, 3).contains(&14) && heights(1, 3).contains(&9));
    for time in [0.0, 0.21, 0.5, 0.93] {
        let posed = sandbox.ask(&format!("vxs inspect m.vxs --animation 'Bend it' --time {time}s"), 0);
        let numbers: Vec<_> = items(&posed["parts"][1]["matrix"]).iter().filter_map(Value::as_f64).collect();
        // A Hermite curve from 0 to 6 that starts at a slope of 12 and ends flat.
        let slide = 12.0 * time - 6.0 * time * time;
        let tip = DVec3::new(3.0 + slide, 10.0, 3.0) + DMat3::from_rotation_z(FRAC_PI_2 * time) * DVec3::Y * 14.0;
        let found = DMat4::from_cols_slice(&numbers).transform_point3(DVec3::new(3.0, 24.0, 3.0));
        assert!(found.distance(tip) < 0.15, "{found} and {tip} at {time}");
    }
}

#[test]
fn moving_nodes_become_parts_and_still_ones_join_them() {
    let sandbox = Sandbox::empty();
    let mut file = Gltf::new();
    let corners = file.add("VEC3", cuboid(DVec3::ZERO, DVec3::splat(4.0)).iter().flat_map(DVec3::to_array));
    let times = file.add("SCALAR", [0.0, 0.5, 1.0]);
    let scales = file.add("VEC3", [1.0, 0.5, 1.0].into_iter().flat_map(|scale| [scale; 3]));
    file.0["meshes"] = json!([{ "primitives": [{ "attributes": { "POSITION": corners } }] }]);
    file.0["nodes"] = json!([
        { "name": "base", "mesh": 0, "children": [1] },
        { "name": "a/b", "mesh": 0, "translation": [4, 0, 0], "children": [2] },
        { "name": "cap", "mesh": 0, "translation": [0, 4, 0] },
    ]);
    file.save(&sandbox);
    assert_eq!(column(&sandbox.ask("vxs inspect m.gltf", 0)["parts"], "name"), ["model"]);
    file.0["animations"] = json!([{
        "name": "Rig|Blink",
        "samplers": [{ "input": times, "output": scales, "interpolation": "STEP" }],
        "channels": [{ "sampler": 0, "target": { "node": 1, "path": "scale" } }],
    }]);
    file.save(&sandbox);
    assert!(sandbox.warnings("vxs import m.gltf --resolution 8 --out m.vxs").contains("is called `Rig_Blink`"));
    for (time, scale) in [(499, 1.0), (500, 0.5), (999, 0.5)] {
        let facts = sandbox.ask(&format!("vxs inspect m.vxs --animation Rig_Blink --time {time}"), 0);
        assert_eq!(column(&facts["parts"], "name"), ["base", "a_b"]);
        assert_eq!(facts["parts"][1]["matrix"][0].as_f64(), Some(scale));
    }
}

#[test]
fn a_colour_is_the_product_of_the_texture_the_vertices_and_the_factor_in_linear_light() {
    let sandbox = Sandbox::empty();
    let mut file = Gltf::new();
    let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];
    let attributes = json!({
        "POSITION": file.add("VEC3", corners.into_iter().flat_map(|[x, y]| [2.0 * x, y, 0.0])),
        "TEXCOORD_0": file.add("VEC2", corners.into_iter().flatten()),
        "COLOR_0": file.add("VEC3", [1.0, 0.5, 1.0].repeat(4)),
    });
    sandbox.write("t.png", png(2, &[[255, 255, 255, 10], [128, 255, 255, 255]]));
    let texture = json!({ "index": 0, "extensions": { "KHR_texture_transform": { "offset": [0.5, 0] } } });
    file.0["materials"] = json!([{ "alphaMode": "MASK", "pbrMetallicRoughness": { "baseColorFactor": [1, 1, 0.2, 1], "baseColorTexture": texture } }]);
    (file.0["textures"], file.0["images"]) = (json!([{ "source": 0 }]), json!([{ "uri": "t.png" }]));
    file.0["meshes"] =
        json!([{ "primitives": [{ "attributes": attributes, "mode": 5, "material": 0, "targets": [{}] }] }]);
    file.0["nodes"] = json!([{ "mesh": 0 }]);
    file.save(&sandbox);
    // In sRGB, half the light is 188 and a fifth is 124.
    assert_eq!(sandbox.cells("m.gltf --resolution 2"), [([0; 3], "#80bc7c".into())].into());
    std::fs::remove_file(sandbox.path("t.png")).unwrap();
    let warnings = sandbox.warnings("vxs inspect m.gltf");
    assert!(warnings.contains("morph targets") && warnings.contains("the texture `t.png` is left out"), "{warnings}");
}

#[test]
fn a_lying_file_is_refused_by_its_cause() {
    let sandbox = Sandbox::empty();
    for (pointer, value, code, words) in [
        ("/accessors/0/count", json!(4_000_000_000u64), "bad-file", "accessor 0 claims more"),
        ("/accessors/1/count", json!(3), "bad-file", "one value for each vertex"),
        ("/bufferViews/0/byteLength", json!(4_000_000_000u64), "bad-file", "past the end"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(99), "bad-file", "no accessor 99"),
        ("/nodes/2/children", json!([3, 3]), "bad-file", "two parents"),
        ("/skins/0/joints", json!([1]), "bad-file", "joint 1"),
        ("/animations/0/samplers/0/output", json!(0), "bad-file", "a value for each"),
    ] {
        let mut file = post();
        *file.0.pointer_mut(pointer).unwrap() = value;
        file.save(&sandbox);
        let refusal = sandbox.refuses("vxs import m.gltf --out m.vxs", 1, code);
        assert!(refusal["message"].to_string().contains(words), "{refusal}");
    }
    let mut file = post();
    file.0["extensionsRequired"] = json!(["ACME_folded_meshes"]);
    file.0["extensionsUsed"] = file.0["extensionsRequired"].clone();
    file.save(&sandbox);
    assert!(sandbox.warnings("vxs inspect m.gltf").contains("ACME_folded_meshes"));
    sandbox.write("m.glb", b"glTF\x02\0\0\0\x01\0\0\0");
    sandbox.refuses("vxs inspect m.glb", 1, "bad-file");
}

#[test]
fn no_number_in_the_wrong_place_makes_it_panic() {
    fn pointers(value: &Value, here: String) -> Vec<String> {
        match value {
            Value::Number(_) => vec![here],
            Value::Array(list) => {
                list.iter().enumerate().flat_map(|(nth, item)| pointers(item, format!("{here}/{nth}"))).collect()
            }
            Value::Object(keys) => {
                keys.iter().flat_map(|(key, item)| pointers(item, format!("{here}/{key}"))).collect()
            }
            _ => Vec::new(),
        }
    }
    let Gltf(mut sound, buffer) = post();
    let mut options = vxs_ir::interchange::voxels::ReadOptions::default();
    (sound["buffers"], options.resolution) = (json!([{ "uri": "b", "byteLength": buffer.len() }]), Some(6));
    let mut outcomes = [0; 2];
    for pointer in pointers(&sound, String::new()) {
        for value in [json!(0), json!(1), json!(3), json!(5121), json!(u32::MAX), json!(u64::MAX), json!(-1e38)] {
            let mut json = sound.clone();
            *json.pointer_mut(&pointer).unwrap() = value;
            let read =
                vxs_ir::interchange::voxels::read(&[("m.gltf", json.to_string().as_bytes())], &options, &mut |_| {
                    Ok(buffer.clone())
                });
            outcomes[usize::from(read.is_ok())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}

/// A cube of 8 on a floor, with a clip that takes one of its properties from the first value to the second.
fn cube_on_a_floor(cube: Value, path: &str, values: [[f64; 3]; 2]) -> Sandbox {
    let sandbox = Sandbox::empty();
    let mut file = Gltf::new();
    let boxes = [
        [DVec3::new(-12.0, -2.0, -12.0), DVec3::new(12.0, 0.0, 12.0)],
        [DVec3::new(-4.0, -0.3, -4.0), DVec3::new(4.0, 8.0, 4.0)],
    ];
    let mesh = |[low, high]: [DVec3; 2]| json!({ "primitives": [{ "attributes": { "POSITION": file.add("VEC3", cuboid(low, high).iter().flat_map(DVec3::to_array)) } }] });
    file.0["meshes"] = json!(boxes.map(mesh));
    file.0["nodes"] = json!([{ "name": "floor", "mesh": 0, "children": [1] }, cube]);
    let sampler = json!({ "input": file.add("SCALAR", [0.0, 1.0]), "output": file.add("VEC3", values.concat()) });
    file.0["animations"] = json!([{ "name": "a", "samplers": [sampler], "channels": [{ "sampler": 0, "target": { "node": 1, "path": path } }] }]);
    file.save(&sandbox);
    sandbox.ok("vxs import m.gltf --resolution 24 --out m.vxs");
    sandbox
}

fn linear_part_at(sandbox: &Sandbox, time_ms: u32) -> DMat3 {
    let posed = sandbox.ask(&format!("vxs inspect m.vxs --animation a --time {time_ms}"), 0);
    let numbers: Vec<_> = items(&posed["parts"][1]["matrix"]).iter().filter_map(Value::as_f64).collect();
    DMat3::from_mat4(DMat4::from_cols_slice(&numbers))
}

#[test]
fn a_rigid_piece_leaves_nothing_behind_on_what_it_touches() {
    let sandbox = cube_on_a_floor(json!({ "name": "cube", "mesh": 1 }), "translation", [[0.0; 3], [0.0, 20.0, 0.0]]);
    assert_eq!(sandbox.ask("vxs inspect m.vxs", 0)["parts"][0]["voxelCount"], 24 * 2 * 24);
}

#[test]
fn a_node_that_grows_from_nothing_is_modelled_at_its_full_size() {
    let sandbox =
        cube_on_a_floor(json!({ "name": "cube", "mesh": 1, "scale": [0, 0, 0] }), "scale", [[0.0; 3], [1.0; 3]]);
    assert_eq!(sandbox.ask("vxs inspect m.vxs", 0)["parts"][1]["bounds"]["max"][1], 9);
    assert!(linear_part_at(&sandbox, 500).abs_diff_eq(DMat3::IDENTITY * 0.5, 0.01));
}

#[test]
fn a_slanted_node_stretches_along_its_own_axis() {
    let cube = json!({ "name": "cube", "mesh": 1, "rotation": glam::DQuat::from_rotation_z(0.6).to_array() });
    let sandbox = cube_on_a_floor(cube, "scale", [[1.0; 3], [1.0, 3.0, 1.0]]);
    let slant = DMat3::from_rotation_z(0.6);
    let expected = slant * DMat3::from_diagonal(DVec3::new(1.0, 2.0, 1.0)) * slant.transpose();
    assert!(linear_part_at(&sandbox, 500).abs_diff_eq(expected, 0.01), "{}", linear_part_at(&sandbox, 500));
}
