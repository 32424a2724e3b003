//! Benchmarks of solving motion and of checking clips.

use vxs_lang::{NoImports, Options};

use super::measure::{compare, time};
use super::{Bench, example};

fn lower_ms(text: &str) -> f64 {
    time(11, || {
        vxs_lang::lower("model.vxs", text, &Options::default(), &mut NoImports).into_program().expect("no errors")
    })
}

/// What solving adds to evaluating a script, which we find by leaving out the statements that need it.
fn solving_ms(text: &str) -> f64 {
    let verbs = ["add-pin", "add-aim", "add-level", "add-spring", "add-gait", "set-rest", "drive-stride"];
    let is_plain = |line: &&str| !verbs.iter().any(|verb| line.trim_start().starts_with(verb));
    lower_ms(text) - lower_ms(&text.lines().filter(is_plain).collect::<Vec<_>>().join("\n"))
}

/// Limbs of some joints each, on one body that bobs, with their ends pinned. They may all list a joint of the body.
fn limbs(count: usize, joints: usize, are_coupled: bool) -> String {
    let names: Vec<_> = (1..=joints).map(|link| format!("\"j{{limb}}_{link}\"")).collect();
    format!(
        "define-part body {{\ndefine-joint bob kind=translation axis=y\ndefine-joint lean kind=translation axis=z\n}}
        define-animation a period-ms=1s {{ add-swing joints=[bob] value=2 }}
        for limb in 0..{count} {{
          for link in 1..{joints} + 1 {{
            define-part \"p{{limb}}_{{link}}\" parent=(if link == 1 then \"body\" else \"p{{limb}}_{{link - 1}}\") pivot=(limb, 0, 30 * (link - 1) / {joints})
            define-joint \"j{{limb}}_{{link}}\" part=\"p{{limb}}_{{link}}\" axis=x
          }}
          define-socket \"end{{limb}}\" part=\"p{{limb}}_{joints}\" at=(limb, 0, 30)
          add-pin place=\"end{{limb}}\" target=(limb, 4, 20 + mod(limb, 3)) joints=[{}{}]
        }}",
        names.join(", "),
        if are_coupled { ", lean" } else { "" }
    )
}

/// A row of posts, each with an arm that swings in every clip.
fn posts(count: usize) -> String {
    format!(
        "define-part base {{ fill-box at=(0, 0, 0) size=(6 * {count}, 2, 16) color=#808080 }}
        for i in 0..{count} {{
          define-part \"arm{{i}}\" parent=base pivot=(6 * i + 2, 2, 8) {{
            fill-box at=(6 * i, 2, 6) size=(4, 20, 4) color=#808080
            define-joint \"j{{i}}\" axis=x
          }}
          for clip in 0..8 {{
            define-animation \"c{{clip}}\" period-ms=1s {{ add-swing joints=[\"j{{i}}\"] value=(10deg + clip * 2deg) phase=(i / 7) }}
          }}
        }}"
    )
}

pub(crate) fn solving(_: &Bench) {
    let knight = std::fs::read_to_string(example("mounted-knight")).expect("an example");
    println!("solving every clip of the mounted knight: {:.1} ms", solving_ms(&knight));
    for (what, usual, large) in [
        ("10 joints in one chain", limbs(1, 10, false), limbs(1, 100, false)),
        ("10 separate pins", limbs(10, 3, false), limbs(100, 3, false)),
        ("10 pins that share a joint", limbs(10, 3, true), limbs(100, 3, true)),
    ] {
        let [usual, large] = [usual, large].map(|text| solving_ms(&text));
        println!("ten times {what}: {:.1}× the {usual:.1} ms", large / usual);
    }
}

pub(crate) fn checking(bench: &Bench) {
    bench.write("fox.vxs", "import \"std/creature\" as creature\nuse creature.quadruped preset=fox");
    bench.write("usual.vxs", posts(29));
    bench.write("large.vxs", posts(299));
    let [fox, knight, usual, large] = compare(
        11,
        [
            &mut bench.vxs("check fox.vxs"),
            bench.vxs("check").arg(example("mounted-knight")),
            &mut bench.vxs("check usual.vxs"),
            &mut bench.vxs("check large.vxs"),
        ],
    );
    println!("check on the fox: {:.0} ms; on the mounted knight: {:.0} ms", fox.0, knight.0);
    println!("check on 30 parts and 8 clips: {:.0} ms; on 300 parts: {:.1}× that", usual.0, large.0 / usual.0);
    if let Some(corpus) = std::env::var_os("VXS_CORPUS") {
        let walker = std::path::Path::new(&corpus).join("trials/six-legs.vxs");
        let mut calls =
            ["check", "render --renderer cpu --out six.png", "export --out six.glb"].map(|call| bench.vxs(call));
        let [check, render, export] = compare(11, calls.each_mut().map(|call| call.arg(&walker)));
        println!("six-legs: check {:.0} ms, render {:.0} ms, export {:.0} ms", check.0, render.0, export.0);
    }
}
