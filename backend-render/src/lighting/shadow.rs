//! The shadow map: the depth of the scene as seen from the sun.

use glam::{DAffine3, DMat3, DVec3, Vec3};

use crate::camera::Camera;
use crate::facet::Facets;
use crate::framing::Framing;
use crate::raster::cpu;
use crate::scene::{Scene, Standing};

/// How far a point is lifted off its face, in texels: past the reach of the filter.
const CLEARANCE: f64 = 1.8;

pub(super) struct ShadowMap {
    pub(super) to_map: DAffine3,
    texels_per_voxel: f64,
    size: usize,
    depths: Vec<f32>,
}

impl ShadowMap {
    /// The map for a screen with this many samples to a side.
    pub(super) fn new(scene: &Scene, sun: DVec3, screen_size: usize) -> Self {
        let (right, up) = sun.any_orthonormal_pair();
        let size = (screen_size * 3 / 4).clamp(64, 4096);
        let frame = DMat3::from_cols(right, up, sun);
        let camera = Camera::new(scene, frame, 1, Framing::for_shadows(scene, frame, size));
        let depths = cpu::nearest_depths(Facets::seen_by(&camera, scene, Standing::Shown).opaque(), [size; 2]);
        Self {
            to_map: DAffine3::from_mat4(camera.to_screen),
            texels_per_voxel: camera.samples_per_voxel(),
            size,
            depths,
        }
    }

    pub(super) fn clearance(&self, normal: DVec3) -> Vec3 {
        (self.to_map.matrix3 * normal * CLEARANCE / self.texels_per_voxel).as_vec3()
    }

    /// How much sun reaches a point of the map's frame, from 0 to 1, smoothed over 3×3 texels.
    #[inline]
    pub(super) fn sunlit(&self, point: Vec3) -> f32 {
        let size = self.size;
        let [x, y] = [point.x, point.y].map(|along| (along as i32).clamp(1, size as i32 - 2) as usize);
        let [across, down] = [point.x - x as f32, point.y - y as f32].map(|share| {
            let before = 0.5 * (1.0 - share) * (1.0 - share);
            let after = 0.5 * share * share;
            [before, 1.0 - before - after, after]
        });
        let mut shaded = 0.0;
        for (row, weight) in (y - 1..).zip(down) {
            let depths = &self.depths[row * size + x - 1..][..3];
            let blocked = |i: usize| if depths[i] < point.z { across[i] } else { 0.0 };
            shaded += weight * (blocked(0) + blocked(1) + blocked(2));
        }
        1.0 - shaded
    }
}
