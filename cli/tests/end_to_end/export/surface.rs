//! Triangles and colours.

use std::collections::{HashMap, HashSet};

use glam::DVec3;
use vxs_backend_mesh::Face;

use super::{Glb, Triangle, compile, export};

/// Colours by cell and the direction that the face looks in.
type Faces = HashMap<([i64; 3], [i8; 3]), [u8; 3]>;

const MODES: [&str; 7] = [
    "",
    "--color vertex",
    "--mesh watertight",
    "--mesh watertight --color vertex",
    "--mesh atlas",
    "--mesh faces",
    "--skin --mesh atlas",
];

fn jumble(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let line = |_| {
        let [x, y, z] = [(); 3].map(|()| rng.u8(..18));
        let [w, h, d] = [(); 3].map(|()| rng.u8(1..8));
        match rng.u8(..6) {
            0 => format!("clear-box at=({x}, {y}, {z}) size=({w}, {h}, {d})\n"),
            1 => format!("fill-sphere center=({x}, {y}, {z}) r={w} color=#102030\n"),
            color => format!("fill-box at=({x}, {y}, {z}) size=({w}, {h}, {d}) color=#{color}0a{color}f0\n"),
        }
    };
    (0..25).map(line).collect()
}

fn exposed(script: &str) -> Faces {
    let model = compile(script);
    let grid = &model.grids()[0];
    let mut faces = Faces::new();
    for ((cell, material), normal) in
        grid.voxels().into_iter().flat_map(|voxel| Face::ALL.map(|face| (voxel, face.normal())))
    {
        let beyond = grid.get([0, 1, 2].map(|i| cell[i] + i64::from(normal[i])));
        if beyond.is_none_or(|other| other != material && model.palette()[other].is_see_through()) {
            faces.insert((cell, normal), model.palette()[material].color.0);
        }
    }
    faces
}

/// Samples the colour at `point` in each unit face that the triangles cover. No face may be covered twice.
fn covered(triangles: &[Triangle], point: [f64; 2]) -> Faces {
    let mut faces = Faces::new();
    for Triangle { corners: [a, b, c], color_at } in triangles {
        let cross = (b - a).cross(c - a);
        let normal = cross.normalize();
        let low = a.min(*b).min(*c);
        let high = a.max(*b).max(*c);
        let [u, v] = [1, 2].map(|step| (normal.abs().max_position() + step) % 3);
        for (i, j) in
            (0..(high - low)[u].round() as u32).flat_map(|i| (0..(high - low)[v].round() as u32).map(move |j| (i, j)))
        {
            let at = low + DVec3::AXES[u] * (f64::from(i) + point[0]) + DVec3::AXES[v] * (f64::from(j) + point[1]);
            let weights = [(b, c), (c, a), (a, b)].map(|(p, q)| (p - at).cross(q - at).dot(normal) / cross.length());
            if weights.iter().all(|&weight| weight > 0.0) {
                let key = ((at - normal / 2.0).floor().as_i64vec3().to_array(), normal.round().as_i8vec3().to_array());
                assert_eq!(faces.insert(key, color_at(weights)), None, "{key:?} is covered twice");
            }
        }
    }
    faces
}

pub(super) fn assert_shows_the_exposed_faces(script: &str, flags: &str) {
    let glb = export(script, flags).0;
    let expected = exposed(script);
    // Sampling near two opposite corners catches colour that bleeds in from a neighbouring face.
    for point in [[0.013_71, 0.021_937], [0.988_173, 0.971_139]] {
        assert!(covered(&glb.triangles(None), point) == expected, "{flags}\n{script}");
    }
}

/// Whether each edge has as many triangles going one way along it as the other. A T-junction breaks that.
pub(super) fn is_closed(triangles: impl Iterator<Item = [DVec3; 3]>) -> bool {
    let mut balance = HashMap::new();
    for corners in triangles.map(|corners| corners.map(|corner| (corner * 1e3).round().as_i64vec3().to_array())) {
        for (from, to) in (0..3).map(|side| (corners[side], corners[(side + 1) % 3])) {
            *balance.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
        }
    }
    balance.values().all(|&sum| sum == 0)
}

#[test]
fn every_mode_covers_exactly_the_exposed_faces_in_their_colours() {
    (0..4).for_each(|seed| MODES.iter().for_each(|flags| assert_shows_the_exposed_faces(&jumble(seed), flags)));
}

#[test]
fn all_256_greys_survive() {
    let greys = "for i in 0..256 { set-voxel at=(i, 0, 0) color=rgb(i, i, i) }";
    MODES.iter().for_each(|flags| assert_shows_the_exposed_faces(greys, flags));
}

