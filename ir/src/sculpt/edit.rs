//! Edits of the voxels that a part already has.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};

use super::change::{Change, Site};
use super::path::SurfacePath;
use super::scatter::{Scatter, Spot};
use crate::base::Order;
use crate::geometry::{Axis, Bounds, Cell, CellMap, TOLERANCE, Transform, beside, cell_at, enclose, point, turn};
use crate::voxel::{Exhausted, Grid, MEMBER, MaterialId, Paint, Reach, Run, SPACE, brick_bounds};

/// An edit. Where it has a region, `None` is the whole part.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Move(Option<Bounds>, Rearrangement),
    /// Adds layers within a region, in a paint or else in the colours that they cover.
    Grow {
        region: Option<Bounds>,
        layers: u32,
        /// Whether edges and corners grow too, which keeps a box a box.
        is_square: bool,
        paint: Option<Paint>,
    },
    /// Takes off layers within a region.
    Shrink(Option<Bounds>, u32),
    /// Makes each cell of a region follow the majority around it, some number of times.
    Smooth(Option<Bounds>, u32),
    /// Flood-fills from a cell, through faces, over the cells that have its material (or are empty, if it is).
    Flood(Cell, Paint),
    /// Paints some voxels of a surface, or stands posts of this height on them.
    Scatter(Scatter, Paint, i64),
    Path(SurfacePath),
    /// Removes each piece of at most this many voxels, but never the largest.
    RemoveStrays(u64),
    /// Paints the voxels of each list of materials, all at once.
    Recolor(Vec<(Arc<[MaterialId]>, Paint)>),
    /// Lays bricks or flagstones on the tops and undersides of a masonry.
    Pave(Paint),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rearrangement {
    /// They turn about the region's middle, by angles signed as joints are.
    Rotate(DVec3),
    Flip(Axis),
    /// They stay, with copies at each multiple of an offset, to make this many in all.
    Row(DVec3, u32),
    /// They stay, with copies evenly around an axis through a point, to make this many in all.
    Ring(DVec3, Axis, u32),
}

impl Edit {
    /// Whether it reaches all of a part's voxels, wherever they were sculpted.
    pub fn is_whole_part(&self) -> bool {
        match self {
            Self::Move(region, _) | Self::Grow { region, .. } | Self::Shrink(region, _) | Self::Smooth(region, _) => {
                region.is_none()
            }
            Self::Scatter(scatter, ..) => scatter.region.is_none(),
            Self::Flood(..) | Self::Path(_) => false,
            Self::RemoveStrays(_) | Self::Recolor(_) | Self::Pave(_) => true,
        }
    }

    /// Whether it only takes materials from cell to cell, and never looks at which they are.
    pub(crate) fn only_carries_materials(&self) -> bool {
        matches!(self, Self::Move(..) | Self::Grow { paint: None, .. } | Self::Smooth(..))
    }

    pub(crate) fn change(&self, site: &Site) -> Result<Change, Exhausted> {
        let grid = site.grid;
        let meter = &site.meter;
        match self {
            Self::Move(region, motion) => motion.change(*region, site),
            Self::Grow { region, layers, is_square, paint } => {
                let within = site.region(*region);
                let reach = if *is_square { Reach::Corners } else { Reach::Faces };
                let mut grown = grid.cropped(&within.grown(1), meter)?;
                for layers_left in (1..=u64::from(*layers)).rev() {
                    // Every layer looks around each brick twice, and there are never fewer bricks than now.
                    meter.expect(layers_left * 2 * 27 * grown.brick_count() as u64)?;
                    let layer = grown.dilated(reach, meter)?.outside(&grown, meter)?.cropped(&within, meter)?;
                    grown.overlay(
                        paint
                            .as_ref()
                            .map_or_else(|| covering(&layer, &grown, site), |paint| layer.painted(paint, meter))?,
                    )?;
                }
                grown.outside(grid, meter).map(Change::writing)
            }
            Self::Shrink(region, layers) => {
                let core = grid.cropped(&site.region(*region).grown((*layers).into()), meter)?.eroded(
                    *layers,
                    |_| Reach::Faces,
                    meter,
                )?;
                site.voxels_in(*region)?.outside(&core, meter).map(Change::clearing)
            }
            Self::Smooth(region, rounds) => smooth(site.region(*region), *rounds, site),
            Self::Flood(start, paint) => flooded(*start, site)?.painted(paint, meter).map(Change::writing),
            Self::Scatter(scatter, paint, height) => {
                let spots = scatter.spots(site)?;
                let post = |&Spot { cell: voxel, step, .. }: &Spot| {
                    Bounds::spanning(
                        beside(voxel, step.map(|part| part * height.min(&1))),
                        beside(voxel, step.map(|part| part * height)),
                    )
                };
                let posts = meter.draw(|set| {
                    spots.iter().try_for_each(|spot| set.fill_box(&post(spot).intersection(&site.clip), Some(MEMBER)))
                })?;
                (if *height > 0 { posts.outside(grid, meter)? } else { posts })
                    .painted(paint, meter)
                    .map(Change::writing)
            }
            Self::Path(path) => path.change(site),
            Self::RemoveStrays(most) => {
                let strays = grid.chosen_pieces(Reach::Corners, meter, |pieces| {
                    let count = |piece: &Vec<Run>| piece.iter().map(Run::count).sum::<u64>();
                    let largest = pieces.iter().map(count).max().unwrap_or(0);
                    pieces.retain(|piece| count(piece) <= *most && count(piece) < largest);
                });
                strays.map(Change::clearing)
            }
            Self::Pave(paint) => super::paving::paved(paint, site).map(Change::writing),
            Self::Recolor(swaps) => {
                let mut written = Grid::default();
                for (materials, paint) in swaps {
                    written.overlay(grid.holding(grid, materials, meter)?.painted(paint, meter)?)?;
                }
                Ok(Change::writing(written))
            }
        }
    }
}

