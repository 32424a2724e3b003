//! `rig.json` and the action logs: always what the script gives, always readable, and never at the cost of someone's work.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Sandbox, column, digest, items};

const BOX: &str =
    r##"{"op": "fill_box", "x": 1, "y": 1, "z": 1, "width": 2, "height": 2, "depth": 2, "color": "#123456"}"##;
const DOT: &str = "set-voxel --at 9,9,9 --color '#ffffff'";

/// Checks that a log, read as a classic one, gives the cells that the script gives its part.
#[track_caller]
fn assert_log_is_current(sandbox: &Sandbox, tool: &str, log: &str, part: usize) {
    let [from_script, from_log] = [(format!("{tool} inspect"), part), (format!("vxs inspect {log}"), 0)]
        .map(|(call, part)| digest(&sandbox.ask(&format!("{call} --voxels"), 0)["parts"][part]));
    assert_eq!(from_script, from_log, "{log}");
}

/// Writes a log again as another program would, with more entries.
fn add_by_hand(sandbox: &Sandbox, log: &str, added: &[&str]) {
    let mut entries = items(&sandbox.json(log)).to_vec();
    entries.extend(added.iter().map(|entry| serde_json::from_str::<Value>(entry).expect("JSON")));
    sandbox.write(log, format!("{:#}", json!(entries)));
}

fn backups(sandbox: &Sandbox) -> Vec<String> {
    sandbox.files_under("").into_iter().filter(|name| name.ends_with(".bak")).collect()
}

/// A log's entry in the types that the classic validator reads.
#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
#[expect(dead_code, reason = "reading it is the test")]
#[rustfmt::skip]
enum Classic {
    SetVoxel { x: i64, y: i64, z: i64, color: String },
    FillBox { x: i64, y: i64, z: i64, width: u32, height: u32, depth: u32, color: String },
    StrokeBox { x: i64, y: i64, z: i64, width: u32, height: u32, depth: u32, color: String },
    Line { x0: i64, y0: i64, z0: i64, x1: i64, y1: i64, z1: i64, color: String },
    FillSphere { cx: i64, cy: i64, cz: i64, r: u32, color: String },
    FillEllipsoid { cx: i64, cy: i64, cz: i64, rx: u32, ry: u32, rz: u32, color: String },
    FillCylinder { cx: i64, cy: i64, cz: i64, r: u32, height: u32, axis: String, color: String },
    ClearVoxel { x: i64, y: i64, z: i64 },
    ClearBox { x: i64, y: i64, z: i64, width: u32, height: u32, depth: u32 },
    Mirror { plane: String, at: u32 },
    ReplaceColor { from: String, to: String },
    Translate { dx: i64, dy: i64, dz: i64 },
    CopyBox { x: i64, y: i64, z: i64, width: u32, height: u32, depth: u32, dx: i64, dy: i64, dz: i64 },
}

