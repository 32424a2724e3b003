//! The lints that judge any clip. Each must report the line marked `// !`, and nothing in a similar, sound model.

use super::lints::{check, findings};
use super::motion::LEGS;

const TANK: &str = "define-part deck {
  fill-box at=(0, 0, 0) size=(16, 6, 32) color=#56684a
  define-part turret pivot=(8, 6, 8) {
    fill-box at=(4, 6, 4) size=(8, 6, 8) color=#7d8c4e
    define-part barrel pivot=(8, 9, 10) {
      fill-box at=(7, 8, 9) size=(2, 2, 20) color=#383b41
      define-joint pitch axis=x
      define-joint recoil kind=translation axis=z
    }
  }
}
define-animation a period-ms=1s
";

const PISTON: &str = "define-part frame {
  fill-box at=(0, 0, 0) size=(2, 40, 32) color=#44484f
  define-part crank pivot=(3, 28, 8) {
    fill-cylinder center=(2, 27.5, 7.5) r=6 height=2 axis=x color=#c69a4b
    define-joint turn axis=x
    define-part rod pivot=(5, 28, 12) {
      fill-box at=(4, 27, 11) size=(2, 2, 14) color=#8a8f98
      define-joint swing axis=x
      define-socket eye at=(5, 28, 24)
    }
  }
  define-part piston pivot=(5, 28, 24) {
    fill-box at=(2, 26, 23) size=(2, 4, 6) color=#7a5527
    define-joint slide kind=translation axis=z
  }
}
";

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
fn a_barrel_passes_through_its_deck_but_not_its_own_mount() {
    let swing = format!("{TANK}add-swing animation=a joints=[pitch] @ // !");
    check(
        "passes-through",
        &swing,
        "value=25deg",
        "into `deck` at 750 ms of `a`",
        &["around=20deg value=20deg", "value=10deg"],
    );
    assert_eq!(codes(&format!("{TANK}add-swing animation=a joints=[recoil] around=-2.5 value=2.5")), []);
}

#[test]
fn a_thin_blade_is_caught_as_it_flashes_through_a_thin_post() {
    let source = "define-part base {\nfill-box at=(0, 0, 0) size=(40, 1, 40) color=#808080\nfill-box at=(20, 1, 20) size=(1, 5, 1) color=#808080
        fill-box at=(33, 1, 20) size=(1, @, 1) color=#808080\ndefine-part blade pivot=(20.5, 6, 20.5) {
        fill-box at=(20, 6, 20) size=(2, 2, 18) color=#808080\ndefine-joint j axis=y\n}\n}\ndefine-animation a period-ms=2s loop=false\n";
    let cut = keys("j", "0 0, 900 0, 1000 170deg // !");
    check("passes-through", &format!("{source}{cut}"), "12", "`blade` goes", &["5"]);
}

#[test]
fn a_lid_passes_through_its_chest_if_it_opens_the_wrong_way() {
    let chest = "define-part chest {\nfill-box at=(0, 0, 0) size=(12, 12, 10) color=#808080\ndefine-part lid pivot=(6, 12, 0) {
        fill-box at=(0, 12, 0) size=(12, 2, 10) color=#808080\ndefine-joint hinge axis=x\n}\n}\ndefine-animation a period-ms=1s loop=false\n";
    check(
        "passes-through",
        &format!("{chest}{}", keys("hinge", "0 0, 1000 @ // !")),
        "-60deg",
        "into `chest`",
        &["100deg"],
    );
}

#[test]
fn a_rod_comes_apart_from_its_piston_unless_it_is_pinned_or_let_go() {
    let source = format!("{PISTON}@\ndefine-animation run period-ms=1200 {{ add-spin joints=[turn] }} // !");
    let pin = "add-pin place=eye target=piston joints=[swing, slide]";
    check(
        "comes-apart",
        &source,
        "",
        "`piston` and `rod` come apart",
        &[pin, &format!("{pin} to-ms=100 blend-ms=300")],
    );
}

#[test]
fn a_hand_comes_apart_from_a_grip_that_it_shares_cells_with() {
    let source = format!(
        "{TANK}define-part hand parent=deck {{ fill-box at=(6, 6, 22) size=(@, 5, 3) color=#383b41 }}\nadd-swing animation=a joints=[pitch] around=15deg value=15deg phase=-25% // !"
    );
    check("comes-apart", &source, "4", "share cells", &["1"]);
}

