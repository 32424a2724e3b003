//! Compares the sparse grid with a naive one that applies the classic tool's rules cell by cell.

use std::collections::BTreeMap;

use fastrand::Rng;
use vxs_ir::{
    Action, Axis, Bounds, Builder, Cell, Choice, Color, DAffine3, DMat3, DVec3, LatticeShape, MaterialId, Model,
    Operation, Origin, Transform, Volume,
};

type Cells = BTreeMap<Cell, MaterialId>;

fn build(size: Cell, transform: &Transform, actions: &[Action]) -> Result<Model, vxs_ir::Diagnostic> {
    let mut builder = Builder::new(Volume { size: Some(size), ..Volume::default() }, false);
    (0..1000u32).for_each(|n| _ = builder.material(Color([(n >> 8) as u8, n as u8, 0])));
    let part = builder.root_part(&Origin::default())?;
    for action in actions.iter().cloned() {
        builder.sculpt(part, Operation { action, transform: transform.clone(), origin: Origin::default() })?;
    }
    builder.finish().0.compile()
}

fn cells(size: Cell, transform: &Transform, actions: &[Action]) -> Cells {
    build(size, transform, actions).expect("within the limits").grids()[0].voxels().into_iter().collect()
}

fn contains(shape: LatticeShape, cell: Cell) -> bool {
    let from = |center: Cell| [0, 1, 2].map(|i| i128::from(cell[i] - center[i]));
    match shape {
        LatticeShape::Cell(only) => cell == only,
        LatticeShape::Box(bounds) => bounds.contains(cell),
        LatticeShape::Edges(b) => {
            b.contains(cell) && (0..3).filter(|&i| cell[i] == b.min[i] || cell[i] == b.end[i] - 1).count() >= 2
        }
        LatticeShape::Line([a, b]) => {
            let n = (0..3).map(|i| (b[i] - a[i]).abs()).max().unwrap_or(0);
            let moved =
                |step: i64, i: usize| (b[i] - a[i]).signum() * ((2 * step * (b[i] - a[i]).abs() + n) / (2 * n).max(1));
            Bounds::spanning(a, b).contains(cell)
                && (0..=n).any(|step| (0..3).all(|i| a[i] + moved(step, i) == cell[i]))
        }
        LatticeShape::Sphere { center, radius } => {
            from(center).iter().map(|d| d * d).sum::<i128>() <= i128::from(radius).pow(2)
        }
        LatticeShape::Ellipsoid { center, radii } => {
            let [dx, dy, dz] = from(center);
            let [rx, ry, rz] = radii.map(i128::from);
            let sum = (dx * ry * rz).pow(2) + (dy * rx * rz).pow(2) + (dz * rx * ry).pow(2);
            dx.abs() <= rx && dy.abs() <= ry && dz.abs() <= rz && sum <= (rx * ry * rz).pow(2)
        }
        LatticeShape::Cylinder { base, radius, height, axis } => {
            let d = from(base);
            let along = axis.index();
            (0..height.into()).contains(&d[along])
                && d[(along + 1) % 3].pow(2) + d[(along + 2) % 3].pow(2) <= i128::from(radius).pow(2)
        }
    }
}

fn naive(volume: Bounds, actions: &[Action]) -> Cells {
    let mut grid = Cells::new();
    let shifted = |cell: Cell, by: Cell| [0, 1, 2].map(|i| cell[i] + by[i]);
    for action in actions.iter().cloned() {
        let before = grid.clone().into_iter();
        match action {
            Action::Fill(shape, material) => {
                grid.extend(volume.cells().filter(|&cell| contains(shape, cell)).map(|cell| (cell, material)))
            }
            Action::Clear(shape) => grid.retain(|&cell, _| !contains(shape, cell)),
            Action::Replace { from, to } => {
                grid.values_mut().filter(|material| **material == from).for_each(|material| *material = to)
            }
            Action::Translate(by) => grid = before.map(|(cell, material)| (shifted(cell, by), material)).collect(),
            Action::Copy(source, by) => {
                grid.extend(before.filter(|(cell, _)| source.contains(*cell)).map(|(cell, m)| (shifted(cell, by), m)))
            }
            Action::Mirror { plane, at } => {
                grid.extend(before.filter(|(cell, _)| cell[plane.index()] < at).map(|(mut cell, material)| {
                    cell[plane.index()] = 2 * at - 1 - cell[plane.index()];
                    (cell, material)
                }))
            }
            _ => unreachable!("the tests make no other action"),
        }
        grid.retain(|&cell, _| volume.contains(cell));
    }
    grid
}

