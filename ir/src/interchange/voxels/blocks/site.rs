//! Collects the blocks that are read, as voxels.

use std::collections::BTreeSet;

use super::nbt::{Tag, damaged};
use super::table::Block;
use crate::base::{Diagnostic, limits};
use crate::geometry::Cell;
use crate::interchange::voxels::draft::Draft;
use crate::voxel::{Color, Grid, GridWriter, MaterialId, Volume};

const UNKNOWN: Color = Color([128; 3]);

pub(super) struct Site {
    pub(super) draft: Draft,
    unknown: BTreeSet<String>,
}

/// What each index in a file stands for.
pub(super) struct Legend(pub(super) Vec<Option<MaterialId>>);

impl Site {
    pub(super) fn new(format: impl Into<String>) -> Self {
        let mut draft = Draft::new(format);
        draft.voxels_per_metre = Some(1.0);
        Self { draft, unknown: BTreeSet::new() }
    }

    /// That of a block, or grey for one that we do not know by this name.
    pub(super) fn material(&mut self, name: &str, block: Option<&Block>) -> Option<MaterialId> {
        self.unknown.extend(block.is_none().then(|| name.escape_debug().take(80).collect()));
        block.map_or(Some(UNKNOWN.into()), Block::material).map(|material| self.draft.palette.intern(material))
    }

    /// For a name such as `minecraft:oak_stairs[facing=east]`.
    pub(super) fn java_material(&mut self, state: &str) -> Option<MaterialId> {
        let name = state.split('[').next().unwrap_or(state).trim_start_matches("minecraft:");
        self.material(name, Block::named(name))
    }

    pub(super) fn java_legend(&mut self, states: &Tag) -> Legend {
        let names = states.items().iter().map(|state| state.get("Name").text().or(state.text()).unwrap_or_default());
        Legend(names.map(|name| self.java_material(name)).collect())
    }

    pub(super) fn finish(mut self, has_entities: bool) -> Draft {
        if !self.unknown.is_empty() {
            self.draft.warn(&format!("these blocks are not known, and are grey: {}", limits::listed(&self.unknown)));
            self.draft.notes.lacks_colors = true;
        }
        if has_entities {
            self.draft.warn("its entities, such as paintings and animals, are left out");
        }
        self.draft
    }

    pub(super) fn finish_with(self, grid: Grid, size: Cell, entities: &Tag) -> Draft {
        self.finish(!entities.items().is_empty()).with_grid(grid, size, None)
    }
}

impl Legend {
    pub(super) fn get(&self, index: usize) -> Result<Option<MaterialId>, Diagnostic> {
        let beyond = || damaged(format!("a block has the index {index}, in a palette of {}", self.0.len()));
        self.0.get(index).copied().ok_or_else(beyond)
    }

    /// The indices go along x, then z, then y.
    pub(super) fn grid(&self, size: Cell, mut indices: impl Iterator<Item = usize>) -> Result<Grid, Diagnostic> {
        Volume::check_size(size)?;
        let mut writer = GridWriter::new(self.0.iter().flatten().max().map_or(0, |last| last.0 as usize + 1));
        let mut row = Vec::new();
        for [y, z] in (0..size[1]).flat_map(|y| (0..size[2]).map(move |z| [y, z])) {
            row.clear();
            row.extend(indices.by_ref().take(size[0] as usize));
            if row.len() < size[0] as usize {
                return Err(too_few(size));
            }
            let mut x = 0;
            for run in row.chunk_by(|a, b| a == b) {
                self.get(run[0])?.into_iter().for_each(|material| writer.set_run([x, y, z], run.len(), material));
                x += run.len() as i64;
            }
        }
        writer.finish()
    }
}

pub(super) fn too_few([width, height, depth]: Cell) -> Diagnostic {
    damaged(format!("it has too few blocks for its size of {width}×{height}×{depth}"))
}
