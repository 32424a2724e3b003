//! From the facet at each sample to pixels: a sun that casts shadows, light from the sky, and dimmer creases.
//!
//! The sun moves with the eye, and the exposure is set so that the best-lit side of a cell shows exactly its
//! authored colour.

mod develop;
pub(crate) mod night;
mod occlusion;
mod pixel_art;
mod relief;
mod shadow;

use glam::{Affine3A, DMat4, DVec3, Mat4, Vec2, Vec3};
use vxs_backend_mesh::{Face, Quad};
use vxs_ir::{Color, Finish, Material};

pub(crate) use self::develop::develop;
use self::night::{Lamp, MOONLIGHT};
use self::occlusion::Occlusion;
pub(crate) use self::relief::reach;
use self::shadow::ShadowMap;
use crate::bloom::Bloom;
use crate::camera::Camera;
use crate::edges::edginess;
use crate::facet::{Facet, Facets};
use crate::picture::in_light;
use crate::scene::{Placed, Scene, shading_normal, step_height};
use crate::{Shot, Style};

/// The direction to the sun, in the eye's frame: left, up and behind the viewer.
const SUN: DVec3 = DVec3::new(-0.42, 0.58, 0.70);
const SUN_STRENGTH: f64 = 0.72;
/// The sky light on a vertical face, and how much more or less reaches one that looks up or down.
const SKY: f64 = 0.42;
const SKY_TILT: f64 = 0.10;
/// How much more reaches one that looks to the left, so that sides in the shade differ.
const SKY_SLANT: f64 = 0.09;
const EDGE_PIXELS: f64 = 1.5;

pub(crate) struct Light {
    sun: DVec3,
    /// Pixel art has none.
    shadows: Option<ShadowMap>,
    /// `None` by day.
    lamps: Option<Vec<Lamp>>,
    bloom: Option<Bloom>,
}

/// That light on the facets in one window of the picture.
pub(crate) struct Lighting<'a> {
    light: &'a Light,
    scene: &'a Scene<'a>,
    camera: &'a Camera,
    facets: &'a Facets,
    parts: Vec<LitPart>,
    exposure: f64,
    has_slopes: bool,
}

struct LitPart {
    from_screen: Mat4,
    to_sun: Affine3A,
    to_world: Affine3A,
    /// By [`Face::index`].
    faces: [LitFace; 6],
}

#[derive(Clone, Copy)]
struct LitFace {
    sky: f32,
    sun: f32,
    normal: Vec3,
    /// Lifts a point off the face in the shadow map's frame, so that the face does not shade itself.
    clearance: Vec3,
}

/// Shades samples one after another, remembering what neighbours have in common.
struct Shader<'a> {
    lighting: &'a Lighting<'a>,
    last: Option<Surface<'a>>,
}

/// What all the samples of one facet have in common.
struct Surface<'a> {
    id: u32,
    facet: &'a Facet,
    placed: &'a Placed<'a>,
    lit: &'a LitPart,
    face: LitFace,
    is_smooth: bool,
    occlusion: Occlusion<'a>,
    color: Vec3,
    finish: Finish,
    /// How near to black it is, from 0 to 1.
    darkness: f32,
    /// What its outer edges gain, if its shades alone would not show them.
    edge: Option<(usize, Vec3)>,
}

impl Light {
    pub(crate) fn new(scene: &Scene, camera: &Camera, shot: &Shot) -> Self {
        let sun = camera.frame * SUN.normalize();
        let [width, height] = camera.screen();
        let shadows = (shot.style != Style::Pixel).then(|| ShadowMap::new(scene, sun, width.max(height)));
        let mut lamps = scene.lamps.as_deref().map(Lamp::among);
        let glows = shot.style == Style::Preview;
        lamps.iter_mut().filter(|_| glows).for_each(|lamps| lamps.extend(Lamp::standing_for(&scene.panels())));
        let halo = if shot.is_night { [0.2, 0.25, 0.12] } else { [0.3, 0.25, 0.0] };
        Self { sun, shadows, lamps, bloom: glows.then(|| Bloom::of(scene, camera, halo)).flatten() }
    }

