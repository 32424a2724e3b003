//! Parts whose cells line up at rest, and whose faces can therefore coincide.

use glam::DAffine3;

use super::Model;
use crate::base::Order;
use crate::geometry::{Bounds, CellMap, Transform};
use crate::rig::{PartId, Rig};
use crate::voxel::{Exhausted, Grid, SPACE};

/// Some parts whose cells line up at rest. The faces of parts in different lattices coincide only by chance.
pub(crate) struct Lattice {
    /// From its cells to the model's space, and back.
    pub(crate) frames: [DAffine3; 2],
    /// Each part, with the maps from its cells to the lattice's and back.
    members: Vec<(PartId, [CellMap; 2])>,
}

pub(crate) struct Aligned {
    pub(crate) part: PartId,
    pub(crate) grid: Grid,
    pub(crate) bounds: Bounds,
    pub(crate) back: CellMap,
}

impl Lattice {
    /// The lattices that several parts share.
    pub(crate) fn all<'a>(rig: &Rig, pose: &[DAffine3], grid_of: impl Fn(PartId) -> &'a Grid) -> Vec<Self> {
        /// A part is tried in this many of the latest lattices, and in the model's own.
        const MOST_TRIED: usize = 64;
        let mut lattices = vec![Lattice { frames: [DAffine3::IDENTITY; 2], members: Vec::new() }];
        for part in rig
            .parents_first()
            .into_iter()
            .filter(|&part| !rig.parts[part].fineness.is_fine())
            .filter(|&part| !grid_of(part).is_empty() && !Model::is_hidden_by(&pose[part]))
        {
            let maps = |lattice: &Lattice| {
                let there = lattice.frames[1] * pose[part];
                let [there, back] =
                    [there, there.inverse()].map(|matrix| Transform::default().after(matrix).ok()?.cell_map());
                Some([there?, back?])
            };
            let mut tried = [0].into_iter().chain((1..lattices.len()).rev().take(MOST_TRIED));
            match tried.find_map(|index| Some((index, maps(&lattices[index])?))) {
                Some((index, maps)) => lattices[index].members.push((part, maps)),
                None => lattices.push(Lattice {
                    frames: [pose[part], pose[part].inverse()],
                    members: vec![(part, [CellMap::IDENTITY; 2])],
                }),
            }
        }
        lattices.retain(|lattice| lattice.members.len() > 1);
        lattices.iter_mut().for_each(|lattice| lattice.members.order_by_key(|(part, _)| *part));
        lattices
    }

    /// Its parts in its own cells, in the rig's order.
    pub(crate) fn aligned<'a>(&self, grid_of: impl Fn(PartId) -> &'a Grid) -> Result<Vec<Aligned>, Exhausted> {
        let mut parts = Vec::new();
        for &(part, [there, back]) in &self.members {
            let grid = grid_of(part);
            let grid = if there == CellMap::IDENTITY { grid.clone() } else { grid.moved(&SPACE, &there, &SPACE)? };
            parts.extend(grid.bounds().map(|bounds| Aligned { part, grid, bounds, back }));
        }
        Ok(parts)
    }
}
