//! The cells that a closed net encloses, found row by row, so that the cost follows its surface.

use glam::DVec3;

use super::super::spine::thread;
use super::{Net, fan};
use crate::geometry::{Bounds, cell_at};
use crate::voxel::{Exhausted, Grid, MEMBER, Meter};

/// Where a row of cells goes in or out: its y and z, the first cell past the surface, and 1 or −1.
type Crossing = ([i16; 2], i16, i16);

/// The cells whose centres lie within some rings, and those that the spine touches.
pub(super) fn enclosed(rings: &Net, spine: &[DVec3], clip: &Bounds, meter: &Meter) -> Result<Grid, Exhausted> {
    let mut crossings = Vec::new();
    let mut add =
        |corners: &[DVec3]| fan(corners).try_for_each(|triangle| cross(triangle, clip, &mut crossings, meter));
    add(&Vec::from_iter(rings[0].iter().rev().copied()))?;
    add(&rings[rings.len() - 1])?;
    for (near, far) in rings.iter().zip(&rings[1..]) {
        for (this, next) in (0..near.len()).map(|place| (place, (place + 1) % near.len())) {
            add(&[near[this], near[next], far[next], far[this]])?;
        }
    }
    crossings.sort_unstable();
    let mut spans = Vec::new();
    let mut winding = 0;
    // A bend may fold the skin through itself. Counting turns, and not their parity, keeps the fold solid.
    for (&(row, start, turn), &(next_row, end, _)) in crossings.iter().zip(crossings.iter().skip(1)) {
        winding = if row == next_row { winding + turn } else { 0 };
        spans.extend((winding != 0 && start < end).then(|| (row.map(i64::from), start.into()..end.into())));
    }
    meter.draw(|grid| {
        grid.fill_spans(spans, Some(MEMBER))?;
        spine.windows(2).try_for_each(|ends| {
            thread([ends[0], ends[1]], (40, |share| ends[0].lerp(ends[1], share)), clip, grid, meter)
        })
    })
}

/// Adds the rows that pass through a triangle. Two that share an edge work it out alike, so no row slips between them.
fn cross(corners: [DVec3; 3], clip: &Bounds, crossings: &mut Vec<Crossing>, meter: &Meter) -> Result<(), Exhausted> {
    let first_from = |place: f64, axis: usize| {
        (-cell_at(DVec3::splat(0.5 - place))[0]).clamp(clip.min[axis], clip.end[axis].max(clip.min[axis]))
    };
    let [low, high] =
        [f64::min, f64::max].map(|pick| first_from(pick(corners[0].y, pick(corners[1].y, corners[2].y)), 1));
    meter.charge(4 + 4 * (high - low) as u64)?;
    for y in low..high {
        let level = y as f64 + 0.5;
        let mut ends = [DVec3::NAN; 2];
        for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (corners[from], corners[to])) {
            let (lower, upper) = if from.y < to.y { (from, to) } else { (to, from) };
            if lower.y <= level && level < upper.y {
                ends[usize::from(from.y < to.y)] = lower + (upper - lower) * ((level - lower.y) / (upper.y - lower.y));
            }
        }
        let (near, far, turn) = if ends[0].z < ends[1].z { (ends[0], ends[1], 1) } else { (ends[1], ends[0], -1) };
        let rows = first_from(near.z, 2)..first_from(far.z, 2);
        meter.charge(16 * (rows.end - rows.start).max(0) as u64)?;
        crossings.extend(rows.map(|z| {
            let x = near.x + (far.x - near.x) * ((z as f64 + 0.5 - near.z) / (far.z - near.z));
            ([y as i16, z as i16], first_from(x, 0) as i16, turn)
        }));
    }
    Ok(())
}
