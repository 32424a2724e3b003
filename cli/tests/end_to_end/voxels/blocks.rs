//! Minecraft's schematics and structures. `.ci/check-minecraft.js` compares them with other programs' readers and writers.

use std::io::Write;

use serde_json::json;

use super::{Cells, STATUE, at_origin};
use crate::{Sandbox, items};

/// A tag's type, and its payload.
type Tag = (u8, Vec<u8>);

/// The byte order.
#[derive(Clone, Copy)]
struct Nbt {
    is_big: bool,
}

const JAVA: Nbt = Nbt { is_big: true };
const BEDROCK: Nbt = Nbt { is_big: false };

impl Nbt {
    fn number(self, kind: u8, value: i64) -> Tag {
        let bytes = value.to_le_bytes().into_iter().take(1 << (kind - 1));
        (kind, if self.is_big { bytes.rev().collect() } else { bytes.collect() })
    }

    fn int(self, value: i64) -> Tag {
        self.number(3, value)
    }

    fn text(self, text: &str) -> Tag {
        (8, [self.number(2, text.len() as i64).1, text.into()].concat())
    }

    fn bytes(self, bytes: &[u8]) -> Tag {
        (7, [self.int(bytes.len() as i64).1, bytes.into()].concat())
    }

    fn list(self, items: &[Tag]) -> Tag {
        let head = [vec![items[0].0], self.int(items.len() as i64).1].concat();
        (9, items.iter().fold(head, |all, item| [all, item.1.clone()].concat()))
    }

    fn ints(self, values: &[i64]) -> Tag {
        self.list(&Vec::from_iter(values.iter().map(|&value| self.int(value))))
    }

    fn fields(self, fields: &[(&str, Tag)]) -> Tag {
        let field = |(key, (kind, payload)): &(&str, Tag)| [vec![*kind], self.text(key).1, payload.clone()].concat();
        (10, fields.iter().flat_map(field).chain([0]).collect())
    }

    fn file(self, fields: &[(&str, Tag)]) -> Vec<u8> {
        let plain = [vec![10, 0, 0], self.fields(fields).1].concat();
        if self.is_big { gzipped(&plain) } else { plain }
    }
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("room")
}

fn sides(size: [i64; 3]) -> Vec<(&'static str, Tag)> {
    ["Width", "Height", "Length"].into_iter().zip(size.map(|side| JAVA.number(2, side))).collect()
}

fn states(names: &[&str]) -> Tag {
    JAVA.list(&Vec::from_iter(
        names.iter().map(|name| JAVA.fields(&[("Name", JAVA.text(&format!("minecraft:{name}")))])),
    ))
}

const STONE: &str = "#7e7e7e";
const RED_WOOL: &str = "#a12823";

/// In a box of 3×2×2: stone at the low corner, and red wool at (2, 0, 1) and (0, 1, 0).
fn expected() -> Cells {
    [([0, 0, 0], STONE), ([2, 0, 1], RED_WOOL), ([0, 1, 0], RED_WOOL)].map(|(cell, color)| (cell, color.into())).into()
}