#[test]
fn every_entry_fits_the_classic_types_whatever_its_numbers() {
    let forms = [
        "set-voxel at=(P, P, P) C",
        "fill-box at=(P, P, P) size=(S, S, S) C",
        "stroke-box at=(P, P, P) size=(S, S, S) C",
        "line from=(P, P, P) to=(P, P, P) C",
        "fill-sphere center=(P, P, P) r=S C",
        "fill-ellipsoid center=(P, P, P) radii=(S, S, S) C",
        "fill-cylinder center=(P, P, P) r=S height=S axis=x C",
        "clear-voxel at=(P, P, P)",
        "clear-box at=(P, P, P) size=(S, S, S)",
        "mirror plane=x at=P",
        "replace-color from=#102030 to=#302010",
        "translate by=(P, P, P)",
        "copy-box at=(P, P, P) size=(S, S, S) by=(P, P, P)",
    ];
    let places = ["", "at=(-9, 3, 0)", "at=(7, 0, 7) mirror=x", "at=(4000000000, 0, 0) rotate=(0, 90deg, 0)"];
    let mut rng = fastrand::Rng::with_seed(3);
    let sandbox = Sandbox::new();
    let mut script = String::new();
    for (index, place) in places.iter().cycle().take(24).enumerate() {
        script += &format!("group {place} {{\ndefine-part p{index} {{\n");
        for form in forms {
            script.extend(form.chars().map(|c| match c {
                'P' => ["-4294967295", "-1", "0", "3", "5", "4294967295"][rng.usize(..6)].into(),
                'S' => ["0", "2", "4", "4294967295"][rng.usize(..4)].into(),
                'C' => "color=#102030".into(),
                other => other.to_string(),
            }));
            script.push('\n');
        }
        script += "}\n}\n";
    }
    assert_eq!(sandbox.batch("voxel-anim", &script).err, "");
    sandbox.ok("voxel-anim mirror --part p0 --plane x --at=-1");
    for index in 0..24 {
        let log = format!("parts/p{index}.actions.json");
        assert!(serde_json::from_slice::<Vec<Classic>>(&sandbox.bytes(&log)).expect(&log).len() > 3);
        assert_log_is_current(&sandbox, "voxel-anim", &log, index);
    }
}

#[test]
fn what_killed_calls_left_in_a_log_is_not_taken_for_an_addition() {
    let sandbox = Sandbox::new();
    sandbox.ok("voxel translate --by 0,1,0");
    let ledger = sandbox.bytes(".vxs-state/actions.vxs.ledger");
    // One call dies before it writes the ledger, and the next before it writes the log.
    sandbox.ok("voxel translate --by 1,0,0");
    sandbox.write(".vxs-state/actions.vxs.ledger", ledger);
    sandbox.append("actions.vxs", "translate by=(0, 0, 1)\n");
    sandbox.ok(&format!("voxel {DOT}"));
    assert_eq!((sandbox.text("actions.vxs").matches("translate").count(), backups(&sandbox).len()), (3, 0));
}

#[test]
fn entries_added_to_a_log_go_into_the_script_once() {
    for (call, count) in [("render", 8), (DOT, 9), ("batch", 8)] {
        let sandbox = Sandbox::new();
        sandbox.ok("voxel init");
        add_by_hand(&sandbox, "actions.json", &[BOX]);
        assert_eq!(sandbox.ask("voxel inspect", 0)["voxelCount"], 8);
        assert_eq!(sandbox.ask(&format!("voxel {call}"), 0)["diagnostics"], json!([]));
        assert_eq!(sandbox.ask("voxel render", 0)["voxelCount"], count);
        assert_eq!(
            sandbox.text("actions.vxs").matches("fill-box at=(1, 1, 1) size=(2, 2, 2) color=#123456").count(),
            1
        );
        assert_log_is_current(&sandbox, "voxel", "actions.json", 0);
        assert_eq!(backups(&sandbox), [""; 0]);
    }
}

