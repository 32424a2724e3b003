//! The blur of what is nearer or further than the middle of the picture.

use glam::{Vec2, Vec4};
use rayon::prelude::*;

use super::Set;
use super::sight::Sight;
use crate::camera::Camera;

const TAPS: usize = 96;

pub(super) struct Focus {
    /// Of what is sharp, towards the eye from the pivot.
    nearness: f32,
    /// How far from that the blur is widest.
    depth: f32,
    /// The radius of the widest blur, in pixels.
    pub(super) widest: f32,
}

impl Focus {
    pub(super) fn of(set: &Set, camera: &Camera, amount: f64) -> Option<Self> {
        let widest = Some((amount.min(4.0) * 0.015 * camera.side() as f64) as f32).filter(|&widest| widest > 0.0)?;
        let [width, height] = camera.screen();
        let from_screen = camera.to_screen.inverse();
        let places = (0..81).map(|nth| [width * (nth % 9 + 8) / 24, height * (nth / 9 + 8) / 24]);
        let mut rays = Vec::from_iter(places.map(|place| set.ray_through(camera, &from_screen, place)));
        set.trace(&mut rays);
        let hits = rays.iter().filter(|ray| ray.hit.is_some());
        let mut seen = Vec::from_iter(hits.map(|ray| camera.to_eye.transform_point3(ray.end().as_dvec3()).z as f32));
        seen.sort_by(f32::total_cmp);
        let depth = (0.36 * camera.side() as f64 / camera.framing.scale) as f32;
        Some(Self { nearness: seen.get(seen.len() / 2).copied().unwrap_or(0.0), depth, widest })
    }

    /// A window's pixels, each as its light and its cover, spread over their discs.
    pub(super) fn blurred(&self, pixels: &[Vec4], sights: &[Sight], [width, height]: [usize; 2]) -> Vec<Vec4> {
        const GOLDEN_ANGLE: f32 = 2.399_963;
        /// The share of the depth within which all is sharp.
        const SHARP: f32 = 0.15;
        let offset = |at: usize| {
            let nearness = sights[2 * (at / width * 2 * width + at % width)].nearness;
            nearness.map_or(-1.0, |own| ((own - self.nearness) / self.depth).clamp(-1.0, 1.0))
        };
        let offsets = Vec::from_iter((0..pixels.len()).map(offset));
        let radius = |offset: f32| (offset.abs() - SHARP).max(0.0) / (1.0 - SHARP) * self.widest;
        // The taps crowd towards the middle, so that a small disc has some too.
        let tap = |nth: usize| {
            let distance = self.widest * (nth + 1) as f32 / TAPS as f32;
            ((Vec2::from_angle(nth as f32 * GOLDEN_ANGLE) * distance).round().as_ivec2(), distance)
        };
        let taps: [_; TAPS] = std::array::from_fn(tap);
        let blur = |at: usize| {
            let (mut sum, mut total) = (pixels[at] * 1e-3, 1e-3);
            for &(step, distance) in &taps {
                let x = (at % width).saturating_add_signed(step.x as isize).min(width - 1);
                let other = (at / width).saturating_add_signed(step.y as isize).min(height - 1) * width + x;
                // What is behind does not spread over something sharper.
                let most = if offsets[other] < offsets[at] { radius(offsets[at]) } else { self.widest };
                let reach = radius(offsets[other]).min(most) + 0.5;
                let weight = (reach - distance).clamp(0.0, 1.0) * distance / (reach * reach);
                (sum, total) = (sum + pixels[other] * weight, total + weight);
            }
            sum / total
        };
        (0..pixels.len()).into_par_iter().with_min_len(1024).map(blur).collect()
    }
}
