//! A rig with its clips played out.

use glam::DAffine3;
use rayon::prelude::*;

use super::film::Film;
use crate::animate::Tree;
use crate::geometry::Bounds;
use crate::program::Model;
use crate::rig::{Animation, PartId, Source};
use crate::voxel::Grid;

/// The most part and joint matrices that we compute for all the clips, at 100 moments each.
const MOST_MATRICES: usize = 4_000_000;

pub(super) struct Stage<'a> {
    pub(super) model: &'a Model,
    pub(super) tree: Tree<'a>,
    pub(super) bounds: Vec<Option<Bounds>>,
    /// The smallest length that shows on a model of this size: a voxel, or more on a large one.
    pub(super) unit: f64,
    /// The clips that key a joint, apart from those that are only borrowed.
    pub(super) films: Vec<Film<'a>>,
    /// Whether that is all of them, within the work limit.
    pub(super) is_complete: bool,
}

impl<'a> Stage<'a> {
    /// `None` if no clip moves a joint.
    pub(super) fn of(model: &'a Model) -> Option<Self> {
        let rig = model.rig();
        let plays = |&index: &usize| {
            let Animation { period_ms, tracks, .. } = &rig.animations[index];
            let has = |source: Source| tracks.iter().any(|track| track.source == source);
            *period_ms > 0 && !tracks.is_empty() && (!has(Source::Borrowed) || has(Source::Author) || has(Source::Gait))
        };
        let mut clips =
            Some(Vec::from_iter((0..rig.animations.len()).filter(plays))).filter(|clips| !clips.is_empty())?;
        let affordable = MOST_MATRICES / (100 * (rig.parts.len() + rig.joints.len())).max(1);
        let is_complete = clips.len() <= affordable;
        clips.truncate(affordable);
        let still = Self::still(model);
        let films = clips.into_par_iter().map(|index| Film::of(model, index, &still.bounds, still.unit)).collect();
        Some(Self { films, is_complete, ..still })
    }

    /// With no clips.
    pub(super) fn still(model: &'a Model) -> Self {
        /// A single voxel still shows on a model this long, or on one whose largest part is this long.
        const SIZES: [f64; 2] = [64.0, 20.0];
        let bounds = Vec::from_iter(model.grids().iter().map(Grid::bounds));
        // The parts have a say, so that a level of many small things is judged as each of them would be.
        let longest = [
            model.bounds().into_iter().flat_map(|all| all.size()).max(),
            bounds.iter().flatten().flat_map(Bounds::size).max(),
        ];
        let unit = longest
            .into_iter()
            .zip(SIZES)
            .map(|(length, size)| length.unwrap_or(1) as f64 / size)
            .fold(2.5, f64::min)
            .max(1.0);
        Self { model, tree: Tree::of(model.rig()), bounds, unit, films: Vec::new(), is_complete: true }
    }

    pub(super) fn name(&self, part: PartId) -> &'a str {
        &self.model.rig().parts[part].name
    }

    /// Two parts with the one of fewer voxels first, since that is the quicker to go over.
    pub(super) fn smaller_first(&self, [a, b]: [PartId; 2], count: impl Fn(PartId) -> u64) -> [PartId; 2] {
        if count(a) < count(b) { [a, b] } else { [b, a] }
    }
}

/// The matrix that takes the first of two parts into the other's space.
pub(super) fn between(pose: &[DAffine3], [own, other]: [PartId; 2]) -> DAffine3 {
    pose[other].inverse() * pose[own]
}
