//! Takes the noise out of light by averaging it along each flat surface. Colours are put on afterwards, so they stay sharp.

use rayon::prelude::*;
use wide::f32x4;

/// The plane that a sample is on.
#[derive(Clone, Copy, Default)]
pub(super) struct Plane {
    /// The same for faces that look the same way and take light alike.
    pub(super) kind: u32,
    /// Along its normal, in samples.
    pub(super) level: f32,
}

/// Averages each value with those up to `radius` samples away that lie in nearly the same plane.
pub(super) fn smooth(values: Vec<f32x4>, planes: &[Plane], width: usize, radius: usize) -> Vec<f32x4> {
    let height = values.len() / width;
    let pass = |values: Vec<f32x4>, is_down: bool| {
        let mut smoothed = vec![f32x4::ZERO; values.len()];
        smoothed.par_chunks_mut(width).enumerate().with_min_len(4).for_each(|(y, sums)| {
            for offset in -(radius as isize)..=radius as isize {
                let (across, row) = if is_down { (0, y.wrapping_add_signed(offset)) } else { (offset, y) };
                let own = (-across).max(0) as usize;
                let other = across.max(0) as usize;
                if row >= height || own + other >= width {
                    continue;
                }
                let weight = (radius + 1 - offset.unsigned_abs()) as f32;
                let near = 0.4 * radius as f32;
                let neighbours = values[row * width..][other..width].iter().zip(&planes[row * width + other..]);
                for ((sum, own), (value, other)) in
                    sums[own..].iter_mut().zip(&planes[y * width + own..]).zip(neighbours)
                {
                    let is_alike = (own.kind == other.kind) & ((own.level - other.level).abs() <= near);
                    *sum += *value * (weight * f32::from(u8::from(is_alike)));
                }
            }
            // The fourth number has summed the weights.
            sums.iter_mut().for_each(|sum| *sum /= sum.to_array()[3]);
        });
        smoothed
    };
    if radius == 0 { values } else { pass(pass(values, false), true) }
}
