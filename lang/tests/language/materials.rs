//! Materials, variants and game data.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use vxs_ir::interchange::rig_json::RigFile;
use vxs_ir::{Choice, Model, Style};
use vxs_lang::{NoImports, Options};

use super::{assert_faults, cells, finish, model, slice};

fn tones(model: &Model) -> BTreeSet<String> {
    cells(model).into_values().flat_map(|cells| cells.into_values()).collect()
}

#[test]
fn patterns_line_up_across_parts_and_transforms_with_few_tones() {
    for style in Style::WORDS {
        let material = |seed| format!("define-material m style={style} color=#a5533b seed={seed}\n");
        let whole = |seed| model(&(material(seed) + "fill-box at=(0, 0, 0) size=(24, 24, 4) color=m"));
        let halves = model(
            &(material(1)
                + "define-part a { fill-box at=(0, 0, 0) size=(11, 24, 4) color=m }
define-part b { group at=(24, 0, 0) mirror=x { fill-box at=(0, 0, 0) size=(13, 24, 4) color=m } }"),
        );
        assert!(cells(&halves).into_values().flatten().eq(cells(&whole(1)).into_values().flatten()), "{style}");
        assert!((1 + usize::from(*style != "plain")..=4).contains(&tones(&whole(1)).len()), "{style}");
        let is_seeded = ["brick", "wood", "stone", "grain"].contains(style);
        assert_eq!(cells(&whole(1)) != cells(&whole(2)), is_seeded, "{style}");
    }
}

#[test]
fn regular_patterns_look_like_this_and_follow_the_scale() {
    let cases = [
        ("", "style=checker", "ggrrggrr rrggrrgg rrggrrgg"),
        ("", "style=stripes axis=x size=1 offset=(1, 0, 0)", "grgrgrgr grgrgrgr grgrgrgr"),
        ("", "style=gradient tones=2 axis=x size=8", "rrrrgggg rrrrgggg rrrrgggg"),
        ("volume voxels-per-metre=32\n", "style=stripes axis=x", "rrrrgggg rrrrgggg rrrrgggg"),
    ];
    for (volume, fields, art) in cases {
        let source = format!(
            "{volume}define-material m color=#ff0000 accent=#00ff00 {fields}\nfill-box at=(0, 0, 0) size=(8, 3, 1) color=m"
        );
        assert_eq!(slice(&source), art, "{fields}");
    }
}

#[test]
fn a_variant_swaps_materials_at_once_and_changes_no_shape() {
    let source = "define-material wall style=checker color=#111111 accent=#222222
fill-box at=(0, 0, 0) size=(4, 1, 1) color=wall
fill-box at=(4, 0, 0) size=(4, 1, 1) color=#ff0000
define-variant swapped from=wall to=#ff0000
define-variant swapped from=#ff0000 to=#0000ff";
    let lower = |variant: &str| {
        let mut options = Options::default();
        options.variant = Some(variant.into());
        vxs_lang::lower("main.vxs", source, &options, &mut NoImports)
    };
    let swapped = cells(&finish(lower("swapped"))).remove("model").unwrap();
    assert!(swapped.keys().eq(cells(&model(source))["model"].keys()));
    assert!(swapped.iter().all(|([x, ..], color)| color == if *x < 4 { "#ff0000" } else { "#0000ff" }));
    assert_eq!(lower("swaped").diagnostics[0].hint.as_deref(), Some("did you mean `swapped`?"));
}

#[test]
fn game_data_is_declared_transformed_and_fitted() {
    let extras = |source: &str| {
        let file = RigFile::from_rig(model(&format!("define-part cart {{\n{source}\n}}")).rig()).to_json();
        serde_json::from_str::<Value>(&file).unwrap()["extras"].take()
    };
    let cart =
        "fill-box at=(2, 1, 4) size=(6, 4, 10) color=#808080\nfill-box at=(3, 0, 5) size=(4, 1, 8) color=#808080";
    assert_eq!(extras(cart), Value::Null);
    let found = extras(&format!(
        "define-collider body response=knockable bounce=30% topple=12
define-footprint placement=slope
{cart}
add-tag cutaway
symmetric plane=x at=5 {{ define-marker seat_l kind=seat at=(7, 5, 6) facing=(1, 0, 0) vehicle=cart }}
group scale=2 {{ define-lamp lantern at=(1, 2, 3) range=10 cone=0.5 }}"
    ));
    let keys = |entry: &Value, keys: &[&str]| Value::from_iter(keys.iter().map(|key| entry[key].clone()));
    assert_eq!(
        keys(&found["colliders"][0], &["position", "size", "response", "bounce", "topple"]),
        json!([[5.0, 2.5, 9.0], [6.0, 5.0, 10.0], "knockable", 0.3, 12.0])
    );
    assert_eq!(
        keys(&found["markers"][1], &["name", "position", "facing", "vehicle"]),
        json!(["seat_r", [3.0, 5.0, 6.0], [-1.0, 0.0, 0.0], "cart"])
    );
    assert_eq!(keys(&found["lamps"][0], &["position", "range", "kind"]), json!([[2.0, 4.0, 6.0], 20.0, "spot"]));
    assert_eq!(
        found["footprint"]["supports"],
        json!([[3.0, 0.0, 5.0], [7.0, 0.0, 5.0], [7.0, 0.0, 13.0], [3.0, 0.0, 13.0]])
    );
    assert_eq!(found["tags"], json!([{ "name": "cutaway", "part": "cart" }]));
    assert_faults("define-marker door kind=portal at=(0, 0, 0)", &[(1, "missing-field")]);
    assert_faults("define-collider body", &[(1, "nothing-to-fit")]);
}

#[test]
fn every_voxel_is_in_exactly_one_chunk() {
    for (fields, count) in [("count=7 seed=3", 7), ("pattern=grid size=(10, 10, 20)", 4)] {
        let model = model(&format!("fill-sphere center=(9, 9, 9) r=9 color=#808080\nfracture {fields}"));
        let chunks = &model.rig().parts[0].fracture.as_ref().unwrap().chunks;
        let mut voxels: Vec<_> = chunks.iter().flat_map(|chunk| chunk.grid.voxels()).collect();
        voxels.sort_unstable();
        assert!(chunks.len() == count && voxels == model.grids()[0].voxels(), "{fields}");
    }
}

#[test]
fn masonry_has_blocks_on_every_top_and_courses_in_every_wall() {
    for (style, height) in ["brick", "stone"].into_iter().flat_map(|style| (9..15).map(move |height| (style, height))) {
        let material = format!("define-material m style={style} color=#a5533b accent=#ffffff\n");
        let colors =
            |shapes: String| super::cells(&super::model(&(material.clone() + &shapes))).remove("model").unwrap();
        let whole = colors(format!("fill-box at=(0, 0, 0) size=(30, {height}, 30) color=m"));
        let is_mortar = |x, z| whole[&[x, height - 1, z]] == "#ffffff";
        let inner = || (1..28).flat_map(|x| (2..29).map(move |z| (x, z))).filter(|&(x, z)| is_mortar(x, z));
        // In a diagonal streak, mortar meets mortar only at corners.
        let joined = inner()
            .filter(|&(x, z)| is_mortar(x + 1, z) || is_mortar(x - 1, z) || is_mortar(x, z - 1) || is_mortar(x, z + 1));
        assert!((100..365).contains(&inner().count()) && 10 * joined.count() > 9 * inner().count(), "{style} {height}");
        assert_eq!(colors(format!("for y in 0..{height} {{ fill-box at=(0, y, 0) size=(30, 1, 30) color=m }}")), whole);
        assert_eq!(
            colors(format!(
                "fill-box at=(0, 0, 0) size=(30, 20, 30) color=m\nclear-box at=(0, {height}, 0) size=(30, 20, 30)"
            )),
            whole
        );
    }
}
