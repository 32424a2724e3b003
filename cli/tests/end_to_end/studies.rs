//! The pictures and numbers that help to find faults.

use serde_json::json;

use super::{Sandbox, column, decode_any, items};

const RED: [u8; 4] = [255, 0, 0, 255];

/// The size and pixels of the picture that some flags give.
fn picture(sandbox: &Sandbox, flags: &str) -> ((usize, usize), Vec<[u8; 4]>) {
    sandbox.ok(&format!("voxel-anim render {flags} --out p.png"));
    decode_any(&sandbox.bytes("p.png"))
}

fn count(pixels: &[[u8; 4]], test: impl Fn([u8; 4]) -> bool) -> usize {
    pixels.iter().filter(|&&pixel| test(pixel)).count()
}

#[test]
fn angles_and_held_joints_agree_with_views_and_times() {
    let sandbox = Sandbox::with_rig("");
    let left = picture(&sandbox, "--view left --size 64");
    assert!(
        left.0 == (64, 64)
            && left == picture(&sandbox, "--azimuth -90 --elevation 0 --size 64")
            && left != picture(&sandbox, "--view side --size 64")
    );
    assert!(picture(&sandbox, "--joint yaw=90deg") == picture(&sandbox, "--time 500"));
    assert!(count(&picture(&sandbox, "--time 0 --ground").1, |pixel| pixel == [214, 217, 222, 255]) > 10_000);
    sandbox.refuses("voxel-anim render --joint yew=1", 1, "undefined-joint");
    for flags in [
        "--size 5",
        "--slice w=1",
        "--sheet --turntable",
        "--sheet --out a.gif",
        "--filmstrip 4 --time 1",
        "--sprites 0x1",
        "--overlay bones",
    ] {
        sandbox.refuses(&format!("voxel-anim render {flags}"), 2, "usage");
    }
    sandbox.refuses("voxel-anim render --sprites 99x99", 1, "limit");
}

#[test]
fn a_slice_shows_the_inside_from_either_side_and_touches_no_mesh() {
    let sandbox = Sandbox::with_rig("");
    sandbox.ok("voxel-anim fill-box --part hull --at 5,1,5 --size 6,2,6 --color '#00ff00'");
    let green = |flags| count(&picture(&sandbox, flags).1, |[red, green, ..]| green > 100 && red < 20) > 10_000;
    assert_eq!(
        ["--slice y=3 --view top", "--slice y=2 --view top", "--slice y=1 --view bottom", "--slice y=0 --view bottom"]
            .map(green),
        [false, true, true, false]
    );
    assert_eq!(sandbox.files_under("meshes/").len(), 0);
}

#[test]
fn a_sheets_rulers_stand_on_the_boundaries_of_cells() {
    let (size, pixels) = picture(&Sandbox::with_rig(""), "--sheet");
    assert_eq!(size, (1024, 1024));
    // In the front view the hull spans x = 4 to 12, so its edges and 8 steps between them have marks.
    let is_hull = |[red, green, blue, _]: [u8; 4]| red > 150 && green < 25 && blue < 25;
    let hull: Vec<_> = (512..1024).filter(|x| is_hull(pixels[350 * 1024 + x])).collect();
    let marks: Vec<_> = (512..1024).filter(|x| pixels[482 * 1024 + x] == [214, 48, 49, 255]).collect();
    let left = hull[0] as f64;
    let right = hull[hull.len() - 1] as f64 + 1.0;
    assert!(
        (0..=8).all(|step| marks
            .iter()
            .any(|&mark| (mark as f64 - left - (right - left) * f64::from(step) / 8.0).abs() < 1.6)),
        "{marks:?} {left} {right}"
    );
}

