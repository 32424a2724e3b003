//! The finer points of gaits.

use vxs_ir::DVec3;

use super::lower;
use super::motion::LEGS;
use super::played::Played;

const WALK: &str = "add-gait animation=sweep feet=[foot_l, foot_r]";

/// Where a point of the left foot is on the ground, which passes at a velocity in voxels a second.
fn on_ground(played: &Played, point: DVec3, velocity: DVec3, time: f64) -> DVec3 {
    played.matrix("foot_l", time).transform_point3(point) + velocity * time / 1000.0
}

/// How far such a point moves between two times.
fn slip(played: &Played, point: DVec3, velocity: DVec3, [from, to]: [f64; 2]) -> f64 {
    let first = on_ground(played, point, velocity, from);
    played.most(|time| on_ground(played, point, velocity, time.clamp(from, to)).distance(first))
}

const HEEL: DVec3 = DVec3::new(7.0, 0.0, 7.0);
const TOE: DVec3 = DVec3::new(7.0, 0.0, 11.0);

fn refusal(source: &str) -> String {
    let lowered = lower(source);
    let [error] = &lowered.diagnostics[..] else { panic!("{:?}", lowered.diagnostics) };
    format!("{}; {}", error.message, error.hint.as_deref().unwrap_or_default())
}

#[test]
fn an_ankle_that_is_a_part_of_its_own_keeps_the_foot_level() {
    let source = LEGS
        .replace("define-part foot_l pivot=(7, 2, 8) {", "define-part heel_l pivot=(7, 2, 8) {\ndefine-part foot_l");
    let played = Played::of(&format!("{source}{WALK} stride=6"));
    assert!(
        played.most(|time| (played.matrix("foot_l", time).matrix3 * DVec3::Y).angle_between(DVec3::Y)).to_degrees()
            < 0.5
    );
}

#[test]
fn a_squat_keeps_the_body_s_keys_and_its_feet_still() {
    let keys = "define-joint up part=hull kind=translation axis=y\nwith animation=sweep joint=up {
        add-keyframe t-ms=0 value=0\nadd-keyframe t-ms=430 value=-3\nadd-keyframe t-ms=470 value=-1\nadd-keyframe t-ms=1000 value=0 }\n";
    let played = Played::of(&format!(
        "{LEGS}{}{WALK} stride=0 lift=0",
        keys.replace("value=0 }", "value=0\n}").replace("joint=up", "joint=up interp=linear")
    ));
    assert_eq!((played.value("up", 430.0), played.lints("key-clash").len()), (-3.0, 0));
    assert!(slip(&played, TOE, DVec3::ZERO, [0.0, 1000.0]) < 0.11);
}

#[test]
fn a_planted_foot_on_a_splayed_leg_keeps_its_heading() {
    const SOLE: &str = "fill-box at=(34, 0, 8) size=(2, 2, 4) color=#808080";
    let on_a_pad = format!(
        "define-joint ankle_l axis=z\nset-voxel at=(34, 2, 9) color=#808080\ndefine-part pad_l pivot=(35, 2, 10) {{\ndefine-joint swivel_l axis=y\n{SOLE}\n}}"
    );
    for (foot, lowest) in [(format!("define-joint ankle_l axes=zy\n{SOLE}"), "foot_l"), (on_a_pad, "pad_l")] {
        let played = Played::of(&format!(
            "define-part hull\nsymmetric plane=x at=20 {{
              define-part thigh_l parent=hull pivot=(24, 8, 10) {{ define-joint hip_l axes=yz }}
              define-part shin_l parent=thigh_l pivot=(31, 12, 10) {{ define-joint knee_l axis=z }}
              define-part foot_l parent=shin_l pivot=(35, 2, 10) {{\n{foot}\n}}
            }}\ndefine-animation sweep period-ms=1000\n{WALK} stride=12"
        ));
        for corner in [DVec3::new(34.0, 0.0, 8.0), DVec3::new(36.0, 0.0, 12.0)] {
            let at = |time: f64| played.matrix(lowest, time).transform_point3(corner) + DVec3::Z * time / 50.0;
            assert!(played.most(|time| at(time.min(600.0)).distance(at(0.0))) < 0.11, "{lowest}");
        }
    }
}

#[test]
fn a_foot_rolls_from_its_heel_to_its_toe() {
    let played = Played::of(&format!("{LEGS}{WALK} stride=6 roll=25deg"));
    let height = |point: DVec3, time: f64| on_ground(&played, point, DVec3::ZERO, time).y;
    assert!(
        slip(&played, HEEL, DVec3::Z * 10.0, [0.0, 380.0]) < 0.11
            && slip(&played, TOE, DVec3::Z * 10.0, [130.0, 600.0]) < 0.11
    );
    assert!(height(TOE, 0.0) > 0.8 && (height(HEEL, 600.0) - 4.0 * 25f64.to_radians().sin()).abs() < 0.05);
    assert!(vxs_ir::lint::run(&played.model).is_empty());
}

