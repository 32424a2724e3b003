//! The looks of pictures, their cameras, and sprites for 2D games.

use std::collections::BTreeSet;

use serde_json::json;

use super::{Sandbox, column, decode_any, finish, items};

pub(super) struct Drawn {
    pub(super) size: (usize, usize),
    pub(super) pixels: Vec<[u8; 4]>,
}

pub(super) const CUBE: &str = "fill-box at=(0, 0, 0) size=(8, 8, 8) color=#c08040\n";
/// A post with a long arm, which one clip swings and another lifts. A fan on top spins by itself.
pub(super) const CRANE: &str =
    "define-part post pivot=(20, 0, 20) { fill-box at=(19, 0, 19) size=(2, 12, 2) color=#ff0000 }
define-part arm parent=post pivot=(20, 10, 20) {
  fill-box at=(19, 9, 21) size=(2, 2, 14) color=#00ff00
  define-joint yaw axis=y
  define-joint pitch axis=x
}
define-part fan parent=post pivot=(20, 12, 20) {
  fill-box at=(15, 12, 19) size=(10, 1, 2) color=#0000ff
  define-joint spin axis=y
}
define-animation swing period-ms=600 loop=true { add-swing joints=yaw value=20deg }
define-animation lift period-ms=400 loop=false {
  add-keyframe joint=pitch t-ms=0 value=0
  add-keyframe joint=pitch t-ms=400 value=80deg
}
define-animation whirl period-ms=800 loop=true auto-play=true { add-spin joints=spin }
";

pub(super) fn with(script: &str) -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write("m.vxs", script);
    sandbox
}

#[track_caller]
pub(super) fn draw(sandbox: &Sandbox, flags: &str) -> Drawn {
    sandbox.ok(&format!("vxs render m.vxs --renderer cpu --out p.png {flags}"));
    let (size, pixels) = decode_any(&sandbox.bytes("p.png"));
    Drawn { size, pixels }
}

impl Drawn {
    pub(super) fn at(&self, x: usize, y: usize) -> [u8; 4] {
        self.pixels[y * self.size.0 + x]
    }

    /// The first and last column, and the first and last row, in which some pixels are.
    pub(super) fn span(&self, is_it: impl Fn([u8; 4]) -> bool) -> [usize; 4] {
        let places = Vec::from_iter((0..self.pixels.len()).filter(|&index| is_it(self.pixels[index])));
        let columns = BTreeSet::from_iter(places.iter().map(|index| index % self.size.0));
        let ends =
            [columns.first(), columns.last(), places.first(), places.last()].map(|end| *end.expect("some pixels"));
        [ends[0], ends[1], ends[2] / self.size.0, ends[3] / self.size.0]
    }

    fn colors(&self) -> BTreeSet<[u8; 4]> {
        self.pixels.iter().copied().collect()
    }
}

/// Whether a pixel is opaque, and one channel is by far the strongest.
pub(super) fn is(channel: usize) -> impl Fn([u8; 4]) -> bool {
    move |pixel| pixel[3] == 255 && (0..3).all(|other| other == channel || pixel[channel] / 2 > pixel[other])
}

#[test]
fn a_recess_shows_in_the_shade_and_a_part_dims_the_one_that_it_stands_on() {
    // From the front, the niche's back faces the same way as the wall. Its lower right is out of the sun's shadow.
    let niche = draw(
        &with("fill-box at=(0, 0, 0) size=(32, 32, 4) color=#ffffff\nclear-box at=(8, 8, 2) size=(16, 16, 2)"),
        "--view front",
    );
    assert_eq!(niche.at(450, 256), [255; 4]);
    assert!(niche.at(368, 330)[0] < 240 && niche.at(372, 330)[0] < niche.at(368, 330)[0], "{:?}", niche.at(368, 330));
    let stack = "define-part a { fill-box at=(0, 0, 0) size=(32, 1, 32) color=#ffffff }\n\
        define-part b { fill-box at=(12, 1, 12) size=(8, 2, 8) color=#ff0000 }";
    let stack = draw(&with(stack), "--view top");
    assert!(
        stack.at(60, 256) == [255; 4] && stack.at(192, 256)[1] < 240,
        "the sunny side has {:?}",
        stack.at(192, 256)
    );
}

#[test]
fn clay_is_the_same_grey_whatever_the_colours_and_has_an_outline() {
    let [dark, light] =
        ["#050505", "#ff00ff"].map(|color| draw(&with(&CUBE.replace("#c08040", color)), "--style clay"));
    let [first, ..] = dark.span(|pixel| pixel[3] == 255);
    assert!(dark.pixels == light.pixels && dark.at(256, 130) == [226, 224, 220, 255]);
    assert!(dark.at(first, 256)[0] < dark.at(first + 6, 256)[0] - 30);
}

