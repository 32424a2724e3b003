//! The builder's game data. Whatever is fitted to voxels is settled once the script has ended.

use std::sync::Arc;

use super::Builder;
use crate::base::{Code, Diagnostic, Origin, limits};
use crate::geometry::Bounds;
use crate::rig::{Cracks, Fracture, Item, PartId, Rig, Role};
use crate::voxel::Grid;

const MOST_TAGS: usize = 64;

impl Builder {
    /// Defines an item, or replaces the one of that name in its place. One that `is_fitted` takes its place and size
    /// from the finished voxels: a footprint from those of the model, and any other from those of its part.
    pub fn define_item(&mut self, item: Item, is_fitted: bool) -> Result<(), Diagnostic> {
        super::rigging::check_numbers(item.frame.to_cols_array().into_iter().chain(item.size.to_array()))?;
        self.items
            .insert(&item.name.clone(), (item, is_fitted), "colliders, markers and lamps", limits::ITEMS)
            .map(drop)
    }

    pub fn has_item(&self, name: &str) -> bool {
        self.items.index_of(name).is_some()
    }

    /// Gives a part a tag, unless it has it.
    pub fn add_tag(&mut self, part: PartId, tag: &str) -> Result<(), Diagnostic> {
        let tags = &mut self.parts[part].part.tags;
        match tags.iter().any(|known| known == tag) {
            false if tags.len() == MOST_TAGS => {
                return Err(limits::exceeded("the part has too many tags", format!("{MOST_TAGS} tags")));
            }
            false => tags.push(tag.into()),
            true => {}
        }
        Ok(())
    }

    /// Says where a part breaks, in place of anything said before.
    pub fn fracture(&mut self, part: PartId, cracks: Cracks, origin: Origin) {
        self.fractures.insert(part, (cracks, origin));
    }

    pub(super) fn settle_game_data(&mut self, rig: &mut Rig, faults: &mut Vec<Diagnostic>) {
        for (item, is_fitted) in std::mem::take(&mut self.items).into_values() {
            let origin = item.origin.clone();
            match if is_fitted { self.fit(item) } else { Ok(item) } {
                Ok(item) => rig.items.push(item),
                Err(fault) => faults.push(fault.from_origin(&origin)),
            }
        }
        for (part, (cracks, origin)) in std::mem::take(&mut self.fractures) {
            match self.grid(part).and_then(|grid| Fracture::new(grid, cracks)) {
                Ok(fracture) => rig.parts[part].fracture = Some(Arc::new(fracture)),
                // Stop at the first failure, since each further fracture could take as long to fail.
                Err(fault) => return faults.push(fault.from_origin(&origin)),
            }
        }
    }

    fn fit(&mut self, item: Item) -> Result<Item, Diagnostic> {
        let parts =
            if matches!(item.role, Role::Footprint { .. }) { self.parts.ids().collect() } else { vec![item.part] };
        parts.iter().try_for_each(|&part| self.grid(part).map(drop))?;
        let grids: Vec<&Grid> = parts.iter().map(|&part| self.sculpted(part)).collect();
        let bounds = grids.iter().filter_map(|grid| grid.bounds()).reduce(Bounds::union).ok_or_else(|| {
            Code::NothingToFit
                .warning(format!("there are no voxels to fit `{}` to, so it is left out", item.name))
                .with_hint("sculpt its part, or give it a place and a size")
        })?;
        Ok(item.fitted(bounds, &grids))
    }
}
