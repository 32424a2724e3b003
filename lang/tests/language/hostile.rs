//! Scripts that would run for ever, or take all the memory or stack, if they could.

use super::{assert_faults, faults, lower, report};

#[test]
fn evaluation_always_ends_with_a_located_error() {
    let doubling = |first: &str, next: &str| {
        (0..80).fold(format!("let a0 = {first}"), |text, n| {
            format!("{text}\nlet a{} = {}", n + 1, next.replace('@', &format!("a{n}")))
        })
    };
    for source in [
        "fn f(x) = f(x) + f(x)\nlet y = f(1)".into(),
        "fn f(n) = if n == 0 then 1 else f(n - 1) + f(n - 1)\nlet y = f(90)".into(),
        "component c {\nuse c\nuse c\n}\nuse c".into(),
        "component c(n) {\nif n > 0 {\nuse c n=(n - 1)\nuse c n=(n - 1)\n}\n}\nuse c n=60".into(),
        "for i in 0..1000000000000000000 {}".into(),
        "for i in 0..1000000 { for j in 0..1000000 {} }".into(),
        "for i in 0..2000000 { clear-voxel at=(0, 0, 0) }".into(),
        "for i in 0..40000 { define-part \"p{i}\" }".into(),
        "let x = range(0, 1e18, 1)".into(),
        "volume size=(2048, 2048, 2048)\nfor i in 0..999 { fill-box at=(0, 0, 0) size=(2048, 2048, 2048) color=#000000 }".into(),
        "symmetric plane=x at=0 {\n".repeat(60) + &"}\n".repeat(60),
        doubling("\"ab\"", "@ + @"),
        doubling("\"ab\"", "\"{@}{@}\""),
        doubling("[1]", "[@, @]"),
        doubling("[1]", "[@]"),
        format!("let x = {}", "(".repeat(200_000)),
        format!("let x = {}1{}", "[\n".repeat(200_000), "]".repeat(200_000)),
        format!("let x = {}1", "-".repeat(200_000)),
        format!("let x = 1{}", " + 1".repeat(200_000)),
        format!("let x = a{}", "[0]".repeat(200_000)),
        format!("let x = {}", "\"{".repeat(200_000)),
        "group {\n".repeat(200_000),
    ] {
        let lowered = lower(&source);
        let start = &source[..source.len().min(60)];
        assert!(matches!(faults(&lowered)[..], [(1.., "limit")]), "{start}: {:?}", faults(&lowered));
        assert!(report(&lowered).len() < 5000, "{start}");
    }
}

#[test]
fn the_deepest_script_that_is_allowed_works() {
    let deep = format!("{}f(n - 1){}", "(".repeat(190), ")".repeat(190));
    assert_faults(&format!("fn f(n) = if n == 0 then 0 else {deep}\nassert (f(250) == 0)"), &[]);
    assert_faults(
        &format!("{}let x = {}1{}\n{}", "group {\n".repeat(250), "(".repeat(199), ")".repeat(199), "}\n".repeat(250)),
        &[],
    );
    assert_faults(&format!("let x = {}", "if(".repeat(60) + &")".repeat(60)), &[(1, "syntax")]);
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let lowered = lower(&"?\n".repeat(100_000));
    assert_eq!(lowered.diagnostics.len(), vxs_lang::limits::DIAGNOSTICS + 1);
    let warned = "let x = 1\n".to_owned() + &"mirror plane=x at=0\n".repeat(3000) + "oops";
    assert_eq!(faults(&lower(&warned)).last(), Some(&(3002, "unknown-statement")));
}

/// A loop must stop at a broken line, and not recover from it on every turn until the steps run out.
#[test]
fn a_broken_line_ends_the_loops_around_it() {
    assert_faults(
        &format!("{}let x = %\n{}", "for i in 0..70 {\n".repeat(5), "}\n".repeat(5)),
        &[(6, "bad-character")],
    );
}
