//! A model as blocks, ready to be written.

use indexmap::IndexMap;

use super::nbt;
use super::table::{Block, Stock};
use crate::base::{Diagnostic, limits};
use crate::geometry::{Bounds, Cell, cell_at};
use crate::interchange::voxels::codec::Output;
use crate::interchange::voxels::flat::merged;
use crate::program::Model;
use crate::voxel::Finish;

pub(super) struct Layout {
    pub(super) size: Cell,
    /// From the model's origin to its lowest corner.
    pub(super) offset: Cell,
    /// Index 0 is air, so this starts at index 1.
    pub(super) palette: Vec<&'static Block>,
    /// Along x, then z, then y.
    pub(super) indices: Vec<u16>,
}

impl Layout {
    /// `bytes_each` is what a cell takes in the file.
    pub(super) fn of(model: &Model, bytes_each: u64, output: &mut Output) -> Result<Self, Diagnostic> {
        let stock = Stock::of(&output.options.blocks)?;
        let (grid, corner) = merged(model, |_| true)?;
        let bounds = grid.bounds().unwrap_or(Bounds::new([0; 3], [1; 3]));
        if bounds.cell_count() * bytes_each > nbt::MOST_BYTES as u64 {
            return Err(nbt::too_large());
        }
        let nearest = stock.chooser();
        let mut blocks = IndexMap::new();
        let mut index_of = vec![0; model.palette().iter().len()];
        let mut has_sheen = false;
        for id in grid.count_by_material().into_keys() {
            let material = &model.palette()[id];
            let block = nearest(material);
            index_of[id.0 as usize] = blocks.insert_full(block.name, block).0 as u16 + 1;
            has_sheen |=
                matches!(material.finish, Finish { metal: 1.., .. } | Finish { roughness: ..100, opacity: 100, .. });
        }
        let size = bounds.size();
        let mut indices = vec![0; bounds.cell_count() as usize];
        grid.for_each_voxel(|cell, material| {
            let [x, y, z] = [0, 1, 2].map(|i| cell[i] - bounds.min[i]);
            indices[((y * size[2] + z) * size[0] + x) as usize] = index_of[material.0 as usize];
        });
        output.losses.note("parts, so they are merged", model.grids().len() > 1);
        output.losses.note_motion(model);
        output.losses.note("metal or gloss", has_sheen);
        output.choices.push(format!("{} of block", limits::counted(blocks.len(), "kind")));
        let origin = cell_at(model.origin());
        let offset = [0, 1, 2].map(|i| bounds.min[i] + corner[i] - origin[i]);
        Ok(Self { size, offset, palette: blocks.into_values().collect(), indices })
    }

    pub(super) fn java_names(&self) -> impl Iterator<Item = String> {
        ["air"].into_iter().chain(self.palette.iter().map(|block| block.name)).map(|name| format!("minecraft:{name}"))
    }
}
