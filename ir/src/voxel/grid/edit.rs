//! Writing to a grid. Every edit counts its work, and stops when the grid alone is past a limit.

use std::collections::hash_map::Entry;
use std::ops::Range;

use super::brick::{Block, Mask, NONE, Stencil, row_bits};
use super::{BRICK, Brick, EDGE, Grid, Key, SPACE, brick_bounds, key_of};
use crate::base::{Diagnostic, limits};
use crate::geometry::{Bounds, CellMap};
use crate::voxel::color::MaterialId;

/// Steps of work for finding and writing one brick, whatever is written.
pub(crate) const BRICK_STEPS: u64 = 6;
/// Steps of work for writing a whole mask to a brick.
pub(super) const MASK_STEPS: u64 = 32;
/// Steps of work for finding where one row enters and leaves a curved shape.
pub(crate) const ROW_STEPS: u64 = 4;

/// Steps of work for reading one run of cells and finding where it goes.
const RUN_STEPS: u64 = 12;

#[derive(Debug)]
pub(crate) enum Exhausted {
    Work,
    Memory,
}

impl From<Exhausted> for Diagnostic {
    fn from(limit: Exhausted) -> Self {
        match limit {
            Exhausted::Work => limits::SCULPTING.error(),
            Exhausted::Memory => limits::too_much_memory(),
        }
    }
}

impl Grid {
    /// Writes a material, or emptiness, to a box that lies within [`SPACE`].
    pub(crate) fn fill_box(&mut self, bounds: &Bounds, paint: Option<MaterialId>) -> Result<(), Exhausted> {
        let write = |grid: &mut Self, key: Key| {
            let corner = brick_bounds(key).min;
            let local = |i: usize| {
                let clamp = |value: i64| (value - corner[i]).clamp(0, EDGE) as usize;
                clamp(bounds.min[i])..clamp(bounds.end[i])
            };
            let row = row_bits(bounds.min[0] - corner[0], bounds.end[0] - corner[0]);
            let block = Block { row, y: local(1), z: local(2) };
            if !block.is_whole_brick() {
                grid.work += (block.y.len() * block.z.len()) as u64 / 8;
            }
            grid.write(key, &block, paint)
        };
        if paint.is_none() || bounds.is_empty() {
            return self.keys_within(bounds).into_iter().try_for_each(|key| write(self, key));
        }
        let first = key_of(bounds.min);
        let last = key_of(bounds.max());
        let along = |i: usize| first[i]..=last[i];
        along(0).try_for_each(|x| along(1).try_for_each(|y| along(2).try_for_each(|z| write(self, [x, y, z]))))
    }

    /// Writes to the cells of a box that `span` gives for each row (y, z) along x.
    pub(crate) fn fill_rows(
        &mut self,
        bounds: &Bounds,
        paint: Option<MaterialId>,
        span: impl Fn(i64, i64) -> Range<i64>,
    ) -> Result<(), Exhausted> {
        let mut rows = Vec::new();
        let column = Bounds { min: [0, bounds.min[1], bounds.min[2]], end: [1, bounds.end[1], bounds.end[2]] };
        for key in keys(&column).filter(|_| !bounds.is_empty()) {
            let tile = brick_bounds(key).intersection(&column);
            rows.clear();
            for y in tile.along(1) {
                for z in tile.along(2) {
                    let span = span(y, z);
                    let clipped = span.start.max(bounds.min[0])..span.end.min(bounds.end[0]);
                    if !clipped.is_empty() {
                        rows.push((y as usize % BRICK, z as usize % BRICK, clipped));
                    }
                }
            }
            self.work += ROW_STEPS * (tile.size()[1] * tile.size()[2]) as u64;
            self.fill_tile(key, &rows, paint)?;
        }
        self.check()
    }

    /// Writes to spans along x, each with its y and z.
    pub(crate) fn fill_spans(
        &mut self,
        mut spans: Vec<([i64; 2], Range<i64>)>,
        paint: Option<MaterialId>,
    ) -> Result<(), Exhausted> {
        let tile = |([y, z], _): &([i64; 2], _)| key_of([0, *y, *z]);
        spans.sort_by_key(tile);
        for spans in spans.chunk_by(|a, b| tile(a) == tile(b)) {
            let rows = spans.iter().map(|([y, z], span)| (*y as usize % BRICK, *z as usize % BRICK, span.clone()));
            self.fill_tile(tile(&spans[0]), &Vec::from_iter(rows), paint)?;
        }
        Ok(())
    }

