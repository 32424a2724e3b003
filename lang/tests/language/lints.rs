//! Each lint must report the line marked `// !` in a faulty model, and nothing in a similar, sound model.

use vxs_ir::{Diagnostic, lint};

use super::{faults, lower, lower_with, report};

const BLOCK: &str =
    "volume size=(32, 32, 32)\nlet a = #ff0000\nlet b = #0000ff\nfill-box at=(4, 0, 4) size=(8, 4, 8) color=a\n";
const ARM: &str = "volume size=(32, 32, 32)\nlet a = #ff0000\nlet b = #0000ff
    define-part body { fill-box at=(4, 4, 4) size=(8, 4, 8) color=a }
    define-part arm parent=body { fill-box at=(7, 8, 7) size=(2, 6, 2) color=b }
    define-joint j part=arm axis=y pivot=(8, 8, 8) min=-7 max=7\n";

/// Each finding's line and diagnostic.
fn findings_in(lowered: vxs_lang::Lowered) -> Vec<(usize, Diagnostic)> {
    assert_eq!(faults(&lowered), [], "{}", report(&lowered));
    let sources = lowered.sources.clone();
    let found =
        lint::run(&lowered.into_program().expect("no errors").compile().expect("within the limits")).into_iter();
    found.map(|finding| (sources.locate(finding.diagnostic.span.expect("a place")).line, finding.diagnostic)).collect()
}

pub(super) fn findings(source: &str) -> Vec<(usize, Diagnostic)> {
    findings_in(lower(source))
}

/// `@` in the script stands for the faulty text, and then for each sound one.
#[track_caller]
pub(super) fn check(code: &str, script: &str, faulty: &str, figures: &str, sound: &[&str]) {
    let source = script.replace('@', faulty);
    let line = source.lines().position(|line| line.ends_with("// !")).expect("a marked line") + 1;
    let found: Vec<_> = findings(&source).into_iter().filter(|(_, diagnostic)| diagnostic.code == code).collect();
    assert!(
        found.iter().all(|(at, warning)| *at == line && warning.hint.is_some())
            && found.first().is_some_and(|(_, first)| first.message.contains(figures)),
        "{source}\n{found:#?}"
    );
    assert!(findings(&format!("allow {code}\n{source}")).iter().all(|(_, diagnostic)| diagnostic.code != code));
    for sound in sound {
        let found = findings(&script.replace('@', sound));
        assert!(found.is_empty(), "{sound}\n{found:#?}");
    }
}

#[test]
fn curves() {
    let keys = |keys: &[&str]| {
        format!(
            "{ARM}define-animation m period-ms=1000\nwith animation=m joint=j {{\nadd-keyframe {}\n}}",
            keys.join("\nadd-keyframe ")
        )
    };
    let middle = |key: &str| keys(&["t-ms=0 value=0", &format!("{key} // !"), "t-ms=1000 value=0"]);
    check("key-out-of-range", &middle("t-ms=500 value=@"), "7.5", "-7 to 7", &["7", "7.0004"]);
    check(
        "key-past-period",
        &keys(&["t-ms=0 value=0", "t-ms=500 value=1", "t-ms=@ value=0 // !"]),
        "1001",
        "1001 ms",
        &["1000"],
    );
    check(
        "ignored-handle",
        &middle("t-ms=500 value=1 out-handle=(99, 0) interp=@"),
        "ease-in",
        "`ease-in`",
        &["bezier"],
    );
    check(
        "ignored-handle",
        &keys(&["t-ms=0 value=0 interp=@", "t-ms=500 value=1 interp=linear in-handle=(-99, 0) // !"]),
        "linear",
        "key before",
        &["bezier"],
    );
    check("backward-handle", &middle("t-ms=500 value=1 in-handle=(@, 0)"), "50", "50 ms", &["-50", "-500"]);
    check("backward-handle", &middle("t-ms=500 value=1 out-handle=(@, 0)"), "900", "900 ms", &["510"]);
    check(
        "loop-seam",
        &keys(&["t-ms=0 value=0 interp=linear", "t-ms=500 value=2", "t-ms=1000 value=@ // !"]),
        "1",
        "from 1 back to 0",
        &["0", "6.28319", "-360deg"],
    );
    check(
        "two-key-loop",
        &keys(&["t-ms=0 value=0", "t-ms=500 value=1 interp=@ // !"]),
        "bezier",
        "NaN",
        &["ease-in-out"],
    );
    check(
        "degrees-as-radians",
        &middle("t-ms=500 value=@").replace("min=-7 max=7", ""),
        "45",
        "45 radians",
        &["45deg", "44", "720deg"],
    );
    let still = keys(&["t-ms=0 value=1 interp=linear", "t-ms=500 value=@ interp=linear"])
        .replace("period-ms=1000", "period-ms=1000 // !");
    check("static-animation", &still, "1", "moves no voxel", &["1.1"]);
}

