//! From the camera's rays to pixels: what each sample sees, the light on that, the backdrop and the tone curve.

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;
use vxs_ir::Background;
use wide::f32x4;

use super::dice::Dice;
use super::march::Ray;
use super::paths::{self, Gathered, Path, softbox};
use super::smooth::{Plane, smooth};
use super::{CLEARANCE, FAR, Look, MOST_PANES, Set, Surface};
use crate::Picture;
use crate::camera::Camera;
use crate::picture::{in_light, pixel};

/// Where a pixel's samples are, from their own middles. They are turned, so that level and upright edges get four steps.
const OFFSETS: [[f64; 2]; 4] = [[0.25, -0.25], [0.25, 0.25], [-0.25, -0.25], [-0.25, 0.25]];
/// The most paths that go together. They should fit a core's cache.
const BATCH: usize = 512;

/// What a sample sees, before there is light on it.
#[derive(Clone, Copy, Default)]
struct Sight {
    /// The colour of its surfaces, by how much of each shows.
    color: Vec3,
    /// Their glow and their gloss.
    own: Vec3,
    /// The share of the backdrop that shows.
    open: Vec3,
    /// Whether that is the floor, and so has shadows.
    is_on_floor: bool,
}

/// The light at each sample, and what it sees.
pub(super) struct Samples {
    pub(super) light: Vec<Vec3>,
    sights: Vec<Sight>,
}

