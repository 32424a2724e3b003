//! Sheets: a smooth surface through rows of points, with some thickness.

use glam::{DAffine3, DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::curve::{Fit, Schedule};
use super::touch::touched;
use super::{Kind, MOST_POINTS, NUDGE, Net, Skin, fan};
use crate::geometry::{Bounds, Cell, point};
use crate::voxel::{Chart, Exhausted, Grid, GridWriter, MEMBER, Meter};

impl Skin {
    /// A sheet through two or more rows of cells, which all have the same length of two or more. `None` if it has no area.
    pub fn sheet(cells: &[Vec<DVec3>], thickness: f64) -> Option<Self> {
        let rows: Net = cells.iter().map(|row| row.iter().map(|cell| cell + 0.5).collect()).collect();
        let [across, down] = gaps(&rows).map(|gaps| Schedule::new(gaps.into_iter(), MOST_POINTS.isqrt()));
        let rows: Net = rows.iter().map(|row| across.trace(row, Fit::Round)).collect();
        let net = down.trace_rows(&rows, Fit::Round);
        let area: f64 = quads(&net).map(|place| facing(&net, place).length()).sum();
        (area > 1e-3).then_some(Self { frame: DAffine3::IDENTITY, net, kind: Kind::Sheet { thickness } })
    }
}

/// Copies of a sheet's surface, from one face to the other, that are at most a cell apart in the grid.
pub(super) struct Shells<'a> {
    net: &'a Net,
    matrix: DAffine3,
    /// At each point: its normal, and how far the outermost copies lie along that.
    reaches: Vec<Vec<(DVec3, f64)>>,
    pub(super) count: u64,
}

impl<'a> Shells<'a> {
    pub(super) fn new(net: &'a Net, thickness: f64, matrix: DAffine3) -> Self {
        let mut normals = vec![vec![DVec3::ZERO; net[0].len()]; net.len()];
        for place in quads(net) {
            let facing = facing(net, place);
            corners(place).into_iter().for_each(|[column, row]| normals[row][column] += facing);
        }
        let back = matrix.matrix3.inverse().transpose();
        let mut most = 0.0f64;
        let mut reach = |normal: &DVec3| {
            let normal = normal.normalize_or_zero();
            // Each copy is a cell thick already.
            let cell = (back * normal).length().max(1e-9);
            let spread = if normal == DVec3::ZERO { 0.0 } else { (thickness - cell).max(0.0) };
            most = most.max(spread / cell);
            (normal, spread / 2.0)
        };
        let reaches = normals.iter().map(|row| row.iter().map(&mut reach).collect()).collect();
        Self { net, matrix, reaches, count: 1 + (most - 1e-6).ceil().max(0.0) as u64 }
    }

    /// One of them, in the grid's coordinates.
    pub(super) fn at(&self, nth: u64) -> Net {
        let share = if self.count == 1 { 0.0 } else { 2.0 * nth as f64 / (self.count - 1) as f64 - 1.0 };
        let moved = |(point, (normal, reach)): (&DVec3, &(DVec3, f64))| {
            self.matrix.transform_point3(point + normal * (share * reach + NUDGE))
        };
        self.net.iter().zip(&self.reaches).map(|(row, reaches)| row.iter().zip(reaches).map(moved).collect()).collect()
    }

    pub(super) fn cells(&self, clip: &Bounds, meter: &Meter) -> Result<Grid, Exhausted> {
        let mut writer = GridWriter::new(1);
        self.visit(clip, meter, |cell, _| writer.set(cell, MEMBER))?;
        writer.finish().map_err(|_| Exhausted::Memory)
    }

