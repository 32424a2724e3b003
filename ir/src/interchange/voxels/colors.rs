//! Fitting a model's materials into a small palette.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Losses;
use crate::program::Program;
use crate::voxel::{Grid, Material, MaterialId, Palette};

/// Red, green and blue; then opacity, metal, roughness and glow.
pub(super) type Look = [u8; 7];

const MOST: usize = 255;

/// At most 255 looks, sorted so that the same ones always come out the same.
pub(super) struct Indexed {
    pub(super) looks: Vec<Look>,
    pub(super) index_of: FxHashMap<MaterialId, u8>,
}

impl Indexed {
    /// Splits the widest group of looks in two until there are enough groups. Each group becomes its commonest look.
    pub(super) fn new<'a>(
        grids: impl Iterator<Item = &'a Grid>,
        palette: &Palette,
        look: impl Fn(&Material) -> Look,
        losses: &mut Losses,
    ) -> Self {
        let mut uses = BTreeMap::<Look, (u64, Vec<MaterialId>)>::new();
        for (id, count) in grids.flat_map(Grid::count_by_material) {
            let (total, ids) = uses.entry(look(&palette[id])).or_default();
            *total += count;
            ids.push(id);
        }
        losses.note(format!("over {MOST} colours, so the {} are reduced", uses.len()), uses.len() > MOST);
        let measured = |looks: Vec<Look>| {
            let range =
                |i: usize| looks.iter().fold([u8::MAX, 0], |[low, high], look| [low.min(look[i]), high.max(look[i])]);
            let widest =
                (0..7).map(|i| (range(i)[1].saturating_sub(range(i)[0]), i, range(i)[0].midpoint(range(i)[1]))).max();
            (widest.unwrap_or_default(), looks)
        };
        let mut groups = std::collections::BinaryHeap::from([measured(uses.keys().copied().collect())]);
        while groups.len() < MOST
            && groups.peek().is_some_and(|((width, ..), _)| *width > 0)
            && let Some(((_, channel, middle), looks)) = groups.pop()
        {
            let (low, high) = looks.into_iter().partition(|look| look[channel] <= middle);
            groups.extend([low, high].map(measured));
        }
        let commonest = |looks: Vec<Look>| Some((*looks.iter().max_by_key(|look| uses[*look].0)?, looks));
        let mut groups: Vec<_> = groups.into_iter().filter_map(|(_, looks)| commonest(looks)).collect();
        groups.sort_unstable();
        let members = groups.iter().enumerate().flat_map(|(index, (_, looks))| {
            looks.iter().flat_map(|look| &uses[look].1).map(move |&id| (id, index as u8))
        });
        Self { index_of: members.collect(), looks: groups.iter().map(|(look, _)| *look).collect() }
    }

    /// Puts the looks at the indices that a program's palette gives their colours. The others follow those, or where
    /// there is no room, take the place of unused ones.
    pub(super) fn in_order_of(self, program: &Program, look: impl Fn(&Material) -> Look, losses: &mut Losses) -> Self {
        let order = &program.color_order[..program.color_order.len().min(MOST)];
        let palette = program.palette();
        if order.is_empty() {
            return self;
        }
        losses.note(format!("over {MOST} colours, so the palette is cut short"), program.color_order.len() > MOST);
        let mut looks: Vec<_> = order.iter().map(|&id| look(&palette[id])).collect();
        let mut is_used = vec![false; looks.len()];
        let mut index_of = FxHashMap::default();
        let mut used: Vec<_> = self.index_of.iter().map(|(&id, &index)| (self.looks[usize::from(index)], id)).collect();
        let own_index = |id: MaterialId| order.iter().position(|&listed| listed == id);
        let is_listed = |own: &Look| order.iter().any(|&id| palette[id].color.0 == own[..3]);
        used.sort_by_cached_key(|(own, id)| (own_index(*id).is_none(), !is_listed(own), *own, *id));
        for (own, id) in used {
            let index = (own_index(id).filter(|&index| looks[index] == own))
                .or_else(|| looks.iter().position(|known| *known == own))
                .or_else(|| (0..looks.len()).find(|&index| !is_used[index] && looks[index][..3] == own[..3]))
                .or((looks.len() < MOST).then_some(looks.len()))
                .or_else(|| is_used.iter().rposition(|is_used| !is_used));
            let Some(index) = index else {
                losses.note("the palette's order as well as every colour, so it has the colours", true);
                return self;
            };
            looks.resize(looks.len().max(index + 1), own);
            is_used.resize(looks.len(), false);
            (looks[index], is_used[index]) = (own, true);
            index_of.insert(id, index as u8);
        }
        Self { looks, index_of }
    }
}
