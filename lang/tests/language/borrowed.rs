//! Clips that are borrowed from another skeleton.

use std::f64::consts::{PI, TAU};

use serde_json::{Value, json};
use vxs_ir::{DAffine3, DVec3, Model};
use vxs_lang::Lowered;

use super::{faults, finish, lower_with};

/// The walker's thigh and shin, and how far it goes in its one second, in metres.
pub(super) const BONES: [f64; 2] = [0.5, 0.4];
pub(super) const STRIDE: f64 = 0.8;
const STEPS: usize = 60;

/// A glTF humanoid in a T-pose with Mixamo's names. In `walk` its arms hang down and swing, its tail wags, and its left
/// foot is planted for the first 600 ms. With `travels` its hips go forward, and otherwise it walks on the spot.
fn walker(travels: bool, heading: f64) -> String {
    let mut nodes = vec![
        json!({ "name": "Armature", "rotation": [0.0, (heading / 2.0).sin(), 0.0, (heading / 2.0).cos()], "children": [1] }),
        json!({ "name": "mixamorig:Hips", "translation": [0, 1, 0], "children": [2, 4, 5, 8] }),
        json!({ "name": "mixamorig:Spine", "translation": [0, 0.1, 0], "children": [3, 11, 14] }),
        json!({ "name": "mixamorig:Head", "translation": [0, 0.5, 0] }),
        json!({ "name": "Appendage", "translation": [0, 0, -0.1] }),
    ];
    let mut chain = |side: &str, bones: [(&str, [f64; 3]); 3]| {
        for (nth, (name, translation)) in bones.into_iter().enumerate() {
            let children = Vec::from_iter((nth < 2).then_some(nodes.len() + 1));
            nodes.push(
                json!({ "name": format!("mixamorig:{side}{name}"), "translation": translation, "children": children }),
            );
        }
    };
    for (side, x) in [("Left", 0.1), ("Right", -0.1)] {
        chain(side, [("UpLeg", [x, 0.0, 0.0]), ("Leg", [0.0, -BONES[0], 0.0]), ("Foot", [0.0, -BONES[1], 0.0])]);
    }
    for (side, x) in [("Left", 0.25), ("Right", -0.25)] {
        chain(side, [("Arm", [x, 0.4, 0.0]), ("ForeArm", [x, 0.0, 0.0]), ("Hand", [x, 0.0, 0.0])]);
    }
    let times = || (0..=STEPS).map(|step| step as f64 / STEPS as f64);
    let about = |axis: DVec3, angle: f64| (axis * (angle / 2.0).sin()).extend((angle / 2.0).cos()).to_array();
    let hips = times().flat_map(|time| [0.0, 0.92, if travels { STRIDE * time } else { 0.0 }]);
    let mut tracks: Vec<(usize, Vec<f64>)> = vec![(1, hips.collect())];
    tracks.push((4, times().flat_map(|time| about(DVec3::Y, 0.5 * (TAU * time).sin())).collect()));
    for (leg, arm, phase, side) in [(5, 11, 0.0, -1.0), (8, 14, 0.5, 1.0)] {
        for nth in 0..3 {
            tracks.push((
                leg + nth,
                times().flat_map(|time| about(DVec3::X, leg_angles((time + phase) % 1.0)[nth])).collect(),
            ));
        }
        // A turn about x after a quarter turn about z.
        let hanging = |time: f64| {
            let [x, _, _, w] = about(DVec3::X, 0.5 * (TAU * (time + phase)).cos());
            let [_, _, z, c] = about(DVec3::Z, side * PI / 2.0);
            [x * c, -x * z, w * z, w * c]
        };
        tracks.push((arm, times().flat_map(hanging).collect()));
    }
    file(&nodes, times().collect(), tracks)
}

