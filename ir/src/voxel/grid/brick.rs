//! A cube of 16³ cells, stored as bit masks.

use crate::geometry::Axis;
use crate::voxel::color::MaterialId;

/// Cells along each edge of a [`Brick`].
pub const BRICK: usize = 16;

/// One bit for each cell of a level of a brick: bit x of entry z.
pub type Layer = [u16; BRICK];

/// One bit for each cell of a brick: a [`Layer`] for each y.
pub(crate) type Mask = [Layer; BRICK];

pub(crate) const NONE: Mask = [[0; BRICK]; BRICK];
pub(crate) const ALL: Mask = [[u16::MAX; BRICK]; BRICK];

/// The cells of one brick.
///
/// Materials are sliced into bits: there is a mask for each bit of the palette index that varies within the
/// brick. One colour thus needs only the occupancy mask and a solid brick none at all, a palette of any size
/// fits, and sixteen cells are written or compared with one instruction per mask.
#[derive(Clone, Debug)]
pub struct Brick {
    /// The bits of the palette index that all the cells share.
    shared: u32,
    /// The bits that have a mask of their own.
    varying: u32,
    /// Occupancy, then the varying bits from the lowest up. Empty if the brick is solid and of one material.
    masks: Box<[Mask]>,
}

impl Brick {
    /// Which cells of level `y` are occupied.
    #[inline]
    pub fn occupied(&self, y: usize) -> Layer {
        self.occupancy()[y]
    }

    /// Which cells are occupied in a level of [`Brick::with_levels_across`], without turning the whole brick.
    pub fn occupied_across(&self, axis: Axis, level: usize) -> Layer {
        let mask = self.occupancy();
        match axis {
            Axis::X => mask.iter().enumerate().fold([0; BRICK], |gathered, (y, layer)| {
                std::array::from_fn(|z| gathered[z] | (layer[z] >> level & 1) << y)
            }),
            Axis::Y => mask[level],
            Axis::Z => std::array::from_fn(|y| mask[y][level]),
        }
    }

    /// Which cells of row `z` of level `y` hold this material.
    #[inline]
    pub fn holding_row(&self, y: usize, z: usize, material: MaterialId) -> u16 {
        let row = if material.0 & !self.varying == self.shared { self.occupancy()[y][z] } else { 0 };
        self.planes().fold(row, |row, (bit, mask)| row & if material.0 & bit == 0 { !mask[y][z] } else { mask[y][z] })
    }

    /// Which cells of level `y` hold this material.
    #[inline]
    pub fn holding(&self, y: usize, material: MaterialId) -> Layer {
        if material.0 & !self.varying != self.shared {
            return [0; BRICK];
        }
        let mut layer = self.occupied(y);
        for (bit, mask) in self.planes() {
            let flip = if material.0 & bit == 0 { u16::MAX } else { 0 };
            for (row, bits) in layer.iter_mut().zip(mask[y]) {
                *row &= bits ^ flip;
            }
        }
        layer
    }

    /// The material of a cell, which means nothing unless the cell is occupied.
    #[inline]
    pub fn material(&self, [x, y, z]: [usize; 3]) -> MaterialId {
        MaterialId(self.planes().fold(self.shared, |id, (bit, mask)| id | (bit * u32::from(mask[y][z] >> x & 1))))
    }

    /// The material of all its voxels, if it has only ever held one.
    #[inline]
    pub fn only_material(&self) -> Option<MaterialId> {
        (self.varying == 0).then_some(MaterialId(self.shared))
    }

    /// Whether every cell holds the same material.
    pub fn is_solid(&self) -> bool {
        self.masks.is_empty()
    }

    /// The brick with `axis` and y exchanged, so that its levels lie across `axis`.
    pub fn with_levels_across(&self, axis: Axis) -> Self {
        let exchange = |mask: &Mask| match axis {
            Axis::X => exchange_x_and_y(*mask),
            Axis::Y => *mask,
            Axis::Z => std::array::from_fn(|z| std::array::from_fn(|y| mask[y][z])),
        };
        Self { masks: self.masks.iter().map(exchange).collect(), ..*self }
    }

    pub(crate) fn solid(material: MaterialId) -> Self {
        Self { shared: material.0, varying: 0, masks: Box::default() }
    }

    /// Builds a brick from its occupancy mask, followed by a mask for each bit of the palette index.
    pub(super) fn from_masks(masks: &[Mask]) -> Self {
        let mut kept = Vec::with_capacity(masks.len());
        let mut shared = 0;
        let mut varying = 0;
        kept.push(masks[0]);
        for (bit, mask) in masks[1..].iter().enumerate().filter(|(_, mask)| **mask != NONE) {
            if *mask == masks[0] {
                shared |= 1 << bit;
            } else {
                varying |= 1 << bit;
                kept.push(*mask);
            }
        }
        if varying == 0 && masks[0] == ALL {
            kept.clear();
        }
        Self { shared, varying, masks: kept.into() }
    }

    pub(super) fn as_raw(&self) -> (u32, u32, &[Mask]) {
        (self.shared, self.varying, &self.masks)
    }

    pub(super) fn from_raw(shared: u32, varying: u32, masks: Box<[Mask]>) -> Self {
        Self { shared, varying, masks }
    }

    pub(crate) fn vacant(material: MaterialId) -> Self {
        Self { masks: Box::new([NONE]), ..Self::solid(material) }
    }

