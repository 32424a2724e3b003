//! A shape, with how it is applied.

use super::blend::{Partner, fillet};
use super::change::{Change, Site};
use super::distance::DistanceShape;
use super::filter::Filter;
use super::lattice::LatticeShape;
use super::skin::Skin;
use crate::base::limits;
use crate::geometry::{Bounds, Transform};
use crate::voxel::{Chart, Exhausted, Grid, MEMBER, Paint, Reach, SPACE};

/// How far past the volume a dented shape is still drawn. This bounds what a huge one costs in a small volume.
const DENTED_OVERHANG: i64 = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Stroke {
    pub form: Form,
    /// The thickness of its shell, if that is all that is wanted.
    pub hollow: Option<u32>,
    /// The radius of the fillet where it meets the part's voxels, or 0.
    pub blend: f64,
    pub mode: Mode,
    /// What it writes, if its mode writes.
    pub paint: Option<Paint>,
    pub filter: Option<Filter>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// A lattice shape, with exactly the cells that the classic tool gives.
    Classic(LatticeShape),
    /// A distance shape, sampled at the centres of cells.
    Solid(DistanceShape),
    Skin(Skin),
}

crate::choice! {
    pub enum Mode {
        /// Writes them all.
        Fill = "fill",
        /// Writes the occupied ones.
        Paint = "paint",
        /// Writes the empty ones.
        Under = "under",
        /// Empties them.
        Carve = "carve",
        /// Empties every other cell of the part.
        Keep = "keep",
        /// Writes those below the surface of the assembled body, in whichever parts. See [`Builder::place_inside`](crate::Builder::place_inside).
        Inside = "inside",
        /// Moves the occupied ones from another part to this one.
        Take = "take",
    }
}

impl Mode {
    /// Whether it needs a colour.
    pub fn writes(self) -> bool {
        !matches!(self, Self::Carve | Self::Keep | Self::Take)
    }

    /// Whether it can add voxels.
    pub(crate) fn adds(self) -> bool {
        matches!(self, Self::Fill | Self::Under)
    }

    /// The members of `cells` that this mode applies to and that pass the filter.
    pub(super) fn select(self, cells: Grid, filter: Option<&Filter>, site: &Site) -> Result<Grid, Exhausted> {
        let cells = match self {
            Self::Fill => cells,
            Self::Under => cells.outside(site.grid, &site.meter)?,
            _ => cells.within(site.grid, &site.meter)?,
        };
        match filter {
            Some(filter) => filter.select(&cells, self == Self::Under, site),
            None => Ok(cells),
        }
    }
}

impl Stroke {
    /// A box of the model's cells around it, or `None` if it has no cells.
    pub(crate) fn placed_bounds(&self, transform: &Transform) -> Option<Bounds> {
        match &self.form {
            Form::Classic(shape) => shape.placed_bounds(transform),
            Form::Solid(solid) => solid.placed_bounds(transform),
            Form::Skin(skin) => Some(skin.placed_bounds(transform)),
        }
    }

    /// Whether its result depends on the voxels that the part already has.
    pub(crate) fn reads_grid(&self) -> bool {
        self.mode != Mode::Fill || self.filter.is_some() || self.blend > 0.0
    }

    pub(crate) fn change(&self, site: &Site) -> Result<Change, Exhausted> {
        let (mut cells, spill) = self.cells(site)?;
        let meter = &site.meter;
        let radius = self.blend * site.transform.scale();
        if radius > 0.0 && self.mode.adds() {
            let fillet = fillet(&cells, site.grid, Partner::Voxels, radius, meter)?;
            cells.fill_set(&fillet.cropped(&site.clip, meter)?, Some(MEMBER))?;
        }
        let cutting = |mut cut: Grid| {
            if radius > 0.0 {
                cut.fill_set(&fillet(&cut, site.grid, Partner::Air, radius, meter)?, Some(MEMBER))?;
            }
            Ok(Change::clearing(cut))
        };
        let chosen = self.mode.select(cells, self.filter.as_ref(), site)?;
        Ok(match (&self.paint, self.mode) {
            (_, Mode::Keep) => cutting(site.grid.outside(&chosen, meter)?)?,
            (None, _) | (_, Mode::Carve) => cutting(chosen)?,
            (Some(paint), mode) => Change {
                spill: spill.filter(|_| mode.adds() && self.filter.is_none()),
                ..Change::writing(match paint.follows() {
                    true => paint.along(&chosen, &self.chart(site)?, meter)?,
                    false => paint.over(&chosen, site.transform, meter)?,
                })
            },
        })
    }

    fn chart(&self, site: &Site) -> Result<Chart<'_>, Exhausted> {
        let placement = site.transform.forward();
        match &self.form {
            Form::Classic(shape) => Ok(DistanceShape::from(*shape).chart(placement)),
            Form::Solid(solid) => Ok(solid.chart(placement)),
            Form::Skin(skin) => skin.chart(placement, &site.clip, &site.meter),
        }
    }

    /// Its cells within the volume, and its bounds if it also reaches outside.
    fn cells(&self, site: &Site) -> Result<(Grid, Option<Bounds>), Exhausted> {
        let meter = &site.meter;
        let reached = if self.mode.adds() { Some(site.clip) } else { site.grid.bounds() };
        meter.charge(if self.mode.adds() { 0 } else { site.grid.brick_count() as u64 })?;
        let Some(wanted) = reached else { return Ok(Default::default()) };
        let is_dented = matches!(&self.form, Form::Solid(solid) if solid.is_dented());
        // Dents depend on the whole shape, so neither the voxels so far nor the volume's far sides may cut it short.
        let wanted = if is_dented { site.clip } else { wanted };
        let overhang = if is_dented
            && self.placed_bounds(site.transform).is_some_and(|reach| !reach.intersection(&wanted).is_empty())
        {
            DENTED_OVERHANG
        } else {
            0
        };
        let furthest = |i: usize| site.clip.end[i].max(site.clip.min[i] + limits::EXTENT);
        let whole = Bounds { end: [0, 1, 2].map(|i| (wanted.end[i] + overhang).min(furthest(i))), ..wanted };
        // `hollow` must see past the volume's edge, to tell a real wall from a cut.
        let drawn = whole.grown(1 + i64::from(self.hollow.unwrap_or(0))).intersection(&SPACE);
        let mut cells = match &self.form {
            Form::Solid(solid) => solid.cells(site.transform.forward(), &drawn, meter)?,
            Form::Skin(skin) => skin.cells(site.transform.forward(), &drawn, meter)?,
            Form::Classic(shape) => meter.draw(|grid| shape.draw(site.transform, grid, &drawn, Some(MEMBER)))?,
        };
        let crosses = cells.bounds().is_none_or(|bounds| bounds.intersection(&wanted) != bounds);
        if let Some(thickness) = self.hollow {
            cells = cells.outside(&cells.eroded(thickness, Reach::for_layer, meter)?, meter)?;
        }
        let spill = self.placed_bounds(site.transform).filter(|_| crosses).and_then(|reach| site.overflow(reach));
        Ok((cells.cropped(&wanted, meter)?, spill))
    }
}
