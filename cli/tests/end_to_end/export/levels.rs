//! Kits and levels: shared meshes, merging, tiles and origins.

use std::collections::{BTreeMap, BTreeSet};

use super::super::Sandbox;
use super::{Glb, compile, export, export_as_typed};

const BENCH: &str = "component bench {\n define-part seat {\n fill-box at=(0, 0, 0) size=(6, 1, 2) color=#854c30\n \
    fill-box at=(0, 1, 0) size=(2, 3, 1) color=#442434\n }\n}\ndefine-part ground\n";

/// The area that each colour shows towards each side, with the sum of its triangles' middles, weighted by area.
fn appearance(glb: &Glb, moment: Option<(&str, f64)>) -> BTreeMap<([u8; 3], [i8; 3]), [i64; 4]> {
    let mut sums = BTreeMap::<_, glam::DVec4>::new();
    for triangle in glb.triangles(moment) {
        let [a, b, c] = triangle.corners;
        let (normal, area) = (b - a).cross(c - a).normalize_and_length();
        let key = ((triangle.color_at)([1.0 / 3.0; 3]), (normal * 1.2).round().as_i8vec3().to_array());
        *sums.entry(key).or_default() += (a + b + c).extend(1.0) * area;
    }
    sums.into_iter().map(|(key, sum)| (key, sum.round().as_i64vec4().to_array())).collect()
}

#[test]
fn copies_share_one_mesh_and_under_a_preset_so_do_turned_ones() {
    let row =
        |turn: &str| format!("{BENCH}for i in 0..8 {{\nuse bench at=(20 + 16 * i, 0, 20) {turn} as=\"b{{i}}\"\n}}\n");
    let straight = row("");
    let turned = row("rotate=(0, 90deg * i, 0)");
    for (script, flags, meshes) in [(&straight, "", 1), (&turned, "", 4), (&turned, "--for three --scale 1", 1)] {
        let glb = export(script, flags).0;
        assert_eq!(glb.0.meshes().len(), meshes, "{flags}\n{script}");
        assert_eq!(appearance(&glb, None), appearance(&export(script, "--skin").0, None));
    }
}

#[test]
fn merging_leaves_only_what_moves_on_its_own() {
    let script = format!(
        "{BENCH}for i in 0..8 {{\nuse bench at=(16 * i, 0, 0) as=\"b{{i}}\"\n}}\n\
         define-part gate parent=ground {{ fill-box at=(0, 0, 9) size=(4, 4, 1) color=#808080 }}\n\
         define-joint slide part=gate kind=translation axis=y drive=auto\n\
         define-animation open period-ms=1000 {{ add-keyframe joint=slide t-ms=0 value=4 }}\n"
    );
    let [merged, apart] = ["--merge", ""].map(|flags| export(&script, flags).0);
    let draws =
        |glb: &Glb| glb.0.nodes().filter_map(|node| node.mesh()).map(|mesh| mesh.primitives().len()).sum::<usize>();
    assert_eq!([draws(&merged), draws(&apart)], [2, 9]);
    assert_eq!(appearance(&merged, Some(("open", 0.5))), appearance(&apart, Some(("open", 0.5))));
}

/// The colour of each cell of a script's only part.
fn colors(script: &str) -> BTreeMap<[i64; 3], [u8; 3]> {
    let model = compile(script);
    model.grids()[0].voxels().into_iter().map(|(cell, material)| (cell, model.palette()[material].color.0)).collect()
}

#[test]
fn a_tiled_pattern_repeats_and_its_tiles_meet_with_no_seam() {
    for style in ["brick", "stone", "wood", "grain", "checker", "stripes"] {
        let material = format!("define-material m style={style} color=#854c30 accent=#442434 tile=16\n");
        let wall = colors(&format!("{material}fill-box at=(0, 0, 0) size=(48, 32, 4) color=m\n"));
        assert!(BTreeSet::from_iter(wall.values()).len() > 1, "{style}");
        assert!(wall.iter().all(|(&[x, y, z], color)| wall[&[x % 16, y % 16, z]] == *color), "{style}");
        let pieces = "component piece { fill-box at=(0, 0, 0) size=(16, 32, 4) color=m }\n\
            for i in 0..3 { use piece at=(16 * i, 0, 0) }\n";
        assert!(colors(&format!("{material}{pieces}")) == wall, "{style}");
    }
}

