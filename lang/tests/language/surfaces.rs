//! Patterns that follow, paths, edges and rows.

use std::collections::BTreeSet;

use vxs_ir::Cell;

use super::shapes::shape;
use super::{assert_faults, cells, model, occupied};

const CUBE: &str = "fill-box at=(0, 0, 0) size=(20, 20, 20) color=#808080\n";
const ALL: &str = "fill-box at=(-50, -50, -50) size=(150, 150, 150) mode=paint color=#ff0000";

fn red(script: &str) -> BTreeSet<Cell> {
    cells(&model(script))
        .into_values()
        .flatten()
        .filter(|(_, color)| color == "#ff0000")
        .map(|(cell, _)| cell)
        .collect()
}

#[test]
fn stripes_that_follow_go_round_a_bend_and_across_a_sheet() {
    let stripes = "define-material m style=stripes color=#ff0000 accent=#0000ff size=4 follow=true";
    let arc = (0..=6)
        .map(|step| f64::from(30 * step).to_radians().sin_cos())
        .map(|(y, x)| format!("({:.3}, {:.3}, 0)", 30.0 * x, 30.0 * y));
    let arc: Vec<_> = arc.collect();
    let sections: Vec<_> = arc.iter().map(|center| format!("(center={center}, size=7, round=100%)")).collect();
    for bend in [
        format!("fill-tube points=[{}] r=3.5", arc.join(", ")),
        format!("fill-loft axis=path sections=[{}]", sections.join(", ")),
    ] {
        for (cell, color) in &cells(&model(&format!("{stripes}\n{bend} color=m")))["model"] {
            let stripe = (30.0 * (cell[1] as f64).atan2(cell[0] as f64) + 0.5) / 4.0;
            let is_clear = cell[1] > 3 && (0.3..0.7).contains(&stripe.fract());
            assert!(!is_clear || (color == "#ff0000") == (stripe % 2.0 < 1.0), "{bend}: {cell:?}");
        }
    }
    let sheet = "fill-sheet color=m points=[[(0, 0, 0), (0, 0, 15)], [(9, 0, 0), (9, 0, 15)]]";
    let bands = |axis: usize| {
        BTreeSet::from_iter((0..10).flat_map(|x| (0..16).map(move |z| [x, 0, z])).filter(|cell| cell[axis] % 8 < 4))
    };
    assert_eq!(red(&format!("{stripes}\n{sheet}")), bands(0));
    assert_eq!(red(&format!("{stripes} axis=x\n{sheet}")), bands(2));
    let post = "fill-box at=(0, 1, 0) size=(1, 8, 1) color=m";
    assert_eq!(
        red(&format!("{stripes}\ngroup rotate=(0, 0, -90deg) {{ {post} }}")),
        shape("fill-box at=(1, -1, 0) size=(4, 1, 1)")
    );
}

#[test]
fn a_path_lands_on_the_nearest_surface() {
    let path = |fields: &str| red(&format!("{CUBE}paint-path points=[(3, 9, 26), (15, 9, 23)] color=#ff0000 {fields}"));
    assert_eq!(path(""), shape("fill-box at=(3, 9, 19) size=(13, 1, 1)"));
    assert_eq!(path("raise=2"), shape("fill-box at=(3, 9, 19) size=(13, 1, 3)"));
    assert_eq!(path("spacing=4"), BTreeSet::from([3, 7, 11, 15].map(|x| [x, 9, 19])));
    for width in 2..6 {
        assert_eq!(path(&format!("width={width}")).iter().filter(|cell| cell[0] == 9).count(), width);
    }
    let ball = "fill-sphere center=(0, 0, 0) r=12.5 color=#808080\n";
    let ring = red(&format!(
        "{ball}paint-path points=[(20, 0, 0), (14, 0, 14), (0, 0, 20), (-14, 0, 14), (-20, 0, 0)] color=#ff0000"
    ));
    assert!(ring.is_subset(&red(&format!("{ball}{ALL} where=surface"))) && ring.iter().all(|cell| cell[1].abs() <= 1));
    assert!((-11..=11).all(|x| ring.iter().any(|cell| cell[0] == x)), "{ring:?}");
}

#[test]
fn edges_and_creases_are_those_of_the_form_and_not_of_its_steps() {
    assert_eq!(red(&format!("{CUBE}{ALL} where=edge")), shape("stroke-box at=(0, 0, 0) size=(20, 20, 20)"));
    let step = format!("{CUBE}clear-box at=(10, 10, 0) size=(10, 10, 20)\n{ALL} where=crease");
    assert_eq!(
        red(&step),
        &shape("fill-box at=(10, 9, 0) size=(1, 1, 20)") | &shape("fill-box at=(9, 10, 0) size=(1, 1, 20)")
    );
    for r in [6.0, 7.5, 12.0, 19.3] {
        assert_eq!(
            red(&format!("fill-sphere center=(0.5, 0, 0) r={r} color=#808080\n{ALL} where=(edge || crease)")),
            BTreeSet::new()
        );
    }
    for long in [20, 30, 45, 90] {
        let bent =
            red(&format!("fill-wedge at=(0, 0, 0) size=(20, 20, {long}) color=#808080\n{ALL} where=(edge || crease)"));
        assert!(
            bent.contains(&[10, 0, 0]) && bent.iter().all(|&[x, y, z]| x % 19 == 0 || !(3..=16).contains(&y) || z == 0),
            "{long}"
        );
    }
}

#[test]
fn rows_are_staggered_and_turned_to_the_surface() {
    let rows = "scatter pattern=rows spacing=4 facing=(0, 0, 1)";
    let places = red(&format!("{CUBE}{rows} color=#ff0000"));
    let row = |y: i64| Vec::from_iter(places.iter().filter(|cell| cell[1..] == [y, 20]).map(|cell| cell[0]));
    assert_eq!([19, 15, 11, 7, 3].map(|y| row(y).len()).iter().sum::<usize>(), places.len());
    for y in [19, 15, 11, 7] {
        assert!(row(y).len() == 5 && row(y).windows(2).all(|pair| pair[1] - pair[0] == 4), "{places:?}");
        assert_eq!((row(y)[0] - row(y - 4)[0]).abs(), 2);
    }
    let with_block = |block: &str| occupied(&format!("{CUBE}{rows} {{ {block} color=#ff0000 }}"));
    let moved = |by: Cell| places.iter().map(move |cell| [0, 1, 2].map(|i| cell[i] + by[i])).collect::<BTreeSet<_>>();
    assert_eq!(&with_block("set-voxel at=(0, 1, 2)") - &occupied(CUBE), moved([0, -2, 1]));
    // The first row's long scales lie over those of the third, which are in line with them.
    let long = "fill-box at=(0, 0, 0) size=(1, 1, 10) color=(if row == 0 then #ff0000 else #0000ff)";
    assert_eq!(red(&format!("{CUBE}{rows} {{ {long} }}")).len(), 50);
    assert_faults(&format!("{CUBE}scatter color=#ff0000"), &[(2, "missing-field")]);
}

#[test]
fn a_scatter_keeps_to_its_box_when_that_is_turned() {
    let places = red("fill-box at=(-20, 0, -20) size=(40, 1, 40) color=#808080
group rotate=(0, 45deg, 0) { scatter at=(-15, 0, -2) size=(30, 1, 4) count=400 raise=0 color=#ff0000 }");
    // The box has an area of 120, but a turned one holds more or fewer whole cells.
    assert!((100..=130).contains(&places.len()), "{}", places.len());
    assert!(places.iter().all(|[x, _, z]| (x + z + 1).abs() <= 3));
}
