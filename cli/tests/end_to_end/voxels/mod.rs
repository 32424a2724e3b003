//! Other programs' voxel files. The fixtures are put together here, byte by byte, from the formats' descriptions.

mod blocks;
mod cubes;
mod foreign;
mod goxel;
mod meshes;
mod palettes;
mod pictures;
mod rigs;
mod scenes;
mod vox;
mod voxlap;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Sandbox, column, items};

pub(super) type Cells = BTreeMap<[i64; 3], String>;

/// A model with no symmetry, so that a wrong mirror or turn shows. No voxel is buried, and each colour fits six bits.
const STATUE: &str = "volume size=(7, 9, 5)
fill-box at=(1, 0, 1) size=(5, 2, 2) color=#c04020
fill-box at=(1, 2, 1) size=(1, 6, 1) color=#2080fc
set-voxel at=(1, 7, 2) color=#000000
set-pivot part=model at=(3.25, 0.5, 1.75)
";

const ARM: &str = "define-part base pivot=(2, 0, 2) {
  fill-box at=(0, 0, 0) size=(4, 2, 4) color=#808080
  define-part arm pivot=(2, 2, 2) {
    fill-box at=(1, 2, 1) size=(2, 1, 8) color=#ff8000
    define-joint lift axis=x min=-1 max=1
  }
}
define-animation wave period-ms=1000 {
  with joint=lift interp=linear {
    add-keyframe t-ms=0 value=0
    add-keyframe t-ms=500 value=0.9
    add-keyframe t-ms=1000 value=0
  }
}
";

const FORMATS: [&str; 8] = ["vox", "qb", "kv6", "kvx", "vxl", "kfa", "rkc", "rvc"];

impl Sandbox {
    /// The voxels of all the parts. Where parts overlap, the later part wins.
    #[track_caller]
    pub(super) fn cells(&self, file: &str) -> Cells {
        let facts = self.ask(&format!("vxs inspect {file} --voxels"), 0);
        let voxel = |voxel: &Value| {
            ([0, 1, 2].map(|i| voxel[i].as_i64().expect("a cell")), voxel[3].as_str().expect("a colour").into())
        };
        items(&facts["parts"]).iter().flat_map(|part| items(&part["voxels"])).map(voxel).collect()
    }

    /// A sandbox with the files of `tests/meshes`.
    fn with_meshes() -> Self {
        let sandbox = Self::empty();
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/meshes")).expect("a folder") {
            let entry = entry.expect("a file");
            sandbox.write(&entry.file_name().to_string_lossy(), std::fs::read(entry.path()).expect("its bytes"));
        }
        sandbox
    }

    #[track_caller]
    fn warnings(&self, call: &str) -> String {
        column(&self.ask(call, 0)["diagnostics"], "message").iter().map(|message| format!("{message}\n")).collect()
    }
}

pub(super) fn at_origin(cells: Cells) -> Cells {
    let low = [0, 1, 2].map(|i| cells.keys().map(|cell| cell[i]).min().unwrap_or(0));
    cells.into_iter().map(|(cell, color)| ([0, 1, 2].map(|i| cell[i] - low[i]), color)).collect()
}

fn words(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// An RGBA PNG.
pub(super) fn png(width: usize, pixels: &[[u8; 4]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, (pixels.len() / width) as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels.as_flattened())).expect("a PNG");
    bytes
}

#[test]
fn every_format_keeps_cells_colours_and_pivots_and_then_its_bytes() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", STATUE);
    for format in FORMATS {
        sandbox.ok(&format!("vxs export a.vxs --out first/m.{format}"));
        sandbox.ok(&format!("vxs import first/m.{format} --out {format}.vxs"));
        sandbox.ok(&format!("vxs export {format}.vxs --out second/m.{format}"));
        sandbox.ok(&format!("vxs fmt --check {format}.vxs"));
        assert_eq!(sandbox.cells(&format!("{format}.vxs")), sandbox.cells("a.vxs"), "{format}");
        assert!(
            sandbox.bytes(&format!("first/m.{format}")) == sandbox.bytes(&format!("second/m.{format}")),
            "{format}"
        );
        let pivot = &sandbox.ask(&format!("vxs inspect {format}.vxs"), 0)["parts"][0]["pivot"];
        assert!(["qb", "vxl"].contains(&format) || *pivot == json!([3.25, 0.5, 1.75]), "{format}: {pivot}");
    }
}

