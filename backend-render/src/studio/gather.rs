//! Sends paths from what the samples see, more of them where the light is noisy, and smooths what they find.

use glam::Vec3;
use rayon::prelude::*;
use wide::f32x4;

use super::Set;
use super::dice::Dice;
use super::paths::{self, Gathered, Path};
use super::sight::{Layer, Sight};
use super::smooth::{Plane, smooth};
use crate::camera::Camera;

/// The most paths that go together. They should fit a core's cache.
const BATCH: usize = 512;
/// Every sample has one round of paths, and a noisy one up to this many.
const ROUNDS: u32 = 4;
/// Noise is measured over this many samples of a row.
const STRETCH: usize = 16;
/// The variance of a path's light, over its mean, at which a stretch has every round.
const NOISY: f32 = 0.16;

/// What each sample sees, the light on that, and any that it mirrors.
pub(super) struct Samples {
    pub(super) sights: Vec<Sight>,
    pub(super) light: Vec<Vec3>,
    pub(super) mirrored: Vec<f32x4>,
}

impl Set<'_> {
    /// How far each kind of light is smoothed, in samples. More paths need less.
    pub(super) fn radii(&self) -> [usize; 3] {
        [6.0, 30.0, 14.0].map(|radius: f32| (radius / (self.paths as f32).sqrt()).min(16.0).round() as usize)
    }

    pub(super) fn samples(&self, camera: &Camera) -> Samples {
        let [width, height] = camera.screen();
        let mut sights = vec![Sight::default(); width * height];
        let mut planes = vec![Plane::default(); width * height];
        let mut gathered = vec![Gathered::default(); width * height];
        let rows = sights.par_chunks_mut(width).zip(planes.par_chunks_mut(width)).zip(gathered.par_chunks_mut(width));
        rows.enumerate().for_each(|(y, ((sights, planes), gathered))| {
            let layers = self.look_along(camera, y, sights, planes);
            self.gather([2 * camera.corner[0], 2 * camera.corner[1] + y], &layers, sights, gathered);
        });
        let smoothed = |kind: usize| {
            let values = gathered.iter().map(|light| f32x4::from_array(light[kind].extend(1.0).to_array()));
            smooth(values.collect(), &planes, width, self.radii()[kind])
        };
        let light =
            smoothed(0).into_iter().zip(smoothed(1)).map(|(sharp, soft)| Vec3::from_slice((sharp + soft).as_array()));
        let mirrored = if sights.iter().any(|sight| sight.gloss > 0.0) { smoothed(2) } else { Vec::new() };
        Samples { light: light.collect(), mirrored, sights }
    }

    /// Finds the light on a row whose first sample is at some place of the whole picture.
    fn gather<'a>(&'a self, [left, y]: [usize; 2], layers: &[Layer<'a>], sights: &[Sight], gathered: &mut [Gathered]) {
        let count = self.paths.div_ceil(ROUNDS);
        let most = self.paths.div_ceil(count);
        let stretch_of = |x: usize| (left % STRETCH + x) / STRETCH;
        let mut rounds = vec![1; stretch_of(sights.len()) + 1];
        let mut batch = Vec::with_capacity(BATCH + 1);
        for wanted in [0..1, 1..most] {
            for layers in layers.chunk_by(|a, b| a.x == b.x) {
                let x = layers[0].x;
                let total = layers.iter().map(|layer| layer.share).sum::<f32>();
                let own = wanted.start..wanted.end.min(rounds[stretch_of(x)]);
                for (round, nth) in own.flat_map(|round| (0..count).map(move |nth| (round, nth))) {
                    // The paths are shared out among the panes of glass and what is behind them.
                    let mut dice = Dice::new([left + x, y], round, nth, count);
                    let mut rest =
                        if layers.len() > 1 { (nth as f32 + dice.share()) / count as f32 * total } else { 0.0 };
                    let chosen = layers.iter().find(|layer| {
                        rest -= layer.share;
                        rest < 0.0
                    });
                    let surface = chosen.unwrap_or(&layers[0]).surface;
                    let path = Path { surface, weight: Vec3::ONE, dice, slot: x as u32, is_for_gloss: false };
                    if nth == 0 && sights[x].gloss > 0.0 {
                        let (surface, dice) = (layers[0].surface, Dice::new([left + x, y], round, 0, 1));
                        batch.push(Path { surface, dice, is_for_gloss: true, ..path });
                    }
                    batch.push(path);
                    if batch.len() >= BATCH {
                        paths::follow(self, &mut batch, gathered);
                    }
                }
            }
            paths::follow(self, &mut batch, gathered);
            if wanted.start == 0 {
                // Steps between neighbours tell noise from a gradient.
                let mut sums = vec![[0.0; 2]; rounds.len()];
                let level = |light: &Gathered| (light[0] + light[1]).element_sum() / 3.0;
                for (x, pair) in gathered.windows(2).enumerate() {
                    let [own, next] = [level(&pair[0]), level(&pair[1])];
                    let [squares, sum] = &mut sums[stretch_of(x)];
                    (*squares, *sum) = (*squares + (own - next) * (own - next), *sum + own + next);
                }
                let needed = |[squares, sum]: [f32; 2]| (most as f32 * squares / (sum * NOISY + 1e-9)).ceil() as u32;
                rounds = sums.into_iter().map(|sums| needed(sums).clamp(1, most)).collect();
            }
        }
        for (x, light) in gathered.iter_mut().enumerate() {
            let rounds = rounds[stretch_of(x)] as f32;
            *light = [light[0] / (rounds * count as f32), light[1] / (rounds * count as f32), light[2] / rounds];
        }
    }
}
