//! From the facets that a rasteriser found to pixels.

use glam::Vec3;
use vxs_ir::Model;

use super::relief::Relief;
use super::{Lighting, Shader, pixel_art};
use crate::bloom::haloed;
use crate::facet::Seen;
use crate::picture::pixel;
use crate::{Picture, Shot, Style};

/// Shades the facets, and averages the four samples of each pixel. Of glass, only the nearest surface shows.
pub(crate) fn develop(seen: &Seen, lighting: &Lighting, model: &Model, shot: &Shot) -> Picture {
    if shot.style == Style::Pixel {
        return pixel_art::develop(seen, lighting, model, shot);
    }
    let relief = Relief::new(&seen.ids, lighting, shot.style);
    let [width, _] = lighting.camera.screen();
    Picture::of_rows(lighting.camera.size, |y, row| {
        let shader = &mut lighting.shader();
        for (x, slot) in row.iter_mut().enumerate() {
            let samples = |ids: &[u32]| [0, 1, width, width + 1].map(|offset| ids[2 * (y * width + x) + offset]);
            let clearness = |ids: [u32; 4]| relief.clearness(ids.into_iter().find(|&id| id != 0).unwrap_or(0), x, y);
            let (light, covered) =
                match (seen.glass.as_deref().map(samples).filter(|glass| *glass != [0; 4]), samples(&seen.ids)) {
                    (None, [0, 0, 0, 0]) => (Vec3::ZERO, 0.0),
                    (Some(glass), ids) => gather_through(shader, glass, ids, [x, y], clearness(ids)),
                    (None, ids) => {
                        let (light, covered) = gather(shader, ids, [x, y], clearness(ids));
                        (light * relief.unlined(x, y), covered)
                    }
                };
            let Some(bloom) = &lighting.light.bloom else {
                *slot = pixel(light, covered, lighting.scene.background);
                continue;
            };
            // What glows keeps its own colour.
            let halo = bloom.at(lighting.camera, x, y) * (1.0 - covered * shader.glow());
            let (light, covered) = haloed((light, covered), halo);
            *slot = pixel(light, covered, lighting.scene.background);
        }
    })
}

/// The light from a pixel's facets, and the share of the pixel that they cover. Each facet is shaded once.
#[inline]
fn gather(shader: &mut Shader, ids: [u32; 4], place: [usize; 2], clear: f32) -> (Vec3, f32) {
    let [left, top] = place.map(|place| (2 * place) as f32);
    if ids == [ids[0]; 4] {
        return (shader.shade(ids[0], left + 1.0, top + 1.0, clear), 1.0);
    }
    let mut light = Vec3::ZERO;
    let mut covered = 0.0;
    for (sample, &id) in ids.iter().enumerate() {
        if id != 0 && !ids[..sample].contains(&id) {
            let share = ids.iter().filter(|&&other| other == id).count() as f32 / 4.0;
            light += share * shader.shade(id, left + 0.5 + (sample % 2) as f32, top + 0.5 + (sample / 2) as f32, clear);
            covered += share;
        }
    }
    (light, covered)
}

/// Like [`gather`], for a pixel where there may be glass in front.
fn gather_through(shader: &mut Shader, glass: [u32; 4], ids: [u32; 4], [x, y]: [usize; 2], clear: f32) -> (Vec3, f32) {
    let mut light = Vec3::ZERO;
    let mut covered = 0.0;
    for (sample, (glass, id)) in glass.into_iter().zip(ids).enumerate() {
        let x = (2 * x + sample % 2) as f32 + 0.5;
        let y = (2 * y + sample / 2) as f32 + 0.5;
        let (behind, is_there) = if id == 0 { (Vec3::ZERO, 0.0) } else { (shader.shade(id, x, y, clear), 1.0) };
        let opacity = shader.veiling(glass, id, x, y);
        let own = if opacity > 0.0 { shader.shade(glass, x, y, 1.0) } else { Vec3::ZERO };
        light += behind.lerp(own, opacity) / 4.0;
        covered += (is_there + (1.0 - is_there) * opacity) / 4.0;
    }
    (light, covered)
}