/// The hip's, the knee's and the ankle's turns about x, by the law of cosines.
pub(super) fn leg_angles(phase: f64) -> [f64; 3] {
    let swing = ((phase - 0.6) / 0.4).max(0.0);
    let forward = STRIDE * (0.3 - phase + swing * swing * (3.0 - 2.0 * swing));
    let down = 0.82 - 0.15 * (PI * swing).sin();
    let reach = forward.hypot(down);
    let [thigh, shin] = BONES;
    let hip = -forward.atan2(down) - ((thigh * thigh + reach * reach - shin * shin) / (2.0 * thigh * reach)).acos();
    let knee = PI - ((thigh * thigh + shin * shin - reach * reach) / (2.0 * thigh * shin)).acos();
    [hip, knee, -hip - knee]
}

/// A track with three numbers for each time is a translation, and any other a rotation.
pub(super) fn file(nodes: &[Value], times: Vec<f64>, tracks: Vec<(usize, Vec<f64>)>) -> String {
    let lists: Vec<_> = [&times].into_iter().chain(tracks.iter().map(|(_, values)| values)).collect();
    let uri = |list: &[f64]| {
        list.iter()
            .flat_map(|&value| (value as f32).to_le_bytes())
            .map(|byte| format!("%{byte:02x}"))
            .collect::<String>()
    };
    let each = |make: &dyn Fn(usize, &[f64]) -> Value| {
        Vec::from_iter(lists.iter().enumerate().map(|(nth, list)| make(nth, list)))
    };
    let shape = |nth: usize| ["SCALAR", "", "VEC3", "VEC4"][lists[nth].len() / times.len() - 1];
    let channel = |(nth, (node, _)): (usize, &(usize, _))| json!({ "sampler": nth, "target": { "node": node, "path": if shape(nth + 1) == "VEC3" { "translation" } else { "rotation" } } });
    json!({
        "asset": { "version": "2.0" }, "nodes": nodes,
        "buffers": each(&|_, list| json!({ "byteLength": 4 * list.len(), "uri": format!("data:,{}", uri(list)) })),
        "bufferViews": each(&|nth, list| json!({ "buffer": nth, "byteLength": 4 * list.len() })),
        "accessors": each(&|nth, _| json!({ "bufferView": nth, "componentType": 5126, "count": times.len(), "type": shape(nth) })),
        "animations": [{
            "name": "walk", "channels": Vec::from_iter(tracks.iter().enumerate().map(channel)),
            "samplers": each(&|nth, _| json!({ "input": 0, "output": nth }))[1..],
        }],
    })
    .to_string()
}

/// A figure with its arms down. Its legs are 18 long, so a metre is 20 voxels, but its thighs are the shorter half.
pub(super) const FIGURE: &str = "define-part pelvis pivot=(10, 20, 10) {
  fill-box at=(6, 20, 8) size=(8, 3, 4) color=#808080
  define-part torso pivot=(10, 23, 10) {
    fill-box at=(6, 23, 8) size=(8, 8, 4) color=#808080
    define-part head pivot=(10, 31, 10) { fill-box at=(8, 31, 8) size=(4, 4, 4) color=#808080 }
  }
}
symmetric plane=x at=10 {
  define-part thigh_l parent=pelvis pivot=(12, 20, 10) {
    fill-box at=(11, 13, 9) size=(2, 7, 2) color=#808080
    define-joint hip_l axes=xz
    define-part shin_l pivot=(12, 13, 10) {
      fill-box at=(11, 2, 9) size=(2, 11, 2) color=#808080
      define-joint knee_l axis=x
      define-part foot_l pivot=(12, 2, 10) {
        fill-box at=(11, 0, 9) size=(2, 2, 5) color=#808080
        define-joint ankle_l axis=x
      }
    }
  }
  define-part arm_l parent=torso pivot=(15, 30, 10) {
    fill-box at=(14, 20, 9) size=(2, 11, 2) color=#808080
    define-joint shoulder_l axes=xz
  }
}
";

const BORROW: &str = "add-clip animation=a path=\"w.gltf\" clip=\"walk\"";

pub(super) fn borrowing(source: &str, file: &str) -> Lowered {
    lower_with(source, &[("w.gltf", file)], &[])
}

fn matrix(model: &Model, part: &str, time_ms: f64) -> DAffine3 {
    let rig = model.rig();
    rig.pose_at(&rig.animations[0], time_ms)[rig.part(part).expect("a part")]
}

