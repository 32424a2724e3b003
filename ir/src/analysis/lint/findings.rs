//! The warnings so far. Faults with one cause are one warning, which lists their clips and parts.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lint;
use super::wording::{SEE_IT, allowing, names};
use crate::base::{Choice, Diagnostic, FileId, Note, Order, Origin, Span, swap_sides};
use crate::program::{Declared, Program};
use crate::rig::{JointId, PartId, Rig};
use crate::voxel::Grid;

/// The most warnings of one lint, and the most faults of one whose cells are kept for pictures.
pub(super) const MOST_FINDINGS: usize = 1000;
const MOST_MARKED: usize = 100;
/// The most further faults of a warning that get a note.
const MOST_NOTED: usize = 6;

#[derive(Clone, Debug)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    /// The worst first.
    pub occurrences: Vec<Occurrence>,
}

#[derive(Clone, Debug)]
pub struct Occurrence {
    /// The index of the animation that has the fault, if it is in one.
    pub animation: Option<usize>,
    /// A part and the cells of it that are at fault, if any are.
    pub cells: Option<(PartId, Grid)>,
}

/// What a fault concerns.
#[derive(Default)]
pub(super) struct About {
    /// One part, or two that meet.
    pub(super) parts: Vec<PartId>,
    /// The joints to blame, the chief one first.
    pub(super) joints: Vec<JointId>,
    pub(super) animation: Option<usize>,
    /// How bad it is, for the lints that measure that.
    pub(super) amount: f64,
    pub(super) cells: Option<(PartId, Grid)>,
    /// It joins the first warning of its lint with which it shares one of these. With none, its statement is the cause.
    pub(super) causes: Vec<Cause>,
}

#[derive(Clone, Copy)]
pub(super) enum Cause {
    Statement,
    /// Its statement, and one thing that the statement does.
    Detail(u32),
    /// The same parts or their like, in any clip.
    Parts,
    /// The same chief joint or its like, in the same clip.
    Joint,
    Clip,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Statement(Option<Span>, Option<u32>),
    Parts(Vec<String>),
    InClip(Option<usize>, Option<String>),
}

pub(super) struct Findings<'a> {
    program: &'a Program,
    entries: Vec<Entry>,
    /// The index of the entry for each cause of each lint.
    seen: FxHashMap<(&'static str, Key), usize>,
    /// For each lint, its entries and its faults so far.
    counts: FxHashMap<&'static str, [usize; 2]>,
    /// The `allow` statements that have silenced something.
    pub(super) used: FxHashSet<Span>,
}

struct Entry {
    finding: Finding,
    amount: f64,
    /// The different messages of its faults.
    messages: FxHashSet<String>,
    notes: Vec<Note>,
    /// What its faults name. What the first one names comes first.
    parts: IndexSet<Vec<PartId>>,
    animations: IndexSet<Option<usize>>,
}

impl Finding {
    pub fn cells(&self) -> impl Iterator<Item = &(PartId, Grid)> {
        self.occurrences.iter().filter_map(|occurrence| occurrence.cells.as_ref())
    }
}

impl About {
    pub(super) fn cells(cells: Option<(PartId, Grid)>) -> Self {
        Self { cells, ..Self::default() }
    }

    /// Everything that it names. A joint stands for its part, if no other is named.
    fn named(&self, rig: &Rig) -> Vec<(Declared, String)> {
        let parts = self.parts_named(rig).into_iter().map(|part| (Declared::Part, rig.parts[part].name.clone()));
        let joints = self.joints.iter().map(|&joint| (Declared::Joint, rig.joints[joint].name.clone()));
        let animation = self.animation.map(|index| (Declared::Animation, rig.animations[index].name.clone()));
        parts.chain(joints).chain(animation).collect()
    }

    fn parts_named(&self, rig: &Rig) -> Vec<PartId> {
        let of_joint = self.joints.first().and_then(|&joint| rig.joints[joint].part).filter(|_| self.parts.is_empty());
        self.parts.iter().copied().chain(of_joint).collect()
    }

