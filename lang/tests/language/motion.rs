//! Generated motion, and playing and baking it.

use std::f64::consts::{PI, TAU};

use serde_json::{Value, json};
use vxs_ir::bake::{Baker, Baking, PoseCache};
use vxs_ir::interchange::rig_json::RigFile;
use vxs_ir::{DVec3, Model, PartId, Player};
use vxs_lang::ClassicModel;

use super::{assert_faults, lower, model};

pub(super) const LEGS: &str = "define-part hull { fill-box at=(0, 12, 4) size=(8, 7, 7) color=#56684a }
symmetric plane=x at=4 {
  with axis=x color=#56684a {
    define-part thigh_l parent=hull pivot=(7, 12, 8) {
      fill-box at=(6, 7, 7) size=(2, 6, 2)
      define-joint hip_l
      define-part shin_l pivot=(7, 7, 8) {
        fill-box at=(6, 2, 7) size=(2, 6, 2)
        define-joint knee_l
        define-part foot_l pivot=(7, 2, 8) {
          fill-box at=(6, 0, 7) size=(2, 2, 4)
          define-joint ankle_l
        }
      }
    }
  }
}
define-joint yaw part=hull axis=y pivot=(4, 0, 8)
define-animation sweep period-ms=1000
";

fn rigged(statements: &str) -> Model {
    model(&format!("{LEGS}{statements}"))
}

fn value(model: &Model, joint: &str, time: f64) -> f64 {
    let rig = model.rig();
    let index = rig.joints.iter().position(|known| known.name == joint).expect(joint);
    rig.joints[index].clamp(rig.values_at(&rig.animations[0], time)[index])
}

fn rig_json(model: &Model) -> Value {
    serde_json::from_str(&RigFile::from_rig(model.rig()).to_json()).expect("JSON")
}

#[test]
fn a_gait_plants_level_feet_at_one_speed_within_the_ranges() {
    let backward_knees = "symmetric plane=x at=4 { define-joint knee_l part=shin_l axis=x min=0 max=2 }\n";
    let nodding =
        "define-joint nod part=hull axis=x pivot=(4, 12, 8)\nadd-swing animation=sweep joints=[nod] value=8deg\n";
    for (before, knee_sign) in [("", -1.0), (backward_knees, 1.0), (nodding, -1.0)] {
        let model = rigged(&format!("{before}add-gait animation=sweep feet=[foot_r, foot_l] stride=6 duty=60%"));
        let rig = model.rig();
        let foot = model.rig().part("foot_l").unwrap();
        for time in (0..=600).step_by(7).map(f64::from) {
            let pose = rig.pose_at(&rig.animations[0], time)[foot];
            for heel_and_toe in [DVec3::new(7.0, 0.0, 7.0), DVec3::new(7.0, 0.0, 11.0)] {
                assert!(
                    pose.transform_point3(heel_and_toe).distance(heel_and_toe + DVec3::Z * (3.0 - time / 100.0)) < 0.1,
                    "{time}"
                );
            }
            assert!(value(&model, "knee_l", time) * knee_sign > 0.0);
        }
        assert!(value(&model, "hull_bob", 300.0) > value(&model, "hull_bob", 50.0) + 0.2);
        assert!(vxs_ir::lint::run(&model).is_empty());
        let footfall = |time, part| json!({ "name": "footfall", "tMs": time, "part": part });
        let extras = json!({ "groundSpeed": 10.0, "events": [footfall(0, "foot_l"), footfall(500, "foot_r")] });
        assert_eq!(rig_json(&model)["animations"][0]["extras"], extras);
    }
}

