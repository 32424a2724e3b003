//! From a distance shape to cells. Blocks are halved until wholly inside or outside, so cost follows the surface.

use glam::{DAffine3, DVec3, Vec3Swizzles};

use super::super::spine::thread;
use super::{DistanceShape, Primitive, Warp, cells_touching};
use crate::geometry::{Bounds, Cell, TOLERANCE, beside, cell_at, point};
use crate::voxel::{BRICK, Exhausted, Grid, MEMBER, Mask, Meter, NONE, Reach, Surroundings, cells_of, key_of};

/// Rounds of joining diagonal neighbours. One can make new pairs for the next.
const JOINING_ROUNDS: usize = 4;

struct Raster<'a> {
    solid: &'a DistanceShape,
    /// From the primitives' coordinates to the grid's, and back.
    forward: DAffine3,
    inverse: DAffine3,
    clip: Bounds,
    warp: Option<Warp>,
    meter: &'a Meter,
}

impl DistanceShape {
    /// Its cells within `clip`, once `placement` has taken it from the statement's coordinates to the grid's.
    pub(crate) fn cells(&self, placement: DAffine3, clip: &Bounds, meter: &Meter) -> Result<Grid, Exhausted> {
        let forward = placement * self.frame;
        let clip = cells_touching(&forward, self.extent(), TOLERANCE).intersection(clip);
        let mut raster = Raster { solid: self, forward, inverse: forward.inverse(), clip, warp: None, meter };
        let plain = raster.draw()?;
        let (Some((depth, seed)), Some(bounds)) = (self.dents, plain.bounds()) else { return Ok(plain) };
        let mut warp = Warp::new(self.extent(), depth, seed);
        let mut anchors = Vec::new();
        for (axis, is_high) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
            let mut side = bounds;
            if is_high {
                side.min[axis] = side.end[axis] - 1
            } else {
                side.end[axis] = side.min[axis] + 1
            }
            let outermost = plain.cropped(&side, meter)?;
            meter.charge(Warp::STEPS * outermost.count())?;
            // A tie is broken in the shape's own coordinates, so that a mirrored copy is a mirror image.
            let ranked = outermost
                .cells()
                .map(|cell| raster.local(cell))
                .map(|at| (warp.depth(at) + 1e-6 * seed.noise(at * 0.37), at));
            anchors.extend(ranked.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, at)| at));
        }
        warp.anchors = anchors;
        (raster.warp, raster.clip) = (Some(warp), bounds);
        raster.draw()
    }
}