    pub(crate) fn on<'a>(&'a self, scene: &'a Scene<'a>, camera: &'a Camera, facets: &'a Facets) -> Lighting<'a> {
        let seen = Face::ALL
            .map(|face| face.normal_under(&glam::DMat3::IDENTITY))
            .into_iter()
            .filter(|normal| normal.dot(camera.frame.z_axis) > 0.1);
        let exposure =
            seen.map(|normal| self.shares(normal, camera)).map(|(sky, sun)| sky + sun).fold(0.01, f64::max).recip();
        let parts = scene.parts.iter().map(|part| LitPart {
            from_screen: (camera.to_screen * DMat4::from(part.matrix)).inverse().as_mat4(),
            to_sun: self.shadows.as_ref().map_or(part.matrix, |shadows| shadows.to_map * part.matrix).as_affine3a(),
            to_world: part.matrix.as_affine3a(),
            faces: Face::ALL.map(|face| self.on_face(face.normal_under(&part.matrix.matrix3), camera, exposure)),
        });
        let has_slopes = scene.palettes[0].iter().any(|(_, material)| material.is_smooth);
        Lighting { light: self, scene, camera, facets, parts: parts.collect(), exposure, has_slopes }
    }

    /// The light of the sky and of the sun on a surface.
    fn shares(&self, normal: DVec3, camera: &Camera) -> (f64, f64) {
        if self.shadows.is_none() {
            return (pixel_art::brightness(normal, camera), 0.0);
        }
        let sky = SKY + SKY_TILT * normal.y - SKY_SLANT * normal.dot(camera.frame.x_axis);
        (sky, SUN_STRENGTH * normal.dot(self.sun).max(0.0))
    }

    fn on_face(&self, normal: DVec3, camera: &Camera, exposure: f64) -> LitFace {
        let (sky, sun) = self.shares(normal, camera);
        LitFace {
            sky: (sky * exposure) as f32,
            sun: (sun * exposure) as f32,
            normal: normal.as_vec3(),
            clearance: self.shadows.as_ref().map_or(Vec3::ZERO, |shadows| shadows.clearance(normal)),
        }
    }
}

