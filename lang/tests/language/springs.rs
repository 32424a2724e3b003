//! Springs.

use std::f64::consts::TAU;

use vxs_ir::DVec3;

use super::played::Played;

/// A tail of this many links of 6, along z from a base at a height.
fn tail(links: usize, height: usize, statements: &str) -> Played {
    Played::of(&format!(
        "define-part link0 pivot=(1, {height}, 0) {{\ndefine-joint lift kind=translation axis=y\ndefine-joint turn axis=y\n}}
        for i in 1..{links} + 1 {{
          define-part \"link{{i}}\" parent=\"link{{i - 1}}\" pivot=(1, {height}, 6 * i - 6) {{
            fill-box at=(0, {height} - 1, 6 * i - 6) size=(2, 2, 6) color=#808080
            define-joint \"j{{i}}\" axes=yx
          }}
        }}
        define-socket tip part=link{links} at=(1, {height}, 6 * {links})\n{statements}"
    ))
}

fn heading(played: &Played, time: f64) -> f64 {
    let tip = played.at("tip", time);
    (tip.x - 1.0).atan2(tip.z)
}

const STEP: &str = "define-animation a period-ms=2500 loop=false {
  with joint=turn interp=constant {\nadd-keyframe t-ms=0 value=0\nadd-keyframe t-ms=200 value=0.5\n}\n}\n";

#[test]
fn one_link_is_the_damped_oscillator() {
    for (frequency, damping) in [(2.0, 0.4), (5.0, 0.1), (0.8, 0.7)] {
        let played = tail(1, 30, &format!("{STEP}add-spring joints=[j1] frequency={frequency} damping={damping}"));
        let rate: f64 = TAU * frequency;
        let root = (1.0f64 - damping * damping).sqrt();
        let step = |s: f64| {
            1.0 - (-damping * rate * s).exp() * ((rate * root * s).cos() + damping / root * (rate * root * s).sin())
        };
        assert!(
            played.most(|time| (heading(&played, time) - 0.5 * step((time - 200.0).max(0.0) / 1000.0)).abs()) < 0.012
        );
    }
    let stiff = tail(1, 30, &format!("{STEP}add-spring joints=[j1] damping=150%"));
    assert!(stiff.most(|time| heading(&stiff, time)) < 0.505 && heading(&stiff, 2400.0) > 0.49);
}

#[test]
fn a_loop_is_the_oscillator_s_steady_answer_to_a_sine() {
    let played = tail(
        1,
        30,
        "define-animation a period-ms=800 { add-swing joints=[turn] value=0.3 }\nadd-spring joints=[j1] damping=10%",
    );
    let ratio: f64 = 1.25 / 2.0;
    let real = 1.0 - ratio * ratio;
    let imaginary = 2.0 * 0.1 * ratio;
    let answer = |time: f64| 0.3 / real.hypot(imaginary) * (TAU * time / 800.0 - imaginary.atan2(real)).sin();
    assert!(played.most(|time| (heading(&played, time) - answer(time)).abs()) < 0.006);
    assert!(played.key_count("j1_y") <= 9 && played.key_count("j1_x") == 0);
}

#[test]
fn a_chain_waves_from_root_to_tip_and_closes_its_loop() {
    let played = tail(
        4,
        30,
        "define-animation a period-ms=700 { add-swing joints=[lift] value=2 }\nadd-spring joints=[j1, j2, j3, j4]",
    );
    let peak = |joint: &str| {
        played.times().max_by(|a, b| played.value(joint, *a).total_cmp(&played.value(joint, *b))).unwrap()
    };
    let lag = (peak("j4_x") - peak("j1_x")).rem_euclid(700.0);
    assert!((40.0..200.0).contains(&lag) && played.largest_step("j4_x") < 0.005, "{lag}");
    assert!((1.5..4.0).contains(&played.most(|time| played.at("tip", time).y - 30.0)));
}

#[test]
fn gravity_hangs_a_chain_and_the_ground_holds_it_up() {
    let spring = "add-spring joints=[j1, j2, j3, j4] gravity=100%\n";
    let hanging = tail(4, 40, &format!("{spring}define-animation a period-ms=500"));
    assert!(hanging.place("tip", 100.0)[1].y < -0.85 && hanging.key_count("j1_x") == 1);
    let dropped = tail(
        4,
        30,
        &format!(
            "{spring}define-animation a period-ms=2s loop=false {{\nadd-keyframe joint=lift t-ms=0 value=0 interp=ease-in\nadd-keyframe joint=lift t-ms=500 value=-26\n}}"
        ),
    );
    let lowest = |time: f64| {
        let grids = dropped.model.grids().iter().zip(&dropped.rig.parts);
        grids
            .filter_map(|(grid, part)| grid.posed_bounds(&dropped.matrix(&part.name, time)))
            .map(|[low, _]| low.y)
            .fold(f64::MAX, f64::min)
    };
    assert!(
        dropped.most(|time| -lowest(time)) < 0.12 && dropped.at("tip", 1999.0).y < 2.0,
        "{}",
        dropped.most(|time| -lowest(time))
    );
}

#[test]
fn a_hand_keeps_its_grip_on_something_that_sways() {
    let played = tail(
        2,
        30,
        &format!(
            "define-part hand pivot=(1, 30, 12) {{ define-joint hand axes=xyz kind=translation }}
        add-pin place=hand target=tip joints=[hand]\n{STEP}add-spring joints=[j1, j2]"
        ),
    );
    played.assert_pinned("hand", "tip");
    assert!(played.at("hand", 210.0).distance(DVec3::new(1.0, 30.0, 12.0)) < 4.0);
}

#[test]
fn an_animation_s_own_spring_takes_over_from_a_general_one() {
    let [both, own] = ["add-spring joints=[j1] frequency=1", ""]
        .map(|general| tail(1, 30, &format!("{STEP}add-spring joints=[j1] frequency=4 animation=a\n{general}")));
    assert_eq!(both.value("j1_y", 300.0), own.value("j1_y", 300.0));
}

#[test]
fn a_chain_that_drags_on_the_ground_closes_its_loop() {
    for (height, lift, gravity) in [(10, 6, 2.0), (8, 4, 2.0), (14, 8, 1.0), (6, 3, 0.5), (12, 9, 2.0), (5, 3, 2.0)] {
        let played = tail(
            6,
            height,
            &format!(
                "define-animation a period-ms=1s {{\nadd-swing joints=[lift] value={lift}\nadd-swing joints=[turn] value=40deg\n}}
                add-spring joints=[j1, j2, j3, j4, j5, j6] gravity={gravity}"
            ),
        );
        for link in 1..=6 {
            let curl = played.most(|time| played.value(&format!("j{link}_y"), time).abs());
            let seam = played.value(&format!("j{link}_x"), 999.9) - played.value(&format!("j{link}_x"), 0.0);
            assert!(curl < 0.3 && seam.abs() < 0.01, "link {link} at {height}: {curl}, {seam}");
        }
        assert!(played.lints("loop-seam").is_empty() && played.most(|time| -played.at("tip", time).y) < 0.0);
    }
}
