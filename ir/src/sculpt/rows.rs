//! Staggered rows of places over a surface, as scales, feathers and shingles lie.
//!
//! Each row is where the surface crosses a plane. All is measured in the statement's coordinates, and outward from the
//! middle, so that a symmetric surface gets symmetric rows and a mirrored copy is a mirror image.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::change::Site;
use super::scatter::Spot;
use crate::geometry::{Cell, beside, cell_at, point};
use crate::voxel::{Exhausted, Grid, Reach, Side, Walker};

/// A face that could have a place.
struct Candidate {
    side: Side,
    center: DVec3,
    normal: DVec3,
    /// How far along it is.
    level: f64,
}

/// The spots on some voxels, row by row in the direction `along`. With `facing`, only the sides that look that way count.
pub(super) fn spots(
    voxels: &Grid,
    (along, facing): (DVec3, Option<DVec3>),
    spacing: f64,
    site: &Site,
) -> Result<Vec<Spot>, Exhausted> {
    site.meter.charge(16 * Walker::SIDE_STEPS * voxels.count())?;
    let mut walker = Walker::on(site.grid);
    let sides: Vec<_> = voxels.cells().flat_map(|cell| walker.sides(cell)).collect();
    // On the rim of a wing or a roof, a feather or a shingle would stick out crosswise.
    let (rims, broad): (Vec<_>, Vec<_>) = sides.into_iter().partition(|&side| walker.is_rim(side));
    let sides = if broad.is_empty() { rims } else { broad };
    let back = site.transform.inverse();
    let exact = |value: DVec3| (value * 4096.0).round() / 4096.0;
    let candidate = |(&side, normal): (&Side, DVec3)| {
        let center = exact(back.transform_point3(point(side.cell()) + 0.5));
        let own = exact((site.transform.forward().matrix3.transpose() * normal).normalize());
        // Of a voxel's faces, only those that look the surface's way stand for it.
        let counts = side.out().dot(normal) > normal.abs().max_element() - 1e-9;
        (counts && facing.is_none_or(|facing| own.dot(facing) > 0.1)).then(|| Candidate {
            side,
            center,
            normal: own,
            level: center.dot(along),
        })
    };
    let mut all: Vec<_> = sides.iter().zip(site.grid.smooth_normals(&sides)).filter_map(candidate).collect();
    all.sort_by(|a, b| a.level.total_cmp(&b.level));
    let [low, high] = [DVec3::min, DVec3::max].map(|pick| all.iter().map(|own| own.center).reduce(pick));
    let middle = low.unwrap_or_default().midpoint(high.unwrap_or_default());
    let cell = site.transform.scale().recip();
    let mut spots = Vec::new();
    let mut rest = &all[..];
    let mut level = f64::NEG_INFINITY;
    let layout = Layout { along, middle, spacing, cell };
    let mut before = Vec::new();
    for row in 0.. {
        rest = &rest[rest.partition_point(|own| own.level < level - 0.5 * cell)..];
        let Some(first) = rest.first() else { break };
        level = level.max(first.level - 0.49 * cell);
        let band = &rest[..rest.partition_point(|own| own.level < first.level + 0.99 * cell)];
        before = layout.pick(band, &before);
        spots.extend(before.iter().map(|own| Spot::new(own.side, own.normal, row)));
        // Where the surface runs across `along`, the planes come closer, so that the rows stay as far apart.
        let steepness = band.iter().map(|own| own.normal.cross(along).length()).sum::<f64>() / band.len() as f64;
        level += (spacing * (steepness * 1024.0).round() / 1024.0).max(cell);
        rest = &rest[band.len()..];
    }
    Ok(spots)
}

struct Layout {
    along: DVec3,
    middle: DVec3,
    spacing: f64,
    /// The side of one of the grid's cells.
    cell: f64,
}

/// Chosen faces, by where they are.
struct Crowd<'a> {
    reach: f64,
    homes: FxHashMap<Cell, Vec<&'a Candidate>>,
}

impl Layout {
    /// The faces of one band that are spaced out, and lie between those of the row before wherever they can.
    fn pick<'a>(&self, band: &'a [Candidate], before: &[&Candidate]) -> Vec<&'a Candidate> {
        let ways: DVec3 = band.iter().map(|own| (own.normal.cross(self.along).abs() * 1024.0).round()).sum();
        let axis = ways.max_position();
        let mut above = Crowd::new(1.6 * self.spacing);
        before.iter().for_each(|own| above.add(own));
        let rank = |own: &Candidate| {
            let way = own.normal.cross(self.along).normalize_or_zero();
            let aside = above.near(own).map(|other| (other.center - own.center).dot(way).abs()).reduce(f64::min);
            let miss = aside.map_or(0.5, |aside| ((aside - self.spacing / 2.0).abs() / self.cell + 0.45).floor());
            let offset = own.center - self.middle;
            [[miss, offset[axis].abs(), offset.length_squared()], own.center.into(), own.normal.into()]
        };
        let mut order: Vec<_> = band.iter().map(|own| (rank(own), own)).collect();
        order.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
        let mut taken = Crowd::new(self.spacing);
        let mut chosen = Vec::new();
        // The second pass mends the gaps that are left where two runs meet.
        for least in [1.0, 0.85].map(|share| (share * self.spacing - 0.35 * self.cell).max(1e-3)) {
            for &(_, own) in &order {
                if taken.near(own).all(|other| other.center.distance(own.center) >= least) {
                    taken.add(own);
                    chosen.push(own);
                }
            }
        }
        chosen
    }
}

impl<'a> Crowd<'a> {
    fn new(reach: f64) -> Self {
        Self { reach: reach.max(1.0), homes: FxHashMap::default() }
    }

    fn add(&mut self, own: &'a Candidate) {
        self.homes.entry(cell_at(own.center / self.reach)).or_default().push(own);
    }

    /// Those within reach. The two sides of a wing do not crowd each other.
    fn near(&self, own: &Candidate) -> impl Iterator<Item = &'a Candidate> {
        let home = cell_at(own.center / self.reach);
        let others = Reach::Corners.offsets().filter_map(move |offset| self.homes.get(&beside(home, offset))).flatten();
        others
            .copied()
            .filter(|other| other.center.distance(own.center) <= self.reach && other.normal.dot(own.normal) > -0.5)
    }
}
