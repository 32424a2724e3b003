//! What the lints share: analyses that are made once, and the findings so far.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::clips::Clips;
use super::contacts::Contacts;
use super::stage::Stage;
use super::{Finding, Lint, WORK};
use crate::analysis::contact::Solids;
use crate::analysis::trace::Trace;
use crate::base::{Choice, Diagnostic, FileId, Note, Origin, Span};
use crate::geometry::Bounds;
use crate::program::{Model, Program};
use crate::rig::PartId;
use crate::voxel::{Grid, MaterialId};

pub(super) const MOST_FINDINGS: usize = 100;
/// The most bricks that a model may have for the lints that look at voxels.
const MOST_BRICKS: usize = 150_000;

/// What tells findings apart: the code, the place, the animation and the subject.
type Identity = (&'static str, Option<Span>, Option<usize>, String);

pub(super) struct Linter<'a> {
    pub(super) model: &'a Model,
    /// Whether some lint has found the model too large.
    pub(super) has_given_up: bool,
    /// Each animation and part for which `detached-part` has been found.
    pub(super) detached: FxHashSet<(usize, PartId)>,
    entries: Vec<Entry>,
    traces: OnceCell<Option<Rc<[Trace<'a>]>>>,
    contacts: OnceCell<Option<Rc<Contacts>>>,
    solids: OnceCell<Option<Arc<Solids<'a>>>>,
    stage: OnceCell<Option<Arc<Stage<'a>>>>,
    clips: OnceCell<Option<Arc<Clips<'a>>>>,
    /// The index of each finding's entry.
    seen: FxHashMap<Identity, usize>,
    /// The number of findings so far for each lint.
    counts: Vec<usize>,
}

struct Entry {
    finding: Finding,
    /// How bad it is, for the lints that measure that.
    amount: f64,
    /// The messages of the further faults that it stands for, and the number of those that were not kept.
    others: (Vec<String>, usize),
}

impl<'a> Linter<'a> {
    pub(super) fn new(model: &'a Model) -> Self {
        let (detached, entries, traces, contacts, solids, stage, clips, seen) = Default::default();
        Self {
            model,
            has_given_up: false,
            detached,
            entries,
            traces,
            contacts,
            solids,
            stage,
            clips,
            seen,
            counts: vec![0; Lint::ALL.len()],
        }
    }

    pub(super) fn into_findings(mut self) -> Vec<Finding> {
        let rank = |entry: &Entry| Lint::from_word(entry.finding.diagnostic.code).map(Lint::rank);
        let span = |entry: &Entry| entry.finding.diagnostic.span;
        self.entries
            .sort_by(|a, b| rank(a).cmp(&rank(b)).then(b.amount.total_cmp(&a.amount)).then(span(a).cmp(&span(b))));
        let finish = |Entry { mut finding, others: (others, unlisted), .. }| {
            let count = others.len() + unlisted;
            let warning = &mut *finding.diagnostic;
            if let Some(span) = warning.span.filter(|_| count > 0) {
                warning.message += &format!("; and {count} more from this line");
                warning.notes.extend(others.into_iter().map(|other| Note { span, message: format!("also: {other}") }));
            }
            finding
        };
        self.entries.into_iter().map(finish).collect()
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
            parts.map(|part| Trace::within(program, program.operations(part), &mut allowance).ok()).collect()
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
        self.stage.get_or_init(|| Stage::of(self.model).map(Arc::new)).clone()
    }

    /// What the feet do in those clips.
    pub(super) fn clips(&self) -> Option<Arc<Clips<'a>>> {
        self.clips.get_or_init(|| Some(Arc::new(Clips::of(&*self.stage()?)))).clone()
    }

    pub(super) fn has_room_for(&self, lint: Lint) -> bool {
        self.counts[lint as usize] < MOST_FINDINGS
    }

    /// Records a warning at a statement, unless it is allowed there. Further ones at that statement join the first.
    pub(super) fn report(&mut self, warning: Diagnostic, origin: &Origin, cells: Option<(PartId, Grid)>) {
        self.record(None, String::new(), warning, origin, cells);
    }

    /// The same, where each `subject` is a fault of its own.
    pub(super) fn report_about(
        &mut self,
        subject: String,
        warning: Diagnostic,
        origin: &Origin,
        cells: Option<(PartId, Grid)>,
    ) {
        self.record(None, subject, warning, origin, cells);
    }

    /// The same for a fault in the animation at an index, with how bad it is.
    pub(super) fn report_in_clip(
        &mut self,
        clip: (usize, f64),
        subject: String,
        warning: Diagnostic,
        origin: &Origin,
        cells: Option<(PartId, Grid)>,
    ) {
        self.record(Some(clip), subject, warning, origin, cells);
    }

    fn record(
        &mut self,
        clip: Option<(usize, f64)>,
        subject: String,
        warning: Diagnostic,
        origin: &Origin,
        cells: Option<(PartId, Grid)>,
    ) {
        const MOST_LISTED: usize = 4;
        let Some(diagnostic) = placed(self.model.program(), warning, origin) else { return };
        let count = &mut self.counts[Lint::from_word(diagnostic.code).map_or(0, |lint| lint as usize)];
        let (animation, amount) = clip.unzip();
        let key = (diagnostic.code, diagnostic.span, animation, subject);
        let Some(Entry { finding: first, others: (others, unlisted), .. }) =
            self.seen.get(&key).map(|&index| &mut self.entries[index])
        else {
            if *count < MOST_FINDINGS {
                *count += 1;
                self.seen.insert(key, self.entries.len());
                self.entries.push(Entry {
                    finding: Finding { diagnostic, cells, animation },
                    amount: amount.unwrap_or(0.0),
                    others: Default::default(),
                });
            }
            return;
        };
        if diagnostic.message != first.diagnostic.message && !others.contains(&diagnostic.message) {
            if others.len() < MOST_LISTED { others.push(diagnostic.message.clone()) } else { *unlisted += 1 }
        }
        if let (Some((part, known)), Some((more_part, more))) = (&mut first.cells, cells)
            && *part == more_part
        {
            let _ = known.overlay(more);
        }
    }

    pub(super) fn part_name(&self, part: PartId) -> &'a str {
        &self.model.rig().parts[part].name
    }
}