impl<'a> Lighting<'a> {
    fn shader(&'a self) -> Shader<'a> {
        Shader { lighting: self, last: None }
    }

    fn facet(&self, id: u32) -> Option<&Facet> {
        self.facets.list.get((id as usize).wrapping_sub(1))
    }

    /// For a facet of a smooth slope: how the depth of that changes across the screen, and the height of its steps. Both
    /// are in samples.
    #[inline]
    fn overall_slope(&self, id: u32) -> Option<(Vec2, f32)> {
        let &(part, quad) = self.facets.sources.get(id as usize - 1).filter(|_| self.has_slopes)?;
        let placed = &self.scene.parts[part as usize];
        let quad = Some(&placed.mesh.quads()[quad as usize]).filter(|quad| quad.lean != Default::default())?;
        let seen =
            (self.camera.frame.transpose() * quad.lean.normal_under(quad.face, &placed.matrix.matrix3)).as_vec3();
        let height = step_height(quad, &placed.matrix) * self.camera.samples_per_voxel();
        Some((Vec2::new(seen.x, -seen.y) / seen.z.max(0.2), height as f32))
    }

    /// The light on a quad of a smooth material.
    fn on_slope(&self, placed: &Placed, quad: &Quad) -> LitFace {
        let normal = shading_normal(quad, &placed.matrix);
        let mut face = self.light.on_face(normal, self.camera, self.exposure);
        // Its shadow is looked up above the steps around it.
        let lift = normal * step_height(quad, &placed.matrix);
        face.clearance += self.light.shadows.as_ref().map_or(Vec3::ZERO, |map| (map.to_map.matrix3 * lift).as_vec3());
        face
    }

    /// `None` for an id that no facet has, so that a faulty driver cannot cause a panic.
    #[inline]
    fn surface(&'a self, id: u32) -> Option<Surface<'a>> {
        let &(part, quad) = self.facets.sources.get(id as usize - 1)?;
        let placed = &self.scene.parts[part as usize];
        let lit = &self.parts[part as usize];
        let quad = &placed.mesh.quads()[quad as usize];
        let Material { color, finish, is_smooth, .. } = self.scene.palettes[placed.palette][quad.material];
        let color = in_light(color);
        let darkness = darkness(color);
        let whiteness = ((color.min_element() - 0.6) / 0.2).clamp(0.0, 1.0);
        let gloss = 1.0 - f32::from(finish.roughness) / 100.0;
        let edge = Vec3::splat(0.06 * darkness - 0.3 * whiteness) + (color + 0.1) * gloss * (1.0 - whiteness) * 0.6;
        let has_edges = edge != Vec3::ZERO && !is_smooth && !placed.is_piece && finish.glow == 0;
        Some(Surface {
            id,
            facet: &self.facets.list[id as usize - 1],
            placed,
            lit,
            face: if is_smooth { self.on_slope(placed, quad) } else { lit.faces[quad.face.index()] },
            is_smooth,
            occlusion: Occlusion::new(placed.grid, quad, !self.facets.glass().is_empty()),
            color,
            finish,
            darkness,
            edge: has_edges.then_some((quad.face.axis.index(), edge)),
        })
    }
}

impl<'a> Shader<'a> {
    /// The surface of the facet with this id at a point of the screen: where that is in its part, how open it is, and the
    /// colour of any mark on it.
    #[inline(always)]
    fn touch(&mut self, id: u32, x: f32, y: f32) -> Option<(&Surface<'a>, Vec3, f32, Option<Color>)> {
        if self.last.as_ref().is_none_or(|last| last.id != id) {
            self.last = self.lighting.surface(id);
        }
        let surface = self.last.as_mut()?;
        let point = surface.lit.from_screen.project_point3(Vec3::new(x, y, surface.facet.depth_at(x, y)));
        let open = surface.occlusion.openness(point);
        let open = if surface.is_smooth { 1.0 } else { open };
        Some((surface, point, open, surface.placed.mark_at(|| surface.occlusion.cell())))
    }

    /// The linear light from the facet with this id, at a point of the screen that is this `clear` of what is around it.
    #[inline]
    fn shade(&mut self, id: u32, x: f32, y: f32, clear: f32) -> Vec3 {
        let Lighting { light: Light { shadows, lamps, .. }, camera, .. } = self.lighting;
        let Some((surface, point, open, mark)) = self.touch(id, x, y) else { return Vec3::ZERO };
        let Surface { lit, face, color, finish, placed, .. } = surface;
        let color = mark.map_or(*color, in_light);
        let open = open * clear;
        let shadows = shadows.as_ref().filter(|_| face.sun > 0.0);
        let sun = shadows
            .map_or(0.0, |shadows| face.sun * shadows.sunlit(lit.to_sun.transform_point3(point) + face.clearance));
        let daylight = face.sky * open + sun * (0.4 + 0.6 * open);
        let light = lamps.as_ref().map_or(Vec3::splat(daylight), |lamps| {
            let point = lit.to_world.transform_point3(point);
            MOONLIGHT * daylight + lamps.iter().map(|lamp| lamp.on(point, face.normal)).sum::<Vec3>() * open
        });
        if mark.is_some() {
            return color * light;
        }
        let edge = surface.edge.map_or(Vec3::ZERO, |(axis, gain)| {
            let cell = surface.occlusion.cell();
            let within = point - Vec3::from(cell.map(|place| place as f32));
            let width = (EDGE_PIXELS / camera.framing.scale / placed.fineness.cell()) as f32;
            let is_taken = |step: [i32; 3]| placed.grid.get([0, 1, 2].map(|i| cell[i] + i64::from(step[i]))).is_some();
            gain * edginess(within, axis, width, is_taken)
        });
        // No shade of black can be seen, so the sides that are half lit get a sheen. The best-lit one stays exact.
        let turned = (face.sky + face.sun).min(1.0);
        let sheen = 0.19 * surface.darkness * turned * turned * (1.0 - turned);
        // Metal falls off faster from the light.
        let dulled = 1.0 - f32::from(finish.metal) / 100.0 * 0.45 * (1.0 - daylight).max(0.0);
        let glow = f32::from(finish.glow) / 100.0;
        (color * dulled + edge + sheen) * light * (1.0 - glow).max(0.0) + color * glow
    }

    /// The share of its colour that the facet shaded last gives off.
    fn glow(&self) -> f32 {
        self.last.as_ref().map_or(0.0, |last| f32::from(last.finish.glow.min(100)) / 100.0)
    }

    /// How much of the facet `opaque` the facet `glass` hides, from 0 to 1. An id of 0 means no facet.
    fn veiling(&self, glass: u32, opaque: u32, x: f32, y: f32) -> f32 {
        let Lighting { scene, facets, .. } = self.lighting;
        let depth = |id: u32| self.lighting.facet(id).map_or(f32::INFINITY, |facet| facet.depth_at(x, y));
        if depth(glass) >= depth(opaque) {
            return 0.0;
        }
        let (part, quad) = facets.sources[glass as usize - 1];
        let placed = &scene.parts[part as usize];
        f32::from(scene.palettes[placed.palette][placed.mesh.quads()[quad as usize].material].finish.opacity) / 100.0
    }
}

/// 1 for black, and 0 from about #454545.
fn darkness(color: Vec3) -> f32 {
    (1.0 - color.max_element() / 0.06).max(0.0)
}
