//! The studio style: a path tracer on the CPU.
//!
//! Each pixel has four samples. A sample's ray finds its surfaces once, and then its paths gather the light on them.

mod dice;
mod focus;
mod gather;
mod lights;
mod march;
mod paths;
mod print;
mod sight;
mod smooth;
mod tree;
mod volume;

use glam::Vec3;
use vxs_ir::{Background, Diagnostic, Material};

use self::dice::Spray;
use self::focus::Focus;
use self::lights::Lights;
use self::march::Ray;
use self::tree::Tree;
use self::volume::Volume;
use crate::Shot;
use crate::bloom::Bloom;
use crate::camera::Camera;
use crate::picture::in_light;
use crate::scene::Scene;

/// How far off a surface a ray starts, in voxels.
const CLEARANCE: f32 = 4e-3;
const FAR: f32 = 1e7;
/// The most surfaces of glass that a ray goes through.
const MOST_PANES: usize = 16;
const BOUNCES: usize = 5;
/// The floor gives back this share of the light, however dark it is shown.
const FLOOR: f32 = 0.35;

/// A scene, ready for rays.
pub(crate) struct Set<'a> {
    scene: &'a Scene<'a>,
    volumes: Vec<Volume<'a>>,
    tree: Tree,
    bounds: [Vec3; 2],
    /// For each of the scene's palettes, each material's.
    looks: Vec<Vec<Look>>,
    lights: Lights,
    /// The ways that light leaves a matt surface which faces +z.
    scatter: Spray,
    /// The height of an endless floor.
    floor: Option<f32>,
    floor_look: Look,
    bounces: usize,
    /// The most for each sample.
    paths: u32,
    bloom: Option<Bloom>,
    is_bare: bool,
    focus: Option<Focus>,
    exposure: f32,
}

/// A material, as light meets it.
struct Look {
    color: Vec3,
    glow: Vec3,
    /// The share of light that goes through.
    passes: Vec3,
    opacity: f32,
    metal: f32,
    roughness: f32,
    is_smooth: bool,
}

/// Where a ray has come to.
#[derive(Clone, Copy)]
struct Surface<'a> {
    point: Vec3,
    /// The one that it is shaded by.
    normal: Vec3,
    /// That of the voxel's face.
    facing: Vec3,
    /// How far above it rays start, to clear the steps of a smooth slope.
    lift: f32,
    way: Vec3,
    look: &'a Look,
    is_floor: bool,
}

impl<'a> Set<'a> {
    /// The side of a window that is traced at once, in pixels.
    pub(crate) const WINDOW: usize = 256;

    pub(crate) fn new(scene: &'a Scene<'a>, camera: &Camera, shot: &Shot) -> Result<Self, Diagnostic> {
        let looks =
            scene.palettes.iter().map(|palette| palette.iter().map(|(_, material)| Look::of(material)).collect());
        let hue = match scene.background {
            Background::Color(color) => (in_light(color) + 0.01) / (in_light(color).max_element() + 0.01),
            Background::Transparent => Vec3::ONE,
        };
        let floor = if scene.parts.iter().any(|part| part.standing == crate::scene::Standing::Ground) {
            camera.framing.floor.min(-1.0)
        } else {
            camera.framing.floor
        };
        let volumes = Volume::all_of(scene)?;
        let bounds = volumes.iter().map(|volume| volume.bounds).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        // A large picture has more pixels to smooth the light over.
        let samples = shot.studio.samples.unwrap_or(if camera.side() < 768 { 32 } else { 16 });
        let halo = if shot.is_night { [0.35, 0.35, 0.2] } else { [0.25, 0.25, 0.15] };
        let mut set = Self {
            scene,
            tree: Tree::of(&volumes),
            volumes,
            bounds: bounds.unwrap_or_default(),
            looks: looks.collect(),
            lights: Lights::new(scene, camera, &shot.studio),
            // From below, a floor would hide the model.
            floor: (camera.frame.z_axis.y > -1e-9).then_some(floor as f32),
            scatter: Spray::new(Vec3::Z, 1.0),
            floor_look: Look {
                color: FLOOR * hue.midpoint(Vec3::ONE),
                ..Look::of(&Material::from(vxs_ir::Color([0; 3])))
            },
            bounces: BOUNCES,
            paths: u32::from(samples).div_ceil(4).max(1),
            bloom: Bloom::of(scene, camera, halo).filter(|_| !shot.studio.is_bare),
            is_bare: shot.studio.is_bare,
            focus: None,
            exposure: libm::exp2(shot.studio.exposure.clamp(-16.0, 16.0)) as f32,
        };
        set.focus = Focus::of(&set, camera, shot.studio.focus_blur);
        Ok(set)
    }

