//! The lints that judge any clip. Each must report the line marked `// !`, and nothing in a similar, sound model.

use super::lints::{check, findings};
use super::motion::LEGS;

fn codes(source: &str) -> Vec<(usize, &'static str)> {
    findings(source).into_iter().map(|(line, warning)| (line, warning.code)).collect()
}

/// A line for each key, given as a time and a value.
fn keys(joint: &str, keys: &str) -> String {
    let key = |key: &str| {
        format!("add-keyframe animation=a joint={joint} interp=linear t-ms={}\n", key.replacen(' ', " value=", 1))
    };
    keys.split(", ").map(key).collect()
}

#[test]
fn feet_are_judged_in_a_clip_that_is_no_walk() {
    let moving = |joint: &str, remedy: &str| {
        format!("{LEGS}define-joint j part=hull {joint}\nadd-swing animation=sweep joints=[j] value=@ // !\n{remedy}")
    };
    for (joint, value, code, figures) in [
        ("kind=translation axis=z", "3", "foot-slide", "slides 6 voxels"),
        ("kind=translation axis=x", "2", "foot-slide", "slides 4 voxels"),
        ("axis=y pivot=(4, 0, 8)", "15deg", "foot-twist", "twists 30°"),
    ] {
        let found = findings(&moving(joint, "").replace('@', value));
        let own: Vec<_> = found
            .iter()
            .filter(|(line, warning)| (*line, warning.code) == (21, code) && warning.message.contains(figures))
            .collect();
        assert!(matches!(&own[..], [(_, both)] if both.message.contains("; likewise `foot_")), "{found:#?}");
    }
    let planted = "add-gait animation=sweep feet=[foot_l, foot_r] stride=0 lift=0";
    assert_eq!(codes(&moving("kind=translation axis=z", planted).replace('@', "3")), []);
    assert_eq!(codes(&format!("allow off-center-pivot\n{LEGS}add-spin animation=sweep joints=[yaw]")), []);
    let tapping = format!("{LEGS}add-swing animation=sweep joints=[ankle_l] value=@ // !");
    check("foot-tilt", &tapping, "20deg", "tilts 20°", &["8deg"]);
}

#[test]
fn a_hop_and_a_sideways_walk_are_judged_against_their_own_ground() {
    let hips = "symmetric plane=x at=4 {\ndefine-joint splay_l part=thigh_l axis=z\ndefine-joint bank_l part=foot_l axis=z\n}\n";
    for gait in ["stride=4 lift=4 pattern=hop duty=45%", "stride=2 direction=-90deg", "stride=2 direction=40deg"] {
        let source = format!("{LEGS}{hips}add-gait animation=sweep feet=[foot_l, foot_r] {gait}\n");
        assert_eq!(codes(&source), [], "{gait}");
        let drifting = "define-joint j part=hull kind=translation axis=x\ndefine-animation b period-ms=1s {\nadd-clip source=sweep\nadd-swing joints=[j] value=2 cycles=2\n}";
        assert!(codes(&format!("{source}{drifting}")).contains(&(28, "foot-slide")), "{gait}");
    }
}

#[test]
fn an_axe_that_touches_the_ground_is_no_foot() {
    let axe = "define-part axe parent=hull pivot=(9, 14, 8) {\nfill-box at=(8, 12, 7) size=(4, 2, 2) color=#56684a
        fill-box at=(10, 0, 7) size=(2, 14, 2) color=#56684a\ndefine-joint chop axis=x\n}\nadd-swing animation=sweep joints=[chop] value=15deg\n";
    assert_eq!(
        codes(&format!("{LEGS}{axe}add-gait animation=sweep feet=[foot_l, foot_r] stride=3 crouch=0.3 bob=0")),
        []
    );
}

#[test]
fn faults_with_one_cause_are_listed_in_one_warning() {
    let sink = "define-joint up part=hull kind=translation axis=y\ncomponent sink(by) { add-keyframe joint=up t-ms=0 value=by }
        define-animation a period-ms=9 { use sink by=-2 }\ndefine-animation b period-ms=9 { use sink by=-9 }";
    let said = |source: &str, code: &str| {
        findings(source)
            .into_iter()
            .filter(|(_, warning)| warning.code == code)
            .map(|(_, warning)| warning.message.clone())
            .collect::<Vec<_>>()
    };
    let sinks = said(&format!("{LEGS}{sink}"), "below-ground");
    assert!(
        matches!(&sinks[..], [all] if all.contains("sinks 9") && all.contains("of `b`") && all.ends_with("also in `a`")),
        "{sinks:?}"
    );
    let bricks = "define-palette colors=[#757161, #4e4a4e]\ndefine-material m style=brick color=#757161 accent=#4e4a4e\nfill-box at=(0, 0, 0) size=(16, 32, 4) color=m";
    assert_eq!(
        said(bricks, "off-palette").iter().map(|message| &message[..7]).collect::<Vec<_>>(),
        ["#686556", "#817e6f"]
    );
    let specks = said(
        "fill-box at=(0, 0, 0) size=(9, 2, 9) color=#000000\nfor i in 0..3 { set-voxel at=(3 * i, 5, 0) color=#000000 }",
        "floating-voxels",
    );
    assert!(matches!(&specks[..], [all] if all.ends_with("and 2 more like it")), "{specks:?}");
}