#[test]
fn rigs_keep_their_parts_and_move_the_same() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", ARM);
    for format in ["kfa", "rkc"] {
        sandbox.ok(&format!("vxs export a.vxs --out first/m.{format}"));
        sandbox.ok(&format!("vxs import first/m.{format} --out {format}.vxs"));
        sandbox.ok(&format!("vxs export {format}.vxs --out second/m.{format}"));
        assert!(
            sandbox.bytes(&format!("first/m.{format}")) == sandbox.bytes(&format!("second/m.{format}")),
            "{format}"
        );
        for time in [0, 250, 500, 900] {
            let [ours, theirs] = ["a", format].map(|name| {
                sandbox.ask(&format!("vxs inspect {name}.vxs --time {time} --voxels"), 0)["parts"][1].take()
            });
            assert_eq!((&ours["voxels"], &ours["pivot"]), (&theirs["voxels"], &theirs["pivot"]), "{format}");
            let mut pairs = items(&ours["matrix"]).iter().zip(items(&theirs["matrix"]));
            assert!(pairs.all(|(a, b)| (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 0.01), "{format} at {time}");
        }
    }
}

#[test]
fn baked_animations_become_flipbooks() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", ARM);
    for format in ["vox", "rvc"] {
        sandbox.ok(&format!("vxs export a.vxs --bake --fps 4 --out m.{format}"));
        sandbox.ok(&format!("vxs import m.{format} --out {format}.vxs"));
        let script = sandbox.text(&format!("{format}.vxs"));
        assert!(
            script.matches("define-frame").count() == 3
                && script.contains("period-ms=1000")
                && script.contains("t-ms=750"),
            "{script}"
        );
        assert_eq!(sandbox.cells(&format!("m.{format}")), sandbox.cells("a.vxs"));
        sandbox.ok(&format!("vxs export m.{format} --out m.glb"));
        assert_eq!(gltf::Gltf::from_slice(&sandbox.bytes("m.glb")).unwrap().animations().count(), 1);
        [0, 500].iter().for_each(|time| {
            _ = sandbox.ok(&format!("vxs render m.{format} --time {time} --renderer cpu --out {time}.png"))
        });
        assert!(sandbox.picture("0.png") != sandbox.picture("500.png"));
    }
    // The tip starts 7 from the pivot, and is lifted by 0.9 radians.
    sandbox.ok("vxs export a.vxs --time 500 --out lifted.kv6");
    assert_eq!(sandbox.cells("lifted.kv6").keys().map(|cell| cell[1]).max(), Some(7));
}

#[test]
fn what_a_format_cannot_hold_is_named() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", ARM);
    assert!(sandbox.warnings("vxs export a.vxs --out m.vox").contains("curves"));
    sandbox.write(
        "b.vxs",
        "define-material pane color=#80c0ff glass=true\nfill-box at=(0, 0, 0) size=(3, 3, 3) color=pane",
    );
    let lost = sandbox.warnings("vxs export b.vxs --out m.kv6");
    assert!(lost.contains("1 buried voxel") && lost.contains("glass"), "{lost}");
    assert_eq!([sandbox.cells("m.kv6").len(), sandbox.cells("m.kv6 --solid").len()], [26, 27]);
    sandbox.write("c.vxs", "for i in 0..400 { set-voxel at=(mod(i, 20), floor(i / 20), 0) color=rgb(12 * mod(i, 20), 12 * floor(i / 20), 0) }");
    assert!(sandbox.warnings("vxs export c.vxs --out m.vox").contains("over 255 colours"));
    for ((_, ours), (_, theirs)) in sandbox.cells("c.vxs").into_iter().zip(sandbox.cells("m.vox")) {
        let channel = |color: &str, at: usize| u8::from_str_radix(&color[at..at + 2], 16).unwrap();
        assert!(
            [1, 3, 5].iter().all(|&at| channel(&ours, at).abs_diff(channel(&theirs, at)) <= 12),
            "{ours} became {theirs}"
        );
    }
    sandbox.write("d.vxs", ARM.replace("max=1", "max=1 rest=0.3"));
    assert!(sandbox.warnings("vxs export d.vxs --out m.vox").contains("sampled where they rest"));
    sandbox.refuses("vxs export a.vxs --out m.vox --lod 1", 2, "usage");
}

