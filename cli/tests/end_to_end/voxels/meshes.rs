//! OBJ, STL and PLY, and what holds for any mesh.

use std::collections::BTreeSet;

use glam::DVec3;

use super::{ARM, Cells, STATUE, Sandbox, at_origin, png};

fn obj(triangles: &[[DVec3; 3]]) -> String {
    let lines = triangles.iter().map(|corners| corners.map(|at| format!("v {} {} {}\n", at.x, at.y, at.z)).concat());
    lines.map(|corners| corners + "f -3 -2 -1\n").collect()
}

/// A ball of radius 1, without this many of its 24 rings at the top.
fn ball(missing_rings: u32) -> Vec<[DVec3; 3]> {
    let at = |ring: u32, step: u32| {
        let [down, round] = [ring, step % 48].map(|count| f64::from(count) * std::f64::consts::PI / 24.0);
        DVec3::new(down.sin() * round.sin(), down.cos(), down.sin() * round.cos())
    };
    let quad = |ring, step| {
        let [a, b, c, d] = [at(ring, step), at(ring + 1, step), at(ring + 1, step + 1), at(ring, step + 1)];
        [[a, b, c], [a, c, d]]
    };
    (missing_rings..24).flat_map(|ring| (0..48).flat_map(move |step| quad(ring, step))).collect()
}

pub(super) fn colors(cells: &Cells) -> BTreeSet<&str> {
    cells.values().map(String::as_str).collect()
}

#[test]
fn our_own_exports_come_back_cell_for_cell() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", STATUE);
    let statue = at_origin(sandbox.cells("a.vxs"));
    for (format, flags) in
        [("glb", ""), ("gltf", "--color vertex"), ("glb", "--mesh atlas"), ("obj", ""), ("ply", ""), ("stl", "")]
    {
        sandbox.ok(&format!("vxs export a.vxs --out m.{format} {flags}"));
        let back = sandbox.cells(&format!("m.{format} --resolution 8"));
        assert!(back.keys().eq(statue.keys()) && (format == "stl" || back == statue), "{format} {flags}: {back:?}");
    }
    sandbox.write("placed.vxs", "place-model path=\"m.obj\" resolution=8");
    assert_eq!(sandbox.cells("placed.vxs"), statue);
    sandbox.write("arm.vxs", ARM);
    sandbox.ok("vxs export arm.vxs --out arm.glb");
    sandbox.ok("vxs render arm.glb --animation wave --time 500 --renderer cpu --out arm.png");
}

#[test]
fn the_voxels_and_the_surface_are_within_a_cell_of_each_other() {
    let sandbox = Sandbox::empty();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..6 {
        let mut point = |reach: f64| DVec3::new(random.f64(), random.f64(), random.f64()) * reach;
        // Two specks fix the box at 24 cells a side. The rest are large triangles, needles and crumbs.
        let mut triangles =
            vec![[DVec3::ZERO, DVec3::X * 0.1, DVec3::Y * 0.1], [24.0, 23.9, 24.0].map(|y| DVec3::new(24.0, y, 24.0))];
        triangles[1][2].x = 23.9;
        for nth in 0..12 {
            let corner = point(23.0);
            triangles.push(match nth % 3 {
                0 => [corner, point(24.0), point(24.0)],
                1 => [corner, corner + point(0.01), point(24.0)],
                _ => [corner, corner + point(0.2), corner + point(0.2)],
            });
        }
        sandbox.write("m.obj", obj(&triangles));
        let cells = sandbox.cells("m.obj --resolution 24");
        let shares = (0..=120).flat_map(|u| (0..=120 - u).map(move |v| [u, v].map(|share| f64::from(share) / 120.0)));
        let points = shares.flat_map(|[u, v]| triangles.iter().map(move |&[a, b, c]| a + (b - a) * u + (c - a) * v));
        let mut touched = BTreeSet::new();
        for point in points {
            let around = |reach: f64| {
                (0..8).map(move |corner| {
                    [0, 1, 2].map(|i| (point[i] + reach * f64::from((corner >> i & 1) * 2 - 1)).floor() as i64)
                })
            };
            assert!(around(0.02).any(|cell| cells.contains_key(&cell)), "{point} has no voxel");
            touched.extend(around(0.3));
        }
        assert_eq!(cells.keys().find(|cell| !touched.contains(*cell)), None);
    }
}

#[test]
fn solid_fills_the_inside_through_a_small_hole_and_leaves_a_bowl_open() {
    let sandbox = Sandbox::empty();
    for (missing_rings, is_filled) in [(0, true), (3, true), (12, false)] {
        sandbox.write("m.obj", obj(&ball(missing_rings)));
        let [shell, solid] = ["", "--solid"].map(|flag| sandbox.cells(&format!("m.obj --resolution 32 {flag}")));
        assert_eq!(
            [&shell, &solid].map(|cells| cells.contains_key(&[16, 10, 16])),
            [false, is_filled],
            "{missing_rings}"
        );
        let volume = |radius: f64| 4.0 / 3.0 * std::f64::consts::PI * radius.powi(3);
        assert!(!is_filled || (volume(16.0)..volume(17.0)).contains(&(solid.len() as f64)), "{}", solid.len());
    }
}

