//! What each sample sees, before there is light on it.

use glam::{DVec3, Vec3};

use super::march::{Hit, Ray};
use super::smooth::Plane;
use super::{CLEARANCE, FAR, Look, MOST_PANES, Set, Surface};
use crate::camera::Camera;
use crate::edges::edginess;
use crate::picture::in_light;

/// Where a pixel's samples are, from their own middles. They are turned, so that level and upright edges get four steps.
const OFFSETS: [[f64; 2]; 4] = [[0.25, -0.25], [0.25, 0.25], [-0.25, -0.25], [-0.25, 0.25]];
/// Less than that of real glass or water, since every voxel's face is a prism.
const REFRACTIVE_INDEX: f32 = 1.2;

#[derive(Clone, Copy, Default)]
pub(super) struct Sight {
    /// The colour of its surfaces, by how much of each shows.
    pub(super) color: Vec3,
    pub(super) glow: Vec3,
    /// The share of the backdrop that shows.
    pub(super) open: Vec3,
    /// The share of what the first surface mirrors that shows.
    pub(super) gloss: f32,
    /// Of the first surface, towards the eye from the pivot.
    pub(super) nearness: Option<f32>,
    /// Whether the backdrop is the floor, and so has shadows.
    pub(super) is_on_floor: bool,
}

/// A surface that a sample sees, and how much of it shows.
pub(super) struct Layer<'a> {
    pub(super) x: usize,
    pub(super) surface: Surface<'a>,
    pub(super) share: f32,
}

/// What goes with a camera's ray.
#[derive(Clone, Copy)]
struct Gaze<'a> {
    x: usize,
    /// The way that it goes in air.
    way: Vec3,
    /// Where it went into the glass or water that it is in.
    entry: Option<Surface<'a>>,
}

impl Set<'_> {
    pub(super) fn ray_through(&self, camera: &Camera, from_screen: &glam::DMat4, [x, y]: [usize; 2]) -> Ray {
        let [across, down] = OFFSETS[y % 2 * 2 + x % 2];
        let [near, far] = [0.0, 0.9]
            .map(|depth| from_screen.project_point3(DVec3::new(x as f64 + 0.5 + across, y as f64 + 0.5 + down, depth)));
        let from = near.as_vec3();
        let way = (far - near).normalize_or(-camera.frame.z_axis).as_vec3();
        // The floor goes on in front of the nearest voxel.
        let sunk =
            self.floor.filter(|_| way.y < -1e-6).map_or(0.0, |floor| (floor + CLEARANCE - from.y).max(0.0) / way.y);
        Ray::new(from + way * sunk, way, FAR)
    }

    /// Finds what a row of samples sees, and returns their surfaces in order.
    pub(super) fn look_along<'a>(
        &'a self,
        camera: &Camera,
        y: usize,
        sights: &mut [Sight],
        planes: &mut [Plane],
    ) -> Vec<Layer<'a>> {
        let from_screen = camera.to_screen.inverse();
        let mut rays = Vec::from_iter((0..sights.len()).map(|x| self.ray_through(camera, &from_screen, [x, y])));
        let mut gazes = Vec::from_iter(rays.iter().enumerate().map(|(x, ray)| Gaze { x, way: ray.way, entry: None }));
        let mut layers = Vec::with_capacity(sights.len());
        sights.iter_mut().for_each(|sight| sight.open = Vec3::ONE);
        for _ in 0..2 * MOST_PANES {
            self.trace(&mut rays);
            let meet = |(ray, &gaze): (&Ray, &Gaze<'a>)| {
                let Gaze { x, way, entry } = gaze;
                let sight = &mut sights[x];
                if let Some(surface) = entry {
                    layers.push(Layer { x, surface, share: sight.wade(surface.look, ray.reach) });
                }
                let Some(surface) = self.surface(ray) else {
                    return entry.map(|_| (Ray::new(ray.end(), way, FAR), Gaze { entry: None, ..gaze }));
                };
                // The pieces of a sea are one body of water, with no panes between them.
                if let (Some(hit), Some(entry), true) = (ray.hit, entry, surface.look.opacity < 1.0) {
                    let entry = Some(Surface { look: surface.look, ..entry });
                    return Some((self.ray_inside(&surface, hit, ray.way), Gaze { entry, ..gaze }));
                }
                planes[x] = planes[x].with(&surface, ray.hit, camera);
                layers.push(Layer { x, surface, share: sight.open.element_sum() * surface.look.opacity });
                if sight.nearness.is_none() {
                    sight.nearness = Some(camera.to_eye.transform_point3(surface.point.as_dvec3()).z as f32);
                    sight.gloss = surface.gloss();
                }
                sight.is_on_floor = ray.hit.is_none();
                let hit = ray.hit?;
                sight.meet(&surface, self.color_at(&surface, hit, camera));
                (sight.open != Vec3::ZERO).then(|| {
                    let bent = way.refract(surface.normal, 1.0 / REFRACTIVE_INDEX).normalize_or(way);
                    (self.ray_inside(&surface, hit, bent), Gaze { entry: Some(surface), ..gaze })
                })
            };
            (rays, gazes) = rays.iter().zip(&gazes).filter_map(meet).unzip();
            if rays.is_empty() {
                break;
            }
        }
        layers.sort_by_key(|layer| layer.x);
        layers
    }

    /// A ray from a surface to just beyond the far side of its material.
    fn ray_inside(&self, surface: &Surface, hit: Hit, way: Vec3) -> Ray {
        let from = surface.point - surface.facing * CLEARANCE;
        Ray::new(from, way, self.volumes[hit.volume as usize].thickness(from, way, hit.material) + 0.05)
    }

    fn color_at(&self, surface: &Surface, hit: Hit, camera: &Camera) -> Vec3 {
        let volume = &self.volumes[hit.volume as usize];
        let at = hit.cell.map(i32::from);
        let mut parts = volume.parts.iter().map(|&part| &self.scene.parts[part]);
        if parts.clone().any(|part| part.is_marked())
            && let cell = volume.cell(at)
            && let Some(mark) = parts.rfind(|part| part.grid.get(cell).is_some()).and_then(|part| part.mark_at(|| cell))
        {
            return in_light(mark);
        }
        let Look { color, metal, roughness, is_smooth, .. } = *surface.look;
        let part = &self.scene.parts[volume.parts[0]];
        let mut gain = 1.0;
        if !is_smooth && !part.is_piece && !self.is_bare {
            let within = volume.from_world.transform_point3(surface.point) - Vec3::from(hit.cell.map(f32::from));
            let width = (1.0 / camera.framing.scale / part.fineness.cell()).max(0.07) as f32;
            let is_taken = |step: [i32; 3]| volume.material([0, 1, 2].map(|i| at[i] + step[i])).is_some();
            let axis = vxs_backend_mesh::Face::ALL[usize::from(hit.face)].axis.index();
            gain += (0.4 + 0.8 * metal) * edginess(within, axis, width, is_taken);
        }
        if metal > 0.0 {
            // A flat face mirrors one tone of a far sky. Soft boxes that stand near the model sweep across it.
            let [low, high] = self.bounds;
            let seen = surface.way.reflect(surface.normal) + 2.5 * (surface.point - low) / (high - low).max_element();
            let sweep = seen.dot(Vec3::new(0.9, 1.5, -0.5));
            let ramp = 2.0 * (sweep - sweep.floor() - 0.5).abs();
            gain *= 1.0 + metal * (1.0 - 0.6 * roughness) * (1.2 * ramp * ramp * (3.0 - 2.0 * ramp) - 0.45);
        }
        color * gain
    }
}

