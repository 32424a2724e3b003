//! The changes that the classic operations make.

use super::change::{Change, Site};
use super::lattice::LatticeShape;
use crate::geometry::{Bounds, CellMap};
use crate::voxel::{Exhausted, MEMBER, MaterialId, SPACE};

/// Some cells, and where they go, in the model's coordinates.
pub(crate) struct CellMove {
    pub(crate) source: Bounds,
    pub(crate) map: CellMap,
}

pub(crate) fn fill(shape: &LatticeShape, material: MaterialId, site: &Site) -> Result<Change, Exhausted> {
    let written = site.meter.draw(|grid| shape.draw(site.transform, grid, &site.clip, Some(material)))?;
    let mut spill = shape.placed_bounds(site.transform).and_then(|reach| site.overflow(reach));
    if spill.is_some()
        && !site.transform.keeps_cells()
        && !written.is_empty()
        && !crosses_edge(shape, written.count(), site)?
    {
        spill = None;
    }
    Ok(Change { spill, ..Change::writing(written) })
}

/// The box around a turned shape is loose, so we draw it again with a border of one cell and compare the counts.
fn crosses_edge(shape: &LatticeShape, count_inside: u64, site: &Site) -> Result<bool, Exhausted> {
    let wider = site.clip.grown(1).intersection(&SPACE);
    let cells = site.meter.draw(|grid| shape.draw(site.transform, grid, &wider, Some(MEMBER)))?;
    Ok(cells.count() > count_inside)
}

pub(crate) fn clear(shape: &LatticeShape, site: &Site) -> Result<Change, Exhausted> {
    let clip = site.grid.narrowed(&shape.placed_bounds(site.transform).unwrap_or_default().intersection(&site.clip));
    site.meter.draw(|grid| shape.draw(site.transform, grid, &clip, Some(MEMBER))).map(Change::clearing)
}

pub(crate) fn replace(from: MaterialId, to: MaterialId, site: &Site) -> Result<Change, Exhausted> {
    site.meter.draw(|grid| grid.stamp(site.grid, |material| (material == from).then_some(to))).map(Change::writing)
}

pub(crate) fn copy(cell_move: Option<CellMove>, site: &Site) -> Result<Change, Exhausted> {
    let Some(CellMove { source, map }) = cell_move else { return Ok(Change::default()) };
    let read = site.grid.cropped(&source, &site.meter)?;
    let written = site.meter.draw(|grid| grid.overlay(read.moved(&SPACE, &map, &site.clip)?))?;
    let spill = read.bounds().map(|bounds| map.bounds(&bounds)).filter(|_| written.count() < read.count());
    Ok(Change { spill, ..Change::writing(written) })
}
