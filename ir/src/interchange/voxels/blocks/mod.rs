//! Minecraft's files of blocks, with a block for each voxel. Its axes are ours.

mod layout;
mod litematic;
mod nbt;
mod schematic;
mod site;
mod structure;
mod table;

use super::codec::{Codec, Content, Input, Sign, Writer};
use super::draft::Draft;
use crate::base::{Code, Diagnostic};

pub(super) const SCHEM: Codec = Codec {
    endings: &["schem", "schematic", "nbt"],
    sign: Sign::Marks(&[nbt::GZIP]),
    read: read_java,
    writer: Some(Writer { write: schematic::write, holds: &[Content::Finishes] }),
};

pub(super) const LITEMATIC: Codec = Codec {
    endings: &["litematic"],
    sign: Sign::Marks(&[]),
    read: read_java,
    writer: Some(Writer { write: litematic::write, holds: &[Content::Finishes] }),
};

pub(super) const MCSTRUCTURE: Codec = Codec {
    endings: &["mcstructure"],
    sign: Sign::Marks(&[b"\x0a\0\0\x03\x0e\0format_version"]),
    read: |input| structure::read_bedrock(&nbt::from_bedrock(input.bytes)?),
    writer: Some(Writer { write: structure::write_bedrock, holds: &[Content::Finishes] }),
};

/// That of Java 1.20.1. Later games upgrade what they load.
const DATA_VERSION: i32 = 3465;

fn read_java(input: &mut Input) -> Result<Draft, Diagnostic> {
    let root = nbt::from_java(input.bytes)?;
    let root = if root.has("Schematic") { root.get("Schematic") } else { &root };
    match () {
        () if root.has("Regions") => litematic::read(root),
        () if root.has("Width") => schematic::read(root),
        () if root.has("size") && root.has("blocks") => structure::read_java(root),
        () => Err(Code::UnknownFormat
            .error("this is Minecraft's data, but no schematic or structure")
            .with_hint("save the blocks with WorldEdit, Litematica or a structure block")),
    }
}
