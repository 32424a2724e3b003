//! What the picture's own depths say about form: wide occlusion across parts, and lines where one thing ends in front of
//! another. Both measure how far the surroundings stand above a facet's plane, so a flat surface is left as it is.

use glam::Vec2;
use rayon::prelude::*;
use wide::{f32x4, f32x8};

use super::Lighting;
use crate::Style;
use crate::camera::Camera;
use crate::facet::Facet;
use crate::picture::DITHER;

/// Occlusion is found at spots that are this many samples apart.
const SPACING: usize = 4;
/// Each spot of a square this wide looks in other directions, and they are then averaged.
const PATTERN: usize = 4;
/// A spot that is within this many spacings of a plane is in it.
const LEVEL: f32 = 1.0;

pub(super) struct Relief<'a> {
    ids: &'a [u32],
    lighting: &'a Lighting<'a>,
    /// Spots across and down.
    size: [usize; 2],
    spots: Vec<Spot>,
    /// How much is in the way of each spot's light.
    occlusion: Vec<f32>,
    /// How dark a line is, inside the model and around it.
    ink: [f32; 2],
    /// In samples.
    line_width: usize,
}

/// The surface at a sample, in spacings.
#[derive(Clone, Copy)]
struct Spot {
    depth: f32,
    slope: Vec2,
    /// How high something must stand above it to count. That is above 0 among the steps of a smooth material.
    leeway: f32,
}

const NOTHING: f32 = 1e9;

/// How many spots away something can dim one.
fn radius(camera: &Camera) -> usize {
    (camera.side() / 40).max(2)
}

/// How many pixels away something can affect a pixel. Windows that start this early have their spots in the same places.
pub(crate) fn reach(camera: &Camera) -> usize {
    (radius(camera) + PATTERN) * SPACING / 2
}

impl<'a> Relief<'a> {
    pub(super) fn new(ids: &'a [u32], lighting: &'a Lighting<'a>, style: Style) -> Self {
        let camera = lighting.camera;
        let size @ [width, _] = camera.screen().map(|side| side.div_ceil(SPACING));
        let line_width = (camera.side() / 400).max(2);
        let ink = if style == Style::Clay { [0.82; 2] } else { [0.42, 0.0] };
        let mut relief = Self { ids, lighting, size, spots: Vec::new(), occlusion: Vec::new(), ink, line_width };
        relief.spots = relief.at_each(|[x, y]| {
            let sample = [SPACING * x, SPACING * y];
            relief.spot(ids[sample[1] * camera.screen()[0] + sample[0]], sample.map(|place| place as f32 + 0.5))
        });
        let taps = taps(radius(camera) as f32);
        let first = camera.corner.map(|pixel| 2 * pixel / SPACING);
        let rough = relief.at_each(|[x, y]| {
            relief.occlusion_at([x, y], &taps[(y + first[1]) % PATTERN * PATTERN + (x + first[0]) % PATTERN])
        });
        let along_rows = relief.at_each(|[x, y]| relief.averaged(y * width + x, (0, x), &rough));
        relief.occlusion = relief.at_each(|[x, y]| relief.averaged(y * width + x, (1, y), &along_rows));
        relief
    }

    fn at_each<T: Send>(&self, value: impl Fn([usize; 2]) -> T + Sync) -> Vec<T> {
        let width = self.size[0] as u32;
        (0..width * self.size[1] as u32)
            .into_par_iter()
            .with_min_len(4096)
            .map(|index| value([index % width, index / width].map(|place| place as usize)))
            .collect()
    }

    #[inline]
    fn spot(&self, id: u32, [x, y]: [f32; 2]) -> Spot {
        let scale = self.lighting.camera.depth_scale as f32;
        let spot = |facet: &Facet| {
            let (slope, step) = self.lighting.overall_slope(id).unwrap_or((Vec2::from(facet.slope) * scale, 0.0));
            Spot { depth: facet.depth_at(x, y) * (scale / SPACING as f32), slope, leeway: step / SPACING as f32 }
        };
        self.lighting.facet(id).map_or(Spot { depth: NOTHING, slope: Vec2::ZERO, leeway: 0.0 }, spot)
    }

    /// The share of the sky's light that reaches a pixel, which shows the facet with this id.
    #[inline]
    pub(super) fn clearness(&self, id: u32, x: usize, y: usize) -> f32 {
        let [width, height] = self.size;
        let [left, right] = [x / 2, (x / 2 + 1).min(width - 1)];
        let [top, bottom] = [y / 2, (y / 2 + 1).min(height - 1)];
        let corners = [top * width + left, top * width + right, bottom * width + left, bottom * width + right];
        let values = f32x4::from_array(corners.map(|index| self.occlusion[index]));
        if values == f32x4::ZERO {
            return 1.0;
        }
        let own = self.spot(id, [2 * x, 2 * y].map(|place| place as f32 + 0.5));
        let [across, down] = [x, y].map(|place| (place % 2) as f32 / 2.0);
        let [across, down] =
            [f32x4::from_array([0.0, 1.0, 0.0, 1.0]) - across, f32x4::from_array([0.0, 0.0, 1.0, 1.0]) - down];
        let off = f32x4::from_array(corners.map(|index| self.spots[index].depth))
            - own.depth
            - across * own.slope.x
            - down * own.slope.y;
        let weights = (1.01 - across.abs()) * (1.01 - down.abs()) / (off * off + 0.1 + own.leeway * own.leeway);
        let [sum, total] = [weights * values, weights].map(|parts| parts.to_array().iter().sum::<f32>());
        (1.0 - 2.0 * sum / total.max(1e-30)).max(0.3)
    }