impl Raster<'_> {
    fn draw(&self) -> Result<Grid, Exhausted> {
        self.meter.draw(|grid| {
            for primitive in &self.solid.primitives {
                let margin = TOLERANCE + self.warp.as_ref().map_or(0.0, |warp| warp.reach);
                let [low, high] = primitive.extent();
                self.fill(
                    primitive,
                    cells_touching(&self.forward, [low - margin, high + margin], 0.0).intersection(&self.clip),
                    grid,
                )?;
            }
            self.solid.spine.iter().try_for_each(|&ends| self.draw_spine(ends, grid))?;
            // Dents must not shrink the bounds, so one outermost cell on each side is always kept.
            let anchors = self.warp.iter().flat_map(|warp| &warp.anchors);
            anchors.into_iter().try_for_each(|&at| self.add(cell_at(self.forward.transform_point3(at)), grid))?;
            for _ in 0..JOINING_ROUNDS {
                let links = self.links(grid)?;
                if links.is_empty() {
                    break;
                }
                links.into_iter().try_for_each(|cell| self.add(cell, grid))?;
            }
            Ok(())
        })
    }

    fn add(&self, cell: Cell, grid: &mut Grid) -> Result<(), Exhausted> {
        grid.fill_box(&Bounds::new(cell, [1; 3]).intersection(&self.clip), Some(MEMBER))
    }

    fn local(&self, cell: Cell) -> DVec3 {
        self.inverse.transform_point3(point(cell) + 0.5)
    }

    /// The point of the undented shape that a cell's centre maps to.
    fn sample_point(&self, cell: Cell) -> DVec3 {
        self.warp.as_ref().map_or(self.local(cell), |warp| warp.source(self.local(cell)))
    }

    /// `Some(true)` if a block is surely all inside, `Some(false)` if surely all outside, and otherwise `None`.
    fn verdict(&self, primitive: &Primitive, block: &Bounds) -> Option<bool> {
        let half = (point(block.size()) - 1.0) / 2.0;
        let diagonals = [[1.0; 3], [-1.0, 1.0, 1.0], [1.0, -1.0, 1.0], [1.0, 1.0, -1.0]];
        let diagonals = diagonals.map(|signs| self.inverse.matrix3 * (half * DVec3::from(signs)));
        let most = |measure: fn(DVec3) -> f64| diagonals.map(measure).into_iter().fold(0.0, f64::max);
        let middle = self.inverse.transform_point3(block.middle());
        let is_between = |height: f64| middle.y.min(height - middle.y) > most(|diagonal| diagonal.y.abs()) + 0.01;
        let (distance, square_radius) = match primitive {
            // The ends of a thin prism are near to all its cells, but a block that lies between them can ignore them.
            Primitive::Extruded { outline, height } if self.warp.is_none() && is_between(*height) => {
                (outline.distance(middle.xz()), most(|diagonal| diagonal.xz().length_squared()))
            }
            _ => (primitive.distance(middle), most(DVec3::length_squared)),
        };
        let doubt = square_radius.sqrt() + 0.51 + self.warp.as_ref().map_or(0.0, |warp| warp.reach);
        (distance.abs() > doubt).then_some(distance < 0.0)
    }

    fn fill(&self, primitive: &Primitive, block: Bounds, grid: &mut Grid) -> Result<(), Exhausted> {
        if block.is_empty() {
            return Ok(());
        }
        self.meter.charge(8 + primitive.steps())?;
        if let Some(is_inside) = self.verdict(primitive, &block) {
            return if is_inside { grid.fill_box(&block, Some(MEMBER)) } else { Ok(()) };
        }
        // Cuts fall on multiples of a power of two, so a small block lies within one brick.
        let cuts = [0, 1, 2].map(|axis| ((block.min[axis] ^ block.max()[axis]) as u64).checked_ilog2());
        if let Some((axis, bit)) =
            (0..3).filter_map(|axis| Some((axis, cuts[axis].filter(|&bit| bit >= 2)?))).max_by_key(|&(_, bit)| bit)
        {
            let mut lower = block;
            let mut upper = block;
            let cut = block.max()[axis] >> bit << bit;
            (lower.end[axis], upper.min[axis]) = (cut, cut);
            return self.fill(primitive, lower, grid).and_then(|()| self.fill(primitive, upper, grid));
        }
        self.meter.charge(block.cell_count() * (primitive.steps() + self.warp.as_ref().map_or(0, |_| Warp::STEPS)))?;
        let mut mask: Mask = NONE;
        let mut is_inside = primitive.membership();
        for cell in block.cells().filter(|&cell| is_inside(self.sample_point(cell))) {
            let [x, y, z] = cell.map(|place| place as usize % BRICK);
            mask[y][z] |= 1 << x;
        }
        if mask == NONE { Ok(()) } else { grid.write(key_of(block.min), &mask, Some(MEMBER)) }
    }

    fn draw_spine(&self, ends: [DVec3; 2], grid: &mut Grid) -> Result<(), Exhausted> {
        let steps = self.warp.as_ref().map_or(40, |_| 20 * Warp::STEPS);
        let at = |share: f64| {
            let local = ends[0].lerp(ends[1], share);
            self.forward.transform_point3(self.warp.as_ref().map_or(local, |warp| warp.image(local)))
        };
        thread(ends.map(|end| self.forward.transform_point3(end)), (steps, at), &self.clip, grid, self.meter)
    }

    /// The cells that join each diagonal pair of cells: of those between the two, the ones nearest to the shape.
    fn links(&self, grid: &Grid) -> Result<Vec<Cell>, Exhausted> {
        let diagonals = Reach::Corners
            .offsets()
            .filter(|offset| *offset > [0; 3] && offset.iter().filter(|&&step| step != 0).count() > 1);
        let diagonals: Vec<_> = diagonals
            .map(|offset| {
                (
                    offset,
                    Bounds::spanning([0; 3], offset)
                        .cells()
                        .filter(|&way| way != [0; 3] && way != offset)
                        .collect::<Vec<_>>(),
                )
            })
            .collect();
        let mut links = Vec::new();
        let steps = self.solid.weight() as u64 + Warp::STEPS;
        for (key, brick) in grid.bricks().into_iter().filter(|(_, brick)| !brick.is_solid()) {
            self.meter.charge(600)?;
            let around = Surroundings::of(grid, key);
            for (offset, ways) in &diagonals {
                let row = |y: usize, z: usize| {
                    let own = brick.occupied(y)[z];
                    let pairs = if own == 0 { 0 } else { own & around.row(y, z, *offset) };
                    if pairs == 0 { 0 } else { ways.iter().fold(pairs, |pairs, &way| pairs & !around.row(y, z, way)) }
                };
                for cell in cells_of(key, &std::array::from_fn(|y| std::array::from_fn(|z| row(y, z)))) {
                    self.meter.charge(steps * ways.len() as u64)?;
                    let ranked: Vec<_> =
                        ways.iter().map(|&way| beside(cell, way)).map(|cell| (self.distance(cell), cell)).collect();
                    let nearest = ranked.iter().map(|&(distance, _)| distance).fold(f64::INFINITY, f64::min);
                    links.extend(
                        ranked.iter().filter(|(distance, _)| *distance <= nearest + 1e-6).map(|&(_, cell)| cell),
                    );
                }
            }
        }
        Ok(links)
    }

    fn distance(&self, cell: Cell) -> f64 {
        let point = self.sample_point(cell);
        self.solid.primitives.iter().map(|primitive| primitive.distance(point)).fold(f64::INFINITY, f64::min)
    }
}
