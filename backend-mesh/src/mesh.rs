//! Meshes as lists of rectangles.

use rayon::prelude::*;
use vxs_ir::{Diagnostic, Fineness, Grid, MaterialId, Model, Palette, Side};

use crate::greedy;
use crate::quad::{Lean, Quad, QuadCount};

/// The exposed faces of one grid, merged into rectangles.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mesh {
    quads: Vec<Quad>,
    fineness: Fineness,
}

impl Mesh {
    /// Meshes one grid. A face is exposed if it looks into an empty cell, or a see-through one of another
    /// material.
    pub fn of_grid(grid: &Grid, palette: &Palette) -> Result<Self, Diagnostic> {
        Self::of_part(grid, palette, &see_through(palette), &QuadCount::of_model())
    }

    /// Meshes each part of a model, in the rig's order, as if every material were opaque.
    pub fn of_parts(model: &Model) -> Result<Vec<Self>, Diagnostic> {
        Self::of_each(model, &[])
    }

    /// Like [`Mesh::of_parts`], but with the faces that show through glass. `None` if the model has no glass.
    pub fn of_parts_behind_glass(model: &Model) -> Result<Option<Vec<Self>>, Diagnostic> {
        Some(see_through(model.palette()))
            .filter(|glass| !glass.is_empty())
            .map(|glass| Self::of_each(model, &glass))
            .transpose()
    }

    /// That of the cells that its quads are counted in.
    pub fn fineness(&self) -> Fineness {
        self.fineness
    }

    pub fn quads(&self) -> &[Quad] {
        &self.quads
    }

    pub fn triangle_count(&self) -> usize {
        2 * self.quads.len()
    }

    /// The number of unit faces that it covers.
    pub fn area(&self) -> u64 {
        self.quads.iter().map(|quad| quad.size.map(u64::from).iter().product::<u64>()).sum()
    }

    pub(crate) fn into_quads(self) -> Vec<Quad> {
        self.quads
    }

    fn of_each(model: &Model, see_through: &[MaterialId]) -> Result<Vec<Self>, Diagnostic> {
        let made = QuadCount::of_model();
        model.grids().par_iter().map(|grid| Self::of_part(grid, model.palette(), see_through, &made)).collect()
    }

    fn of_part(
        grid: &Grid,
        palette: &Palette,
        see_through: &[MaterialId],
        made: &QuadCount,
    ) -> Result<Self, Diagnostic> {
        let (grid, fineness) = grid.shown();
        Ok(Self { fineness, ..Self::within_budget(grid, see_through, made)?.smoothed(grid, palette, 1, made)? })
    }

    pub(crate) fn within_budget(grid: &Grid, see_through: &[MaterialId], made: &QuadCount) -> Result<Self, Diagnostic> {
        greedy::quads(grid, see_through, made).map(|quads| Self { quads, ..Self::default() })
    }

    /// With the quads of smooth materials cut up by their normals. Faces stay together if their leans are within a `step`.
    pub(crate) fn smoothed(
        mut self,
        grid: &Grid,
        palette: &Palette,
        step: i8,
        made: &QuadCount,
    ) -> Result<Self, Diagnostic> {
        if !palette.iter().any(|(_, material)| material.is_smooth) {
            return Ok(self);
        }
        let smooth: Vec<_> = self.quads.extract_if(.., |quad| palette[quad.material].is_smooth).collect();
        let area = |quad: &Quad| quad.extent().into_iter().product::<usize>();
        made.add(smooth.iter().map(area).sum::<usize>() - smooth.len())?;
        let faces = smooth.iter().flat_map(|quad| quad.faces());
        let sides: Vec<_> =
            faces.map(|face| Side::new(face.min.map(i64::from), face.face.normal().map(i64::from))).collect();
        let mut normals = grid.smooth_normals(&sides).into_iter();
        for quad in smooth {
            let leans: Vec<_> = normals.by_ref().take(area(&quad)).map(|normal| Lean::of(normal, quad.face)).collect();
            let rounded = |lean: &Lean| lean.0.map(|part| (f32::from(part) / f32::from(step)).round() as i8);
            quad.cut(
                &Vec::from_iter(leans.iter().map(rounded)),
                |_| [true; 2],
                |piece, _| {
                    let [u, v] = quad.face.axes_along().map(|axis| (piece.min[axis] - quad.min[axis]) as usize);
                    let [width, height] = piece.extent();
                    let lean = leans[u + width / 2 + quad.extent()[0] * (v + height / 2)];
                    self.quads.push(Quad { lean, ..piece });
                },
            );
        }
        Ok(self)
    }
}

pub(crate) fn see_through(palette: &Palette) -> Vec<MaterialId> {
    palette.iter().filter(|(_, material)| material.is_see_through()).map(|(id, _)| id).collect()
}
