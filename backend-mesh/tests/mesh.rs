//! Checks that meshes cover exactly the exposed faces, and reads GLBs back with the `gltf` crate.

use std::collections::HashMap;

use fastrand::Rng;
use vxs_backend_mesh::{Face, Mesh, VertexColors, write_part_glb};
use vxs_ir::{Action, Bounds, Builder, Cell, Color, DVec3, LatticeShape, Material, Model, Operation, Origin, Volume};

fn model(size: Cell, fills: impl IntoIterator<Item = (LatticeShape, Option<Material>)>) -> Model {
    let mut builder = Builder::new(Volume { size: Some(size), ..Volume::default() }, false);
    let part = builder.root_part(&Origin::default()).expect("the first part");
    for (shape, material) in fills {
        let action = material.map_or(Action::Clear(shape), |material| Action::Fill(shape, builder.material(material)));
        builder
            .sculpt(part, Operation { action, transform: Default::default(), origin: Origin::default() })
            .expect("in range");
    }
    builder.finish().0.compile().expect("within the limits")
}

fn mesh(model: &Model) -> Mesh {
    Mesh::of_grid(&model.grids()[0], model.palette()).expect("within the limit")
}

fn grey(level: u8) -> Option<Material> {
    Some(Color([level; 3]).into())
}

fn random_model(rng: &mut Rng, side: i64, has_glass: bool) -> Model {
    let fills = (0..rng.usize(1..60)).map(|_| {
        let at = [(); 3].map(|()| rng.i64(-10..side));
        let size = [(); 3].map(|()| rng.i64(1..side));
        let shape = [
            LatticeShape::Box(Bounds::new(at, size)),
            LatticeShape::Sphere { center: at, radius: size[0] / 3 },
            LatticeShape::Cell(at),
        ][rng.usize(0..3)];
        let mut material = grey(rng.u8(0..6)).filter(|_| rng.u8(0..4) > 0);
        material
            .iter_mut()
            .filter(|material| has_glass && material.color.0[0] < 2)
            .for_each(|glass| glass.finish.opacity = 40);
        (shape, material)
    });
    model([side; 3], fills.collect::<Vec<_>>())
}

fn assert_covers_exposed_faces(model: &Model, context: &str) {
    let grid = &model.grids()[0];
    let mut exposed = HashMap::new();
    for (cell, material) in grid.voxels() {
        for face in Face::ALL {
            let beyond = grid.get([0, 1, 2].map(|i| cell[i] + i64::from(face.normal()[i])));
            if beyond.is_none_or(|other| other != material && model.palette()[other].is_see_through()) {
                exposed.insert((cell, face), material);
            }
        }
    }
    for quad in mesh(model).quads() {
        for cell in Bounds::new(quad.min.map(i64::from), quad.size.map(i64::from)).cells() {
            assert_eq!(exposed.remove(&(cell, quad.face)), Some(quad.material), "{context}: {quad:?}");
        }
        let [a, b, c, d] = quad.corners().map(|corner| DVec3::from_array(corner.map(f64::from)));
        let normal = DVec3::from_array(quad.face.normal().map(f64::from));
        let area = quad.size.map(f64::from).iter().product::<f64>();
        assert_eq!([(b - a).cross(c - a), (c - a).cross(d - a)], [normal * area; 2], "{context}: {quad:?}");
        let centre = DVec3::from_array(quad.min.map(f64::from)) + DVec3::from_array(quad.size.map(f64::from)) / 2.0;
        assert_eq!((a + c) / 2.0, centre + normal / 2.0, "{context}: {quad:?}");
    }
    assert!(exposed.is_empty(), "{context}: {} faces are not covered", exposed.len());
}

#[test]
fn quads_cover_exactly_the_exposed_faces_facing_out() {
    for seed in 0..60 {
        assert_covers_exposed_faces(
            &random_model(&mut Rng::with_seed(seed), 10 + seed as i64 % 45, false),
            &format!("seed {seed}"),
        );
    }
}

#[test]
fn solid_beside_glass_keeps_its_face() {
    for seed in 0..25 {
        assert_covers_exposed_faces(&random_model(&mut Rng::with_seed(seed), 40, true), &format!("seed {seed}"));
    }
}

