//! Pins, aims, levels and solved rests.

use std::f64::consts::{PI, TAU};

use vxs_ir::{DAffine3, DVec3};

use super::played::Played;
use super::{assert_faults, essence, model};

const PISTON: &str = "define-part frame {
  define-part crank pivot=(3, 8, 8) {
    define-joint turn axis=x
    define-part rod pivot=(5, 8, 12) {
      define-joint swing axis=x
      define-socket eye at=(5, 8, 24)
    }
  }
  define-part piston pivot=(5, 8, 24) { define-joint slide kind=translation axis=z }
}
";

/// A straight arm of two bones of 10 that hangs from a body, and a ball that can be moved about.
const ARM: &str = "define-part body pivot=(0, 30, 0) {
  define-joint lean axis=x
  define-part head
  define-part upper pivot=(0, 30, 0) {
    define-joint shoulder axis=x
    define-part lower pivot=(0, 20, 0) {
      define-joint elbow axis=x
      define-part hand pivot=(0, 10, 0) { define-joint wrist axis=x }
    }
  }
}
define-part ball pivot=(0, 15, 0) { define-joint ball axes=xyz kind=translation }
define-animation a period-ms=1000
";

fn arm(statements: &str) -> Played {
    Played::of(&format!("{ARM}with animation=a {{\n{statements}\n}}"))
}

/// A crank, a rod and a rocker about z, from their pivots and their two pins.
fn four_bar([crank, pin, eye, rocker]: [(f64, f64); 4]) -> String {
    let [crank, pin, eye, rocker] = [crank, pin, eye, rocker].map(|(x, y)| format!("({x}, {y}, 0)"));
    format!(
        "define-part frame {{
          define-part crank pivot={crank} {{
            define-joint turn axis=z
            define-part rod pivot={pin} {{
              define-joint swing axis=z
              define-socket eye at={eye}
            }}
          }}
          define-part rocker pivot={rocker} {{
            define-joint rock axis=z
            define-socket pin at={eye}
          }}
        }}
        add-pin place=eye target=pin joints=[swing, rock]
        define-animation run period-ms=1500 {{ add-spin joints=[turn] }}"
    )
}

#[test]
fn a_slider_crank_follows_its_closed_form_with_few_keys() {
    let played = Played::of(&format!(
        "{PISTON}add-pin place=eye target=piston joints=[swing, slide]\ndefine-animation run period-ms=1200 {{ add-spin joints=[turn] }}"
    ));
    played.assert_pinned("eye", "piston");
    let slide = |angle: f64| 4.0 * angle.cos() + (144.0 - (4.0 * angle.sin()).powi(2)).sqrt() - 16.0;
    assert!(played.most(|time| (played.value("slide", time) - slide(TAU * time / 1200.0)).abs()) < 0.06);
    assert!(played.key_count("slide") <= 7 && played.key_count("swing") <= 9 && played.key_count("turn") == 2);
}

#[test]
fn seeded_four_bars_follow_their_closed_form() {
    let mut rng = fastrand::Rng::with_seed(11);
    for _ in 0..40 {
        let crank = 2.0 + 4.0 * rng.f64();
        let start = TAU * rng.f64();
        let [frame, rod, rocker] = [(); 3].map(|()| 14.0 + 6.0 * rng.f64());
        let side = if rng.bool() { 1.0 } else { -1.0 };
        // The eye is where two circles cross.
        let pin = |angle: f64| DVec3::new(angle.cos(), angle.sin(), 0.0) * crank;
        let eye = |angle: f64| {
            let (way, apart) = (DVec3::X * frame - pin(angle)).normalize_and_length();
            let along = (rod * rod - rocker * rocker + apart * apart) / (2.0 * apart);
            pin(angle) + way * along + DVec3::Z.cross(way) * side * (rod * rod - along * along).sqrt()
        };
        let source = four_bar([DVec3::ZERO, pin(start), eye(start), DVec3::X * frame].map(|point| (point.x, point.y)));
        let played = Played::of(&source);
        played.assert_pinned("eye", "pin");
        assert!(
            played.most(|time| played.at("pin", time).distance(eye(start + TAU * time / 1500.0))) < 0.1,
            "{source}"
        );
    }
}

