//! Statements that work on several parts, or between two.

use vxs_ir::lint::{self, Lint};
use vxs_ir::{Choice, Model};

use super::{assert_faults, assert_same, cells, model, occupied, slice};

const PAIR: &str = "define-part leg_a { fill-box at=(0, 0, 0) size=(4, 3, 1) color=#ff0000 }
define-part leg_b parent=leg_a { fill-box at=(3, 0, 0) size=(3, 1, 1) color=#0000ff }
";

fn flickers(model: &Model) -> bool {
    lint::run(model).iter().any(|finding| finding.diagnostic.code == Lint::ZFighting.word())
}

#[test]
fn a_list_or_a_pattern_runs_a_statement_on_each_part() {
    let paint = |part: &str| format!("fill-box {part} at=(2, 0, 0) size=(3, 1, 1) color=#00ff00 mode=paint\n");
    let each = format!("{PAIR}{}{}", paint("part=leg_a"), paint("part=leg_b"));
    for parts in ["[leg_a, leg_b]", "\"*\"", "\"l*_*\"", "[\"*_b\", leg_a, leg_b]", "([\"leg_a\"] + [\"leg_b\"])"] {
        assert_same(&format!("{PAIR}{}", paint(&format!("part={parts}"))), &each);
    }
    assert_same(&format!("{PAIR}with part=[leg_a, leg_b] {{\n{}}}", paint("")), &each);
    assert_eq!(slice(&format!("{PAIR}translate part=[leg_a, \"leg*\"] by=(1, 0, 0)")), ".rrrr.. .rrrr.. .rrrbbb");
    let instance = format!(
        "{PAIR}component c() {{\ndefine-part own\nset-voxel part=\"*\" at=(9, 0, 0) color=#00ff00\n}}\nuse c as=x"
    );
    assert_eq!(cells(&model(&instance)).values().map(|part| part.len()).collect::<Vec<_>>(), [12, 3, 1]);
    for (parts, code) in [
        ("\"arm*\"", "undefined-part"),
        ("[leg_a, leg]", "undefined-part"),
        ("[]", "out-of-range"),
        ("[1]", "wrong-type"),
    ] {
        assert_faults(&format!("{PAIR}{}", paint(&format!("part={parts}"))), &[(3, code)]);
    }
    assert_faults(&format!("{PAIR}set-pivot part=[leg_a] at=(0, 0, 0)"), &[(3, "wrong-type")]);
}

#[test]
fn one_part_is_carved_by_another() {
    let count = |statement: &str| {
        cells(&model(&format!("{PAIR}{statement}"))).values().map(|part| part.len()).collect::<Vec<_>>()
    };
    assert_eq!(count("carve-part part=leg_a source=leg_b"), [11, 3]);
    assert_eq!(slice(&format!("{PAIR}carve-part part=leg_a source=[leg_b] gap=1")), "rrrr.. rr.... rr.bbb");
    assert_eq!(count("carve-part part=\"*\" source=leg_a"), [12, 2]);
}

#[test]
fn z_fighting_is_settled_as_the_model_stands_at_rest() {
    let settled = |rest: &str, statement: &str| {
        assert!(flickers(&model(&format!("{PAIR}{rest}"))));
        let settled = model(&format!("{PAIR}{statement}\n{rest}"));
        assert!(!flickers(&settled));
        cells(&settled)
    };
    let plain = settled("", "settle-z-fighting");
    assert_eq!(
        [&plain["leg_a"][&[3, 0, 0]], &plain["leg_a"][&[3, 1, 0]], &plain["leg_b"][&[3, 0, 0]]],
        ["#0000ff", "#ff0000", "#0000ff"]
    );
    assert_eq!((plain["leg_a"].len(), plain["leg_b"].len()), (12, 3));
    assert_eq!(settled("", "settle-z-fighting prefer=[leg_a]")["leg_b"][&[3, 0, 0]], "#ff0000");
    // A quarter turn about the middle of its first cell stands `leg_b` up along the edge of `leg_a`.
    let turn = "define-joint j part=leg_b axis=z pivot=(3.5, 0.5, 0) rest=90deg";
    assert_eq!(settled(turn, "settle-z-fighting")["leg_a"][&[3, 2, 0]], "#0000ff");
    assert_eq!(settled(turn, "settle-z-fighting prefer=leg_a")["leg_b"][&[5, 0, 0]], "#ff0000");
}

#[test]
fn a_colour_or_a_material_combines_with_other_filters() {
    let start = "define-material brass color=#ff0000\nfill-box at=(0, 0, 0) size=(2, 2, 1) color=brass
fill-box at=(2, 0, 0) size=(2, 2, 1) color=#0000ff\nfill-box at=(0, 0, 0) size=(4, 2, 1) mode=paint color=#00ff00";
    for (filter, wanted) in [
        ("facing(0, 1, 0) && brass", "ggbb rrbb"),
        ("#0000ff && surface", "rrgg rrgg"),
        ("!brass && facing(0, 1, 0)", "rrgg rrbb"),
        ("brass || #0000ff", "gggg gggg"),
    ] {
        assert_eq!(slice(&format!("{start} where=({filter})")), wanted);
    }
    assert_faults(&format!("{start} where=(surface && 3)"), &[(4, "wrong-type")]);
}

#[test]
fn a_nearly_upright_beam_keeps_its_sides_square_to_up() {
    let beam = "fill-beam from=(8, 0, 8) to=(9, 40, 9) width=5 height=3 color=#808080";
    let section = |fields: &str| {
        let layer: Vec<_> = occupied(&format!("{beam} {fields}")).into_iter().filter(|cell| cell[1] == 3).collect();
        [0, 2].map(|axis| layer.iter().map(|cell| cell[axis]).collect::<std::collections::BTreeSet<_>>().len())
    };
    assert_eq!([section("up=(0, 0, 1)"), section("up=(1, 0, 0)")], [[5, 3], [3, 5]]);
    assert_eq!(section(""), [5, 3]);
    assert_faults("fill-beam from=(0, 0, 0) to=(0, 9, 0) up=(0, 2, 0) color=#808080", &[(1, "out-of-range")]);
}
