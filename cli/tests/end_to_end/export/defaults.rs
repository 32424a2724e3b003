//! What the plain export gives.

use std::collections::BTreeSet;

use serde_json::json;

use super::{Glb, export_as_typed, extras};

const LIMBS: &str = "define-part body {
  fill-box at=(4, 8, 4) size=(8, 8, 4) color=#3563a8
  define-part arm pivot=(13, 15, 6) { fill-box at=(12, 8, 5) size=(2, 8, 2) color=#d9a066 }
  define-part leg pivot=(8, 8, 6) { fill-box at=(6, 0, 5) size=(4, 8, 2) color=#3d4450 }
  define-part hat pivot=(8, 16, 6) { fill-box at=(6, 16, 5) size=(4, 1, 2) color=#3d4450 }
}
for part in [\"arm\", \"leg\", \"hat\"] { define-joint \"{part}_x\" part=(part) axis=x rest=0.25 }
define-animation wave period-ms=1000 { add-swing joints=[arm_x] value=30deg }
define-animation walk period-ms=1000 { add-swing joints=[leg_x] value=30deg }
define-animation tip period-ms=1000 { add-swing joints=[hat_x] value=30deg }
";

/// For each clip, its layer and the limbs that it keys.
fn keyed(glb: &Glb) -> Vec<String> {
    let limbs = |clip: gltf::Animation| {
        let limbs = BTreeSet::from_iter(clip.channels().map(|own| &own.target().node().name().unwrap()[..3]));
        format!("{}: {}", extras(clip.extras())["layer"].as_str().unwrap(), Vec::from_iter(limbs).join(" "))
    };
    glb.0.animations().map(limbs).collect()
}

#[test]
fn a_clip_keys_all_that_its_layer_moves_and_no_more() {
    let dance = "define-animation dance period-ms=1000 { add-swing joints=[arm_x, leg_x] value=9deg }\n";
    let named = "define-animation wave period-ms=1000 layer=up\ndefine-animation tip period-ms=1000 layer=up\n";
    for flags in ["", "--skin", "--nodes parts", "--for three", "--for godot", "--for three --nodes joints"] {
        let layers = |more: &str| keyed(&export_as_typed(&format!("{LIMBS}{more}"), flags).0);
        assert_eq!(layers(""), ["wave: arm", "walk: leg", "tip: hat"], "{flags}");
        assert_eq!(layers(dance), ["wave: arm leg", "wave: arm leg", "tip: hat", "wave: arm leg"], "{flags}");
        assert_eq!(
            layers(&format!("{dance}{named}")),
            ["up: arm hat", "walk: arm leg", "up: arm hat", "walk: arm leg"]
        );
    }
    // What a clip keys only for its layer's sake, it holds at rest.
    let glb = export_as_typed(&format!("{LIMBS}{dance}"), "").0;
    let leg = glb.node("leg_x").index();
    assert!(glb.locals(Some(("wave", 0.3)))[leg].1.angle_between(glb.locals(None)[leg].1) < 1e-3);
}

#[test]
fn the_layout_is_a_flag() {
    let has_joints = |flags| export_as_typed(LIMBS, flags).0.0.nodes().any(|node| node.name() == Some("arm_x"));
    assert_eq!(
        ["", "--nodes parts", "--for bevy", "--for bevy --nodes joints"].map(has_joints),
        [true, false, false, true]
    );
}

#[test]
fn it_is_in_metres_and_stands_on_its_origin() {
    let block = |at: &str| format!("fill-box at={at} size=(16, 32, 8) color=#808080\n");
    for (script, bounds) in [
        (block("(0, 0, 0)"), [[-0.5, 0.0, -0.25], [0.5, 2.0, 0.25]]),
        (format!("volume size=(32, 32, 32)\n{}", block("(0, 0, 0)")), [[-1.0, 0.0, -1.0], [0.0, 2.0, -0.5]]),
        (block("(-4, 0, 0)"), [[-0.25, 0.0, 0.0], [0.75, 2.0, 0.5]]),
        (block("(-4, 0, 0)") + "set-origin at=(4, 16, 0)", [[-0.5, -1.0, 0.0], [0.5, 1.0, 0.5]]),
    ] {
        for flags in ["", "--for three", "--bake"] {
            assert_eq!(export_as_typed(&script, flags).0.bounds(), bounds, "{script} {flags}");
        }
    }
    let sandbox = export_as_typed(&block("(0, 0, 0)"), "").1;
    assert!(sandbox.ok("vxs export m.vxs --out m.obj").out.contains("1 × 2 × 0.5 m"));
    let size = |flags: &str| sandbox.ask(&format!("vxs export m.vxs --out m.stl {flags}"), 0)["size"].take();
    assert_eq!([size(""), size("--up y")], [json!([16.0, 8.0, 32.0]), json!([16.0, 32.0, 8.0])]);
}

#[test]
fn only_an_avatar_is_rescaled() {
    let height = |size: &str, out: &str| {
        let sandbox = export_as_typed(&format!("import \"std/human\"\nuse human.human {size}"), "").1;
        sandbox.ask(&format!("vxs export m.vxs --out {out}"), 0)["size"][1].as_f64().unwrap()
    };
    let heights =
        [("", "m.glb"), ("size=48", "m.glb --for unity"), ("size=48", "m.vrm")].map(|(size, out)| height(size, out));
    assert_eq!(heights, [1.75, 3.0, 1.75]);
}
