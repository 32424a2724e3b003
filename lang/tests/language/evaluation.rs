//! Values, scopes, blocks, transforms and modules.

use vxs_lang::Encoding;

use super::{assert_faults, assert_same, cells, essence, faults, finish, lower_with, model};

#[track_caller]
fn assert_true(prelude: &str, tests: &[&str]) {
    tests.iter().for_each(|test| assert_faults(&format!("{prelude}\nassert ({test})"), &[]));
}

#[test]
fn expressions() {
    let tests = [
        "1 + 2 * 3 - -4 == 11 && 7 / 2 == 3.5 && 8 - 2 - 1 == 5",
        "0.1 * 3 * 10 == 3 && floor(0.29 * 100) == 29",
        "180deg == pi && 1.5s == 1500 && 50% * 8 == 4 && 90deg * 50% == 45deg && 1s / 250ms == 4",
        "2m == 32 && 25cm == 4 && 1m + 2 == 18",
        "(1, 2, 3) * 2 + (1, 1, 1) == (3, 5, 7) && -(1, 2, 3).y == -2 && (4, 5)[1] == 5",
        "[1, [2, 3]][1][0] == 2 && len([1] + [2, 3]) == 3 && (2..5)[2] == 4 && len(5..2) == 0",
        r#""leg_{1 + 1}_{"a"}" == "leg_2_a" && "\{\"\\" + "}" == "\{\"\\}" && "{0.5} {#FF0000} {30deg}" == "0.5 #ff0000 30deg""#,
        "!(1 > 2) && (false || true) && !(false && 1 / 0 == 1)",
        "(if 1 > 2 then 1 else if true then 2 else 3) == 2",
        "fact(10) == 3628800 && even(9) == false && größe == 3",
        "min == 2 && min(min, 5) == 2 && abs(1) == 42",
    ];
    let prelude = "volume size=(1m, 1m, 1m) voxels-per-metre=16\nfn fact(n) = if n < 2 then 1 else n * fact(n - 1)
        fn even(n) = n == 0 || odd(n - 1)\nfn odd(n) = n != 0 && even(n - 1)\nlet größe = 3\nlet min = 2\nfn abs(x) = 42";
    assert_true(prelude, &tests);
}

#[test]
fn wrong_values() {
    for (expression, code) in [
        ("1deg + 1s", "wrong-unit"),
        ("1deg * 1s", "wrong-unit"),
        ("sin(1s)", "wrong-unit"),
        ("2m", "wrong-unit"),
        ("1 / 0", "division-by-zero"),
        ("mod(1, 0)", "division-by-zero"),
        ("sqrt(-1)", "not-finite"),
        ("pow(10, 400)", "not-finite"),
        ("[1][1]", "out-of-range"),
        ("0..1.5", "not-whole"),
        ("1 == \"1\"", "wrong-type"),
        ("(1, 2).z", "unknown-member"),
        ("abs(1, 2)", "wrong-argument-count"),
        ("random()", "wrong-argument-count"),
        ("bounds()", "no-voxels"),
        ("5 % 2", "bad-character"),
        ("\"\\t\"", "bad-string"),
        ("\"{1\"", "bad-string"),
    ] {
        assert_faults(&format!("let x = {expression}"), &[(1, code)]);
    }
}

/// The expected values were worked out from SplitMix64's definition, outside this code.
#[test]
fn randomness_is_frozen() {
    assert_true(
        "",
        &[
            "floor(random(0) * 1e9) == 883310808",
            "floor(random(7, 3) * 1e9) == 93968631",
            "noise(7, 3) == random(7, 3, 0, 0)",
        ],
    );
    let spread = "fn below(n) = if n == 0 then 0 else below(n - 1) + (if random(n) < 0.5 then 1 else 0)";
    assert_true(spread, &["abs(below(200) - 100) < 20"]);
}

