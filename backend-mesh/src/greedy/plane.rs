//! Greedy merging over one plane of faces, which is held as sparse tiles of 16×16 bits.
//!
//! Rectangles grow across tiles, so the result is that of merging the whole plane at once: from the first face
//! in row order, as wide as possible and then as tall as possible.

use vxs_ir::{BRICK, Brick, Layer, MaterialId};

/// The faces that one level of one brick has in the plane.
pub(super) struct Tile<'a> {
    pub(super) faces: Layer,
    pub(super) brick: &'a Brick,
    /// Its u and v, counted in tiles.
    pub(super) place: [u8; 2],
}

pub(super) struct Rectangle {
    pub(super) min: [u16; 2],
    pub(super) size: [u16; 2],
    pub(super) material: MaterialId,
}

/// Tiles sorted by v and then u. It is emptied by merging, and keeps its buffers for the next plane.
#[derive(Default)]
pub(super) struct Plane<'a> {
    tiles: Vec<Tile<'a>>,
    /// For each tile, the one at the next v.
    above: Vec<Option<u32>>,
    /// The bits that the growing rectangle takes from a row of each tile that it crosses.
    spans: Vec<u16>,
}

impl<'a> Plane<'a> {
    pub(super) fn push(&mut self, tile: Tile<'a>) {
        self.tiles.push(tile);
    }

    /// Covers the faces with rectangles. `level` is the one that the tiles were taken from.
    pub(super) fn merge(&mut self, level: usize, mut emit: impl FnMut(Rectangle)) {
        self.link();
        let mut first = 0;
        while let Some(&Tile { place: [_, v], .. }) = self.tiles.get(first) {
            let end = first + self.tiles[first..].iter().take_while(|tile| tile.place[1] == v).count();
            for row in 0..BRICK {
                for tile in first..end {
                    while self.tiles[tile].faces[row] != 0 {
                        emit(self.take_rectangle(level, tile, row));
                    }
                }
            }
            first = end;
        }
        self.tiles.clear();
    }

    fn link(&mut self) {
        let order = |[u, v]: [u8; 2]| u32::from(v) << 8 | u32::from(u);
        let mut candidate = 0;
        self.above.clear();
        for tile in &self.tiles {
            let wanted = order(tile.place) + (1 << 8);
            while self.tiles.get(candidate).is_some_and(|other| order(other.place) < wanted) {
                candidate += 1;
            }
            let is_there = self.tiles.get(candidate).is_some_and(|other| order(other.place) == wanted);
            self.above.push(is_there.then_some(candidate as u32));
        }
    }

    /// Removes the largest rectangle that starts at the first face of this row.
    fn take_rectangle(&mut self, level: usize, first: usize, row: usize) -> Rectangle {
        let tile = &self.tiles[first];
        let start = tile.faces[row].trailing_zeros();
        let material = tile.brick.material([start as usize, level, row]);
        let min = [u16::from(tile.place[0]) * 16 + start as u16, u16::from(tile.place[1]) * 16 + row as u16];
        let width = self.measure_width(level, first, row, start, material);

        let (mut height, mut next) = (0, Some((first, row)));
        while let Some((first, row)) = next {
            let crossed = &mut self.tiles[first..first + self.spans.len()];
            let rows = crossed.iter().zip(&self.spans).fold(BRICK - row, |rows, (tile, &span)| {
                let alike = tile.brick.holding(level, material);
                (row..row + rows).take_while(|&row| tile.faces[row] & alike[row] & span == span).count()
            });
            for (tile, span) in crossed.iter_mut().zip(&self.spans) {
                tile.faces[row..row + rows].iter_mut().for_each(|faces| *faces &= !span);
            }
            height += rows as u16;
            next = if row + rows == BRICK { self.tiles_above(first).map(|above| (above, 0)) } else { None };
        }
        Rectangle { min, size: [width, height], material }
    }

    /// Follows a run of one material along a row, and notes what it takes from each tile.
    fn measure_width(&mut self, level: usize, first: usize, row: usize, mut start: u32, material: MaterialId) -> u16 {
        let [first_u, v] = self.tiles[first].place;
        let mut width = 0;
        self.spans.clear();
        for (tile, u) in self.tiles[first..].iter().zip(first_u..) {
            let alike = tile.faces[row] & tile.brick.holding_row(level, row, material);
            let length = (alike >> start).trailing_ones();
            if tile.place != [u, v] || length == 0 {
                break;
            }
            self.spans.push((((1u32 << length) - 1) << start) as u16);
            width += length as u16;
            if start + length < BRICK as u32 {
                break;
            }
            start = 0;
        }
        width
    }

    /// The first of the tiles above those that the rectangle crosses, if they are all there.
    fn tiles_above(&self, first: usize) -> Option<usize> {
        let last = self.spans.len() - 1;
        let (left, right) = (self.above[first]? as usize, self.above[first + last]? as usize);
        (right - left == last).then_some(left)
    }
}
