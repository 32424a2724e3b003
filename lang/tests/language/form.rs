//! Lofts, sheets and blends.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use vxs_ir::{Cell, Seed};

use super::shapes::{extent, is_joined_by_faces, shape};
use super::{assert_faults, cells, model, occupied, slice};

const HULL: &str = "fill-loft sections=[(center=(16, 10, 0), size=(14, 10), round=60%), \
    (center=(16, 8, 40), size=(28, 16), round=80%), (center=(16, 13, 90), size=(2, 10))]";
const SAIL: &str = "fill-sheet points=[[(2, 60, 40), (16, 60, 42), (30, 60, 40)], \
    [(0, 45, 44), (16, 44, 52), (32, 45, 44)], [(2, 30, 40), (16, 32, 45), (30, 30, 40)]]";

#[test]
fn lofts_have_the_volumes_of_the_solids_that_they_trace() {
    let ellipsoid = "[-1, -0.96, -0.8, -0.5, 0, 0.5, 0.8, 0.96, 1]";
    let ribs: Vec<_> = ellipsoid.trim_matches(['[', ']']).split(", ").map(|z| z.parse::<f64>().unwrap()).collect();
    let rib = |z: &f64| {
        let girth = (1.0 - z * z).sqrt().max(0.01);
        format!("(center=(0, 0, {}), size=({}, {}), round=100%)", 50.0 * z, 60.0 * girth, 40.0 * girth)
    };
    let arc = |degrees: i32| {
        let (sine, cosine) = f64::from(degrees).to_radians().sin_cos();
        format!("(center=(0, {:.4}, {:.4}), size=20, round=100%)", 50.0 * sine, 50.0 * cosine)
    };
    let square = "outline=[(-20, -20), (20, -20), (20, 20), (-20, 20)]";
    for (sections, axis, volume) in [
        (
            "(center=(0, 0, 0), size=40, round=100%), (center=(0, 0, 79), size=40, round=100%)".into(),
            "z",
            PI * 400.0 * 80.0,
        ),
        (
            "(center=(0, 0, 0), size=60, round=100%), (center=(0, 90, 0), size=0.01, round=100%)".into(),
            "y",
            PI * 900.0 * (30.0 + 0.5),
        ),
        // A leaning cylinder holds as much as an upright one.
        (
            "(center=(79, 0, 0), size=(40, 20), round=100%), (center=(0, 30, 9), size=(40, 20), round=100%)".into(),
            "x",
            PI * 200.0 * 80.0,
        ),
        (ribs.iter().map(rib).collect::<Vec<_>>().join(", "), "z", 4.0 / 3.0 * PI * 30.0 * 20.0 * 50.0),
        // By Pappus's theorem.
        (
            (0..=9).map(|step| arc(30 * step)).collect::<Vec<_>>().join(", "),
            "path",
            PI * 100.0 * (1.5 * PI * 50.0 + 1.0),
        ),
        (format!("(center=(0.5, 0.5, 0), {square}), (center=(0.5, 0.5, 49), size=40)"), "z", 1600.0 * 50.0),
        (
            format!(
                "(center=(0.5, 0.5, 0), {square}), (center=(0.5, 0.5, 49), outline=[(20, 20), (20, -20), (-20, -20), (-20, 20)])"
            ),
            "z",
            1600.0 * 50.0,
        ),
    ] {
        let cells = shape(&format!("fill-loft axis={axis} sections=[{sections}]"));
        assert!((cells.len() as f64 / volume - 1.0).abs() < 0.02, "{sections}: {} for {volume}", cells.len());
        assert!(is_joined_by_faces(&cells), "{sections}");
    }
}

#[test]
fn a_loft_passes_through_its_sections_and_swells_past_none() {
    let boxy = shape("fill-loft sections=[(center=(0, 0, 0), size=(4, 6)), (center=(0, 0, 9), size=(4, 6))]");
    assert_eq!(boxy, shape("fill-box at=(-2, -3, 0) size=(4, 6, 10)"));
    let sizes = [3, 21, 21, 5, 15];
    let sections =
        sizes.iter().zip([0, 4, 30, 33, 60]).map(|(size, z)| format!("(center=(0, 0, {z}), size=({size}, 5))"));
    let cells = shape(&format!("fill-loft sections=[{}]", sections.collect::<Vec<_>>().join(", ")));
    let width = |z: i64| cells.iter().filter(|cell| cell[1..] == [0, z]).count();
    assert_eq!([0, 4, 30, 33, 60].map(width), sizes);
    assert!((4..30).all(|z| width(z) == 21) && (33..60).all(|z| width(z) <= width(z + 1)));
    let thread = shape(
        "fill-loft axis=path sections=[(center=(0, 0, 0), size=0.1), (center=(9, 14, 5), size=0.1), (center=(0, 20, 20), size=0.1)]",
    );
    assert!(is_joined_by_faces(&thread) && thread.contains(&[9, 14, 5]));
}

