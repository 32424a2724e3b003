//! Quads as a camera sees them: what both rasterisers draw.

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use vxs_backend_mesh::{Face, Quad};

use crate::camera::Camera;
use crate::scene::Scene;

/// How far each quad is grown, in samples, so that no crack opens at a T-junction.
const OVERLAP: f64 = 1.0 / 48.0;
/// GPUs place vertices to this fraction of a sample. Rounding to it here lets the CPU agree with them.
const SUBSAMPLES: f64 = 256.0;

/// A parallelogram on the screen, in samples. Its layout is the shader's.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Facet {
    pub(crate) origin: [f32; 2],
    pub(crate) sides: [[f32; 2]; 2],
    /// How depth changes with x and with y.
    pub(crate) slope: [f32; 2],
    /// The depth at the origin.
    pub(crate) depth: f32,
    /// Its place in the list, plus one; 0 stands for the background.
    pub(crate) id: u32,
}

/// The quads that face a camera.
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
        self.depth + self.slope[1] * (y - self.origin[1]) + self.slope[0] * (x - self.origin[0])
    }
}

impl Facets {
    pub(crate) fn seen_by(camera: &Camera, scene: &Scene) -> Self {
        let mut facets = Self { list: Vec::new(), sources: Vec::new(), opaque_count: 0 };
        facets.add(camera, scene, false);
        facets.opaque_count = facets.list.len();
        if scene.palettes[0].iter().any(|(_, material)| material.is_see_through()) {
            facets.add(camera, scene, true);
        }
        facets
    }

    pub(crate) fn opaque(&self) -> &[Facet] {
        &self.list[..self.opaque_count]
    }

    pub(crate) fn glass(&self) -> &[Facet] {
        &self.list[self.opaque_count..]
    }

    fn add(&mut self, camera: &Camera, scene: &Scene, is_glass: bool) {
        // Later parts get a depth bias so that they win ties. It is above rounding error and far below a voxel.
        let bias_step = (5e-4 / scene.parts.len() as f64).min(2e-6);
        let overlap = OVERLAP / camera.samples_per_voxel;
        for (index, part) in scene.parts.iter().enumerate() {
            let mut to_screen = camera.to_screen * part.matrix;
            to_screen.translation.z -= bias_step * index as f64;
            let slopes = Face::ALL.map(|face| {
                let facing = face.normal_under(&part.matrix.matrix3).dot(camera.frame.z_axis);
                (facing > 1e-4).then(|| depth_slope(&to_screen, face))
            });
            for (number, quad) in part.mesh.quads().iter().enumerate() {
                if let Some(slope) = slopes[quad.face.index()]
                    && scene.palettes[part.palette][quad.material].is_see_through() == is_glass
                {
                    self.list.push(project(quad, &to_screen, slope, overlap, self.list.len() as u32 + 1));
                    self.sources.push((index as u32, number as u32));
                }
            }
        }
    }
}

fn depth_slope(to_screen: &DAffine3, face: Face) -> DVec2 {
    let [u, v] = face.axes_along().map(|axis| to_screen.matrix3.col(axis));
    let across = u.cross(v);
    -across.xy() / across.z
}

fn project(quad: &Quad, to_screen: &DAffine3, slope: DVec2, overlap: f64, id: u32) -> Facet {
    let snap = |point: DVec2| (point * SUBSAMPLES).round() / SUBSAMPLES;
    let along = quad.face.axes_along();
    let mut corner = DVec3::from_array(quad.min.map(f64::from));
    corner[quad.face.axis.index()] += f64::from(u8::from(quad.face.is_positive));
    along.iter().for_each(|&axis| corner[axis] -= overlap);
    let corner = to_screen.transform_point3(corner);
    let origin = snap(corner.xy());
    let side = |axis: usize| snap(to_screen.matrix3.col(axis).xy() * (f64::from(quad.size[axis]) + 2.0 * overlap));
    Facet {
        origin: origin.as_vec2().into(),
        sides: along.map(|axis| side(axis).as_vec2().into()),
        slope: slope.as_vec2().into(),
        depth: (corner.z + slope.dot(origin - corner.xy())) as f32,
        id,
    }
}