pub(super) fn is_allowed(program: &Program, code: &str, places: &[Span]) -> bool {
    let is_within = |block: Span| {
        places.iter().any(|place| place.file == block.file && block.range().contains(&(place.start as usize)))
    };
    program.allowances.iter().any(|(allowed, block)| *allowed == code && block.is_none_or(is_within))
}

/// A warning at the statement to blame, unless it is allowed there.
pub(super) fn placed(program: &Program, warning: Diagnostic, origin: &Origin) -> Option<Diagnostic> {
    let places = || [origin].into_iter().chain(origin.steps().map(|step| &step.origin));
    if is_allowed(program, warning.code, &places().map(|place| place.span).collect::<Vec<_>>()) {
        return None;
    }
    // A statement in a module is rarely at fault by itself, so the script's own `use` is blamed.
    let blamed = places().find(|place| place.span.file == FileId(0)).unwrap_or(origin);
    let warning = if blamed.span == origin.span { warning } else { warning.with_note(origin.span, "by way of this") };
    Some(warning.from_origin(blamed))
}

pub(super) fn warning(lint: Lint, message: impl Into<String>, remedy: impl Into<String>) -> Diagnostic {
    lint.warning(message).with_hint(remedy)
}

pub(super) fn grid_of(boxes: impl IntoIterator<Item = Bounds>) -> Grid {
    let mut grid = Grid::default();
    let _ = boxes.into_iter().try_for_each(|bounds| grid.fill_box(&bounds, Some(MaterialId(0))));
    grid
}