impl Surface<'_> {
    fn gloss(&self) -> f32 {
        let grazing = 1.0 + self.way.dot(self.normal);
        (1.0 - self.look.roughness) * (1.0 - self.look.metal) * (0.04 + 0.5 * grazing * grazing * grazing)
    }
}

impl Plane {
    /// The same, with one more surface behind any that it has.
    fn with(self, surface: &Surface, hit: Option<Hit>, camera: &Camera) -> Self {
        let is_sloped = surface.lift > 0.0;
        let kind = hit.map_or(0, |hit| 8 * (hit.volume + 1) + u32::from(hit.face));
        let Look { metal, opacity, roughness, .. } = *surface.look;
        let finish = (metal * 100.0) as u32 + 101 * (opacity * 100.0) as u32;
        // On a smooth slope, light is shared among faces that are shaded nearly alike.
        let level = match is_sloped {
            true => 24.0 * surface.normal.dot(Vec3::new(0.5, 0.7, 0.4)),
            false => surface.point.dot(surface.normal) * camera.samples_per_voxel() as f32,
        };
        let own = kind ^ u32::from(roughness < 1.0) << 16 ^ u32::from(is_sloped) << 17 ^ finish << 18;
        Self { kind: (self.kind.wrapping_mul(0x9e37_79b9) ^ own).wrapping_add(1), level }
    }
}

impl Sight {
    fn meet(&mut self, &Surface { look, way, normal, .. }: &Surface, color: Vec3) {
        // What glows keeps its own colour, and takes less of the light around it. It is brightest towards the eye and the sky.
        self.color += self.open * look.opacity * (color - 0.85 * look.glow).max(Vec3::ZERO);
        self.glow += self.open * look.glow * (0.3 + 0.15 * normal.y - 0.9 * way.dot(normal));
        self.open *= look.passes;
    }

    /// Goes some way through glass or water, which adds its colour and hides more. It returns how much shows of that.
    fn wade(&mut self, look: &Look, length: f32) -> f32 {
        let clear = 1.0 / (1.0 + 0.2 * look.opacity * (length - 1.0).max(0.0));
        let shown = self.open * (1.0 - clear);
        self.color += shown * look.color * 0.8;
        self.open *= clear * (look.passes / (1.0 - look.opacity)).lerp(Vec3::ONE, clear);
        shown.element_sum()
    }
}