const SQUARE: &str =
    "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3 4/4\n";

#[test]
fn an_obj_gets_its_colours_from_its_materials() {
    let sandbox = Sandbox::empty();
    sandbox.write("art/my skin.png", png(2, &[[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [9, 9, 9, 0]]));
    sandbox.write("m.obj", format!("\u{feff}mtllib art\\m.mtl\n{SQUARE}").replace('\n', "\r\n"));
    sandbox.write("art/m.mtl", "newmtl m\nmap_Kd -clamp on my skin.png\n");
    let expected = [([0, 1, 0], "#ff0000"), ([1, 1, 0], "#00ff00"), ([0, 0, 0], "#0000ff")];
    assert_eq!(sandbox.cells("m.obj --resolution 2"), expected.map(|(cell, color)| (cell, color.into())).into());
    for (header, grey) in [("", "#808080"), ("# Blender 4.2 MTL File\n", "#bcbcbc")] {
        sandbox.write("art/m.mtl", format!("{header}newmtl m\nKd 0.5 0.5 0.5\nmap_Kd gone.png\n"));
        assert_eq!(colors(&sandbox.cells("m.obj --resolution 2")), [grey].into());
        assert!(sandbox.warnings("vxs inspect m.obj").contains("gone.png` is left out"));
    }
}

#[test]
fn one_number_in_a_material_is_a_grey_and_unused_lines_may_be_anything() {
    let sandbox = Sandbox::empty();
    sandbox.write("m.obj", format!("mtllib m.mtl\n{SQUARE}"));
    sandbox.write("m.mtl", "newmtl m\nKa 1\nKs spectral a.rfl\nKe 0 0\nmap_Bump\n\tKd 0.2 # dark\n");
    assert_eq!(colors(&sandbox.cells("m.obj --resolution 2")), ["#333333"].into());
    sandbox.write("m.mtl", "Kd 1 0 0\nnewmtl\n");
    assert!(sandbox.warnings("vxs inspect m.obj").contains("`m.mtl` are left out: not a sound MTL file: at line 2"));
}

#[test]
fn a_mesh_reads_nothing_outside_its_root() {
    let sandbox = Sandbox::empty();
    sandbox.write("red.mtl", "newmtl m\nKd 1 0 0\n");
    for path in ["../red.mtl".into(), sandbox.path("red.mtl").display().to_string()] {
        sandbox.write("in/m.obj", format!("mtllib {path}\n{SQUARE}"));
        sandbox.write("in/m.vxs", "place-model path=\"m.obj\"");
        for file in ["in/m.obj", "in/m.vxs"] {
            assert!(sandbox.warnings(&format!("vxs inspect {file}")).contains("outside the root folder"));
            assert_eq!(colors(&sandbox.cells(file)), ["#c8c8c8"].into());
        }
    }
    sandbox.write("in/m.obj", format!("mtllib ../red.mtl\n{SQUARE}"));
    assert_eq!(colors(&sandbox.cells("in/m.obj --root .")), ["#ff0000"].into());
}

#[test]
fn a_concave_face_keeps_its_notch_and_meshes_can_be_chosen() {
    let sandbox = Sandbox::empty();
    let ell = "o ell\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6\n";
    sandbox.write("m.obj", format!("{ell}o other\nv 9 9 9\nf 1 2 7\n"));
    assert_eq!(sandbox.cells("m.obj --resolution 8 --meshes 'el*'").len(), 48);
    assert!(sandbox.refuses("vxs inspect m.obj --meshes elk", 1, "undefined-part").to_string().contains("ell"));
}

#[test]
fn colours_are_reduced_to_a_few() {
    let sandbox = Sandbox::empty();
    let header = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
        property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1\nproperty list uchar int vertex_indices\n";
    sandbox.write("m.ply", format!("{header}end_header\n0 0 0 255 0 0\n1 0 0 0 255 0\n0 1 0 0 0 255\n3 0 1 2\n"));
    assert_eq!(["", "--colors 5"].map(|flag| colors(&sandbox.cells(&format!("m.ply {flag}"))).len()), [32, 5]);
    sandbox.ok("vxs export m.ply --out m.vox");
    assert_eq!(colors(&sandbox.cells("m.vox --colors 3")).len(), 3);
}

#[test]
fn an_stl_may_be_text_or_binary_with_any_header() {
    let sandbox = Sandbox::empty();
    let facet = "facet normal 0 0 1\n outer loop\n vertex 0 0 0\n vertex 4 0 0\n vertex 0 4 0\n endloop\n endfacet\n";
    let numbers = [0.0f32, 0.0, 1.0, 0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 4.0, 0.0].map(f32::to_le_bytes);
    let binary =
        [format!("{:80}", "solid made by a CAD program\n").as_bytes(), &[1, 0, 0, 0], numbers.as_flattened(), &[0; 2]]
            .concat();
    for bytes in [
        format!("solid\n{facet}endsolid\n").into(),
        format!("SOLID a\n{facet}ENDSOLID a\n").replace('\n', "\r\n").into(),
        binary,
    ] {
        sandbox.write("m.stl", bytes);
        assert_eq!(sandbox.cells("m.stl --resolution 4").len(), 10);
    }
}

#[test]
fn a_lying_or_huge_mesh_is_refused() {
    let sandbox = Sandbox::empty();
    let ply = |count: &str| {
        format!("ply\nformat ascii 1.0\nelement vertex {count}\nproperty float x\nend_header\n0\n").into_bytes()
    };
    let sheets = obj(&[[DVec3::ZERO, DVec3::X, DVec3::Y]; 100]);
    for (name, bytes, code, words) in [
        ("m.stl", [&[0; 80][..], &[0xff; 4], &[0; 50]].concat(), "bad-file", "at byte 84"),
        ("m.ply", ply("4000000000"), "bad-file", "more than it has bytes"),
        ("m.ply", ply("1"), "no-voxels", "no faces"),
        ("m.obj", b"v 0 0 0\nv 1 x 0\n".into(), "bad-file", "line 2"),
        ("m.obj", b"v 0 0 0\nf 1 2 3\n".into(), "bad-file", "face 1 of the mesh uses a vertex that is not there"),
        ("m.obj", b"v 0 0 0\nv 1 nan 0\nv 0 1 0\nf 1 2 3\n".into(), "bad-file", "not a finite number"),
        ("m.obj", sheets.into(), "limit", "the surface is too large"),
    ] {
        sandbox.write(name, bytes);
        let refusal = sandbox.refuses(&format!("vxs import {name} --resolution 1024 --out m.vxs"), 1, code);
        assert!(refusal["message"].to_string().contains(words), "{refusal}");
    }
}

#[test]
fn a_mesh_that_is_made_of_voxels_comes_back_one_to_one() {
    let sandbox = Sandbox::empty();
    let hollow = "fill-box at=(0, 0, 0) size=(9, 8, 7) color=#c04020\nclear-box at=(3, 3, 3) size=(2, 2, 1)\n\
        set-voxel at=(1, 8, 1) color=#2080fc";
    for script in [hollow, "fill-box at=(0, 0, 0) size=(4, 6, 2) color=#c04020"] {
        sandbox.write("m.vxs", script);
        for (out, flags) in [("m.glb", ""), ("m.gltf", "--mesh atlas"), ("m.obj", "--scale 0.3"), ("m.ply", "--up z")] {
            sandbox.ok(&format!("vxs export m.vxs --out {out} {flags}"));
            assert_eq!(sandbox.cells(out), sandbox.cells("m.vxs"), "{out}");
        }
        sandbox.ok("vxs export m.vxs --out m.stl");
        assert!(sandbox.cells("m.stl").keys().eq(sandbox.cells("m.vxs").keys()));
    }
    // Another program does not state its voxel size.
    sandbox.write("m.vxs", hollow);
    sandbox.ok("vxs export m.vxs --out m.obj --scale 0.3");
    sandbox.write("other.obj", sandbox.text("m.obj").split_once('\n').unwrap().1);
    assert_eq!(sandbox.cells("other.obj"), sandbox.cells("m.vxs"));
    assert_eq!(sandbox.ask("vxs inspect other.obj --resolution 18", 0)["volume"], serde_json::json!([18, 18, 14]));
}

#[test]
fn a_mesh_keeps_its_size_and_origin_and_says_which_way_it_took_for_up() {
    let sandbox = Sandbox::empty();
    let header = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
        element face 4\nproperty list uchar int vertex_indices\nend_header\n";
    sandbox.write("m.ply", format!("{header}3 1 5\n4 1 5\n3 3 5\n3 1 5.5\n3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n"));
    assert!(sandbox.warnings("vxs inspect m.ply").contains("y is assumed"));
    for (flags, volume, expected) in [
        ("--up y", [32, 64, 16], [[3.0, 1.0, 5.0], [4.0, 3.0, 5.5]]),
        ("--up z --voxel-size 0.125", [8, 4, 16], [[3.0, 5.0, -3.0], [4.0, 5.5, -1.0]]),
    ] {
        let facts = sandbox.ask(&format!("vxs inspect m.ply {flags}"), 0);
        assert_eq!((&facts["volume"], &facts["diagnostics"]), (&serde_json::json!(volume), &serde_json::json!([])));
        sandbox.ok(&format!("vxs import m.ply {flags} --out m.vxs --force"));
        sandbox.ok("vxs export m.vxs --out m.obj");
        let text = sandbox.text("m.obj");
        let along = |axis: usize| {
            text.lines().filter_map(move |line| line.strip_prefix("v ")?.split(' ').nth(axis)?.parse::<f64>().ok())
        };
        assert_eq!([f64::min, f64::max].map(|pick| [0, 1, 2].map(|axis| along(axis).reduce(pick).unwrap())), expected);
    }
}