/// How far a point of a part strays from ground that passes at a speed, while the walker's left foot is planted.
fn slip(model: &Model, part: &str, point: DVec3, speed: f64) -> f64 {
    let at = |time: f64| matrix(model, part, time).transform_point3(point) + DVec3::Z * speed * time / 1000.0;
    (0..=80).map(|step| at(20.0 + 7.0 * f64::from(step)).distance(at(300.0))).fold(0.0, f64::max)
}

#[test]
fn a_walk_keeps_its_feet_planted_on_legs_of_other_lengths() {
    for (travels, heading) in [(true, 0.0), (false, 0.0), (true, PI), (false, -PI / 2.0)] {
        let model = finish(borrowing(&format!("{FIGURE}{BORROW}"), &walker(travels, heading)));
        let clip = &model.rig().animations[0];
        let travel = clip.travel.expect("a ground speed");
        assert!(clip.period_ms == 1000 && clip.playback.looping && travel.direction == DVec3::Z, "{travel:?}");
        assert!((travel.ground_speed - 20.0 * STRIDE).abs() < 0.2, "{travel:?}");
        let toe = DVec3::new(12.0, 0.0, 14.0);
        assert!(
            slip(&model, "foot_l", toe, travel.ground_speed) < 0.15,
            "{}",
            slip(&model, "foot_l", toe, travel.ground_speed)
        );
        let height = |time| matrix(&model, "foot_l", time).transform_point3(toe).y;
        assert!(height(300.0).abs() < 0.1 && (height(800.0) - 20.0 * 0.15).abs() < 0.15, "{}", height(800.0));
    }
}

#[test]
fn the_lints_judge_the_script_s_keys_and_not_the_file_s() {
    let codes = |more: &str| {
        let model = finish(borrowing(
            &format!("{FIGURE}define-animation a period-ms=1s\n{BORROW} in-place=false\n{more}"),
            &walker(true, 0.0),
        ));
        Vec::from_iter(vxs_ir::lint::run(&model).iter().map(|finding| finding.diagnostic.code))
    };
    // The root travels in a loop, which `root-drift` would report of the script's own keys.
    assert_eq!(codes(""), [""; 0]);
    let own = codes("define-joint nod part=head axis=x max=1\nadd-keyframe animation=a joint=nod t-ms=0 value=2");
    assert!(own.contains(&"key-out-of-range") && !own.contains(&"root-drift"), "{own:?}");
}

#[test]
fn arms_that_rest_hanging_follow_arms_that_rest_in_a_t_pose() {
    // The second figure has its `l` on the other side, and so does the mirror image.
    for figure in [FIGURE.to_owned(), FIGURE.replace("_l", "_r")] {
        let model = finish(borrowing(&format!("{figure}{BORROW}"), &walker(true, 0.0)));
        for time in [0.0, 130.0, 500.0, 777.0] {
            let swing = 0.5 * (TAU * time / 1000.0).cos();
            let way = matrix(&model, "arm_l", time).transform_vector3(DVec3::NEG_Y);
            assert!(way.angle_between(DVec3::new(0.0, -swing.cos(), -swing.sin())) < 0.02, "{way} at {time}");
        }
    }
}

#[test]
fn the_root_s_travel_can_stay_in() {
    let model = finish(borrowing(&format!("{FIGURE}{BORROW} in-place=false"), &walker(true, 0.0)));
    assert!(model.rig().animations[0].travel.is_none());
    assert!((matrix(&model, "pelvis", 750.0).translation.z - 0.75 * 20.0 * STRIDE).abs() < 0.1);
    assert!(slip(&model, "foot_l", DVec3::new(12.0, 0.0, 14.0), 0.0) < 0.15);
}

#[test]
fn a_defined_animation_keeps_its_period_and_gets_a_speed_to_suit() {
    let model = finish(borrowing(&format!("{FIGURE}define-animation a period-ms=2s\n{BORROW}"), &walker(true, 0.0)));
    assert!((model.rig().animations[0].travel.unwrap().ground_speed - 10.0 * STRIDE).abs() < 0.1);
}