impl Set<'_> {
    /// How far light is smoothed, in samples: that which has sharp edges, and the rest. More paths need less.
    fn radii(&self) -> [usize; 2] {
        [6.0, 30.0].map(|radius: f32| (radius / (self.paths as f32).sqrt()).min(16.0).round() as usize)
    }

    /// How many pixels away something can affect a pixel.
    pub(crate) fn reach(&self) -> usize {
        self.radii()[1].div_ceil(2)
    }

    pub(crate) fn picture(&self, camera: &Camera) -> Picture {
        let Samples { light, sights } = self.samples(camera);
        let [width, _] = camera.screen();
        let whole = Vec2::from(camera.framing.size.map(|side| side as f32));
        let open_floor = self.open_floor();
        Picture::of_rows(camera.size, |y, row| {
            for (x, slot) in row.iter_mut().enumerate() {
                let place = Vec2::new((camera.corner[0] + x) as f32, (camera.corner[1] + y) as f32) / whole - 0.5;
                let mut sum = Vec3::ZERO;
                let mut covered = 0.0;
                for index in [0, 1, width, width + 1].map(|offset| 2 * (y * width + x) + offset) {
                    let Sight { color, own, open, is_on_floor } = sights[index];
                    let model = color * light[index] + own;
                    let floor = if is_on_floor { light[index] } else { open_floor };
                    let (shown, share) = match self.backdrop {
                        Background::Color(backdrop) => {
                            let vignette = 1.0 - 0.9 * place.length_squared();
                            (
                                toned(
                                    (model + open * in_light(backdrop) * vignette * floor / self.lights.daylight)
                                        * self.exposure,
                                ),
                                1.0,
                            )
                        }
                        // A clear floor keeps its shadows, but they fade before the picture's edge can cut them.
                        Background::Transparent => {
                            let unshaded = (floor.element_sum() / open_floor.element_sum() / 0.9).min(1.0);
                            let fade = ((0.5 - place.abs()) * 8.0).min(Vec2::ONE).element_product();
                            (toned(model * self.exposure), 1.0 - open.max_element() * (1.0 - (1.0 - unshaded) * fade))
                        }
                    };
                    (sum, covered) = (sum + shown / 4.0, covered + share / 4.0);
                }
                *slot = pixel(sum, if covered < 0.002 { 0.0 } else { covered }, Background::Transparent);
            }
        })
    }

    fn open_floor(&self) -> Vec3 {
        self.lights.sky + self.lights.sun * self.lights.to_sun.y.max(0.0)
    }

    pub(super) fn samples(&self, camera: &Camera) -> Samples {
        let [width, height] = camera.screen();
        let mut sights = vec![Sight::default(); width * height];
        let mut planes = vec![Plane::default(); width * height];
        let mut gathered = vec![Gathered::default(); width * height];
        let rows = sights.par_chunks_mut(width).zip(planes.par_chunks_mut(width)).zip(gathered.par_chunks_mut(width));
        rows.enumerate().for_each(|(y, ((sights, planes), gathered))| {
            let layers = self.look_along(camera, y, sights, planes);
            let mut batch = Vec::with_capacity(BATCH);
            for layers in layers.chunk_by(|a, b| a.0 == b.0) {
                let x = layers[0].0;
                let total = layers.iter().map(|layer| layer.2).sum::<f32>();
                for nth in 0..self.paths {
                    // The paths are shared out among the panes of glass and what is behind them.
                    let mut dice = Dice::new([2 * camera.corner[0] + x, 2 * camera.corner[1] + y], nth, self.paths);
                    let place = nth as f32;
                    let mut left =
                        if layers.len() > 1 { (place + dice.share()) / self.paths as f32 * total } else { 0.0 };
                    let chosen = layers.iter().find(|layer| {
                        left -= layer.2;
                        left < 0.0
                    });
                    batch.push(Path {
                        surface: chosen.unwrap_or(&layers[0]).1,
                        weight: Vec3::ONE,
                        dice,
                        slot: x as u32,
                    });
                    if batch.len() == BATCH {
                        paths::follow(self, &mut batch, gathered);
                    }
                }
            }
            paths::follow(self, &mut batch, gathered);
        });
        let [sharp, soft] = [0, 1].map(|kind| {
            let values = gathered
                .iter()
                .map(|light| f32x4::from_array((light[kind] / self.paths as f32).extend(1.0).to_array()));
            smooth(values.collect(), &planes, width, self.radii()[kind])
        });
        Samples {
            light: sharp
                .into_iter()
                .zip(soft)
                .map(|(sharp, soft)| Vec3::from_slice((sharp + soft).as_array()))
                .collect(),
            sights,
        }
    }

    /// Finds what a row of samples sees. It returns their surfaces in order, each with its sample and how much it shows.
    fn look_along(
        &self,
        camera: &Camera,
        y: usize,
        sights: &mut [Sight],
        planes: &mut [Plane],
    ) -> Vec<(usize, Surface<'_>, f32)> {
        let from_screen = camera.to_screen.inverse();
        let ray = |x: usize| {
            let [across, down] = OFFSETS[y % 2 * 2 + x % 2];
            let [near, far] = [0.0, 0.9].map(|depth| {
                from_screen.project_point3(DVec3::new(x as f64 + 0.5 + across, y as f64 + 0.5 + down, depth))
            });
            let from = near.as_vec3();
            let way = (far - near).normalize_or(-camera.frame.z_axis).as_vec3();
            // The floor goes on in front of the nearest voxel.
            let sunk =
                self.floor.filter(|_| way.y < -1e-6).map_or(0.0, |floor| (floor + CLEARANCE - from.y).max(0.0) / way.y);
            Ray::new(from + way * sunk, way, FAR)
        };
        let (mut rays, mut owners): (Vec<_>, Vec<_>) = (0..sights.len()).map(|x| (ray(x), x)).unzip();
        let mut layers = Vec::with_capacity(sights.len());
        sights.iter_mut().for_each(|sight| sight.open = Vec3::ONE);
        for _ in 0..MOST_PANES {
            self.trace(&mut rays);
            let meet = |(ray, &x): (&Ray, &usize)| {
                let surface = self.surface(ray)?;
                let sight = &mut sights[x];
                let is_sloped = surface.lift > 0.0;
                let kind = ray.hit.map_or(0, |hit| 8 * (hit.volume + 1) + u32::from(hit.face));
                let finish = (surface.look.metal * 100.0) as u32 + 101 * (surface.look.opacity * 100.0) as u32;
                // On a smooth slope, light is shared among faces that are shaded nearly alike.
                let level = match is_sloped {
                    true => 24.0 * surface.normal.dot(Vec3::new(0.5, 0.7, 0.4)),
                    false => surface.point.dot(surface.normal) * camera.samples_per_voxel() as f32,
                };
                planes[x] = Plane {
                    kind: (planes[x].kind.wrapping_mul(0x9e37_79b9) ^ kind ^ u32::from(is_sloped) << 17 ^ finish << 18)
                        .wrapping_add(1),
                    level,
                };
                layers.push((x, surface, sight.open.element_sum() * surface.look.opacity));
                let Some(hit) = ray.hit else {
                    sight.is_on_floor = true;
                    return None;
                };
                let volume = &self.volumes[hit.volume as usize];
                let cell = volume.cell(hit.cell.map(i32::from));
                let mut parts = volume.parts.iter().map(|&part| &self.scene.parts[part]);
                let part = parts
                    .clone()
                    .any(|part| part.is_marked())
                    .then(|| parts.rfind(|part| part.grid.get(cell).is_some()));
                let mark = part.flatten().and_then(|part| part.mark_at(|| cell));
                sight.meet(&surface, mark.map_or(surface.look.color, in_light), self.lights.sky);
                (sight.open != Vec3::ZERO).then(|| (surface.onward(FAR), x))
            };
            (rays, owners) = rays.iter().zip(&owners).filter_map(meet).unzip();
            if rays.is_empty() {
                break;
            }
        }
        layers.sort_by_key(|layer| layer.0);
        layers
    }
}

impl Sight {
    fn meet(&mut self, &Surface { normal, way, look, .. }: &Surface, color: Vec3, sky: Vec3) {
        let &Look { glow, passes, opacity, metal, roughness, .. } = look;
        let gloss = if opacity < 1.0 { 1.0 } else { (1.0 - roughness) * (1.0 - metal) };
        let grazing = 1.0 + way.dot(normal);
        let mirrored = sky * softbox(way.reflect(normal)) * gloss * (0.04 + 0.5 * grazing * grazing * grazing);
        // What glows keeps its own colour, and takes less of the light around it.
        self.color += self.open * opacity * (color - 0.7 * glow).max(Vec3::ZERO);
        self.own += self.open * (glow * 1.2 + mirrored);
        self.open *= passes;
    }
}

/// Leaves light as it is up to a knee, and then eases it towards white.
fn toned(light: Vec3) -> Vec3 {
    const KNEE: f32 = 0.7;
    let peak = light.max_element();
    if peak <= KNEE {
        return light;
    }
    let eased = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    (light * eased / peak).lerp(Vec3::splat(eased), 1.0 - 1.0 / (1.0 + 0.2 * (peak - eased)))
}