#[test]
fn scopes_are_lexical_and_in_order() {
    assert_true(
        "let a = 1\nfn f() = a\ngroup {\nfn g() = a\nlet a = 2\nassert (a == 2 && f() == 1 && g() == 1)\n}",
        &["a == 1"],
    );
    assert_faults("let a = 1\nlet a = 2", &[(2, "duplicate-name")]);
    assert_faults("group {\nlet a = 1\n}\nlet b = a", &[(4, "undefined-name")]);
    assert_faults("component c {\nlet b = a\n}\nlet a = 1\nuse c", &[(2, "undefined-name")]);
    for (value, is_warned) in [("\"z\"", true), ("1", false), ("\"x\"", false), ("\"wide\"", false)] {
        assert_faults(
            &format!("let x = {value}\nmirror plane=x at=1"),
            &[(2, "ambiguous-word")][..usize::from(is_warned)],
        );
    }
    assert_faults("let up = \"hull\"\nwith parent=up { define-part a }\ndefine-part \"up\"", &[(2, "ambiguous-word")]);
    assert_faults("allow ambiguous-word\nlet x = \"z\"\nmirror plane=x at=1", &[]);
    assert_faults("component c(scale=1) {}", &[(1, "duplicate-name")]);
}

#[test]
fn loops_and_branches() {
    let source = "for i in 0..4 {\nif i == 0 { set-voxel at=(i, 0, 0) color=#000001 } else if i == 1 {\n} // none
        else {\nfor c in [#000002] { set-voxel at=(i, 0, 0) color=c }\n}\n}";
    assert_same(source, "set-voxel at=(0, 0, 0) color=#000001\nfill-box at=(2, 0, 0) size=(2, 1, 1) color=#000002");
    assert_faults("else {\n}", &[(1, "misplaced")]);
}

#[test]
fn blocks_supply_fields() {
    let source = "component dot { set-voxel x=3 }
        define-part a { define-part b { } }
        let red = #ff0000
        with color=red at=(1, 2, 3) axis=z {
          define-part b { set-voxel\nuse dot at=(0, 0, 0)\nwith color=#00ff00 y=0 { set-voxel } }
          define-joint j part=b
        }";
    let plain = "define-part a\ndefine-part b parent=a\nset-voxel part=b at=(1, 2, 3) color=#ff0000
        set-voxel part=b at=(3, 2, 3) color=#ff0000\nset-voxel part=b at=(1, 0, 3) color=#00ff00\ndefine-joint j part=b axis=z";
    assert_same(source, plain);
    assert_faults("with r=2 {\nclear-voxel at=(0, 0, 0)\n}", &[(1, "unknown-field")]);
    assert_faults("with r=2 {\nif false { fill-sphere center=(0, 0, 0) color=#000000 }\n}", &[]);
    assert_faults("component c {}\nwith colr=1 {\nuse c\n}", &[(2, "unknown-field")]);
}

#[test]
fn use_scales_mirrors_rotates_and_then_moves() {
    let placed = |fields: &str| {
        let source = format!(
            "component c {{ fill-box at=(1, 0, 2) size=(1, 1, 3) color=#000000 }}\nuse c at=(20, 20, 20) {fields}"
        );
        let bounds = model(&source).bounds().unwrap();
        (bounds.min, bounds.size())
    };
    assert_eq!(placed(""), ([21, 20, 22], [1, 1, 3]));
    assert_eq!(placed("scale=2"), ([22, 20, 24], [2, 2, 6]));
    assert_eq!(placed("mirror=x"), ([18, 20, 22], [1, 1, 3]));
    assert_eq!(placed("rotate=(0, 90deg, 0)"), ([22, 20, 18], [3, 1, 1]), "+z turns to +x");
    assert_eq!(placed("rotate=(90deg, 0, 0)"), ([21, 22, 19], [1, 3, 1]), "the nose goes up");
    assert_eq!(placed("scale=(1, 1, 2) mirror=z rotate=(0, 90deg, 0)"), ([10, 20, 18], [6, 1, 1]));
}

#[test]
fn transformed_shapes_have_no_holes() {
    let count = |shape: &str| {
        model(&format!("group at=(40, 40, 40) scale=3 rotate=(0.3, 0.7, 1.1) {{ {shape} color=#000000 }}")).count()
            as f64
    };
    let pi = std::f64::consts::PI;
    assert!((count("fill-box at=(0, 0, 0) size=(4, 5, 6)") / (27.0 * 120.0) - 1.0).abs() < 0.02);
    assert!((count("fill-sphere center=(0, 0, 0) r=5") / (4.0 / 3.0 * pi * 15f64.powi(3)) - 1.0).abs() < 0.02);
    assert!((count("fill-cylinder center=(0, 0, 0) r=4 height=6 axis=x") / (pi * 144.0 * 18.0) - 1.0).abs() < 0.02);
    for thin in ["line from=(0, 0, 0) to=(0, 0, 20)", "fill-box at=(0, 0, 0) size=(1, 1, 21)"] {
        let rod = cells(&model(&format!("group at=(30, 30, 30) rotate=(0.6, 0.8, 0.2) {{ {thin} color=#000000 }}")))
            .remove("model")
            .unwrap();
        let mut reached: Vec<_> = rod.keys().take(1).collect();
        while let Some(next) = rod
            .keys()
            .find(|a| !reached.contains(a) && reached.iter().any(|b| (0..3).all(|i| (a[i] - b[i]).abs() <= 1)))
        {
            reached.push(next);
        }
        assert!(rod.len() >= 12 && reached.len() == rod.len(), "{thin}");
    }
}

#[test]
fn whole_part_edits_stay_with_their_own_parts() {
    let inside =
        "define-part a {\nset-voxel at=(-2, 0, 0) color=#000001\nmirror plane=x at=0\ntranslate by=(0, 0, 1)\n}";
    let plain = "define-part a pivot=(10, 0, 0)\nset-voxel part=a at=(11, 0, 1) color=#000001\nset-voxel part=a at=(8, 0, 1) color=#000001";
    assert_same(&format!("group at=(10, 0, 0) mirror=x {{\n{inside}\n}}"), plain);
    assert_faults("define-part a\ngroup {\nmirror part=a plane=x at=0\n}", &[(3, "foreign-part")]);
    assert_faults("group {\ntranslate by=(1, 0, 0)\n}", &[(2, "foreign-part")]);
    assert_faults(&format!("group scale=2 {{\n{inside}\n}}"), &[(4, "bad-transform"), (5, "bad-transform")]);
}

#[test]
fn queries_see_what_came_before_in_local_coordinates() {
    let prelude = "define-part hull pivot=(1.5, 2, 3) { fill-box at=(2, 0, 4) size=(4, 3, 2) color=#000000 }
        group at=(10, 0, 0) mirror=x { assert (bounds(\"hull\").min == (4, 0, 4) && pivot(\"hull\").x == 8.5) }
        define-part cap { assert (count() == 24)\nset-voxel at=bounds(\"hull\").end color=#000000 }";
    let tests = [
        "bounds(\"hull\").max == (5, 2, 5)",
        "bounds(\"hull\").center == (3.5, 1, 4.5)",
        "bounds().size == (5, 4, 3)",
        "count(\"cap\") == 1",
    ];
    assert_true(prelude, &tests);
}

#[test]
fn without_a_volume_the_contents_decide() {
    assert_eq!(
        model("fill-box at=(-3, 2, 0) size=(5, 1, 7) color=#000000").volume(),
        vxs_ir::Bounds::new([-3, 0, 0], [5, 3, 7])
    );
    assert_eq!(model("volume at=(-1, 1, 2)\nfill-box at=(-3, 2, 0) size=(5, 1, 7) color=#000000").size(), [3, 2, 5]);
    assert_faults("set-voxel at=(0, -2049, 0) color=#000000", &[(1, "limit")]);
    assert_faults("volume at=(30001, 0, 0)", &[(1, "limit")]);
    let apart = super::lower("for x in [-1024, 1024] { set-voxel at=(x, 0, 0) color=#000000 }").into_program();
    assert_eq!(apart.expect("each is in reach").compile().expect_err("too wide").code, "limit");
    assert_faults("set-voxel at=(2048, 0, 0) color=#000000", &[(1, "limit")]);
}

#[test]
fn params_take_settings_within_their_constraints() {
    let source =
        "param n = 2 min=1 max=4\nparam roof = flat choices=[flat, pitched]\nparam at = (0, 0, 0)\nparam c = #000000
        fill-box at=at size=(n, if roof == \"flat\" then 1 else 2, 1) color=c";
    let set = finish(lower_with(source, &[], &[("n", "3"), ("roof", "pitched"), ("at", "1,0,2"), ("c", "#0000FF")]));
    assert_eq!(essence(&set), essence(&model("fill-box at=(1, 0, 2) size=(3, 2, 1) color=#0000ff")));
    for (name, value, code) in [
        ("n", "5", "out-of-range"),
        ("roof", "dome", "unknown-choice"),
        ("c", "3", "wrong-type"),
        ("m", "1", "unknown-param"),
        ("n", "1\nlet x = 1", "syntax"),
    ] {
        let codes: Vec<_> =
            faults(&lower_with(source, &[], &[(name, value)])).into_iter().map(|(_, code)| code).collect();
        assert_eq!(codes, [code], "{name}={value}");
    }
    assert_faults(
        "component c(a, b=a * 2 max=5) {}\nuse c a=2\nuse c a=3\nuse c",
        &[(1, "out-of-range"), (4, "missing-field")],
    );
}

#[test]
fn modules_show_only_their_exports() {
    let files = [
        (
            "a.vxs",
            "vxs 1\nimport \"./b.vxs\"\nlet n = 2\nexport fn twice(x) = x * n\nexport component dot { set-voxel at=(n, 0, 0) color=b.ink }",
        ),
        ("b.vxs", "export let ink = #010203"),
        ("loop.vxs", "import \"./main.vxs\""),
        ("busy.vxs", "clear-voxel at=(0, 0, 0)"),
    ];
    let used = finish(lower_with(
        "import \"./a.vxs\" as m\nimport \"./b.vxs\"\nlet n = 9\nuse m.dot at=(0, m.twice(2), 0)",
        &files,
        &[],
    ));
    assert_eq!(essence(&used), essence(&model("set-voxel at=(2, 4, 0) color=#010203")));
    for (source, code) in [
        ("import \"./a.vxs\"\nlet x = a.n", "not-exported"),
        ("import \"./loop.vxs\"", "import-cycle"),
        ("import \"./busy.vxs\"", "misplaced"),
        ("import \"std/nothing\"", "bad-import"),
    ] {
        assert_eq!(faults(&lower_with(source, &files, &[])).iter().map(|fault| fault.1).collect::<Vec<_>>(), [code]);
    }
}

#[test]
fn std_shapes_have_their_textbook_cells() {
    let count = |call: &str| model(&format!("import \"std/shapes\"\nuse shapes.{call} at=(9, 9, 9)")).count();
    // A box of 6×5×4 loses 8 corners and the 4 × (4 + 3 + 2) other cells of its edges.
    assert_eq!(count("rounded-box size=(6, 5, 4) color=#000000"), 120 - 8 - 36);
    assert_eq!(count("ramp size=(2, 4, 4) color=#000000"), 2 * (4 + 3 + 2 + 1));
    assert_eq!(count("cone r=2 height=3 color=#000000"), 13 + 5 + 1);
    assert_eq!(count("wheel"), 2 * 29);
}

#[test]
fn every_file_form_gives_the_same_model() {
    let plain = "vxs 1\n# größe\ndefine-part 腕 // arm\nfill-box part=腕 at=(1,\n 2, 3) size=(1, 2, 1) color=#a0b0c0\n";
    let texts = [
        plain.replace('\n', "\r\n"),
        plain.replace('\n', "\r"),
        plain.replace(' ', "\t"),
        plain.replace(' ', "\u{a0}"),
        plain.replace('=', " = "),
        plain.replace('\n', " \t\n"),
        plain.trim_end().into(),
        plain.replace("a0b0c0", "A0B0C0"),
    ];
    for encoding in [Encoding::Utf8, Encoding::Utf8WithMark, Encoding::Utf16Le, Encoding::Utf16Be] {
        for text in &texts {
            let (decoded, found) = Encoding::decode([encoding.mark(), &encoding.encode(text)].concat()).unwrap();
            assert_eq!((&decoded, found), (text, encoding));
            assert_same(&decoded, plain);
        }
    }
    assert_eq!(Encoding::decode(b"ab\n\xe9".into()).unwrap_err().readable, "ab\n");
}

#[test]
fn the_inner_files_of_a_built_in_module_cannot_be_imported() {
    assert_faults("import \"std/creature/species\"", &[(1, "bad-import")]);
}

#[test]
fn a_field_from_with_goes_to_one_place() {
    let dot = "component dot(y) { set-voxel at=(0, y, 0) color=#ff0000 }";
    assert_eq!(Vec::from_iter(super::occupied(&format!("{dot}\nwith x=2 y=5 {{ use dot }}"))), [[2, 5, 0]]);
    // `volume` gained its `at` later, so it does not take one that is meant for the shapes.
    assert_eq!(model("with at=(3, 3, 3) {\nvolume size=(9, 9, 9)\nset-voxel color=#ff0000\n}").volume().min, [0; 3]);
}
