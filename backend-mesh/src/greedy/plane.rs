//! Greedy merging over one plane of faces, which is held as sparse tiles of 16×16 bits.
//!
//! Rectangles grow across tiles, so the result is that of merging the whole plane at once: from the first face
//! in row order, as wide as possible and then as tall as possible.
//! The rule is that of Lysenko's "Meshing in a Minecraft Game" (2012).

use bytemuck::cast;
use vxs_ir::{BRICK, Brick, Layer, MaterialId};
use wide::i16x16;

/// The faces that one level of one brick has in the plane.
struct Tile<'a> {
    faces: Layer,
    brick: &'a Brick,
    /// The brick's one material, if it has no other.
    material: Option<MaterialId>,
    /// Its u and v, counted in tiles.
    place: [i16; 2],
    /// The faces that touch it before any merging: the first column of the tile on its right, and the first row of the
    /// one above.
    borders: [u16; 2],
}

pub(super) struct Rectangle {
    pub(super) min: [i16; 2],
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
    /// Within one line of tiles: each row that has faces, plus sixteen times its tile.
    rows: Vec<u16>,
}

impl Tile<'_> {
    /// The faces of a row that are of this material.
    #[inline(always)]
    fn alike(&self, level: usize, row: usize, material: MaterialId) -> u16 {
        match self.material {
            Some(own) => self.faces[row] * u16::from(own == material),
            None => self.faces[row] & self.brick.holding_row(level, row, material),
        }
    }
}

impl<'a> Plane<'a> {
    #[inline]
    pub(super) fn push(&mut self, faces: Layer, brick: &'a Brick, place: [i16; 2]) {
        self.tiles.push(Tile { faces, brick, material: brick.only_material(), place, borders: [0; 2] });
    }

    /// Covers the faces with rectangles. `level` is the one that the tiles were taken from.
    pub(super) fn merge(&mut self, level: usize, mut emit: impl FnMut(Rectangle)) {
        self.link();
        let mut first = 0;
        while let Some(&Tile { place: [_, v], .. }) = self.tiles.get(first) {
            let end = first + self.tiles[first..].iter().take_while(|tile| tile.place[1] == v).count();
            // We first list the rows that have faces, without branching: a test on each row would be mispredicted.
            let mut count = 0;
            self.rows.resize(self.rows.len().max(BRICK * (end - first) + 1), 0);
            let rows = &mut self.rows[..];
            let line = &self.tiles[first..end];
            for row in 0..BRICK {
                for (index, tile) in line.iter().enumerate() {
                    rows[count] = (index * BRICK + row) as u16;
                    count += usize::from(tile.faces[row] != 0);
                }
            }
            for place in 0..count {
                let row = usize::from(self.rows[place]) % BRICK;
                let tile = first + usize::from(self.rows[place]) / BRICK;
                while let Some(Rectangle { min, material, .. }) = self.take_within(level, tile, row, &mut emit) {
                    let size = self.take_across(level, tile, row, min[0] as u32 % BRICK as u32, material);
                    emit(Rectangle { min, size, material });
                }
            }
            first = end;
        }
        self.tiles.clear();
    }

    /// Tells each tile of its neighbours.
    fn link(&mut self) {
        let order = |[u, v]: [i16; 2]| (i32::from(v) << 16) + i32::from(u);
        let mut candidate = 0;
        self.above.clear();
        for index in 0..self.tiles.len() {
            let here = order(self.tiles[index].place);
            let wanted = here + (1 << 16);
            while self.tiles.get(candidate).is_some_and(|other| order(other.place) < wanted) {
                candidate += 1;
            }
            let is_there = self.tiles.get(candidate).is_some_and(|other| order(other.place) == wanted);
            self.above.push(is_there.then_some(candidate as u32));
            let right = self.tiles.get(index + 1).filter(|next| order(next.place) == here + 1);
            self.tiles[index].borders = [
                right.map_or(0, |next| (cast::<_, i16x16>(next.faces) << 15_u32).to_bitmask() as u16),
                if is_there { self.tiles[candidate].faces[0] } else { 0 },
            ];
        }
    }

