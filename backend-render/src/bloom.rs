//! The halo round what glows. It is worked out once, in a small picture, and so is the same share of any picture.

use glam::{Vec2, Vec3, Vec3A};

use crate::camera::Camera;
use crate::facet::Facets;
use crate::framing::Framing;
use crate::raster::cpu;
use crate::scene::{Scene, Standing};

/// The small picture's shorter side.
const SIDE: f64 = 192.0;
/// The radius of each blur, in its pixels.
const RADII: [usize; 3] = [1, 4, 12];

pub(crate) struct Bloom {
    light: Vec<Vec3A>,
    size: [usize; 2],
    /// Its pixels to one of the picture's.
    scale: f32,
    whole: Vec2,
}

impl Bloom {
    /// `strengths` are for each blur, from the tightest. There is none if nothing glows.
    pub(crate) fn of(scene: &Scene, camera: &Camera, strengths: [f32; 3]) -> Option<Self> {
        if !scene.has(|material| material.finish.glow > 0) {
            return None;
        }
        let whole = camera.framing;
        let scale = (SIDE / camera.side() as f64).min(8.0 * SIDE / whole.size[0].max(whole.size[1]) as f64);
        let size @ [width, height] = whole.size.map(|side| (side as f64 * scale).ceil() as usize);
        let framing = Framing { place: whole.place * scale, scale: whole.scale * scale, size, ..whole };
        let small = Camera::new(scene, camera.frame, 2, framing);
        let facets = Facets::seen_by(&small, scene, Standing::Ground);
        let glow = |&(part, quad): &(u32, u32)| {
            let part = &scene.parts[part as usize];
            let material = &scene.palettes[part.palette][part.mesh.quads()[quad as usize].material];
            let is_lit = material.finish.glow > 0 && part.tint.is_none();
            if is_lit { Vec3A::from(material.emission()) / 4.0 } else { Vec3A::ZERO }
        };
        let glows = Vec::from_iter([Vec3A::ZERO].into_iter().chain(facets.sources.iter().map(glow)));
        // Glass hides no glow, unless it glows itself.
        let lit_glass = facets.glass().iter().filter(|facet| glows[facet.id as usize] != Vec3A::ZERO);
        let drawn = facets.opaque().iter().chain(lit_glass);
        let mut blurred = vec![Vec3A::ZERO; width * height];
        for (y, row) in cpu::nearest_ids(&Vec::from_iter(drawn.copied()), small.screen()).chunks(2 * width).enumerate()
        {
            row.iter().enumerate().for_each(|(x, &id)| blurred[y / 2 * width + x / 2] += glows[id as usize]);
        }
        let mut light = vec![Vec3A::ZERO; blurred.len()];
        for (radius, strength) in RADII.into_iter().zip(strengths).filter(|(_, strength)| *strength > 0.0) {
            for length in [width, height, width, height] {
                blurred = smeared_and_turned(&blurred, length, radius);
            }
            light.iter_mut().zip(&blurred).for_each(|(sum, own)| *sum += *own * strength);
        }
        Some(Self { light, size, scale: scale as f32, whole: Vec2::from(whole.size.map(|side| side as f32)) })
    }

    /// The light at a pixel of a window.
    #[inline]
    pub(crate) fn at(&self, camera: &Camera, x: usize, y: usize) -> Vec3 {
        let pixel = Vec2::new((camera.corner[0] + x) as f32, (camera.corner[1] + y) as f32) + 0.5;
        let place = (pixel * self.scale - 0.5).max(Vec2::ZERO);
        let [columns, rows] = [0, 1].map(|i| [0, 1].map(|next| (place[i] as usize + next).min(self.size[i] - 1)));
        let share = place - place.as_ivec2().as_vec2();
        let [above, below] = rows.map(|row| {
            let [left, right] = columns.map(|column| self.light[row * self.size[0] + column]);
            left.lerp(right, share.x)
        });
        // It fades before the picture's edge can cut it.
        let room = pixel.min(self.whole - pixel) * 24.0 / self.whole.min_element();
        Vec3::from(above.lerp(below, share.y)) * room.min(Vec2::ONE).element_product()
    }
}

/// Averages each value with those near it in its row, and makes the rows columns.
fn smeared_and_turned(values: &[Vec3A], length: usize, radius: usize) -> Vec<Vec3A> {
    let count = values.len() / length;
    let mut turned = vec![Vec3A::ZERO; values.len()];
    for (y, row) in values.chunks(length).enumerate() {
        let mut sum = row.iter().take(radius).sum::<Vec3A>();
        for x in 0..length {
            sum += row.get(x + radius).copied().unwrap_or_default();
            turned[x * count + y] = (sum / (2 * radius + 1) as f32).max(Vec3A::ZERO);
            sum -= row.get(x.wrapping_sub(radius)).copied().unwrap_or_default();
        }
    }
    turned
}

/// Lays a halo over some light that covers a share of a pixel. It brightens without burning out, and also covers.
#[inline]
pub(crate) fn haloed((light, covered): (Vec3, f32), halo: Vec3) -> (Vec3, f32) {
    /// Less would not show on black.
    const FAINTEST: f32 = 2e-4;
    let peak = halo.max_element();
    if peak < FAINTEST {
        return (light, covered);
    }
    let halo = halo / (1.0 + peak);
    (light + halo * (Vec3::ONE - light).max(Vec3::ZERO), covered + halo.max_element() * (1.0 - covered))
}