#[test]
fn damaged_files_are_refused_with_their_format_and_offset() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", STATUE);
    for format in FORMATS {
        sandbox.ok(&format!("vxs export a.vxs --out m.{format}"));
        let bytes = sandbox.bytes(&format!("m.{format}"));
        for length in [3, 5, bytes.len() / 3, bytes.len() / 2 + 1, bytes.len() - 1] {
            sandbox.write(&format!("cut.{format}"), &bytes[..length]);
            let error =
                sandbox.refuses(&format!("vxs import cut.{format} --out x.vxs"), 1, "bad-file")["message"].to_string();
            assert!(error.contains(&format!(".{format} file: at byte ")) && error.contains("expected"), "{error}");
        }
        sandbox.write("misnamed.png", bytes);
        assert!(sandbox.ask("vxs inspect misnamed.png", 0)["format"].as_str().unwrap().contains(&format!(".{format}")));
    }
}

#[test]
fn import_writes_over_nothing() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", STATUE);
    sandbox.ok("vxs export a.vxs --out m.vox");
    sandbox.refuses("vxs import m.vox --out a.vxs", 1, "protected-file");
    sandbox.refuses("vxs import m.vox --out m.glb", 2, "usage");
    sandbox.refuses("vxs import a.vxs --out b.vxs", 1, "unknown-format");
    sandbox.refuses("vxs export m.vox --out m.vox", 1, "protected-file");
    sandbox.write("m.blend", b"BLENDER-v304");
    sandbox.refuses("vxs import m.blend --out b.vxs", 1, "unknown-format");
    sandbox.ok("vxs import m.vox --out a.vxs --force");
    assert!(
        sandbox.text("a.vxs").contains("let red = #c04020\n")
            && sandbox.text("a.vxs").contains("size=(5, 2, 2) color=red\n")
    );
    sandbox.ok("vxs build m.vox --renderer cpu");
    assert_eq!(sandbox.files_under("out/m/"), ["mesh.glb", "model.png"]);
}

#[test]
fn a_placed_file_is_transformed_as_a_block_is() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", STATUE);
    sandbox.ok("vxs export a.vxs --out m/statue.vox");
    let boxes: Vec<_> = STATUE.lines().filter(|line| line.contains("color")).collect();
    for transform in ["at=(3, 0, 1)", "at=(30, 0, 30) rotate=(0, 90deg, 0) mirror=x scale=2"] {
        sandbox.write("m/placed.vxs", format!("place-model \"statue.vox\" {transform}"));
        sandbox.write("group.vxs", format!("group {transform} {{\n{}\n}}", boxes.join("\n")));
        assert_eq!(sandbox.cells("m/placed.vxs"), sandbox.cells("group.vxs"));
    }
    sandbox.refuses("vxs export m/placed.vxs --out m/statue.vox", 1, "protected-file");
    sandbox.write("a.vxs", ARM);
    sandbox.ok("vxs export a.vxs --out arm.vox");
    for (line, code) in [
        ("\"../arm.vox\"", "outside-root"),
        ("\"none.vox\"", "bad-import"),
        ("\"statue.vox\" only=[arm]", "undefined-part"),
    ] {
        sandbox.write("m/placed.vxs", format!("place-model path={line}"));
        assert_eq!(sandbox.refuses("vxs check m/placed.vxs", 1, code)["line"], 1);
    }
    sandbox.write("b.vxs", "place-model path=\"arm.vox\" only=[arm]");
    assert_eq!(sandbox.cells("b.vxs").len(), 16);
}

#[test]
fn classic_logs_and_rigs_are_read_with_the_volume_of_their_config() {
    let sandbox = Sandbox::with_rig("");
    sandbox.ok("voxel-anim fill-box --part arm --at 14,4,7 --size 9,1,1 --color '#00ff00'");
    sandbox.ok("vxs import rig.json --out again.vxs");
    let [ours, theirs] =
        ["rig.vxs", "again.vxs"].map(|file| sandbox.ask(&format!("vxs inspect {file} --voxels --time 200"), 0));
    assert!(["volume", "parts", "joints", "animations"].iter().all(|key| ours[key] == theirs[key]));
    assert_eq!(sandbox.cells("parts/arm.actions.json").len(), 2 * 2 * 9 + 2);
    sandbox.write("elsewhere/log.json", sandbox.bytes("parts/arm.actions.json"));
    assert_eq!(sandbox.cells("elsewhere/log.json").len(), 2 * 2 * 9 + 9);
    std::fs::remove_file(sandbox.path("parts/arm.actions.json")).unwrap();
    assert!(sandbox.warnings("vxs inspect rig.json").contains("arm.actions.json"));
    sandbox.write("empty.json", "");
    sandbox.refuses("vxs inspect empty.json", 1, "bad-rig");
    sandbox.refuses("vxs inspect voxel.config.json", 1, "unknown-format");
}

