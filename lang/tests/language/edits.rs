//! The edits beyond the classic ones, and how statements that the classic tool lacks are written to action logs.

use vxs_ir::PartId;
use vxs_ir::interchange::action_log;
use vxs_lang::{ClassicModel, STATEMENTS};

use super::{assert_same, cells, model, occupied, slice};

const HOOK: &str =
    "stamp at=(0, 0, 0) rows=[\"r..\", \"#..\", \"##g\"] legend=[\"r\", #ff0000, \"g\", #00ff00, \"#\", #808080]\n";

#[test]
fn edits_do_this_to_a_hook() {
    let cases = [
        ("flip-box plane=x", "..r ..# g##"),
        ("flip-box at=(0, 0, 0) size=(3, 1, 1) plane=x", "r.. #.. g##"),
        ("rotate-box rotate=(0, 0, 90deg)", "..g ..# r##"),
        ("repeat-linear by=(4, 0, 0) count=2", "r...r.. #...#.. ##g.##g"),
        ("repeat-radial center=(2.5, 2.5, 0) axis=z count=2", "...g## .....# .....r r..... #..... ##g..."),
        ("grow color=#0000ff", "b... rb.. #bb. ##gb"),
        ("flood-fill at=(0, 0, 0) color=#0000ff", "r.. b.. bbg"),
        ("flood-fill at=(2, 2, 0) color=#0000ff", "rbb #bb ##g"),
        ("set-voxel at=(4, 2, 0) color=#808080\nremove-strays", "r.. #.. ##g"),
        ("scatter count=99 color=#0000ff", "b.. r.. #bb ##g"),
    ];
    cases.iter().for_each(|(edit, art)| assert_eq!(slice(&format!("{HOOK}{edit}")), *art, "{edit}"));
}

#[test]
fn growing_shrinking_and_smoothing_a_cube() {
    let cube = "fill-box at=(10, 10, 10) size=(20, 20, 20) color=#808080\n";
    assert_same(&format!("{cube}grow layers=3 square=true"), "fill-box at=(7, 7, 7) size=(26, 26, 26) color=#808080");
    assert_same(&format!("{cube}shrink layers=4"), "fill-box at=(14, 14, 14) size=(12, 12, 12) color=#808080");
    // An edge cell has 12 of the 27 around it, a face cell 18, and the dent 17.
    let edges = "stroke-box at=(10, 10, 10) size=(20, 20, 20) mode=carve";
    assert_same(&format!("{cube}clear-voxel at=(20, 29, 20)\nsmooth"), &format!("{cube}{edges}"));
    let turned = model(&format!("{cube}rotate-box rotate=(0.4, 0.5, 0)")).count();
    assert!((7900..8100).contains(&turned), "{turned}");
}

#[test]
fn scattering_is_seeded_spaced_and_on_the_surface() {
    let floor = "fill-box at=(0, 0, 0) size=(40, 1, 40) color=#808080\n";
    let marks = |rest: &str| -> Vec<_> {
        occupied(&format!("{floor}scatter count=20 spacing=4 {rest}")).into_iter().filter(|cell| cell[1] > 0).collect()
    };
    let one = marks("seed=1 color=#ff0000");
    assert!(one.len() == 20 && one != marks("seed=2 color=#ff0000") && one.iter().all(|cell| cell[1] == 1));
    assert!(one.iter().all(|a| one.iter().all(|b| a == b || (a[0] - b[0]).pow(2) + (a[2] - b[2]).pow(2) >= 16)));
    assert_eq!(marks("seed=1 { set-voxel at=(0, 0, 0) color=#ff0000 }"), one);
}

#[test]
fn every_operation_replays_from_its_action_log() {
    let start = "volume size=(24, 24, 24)
define-material wall style=brick color=#56684a
define-material shiny color=#56684a metal=true
fill-sphere center=(4, 3, 4) r=4 color=wall
fill-box at=(0, 0, 5) size=(6, 2, 6) color=shiny
fill-box at=(5, 0, 0) size=(3, 4, 8) color=#56684a
set-voxel at=(20, 20, 20) color=#000000\n";
    for spec in STATEMENTS.iter().filter(|spec| spec.sculpts()) {
        let extras = ["", " hollow=1 mode=under rotate=(0.2, 0.3, 0)", " mode=keep", " mode=paint where=surface"];
        for extra in &extras[..if spec.split_fields().1.is_empty() { 1 } else { extras.len() }] {
            let written = model(&format!("{start}{}{extra}", spec.example));
            let logs = vec![(None, action_log::entries(written.program(), PartId::new(0), 0).unwrap())];
            let replayed = model(&ClassicModel { size: Some([24; 3]), logs, ..ClassicModel::default() }.to_script());
            assert!(cells(&written) == cells(&replayed), "{}{extra}", spec.example);
        }
    }
}
