//! The rows of `docs/limits.md` that are cheap to reach: each holds at its number, and refuses one more.

use std::f64::consts::TAU;

use serde_json::json;

use super::Sandbox;

const DOT: &str = "set-voxel at=(0, 0, 0) color=#808080\n";
const ARM: &str =
    "define-part arm {\nfill-box at=(0, 0, 0) size=(2, 2, 8) color=#808080\ndefine-joint turn axis=y\n}\n";

type Row = (usize, fn(usize) -> String);

fn grouped(number: usize) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `call` reads `file`, which each row writes for its limit and for one more.
#[track_caller]
fn check(file: &str, call: &str, rows: &[Row]) {
    let sandbox = Sandbox::empty();
    let mut faults = Vec::new();
    for &(limit, text) in rows {
        let [under, over] = [limit, limit + 1].map(|count| {
            sandbox.write(file, text(count));
            sandbox.run(call)
        });
        let names_it = [grouped(limit), limit.to_string()].iter().any(|number| over.err.contains(number));
        if under.code != 0
            || over.code != 1
            || !["[limit]", "[out-of-range]"].iter().any(|code| over.err.contains(code))
            || !names_it
        {
            faults.push(format!("{limit}: {:.300}\n{:.300}", under.err, over.err));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

fn joined(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(separator)
}

fn nested(count: usize, open: &str, middle: &str, close: &str) -> String {
    format!("{}{middle}{}", open.repeat(count), close.repeat(count))
}

/// A chain of parts `p1`, `p2` and so on, each with a joint, that stands out from the swaying `p0`.
fn chain(count: usize) -> String {
    format!(
        "define-part p0 {{\nfill-box at=(0, 20, 0) size=(2, 2, 2) color=#808080\ndefine-joint nod axis=x\n}}
        for i in 1..{count} + 1 {{
          define-part \"p{{i}}\" parent=\"p{{i - 1}}\" pivot=(1, 21, 2 * i) {{
            fill-box at=(0, 20, 2 * i) size=(2, 2, 2) color=#808080
            define-joint \"j{{i}}\" axis=x
          }}
        }}
        define-animation sway period-ms=200 {{ add-swing joints=[nod] value=10deg }}\n"
    )
}

#[test]
fn limits_of_scripts() {
    check(
        "a.vxs",
        "vxs inspect a.vxs",
        &[
            (256, |n| nested(n, "group {\n", DOT, "}\n")),
            (200, |n| format!("let a = {}", nested(n, "(", "1", ")"))),
            (32, |n| format!("let a = {}", nested(n, "[", "1", "]"))),
            (8, |n| format!("let a = {}", nested(n, "\"{", "1", "}\""))),
            (1_000_000, |n| format!("let a = \"{}\"\nlet b = \"{{a}}x\"", "x".repeat(n - 1))),
            (1_000_000, |n| {
                format!(
                    "let a = [{}]\nlet b = [{}, {}]",
                    joined(999, ",", |_| "1".into()),
                    joined(999, ",", |_| "a".into()),
                    joined(n - 999_000, ",", |_| "1".into())
                )
            }),
        ],
    );
}

#[test]
fn limits_of_sculpting() {
    check(
        "a.vxs",
        "vxs inspect a.vxs",
        &[
            (2048, |n| format!("volume size=({n}, 1, 1)")),
            (2048, |n| format!("fill-box at=(0, 0, 0) size=(1, {n}, 1) color=#808080")),
            (4_294_967_295, |n| format!("volume size=(4, 4, 4)\nfill-sphere center=(0, 0, 0) r={n} color=#808080")),
            (10_000, |n| format!("volume size=(4, 4, 4)\ngroup scale=100 {{ group scale=({n} / 100) {{ {DOT} }} }}")),
            (255, |n| format!("fill-box at=(0, 0, 0) size=(4, 4, 4) hollow={n} color=#808080")),
            (255, |n| format!("volume size=(4, 4, 4)\n{DOT}grow layers={n}")),
            (1024, |n| format!("fill-tube points=[{}] r=1 color=#808080", joined(n, ", ", |i| format!("({i}, 1, 1)")))),
            (10_000, |n| {
                format!("volume size=(9, 9, 9)\nstamp-text text=\"{}\" at=(0, 0, 0) color=#808080", "a".repeat(n))
            }),
        ],
    );
}

#[test]
fn limits_of_rigs() {
    check(
        "a.vxs",
        "vxs inspect a.vxs",
        &[
            (32_768, |n| format!("for i in 0..{n} {{ define-part \"p{{i}}\" }}")),
            (16_384, |n| format!("{DOT}for i in 0..{n} {{ define-joint \"j{{i}}\" axis=x }}")),
            (16_384, |n| format!("{DOT}for i in 0..{n} {{ define-socket \"s{{i}}\" at=(0, 0, 0) }}")),
            (4096, |n| format!("for i in 0..{n} {{ define-animation \"a{{i}}\" period-ms=9 }}")),
            (4096, |n| format!("{ARM}for i in 0..{n} {{ define-frame \"f{{i}}\" part=arm {{ {DOT} }} }}")),
            (4096, |n| format!("{DOT}for i in 0..{n} {{ define-lamp \"l{{i}}\" at=(0, 0, 0) color=#ffffff range=2 }}")),
            (64, |n| format!("{DOT}for i in 0..{n} {{ add-tag \"t{{i}}\" }}")),
            (4096, |n| {
                format!(
                    "fill-box at=(0, 0, 0) size=(1, 2, 2048) color=#808080\nset-voxel at=({}, 0, 0) color=#808080\nfracture pattern=grid size=(1, 1, 1)",
                    n - 4096
                )
            }),
        ],
    );
}

#[test]
fn limits_of_motion() {
    fn each_in_a_clip(count: usize, statement: &str) -> String {
        format!(
            "{ARM}define-socket tip part=arm at=(1, 1, 8)\ndefine-animation b period-ms=100\nfor i in 0..{count} {{ define-animation \"a{{floor(i / 2)}}\" period-ms=100 {{ {statement} }} }}"
        )
    }
    fn spring(count: usize, fields: &str) -> String {
        format!("{}add-spring joints=[{}] {fields}", chain(count), joined(count, ", ", |i| format!("j{}", i + 1)))
    }
    check(
        "a.vxs",
        "vxs inspect a.vxs",
        &[
            (512, |n| spring(n, "")),
            (512, |n| spring(n, "gravity=100%")),
            (4096, |n| each_in_a_clip(n, "add-pin place=tip joints=[turn]")),
            (4096, |n| each_in_a_clip(n, "add-spring joints=[turn]")),
            (4096, |n| each_in_a_clip(n, "add-clip source=b")),
            (4096, |n| {
                format!(
                    "{ARM}for i in 0..{n} {{ define-part \"p{{i}}\" {{\ndefine-joint \"j{{i}}\" kind=translation axis=y\nset-rest place=\"p{{i}}\" target=(0, 1, 0) joints=[\"j{{i}}\"]\n}} }}"
                )
            }),
            (12, |n| {
                let joints = joined(n, "\n", |i| format!("define-joint j{i} axis=x pivot=(1, {}, 1)", 26 - 2 * i));
                format!(
                "define-part body {{\nfill-box at=(0, 26, 0) size=(6, 2, 2) color=#808080
                define-part leg_l {{\nfill-box at=(0, 0, 0) size=(2, 26, 2) color=#808080\n{joints}\n}}
                define-part leg_r {{\nfill-box at=(4, 0, 0) size=(2, 26, 2) color=#808080\ndefine-joint hip axis=x pivot=(5, 26, 1)\n}}\n}}
                define-animation walk period-ms=500 {{ add-gait feet=[leg_l, leg_r] stride=2 lift=1 }}"
            )
            }),
            (1024, |n| {
                format!(
                "define-part body {{\nfill-box at=(0, 6, 0) size=(6, 2, 2) color=#808080
                symmetric plane=x at=3 {{ define-part leg_l {{
                  fill-box at=(4, 0, 0) size=(2, 6, 2) color=#808080\ndefine-joint hip_l axis=x pivot=(5, 6, 1)\n}} }}\n}}
                for i in 0..{n} {{ define-animation \"a{{i}}\" period-ms=50 {{ add-gait feet=[leg_l, leg_r] stride=1 lift=1 }} }}"
            )
            }),
        ],
    );
}

#[test]
fn a_long_chain_stays_above_the_ground() {
    let sandbox = Sandbox::empty();
    let joints = joined(60, ", ", |i| format!("j{}", i + 1));
    sandbox.write("a.vxs", format!("{}add-spring joints=[{joints}] gravity=300%", chain(60)));
    let parts = sandbox.ask("vxs inspect a.vxs --animation sway", 0)["motion"]["parts"].take();
    let lowest: Vec<_> = super::items(&parts).iter().map(|part| part["lowest"].as_f64().unwrap()).collect();
    assert!(lowest.iter().all(|&y| y > -0.5) && lowest[30..].iter().all(|&y| y < 0.5), "{lowest:?}");
}

#[test]
fn limits_of_files() {
    check(
        "a.obj",
        "vxs inspect a.obj",
        &[(10_000, |n| {
            let corner =
                |i: usize| format!("v {} {} 0", (i as f64 / n as f64 * TAU).cos(), (i as f64 / n as f64 * TAU).sin());
            format!("{}\nf {}", joined(n, "\n", corner), joined(n, " ", |i| (i + 1).to_string()))
        })],
    );
    check(
        "a.gltf",
        "vxs inspect a.gltf",
        &[(65_535, |n| {
            let mut nodes = vec![json!({}); n];
            nodes[0] = json!({ "mesh": 0 });
            let corners = "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA";
            json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": Vec::from_iter(0..n) }], "nodes": nodes,
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] }],
            "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "byteLength": 36, "uri": corners }],
        })
        .to_string()
        })],
    );
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", format!("let colors = palette(\"a.hex\")\n{DOT}"));
    for (extra, code) in [(0, 0), (1, 1)] {
        sandbox.write("a.hex", joined(4096 + extra, "\n", |i| format!("{i:06x}")));
        assert_eq!(sandbox.run("vxs inspect a.vxs").code, code);
        let config = r#"{"width": 4, "height": 4, "depth": 4}"#;
        sandbox.write("voxel.config.json", format!("{config}{}", " ".repeat((1 << 20) - config.len() + extra)));
        assert_eq!(sandbox.run("voxel inspect").code, code);
    }
}

#[test]
fn a_limit_on_work_points_at_the_statement_that_spent_the_most() {
    let small_loop = format!("for k in 0..9000 {{ {DOT} }}");
    let balls = "volume size=(2048, 2048, 2048)\nfor i in 0..6 { fill-sphere center=(0, 0, 0) r=9999 color=#000000 }";
    for (script, line) in [
        (format!("let n = 1760\nfor i in 0..n {{ for j in 0..1000 {{ let a = i + j }} }}\n{small_loop}"), 2),
        (format!("{balls}\n{}", "fill-sphere center=(0, 0, 0) r=2000 color=#000000\n".repeat(20)), 2),
    ] {
        let sandbox = Sandbox::empty();
        sandbox.write("a.vxs", script);
        let error = sandbox.refuses("vxs check a.vxs", 1, "limit");
        assert_eq!(error["line"], line, "{error}");
        assert!(error["notes"].to_string().contains("the limit is reached here"), "{error}");
    }
}
