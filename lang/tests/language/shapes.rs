//! The sampled shapes, and the fields that all shapes have.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use vxs_ir::Cell;

use super::{assert_faults, assert_same, lower, model, occupied, slice};

const GREY: &str = "color=#808080";

pub(super) fn shape(statement: &str) -> BTreeSet<Cell> {
    occupied(&format!("{statement} {GREY}"))
}

pub(super) fn is_joined_by_faces(cells: &BTreeSet<Cell>) -> bool {
    let mut left = cells.clone();
    let mut waiting = Vec::from_iter(cells.first().copied());
    while let Some([x, y, z]) = waiting.pop() {
        if left.remove(&[x, y, z]) {
            waiting.extend([-1, 1].into_iter().flat_map(|d| [[x + d, y, z], [x, y + d, z], [x, y, z + d]]));
        }
    }
    left.is_empty() && !cells.is_empty()
}

pub(super) fn extent(cells: &BTreeSet<Cell>) -> [[i64; 2]; 3] {
    [0, 1, 2]
        .map(|i| cells.iter().fold([i64::MAX, i64::MIN], |[low, high], cell| [low.min(cell[i]), high.max(cell[i])]))
}

#[test]
fn large_shapes_have_their_textbook_volumes() {
    let ball = |r: f64| 4.0 / 3.0 * PI * r.powi(3);
    let icosahedron_edge = 40.0 / (2.0 * PI / 5.0).sin();
    let cases = [
        ("fill-sphere center=(50.5, 50.5, 50.5) r=40", ball(40.0)),
        ("fill-ellipsoid center=(50.5, 50, 50) radii=(40, 20.5, 30)", ball(1.0) * 40.0 * 20.5 * 30.0),
        ("fill-capsule from=(30, 30, 30) to=(60, 70, 30) r=20", ball(20.0) + PI * 400.0 * 50.0),
        ("fill-cone center=(50, 0, 50) r=40 height=90 axis=y", PI * 1600.0 * 90.0 / 3.0),
        ("fill-torus center=(60, 60, 60) r=40 tube=15 axis=z", 2.0 * PI * PI * 40.0 * 225.0),
        ("fill-pyramid at=(0, 0, 0) size=(90, 80, 100)", 90.0 * 80.0 * 100.0 / 3.0),
        ("fill-wedge at=(0, 0, 0) size=(50, 80, 100)", 50.0 * 80.0 * 100.0 / 2.0),
        (
            "fill-icosphere center=(50, 50, 50) r=40 detail=0",
            5.0 / 12.0 * (3.0 + 5f64.sqrt()) * icosahedron_edge.powi(3),
        ),
        ("fill-icosphere center=(50, 50, 50) r=40 detail=3", ball(40.0)),
        ("fill-prism outline=[(0, 0), (80, 0), (80, 80), (40, 20), (0, 80)] height=10", (6400.0 - 2400.0) * 10.0),
        ("fill-beam from=(20, 20, 20) to=(80, 100, 20) width=20 height=14", 20.0 * 14.0 * 100.0),
        ("fill-tube points=[(20, 20, 20), (50, 20, 60), (80, 20, 100)] r=12", ball(12.0) + PI * 144.0 * 100.0),
        ("fill-lathe center=(50, 0, 50) profile=[(40, 0), (20, 60)]", PI * 20.0 * (1600.0 + 800.0 + 400.0)),
        ("fill-stairs at=(0, 0, 0) size=(10, 40, 80) steps=4", 10.0 * 20.0 * (10.0 + 20.0 + 30.0 + 40.0)),
        ("fill-cylinder center=(50, 0, 50) r=40 height=60 axis=y taper=50%", PI * 20.0 * 2800.0),
        ("fill-cylinder center=(50, 0, 50) r=40 height=10 axis=y sides=6", 1.5 * 3f64.sqrt() * 1600.0 * 10.0),
        ("fill-box at=(40, 40, 40) size=(60, 40, 50) rotate=(0.3, 0.7, 1.1)", 120_000.0),
    ];
    for (statement, volume) in cases {
        let share = model(&format!("{statement} {GREY}")).count() as f64 / volume;
        assert!((0.95..=1.05).contains(&share), "{statement}: {share}");
    }
}

