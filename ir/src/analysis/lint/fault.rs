//! A fault at one moment of a clip, and the way that it is reported.

use glam::DVec3;
use rayon::prelude::*;

use super::Lint;
use super::film::{Culprit, Film};
use super::findings::{About, Cause};
use super::linter::{Linter, grid_of, warning};
use super::stage::Stage;
use super::wording::{names, with_picture};
use crate::base::Order;
use crate::geometry::{Bounds, cell_at};
use crate::rig::PartId;

pub(super) struct Fault<'a> {
    pub(super) lint: Lint,
    /// One part, or two that meet.
    pub(super) parts: Vec<PartId>,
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
        faults.order_by(|a, b| b.1.amount.total_cmp(&a.1.amount));
        faults.into_iter().for_each(|(film, fault)| self.report(linter, film, fault));
        is_complete.then_some(())
    }

    fn report(&self, linter: &mut Linter, film: &Film, fault: Fault) {
        let Fault { lint, parts, amount, time_ms, message, remedy, culprit, marks: (part, points) } = fault;
        let blamed = culprit
            .iter()
            .flat_map(|culprit| [culprit.joint].into_iter().chain(culprit.others.iter().map(|(joint, _)| *joint)));
        let joints = blamed.clone().filter_map(|joint| film.rig.joint(&joint.name)).collect();
        let remedy = remedy.replace("{joint}", &names(blamed.map(|joint| joint.name.as_str()), 4));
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
        let cells = linter.findings.marks_more(lint).then(|| match &points[..] {
            [] => self.model.grids()[part].clone(),
            points => grid_of(points.iter().map(|&point| Bounds::new(cell_at(point), [1; 3]))),
        });
        let cells = cells.map(|cells| (part, cells));
        let causes = vec![Cause::Parts, Cause::Joint];
        linter.report(warning, origin, About { parts, joints, animation: Some(film.index), amount, cells, causes });
    }
}