#[test]
fn a_coupling_rod_goes_through_its_dead_centres() {
    for pin in [(0.0, 4.0), (4.0, 0.0), (-4.0, 0.0), (2.4, -3.2)] {
        let played = Played::of(&four_bar([(0.0, 0.0), pin, (pin.0 + 20.0, pin.1), (20.0, 0.0)]));
        played.assert_pinned("eye", "pin");
        assert!(played.most(|time| (played.value("rock", time) - played.value("turn", time)).abs()) < 0.06, "{pin:?}");
    }
}

#[test]
fn coupled_wheels_turn_together_from_a_dead_centre() {
    for (wheels, turns) in [(2, 1), (2, -3), (3, 1), (3, -1)] {
        let mut sockets = String::new();
        let mut others = String::new();
        for nth in 1..wheels {
            let z = 10 + 12 * nth;
            sockets += &format!("define-socket eye{nth} at=(4, 5, {z} - 3)\n");
            others += &format!(
                "define-part wheel{nth} pivot=(4, 5, {z}) {{
                  define-joint roll{nth} axis=x
                  define-socket pin{nth} at=(4, 5, {z} - 3)
                }}
                add-pin place=eye{nth} target=pin{nth} joints=[swing, roll{nth}]\n"
            );
        }
        let played = Played::of(&format!(
            "define-part wheel pivot=(4, 5, 10) {{
              define-joint roll axis=x
              define-part rod pivot=(4, 5, 7) {{
                define-joint swing axis=x
                {sockets}
              }}
            }}
            {others}
            define-animation a period-ms=2000 {{ add-spin joints=[roll] turns={turns} }}"
        ));
        for joint in (1..wheels).map(|nth| format!("roll{nth}")) {
            let apart = played.most(|time| (played.value(&joint, time) - played.value("roll", time)).abs());
            assert!(apart < 0.1, "{joint} of {wheels} wheels, at {turns} turns: {apart}");
        }
    }
}

#[test]
fn a_rod_as_long_as_its_crank_moves_the_piston() {
    let played = Played::of(&format!(
        "{}add-pin place=eye target=piston joints=[swing, slide]
        define-animation run period-ms=2000 {{ add-spin joints=[turn] }}",
        PISTON.replace("24)", "16)")
    ));
    let stroke = |time: f64| 8.0 * (TAU * time / 2000.0).cos() - 8.0;
    assert!(played.most(|time| (played.value("slide", time) - stroke(time)).abs()) < 0.3);
}

#[test]
fn a_window_for_every_animation_runs_over_the_start_of_a_loop() {
    let played = Played::of(&format!(
        "{ARM}add-pin place=hand target=(0, 20, 10) from-ms=800 to-ms=1300 blend-ms=200
        add-swing animation=a joints=[ball_x] value=1"
    ));
    // The hand is the root of 200 from the shoulder, so two bones of 10 meet at a right angle.
    assert!((played.value("elbow", 250.0).abs() - PI / 2.0).abs() < 0.03);
    assert!(played.value("elbow", 550.0).abs() < 0.01);
}

#[test]
fn a_piston_drives_its_crank_round() {
    let played = Played::of(&format!(
        "{PISTON}add-pin place=eye target=piston joints=[turn, swing]
        define-animation run period-ms=1200 {{ add-swing joints=[slide] around=-4 value=4 phase=-25% }}"
    ));
    played.assert_pinned("eye", "piston");
    assert!(
        (played.value("turn", 1199.0) - played.value("turn", 0.0)).abs() > 6.0 && played.largest_step("turn") < 0.05
    );
}