#[test]
fn each_overlay_draws_its_marks() {
    let sandbox = Sandbox::with_rig("");
    sandbox.ok("voxel-anim define-socket --name top --part hull --at 5,4,5");
    sandbox.ok("voxel-anim set-voxel --part hull --at 2,9,14 --color '#ff0000'");
    let marks = [
        ("pivots", [30, 34, 42]),
        ("axes", [24, 146, 66]),
        ("sockets", [0, 128, 128]),
        ("parts", [74, 134, 217]),
        ("lints", [255, 0, 220]),
    ];
    for (overlay, _) in marks {
        let (_, pixels) = picture(&sandbox, &format!("--overlay {overlay}"));
        for (other, color) in marks.into_iter().filter(|&(other, _)| (overlay, other) != ("parts", "pivots")) {
            assert_eq!(count(&pixels, |pixel| pixel[..3] == color) > 20, other == overlay, "{other} in {overlay}");
        }
    }
}

#[test]
fn frames_share_one_camera() {
    let sandbox = Sandbox::with_rig("");
    let ((width, height), pixels) = picture(&sandbox, "--filmstrip 4 --view front --size 100");
    assert_eq!((width, height), (400, 100));
    let hull_in =
        |tile: usize| pixels[60 * 400 + tile * 100..][..100].iter().position(|pixel| pixel[0] > 150 && pixel[1] < 25);
    assert!(hull_in(0).is_some() && (1..4).all(|tile| hull_in(tile) == hull_in(0)));

    let (size, pixels) = picture(&sandbox, "--sprites 4x2 --size 32");
    let index = sandbox.json("p.json");
    assert_eq!((size, items(&index["frames"]).len(), &index["image"]), ((64, 128), 8, &json!("p.png")));
    assert_eq!(
        index["frames"][3],
        json!({ "direction": 1, "azimuth": 90.0, "frame": 1, "timeMs": 500.0, "x": 32, "y": 32 })
    );
    assert!(pixels[0][3] == 0 && count(&pixels, |pixel| pixel == RED) > 100);
}

#[test]
fn a_gif_with_too_many_frames_still_lasts_as_long_as_its_clip() {
    let sandbox = Sandbox::with_rig("");
    sandbox.ok("voxel-anim define-animation --name sweep --period-ms 700");
    let answer = sandbox.ask("voxel-anim render --out a.gif --frames 60 --size 32", 0);
    assert!(answer["diagnostics"].to_string().contains("has 35 frames"), "{answer}");
    let bytes = sandbox.bytes("a.gif");
    let frames = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap().into_iter();
    assert_eq!(frames.map(|frame| frame.unwrap().delay).collect::<Vec<_>>(), [2; 35]);
}

#[test]
fn movies_keep_their_length_and_their_black() {
    let sandbox = Sandbox::with_rig("");
    sandbox.ok("voxel-anim replace-color --part hull --from '#ff0000' --to '#000000'");
    sandbox.ok("voxel-anim render --out a.gif --frames 7 --size 64");
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames: Vec<_> =
        options.read_info(&sandbox.bytes("a.gif")[..]).unwrap().into_iter().map(Result::unwrap).collect();
    assert_eq!((frames.len(), frames.iter().map(|frame| frame.delay).sum::<u16>()), (7, 100));
    assert!(
        frames
            .iter()
            .all(|frame| frame.buffer[3] == 0
                && count(frame.buffer.as_chunks().0, |pixel| pixel == [0, 0, 0, 255]) > 200)
    );
    assert!(frames[0].buffer != frames[3].buffer);

    sandbox.ok("voxel-anim render --turntable --frames 5 --size 32 --out a.apng");
    let reader = png::Decoder::new(std::io::Cursor::new(sandbox.bytes("a.apng"))).read_info().unwrap();
    assert_eq!(reader.info().animation_control.map(|control| (control.num_frames, control.num_plays)), Some((5, 0)));
}

