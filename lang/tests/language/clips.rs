//! Keys from rest, joints with several axes, and animations that are built from others.

use std::f64::consts::TAU;

use vxs_ir::DVec3;

use super::motion::LEGS;
use super::played::Played;
use super::{assert_faults, assert_same, lower, model};

const DOORS: &str = "component door {
  define-part d { define-joint h axis=y }
  define-animation open period-ms=500 loop=false { drive-open joint=h value=90deg near=8 far=24 }
}
";

#[test]
fn one_statement_defines_and_keys_several_axes() {
    assert_same(
        "define-joint neck axes=yxz min=(-1, -2, -3) max=4 rest=(0, 0.5, 0) offset=(1, 0, 0)\ndefine-animation a period-ms=100
        add-keyframe animation=a joint=neck t-ms=0 value=(0.25, 0.5, 0) relative=true",
        "define-joint neck_y axis=y min=-2 max=4 rest=0.5 offset=(1, 0, 0)\ndefine-joint neck_x axis=x min=-1 max=4
        define-joint neck_z axis=z min=-3 max=4\ndefine-animation a period-ms=100\nwith animation=a t-ms=0 {
        add-keyframe joint=neck_x value=0.25\nadd-keyframe joint=neck_y value=1\nadd-keyframe joint=neck_z value=0\n}",
    );
    assert_faults("define-joint j axes=xx", &[(1, "unknown-choice")]);
    assert_faults("define-joint j axis=x min=(0, 0, 0)", &[(1, "wrong-type")]);
    assert_faults(
        "define-joint j axes=xy\ndefine-pose p { pose-joint joint=j value=(1, 1, 1) }",
        &[(2, "undefined-joint")],
    );
}

#[test]
fn a_block_supplies_a_list_of_names() {
    let spin = "add-spin animation=sweep";
    assert_same(&format!("{LEGS}with joints=[yaw] {{ {spin} }}"), &format!("{LEGS}{spin} joints=[yaw]"));
}

#[test]
fn a_clip_is_copied_slowed_and_mirrored_with_its_cues() {
    let walk = format!(
        "{LEGS}add-gait animation=sweep feet=[foot_l, foot_r] stride=5\nadd-swing animation=sweep joints=[yaw] value=0.01\n"
    );
    for (period, fields, pace, sign) in
        [(1000, "", 1.0, 1.0), (3000, "mirror=true", 1.0 / 3.0, -1.0), (1110, "cycles=3", 3000.0 / 1110.0, 1.0)]
    {
        let source = format!("{walk}define-animation b period-ms={period} {{ add-clip source=sweep {fields} }}");
        let built = Played::of(&source);
        let plain = Played { clip: 0, ..Played::of(&source) };
        let knee = if sign < 0.0 { "knee_r" } else { "knee_l" };
        assert!(
            built.most(|time| (built.value(knee, time) - plain.value("knee_l", time * pace)).abs()) < 0.01,
            "{fields}"
        );
        assert!(
            built.most(|time| (built.value("yaw", time) - sign * plain.value("yaw", time * pace)).abs()) < 0.001,
            "{fields}"
        );
        let [from, to] = [0, 1].map(|index| &built.model.rig().animations[index]);
        assert!((to.travel.unwrap().ground_speed - pace * from.travel.unwrap().ground_speed).abs() < 1e-9);
        assert_eq!(to.events[0].part.as_deref(), Some(if sign < 0.0 { "foot_r" } else { "foot_l" }));
    }
}

