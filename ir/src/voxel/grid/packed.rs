//! A grid as bytes, for a cache that the same machine reads back.

use super::{Brick, Grid, Mask};

impl Grid {
    /// Appends the number of bricks, and then each brick's place, palette bits, number of masks and masks.
    pub(crate) fn pack(&self, bytes: &mut Vec<u8>) {
        bytes.extend((self.bricks.len() as u32).to_ne_bytes());
        for ([x, y, z], brick) in self.bricks() {
            let (shared, varying, masks) = brick.as_raw();
            bytes.extend_from_slice(bytemuck::bytes_of(&[x, y, z, masks.len() as i16]));
            bytes.extend([shared, varying].map(u32::to_ne_bytes).as_flattened());
            bytes.extend_from_slice(bytemuck::cast_slice(masks));
        }
    }

    /// Takes a packed grid off the front of some bytes.
    pub(crate) fn unpack(bytes: &mut &[u8]) -> Option<Self> {
        let word = |bytes: &mut &[u8]| <[u8; 4]>::try_from(bytes.split_off(..4)?).ok();
        let mut grid = Self::default();
        for _ in 0..u32::from_ne_bytes(word(bytes)?) {
            let [x, y, z, count]: [i16; 4] = bytemuck::cast([word(bytes)?, word(bytes)?]);
            let [shared, varying] = [word(bytes)?, word(bytes)?];
            let masks = bytes.split_off(..usize::try_from(count).ok()? * size_of::<Mask>())?;
            let masks = masks.chunks_exact(size_of::<Mask>()).map(bytemuck::pod_read_unaligned).collect();
            let brick = Brick::from_raw(u32::from_ne_bytes(shared), u32::from_ne_bytes(varying), masks);
            grid.mask_bytes += brick.heap_bytes();
            grid.bricks.insert([x, y, z], brick);
        }
        Some(grid)
    }
}