#[test]
fn render_prints_the_first_few_warnings() {
    let sandbox = Sandbox::new();
    (0..7).for_each(|n| _ = sandbox.ok(&format!("voxel set-voxel --at 0,{},0 --color '#000000'", 2 * n)));
    let output = sandbox.ok("voxel render");
    assert!(
        output.out.contains("actions.vxs:4: warning [floating-voxels]") && output.out.contains("and 2 more warnings"),
        "{}",
        output.out
    );
    assert_eq!(column(&sandbox.ask("voxel check --strict", 1)["diagnostics"], "line"), [4, 5, 6, 7, 8, 9]);
    sandbox.ok("voxel allow --name floating-voxels");
    sandbox.ok("voxel check --strict");
}

#[test]
fn inspect_traces_a_voxel_and_prints_a_layer() {
    let sandbox = Sandbox::empty();
    let script = "for i in 0..2 {\n  set-voxel at=(i, 0, 9 + i) color=#000001\n}\nmirror plane=x at=2\nreplace-color from=#000001 to=#000002\nset-voxel at=(0, 0, 10) color=#000003";
    sandbox.write("a.vxs", script);
    let voxel = sandbox.ask("vxs inspect a.vxs --at 3,0,9", 0)["at"]["voxels"][0].take();
    assert_eq!(
        (&voxel["part"], &voxel["color"], column(&voxel["statements"], "line")),
        (&json!("model"), &json!("#000002"), vec![&json!(2), &json!(4), &json!(5)])
    );
    assert_eq!(voxel["statements"][0]["trail"][0]["text"], "in the turn where `i` is 0");
    assert_eq!(sandbox.ok("vxs inspect a.vxs --at -1,0,0").out, "(-1, 0, 0) is empty\n");
    assert!(
        sandbox
            .ok("vxs inspect a.vxs --slice y=0")
            .out
            .ends_with("\n     0123\n   9 #..#\n  10 o##.\n# #000002  4 voxels\no #000003  1 voxel\n")
    );
}

const BULB: &str = "vxs 2
define-part floor { fill-box at=(0, 0, 0) size=(16, 1, 16) color=#c0c0c0 }
define-part bulb parent=floor {
  fill-box at=(7, 1, 7) size=(2, 2, 2) color=#404040
  define-joint rise kind=translation axis=y
  define-frame lit {
    fill-box at=(7, 1, 7) size=(2, 2, 2) color=#ff0000
    define-lamp light at=(8, 6, 8)
  }
}
define-animation blink period-ms=1000
";

#[test]
fn a_filmstrip_shows_a_brief_extreme_and_an_event() {
    let sandbox = Sandbox::new();
    let strip = |lines: &str| {
        sandbox.write("rig.vxs", format!("{BULB}with animation=blink {{\n{lines}\n}}"));
        picture(&sandbox, "--filmstrip 4 --size 96 --view front").1
    };
    let flash = strip("show-frame frame=lit t-ms=310\nshow-frame frame=bulb t-ms=330");
    assert!(count(&flash, |[red, green, ..]| red > 150 && green < 50) > 20);
    // A steady rise has no extreme to miss, so only the event can move a moment. A label would not reach the lower half.
    let rising = "add-keys joint=rise keys=[(0, 0), (500, 12), (1s, 0)] interp=linear";
    let [plain, with_event] = ["", "add-event e t-ms=330"].map(|event| strip(&format!("{rising}\n{event}")));
    assert!(plain[plain.len() / 4..] != with_event[plain.len() / 4..]);
}

#[test]
fn a_lamp_in_a_frame_shines_only_while_that_shows() {
    let sandbox = Sandbox::new();
    sandbox.write("rig.vxs", format!("{BULB}show-frame animation=blink frame=lit t-ms=500"));
    let [rest, before, after] = ["", "--time 100", "--time 600"].map(|time| {
        count(&picture(&sandbox, &format!("--night --view top --size 64 {time}")).1, |[_, green, _, alpha]| {
            green > 150 && alpha > 0
        })
    });
    assert!(rest == before && after > before + 500, "{rest} {before} {after}");
    assert!(sandbox.ok("voxel-anim export --out m.glb").err.contains("cannot switch a light"));
    assert_eq!(sandbox.json("rig.json")["extras"]["lamps"][0]["frame"], "lit");
}