#[test]
fn a_foot_that_cannot_reach_says_by_how_much() {
    let lowered = lower(&format!("{LEGS}add-gait animation=sweep feet=[foot_l, foot_r] stride=20 bob=0 crouch=0"));
    let [error] = &lowered.diagnostics[..] else { panic!("{:?}", lowered.diagnostics) };
    // The ankle would be 10 down and 10 along from the hip, and the leg is 10 long.
    let short: f64 = error.message.split("falls ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!((short - (200f64.sqrt() - 10.0)).abs() < 0.3, "{}", error.message);
    assert_eq!((error.code, lowered.sources.locate(error.span.unwrap()).line), ("out-of-reach", 20));
    for fields in ["feet=[foot_l, foot_r] pattern=trot", "feet=[foot_l, foot_l]", "feet=[foot_l, foot_r] phases=[0]"] {
        assert_faults(&format!("{LEGS}add-gait animation=sweep stride=4 {fields}"), &[(20, "bad-gait")]);
    }
}

#[test]
fn swings_are_sines_that_lag_and_replace_earlier_keys() {
    let model = rigged(
        "add-keyframe animation=sweep joint=hip_l t-ms=10 value=2
add-swing animation=sweep joints=[hip_l, knee_l] value=0.5 around=0.1 cycles=2 lag=15% growth=2
add-spin animation=sweep joints=[yaw] turns=-2",
    );
    for time in (0..1000).step_by(13).map(f64::from) {
        assert!((value(&model, "hip_l", time) - 0.1 - 0.5 * (TAU * time / 500.0).sin()).abs() < 0.002);
        assert!((value(&model, "knee_l", time) - 0.1 - (TAU * (time / 500.0 - 0.15)).sin()).abs() < 0.004);
        assert!((value(&model, "yaw", time) + 2.0 * TAU * time / 1000.0).abs() < 1e-9);
    }
}

#[test]
fn poses_mirror_and_leave_other_joints_at_rest() {
    let model = rigged(
        "define-pose kick {\npose-joint joint=hip_l value=1\npose-joint joint=yaw value=0.5\n}
with animation=sweep pose=kick interp=step {\nadd-pose t-ms=0\nadd-pose t-ms=500 mirror=true weight=50%\n}",
    );
    let values = |time| ["hip_l", "hip_r", "yaw"].map(|joint| value(&model, joint, time));
    assert_eq!([values(499.0), values(500.0)], [[1.0, 0.0, 0.5], [0.0, 0.5, -0.25]]);
}

#[test]
fn catmull_rom_is_the_textbook_spline_and_classic_clients_get_the_same() {
    let points = [0.0, 1.0, 0.2, -0.7];
    let keys = points.iter().enumerate().map(|(i, value)| format!("add-keyframe t-ms={} value={value}\n", 250 * i));
    let written =
        rigged(&format!("with animation=sweep joint=yaw interp=catmull-rom {{\n{}}}", keys.collect::<String>()));
    let text = RigFile::from_rig(written.rig()).to_json();
    let classic = model(&ClassicModel { rig: RigFile::parse(&text).unwrap(), ..Default::default() }.to_script());
    assert!(!text.contains("catmull"));
    for time in (0..1000usize).step_by(17) {
        let [a, b, c, d] = [3, 4, 5, 6].map(|i| points[(time / 250 + i) % 4]);
        let t = (time % 250) as f64 / 250.0;
        let expected = b + t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a))) / 2.0;
        assert!(
            [&written, &classic].iter().all(|model| (value(model, "yaw", time as f64) - expected).abs() < 1e-9),
            "{time}"
        );
    }
}

#[test]
fn a_scale_joint_poses_and_stays_out_of_classic_lists() {
    let model = rigged(
        "define-joint puff part=hull kind=scale pivot=(4, 0, 8)\nadd-keyframe animation=sweep joint=puff t-ms=0 value=150%",
    );
    let pose = model.rig().pose_at(&model.rig().animations[0], 0.0);
    assert_eq!(pose[1].transform_point3(DVec3::new(6.0, 2.0, 10.0)), DVec3::new(7.0, 3.0, 11.0));
    let file = rig_json(&model);
    assert!(!file["joints"].to_string().contains("puff") && file["animations"][0]["tracks"] == json!([]));
    assert_eq!(
        (&file["extras"]["scaleJoints"][0]["after"], &file["extras"]["scaleJoints"][0]["max"]),
        (&json!("yaw"), &json!(1.5))
    );
    assert_eq!(file["animations"][0]["extras"]["scaleTracks"][0]["joint"], "puff");
}

