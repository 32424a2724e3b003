//! Growing and shrinking sets of cells, a row at a time.

use rustc_hash::FxHashSet;

use super::brick::{ALL, Mask, NONE};
use super::{BRICK, Exhausted, Grid, Key, MEMBER, Meter};
use crate::geometry::{Bounds, Cell};

/// Steps of work for gathering a brick's surroundings and combining them.
const SURROUNDINGS_STEPS: u64 = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// The 6 that share a face.
    Faces,
    /// All 26.
    Corners,
}

/// The occupancy of a brick with a border of one cell.
pub(crate) struct Surroundings([[u32; BRICK + 2]; BRICK + 2]);

impl Reach {
    /// The reach for one layer of several. Mixing the two kinds keeps the layers about equally thick in every
    /// direction, and starting with corners keeps a shell of one layer in one piece.
    pub(crate) fn for_layer(layer: u32) -> Self {
        if layer.is_multiple_of(4) { Self::Corners } else { Self::Faces }
    }

    pub(crate) fn offsets(self) -> impl Iterator<Item = Cell> {
        let steps = |offset: &Cell| offset.iter().map(|step| step.abs()).sum::<i64>();
        Bounds::new([-1; 3], [3; 3]).cells().filter(move |offset| self == Self::Corners || steps(offset) <= 1)
    }
}

impl Surroundings {
    pub(crate) fn of(grid: &Grid, key: Key) -> Self {
        let mut rows = [[0; BRICK + 2]; BRICK + 2];
        // For the brick at a step of −1, 0 or 1: the rows to read from it, and where they go in `rows`.
        let wanted = |step: i64| [(BRICK - 1..BRICK, 0), (0..BRICK, 1), (0..1, BRICK + 1)][(step + 1) as usize].clone();
        for offset @ [dx, dy, dz] in Reach::Corners.offsets() {
            let Some(mask) = grid.brick(beside(key, offset)).map(|brick| brick.occupancy()) else { continue };
            let (levels, first_level) = wanted(dy);
            let (depths, first_depth) = wanted(dz);
            for (level, into) in mask[levels].iter().zip(&mut rows[first_level..]) {
                for (&bits, into) in level[depths.clone()].iter().zip(&mut into[first_depth..]) {
                    *into |= (u64::from(bits) << (BRICK as i64 * (dx + 1)) >> (BRICK - 1)) as u32;
                }
            }
        }
        Self(rows)
    }

    /// For each cell of row (y, z), whether the cell at an offset from it is occupied.
    #[inline]
    pub(crate) fn row(&self, y: usize, z: usize, [dx, dy, dz]: Cell) -> u16 {
        (self.0[(y as i64 + 1 + dy) as usize][(z as i64 + 1 + dz) as usize] >> (1 + dx)) as u16
    }

    /// The occupied cells whose neighbours are all occupied.
    pub(crate) fn inner(&self, reach: Reach) -> Mask {
        self.combined(reach, ALL, |a, b| a & b)
    }

    /// The cells that are occupied, or have a neighbour that is.
    pub(crate) fn outer(&self, reach: Reach) -> Mask {
        self.combined(reach, NONE, |a, b| a | b)
    }

    /// The cells where more than half of the 27 around are occupied.
    pub(crate) fn majority(&self) -> Mask {
        let count = |x: usize, y: usize, z: usize| {
            self.0[y..y + 3]
                .iter()
                .flat_map(|level| &level[z..z + 3])
                .map(|row| (row >> x & 7).count_ones())
                .sum::<u32>()
        };
        std::array::from_fn(|y| std::array::from_fn(|z| (0..BRICK).map(|x| u16::from(count(x, y, z) > 13) << x).sum()))
    }

    fn combined(&self, reach: Reach, mut mask: Mask, combine: impl Fn(u16, u16) -> u16) -> Mask {
        for offset in reach.offsets() {
            for (y, level) in mask.iter_mut().enumerate() {
                level.iter_mut().enumerate().for_each(|(z, row)| *row = combine(*row, self.row(y, z, offset)));
            }
        }
        mask
    }
}