    /// Writes rows that all lie in one line of bricks along x.
    fn fill_tile(
        &mut self,
        [_, key_y, key_z]: Key,
        rows: &[(usize, usize, Range<i64>)],
        paint: Option<MaterialId>,
    ) -> Result<(), Exhausted> {
        let spans = || rows.iter().map(|(_, _, span)| span.clone());
        let Some(any) = spans().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) else { return Ok(()) };
        let every = spans().fold(any.clone(), |a, b| a.start.max(b.start)..a.end.min(b.end));
        for key_x in any.start.div_euclid(EDGE)..=(any.end - 1).div_euclid(EDGE) {
            let key = [key_x as i16, key_y, key_z];
            let left = key_x * EDGE;
            if rows.len() == BRICK * BRICK && every.start <= left && left + EDGE <= every.end {
                self.write(key, &Block { row: u16::MAX, y: 0..BRICK, z: 0..BRICK }, paint)?;
                continue;
            }
            let mut mask: Mask = NONE;
            for (y, z, span) in rows {
                mask[*y][*z] |= row_bits(span.start - left, span.end - left);
            }
            self.work += MASK_STEPS + rows.len() as u64 / 4;
            if mask != NONE {
                self.write(key, &mask, paint)?;
            }
        }
        Ok(())
    }

    pub(crate) fn replace(&mut self, from: MaterialId, to: MaterialId) -> Result<(), Exhausted> {
        for key in self.keys_within(&SPACE) {
            let brick = &self.bricks[&key];
            self.work += if brick.is_solid() { BRICK_STEPS } else { MASK_STEPS };
            if !brick.is_solid() || brick.material([0; 3]) == from {
                let cells = brick.cells_holding(from);
                if cells != NONE {
                    self.write(key, &cells, Some(to))?;
                }
            }
        }
        self.check()
    }

    /// A new grid with the voxels of `source`, moved by `map` and clipped to `clip`.
    pub(crate) fn moved(&self, source: &Bounds, map: &CellMap, clip: &Bounds) -> Result<Grid, Exhausted> {
        let mut moved = Grid { work: self.work, ..Grid::default() };
        for key in self.keys_within(source) {
            let brick = &self.bricks[&key];
            moved.work += if brick.is_solid() { BRICK_STEPS } else { 2 * MASK_STEPS };
            for_each_run(key, brick, source, |run, material| {
                moved.work += RUN_STEPS;
                moved.fill_box(&map.bounds(&run).intersection(clip), Some(material))
            })?;
        }
        moved.settle();
        moved.check().map(|()| moved)
    }

    /// Writes the voxels of another grid over these, and takes over its count of work.
    pub(crate) fn overlay(&mut self, other: Grid) -> Result<(), Exhausted> {
        self.work = self.work.max(other.work);
        for (key, brick) in other.bricks {
            if brick.is_solid() || !self.bricks.contains_key(&key) {
                self.mask_bytes += brick.heap_bytes();
                self.mask_bytes -= self.bricks.insert(key, brick).map_or(0, |old| old.heap_bytes());
                continue;
            }
            for (material, cells) in brick.by_material() {
                self.work += 2 * MASK_STEPS;
                self.write(key, &cells, Some(material))?;
            }
        }
        self.check()
    }

    /// Adds a grid that has none of its bricks in the same place as one of these, and its count of work.
    pub(crate) fn take_in(&mut self, other: Grid) {
        (self.work, self.mask_bytes) = (self.work + other.work, self.mask_bytes + other.mask_bytes);
        self.bricks.extend(other.bricks);
    }

    /// Frees the masks of bricks that have become solid piece by piece.
    pub(crate) fn settle(&mut self) {
        for brick in self.bricks.values_mut().filter(|brick| !brick.is_solid()) {
            let material = brick.material([0; 3]);
            if brick.cells_holding(material).is_whole_brick() {
                self.mask_bytes -= brick.heap_bytes();
                *brick = Brick::solid(material);
            }
        }
    }

    pub(crate) fn write(
        &mut self,
        key: Key,
        stencil: &impl Stencil,
        paint: Option<MaterialId>,
    ) -> Result<(), Exhausted> {
        self.work += BRICK_STEPS;
        let is_whole = stencil.is_whole_brick();
        let mut entry = match (self.bricks.entry(key), paint) {
            (Entry::Occupied(entry), _) => {
                self.mask_bytes -= entry.get().heap_bytes();
                entry
            }
            (Entry::Vacant(entry), Some(material)) => {
                entry.insert_entry(if is_whole { Brick::solid(material) } else { Brick::vacant(material) })
            }
            (Entry::Vacant(_), None) => return self.check(),
        };
        let brick = entry.get_mut();
        match paint {
            _ if !is_whole => brick.write(stencil, paint),
            Some(material) => *brick = Brick::solid(material),
            None => {}
        }
        if paint.is_none() && (is_whole || *brick.occupancy() == NONE) {
            entry.remove();
        } else {
            self.mask_bytes += brick.heap_bytes();
        }
        self.check()
    }

    fn check(&self) -> Result<(), Exhausted> {
        if self.work > limits::WORK {
            Err(Exhausted::Work)
        } else if self.bytes() > limits::VOXEL_BYTES {
            Err(Exhausted::Memory)
        } else {
            Ok(())
        }
    }

    /// The places of the stored bricks that a box touches, in order.
    pub(super) fn keys_within(&self, bounds: &Bounds) -> Vec<Key> {
        if bricks_touched(bounds).cell_count() <= self.bricks.len() as u64 {
            return keys(bounds).filter(|key| self.bricks.contains_key(key)).collect();
        }
        let touches = |key: &Key| !brick_bounds(*key).intersection(bounds).is_empty();
        let mut keys: Vec<Key> = self.bricks.keys().copied().filter(touches).collect();
        keys.sort_unstable();
        keys
    }

    /// Counts work that was done for this grid without writing to it.
    pub(crate) fn charge(&mut self, steps: u64) -> Result<(), Exhausted> {
        self.work += steps;
        self.check()
    }

    /// Counts the work of looking through the grid, for an edit that may then find nothing to do.
    pub(crate) fn charge_scan(&mut self, bounds: &Bounds) {
        self.work += self.scan_steps(bounds);
    }

    pub(super) fn scan_steps(&self, bounds: &Bounds) -> u64 {
        bricks_touched(bounds).cell_count().min(self.bricks.len() as u64)
    }

    /// The part of a box that can hold voxels. It is worked out only if that is quicker than going through the box.
    pub(crate) fn narrowed(&self, bounds: &Bounds) -> Bounds {
        if bricks_touched(bounds).cell_count() <= self.bricks.len() as u64 {
            return *bounds;
        }
        self.bounds().unwrap_or_default().intersection(bounds)
    }
}