#[test]
fn seeded_sheets_have_no_holes_and_are_joined_by_faces() {
    for seed in (0..40).map(|seed| Seed::default().with(seed)) {
        let count = |salt: u64| 2 + (seed.with(salt).fraction() * 4.0) as u64;
        let [rows, columns] = [count(0), count(1)];
        let height = |row: u64, column: u64| (seed.with(2 + row).with(column).fraction() * 80.0).round() / 2.0;
        let place = |nth: u64, count: u64| 30.0 * nth as f64 / (count - 1) as f64;
        let row = |row| {
            let point = |column| format!("({}, {}, {})", place(column, columns), height(row, column), place(row, rows));
            format!("[{}]", (0..columns).map(point).collect::<Vec<_>>().join(", "))
        };
        let sheet = format!("fill-sheet points=[{}]", (0..rows).map(row).collect::<Vec<_>>().join(", "));
        let cells = shape(&sheet);
        assert!(
            is_joined_by_faces(&cells) && is_joined_by_faces(&shape(&format!("{sheet} rotate=(0.4, 0.9, 0.2)"))),
            "{sheet}"
        );
        // Rain, which may also move diagonally, cannot get under it.
        let [_, [low, high], _] = extent(&cells);
        let mut wet = BTreeSet::new();
        let mut drops = vec![[15, high + 1, 15]];
        while let Some(cell @ [x, y, z]) = drops.pop() {
            assert!(y >= low, "{sheet}");
            if (0..=30).contains(&x)
                && (0..=30).contains(&z)
                && y <= high + 1
                && !cells.contains(&cell)
                && wet.insert(cell)
            {
                drops.extend(
                    (0..27)
                        .map(|way| [x + way % 3 - 1, y + way / 3 % 3 - 1, z + way / 9 - 1])
                        .filter(|[x, _, z]| (0..=30).contains(x) && (0..=30).contains(z)),
                );
            }
        }
    }
}

#[test]
fn a_flat_sheet_is_as_thick_as_it_says() {
    let flat = "fill-sheet points=[[(0, 5, 0), (9, 5, 0)], [(0, 5, 6), (9, 5, 6)]]";
    assert_eq!(shape(flat), shape("fill-box at=(0, 5, 0) size=(10, 1, 7)"));
    for thickness in 2..6 {
        assert_eq!(shape(&format!("{flat} thickness={thickness}")).len(), 70 * thickness);
    }
    assert_eq!(extent(&occupied(&format!("group scale=3 {{ {flat} color=#808080 }}")))[1], [15, 17]);
}

#[test]
fn a_mirrored_shape_has_exactly_the_mirrored_cells_and_colours() {
    let materials = "define-material m style=wood color=#a06638 size=3 follow=true\n";
    let ball = "fill-sphere center=(16, 9, 30) r=8.5 color=#808080\n";
    let rows =
        "scatter at=(0, 0, 20) size=(30, 20, 20) pattern=rows { fill-box at=(0, 0, 0) size=(1, 1, 3) color=#ff0000 }";
    let bodies = [
        format!("{HULL} color=m"),
        format!("{HULL} axis=path deform=2 color=m"),
        format!("{SAIL} color=m"),
        format!("{SAIL} thickness=2 color=m"),
        format!("{ball}fill-capsule from=(16, 9, 30) to=(26, 22, 33) r=2.5 blend=3 color=m"),
        format!("{ball}paint-path points=[(6, 9, 30), (16, 19, 34), (26, 9, 30)] width=2 raise=1 color=#ff0000"),
        format!("{ball}{rows}"),
    ];
    for (body, turn) in bodies.iter().flat_map(|body| [(body, "(0, 0, 0)"), (body, "(0.3, 0.5, 0.1)")]) {
        let script = format!("{materials}symmetric plane=x at=-40 {{\ngroup rotate={turn} {{\n{body}\n}}\n}}");
        let colors = cells(&model(&script)).remove("model").unwrap();
        let odd = colors.iter().filter(|([x, y, z], color)| colors.get(&[-81 - x, *y, *z]) != Some(color));
        assert_eq!(odd.count(), 0, "{script}");
    }
    for own in [HULL, SAIL] {
        let cells = shape(own);
        assert!(cells.iter().all(|&[x, y, z]| cells.contains(&[32 - x, y, z])), "{own}");
    }
}