#[test]
fn seeded_chains_keep_to_a_target_that_they_can_reach() {
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..40 {
        // The target is the end of a twin chain, which swings.
        let mut source = "define-animation a period-ms=900\n".to_owned();
        let mut pivot = DVec3::ZERO;
        let count = rng.usize(2..7);
        for link in 0..count {
            let axis = ["x", "y", "z"][rng.usize(..3)];
            let rest = rng.f64() - 0.5;
            let orient = rng.f64() / 2.0;
            let (kind, value) =
                if rng.u8(..5) == 0 { ("translation", 2.0) } else { ("rotation", 0.1 + 0.25 * rng.f64()) };
            for twin in ["own", "twin"] {
                let parent = link.checked_sub(1).map(|above| format!("parent={twin}{above}")).unwrap_or_default();
                source += &format!(
                    "define-part {twin}{link} {parent} pivot=({}, {}, {})
                    define-joint {twin}{link} part={twin}{link} kind={kind} axis={axis} rest={rest} orient=({orient}, 0, 0.2) offset=(0, 1, 0)\n",
                    pivot.x, pivot.y, pivot.z
                );
            }
            source += &format!(
                "add-swing animation=a joints=[twin{link}] value={value} cycles={} phase={}\n",
                rng.u8(1..3),
                rng.f64()
            );
            pivot += DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 6.0 + 2.0;
        }
        for twin in ["own", "twin"] {
            source +=
                &format!("define-socket {twin} part={twin}{} at=({}, {}, {})\n", count - 1, pivot.x, pivot.y, pivot.z);
        }
        let joints: Vec<_> = (0..count).map(|link| format!("own{link}")).collect();
        source += &format!("add-pin place=own target=twin joints=[{}] align={}", joints.join(", "), rng.bool());
        let played = Played::of(&source);
        assert!(played.lints("constraint-unmet").is_empty(), "{source}\n{:?}", played.lints("constraint-unmet"));
        played.assert_pinned("own", "twin");
        let twist = played.most(|time| played.place("own", time)[1].angle_between(played.place("twin", time)[1]));
        assert!(source.ends_with("false") || twist.to_degrees() <= 0.5, "{source}");
        assert!(joints.iter().all(|joint| played.largest_step(joint) < 0.3), "{source}");
    }
}

#[test]
fn keys_and_ranges_pick_the_side_that_an_elbow_stays_on() {
    // The ball goes just out of reach and back, twice.
    let reaching =
        "add-swing joints=[ball_y] value=5.04 cycles=2\nadd-pin place=hand target=ball joints=[shoulder, elbow]";
    for (choice, sign) in [
        ("", -1.0),
        ("add-keyframe joint=elbow t-ms=0 value=10deg", 1.0),
        ("add-keyframe joint=elbow t-ms=0 value=-10deg", -1.0),
        ("define-joint elbow part=lower axis=x min=0 max=2.5", 1.0),
    ] {
        let played = arm(&format!("{choice}\n{reaching}"));
        played.assert_pinned("hand", "ball");
        assert!(played.most(|time| -sign * played.value("elbow", time)) < 0.02, "{choice}");
        assert_eq!((played.key_count("wrist"), played.key_count("lean")), (0, 0));
    }
}

#[test]
fn a_spare_joint_stays_nearest_to_its_keys() {
    let played = arm(
        "add-keyframe joint=ball_y t-ms=0 value=0\nadd-keyframe joint=lean t-ms=0 value=1\nadd-pin place=hand target=ball joints=[lean, shoulder, elbow]",
    );
    // The two share a pivot, so the nearest pose splits what they must add between them.
    assert!((played.value("lean", 0.0) - 1.0 - played.value("shoulder", 0.0)).abs() < 0.01);
    played.assert_pinned("hand", "ball");
}

#[test]
fn a_pin_without_joints_or_a_target_holds_a_limb_where_it_begins() {
    let played = arm(
        "define-joint drop part=body kind=translation axis=y\nadd-swing joints=[drop] around=-3 value=3 phase=-25%\nadd-pin place=hand align=true",
    );
    assert!(played.most(|time| played.at("hand", time).distance(DVec3::Y * 10.0)) <= 0.1);
    assert!(played.most(|time| played.place("hand", time)[1].angle_between(DVec3::Z).to_degrees()) <= 0.5);
    assert!(played.key_count("lean") == 0 && played.value("elbow", 500.0) < -1.0);
}

#[test]
fn a_window_blends_in_and_out_and_leaves_the_rest_alone() {
    for (window, [from, to]) in [("from-ms=300 to-ms=600", [300.0, 600.0]), ("from-ms=800 to-ms=1100", [800.0, 1100.0])]
    {
        let played = arm(&format!(
            "add-swing joints=[shoulder] value=0.5\nadd-pin place=hand target=ball {window} blend-ms=150"
        ));
        for time in played.times().map(|time| time + from - 150.0) {
            let own = 0.5 * (TAU * time / 1000.0).sin();
            assert!(
                !(from..to).contains(&time) || played.at("hand", time).distance(played.at("ball", time)) <= 0.1,
                "{time}"
            );
            assert!(
                time < to + 150.0
                    || (played.value("shoulder", time) - own).abs() + played.value("elbow", time).abs() < 0.01,
                "{time}"
            );
        }
        assert!(played.largest_step("elbow") < 0.06);
    }
}

