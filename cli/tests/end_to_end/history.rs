//! `undo` and `batch`.

use serde_json::json;

use super::Sandbox;

#[test]
fn undo_takes_back_steps_and_their_derived_files() {
    let sandbox = Sandbox::with_rig("");
    let before = sandbox.public_contents();
    sandbox.ok("voxel-anim define-part --name leg");
    assert_eq!(
        sandbox
            .batch("voxel-anim", "// toes\r\nfor i in 0..3 {\r\n  set-voxel part=leg at=(i, 0, 0) color=#000000\r\n}")
            .code,
        0
    );
    assert_eq!(sandbox.json("parts/leg.actions.json").as_array().unwrap().len(), 3);
    sandbox.ok("voxel-anim clear-voxel --part hull --at 4,0,4");
    assert_eq!(sandbox.ok("voxel-anim undo").out, "undid: clear-voxel part=hull at=(4, 0, 4)\n");
    assert_eq!(sandbox.ask("voxel-anim undo 2", 0)["undone"][4], "define-part leg");
    assert!(sandbox.public_contents() == before);
    assert!(sandbox.refuses("voxel-anim undo 9", 1, "nothing-to-undo")["hint"].to_string().contains("undo 8"));
    sandbox.refuses("voxel-anim undo 0", 2, "usage");
}

#[test]
fn undo_never_removes_what_a_person_wrote_or_changed() {
    let last = "add-keyframe animation=sweep joint=yaw t-ms=500 value=90deg interp=linear\n";
    for edited in [
        format!("{last}// mine\n"),
        last.repeat(2),
        last.replace("90", "80"),
        format!("// {last}"),
        last.replace('\n', " // why\n"),
    ] {
        let sandbox = Sandbox::with_rig("");
        sandbox.write("rig.vxs", sandbox.text("rig.vxs").replace(last, &edited));
        sandbox.refuses("voxel-anim undo", 1, "edited-by-hand");
        // A call made after the edit can be undone, but `undo` cannot go back past the edit.
        sandbox.ok("voxel-anim define-part --name leg");
        sandbox.refuses("voxel-anim undo 2", 1, "edited-by-hand");
        sandbox.ok("voxel-anim undo");
    }
}

#[test]
fn edits_above_and_other_line_ends_do_not_stop_undo() {
    let sandbox = Sandbox::with_rig("");
    let edited = sandbox.text("rig.vxs").replace("#ff0000", "#00ff00 // greener").replace('\n', "\r\n");
    sandbox.write("rig.vxs", &edited);
    sandbox.ok("voxel-anim undo 2");
    assert_eq!(sandbox.text("rig.vxs"), edited[..edited.find("add-keyframe").unwrap()]);
    assert_eq!(sandbox.json("rig.json")["animations"][0]["tracks"], json!([]));
}

#[test]
fn losing_the_journal_loses_only_undo() {
    let sandbox = Sandbox::with_rig("");
    sandbox.write(".vxs-state/rig.vxs.journal", b"\xff{\"before\": ");
    sandbox.refuses("voxel-anim undo", 1, "nothing-to-undo");
    sandbox.ok("voxel-anim define-part --name leg");
    sandbox.ok("voxel-anim undo");
    std::fs::remove_file(sandbox.path(".vxs-state/rig.vxs.journal")).unwrap();
    sandbox.ok("voxel-anim render");
}

#[test]
fn a_batch_is_all_or_none_and_its_errors_point_into_the_input() {
    let sandbox = Sandbox::with_rig("");
    let before = sandbox.contents();
    for input in ["define-part leg\nfil-box\n", "define-part leg\ngroup {\n", "\nclear-voxel part=leg at=(0, 0, 0)"] {
        let output = sandbox.batch("voxel-anim", input);
        assert!(output.code == 1 && output.err.contains("<stdin>:2:"), "{}", output.err);
    }
    assert_eq!(sandbox.batch("voxel", "define-part leg").code, 1);
    assert_eq!(sandbox.batch("voxel-anim", " \n").code, 0);
    let mut after = sandbox.contents();
    assert!(
        after.remove(".vxs-state/rig.vxs.refused").and(after.remove(".vxs-state/actions.vxs.refused")).is_some()
            && after == before
    );
}
