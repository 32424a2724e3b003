//! From samples to pixels: the halo, the tone curve and the backdrop.

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use vxs_ir::Background;

use super::gather::Samples;
use super::sight::Sight;
use super::{FLOOR, Set};
use crate::Picture;
use crate::bloom::haloed;
use crate::camera::Camera;
use crate::picture::{in_light, pixel};

impl Set<'_> {
    /// How many pixels away something can affect a pixel.
    pub(crate) fn reach(&self) -> usize {
        self.radii()[1].div_ceil(2) + self.focus.as_ref().map_or(0, |focus| focus.widest.ceil() as usize)
    }

    pub(crate) fn picture(&self, camera: &Camera) -> Picture {
        let samples = self.samples(camera);
        let [width, height] = camera.size;
        let shown = |at: usize| self.shown(&samples, camera, [at % width, at / width]);
        let mut pixels: Vec<_> = (0..width * height).into_par_iter().with_min_len(1024).map(shown).collect();
        if let Some(focus) = &self.focus {
            pixels = focus.blurred(&pixels, &samples.sights, camera.size);
        }
        Picture::of_rows(camera.size, |y, row| {
            for (slot, own) in row.iter_mut().zip(&pixels[y * width..]) {
                *slot = pixel(own.truncate(), if own.w < 0.002 { 0.0 } else { own.w }, Background::Transparent);
            }
        })
    }

    /// A pixel's light, and the share of it that is covered.
    fn shown(&self, samples: &Samples, camera: &Camera, [x, y]: [usize; 2]) -> Vec4 {
        let [width, _] = camera.screen();
        let whole = Vec2::from(camera.framing.size.map(|side| side as f32));
        let place = Vec2::new((camera.corner[0] + x) as f32, (camera.corner[1] + y) as f32) / whole - 0.5;
        let open_floor = self.lights.sky + self.lights.sun * self.lights.to_sun.y.max(0.0);
        let halo = self.bloom.as_ref().map_or(Vec3::ZERO, |bloom| bloom.at(camera, x, y) * self.exposure);
        let shown = |index: usize| {
            let Sight { color, glow, open, gloss, is_on_floor, .. } = samples.sights[index];
            let light = samples.light[index];
            let mirrored =
                samples.mirrored.get(index).map_or(Vec3::ZERO, |own| Vec3::from_slice(own.as_array()) * gloss);
            let clear = open.max_element();
            // Over what glows, a full halo would drown the faces.
            let veil = halo * (1.0 - clear) / (1.0 + 3.0 * glow.max_element());
            let model = toned((color * light + glow + mirrored) * self.exposure + veil);
            if clear == 0.0 {
                return model.extend(1.0);
            }
            let floor = if is_on_floor { light } else { open_floor };
            let (behind, covered) = match self.scene.background {
                // The corners have the backdrop's own colour, and the middle is lit.
                Background::Color(backdrop) => {
                    let spot = 1.0 - (2.2 * place.length_squared()).min(1.0);
                    let own = in_light(backdrop);
                    let own = own * (1.0 + (0.55 * (1.0 - own.max_element())) * spot * spot);
                    let pool = (floor - open_floor).max(Vec3::ZERO) * FLOOR * 0.6;
                    let light = (own * (floor / open_floor).min(Vec3::ONE) + pool) * self.exposure;
                    (light / light.max_element().max(1.0), 1.0)
                }
                // A clear floor keeps its shadows, but they fade before the picture's edge can cut them.
                Background::Transparent => {
                    let unshaded = (floor.element_sum() / open_floor.element_sum() / 0.9).min(1.0);
                    let fade = ((0.5 - place.abs()) * 8.0).min(Vec2::ONE).element_product();
                    (Vec3::ZERO, (1.0 - unshaded) * fade)
                }
            };
            let (behind, covered) = haloed((behind, covered), halo);
            (model + open * behind).extend(1.0 - clear * (1.0 - covered))
        };
        [0, 1, width, width + 1].into_iter().map(|offset| shown(2 * (y * width + x) + offset)).sum::<Vec4>() / 4.0
    }
}

/// Leaves light as it is up to a knee, and eases the rest into the room above that. All channels are scaled alike, so
/// that a bright colour keeps its hue and its strength.
fn toned(light: Vec3) -> Vec3 {
    const KNEE: f32 = 0.55;
    /// The light that is shown as the brightest.
    const WHITE: f32 = 2.0;
    let peak = light.max_element();
    if peak <= KNEE {
        return light;
    }
    let [over, most] = [peak.min(WHITE), WHITE].map(|own| (own - KNEE) / (1.0 - KNEE));
    light * (KNEE + (1.0 - KNEE) * over * (1.0 + over / (most * most)) / (1.0 + over)) / peak
}