#[test]
fn centred_shapes_are_symmetric_at_odd_and_even_widths() {
    for (middle, radius) in [20.0, 19.5].into_iter().flat_map(|middle| [1.0, 2.5, 4.0, 7.3].map(|r| (middle, r))) {
        let center = format!("center=({middle}, 10, {middle})");
        let side = 2 * radius as i64 + 1 + i64::from(middle != 20.0);
        let corner = middle - (side - 1) as f64 / 2.0;
        let boxed = format!("at=({corner}, 0, {corner}) size=({side}, 7, {side})");
        for statement in [
            format!("fill-sphere {center} r={radius}"),
            format!("fill-cone {center} r={radius} height=9"),
            format!("fill-torus {center} r=9 tube={radius}"),
            format!("fill-cylinder {center} r={radius} height=9 axis=y taper=40% sides=8"),
            format!("fill-lathe {center} profile=[({radius}, 0), (9, 4), (2, 9)]"),
            format!("fill-capsule from=({middle}, 9, {middle}) to=({middle}, 20, {middle}) r={radius} r2=2"),
            format!("fill-pyramid {boxed}"),
            format!("fill-box {boxed} bevel=2"),
        ] {
            let cells = shape(&statement);
            let across = (2.0 * middle) as i64;
            let has_images = |&[x, y, z]: &Cell| cells.contains(&[across - x, y, z]) && cells.contains(&[z, y, x]);
            assert!(!cells.is_empty() && cells.iter().all(has_images), "{statement}");
        }
    }
}

#[test]
fn small_shapes_look_like_this() {
    let cases = [
        ("fill-sphere center=(2.5, 2.5, 0) r=3", ".####. ###### ###### ###### ###### .####."),
        ("fill-pyramid at=(0, 0, -3) size=(7, 4, 7)", "...#... ..###.. .#####. #######"),
        ("fill-wedge at=(0, 0, 0) size=(4, 4, 1) facing=(1, 0, 0)", "#... ##.. ###. ####"),
        ("fill-stairs at=(0, 0, 0) size=(6, 3, 1) facing=(-1, 0, 0)", "....## ..#### ######"),
        ("fill-box at=(0, 0, -2) size=(5, 4, 5) bevel=1", ".###. ##### ##### .###."),
        ("fill-box at=(0, 0, -2) size=(5, 4, 5) hollow=1", "##### #...# #...# #####"),
        ("fill-prism outline=[(0, 0), (4, 0), (4, 1), (1, 1), (1, 3), (0, 3)] height=1 axis=z", "#... #... ####"),
        (
            "fill-torus center=(3, 3, 0) r=2.5 tube=0.8 axis=z",
            "..###.. .#####. ##...## ##...## ##...## .#####. ..###..",
        ),
        ("fill-cone center=(2, 0, 0) r=2.5 height=5", "..#.. ..#.. .###. .###. #####"),
        ("fill-box at=(0, 1, 0) size=(3, 1, 1) rotate=(0, 0, 90deg)", ".# .# .#"),
        ("stamp-text at=(0, 0, 0) text=\"HT\" font=small", "#.#.### #.#..#. ###..#. #.#..#. #.#..#."),
    ];
    cases.iter().for_each(|(statement, art)| assert_eq!(slice(&format!("{statement} {GREY}")), *art, "{statement}"));
}

#[test]
fn thin_shapes_stay_in_one_piece() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..25 {
        let mut point = || format!("({})", [(); 3].map(|()| (20.0 + 20.0 * random.f64()).to_string()).join(", "));
        let [a, b, c, turn] = [(); 4].map(|()| point());
        for statement in [
            format!("fill-capsule from={a} to={b} r=0"),
            format!("fill-beam from={a} to={b} width=0.2"),
            format!("fill-tube points=[{a}, {b}, {c}] r=0.3"),
            format!("fill-torus center={a} r=8 tube=0.1 rotate={turn}"),
            format!("fill-cone center={a} r=0.4 height=14 rotate={turn}"),
            format!("fill-sphere center={a} r=0.1"),
            format!("fill-box at=(25, 25, 25) size=(14, 1, 9) rotate={turn}"),
            format!("fill-sphere center={a} r=7.5 hollow=1"),
        ] {
            assert!(is_joined_by_faces(&shape(&statement)), "{statement}");
        }
    }
}

#[test]
fn dents_follow_the_seed_and_keep_the_bounds() {
    for plain in ["fill-sphere center=(20.5, 20.5, 20.5) r=14", "fill-box at=(3, 4, 5) size=(30, 20, 24)"] {
        let [whole, one, again, two] = ["", "deform=4 seed=1", "deform=4 seed=1", "deform=4 seed=2"]
            .map(|dents| shape(&format!("{plain} {dents}")));
        assert!(one == again && one != two && one != whole && is_joined_by_faces(&one));
        assert_eq!([extent(&one), extent(&two)], [extent(&whole); 2], "{plain}");
    }
}

#[test]
fn classic_forms_keep_their_cells() {
    let sphere = "fill-sphere center=(8, 8, 8) r=5 color=#808080";
    assert_same(&format!("{sphere} rotate=(0, 0, 0) deform=0 mode=under"), sphere);
}