impl Rearrangement {
    fn change(self, region: Option<Bounds>, site: &Site) -> Result<Change, Exhausted> {
        let voxels = site.voxels_in(region)?;
        let mut change = Change::default();
        let Some(bounds) = voxels.bounds() else { return Ok(change) };
        let middle = region.unwrap_or_else(|| site.transform.local_bounds(&bounds)).middle();
        let about = |centre: DVec3, linear: DMat3| DAffine3::from_mat3_translation(linear, centre - linear * centre);
        let in_place = |linear: DMat3| {
            let mut motion = about(middle, linear);
            // A quarter turn of a box with odd and even sides would land between cells.
            if Transform::default().after(DAffine3::from_mat3(linear)).is_ok_and(|turn| turn.keeps_cells()) {
                motion.translation = (motion.translation + TOLERANCE).floor();
            }
            vec![motion]
        };
        let motions = match self {
            Self::Rotate(angles) => in_place(Transform::rotation(angles)),
            Self::Flip(axis) => in_place(DMat3::from_diagonal(1.0 - 2.0 * axis.unit())),
            Self::Row(offset, count) => {
                (1..count).map(|nth| DAffine3::from_translation((offset * f64::from(nth)).round())).collect()
            }
            Self::Ring(centre, axis, count) => {
                (1..count).map(|nth| about(centre, turn(axis, TAU * f64::from(nth) / f64::from(count)))).collect()
            }
        };
        for motion in motions {
            place(&voxels, site.transform.forward() * motion * site.transform.inverse(), &mut change, site)?;
        }
        Ok(if matches!(self, Self::Rotate(_) | Self::Flip(_)) { Change { cleared: voxels, ..change } } else { change })
    }
}

/// Adds transformed voxels to a change. For each target cell we undo the transform and take the voxel found there, so
/// that a turn opens no holes.
pub(super) fn place(voxels: &Grid, motion: DAffine3, change: &mut Change, site: &Site) -> Result<(), Exhausted> {
    let meter = &site.meter;
    meter.charge(50 + voxels.brick_count() as u64)?;
    let Some(bounds) = voxels.bounds() else { return Ok(()) };
    let map = Transform::default().after(motion).ok().and_then(|transform| transform.cell_map());
    if let Some(spill) = map.and_then(|map| site.overflow(map.bounds(&bounds))) {
        change.spill = Some(change.spill.map_or(spill, |known| known.union(spill)));
    }
    let moved = match map {
        Some(CellMap::IDENTITY) => voxels.cropped(&site.clip, meter)?,
        Some(map) => meter.draw(|grid| grid.overlay(voxels.moved(&SPACE, &map, &site.clip)?))?,
        None => {
            let targets = meter.draw(|set| {
                let bricks = voxels.bricks().into_iter().map(|(key, _)| brick_bounds(key).intersection(&bounds));
                bricks
                    .map(|cells| enclose(&motion, &cells).intersection(&site.clip))
                    .try_for_each(|cells| set.fill_box(&cells, Some(MEMBER)))
            })?;
            let back = motion.inverse();
            let mut reader = voxels.reader();
            targets
                .mapped(4, meter, |cell| reader.get(cell_at(back.transform_point3(point(cell) + 0.5) + TOLERANCE)))?
        }
    };
    change.written.overlay(moved)
}

/// Gives each of `cells` the material of a neighbouring voxel in `grid`, preferring the one below.
fn covering(cells: &Grid, grid: &Grid, site: &Site) -> Result<Grid, Exhausted> {
    let mut offsets: Vec<_> = Reach::Corners.offsets().collect();
    offsets.order_by_key(|&[x, y, z]| (x.abs() + y.abs() + z.abs(), x.abs(), z.abs(), y));
    let mut reader = grid.reader();
    cells.mapped(12, &site.meter, |cell| offsets.iter().find_map(|&offset| reader.get(beside(cell, offset))))
}

fn smooth(within: Bounds, rounds: u32, site: &Site) -> Result<Change, Exhausted> {
    let meter = &site.meter;
    let before = site.grid.cropped(&within, &site.meter)?;
    let mut after = site.grid.cropped(&within.grown(1), meter)?;
    for _ in 0..rounds {
        meter.charge(8000 * after.bricks().iter().filter(|(key, _)| !after.is_buried(*key)).count() as u64)?;
        let wanted = after.morphed(true, meter, |around| around.majority())?.cropped(&within, meter)?;
        let added = covering(&wanted.outside(&after, meter)?, &after, site)?;
        Change { cleared: after.cropped(&within, meter)?.outside(&wanted, meter)?, written: added, spill: None }
            .apply(&mut after)?;
    }
    Ok(Change { cleared: before.outside(&after, meter)?, written: after.outside(site.grid, meter)?, spill: None })
}

/// The cells that a flood from `start` reaches. Without a declared volume, empty space ends at the part's bounds.
fn flooded(start: Cell, site: &Site) -> Result<Grid, Exhausted> {
    let grid = site.grid;
    let meter = &site.meter;
    let start = cell_at(site.transform.point(point(start) + 0.5));
    let alike = match grid.get(start) {
        Some(material) => grid.holding(grid, &[material], meter)?,
        None => {
            let space = if site.is_bounded { Some(site.clip) } else { grid.bounds() };
            meter
                .draw(|set| space.iter().try_for_each(|space| set.fill_box(space, Some(MEMBER))))?
                .outside(grid, meter)?
        }
    };
    alike.chosen_pieces(Reach::Faces, meter, |pieces| {
        pieces.retain(|piece| piece.iter().any(|run| run.bounds().contains(start)))
    })
}
