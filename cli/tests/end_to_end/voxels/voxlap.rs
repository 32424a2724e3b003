//! Voxlap's files.

use serde_json::json;

use super::{ARM, Sandbox, column, words};

#[test]
fn z_is_down_there_and_nothing_is_mirrored() {
    let sandbox = Sandbox::empty();
    // Red at (0, 0, 0), green at (0, 1, 2) and blue at (1, 0, 2).
    let pivot: Vec<_> = [0.5f32, 1.25, 2.0].iter().flat_map(|part| part.to_le_bytes()).collect();
    let voxels = words(&[0xff0000, 0, 0x00ff00, 2, 0x0000ff, 2]);
    sandbox.write(
        "m.kv6",
        [b"Kvxl".into(), words(&[2, 2, 3]), pivot, words(&[3]), voxels, words(&[2, 1]), vec![1, 0, 1, 0, 1, 0, 0, 0]]
            .concat(),
    );
    let expected = [([0, 2, 0], "#ff0000"), ([0, 0, 1], "#00ff00"), ([1, 0, 0], "#0000ff")];
    assert_eq!(sandbox.cells("m.kv6"), expected.map(|(cell, color)| (cell, color.into())).into());
    assert_eq!(sandbox.ask("vxs inspect m.kv6", 0)["parts"][0]["pivot"], json!([0.5, 1.0, 1.25]));
}

#[test]
fn visibility_bits_and_normals_are_written() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", "fill-box at=(0, 0, 0) size=(3, 3, 3) color=#102030");
    sandbox.ok("vxs export a.vxs --out m.kv6");
    let bytes = sandbox.bytes("m.kv6");
    let (voxels, _) = bytes[32..32 + 8 * 26].as_chunks::<8>();
    let cells = (0..27).filter(|&index| index != 13).map(|index| [index / 9, index / 3 % 3, index % 3]);
    let mut normals = std::collections::BTreeSet::new();
    for (cell, voxel) in cells.zip(voxels) {
        // From the lowest bit: −x, +x, −y, +y, −z, +z.
        let open: u8 = (0..3).map(|axis| [1, 0, 2][cell[axis]] << (2 * axis)).sum();
        assert_eq!((&voxel[..3], usize::from(voxel[4]), voxel[6]), (&[0x30, 0x20, 0x10][..], cell[2], open));
        normals.insert(voxel[7]);
    }
    assert_eq!(normals.len(), 26);
}

#[test]
fn maps_without_a_header_are_read_and_written() {
    let sandbox = Sandbox::empty();
    // Each column is one span: a coloured voxel at z = 62, over one that is buried.
    sandbox.write("m.vxl", [0, 62, 62, 0, 0x30, 0x20, 0x10, 0x80].repeat(512 * 512));
    let facts = sandbox.ask("vxs inspect m.vxl", 0);
    assert_eq!(
        json!([facts["format"], facts["volume"], facts["voxelCount"]]),
        json!(["Ace of Spades .vxl", [512, 64, 512], 2 * 512 * 512])
    );
    sandbox.ok("vxs export m.vxl --out again.vxl");
    assert!(sandbox.bytes("again.vxl") == sandbox.bytes("m.vxl"));
}

#[test]
fn a_flipbook_s_counts_are_not_taken_on_trust() {
    let sandbox = Sandbox::empty();
    for (frame_count, frames) in
        [(-1, vec![0; 13]), (1, [vec![1], words(&[-1])].concat()), (1, [vec![0], words(&[-1])].concat())]
    {
        let meta = [words(&[1, 1, 1, 0, 0, 0, 0]), vec![0], words(&[100, frame_count])].concat();
        sandbox.write(
            "m.rvc",
            [b"RVCL\x01\0META".into(), words(&[37]), meta, b"FRMS".into(), words(&[frames.len() as i32]), frames]
                .concat(),
        );
        sandbox.refuses("vxs inspect m.rvc", 1, "bad-file");
    }
}

#[test]
fn formats_that_share_an_ending_are_told_apart() {
    let sandbox = Sandbox::empty();
    sandbox.write("tank.vxl", [&b"Voxel Animation\0"[..], &[0; 900]].concat());
    assert!(sandbox.refuses("vxs inspect tank.vxl", 1, "unknown-format")["message"].to_string().contains("Westwood"));
    sandbox.write("m.vox", [words(&[1, 1, 2]), vec![255, 0], [63, 0, 0].repeat(256)].concat());
    assert_eq!(sandbox.ask("vxs inspect m.vox", 0)["format"], "SLAB6 .vox");
    assert_eq!(sandbox.cells("m.vox"), [([0; 3], "#fc0000".into())].into());
}

/// Writes the arm as `m.kfa`. Returns its bytes, and where its count of hinges is.
fn exported_rig(sandbox: &Sandbox) -> (Vec<u8>, usize) {
    sandbox.write("a.vxs", ARM);
    sandbox.ok("vxs export a.vxs --out m.kfa");
    let bytes = sandbox.bytes("m.kfa");
    let hinges = 8 + word(&bytes, 4);
    (bytes, hinges)
}

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(std::array::from_fn(|nth| bytes[at + nth])) as usize
}

#[test]
fn every_hinge_is_of_the_one_type_that_voxlap_poses() {
    let (bytes, hinges) = exported_rig(&Sandbox::empty());
    // The type follows a parent, four points and two limits.
    let types: Vec<_> = (0..word(&bytes, hinges)).map(|hinge| bytes[hinges + 4 + 64 * hinge + 56]).collect();
    assert!(types.len() >= 3 && types.iter().all(|&kind| kind == 0), "{types:?}");
}

#[test]
fn each_loop_of_a_sequence_is_a_clip() {
    let sandbox = Sandbox::empty();
    let (bytes, hinges) = exported_rig(&sandbox);
    let poses = hinges + 4 + 64 * word(&bytes, hinges);
    let sequence = poses + 4 + 2 * word(&bytes, hinges) * word(&bytes, poses);
    // Each entry is a time and a pose, or the complement of the entry to jump to.
    let entries = words(&[6, 0, 0, 100, 1, 300, !0, 1000, 1, 1500, 0, 1700, !3]);
    sandbox.write("m.kfa", [&bytes[..sequence], &entries].concat());
    let facts = sandbox.ask("vxs inspect m.kfa", 0);
    assert_eq!(column(&facts["animations"], "periodMs"), [300, 700]);
}

#[test]
fn a_companion_is_found_in_any_letter_case() {
    let sandbox = Sandbox::empty();
    exported_rig(&sandbox);
    let cells = sandbox.cells("m.kfa");
    std::fs::rename(sandbox.path("m.limbs.kv6"), sandbox.path("M.LIMBS.KV6")).unwrap();
    sandbox.write("placed.vxs", "place-model path=\"m.kfa\"");
    assert_eq!((sandbox.cells("m.kfa"), sandbox.cells("placed.vxs").len()), (cells.clone(), cells.len()));
}