#[test]
fn modes_and_filters_choose_cells() {
    let ground = "fill-box at=(0, 0, -5) size=(5, 3, 11) color=#808080\nset-voxel at=(0, 0, 0) color=#00ff00\n";
    let cases = [
        ("", ".rrr. #rrr# #rrr# g####"),
        ("mode=paint", "#rrr# #rrr# g####"),
        ("mode=under", ".rrr. ##### ##### g####"),
        ("mode=carve", "#...# #...# g####"),
        ("mode=keep", ".### .### ...."),
        ("where=facing(0, 1, 0)", "#rrr# ##### g####"),
        ("mode=paint where=(!facing(0, 1, 0))", "##### #rrr# g####"),
        ("mode=paint where=#00ff00", "##### ##### g####"),
    ];
    for (fields, art) in cases {
        assert_eq!(
            slice(&format!("{ground}fill-box at=(1, 1, 0) size=(3, 3, 1) color=#ff0000 {fields}")),
            art,
            "{fields}"
        );
    }
    let cube = "fill-box at=(0, 0, 0) size=(30, 30, 30)";
    let left = |filter: &str| model(&format!("{cube} {GREY}\n{cube} mode=carve where={filter}")).count();
    assert_eq!(
        [left("surface"), left("depth(3)"), left("depth(2, 2)")],
        [21_952, 27_000 - 17_576, 27_000 - 21_952 + 17_576]
    );
    assert!((0.62..0.78).contains(&(left("patches(1, 30%, 3)") as f64 / 27_000.0)));
}

#[test]
fn stamps_read_the_same_from_any_side_and_follow_a_surface() {
    let art = "rows=[\"r.\", \"gg\"] legend=[\"r\", #ff0000, \"g\", #00ff00]";
    assert_eq!(slice(&format!("stamp at=(0, 0, 0) {art}")), "r. gg");
    assert_eq!(slice(&format!("stamp at=(1, 0, 0) facing=(0, 0, -1) {art}")), ".r gg");
    assert_eq!(slice(&format!("stamp at=(0, 0, 0) scale=2 {art}")), "rr.. rr.. gggg gggg");
    let steps = "fill-box at=(0, 0, 0) size=(2, 2, 3) color=#808080\nset-voxel at=(0, 0, 3) color=#808080";
    let by_hand = "set-voxel at=(0, 0, 3) color=#00ff00\nset-voxel at=(1, 0, 2) color=#00ff00\nset-voxel at=(0, 1, 2) color=#ff0000";
    assert_same(&format!("{steps}\nstamp at=(0, 0, 20) project=true {art}"), &format!("{steps}\n{by_hand}"));
}

#[test]
fn bad_outlines_and_stamps_are_errors_at_the_item() {
    for (source, code, item) in [
        ("fill-prism outline=[(0, 0), (4, 4), (4, 0), (0, 4)] height=1 color=#808080", "bad-outline", "(4, 0)"),
        ("stamp at=(0, 0, 0) rows=[\"aa\", \"a\", \"aa\"] legend=[\"a\", #808080]", "bad-stamp", "\"a\""),
        ("stamp at=(0, 0, 0) rows=[\"aa\", \"ab\"] legend=[\"a\", #808080]", "bad-stamp", "\"ab\""),
    ] {
        let lowered = lower(source);
        let [error] = &lowered.diagnostics[..] else { panic!("{source}") };
        assert_eq!((error.code, lowered.sources.snippet(error.span.unwrap())), (code, item));
    }
    assert_faults("fill-cone center=(0, 0, 0) r=1 height=2", &[(1, "missing-field")]);
}

/// Any of these would pass the limit on work if it were sampled outside the volume.
#[test]
fn a_huge_shape_costs_only_what_the_volume_holds() {
    for statement in [
        "fill-sphere center=(0.5, 0, 0) r=1e9 deform=5",
        "fill-capsule from=(-1e9, 0, 0) to=(1e9, 9, 9) r=1e6",
        "fill-cone center=(0, -1000000, 0) r=1e9 height=1000000000",
        "fill-torus center=(1e8, 0, 0) r=1e8 tube=1e4",
        "fill-icosphere center=(0, 0, 0) r=1e9 detail=3 rotate=(1, 2, 3)",
        "fill-pyramid at=(-1000000, 0, -1000000) size=(2000000, 2000000, 2000000)",
    ] {
        assert_eq!(model(&format!("volume size=(20, 20, 20)\n{statement} {GREY}")).count(), 8000, "{statement}");
    }
}

#[test]
fn a_prism_has_no_voxel_outside_its_outline_s_box() {
    for (outline, [width, height]) in [("[(0, 0), (16, 0), (8, 7)]", [16, 7]), ("[(0, 0), (12, 0), (12, 4)]", [12, 4])]
    {
        let bounds = super::model(&format!("fill-prism outline={outline} height=1 axis=z color=#808080")).bounds();
        assert_eq!(bounds, Some(vxs_ir::Bounds::new([0; 3], [width, height, 1])));
    }
}
