//! Binary palette files, and the order that a declared palette gives to exports.

use super::vox::{indices, reds_only};
use super::{Sandbox, png};

#[test]
fn a_binary_palette_gives_its_colours_in_order() {
    let sandbox = Sandbox::empty();
    let colors = [[255, 0, 0, 255], [0, 130, 0, 255], [255, 0, 0, 255]];
    let raw = |scale: u8| [[255 / scale, 0, 0], [0, 130 / scale, 0]].repeat(128).concat();
    let riff = [b"RIFF\0\0\0\0PAL data\0\0\0\0\0\x03\x03\0", colors.as_flattened()].concat();
    let enlarged = png(6, &colors.map(|color| [color; 2]).concat().repeat(2));
    for (bytes, count) in [(png(3, &colors), 3), (enlarged, 2), (riff, 3), (raw(1), 256), (raw(4), 256)] {
        sandbox.write("p.pal", bytes);
        sandbox.write(
            "m.vxs",
            format!("let p = palette(\"p.pal\")\nassert len(p) == {count} && p[0] == #ff0000 && p[1] == #008200"),
        );
        sandbox.ok("vxs inspect m.vxs");
    }
    sandbox.write("p.vox", reds_only());
    sandbox.write("m.vxs", "let p = palette(\"p.vox\")\nassert len(p) == 255 && p[9] == #090000");
    sandbox.ok("vxs inspect m.vxs");
    assert!(sandbox.refuses("vxs inspect p.vox", 1, "no-voxels")["message"].to_string().contains("no model"));
}

#[test]
fn a_declared_palette_sets_the_indices_and_the_texture() {
    let sandbox = Sandbox::empty();
    let textures = [("#0000ff", "#ffffff", [3, 1]), ("#ff0000", "#0000ff", [2, 3])].map(|(first, second, expected)| {
        sandbox.write(
            "m.vxs",
            format!(
                "define-palette colors=[#ffffff, #ff0000, #0000ff, #000000]\ndefine-material shiny color={second} metal=true
                set-voxel at=(0, 0, 0) color={first}\nset-voxel at=(1, 0, 0) color=shiny"
            ),
        );
        sandbox.ok("vxs export m.vxs --out m.vox");
        assert_eq!(indices(&sandbox.bytes("m.vox")), expected);
        sandbox.ok("vxs export m.vxs --out m.glb");
        let file = gltf::Gltf::from_slice(&sandbox.bytes("m.glb")).unwrap();
        let gltf::image::Source::View { view, .. } = file.images().next().unwrap().source() else { panic!("no image") };
        file.blob.as_ref().unwrap()[view.offset()..][..view.length()].to_vec()
    });
    assert_eq!(textures[0], textures[1]);
}

#[test]
fn a_recorder_s_logs_keep_up_with_snapping_and_taking() {
    let sandbox = Sandbox::with_rig("");
    sandbox.write("p.hex", "f00000\n0000f0\n");
    for call in [
        "define-palette --colors 'palette(\"p.hex\")' --snap true",
        "fill-box --part hull --at 0,0,0 --size 4,4,8 --color '#2020c0'",
        "fill-box --part arm --at 0,2,0 --size 16,2,6 --mode take --source hull",
    ] {
        sandbox.ok(&format!("voxel-anim {call}"));
        assert_eq!(sandbox.cells("rig.json"), sandbox.cells("rig.vxs"), "{call}");
    }
    assert_eq!(sandbox.cells("rig.json")[&[0, 3, 0]], "#0000f0");
}

#[test]
fn the_palettes_of_adobe_aseprite_and_paint_net_are_read() {
    let big = |words: &[u16]| Vec::from_iter(words.iter().flat_map(|word| word.to_be_bytes()));
    let swatch = |model: &str, parts: &[f32]| {
        let body = [big(&[1, 0]), model.into(), parts.iter().flat_map(|part| part.to_be_bytes()).collect(), big(&[2])]
            .concat();
        [big(&[1, 0, body.len() as u16]), body].concat()
    };
    // sRGB's red is L* 54.29, a* 80.81 and b* 69.89 under D50.
    let group = big(&[0xc001, 0, 4, 1, 0]);
    let swatches =
        [swatch("LAB ", &[0.5429, 80.81, 69.89]), swatch("CMYK", &[1.0, 1.0, 0.0, 0.0]), swatch("Gray", &[0.2])];
    let exchange = [b"ASEF".to_vec(), big(&[1, 0, 0, 4]), group, swatches.concat()].concat();
    let photoshop = big(&[1, 3, 0, 65535, 0, 0, 0, 1, 43690, 65535, 65535, 0, 8, 8000, 0, 0, 0]);
    let triples = [255, 0, 0, 0, 0, 255, 51, 51, 51];
    let table = [&triples[..], &[0; 759], &[0, 3, 255, 255]].concat();
    let sprite = |kind: u16, body: &[u8]| {
        let chunk = [&(body.len() as u32 + 6).to_le_bytes()[..], &kind.to_le_bytes(), body].concat();
        [&[0, 0, 0, 0, 0xe0, 0xa5][..], &[0; 122], &(chunk.len() as u32 + 16).to_le_bytes(), &[0; 12], &chunk].concat()
    };
    let entries = [&[0, 0, 255, 0, 0, 255][..], &[1, 0, 0, 0, 255, 255, 1, 0, b'b'], &[0, 0, 51, 51, 51, 255]].concat();
    let sandbox = Sandbox::empty();
    for (name, bytes) in [
        ("p.ase", exchange),
        ("p.aco", photoshop),
        ("p.act", table),
        ("p.ase", sprite(4, &[&[1, 0, 0, 3][..], &triples].concat())),
        ("p.aseprite", sprite(0x2019, &[super::words(&[3, 0, 2, 0, 0]), entries].concat())),
        ("p.txt", ";paint.net Palette File\r\n;Colors: 3\r\nFFff0000\r\nFF0000FF\r\n80333333\r\n".into()),
        ("p.hex", "ff0000ff\n0000ffff\n333333ff\n".into()),
    ] {
        sandbox.write(name, &bytes);
        sandbox.write(
            "m.vxs",
            format!("let p = palette(\"{name}\")\nassert (p == [#ff0000, #0000ff, #333333]) \"{{p}}\""),
        );
        sandbox.ok("vxs inspect m.vxs");
        sandbox.write(name, &bytes[..bytes.len() - 5]);
        assert_eq!(sandbox.run("vxs inspect m.vxs").code, 1, "{name}");
    }
}
