//! What `check` prints, and the manual's pages on it.

use vxs_ir::Choice;
use vxs_ir::lint::Lint;

use super::{Sandbox, items};

#[test]
fn the_plain_output_is_brief_and_counts_what_it_leaves_out() {
    let sandbox = Sandbox::empty();
    let specks = String::from_iter((1..=150).map(|x| format!("set-voxel at=({}, 9, 0) color=#808080\n", 2 * x)));
    let idle = "clear-voxel at=(0, 20, 0)\n";
    for (script, code, kinds) in [
        (
            format!("fill-box at=(0, 0, 0) size=(4, 4, 4) color=#808080\n{specks}{idle}"),
            0,
            &["floating-voxels", "no-effect"][..],
        ),
        (String::from_iter((0..151).map(|nth| format!("let a{nth} = {}{nth}\n", "ü".repeat(nth)))), 1, &[]),
    ] {
        sandbox.write("m.vxs", script);
        let total = items(&sandbox.ask("vxs check m.vxs", code)["diagnostics"]).len();
        let [brief, all] = ["", "--all"].map(|flag| sandbox.run(&format!("vxs check m.vxs {flag}")));
        let shown = |text: &str| text.lines().filter(|line| line.starts_with('[')).count();
        assert!(total >= 150 && brief.code == code && brief.err.len() + brief.out.len() < 4000, "{}", brief.err);
        assert!(brief.err.contains(&format!("And {} others", total - shown(&brief.err))), "{}", brief.err);
        assert!(kinds.iter().all(|kind| brief.err.contains(&format!("[{kind}]"))), "{}", brief.err);
        assert_eq!(shown(&all.err), total);
    }
}

#[test]
fn the_manual_explains_each_lint_and_finds_the_limits() {
    let sandbox = Sandbox::empty();
    for code in Lint::WORDS {
        assert!(vxs_lang::manual::page(Some(code)).unwrap().contains("- reported when: "), "{code}");
    }
    assert!(sandbox.ok("vxs docs comes-apart").out.contains("not reported for: feathers"));
    assert!(sandbox.ok("vxs docs --search limit on joints").out.contains("joints: at most 16,384"));
}

#[test]
fn inspect_gives_the_bounds_at_rest() {
    let sandbox = Sandbox::empty();
    sandbox.write("m.vxs", "fill-box at=(0, 0, 0) size=(2, 2, 10) color=#808080\ndefine-joint j axis=y rest=90deg");
    assert!(sandbox.ok("vxs inspect m.vxs").out.contains("at rest it reaches from (0, 0, -2) to (10, 2, 0)"));
    let answer = sandbox.ask("vxs inspect m.vxs", 0);
    assert!((answer["restBounds"]["max"][0].as_f64().unwrap() - 10.0).abs() < 1e-9 && answer["bounds"]["max"][0] == 1);
}

#[test]
fn a_suggested_command_has_the_values_that_caused_the_fault() {
    let sandbox = Sandbox::empty();
    let script = "param drop = 0\nfill-box at=(0, 0, 0) size=(4, 4, 4) color=#808080\n\
                  define-joint sink kind=translation axis=y min=-9 max=0\n\
                  define-animation fall period-ms=1s { add-keyframe joint=sink t-ms=0 value=(0 - drop) }";
    sandbox.write("m.vxs", script);
    let said = sandbox.run("vxs check m.vxs --set drop=3").err;
    assert!(said.contains("vxs render m.vxs --set 'drop=3' --"), "{said}");
}

#[test]
fn a_taken_voxel_keeps_the_line_that_drew_it() {
    let sandbox = Sandbox::empty();
    let script = "define-part body { fill-box at=(0, 0, 0) size=(4, 4, 4) color=#808080 }\n\
                  define-part top { fill-box at=(0, 2, 0) size=(4, 4, 4) mode=take source=body }";
    sandbox.write("m.vxs", script);
    let voxel = &sandbox.ask("vxs inspect m.vxs --at 1,3,1", 0)["at"]["voxels"][0];
    assert_eq!(voxel["part"], "top");
    assert_eq!(Vec::from_iter(items(&voxel["statements"]).iter().map(|statement| &statement["line"])), [1, 2]);
}