#[test]
fn one_pin_hands_over_to_another_in_less_than_a_blend() {
    let targets = [DVec3::new(0.0, 20.0, 10.0), DVec3::new(0.0, 28.0, 14.0)];
    let played = arm(
        "add-pin place=hand target=(0, 20, 10) from-ms=200 to-ms=450\nadd-pin place=hand target=(0, 28, 14) from-ms=500 to-ms=800",
    );
    for (target, [from, to]) in targets.into_iter().zip([[200.0, 450.0], [500.0, 800.0]]) {
        assert!(played.most(|time| played.at("hand", time.clamp(from, to)).distance(target)) <= 0.1);
    }
    assert!(played.at("hand", 475.0).distance(targets[0].midpoint(targets[1])) < 1.5);
    assert!(played.lints("constraint-unmet").is_empty());
}

#[test]
fn a_window_does_not_change_the_side_that_an_elbow_bends_to() {
    for target in ["(0, 20, 10)", "(0, 20, -10)", "(0, 36, 8)", "(0, 36, -8)", "(0, 29, -12)"] {
        let [always, windowed] = ["", "from-ms=300 to-ms=600"].map(|window| {
            arm(&format!("add-swing joints=[lean] value=0.3\nadd-pin place=hand target={target} {window}"))
        });
        assert!((always.value("elbow", 450.0) - windowed.value("elbow", 450.0)).abs() < 0.05, "{target}");
    }
}

#[test]
fn a_turret_swings_round_its_blind_side_and_finds_its_target_again() {
    let played = Played::of(
        "define-part turret pivot=(0, 5, 0) {
          define-joint yaw axis=y min=-150deg max=150deg
          define-part gun pivot=(0, 5, 0) { define-joint pitch axis=x min=-10deg max=80deg }
        }
        define-part arm pivot=(0, 0, 0) {
          define-joint circle axis=y
          define-socket drone at=(0, 15, 30)
        }
        add-aim place=gun target=drone joints=[yaw, pitch]
        define-animation a period-ms=3600 { add-spin joints=[circle] }",
    );
    let off = |time: f64| played.place("gun", time)[1].angle_between(played.at("drone", time) - played.at("gun", time));
    // The drone is behind the stops from 1500 to 2100 ms.
    assert!(played.most(|time| if (1450.0..2150.0).contains(&time) { 0.0 } else { off(time) }).to_degrees() <= 0.5);
    let warnings = played.lints("constraint-unmet");
    assert!(matches!(&warnings[..], [only] if only.message.contains("`yaw` is at the end")), "{warnings:?}");
    assert!(played.largest_step("yaw") < 0.15);
}

#[test]
fn a_jump_in_the_keys_is_followed_at_once() {
    let played = arm(
        "with joint=ball_z interp=constant {\nadd-keyframe t-ms=0 value=0\nadd-keyframe t-ms=333 value=9\n}\nadd-pin place=hand target=ball",
    );
    played.assert_pinned("hand", "ball");
    assert!(played.at("hand", 332.9).z.abs() < 0.1 && played.key_count("shoulder") <= 4);
}

#[test]
fn aims_and_levels_hold_within_half_a_degree() {
    let played = arm(
        "define-joint neck part=head axes=yxz pivot=(0, 32, 0)\nset-pivot part=head at=(0, 32, 0)\ndefine-joint sway part=body axes=zy
        define-joint twist part=upper axis=y\nadd-swing joints=[lean, sway_z, sway_y] value=20deg lag=20%
        add-swing joints=[ball_x, ball_z] value=12 lag=25%\nadd-aim place=head target=ball joints=[neck_y, neck_x]
        define-joint tilt part=hand axes=yz\nadd-level part=hand",
    );
    let off =
        |time: f64| played.place("head", time)[1].angle_between(played.at("ball", time) - played.at("head", time));
    assert!(played.most(off).to_degrees() <= 0.5 && played.largest_step("neck_y") < 0.1);
    let tilt =
        |time: f64| [DVec3::X, DVec3::Y].map(|axis| (played.matrix("hand", time).matrix3 * axis).angle_between(axis));
    assert!(played.most(|time| tilt(time)[0].max(tilt(time)[1])).to_degrees() <= 0.5);
}

