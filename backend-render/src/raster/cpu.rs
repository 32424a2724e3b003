//! A scanline rasteriser, run in bands of rows that each fit a core's cache.

use std::ops::Range;

use bytemuck::cast;
use rayon::prelude::*;
use wide::{f32x4, f32x8, i32x4};

use crate::facet::Facet;

const BAND_ROWS: usize = 32;
/// Samples that are filled at once. Most spans are shorter, so their length causes no branch.
const LANES: usize = 8;

pub(crate) fn nearest_ids(facets: &[Facet], size: [usize; 2]) -> Vec<u32> {
    let mut all = vec![0; size[0] * size[1]];
    let bands = all.par_chunks_mut(BAND_ROWS * size[0]).zip(sort_into_bands(facets, size[1])).enumerate();
    let scratch = || (Vec::new(), Vec::new());
    bands.filter(|(_, (_, facets))| !facets.is_empty()).for_each_init(
        scratch,
        |(depths, ids), (band, (own, facets))| {
            let (depths, ids) = (refilled(depths, own.len(), 1.0), refilled(ids, own.len(), 0u32));
            for_each_run(&facets, band, size, |facet, start, new| {
                let is_nearer = keep_nearer(&mut depths[start..], new);
                if let Some(ids) = ids[start..].first_chunk_mut::<LANES>() {
                    *ids = cast(is_nearer.select(cast::<_, f32x8>([facet.id; LANES]), cast(*ids)));
                }
            });
            own.copy_from_slice(&ids[..own.len()]);
        },
    );
    all
}

/// The depth of the nearest facet at each sample, or infinity.
pub(crate) fn nearest_depths(facets: &[Facet], size: [usize; 2]) -> Vec<f32> {
    let mut all = vec![0.0; size[0] * size[1]];
    let bands = all.par_chunks_mut(BAND_ROWS * size[0]).zip(sort_into_bands(facets, size[1])).enumerate();
    bands.for_each_init(Vec::new, |depths, (band, (own, facets))| {
        let depths = refilled(depths, own.len(), f32::INFINITY);
        for_each_run(&facets, band, size, |_, start, new| {
            keep_nearer(&mut depths[start..], new);
        });
        own.copy_from_slice(&depths[..own.len()]);
    });
    all
}

/// A band's samples, with room for a run that starts at the last.
fn refilled<T: Copy>(buffer: &mut Vec<T>, length: usize, value: T) -> &mut [T] {
    buffer.clear();
    buffer.resize(length + LANES, value);
    buffer
}

/// Returns the mask of the depths that were replaced.
#[inline(always)]
fn keep_nearer(depths: &mut [f32], new: f32x8) -> f32x8 {
    let Some(depths) = depths.first_chunk_mut::<LANES>() else { return f32x8::ZERO };
    let old = f32x8::from_array(*depths);
    let is_nearer = new.simd_le(old);
    *depths = is_nearer.select(new, old).to_array();
    is_nearer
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

/// Calls `fill` with the start of each run of a band's samples that a facet covers, and their depths. Past the facet's
/// edge those are NaN, which is nearer than nothing.
#[inline(always)]
fn for_each_run(facets: &[&Facet], band: usize, size: [usize; 2], mut fill: impl FnMut(&Facet, usize, f32x8)) {
    const STEPS: f32x8 = f32x8::from_array([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    let top = band * BAND_ROWS;
    for facet in facets {
        let [x, y] = [0, 1].map(|axis| f32x4::from_array(facet.corners.map(|corner| corner[axis])));
        let [across, down] = [0, 1].map(|axis| f32x4::from_array([1, 2, 3, 0].map(|next| facet.corners[next][axis])));
        // An edge that rises bounds it on the left, and one that falls, on the right. A level one only bounds the rows.
        let x_per_y = (across - x) / (down - y);
        let bounding = |is_it: f32x4, far: f32| [is_it.select(x, f32x4::splat(far)), y, is_it & x_per_y];
        let [lefts, rights] = [bounding(down.simd_lt(y), f32::MIN), bounding(down.simd_gt(y), f32::MAX)];
        let rows = rows_covered(facet, size[1]);
        let rows = rows.start.max(top)..rows.end.min(top + BAND_ROWS);
        for first_row in rows.clone().step_by(4) {
            let heights = f32x4::splat(first_row as i32 as f32) + f32x4::from_array([0.5, 1.5, 2.5, 3.5]);
            let crossing = |edges: &[f32x4; 3], edge: usize| {
                let [x, y, x_per_y] = edges.map(|values| values.to_array()[edge]);
                (heights - y) * x_per_y + x
            };
            let left = (1..4).fold(crossing(&lefts, 0), |left, edge| left.fast_max(crossing(&lefts, edge)));
            let right = (1..4).fold(crossing(&rights, 0), |right, edge| right.fast_min(crossing(&rights, edge)));
            let firsts = first_samples_from(left, size[0]);
            let lengths = (first_samples_from(right, size[0]) - firsts).to_array();
            let depths = (heights - facet.corners[0][1]) * facet.slope[1]
                + facet.depth
                + (firsts.round_float() + 0.5 - facet.corners[0][0]) * facet.slope[0];
            for (lane, row) in (first_row..rows.end).take(4).enumerate() {
                let start = (row - top) * size[0] + firsts.to_array()[lane] as usize;
                let mut done = 0;
                while done < lengths[lane].max(1) {
                    let steps = STEPS + done as f32;
                    let is_past = steps.simd_ge(f32x8::splat(lengths[lane] as f32));
                    fill(facet, start + done as usize, (steps * facet.slope[0] + depths.to_array()[lane]) | is_past);
                    done += LANES as i32;
                }
            }
        }
    }
}

#[inline(always)]
fn rows_covered(facet: &Facet, size: usize) -> Range<usize> {
    let [a, b, c, d] = first_samples_from(f32x4::from_array(facet.corners.map(|corner| corner[1])), size).to_array();
    a.min(b).min(c.min(d)) as usize..a.max(b).max(c.max(d)) as usize
}

/// The first sample whose centre is at or after each position.
#[inline(always)]
fn first_samples_from(positions: f32x4, size: usize) -> i32x4 {
    let before = (positions - 0.5).fast_max(f32x4::ZERO).fast_min(f32x4::splat(size as i32 as f32));
    let truncated = before.fast_trunc_int();
    // A mask that is set is -1.
    truncated - cast::<_, i32x4>(truncated.round_float().simd_lt(before))
}
