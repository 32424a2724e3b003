//! Meshes as lists of rectangles.

use std::sync::atomic::AtomicUsize;

use rayon::prelude::*;
use vxs_ir::{Axis, Diagnostic, Grid, MaterialId, Model, Palette, limits};

use crate::greedy::{self, TooManyQuads};

/// Quads in a model at most, over all its parts.
pub const MOST_QUADS: usize = 8_000_000;

/// The exposed faces of one grid, merged into rectangles.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mesh {
    quads: Vec<Quad>,
}

/// One side of a flat box of cells that share a material.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quad {
    /// The lowest of the cells.
    pub min: [u16; 3],
    /// The number of cells on each axis, which is 1 along the face's.
    pub size: [u16; 3],
    /// The side.
    pub face: Face,
    /// What the cells are made of.
    pub material: MaterialId,
}

/// One of the six sides of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Face {
    /// The axis that it lies across.
    pub axis: Axis,
    /// Whether it looks along +axis.
    pub is_positive: bool,
}

impl Mesh {
    /// Meshes one grid. A face is exposed if it looks into an empty cell, or a see-through one of another
    /// material.
    pub fn of_grid(grid: &Grid, palette: &Palette) -> Result<Self, Diagnostic> {
        Self::within_budget(grid, &see_through(palette), &AtomicUsize::new(0))
    }

    /// Meshes each part of a model, in the rig's order.
    pub fn of_parts(model: &Model) -> Result<Vec<Self>, Diagnostic> {
        let (see_through, made) = (see_through(model.palette()), AtomicUsize::new(0));
        model.grids().par_iter().map(|grid| Self::within_budget(grid, &see_through, &made)).collect()
    }

    /// Its rectangles.
    pub fn quads(&self) -> &[Quad] {
        &self.quads
    }

    /// The number of triangles: two for each quad.
    pub fn triangle_count(&self) -> usize {
        2 * self.quads.len()
    }

    /// The number of unit faces that it covers.
    pub fn area(&self) -> u64 {
        self.quads.iter().map(|quad| quad.size.map(u64::from).iter().product::<u64>()).sum()
    }

    fn within_budget(grid: &Grid, see_through: &[MaterialId], made: &AtomicUsize) -> Result<Self, Diagnostic> {
        greedy::quads(grid, see_through, made).map(|quads| Self { quads }).map_err(|TooManyQuads| {
            limits::exceeded("the surface is too intricate", format!("{} quads", limits::grouped(MOST_QUADS as u64)))
                .with_hint("flat areas of one colour merge into one quad; speckles and curves do not")
        })
    }
}

impl Quad {
    /// Its corners, counter-clockwise as seen from outside.
    pub fn corners(&self) -> [[u16; 3]; 4] {
        let across = self.face.axis.index();
        let (next, last) = ((across + 1) % 3, (across + 2) % 3);
        let (u, v) = if self.face.is_positive { (next, last) } else { (last, next) };
        [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(along_u, along_v)| {
            let mut corner = self.min;
            corner[across] += u16::from(self.face.is_positive);
            corner[u] += along_u * self.size[u];
            corner[v] += along_v * self.size[v];
            corner
        })
    }
}

impl Face {
    /// The six sides, in the order of [`Face::index`].
    pub const ALL: [Self; 6] = {
        const fn face(axis: Axis, is_positive: bool) -> Face {
            Face { axis, is_positive }
        }
        use Axis::{X, Y, Z};
        [face(X, false), face(X, true), face(Y, false), face(Y, true), face(Z, false), face(Z, true)]
    };

    /// A number from 0 to 5.
    pub fn index(self) -> usize {
        2 * self.axis.index() + usize::from(self.is_positive)
    }

    /// The unit vector that points out of the cell.
    pub fn normal(self) -> [i8; 3] {
        let mut normal = [0; 3];
        normal[self.axis.index()] = if self.is_positive { 1 } else { -1 };
        normal
    }
}

fn see_through(palette: &Palette) -> Vec<MaterialId> {
    palette.iter().filter(|(_, material)| material.is_see_through()).map(|(id, _)| id).collect()
}