    #[inline]
    fn occlusion_at(&self, [x, y]: [usize; 2], taps: &[[i32; 8]; 2]) -> f32 {
        /// Surroundings that rise by less than this sine do not count.
        const FLAT: f32 = 0.12;
        let [width, height] = self.size;
        let spot = self.spots[y * width + x];
        if spot.depth == NOTHING {
            return 0.0;
        }
        let depths = f32x8::from_array(std::array::from_fn(|nth| {
            let [x, y] = [x.wrapping_add_signed(taps[0][nth] as isize), y.wrapping_add_signed(taps[1][nth] as isize)];
            if x < width && y < height { self.spots[y * width + x].depth } else { NOTHING }
        }));
        let [across, down] = taps.map(|offsets| wide::i32x8::from_array(offsets).round_float());
        let deeper = depths - spot.depth;
        let above = (across * spot.slope.x + down * spot.slope.y - deeper)
            * (1.0 + spot.slope.length_squared()).sqrt().recip()
            - spot.leeway;
        let distance = (across * across + down * down + deeper * deeper).sqrt();
        let nearness =
            (1.5 - distance * (0.5 / radius(self.lighting.camera) as f32)).fast_max(f32x8::ZERO).fast_min(f32x8::ONE);
        ((above / distance - FLAT).fast_max(f32x8::ZERO) * nearness).to_array().iter().sum::<f32>() / 8.0
    }

    /// The mean of some values over a spot's neighbours that lie in its plane, along an axis on which it has a place.
    #[inline]
    fn averaged(&self, index: usize, (axis, place): (usize, usize), values: &[f32]) -> f32 {
        let spot = self.spots[index];
        let stride = [1, self.size[0]][axis];
        if spot.depth == NOTHING {
            return 0.0;
        }
        let mut sum = 0.0;
        let mut count = 0.0;
        for step in -(place.min(PATTERN / 2) as isize)..(self.size[axis] - place).min(PATTERN / 2) as isize {
            let other = index.wrapping_add_signed(step * stride as isize);
            let is_level = (self.spots[other].depth - spot.depth - spot.slope[axis] * step as f32).abs()
                < LEVEL + 2.0 * spot.leeway;
            (sum, count) = (sum + f32::from(u8::from(is_level)) * values[other], count + f32::from(u8::from(is_level)));
        }
        sum / count
    }

    /// The share of a pixel's light that lines leave.
    #[inline]
    pub(super) fn unlined(&self, x: usize, y: usize) -> f32 {
        let camera = self.lighting.camera;
        let step = self.line_width;
        let [width, height] = camera.screen();
        let id = |[x, y]: [usize; 2]| self.ids[y * width + x];
        let around = |[x, y]: [usize; 2], far: usize| {
            [
                [x.saturating_sub(step), y],
                [(x + far).min(width - 1), y],
                [x, y.saturating_sub(step)],
                [x, (y + far).min(height - 1)],
            ]
        };
        let first = [2 * x, 2 * y];
        if around(first, step + 1).iter().all(|&other| id(other) == id(first)) {
            return 1.0;
        }
        // Most changes of facet are creases or changes of colour, which show no step in depth.
        let depth = |[x, y]: [usize; 2]| self.spot(id([x, y]), [x as f32 + 0.5, y as f32 + 0.5]).depth * SPACING as f32;
        let depths = f32x4::from_array(around(first, step + 1).map(depth));
        if depths.fast_reduce_max() - depths.fast_reduce_min() < 5.0 * step as f32 {
            return 1.0;
        }
        let mut ink = 0.0;
        let mut count = 0.0f32;
        for own in [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[across, down]| [first[0] + across, first[1] + down]) {
            let Some(facet) = self.lighting.facet(id(own)) else { continue };
            let scale = camera.depth_scale as f32;
            let mut most = 0.0f32;
            for other in around(own, step).into_iter().filter(|&other| id(other) != facet.id) {
                let [x, y] = other.map(|place| place as f32 + 0.5);
                let line = self.lighting.facet(id(other)).map_or(self.ink[1], |front| {
                    // The two sides of a crease are this far apart too, a line's width from it.
                    let crease = step as f32 * (Vec2::from(facet.slope) - Vec2::from(front.slope)).length() * scale;
                    let stair = self.lighting.overall_slope(facet.id).map_or(0.0, |(_, height)| 2.5 * height);
                    let gap = (facet.depth_at(x, y) - front.depth_at(x, y)) * scale - crease - stair;
                    self.ink[0] * (gap / (8.0 * step as f32) - 0.2).clamp(0.0, 1.0)
                });
                most = most.max(line);
            }
            (ink, count) = (ink + most, count + 1.0);
        }
        1.0 - ink / count.max(1.0)
    }
}

/// For each spot of the pattern, the offsets across and down that it looks at. Together they are one spiral.
fn taps(reach: f32) -> [[[i32; 8]; 2]; PATTERN * PATTERN] {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    DITHER.map(|spot| {
        let offsets: [Vec2; 8] = std::array::from_fn(|tap| {
            let nth = (tap * DITHER.len() + usize::from(spot)) as f32;
            Vec2::from_angle(nth * GOLDEN_ANGLE) * (1.0 + (reach - 1.0) * nth / (8 * DITHER.len()) as f32)
        });
        [0, 1].map(|axis| offsets.map(|offset| offset[axis].round() as i32))
    })
}
