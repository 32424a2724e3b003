//! Meshes as other programs write them: compressed, sloppy, or with more than triangles.

use serde_json::json;

use super::meshes::colors;
use super::{ARM, Sandbox, at_origin, items, png};

#[test]
fn fbx_draco_and_meshopt_give_the_voxels_and_the_motion_that_went_in() {
    let sandbox = Sandbox::with_meshes();
    sandbox.write("arm.vxs", ARM);
    let tip = |call: &str| {
        let facts = sandbox.ask(&format!("vxs inspect {call} --time 500"), 0);
        facts["parts"][1]["posedBounds"]["max"][1].as_f64().unwrap()
    };
    for file in ["arm.fbx", "arm-draco.glb", "arm-meshopt.glb"] {
        assert_eq!(sandbox.cells(file), sandbox.cells("arm.vxs"), "{file}");
        assert!((tip(file) - tip("arm.vxs")).abs() < 0.3, "{file}: {}", tip(file));
        sandbox.ok(&format!("vxs import {file} --out {file}.vxs"));
        assert!(sandbox.text(&format!("{file}.vxs")).contains("voxels-per-metre=16"));
        assert!((tip(&format!("{file}.vxs")) - tip(file)).abs() < 0.1, "{file}");
    }
}

#[test]
fn damage_to_a_compressed_file_or_an_fbx_is_refused_with_its_place() {
    let sandbox = Sandbox::with_meshes();
    sandbox.write("cut.fbx", &sandbox.bytes("arm.fbx")[..9000]);
    assert!(sandbox.refuses("vxs inspect cut.fbx", 1, "bad-file")["message"].to_string().contains("near byte 8"));
    for (file, mark, words) in
        [("arm-draco.glb", &b"DRACO"[..], "with Draco"), ("arm-meshopt.glb", b"\xa0", "with meshopt")]
    {
        let mut bytes = sandbox.bytes(file);
        let buffer = bytes.windows(4).position(|name| name == b"BIN\0").unwrap();
        for at in buffer..bytes.len() {
            bytes[at] ^= u8::from(bytes[at..].starts_with(mark)) * 0x55;
        }
        sandbox.write(file, bytes);
        let message = sandbox.refuses(&format!("vxs inspect {file}"), 1, "bad-file")["message"].to_string();
        assert!(message.contains("buffer view") && message.contains(words), "{message}");
    }
}

const PAINTED_FBX: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
Objects: {
  Geometry: 1, "Geometry::", "Mesh" {
    Vertices: *12 { a: 0,0,0,100,0,0,100,50,0,0,50,0 }
    PolygonVertexIndex: *4 { a: 0,1,2,-4 }
    LayerElementUV: 0 {
      MappingInformationType: "ByPolygonVertex"
      ReferenceInformationType: "Direct"
      UV: *8 { a: 0,0,1,0,1,1,0,1 }
    }
  }
  Model: 2, "Model::sign", "Mesh" { }
  Material: 3, "Material::paint", "" { ShadingModel: "lambert" }
  Texture: 4, "Texture::paint", "" { RelativeFilename: "..\..\Users\artist\Maps\paint.png" }
}
Connections: {
  C: "OO",2,0
  C: "OO",1,2
  C: "OO",3,2
  C: "OP",4,3,"DiffuseColor"
}
"#;

fn two_tone() -> Vec<u8> {
    png(2, &[[255, 0, 0, 255], [0, 0, 255, 255]])
}

#[track_caller]
fn assert_two_tone(sandbox: &Sandbox, file: &str) {
    let cells = sandbox.cells(&format!("{file} --resolution 4"));
    assert_eq!([[1, 1, 0], [2, 1, 0]].map(|cell| &cells[&cell]), ["#ff0000", "#0000ff"], "{}", sandbox.text(file));
}

#[test]
fn a_texture_with_a_path_from_another_machine_is_found_nearby() {
    for place in ["paint.png", "Maps/paint.png", "textures/paint.png"] {
        let sandbox = Sandbox::empty();
        sandbox.write("m.fbx", PAINTED_FBX);
        sandbox.write(place, two_tone());
        assert_two_tone(&sandbox, "m.fbx");
    }
}

#[test]
fn an_obj_keeps_its_texture_whatever_else_it_has() {
    let sandbox = Sandbox::empty();
    sandbox.write("paint.png", two_tone());
    sandbox.write("m.mtl", "newmtl m\nmap_Kd paint.png\nnewmtl shifted\nmap_Kd -o 0.5 0 paint.png\n");
    sandbox.write("other.mtl", "newmtl other\n");
    let points = "v 0 0 0 # corner\nv 2 0 0\nv 2 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvt 0.5 0\nvt 1.5 0\n";
    let square = "f 1/1 2/2 3/3 4/4 # the face";
    for rest in [
        format!("mtllib m.mtl\nusemtl m\nl 1 3\np 2\n{square}"),
        format!("mtllib m.mtl other.mtl\nusemtl m\nv 0.1 0 0\nv 0 0.1 0\nf 1 5 6\n{square}"),
        "mtllib m.mtl\nmtllib other.mtl\nusemtl shifted\nf 1/5 2/6 \\\n 3/6 4/5".into(),
    ] {
        sandbox.write("m.obj", format!("{points}{rest}"));
        assert_two_tone(&sandbox, "m.obj");
    }
    sandbox.write("m.obj", "# Object Export From Tinkercad Server 2015\nv 0 0 0\nv 1 0 0\nv 0 0 2\nf 1 2 3\n");
    assert_eq!(sandbox.ask("vxs inspect m.obj --resolution 4", 0)["volume"], json!([2, 4, 1]));
}

