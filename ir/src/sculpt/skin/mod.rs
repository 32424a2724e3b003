//! Lofts and sheets: shapes that are a net of points, with triangles between them.
//!
//! As with distance shapes, a cell c that a constructor takes means the point c + 0.5. Each net is nudged a little in
//! its own coordinates, so that no cell lies exactly on it. A mirrored copy then has exactly the mirrored cells.

mod curve;
mod loft;
mod outlines;
mod ribs;
mod sheet;
mod solid;
mod touch;

use glam::{DAffine3, DVec3};

pub use self::loft::{Loft, LoftFault, Profile, Section};
pub(super) use self::ribs::Ribs;
use super::distance::{Warp, cells_touching};
use crate::geometry::{Bounds, Seed, Transform};
use crate::voxel::{Chart, Exhausted, Grid, Meter};

/// The most points that a net is given by cutting its spans into pieces.
const MOST_POINTS: usize = 1 << 18;
/// Far above rounding error, and far below what shows.
const NUDGE: f64 = 1e-4;

/// Rows of points, all equally long.
type Net = Vec<Vec<DVec3>>;

#[derive(Clone, Debug, PartialEq)]
pub struct Skin {
    /// From the net's coordinates to the statement's.
    frame: DAffine3,
    net: Net,
    kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    /// Each row is a ring, and the shape is what they enclose. The cells of the spine belong too.
    Loft {
        ribs: Ribs,
        spine: Vec<DVec3>,
    },
    Sheet {
        thickness: f64,
    },
}

impl Skin {
    /// Turned about the middle of the box around it.
    pub fn rotated(self, angles: DVec3) -> Self {
        let [low, high] = self.extent();
        let middle = DAffine3::from_translation(low.midpoint(high));
        Self { frame: middle * DAffine3::from_mat3(Transform::rotation(angles)) * middle.inverse(), ..self }
    }

    /// With smooth dents of up to this depth, and the same bounds.
    pub fn dented(mut self, depth: f64, seed: Seed) -> Self {
        if depth > 0.0 {
            let extent = self.extent();
            let mut warp = Warp::new(extent, depth, seed);
            let outermost = |axis: usize, side: DVec3| {
                self.net
                    .iter()
                    .flatten()
                    .copied()
                    .min_by(|a, b| (a - side).abs()[axis].total_cmp(&(b - side).abs()[axis]))
            };
            warp.anchors = (0..3).flat_map(|axis| extent.map(|side| outermost(axis, side))).flatten().collect();
            let spine = if let Kind::Loft { spine, .. } = &mut self.kind { &mut spine[..] } else { &mut [] };
            self.net.iter_mut().flatten().chain(spine).for_each(|point| *point = warp.image(*point));
        }
        self
    }

    /// Half the least side of the box around it.
    pub fn half_thickness(&self) -> f64 {
        let [low, high] = self.extent();
        (high - low).min_element() / 2.0
    }

    /// A measure of what it costs to keep.
    pub fn weight(&self) -> usize {
        self.net.len() * self.net[0].len() / 2
    }

    pub(crate) fn placed_bounds(&self, transform: &Transform) -> Bounds {
        let matrix = transform.forward() * self.frame;
        match self.kind {
            Kind::Loft { .. } => cells_touching(&DAffine3::IDENTITY, extent(&placed(&self.net, &matrix)), -0.5),
            Kind::Sheet { thickness } => {
                let shells = sheet::Shells::new(&self.net, thickness, matrix);
                let outer = [shells.at(0), shells.at(shells.count - 1)].concat();
                cells_touching(&DAffine3::IDENTITY, extent(&outer), touch::TOUCH)
            }
        }
    }

    /// Its cells within `clip`, once `placement` has taken it from the statement's coordinates to the grid's.
    pub(crate) fn cells(&self, placement: DAffine3, clip: &Bounds, meter: &Meter) -> Result<Grid, Exhausted> {
        let matrix = placement * self.frame;
        match &self.kind {
            Kind::Loft { spine, .. } => {
                let spine: Vec<_> = spine.iter().map(|&point| matrix.transform_point3(point)).collect();
                solid::enclosed(&placed(&self.net, &matrix), &spine, clip, meter)
            }
            Kind::Sheet { thickness } => sheet::Shells::new(&self.net, *thickness, matrix).cells(clip, meter),
        }
    }

    pub(crate) fn chart(&self, placement: DAffine3, clip: &Bounds, meter: &Meter) -> Result<Chart<'_>, Exhausted> {
        let matrix = placement * self.frame;
        match &self.kind {
            Kind::Loft { ribs, .. } => Ok(ribs.clone().chart(matrix.inverse())),
            Kind::Sheet { thickness } => sheet::Shells::new(&self.net, *thickness, matrix).chart(clip, meter),
        }
    }

    fn extent(&self) -> [DVec3; 2] {
        extent(&self.net)
    }
}

fn extent(net: &Net) -> [DVec3; 2] {
    [DVec3::min, DVec3::max].map(|pick| net.iter().flatten().copied().reduce(pick).unwrap_or_default())
}

fn placed(net: &Net, matrix: &DAffine3) -> Net {
    net.iter().map(|row| row.iter().map(|&point| matrix.transform_point3(point)).collect()).collect()
}

/// Triangles from each side of a polygon to its middle. Unlike a diagonal, that favours no side.
fn fan(corners: &[DVec3]) -> impl Iterator<Item = [DVec3; 3]> {
    let middle = corners.iter().sum::<DVec3>() / corners.len() as f64;
    corners.iter().zip(corners.iter().cycle().skip(1)).map(move |(&from, &to)| [from, to, middle])
}
