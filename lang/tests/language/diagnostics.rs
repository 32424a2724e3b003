//! Reports. Each snapshot shows a source and what is said about it.

use super::{assert_faults, lower, lower_with, report};

fn snapshot(name: &str, source: &str, files: &[(&str, &str)]) {
    let others: String = files.iter().map(|(name, text)| format!("--- {name}\n{text}\n")).collect();
    let text = format!("--- main.vxs\n{source}\n{others}--- report\n{}", report(&lower_with(source, files, &[])));
    insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, { insta::assert_snapshot!(name, text) });
}

#[test]
fn slips_show_the_mended_line() {
    let source = r##"define-part “hull”
fill_box part=hull at=(1, 2, 3) size=(1, 1, 1) color=#ff0000
voxel-anim set-voxel --part hull --x 1 --y 2 --z -3 --color "#FF0000"
set-voxel --part hull --at=1,2,3 --color #ff0000
define-joint a part=hull axis=y min=-0,5 max=1
define-joint b part=hull axis=y pivot=(1,5, 2, 3)
set-voxel part=hull at=1,2,3 color=#ff0000
set-voxel part=hull at=(1, 2, 3) colour=#ff0000
set-voxel part=hull at=(1, 2, 3) color #ff0000
fill-sphere part=hull center=(1, 2, 3) r=2 + 1 color=#ff0000
define-joint c part=hull axis=y rest=5.
#comment"##;
    snapshot("slips", source, &[]);
    let lowered = lower(source);
    assert_eq!(lowered.diagnostics.len(), source.lines().count());
    for diagnostic in &lowered.diagnostics {
        let hint = lowered.sources.full_hint(diagnostic).unwrap();
        let mended = hint.split_once("rite: ").unwrap().1;
        assert_faults(&format!("define-part hull\n{mended}"), &[]);
    }
}

