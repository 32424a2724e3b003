//! What makes a picture fit for a gallery: glow, tone, the camera, materials, the backdrop and steady movies.

use super::styles::{CRANE, CUBE, draw, is, with};

const LIT: &str = "define-material lit color=#f04810 glow=100%\nfill-box at=(0, 0, 0) size=(8, 8, 8) color=lit\n";

/// The hue in degrees and the saturation, as HSV has them, of a colour whose red is strongest.
fn hue_and_saturation([red, green, blue, _]: [u8; 4]) -> [f64; 2] {
    let [red, green, blue] = [red, green, blue].map(f64::from);
    [60.0 * (green - blue) / (red - blue), (red - blue) / red]
}

#[test]
fn a_glow_keeps_its_hue_and_has_a_halo_in_proportion_to_the_picture() {
    let sandbox = with(LIT);
    let wanted = hue_and_saturation([0xf0, 0x48, 0x10, 255]);
    for style in ["studio --backdrop transparent --exposure 1", "preview"] {
        let [small, large] = [1, 3].map(|scale| {
            let drawn = draw(
                &sandbox,
                &format!("--style {style} --view front --pixels-per-voxel {} --size {}", 4 * scale, 96 * scale),
            );
            let [hue, saturation] = hue_and_saturation(drawn.at(48 * scale, 48 * scale));
            assert!(
                (hue - wanted[0]).abs() < 2.0 && (saturation - wanted[1]).abs() < 0.04,
                "{style}: {hue} {saturation}"
            );
            let [near, far] = [30, 2].map(|y| drawn.at(48 * scale + scale / 2, y * scale + scale / 2));
            assert!(near[3] > 5 && near[0] > 2 * near[1] && far[3] == 0, "{style}: {near:?} {far:?}");
            near[3]
        });
        assert!(small.abs_diff(large) <= 2, "{style}: {small} and {large}");
    }
}

#[test]
fn white_and_black_show_their_faces_and_edges() {
    for (color, style) in
        [("#ffffff", "studio"), ("#ffffff", "preview"), ("#000000", "preview"), ("#101010", "preview")]
    {
        let drawn = draw(&with(&CUBE.replace("#c08040", color)), &format!("--style {style} --view iso --size 128"));
        let [top, left, right] = [(64, 34), (40, 80), (88, 80)].map(|(x, y)| drawn.at(x, y)[1]);
        assert!(top.abs_diff(left) >= 6 && left.abs_diff(right) >= 6, "{color} in {style}: {top} {left} {right}");
    }
    for color in ["#000000", "#ffffff"] {
        let drawn = draw(&with(&CUBE.replace("#c08040", color)), "--view front --pixels-per-voxel 8");
        assert!(drawn.at(0, 32)[1].abs_diff(drawn.at(32, 32)[1]) > 20, "{color}");
    }
}

#[test]
fn gloss_leaves_no_streaks_in_a_preview() {
    let wall = draw(
        &with("define-material m color=#4060a0 metal=50% roughness=5%\nfill-box at=(0, 0, 0) size=(40, 40, 1) color=m"),
        "--view front",
    );
    assert!((40..470).all(|at| wall.at(at, at) == [0x40, 0x60, 0xa0, 255]));
}

#[test]
fn the_studio_meets_a_figure_lower_than_a_diorama_unless_a_flag_places_the_camera() {
    // How much of the picture a green top takes, beside the red of the sides.
    let top_share = |size: [u32; 3], flags: &str| {
        let [x, y, z] = size;
        let script = format!(
            "fill-box at=(0, 0, 0) size=({x}, {y}, {z}) color=#ff0000\nfill-box at=(0, {y}, 0) size=({x}, 1, {z}) color=#00ff00"
        );
        let drawn =
            draw(&with(&script), &format!("--style studio --size 128 --samples 4 --backdrop transparent {flags}"));
        let [left, right, top, bottom] = drawn.span(|pixel| is(0)(pixel) || is(1)(pixel));
        assert!((right - left).max(bottom - top) > 112);
        drawn.pixels.iter().filter(|&&pixel| is(1)(pixel)).count() as f64 / ((right - left) as f64).powi(2)
    };
    // From the iso view, a square top is a rhombus half as high as it is wide.
    let [figure, diorama, iso] = [([20, 60, 20], ""), ([60, 4, 60], ""), ([20, 60, 20], "--view iso")]
        .map(|(size, flags)| top_share(size, flags));
    assert!(figure < 0.15 && diorama > 0.28 && (iso - 0.28).abs() < 0.03, "{figure} {diorama} {iso}");
}