#[test]
fn the_model_fills_the_picture_on_the_ground_and_in_each_view_of_a_sheet() {
    let sandbox = with("fill-box at=(0, 0, 0) size=(6, 6, 40) color=#ff0000");
    let [bare, grounded] = ["", "--ground"].map(|flags| draw(&sandbox, flags).span(is(0)));
    assert!(bare.iter().zip(grounded).all(|(bare, grounded)| bare.abs_diff(grounded) <= 1));
    let sheet = draw(&sandbox, "--sheet");
    assert!((512..1024).filter(|&x| is(0)(sheet.at(x, 250))).count() > 400);
}

#[test]
fn a_picture_of_any_shape_is_drawn_in_windows_that_leave_no_seam() {
    let sandbox = with(&format!(
        "{CUBE}fill-sphere center=(40, 4, 4) r=4 color=#c08040\nfill-box at=(0, 0, 0) size=(60, 1, 8) color=#808080"
    ));
    for (style, margin) in [("preview", 400), ("studio --samples 64 --backdrop transparent", 60)] {
        // The windows' edges fall on other places of the model in the two.
        let (pixels, width) = if margin == 400 { (20, 2800) } else { (6, 400) };
        let [narrow, wide] = [0, 2 * margin].map(|more| {
            draw(
                &sandbox,
                &format!(
                    "--style {style} --view front --pixels-per-voxel {pixels} --size {}x{}",
                    width + more,
                    10 * pixels
                ),
            )
        });
        assert_eq!(wide.size, (width + 2 * margin, 10 * pixels));
        let apart = |index: usize| narrow.pixels[index][0].abs_diff(wide.at(index % width + margin, index / width)[0]);
        assert!((0..narrow.pixels.len()).filter(|&index| apart(index) > 16).count() < 10, "{style}");
    }
    sandbox.refuses("vxs render m.vxs --size 8193x100", 2, "usage");
    sandbox.refuses("vxs render m.vxs --pixels-per-voxel 1000 --out p.png", 1, "limit");
}

#[test]
fn perspective_shrinks_what_is_further_as_its_angle_says() {
    let sandbox = with(
        "fill-box at=(0, 0, 20) size=(4, 20, 1) color=#ff0000\nfill-box at=(16, 0, 0) size=(4, 20, 1) color=#00ff00",
    );
    for style in ["preview", "studio --samples 4 --backdrop transparent"] {
        let drawn = draw(&sandbox, &format!("--view front --perspective 40 --size 200 --style {style}"));
        // A thing of height h at distance d covers h / d / tan(20°) of half the picture.
        let distance =
            |[.., top, bottom]: [usize; 4]| 20.0 * 100.0 / (bottom - top + 1) as f64 / 20f64.to_radians().tan();
        let between = distance(drawn.span(is(1))) - distance(drawn.span(is(0)));
        assert!((between - 20.0).abs() < 1.5, "{style}: {between}");
    }
}

#[test]
fn focus_frames_a_part_as_it_is_posed() {
    let sandbox = with(CRANE);
    let [left, right, top, bottom] =
        draw(&sandbox, "--focus arm --view front --joint pitch=90deg --size 100").span(is(1));
    assert!(left > 40 && right < 60 && top < 6 && bottom > 93, "{left} {right} {top} {bottom}");
    sandbox.refuses("vxs render m.vxs --focus ram", 1, "undefined-part");
}

#[test]
fn clips_that_auto_play_can_go_on_under_the_one_shown() {
    let fan_width = |flags: &str| {
        let [left, right, ..] = draw(
            &with(CRANE),
            &format!("--animation lift --time 200 --view top --style pixel --pixels-per-voxel 1 {flags}"),
        )
        .span(is(2));
        right - left + 1
    };
    assert_eq!([fan_width(""), fan_width("--auto-play")], [10, 2]);
}

#[test]
fn a_flag_that_finds_nothing_to_work_on_says_so() {
    let render =
        |script: &str, flags: &str| with(script).ok(&format!("vxs render m.vxs --size 32 --out p.png {flags}"));
    for layer in [-1, 8] {
        let said = render(CUBE, &format!("--slice y={layer}")).err;
        assert!(said.contains(&format!("y = {layer} misses the model, which spans y = 0 to 7")), "{said}");
    }
    assert!(render(CUBE, "--auto-play").err.contains("no clip auto-plays"));
    assert!(!render(CUBE, "--auto-play").out.contains("add --time"));
    assert!(render(CRANE, "--auto-play").out.contains("add --time"));
    for (script, flags) in [(CUBE, "--slice y=0"), (CUBE, "--slice y=7"), (CRANE, "--auto-play --time 5")] {
        let said = render(script, flags);
        assert!(said.err.is_empty() && !said.out.contains("add --time"), "{flags}: {}", said.err);
    }
}

