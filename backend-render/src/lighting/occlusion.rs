//! Ambient occlusion from the cells around each face of a part.

use glam::Vec3;
use vxs_backend_mesh::{Face, Quad};
use vxs_ir::{Cell, Grid, GridReader};

#[derive(Default)]
pub(super) struct Occlusion<'a> {
    reader: Option<(u32, GridReader<'a>)>,
    /// The last face looked at, and its corners.
    last: Option<((u32, Cell, Face), [f32; 4])>,
}

impl<'a> Occlusion<'a> {
    /// The cell that a point of a quad is on, and the share of the sky that the point can see.
    #[inline]
    pub(super) fn openness(&mut self, part: u32, grid: &'a Grid, quad: &Quad, point: Vec3) -> (Cell, f32) {
        let mut cell = quad.min.map(i64::from);
        let [s, t] = quad.face.axes_along().map(|axis| {
            let along = point[axis] - f32::from(quad.min[axis]);
            let whole = (along as i32).clamp(0, i32::from(quad.size[axis]) - 1);
            cell[axis] += i64::from(whole);
            (along - whole as f32).clamp(0.0, 1.0)
        });
        let key = (part, cell, quad.face);
        let [a, b, c, d] = match self.last {
            Some((last, corners)) if last == key => corners,
            _ => {
                self.reader.take_if(|(last_part, _)| *last_part != part);
                let (_, reader) = self.reader.get_or_insert_with(|| (part, grid.reader()));
                self.last.insert((key, quad.face.openness(reader, cell))).1
            }
        };
        let (near, far) = (a + (b - a) * s, c + (d - c) * s);
        (cell, near + (far - near) * t)
    }
}