#[test]
fn shapes_are_judged_as_they_stand_at_rest() {
    let turned = "volume size=(24, 24, 24)\ndefine-part a pivot=(12, 0, 12) {\ndefine-joint j axis=y rest=30deg\nfill-box at=(8, 0, 8) size=(8, 4, 8) color=#ff0000\n}
        define-part b parent=a { fill-box at=(8, 2, 8) size=(8, 4, 8) color=#ff0000 }\n";
    let painted = format!(
        "{turned}fill-box part=a at=(0, @, 0) size=(24, 1, 24) mode=paint color=#0000ff // !\nset-voxel part=b at=(8, 6, 8) color=#00ff00"
    );
    check("z-fighting", &painted, "3", "32 visible faces", &["1"]);
    check(
        "clipped",
        &format!("{turned}define-joint k part=a axis=x offset=(0, @, 0) // !"),
        "22",
        "`a` stands 2 voxels",
        &["18"],
    );
}

#[test]
fn a_joint_excuses_no_part_that_comes_from_afar() {
    let rider = "define-part horse {
      fill-box at=(17, 0, 8) size=(6, 14, 22) color=#dddddd
      fill-box at=(15, 14, 15) size=(2, 3, 2) color=#dddddd
      define-part neck pivot=(20, 14, 28) {
        fill-box at=(18, 14, 26) size=(4, 10, 4) color=#8a3f38
        define-joint nod axis=x
      }
      define-part lance pivot=(16, 18, 16) {
        fill-box at=(15, 17, 15) size=(1, 1, 24) color=#4a8f58
        define-joint sweep axis=y
      }
    }
    define-animation a period-ms=1s\n";
    let is_reported = |turn: &str| {
        let source = format!("{rider}{}", keys("sweep", &format!("0 0, 500 {turn}")));
        codes(&source).iter().any(|(_, code)| *code == "passes-through")
    };
    assert!(is_reported("20deg") && !is_reported("-20deg"));
}

#[test]
fn a_leg_passes_through_the_other_leg() {
    let crossing = format!(
        "{LEGS}define-joint splay part=thigh_l axis=z\nadd-swing animation=sweep joints=[splay] around=@ value=5deg // !"
    );
    let is_reported = |around: &str| codes(&crossing.replace('@', around)).contains(&(21, "passes-through"));
    assert!(is_reported("-40deg") && !is_reported("40deg"));
}

#[test]
fn our_own_runs_do_not_slide_as_a_toe_leaves_the_ground() {
    for (stride, period) in [(6, 400), (7, 600), (8, 800), (6, 1000)] {
        let run = format!(
            "{LEGS}define-animation run period-ms={period} {{ add-gait feet=[foot_l, foot_r] stride={stride} duty=30% roll=25deg lift=2 }}"
        );
        assert_eq!(codes(&run), [(19, "static-animation")], "{stride} in {period} ms");
    }
}

#[test]
fn a_twist_of_the_hips_is_no_walk() {
    let twist = format!(
        "{LEGS}define-joint j part=hull axis=y pivot=(4, 0, 8)\nadd-swing animation=sweep joints=[j] value=40deg"
    );
    let found = codes(&twist);
    assert!(found.contains(&(21, "foot-twist")) && found.iter().all(|(_, code)| *code != "no-lift"), "{found:?}");
}

#[test]
fn the_allowance_in_a_hint_silences_all_that_its_warning_lists() {
    let comb = "define-part wall { fill-box at=(0, 0, 0) size=(40, 12, 6) color=#808080 }
      define-animation a period-ms=1s
      for i in 0..@ {
        define-part \"tooth_{i}\" parent=wall pivot=(4 * i + 1, 13, 3) {
          fill-box at=(4 * i, 12, 2) size=(2, 12, 2) color=#808080
          define-joint \"j{i}\" axis=z
        }
        add-keys animation=a joint=\"j{i}\" keys=[(0, 0), (500, 180deg), (1s, 0)]
      }\n";
    // Many teeth also pass through each other, so their pattern comes twice.
    for (count, list) in [("1", "[tooth_0, wall]"), ("9", "[\"tooth_*\", wall, \"tooth_*\"]")] {
        let source = comb.replace('@', count);
        let found = findings(&source);
        let [(_, only)] = &found[..] else { panic!("{found:#?}") };
        let allowance = only.hint.as_ref().unwrap().split('`').find(|quoted| quoted.starts_with("allow")).unwrap();
        assert_eq!(allowance, format!("allow passes-through parts={list}"));
        assert_eq!(codes(&format!("{source}{allowance}")), []);
    }
}

#[test]
fn a_skid_is_reported_when_it_happens() {
    let skid = format!(
        "{LEGS}define-joint j part=hull kind=translation axis=z\ndefine-animation a period-ms=2s loop=false\n{}",
        keys("j", "0 0, 700 0, 850 4, 2000 4.2")
    );
    let found = findings(&skid);
    let (_, slide) = found.iter().find(|(_, warning)| warning.code == "foot-slide").unwrap();
    assert!(
        slide.message.contains("from 700 to 850 ms") && slide.hint.as_ref().unwrap().contains("--time 775"),
        "{slide:?}"
    );
}