impl Grid {
    /// Applies `rule` to each brick. It is skipped for buried bricks, which stay full, and runs on empty neighbouring
    /// bricks only with `can_spread`.
    pub(crate) fn morphed(
        &self,
        can_spread: bool,
        meter: &Meter,
        rule: impl Fn(&Surroundings) -> Mask,
    ) -> Result<Grid, Exhausted> {
        meter.charge(27 * self.bricks.len() as u64)?;
        let mut keys = FxHashSet::default();
        let offsets = || Reach::Corners.offsets();
        for &key in self.bricks.keys() {
            keys.extend(offsets().filter(|&offset| can_spread || offset == [0; 3]).map(|offset| beside(key, offset)));
        }
        meter.draw(|set| {
            keys.into_iter().try_for_each(|key| {
                let is_buried = self.is_buried(key);
                meter.charge(if is_buried { 27 } else { SURROUNDINGS_STEPS })?;
                let cells = if is_buried { ALL } else { rule(&Surroundings::of(self, key)) };
                if cells == NONE { Ok(()) } else { set.write(key, &cells, Some(MEMBER)) }
            })
        })
    }

    /// Whether a brick and all those around it are solid.
    pub(crate) fn is_buried(&self, key: Key) -> bool {
        Reach::Corners.offsets().all(|offset| self.brick(beside(key, offset)).is_some_and(|brick| brick.is_solid()))
    }

    /// The set with its outer layers taken off. `reach` is given each layer's number.
    pub(crate) fn eroded(&self, layers: u32, reach: fn(u32) -> Reach, meter: &Meter) -> Result<Grid, Exhausted> {
        // The forecast takes a pass of its own, so it is made only if the limit is within reach.
        if meter.expect(u64::from(layers) * self.bricks.len() as u64 * (27 + SURROUNDINGS_STEPS)).is_err() {
            meter.expect(self.least_erosion_steps(layers))?;
        }
        let mut left = meter.draw(|set| set.fill_set(self, Some(MEMBER)))?;
        for layer in 0..layers {
            if left.is_empty() {
                break;
            }
            left = left.morphed(false, meter, |around| around.inner(reach(layer)))?;
        }
        Ok(left)
    }

    /// About the least work that eroding takes. A brick lasts 16 layers for each full brick between it and the air.
    fn least_erosion_steps(&self, layers: u32) -> u64 {
        let counts = self.full_bricks_by_depth();
        let steps_at = |layer: u32| {
            let lasting = counts.get(layer.div_ceil(BRICK as u32) as usize..).unwrap_or_default();
            2 * 27 * lasting.iter().sum::<u64>() + (SURROUNDINGS_STEPS - 27) * lasting.first().unwrap_or(&0)
        };
        (0..layers).map(steps_at).sum()
    }

    /// How many full bricks have no other between them and the air, how many have one, and so on.
    fn full_bricks_by_depth(&self) -> Vec<u64> {
        let full =
            || self.bricks.iter().filter(|(_, brick)| *brick.occupancy() == ALL).map(|(key, _)| key.map(i64::from));
        let Some(room) = full().map(|key| Bounds::new(key, [1; 3])).reduce(Bounds::union).map(|all| all.grown(1))
        else {
            return Vec::new();
        };
        let [_, height, depth] = room.size();
        let step = |[x, y, z]: Cell| (x * height + y) * depth + z;
        let mut places: Vec<_> = full().map(|key| step(key) - step(room.min)).collect();
        places.sort_unstable();
        let mut depths = vec![0u8; room.cell_count() as usize];
        places.iter().for_each(|&place| depths[place as usize] = u8::MAX);
        // One sweep each way finds every distance: each looks at the 13 neighbours that it has already passed.
        for way in [1, -1] {
            let passed: Vec<_> = Reach::Corners.offsets().map(step).filter(|offset| offset * way < 0).collect();
            for &place in &places {
                let nearest = passed.iter().map(|offset| depths[(place + offset) as usize]).min().unwrap_or(0);
                depths[place as usize] = depths[place as usize].min(nearest.saturating_add(1));
            }
            places.reverse();
        }
        let mut counts = vec![0; usize::from(u8::MAX)];
        places.iter().for_each(|&place| counts[usize::from(depths[place as usize]) - 1] += 1);
        counts
    }

    /// The set with one more layer.
    pub(crate) fn dilated(&self, reach: Reach, meter: &Meter) -> Result<Grid, Exhausted> {
        self.morphed(true, meter, |around| around.outer(reach))
    }
}

fn beside(key: Key, offset: Cell) -> Key {
    [0, 1, 2].map(|i| key[i] + offset[i] as i16)
}
