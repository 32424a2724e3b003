//! How low each part goes in an animation.

use crate::program::Model;
use crate::rig::Animation;

/// For each part with voxels, the height of its lowest point, and the time when it is there.
pub fn lowest_points(model: &Model, animation: &Animation) -> Vec<Option<(f64, f64)>> {
    const STEPS: u32 = 240;
    let rig = model.rig();
    let outlines = Vec::from_iter(model.grids().iter().map(|grid| grid.outline()));
    let mut keyed: Vec<_> = animation.tracks.iter().flat_map(|track| &track.keys).map(|key| key.time_ms).collect();
    keyed.sort_unstable();
    keyed.dedup();
    let keyed = keyed
        .iter()
        .step_by(keyed.len().div_ceil(STEPS as usize).max(1))
        .map(|&time| f64::from(time).min(animation.length_ms()));
    let mut lowest = vec![None; outlines.len()];
    for time in
        (0..=STEPS).map(|step| (animation.length_ms() * f64::from(step) / f64::from(STEPS)).round()).chain(keyed)
    {
        for ((matrix, outline), lowest) in rig.pose_at(animation, time).into_iter().zip(&outlines).zip(&mut lowest) {
            let height = outline.iter().map(|&corner| matrix.transform_point3(corner).y).fold(f64::INFINITY, f64::min);
            if lowest.is_none_or(|(known, _, _)| height < known - 1e-6) {
                *lowest = Some((height, time, matrix));
            }
        }
    }
    // An outline finds the moment, and the voxels give the exact height.
    let exact = |(grid, lowest): (&crate::voxel::Grid, Option<(f64, f64, _)>)| {
        lowest.and_then(|(_, time, matrix)| Some((grid.posed_bounds(&matrix)?[0].y, time)))
    };
    model.grids().iter().zip(lowest).map(exact).collect()
}
