//! Fillets. Where two sets of cells meet, a ball that rolls over both leaves a gap that it would leave on neither alone.

use crate::voxel::{Exhausted, Grid, MEMBER, Meter, Reach, Run, SPACE, brick_bounds};

/// What a shape is blended with.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Partner {
    /// The voxels that it is added to.
    Voxels,
    /// The air around the voxels that it is cut from.
    Air,
}

/// The cells that round the corner between a shape and a part's voxels, or the air around them.
pub(super) fn fillet(
    shape: &Grid,
    grid: &Grid,
    partner: Partner,
    radius: f64,
    meter: &Meter,
) -> Result<Grid, Exhausted> {
    let partner_in = |room: &Grid| match partner {
        Partner::Voxels => room.within(grid, meter),
        Partner::Air => room.outside(grid, meter),
    };
    let halo = shape.dilated(Reach::Corners, meter)?;
    let near = partner_in(&halo)?;
    let seam =
        halo.within(&near.dilated(Reach::Corners, meter)?, meter)?.outside(shape, meter)?.outside(&near, meter)?;

    // A ball of a whole radius has a spike on each axis, which would reach into the corner.
    let ball = radius + 0.3;
    // The fillet of a sharp corner is longer than its radius. It must still end, or it would web whatever runs alongside.
    let length = 2.0 * radius;
    let room = meter.draw(|room| {
        seam.bricks().into_iter().try_for_each(|(key, _)| {
            let around = seam.cropped(&brick_bounds(key), meter)?.bounds().unwrap_or_default();
            room.fill_box(&around.grown((length + 2.0 * ball).ceil() as i64).intersection(&SPACE), Some(MEMBER))
        })
    })?;
    let sets = [room.within(shape, meter)?, partner_in(&room)?];
    let both = meter.draw(|both| sets.iter().try_for_each(|set| both.fill_set(set, Some(MEMBER))))?;
    let gap = both.closed(ball, meter)?.within(&seam.swollen(length, meter)?, meter)?;
    let gap = sets.iter().try_fold(gap, |gap, set| gap.outside(&set.closed(ball, meter)?, meter))?;
    // Where the two only come close, the ball leaves a gap too, but that is no fillet.
    let is_on_seam = |run: &Run| run.bounds().cells().any(|cell| seam.get(cell).is_some());
    gap.chosen_pieces(Reach::Faces, meter, |pieces| pieces.retain(|piece| piece.iter().any(is_on_seam)))
}