/// Calls `visit` with boxes of one material that make up a brick's voxels within `clip`.
pub(super) fn for_each_run(
    key: Key,
    brick: &Brick,
    clip: &Bounds,
    mut visit: impl FnMut(Bounds, MaterialId) -> Result<(), Exhausted>,
) -> Result<(), Exhausted> {
    let whole = brick_bounds(key);
    let within = whole.intersection(clip);
    let [left, bottom, back] = whole.min;
    let wanted = row_bits(within.min[0] - left, within.end[0] - left);
    if brick.is_solid() {
        return visit(within, brick.material([0; 3]));
    }
    for y in within.along(1) {
        let level = (y - bottom) as usize;
        let mut layer = brick.occupied(level).map(|row| row & wanted);
        for z in within.along(2) {
            let row = &mut layer[(z - back) as usize];
            while *row != 0 {
                let start = row.trailing_zeros();
                let material = brick.material([start as usize, level, (z - back) as usize]);
                let alike = *row & brick.holding_row(level, (z - back) as usize, material);
                let length = (alike >> start).trailing_ones();
                *row &= !row_bits(start.into(), (start + length).into());
                visit(Bounds::new([left + i64::from(start), y, z], [length.into(), 1, 1]), material)?;
            }
        }
    }
    Ok(())
}

/// The bricks that a box touches, as a box that is counted in bricks.
fn bricks_touched(bounds: &Bounds) -> Bounds {
    let bounds = bounds.intersection(&SPACE);
    if bounds.is_empty() {
        return Bounds::default();
    }
    Bounds::spanning(key_of(bounds.min).map(i64::from), key_of(bounds.max()).map(i64::from))
}

/// Their places, sorted by x, then y, then z.
fn keys(bounds: &Bounds) -> impl Iterator<Item = Key> + use<> {
    bricks_touched(bounds).cells().map(|place| place.map(|place| place as i16))
}
