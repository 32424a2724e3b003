//! `vxs` on files: imports, `--set`, `fmt`, `new` and `docs`.

use serde_json::json;

use super::Sandbox;

#[test]
fn imports_stay_within_the_root() {
    let sandbox = Sandbox::empty();
    sandbox.write("common.vxs", "export let n = 2");
    sandbox.write("m/lib/a.vxs", "import \"../b.vxs\"\nexport let n = b.n + oops");
    sandbox.write("m/b.vxs", "export let n = 1");
    sandbox.write("m/inside.vxs", "import \"lib/a.vxs\"");
    assert_eq!(
        sandbox.refuses("vxs check m/inside.vxs", 1, "undefined-name")["file"],
        "m/lib/a.vxs".replace('/', std::path::MAIN_SEPARATOR_STR)
    );
    for path in [
        "../common.vxs".into(),
        "../absent.vxs".into(),
        sandbox.path("common.vxs").display().to_string().replace('\\', "/"),
    ] {
        sandbox.write("m/outside.vxs", format!("import \"{path}\" as common"));
        assert_eq!(sandbox.refuses("vxs check m/outside.vxs", 1, "outside-root")["column"], 8);
    }
    sandbox.write("m/outside.vxs", "import \"../common.vxs\"\nassert (common.n == 2)");
    sandbox.ok("vxs check m/outside.vxs --root .");
    sandbox.write("m/lib/a.vxs", "import \"../inside.vxs\"");
    sandbox.refuses("vxs check m/inside.vxs", 1, "import-cycle");
}

#[test]
fn inspect_has_the_fixed_keys_and_takes_settings() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", "param n = 1 max=3\ndefine-part a\ndefine-part b parent=a { fill-box at=(1, 2, 3) size=(n, 1, 1) color=#ABCDEF }");
    let facts = sandbox.ask("vxs inspect a.vxs --voxels --set n=2", 0);
    let empty = &facts["parts"][0];
    let part = &facts["parts"][1];
    assert_eq!(
        (&facts["volume"], &facts["voxelCount"], &empty["bounds"]),
        (&json!([3, 3, 4]), &json!(2), &json!(null))
    );
    assert_eq!(
        (&part["parent"], &part["operationCount"], &part["triangleCount"]),
        (&json!("a"), &json!(1), &json!(12))
    );
    assert_eq!(part["bounds"], json!({ "min": [1, 2, 3], "max": [2, 2, 3] }));
    assert_eq!(part["voxels"], json!([[1, 2, 3, "#abcdef"], [2, 2, 3, "#abcdef"]]));
    assert!(
        sandbox
            .ok("vxs inspect a.vxs")
            .out
            .contains("\n    b  1 voxel, 1 operation, 12 triangles, from (1, 2, 3) to (1, 2, 3)")
    );
    sandbox.refuses("vxs build a.vxs --set n=4", 1, "out-of-range");
    sandbox.refuses("vxs build a.vxs --set n", 2, "usage");
}

#[test]
fn columns_count_characters_and_bad_bytes_are_placed() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", "\u{feff}vxs 2\r\nlet größe = oops");
    let error = sandbox.refuses("vxs check a.vxs", 1, "undefined-name");
    assert_eq!((&error["file"], &error["line"], &error["column"]), (&json!("a.vxs"), &json!(2), &json!(13)));
    sandbox.write("a.vxs", b"vxs 2\n// gr\xf6\xdfe");
    assert_eq!(sandbox.refuses("vxs check a.vxs", 1, "bad-encoding")["line"], 2);
    sandbox.write("a.vxs", vxs_lang::Encoding::Utf16Le.encode("vxs 2\nlet a = 1\nlet b = 2\n"));
    assert_eq!(super::column(&sandbox.ask("vxs check a.vxs", 1)["diagnostics"], "code"), ["bad-encoding"]);
}

#[test]
fn fmt_keeps_the_encoding_and_leaves_a_bad_file_alone() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", "\u{feff}vxs 2\r\nclear-voxel  x=1 y=2 z=3 # why");
    assert_eq!(sandbox.refuses("vxs fmt --check a.vxs", 1, "unformatted")["line"], 2);
    sandbox.ok("vxs fmt a.vxs");
    assert_eq!(sandbox.text("a.vxs"), "\u{feff}vxs 2\r\nclear-voxel at=(1, 2, 3) # why\r\n");
    sandbox.ok("vxs fmt --check a.vxs");
    sandbox.write("a.vxs", "clear-voxel  x=oops y=2 z=3");
    sandbox.refuses("vxs fmt a.vxs", 1, "undefined-name");
}

#[test]
fn every_template_is_sound_and_none_overwrites() {
    let sandbox = Sandbox::empty();
    for template in ["crate", "cube", "rover", "fox", "human", "walker", "linkage"] {
        for call in
            ["new @.vxs --template @", "check --strict @.vxs", "fmt --check @.vxs", "build @.vxs --renderer cpu"]
        {
            sandbox.ok(&format!("vxs {}", call.replace('@', template)));
        }
    }
    assert!(sandbox.text("cube.vxs").lines().count() <= 8);
    assert_eq!(sandbox.ask("vxs validate cube.vxs", 0)["animations"][0]["status"], "ok");
    sandbox.refuses("vxs new cube.vxs --template rover", 1, "protected-file");
    sandbox.refuses("vxs new a.vxs --template dragon", 2, "usage");
}

#[test]
fn docs_explain_topics_and_suggest_them() {
    let sandbox = Sandbox::empty();
    assert!(sandbox.ok("vxs docs").out.contains("fill-cylinder"));
    for (topic, phrase) in [
        ("fill-box", "lowest corner"),
        ("for", "leaves out b"),
        ("lighten", "white"),
        ("std/motion", "Default: `10%`. From 1% to 90%."),
    ] {
        assert!(sandbox.ok(&format!("voxel docs {topic}")).out.contains(phrase), "{topic}");
    }
    assert_eq!(sandbox.refuses("vxs docs fil-box", 2, "unknown-topic")["hint"], "did you mean `fill-box`?");
}
