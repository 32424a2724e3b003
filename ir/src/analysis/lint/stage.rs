//! A rig with its clips played out, and the way that a fault in one of them is reported.

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::Lint;
use super::film::{Culprit, Film};
use super::linter::{Linter, grid_of, warning};
use super::wording::{names, with_picture};
use crate::animate::Tree;
use crate::geometry::{Bounds, cell_at};
use crate::program::Model;
use crate::rig::PartId;
use crate::voxel::Grid;

/// The most part and joint matrices that we compute for all the clips, at 100 moments each.
const MOST_MATRICES: usize = 4_000_000;

pub(super) struct Stage<'a> {
    pub(super) model: &'a Model,
    pub(super) tree: Tree<'a>,
    pub(super) bounds: Vec<Option<Bounds>>,
    /// The smallest length that shows on a model of this size: a voxel, or more on a large one.
    pub(super) unit: f64,
    /// The clips that key a joint.
    pub(super) films: Vec<Film<'a>>,
    /// Whether that is all of them, within the work limit.
    pub(super) is_complete: bool,
}

/// Something that is wrong at one moment of a clip.
pub(super) struct Fault<'a> {
    pub(super) lint: Lint,
    /// Tells it from the other faults of this kind that the same statement makes in this clip.
    pub(super) subject: String,
    /// Those of one kind are listed with the largest first.
    pub(super) amount: f64,
    pub(super) time_ms: f64,
    pub(super) message: String,
    /// Any `{joint}` in it stands for the joints that are to blame.
    pub(super) remedy: String,
    pub(super) culprit: Option<Culprit<'a>>,
    /// A part, and some points in the cells of it that are at fault. With no points, all its cells are.
    pub(super) marks: (PartId, Vec<DVec3>),
}

impl<'a> Stage<'a> {
    /// `None` if no clip moves a joint.
    pub(super) fn of(model: &'a Model) -> Option<Self> {
        /// A single voxel still shows on a model this long, or on one whose largest part is this long.
        const SIZES: [f64; 2] = [64.0, 20.0];
        let rig = model.rig();
        let plays = |&index: &usize| rig.animations[index].period_ms > 0 && !rig.animations[index].tracks.is_empty();
        let mut clips =
            Some(Vec::from_iter((0..rig.animations.len()).filter(plays))).filter(|clips| !clips.is_empty())?;
        let affordable = MOST_MATRICES / (100 * (rig.parts.len() + rig.joints.len())).max(1);
        let (is_complete, bounds) = (clips.len() <= affordable, Vec::from_iter(model.grids().iter().map(Grid::bounds)));
        clips.truncate(affordable);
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
        let films = clips.into_par_iter().map(|index| Film::of(model, index, &bounds, unit)).collect();
        Some(Self { model, tree: Tree::of(rig), bounds, unit, films, is_complete })
    }

    pub(super) fn name(&self, part: PartId) -> &'a str {
        &self.model.rig().parts[part].name
    }

    /// Two parts with the one of fewer voxels first, since that is the quicker to go over.
    pub(super) fn smaller_first(&self, [a, b]: [PartId; 2], count: impl Fn(PartId) -> u64) -> [PartId; 2] {
        if count(a) < count(b) { [a, b] } else { [b, a] }
    }

    /// Looks for faults in every clip at once, and reports them. `find` returns `None` if a clip is too much work.
    pub(super) fn judge(
        &self,
        linter: &mut Linter,
        find: impl Fn(&Film<'a>) -> Option<Vec<Fault<'a>>> + Sync + Send,
    ) -> Option<()> {
        let found: Vec<_> = self.films.par_iter().map(find).collect();
        let is_complete = self.is_complete && found.iter().all(Option::is_some);
        let mut faults: Vec<_> = self
            .films
            .iter()
            .zip(found)
            .flat_map(|(film, faults)| faults.into_iter().flatten().map(move |fault| (film, fault)))
            .collect();
        faults.sort_by(|a, b| b.1.amount.total_cmp(&a.1.amount));
        faults.into_iter().for_each(|(film, fault)| self.report(linter, film, fault));
        is_complete.then_some(())
    }

    fn report(&self, linter: &mut Linter, film: &Film, fault: Fault) {
        let Fault { lint, subject, amount, time_ms, message, remedy, culprit, marks: (part, points) } = fault;
        let blamed = culprit
            .iter()
            .flat_map(|culprit| [culprit.joint].into_iter().chain(culprit.others.iter().map(|(joint, _)| *joint)));
        let remedy = remedy.replace("{joint}", &names(blamed.map(|joint| joint.name.as_str())));
        let mut warning = warning(lint, message, with_picture(&remedy, &film.animation.name, time_ms));
        let origin = culprit.as_ref().map_or(&film.animation.origin, |culprit| culprit.key);
        for (joint, key) in culprit.iter().flat_map(|culprit| &culprit.others) {
            if key.span != origin.span && warning.notes.iter().all(|note| note.span != key.span) {
                warning = warning.with_note(key.span, format!("`{}` adds to it here", joint.name));
            }
        }
        if let Some(joint) =
            culprit.as_ref().map(|culprit| culprit.joint).filter(|joint| joint.origin.span != origin.span)
        {
            warning = warning.with_note(joint.origin.span, format!("`{}` is defined here", joint.name));
        }
        let cells = linter.has_room_for(lint).then(|| match &points[..] {
            [] => self.model.grids()[part].clone(),
            points => grid_of(points.iter().map(|&point| Bounds::new(cell_at(point), [1; 3]))),
        });
        linter.report_in_clip((film.index, amount), subject, warning, origin, cells.map(|cells| (part, cells)));
    }
}

/// The matrix that takes the first of two parts into the other's space.
pub(super) fn between(pose: &[DAffine3], [own, other]: [PartId; 2]) -> DAffine3 {
    pose[other].inverse() * pose[own]
}
