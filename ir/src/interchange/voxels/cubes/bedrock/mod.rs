//! The `.geo.json` and `.animation.json` of the Bedrock edition, which GeckoLib reads too.
//!
//! Their space is Blockbench's with x reversed. So are their angles about x and y.

pub(super) mod read;
pub(super) mod write;

use glam::DVec3;

use super::scene::{Channel, Side, Turn};

const MIRROR: DVec3 = DVec3::new(-1.0, 1.0, 1.0);

/// From a file's to a scene's, or back.
fn mirrored(turn: Turn) -> Turn {
    Turn { pivot: turn.pivot * MIRROR, degrees: turn.degrees * Channel::Rotation.bedrock_signs() }
}

/// Whether the file gives a side's corners the other way round.
fn is_reversed(side: &Side) -> bool {
    side.normal.y != 0.0
}
