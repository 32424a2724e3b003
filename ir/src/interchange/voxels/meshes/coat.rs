//! What a mesh's surface looks like.

use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3, Vec4};
use image::RgbaImage;

use crate::voxel::{Color, Finish};

/// The light that each sRGB byte stands for.
pub(super) static LIGHT: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| Color([byte as u8; 3]).linear()[0]));

#[derive(Clone)]
pub(super) struct Coat {
    /// Linear light and opacity, which the texture and the vertices' colours multiply.
    pub(super) factor: Vec4,
    pub(super) texture: Option<(Arc<RgbaImage>, [Wrap; 2])>,
    /// Where it is less opaque than this, there is nothing.
    pub(super) cutoff: f32,
    pub(super) finish: Finish,
}

#[derive(Clone, Copy)]
pub(super) enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

/// A mesh that says nothing of its colour is light grey.
impl Default for Coat {
    fn default() -> Self {
        Self::of(Vec4::splat(LIGHT[0xc8]).with_w(1.0))
    }
}

impl Coat {
    pub(super) fn of(factor: Vec4) -> Self {
        Self { factor, texture: None, cutoff: f32::NEG_INFINITY, finish: Finish::default() }
    }

    /// Makes it glass, as far as its factor says, with holes where its texture is clear.
    pub(super) fn blend(&mut self) {
        self.finish.opacity = (100.0 * self.factor.w).round().clamp(1.0, 100.0) as u8;
        self.finish.roughness = if self.finish.opacity < 100 { 10 } else { self.finish.roughness };
        self.cutoff = (0.25 * self.factor.w).max(0.004);
    }

    /// Makes it glass, if it lets this share of light through.
    pub(super) fn transmit(&mut self, share: f32) {
        /// Clear glass must still be seen, though a voxel has no reflections to show it by.
        const CLEAREST: f32 = 0.3;
        if share > 0.0 {
            self.finish.opacity = self.finish.opacity.min(percent(1.0 - share.min(1.0) * (1.0 - CLEAREST)));
            (self.finish.metal, self.finish.roughness) = (0, 10);
        }
    }

    pub(super) fn plate(&mut self, metal: f32, roughness: f32) {
        if percent(metal) > 0 {
            (self.finish.metal, self.finish.roughness) = (percent(metal), percent(roughness));
        }
    }

    /// A voxel glows in its own colour. So one that is black, or that is outshone, takes the colour of its light.
    pub(super) fn light(&mut self, emitted: Vec3) {
        let brightest = emitted.max_element();
        if brightest > 0.0 && brightest.is_finite() {
            if self.factor.truncate().max_element() < 0.01 || brightest > 1.0 {
                self.factor = (emitted / brightest.max(1.0)).extend(self.factor.w);
            }
            self.finish.glow = percent(brightest / self.factor.truncate().max_element());
        }
    }

    /// Its light and opacity at a point of the texture.
    pub(super) fn at(&self, uv: Vec2) -> Vec4 {
        let Some((picture, wraps)) = &self.texture else { return self.factor };
        let [x, y] = [(0, picture.width()), (1, picture.height())].map(|(i, side)| {
            let share = match wraps[i] {
                Wrap::Repeat => uv[i] - uv[i].floor(),
                Wrap::Mirror => 1.0 - (uv[i].rem_euclid(2.0) - 1.0).abs(),
                Wrap::Clamp => uv[i],
            };
            ((share * side as f32) as u32).min(side - 1)
        });
        let [red, green, blue, alpha] = picture.get_pixel(x, y).0.map(usize::from);
        let light = &*LIGHT;
        self.factor * Vec4::new(light[red], light[green], light[blue], alpha as f32 / 255.0)
    }
}

/// The light of an sRGB colour whose channels go from 0 to 1.
pub(super) fn from_srgb(channels: [f32; 3]) -> Vec4 {
    Vec3::from(channels.map(|channel| LIGHT[usize::from((255.0 * channel).round() as u8)])).extend(1.0)
}

fn percent(share: f32) -> u8 {
    (100.0 * share).round().clamp(0.0, 100.0) as u8
}