fn random_shape(rng: &mut Rng) -> LatticeShape {
    let mut triple = |range: std::ops::Range<i64>| [(); 3].map(|()| rng.i64(range.clone()));
    let at = triple(-8..40);
    let other = triple(-20..60);
    let size = triple(0..45);
    let radii = triple(0..14);
    match rng.u8(0..8) {
        0 => LatticeShape::Cell(at),
        1 => LatticeShape::Box(Bounds::new(at, size)),
        2 => LatticeShape::Box(Bounds::new(radii.map(|radius| -radius), [50; 3])),
        3 => LatticeShape::Edges(Bounds::new(at, size)),
        4 => LatticeShape::Line([at, other]),
        5 => LatticeShape::Sphere { center: at, radius: size[0] },
        6 => LatticeShape::Ellipsoid { center: at, radii },
        _ => LatticeShape::Cylinder { base: at, radius: radii[0], height: size[0], axis: Axis::ALL[rng.usize(0..3)] },
    }
}

fn random_actions(rng: &mut Rng) -> Vec<Action> {
    // Indices on both sides of 256, and few enough that replacing finds some.
    let material = |rng: &mut Rng| MaterialId([0, 1, 2, 7, 255, 256, 999][rng.usize(0..7)]);
    let action = |_| {
        let by = [(); 3].map(|()| rng.i64(-17..18));
        match rng.u8(0..12) {
            0..=5 => Action::Fill(random_shape(rng), material(rng)),
            6 | 7 => Action::Clear(random_shape(rng)),
            8 => Action::Mirror { plane: Axis::ALL[rng.usize(0..3)], at: rng.i64(-2..30) },
            9 => Action::Replace { from: material(rng), to: material(rng) },
            10 => Action::Translate(by),
            _ => Action::Copy(random_shape(rng).bounds(), by),
        }
    };
    (0..8).map(action).collect()
}

fn transform(linear: DMat3, translation: DVec3) -> Transform {
    Transform::default().after(DAffine3::from_mat3_translation(linear, translation)).expect("a sane transform")
}

#[test]
fn random_programs_match_the_dense_grid() {
    for seed in 0..120 {
        let rng = &mut Rng::with_seed(seed);
        let size = [(); 3].map(|()| rng.i64(1..38));
        let actions = random_actions(rng);
        let expected = naive(Bounds::new([0; 3], size), &actions);
        let model = build(size, &Transform::default(), &actions).unwrap();
        let grid = &model.grids()[0];
        assert!(grid.voxels().into_iter().eq(expected.clone()), "seed {seed}: {actions:?}");
        assert_eq!(grid.count(), expected.len() as u64, "seed {seed}");
        assert_eq!(grid.count_by_material().values().sum::<u64>(), grid.count(), "seed {seed}");
        assert_eq!(
            grid.bounds(),
            expected.keys().map(|&cell| Bounds::new(cell, [1; 3])).reduce(Bounds::union),
            "seed {seed}"
        );
        assert!(expected.iter().step_by(17).all(|(&cell, &material)| grid.get(cell) == Some(material)), "seed {seed}");
    }
}

#[test]
fn quarter_turns_and_mirrors_move_cells_exactly() {
    const SIDE: i64 = 24;
    for seed in 0..96 {
        let rng = &mut Rng::with_seed(seed);
        let turns = DVec3::from_array([(); 3].map(|()| f64::from(rng.u8(0..4)) * std::f64::consts::FRAC_PI_2));
        let linear = Transform::rotation(turns) * if rng.bool() { 1.0 } else { -1.0 };
        let middle = DVec3::splat(SIDE as f64 / 2.0);
        let about_middle = transform(linear, middle - linear * middle);
        let actions = random_actions(rng);
        let image = |cell: Cell| {
            about_middle.point(DVec3::from_array(cell.map(|c| c as f64 + 0.5))).floor().to_array().map(|c| c as i64)
        };
        let expected: Cells =
            naive(Bounds::new([0; 3], [SIDE; 3]), &actions).into_iter().map(|(cell, m)| (image(cell), m)).collect();
        assert!(cells([SIDE; 3], &about_middle, &actions) == expected, "seed {seed}: {actions:?}");
    }
}