#[test]
fn a_clip_adds_to_the_keys_that_it_is_laid_over() {
    let played = Played::of(&format!(
        "{LEGS}add-swing animation=sweep joints=[hip_l, knee_l] value=0.4 lag=0\nadd-spin animation=sweep joints=[yaw]
        define-animation b period-ms=1000 {{\nadd-swing joints=[hip_l] value=0.2\nadd-clip source=sweep cycles=2 weight=50% phase=25% joints=[hip_l]
        add-clip source=sweep cycles=2 joints=[yaw]\n}}"
    ));
    let sum = |share: f64| 0.2 * (TAU * share).sin() + 0.2 * (TAU * (2.0 * share - 0.25)).sin();
    assert!(played.most(|time| (played.value("hip_l", time) - sum(time / 1000.0)).abs()) < 0.003);
    assert!(played.most(|time| (played.value("yaw", time) - 2.0 * TAU * time / 1000.0).abs()) < 0.003);
    assert!(played.key_count("knee_l") == 0 && played.lints("key-clash").is_empty());
    let ring = "define-animation b period-ms=9 { add-clip source=sweep }\nadd-clip animation=sweep source=b";
    assert_eq!(lower(&format!("{LEGS}{ring}")).diagnostics[0].code, "clip-cycle");
}

#[test]
fn a_general_spring_does_not_count_twice_in_a_copy() {
    let source = format!(
        "{LEGS}add-swing animation=sweep joints=[hip_l] value=0.4\nadd-spring joints=[knee_l]\ndefine-animation b period-ms=1000 {{ add-clip source=sweep }}"
    );
    let built = Played::of(&source);
    let plain = Played { clip: 0, ..Played::of(&source) };
    assert!(
        built.most(|time| (built.value("knee_l", time) - plain.value("knee_l", time)).abs()) < 1e-6
            && built.key_count("knee_l") > 2
    );
}

#[test]
fn instances_share_a_clip_with_a_warning_or_have_their_own() {
    let uses = "use door at=(8, 0, 8) as=a OWN\nuse door at=(200, 0, 8) as=b OWN";
    assert_faults(&format!("{DOORS}{}", uses.replace("OWN", "")), &[(3, "lost-trigger")]);
    let own = model(&format!("{DOORS}{}", uses.replace("OWN", "own-animations=true")));
    for (clip, (name, x)) in own.rig().animations.iter().zip([("a", 8.0), ("b", 200.0)]) {
        assert_eq!(
            (clip.name.clone(), own.rig().joints[clip.tracks[0].joint].name.clone(), clip.tracks.len()),
            (format!("{name}_open"), format!("{name}_h"), 1)
        );
        assert_eq!(clip.driver, Some(vxs_ir::Driver::Open { position: DVec3::new(x, 0.0, 8.0), near: 8.0, far: 24.0 }));
    }
    assert_eq!(own.rig().animations.len(), 2);
}

#[test]
fn a_part_without_a_pivot_turns_about_the_origin_of_its_use() {
    let prop = model("component prop {\ndefine-part p { define-joint j axis=z }\n}\nuse prop at=(20, 0, 20)");
    assert_eq!([prop.rig().parts[0].pivot, prop.rig().joints[0].pivot], [DVec3::new(20.0, 0.0, 20.0); 2]);
}

#[test]
fn generated_keys_never_replace_or_mix_with_others_in_silence() {
    let [key, gait, swing] = [
        "add-keyframe joint=knee_l t-ms=310 value=0",
        "add-gait feet=[foot_l, foot_r] stride=4",
        "add-swing joints=[knee_l] value=0.1",
    ];
    for (first, second, clashes) in [
        (key, gait, true),
        (gait, key, true),
        (key, swing, true),
        (swing, gait, true),
        (swing, swing, false),
        (key, key, false),
    ] {
        let source = format!("{LEGS}with animation=sweep {{\n{first}\n{second}\n}}");
        let lines = |warning: &vxs_ir::Diagnostic| {
            [warning.span.unwrap(), warning.notes[0].span].map(|span| &source[span.range()])
        };
        let expected = Vec::from_iter(clashes.then_some([second, first]));
        assert_eq!(Played::of(&source).lints("key-clash").iter().map(lines).collect::<Vec<_>>(), expected);
    }
}