#[test]
fn drivers_are_data_and_clips() {
    let wheel = model(
        "define-part wheel pivot=(1, 4, 4) { fill-cylinder center=(0, 3.5, 3.5) r=4 height=2 axis=x color=#222222 }
define-joint axle part=wheel axis=x\ndefine-animation roll period-ms=1000 { drive-roll joints=[axle] }",
    );
    // A wheel that rolls leaves the point below its axle where it was.
    let roll = &wheel.rig().animations[0];
    let rolled = 0.01;
    let contact =
        wheel.rig().pose_at(roll, roll.driven_time_ms(rolled).unwrap())[0].transform_point3(DVec3::new(1.0, 0.0, 4.0));
    assert!((contact.z + rolled - 4.0).abs() < 1e-6);
    let door = rigged("drive-open animation=sweep joint=yaw value=1.5 near=10 far=30");
    assert_eq!(
        [40.0, 25.0, 5.0].map(|gap| door.rig().animations[0].driven_time_ms(gap)),
        [0.0, 250.0, 1000.0].map(Some)
    );
    assert_eq!(
        rig_json(&door)["animations"][0]["extras"]["driver"],
        json!({ "kind": "open", "position": [4.0, 0.0, 8.0], "near": 10.0, "far": 30.0 })
    );
    let walker = rigged("with animation=sweep {\ndrive-stride\nadd-gait feet=[foot_l, foot_r] stride=6\n}");
    assert_eq!(rig_json(&walker)["animations"][0]["extras"]["driver"]["distance"], 10.0);
    assert_faults(&format!("{LEGS}drive-roll animation=sweep joints=[yaw]"), &[(20, "unsuitable-joint")]);
}

#[test]
fn a_player_fades_and_meets_each_event_once() {
    let model = rigged(
        "add-event start animation=sweep t-ms=0\nadd-event end animation=sweep t-ms=1000
add-keyframe animation=sweep joint=hip_l t-ms=0 value=1\nadd-keyframe animation=sweep joint=yaw t-ms=0 value=350deg
define-animation still period-ms=100 loop=false { add-event once t-ms=100 }",
    );
    let rig = model.rig();
    let mut player = Player::new(model.rig());
    let advance = |player: &mut Player, time| {
        player.advance(time).iter().map(|event| event.name.clone()).collect::<Vec<_>>().join(" ")
    };
    player.play(&rig.animations[0], 0.0);
    assert_eq!([400.0, 600.0, 1500.0].map(|time| advance(&mut player, time)), ["start", "", "end start end start"]);
    player.play(&rig.animations[1], 400.0);
    assert_eq!([100.0, 100.0].map(|time| advance(&mut player, time)), ["", "once"]);
    let values = player.values();
    assert!(values[0] == 0.5 && (values[6].rem_euclid(TAU).to_degrees() - 355.0).abs() < 1e-9, "{values:?}");
    player.play(&rig.animations[0], 100.0);
    assert_eq!((player.values()[0], advance(&mut player, 100.0), player.values()[0]), (0.5, "start".into(), 1.0));
}

#[test]
fn baking_keeps_the_rest_pose_turns_exactly_and_opens_no_holes() {
    let model =
        model("fill-box at=(0, 0, 0) size=(20, 6, 12) color=#808080\nline from=(20, 0, 0) to=(33, 0, 0) color=#ff0000");
    let bake = |heading| Baker::new(&model).unwrap().bake(&[], heading).unwrap();
    assert_eq!((bake(0.0).origin, bake(0.0).grid.voxels()), ([0; 3], model.grids()[0].voxels()));
    assert_eq!(
        (bake(PI / 2.0).grid.count(), bake(PI / 2.0).grid.bounds().unwrap().size()),
        (model.count(), [12, 6, 34])
    );
    let turned = bake(0.7).grid;
    let is_hole = |&[x, y, z]: &[i64; 3]| {
        turned.get([x, y, z]).is_none()
            && [[1, 0], [-1, 0], [0, 1], [0, -1]].iter().all(|[dx, dz]| turned.get([x + dx, y, z + dz]).is_some())
    };
    assert!(
        turned.count().abs_diff(model.count()) < 45 && !turned.bounds().unwrap().cells().any(|cell| is_hole(&cell))
    );
}

#[test]
fn baked_animations_have_twelve_frames_a_second_and_the_cache_keeps_to_its_budget() {
    let model = rigged("add-spin animation=sweep joints=[yaw]");
    let baked = model.baked(&Baking::default()).unwrap();
    assert_eq!(
        (baked.grids().len(), baked.frames().len(), baked.rig().animations[0].frame_at(PartId::new(0), 1260.0)),
        (1, 12, Some(3))
    );
    let mut cache = PoseCache::new(&model, 12, 8, 12_000).unwrap();
    let first = cache.get("sweep", 10.0, 0.1).unwrap();
    assert!(std::sync::Arc::ptr_eq(&first, &cache.get("sweep", 1070.0, TAU - 0.1).unwrap()));
    for step in 1..40 {
        cache.get("sweep", 90.0 * f64::from(step), f64::from(step)).unwrap();
        assert!((1..=12_000).contains(&cache.bytes()));
    }
    assert!(!std::sync::Arc::ptr_eq(&first, &cache.get("sweep", 10.0, 0.1).unwrap()));
}
