//! Borrowing from skeletons whose names and parents do not tell how they are built.

use glam::DQuat;
use serde_json::json;
use vxs_ir::{DVec3, Model};

use super::borrowed::{BONES, FIGURE, STRIDE, borrowing, file, leg_angles};
use super::finish;

/// A walk on the spot whose feet hang from the root, with a pole in front of each knee. Each leg is given as its three
/// bones' names, its hip's x and z, and its phase; one with phase 0 is planted for the first 600 ms. `Hips` carries no
/// leg, and a still mesh is called `Head`.
fn walker(legs: &[([String; 3], [f64; 2], f64)]) -> String {
    let times = || (0..=60).map(|step| f64::from(step) / 60.0);
    let mut nodes = vec![
        json!({ "name": "Head", "mesh": 0, "translation": [0, 3, 0] }),
        json!({ "name": "Root", "children": [2] }),
        json!({ "name": "Body", "translation": [0, 1, 0], "children": [3] }),
        json!({ "name": "Hips", "children": [4] }),
        json!({ "name": "Head", "translation": [0, 0.6, 0.3] }),
    ];
    let about_x = |angle: f64| DQuat::from_rotation_x(angle).to_array();
    let mut tracks =
        vec![(2, times().flat_map(|_| [0.0, 0.92, 0.0]).collect()), (4, times().flat_map(|_| about_x(0.3)).collect())];
    for ([thigh, shin, foot], [x, z], phase) in legs {
        let first = nodes.len();
        nodes.extend([
            json!({ "name": thigh, "translation": [x, 0, z], "children": [first + 1] }),
            json!({ "name": shin, "translation": [0, -BONES[0], 0] }),
            json!({ "name": foot, "translation": [x, 0.1, z] }),
            json!({ "name": format!("Pole{foot}"), "translation": [x, 0.3, z + 0.5] }),
        ]);
        for (parent, child) in [(2, first), (1, first + 2), (1, first + 3)] {
            nodes[parent]["children"].as_array_mut().expect("a list").push(child.into());
        }
        let angles = |time: f64| leg_angles((time + phase) % 1.0);
        let ankle = |time: f64| {
            let [hip, knee, _] = angles(time);
            let bones = [(hip, BONES[0]), (hip + knee, BONES[1])]
                .map(|(angle, length)| DQuat::from_rotation_x(angle) * DVec3::NEG_Y * length);
            (DVec3::new(*x, 0.92, *z) + bones[0] + bones[1]).to_array()
        };
        tracks.extend([0, 1].map(|nth| (first + nth, times().flat_map(|time| about_x(angles(time)[nth])).collect())));
        tracks.push((first + 2, times().flat_map(ankle).collect()));
    }
    file(&nodes, times().collect(), tracks).replace("\"walk\"", "\"Armature|Walk\"")
}

fn lent(figure: &str, file: &str) -> Model {
    finish(borrowing(
        &format!("allow unmatched-bone\n{figure}\nadd-clip animation=lent path=\"w.gltf\" clip=\"Walk\""),
        file,
    ))
}

/// Checks that a foot keeps its place on the passing ground from this time on, and is lifted later.
#[track_caller]
fn assert_steps(model: &Model, foot: &str, start_ms: f64) {
    let rig = model.rig();
    let clip = rig.animation("lent").expect("the clip");
    let part = rig.part(foot).expect("the foot");
    let speed = clip.travel.expect("a ground speed").ground_speed;
    let at = |time: f64| {
        let pivot = rig.pose_at(clip, (start_ms + time) % 1000.0)[part].transform_point3(rig.parts[part].pivot);
        pivot - rig.parts[part].pivot + DVec3::Z * speed * time / 1000.0
    };
    for time in (1..=11).map(|step| 50.0 * f64::from(step)) {
        assert!(at(time).distance(at(300.0)) < 0.25 && at(time).y.abs() < 0.15, "{foot} is at {} at {time}", at(time));
    }
    assert!(speed > 5.0 && at(800.0).y > 1.0, "{speed} {}", at(800.0));
}

#[test]
fn feet_that_hang_from_the_root_end_their_legs() {
    // The second skeleton's legs can be told only by where they are.
    for names in [["UpperLeg", "LowerLeg", "Foot"], ["Bone1", "Bone2", "Goal"]] {
        let leg = |side: &str, x, phase| (names.map(|name| format!("{name}.{side}")), [x, 0.0], phase);
        let model = lent(
            &format!("{FIGURE}define-joint nod part=head axis=x"),
            &walker(&[leg("L", 0.1, 0.0), leg("R", -0.1, 0.5)]),
        );
        assert_steps(&model, "foot_l", 0.0);
        assert_steps(&model, "foot_r", 500.0);
        let rig = model.rig();
        let clip = &rig.animations[0];
        assert!((clip.travel.unwrap().ground_speed - 20.0 * STRIDE).abs() < 0.5, "{:?}", clip.travel);
        let face = rig.pose_at(clip, 100.0)[rig.part("head").unwrap()].transform_vector3(DVec3::Z);
        assert!((face.y + 0.3f64.sin()).abs() < 0.01, "the head follows the bone, and not the mesh: {face}");
    }
}

#[test]
fn an_animal_s_legs_are_matched_by_where_they_are() {
    let leg = |name: &str, place, phase| ([1, 2, 3].map(|nth| format!("Bone{nth}{name}")), place, phase);
    let legs = [
        leg("A.L", [0.2, 0.7], 0.0),
        leg("A.R", [-0.2, 0.7], 0.5),
        leg("B.L", [0.2, -0.7], 0.25),
        leg("B.R", [-0.2, -0.7], 0.75),
    ];
    let dog = lent("import \"std/creature\"\nuse creature.quadruped preset=dog", &walker(&legs));
    for (foot, start) in
        [("foot_front_l", 0.0), ("foot_front_r", 500.0), ("foot_hind_l", 750.0), ("foot_hind_r", 250.0)]
    {
        assert_steps(&dog, foot, start);
    }
}
