//! The other formats, and what happens to files.

use glam::{DVec3, Vec3};

use super::super::Sandbox;
use super::surface::is_closed;

/// The arm of [`Sandbox::with_rig`] points along +z at rest, and along +x at 500 ms.
const POSES: [(&str, [f64; 3]); 2] =
    [("--scale 1 --origin 0,0,0", [12.0, 6.0, 16.0]), ("--scale 1 --origin 0,0,0 --time 500", [16.0, 6.0, 12.0])];

fn vector(bytes: &[u8]) -> DVec3 {
    Vec3::from([0, 4, 8].map(|at| f32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()))).as_dvec3()
}

#[track_caller]
fn assert_is_the_rig(triangles: &[[DVec3; 3]], furthest: [f64; 3]) {
    let volume: f64 = triangles.iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum();
    assert!((volume - 292.0).abs() < 1e-3, "{volume}");
    assert!(triangles.iter().flatten().copied().reduce(DVec3::max).unwrap().distance(furthest.into()) < 1e-5);
}

#[test]
fn stl_is_closed_and_has_no_faces_between_parts_at_rest() {
    let sandbox = Sandbox::with_rig("");
    let with_y_up = |at: DVec3| DVec3::new(at.x, at.z, -at.y);
    // The arm shares 2×5 faces with the hull.
    for ((flags, furthest), area) in POSES.into_iter().zip([256.0 + 80.0 - 20.0, 256.0 + 80.0]) {
        sandbox.ok(&format!("voxel-anim export --out m.stl {flags}"));
        let bytes = sandbox.bytes("m.stl");
        let triangles: Vec<_> =
            bytes[84..].chunks(50).map(|facet| [12, 24, 36].map(|at| with_y_up(vector(&facet[at..])))).collect();
        assert_eq!(bytes[80..84], (triangles.len() as u32).to_le_bytes());
        assert_is_the_rig(&triangles, furthest);
        assert!(
            (triangles.iter().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum::<f64>() - area).abs() < 1e-3
        );
        assert!(is_closed(triangles.into_iter()));
    }
}

#[test]
fn ply_has_srgb_vertex_colours() {
    let sandbox = Sandbox::with_rig("");
    sandbox.ok("voxel-anim replace-color --part arm --from '#0000ff' --to '#1080c0'");
    for (flags, furthest) in POSES {
        sandbox.ok(&format!("voxel-anim export --out m.ply {flags}"));
        let bytes = sandbox.bytes("m.ply");
        let (header, body) =
            bytes.split_at(bytes.windows(11).position(|window| window == b"end_header\n").unwrap() + 11);
        assert!(
            ["element vertex 48\n", "element face 24\n"]
                .iter()
                .all(|line| String::from_utf8_lossy(header).contains(line))
        );
        let (vertices, faces) = body.split_at(48 * 27);
        let triangles: Vec<_> =
            faces.chunks(13).map(|face| [1, 5, 9].map(|at| vector(&vertices[27 * usize::from(face[at])..]))).collect();
        assert_is_the_rig(&triangles, furthest);
        assert_eq!([&vertices[24..27], &vertices[48 * 27 - 3..]], [[255, 0, 0], [0x10, 0x80, 0xc0]]);
    }
}

#[test]
fn obj_names_its_parts_and_the_files_beside_it() {
    let sandbox = Sandbox::with_rig("");
    for (flags, furthest) in POSES {
        sandbox.ok(&format!("voxel-anim export --out 'out/my rig.OBJ' {flags}"));
        let text = sandbox.text("out/my rig.OBJ");
        let lines = |keyword: &'static str| text.lines().filter_map(move |line| line.strip_prefix(keyword));
        let positions: Vec<_> = lines("v ")
            .map(|line| DVec3::from_slice(&line.split(' ').map(|word| word.parse().unwrap()).collect::<Vec<_>>()))
            .collect();
        let corner =
            |line: &str, nth| positions[line.split([' ', '/']).nth(nth).unwrap().parse::<usize>().unwrap() - 1];
        assert_is_the_rig(
            &lines("f ").map(|line| [0, 3, 6].map(|nth| corner(line, nth))).collect::<Vec<_>>(),
            furthest,
        );
        assert_eq!(lines("o ").chain(lines("mtllib ")).collect::<Vec<_>>(), ["hull", "arm", "my_rig.mtl"]);
    }
    assert!(sandbox.text("out/my_rig.mtl").contains("map_Kd my_rig.texture.png\n"));
    assert_eq!(sandbox.files_under("out/"), ["my rig.OBJ", "my_rig.mtl", "my_rig.texture.png"]);
}

#[test]
fn gltf_is_one_file_and_exports_have_the_same_bytes_on_any_thread_count() {
    let sandbox = Sandbox::with_rig("");
    assert_eq!(
        sandbox.ask("voxel-anim export --out a/m.gltf --mesh atlas", 0)["files"],
        serde_json::json!(["a/m.gltf", "a/m.interface.json"])
    );
    assert!(sandbox.json("a/m.gltf")["buffers"][0]["uri"].as_str().unwrap().starts_with("data:"));
    assert!(
        sandbox
            .command("vxs export rig.vxs --out b/m.gltf --mesh atlas")
            .env("RAYON_NUM_THREADS", "1")
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(sandbox.bytes("a/m.gltf") == sandbox.bytes("b/m.gltf"));
}

#[test]
fn a_refused_or_failed_export_changes_no_file() {
    let sandbox = Sandbox::with_rig("");
    sandbox.ok("voxel-anim export --out m.glb");
    let unknown = sandbox.refuses("voxel-anim export --out m.fbx", 2, "unknown-format");
    assert!(
        [".glb", ".gltf", ".obj", ".ply", ".stl"]
            .iter()
            .all(|ending| unknown["message"].as_str().unwrap().contains(ending))
    );
    for flags in [
        "m.obj --skin",
        "m.glb --time 5",
        "m.glb --mesh atlas --color vertex",
        "m.stl --mesh greedy",
        "m.glb --scale 0",
        "m.glb --scale nan",
        "m.glb --lod 7",
    ] {
        sandbox.refuses(&format!("voxel-anim export --out {flags}"), 2, "usage");
    }
    sandbox.refuses("voxel-anim export --out m.obj --animation nothing", 1, "undefined-animation");
    sandbox.write("m.lod1.glb/in-the-way", "");
    sandbox.refuses("voxel-anim export --out m.glb --scale 2 --lod 1", 1, "io");
    sandbox.write("script.glb", "vxs 1\n");
    sandbox.refuses("vxs export script.glb --out script.glb", 1, "protected-file");
    sandbox.append("rig.vxs", "fill-bx\n");
    sandbox.refuses("voxel-anim export --out m.glb", 1, "unknown-statement");
}
