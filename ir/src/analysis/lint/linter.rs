//! What the lints share: analyses that are made once, and the findings so far.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::clips::Clips;
use super::contacts::Contacts;
use super::findings::{About, Cause, Findings};
use super::stage::Stage;
use super::{Lint, WORK};
use crate::analysis::contact::Solids;
use crate::analysis::trace::Trace;
use crate::base::{Diagnostic, Origin};
use crate::geometry::Bounds;
use crate::program::Model;
use crate::rig::PartId;
use crate::voxel::{Grid, MaterialId};

/// The most bricks that a model may have for the lints that look at voxels.
const MOST_BRICKS: usize = 150_000;

/// Which faults a linter reports.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    All,
    Rest,
    Clips,
}

pub(super) struct Linter<'a> {
    scope: Scope,
    pub(super) model: &'a Model,
    pub(super) findings: Findings<'a>,
    /// Whether some lint has found the model too large.
    pub(super) has_given_up: bool,
    /// Each animation and part for which `detached-part` has been found.
    pub(super) detached: FxHashSet<(usize, PartId)>,
    traces: OnceCell<Option<Rc<[Trace<'a>]>>>,
    contacts: OnceCell<Option<Rc<Contacts>>>,
    solids: OnceCell<Option<Arc<Solids<'a>>>>,
    stage: OnceCell<Option<Arc<Stage<'a>>>>,
    clips: OnceCell<Option<Arc<Clips<'a>>>>,
}

impl<'a> Linter<'a> {
    pub(super) fn new(model: &'a Model, scope: Scope) -> Self {
        let findings = Findings::new(model.program());
        let (detached, traces, contacts, solids, stage, clips) = Default::default();
        Self { scope, model, findings, has_given_up: false, detached, traces, contacts, solids, stage, clips }
    }

    pub(super) fn has_voxels(&self) -> bool {
        !self.model.grids().iter().all(Grid::is_empty)
    }

    /// Whether there are few enough voxels for the lints that look at them.
    pub(super) fn is_small_enough(&self) -> bool {
        self.model.grids().iter().map(Grid::brick_count).sum::<usize>() <= MOST_BRICKS
    }

    /// The trace of each part, unless that is too much work.
    pub(super) fn traces(&self) -> Option<Rc<[Trace<'a>]>> {
        let trace_all = || {
            let program = self.model.program();
            let mut allowance = WORK;
            let parts = self.is_small_enough().then(|| self.model.rig().part_ids())?;
            parts.map(|part| Trace::within(program, part, program.operations(part), &mut allowance).ok()).collect()
        };
        self.traces.get_or_init(trace_all).clone()
    }

    /// What touches what at rest, unless that is too much work.
    pub(super) fn contacts(&self) -> Option<Rc<Contacts>> {
        let find =
            || self.is_small_enough().then(|| Contacts::at_rest(self.model, self.solids().as_deref()))?.map(Rc::new);
        self.contacts.get_or_init(find).clone()
    }

    /// The parts' solids, unless they are too large.
    pub(super) fn solids(&self) -> Option<Arc<Solids<'a>>> {
        self.solids
            .get_or_init(|| self.is_small_enough().then(|| Solids::of(self.model.grids()))?.map(Arc::new))
            .clone()
    }

    /// The clips that move joints, played out, if there are any.
    pub(super) fn stage(&self) -> Option<Arc<Stage<'a>>> {
        self.stage.get_or_init(|| (self.scope != Scope::Rest).then(|| Stage::of(self.model))?.map(Arc::new)).clone()
    }

    /// What the feet do in those clips.
    pub(super) fn clips(&self) -> Option<Arc<Clips<'a>>> {
        self.clips.get_or_init(|| Some(Arc::new(Clips::of(&*self.stage()?)))).clone()
    }

    /// Records a fault at a statement, unless it is allowed.
    pub(super) fn report(&mut self, warning: Diagnostic, origin: &Origin, about: About) {
        let rig = self.model.rig();
        let is_in_scope = self.scope == Scope::All || about.animation.is_some() == (self.scope == Scope::Clips);
        let is_within_one = matches!(about.parts[..], [a, b] if a != b && rig.owner(a) == rig.owner(b));
        // A rope's voxels only stand for it in counts. What is drawn is made of other pieces.
        let ropes = &self.model.program().life.ropes;
        let is_of_rope = ropes.iter().any(|rope| rope.origin == *origin || about.parts.contains(&rope.part));
        if is_in_scope && !is_within_one && !is_of_rope {
            self.findings.add(warning, origin, about);
        }
    }

    /// A fault of a whole part, which is one with those of its like.
    pub(super) fn about_part(&self, lint: Lint, part: PartId) -> About {
        let cells = self.findings.marks_more(lint).then(|| (part, self.model.grids()[part].clone()));
        About { parts: vec![part], cells, causes: vec![Cause::Parts], ..About::default() }
    }

    pub(super) fn part_name(&self, part: PartId) -> &'a str {
        &self.model.rig().parts[part].name
    }
}

pub(super) fn warning(lint: Lint, message: impl Into<String>, remedy: impl Into<String>) -> Diagnostic {
    lint.warning(message).with_hint(remedy)
}

pub(super) fn grid_of(boxes: impl IntoIterator<Item = Bounds>) -> Grid {
    let mut grid = Grid::default();
    let _ = boxes.into_iter().try_for_each(|bounds| grid.fill_box(&bounds, Some(MaterialId(0))));
    grid
}