#[test]
fn a_box_is_six_quads_however_many_bricks_it_crosses() {
    for (at, size) in [([3, 5, 7], [200, 33, 90]), ([0; 3], [2048, 16, 2048]), ([2047; 3], [1; 3])] {
        assert_eq!(mesh(&model([2048; 3], [(LatticeShape::Box(Bounds::new(at, size)), grey(9))])).quads().len(), 6);
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let large = random_model(&mut Rng::with_seed(3), 150, false);
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| mesh(&large));
    assert!(large.grids()[0].brick_count() > 200);
    assert_eq!(on(1), on(5));
}

fn glb(model: &Model, colors: VertexColors) -> gltf::Gltf {
    let mut bytes = Vec::new();
    write_part_glb(&mut bytes, "part", &mesh(model), model.palette(), colors).expect("a vector takes any bytes");
    gltf::Gltf::from_slice(&bytes).expect("valid glTF")
}

/// The positions, colours and indices of the first primitive.
fn read(glb: &gltf::Gltf) -> (Vec<[f32; 3]>, Vec<[f32; 3]>, Vec<u32>) {
    let primitive = glb.meshes().flat_map(|mesh| mesh.primitives()).next().expect("a primitive");
    let reader = primitive.reader(|_| glb.blob.as_deref());
    let colors = reader.read_colors(0).expect("colours").into_rgb_f32().collect();
    (
        reader.read_positions().expect("positions").collect(),
        colors,
        reader.read_indices().expect("indices").into_u32().collect(),
    )
}

#[test]
fn all_256_greys_survive_in_both_encodings() {
    let greys =
        model([512, 1, 1], (0..=255).map(|level| (LatticeShape::Cell([2 * i64::from(level), 0, 0]), grey(level))));
    let to_srgb = |light: f32| if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
    let (positions, linear, _) = read(&glb(&greys, VertexColors::Linear));
    let (_, classic, _) = read(&glb(&greys, VertexColors::Srgb));
    for ((position, linear), classic) in positions.iter().zip(linear).zip(classic) {
        let level = (position[0] / 2.0).floor();
        assert_eq!([(255.0 * to_srgb(linear[0])).round(), (255.0 * classic[1]).round()], [level; 2]);
        assert!(level != 128.0 || (linear[2] - 0.2159).abs() < 1e-4);
    }
}

#[test]
fn a_part_is_one_tightly_packed_primitive_with_a_matt_material() {
    let glb =
        glb(&model([8; 3], [(LatticeShape::Box(Bounds::new([1, 2, 3], [4, 2, 1])), grey(9))]), VertexColors::Linear);
    let primitives: Vec<_> = glb.meshes().flat_map(|mesh| mesh.primitives()).collect();
    let [primitive] = &primitives[..] else { panic!("{} primitives", primitives.len()) };
    assert!(glb.views().all(|view| view.stride().is_none()));
    assert!(
        primitive.attributes().all(|(_, data)| data.data_type() == gltf::accessor::DataType::F32 && data.size() == 12)
    );
    assert_eq!(primitive.attributes().count(), 3);
    assert_eq!(primitive.indices().unwrap().data_type(), gltf::accessor::DataType::U32);
    assert_eq!(
        (primitive.material().index(), primitive.material().pbr_metallic_roughness().metallic_factor()),
        (Some(0), 0.0)
    );
    assert_eq!((primitive.bounding_box().min, primitive.bounding_box().max), ([1.0, 2.0, 3.0], [5.0, 4.0, 4.0]));
}

#[test]
fn indices_go_past_16_bits() {
    let cells = Bounds::new([0; 3], [53, 1, 52]).cells().map(|cell| (LatticeShape::Cell(cell.map(|c| 2 * c)), grey(9)));
    let (positions, _, indices) = read(&glb(&model([128; 3], cells), VertexColors::Linear));
    assert_eq!((positions.len(), indices.iter().max()), (53 * 52 * 24, Some(&(53 * 52 * 24 - 1))));
}

#[test]
fn a_socket_has_a_node_and_no_mesh() {
    let glb = glb(&model([8; 3], []), VertexColors::Linear);
    assert_eq!((glb.nodes().count(), glb.meshes().count(), glb.buffers().count()), (1, 0, 0));
}