#[test]
fn a_turned_box_holds_the_cells_whose_centres_it_holds() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let linear = Transform::rotation(DVec3::from_array([(); 3].map(|()| rng.f64() * 6.0))) * (0.8 + rng.f64());
        let placed = transform(linear, DVec3::splat(16.3));
        let local = Bounds::new([-5, -2, -7], [9, 4, 12]);
        let holds = |cell: &Cell| {
            let centre = placed.inverse().transform_point3(DVec3::from_array(cell.map(|c| c as f64 + 0.5)));
            local.contains(centre.floor().to_array().map(|c| c as i64))
        };
        let expected: Vec<_> = Bounds::new([0; 3], [32; 3]).cells().filter(holds).collect();
        assert!(
            cells([32; 3], &placed, &[Action::Fill(LatticeShape::Box(local), MaterialId(0))]).into_keys().eq(expected),
            "seed {seed}"
        );
    }
}

#[test]
fn a_mirror_image_is_exact_even_where_centres_lie_on_faces() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let linear = Transform::rotation(DVec3::new(0.0, f64::from(rng.u8(0..8)) * std::f64::consts::FRAC_PI_4, 0.0))
            * [0.5, 1.0, 1.5][rng.usize(0..3)];
        let inner = DAffine3::from_mat3_translation(linear, DVec3::new(10.5, 3.0, 12.0));
        let fill = [Action::Fill(random_shape(rng), MaterialId(0))];
        let mirror = transform(DMat3::from_diagonal(DVec3::new(-1.0, 1.0, 1.0)), DVec3::X * 48.0);
        let plain = cells([48; 3], &Transform::default().after(inner).unwrap(), &fill);
        let expected: Cells = plain.into_iter().map(|([x, y, z], material)| ([47 - x, y, z], material)).collect();
        assert!(cells([48; 3], &mirror.after(inner).unwrap(), &fill) == expected, "seed {seed}: {fill:?}");
    }
}

#[test]
fn huge_shapes_are_exact_where_they_cross_the_volume() {
    const FAR: i64 = 2_000_000_000;
    let volume = Bounds::new([0; 3], [20; 3]);
    for shape in [
        LatticeShape::Sphere { center: [10 - FAR, 10, 10], radius: FAR },
        LatticeShape::Sphere { center: [1_154_700_548; 3], radius: FAR },
        LatticeShape::Cylinder { base: [10, -FAR, FAR + 7], radius: FAR, height: FAR + 9, axis: Axis::Y },
        LatticeShape::Ellipsoid { center: [10 - FAR, 10, 10], radii: [FAR, 5, 70] },
        LatticeShape::Edges(Bounds::new([3, 4, -FAR], [2 * FAR; 3])),
    ] {
        let fill = [Action::Fill(shape, MaterialId(0))];
        let expected = naive(volume, &fill);
        assert!((1..8000).contains(&expected.len()), "{shape:?} should cut the volume");
        assert!(cells([20; 3], &Transform::default(), &fill) == expected, "{shape:?}");
    }
    let diagonal = cells(
        [20; 3],
        &Transform::default(),
        &[Action::Fill(LatticeShape::Line([[-FAR; 3], [FAR; 3]]), MaterialId(0))],
    );
    assert!(diagonal.into_keys().eq((0..20).map(|i| [i; 3])));
}

#[test]
fn a_solid_volume_of_the_largest_size_fits() {
    let ball = Action::Fill(LatticeShape::Sphere { center: [0; 3], radius: 2_000_000_000 }, MaterialId(0));
    assert_eq!(build([2048; 3], &Transform::default(), &[ball]).unwrap().count(), 2048u64.pow(3));
}

/// So many boxes are drawn by several threads, each in a slab of the volume.
#[test]
fn a_long_list_of_boxes_matches_the_dense_grid() {
    let rng = &mut Rng::with_seed(5);
    let size = [20, 9, 70];
    let mut expected = Cells::new();
    let draw = |_| {
        let bounds = Bounds::new(size.map(|extent| rng.i64(-2..extent)), [(); 3].map(|()| rng.i64(1..4)));
        let material = MaterialId(rng.u32(..300));
        expected.extend(
            bounds.cells().filter(|&cell| Bounds::new([0; 3], size).contains(cell)).map(|cell| (cell, material)),
        );
        Action::Fill(LatticeShape::Box(bounds), material)
    };
    let mut actions: Vec<_> = (0..12_000).map(draw).collect();
    assert!(cells(size, &Transform::default(), &actions) == expected);
    actions.push(Action::Clear(LatticeShape::Box(Bounds::new([0, 0, 30], [20, 9, 5]))));
    expected.retain(|cell, _| !(30..35).contains(&cell[2]));
    assert!(cells(size, &Transform::default(), &actions) == expected);
}
