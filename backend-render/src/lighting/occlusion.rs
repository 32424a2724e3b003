//! Ambient occlusion from the cells around each face of a part.

use glam::Vec3;
use vxs_backend_mesh::Quad;
use vxs_ir::{Axis, Cell, Grid, GridReader};

/// The occlusion over one quad.
pub(super) struct Occlusion<'a> {
    reader: GridReader<'a>,
    quad: &'a Quad,
    has_glass: bool,
    /// The face that was last looked at, counted along the quad's axes, and its corners.
    place: [i32; 2],
    corners: [f32; 4],
}

impl<'a> Occlusion<'a> {
    #[inline]
    pub(super) fn new(grid: &'a Grid, quad: &'a Quad, has_glass: bool) -> Self {
        Self { reader: grid.reader(), quad, has_glass, place: [-1; 2], corners: [1.0; 4] }
    }

    /// The share of the sky that a point of the quad can see.
    #[inline]
    pub(super) fn openness(&mut self, point: Vec3) -> f32 {
        let Quad { min, size, face, .. } = *self.quad;
        let split = |along: f32, axis: usize| {
            let along = along - f32::from(min[axis]);
            let whole = (along as i32).min(i32::from(size[axis]) - 1).max(0);
            (whole, (along - whole as f32).clamp(0.0, 1.0))
        };
        let ((u, s), (v, t)) = match face.axis {
            Axis::X => (split(point.y, 1), split(point.z, 2)),
            Axis::Y => (split(point.z, 2), split(point.x, 0)),
            Axis::Z => (split(point.x, 0), split(point.y, 1)),
        };
        if self.place != [u, v] {
            self.place = [u, v];
            // A face inside the quad has only exposed faces around it, so only glass could occlude it.
            let [width, height] = face.axes_along().map(|axis| i32::from(size[axis]));
            let cell = self.cell();
            let is_within = !self.has_glass && 0 < u && u < width - 1 && 0 < v && v < height - 1;
            self.corners = if is_within { [1.0; 4] } else { face.openness(&mut self.reader, cell) };
        }
        let [a, b, c, d] = self.corners;
        let near = a + (b - a) * s;
        let far = c + (d - c) * s;
        near + (far - near) * t
    }

    /// The cell that the last point was on.
    #[inline]
    pub(super) fn cell(&self) -> Cell {
        let [x, y, z] = self.quad.min.map(i64::from);
        let [u, v] = self.place.map(i64::from);
        match self.quad.face.axis {
            Axis::X => [x, y + u, z + v],
            Axis::Y => [x + v, y, z + u],
            Axis::Z => [x + u, y + v, z],
        }
    }
}