#[test]
fn the_backdrop_sets_the_model_off_and_is_the_same_in_every_style_at_night() {
    let corner = |script: &str, flags: &str| draw(&with(script), &format!("--size 64 {flags}")).at(0, 0);
    let [black, white, orange, blue] = ["#101010", "#f8f8f8", "#c06020", "#2050c0"]
        .map(|color| corner(&CUBE.replace("#c08040", color), "--style studio"));
    assert!(
        black[1] > 160 && white[1] < 130 && orange[2] > orange[0] && blue[0] > blue[2],
        "{black:?} {white:?} {orange:?} {blue:?}"
    );
    assert_eq!(corner(CUBE, "--style studio --view front --backdrop '#336699'"), [0x33, 0x66, 0x99, 255]);
    for volume in ["", "volume background=#c0e0ff\n", "volume background=#202848\n"] {
        let nights = ["studio", "preview", "clay", "pixel"]
            .map(|style| corner(&format!("{volume}{CUBE}"), &format!("--night --style {style}")));
        let is_alike = |other: &[u8; 4]| (0..4).all(|i| other[i].abs_diff(nights[1][i]) <= 2);
        assert!(nights.iter().all(is_alike) && (50..110).contains(&nights[1][2]), "{nights:?}");
    }
}

#[test]
fn moonlight_shows_each_face_alike_in_both_styles() {
    let sandbox = with(&CUBE.replace("#c08040", "#a0a0a0"));
    let [studio, preview] =
        ["studio", "preview"].map(|style| draw(&sandbox, &format!("--night --view iso --size 128 --style {style}")));
    for (x, y) in [(64, 34), (40, 80), (88, 80)] {
        let [own, other] = [&studio, &preview].map(|drawn| drawn.at(x, y)[2]);
        assert!(own > 50 && other > 50 && own.abs_diff(other) < 36, "{own} and {other}");
    }
}

#[test]
fn a_rim_light_brightens_the_far_side() {
    let shaded = |flags: &str| draw(&with(CUBE), &format!("--style studio --view iso --size 64 {flags}")).at(44, 40)[0];
    assert!(shaded("") > shaded("--sun -7,48") + 10);
}

#[test]
fn water_hides_more_as_it_deepens_and_shifts_what_is_in_it() {
    let pool = |depth: u32, flags: &str| {
        let script = format!(
            "define-material water color=#2060ff glass=80%\nfill-box at=(0, 0, 0) size=(40, 1, 40) color=#ff0000
fill-box at=(0, 0, 20) size=(40, 1, 20) color=#00ff00\nfill-box at=(0, 1, 0) size=(40, {depth}, 40) color=water"
        );
        draw(&with(&script), &format!("--style studio --pixels-per-voxel 2 {flags}"))
    };
    let reds = [1, 6, 24].map(|depth| pool(depth, "--view top").at(40, 20)[0]);
    assert!(reds.windows(2).all(|pair| pair[1] + 12 < pair[0]), "{reds:?}");
    // By Snell's law a ray at 45° goes on at 36.1°. So a line 8 below seems 8 (tan 45° − tan 36.1°) further away.
    let tilted = pool(8, "--view three-quarter");
    let first_green =
        (20..tilted.size.1).find(|&y| tilted.at(40, y)[1] > tilted.at(40, y)[0] + 40).expect("a green half");
    let unbent = 2.0 * (20.0 + 8.0) * 45f64.to_radians().sin();
    let shift = 2.0 * 8.0 * (1.0 - 36.1f64.to_radians().tan()) * 45f64.to_radians().sin();
    assert!((first_green as f64 - (unbent - shift)).abs() < 1.5, "{first_green}");
}