    /// Removes the rectangles that start in one row of a tile. It stops at one that may run on into another tile, and
    /// returns that. All sixteen rows are compared at once, so no branch depends on a rectangle's size.
    #[inline(always)]
    fn take_within(
        &mut self,
        level: usize,
        index: usize,
        row: usize,
        emit: &mut impl FnMut(Rectangle),
    ) -> Option<Rectangle> {
        const ROWS: i16x16 = i16x16::from_array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
        let tile = &self.tiles[index];
        let mut left = Some(tile.faces[row]).filter(|&faces| faces != 0)?;
        let faces = cast::<_, i16x16>(tile.faces);
        let [u, v] = tile.place.map(|place| place * BRICK as i16);
        let joins_right = tile.borders[0] >> row << 15;
        let above = tile.borders[1];
        let mut taken = i16x16::ZERO;
        let mut crossing = None;
        while left != 0 {
            let start = left.trailing_zeros();
            let (material, alike, in_row) = match tile.material {
                Some(material) => (material, faces, left),
                None => {
                    let material = tile.brick.material([start as usize, level, row]);
                    let holding = tile.brick.holding(level, material);
                    (material, faces & cast::<_, i16x16>(holding), left & holding[row])
                }
            };
            // Adding the run's lowest bit carries through the whole run.
            let span = in_row & !in_row.wrapping_add(left & left.wrapping_neg());
            let spans = i16x16::splat(span as i16);
            let height = ((alike & spans).simd_eq(spans).to_bitmask() >> row).trailing_ones() as u16;
            let end = row as u16 + height;
            let size = [(span >> start).trailing_ones() as u16, height];
            let rectangle = Rectangle { min: [u + start as i16, v + row as i16], size, material };
            if (span & joins_right != 0) | ((end == BRICK as u16) & (above & span == span)) {
                crossing = Some(rectangle);
                break;
            }
            // The rows below this one are empty already.
            (taken, left) = (taken | spans & ROWS.simd_lt(i16x16::splat(end as i16)), left & !span);
            emit(rectangle);
        }
        self.tiles[index].faces = cast(faces & !taken);
        crossing
    }

    /// Removes a rectangle that may run on into other tiles, and returns its size.
    #[inline(never)]
    fn take_across(&mut self, level: usize, first: usize, row: usize, start: u32, material: MaterialId) -> [u16; 2] {
        let width = self.measure_width(level, first, row, start, material);

        let mut height = 0;
        let mut next = Some((first, row));
        while let Some((first, row)) = next {
            let crossed = &mut self.tiles[first..first + self.spans.len()];
            let rows = crossed.iter().zip(&self.spans).fold(BRICK - row, |rows, (tile, &span)| {
                (row..row + rows).take_while(|&row| tile.alike(level, row, material) & span == span).count()
            });
            for (tile, span) in crossed.iter_mut().zip(&self.spans) {
                tile.faces[row..row + rows].iter_mut().for_each(|faces| *faces &= !span);
            }
            height += rows as u16;
            next = if row + rows == BRICK { self.tiles_above(first).map(|above| (above, 0)) } else { None };
        }
        [width, height]
    }

    /// Follows a run of one material along a row, and notes what it takes from each tile.
    fn measure_width(&mut self, level: usize, first: usize, row: usize, mut start: u32, material: MaterialId) -> u16 {
        let [first_u, v] = self.tiles[first].place;
        let mut width = 0;
        self.spans.clear();
        for (tile, u) in self.tiles[first..].iter().zip(first_u..) {
            let length = (tile.alike(level, row, material) >> start).trailing_ones();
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
        let left = self.above[first]? as usize;
        let right = self.above[first + last]? as usize;
        (right - left == last).then_some(left)
    }
}
