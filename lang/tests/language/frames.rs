//! Tables of keys, flipbooks, and what follows a clip.

use vxs_ir::Player;
use vxs_ir::interchange::rig_json::RigFile;

use super::model;

const TORCH: &str = "define-part torch { fill-box at=(3, 0, 3) size=(2, 10, 2) color=#7a4a2b }
define-part flame parent=torch { fill-box at=(2, 8, 2) size=(4, 5, 4) color=#ee8a2b }
define-joint sway part=flame axes=xz
define-animation burn period-ms=400
";

#[test]
fn a_table_gives_the_keys_that_single_statements_do() {
    let keys = |lines: &str| {
        let model = model(&format!("{TORCH}with animation=burn interp=linear {{\n{lines}\n}}"));
        let tracks = model.rig().animations[0].tracks.iter();
        Vec::from_iter(
            tracks.flat_map(|track| track.keys.iter().map(|key| (track.joint, key.time_ms, key.value, key.interp))),
        )
    };
    let single = "add-keyframe joint=sway_x t-ms=0 value=0\nadd-keyframe joint=sway_x t-ms=250 value=30deg";
    assert_eq!(keys("add-keys joint=sway_x keys=[(0, 0), (250ms, 30deg)]"), keys(single));
    assert_eq!(
        keys("add-keys joint=sway keys=[[0.1s, (1, 0, 2)]]"),
        keys("add-keyframe joint=sway t-ms=100 value=(1, 0, 2)")
    );
}

#[test]
fn a_frame_starts_as_a_copy_and_is_carved_by_itself() {
    let model = model(&format!(
        "{TORCH}define-frame tall from=flame {{ fill-box at=(2, 13, 2) size=(4, 3, 4) color=#f6cf4a }}
        define-frame hollow from=tall\ncarve-part part=hollow source=[torch]"
    ));
    // The torch reaches two layers into the flame.
    assert_eq!(
        [&model.grids()[1], &model.frames()[0], &model.frames()[1]].map(|grid| grid.count()),
        [80, 128, 128 - 8]
    );
}

#[test]
fn a_cycle_fills_the_period_once_or_over_and_over() {
    let flips = |fields: &str| {
        let model = model(&format!(
            "{TORCH}define-frame tall from=flame\ncycle-frames animation=burn frames=[tall, flame] {fields}"
        ));
        Vec::from_iter(model.rig().animations[0].flips.iter().map(|flip| (flip.time_ms, flip.frame)))
    };
    assert_eq!(flips(""), [(0, Some(0)), (200, None)]);
    assert_eq!(flips("frame-ms=150"), [(0, Some(0)), (150, None), (300, Some(0))]);
}

#[test]
fn a_player_plays_on_into_what_follows() {
    let model = model(&format!(
        "{TORCH}define-animation light period-ms=100 then=flare {{ add-event spark t-ms=100 }}
        define-animation flare period-ms=50 then=burn\nadd-event crackle animation=burn t-ms=0"
    ));
    let mut player = Player::new(model.rig());
    player.play(model.rig().animation("light").unwrap(), 0.0);
    assert!(player.advance(60.0).is_empty());
    assert_eq!(Vec::from_iter(player.advance(120.0).iter().map(|event| &event.name)), ["spark", "crackle"]);
    assert_eq!(player.current().map(|(clip, time)| (clip.name.as_str(), time)), Some(("burn", 30.0)));
    let file = serde_json::from_str::<serde_json::Value>(&RigFile::from_rig(model.rig()).to_json()).unwrap();
    assert!(file["animations"][1]["extras"]["then"] == "flare" && file["animations"][1]["looping"] == false, "{file}");
}
