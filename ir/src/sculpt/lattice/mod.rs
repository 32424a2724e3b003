//! The shapes that operations fill, and how each becomes cells.

mod exact;
mod sampled;

use crate::base::limits;
use crate::geometry::{Axis, Bounds, Cell, CellMap, Transform};
use crate::voxel::{BRICK_STEPS, Exhausted, Grid, MaterialId, ROW_STEPS};

/// Steps of work for placing one cell of a line.
const LINE_CELL_STEPS: u64 = 16;

/// A set of cells in a statement's own coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LatticeShape {
    Cell(Cell),
    Box(Bounds),
    Edges(Bounds),
    /// The cells that Bresenham's rule gives between two ends. A tie steps early.
    Line([Cell; 2]),
    /// The cells within `radius` of the centre.
    Sphere {
        center: Cell,
        /// In cells, not counting the middle one.
        radius: i64,
    },
    /// A sphere with a radius for each axis. A zero radius makes it a flat rectangle.
    Ellipsoid {
        center: Cell,
        /// In cells, not counting the middle one.
        radii: Cell,
    },
    /// A stack of discs.
    Cylinder {
        /// The middle cell of the first disc.
        base: Cell,
        /// In cells, not counting the middle one.
        radius: i64,
        height: i64,
        /// The stack grows along this axis.
        axis: Axis,
    },
}

struct Canvas<'a> {
    grid: &'a mut Grid,
    clip: &'a Bounds,
    paint: Option<MaterialId>,
}

impl LatticeShape {
    pub fn bounds(&self) -> Bounds {
        let around = |center: Cell, radii: Cell| {
            Bounds::new(std::array::from_fn(|i| center[i] - radii[i]), radii.map(|radius| 2 * radius + 1))
        };
        match *self {
            Self::Cell(cell) => Bounds::new(cell, [1; 3]),
            Self::Box(bounds) | Self::Edges(bounds) => bounds,
            Self::Line([from, to]) => Bounds::spanning(from, to),
            Self::Sphere { center, radius } => around(center, [radius; 3]),
            Self::Ellipsoid { center, radii } => around(center, radii),
            Self::Cylinder { base, radius, height, axis } => {
                let mut bounds = around(base, [radius; 3]);
                let i = axis.index();
                (bounds.min[i], bounds.end[i]) = (base[i], base[i] + height);
                bounds
            }
        }
    }

    /// A box of the model's cells around it, or `None` if it has no cells.
    pub(crate) fn placed_bounds(&self, transform: &Transform) -> Option<Bounds> {
        Some(self.bounds()).filter(|bounds| !bounds.is_empty()).map(|bounds| transform.bounds(&bounds))
    }

    /// Whether its numbers are small enough for the exact arithmetic, with no negative size or radius.
    pub(crate) fn is_in_range(&self) -> bool {
        let near = |cell: Cell| cell.iter().all(|value| value.unsigned_abs() <= limits::COORDINATE as u64);
        let sized = |sizes: Cell| near(sizes) && sizes.iter().all(|&size| size >= 0);
        match *self {
            Self::Cell(cell) => near(cell),
            Self::Box(b) | Self::Edges(b) => {
                near(b.min) && sized(std::array::from_fn(|i| b.end[i].saturating_sub(b.min[i])))
            }
            Self::Line([from, to]) => near(from) && near(to),
            Self::Sphere { center, radius } => near(center) && sized([radius; 3]),
            Self::Ellipsoid { center, radii } => near(center) && sized(radii),
            Self::Cylinder { base, radius, height, .. } => near(base) && sized([radius, height, 0]),
        }
    }

    /// About the steps that drawing it takes, given its placed bounds within the volume.
    pub(crate) fn work(&self, transform: &Transform, bounds: &Bounds) -> u64 {
        let [x, y, z] = bounds.size().map(|cells| cells as u64);
        let bricks = BRICK_STEPS * (x / 16) * (y / 16) * (z / 16);
        match self {
            _ if bounds.is_empty() => 0,
            Self::Line(_) => LINE_CELL_STEPS * x.max(y).max(z),
            Self::Cell(_) | Self::Edges(_) => 0,
            Self::Box(_) if transform.keeps_cells() => bricks,
            _ => bricks + ROW_STEPS * y * z,
        }
    }

    /// Writes a material, or emptiness, to its cells within `clip`.
    pub(crate) fn draw(
        &self,
        transform: &Transform,
        grid: &mut Grid,
        clip: &Bounds,
        paint: Option<MaterialId>,
    ) -> Result<(), Exhausted> {
        let Some(bounds) = self.placed_bounds(transform) else { return Ok(()) };
        let clip = &bounds.intersection(clip);
        if clip.is_empty() {
            return Ok(());
        }
        if paint.is_none() {
            grid.charge_scan(clip);
        }
        let canvas = &mut Canvas { grid, clip, paint };
        match transform.cell_map() {
            Some(map) => exact::draw(&self.mapped(&map), canvas),
            None => sampled::draw(self, transform, canvas),
        }
    }

    /// The shape whose cells are this one's, moved by `map`.
    pub(crate) fn mapped(&self, map: &CellMap) -> Self {
        match *self {
            _ if *map == CellMap::IDENTITY => *self,
            Self::Cell(cell) => Self::Cell(map.cell(cell)),
            Self::Box(bounds) => Self::Box(map.bounds(&bounds)),
            Self::Edges(bounds) => Self::Edges(map.bounds(&bounds)),
            // The line's rule is stated in distances from its start, so it is the same in every direction.
            Self::Line(ends) => Self::Line(ends.map(|end| map.cell(end))),
            Self::Sphere { center, radius } => Self::Sphere { center: map.cell(center), radius },
            Self::Ellipsoid { center, radii } => {
                Self::Ellipsoid { center: map.cell(center), radii: map.vector(radii).map(i64::abs) }
            }
            Self::Cylinder { base, radius, height, axis } => {
                let (axis, is_reversed) = map.axis(axis);
                let mut base = map.cell(base);
                if is_reversed {
                    base[axis.index()] -= height - 1;
                }
                Self::Cylinder { base, radius, height, axis }
            }
        }
    }

    /// Its centre and radii, if it is a sphere or an ellipsoid that is not flat.
    fn round_radii(&self) -> Option<(Cell, Cell)> {
        match *self {
            Self::Sphere { center, radius } => Some((center, [radius; 3])),
            Self::Ellipsoid { center, radii } => Some((center, radii)),
            _ => None,
        }
        .filter(|(_, radii)| !radii.contains(&0))
    }
}

impl Canvas<'_> {
    fn fill_box(&mut self, bounds: &Bounds) -> Result<(), Exhausted> {
        self.grid.fill_box(&bounds.intersection(self.clip), self.paint)
    }
}

pub(crate) fn edges(bounds: Bounds) -> impl Iterator<Item = Bounds> {
    (0..12).map(move |edge| {
        let mut rod = bounds;
        for (step, at_end) in [(1, edge & 1 != 0), (2, edge & 2 != 0)] {
            let i = (edge / 4 + step) % 3;
            if at_end { rod.min[i] = bounds.end[i] - 1 } else { rod.end[i] = bounds.min[i] + 1 }
        }
        rod
    })
}
