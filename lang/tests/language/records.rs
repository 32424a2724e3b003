//! Records: `(size=40, coat=#87654a)`.

use super::{assert_faults, assert_same, faults, lower, lower_with};

const RAT: &str = "let rat = (size=4, coat=#87654a, tail=(length=2, is-bare=true))\n";

#[test]
fn fields_are_read_by_name() {
    assert_same(
        &format!("{RAT}fill-box at=(0, 0, 0) size=(rat.size, rat.tail.length, rat[\"si\" + \"ze\"]) color=rat.coat"),
        "fill-box at=(0, 0, 0) size=(4, 2, 4) color=#87654a",
    );
}

#[test]
fn a_record_may_run_over_lines_and_go_to_a_component() {
    assert_same(
        "component post(kind) {\nfill-box at=(0, 0, 0) size=(1, kind.height, 1) color=#808080\n}\n\
         use post kind=(\n  // Tall.\n  height=if true then 1 + 2 else 0,\n)",
        "fill-box at=(0, 0, 0) size=(1, 3, 1) color=#808080",
    );
}

#[test]
fn records_merge_compare_and_print() {
    for truth in [
        "(a=1, b=2) + (b=3, c=4) == (a=1, b=3, c=4)",
        "(a=1, b=2) == (b=2, a=1)",
        "(a=1) != (a=2) && (a=1) != (b=1) && (a=1) != (a=1, b=2)",
        "random((a=1, b=2)) == random((b=2, a=1)) && random((a=1)) != random((b=1))",
        r#""{(turn=90deg, names=["a"])}" == "(turn=90deg, names=[\"a\"])""#,
    ] {
        assert_faults(&format!("assert ({truth})"), &[]);
    }
}

#[test]
fn mistakes_are_named() {
    for (line, code) in [
        ("let a = rat.sise", "unknown-member"),
        ("let a = rat[\"legs\"]", "unknown-member"),
        ("let a = rat[0]", "wrong-type"),
        ("let a = rat * 2", "wrong-type"),
        ("let a = (b=1, b=2)", "duplicate-field"),
        ("let a = (b=1, 2)", "syntax"),
        ("let a = (1, b=2)", "syntax"),
        ("fn unused() = (b=nothing)", "undefined-name"),
    ] {
        assert_faults(&format!("{RAT}{line}"), &[(2, code)]);
    }
    let slip = lower(&format!("{RAT}let a = rat.sise"));
    assert_eq!(slip.diagnostics[0].hint.as_deref(), Some("did you mean `size`?"));
}

#[test]
fn records_have_the_limits_of_lists() {
    let grown =
        |inner: &str| format!("fn grown(n, r) = if n == 0 then r else grown(n - 1, {inner})\nlet a = grown(40, 0)");
    assert_faults(&grown("(inner=r)"), &[(1, "limit")]);
    assert_faults(&grown("(left=r, right=r)"), &[(1, "limit")]);
}

#[test]
fn a_param_may_be_a_record() {
    let source = "param wheel = (r=3)\nassert (wheel.r == 5)";
    assert_eq!(faults(&lower_with(source, &[], &[("wheel", "(r=5)")])), []);
    assert_eq!(lower(source).parameters[0].value, "(r=3)");
}

#[test]
fn the_formatter_lays_out_records() {
    let formatted = vxs_lang::format("let a=( size = -4 ,\nname=\"x\" )\n");
    assert_eq!(formatted.as_deref(), Ok("let a = (size=-4,\n  name=\"x\")\n"));
}

#[test]
fn an_editor_offers_the_fields() {
    let source = format!("{RAT}let a = rat.");
    let index = vxs_lang::editor::Index::new("a.vxs", source.as_str(), &mut vxs_lang::NoImports);
    let (_, offers) = index.completions(source.len(), &Default::default());
    assert_eq!(offers.iter().map(|offer| offer.text.as_str()).collect::<Vec<_>>(), ["size", "coat", "tail"]);
}