#[test]
fn tiled_courses_run_straight_across_the_top_of_a_wall() {
    let material = "define-material m style=brick color=#854c30 accent=#442434 tile=16\n";
    let wall = colors(&format!("{material}fill-box at=(0, 0, 0) size=(32, 14, 4) color=m\n"));
    assert!((0..32).any(|x| wall[&[x, 13, 0]] == [0x44, 0x24, 0x34]));
    assert!(wall.iter().all(|(&[x, y, _], color)| wall[&[x, y, 0]] == *color));
}

#[test]
fn the_origin_is_a_point_or_a_place_in_the_script_or_on_the_command_line() {
    let script = "define-part post pivot=(3, 0, 3) { fill-box at=(2, 0, 2) size=(2, 8, 2) color=#808080 }\n\
        define-socket top part=post at=(3, 8, 3)\n";
    for (statement, flags, low) in [
        ("", "--origin 1,2,-3", [1.0, -2.0, 5.0]),
        ("", "--origin post", [-1.0, 0.0, -1.0]),
        ("", "--origin top", [-1.0, -8.0, -1.0]),
        ("set-origin at=(2, 4, 2)", "", [0.0, -4.0, 0.0]),
        ("set-origin at=top", "", [-1.0, -8.0, -1.0]),
        ("component c { set-origin at=(2, 4, 2) }\nuse c", "", [0.0, -4.0, 0.0]),
        ("component c { set-origin at=(2, 4, 2) }\nuse c\nuse c at=(9, 0, 0)", "", [0.0, 0.0, 0.0]),
        ("set-origin at=top", "--origin corner", [0.0, 0.0, 0.0]),
    ] {
        assert_eq!(
            export_as_typed(&format!("{script}{statement}\n"), &format!("--scale 1 {flags}")).0.bounds()[0],
            low,
            "{statement}{flags}"
        );
    }
    export(script, "").1.refuses("vxs export m.vxs --origin nowhere --out m.glb", 2, "undefined-place");
}

#[test]
fn five_thousand_objects_go_through_a_vox_file_as_one_mesh() {
    let sandbox = Sandbox::empty();
    let use_one = "use bench at=(8 * mod(i, 100), 0, 4 * floor(i / 100)) as=\"b{i}\"";
    sandbox.write("m.vxs", format!("{BENCH}for i in 0..5000 {{\n{use_one}\n}}\n"));
    sandbox.ok("vxs export m.vxs --out m.vox");
    assert_eq!(sandbox.bytes("m.vox").windows(4).filter(|tag| tag == b"XYZI").count(), 1);
    sandbox.ok("vxs export m.vox --for three --out m.glb");
    let glb = Glb::read(&sandbox, "m.glb");
    assert_eq!((glb.0.meshes().len(), glb.0.nodes().filter(|node| node.mesh().is_some()).count()), (1, 5000));
}

#[test]
fn coarser_versions_keep_each_colour_s_share_of_the_surface() {
    let door = "define-material planks style=wood color=#854c30 accent=#442434\n\
        fill-box at=(0, 0, 0) size=(12, 26, 2) color=planks\n\
        for y in [5, 19] { fill-box at=(0, y, 0) size=(12, 2, 2) color=#8595a1 }\n";
    let sandbox = export(door, "--lod 2").1;
    let shares = |name: &str| {
        let mut areas = BTreeMap::<_, f64>::new();
        let faces = appearance(&Glb::read(&sandbox, name), None);
        let total = faces.values().map(|sum| sum[3] as f64).sum::<f64>();
        faces.iter().for_each(|((color, _), sum)| *areas.entry(*color).or_default() += sum[3] as f64 / total);
        areas
    };
    for coarser in ["m.lod1.glb", "m.lod2.glb"].map(shares) {
        for (color, share) in shares("m.glb") {
            assert!((coarser.get(&color).unwrap_or(&0.0) - share).abs() < 0.1, "{color:?} had {share}: {coarser:?}");
        }
    }
}
