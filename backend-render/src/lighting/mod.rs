//! From the facet at each sample to pixels: a sun that casts shadows, light from the sky, and dimmer creases.
//!
//! The sun moves with the eye, and the exposure is set so that the best-lit side of a cell shows exactly its
//! authored colour.

mod night;
mod occlusion;
mod shadow;

use glam::{Affine3A, DVec3, Vec3};
use vxs_backend_mesh::Face;
use vxs_ir::{Cell, Color, Finish, Material};

use self::night::{Lamp, MOONLIGHT};
use self::occlusion::Occlusion;
use self::shadow::ShadowMap;
use crate::camera::Camera;
use crate::facet::{Facet, Facets};
use crate::scene::{Placed, Scene, part_color};

/// The direction to the sun, in the eye's frame: left, up and behind the viewer.
const SUN: DVec3 = DVec3::new(-0.42, 0.58, 0.70);
const SUN_STRENGTH: f64 = 0.72;
/// The sky light on a vertical face, and how much more or less reaches one that looks up or down.
const SKY: f64 = 0.40;
const SKY_TILT: f64 = 0.06;

/// The colour of cells that a lint has flagged.
pub(crate) const FAULT: Color = Color([255, 0, 220]);

/// The light in one picture.
pub(crate) struct Lighting<'a> {
    scene: &'a Scene<'a>,
    facets: &'a Facets,
    parts: Vec<LitPart>,
    shadows: ShadowMap,
    /// `None` by day.
    lamps: Option<Vec<Lamp>>,
    /// Samples along each side of the screen.
    side: f32,
    /// The linear light that each sRGB byte stands for.
    linear: [f32; 256],
}

struct LitPart {
    from_screen: Affine3A,
    to_sun: Affine3A,
    to_world: Affine3A,
    /// By [`Face::index`].
    faces: [LitFace; 6],
}

struct LitFace {
    sky: f32,
    sun: f32,
    normal: Vec3,
    /// Lifts a point off the face in the shadow map's frame, so that the face does not shade itself.
    clearance: Vec3,
}

/// Shades samples one after another, remembering what neighbours have in common.
pub(crate) struct Shader<'a> {
    lighting: &'a Lighting<'a>,
    last: Option<Surface<'a>>,
}

/// What all the samples of one facet have in common.
struct Surface<'a> {
    id: u32,
    facet: &'a Facet,
    placed: &'a Placed<'a>,
    lit: &'a LitPart,
    face: &'a LitFace,
    occlusion: Occlusion<'a>,
    color: Vec3,
    finish: Finish,
    is_plain: bool,
}

impl<'a> Lighting<'a> {
    pub(crate) fn new(scene: &'a Scene<'a>, camera: &Camera, facets: &'a Facets) -> Self {
        let sun = camera.frame * SUN.normalize();
        let shadows = ShadowMap::new(scene, sun, camera.size);
        let light = |normal: DVec3| (SKY + SKY_TILT * normal.y, SUN_STRENGTH * normal.dot(sun).max(0.0));
        let seen = Face::ALL
            .map(|face| face.normal_under(&glam::DMat3::IDENTITY))
            .into_iter()
            .filter(|normal| normal.dot(camera.frame.z_axis) > 0.1);
        let exposure = seen.map(light).map(|(sky, sun)| sky + sun).fold(SKY, f64::max).recip();
        let parts = scene.parts.iter().map(|part| LitPart {
            from_screen: (camera.to_screen * part.matrix).inverse().as_affine3a(),
            to_sun: (shadows.camera.to_screen * part.matrix).as_affine3a(),
            to_world: part.matrix.as_affine3a(),
            faces: Face::ALL.map(|face| {
                let normal = face.normal_under(&part.matrix.matrix3);
                let (sky, sun) = light(normal);
                LitFace {
                    sky: (sky * exposure) as f32,
                    sun: (sun * exposure) as f32,
                    normal: normal.as_vec3(),
                    clearance: shadows.clearance(normal),
                }
            }),
        });
        let linear: [f32; 256] = std::array::from_fn(|byte| Color([byte as u8; 3]).linear()[0]);
        Self {
            scene,
            facets,
            parts: parts.collect(),
            linear,
            shadows,
            lamps: scene.lamps.as_deref().map(Lamp::among),
            side: camera.size as f32,
        }
    }

