//! A line that is laid on the nearest surface.

use glam::DVec3;

use super::change::{Change, Site};
use super::distance::spline;
use super::filter::Filter;
use crate::geometry::{Bounds, Cell, cell_at, point};
use crate::voxel::{Exhausted, Grid, MEMBER, Meter, Paint, Side, Walker, brick_bounds, cells_of};

/// The distance between the places that a line is painted at.
const STEP: f64 = 0.5;

#[derive(Clone, Debug, PartialEq)]
pub struct SurfacePath {
    /// The cells that a smooth curve goes through.
    pub points: Vec<DVec3>,
    pub width: f64,
    /// How many cells it stands out by.
    pub raise: u32,
    /// The distance from one dot to the next, or 0 for a line.
    pub spacing: f64,
    pub paint: Paint,
    /// What the surface's voxels must pass.
    pub filter: Option<Filter>,
}

/// The voxels that a line can lie on, brick by brick.
struct Ground<'a> {
    voxels: &'a Grid,
    bricks: Vec<(Bounds, Vec<Cell>)>,
    meter: &'a Meter,
}

impl SurfacePath {
    pub(super) fn change(&self, site: &Site) -> Result<Change, Exhausted> {
        let meter = &site.meter;
        let mut voxels = Filter::Depth([1; 2]).select(site.grid, false, site)?;
        if let Some(filter) = &self.filter {
            voxels = filter.select(&voxels, false, site)?;
        }
        if voxels.is_empty() {
            return Ok(Change::default());
        }
        let ground = Ground::of(&voxels, meter)?;
        // Ties are broken in the statement's coordinates, so that a mirrored copy is a mirror image.
        let nudge = site.transform.forward().matrix3 * DVec3::new(1e-6, 1e-3, 3e-5);
        let curve: Vec<_> = spline(&self.points).iter().map(|cell| site.transform.point(cell + 0.5)).collect();
        let land = |place: DVec3| {
            let cell = point(ground.nearest(place + nudge)?);
            Ok(place.clamp(cell, cell + 1.0))
        };
        let landed: Vec<_> = evenly(&curve, STEP, true, meter)?.into_iter().map(land).collect::<Result<_, _>>()?;
        let scale = site.transform.scale();
        let is_line = self.spacing == 0.0;
        let places =
            evenly(&smoothed(&landed), if is_line { STEP } else { (self.spacing * scale).max(STEP) }, is_line, meter)?;
        let mut walker = Walker::on(site.grid);
        let mut raised = Grid::default();
        let mut cells = meter.draw(|cells| {
            for place in places {
                for (side, is_outward) in ground.dab(place + nudge, self.width * scale / 2.0, &mut walker)? {
                    cells.fill_box(&Bounds::new(side.cell(), [1; 3]), Some(MEMBER))?;
                    if is_outward && self.raise > 0 {
                        let post = Bounds::spanning(side.beyond(1), side.beyond(self.raise as i32));
                        raised.fill_box(&post.intersection(&site.clip), Some(MEMBER))?;
                    }
                }
            }
            Ok(())
        })?;
        cells.fill_set(&raised.outside(site.grid, meter)?, Some(MEMBER))?;
        cells.painted(&self.paint, meter).map(Change::writing)
    }
}

impl<'a> Ground<'a> {
    fn of(voxels: &'a Grid, meter: &'a Meter) -> Result<Self, Exhausted> {
        meter.charge(24 * voxels.count())?;
        let bricks = voxels.bricks().into_iter();
        let bricks = bricks.map(|(key, brick)| (brick_bounds(key), cells_of(key, brick.occupancy()).collect()));
        Ok(Self { voxels, bricks: bricks.collect(), meter })
    }

    fn nearest(&self, place: DVec3) -> Result<Cell, Exhausted> {
        let gap = |bounds: &Bounds| place.distance_squared(place.clamp(point(bounds.min), point(bounds.end)));
        let mut bricks: Vec<_> = self.bricks.iter().map(|(bounds, cells)| (gap(bounds), cells)).collect();
        let mut best = (f64::INFINITY, [0; 3]);
        while let Some(index) = (0..bricks.len()).min_by(|&a, &b| bricks[a].0.total_cmp(&bricks[b].0)) {
            let (_, cells) = bricks.swap_remove(index);
            self.meter.charge((bricks.len() + cells.len()) as u64 / 2 + 4)?;
            for &cell in cells {
                let distance = place.distance_squared(point(cell) + 0.5);
                best = if distance < best.0 { (distance, cell) } else { best };
            }
            bricks.retain(|(gap, _)| *gap < best.0);
        }
        Ok(best.1)
    }

    /// The faces within a radius of a place, measured along the surface, and whether each faces the surface's way.
    fn dab(&self, place: DVec3, radius: f64, walker: &mut Walker) -> Result<Vec<(Side, bool)>, Exhausted> {
        let home = self.nearest(place)?;
        let center = point(home) + 0.5;
        let reach = (radius + 1.5).max(2.5);
        let around = Bounds::spanning(cell_at(center - reach), cell_at(center + reach));
        let near = self.voxels.cropped(&around, self.meter)?;
        self.meter.charge(12 * near.count())?;
        let within = near.cells().filter(|&cell| point(cell).distance(point(home)) <= reach);
        let sides: Vec<_> = within.flat_map(|cell| walker.sides(cell)).collect();
        let offset = |side: &Side| point(side.cell()) + 0.5 - place;
        // On a thin wall the two sides would cancel, so the one that the line came from counts.
        let sum = sides.iter().filter(|side| offset(side).length() <= 2.5).map(|side| side.out());
        let all: DVec3 = sum.clone().sum();
        let from = place - center;
        let is_thin = all.length() < 0.45 * sum.clone().count() as f64;
        let normal = if is_thin { sum.filter(|out| out.dot(from) > 0.0).sum() } else { all }.normalize_or_zero();
        let is_hit = |side: &Side| {
            side.cell() == home
                || side.out().dot(normal) > 0.1 && (offset(side) - normal * offset(side).dot(normal)).length() <= radius
        };
        Ok(sides.into_iter().filter(is_hit).map(|side| (side, side.out().dot(normal) > 0.55)).collect())
    }
}

/// Points at even distances along a line. With `is_fitted` the distance shrinks so that the last is at the end.
fn evenly(line: &[DVec3], distance: f64, is_fitted: bool, meter: &Meter) -> Result<Vec<DVec3>, Exhausted> {
    let length: f64 = line.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
    meter.charge((200.0 * length / distance) as u64)?;
    let distance = if is_fitted && length > 1e-6 { length / (length / distance - 1e-6).ceil() } else { distance };
    let mut points = vec![line[0]];
    let mut travelled = 0.0;
    for ends in line.windows(2) {
        let span = ends[0].distance(ends[1]);
        while points.len() as f64 * distance <= travelled + span + 1e-6 && span > 0.0 {
            points.push(ends[0].lerp(ends[1], (points.len() as f64 * distance - travelled) / span));
        }
        travelled += span;
    }
    Ok(points)
}

/// From afar, the nearest voxel is always the corner of a step. Averaging takes out the jumps from one to the next.
fn smoothed(line: &[DVec3]) -> Vec<DVec3> {
    let mean = |index: usize| {
        let reach = index.min(line.len() - 1 - index).min(5);
        line[index - reach..=index + reach].iter().sum::<DVec3>() / (2 * reach + 1) as f64
    };
    (0..line.len()).map(mean).collect()
}