    /// Its x runs along the rows, and its y from the first row to the last, each as far as the sheet does on average.
    pub(super) fn chart(&self, clip: &Bounds, meter: &Meter) -> Result<Chart<'static>, Exhausted> {
        let back = self.matrix.inverse();
        let [across, down] = gaps(self.net).map(|gaps| Schedule::new(gaps.into_iter(), 1).times);
        let mut places = FxHashMap::<Cell, (f64, DVec2)>::default();
        meter.charge(self.cells(clip, meter)?.count() * 60)?;
        self.visit(clip, meter, |cell, place @ [column, row]| {
            let (miss, share) = nearest(self.net, place, back.transform_point3(point(cell) + 0.5));
            let [low, high] = [0, 1].map(|step| DVec2::new(across[column + step], down[row + step]));
            let found = (miss, low + (high - low) * share + 0.5);
            // Of two that are as near, the earlier stays.
            places
                .entry(cell)
                .and_modify(|known| *known = if miss < known.0 - 1e-9 { found } else { *known })
                .or_insert(found);
        })?;
        // A fillet's cells are not on the sheet.
        let locate = move |cell| match places.get(&cell) {
            Some((_, place)) => place.extend(0.0).into(),
            None => back.transform_point3(point(cell) + 0.5).into(),
        };
        let extent = DVec3::new(across[across.len() - 1], down[down.len() - 1], 0.0) + 1.0;
        Ok(Chart { locate: Box::new(locate), extent, is_long: true })
    }

    /// Visits each cell with each quad that touches it.
    fn visit(&self, clip: &Bounds, meter: &Meter, mut visit: impl FnMut(Cell, [usize; 2])) -> Result<(), Exhausted> {
        meter.expect(self.count.saturating_mul(8 * quads(self.net).count() as u64))?;
        for net in (0..self.count).map(|nth| self.at(nth)) {
            for place in quads(&net) {
                fan(&corners(place).map(|[column, row]| net[row][column]))
                    .try_for_each(|triangle| touched(triangle, clip, meter, |cell| visit(cell, place)))?;
            }
        }
        Ok(())
    }
}

/// The column and row of each quad's first corner.
fn quads(net: &Net) -> impl Iterator<Item = [usize; 2]> + use<> {
    let columns = net[0].len() - 1;
    (0..net.len() - 1).flat_map(move |row| (0..columns).map(move |column| [column, row]))
}

fn corners([column, row]: [usize; 2]) -> [[usize; 2]; 4] {
    [[column, row], [column + 1, row], [column + 1, row + 1], [column, row + 1]]
}

/// A quad's normal, as long as twice its area.
fn facing(net: &Net, place: [usize; 2]) -> DVec3 {
    let [a, b, c, d] = corners(place).map(|[column, row]| net[row][column]);
    (d - b).cross(c - a)
}

/// The mean distance from each column to the next, and from each row to the next.
fn gaps(net: &Net) -> [Vec<f64>; 2] {
    let across = (1..net[0].len()).map(|at| net.iter().map(|row| row[at - 1].distance(row[at])).sum::<f64>());
    let down = net.windows(2).map(|rows| rows[0].iter().zip(&rows[1]).map(|(a, b)| a.distance(*b)).sum::<f64>());
    [across.map(|sum| sum / net.len() as f64).collect(), down.map(|sum| sum / net[0].len() as f64).collect()]
}

/// How far a point is from a quad, and its share of the way across and down it.
fn nearest(net: &Net, place: [usize; 2], point: DVec3) -> (f64, DVec2) {
    let [a, b, c, d] = corners(place).map(|[column, row]| net[row][column]);
    let at = |share: DVec2| a.lerp(b, share.x).lerp(d.lerp(c, share.x), share.y);
    let share = (0..3).fold(DVec2::splat(0.5), |share, _| {
        let across = (b - a).lerp(c - d, share.y);
        let down = (d - a).lerp(c - b, share.x);
        let miss = point - at(share);
        let skew = across.dot(down);
        let metric = glam::dmat2(
            DVec2::new(across.length_squared() + 1e-6, skew),
            DVec2::new(skew, down.length_squared() + 1e-6),
        );
        (share + metric.inverse() * DVec2::new(miss.dot(across), miss.dot(down))).clamp(DVec2::ZERO, DVec2::ONE)
    });
    (at(share).distance(point), share)
}
