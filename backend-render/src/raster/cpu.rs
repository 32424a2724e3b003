//! A scanline rasteriser, run in bands of rows that each fit a core's cache.

use std::ops::Range;

use rayon::prelude::*;

use crate::facet::Facet;

const BAND_ROWS: usize = 32;

/// The id of the nearest facet at each sample.
pub(crate) fn nearest_ids(facets: &[Facet], size: usize) -> Vec<u32> {
    let mut ids = vec![0; size * size];
    let bands = ids.par_chunks_mut(BAND_ROWS * size).zip(sort_into_bands(facets, size)).enumerate();
    bands.for_each_init(Vec::new, |depths, (band, (ids, facets))| {
        depths.clear();
        depths.resize(ids.len(), 1.0f32);
        for_each_span(&facets, band, size, |facet, samples, depth_at| {
            for (step, (depth, id)) in depths[samples.clone()].iter_mut().zip(&mut ids[samples]).enumerate() {
                let new = depth_at + facet.slope[0] * step as i32 as f32;
                *id = if new <= *depth { facet.id } else { *id };
                *depth = if new <= *depth { new } else { *depth };
            }
        });
    });
    ids
}

/// The depth of the nearest facet at each sample, or 1.
pub(crate) fn nearest_depths(facets: &[Facet], size: usize) -> Vec<f32> {
    let mut depths = vec![1.0f32; size * size];
    let bands = depths.par_chunks_mut(BAND_ROWS * size).zip(sort_into_bands(facets, size)).enumerate();
    bands.for_each(|(band, (depths, facets))| {
        for_each_span(&facets, band, size, |facet, samples, depth_at| {
            for (step, depth) in depths[samples].iter_mut().enumerate() {
                let new = depth_at + facet.slope[0] * step as i32 as f32;
                *depth = if new <= *depth { new } else { *depth };
            }
        });
    });
    depths
}

fn sort_into_bands(facets: &[Facet], size: usize) -> Vec<Vec<&Facet>> {
    let mut bands = vec![Vec::new(); size.div_ceil(BAND_ROWS)];
    for facet in facets {
        let rows = rows_covered(facet, size);
        if !rows.is_empty() {
            bands[rows.start / BAND_ROWS..=(rows.end - 1) / BAND_ROWS].iter_mut().for_each(|band| band.push(facet));
        }
    }
    bands
}

/// Calls `fill` with each run of a band's samples that a facet covers, and the depth at the first of them.
fn for_each_span(facets: &[&Facet], band: usize, size: usize, mut fill: impl FnMut(&Facet, Range<usize>, f32)) {
    let top = band * BAND_ROWS;
    for facet in facets {
        let [u, v] = facet.sides;
        // A parallelogram is where two strips cross: one along each side, as wide as the other side makes it.
        let strips = [Strip::new(u, v), Strip::new(v, u)];
        let rows = rows_covered(facet, size);
        for row in rows.start.max(top)..rows.end.min(top + BAND_ROWS) {
            let y = row as f32 + 0.5;
            let [(a_left, a_right), (b_left, b_right)] = strips.each_ref().map(|strip| strip.at(y - facet.origin[1]));
            let (left, right) = (facet.origin[0] + a_left.max(b_left), facet.origin[0] + a_right.min(b_right));
            let (first, end) = (first_sample_from(left, size), first_sample_from(right, size));
            if first < end {
                let start = (row - top) * size;
                fill(facet, start + first..start + end, facet.depth_at(first as f32 + 0.5, y));
            }
        }
    }
}

/// The space between two parallel lines, as offsets from a facet's origin.
struct Strip {
    x_per_y: f32,
    left: f32,
    right: f32,
}

impl Strip {
    fn new(along: [f32; 2], across: [f32; 2]) -> Self {
        if along[1] == 0.0 {
            // A level strip is already accounted for by the rows that the facet covers.
            return Self {
                x_per_y: 0.0,
                left: across[0].min(0.0) + along[0].min(0.0),
                right: across[0].max(0.0) + along[0].max(0.0),
            };
        }
        let x_per_y = along[0] / along[1];
        let width = across[0] - across[1] * x_per_y;
        Self { x_per_y, left: width.min(0.0), right: width.max(0.0) }
    }

    fn at(&self, y: f32) -> (f32, f32) {
        (self.left + y * self.x_per_y, self.right + y * self.x_per_y)
    }
}

fn rows_covered(facet: &Facet, size: usize) -> Range<usize> {
    let [[_, u], [_, v]] = facet.sides;
    let y = facet.origin[1];
    first_sample_from(y + u.min(0.0) + v.min(0.0), size)..first_sample_from(y + u.max(0.0) + v.max(0.0), size)
}

/// The first sample whose centre is at or after a position.
#[inline]
fn first_sample_from(position: f32, size: usize) -> usize {
    let before = position - 0.5;
    let truncated = before as i32;
    (truncated.saturating_add(i32::from((truncated as f32) < before))).clamp(0, size as i32) as usize
}
