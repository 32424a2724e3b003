//! Finds the pairs of boxes that meet, without looking at every pair.
//!
//! The method is sweep and prune (Baraff, 1992), along one axis.

use glam::{DAffine3, DVec3};

use crate::geometry::{Bounds, point};
use crate::rig::PartId;

#[derive(Clone, Copy)]
pub(crate) struct Reach {
    pub(crate) low: DVec3,
    pub(crate) high: DVec3,
}

impl Reach {
    pub(crate) fn of(bounds: &Bounds, matrix: &DAffine3) -> Self {
        let middle = matrix.transform_point3(bounds.middle());
        let half = matrix.matrix3.abs() * point(bounds.size()) / 2.0;
        Self { low: middle - half, high: middle + half }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub(crate) fn meets(&self, other: &Self, margin: f64) -> bool {
        (self.low.cmple(other.high + margin) & other.low.cmple(self.high + margin)).all()
    }
}

/// Each two parts whose boxes are within a margin of each other, in order. `None` if there are more than `most`.
pub(crate) fn near_pairs(boxes: &[Option<Reach>], margin: f64, most: usize) -> Option<Vec<[PartId; 2]>> {
    let mut sorted: Vec<_> = PartId::enumerate(boxes).filter_map(|(index, reach)| Some((index, (*reach)?))).collect();
    let Some(all) = sorted.iter().map(|(_, reach)| *reach).reduce(Reach::union) else { return Some(Vec::new()) };
    // We sweep along the axis on which the boxes overlap least.
    let crowding = sorted.iter().map(|(_, reach)| reach.high - reach.low).sum::<DVec3>() / (all.high - all.low);
    let axis = crowding.min_position();
    let mut pairs = Vec::new();
    sorted.sort_by(|a, b| a.1.low[axis].total_cmp(&b.1.low[axis]));
    for (nth, (a, own)) in sorted.iter().enumerate() {
        let later = sorted[nth + 1..].iter().take_while(|(_, other)| other.low[axis] <= own.high[axis] + margin);
        pairs.extend(later.filter(|(_, other)| own.meets(other, margin)).map(|(b, _)| [*a.min(b), *a.max(b)]));
        (pairs.len() <= most).then_some(())?;
    }
    pairs.sort_unstable();
    Some(pairs)
}