#[test]
fn a_sprite_comes_back_with_the_same_pixels() {
    let sandbox = Sandbox::empty();
    let mut rng = fastrand::Rng::with_seed(1);
    let pixel =
        |index: usize| if index < 26 || rng.u8(..4) == 0 { [0; 4] } else { [rng.u8(..), rng.u8(..), rng.u8(..), 255] };
    let pixels: Vec<_> = (0..13 * 9).map(pixel).collect();
    sandbox.write("s.png", super::voxels::png(13, &pixels));
    sandbox.ok("vxs import s.png --out m.vxs");
    for file in ["s.png", "m.vxs"] {
        sandbox.ok(&format!("vxs render {file} --style pixel --view front --pixels-per-voxel 1 --out p.png"));
        assert_eq!(decode_any(&sandbox.bytes("p.png")), ((13, 9), pixels.clone()), "{file}");
    }
}

#[test]
fn pixel_art_has_hard_edges_few_shades_and_lines_that_step_evenly() {
    let sandbox = with(CUBE);
    let iso = draw(&sandbox, "--style pixel --pixels-per-voxel 2");
    assert!(iso.size == (32, 32) && iso.colors().len() == 4 && iso.at(16, 8) == [0xc0, 0x80, 0x40, 255]);
    let widths: Vec<_> = (0..8).map(|y| (0..32).filter(|&x| iso.at(x, y)[3] == 255).count()).collect();
    assert_eq!(widths, [2, 6, 10, 14, 18, 22, 26, 30]);
    let above = draw(&sandbox, "--style pixel --pixels-per-voxel 1 --view three-quarter --outline=#010203");
    assert_eq!(
        (above.size, above.at(0, 0), above.at(0, 1), above.colors().len()),
        ((10, 18), [0; 4], [1, 2, 3, 255], 4)
    );
    assert_eq!(draw(&sandbox, "--style pixel --shades 1").colors().len(), 2);
    let declared = with(&format!("define-palette colors=[#c08040, #704820, #2040ff]\n{CUBE}"));
    let colors = draw(&declared, "--style pixel --shades palette").colors();
    assert_eq!(colors, [[0; 4], [0x70, 0x48, 0x20, 255], [0xc0, 0x80, 0x40, 255]].into());
    sandbox.refuses("vxs render m.vxs --outline", 2, "usage");
}

#[test]
fn sheets_share_one_scale_and_one_anchor_over_clips_and_directions() {
    let sandbox = with(CRANE);
    for style in ["--style pixel", "--anchor pivot"] {
        let sheets = [("swing", "8x2"), ("lift", "4x3")].map(|(clip, counts)| {
            let drawn =
                draw(&sandbox, &format!("{style} --sprites {counts} --animation {clip} --size 80 --elevation 0"));
            let index = sandbox.json("p.json");
            let [x, y] = [0, 1].map(|axis| index["anchor"][axis].as_f64().expect("a pixel") as usize);
            for frame in items(&index["frames"]) {
                let [left, top] = ["x", "y"].map(|key| frame[key].as_u64().expect("a pixel") as usize);
                assert!(is(0)(drawn.at(left + x, top + y - 1)), "the post's foot is at the anchor in {frame}");
            }
            [index["anchor"].clone(), index["pixelsPerVoxel"].clone()]
        });
        assert_eq!(sheets[0], sheets[1]);
    }
}

#[test]
fn an_atlas_has_every_clip_with_an_index_in_aseprite_s_form() {
    let sandbox = with(CRANE);
    let atlas = draw(&sandbox, "--style pixel --pixels-per-voxel 1 --atlas 2x3");
    let index = sandbox.json("p.json");
    let tags = &index["meta"]["frameTags"];
    assert_eq!(column(tags, "name"), ["swing_0", "swing_180", "lift_0", "lift_180", "whirl_0", "whirl_180"]);
    assert_eq!(tags[3], json!({ "name": "lift_180", "from": 9, "to": 11, "direction": "forward", "repeat": "1" }));
    // In Phaser, -1 is for ever.
    assert_eq!(column(&index["anims"], "repeat"), [-1, -1, 0, 0, -1, -1]);
    assert_eq!(column(&index["anims"][3]["frames"], "frame"), ["9", "10", "11"]);
    assert_eq!(
        (&index["meta"]["size"], &index["frames"]["0"]["duration"]),
        (&json!({ "w": atlas.size.0, "h": atlas.size.1 }), &json!(200))
    );
    let sheet = draw(&sandbox, "--style pixel --pixels-per-voxel 1 --sprites 2x3 --animation lift");
    let [x, y, w, h] =
        ["x", "y", "w", "h"].map(|key| index["frames"]["11"]["frame"][key].as_u64().expect("pixels") as usize);
    assert!((0..w * h).all(|at| atlas.at(x + at % w, y + at / w) == sheet.at(2 * w + at % w, h + at / w)));
}