    fn key(&self, rig: &Rig, cause: Cause, statement: Option<Span>) -> Option<Key> {
        Some(match cause {
            Cause::Statement => Key::Statement(statement, None),
            Cause::Detail(detail) => Key::Statement(statement, Some(detail)),
            Cause::Parts => {
                let parts = self.parts.iter().map(|&part| &rig.parts[part]);
                let mut kinds = Vec::from_iter(parts.map(|part| kind_of(&part.name, &part.origin)));
                kinds.sort();
                Key::Parts(kinds)
            }
            Cause::Joint => {
                let joint = &rig.joints[*self.joints.first()?];
                Key::InClip(self.animation, Some(kind_of(&joint.name, &joint.origin)))
            }
            Cause::Clip => Key::InClip(self.animation, None),
        })
    }
}

/// What a name shares with its mirror twin's, and with those that the same loop numbers.
fn kind_of(name: &str, origin: &Origin) -> String {
    let unnumbered = name.replace(|letter: char| origin.trail.is_some() && letter.is_ascii_digit(), "");
    swap_sides(&unnumbered).min(unnumbered)
}

impl<'a> Findings<'a> {
    pub(super) fn new(program: &'a Program) -> Self {
        let (entries, seen, counts) = Default::default();
        Self { program, entries, seen, counts, used: program.allowances.used.clone() }
    }

    /// Whether the cells of one more fault would be kept.
    pub(super) fn marks_more(&self, lint: Lint) -> bool {
        self.counts.get(lint.word()).is_none_or(|[_, faults]| *faults < MOST_MARKED)
    }

    /// Records a fault at a statement, unless it is allowed. The faults of one cause should come with the worst first.
    pub(super) fn add(&mut self, warning: Diagnostic, origin: &Origin, about: About) {
        let rig = self.program.rig();
        let Some(warning) = self.placed(warning, origin, &about) else { return };
        let causes = if about.causes.is_empty() { &[Cause::Statement] } else { &about.causes[..] };
        let keys = causes.iter().filter_map(|&cause| Some((warning.code, about.key(rig, cause, warning.span)?)));
        let keys = Vec::from_iter(keys);
        let [entries, faults] = self.counts.entry(warning.code).or_default();
        let index = keys.iter().find_map(|key| self.seen.get(key).copied()).unwrap_or(self.entries.len());
        if index == self.entries.len() {
            if *entries == MOST_FINDINGS {
                return;
            }
            *entries += 1;
            self.entries.push(Entry::new(&warning));
        }
        keys.into_iter().for_each(|key| _ = self.seen.entry(key).or_insert(index));
        *faults += 1;
        let parts = if self.program.is_rig() { about.parts_named(rig) } else { Vec::new() };
        let occurrence =
            Occurrence { animation: about.animation, cells: about.cells.filter(|_| *faults <= MOST_MARKED) };
        self.entries[index].take_in(&warning, parts, about.amount, occurrence);
    }

    pub(super) fn absorb(&mut self, other: Findings) {
        self.entries.extend(other.entries);
        self.used.extend(other.used);
    }

    /// A warning at the statement to blame, unless it is allowed.
    fn placed(&mut self, warning: Diagnostic, origin: &Origin, about: &About) -> Option<Diagnostic> {
        let rig = self.program.rig();
        let places = || [origin].into_iter().chain(origin.steps().map(|step| &step.origin));
        let spans = Vec::from_iter(places().map(|place| place.span));
        let named = about.named(rig);
        if self.program.allowances.is_another_model_s(origin.span, &named) && warning.code != Lint::Clipped.word() {
            return None;
        }
        let silencing = self.program.allowances.silencing(rig, warning.code, &spans, &named);
        self.used.extend(silencing.iter().filter_map(|allowance| allowance.statement));
        // A statement in a module is rarely at fault by itself, so the script's own `use` is blamed.
        let blamed = places().find(|place| place.span.file == FileId(0)).unwrap_or(origin);
        let warning =
            if blamed.span == origin.span { warning } else { warning.with_note(origin.span, "by way of this") };
        silencing.is_empty().then(|| warning.from_origin(blamed))
    }