#[test]
fn each_format_has_its_blocks_in_its_own_order() {
    let sandbox = Sandbox::empty();
    let palette = [("minecraft:air", 0), ("minecraft:stone", 1), ("minecraft:red_wool[a=b]", 300)];
    let palette = JAVA.fields(&palette.map(|(name, index)| (name, JAVA.int(index))));
    let data = JAVA.bytes(&[1, 0, 0, 0, 0, 0xac, 2, 0xac, 2, 0, 0, 0, 0, 0]);
    let with = |more: &[(&'static str, Tag)]| [&sides([3, 2, 2]), more].concat();
    sandbox.write("2.schem", JAVA.file(&with(&[("Palette", palette.clone()), ("BlockData", data.clone())])));
    let third = with(&[("Blocks", JAVA.fields(&[("Palette", palette), ("Data", data)]))]);
    sandbox.write("3.schem", JAVA.file(&[("Schematic", JAVA.fields(&third))]));
    let [ids, tints] = [[1, 0, 0, 0, 0, 35, 35, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 14, 14, 0, 0, 0, 0, 0]];
    sandbox.write("a.schematic", JAVA.file(&with(&[("Blocks", JAVA.bytes(&ids)), ("Data", JAVA.bytes(&tints))])));

    let names = states(&["air", "stone", "red_wool"]);
    let triple = |[x, y, z]: [i64; 3]| JAVA.fields(&[("x", JAVA.int(x)), ("y", JAVA.int(y)), ("z", JAVA.int(z))]);
    let words = (12, [JAVA.int(1).1, JAVA.number(4, 1 | 2 << 10 | 2 << 12).1].concat());
    let region = [
        ("Position", triple([2, 0, 1])),
        ("Size", triple([-3, 2, -2])),
        ("BlockStatePalette", names.clone()),
        ("BlockStates", words),
    ];
    sandbox.write(
        "a.litematic",
        JAVA.file(&[("Version", JAVA.int(6)), ("Regions", JAVA.fields(&[("a", JAVA.fields(&region))]))]),
    );
    let blocks = [([0, 0, 0], 1), ([2, 0, 1], 2), ([0, 1, 0], 2), ([1, 1, 1], 0)];
    let blocks = blocks.map(|(at, state)| JAVA.fields(&[("pos", JAVA.ints(&at)), ("state", JAVA.int(state))]));
    sandbox.write(
        "a.nbt",
        JAVA.file(&[("size", JAVA.ints(&[3, 2, 2])), ("palette", names), ("blocks", JAVA.list(&blocks))]),
    );

    let state =
        |name, states: &[_]| BEDROCK.fields(&[("name", BEDROCK.text(name)), ("states", BEDROCK.fields(states))]);
    let palette =
        BEDROCK.list(&[state("minecraft:stone", &[]), state("minecraft:wool", &[("color", BEDROCK.text("red"))])]);
    let structure = BEDROCK.fields(&[
        (
            "block_indices",
            BEDROCK.list(&[BEDROCK.ints(&[0, -1, 1, -1, -1, -1, -1, -1, -1, 1, -1, -1]), BEDROCK.ints(&[-1; 12])]),
        ),
        ("palette", BEDROCK.fields(&[("default", BEDROCK.fields(&[("block_palette", palette)]))])),
    ]);
    sandbox.write("a.mcstructure", BEDROCK.file(&[("size", BEDROCK.ints(&[3, 2, 2])), ("structure", structure)]));
    for file in ["2.schem", "3.schem", "a.schematic", "a.litematic", "a.nbt", "a.mcstructure"] {
        assert_eq!(sandbox.cells(file), expected(), "{file}");
    }
    assert_eq!(sandbox.ask("vxs export 2.schem --out a.glb", 0)["size"], json!([3.0, 2.0, 2.0]));
}

#[test]
fn an_unknown_block_is_grey_and_named_wherever_it_is_read() {
    let sandbox = Sandbox::empty();
    let palette = JAVA.fields(&[("create:cogwheel", JAVA.int(0))]);
    sandbox.write(
        "a.schem",
        JAVA.file(&[sides([1; 3]), vec![("Palette", palette), ("BlockData", JAVA.bytes(&[0]))]].concat()),
    );
    sandbox.write("a.vxs", "place-model path=\"a.schem\"\n");
    for file in ["a.schem", "a.vxs"] {
        assert_eq!(sandbox.cells(file)[&[0; 3]], "#808080");
        assert!(sandbox.warnings(&format!("vxs inspect {file}")).contains("create:cogwheel"), "{file}");
    }
}

#[test]
fn an_export_has_the_nearest_block_of_the_right_kind() {
    let sandbox = Sandbox::empty();
    sandbox.write("statue.vxs", STATUE);
    sandbox.write(
        "a.vxs",
        "define-material pane color=#a02020 glass=50%\ndefine-material lamp color=#ff9040 glow=100%\n\
         set-voxel at=(0, 0, 0) color=#a22824\nset-voxel at=(1, 0, 0) color=pane\nset-voxel at=(2, 0, 0) color=lamp\n",
    );
    for format in ["schem", "litematic", "mcstructure"] {
        sandbox.ok(&format!("vxs export statue.vxs --out s.{format}"));
        assert!(sandbox.cells(&format!("s.{format}")).keys().eq(at_origin(sandbox.cells("statue.vxs")).keys()));
    }
    let blocks = |flags: &str| {
        sandbox.ok(&format!("vxs export a.vxs --out a.mcstructure {flags}"));
        let text = String::from_utf8_lossy(&sandbox.bytes("a.mcstructure")).into_owned();
        let mut names =
            Vec::from_iter(text.split("minecraft:").skip(1).flat_map(|rest| rest.lines().next()).map(String::from));
        names.sort();
        names
    };
    assert_eq!(blocks(""), ["red_stained_glass", "red_wool", "shroomlight"]);
    assert_eq!(blocks("--blocks '*_concrete'"), ["red_concrete", "red_stained_glass", "shroomlight"]);
    assert_eq!(blocks("--blocks bricks,glass,glowstone"), ["brick_block", "glass", "glowstone"]);
    sandbox.ok("vxs import a.mcstructure --out back.vxs");
    assert!(sandbox.text("back.vxs").contains("glass=55%") && sandbox.text("back.vxs").contains("glow=100%"));
    assert!(
        sandbox.refuses("vxs export a.vxs --out b.schem --blocks stoen", 1, "usage")["hint"]
            .to_string()
            .contains("stone")
    );
    sandbox.refuses("vxs export a.vxs --out b.glb --blocks stone", 2, "usage");
    sandbox.write("vxs.toml", "format = \"schem\"\nblocks = [\"stone\"]\nmodels = \"statue.vxs\"\n");
    assert_eq!(items(&sandbox.ask("vxs build", 0)["built"]).len(), 1);
    assert!(sandbox.cells("out/statue.schem").values().all(|color| color == STONE));
}

#[test]
fn bombs_and_false_sizes_are_refused() {
    let sandbox = Sandbox::empty();
    let rest =
        || vec![("Palette", JAVA.fields(&[("minecraft:stone", JAVA.int(0))])), ("BlockData", JAVA.bytes(&[0, 0, 7]))];
    let nested = [[10, 0, 0].repeat(100_000), vec![0; 100_000]].concat();
    for (bytes, code) in [
        (gzipped(&vec![0; 130 << 20]), "limit"),
        (JAVA.file(&[sides([30_000; 3]), rest()].concat()), "limit"),
        (JAVA.file(&[sides([2000; 3]), rest()].concat()), "bad-file"),
        (JAVA.file(&[sides([3, 1, 1]), rest()].concat()), "bad-file"),
        (JAVA.file(&[("BlockData", (7, JAVA.int(i32::MAX.into()).1))]), "bad-file"),
        (JAVA.file(&[sides([1; 3]), rest()].concat())[..30].into(), "bad-file"),
        (gzipped(&nested), "unknown-format"),
    ] {
        sandbox.write("a.schem", bytes);
        sandbox.refuses("vxs inspect a.schem", 1, code);
    }
}
