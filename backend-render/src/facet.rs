//! Quads as a camera sees them: what both rasterisers draw.

use glam::{DMat4, DVec2, DVec3, Vec3Swizzles};
use vxs_backend_mesh::{Face, Quad};

use crate::camera::Camera;
use crate::lens::NEAREST;
use crate::scene::{Scene, Standing};

/// How far each quad is grown, in samples, so that no crack opens at a T-junction.
const OVERLAP: f64 = 1.0 / 48.0;
/// GPUs place vertices to this fraction of a sample. Rounding to it here lets the CPU agree with them.
const SUBSAMPLES: f64 = 256.0;
/// A sum with this has no bits left for anything finer, so adding it and taking it away rounds.
const ROUNDER: f64 = 1.5 / f64::EPSILON / SUBSAMPLES;

/// A convex shape on the screen, in samples. Its layout is the shader's.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Facet {
    /// Clockwise.
    pub(crate) corners: [[f32; 2]; 4],
    /// How depth changes with x and with y.
    pub(crate) slope: [f32; 2],
    /// The depth at the first corner.
    pub(crate) depth: f32,
    /// Its place in the list, plus one; 0 stands for the background.
    pub(crate) id: u32,
}

pub(crate) struct Facets {
    /// The opaque ones, and then those of glass.
    pub(crate) list: Vec<Facet>,
    opaque_count: usize,
    /// For each facet, its part in the scene and its quad in that part's mesh.
    pub(crate) sources: Vec<(u32, u32)>,
}

impl Facet {
    #[inline]
    pub(crate) fn depth_at(&self, x: f32, y: f32) -> f32 {
        self.depth + self.slope[1] * (y - self.corners[0][1]) + self.slope[0] * (x - self.corners[0][0])
    }
}

impl Facets {
    pub(crate) fn seen_by(camera: &Camera, scene: &Scene, least: Standing) -> Self {
        let mut facets = Self { list: Vec::new(), sources: Vec::new(), opaque_count: 0 };
        facets.add(camera, scene, least, false);
        facets.opaque_count = facets.list.len();
        if scene.palettes[0].iter().any(|(_, material)| material.is_see_through()) {
            facets.add(camera, scene, least, true);
        }
        facets
    }

    pub(crate) fn opaque(&self) -> &[Facet] {
        &self.list[..self.opaque_count]
    }

    pub(crate) fn glass(&self) -> &[Facet] {
        &self.list[self.opaque_count..]
    }

    fn add(&mut self, camera: &Camera, scene: &Scene, least: Standing, is_glass: bool) {
        // Later parts get a depth bias so that they win ties. It is above rounding error and far below a voxel.
        let bias_step = (5e-4 / scene.parts.len() as f64).min(2e-6);
        let screen = DVec2::from(camera.screen().map(|side| side as f64));
        let converges = camera.framing.lens.convergence > 0.0;
        for (index, part) in scene.parts.iter().enumerate().filter(|(_, part)| part.standing >= least) {
            let to_screen = DMat4::from_translation(DVec3::NEG_Z * bias_step * index as f64)
                * camera.to_screen
                * DMat4::from(part.matrix);
            let overlap = DVec3::from(
                [0, 1, 2].map(|axis| OVERLAP / camera.samples_per_voxel() / part.matrix.matrix3.col(axis).length()),
            );
            let is_mirrored = part.matrix.matrix3.determinant() < 0.0;
            let may_show =
                Face::ALL.map(|face| converges || face.normal_under(&(camera.to_eye * part.matrix).matrix3).z > 1e-4);
            for (number, quad) in part.mesh.quads().iter().enumerate() {
                if may_show[quad.face.index()]
                    && scene.palettes[part.palette][quad.material].is_see_through() == is_glass
                    && let Some(facet) = project(quad, (&to_screen, is_mirrored), overlap, screen)
                {
                    self.list.push(Facet { id: self.list.len() as u32 + 1, ..facet });
                    self.sources.push((index as u32, number as u32));
                }
            }
        }
    }
}

/// `None` if it faces away, or is off the screen.
#[inline]
fn project(quad: &Quad, (to_screen, is_mirrored): (&DMat4, bool), overlap: DVec3, screen: DVec2) -> Option<Facet> {
    let along = quad.face.axes_along();
    let mut first = DVec3::from_array(quad.min.map(f64::from));
    first[quad.face.axis.index()] += f64::from(u8::from(quad.face.is_positive));
    along.iter().for_each(|&axis| first[axis] -= overlap[axis]);
    let [u, v] = along.map(|axis| to_screen.col(axis) * (f64::from(quad.size[axis]) + 2.0 * overlap[axis]));
    let first = *to_screen * first.extend(1.0);
    let [u, v] = if quad.face.is_positive == is_mirrored { [u, v] } else { [v, u] };
    let corners = [first, first + u, first + u + v, first + v];
    if corners.iter().any(|corner| corner.w < NEAREST) {
        return None;
    }
    let [a, b, c, d] = corners.map(|corner| corner.truncate() * corner.w.recip());
    let across = (b - a).cross(d - a);
    let [low, high] = [a.min(b).min(c.min(d)).xy(), a.max(b).max(c.max(d)).xy()];
    if across.z <= 1e-6 || high.min_element() < 0.0 || low.cmpgt(screen).any() {
        return None;
    }
    let snap = |corner: DVec3| corner.xy() + ROUNDER - ROUNDER;
    let slope = -across.xy() / across.z;
    Some(Facet {
        corners: [a, b, c, d].map(|corner| snap(corner).as_vec2().into()),
        slope: slope.as_vec2().into(),
        depth: (a.z + slope.dot(snap(a) - a.xy())) as f32,
        id: 0,
    })
}

/// The id of the nearest opaque facet at each sample, and of the nearest glass if there is any.
pub(crate) struct Seen {
    pub(crate) ids: Vec<u32>,
    pub(crate) glass: Option<Vec<u32>>,
}
