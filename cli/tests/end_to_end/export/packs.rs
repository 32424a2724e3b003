//! Many files in one call, and compressed files.

use serde_json::{Value, json};

use super::super::{Sandbox, column, items};

/// Bars of 1, 2 and 3 voxels.
fn three_bars() -> Sandbox {
    let sandbox = Sandbox::empty();
    for (length, name) in (1..).zip(["a", "b", "c d"]) {
        sandbox.write("m.vxs", format!("fill-box at=(0, 0, 0) size=({length}, 1, 1) color=#ff0000"));
        sandbox.ok(&format!("vxs export m.vxs --out 'in/{name}.vox'"));
    }
    sandbox
}

#[test]
fn each_file_of_a_pack_is_what_a_call_of_its_own_writes() {
    let sandbox = three_bars();
    let answer = sandbox.ask("vxs export in/a.vox in/b.vox 'in/c d.vox' in/a.vox --scale 0.5 --out all --depfile d", 0);
    assert_eq!(column(&answer["models"], "voxelCount"), [1, 2, 3]);
    for name in ["a", "b", "c d"] {
        sandbox.ok(&format!("vxs export 'in/{name}.vox' --scale 0.5 --out 'one/{name}.glb'"));
        assert!(sandbox.bytes(&format!("all/{name}.glb")) == sandbox.bytes(&format!("one/{name}.glb")), "{name}");
    }
    assert!(sandbox.text("d").contains("all/b.glb: in/b.vox"), "{}", sandbox.text("d"));
    let other = sandbox.ask("vxs export in/a.vox --out all/ --format .STL", 0);
    assert_eq!(other["models"][0]["files"], json!(["all/a.stl"]));
}

#[test]
fn a_bad_file_does_not_stop_the_rest() {
    let sandbox = three_bars();
    sandbox.write("in/b.vox", &sandbox.bytes("in/b.vox")[..30]);
    let answer = sandbox.ask("vxs export in/a.vox in/b.vox gone.vox 'in/c d.vox' --out all", 1);
    assert_eq!(answer["failed"], json!(["in/b.vox", "gone.vox"]));
    assert_eq!((items(&answer["diagnostics"]).len(), sandbox.files_under("all").len()), (2, 2));
}

#[test]
fn a_pack_overwrites_neither_its_inputs_nor_its_own_files() {
    let sandbox = three_bars();
    sandbox.write("other/A.vox", sandbox.bytes("in/b.vox"));
    sandbox.refuses("vxs export in/a.vox other/A.vox --out all", 2, "usage");
    sandbox.refuses("vxs export in/a.vox in/b.vox --out all.glb", 2, "usage");
    sandbox.refuses("vxs export in/a.vox in/b.vox --out in --format vox", 1, "protected-file");
    sandbox.write("in/a.lod1.vox", sandbox.bytes("in/b.vox"));
    let answer = sandbox.ask("vxs export in/a.vox in/a.lod1.vox --lod 1 --out all", 1);
    assert_eq!(column(&answer["diagnostics"], "code"), ["protected-file"]);
}

/// `.ci/check-exports.js` has three.js decode such files, and compares their numbers.
#[test]
fn meshopt_makes_a_file_smaller_and_says_that_it_needs_a_decoder() {
    let sandbox = Sandbox::empty();
    sandbox.write("m.vxs", "fill-sphere center=(20, 20, 20) r=20 color=#ff0000");
    let [(plain, plain_length), (packed, length)] = ["", "--meshopt"].map(|flag| {
        sandbox.ok(&format!("vxs export m.vxs --out m.glb {flag}"));
        let bytes = sandbox.bytes("m.glb");
        let document: Value = serde_json::from_slice(&gltf::Glb::from_slice(&bytes).unwrap().json).unwrap();
        (document, bytes.len())
    });
    assert!(3 * length < plain_length, "{length} of {plain_length}");
    assert_eq!(packed["extensionsRequired"], json!(["EXT_meshopt_compression"]));
    assert_eq!((&packed["accessors"], &packed["meshes"]), (&plain["accessors"], &plain["meshes"]));

    sandbox.refuses("vxs export m.vxs --meshopt --out m.obj", 2, "usage");
    let warnings = |engine| sandbox.ask(&format!("vxs export m.vxs --meshopt --for {engine} --out m.glb"), 0);
    assert_eq!(column(&warnings("godot")["diagnostics"], "code"), ["lost-in-export"]);
    assert_eq!(warnings("three")["diagnostics"], json!([]));
}