#[test]
fn legs_of_one_piece_get_the_nearest_pose() {
    let figure = "allow unmatched-bone
        define-part body pivot=(10, 18, 10) { fill-box at=(6, 18, 8) size=(8, 8, 4) color=#808080 }
        symmetric plane=x at=10 {
          define-part leg_l parent=body pivot=(12, 18, 10) {
            fill-box at=(11, 0, 9) size=(2, 18, 2) color=#808080
            define-joint hip_l axis=x
          }
        }\n";
    let model = finish(borrowing(&format!("{figure}{BORROW}"), &walker(true, 0.0)));
    let sole = |time| matrix(&model, "leg_l", time).transform_point3(DVec3::new(12.0, 0.0, 10.0));
    assert!(sole(50.0).z > 13.0 && sole(550.0).z < 7.0 && sole(300.0).y.abs() < 0.2, "{} {}", sole(50.0), sole(300.0));
    assert!(sole(800.0).y > 1.0, "the leg that swings is drawn up, but only to {}", sole(800.0).y);
}

#[test]
fn a_loop_that_lacks_its_last_frame_still_loops_and_has_a_speed() {
    let file = walker(false, 0.0).replace(&format!("\"count\":{}", STEPS + 1), &format!("\"count\":{}", STEPS - 1));
    let model = finish(borrowing(&format!("{FIGURE}{BORROW}"), &file));
    let walk = &model.rig().animations[0];
    assert_eq!((walk.period_ms, walk.playback.looping), (967, true));
    assert!((walk.travel.as_ref().expect("a speed").ground_speed - 20.0 * STRIDE).abs() < 1.0);
}

#[test]
fn what_is_not_matched_is_named_and_can_be_mapped() {
    let tail = "define-part tail parent=pelvis pivot=(10, 21, 8) {
          fill-box at=(9, 20, 0) size=(2, 2, 8) color=#808080
          define-joint wag axis=y
        }\n";
    let file = walker(true, 0.0);
    let line = FIGURE.lines().count() + 5;
    let lowered = borrowing(&format!("{FIGURE}{tail}{BORROW}"), &file);
    assert_eq!(faults(&lowered), [(line, "unmatched-bone")]);
    let warning = &lowered.diagnostics[0];
    assert!(
        warning.message.ends_with("no bone matches `tail`") && format!("{:?}", warning.hint).contains("`Appendage`")
    );
    for map in ["[tail, \"Appendage\"]", "(tail=\"Appendage\")"] {
        let model = finish(borrowing(&format!("{FIGURE}{tail}{BORROW} map={map}"), &file));
        let way = matrix(&model, "tail", 250.0).transform_vector3(DVec3::Z);
        assert!((way.x.atan2(way.z) - 0.5).abs() < 0.01);
    }
    assert_eq!(faults(&borrowing(&format!("{FIGURE}{tail}{BORROW} map=[tail, \"\"]"), &file)), []);
}

#[test]
fn a_clip_that_cannot_be_borrowed_is_refused_at_its_line() {
    let file = walker(true, 0.0);
    let line = FIGURE.lines().count() + 1;
    for (fields, code) in [
        ("path=\"w.gltf\" clip=\"wlak\"", "undefined-animation"),
        ("path=\"w.gltf\" map=[head, \"Skull\"]", "undefined-name"),
        ("path=\"w.gltf\" map=[skull, \"Head\"]", "undefined-part"),
        ("path=\"w.gltf\" map=[head]", "wrong-type"),
        ("path=\"w.vox\"", "unknown-format"),
        ("clip=\"walk\"", "missing-field"),
    ] {
        assert_eq!(
            faults(&borrowing(&format!("{FIGURE}add-clip animation=a {fields}"), &file)),
            [(line, code)],
            "{fields}"
        );
    }
    assert_eq!(faults(&borrowing(&format!("define-part hull\n{BORROW}"), &file)), [(2, "unmatched-bone")]);
}
