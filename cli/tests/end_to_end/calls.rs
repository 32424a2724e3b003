//! Modelling calls, their help, and the config.

use serde_json::json;
use vxs_lang::{Effect, Encoding, STATEMENTS};

use super::{Sandbox, column};

const DOT: &str = "set-voxel --at 1,2,3 --color '#a0b0c0'";

#[test]
fn each_call_appends_one_line_in_the_vector_form() {
    let sandbox = Sandbox::with_config(r##", "background": "#10203A", "unknown": [1]"##);
    let mut expected = "vxs 2\nvolume size=(16, 16, 16) background=#10203a\n".to_owned();
    for (call, line) in [
        ("define-part --name hull", "define-part hull"),
        (
            "--part hull fill-box --x -1 --y=-2 --z +3 --width 4 --height 5. --depth 6 --color '#AABBCC'",
            "fill-box part=hull at=(-1, -2, 3) size=(4, 5, 6) color=#aabbcc",
        ),
        ("mirror --at 8 --plane x --part hull --config voxel-anim.config.json", "mirror part=hull plane=x at=8"),
        ("define-part --name 'left {arm}' --parent hull", r#"define-part "left \{arm}" parent=hull"#),
        (
            "define-joint --name j --part hull --axis x --min=-30deg --max .5 --offset-y -1e-2",
            "define-joint j part=hull axis=x min=-30deg max=.5 offset=(0, -1e-2, 0)",
        ),
        ("define-animation --name a --period-ms 2s --loop false", "define-animation a period-ms=2s loop=false"),
        (
            "add-keyframe --animation a --joint j --t-ms 5 --value -0.1 --in-handle -120,0.1",
            "add-keyframe animation=a joint=j t-ms=5 value=-0.1 in-handle=(-120, 0.1)",
        ),
    ] {
        let output = sandbox.ok(&format!("voxel-anim {call}"));
        expected += &format!("{line}\n");
        assert_eq!(
            (output.out, output.err),
            (format!("rig.vxs:{}: {line}\n", expected.lines().count()), String::new())
        );
        assert_eq!(sandbox.text("rig.vxs"), expected);
    }
    let derived = ["parts/hull.actions.json", "parts/left {arm}.actions.json", "rig.json", "rig.vxs"];
    assert_eq!(sandbox.public_contents().into_keys().collect::<Vec<_>>()[1..5], derived);
    let rig = sandbox.json("rig.json");
    assert_eq!(
        rig["parts"],
        json!([{ "name": "hull", "pivot": [0, 0, 0] }, { "name": "left {arm}", "parent": "hull", "pivot": [0, 0, 0] }])
    );
    assert_eq!(
        rig["animations"][0]["tracks"][0]["keyframes"],
        json!([{ "tMs": 5, "value": -0.1, "interp": "bezier", "inHandle": [-120.0, 0.1] }])
    );
    assert_eq!(column(&sandbox.json("parts/hull.actions.json"), "op"), ["fill_box", "mirror"]);
}

#[test]
fn a_refused_call_creates_and_changes_nothing() {
    Sandbox::empty().refuses(&format!("voxel {DOT}"), 1, "no-config");
    Sandbox::new().refuses(&format!("voxel-anim {DOT} --part hull"), 1, "undefined-part");
    Sandbox::new().refuses("voxel define-part --name a", 2, "usage");
    let sandbox = Sandbox::with_rig("");
    for (call, exit, code) in [
        ("fill-sphere --part hull --center 1,1,1 --r -1 --color '#000000'", 2, "out-of-range"),
        ("set-voxel --part hull --at 1,1,1.5 --color '#000000'", 2, "not-whole"),
        ("fill-sphere --part hull --center 1,1,1 --r 1 --color '#00000080'", 2, "bad-color"),
        ("fill-sphere --part hull --center 1,1 --r 1 --color '#000000'", 2, "wrong-type"),
        ("fill-sphere --part hull --cx 1 --cy 1 --r 1 --color '#000000'", 2, "missing-field"),
        ("fill-sphere --center 1,1,1 --r 1 --color '#000000'", 2, "missing-field"),
        ("fill-sphere --part hull --center 1,1,1 --radius 1", 2, "usage"),
        ("fill-sphere --part hull --center 1,1,1 --r 1 --color steel", 1, "undefined-name"),
        ("clear-voxel --part hull --at '1,1,1\nclear-voxel at=(0,0,0)'", 2, "syntax"),
        ("mirror --part hull --plane w --at 1", 2, "unknown-choice"),
        ("define-part --name ../out", 2, "unsafe-name"),
        ("define-part --name 'a\nb'", 2, "unsafe-name"),
        ("define-part --name HULL", 1, "name-clash"),
        ("define-part --name hull --parent arm", 1, "parent-cycle"),
        ("set-pivot --part leg --at 0,0,0", 1, "undefined-part"),
        ("define-joint --name j --part hull --axis x --min 1 --max 0", 2, "bad-range"),
        ("define-joint --name j --part hull --axis x --rest nan", 2, "not-finite"),
        ("add-keyframe --animation walk --joint yaw --t-ms 0 --value 0", 1, "undefined-animation"),
    ] {
        sandbox.refuses(&format!("voxel-anim {call}"), exit, code);
    }
    sandbox.append("rig.vxs", "fil-box\n");
    assert_eq!(sandbox.refuses("voxel-anim define-part --name leg", 1, "unknown-statement")["line"], 11);
}

#[test]
fn a_call_sees_what_a_person_wrote() {
    let sandbox = Sandbox::new();
    sandbox
        .write("rig.vxs", "let steel = #5c6670\nlet hull = \"abc\"\nlet n = 3\nassert (count() > 99) \"unfinished\"\n");
    assert_eq!(sandbox.ok("voxel-anim define-part --name hull").err, "");
    sandbox.ok("voxel-anim set-voxel --part hull --at 'n,(n + 1),20' --color steel");
    assert!(
        sandbox
            .text("rig.vxs")
            .ends_with("define-part \"hull\"\nset-voxel part=\"hull\" at=(n, (n + 1), 20) color=steel\n")
    );
    assert_eq!(
        sandbox.json("parts/hull.actions.json"),
        json!([{ "op": "set_voxel", "x": 3, "y": 4, "z": 20, "color": "#5c6670" }])
    );
    sandbox.refuses("voxel-anim render", 1, "assertion-failed");
}

#[test]
fn a_name_may_come_before_its_definition() {
    let sandbox = Sandbox::new();
    let warned = sandbox.ask("voxel-anim define-part --name arm --parent body", 0);
    assert_eq!(column(&warned["diagnostics"], "severity"), ["warning"]);
    assert_eq!(sandbox.ask("voxel-anim inspect", 0)["parts"][0].get("parent"), None);
    sandbox.ok("voxel-anim check");
    assert_eq!(sandbox.ask("voxel-anim check --strict", 1)["diagnostics"][0]["code"], "dangling-name");
    assert_eq!(sandbox.ok("voxel-anim define-part --name body").err, "");
    assert_eq!(sandbox.ask("voxel-anim inspect", 0)["parts"][0]["parent"], "body");
}

#[test]
fn appending_keeps_every_byte_the_encoding_and_the_line_ends() {
    // The long comment makes the new line cross a page of the file.
    for comment in ["größe".into(), "x".repeat(4080)] {
        for encoding in [Encoding::Utf8, Encoding::Utf8WithMark, Encoding::Utf16Le, Encoding::Utf16Be] {
            for end in ["\n", "\r\n"] {
                let sandbox = Sandbox::new();
                let text = format!("vxs 2{end}// {comment}");
                let stored = |text: &str| [encoding.mark(), &encoding.encode(text)].concat();
                sandbox.write("actions.vxs", stored(&text));
                assert_eq!(sandbox.ask(&format!("voxel {DOT}"), 0)["line"], 3);
                assert_eq!(
                    sandbox.bytes("actions.vxs"),
                    stored(&format!("{text}{end}set-voxel at=(1, 2, 3) color=#a0b0c0{end}"))
                );
                sandbox.ok("voxel undo");
                assert_eq!(sandbox.bytes("actions.vxs"), stored(&text));
            }
        }
    }
}

const SOFT: &str = "for name in [\"tail\", \"flag\", \"sea\"] {
  define-part (name) parent=hull { fill-box at=(4, 4, 4) size=(3, 2, 6) color=#808080 }
}
define-socket muzzle part=hull at=(4, 9, 12)\n";
const LEGS: &str = "define-joint yaw part=hull axis=y min=0 max=0
symmetric plane=x at=8 {
  define-part foot_l parent=hull {
    fill-box at=(12, 0, 7) size=(2, 1, 3) color=#808080
    for i in 0..3 { define-joint ([\"hip_l\", \"knee_l\", \"ankle_l\"][i]) axis=x pivot=(13, 11 - 5 * i, 8) }
  }
}";

#[test]
fn help_lists_every_operation_and_its_examples_run() {
    for tool in ["voxel", "voxel-anim"] {
        let sandbox = Sandbox::new();
        let top = sandbox.ok(&format!("{tool} --help")).out;
        assert!(top.contains("nose up") && top.contains("Shapes:") && top.contains("edited by hand"));
        assert!(top.find("\n  render ") < top.find("\n  clear-box "), "what a first model needs comes first");
        assert!(top.len() < 10_500 && top.lines().all(|line| line.chars().count() <= 120), "{top}");
        if tool == "voxel-anim" {
            top.lines()
                .filter_map(|line| line.strip_prefix("  voxel-anim "))
                .for_each(|call| _ = sandbox.ok(&format!("{tool} {}", call.split("  ").next().unwrap())));
        }
        for spec in STATEMENTS
            .iter()
            .filter(|spec| if tool == "voxel" { spec.sculpts() } else { spec.effect != Effect::ScriptOnly })
        {
            let help = sandbox.ok(&format!("{tool} {} --help", spec.name)).out;
            let row = format!("\n  {:18} {}\n", spec.name, spec.summary().trim_end_matches('.'));
            let later =
                top.lines().find_map(|line| line.strip_prefix(&format!("  {}: ", vxs_ir::Choice::word(spec.heading))));
            assert!(top.contains(&row) || later.is_some_and(|names| names.split(", ").any(|name| name == spec.name)));
            assert!(
                spec.fields.iter().all(|field| field.name == "part" || help.contains(&format!("--{} ", field.name)))
            );
            match spec.name {
                "add-pin" => assert_eq!(sandbox.batch(tool, LEGS).code, 0),
                // The legs are put back as they were before the constraints' examples.
                "add-gait" => drop(sandbox.ok("voxel-anim undo 5")),
                "place-model" => {
                    sandbox.write("knight.vxs", "set-voxel at=(0, 0, 0) color=#808080");
                    sandbox.ok("vxs export knight.vxs --out knight.vox");
                }
                "define-bend" => assert_eq!(sandbox.batch(tool, SOFT).code, 0),
                "carve-part" => assert_eq!(sandbox.batch(tool, "define-part turret parent=hull").code, 0),
                "add-clip" => drop(sandbox.ok("voxel-anim define-animation --name open --period-ms 500 --loop false")),
                _ => {}
            }
            sandbox.ok(help.lines().last().unwrap());
        }
    }
    assert_eq!(Sandbox::empty().run("voxel").code, 2);
}

#[test]
fn configs_may_be_saved_in_any_form() {
    let config = "{\r\n\t\"width\":\u{a0}\"32\",\r\n \"height\": 8.0, \"depth\" : 4, \"live\": null, \"script\": \"a b/m.vxs\", \"actions\": \"logs/a.json\"}";
    for encoding in [Encoding::Utf8WithMark, Encoding::Utf16Le] {
        let sandbox = Sandbox::empty();
        sandbox.write("c.json", [encoding.mark(), &encoding.encode(config)].concat());
        sandbox.ok(&format!("voxel --config c.json {DOT}"));
        assert_eq!(sandbox.ask("vxs inspect 'a b/m.vxs'", 0)["volume"], json!([32, 8, 4]));
        assert_eq!(column(&sandbox.json("logs/a.json"), "op"), ["set_voxel"]);
    }
}

#[test]
fn a_config_error_names_the_key_and_the_line() {
    for (entry, named) in [
        (r#""depth": "wide""#, "`depth`"),
        (r#""depth": 2049"#, "2,048"),
        (r#""depth": 0"#, "`depth`"),
        (r#""depth": 4, "background": "red""#, "`background`"),
        (r#""depth": 4, "renderer": 3"#, "`renderer`"),
        (r#""depth": 4, "mesh": "all.glb""#, "`mesh`"),
        (r#""depth": 4, "script": "rig.json""#, "`script`"),
        (r#""depth": 4, "live": {}"#, "`live`"),
        (r#""depth": 4,}"#, "comma"),
        ("“depth”: 4", "string"),
    ] {
        let sandbox = Sandbox::empty();
        sandbox.write("voxel-anim.config.json", format!("{{\n\"width\": 4, \"height\": 4,\n{entry}\n}}"));
        let error = sandbox.refuses("voxel-anim define-part --name a", 1, "bad-config");
        assert!(
            error["line"] == 3
                && error["file"] == "voxel-anim.config.json"
                && error["message"].as_str().unwrap().contains(named),
            "{error}"
        );
    }
}

#[test]
fn the_script_and_the_config_must_agree() {
    let sandbox = Sandbox::new();
    sandbox.write("actions.vxs", "volume size=(16, 17, 16)\n");
    let message = sandbox.refuses(&format!("voxel {DOT}"), 1, "volume-mismatch")["message"].to_string();
    assert!(message.contains("16×17×16") && message.contains("voxel.config.json has 16×16×16"));
    sandbox.write("actions.vxs", "define-part a\n");
    sandbox.refuses("voxel render", 1, "not-static");
}

#[test]
fn commas_in_a_part_list_several_unless_one_part_has_that_name() {
    let sandbox = Sandbox::with_rig("");
    let recorded = |part: &str| sandbox.ask(&format!("voxel-anim {DOT} --part '{part}'"), 0)["statement"].to_string();
    assert!(recorded("hull,arm").contains("part=[hull, arm]") && recorded("*").contains(r#"part=\"*\""#));
    assert_eq!(column(&sandbox.json("parts/arm.actions.json"), "op"), ["fill_box", "set_voxel", "set_voxel"]);
    sandbox.ok("voxel-anim define-part --name hull,arm");
    assert!(recorded("hull,arm").contains(r#"part=\"hull,arm\""#));
}

#[test]
fn inspect_can_keep_to_one_part() {
    let sandbox = Sandbox::with_rig("");
    for call in ["voxel-anim inspect", "vxs inspect rig.vxs"] {
        let facts = sandbox.ask(&format!("{call} --part arm"), 0);
        assert_eq!(column(&facts["parts"], "parent"), ["hull"]);
        assert_eq!((&facts["voxelCount"], column(&facts["colors"], "color")), (&json!(36), vec![&json!("#0000ff")]));
        let text = sandbox.ok(&format!("{call} --part hull")).out;
        assert!(text.contains("256 voxels") && !text.contains("arm") && !text.contains("yaw"), "{text}");
        sandbox.refuses(&format!("{call} --part leg"), 1, "undefined-part");
    }
}

#[test]
fn a_recorder_never_sends_its_user_to_the_compiler() {
    let sandbox = Sandbox::new();
    let batches = ["frobnicate", "let a = frobnicate(1)", "define-part a"].map(|input| sandbox.batch("voxel", input));
    let calls =
        ["docs", "docs all", "docs craft", "docs zzz", "--help", "batch --help", "render --help", "export --help"];
    for output in calls.map(|call| sandbox.run(&format!("voxel {call}"))).iter().chain(&batches) {
        let text = format!("{}{}", output.out, output.err).replace("`vxs 2`", "").replace("```vxs", "");
        assert!(!text.contains("`vxs ") && !text.contains("or `vxs`"), "{text}");
    }
}

#[test]
fn the_manual_is_searched_by_words() {
    let sandbox = Sandbox::empty();
    for (words, topic) in
        [("faces that fight", "settle-z-fighting"), ("tails that trail", "add-spring"), ("palm", "std/tree")]
    {
        let found = sandbox.ok(&format!("voxel docs --search {words}")).out;
        assert!(found.lines().take(6).any(|line| line.starts_with(&format!("docs {topic}"))), "{found}");
    }
    assert!(sandbox.ok("voxel docs --search zzz").out.contains("none of those words"));
    let [craft, skill] = ["craft", "skill"].map(|topic| sandbox.ok(&format!("voxel docs {topic}")).out);
    assert!(
        skill.starts_with("---\nname: vxs\ndescription: ") && skill.ends_with(&craft) && craft.starts_with("# Craft")
    );
}

#[test]
fn a_recorder_alone_says_what_it_lacks_and_vxs_under_its_name_lacks_nothing() {
    let sandbox = Sandbox::empty();
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let alone = folder.path().join(super::binary("voxel").file_name().unwrap());
    let run = |program: &str, flags: &str| {
        let _ = std::fs::remove_file(&alone);
        std::fs::hard_link(super::binary(program), &alone).unwrap();
        super::finish(std::process::Command::new(&alone).args(flags.split(' ')).current_dir(sandbox.path("")), "")
    };
    let init = "init --width 4 --height 4 --depth 4";
    let refused = run("voxel", init);
    assert!(refused.code == 1 && refused.err.contains("a copy of `vxs` that is named `voxel`"), "{}", refused.err);
    assert!(run("voxel", "check --json").out.starts_with(r#"{"ok":false,"diagnostics":[{"severity":"error""#));
    assert_eq!(run("vxs", init).code, 0);
    assert_eq!(sandbox.json("voxel.config.json")["width"], 4);
}
