//! Pixel art: one sample to a pixel, and a few flat shades that depend only on the way that a face looks.

use glam::{DVec3, Vec3};
use vxs_ir::Model;

use super::night::MOONLIGHT;
use super::{Lighting, Shader};
use crate::camera::Camera;
use crate::facet::Seen;
use crate::picture::{in_light, pixel};
use crate::{Picture, Shot};

/// The linear light of the darkest shade.
const DARKEST: f32 = 0.36;
/// The shades that are matched to a palette.
const PALETTE_SHADES: u8 = 3;

/// Highest for a face that looks up, and higher to the left than to the right.
pub(super) fn brightness(normal: DVec3, camera: &Camera) -> f64 {
    0.55 + 0.45 * normal.y - 0.28 * normal.dot(camera.frame.x_axis)
}

pub(super) fn develop(seen: &Seen, lighting: &Lighting, model: &Model, shot: &Shot) -> Picture {
    let size @ [width, height] = lighting.camera.size;
    let background = lighting.scene.background;
    let palette = if shot.shades == 0 { palette_of(model) } else { Vec::new() };
    let steps = f32::from(if shot.shades == 0 { PALETTE_SHADES } else { shot.shades } - 1);
    let depth = |x: usize, y: usize, ids: &[u32]| {
        Some(lighting.facet(ids[y * width + x])?.depth_at(x as f32 + 0.5, y as f32 + 0.5))
    };
    let is_covered = |[x, y]: [usize; 2]| seen.glass.iter().chain([&seen.ids]).any(|ids| ids[y * width + x] != 0);
    let voxel = (lighting.camera.samples_per_voxel() / lighting.camera.depth_scale) as f32;
    Picture::of_rows(size, |y, row| {
        let shader = &mut lighting.shader();
        let mut matched = [Vec3::NAN; 2];
        for (x, slot) in row.iter_mut().enumerate() {
            let around = [
                [x.saturating_sub(1), y],
                [(x + 1).min(width - 1), y],
                [x, y.saturating_sub(1)],
                [x, (y + 1).min(height - 1)],
            ];
            let id = seen.ids[y * width + x];
            let at = [x as f32 + 0.5, y as f32 + 0.5];
            let is_behind = |&[x, y]: &[usize; 2]| {
                let own = lighting.facet(id).map(|facet| facet.depth_at(x as f32 + 0.5, y as f32 + 0.5));
                own.zip(depth(x, y, &seen.ids)).is_some_and(|(own, other)| own - other > 2.5 * voxel)
            };
            let line = if shot.outline.is_some() && around.iter().any(is_behind) { 0.45 } else { 1.0 };
            let (mut light, mut covered) =
                if id == 0 { (Vec3::ZERO, 0.0) } else { (shade(shader, id, at, steps) * line, 1.0) };
            let glass = seen.glass.as_ref().map_or(0, |glass| glass[y * width + x]);
            let opacity = shader.veiling(glass, id, at[0], at[1]);
            // A blend would be none of a palette's colours, so there glass takes every other pixel.
            let opacity = if palette.is_empty() || opacity == 0.0 { opacity } else { ((x + y) % 2) as f32 };
            if opacity > 0.0 {
                (light, covered) =
                    (light.lerp(shade(shader, glass, at, steps), opacity), covered + (1.0 - covered) * opacity);
            }
            if let Some(outline) = shot.outline.filter(|_| covered == 0.0 && around.into_iter().any(is_covered)) {
                (light, covered) = (in_light(outline), 1.0);
            }
            if !palette.is_empty() && covered > 0.0 {
                if matched[0] != light / covered {
                    matched = [light / covered, nearest(&palette, light / covered)];
                }
                (light, covered) = (matched[1], 1.0);
            }
            *slot = pixel(light, covered, background);
        }
    })
}

/// `steps` is the number of shades below the authored colour.
fn shade(shader: &mut Shader, id: u32, [x, y]: [f32; 2], steps: f32) -> Vec3 {
    let lamps = shader.lighting.light.lamps.as_ref();
    let Some((surface, point, _, mark)) = shader.touch(id, x, y) else { return Vec3::ZERO };
    let step = ((1.0 - surface.face.sky) / 0.65 * steps).round().clamp(0.0, steps);
    let color = mark.map_or(surface.color, in_light);
    let daylight = libm::powf(DARKEST, step / steps.max(1.0));
    let light = lamps.map_or(Vec3::splat(daylight), |lamps| {
        let point = surface.lit.to_world.transform_point3(point);
        let lit = lamps.iter().map(|lamp| lamp.on(point, surface.face.normal)).sum::<Vec3>();
        let level = (lit.max_element().min(1.0).sqrt() * (steps + 1.0)).round() / (steps + 1.0);
        MOONLIGHT * daylight + (lit / lit.max_element().max(1e-6) * 8.0).round() / 8.0 * level * level
    });
    (color * light).lerp(color, f32::from(surface.finish.glow) / 100.0)
}

/// The declared colours or else those that it has, each as light and as it looks.
fn palette_of(model: &Model) -> Vec<[Vec3; 2]> {
    let declared = model.program().declared_palette();
    let palette = model.palette();
    let colors: Vec<_> = match declared {
        [] => palette.iter().map(|(_, material)| material.color).collect(),
        _ => declared.iter().map(|&id| palette[id].color).collect(),
    };
    colors.into_iter().map(in_light).map(|light| [light, look_of(light)]).collect()
}

/// Lightness and two opposed hues. Hue counts for more, since a shade of another hue looks like a fault.
fn look_of(light: Vec3) -> Vec3 {
    let [red, green, blue] = light.to_array().map(f32::sqrt);
    Vec3::new(0.3 * red + 0.6 * green + 0.1 * blue, red - green, 0.6 * (red.midpoint(green) - blue))
}

fn nearest(palette: &[[Vec3; 2]], light: Vec3) -> Vec3 {
    let distance = |entry: &&[Vec3; 2]| entry[1].distance_squared(look_of(light));
    palette.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).map_or(light, |entry| entry[0])
}