    pub(crate) fn shader(&'a self) -> Shader<'a> {
        Shader { lighting: self, last: None }
    }

    /// `None` for an id that no facet has, so that a faulty driver cannot cause a panic.
    #[inline]
    fn surface(&'a self, id: u32) -> Option<Surface<'a>> {
        let &(part, quad) = self.facets.sources.get(id as usize - 1)?;
        let (placed, lit) = (&self.scene.parts[part as usize], &self.parts[part as usize]);
        let quad = &placed.mesh.quads()[quad as usize];
        let Material { color, finish, .. } = self.scene.palettes[placed.palette][quad.material];
        Some(Surface {
            id,
            facet: &self.facets.list[id as usize - 1],
            placed,
            lit,
            face: &lit.faces[quad.face.index()],
            occlusion: Occlusion::new(placed.grid, quad, !self.facets.glass().is_empty()),
            color: in_light(&self.linear, color),
            finish,
            is_plain: finish == Finish::default(),
        })
    }
}

impl Placed<'_> {
    /// The colour that an overlay gives a cell in place of its own.
    #[inline]
    fn mark_at(&self, cell: impl Fn() -> Cell) -> Option<Color> {
        let is_flagged = self.flagged.iter().any(|cells| cells.get(cell()).is_some());
        let chunk = || self.chunks?.get(cell()).map(|chunk| part_color(chunk.0 as usize));
        is_flagged.then_some(FAULT).or(self.tint).or_else(chunk)
    }
}

fn in_light(linear: &[f32; 256], color: Color) -> Vec3 {
    Vec3::from(color.0.map(|byte| linear[usize::from(byte)]))
}

impl Shader<'_> {
    /// The linear light from the facet with this id, at a point of the screen.
    #[inline]
    pub(crate) fn shade(&mut self, id: u32, x: f32, y: f32) -> Vec3 {
        let Lighting { shadows, lamps, side, linear, .. } = self.lighting;
        if self.last.as_ref().is_none_or(|last| last.id != id) {
            self.last = self.lighting.surface(id);
        }
        let Some(Surface { facet, placed, lit, face, occlusion, color, finish, is_plain, .. }) = &mut self.last else {
            return Vec3::ZERO;
        };
        let point = lit.from_screen.transform_point3(Vec3::new(x, y, facet.depth_at(x, y)));
        let (mut color, mut finish, mut is_plain, open) = (*color, *finish, *is_plain, occlusion.openness(point));
        if let Some(mark) = placed.mark_at(|| occlusion.cell()) {
            (color, finish, is_plain) = (in_light(linear, mark), Finish::default(), true);
        }
        let sun = if face.sun > 0.0 {
            face.sun * shadows.sunlit(lit.to_sun.transform_point3(point) + face.clearance)
        } else {
            0.0
        };
        let daylight = face.sky * open + sun * (0.4 + 0.6 * open);
        let light = lamps.as_ref().map_or(Vec3::splat(daylight), |lamps| {
            let point = lit.to_world.transform_point3(point);
            MOONLIGHT * daylight + lamps.iter().map(|lamp| lamp.on(point, face.normal)).sum::<Vec3>() * open
        });
        if is_plain {
            return color * light;
        }
        let sweep = (x + 1.7 * y) / side + 0.37 * face.normal.dot(Vec3::new(1.0, 0.3, -0.6));
        polished(color, light, finish, sweep).lerp(color, f32::from(finish.glow) / 100.0)
    }

    /// How much of the facet `opaque` the facet `glass` hides, from 0 to 1. An id of 0 means no facet.
    pub(crate) fn veiling(&self, glass: u32, opaque: u32, x: f32, y: f32) -> f32 {
        let Lighting { scene, facets, .. } = self.lighting;
        let depth = |id: u32| {
            facets.list.get((id as usize).wrapping_sub(1)).map_or(f32::INFINITY, |facet| facet.depth_at(x, y))
        };
        if depth(glass) >= depth(opaque) {
            return 0.0;
        }
        let (part, quad) = facets.sources[glass as usize - 1];
        let placed = &scene.parts[part as usize];
        f32::from(scene.palettes[placed.palette][placed.mesh.quads()[quad as usize].material].finish.opacity) / 100.0
    }
}

/// The light from a smooth or metal surface. A flat face would mirror one even tone into an orthographic camera, so
/// bright and dark bands are swept across it, as the surroundings would be.
fn polished(color: Vec3, light: Vec3, finish: Finish, sweep: f32) -> Vec3 {
    let (metal, gloss) = (f32::from(finish.metal) / 100.0, 1.0 - f32::from(finish.roughness) / 100.0);
    let ramp = 2.0 * (3.1 * sweep - (3.1 * sweep).floor() - 0.5).abs();
    let band = ramp * ramp * (3.0 - 2.0 * ramp);
    let mirrored = color * light * (0.7 + (0.25 + 0.9 * gloss) * (band - 0.4));
    let glint = light * gloss * gloss * band * band * band * 0.3;
    (color * light).lerp(mirrored, metal) + glint * Vec3::ONE.lerp(color, 0.6 * metal)
}
