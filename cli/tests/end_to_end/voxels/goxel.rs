//! Goxel's files.

use super::{Sandbox, column, png, words};

fn chunk(tag: &str, content: &[u8]) -> Vec<u8> {
    [tag.as_bytes(), &words(&[content.len() as i32]), content, &[0; 4]].concat()
}

fn dictionary(pairs: &[(&str, &[u8])]) -> Vec<u8> {
    let texts = pairs.iter().flat_map(|(key, value)| [key.as_bytes(), value]);
    texts.flat_map(|text| [&words(&[text.len() as i32]), text].concat()).collect()
}

fn frame(scale: f32, at: [f32; 3]) -> Vec<u8> {
    let matrix = glam::Mat4::from_translation(at.into()) * glam::Mat4::from_scale(glam::Vec3::splat(scale));
    matrix.to_cols_array().iter().flat_map(|number| number.to_le_bytes()).collect()
}

#[test]
fn layers_of_blocks_shapes_and_clones_become_parts() {
    let sandbox = Sandbox::empty();
    let mut block = [[0; 4]; 4096];
    (block[1], block[2 * 16 + 3 * 256]) = ([255, 0, 0, 255], [0, 0, 255, 255]);
    let layer = |blocks: &[i32], keys: &[(&str, &[u8])]| chunk("LAYR", &[words(blocks), dictionary(keys)].concat());
    let file = [
        b"GOX \x02\0\0\0".to_vec(),
        chunk("IMG ", &dictionary(&[("box", &frame(16.0, [0.0, 0.0, 16.0]))])),
        chunk("BL16", &png(64, &block)),
        layer(&[1, 0, -16, 0, 0, 0], &[("name", b"drawn"), ("id", &[1, 0, 0, 0])]),
        layer(&[0], &[("name", b"clone"), ("base_id", &[1, 0, 0, 0]), ("mat", &frame(1.0, [0.0, 0.0, 5.0]))]),
        layer(
            &[0],
            &[("name", b"ball"), ("shape", b"sphere"), ("mat", &frame(2.0, [8.0, 0.0, 8.0])), ("visible", &[0])],
        ),
    ];
    sandbox.write("m.gox", file.concat());
    // Its (x, y, z) is our (x, z, −1 − y), and its box starts at (−16, 0, −16).
    let expected = [([1, 0, 15], "#ff0000"), ([0, 3, 13], "#0000ff"), ([1, 5, 15], "#ff0000"), ([0, 8, 13], "#0000ff")];
    assert_eq!(sandbox.cells("m.gox"), expected.map(|(cell, color)| (cell, color.into())).into());
    assert!(
        sandbox.cells("m.gox --canvas=false").contains_key(&[0, 3, 0])
            && sandbox.warnings("vxs inspect m.gox").contains("--hidden")
    );
    let facts = sandbox.ask("vxs inspect m.gox --hidden", 0);
    assert_eq!(column(&facts["parts"], "name"), ["drawn", "clone", "ball"]);
    // Of the 64 cells around a ball of radius 2, 32 have their centres inside it.
    assert_eq!(facts["parts"][2]["voxelCount"], 32);
    sandbox.write("m.gox", &file.concat()[..200]);
    sandbox.refuses("vxs inspect m.gox", 1, "bad-file");
}

#[test]
fn a_layer_has_its_material_and_may_cut_or_paint_those_below() {
    let sandbox = Sandbox::empty();
    let reals = |numbers: &[f32]| Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
    let cube = |mode: i32, x: f32, color: &[u8]| {
        let keys = [
            ("shape", &b"cube"[..]),
            ("mat", &frame(2.0, [x, 0.0, 0.0])),
            ("color", color),
            ("mode", &words(&[mode])),
            ("material", &[0; 4]),
        ];
        chunk("LAYR", &[words(&[0]), dictionary(&keys)].concat())
    };
    let material =
        chunk("MATE", &dictionary(&[("color", &reals(&[1.0, 0.0, 1.0, 0.4])), ("emission", &reals(&[0.5, 0.0, 0.5]))]));
    // The second cube covers a quarter of the first. The material takes the green out of white.
    for (mode, expected) in [(1, [48, 0]), (5, [16, 0]), (3, [48, 16])] {
        let layers = [cube(0, 0.0, &[255; 4]), cube(mode, 3.0, &[255, 0, 0, 255])];
        sandbox.write("m.gox", [b"GOX \x02\0\0\0".to_vec(), material.clone(), layers.concat()].concat());
        let cells = sandbox.cells("m.gox");
        assert_eq!(["#ff00ff", "#ff0000"].map(|color| cells.values().filter(|own| *own == color).count()), expected);
    }
    sandbox.ok("vxs import m.gox --out m.vxs");
    assert!(sandbox.text("m.vxs").contains("glass=60% glow=50%"));
}