#[test]
fn one_constraint_lends_its_joints_to_another() {
    // The second pin can only be met if the first leaves the lean to it.
    let played = arm(
        "define-part arm2 parent=body pivot=(0, 40, 0) {\ndefine-joint reach kind=translation axis=y\n}
        add-pin place=hand target=ball joints=[lean, shoulder, elbow]\nadd-pin place=arm2 target=(0, 42, -5) joints=[reach]",
    );
    played.assert_pinned("hand", "ball");
    assert!(played.at("arm2", 0.0).distance(DVec3::new(0.0, 42.0, -5.0)) <= 0.1);
}

#[test]
fn they_work_inside_uses_and_mirrors() {
    let body = ARM.replace("define-animation a period-ms=1000\n", "");
    let played = Played::of(&format!(
        "define-animation a period-ms=1000\ncomponent arm {{\n{body}add-swing animation=a joints=[ball_z] value=6\nadd-pin place=hand target=ball
        add-aim place=hand target=(0, 0, 30) joints=[wrist]\n}}
        symmetric plane=x at=50 {{ use arm as=l at=(70, 0, 9) rotate=(10deg, 30deg, 0) scale=2 }}"
    ));
    played.assert_pinned("l_hand", "l_ball");
    let mirror = DAffine3::from_translation(DVec3::X * 100.0) * DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
    let image = |time: f64| mirror * played.matrix("l_hand", time) * mirror;
    assert!(played.times().all(|time| image(time).abs_diff_eq(played.matrix("r_hand", time), 0.3)));
    assert!(
        played.most(|time| mirror.transform_point3(played.at("l_lower", time)).distance(played.at("r_lower", time)))
            < 0.2
    );
}

#[test]
fn set_rest_folds_a_limb_and_later_keys_start_from_there() {
    let played = arm(
        "define-pose up { pose-joint joint=shoulder value=0.25 relative=true }\nadd-pose pose=up t-ms=0
        add-keyframe joint=elbow t-ms=0 value=0.5 relative=true\nset-rest place=hand target=(0, 20, 0) joints=[shoulder, elbow]",
    );
    // The two bones and the line to the target make a triangle with equal sides.
    let rests = [1, 2].map(|joint| played.rig.joints[joint].rest);
    assert!((rests[0] - PI / 3.0).abs() < 1e-3 && (rests[1] + 2.0 * PI / 3.0).abs() < 1e-3, "{rests:?}");
    assert!(
        (played.value("shoulder", 0.0) - rests[0] - 0.25).abs() + (played.value("elbow", 0.0) - rests[1] - 0.5).abs()
            < 1e-9
    );
}

