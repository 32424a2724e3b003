//! Fitting a model's materials into a small palette.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Losses;
use crate::voxel::{Grid, Material, MaterialId, Palette};

/// Red, green and blue; then opacity, metal, roughness and glow.
pub(super) type Look = [u8; 7];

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
        const MOST: usize = 255;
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
}
