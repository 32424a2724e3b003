//! How much a model may hold and cost. Going past a limit is an error with the code `limit`.

use super::Code;
use super::diagnostic::Diagnostic;

/// The most cells along one axis of the volume.
pub const EXTENT: i64 = 2048;
/// The largest magnitude of a coordinate of the volume's lowest corner.
pub const VOLUME_PLACE: i64 = 30_000;
/// The largest magnitude of a coordinate, size or radius. The exact ellipsoid test needs radii that fit 32 bits.
pub const COORDINATE: i64 = u32::MAX as i64;
/// The largest magnitude of a pivot, range, key, handle or mount.
pub const RIG_NUMBER: f64 = 1e15;
/// The largest factor of a scale joint. The smallest is its reciprocal, which a value of 0 is clamped to.
pub(crate) const JOINT_SCALE: f64 = 1000.0;
/// The most frames in a model, and the most that one baking makes.
pub(crate) const FRAMES: usize = 4096;
pub(crate) const GAITS: usize = 1024;
/// The most pins, aims, levels, springs and added clips in a model, of each kind.
pub(crate) const CONSTRAINTS: usize = 4096;
/// The most cells in the boxes around the parts to bake. The box around a baked pose has the same limit.
pub(crate) const BAKED_CELLS: u64 = 64_000_000;
/// The most keys of one simulated joint in one clip. In a longer clip they are further apart.
pub(crate) const SIMULATED_KEYS: u64 = 1500;
/// The most tiles of cloth times the seconds that they move for, over all clips.
pub(crate) const TILE_SECONDS: u64 = 60_000;
/// The most particles that are born in all the clips, counted once for each of their colours.
pub(crate) const PARTICLES: u64 = 50_000;
pub const PARTS: usize = 32_768;
pub(crate) const JOINTS: usize = 16_384;
pub(crate) const ANIMATIONS: usize = 4096;
pub(crate) const SOCKETS: usize = 16_384;
/// The most colliders, markers and lamps in a model, and the most chunks of one part.
pub(crate) const ITEMS: usize = 4096;
/// The most layers in a shell, in a depth filter, or in one grow or shrink edit.
pub const LAYERS: u32 = 255;
pub const NAME_BYTES: usize = 128;
/// The most bytes of voxel storage, over all parts.
pub(crate) const VOXEL_BYTES: u64 = 512 << 20;
/// The most steps of sculpting, over all parts. A step is about the cost of filling one row of 16 cells.
pub const WORK: u64 = 500_000_000;

pub(crate) const SCULPTING: WorkLimit = WorkLimit {
    most: WORK,
    message: "the model takes too much work to sculpt",
    hint: "a step is about one row of 16 cells: use fewer or smaller operations",
};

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

pub(crate) fn too_much_memory() -> Diagnostic {
    exceeded("the voxels take too much memory", format!("{} MiB", VOXEL_BYTES >> 20))
        .with_hint("solid blocks of one colour are nearly free; surfaces and mixed colours are not")
}

pub(crate) fn too_wide() -> Diagnostic {
    exceeded("the model reaches too far", format!("{} cells on an axis", grouped(EXTENT as u64)))
        .with_hint("declare a `volume` with `at` and `size`, and whatever falls outside it is dropped")
}

/// Names for a message, with commas between them. Of a very long list, it gives the start.
pub fn listed(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    const MOST: usize = 40;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(MOST).map(|name| name.to_string()).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

#[derive(Debug)]
pub struct WorkLimit {
    pub most: u64,
    pub message: &'static str,
    pub hint: &'static str,
}