#[test]
fn a_gap_that_can_be_seen_through_is_found() {
    let source = format!(
        "{TANK}define-part post parent=deck {{ fill-box at=(3, 6, 4) size=(1, 9, 2) color=#56684a }}\ndefine-joint rise part=turret kind=translation axis=y\n{}",
        keys("rise", "0 0, 500 @ // !, 1000 0")
    );
    check("comes-apart", &source, "0.9", "a gap of 0.9 voxels", &["0.4"]);
}

#[test]
fn a_stray_key_jerks_but_a_step_a_recoil_and_a_blow_do_not() {
    let smooth = format!("{TANK}{}", keys("pitch", "0 0, 460 20deg, 500 @ // !, 540 22deg, 1000 0"));
    check("jerk", &smooth, "50deg", "28° and back in 80 ms, at 500 ms of `a`", &["21deg"]);
    check(
        "jerk",
        &format!("{TANK}{}", keys("pitch", "0 0, 500 10deg, 510 @ // !, 1000 0")),
        "45deg",
        "35° in 10 ms",
        &["11deg"],
    );
    let stepped = keys("pitch", "0 0, 460 20deg, 500 50deg, 540 22deg, 1000 0").replace("linear", "constant");
    for meant in
        [stepped, keys("recoil", "0 0, 400 0, 420 -3, 480 0"), keys("pitch", "0 0, 500 70deg, 560 0, 600 6deg, 1000 0")]
    {
        assert_eq!(codes(&format!("{TANK}{meant}")), [], "{meant}");
    }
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
        assert_eq!(own.len(), 2, "{found:#?}");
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
fn warnings_that_share_a_line_do_not_hide_each_other() {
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
        matches!(&sinks[..], [b, a] if b.contains("sinks 9") && b.contains("`b`") && a.contains("sinks 2")),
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
    assert!(matches!(&specks[..], [all] if all.ends_with("and 2 more from this line")), "{specks:?}");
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
fn a_blade_cannot_hide_in_the_seam_between_two_parts() {
    let source = "define-part hips {
      fill-box at=(10, 0, 10) size=(10, 10, 6) color=#56684a
      define-part torso pivot=(15, 10, 13) {
        fill-box at=(10, 10, 10) size=(10, 10, 6) color=#7d8c4e
        fill-box at=(20, 18, 12) size=(5, 2, 2) color=#7d8c4e
        fill-box at=(23, 11, 12) size=(2, 7, 2) color=#7d8c4e
        define-part sword pivot=(24, 10, 13) {
          fill-box at=(23, 9, 12) size=(1, 2, 16) color=#8a8f98
          define-joint cut axis=y
        }
      }
    }
    define-animation a period-ms=1s\n";
    let cut = keys("cut", "0 0, 500 @ // !, 1000 0");
    check("passes-through", &format!("{source}{cut}"), "-90deg", "`sword` goes", &["90deg"]);
}

#[test]
fn a_door_that_is_hinged_about_the_wrong_axis_sweeps_through_its_wall() {
    let source = "define-part wall {
      fill-box at=(0, 0, 10) size=(40, 26, 2) color=#808080
      clear-box at=(15, 0, 10) size=(10, 18, 2)
      define-part door pivot=(15, 0, 11) {
        fill-box at=(15, 0, 10) size=(10, 18, 2) color=#7a5527
        define-joint hinge axis=@
      }
    }
    define-animation a period-ms=1s loop=false\n";
    let opening = keys("hinge", "0 0, 1000 80deg // !");
    check("passes-through", &format!("{source}{opening}"), "z", "`door` goes", &["y"]);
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
fn an_over_steered_wheel_is_blamed_on_its_steering() {
    let source = format!(
        "define-part car {{
          fill-box at=(6, 3, 0) size=(14, 10, 30) color=#56684a
          define-part wheel pivot=(21, 7, 15) {{
            fill-cylinder center=(20, 6.5, 14.5) r=7 height=3 axis=x color=#383b41
            define-joint steer axis=y
            define-joint roll axis=x
          }}
        }}
        define-animation a period-ms=1s\nadd-spin animation=a joints=[roll] turns=3\n{}",
        keys("steer", "0 0, 500 @ // !, 1000 0")
    );
    check("passes-through", &source, "70deg", "into `car`", &["5deg"]);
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