#[test]
fn flat_colours_are_read_at_texel_centres_from_a_matt_material() {
    let (glb, _) = export(&jumble(1), "");
    let primitives: Vec<_> = glb.0.meshes().flat_map(|mesh| mesh.primitives()).collect();
    let [primitive] = &primitives[..] else { panic!("{} primitives", primitives.len()) };
    let surface = primitive.material().pbr_metallic_roughness();
    assert_eq!((primitive.material().index(), surface.metallic_factor()), (Some(0), 0.0));
    let (width, texels) = glb.image(&surface.base_color_texture().unwrap().texture());
    let mut coordinates = primitive.reader(|_| glb.0.blob.as_deref()).read_tex_coords(0).unwrap().into_f32();
    assert!(
        coordinates.all(|[u, v]| [u * width as f32, v * (texels.len() / width) as f32].map(f32::fract) == [0.5; 2])
    );
}

#[test]
fn the_watertight_mode_has_no_vertex_inside_an_edge() {
    let has_junction = |glb: &Glb| {
        let triangles: Vec<_> = glb.triangles(None).iter().map(|triangle| triangle.corners).collect();
        let vertices: HashSet<_> = triangles.iter().flatten().map(|corner| corner.as_i64vec3()).collect();
        let mut edges =
            triangles.iter().flat_map(|corners| (0..3).map(|side| (corners[side], corners[(side + 1) % 3])));
        let found = edges.any(|(from, to)| {
            let steps = (to - from).abs().max_element();
            let mut inner = (1..steps as u32).map(|step| from + (to - from) * f64::from(step) / steps);
            inner.any(|point| point == point.round() && vertices.contains(&point.as_i64vec3()))
        });
        assert_eq!(is_closed(triangles.into_iter()), !found);
        found
    };
    assert!(has_junction(&export(&jumble(0), "").0));
    for (seed, flags) in
        (0..3).flat_map(|seed| ["", "--bake-ao --color vertex", "--bake-ao"].map(|flags| (seed, flags)))
    {
        assert!(!has_junction(&export(&jumble(seed), &format!("--mesh watertight {flags}")).0), "{seed} {flags}");
    }
}

#[test]
fn in_the_atlas_mode_a_speckled_box_is_12_triangles() {
    let speckled = "for x in 0..9 { for y in 0..20 { for z in 0..5 {
        set-voxel at=(x, y, z) color=hsl(random(x, y, z) * 360deg, 80%, 50%)
    } } }";
    assert_eq!(export(speckled, "--mesh atlas").0.triangles(None).len(), 12);
    assert_shows_the_exposed_faces(speckled, "--mesh atlas");
}

#[test]
fn indices_widen_before_they_overflow() {
    // A lone voxel has 24 vertices: 2,730 of them have 65,520, and one more makes 65,544.
    for (count, bytes) in [(2730, 2), (2731, 4)] {
        let (glb, _) = export(
            &format!("for i in 0..{count} {{ set-voxel at=(2 * mod(i, 60), 0, 2 * floor(i / 60)) color=#808080 }}"),
            "",
        );
        let indices = glb.0.meshes().flat_map(|mesh| mesh.primitives()).next().unwrap().indices().unwrap();
        assert_eq!((indices.size(), covered(&glb.triangles(None), [0.3, 0.4]).len()), (bytes, 6 * count));
    }
}

#[test]
fn baked_occlusion_darkens_creases_and_nothing_else() {
    let step = "fill-box at=(0, 0, 0) size=(8, 1, 8) color=#c0c0c0\nfill-box at=(0, 1, 0) size=(2, 4, 8) color=#c0c0c0";
    for flags in MODES {
        let glb = export(step, &format!("--bake-ao {flags}")).0;
        // On an upward face the second coordinate is x.
        let [near, far] = [[0.51, 0.07], [0.51, 0.93]].map(|point| covered(&glb.triangles(None), point));
        let top = |faces: &Faces, x| faces[&([x, 0, 4], [0, 1, 0])][0];
        assert!(top(&near, 2) < 165 && top(&near, 2) + 20 < top(&far, 2), "{flags}");
        assert_eq!([top(&near, 3), top(&far, 7), near[&([1, 4, 4], [0, 1, 0])][0]], [0xc0; 3], "{flags}");
        assert_eq!(near.len(), exposed(step).len());
    }
}

#[test]
fn coarser_versions_keep_the_size_the_thin_parts_and_the_surface_colour() {
    let script =
        "fill-sphere center=(15, 15, 15) r=14 color=#ff0000\nfill-sphere center=(15, 15, 15) r=12 color=#0000ff
        fill-box at=(15, 29, 15) size=(1, 12, 1) color=#ff0000";
    let (full, sandbox) = export(script, "--lod 2");
    let mut last = full.triangles(None).len();
    for name in ["m.lod1.glb", "m.lod2.glb"] {
        let coarse = Glb::read(&sandbox, name);
        let triangles = coarse.triangles(None);
        assert!(
            2 * triangles.len() < last
                && triangles.iter().all(|triangle| (triangle.color_at)([1.0, 0.0, 0.0]) == [255, 0, 0])
        );
        assert_eq!(coarse.bounds(), [[1.0; 3], [30.0, 41.0, 30.0]]);
        last = triangles.len();
    }
}