#[test]
fn faulty_lofts_and_sheets_are_refused_at_their_line() {
    let loft =
        |second: &str| format!("fill-loft color=#808080 sections=[\n(center=(0, 0, 0), size=(4, 4)),\n{second}\n]");
    assert_faults(&loft(""), &[(1, "out-of-range")]);
    for (second, code) in [
        ("(center=(0, 0, 9), size=(0, 4))", "out-of-range"),
        ("(center=(0, 0, 0), size=(2, 4))", "out-of-range"),
        ("(center=(0, 0, 9), size=4), (center=(0, 0, 5), size=4)", "out-of-range"),
        ("(center=(0, 0, 9), outline=[(0, 0), (4, 4), (4, 0), (0, 4)])", "bad-outline"),
        ("(centre=(0, 0, 9), size=4)", "unknown-field"),
        ("(center=(0, 0, 9), round=1)", "missing-field"),
    ] {
        assert_faults(&loft(second), &[(3, code)]);
    }
    let sheet = |second: &str| format!("fill-sheet color=#808080 points=[\n[(0, 0, 0), (5, 0, 0)],\n{second}\n]");
    assert_faults(&sheet("[(0, 5, 0), (2, 5, 0), (5, 5, 0)]"), &[(3, "out-of-range")]);
    assert_faults(&sheet(""), &[(1, "out-of-range")]);
    assert_faults(&sheet("[(1, 0, 0), (9, 0, 0)]"), &[(1, "out-of-range")]);
    assert_faults("fill-box at=(0, 0, 0) size=(2, 2, 2) mode=paint blend=2 color=#808080", &[(1, "duplicate-field")]);
}

#[test]
fn a_blend_fills_what_a_ball_of_its_radius_cannot_reach() {
    let floor = "fill-box at=(-40, -9, -40) size=(80, 9, 80) color=#ff0000\n";
    for radius in [4.0, 9.0, 18.0] {
        let wall = format!("{floor}fill-box at=(-6, 0, -40) size=(6, 40, 80) color=#ff0000 blend={radius}");
        let fillet: Vec<Cell> = occupied(&wall).into_iter().filter(|&[x, y, z]| x >= 0 && y >= 0 && z == 0).collect();
        let outside = |&[x, y, _]: &Cell| (x as f64 + 0.5 - radius).hypot(y as f64 + 0.5 - radius) - radius;
        assert!(fillet.iter().all(|cell| outside(cell) > -0.5 - radius / 24.0), "{fillet:?}");
        let area = radius * radius * (1.0 - PI / 4.0);
        assert!((fillet.len() as f64 - area).abs() < (0.5 + radius / 24.0) * radius, "{} for {area}", fillet.len());
    }
    // The corner that was there already stays, and so does the gap to what the shape does not touch.
    let corner = format!("{floor}fill-box at=(20, 0, -40) size=(6, 20, 80) color=#ff0000\n");
    let post = "fill-box at=(-20, 0, 0) size=(6, 20, 6) color=#ff0000";
    let added = &occupied(&format!("{corner}{post} blend=3")) - &occupied(&format!("{corner}{post}"));
    assert!(!added.is_empty() && added.iter().all(|cell| cell[0] < -10));
    let apart = "fill-box at=(0, 3, 0) size=(9, 2, 9) color=#ff0000";
    assert_eq!(occupied(&format!("{floor}{apart} blend=4")), occupied(&format!("{floor}{apart}")));
}

#[test]
fn a_blend_rounds_the_rim_of_a_cut() {
    let block = "fill-box at=(0, -8, -20) size=(20, 16, 40) color=#ff0000\n";
    let cut = slice(&format!("{block}fill-box at=(8, 1, -20) size=(4, 9, 40) mode=carve blend=3"));
    let rows: Vec<_> = cut.split(' ').collect();
    assert!(rows[0].starts_with("rrrr") && rows[0].matches('.').count() >= 8, "{cut}");
    assert_eq!(rows[4..8], ["rrrrrrrr....rrrrrrrr", "rrrrrrrr....rrrrrrrr", "rrrrrrrr....rrrrrrrr", &"r".repeat(20)]);
}
