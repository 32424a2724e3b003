//! The sparse grid: only bricks that hold something are stored.

mod ball;
mod brick;
mod compare;
mod derive;
mod edit;
mod fine;
mod halve;
mod morph;
mod outline;
mod packed;
mod pieces;
mod sets;
mod writer;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

pub(crate) use self::brick::{ALL, Mask, NONE};
pub use self::brick::{BRICK, Brick, Layer};
pub(crate) use self::compare::Run;
pub(crate) use self::edit::{BRICK_STEPS, Exhausted, ROW_STEPS};
pub use self::fine::Fineness;
pub(crate) use self::morph::{Reach, Surroundings};
pub use self::pieces::DisjointSets;
pub(crate) use self::pieces::near;
pub(crate) use self::sets::{MEMBER, Meter, cells_of};
pub(crate) use self::writer::GridWriter;
use super::color::MaterialId;
use crate::geometry::{Axis, Bounds, Cell};

const EDGE: i64 = BRICK as i64;

/// Every cell that a grid can hold. The corners of each fit 16 bits.
pub(crate) const SPACE: Bounds = Bounds { min: [-32_752; 3], end: [32_752; 3] };

/// A brick's x, y and z, counted in bricks.
pub type Key = [i16; 3];

/// The voxels of one part. Memory follows the content, not the volume.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    bricks: FxHashMap<Key, Brick>,
    mask_bytes: usize,
    /// Steps of work spent on this grid so far.
    work: u64,
    /// The voxels that these are a sample of.
    fine: Option<std::sync::Arc<(Grid, Fineness)>>,
    /// The voxels that these were cut from, whose form they are shaded by.
    pub(super) whole: Option<std::sync::Arc<Grid>>,
}

/// Looks up cells of a grid, quickly when they lie near each other.
pub struct GridReader<'a> {
    grid: &'a Grid,
    last: Option<(Key, Option<&'a Brick>)>,
}

impl Grid {
    /// The material of a cell, or `None` if it is empty.
    pub fn get(&self, cell: Cell) -> Option<MaterialId> {
        self.reader().get(cell)
    }

    pub(crate) fn cut_from(self, whole: &std::sync::Arc<Grid>) -> Self {
        Self { whole: Some(whole.clone()), ..self }
    }

    #[doc(hidden)]
    pub fn reader(&self) -> GridReader<'_> {
        GridReader { grid: self, last: None }
    }

    /// Whether it holds no voxel.
    pub fn is_empty(&self) -> bool {
        self.bricks.is_empty()
    }

    /// The number of voxels.
    pub fn count(&self) -> u64 {
        self.bricks.values().map(Brick::count).sum()
    }

    /// The number of voxels of each material.
    pub fn count_by_material(&self) -> BTreeMap<MaterialId, u64> {
        let mut counts = BTreeMap::new();
        for brick in self.bricks.values() {
            if brick.is_solid() {
                *counts.entry(brick.material([0; 3])).or_default() += brick.count();
            } else {
                for (material, cells) in brick.by_material() {
                    *counts.entry(material).or_default() += brick::count(&cells);
                }
            }
        }
        counts
    }

    /// The smallest box around the voxels, if there are any.
    pub fn bounds(&self) -> Option<Bounds> {
        self.bricks.iter().fold(None, |known: Option<Bounds>, (&key, brick)| {
            let whole = brick_bounds(key);
            if known.is_some_and(|known| known.union(whole) == known) {
                return known;
            }
            let own = if brick.is_solid() { whole } else { occupied_bounds(whole.min, brick) };
            Some(known.map_or(own, |known| known.union(own)))
        })
    }

    /// The count and the bounds of each brick that a box touches.
    pub(crate) fn brick_tallies(&self, region: &Bounds) -> impl Iterator<Item = (u64, Bounds)> {
        self.keys_within(region).into_iter().map(|key| {
            let brick = &self.bricks[&key];
            let whole = brick_bounds(key);
            (brick.count(), if brick.is_solid() { whole } else { occupied_bounds(whole.min, brick) })
        })
    }

    /// The bricks that hold a voxel, with their places counted in bricks, sorted by x, then y, then z.
    #[doc(hidden)]
    pub fn bricks(&self) -> Vec<(Key, &Brick)> {
        let mut bricks: Vec<_> = self.bricks.iter().map(|(&key, brick)| (key, brick)).collect();
        bricks.sort_unstable_by_key(|&(key, _)| rank(key));
        bricks
    }

    /// The number of bricks, which is what a pass over the grid costs.
    #[doc(hidden)]
    pub fn brick_count(&self) -> usize {
        self.bricks.len()
    }

    /// The brick at a place counted in bricks.
    #[doc(hidden)]
    pub fn brick(&self, place: Key) -> Option<&Brick> {
        self.bricks.get(&place)
    }

    /// Visits every voxel, brick by brick. The order depends only on the cells.
    pub(crate) fn for_each_voxel(&self, mut visit: impl FnMut(Cell, MaterialId)) {
        for (key, brick) in self.bricks() {
            let _ = edit::for_each_run(key, brick, &SPACE, |run, material| {
                for (y, z) in run.along(1).flat_map(|y| run.along(2).map(move |z| (y, z))) {
                    run.along(0).for_each(|x| visit([x, y, z], material));
                }
                Ok(())
            });
        }
    }

    /// Every voxel, sorted by x, then y, then z.
    pub fn voxels(&self) -> Vec<(Cell, MaterialId)> {
        let mut voxels = Vec::new();
        self.for_each_voxel(|cell, material| voxels.push((cell, material)));
        voxels.sort_unstable();
        voxels
    }

    pub(crate) fn bytes(&self) -> u64 {
        // The factor 3 is because a hash table is about half empty, and keeps its old storage while it grows.
        (self.mask_bytes + self.bricks.len() * 3 * size_of::<(Key, Brick)>()) as u64
    }

    pub(crate) fn work(&self) -> u64 {
        self.work
    }

    /// Boxes of one material each that together are exactly the voxels.
    pub(crate) fn boxes(&self) -> Vec<(Bounds, MaterialId)> {
        let mut boxes = Vec::new();
        for (key, brick) in self.bricks() {
            let first = boxes.len();
            let _ = edit::for_each_run(key, brick, &SPACE, |run, material| {
                boxes.push((run, material));
                Ok(())
            });
            // Joining within the brick first keeps the list short.
            let runs = boxes.split_off(first);
            boxes.extend(join(join(runs, 2), 1));
        }
        (0..3).fold(boxes, join)
    }
}

