//! Finds exposed faces sixteen at a time, and hands each plane of them over to be merged.
//!
//! The unit of work is a slab: the bricks that share one coordinate. Each brick is turned so that its levels lie
//! across the slab's axis; within a level, u runs along the bits of a row and v over the rows.

mod plane;

use rayon::prelude::*;
use vxs_ir::{Axis, BRICK, Brick, Choice, Diagnostic, Grid, Key, Layer, MaterialId};

use self::plane::{Plane, Rectangle};
use crate::{Face, Quad, QuadCount};

/// Below this many bricks, waking other threads costs more than it saves.
const BRICKS_FOR_THREADS: usize = 512;

type Placed<'a> = (Key, &'a Brick);

/// The quads of a grid. `made` counts the quads of the whole model.
pub(crate) fn quads(grid: &Grid, see_through: &[MaterialId], made: &QuadCount) -> Result<Vec<Quad>, Diagnostic> {
    let bricks = grid.bricks();
    let mut quads = Vec::new();
    for &axis in Axis::ALL {
        let mesher = Mesher { grid, see_through, made, axis };
        let mut outer: Vec<Placed> = bricks.iter().copied().filter(|&placed| !mesher.is_buried(placed)).collect();
        let [u, across, v] = mesher.axes();
        outer.sort_unstable_by_key(|(place, _)| {
            [across, v, u].iter().fold(0, |rank, &i| (rank << 16) + i64::from(place[i]))
        });
        let slabs: Vec<_> = outer.chunk_by(|a, b| a.0[across] == b.0[across]).collect();
        if outer.len() < BRICKS_FOR_THREADS || rayon::current_num_threads() == 1 {
            slabs.iter().try_for_each(|slab| mesher.mesh_slab(slab, &mut quads))?;
            continue;
        }
        let mesh_alone = |slab: &&[Placed]| {
            let mut quads = Vec::new();
            mesher.mesh_slab(slab, &mut quads).map(|()| quads)
        };
        let made = slabs.par_iter().map(mesh_alone).collect::<Result<Vec<_>, _>>()?;
        quads.reserve(made.iter().map(Vec::len).sum());
        made.iter().for_each(|slab| quads.extend_from_slice(slab));
    }
    Ok(quads)
}

struct Mesher<'a> {
    grid: &'a Grid,
    see_through: &'a [MaterialId],
    made: &'a QuadCount,
    axis: Axis,
}

impl Mesher<'_> {
    /// The model's axes that a turned brick's x, y and z stand for.
    fn axes(&self) -> [usize; 3] {
        match self.axis {
            Axis::X => [1, 0, 2],
            Axis::Y => [0, 1, 2],
            Axis::Z => [0, 2, 1],
        }
    }

    #[inline(always)]
    fn unturned<T>(&self, [u, v]: [T; 2], across: T) -> [T; 3] {
        match self.axis {
            Axis::X => [across, u, v],
            Axis::Y => [u, across, v],
            Axis::Z => [u, v, across],
        }
    }

    fn neighbour(&self, mut place: Key, is_positive: bool) -> Option<&Brick> {
        place[self.axis.index()] += if is_positive { 1 } else { -1 };
        self.grid.brick(place)
    }

    fn is_buried(&self, (place, brick): Placed) -> bool {
        let is_covered = |side| self.neighbour(place, side).is_some_and(Brick::is_solid);
        brick.is_solid() && self.see_through.is_empty() && is_covered(false) && is_covered(true)
    }

    fn mesh_slab(&self, slab: &[Placed], quads: &mut Vec<Quad>) -> Result<(), Diagnostic> {
        let turned: Vec<Brick> = slab.iter().map(|(_, brick)| brick.with_levels_across(self.axis)).collect();
        let [u, across, v] = self.axes();
        let mut plane = Plane::default();
        for is_positive in [false, true] {
            let face = Face { axis: self.axis, is_positive };
            let edge = if is_positive { BRICK - 1 } else { 0 };
            for level in 0..BRICK {
                for (&(place, _), brick) in slab.iter().zip(&turned) {
                    let faces = match level == edge {
                        true => self.faces_at_edge(brick, level, self.neighbour(place, is_positive)),
                        false => self.faces(brick, level, brick, if is_positive { level + 1 } else { level - 1 }),
                    };
                    if !is_empty(faces) {
                        plane.push(faces, brick, [place[u], place[v]]);
                    }
                }
                let depth = slab[0].0[across] * BRICK as i16 + level as i16;
                let before = quads.len();
                plane.merge(level, |Rectangle { min, size, material }| {
                    let min = self.unturned(min, depth);
                    let size = self.unturned(size, 1);
                    quads.push(Quad { min, size, face, material, lean: Default::default() });
                });
                let added = quads.len() - before;
                self.made.add(added)?;
            }
        }
        Ok(())
    }

    /// The faces of one level that the facing level, of the same or another turned brick, leaves exposed.
    #[inline(always)]
    fn faces(&self, brick: &Brick, level: usize, facing: &Brick, facing_level: usize) -> Layer {
        let mut hiding = facing.occupied(facing_level);
        for &material in self.see_through {
            hiding = without(hiding, without(facing.holding(facing_level, material), brick.holding(level, material)));
        }
        without(brick.occupied(level), hiding)
    }

    fn faces_at_edge(&self, brick: &Brick, level: usize, neighbour: Option<&Brick>) -> Layer {
        let facing_level = BRICK - 1 - level;
        match neighbour {
            None => brick.occupied(level),
            Some(other) if self.see_through.is_empty() => {
                without(brick.occupied(level), other.occupied_across(self.axis, facing_level))
            }
            Some(other) => self.faces(brick, level, &other.with_levels_across(self.axis), facing_level),
        }
    }
}

#[inline]
fn is_empty(layer: Layer) -> bool {
    bytemuck::cast::<_, [u64; 4]>(layer).iter().fold(0, |any, word| any | word) == 0
}

#[inline]
fn without(layer: Layer, other: Layer) -> Layer {
    std::array::from_fn(|row| layer[row] & !other[row])
}
