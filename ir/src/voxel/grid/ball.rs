//! Growing and shrinking sets of cells by a ball, which rounds where layers of neighbours would leave facets.

use rustc_hash::FxHashSet;

use super::brick::{ALL, Mask, NONE};
use super::{BRICK, Exhausted, Grid, Key, MEMBER, Meter, Reach};

impl Grid {
    /// The cells within a distance of these.
    pub(crate) fn swollen(&self, radius: f64, meter: &Meter) -> Result<Grid, Exhausted> {
        self.by_ball(radius, false, meter)
    }

    /// These cells, and every other that a ball cannot reach from outside.
    pub(crate) fn closed(&self, radius: f64, meter: &Meter) -> Result<Grid, Exhausted> {
        self.by_ball(radius, false, meter)?.by_ball(radius, true, meter)
    }

    /// One step reaches only into the next brick, so a large ball is the sum of smaller ones.
    fn by_ball(&self, radius: f64, shrinks: bool, meter: &Meter) -> Result<Grid, Exhausted> {
        let count = (radius / BRICK as f64).ceil().max(1.0);
        let step = |grid: &Grid| grid.by_small_ball(radius / count, shrinks, meter);
        (1..count as u32).try_fold(step(self)?, |grid, _| step(&grid))
    }

    fn by_small_ball(&self, radius: f64, shrinks: bool, meter: &Meter) -> Result<Grid, Exhausted> {
        let reach = radius as i64;
        // The ball's rows along x, by their half lengths. Each is a place in a square around the ball.
        let mut rows = vec![Vec::new(); reach as usize + 1];
        for (y, z) in (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |z| (y, z))) {
            if let Some(half) = (((radius * radius) as i64) - y * y - z * z).checked_isqrt() {
                rows[half as usize].push([y, z].map(|offset| (offset + reach) as usize));
            }
        }
        let mut keys = FxHashSet::<Key>::default();
        for key in self.bricks.keys() {
            let offsets = Reach::Corners.offsets().filter(|&offset| !shrinks || offset == [0; 3]);
            keys.extend(offsets.map(|offset| [0, 1, 2].map(|i| key[i].saturating_add(offset[i] as i16))));
        }
        let steps = 300 + 32 * rows.iter().map(Vec::len).sum::<usize>() as u64;
        meter.draw(|set| {
            keys.into_iter().try_for_each(|key| {
                let is_full = if shrinks { self.is_buried(key) } else { *self.mask(key) == ALL };
                meter.charge(if is_full { 27 } else { steps })?;
                let cells = if is_full { ALL } else { self.swept(key, &rows, shrinks) };
                if cells == NONE { Ok(()) } else { set.write(key, &cells, Some(MEMBER)) }
            })
        })
    }

    /// A brick's cells that have a voxel within the ball; or with `shrinks`, no empty cell.
    fn swept(&self, key: Key, ball: &[Vec<[usize; 2]>], shrinks: bool) -> Mask {
        let reach = ball.len() - 1;
        let side = BRICK + 2 * reach;
        let flip = if shrinks { u16::MAX } else { 0 };
        let near: [[[&Mask; 3]; 3]; 3] = [-1, 0, 1]
            .map(|dy| [-1, 0, 1].map(|dz| [-1, 0, 1].map(|dx| self.mask([key[0] + dx, key[1] + dy, key[2] + dz]))));
        // Each row runs through three bricks.
        let mut rows: Vec<u64> = (0..side * side)
            .map(|index| {
                let [y, z] = [index / side, index % side].map(|place| place + BRICK - reach);
                let pieces = near[y / BRICK][z / BRICK].map(|mask| u64::from(mask[y % BRICK][z % BRICK] ^ flip));
                pieces[0] | pieces[1] << BRICK | pieces[2] << (2 * BRICK)
            })
            .collect();
        let mut cells = NONE;
        for places in ball {
            for ([dy, dz], y) in places.iter().flat_map(|place| (0..BRICK).map(move |y| (place, y))) {
                let sources = &rows[(y + dy) * side + dz..][..BRICK];
                cells[y].iter_mut().zip(sources).for_each(|(row, source)| *row |= (source >> BRICK) as u16);
            }
            rows.iter_mut().for_each(|row| *row |= *row << 1 | *row >> 1);
        }
        cells.map(|level| level.map(|row| row ^ flip))
    }
}
