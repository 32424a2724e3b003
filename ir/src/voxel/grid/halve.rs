//! A grid at half the resolution, with about the same share of each colour on its surface.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::brick::Stencil;
use super::{BRICK, EDGE, Exhausted, Grid, Key, brick_bounds};
use crate::base::Diagnostic;
use crate::geometry::{Bounds, Cell};
use crate::voxel::color::MaterialId;

/// The materials of the surface cells in a block of eight, by their place in it.
type Block = [Option<MaterialId>; 8];

/// Blocks of several materials. Alike ones that lie along one edge between colours share a key, so that the edge stays
/// straight: the key has the block's place across that edge.
type Edges = BTreeMap<(Block, Cell), Vec<Cell>>;

#[doc(hidden)]
impl Grid {
    /// The grid at half the resolution. A cell is occupied if any of its eight is, so that nothing thin vanishes.
    /// It takes one of the materials that show there, chosen so that each keeps its share of the surface.
    pub fn halved(&self) -> Result<Self, Diagnostic> {
        Ok(self.halve()?)
    }

    pub(super) fn halve(&self) -> Result<Self, Exhausted> {
        let mut halved = Self::default();
        let mut edges = Edges::new();
        self.bricks().into_iter().try_for_each(|(key, _)| self.halve_brick(key, &mut halved, &mut edges))?;
        let mut edges: Vec<_> = edges.into_iter().collect();
        edges.sort_by_key(|(_, cells)| std::cmp::Reverse(cells.len()));
        // How many cells each material has been given too few so far.
        let mut owed = FxHashMap::<MaterialId, f64>::default();
        for ((block, _), cells) in edges {
            let shown = block.iter().flatten();
            let count = cells.len() as f64;
            let votes = |material: MaterialId| shown.clone().filter(|other| **other == material).count();
            shown
                .clone()
                .for_each(|&material| *owed.entry(material).or_default() += count / shown.clone().count() as f64);
            let most = shown.clone().map(|&material| votes(material)).max().unwrap_or(0);
            // A tie goes to the later material, which is usually a detail on the earlier one.
            let fair = shown.clone().copied().filter(|&material| 3 * votes(material) >= most);
            let Some(chosen) = fair.max_by(|a, b| owed[a].total_cmp(&owed[b]).then(a.cmp(b))) else { continue };
            *owed.entry(chosen).or_default() -= count;
            cells.into_iter().try_for_each(|cell| halved.fill_box(&Bounds::new(cell, [1; 3]), Some(chosen)))?;
        }
        Ok(halved)
    }

    fn halve_brick(&self, key: Key, halved: &mut Grid, edges: &mut Edges) -> Result<(), Exhausted> {
        let brick = &self.bricks[&key];
        let corner = brick_bounds(key).min.map(|corner| corner / 2);
        if brick.is_solid() || brick.cells_holding(brick.material([0; 3])).is_whole_brick() {
            return halved.fill_box(&Bounds::new(corner, [EDGE / 2; 3]), Some(brick.material([0; 3])));
        }
        let surface = self.surface(key);
        for place in Bounds::new([0; 3], [EDGE / 2; 3]).cells() {
            let among = |mask: &super::Mask| -> Block {
                std::array::from_fn(|nth| {
                    let [x, y, z] = [0, 1, 2].map(|i| (2 * place[i] as usize + (nth >> i & 1)) % BRICK);
                    (mask[y][z] >> x & 1 == 1).then(|| brick.material([x, y, z]))
                })
            };
            let block = among(&surface);
            let cell = [0, 1, 2].map(|i| corner[i] + place[i]);
            let Some(first) =
                block.into_iter().flatten().next().or_else(|| among(brick.occupancy()).into_iter().flatten().next())
            else {
                continue;
            };
            if block.iter().flatten().all(|&material| material == first) {
                halved.fill_box(&Bounds::new(cell, [1; 3]), Some(first))?;
                continue;
            }
            let varies = |i: usize| (0..8).any(|nth| block[nth].zip(block[nth ^ 1 << i]).is_some_and(|(a, b)| a != b));
            edges.entry((block, [0, 1, 2].map(|i| if varies(i) { cell[i] } else { 0 }))).or_default().push(cell);
        }
        Ok(())
    }
}