#[test]
fn a_studio_picture_has_the_same_bytes_on_any_thread_count() {
    let sandbox = with(CRANE);
    let [one, three] = ["1", "3"].map(|threads| {
        let mut command =
            sandbox.command("vxs render m.vxs --style studio --size 64 --animation lift --time 200 --out p.png");
        assert_eq!(finish(command.env("RAYON_NUM_THREADS", threads), "").code, 0);
        sandbox.bytes("p.png")
    });
    assert!(one == three);
}

#[test]
fn in_the_studio_a_clear_backdrop_keeps_shadows_and_lamps_cast_them() {
    let flags = "--style studio --view top --pixels-per-voxel 2 --size 64";
    let clear = draw(&with(CUBE), &format!("{flags} --sun -90,45 --backdrop transparent"));
    assert!(
        clear.at(2, 32)[3] == 0 && clear.at(46, 32)[..3] == [0; 3] && clear.at(46, 32)[3] > 100,
        "{:?}",
        clear.at(46, 32)
    );
    let long = draw(&with(CUBE), &format!("{flags} --sun -90,5 --backdrop transparent"));
    assert!(long.at(50, 32)[3] > 10 && long.at(63, 32)[3] < long.at(50, 32)[3] / 4, "{:?}", long.at(50, 32));
    let lantern = "fill-box at=(0, 0, 3) size=(1, 1, 1) color=#202020\nfill-box at=(4, 0, 0) size=(4, 8, 7) color=#808080\n\
        define-lamp l at=(0.5, 0.5, 3.5) color=#ff0000 range=60";
    let lit = draw(&with(lantern), &format!("{flags} --night"));
    assert!(lit.at(46, 32)[0] + 40 < lit.at(18, 32)[0], "{:?} {:?}", lit.at(46, 32), lit.at(18, 32));
}

#[test]
fn in_the_studio_each_pane_of_glass_takes_its_share() {
    let blue_through = |panes: u32| {
        let script = format!(
            "define-material pane color=#ffff00 glass=80%\nfill-box at=(0, 0, 0) size=(8, 8, 1) color=#ffffff\n\
             for i in 0..{panes} {{ fill-box at=(0, 0, 4 + 4 * i) size=(8, 8, 1) color=pane }}\n"
        );
        draw(&with(&script), "--style studio --view front --size 16").at(8, 8)[2]
    };
    let blues = [0, 1, 2, 3].map(blue_through);
    assert!(blues.windows(2).all(|pair| pair[1] + 10 < pair[0]), "{blues:?}");
}

#[test]
fn build_and_every_study_take_a_style() {
    let sandbox = with(CRANE);
    sandbox.ok("vxs build m.vxs --style clay --renderer cpu");
    assert!(sandbox.picture("out/m/scene/iso.png") == draw(&sandbox, "--style clay").pixels);
    for study in
        ["--sheet --out s.png", "--filmstrip 2 --out s.png", "--sprites 2x2 --out s.png", "--frames 2 --out s.gif"]
    {
        let drawn = ["preview", "clay", "studio", "pixel"].map(|style| {
            sandbox
                .ok(&format!("vxs render m.vxs --renderer cpu --animation lift --size 64x48 --style {style} {study}"));
            sandbox.bytes(&study[study.len() - 5..])
        });
        assert_eq!(BTreeSet::from(drawn).len(), 4, "{study}");
    }
}

#[test]
fn a_gif_keeps_glass_that_has_nothing_behind_it() {
    let sandbox = with("define-material pane color=#80c0ff glass=75%\nfill-box at=(0, 0, 0) size=(8, 8, 8) color=pane");
    sandbox.ok("vxs render m.vxs --turntable --frames 1 --view front --pixels-per-voxel 4 --renderer cpu --out p.gif");
    let mut options = gif::DecodeOptions::new();
    let bytes = sandbox.bytes("p.gif");
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(&bytes[..]).expect("a GIF");
    let pixels = &decoder.read_next_frame().expect("a whole GIF").expect("a frame").buffer;
    assert_eq!(pixels.chunks(4).filter(|pixel| pixel[3] > 0).count(), 32 * 32 / 4);
}