#[test]
fn a_stance_leg_can_straighten() {
    let [bent, straight] = ["", "straighten=true"].map(|field| Played::of(&format!("{LEGS}{WALK} stride=7 {field}")));
    assert!(bent.value("knee_l", 300.0).to_degrees() < -30.0 && straight.value("knee_l", 300.0).to_degrees() > -13.0);
    assert!(
        slip(&straight, TOE, DVec3::Z * 7.0 / 0.6, [0.0, 600.0]) < 0.11
            && straight.most(|time| straight.value("knee_l", time)) < 0.0
    );
}

#[test]
fn a_gait_goes_sideways_and_says_so() {
    let hips = "symmetric plane=x at=4 {\ndefine-joint splay_l part=thigh_l axis=z\ndefine-joint bank_l part=foot_l axis=z\n}\n";
    let played = Played::of(&format!("{LEGS}{hips}{WALK} stride=3 direction=90deg"));
    assert!(slip(&played, TOE, DVec3::X * 5.0, [0.0, 600.0]) < 0.11);
    let travel = played.model.rig().animations[0].travel.unwrap();
    assert_eq!((travel.direction, travel.ground_speed), (DVec3::X, 5.0));
    assert!(refusal(&format!("{LEGS}{WALK} stride=3 direction=90deg")).contains("give the hip a joint about z"));
}

#[test]
fn a_hop_leaves_the_ground_with_its_feet_together() {
    let played = Played::of(&format!("{LEGS}{WALK} stride=4 lift=6 duty=40% pattern=hop"));
    assert!(played.most(|time| (played.at("foot_l", time) - played.at("foot_r", time)).with_x(0.0).length()) < 1e-6);
    assert!(
        slip(&played, TOE, DVec3::Z * 10.0, [0.0, 400.0]) < 0.11 && (played.at("foot_l", 700.0).y - 8.0).abs() < 0.2
    );
    assert!(played.at("hull", 700.0).y > 4.0 && played.at("hull", 200.0).y < -2.0);
}

#[test]
fn legs_without_knees_walk() {
    let played = Played::of(&format!(
        "define-part hull {{ fill-box at=(0, 6, 4) size=(8, 8, 8) color=#808080 }}\nsymmetric plane=x at=4 {{
          define-part foot_l parent=hull pivot=(6, 6, 8) {{\ndefine-joint hip_l axis=x\nfill-box at=(5, 0, 7) size=(2, 6, 2) color=#808080\n}}
        }}\ndefine-animation sweep period-ms=1000\n{WALK} stride=4 lift=1"
    ));
    let lowest = |time: f64| played.model.grids()[1].posed_bounds(&played.matrix("foot_l", time)).unwrap()[0].y;
    assert!(played.most(|time| lowest(time.min(600.0)).abs()) < 0.1 && (lowest(800.0) - 1.0).abs() < 0.1);
    let sole = |time: f64| on_ground(&played, DVec3::new(6.0, 0.0, 8.0), DVec3::Z * 4.0 / 0.6, time).z;
    assert!(played.most(|time| (sole(time.min(600.0)) - sole(0.0)).abs()) < 0.1);
    assert!(vxs_ir::lint::run(&played.model).is_empty(), "{:?}", vxs_ir::lint::run(&played.model));
}

#[test]
fn an_ankle_is_not_taken_for_a_knee() {
    let stiff: Vec<_> = LEGS.lines().filter(|line| !line.contains("define-joint knee")).collect();
    assert!(stiff.len() < LEGS.lines().count());
    let played = Played::of(&format!("{}\n{WALK} stride=5", stiff.join("\n")));
    for point in [HEEL, TOE] {
        assert!(slip(&played, point, DVec3::Z * 5.0 / 0.6, [0.0, 600.0]) < 0.12);
    }
}

#[test]
fn a_refusal_names_the_true_cause() {
    let uneven = LEGS.replace("shin_l pivot=(7, 7, 8)", "shin_l pivot=(7, 4, 8)");
    assert!(refusal(&format!("{uneven}{WALK} stride=2 lift=1 crouch=5")).contains("too near the hip"));
    let swaying = "symmetric plane=x at=4 { define-joint splay_l part=thigh_l axis=z }\ndefine-joint sway part=hull kind=translation axis=x
        add-swing animation=sweep joints=[sway] value=3\n";
    assert!(refusal(&format!("{LEGS}{swaying}{WALK} stride=4")).contains("the ankle has no joint about z"));
}

#[test]
fn the_legs_follow_a_body_that_a_spring_moves() {
    let sprung = "define-joint lunge part=hull kind=translation axis=z\nadd-swing animation=sweep joints=[lunge] value=1 cycles=2\nadd-spring joints=[lunge]\n";
    let played = Played::of(&format!("{LEGS}{sprung}{WALK} stride=4 crouch=2"));
    assert!(slip(&played, TOE, DVec3::Z * 4.0 / 0.6, [0.0, 600.0]) < 0.12);
}

#[test]
fn a_refusal_points_at_hand_keys_among_the_gait_s_own() {
    let source = format!(
        "{LEGS}define-joint up part=hull kind=translation axis=y\n{WALK} stride=6\nadd-keyframe animation=sweep joint=up t-ms=400 value=4"
    );
    assert!(refusal(&source).contains("take out the keys of `up`"), "{}", refusal(&source));
}