    #[inline]
    pub(crate) fn occupancy(&self) -> &Mask {
        self.masks.first().unwrap_or(&ALL)
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.masks)
    }

    pub(crate) fn count(&self) -> u64 {
        if self.is_solid() { (BRICK * BRICK * BRICK) as u64 } else { count(self.occupancy()) }
    }

    /// Writes a material, or emptiness, to the cells of a stencil.
    pub(crate) fn write(&mut self, stencil: &impl Stencil, paint: Option<MaterialId>) {
        if self.is_solid() {
            if paint == Some(MaterialId(self.shared)) {
                return;
            }
            self.masks = Box::new([ALL]);
        }
        stencil.apply(&mut self.masks[0], paint.is_some());
        let Some(MaterialId(id)) = paint else { return };
        self.let_vary((id ^ self.shared) & !self.varying);
        for (bit, mask) in bits(self.varying).zip(&mut self.masks[1..]) {
            stencil.apply(mask, id & bit != 0);
        }
    }

    /// Each material in the brick with the cells that hold it, in the order of their first cells.
    pub(crate) fn by_material(&self) -> impl Iterator<Item = (MaterialId, Mask)> {
        let mut left = *self.occupancy();
        std::iter::from_fn(move || {
            let row = left.as_flattened().iter().position(|&bits| bits != 0)?;
            let y = row / BRICK;
            let z = row % BRICK;
            let material = self.material([left[y][z].trailing_zeros() as usize, y, z]);
            let cells = self.cells_holding(material);
            cells.apply(&mut left, false);
            Some((material, cells))
        })
    }

    pub(crate) fn cells_holding(&self, material: MaterialId) -> Mask {
        std::array::from_fn(|y| self.holding(y, material))
    }

    #[inline]
    fn planes(&self) -> impl Iterator<Item = (u32, &Mask)> {
        bits(self.varying).zip(self.masks.iter().skip(1))
    }

    fn let_vary(&mut self, new: u32) {
        if new == 0 {
            return;
        }
        let mut masks = std::mem::take(&mut self.masks).into_vec();
        masks.reserve_exact(new.count_ones() as usize);
        for bit in bits(new) {
            let place = 1 + (self.varying & (bit - 1)).count_ones() as usize;
            masks.insert(place, if self.shared & bit == 0 { NONE } else { ALL });
            self.varying |= bit;
        }
        self.shared &= !new;
        self.masks = masks.into_boxed_slice();
    }
}

/// A set of cells within one brick.
pub(crate) trait Stencil {
    fn is_whole_brick(&self) -> bool;
    fn apply(&self, mask: &mut Mask, value: bool);
}

/// A box within a brick. Small boxes are the usual operation, and touch only their own levels this way.
pub(crate) struct Block {
    pub(crate) row: u16,
    pub(crate) y: std::ops::Range<usize>,
    pub(crate) z: std::ops::Range<usize>,
}

impl Stencil for Block {
    fn is_whole_brick(&self) -> bool {
        self.row == u16::MAX && self.y.len() == BRICK && self.z.len() == BRICK
    }

    fn apply(&self, mask: &mut Mask, value: bool) {
        // A whole level takes two vector instructions, which is less than a loop over some of its rows.
        let first = self.z.start as u16;
        let count = self.z.len() as u16;
        let set = if value { u16::MAX } else { 0 };
        let cells: Layer = std::array::from_fn(|z| if (z as u16).wrapping_sub(first) < count { self.row } else { 0 });
        for layer in &mut mask[self.y.clone()] {
            *layer = std::array::from_fn(|z| layer[z] & !cells[z] | cells[z] & set);
        }
    }
}

impl Stencil for Mask {
    fn is_whole_brick(&self) -> bool {
        *self == ALL
    }

    fn apply(&self, mask: &mut Mask, value: bool) {
        let keep = if value { u16::MAX } else { 0 };
        for (row, cells) in mask.as_flattened_mut().iter_mut().zip(self.as_flattened()) {
            *row = *row & !cells | cells & keep;
        }
    }
}

pub(super) fn both(a: &Mask, b: &Mask) -> Mask {
    std::array::from_fn(|y| std::array::from_fn(|z| a[y][z] & b[y][z]))
}

pub(super) fn without(a: &Mask, b: &Mask) -> Mask {
    std::array::from_fn(|y| std::array::from_fn(|z| a[y][z] & !b[y][z]))
}

pub(crate) fn count(mask: &Mask) -> u64 {
    mask.as_flattened().iter().map(|row| row.count_ones()).sum::<u32>().into()
}

/// The bits from `start` up to `end` of a row. Either may lie outside it.
pub(crate) fn row_bits(start: i64, end: i64) -> u16 {
    let below = |bit: i64| (1u32 << bit.clamp(0, BRICK as i64)) - 1;
    (below(end) & !below(start)) as u16
}

/// Each set bit of a number, from the lowest up.
#[inline]
fn bits(mut set: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = set & set.wrapping_neg();
        set ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

/// Transposes sixteen bit matrices side by side, by exchanging ever smaller blocks.
fn exchange_x_and_y(mut mask: Mask) -> Mask {
    for (width, low_half) in [(8, 0x00ff), (4, 0x0f0f), (2, 0x3333), (1, 0x5555)] {
        for block in mask.chunks_exact_mut(2 * width) {
            let (lower, upper) = block.split_at_mut(width);
            for (a, b) in lower.as_flattened_mut().iter_mut().zip(upper.as_flattened_mut()) {
                let differing = (*a >> width ^ *b) & low_half;
                *b ^= differing;
                *a ^= differing << width;
            }
        }
    }
    mask
}
