//! A grid's count and bounds, kept up as operations are applied, so that a query in a loop does not scan the grid.

use super::operation::{Action, Operation};
use crate::geometry::Bounds;
use crate::voxel::{Grid, SPACE};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub count: u64,
    pub bounds: Option<Bounds>,
}

impl Tally {
    /// Of the bricks that a box touches, with how many those are.
    pub(super) fn of(grid: &Grid, region: &Bounds) -> (Self, usize) {
        let mut tally = Self::default();
        let mut brick_count = 0;
        for (count, bounds) in grid.brick_tallies(region) {
            (tally.count, brick_count) = (tally.count + count, brick_count + 1);
            tally.bounds = Some(tally.bounds.map_or(bounds, |known| known.union(bounds)));
        }
        (tally, brick_count)
    }

    /// The tally once some bricks have changed. It is `None` if the whole grid's bounds may have shrunk.
    pub(super) fn replacing(self, before: Self, after: Self) -> Option<Self> {
        let is_kept = |old: Bounds| {
            let whole = self.bounds.unwrap_or(old);
            let new = after.bounds;
            (0..3).all(|i| {
                (old.min[i] > whole.min[i] || new.is_some_and(|new| new.min[i] <= old.min[i]))
                    && (old.end[i] < whole.end[i] || new.is_some_and(|new| new.end[i] >= old.end[i]))
            })
        };
        let bounds = self.bounds.into_iter().chain(after.bounds).reduce(Bounds::union);
        before.bounds.is_none_or(is_kept).then_some(Self { count: self.count - before.count + after.count, bounds })
    }
}

/// A box that holds every cell that an operation can empty or fill.
pub(super) fn reach(operation: &Operation) -> Bounds {
    let reach = match &operation.action {
        Action::Fill(shape, _) | Action::Clear(shape) => shape.placed_bounds(&operation.transform),
        Action::Stroke(stroke) if stroke.mode != super::stroke::Mode::Keep && stroke.blend == 0.0 => {
            stroke.placed_bounds(&operation.transform)
        }
        _ => return SPACE,
    };
    // A sampled shape can stray a cell past its box.
    reach.map_or(Bounds::new([0; 3], [0; 3]), |reach| reach.grown(2).intersection(&SPACE))
}