/// A body on two feet that slide and rise. `keys` gives each foot's (share of the cycle, z, y), half a cycle apart.
fn walker(keys: &str, more: &str) -> String {
    format!(
        "volume size=(32, 32, 32)\ndefine-part p {{ fill-box at=(4, 6, 4) size=(8, 8, 24) color=#000000 }}\ndefine-animation m period-ms=1000
        symmetric plane=x at=8 {{ define-part q_l parent=p {{
          fill-box at=(5, 0, 14) size=(2, 9, 4) color=#000000
          define-joint z_l kind=translation axis=z\ndefine-joint y_l kind=translation axis=y\ndefine-joint x_l axis=x pivot=(6, 0, 16)
          for key in {keys} {{ with animation=m interp=linear {{
            let time = mod(key.x + (if mirrored then 500 else 0), 1000)
            for t in [time, if time == 0 then 1000 else time] {{
              add-keyframe joint=z_l t-ms=t value=key.y // z
              add-keyframe joint=y_l t-ms=t value=key.z // y
            }}
          }} }}\n{more}
        }} }}"
    )
}

#[test]
fn walking() {
    let good = "[(0, 4, 0), (250, 0, 0), (500, -4, 0), (750, 0, 2)]";
    let blaming_the_stride = walker("@", "").replace("// z", "// !");
    check(
        "walks-backward",
        &blaming_the_stride,
        "[(0, -4, 0), (250, 0, 0), (500, 4, 0), (750, 0, 2)]",
        "from z = 12 to z = 20",
        &[good],
    );
    check(
        "no-lift",
        &blaming_the_stride,
        "[(0, 4, 0), (500, -4, 0)]",
        "is not lifted",
        &["[(0, 4, 0), (500, -4, 0), (750, 0, 0.8)]"],
    );
    check("no-lift", &blaming_the_stride, "[(0, 4, 0), (500, -4, 0), (600, -3, 3), (750, 0, 0)]", "drags", &[good]);
    check(
        "foot-slide",
        &blaming_the_stride,
        "[(0, 4, 0), (100, -4, 0), (500, -4, 0), (750, 0, 2)]",
        "while planted",
        &["[(0, 4, 0), (220, 0, 0), (500, -4, 0), (750, 0, 2)]"],
    );
    check(
        "below-ground",
        &walker("@", "").replace("// y", "// !"),
        "[(0, 4, 0), (250, 0, -1), (500, -4, 0), (750, 0, 2)]",
        "sinks 1 voxels",
        &["[(0, 4, 0), (250, 0, -0.3), (500, -4, 0), (750, 0, 2)]"],
    );
    let tilting = walker(good, "add-keyframe animation=m joint=x_l t-ms=0 value=@").replace("// z", "// !");
    check("foot-tilt", &tilting, "20deg", "20°", &["10deg"]);
    let travelling = "\ndefine-joint go part=p kind=translation axis=z\nwith animation=m joint=go interp=linear { add-keyframe t-ms=0 value=0\nadd-keyframe t-ms=1000 value=@ // !\n}";
    check("root-drift", &(walker(good, "") + travelling), "16", "16 voxels", &["0"]);
}

#[test]
fn the_implied_ground_speed_is_that_of_the_planted_feet() {
    let model = super::model(&walker("[(0, 4, 0), (500, -4, 0), (750, 0, 2)]", ""));
    let gait = vxs_ir::footfalls::FootFinder::of(&model).gait(&model.rig().animations[0]).unwrap();
    assert!(
        gait.feet.len() == 2 && (gait.ground_speed - 16.0).abs() < 1e-6 && (gait.feet[0].stride - 8.0).abs() < 1e-6
    );
}

#[test]
fn an_allowance_with_a_block_holds_only_there_and_reaches_through_use() {
    let module = "export component dot { set-voxel at=(0, 20, 0) color=#000000 }";
    let source = format!("import \"m\"\n{BLOCK}allow floating-voxels {{\nuse m.dot\n}}\nuse m.dot at=(9, 0, 0)");
    let found = findings_in(lower_with(&source, &[("m", module)], &[]));
    assert!(matches!(&found[..], [(9, only)] if only.code == "floating-voxels"), "{found:#?}");
}

#[test]
fn a_model_that_is_too_intricate_says_so() {
    let dust = "for i in 0..80 { for j in 0..80 { set-voxel at=(2 * i, 0, 2 * j) color=#000000 } }";
    assert_eq!(findings(dust).iter().map(|(_, found)| found.code).collect::<Vec<_>>(), ["too-large-to-lint"]);
}
