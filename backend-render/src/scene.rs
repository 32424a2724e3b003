//! What a picture shows.

use vxs_backend_mesh::Mesh;
use vxs_ir::{Background, DAffine3, Grid, Model, Palette};

/// Meshed parts, each in its place. Where the faces of two coincide, the later part shows.
pub struct Scene<'a> {
    pub(crate) parts: Vec<Placed<'a>>,
    pub(crate) palette: &'a Palette,
    pub(crate) background: Background,
}

pub(crate) struct Placed<'a> {
    pub(crate) mesh: &'a Mesh,
    pub(crate) grid: &'a Grid,
    pub(crate) matrix: DAffine3,
}

impl<'a> Scene<'a> {
    /// The whole model, given a mesh and a matrix for each part.
    pub fn posed(model: &'a Model, meshes: &'a [Mesh], pose: &[DAffine3]) -> Self {
        let parts = model.grids().iter().zip(meshes).zip(pose);
        Self::new(model, parts.map(|((grid, mesh), &matrix)| Placed { mesh, grid, matrix }).collect())
    }

    /// One part by itself, unposed.
    pub fn part(model: &'a Model, part: usize, mesh: &'a Mesh) -> Self {
        Self::new(model, vec![Placed { mesh, grid: &model.grids()[part], matrix: DAffine3::IDENTITY }])
    }

    fn new(model: &'a Model, parts: Vec<Placed<'a>>) -> Self {
        Self { parts, palette: model.palette(), background: model.background() }
    }
}