    /// Stops each ray at the first voxel that it meets, or else at the floor.
    fn trace(&self, rays: &mut [Ray]) {
        if let Some(floor) = self.floor {
            for ray in rays.iter_mut() {
                let reach = ((floor - ray.from.y) / ray.way.y).max(0.0);
                ray.is_on_floor = (ray.way.y < 0.0) & (reach < ray.reach);
                ray.reach = if ray.is_on_floor { reach } else { ray.reach };
            }
        }
        self.tree.visit(rays, &mut |index, rays, near| {
            let volume = &self.volumes[index];
            let looks = self.looks_of(volume);
            march::cross((index, volume), rays, near, |material| looks[material.0 as usize].opacity < 1.0);
        });
    }

    /// Whether a ray from the floor is sure to meet nothing. Most are, and need not be traced.
    #[inline]
    fn is_clear(&self, from: Vec3, way: Vec3) -> bool {
        let [low, high] = self.bounds.map(|corner| (corner - from) * way.recip());
        low.min(high).max_element().max(0.0) > low.max(high).min_element()
    }

    fn looks_of(&self, volume: &Volume) -> &[Look] {
        &self.looks[self.scene.parts[volume.parts[0]].palette]
    }

    #[inline]
    fn surface(&self, ray: &Ray) -> Option<Surface<'_>> {
        let point = ray.end();
        let way = ray.way;
        let Some(hit) = ray.hit else {
            let floor = self.floor.filter(|_| ray.is_on_floor)?;
            return Some(Surface {
                point: point.with_y(floor),
                normal: Vec3::Y,
                facing: Vec3::Y,
                lift: 0.0,
                way,
                look: &self.floor_look,
                is_floor: true,
            });
        };
        let volume = &self.volumes[hit.volume as usize];
        let facing = volume.normals[usize::from(hit.face)];
        let (normal, lift) = volume.slopes.get(&(hit.cell, hit.face)).copied().unwrap_or((facing, 0.0));
        let look = &self.looks_of(volume)[hit.material.0 as usize];
        Some(Surface { point, normal, facing, lift, way, look, is_floor: false })
    }
}

impl Look {
    fn of(material: &Material) -> Self {
        let finish = material.finish;
        let color = in_light(material.color);
        let [opacity, metal, roughness] =
            [finish.opacity, finish.metal, finish.roughness].map(|percent| f32::from(percent) / 100.0);
        let tint = Vec3::ONE.lerp(color / color.max_element().max(0.01), (1.5 * opacity).min(0.8));
        let roughness = if opacity < 1.0 && finish.glow == 0 { roughness.min(0.2) } else { roughness };
        let is_smooth = material.is_smooth;
        Self {
            color,
            glow: material.emission().into(),
            passes: tint * (1.0 - opacity),
            opacity,
            metal,
            roughness,
            is_smooth,
        }
    }
}

impl Surface<'_> {
    fn onward(&self, reach: f32) -> Ray {
        Ray::new(self.point - self.facing * CLEARANCE, self.way, reach)
    }
}

#[cfg(test)]
mod tests;
