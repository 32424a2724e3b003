//! Insides and damage.

use vxs_ir::PartId;
use vxs_lang::{NoImports, Options};

use super::{assert_faults, cells, finish, model, slice};

/// Two parts that meet at x = 5, cut through by the layer z = 0 once they are moved back.
const BODY: &str = "define-part trunk { fill-box at=(0, 0, 0) size=(5, 7, 9) color=#808080 }
define-part limb parent=trunk { fill-box at=(5, 0, 0) size=(5, 7, 9) color=#808080 }
define-joint bend part=limb axis=z pivot=(5, 3, 4)
define-animation wave period-ms=1s { add-swing joints=[bend] value=1 }
";
const LAYERS: &str = "layer-interior colors=[#00ff00, #ff0000]\n";

fn section(statements: &str) -> String {
    slice(&format!("{BODY}{statements}\ntranslate part=trunk by=(0, 0, -4)\ntranslate part=limb by=(0, 0, -4)"))
}

#[test]
fn layers_go_by_depth_in_the_whole_body_and_leave_each_part_s_surface() {
    assert_eq!(section(LAYERS), "########## #ggg##ggg# #grr##rrg# #grr##rrg# #grr##rrg# #ggg##ggg# ##########");
    let covered = section("layer-interior colors=[#ff0000] skin=2 cover=#0000ff");
    assert_eq!(covered, "########## ####bb#### ##rrbbrr## ##rrbbrr## ##rrbbrr## ####bb#### ##########");
    let bone = section("fill-box at=(-5, 0, 0) size=(20, 4, 9) mode=inside where=depth(3) color=#0000ff");
    assert_eq!(bone, "########## ########## ########## ##bb##bb## ##bb##bb## ########## ##########");
}

#[test]
fn a_wound_shows_the_layers_even_at_a_seam() {
    let wounded = section(&format!("{LAYERS}wound center=(4.5, 6, 4) to=(4.5, 3, 4) r=0.9"));
    assert_eq!(wounded, "####..#### #ggg..ggg# #grr..rrg# #grr..rrg# #grrrrrrg# #ggg##ggg# ##########");
}

#[test]
fn a_severed_piece_leaves_a_raw_stump_and_has_a_rig_of_its_own() {
    let source = format!("{BODY}{LAYERS}sever part=limb");
    let maimed = cells(&model(&source));
    assert_eq!(
        (maimed["limb"].len(), &*maimed["trunk"][&[4, 3, 4]], &*maimed["trunk"][&[4, 6, 4]]),
        (0, "#ff0000", "#808080")
    );
    let mut options = Options::default();
    options.severed = Some("limb".into());
    let piece = finish(vxs_lang::lower("main.vxs", source, &options, &mut NoImports));
    let rig = piece.rig();
    assert_eq!((rig.parts.len(), rig.parts[0].parent.is_none(), rig.joints[0].part), (1, true, Some(PartId::new(0))));
    assert_eq!((piece.count(), &*cells(&piece)["limb"][&[5, 3, 4]], rig.animations.len()), (5 * 7 * 9, "#ff0000", 1));
    assert_faults(&format!("{BODY}sever part=trunk"), &[(5, "out-of-range")]);
}