#[test]
fn a_rig_takes_added_entries_even_after_a_hand_edit_and_init_keeps_them() {
    let sandbox = Sandbox::with_rig("");
    add_by_hand(&sandbox, "parts/arm.actions.json", &[BOX, r#"{"op": "translate", "dx": 1, "dy": 0, "dz": 0}"#]);
    sandbox.append("rig.vxs", "clear-voxel part=hull at=(4, 0, 4)");
    sandbox.ok(&format!("voxel-anim {DOT} --part hull"));
    assert_eq!(column(&sandbox.ask("voxel-anim inspect", 0)["parts"], "voxelCount"), [256, 44]);
    assert_log_is_current(&sandbox, "voxel-anim", "parts/arm.actions.json", 1);
    sandbox.ok("voxel-anim undo");
    assert!(sandbox.text("rig.vxs").ends_with("translate part=arm by=(1, 0, 0)\n"));
    add_by_hand(&sandbox, "parts/hull.actions.json", &[BOX]);
    sandbox.ok("voxel-anim init");
    assert!(sandbox.text("rig.vxs.bak").contains("fill-box part=hull at=(1, 1, 1)"));
    assert_eq!(backups(&sandbox), ["rig.vxs.bak"]);
}

#[test]
fn any_other_change_is_kept_in_a_backup_with_a_warning() {
    let changes = [
        ("parts/hull.actions.json", "#ff0000", "#00ff00"),
        ("parts/hull.actions.json", "[", &format!("[{BOX},")),
        ("parts/hull.actions.json", "]", ",{\"op\": \"paint\"}]"),
        ("rig.json", "\"sweep\"", "\"swing\""),
    ];
    for (file, old, new) in changes {
        for call in ["render", "undo", "define-part --name leg"] {
            let sandbox = Sandbox::with_rig("");
            let changed = sandbox.text(file).replacen(old, new, 1);
            sandbox.write(file, &changed);
            let mut warnings = items(&sandbox.ask(&format!("voxel-anim {call}"), 0)["diagnostics"]).to_vec();
            // A call that does not write the file leaves it for the next one that does.
            warnings.extend_from_slice(items(&sandbox.ask("voxel-anim render", 0)["diagnostics"]));
            assert_eq!(
                warnings.iter().filter(|warning| warning["code"] == "foreign-change").count(),
                1,
                "{file} {call}"
            );
            assert_eq!(
                (backups(&sandbox), sandbox.text(&format!("{file}.bak"))),
                (vec![format!("{file}.bak")], changed)
            );
            assert_log_is_current(&sandbox, "voxel-anim", "parts/hull.actions.json", 0);
        }
    }
}

#[test]
fn our_own_files_are_never_taken_for_someone_else_s() {
    let troubles: [fn(&Sandbox); 4] = [
        |sandbox| std::fs::remove_file(sandbox.path(".vxs-state/rig.vxs.ledger")).unwrap(),
        |sandbox| add_by_hand(sandbox, "parts/arm.actions.json", &[]),
        |sandbox| sandbox.write("rig.json", sandbox.text("rig.json").replace('\n', "\r\n")),
        // As if the process had been killed just before it wrote the ledger.
        |sandbox| {
            let ledger = sandbox.bytes(".vxs-state/rig.vxs.ledger");
            sandbox.ok("voxel-anim translate --part arm --by 1,0,0");
            sandbox.write(".vxs-state/rig.vxs.ledger", ledger);
        },
    ];
    for trouble in troubles {
        let sandbox = Sandbox::with_rig("");
        trouble(&sandbox);
        let script = sandbox.text("rig.vxs");
        for call in ["clear-voxel --part arm --at 8,4,8", "undo"] {
            assert_eq!(sandbox.ask(&format!("voxel-anim {call}"), 0)["diagnostics"], json!([]));
        }
        assert_eq!((sandbox.text("rig.vxs"), backups(&sandbox)), (script, Vec::new()));
    }
}

#[test]
fn a_call_after_an_edit_brings_every_file_up_to_date() {
    let edits: [fn(&Sandbox); 4] = [
        |sandbox| sandbox.write("rig.vxs", sandbox.text("rig.vxs").replace("#0000ff", "#00ffff")),
        |sandbox| sandbox.write("paint.vxs", "export let main = #302010"),
        |sandbox| drop(sandbox.ok("vxs export bar.vxs --out placed.vox")),
        |sandbox| drop(sandbox.ok("voxel-anim render --set height=3")),
    ];
    for edit in edits {
        let sandbox = Sandbox::with_rig("");
        sandbox.write("paint.vxs", "export let main = #102030");
        sandbox.write("dot.vxs", "set-voxel at=(0, 0, 0) color=#445566");
        sandbox.write("bar.vxs", "fill-box at=(0, 0, 0) size=(3, 1, 1) color=#445566");
        sandbox.ok("vxs export dot.vxs --out placed.vox");
        let uses = "import \"paint.vxs\"\nparam height = 1\nplace-model part=arm path=\"placed.vox\"\n\
                    fill-box part=arm at=(0, 5, 0) size=(1, height, 1) color=paint.main";
        assert_eq!(sandbox.batch("voxel-anim", uses).err, "");
        edit(&sandbox);
        assert_eq!(sandbox.ask(&format!("voxel-anim {DOT} --part hull"), 0)["diagnostics"], json!([]));
        assert_log_is_current(&sandbox, "voxel-anim", "parts/arm.actions.json", 1);
    }
    let sandbox = Sandbox::with_rig("");
    sandbox.append("rig.vxs", "define-part leg\n");
    sandbox.ok(&format!("voxel-anim {DOT} --part hull"));
    assert_eq!(sandbox.json("rig.json")["parts"][2]["name"], "leg");
}

#[test]
fn a_mode_counts_for_its_value_and_not_its_spelling() {
    for mode in ["inside", "'\"inside\"'", "'(m)'"] {
        for part in ["", "--part arm"] {
            let sandbox = Sandbox::with_rig("");
            assert_eq!(sandbox.batch("voxel-anim", "let m = \"inside\"").code, 0);
            sandbox.ok(&format!("voxel-anim fill-sphere --center 8,2,8 --r 2 --color '#e9e2c8' --mode {mode} {part}"));
            assert!(sandbox.text("parts/hull.actions.json").contains("#e9e2c8"), "{mode}");
            assert_log_is_current(&sandbox, "voxel-anim", "parts/hull.actions.json", 0);
            assert_log_is_current(&sandbox, "voxel-anim", "parts/arm.actions.json", 1);
        }
    }
}

#[test]
fn logs_past_their_limit_refuse_a_call_but_never_render_or_undo() {
    let sandbox = Sandbox::empty();
    sandbox.ok("voxel init --width 128 --height 64 --depth 128");
    sandbox.ok("voxel define-material --name board --style checker --color '#000000' --accent '#ffffff' --size 1");
    let whole = "--at 0,0,0 --size 128,64,128 --color board";
    sandbox.refuses(&format!("voxel fill-box {whole}"), 1, "limit");

    // The same by hand, ahead of a recorded call.
    sandbox.ok("voxel clear-box --at 0,0,0 --size 128,64,127");
    let filled = "fill-box at=(0, 0, 0) size=(128, 64, 128) color=board\nclear-box";
    sandbox.write("model.vxs", sandbox.text("model.vxs").replace("clear-box", filled));
    let log = sandbox.bytes("actions.json");
    for call in ["render --renderer cpu --size 16", "undo"] {
        assert_eq!(sandbox.ask(&format!("voxel {call}"), 0)["diagnostics"][0]["code"], "stale-files");
    }
    assert!(!sandbox.text("model.vxs").contains("clear-box") && sandbox.bytes("actions.json") == log);
}

#[test]
fn a_read_only_file_is_refused_and_nothing_changes() {
    let cases = [
        (
            "rig.vxs",
            &["voxel-anim undo", "voxel-anim init", "voxel-anim clear-voxel --part arm --at 0,0,0", "vxs fmt rig.vxs"]
                [..],
        ),
        ("rig.json", &["voxel-anim undo", "voxel-anim define-part --name leg"]),
        ("parts/arm.actions.json", &["voxel-anim clear-voxel --part arm --at 0,0,0", "voxel-anim init"]),
    ];
    for (file, calls) in cases {
        let sandbox = Sandbox::with_rig("");
        sandbox.write("rig.vxs", sandbox.text("rig.vxs").replace("vxs 2", "vxs  2"));
        let mut permissions = sandbox.path(file).metadata().unwrap().permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(sandbox.path(file), permissions).unwrap();
        for call in calls {
            assert!(sandbox.refuses(call, 1, "io")["message"].as_str().unwrap().ends_with("it is read-only"));
        }
    }
}
