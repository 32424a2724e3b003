//! How much a model may hold and cost. Going past a limit is an error with the code `limit`.

use super::Code;
use super::diagnostic::Diagnostic;

/// Cells along one axis of the volume.
pub const EXTENT: i64 = 2048;
/// The magnitude of a coordinate, size or radius. The exact ellipsoid test needs radii that fit 32 bits.
pub const COORDINATE: i64 = u32::MAX as i64;
/// The magnitude of a pivot, range, key, handle or mount.
pub const RIG_NUMBER: f64 = 1e15;
/// The factor of a scale joint. Its reciprocal is the least, which is what a value of 0 gives.
pub(crate) const JOINT_SCALE: f64 = 1000.0;
/// Frames in a model; and in the flipbooks of one baking.
pub(crate) const FRAMES: usize = 4096;
/// Gaits in a model.
pub(crate) const GAITS: usize = 1024;
/// Cells in the boxes around the parts that are baked; and in the box around a pose.
pub(crate) const BAKED_CELLS: u64 = 64_000_000;
/// Parts in a rig.
pub const PARTS: usize = 4096;
/// Joints in a rig.
pub(crate) const JOINTS: usize = 16_384;
/// Animations in a rig.
pub(crate) const ANIMATIONS: usize = 4096;
/// Sockets in a model.
pub(crate) const SOCKETS: usize = 16_384;
/// Colliders, markers and lamps in a model; and chunks of one part.
pub(crate) const ITEMS: usize = 4096;
/// Layers in a shell, a depth or one growing or shrinking.
pub const LAYERS: u32 = 255;
/// Bytes in a name.
pub const NAME_BYTES: usize = 128;
/// Bytes of voxel storage, over all parts.
pub(crate) const VOXEL_BYTES: u64 = 512 << 20;
/// Steps of sculpting, over all parts. A step is about the cost of filling one row of 16 cells.
pub const WORK: u64 = 500_000_000;

/// The error for going past a limit. `limit` completes the sentence "the limit is …".
pub fn exceeded(what: &str, limit: impl std::fmt::Display) -> Diagnostic {
    Code::Limit.error(format!("{what}: the limit is {limit}"))
}

/// A count with its thousands separated, as messages give it.
pub fn grouped(count: u64) -> String {
    let digits = count.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// A count with its noun: "1 part", "1,200 voxels".
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

pub(crate) fn too_much_work() -> Diagnostic {
    exceeded("the model takes too much work to sculpt", format!("{} steps", grouped(WORK)))
        .with_hint("a step is about one row of 16 cells: use fewer or smaller operations")
}

pub(crate) fn too_much_memory() -> Diagnostic {
    exceeded("the voxels take too much memory", format!("{} MiB", VOXEL_BYTES >> 20))
        .with_hint("solid blocks of one colour are nearly free; surfaces and mixed colours are not")
}

pub(crate) fn too_wide() -> Diagnostic {
    exceeded("the model reaches too far", format!("{} cells on an axis", grouped(EXTENT as u64)))
        .with_hint("declare a `volume`, and whatever falls outside it is dropped")
}
