//! Filling a grid one voxel at a time, quickly.

use rustc_hash::FxHashMap;

use super::brick::NONE;
use super::{Brick, EDGE, Grid, Key, Mask, SPACE, key_of};
use crate::base::{Diagnostic, limits};
use crate::geometry::Cell;
use crate::voxel::color::MaterialId;

/// Collects voxels in any order. The last write to a cell wins.
pub(crate) struct GridWriter {
    /// For each brick: occupancy, and then a mask for each bit of the material.
    masks: Vec<Mask>,
    masks_each: usize,
    /// Where each brick's masks start.
    starts: FxHashMap<Key, usize>,
    last: Option<(Key, usize)>,
    is_full: bool,
}

impl GridWriter {
    /// An empty writer. It is quickest if the materials' indices are below `materials`.
    pub(crate) fn new(materials: usize) -> Self {
        let bits = (usize::BITS - materials.saturating_sub(1).leading_zeros()) as usize;
        Self { masks: Vec::new(), masks_each: 1 + bits, starts: FxHashMap::default(), last: None, is_full: false }
    }

    /// Writes a voxel. One outside [`SPACE`] is dropped.
    #[inline(always)]
    pub(crate) fn set(&mut self, cell: Cell, material: MaterialId) {
        self.set_in_brick(cell, 1, material);
    }

    /// Writes `length` voxels along +x.
    #[inline(always)]
    pub(crate) fn set_run(&mut self, mut cell: Cell, length: usize, material: MaterialId) {
        let end = cell[0] + length as i64;
        while cell[0] < end {
            let count = (end - cell[0]).min(EDGE - cell[0].rem_euclid(EDGE));
            self.set_in_brick(cell, count as u32, material);
            cell[0] += count;
        }
    }

    #[inline(always)]
    fn set_in_brick(&mut self, cell: Cell, length: u32, material: MaterialId) {
        if !SPACE.contains(cell) {
            return;
        }
        if u64::from(material.0) >> (self.masks_each - 1) != 0 {
            self.widen(material);
        }
        let key = key_of(cell);
        let start = match self.last {
            Some((last, start)) if last == key => start,
            _ => match self.start_of(key) {
                Some(start) => start,
                None => return,
            },
        };
        let [x, y, z] = super::within_brick(cell);
        let mut bits = u64::from(material.0) << 1 | 1;
        let cells = (((1u32 << length) - 1) << x) as u16;
        for mask in &mut self.masks[start..start + self.masks_each] {
            mask[y][z] = mask[y][z] & !cells | cells & (bits as u16 & 1).wrapping_neg();
            bits >>= 1;
        }
    }

    pub(crate) fn finish(self) -> Result<Grid, Diagnostic> {
        if self.is_full {
            return Err(limits::too_much_memory());
        }
        let brick = |(key, start): (Key, usize)| (key, Brick::from_masks(&self.masks[start..start + self.masks_each]));
        let bricks: FxHashMap<_, _> = self.starts.into_iter().map(brick).collect();
        Ok(Grid { mask_bytes: bricks.values().map(Brick::heap_bytes).sum(), bricks, ..Grid::default() })
    }

    #[cold]
    fn widen(&mut self, material: MaterialId) {
        let old = self.masks_each;
        let new = 1 + (u32::BITS - material.0.leading_zeros()) as usize;
        let pad = |masks: &[Mask]| masks.iter().copied().chain(std::iter::repeat(NONE)).take(new).collect::<Vec<_>>();
        self.masks = self.masks.chunks(old).flat_map(pad).collect();
        self.starts.values_mut().for_each(|start| *start = *start / old * new);
        (self.masks_each, self.last) = (new, None);
    }

    fn start_of(&mut self, key: Key) -> Option<usize> {
        let start = match self.starts.get(&key) {
            Some(&start) => start,
            None if size_of_val(&self.masks[..]) as u64 > limits::VOXEL_BYTES => {
                self.is_full = true;
                return None;
            }
            None => {
                self.masks.resize(self.masks.len() + self.masks_each, NONE);
                *self.starts.entry(key).or_insert(self.masks.len() - self.masks_each)
            }
        };
        self.last = Some((key, start));
        Some(start)
    }
}
