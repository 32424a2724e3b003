//! Faults that a model can have and still build, each traced to the statement at fault.
//!
//! Lints go by geometry, never by names. Where a shape or motion could well be meant, they stay silent.

mod contact;
mod curves;
mod overlap;
mod pieces;
mod sculpting;
mod spin;
mod walking;

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use crate::limits::counted;
use crate::{Bounds, Cell, Choice, DVec3, Diagnostic, FileId, Grid, MaterialId, Model, Origin, Span, Trace};

/// Steps of work that tracing may take, and as many again for finding what touches what.
const WORK: u64 = 200_000_000;
/// Bricks in a model whose shape is still linted.
const MOST_BRICKS: usize = 150_000;
/// Findings of one lint at most.
const MOST_FINDINGS: usize = 100;

crate::choice! {
    /// A kind of fault. Its word is the code of its warnings.
    #[non_exhaustive]
    pub enum Lint {
        /// The model has no voxels.
        EmptyModel = "empty-model",
        /// A walk's planted feet move forward.
        WalksBackward = "walks-backward",
        /// A part touches nothing, at rest or at some time of a clip.
        DetachedPart = "detached-part",
        /// Some voxels touch nothing.
        FloatingVoxels = "floating-voxels",
        /// An animation moves no voxel.
        StaticAnimation = "static-animation",
        /// An angle looks like degrees without the unit.
        DegreesAsRadians = "degrees-as-radians",
        /// Classic clients sample this track as NaN.
        TwoKeyLoop = "two-key-loop",
        /// A loop jumps where it starts again.
        LoopSeam = "loop-seam",
        /// A looping clip carries the model away.
        RootDrift = "root-drift",
        /// Part of the model sinks into the ground.
        BelowGround = "below-ground",
        /// A walk's feet do not leave the ground.
        NoLift = "no-lift",
        /// A planted foot does not keep pace with the ground.
        FootSlide = "foot-slide",
        /// A planted foot is not level.
        FootTilt = "foot-tilt",
        /// A spinning part wobbles.
        OffCenterPivot = "off-center-pivot",
        /// A key is outside its joint's range.
        KeyOutOfRange = "key-out-of-range",
        /// A key is after the end of its animation.
        KeyPastPeriod = "key-past-period",
        /// A handle makes its curve run back in time.
        BackwardHandle = "backward-handle",
        /// A handle shapes nothing.
        IgnoredHandle = "ignored-handle",
        /// Two parts show different colours in the same place.
        ZFighting = "z-fighting",
        /// Some of an operation's cells fall outside the volume.
        Clipped = "clipped",
        /// A colour is not in the declared palette.
        OffPalette = "off-palette",
        /// An operation leaves no trace in the finished model.
        NoEffect = "no-effect",
        /// The script, or a module that it uses, gives a warning of its own.
        ScriptWarning = "script-warning",
        /// The model is so large that some lints were left out.
        TooLargeToLint = "too-large-to-lint",
    }
}

/// One fault.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The warning.
    pub diagnostic: Diagnostic,
    /// The index of a part and the cells of it that are at fault, if any are.
    pub cells: Option<(usize, Grid)>,
}

/// Runs every lint that the script does not allow. The gravest findings come first.
pub fn run(model: &Model) -> Vec<Finding> {
    if model.program().is_from_file {
        return Vec::new();
    }
    let mut linter = Linter {
        model,
        traces: OnceCell::new(),
        findings: Vec::new(),
        seen: FxHashSet::default(),
        counts: vec![0; Lint::ALL.len()],
    };
    let is_small_enough = model.grids().iter().map(Grid::brick_count).sum::<usize>() <= MOST_BRICKS;
    let is_complete = is_small_enough
        && [sculpting::check(&mut linter), contact::check(&mut linter), overlap::check(&mut linter)]
            .iter()
            .all(Option::is_some);
    curves::check(&mut linter);
    for (message, origin) in &model.program().notices {
        linter.report(Diagnostic::warning(Lint::ScriptWarning.word(), message), origin, None);
    }
    if is_small_enough {
        spin::check(&mut linter);
    }
    if walking::check(&mut linter).is_none() || !is_complete {
        let warning = warning(
            Lint::TooLargeToLint,
            "the model is too large or intricate for some of the lints",
            "lint a smaller version of it, or allow this",
        );
        linter.report(warning, &model.program().origin, None);
    }
    linter.findings.sort_by_key(|finding| {
        (Lint::from_word(finding.diagnostic.code).map(|lint| lint as usize), finding.diagnostic.span)
    });
    linter.findings
}