#[test]
fn what_cannot_be_met_is_a_warning_with_the_true_cause() {
    for (statements, words) in [
        ("add-pin place=hand target=(0, 30, 23)", "by 3 voxels at 0 ms of `a`: it is too far"),
        (
            "add-swing joints=[ball_y] value=7\nadd-pin place=hand target=ball",
            "by 2 voxels at 750 ms of `a`: it is too far",
        ),
        (
            "define-socket tip part=lower at=(0, 16, 0)\nadd-pin place=tip target=(0, 28, 0)",
            "by 4 voxels at 0 ms of `a`: it is too near",
        ),
        (
            "add-pin place=hand target=(2, 15, 0)",
            "by 2 voxels at 0 ms of `a`: no joint that is listed moves it along x",
        ),
        (
            "define-joint elbow part=lower axis=x min=-0.5 max=0.5\nadd-pin place=hand target=ball",
            "`elbow` is at the end of its range",
        ),
        (
            "add-pin place=hand target=ball\nadd-pin place=hand target=(0, 15, 4)",
            "by 2 voxels at 0 ms of `a`: it conflicts",
        ),
        (
            "add-aim place=hand target=(10, 10, 10) joints=[wrist]",
            "45.0° away from (10, 10, 10) at 0 ms of `a`: no joint that is listed is free to turn it about y",
        ),
        (
            "define-joint tip part=body axis=z\nadd-swing joints=[tip] value=10deg\nadd-level part=hand",
            "10.0° from level at 250 ms of `a`: no joint that is listed is free to turn it about z",
        ),
        (
            "define-socket tip part=hand at=(0, 10, 8)\nadd-aim place=tip target=(0, 11, 3) joints=[wrist]",
            "it is too near, between the pivot and the place",
        ),
        (
            "define-joint out part=upper axis=z\nadd-pin place=hand target=(9, 30, 3) joints=[shoulder, out, elbow]",
            "no joint that is listed is free to turn it about y",
        ),
        ("add-swing joints=[lean] value=0\nset-rest place=hand target=(0, 5, 0)", "by 5 voxels at rest: it is too far"),
    ] {
        let played = arm(statements);
        let warnings = played.lints("constraint-unmet");
        assert!(warnings.first().is_some_and(|first| first.message.contains(words)), "{statements}\n{warnings:?}");
        assert!(played.largest_step("elbow") < 0.15);
    }
}

#[test]
fn bad_input_gets_a_message_at_its_line() {
    for (statement, code) in [
        ("add-pin place=hnad target=ball", "undefined-place"),
        ("add-pin place=hand target=ball joints=[knee]", "undefined-joint"),
        ("add-pin place=upper target=ball joints=[shoulder, wrist]", "unsuitable-joint"),
        ("add-pin place=hand target=head joints=[lean]", "unsuitable-joint"),
        ("add-pin place=head target=ball", "unsuitable-joint"),
        ("add-pin place=hand target=3", "wrong-type"),
        ("add-pin place=hand target=(1e200, 0, 0)", "limit"),
        ("add-pin place=hand from-ms=9 to-ms=8", "bad-range"),
        ("add-pin place=hand from-ms=2s animation=a", "out-of-range"),
        ("add-level part=ball joints=[ball]", "unsuitable-joint"),
        ("add-spring joints=[elbow] frequency=0", "out-of-range"),
        ("add-spring joints=[elbow] damping=40", "out-of-range"),
        ("add-spring joints=[elbow] animation=b", "undefined-animation"),
    ] {
        assert_faults(&format!("{ARM}{statement}"), &[(14, code)]);
    }
}

#[test]
fn a_constraint_that_holds_already_adds_no_key() {
    let plain = format!("{PISTON}define-animation idle period-ms=500\nrequire-animation later\n");
    assert_eq!(
        essence(&model(&format!("{plain}add-pin place=eye target=piston joints=[swing, slide]"))),
        essence(&model(&plain))
    );
}

#[test]
fn an_aligned_rest_is_level_under_a_tilted_body_and_a_sunken_one_is_a_warning() {
    let leg = |align: bool| {
        super::model(&format!(
            "define-part body pivot=(8, 16, 8) {{
              fill-box at=(4, 14, 3) size=(8, 7, 11) color=#d9a233
              define-joint sink kind=translation axis=y rest=-2
              define-joint lean axis=x rest=-20deg
              define-part thigh pivot=(14, 16, 8) {{
                fill-box at=(12, 9, 6) size=(4, 9, 4) color=#566070
                define-joint hip axis=x
                define-part shin pivot=(14, 9, 8) {{
                  fill-box at=(13, 2, 7) size=(2, 8, 2) color=#566070
                  define-joint knee axis=x min=0deg max=130deg
                  define-part foot pivot=(14, 2, 8) {{
                    fill-box at=(12, 0, 5) size=(4, 2, 9) color=#d9a233
                    define-joint ankle axis=x
            }} }} }} }}
            set-rest place=foot target=(14, 2, 8) joints=[hip, knee, ankle] align={align}"
        ))
    };
    assert!(leg(true).rig().rest_pose()[3].abs_diff_eq(vxs_ir::DAffine3::IDENTITY, 0.01));
    let sinks = |align| vxs_ir::lint::run(&leg(align)).iter().any(|finding| finding.diagnostic.code == "below-ground");
    assert_eq!([sinks(true), sinks(false)], [false, true]);
}