    /// The gravest first.
    pub(super) fn finish(mut self) -> Vec<Finding> {
        let rank = |entry: &Entry| Lint::from_word(entry.finding.diagnostic.code).map(Lint::rank);
        let span = |entry: &Entry| entry.finding.diagnostic.span;
        self.entries
            .order_by(|a, b| rank(a).cmp(&rank(b)).then(b.amount.total_cmp(&a.amount)).then(span(a).cmp(&span(b))));
        self.entries.into_iter().map(|entry| entry.finish(self.program.rig())).collect()
    }
}

impl Entry {
    fn new(warning: &Diagnostic) -> Self {
        let finding = Finding { diagnostic: warning.clone(), occurrences: Vec::new() };
        let (amount, messages, notes, parts, animations) = Default::default();
        Self { finding, amount, messages, notes, parts, animations }
    }

    fn take_in(&mut self, warning: &Diagnostic, parts: Vec<PartId>, amount: f64, occurrence: Occurrence) {
        self.amount = self.amount.max(amount);
        let is_further = self.messages.insert(warning.message.clone()) && self.messages.len() > 1;
        let has_new_parts = self.parts.insert(parts);
        let is_in_new_clip = self.animations.insert(occurrence.animation);
        // The message lists a twin, so that needs a note only if it is written elsewhere.
        let mut known = self.finding.diagnostic.span.into_iter().chain(self.notes.iter().map(|note| note.span));
        let is_twin = has_new_parts && !is_in_new_clip && known.any(|span| Some(span) == warning.span);
        if let Some(span) = warning.span.filter(|_| is_further && !is_twin && self.notes.len() < MOST_NOTED) {
            self.notes.push(Note { span, message: format!("also: {}", warning.message) });
        }
        let part_of = |occurrence: &Occurrence| occurrence.cells.as_ref().map(|(part, _)| *part);
        let is_alike = |other: &&mut Occurrence| {
            other.animation == occurrence.animation
                && part_of(&occurrence).is_none_or(|part| part_of(other) == Some(part))
        };
        match (self.finding.occurrences.iter_mut().find(is_alike), &occurrence.cells) {
            (Some(Occurrence { cells: Some((_, known)), .. }), Some((_, more))) => _ = known.overlay(more.clone()),
            (Some(_), _) => {}
            (None, _) => self.finding.occurrences.push(occurrence),
        }
    }

    fn finish(mut self, rig: &Rig) -> Finding {
        let warning = &mut *self.finding.diagnostic;
        let name = |part: &PartId| rig.parts[rig.owner(*part)].name.as_str();
        let groups = Vec::from_iter(self.parts.iter().map(|parts| Vec::from_iter(parts.iter().map(name))));
        let parts = IndexSet::<_>::from_iter(groups.iter().flatten().copied());
        let clips = self.animations.iter().skip(1).flatten().map(|&clip| rig.animations[clip].name.as_str());
        let more_parts = names(parts.iter().skip(groups[0].len()).copied(), 6);
        warning.message += &match (more_parts.as_str(), names(clips, 12).as_str(), self.messages.len() - 1) {
            ("", "", 0) => String::new(),
            ("", "", more) => format!("; and {more} more like it"),
            ("", clips, _) => format!("; also in {clips}"),
            (parts, "", _) => format!("; likewise {parts}"),
            (parts, clips, _) => format!("; likewise {parts}, and also in {clips}"),
        };
        warning.notes.extend(self.notes);
        if let Some(hint) = warning.hint.as_mut().filter(|_| groups.iter().all(|group| !group.is_empty())) {
            let end = hint.find(SEE_IT).unwrap_or(hint.len());
            hint.insert_str(end, &format!(". If it is meant, add `{}`", allowing(warning.code, &groups)));
        }
        self.finding
    }
}