struct Linter<'a> {
    model: &'a Model,
    traces: OnceCell<Option<std::rc::Rc<[Trace<'a>]>>>,
    findings: Vec<Finding>,
    seen: FxHashSet<(&'static str, Span)>,
    /// By lint.
    counts: Vec<usize>,
}

impl<'a> Linter<'a> {
    /// The trace of each part, unless that is too much work.
    fn traces(&self) -> Option<std::rc::Rc<[Trace<'a>]>> {
        let trace_all = || {
            let mut allowance = WORK;
            (0..self.model.grids().len())
                .map(|part| {
                    Trace::within(self.model.program(), self.model.program().operations(part), &mut allowance).ok()
                })
                .collect()
        };
        self.traces.get_or_init(trace_all).clone()
    }

    /// Records a warning at a statement, unless it is allowed there or has been given there already.
    fn report(&mut self, warning: Diagnostic, origin: &Origin, cells: Option<(usize, Grid)>) {
        let places = || [origin].into_iter().chain(origin.steps().map(|step| &step.origin));
        let is_within = |block: Span| {
            places().any(|place| place.span.file == block.file && block.range().contains(&(place.span.start as usize)))
        };
        let is_allowed = self
            .model
            .program()
            .allowances
            .iter()
            .any(|(code, block)| *code == warning.code && block.is_none_or(is_within));
        // A statement in a module is rarely at fault by itself, so the script's own `use` is blamed.
        let blamed = places().find(|place| place.span.file == FileId(0)).unwrap_or(origin);
        let count = &mut self.counts[Lint::from_word(warning.code).map_or(0, |lint| lint as usize)];
        if is_allowed || *count == MOST_FINDINGS {
            return;
        }
        if !self.seen.insert((warning.code, blamed.span)) {
            let same = self
                .findings
                .iter_mut()
                .find(|first| (first.diagnostic.code, first.diagnostic.span) == (warning.code, Some(blamed.span)));
            if let (Some((part, known)), Some((more_part, more))) = (same.and_then(|first| first.cells.as_mut()), cells)
                && *part == more_part
            {
                let _ = known.overlay(more);
            }
            return;
        }
        *count += 1;
        let warning =
            if blamed.span == origin.span { warning } else { warning.with_note(origin.span, "by way of this") };
        self.findings.push(Finding { diagnostic: warning.from_origin(blamed), cells });
    }

    fn part_name(&self, part: usize) -> &'a str {
        &self.model.rig().parts[part].name
    }
}

fn warning(lint: Lint, message: impl Into<String>, remedy: impl Into<String>) -> Diagnostic {
    Diagnostic::warning(lint.word(), message).with_hint(remedy)
}

fn grid_of(boxes: impl IntoIterator<Item = Bounds>) -> Grid {
    let mut grid = Grid::default();
    let _ = boxes.into_iter().try_for_each(|bounds| grid.fill_box(&bounds, Some(MaterialId(0))));
    grid
}

fn cell_text([x, y, z]: Cell) -> String {
    format!("({x}, {y}, {z})")
}

fn point_text(point: DVec3) -> String {
    format!("({}, {}, {})", short(point.x), short(point.y), short(point.z))
}

/// A number to two decimal places at most.
fn short(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}
