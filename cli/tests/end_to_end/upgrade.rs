//! Scripts in version 1 of the language.

use serde_json::json;

use super::{Sandbox, column};

const BALL: &str = "fill-sphere center=(0, 0, 0) r=6 color=#808080";

#[test]
fn an_upgrade_writes_out_the_old_defaults_and_changes_no_cell() {
    let sandbox = Sandbox::empty();
    sandbox
        .write("step.vxs", "fill-box at=(0, 0, 0) size=(4, 1, 2) color=#808080\nset-voxel at=(0, 1, 0) color=#808080");
    sandbox.ok("vxs export step.vxs --out step.stl");
    sandbox.write("kit.vxs", "vxs 1\nexport component room { volume voxels-per-metre=20 }");
    let human = "import \"std/human\" as h";
    for (old, new) in [
        (format!("// A.\r\nvxs 1 // B.\r\n{BALL}"), format!("// A.\r\nvxs 2 // B.\r\nvolume at=(0, 0, 0)\r\n{BALL}")),
        (format!("{BALL}\nvxs\t1"), format!("volume at=(0, 0, 0)\n{BALL}\nvxs\t2")),
        (format!("vxs 1\nvolume size=(3, 3, 3)\n{BALL}"), format!("vxs 2\nvolume size=(3, 3, 3)\n{BALL}")),
        (
            "vxs 1\nvolume // C.\nwith resolution=8 { place-model path=\"step.stl\" }".into(),
            "vxs 2\nvolume at=(0, 0, 0) // C.\nwith resolution=8 { place-model path=\"step.stl\" up=y }".into(),
        ),
        (format!("vxs 1\n{human}\nuse h.human"), format!("vxs 2\nvolume at=(0, 0, 0)\n{human}\nuse h.human size=40")),
        (
            format!("vxs 1\nvolume\n{human}\ncomponent one {{ use h.human }}\nwith size=30 {{ use one }}"),
            format!("vxs 2\nvolume at=(0, 0, 0)\n{human}\ncomponent one {{ use h.human }}\nwith size=30 {{ use one }}"),
        ),
        (
            format!("vxs 1\nimport \"kit.vxs\"\nuse kit.room\n{BALL}"),
            format!("vxs 2\nvolume at=(0, 0, 0)\nimport \"kit.vxs\"\nuse kit.room\n{BALL}"),
        ),
        ("vxs 1\nexport let a = 1".into(), "vxs 2\nexport let a = 1".into()),
    ] {
        sandbox.write("m.vxs", &old);
        let cells = sandbox.cells("m.vxs");
        assert_eq!(sandbox.ask("vxs upgrade m.vxs", 0)["changed"], json!(["m.vxs"]));
        assert_eq!((sandbox.text("m.vxs"), sandbox.cells("m.vxs")), (new, cells));
        assert_eq!(sandbox.ask("vxs upgrade m.vxs", 0)["changed"], json!([]));
    }
    sandbox.write("m.vxs", "vxs 1\nplace-model path=\"a.vox");
    sandbox.refuses("vxs upgrade m.vxs", 1, "bad-string");
}

#[test]
fn an_old_script_drops_what_is_below_the_origin() {
    let ball = |low: i64| {
        vxs_ir::Bounds::spanning([low; 3], [6; 3]).cells().filter(|[x, y, z]| x * x + y * y + z * z <= 36).count()
    };
    let sandbox = Sandbox::empty();
    for (version, low) in [("vxs 1", 0), ("vxs 2", -6), ("", -6)] {
        sandbox.write("m.vxs", format!("{version}\n{BALL}"));
        assert_eq!(sandbox.cells("m.vxs").len(), ball(low));
    }
}

#[test]
fn a_message_about_an_old_script_points_into_the_text_as_it_is_stored() {
    let sandbox = Sandbox::empty();
    sandbox.write("m.vxs", "vxs 1\nimport \"std/human\"\nif false { use human.human } else { use oops }");
    let error = sandbox.refuses("vxs check m.vxs", 1, "undefined-name");
    assert_eq!([&error["line"], &error["column"]], [3, 41]);
}

#[test]
fn a_recorder_upgrades_when_it_first_writes_and_undo_takes_that_back() {
    let old = format!("vxs 1\nvolume background=transparent\n{BALL}\nlet a = 1\n");
    for call in ["voxel clear-voxel --at 0,0,0", "voxel remove 4"] {
        let sandbox = Sandbox::new();
        sandbox.write("actions.vxs", &old);
        sandbox.refuses("voxel set-voxel --at 0,0,0 --color oops", 1, "undefined-name");
        sandbox.ok("voxel render");
        assert_eq!(sandbox.text("actions.vxs"), old);
        assert_eq!(column(&sandbox.ask(call, 0)["diagnostics"], "code"), ["upgraded"]);
        sandbox.ok("voxel undo");
        assert_eq!(
            sandbox.text("actions.vxs"),
            old.replace("vxs 1", "vxs 2").replace("transparent", "transparent at=(0, 0, 0)")
        );
        assert_eq!(sandbox.ask("voxel undo", 0)["undone"], json!(["upgrade to vxs 2"]));
        assert_eq!(sandbox.text("actions.vxs"), old);
    }
}
