//! Pictures as models.

use super::{Cells, STATUE, Sandbox};

const CLEAR: [u8; 4] = [0; 4];
const BLACK: [u8; 4] = [0, 0, 0, 255];
const WHITE: [u8; 4] = [255; 4];

/// Encodes a PNG that is two pixels wide. With several frames it is an APNG, whose frames last 40 ms.
fn png(frames: &[&[[u8; 4]]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, frames[0].len() as u32 / 2);
    encoder.set_color(png::ColorType::Rgba);
    if frames.len() > 1 {
        encoder.set_animated(frames.len() as u32, 0).and_then(|()| encoder.set_frame_delay(1, 25)).expect("an APNG");
    }
    let mut writer = encoder.write_header().expect("a header");
    frames.iter().for_each(|frame| writer.write_image_data(frame.as_flattened()).expect("a frame"));
    writer.finish().expect("an end");
    bytes
}

fn cells(listed: &[([i64; 3], &str)]) -> Cells {
    listed.iter().map(|&(cell, color)| (cell, color.into())).collect()
}

#[test]
fn a_gif_keeps_its_black_and_its_timing() {
    let sandbox = Sandbox::empty();
    let mut bytes = Vec::new();
    let mut encoder = gif::Encoder::new(&mut bytes, 2, 1, &[0, 0, 0, 0, 0, 0, 255, 0, 0]).unwrap();
    for (pixels, delay) in [([0, 1], 7), ([1, 2], 20)] {
        let frame = gif::Frame {
            delay,
            dispose: gif::DisposalMethod::Background,
            ..gif::Frame::from_indexed_pixels(2, 1, pixels, Some(1))
        };
        encoder.write_frame(&frame).unwrap();
    }
    drop(encoder);
    sandbox.write("m.gif", bytes);
    sandbox.ok("vxs import m.gif --out m.vxs");
    assert_eq!(sandbox.cells("m.vxs"), cells(&[([0; 3], "#000000")]));
    assert!(sandbox.text("m.vxs").contains("period-ms=270") && sandbox.text("m.vxs").contains("t-ms=70"));
    sandbox.ok("vxs export m.vxs --time 100 --out second.qb");
    assert_eq!(sandbox.cells("second.qb"), cells(&[([1, 0, 0], "#ff0000")]));
}

#[test]
fn pngs_are_sprites_frames_slices_or_heights() {
    let sandbox = Sandbox::empty();
    let frames: [&[_]; 2] = [&[WHITE, CLEAR, CLEAR, BLACK], &[CLEAR, CLEAR, WHITE, CLEAR]];
    for (name, bytes) in [("1.png", png(&frames[..1])), ("2.png", png(&frames[1..])), ("both.png", png(&frames))] {
        sandbox.write(name, bytes);
    }
    assert_eq!(sandbox.cells("1.png"), cells(&[([0, 1, 0], "#ffffff"), ([1, 0, 0], "#000000")]));
    assert_eq!(sandbox.cells("1.png --thickness 3").len(), 6);
    sandbox.ok("vxs import both.png --out a.vxs");
    sandbox.ok("vxs import 1.png 2.png --frame-ms 40 --out b.vxs");
    assert!(
        sandbox.text("a.vxs").lines().skip(2).eq(sandbox.text("b.vxs").lines().skip(2))
            && sandbox.text("a.vxs").contains("period-ms=80")
    );
    sandbox.ok("vxs import 1.png 2.png --as slices --out c.vxs");
    assert_eq!(
        sandbox.cells("c.vxs"),
        cells(&[([0, 0, 0], "#ffffff"), ([1, 0, 1], "#000000"), ([0, 1, 1], "#ffffff")])
    );
    let ground = sandbox.cells("1.png --as heightmap --thickness 12");
    assert!(ground.keys().copied().eq((0..12).map(|y| [0, y, 0]).chain([[1, 0, 1]])));
    sandbox.write("cut.png", &sandbox.bytes("1.png")[..45]);
    assert!(sandbox.refuses("vxs inspect cut.png", 1, "bad-file")["message"].to_string().contains("PNG file: at byte"));
}

#[test]
fn a_heightmap_of_sixteen_bits_has_every_height() {
    let sandbox = Sandbox::empty();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 300, 1);
    encoder.set_depth(png::BitDepth::Sixteen);
    let ramp: Vec<_> = (0..300u32).flat_map(|x| ((x * 65_535 / 299) as u16).to_be_bytes()).collect();
    encoder.write_header().and_then(|mut writer| writer.write_image_data(&ramp)).unwrap();
    sandbox.write("m.png", bytes);
    let terrain = sandbox.cells("m.png --as heightmap --thickness 300");
    assert!((0..300).all(|x| terrain.contains_key(&[x, x, 0]) && !terrain.contains_key(&[x, x + 1, 0])));
}

#[test]
fn slices_are_one_picture_that_reads_back() {
    let sandbox = Sandbox::empty();
    sandbox.write("m.vxs", STATUE);
    sandbox.ok("vxs export m.vxs --out m.png");
    let (size, pixels) = crate::decode_any(&sandbox.bytes("m.png"));
    // The black voxel is at (1, 7, 2), in a volume of 7×9×5.
    assert_eq!((size, pixels[(7 * 5 + 2) * 7 + 1], pixels[0]), ((7, 45), BLACK, CLEAR));
    assert_eq!(
        ["m.png", "m.png --as slices"].map(|file| sandbox.cells(file)),
        [(); 2].map(|()| sandbox.cells("m.vxs"))
    );
}

#[test]
fn one_picture_may_hold_slices_in_a_row_or_a_grid() {
    let sandbox = Sandbox::empty();
    let [red, blue, clear] = [[255, 0, 0, 255], [0, 0, 255, 255], [0; 4]];
    sandbox.write("row.png", super::png(4, &[red, clear, clear, clear, clear, clear, clear, blue]));
    assert_eq!(sandbox.cells("row.png --as slices"), cells(&[([0, 0, 0], "#ff0000"), ([1, 1, 1], "#0000ff")]));
    assert!(sandbox.warnings("vxs inspect row.png --as slices").contains("2 slices of 2×2"));
    assert_eq!(sandbox.cells("row.png --slice-size 2x1"), cells(&[([0, 0, 0], "#ff0000"), ([1, 3, 0], "#0000ff")]));
    sandbox.refuses("vxs inspect row.png --slice-size 3", 1, "usage");
    sandbox.write("long.png", super::png(4096, &[red; 4096 * 8]));
    assert_eq!(sandbox.ask("vxs inspect long.png --as slices", 0)["volume"], serde_json::json!([8, 512, 8]));
}
