//! What the lints share: analyses that are made once, and the findings so far.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::clips::Clips;
use super::contacts::Contacts;
use super::{Finding, Lint};
use crate::analysis::trace::Trace;
use crate::base::{Choice, Diagnostic, FileId, Origin, Span};
use crate::geometry::Bounds;
use crate::program::{Model, Program};
use crate::voxel::{Grid, MaterialId};

/// The steps of work that tracing may take. Finding contacts gets the same amount again.
pub(super) const WORK: u64 = 200_000_000;
/// The most findings that one lint reports.
pub(super) const MOST_FINDINGS: usize = 100;
/// The most bricks that a model may have for the lints that look at voxels.
const MOST_BRICKS: usize = 150_000;

pub(super) struct Linter<'a> {
    pub(super) model: &'a Model,
    pub(super) findings: Vec<Finding>,
    /// Whether some lint has found the model too large.
    pub(super) has_given_up: bool,
    traces: OnceCell<Option<Rc<[Trace<'a>]>>>,
    contacts: OnceCell<Option<Rc<Contacts>>>,
    clips: OnceCell<Option<Rc<Clips<'a>>>>,
    /// The index of the finding with each code, place and subject.
    seen: FxHashMap<(&'static str, Option<Span>, String), usize>,
    /// The number of findings so far for each lint.
    counts: Vec<usize>,
}

impl<'a> Linter<'a> {
    pub(super) fn new(model: &'a Model) -> Self {
        let (findings, traces, contacts, clips, seen) = Default::default();
        Self { model, findings, has_given_up: false, traces, contacts, clips, seen, counts: vec![0; Lint::ALL.len()] }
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
            let (program, mut allowance) = (self.model.program(), WORK);
            let parts = self.is_small_enough().then(|| 0..self.model.grids().len())?;
            parts.map(|part| Trace::within(program, program.operations(part), &mut allowance).ok()).collect()
        };
        self.traces.get_or_init(trace_all).clone()
    }

    /// What touches what at rest, unless that is too much work.
    pub(super) fn contacts(&self) -> Option<Rc<Contacts>> {
        let find = || self.is_small_enough().then(|| Contacts::at_rest(self.model))?.map(Rc::new);
        self.contacts.get_or_init(find).clone()
    }

    /// The clips that move joints, if there are any.
    pub(super) fn clips(&self) -> Option<Rc<Clips<'a>>> {
        self.clips.get_or_init(|| Clips::of(self.model).map(Rc::new)).clone()
    }

    pub(super) fn has_room_for(&self, lint: Lint) -> bool {
        self.counts[lint as usize] < MOST_FINDINGS
    }

    pub(super) fn has_reported(&self, lint: Lint, statement: Span) -> bool {
        self.seen.contains_key(&(lint.word(), Some(statement), String::new()))
    }

    /// Records a warning at a statement, unless it is allowed there or has been given there already.
    pub(super) fn report(&mut self, warning: Diagnostic, origin: &Origin, cells: Option<(usize, Grid)>) {
        self.report_about(String::new(), warning, origin, cells);
    }

    /// The same, where one statement can have this fault in several ways. Each `subject` gets its own warning.
    pub(super) fn report_about(
        &mut self,
        subject: String,
        warning: Diagnostic,
        origin: &Origin,
        cells: Option<(usize, Grid)>,
    ) {
        let count = &mut self.counts[Lint::from_word(warning.code).map_or(0, |lint| lint as usize)];
        let Some(diagnostic) = placed(self.model.program(), warning, origin).filter(|_| *count < MOST_FINDINGS) else {
            return;
        };
        let index = *self.seen.entry((diagnostic.code, diagnostic.span, subject)).or_insert(self.findings.len());
        let Some(first) = self.findings.get_mut(index) else {
            *count += 1;
            return self.findings.push(Finding { diagnostic, cells });
        };
        if let (Some((part, known)), Some((more_part, more))) = (&mut first.cells, cells)
            && *part == more_part
        {
            let _ = known.overlay(more);
        }
    }

    pub(super) fn part_name(&self, part: usize) -> &'a str {
        &self.model.rig().parts[part].name
    }
}

/// A warning at the statement to blame, unless it is allowed there.
pub(super) fn placed(program: &Program, warning: Diagnostic, origin: &Origin) -> Option<Diagnostic> {
    let places = || [origin].into_iter().chain(origin.steps().map(|step| &step.origin));
    let is_within = |block: Span| {
        places().any(|place| place.span.file == block.file && block.range().contains(&(place.span.start as usize)))
    };
    if program.allowances.iter().any(|(code, block)| *code == warning.code && block.is_none_or(is_within)) {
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
