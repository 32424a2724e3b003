//! MagicaVoxel's `.vox`. Its z is up: (x, y, z) there is (x, z, −y) here.
//!
//! What it has no place for goes into attributes of our own, which MagicaVoxel ignores. We parse it ourselves,
//! because `dot_vox` passes over damaged chunks in silence and reports no offsets.

mod chunks;
mod scene;
mod timeline;
mod write;

use glam::{DMat3, DVec3};

use self::scene::read;
use self::write::write;
use super::codec::{Codec, Content, Sign, Writer};
use crate::base::Diagnostic;
use crate::voxel::Color;

pub(super) const CODEC: Codec = Codec {
    endings: &["vox"],
    sign: Sign::Marks(&[b"VOX "]),
    read: |input| read(input.bytes, input.options),
    writer: Some(Writer {
        write: |model, output| write(model, &mut output.losses),
        holds: &[Content::Frames, Content::Finishes],
    }),
};

pub(super) const TO_OURS: DMat3 = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y);

/// On the root: the volume. The cells are then where they were, and are not moved to the origin.
const VOLUME: &str = "_vxs_volume";
/// On the root: the volume's lowest cell, which is at the file's origin. By default it is (0, 0, 0).
const CORNER: &str = "_vxs_corner";
/// On the root: the animation's period, whether it loops, and its name.
const CLIP: &str = "_vxs_clip";
/// On the root: the time of each frame.
const TIMES: &str = "_vxs_times";
/// On a transform: the part's pivot.
const PIVOT: &str = "_vxs_pivot";
/// On a transform: its voxels belong to the part above it.
const PIECE: &str = "_vxs_piece";

/// The most cells along an edge of one `.vox` model.
const EDGE: i64 = 256;

/// The colours of a file's indices, from 1. It needs no model.
pub(crate) fn palette(bytes: &[u8]) -> Result<Vec<Color>, Diagnostic> {
    let file = chunks::File::parse(bytes)?;
    Ok(file.materials[1..=file.color_count].iter().map(|material| material.color).collect())
}