#[test]
fn qubicle_s_left_handed_files_are_turned_and_not_mirrored() {
    let sandbox = Sandbox::empty();
    for (is_right_handed, red_z) in [(1, 0), (0, 1)] {
        let header =
            [vec![1, 1, 0, 0], words(&[0, is_right_handed, 0, 0, 1]), b"\x01m".into(), words(&[1, 1, 2, 0, 0, 0])];
        sandbox.write("m.qb", [header.concat(), vec![255, 0, 0, 255, 0, 0, 255, 255]].concat());
        assert_eq!(
            sandbox.cells("m.qb"),
            [([0, 0, red_z], "#ff0000".into()), ([0, 0, 1 - red_z], "#0000ff".into())].into()
        );
    }
}

#[test]
fn a_qubicle_file_may_have_any_version() {
    let sandbox = Sandbox::empty();
    for version in [[3, 1, 2, 0], [0, 0, 0, 0], [1, 1, 0, 1]] {
        let matrix = [b"\x01a".into(), words(&[1, 1, 1, 0, 0, 0]), vec![200, 30, 30, 255]].concat();
        sandbox.write("m.qb", [version.into(), words(&[0, 1, 0, 0, 1]), matrix].concat());
        assert_eq!(sandbox.cells("m.qb"), [([0; 3], "#c81e1e".into())].into());
    }
}

#[test]
fn a_far_pivot_is_refused_in_writing_or_read_back() {
    let sandbox = Sandbox::empty();
    sandbox.write("a.vxs", "fill-box at=(0, 0, 0) size=(2, 2, 2) color=#808080\nset-pivot part=model at=(2e6, 0, 0)");
    for format in FORMATS {
        let call = format!("vxs export a.vxs --out m.{format}");
        if ["kv6", "kfa", "rkc", "rvc"].contains(&format) {
            assert!(sandbox.refuses(&call, 1, "limit")["message"].to_string().contains("a pivot lies"));
        } else {
            sandbox.ok(&call);
            sandbox.ok(&format!("vxs inspect m.{format}"));
        }
    }
}

#[test]
fn a_text_in_another_format_gets_one_line_that_names_it() {
    let sandbox = Sandbox::empty();
    for (name, text, words) in [
        ("m.mtl", "Kd 0.5 1 0\n".repeat(300), "Wavefront material"),
        ("p.GPL", format!("GIMP Palette\n{}", "0 0 0\tblack\n".repeat(300)), "GIMP palette"),
        ("notes.txt", "Dear reader, this is no script.\n".repeat(300), "no known format"),
    ] {
        sandbox.write(name, text);
        for command in ["check", "inspect", "fmt", "export --out m.glb"] {
            let answer = sandbox.ask(&format!("vxs {command} {name}"), 1);
            assert_eq!(column(&answer["diagnostics"], "code"), ["unknown-format"], "{command} {name}");
            assert!(answer["diagnostics"][0]["message"].to_string().contains(words), "{answer}");
        }
    }
}

#[test]
#[ignore = "needs roxlap-cli"]
fn roxlap_accepts_what_is_written_in_its_formats() {
    let sandbox = Sandbox::empty();
    sandbox.write("statue.vxs", STATUE);
    sandbox.write("arm.vxs", ARM);
    sandbox.ok("vxs new rat.vxs --template rat");
    for model in ["statue", "arm", "rat"] {
        for format in FORMATS.iter().filter(|format| **format != "qb") {
            sandbox.ok(&format!("vxs export {model}.vxs --out m.{format}"));
            assert!(!sandbox.ok(&format!("roxlap-cli info m.{format}")).out.is_empty());
        }
    }
}