impl<'a> GridReader<'a> {
    #[inline]
    pub fn get(&mut self, cell: Cell) -> Option<MaterialId> {
        self.brick_holding(cell).map(|brick| brick.material(within_brick(cell)))
    }

    #[inline]
    pub(crate) fn is_occupied(&mut self, cell: Cell) -> bool {
        self.brick_holding(cell).is_some()
    }

    /// Which of the 3×3 cells around one are occupied, in the plane across `axis`. The result is indexed `[v][u]`,
    /// where u and v are the axes that follow `axis` in the cycle x, y, z.
    #[inline]
    pub fn occupied_around(&mut self, cell: Cell, axis: Axis) -> [[bool; 3]; 3] {
        let u = (axis.index() + 1) % 3;
        let v = (axis.index() + 2) % 3;
        let local = within_brick(cell);
        if !(1..BRICK - 1).contains(&local[u]) || !(1..BRICK - 1).contains(&local[v]) {
            return three_by_three(|du, dv| {
                let mut near = cell;
                (near[u], near[v]) = (cell[u] + du as i64 - 1, cell[v] + dv as i64 - 1);
                self.is_occupied(near)
            });
        }
        let Some(mask) = self.brick_around(cell).map(Brick::occupancy) else { return [[false; 3]; 3] };
        let [x, y, z] = local;
        match axis {
            Axis::X => three_by_three(|dy, dz| mask[y + dy - 1][z + dz - 1] >> x & 1 == 1),
            Axis::Y => three_by_three(|dz, dx| mask[y][z + dz - 1] >> (x + dx - 1) & 1 == 1),
            Axis::Z => three_by_three(|dx, dy| mask[y + dy - 1][z] >> (x + dx - 1) & 1 == 1),
        }
    }

    #[inline]
    fn brick_holding(&mut self, cell: Cell) -> Option<&'a Brick> {
        let [x, y, z] = within_brick(cell);
        self.brick_around(cell).filter(|brick| brick.occupancy()[y][z] >> x & 1 == 1)
    }

    #[inline]
    fn brick_around(&mut self, cell: Cell) -> Option<&'a Brick> {
        if !SPACE.contains(cell) {
            return None;
        }
        let key = key_of(cell);
        match self.last {
            Some((last, brick)) if last == key => brick,
            _ => self.last.insert((key, self.grid.bricks.get(&key))).1,
        }
    }
}

#[inline]
fn three_by_three(mut at: impl FnMut(usize, usize) -> bool) -> [[bool; 3]; 3] {
    [0, 1, 2].map(|outer| [0, 1, 2].map(|inner| at(inner, outer)))
}

#[inline]
fn within_brick(cell: Cell) -> [usize; 3] {
    cell.map(|value| value as usize % BRICK)
}

/// The brick that holds a cell of [`SPACE`].
#[inline]
pub(crate) fn key_of(cell: Cell) -> Key {
    cell.map(|value| (value >> BRICK.ilog2()) as i16)
}

/// One number that sorts as the key does, and faster.
#[inline]
fn rank(key: Key) -> i64 {
    key.into_iter().fold(0, |rank, place| (rank << i16::BITS) + i64::from(place))
}

pub(crate) fn brick_bounds(key: Key) -> Bounds {
    Bounds::new(key.map(|place| i64::from(place) * EDGE), [EDGE; 3])
}

fn occupied_bounds(corner: Cell, brick: &Brick) -> Bounds {
    let mut used = [0u16; 3];
    for (y, layer) in brick.occupancy().iter().enumerate() {
        for (z, &row) in layer.iter().enumerate() {
            let any = u16::from(row != 0);
            used = [used[0] | row, used[1] | any << y, used[2] | any << z];
        }
    }
    Bounds {
        min: std::array::from_fn(|i| corner[i] + i64::from(used[i].trailing_zeros())),
        end: std::array::from_fn(|i| corner[i] + EDGE - i64::from(used[i].leading_zeros())),
    }
}

/// Joins boxes that meet along an axis and are alike across it.
fn join(mut boxes: Vec<(Bounds, MaterialId)>, axis: usize) -> Vec<(Bounds, MaterialId)> {
    let u = (axis + 1) % 3;
    let v = (axis + 2) % 3;
    let section = |(b, material): &(Bounds, MaterialId)| (*material, b.min[u], b.min[v], b.end[u], b.end[v]);
    boxes.sort_unstable_by_key(|entry| (section(entry), entry.0.min[axis]));
    boxes.dedup_by(|next, kept| {
        let meets = section(next) == section(kept) && next.0.min[axis] == kept.0.end[axis];
        if meets {
            kept.0.end[axis] = next.0.end[axis];
        }
        meets
    });
    boxes
}
