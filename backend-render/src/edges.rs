//! The outer edges of voxels, which catch the light as if they were worn a little round.

use glam::Vec3;

/// How much a point on a face lies on an edge that sticks out, from 0 to 1.
///
/// `within` is its place in its cell, and `axis` that of the face. `is_taken` is asked about steps from the cell.
#[inline]
pub(crate) fn edginess(within: Vec3, axis: usize, width: f32, is_taken: impl Fn([i32; 3]) -> bool) -> f32 {
    let along = |along: usize| {
        let mut step = [0; 3];
        step[along] = if within[along] < 0.5 { -1 } else { 1 };
        let nearness = 1.0 - within[along].min(1.0 - within[along]).max(0.0) / width;
        if nearness > 0.0 && !is_taken(step) { nearness } else { 0.0 }
    };
    // An edge as wide as its voxel would only change the colour.
    along((axis + 1) % 3).max(along((axis + 2) % 3)) * (1.6 - 2.5 * width).clamp(0.0, 1.0)
}
