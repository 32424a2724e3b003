//! The triangles of one part that have one look.

use std::io::{self, Write};
use std::sync::Arc;

use bytemuck::Pod;
use glam::Vec3;
use vxs_ir::{DAffine3, Fineness, PartId};

use crate::glb::stream;
use crate::{Face, Lean, Quad};

/// It lists its vertices and indices. In the commonest case it has only quads, from which those follow.
#[derive(Default)]
pub(super) struct Batch {
    /// The index of its shell.
    pub(super) shell: usize,
    pub(super) part: PartId,
    pub(super) chunk: Option<usize>,
    pub(super) look: usize,
    /// That of the cells that its vertices are counted in.
    pub(super) fineness: Fineness,
    pub(super) vertices: Vec<Vertex>,
    pub(super) indices: Vec<u32>,
    /// Each shows one swatch of the texture.
    pub(super) quads: Vec<Quad>,
    /// By material, the coordinates of that swatch.
    pub(super) swatches: Arc<[[f32; 2]]>,
}

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub(super) position: [i16; 3],
    pub(super) face: Face,
    pub(super) lean: Lean,
    /// Texture coordinates and a zero, or else linear colour.
    pub(super) paint: [f32; 3],
}

impl Batch {
    pub(super) fn vertex_count(&self) -> usize {
        self.vertices.len() + 4 * self.quads.len()
    }

    pub(super) fn triangle_count(&self) -> usize {
        self.indices.len() / 3 + 2 * self.quads.len()
    }

    /// The box around its vertices under a matrix.
    pub(super) fn bounds(&self, matrix: &DAffine3) -> [Vec3; 2] {
        let listed = self.vertices.iter().map(|vertex| vertex.position);
        let placed = |points: &mut dyn Iterator<Item = [i16; 3]>| {
            points
                .map(|point| place(point, matrix))
                .fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[low, high], point| [low.min(point), high.max(point)])
        };
        if matrix.matrix3.to_cols_array().iter().filter(|&&part| part != 0.0).count() > 3 {
            return placed(&mut listed.chain(self.quads.iter().flat_map(Quad::corners)));
        }
        // A matrix that keeps the axes takes the box to the box.
        let mut low = [i16::MAX; 3];
        let mut high = [i16::MIN; 3];
        let mut include = |first: [i16; 3], last: [i16; 3]| {
            (low, high) = ([0, 1, 2].map(|i| low[i].min(first[i])), [0, 1, 2].map(|i| high[i].max(last[i])));
        };
        listed.for_each(|point| include(point, point));
        self.quads.iter().map(Quad::corners).for_each(|[first, _, last, _]| include(first, last));
        placed(&mut [low, high].into_iter())
    }

    #[inline]
    pub(super) fn write_vertices<Data: Pod>(
        &self,
        out: &mut dyn Write,
        data: impl Fn(&Vertex) -> Data,
    ) -> io::Result<()>
    where
        [Data; 4]: Pod,
    {
        stream(out, &self.vertices, |_, vertex| data(vertex))?;
        stream(out, &self.quads, |_, quad| {
            let [u, v] = self.swatches.get(quad.material.0 as usize).copied().unwrap_or_default();
            let [a, b, c, d] = quad.corners();
            let of = |position| data(&Vertex { position, face: quad.face, lean: quad.lean, paint: [u, v, 0.0] });
            [of(a), of(b), of(c), of(d)]
        })
    }

    #[inline]
    pub(super) fn write_indices<Data: Pod>(&self, out: &mut dyn Write, data: impl Fn(u32) -> Data) -> io::Result<()>
    where
        [Data; 6]: Pod,
    {
        stream(out, &self.indices, |_, &index| data(index))?;
        stream(out, &self.quads, |index, _| [0, 1, 2, 0, 2, 3].map(|corner| data(4 * index as u32 + corner)))
    }
}

impl Vertex {
    pub(super) fn placed(&self, matrix: &DAffine3) -> [[f32; 3]; 2] {
        [place(self.position, matrix), (self.lean.normal_under(self.face, &matrix.matrix3) + 0.0).as_vec3()]
            .map(Into::into)
    }
}

#[inline(always)]
pub(super) fn place([x, y, z]: [i16; 3], matrix: &DAffine3) -> Vec3 {
    (matrix.transform_point3(glam::DVec3::new(x.into(), y.into(), z.into())) + 0.0).as_vec3()
}