#[test]
fn values() {
    let source = "let n = 3
fill-box at=(1, 2.5, 3) size=(n-1, 1, 1) color=#ff000080
fill-box at=(1, 2.5, 3) size=(n-1, 1, 1) color=stel
fill-cylinder center=(0, 0, 0) r=3deg height=-1 axis=w
let n = lighten(#102030, 10)
define-animation walk period-ms=2sec
assert (n * 2 < 5) \"n is {n}\"";
    snapshot("values", source, &[]);
}

#[test]
fn the_trail_runs_through_calls_loops_uses_and_imports() {
    let module = "export fn share(n) = 12 / n\nexport component row(n) {\n  for i in 0..n {\n    set-voxel at=(share(1 - i), 0, 0) color=#000000\n  }\n}\nlet secret = oops";
    snapshot(
        "trail",
        "import \"./parts.vxs\" as parts\nuse parts.row n=3\nlet x = parts.secret",
        &[("parts.vxs", module)],
    );
}

#[test]
fn sockets_and_motion_point_at_both_ends() {
    let source = "component gun kind=weapon {}
component lamp {}
component wave {
  add-keyframe animation=idle joint=wrist t-ms=0 value=10deg
  add-keyframe animation=idle joint=elbow t-ms=0 value=10deg
}
define-part arm {
  define-socket hand at=(0, 0, 0) kind=weapon
  define-joint wrist kind=translation axis=x
}
define-animation idle period-ms=1s
use wave";
    snapshot("motion", source, &[]);
    let attached = source.replace("use wave", "use lamp socket=hand\nuse gun socket=hand\nuse gun socket=hand");
    snapshot("sockets", &attached, &[]);
}

#[test]
fn one_mistake_makes_one_report() {
    let voxel = "set-voxel at=(0, 0, 0) color=#000000";
    for (source, line, code) in [
        ("let a = (1 +\nlet b = a".into(), 1, "unclosed-bracket"),
        ("lte a = 1\nlet b = a".into(), 1, "unknown-statement"),
        ("a = 1\nlet b = a".into(), 1, "syntax"),
        (format!("define-prat hull\n{voxel} part=hull"), 1, "unknown-statement"),
        (format!("define-part hull pivot=3 {{\n{voxel}\n}}\n{voxel} part=hull"), 1, "wrong-type"),
        ("define-animation a period-ms=1deg\nadd-keyframe animation=a joint=j t-ms=0 value=0".into(), 1, "wrong-unit"),
        ("with colour=#000000 {\nset-voxel at=(0, 0, 0)\n}".into(), 1, "unknown-field"),
        ("with color=oops {\nset-voxel at=(0, 0, 0)\nset-voxel at=(1, 0, 0)\n}".into(), 1, "undefined-name"),
        ("for i in 0..50 {\nlet x = i + oops\n}".into(), 2, "undefined-name"),
        ("for i on 0..5 {\nlet x = i\n}".into(), 1, "syntax"),
        ("import \"./gone.vxs\" as m\nlet x = m.a + m.f(1)\nuse m.c".into(), 1, "bad-import"),
        ("component c(a=) {\nlet x = a\n}\nuse c a=1".into(), 1, "syntax"),
        ("volume voxels-per-metre=oops\nlet x = 2m".into(), 1, "undefined-name"),
        ("set-voxel at=(0, 0, 0) color=1\nassert (bounds().size.x == 1)".into(), 1, "wrong-type"),
        ("if oops {\n} else {\n}".into(), 1, "undefined-name"),
        (format!("symmetric plane=x at=4 {{\n{voxel} part=arm_l\n}}"), 2, "undefined-part"),
    ] {
        assert_faults(&source, &[(line, code)]);
    }
}

#[test]
fn code_that_never_runs_is_checked() {
    let source = "component unused(a=1) {\nfil-box\nset-voxel at=(a, b, 0) colr=1\nuse nothing\n}\nfn f(x) = g(y)\nif false {\nparam p = 1\n}";
    let names = [
        (3, "undefined-name"),
        (3, "unknown-field"),
        (4, "undefined-name"),
        (6, "undefined-name"),
        (6, "undefined-name"),
    ];
    assert_faults(source, &[&[(2, "unknown-statement")], &names[..], &[(8, "misplaced")]].concat());
}

#[test]
fn invalid_rigs_and_volumes_are_refused() {
    for (source, code) in [
        ("define-part a parent=b\ndefine-part b parent=a", "parent-cycle"),
        ("define-part a\ndefine-part A", "name-clash"),
        ("define-part a\ndefine-part \"../b\"", "unsafe-name"),
        ("define-part a\ndefine-joint j part=a axis=x min=1 max=0", "bad-range"),
        ("define-part a\ndefine-joint j part=a axis=x rest=1e999", "not-finite"),
        ("define-part a\nset-pivot part=b at=(0, 0, 0)", "undefined-part"),
        ("define-part a\nadd-keyframe animation=x joint=j t-ms=0 value=0", "undefined-animation"),
        ("define-part a\nclear-voxel at=(0, 0, 0)", "missing-part"),
        ("volume size=(1, 1, 1)\nvolume size=(1, 1, 1)", "misplaced-volume"),
        ("clear-voxel at=(0, 0, 0)\nvolume size=(1, 1, 1)", "misplaced-volume"),
        ("\nclear-voxel at=(0, 0, 0) x=1", "duplicate-field"),
        ("\nvxs 3", "unknown-version"),
        ("require-animation a\nrequire-animation a loop=false", "redefinition"),
    ] {
        let lowered = lower(source);
        assert!(super::faults(&lowered).contains(&(2, code)), "{source}\n{}", report(&lowered));
    }
    let dangling = "define-part a parent=b\ndefine-joint j part=c axis=x\ndefine-animation m period-ms=1\nadd-keyframe animation=m joint=k t-ms=0 value=0";
    assert_faults(dangling, &[(1, "dangling-name"), (2, "dangling-name"), (4, "dangling-name")]);
    assert!(lower(dangling).program().is_some());
}

#[test]
fn reports_cannot_drive_the_terminal() {
    let text = report(&lower("assert (false) \"\u{1b}[2J\u{7}\" // \u{1b}]0;x\u{7}\u{2028}\n\u{1b}"));
    assert!(text.contains("assertion-failed") && text.chars().all(|c| c == '\n' || !c.is_control()), "{text:?}");
}
