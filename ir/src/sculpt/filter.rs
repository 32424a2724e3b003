//! Choosing cells by what is there and around them.

use std::sync::Arc;

use glam::DVec3;

use super::change::Site;
use crate::geometry::Seed;
use crate::voxel::{ALL, Bend, Exhausted, Grid, MEMBER, MaterialId, Paint, Reach, Surroundings, Walker};

/// A test of a cell, against the part's voxels before the operation.
///
/// For an operation that writes only empty cells, each test is of the voxels beside the cell instead.
#[derive(Clone, Debug, PartialEq)]
pub enum Filter {
    /// Voxels from the first to the last of these layers, where 1 is the surface.
    Depth([u32; 2]),
    /// Voxels with an empty cell on this side, in the statement's coordinates.
    Facing(DVec3),
    /// Voxels where the overall form has an edge or a crease.
    Bent(Bend),
    /// Voxels of one of these materials.
    Made(Arc<[MaterialId]>),
    /// About this share of all cells, in patches of about this size.
    Patches {
        seed: Seed,
        /// The share of cells, from 0 to 1.
        share: f64,
        /// The size of a patch, in cells.
        size: f64,
    },
    Not(Arc<Filter>),
    Both(Arc<[Filter; 2]>),
    Either(Arc<[Filter; 2]>),
}

impl Filter {
    /// The number of tests in it.
    pub fn weight(&self) -> usize {
        1 + match self {
            Self::Not(inner) => inner.weight(),
            Self::Both(pair) | Self::Either(pair) => pair.iter().map(Self::weight).sum(),
            _ => 0,
        }
    }

    pub(super) fn tests_materials(&self) -> bool {
        match self {
            Self::Not(inner) => inner.tests_materials(),
            Self::Both(pair) | Self::Either(pair) => pair.iter().any(Self::tests_materials),
            _ => matches!(self, Self::Made(_)),
        }
    }

    /// The members of `cells` that pass. With `is_beside`, the voxels beside each cell are tested instead.
    pub(crate) fn select(&self, cells: &Grid, is_beside: bool, site: &Site) -> Result<Grid, Exhausted> {
        let grid = site.grid;
        let meter = &site.meter;
        let nearby = |layers: u32| {
            cells.bounds().map_or(Ok(Grid::default()), |bounds| grid.cropped(&bounds.grown(layers.into()), meter))
        };
        match self {
            &Self::Depth([first, last]) if is_beside => {
                let mut grown = nearby(last.min(crate::base::limits::LAYERS))?;
                let mut left = cells.outside(&grown, meter)?;
                for layer in 1..=last.min(crate::base::limits::LAYERS) {
                    grown = grown.dilated(Reach::Faces, meter)?;
                    if layer < first {
                        left = left.outside(&grown, meter)?;
                    }
                }
                left.within(&grown, meter)
            }
            &Self::Depth([first, last]) => {
                let is_open = last > crate::base::limits::LAYERS;
                let from_first = nearby(if is_open { first } else { last })?.eroded(
                    first.saturating_sub(1),
                    |_| Reach::Faces,
                    meter,
                )?;
                let deep_enough = cells.within(&from_first, meter)?;
                if is_open {
                    return Ok(deep_enough);
                }
                deep_enough.outside(
                    &from_first.eroded((last + 1).saturating_sub(first.max(1)), |_| Reach::Faces, meter)?,
                    meter,
                )
            }
            Self::Facing(direction) => {
                meter.charge(300 * cells.brick_count() as u64)?;
                let step = site.transform.step(*direction);
                let (back, front) = if is_beside { (step.map(|part| -part), [0; 3]) } else { ([0; 3], step) };
                cells.filtered(meter, |key| {
                    let around = Surroundings::of(grid, key);
                    let mut faces = ALL;
                    for (y, level) in faces.iter_mut().enumerate() {
                        level
                            .iter_mut()
                            .enumerate()
                            .for_each(|(z, row)| *row = around.row(y, z, back) & !around.row(y, z, front));
                    }
                    faces
                })
            }
            Self::Bent(_) if is_beside => {
                cells.within(&self.select(&nearby(1)?, false, site)?.dilated(Reach::Faces, meter)?, meter)
            }
            &Self::Bent(bend) => {
                let mut walker = Walker::on(grid);
                Self::Depth([1; 2])
                    .select(cells, false, site)?
                    .mapped(Walker::SIDE_STEPS, meter, |cell| walker.bends(cell, bend).then_some(MEMBER))
            }
            Self::Made(materials) if is_beside => {
                cells.within(&nearby(1)?.holding(grid, materials, meter)?.dilated(Reach::Faces, meter)?, meter)
            }
            Self::Made(materials) => cells.holding(grid, materials, meter),
            &Self::Patches { seed, share, size } => cells.mapped(Paint::CELL_STEPS, meter, |cell| {
                (seed.patches(cell, DVec3::splat(size)) < share).then_some(MEMBER)
            }),
            Self::Not(inner) => cells.outside(&inner.select(cells, is_beside, site)?, meter),
            Self::Both(pair) => {
                // Noise is computed for each cell, so it runs last, on the cells that passed the other test.
                let noise_first = usize::from(matches!(pair[0], Self::Patches { .. }));
                pair[1 - noise_first].select(&pair[noise_first].select(cells, is_beside, site)?, is_beside, site)
            }
            Self::Either(pair) => {
                let mut passed = pair[0].select(cells, is_beside, site)?;
                passed.fill_set(&pair[1].select(cells, is_beside, site)?, Some(MEMBER)).map(|()| passed)
            }
        }
    }
}
