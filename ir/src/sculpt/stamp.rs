//! Flat art, placed on a plane or projected onto a surface.

use glam::{DAffine3, DMat3, DVec3};

use super::change::{Change, Site};
use super::filter::Filter;
use super::lattice::LatticeShape;
use super::stroke::Mode;
use crate::geometry::{Bounds, Cell, beside, point};
use crate::voxel::{Exhausted, Grid, MEMBER, Paint};

#[derive(Clone, Debug, PartialEq)]
pub struct Stamp {
    /// Each paint with its pixels, counted to the right and upward. A paint is needed only if the mode writes.
    pub layers: Vec<(Option<Paint>, Vec<[i64; 2]>)>,
    /// The cell at the bottom left of pixel (0, 0).
    pub at: Cell,
    /// The side that it is read from, along an axis.
    pub facing: DVec3,
    /// Cells along each side of a pixel.
    pub scale: i64,
    /// Its thickness in cells, measured away from the reader.
    pub depth: i64,
    /// Whether each pixel first travels away from the reader until it meets a voxel.
    pub is_projected: bool,
    pub mode: Mode,
    pub filter: Option<Filter>,
}

impl Stamp {
    pub(crate) fn change(&self, site: &Site) -> Result<Change, Exhausted> {
        let mut change = Change::default();
        let mut all = Grid::default();
        let Ok(transform) = site.transform.after(self.frame()) else { return Ok(change) };
        let mut reach = None::<Bounds>;
        let target = site.grid.bounds().filter(|_| self.is_projected);
        site.meter.charge(site.grid.brick_count() as u64)?;
        for (paint, pixels) in &self.layers {
            let cells = site.meter.draw(|cells| {
                for &[right, up] in pixels {
                    let depth = if self.is_projected { 1 } else { self.depth };
                    let pixel =
                        Bounds::new([right * self.scale, up * self.scale, 1 - depth], [self.scale, self.scale, depth]);
                    let placed = transform.bounds(&pixel);
                    if self.is_projected {
                        target.iter().try_for_each(|target| self.project(placed, target, cells, site))?;
                    } else {
                        reach = Some(reach.map_or(placed, |reach| reach.union(placed)));
                        LatticeShape::Box(pixel).draw(&transform, cells, &site.clip, Some(MEMBER))?;
                    }
                }
                Ok(())
            })?;
            let chosen = self.mode.select(cells, self.filter.as_ref(), site)?;
            match paint.as_ref().filter(|_| self.mode.writes()) {
                Some(paint) => change.written.overlay(chosen.painted(paint, &site.meter)?)?,
                None => all.fill_set(&chosen, Some(MEMBER))?,
            }
        }
        change.cleared = if self.mode == Mode::Keep { site.grid.outside(&all, &site.meter)? } else { all };
        change.spill =
            reach.filter(|_| self.mode.adds() && transform.keeps_cells()).and_then(|reach| site.overflow(reach));
        Ok(change)
    }

    /// From the art's cells, whose +z is towards the reader, to the statement's. It is upright as in the pictures.
    fn frame(&self) -> DAffine3 {
        let up = if self.facing.y == 0.0 { DVec3::Y } else { DVec3::NEG_Z * self.facing.y };
        let turn = DMat3::from_cols(up.cross(self.facing), up, self.facing);
        DAffine3::from_mat3_translation(turn, point(self.at) + 0.5 - turn * DVec3::splat(0.5))
    }

    /// Casts a ray from each cell of a pixel, and adds `depth` cells from the first voxel that it hits. They go inward,
    /// or outward in the `under` mode.
    fn project(&self, mut pixel: Bounds, target: &Bounds, cells: &mut Grid, site: &Site) -> Result<(), Exhausted> {
        let step = site.transform.step(-self.facing);
        let axis = step.iter().position(|&part| part != 0).unwrap_or(0);
        let start = if step[axis] > 0 {
            pixel.min[axis].max(target.min[axis])
        } else {
            pixel.min[axis].min(target.max()[axis])
        };
        (pixel.min[axis], pixel.end[axis]) = (start, start + 1);
        let starts = pixel.intersection(target);
        let mut reader = site.grid.reader();
        site.meter.charge(starts.cell_count() * (8 + target.size()[axis] as u64))?;
        for start in starts.cells() {
            let mut ray = std::iter::successors(Some(start), |&cell| Some(beside(cell, step)))
                .take_while(|&cell| target.contains(cell));
            if let Some(hit) = ray.find(|&cell| reader.is_occupied(cell)).filter(|_| self.depth > 0) {
                let steps = if self.mode == Mode::Under { [-1, -self.depth] } else { [0, self.depth - 1] };
                let [first, last] = steps.map(|steps| beside(hit, step.map(|part| part * steps)));
                cells.fill_box(&Bounds::spanning(first, last).intersection(&site.clip), Some(MEMBER))?;
            }
        }
        Ok(())
    }
}
