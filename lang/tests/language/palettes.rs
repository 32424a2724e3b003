//! Palette files, snapping to a palette, and taking voxels from another part.

use std::collections::BTreeSet;

use super::{assert_faults, assert_same, cells, faults, finish, lower_with, model};

const GPL: &str = "GIMP Palette\nName: three\nColumns: 3\n# a remark\n255   0   0\tred\n  0 128   0\n0 0 255 #0000ff\n";

#[test]
fn a_text_palette_gives_its_colours_in_order() {
    let source = "assert palette(\"p\") == [#ff0000, #008000, #0000ff]";
    let jasc = "JASC-PAL\r\n0100\r\n3\r\n255 0 0\r\n0 128 0\r\n0 0 255\r\n";
    for text in [
        GPL,
        &format!("\u{feff}{}", GPL.replace('\n', "\r")),
        jasc,
        "ff0000\n008000\n\n0000FF",
        "; mine\n#ff0000\n#008000\n#0000ff\n",
    ] {
        assert_eq!(faults(&lower_with(source, &[("p", text)], &[])), [], "{text}");
    }
}

#[test]
fn a_bad_palette_names_its_file_and_line() {
    for (text, words) in [
        ("GIMP Palette\n1 2 3\n1 2 300\n", "p: line 3 is `1 2 300`"),
        ("ff0000\n#ff00\n", "p: line 2 is `#ff00`"),
        ("JASC-PAL\n0100\n3\n1 2 3\n", "not the count"),
        ("GIMP Palette\n", "no colours"),
    ] {
        let lowered = lower_with("let p = palette(\"p\")", &[("p", text)], &[]);
        assert_eq!(faults(&lowered), [(1, "bad-file")]);
        assert!(lowered.diagnostics[0].message.contains(words), "{}", lowered.diagnostics[0].message);
    }
}

#[test]
fn snapping_takes_every_colour_to_the_palette() {
    let source = "define-material wall style=brick color=#a5533b
        fill-box at=(0, 0, 0) size=(12, 12, 1) color=wall
        define-palette colors=palette(\"p\") snap=true
        place-model path=\"grey.vox\" at=(0, 0, 2)
        set-voxel at=(0, 0, 4) color=#1010c0
        set-voxel at=(0, 0, 5) color=#2020d0
        replace-color from=#2020d0 to=#e01010";
    let snapped = finish(lower_with(source, &[("p", GPL)], &[]));
    let found = &cells(&snapped)["model"];
    assert!(
        BTreeSet::from_iter(found.values().map(String::as_str)).is_subset(&["#ff0000", "#008000", "#0000ff"].into())
    );
    assert_eq!([&found[&[0, 0, 4]], &found[&[0, 0, 5]]], ["#0000ff", "#ff0000"]);
    assert_eq!(found.len(), 147);
    assert!(vxs_ir::lint::run(&snapped).iter().all(|finding| finding.diagnostic.code != "off-palette"));
}

#[test]
fn nearness_is_the_eye_s_and_not_that_of_the_bytes() {
    // By their bytes, pure green is nearer to black than to white. To the eye it is nearly as light as white.
    let snapped = model("define-palette colors=[#000000, #ffffff] snap=true\nset-voxel at=(0, 0, 0) color=#00ff00");
    assert_eq!(cells(&snapped)["model"][&[0, 0, 0]], "#ffffff");
}

const BODY: &str = "define-part body\ndefine-part arm_l\ndefine-part arm_r
fill-box part=body at=(0, 0, 0) size=(8, 2, 1) color=#ff0000\nset-voxel part=body at=(0, 1, 0) color=#0000ff\n";

#[test]
fn take_moves_a_shape_s_voxels_with_their_colours() {
    assert_same(
        &format!(
            "{BODY}symmetric plane=x at=4 {{ fill-box part=arm_l at=(-3, 0, 0) size=(5, 9, 9) mode=take source=body }}"
        ),
        "define-part body { fill-box at=(2, 0, 0) size=(4, 2, 1) color=#ff0000 }
        define-part arm_l { fill-box at=(0, 0, 0) size=(2, 2, 1) color=#ff0000\nset-voxel at=(0, 1, 0) color=#0000ff }
        define-part arm_r { fill-box at=(6, 0, 0) size=(2, 2, 1) color=#ff0000 }",
    );
    let filtered =
        model(&format!("{BODY}fill-sphere part=arm_l center=(0, 0, 0) r=9 where=#0000ff mode=take source=body"));
    assert_eq!(filtered.grids().iter().map(|grid| grid.count()).collect::<Vec<_>>(), [15, 1, 0]);
}

#[test]
fn take_needs_another_part_as_its_source() {
    for (fields, code) in [
        ("mode=take", "missing-field"),
        ("source=body color=#ffffff", "missing-field"),
        ("mode=take source=arm_l", "out-of-range"),
        ("mode=take source=bdy", "undefined-part"),
    ] {
        assert_faults(&format!("{BODY}set-voxel part=arm_l at=(0, 0, 0) {fields}"), &[(6, code)]);
    }
}