fn ply(comment: &str, properties: &str, vertices: &[String], faces: &str) -> String {
    let properties: String = properties.split(", ").map(|property| format!("property {property}\n")).collect();
    let (head, faces) = faces.split_once('|').unwrap_or_default();
    let count = vertices.len();
    format!(
        "ply\nformat ascii 1.0\ncomment {comment}\nelement vertex {count}\n{properties}{head}end_header\n{}\n{faces}\n",
        vertices.join("\n")
    )
}

const XYZ: &str = "float x, float y, float z";

#[test]
fn a_ply_may_have_strips_and_a_texture() {
    let sandbox = Sandbox::empty();
    sandbox.write("paint.png", two_tone());
    let corners = ["0 0 0", "2 0 0", "0 1 0", "2 1 0"].map(String::from);
    let with_uvs = ["0 0 0 0 0", "2 0 0 1 0", "0 1 0 0 1", "2 1 0 1 1"].map(String::from);
    let strips = "element tristrips 1\nproperty list int int vertex_indices\n|8 0 1 2 -1 2 1 3 -1";
    let faces = "element face 1\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\n|4 0 1 3 2 8 0 0 1 0 1 1 0 1";
    for file in [
        ply("TextureFile paint.png", &format!("{XYZ}, float s, float t"), &with_uvs, strips),
        ply("TextureFile paint.png", XYZ, &corners, faces),
    ] {
        sandbox.write("m.ply", file);
        assert_two_tone(&sandbox, "m.ply");
        assert_eq!(sandbox.cells("m.ply --resolution 4").len(), 8);
    }
}

#[test]
fn points_on_a_lattice_are_voxels_and_a_scan_is_a_surface() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", super::STATUE);
    let statue = at_origin(sandbox.cells("a.vxs"));
    let point = |(cell, color): (&[i64; 3], &String)| {
        let [red, green, blue] = [1, 3, 5].map(|at| u8::from_str_radix(&color[at..at + 2], 16).unwrap());
        let [x, y, z] = cell.map(|at| 0.25 * at as f64 - 3.1);
        format!("{x} {y} {z} {red} {green} {blue}")
    };
    let points: Vec<_> = statue.iter().map(point).collect();
    sandbox.write("m.ply", ply("", &format!("{XYZ}, uchar red, uchar green, uchar blue"), &points, ""));
    sandbox.write("m.obj", String::from_iter(points.iter().map(|point| format!("v {point}\n"))));
    assert!(sandbox.cells("m.ply") == statue && sandbox.cells("m.obj") == statue);

    let mut random = fastrand::Rng::with_seed(5);
    let on_a_ball = |_| glam::DVec3::from([(); 3].map(|()| random.f64() - 0.5)).normalize();
    let scan: Vec<_> = (0..3200).map(on_a_ball).map(|at| format!("{} {} {}", at.x, at.y, at.z)).collect();
    sandbox.write("m.ply", ply("", XYZ, &scan, ""));
    let cells = sandbox.cells("m.ply");
    let radius = |cell: &[i64; 3]| glam::DVec3::from(cell.map(|at| at as f64 - 9.5)).length();
    assert!(cells.len() > 1000 && cells.keys().all(|cell| (9.0..11.0).contains(&radius(cell))), "{}", cells.len());
}

#[test]
fn valid_gltf_that_a_strict_reader_refuses_is_read() {
    let sandbox = Sandbox::with_meshes();
    for file in ["empty-second-scene", "animation-pointer", "whole-numbers-with-a-point", "hidden-node"] {
        assert_eq!(sandbox.cells(&format!("{file}.gltf --resolution 4 --solid")).len(), 64, "{file}");
    }
    assert!(sandbox.warnings("vxs inspect animation-pointer.gltf").contains("baseColorFactor are left out"));
    assert!(sandbox.warnings("vxs inspect hidden-node.gltf").contains("--hidden"));
    assert_eq!(colors(&sandbox.cells("hidden-node.gltf --hidden")).len(), 2);
    assert!(sandbox.warnings("vxs inspect one-nan-weight.gltf").contains("follow their neighbours"));
    let post = sandbox.ask("vxs inspect one-nan-weight.gltf", 0);
    assert_eq!(super::column(&post["parts"], "voxelCount"), [20, 20]);
}

#[test]
fn gltf_s_extensions_are_read_or_else_named() {
    let sandbox = Sandbox::with_meshes();
    let imported = |file: &serde_json::Value| {
        sandbox.write("m.gltf", file.to_string());
        sandbox.ok("vxs import m.gltf --resolution 4 --out m.vxs --force");
        sandbox.text("m.vxs")
    };
    let mut file = sandbox.json("transmission.gltf");
    assert!(imported(&file).contains("glass=70%"));
    file["materials"][0]["emissiveFactor"] = json!([0.1, 0, 0]);
    file["materials"][0]["extensions"] = json!({ "KHR_materials_emissive_strength": { "emissiveStrength": 5 } });
    assert!(imported(&file).contains("glow=50%"));
    // The box's own eight corners are the places of its instances.
    file["nodes"][0]["extensions"] = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    file["extensionsUsed"] = json!(["KHR_materials_clearcoat", "KHR_materials_ior"]);
    imported(&file);
    let facts = sandbox.ask("vxs inspect m.gltf --voxel-size 0.05", 0);
    assert_eq!(facts["volume"], json!([40, 40, 4]));
    assert!(
        matches!(items(&facts["diagnostics"]), [only] if only["message"] == "what it says with KHR_materials_clearcoat is left out")
    );
}