#[test]
fn a_wet_floor_mirrors_a_glow_and_flat_metal_is_not_one_tone() {
    let street = |roughness: u32| {
        let script = format!(
            "{LIT}define-material wet color=#000000 roughness={roughness}%\nfill-box at=(-8, -1, 0) size=(24, 1, 60) color=wet"
        );
        let drawn = draw(&with(&script), "--style studio --night --azimuth 0 --elevation 15 --pixels-per-voxel 4");
        drawn.at(48, 60)[0]
    };
    assert!(street(10) > street(100) + 60, "{} {}", street(10), street(100));
    let gold = with(
        "define-material gold color=#f0bd4c metal=100% roughness=10%\nfill-box at=(0, 0, 0) size=(20, 20, 1) color=gold",
    );
    let drawn = draw(&gold, "--style studio --view front --size 64");
    let tones = Vec::from_iter((10..54).map(|y| drawn.at(32, y)[1]));
    assert!(tones.iter().max().unwrap() - tones.iter().min().unwrap() > 40, "{tones:?}");
}

#[test]
fn focus_blur_softens_what_is_far_and_leaves_the_middle() {
    let sandbox = with(
        "define-material m style=stripes color=#ffffff accent=#000000 axis=x size=1\nfill-box at=(0, 0, 0) size=(40, 1, 200) color=m",
    );
    let contrasts = |flags: &str| {
        let drawn =
            draw(&sandbox, &format!("--style studio --azimuth 0 --elevation 30 --size 256 --samples 4 {flags}"));
        [30, 128].map(|y| (110..146).map(|x| u32::from(drawn.at(x, y)[1].abs_diff(drawn.at(x + 1, y)[1]))).sum::<u32>())
    };
    let [sharp, blurred] = ["", "--focus-blur"].map(contrasts);
    assert!(2 * blurred[0] < sharp[0] && 10 * blurred[1] > 9 * sharp[1], "{sharp:?} {blurred:?}");
    sandbox.refuses("vxs render m.vxs --focus-blur", 2, "usage");
}

#[test]
fn a_studio_gif_is_steady_where_nothing_moves_and_true_to_its_gradients() {
    let sandbox = with(CRANE);
    for out in ["p.gif", "p.apng"] {
        sandbox.ok(&format!("vxs render m.vxs --style studio --animation whirl --frames 3 --size 96 --out {out}"));
    }
    // A GIF that we name replaces only our own.
    (0..2).for_each(|_| _ = sandbox.ok("vxs render m.vxs --turntable --frames 2 --size 32"));
    let bytes = sandbox.bytes("p.gif");
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames = Vec::from_iter(options.read_info(&bytes[..]).unwrap().into_iter().map(|frame| frame.unwrap().buffer));
    let (_, exact) = super::decode_any(&sandbox.bytes("p.apng"));
    let changed = (0..96 * 12 * 4).filter(|&at| frames[0][at].abs_diff(frames[1][at]) > 2).count();
    assert!(frames.len() == 3 && changed < 40, "{changed}");
    for (left, top) in (0..24).flat_map(|x| (0..4).map(move |y| (4 * x, 4 * y))) {
        let miss = |nth: usize| (top + nth / 4) * 96 + left + nth % 4;
        let miss = (0..16).map(miss).map(|at| i32::from(frames[0][4 * at + 1]) - i32::from(exact[at][1])).sum::<i32>();
        assert!(miss.abs() <= 24, "{miss} at {left}, {top}");
    }
}

#[test]
fn a_studio_build_traces_only_the_scene() {
    let sandbox = with(CRANE);
    let [studio, preview] = ["studio", "preview"].map(|style| {
        sandbox.ok(&format!("vxs build m.vxs --style {style} --renderer cpu"));
        ["parts/arm.png", "scene/iso.png"].map(|file| sandbox.bytes(&format!("out/m/{file}")))
    });
    assert!(studio[0] == preview[0] && studio[1] != preview[1]);
}
