//! A scanline rasteriser, run in bands of rows that each fit a core's cache.

use std::ops::Range;

use rayon::prelude::*;
use wide::f32x4;

use crate::facet::Facet;

const BAND_ROWS: usize = 32;

pub(crate) fn nearest_ids(facets: &[Facet], size: [usize; 2]) -> Vec<u32> {
    let mut ids = vec![0; size[0] * size[1]];
    let bands = ids.par_chunks_mut(BAND_ROWS * size[0]).zip(sort_into_bands(facets, size[1])).enumerate();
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

/// The depth of the nearest facet at each sample, or infinity.
pub(crate) fn nearest_depths(facets: &[Facet], size: [usize; 2]) -> Vec<f32> {
    let mut depths = vec![f32::INFINITY; size[0] * size[1]];
    let bands = depths.par_chunks_mut(BAND_ROWS * size[0]).zip(sort_into_bands(facets, size[1])).enumerate();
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
fn for_each_span(facets: &[&Facet], band: usize, size: [usize; 2], mut fill: impl FnMut(&Facet, Range<usize>, f32)) {
    let top = band * BAND_ROWS;
    for facet in facets {
        let [x, y] = [0, 1].map(|axis| f32x4::from_array(facet.corners.map(|corner| corner[axis])));
        let [across, down] = [0, 1].map(|axis| f32x4::from_array([1, 2, 3, 0].map(|next| facet.corners[next][axis])));
        // An edge that rises bounds it on the left, and one that falls, on the right. A level one only bounds the rows.
        let rises = down.simd_lt(y);
        let falls = down.simd_gt(y);
        let x_per_y = (across - x) / (down - y);
        let rows = rows_covered(facet, size[1]);
        for row in rows.start.max(top)..rows.end.min(top + BAND_ROWS) {
            let height = row as f32 + 0.5;
            let crossings = x + (f32x4::splat(height) - y) * x_per_y;
            let left = rises.select(crossings, f32x4::splat(f32::MIN)).fast_reduce_max();
            let right = falls.select(crossings, f32x4::splat(f32::MAX)).fast_reduce_min();
            let first = first_sample_from(left, size[0]);
            let end = first_sample_from(right, size[0]);
            if first < end {
                let start = (row - top) * size[0];
                fill(facet, start + first..start + end, facet.depth_at(first as f32 + 0.5, height));
            }
        }
    }
}

fn rows_covered(facet: &Facet, size: usize) -> Range<usize> {
    let heights = f32x4::from_array(facet.corners.map(|corner| corner[1]));
    first_sample_from(heights.fast_reduce_min(), size)..first_sample_from(heights.fast_reduce_max(), size)
}

/// The first sample whose centre is at or after a position.
#[inline]
fn first_sample_from(position: f32, size: usize) -> usize {
    let before = position - 0.5;
    let truncated = before as i32;
    (truncated.saturating_add(i32::from((truncated as f32) < before))).clamp(0, size as i32) as usize
}
