//! A change to lines that are in the script already, which is evaluated and then written or refused.

use serde::Serialize;
use vxs_ir::{Code, Diagnostic, FileId, Span};
use vxs_lang::Lowered;
use vxs_lang::limits::SCRIPT_BYTES;
use vxs_lang::revise::{Draft, Splice, spliced};
use xxhash_rust::xxh3::xxh3_64;

use super::derived::Update;
use super::hunk::{self, Hunk};
use super::proposal::move_spans;
use super::step::Step;
use super::{Script, Workspace};
use crate::system::files::{self, Staged, Text, shown};
use crate::system::process;
use crate::system::report::{Done, Failure, Report, counted};

/// A script with some splices made in it, evaluated and not yet written.
pub(crate) struct Revision<'a> {
    workspace: &'a Workspace,
    script: &'a Script,
    splices: Vec<Splice>,
    before: Lowered,
    after: Lowered,
}

#[derive(Serialize)]
pub(crate) struct NumberedLine<'a> {
    pub(crate) line: usize,
    pub(crate) text: &'a str,
}

impl Script {
    pub(crate) fn draft(&self) -> Draft {
        Draft::new(&shown(&self.path), self.file.text.clone())
    }
}

impl<'a> Revision<'a> {
    pub(crate) fn new(workspace: &'a Workspace, script: &'a Script, splices: Vec<Splice>) -> Self {
        let setting = &workspace.setting;
        let text = &script.file.text;
        let (before, after) = process::both(
            || setting.renewed().lower_unfinished(text.clone()),
            || setting.lower_unfinished(spliced(text, &splices)),
        );
        Self { workspace, script, splices, before, after }
    }

    /// For a revision that takes lines out: refuses it if others depend on those, and names them.
    pub(crate) fn check_unused(&self, draft: &Draft) -> Done {
        const MOST_ROUNDS: usize = 4;
        const MOST_QUOTED: usize = 12;
        const ENOUGH_USERS: usize = 40;
        let breaks =
            |problem: &&Diagnostic| (problem.is_error() || problem.is(Code::DanglingName)) && self.is_new(problem);
        if self.is_a_step_in_mending() || !self.after.diagnostics.iter().any(|problem| breaks(&problem)) {
            return Ok(());
        }
        // One fault hides those that follow from it, so we take out each user in turn. Blanks keep every place as it is.
        let mut text = self.script.file.text.clone().into_bytes();
        let mut cuts: Vec<_> = self.splices.iter().map(|splice| splice.bytes.clone()).collect();
        let mut users = Vec::new();
        for _ in 0..MOST_ROUNDS {
            for cut in cuts {
                text[cut].iter_mut().filter(|byte| !matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b' ');
            }
            let lowered = self.workspace.setting.renewed().lower_unfinished(String::from_utf8_lossy(&text).into());
            let mut lines = Vec::new();
            for problem in lowered.diagnostics.iter().filter(breaks) {
                let mut spans = problem.span.into_iter().chain(problem.notes.iter().map(|note| note.span));
                let Some(span) = spans.find(|span| span.file == FileId(0)) else { continue };
                let line = draft.sources().locate(span).line;
                lines.push(line);
                users.push((line, span, problem.message.clone()));
            }
            if lines.is_empty() || users.len() >= ENOUGH_USERS {
                break;
            }
            lines.sort_unstable();
            cuts = draft.statements_on(&lines);
        }
        users.sort();
        users.dedup_by_key(|(line, ..)| *line);
        let (Some(first), false) = (self.splices.first(), users.is_empty()) else { return Ok(()) };
        let numbers = vxs_ir::limits::listed(users.iter().map(|(line, ..)| line));
        let message = if users.len() == 1 {
            format!("line {numbers} depends on this")
        } else {
            format!("lines {numbers} depend on this")
        };
        let head = hunk::lines(&self.script.file.text[first.bytes.clone()]).next().unwrap_or_default().trim_end();
        let error = Code::StillUsed
            .error(message)
            .at(Span::new(FileId(0), first.bytes.start..first.bytes.start + head.len()))
            .with_hint("nothing was removed; remove or amend those first");
        let noted = users
            .into_iter()
            .take(MOST_QUOTED)
            .fold(error, |error, (_, span, cause)| error.with_note(span, format!("without it, {cause}")));
        Err(Failure::in_sources(draft.sources(), vec![noted]))
    }

    /// For a revision of one splice that is going to be refused: makes its diagnostics point into a file with this name
    /// that holds the new lines, and into the script as it still is.
    pub(crate) fn attribute_to(&mut self, name: &str) {
        let (Some(Splice { bytes, text }), false) = (self.splices.first(), self.is_sound()) else { return };
        let is_mid_line = bytes.start > 0 && !self.script.file.text[..bytes.start].ends_with(['\n', '\r']);
        let own = &text[hunk::lines(text).next().filter(|_| is_mid_line).map_or(0, str::len)..];
        let [start, end, old_end] =
            [bytes.start + text.len() - own.len(), bytes.start + text.len(), bytes.end].map(|at| at as u32);
        let input = self.after.sources.add(name, own.to_owned());
        let script = self.after.sources.add(shown(&self.script.path), self.script.file.text.clone());
        move_spans(&mut self.after.diagnostics, |span| match span.start {
            at if at >= end => Span { file: script, start: at - end + old_end, end: span.end - end + old_end },
            at if at >= start => Span { file: input, start: at - start, end: span.end.min(end) - start },
            _ => Span { file: script, end: span.end.min(bytes.start as u32), ..span },
        });
    }

    /// Writes the script and the derived files, and reports the changed lines; or else changes nothing. `call` is what
    /// `undo` will say that it took back.
    pub(crate) fn accept(self, call: &str, report: &mut Report) -> Done {
        let Self { workspace, script, after, .. } = &self;
        let is_sound = self.is_sound();
        report.add(
            &after.sources,
            after.diagnostics.iter().filter(|problem| self.is_new(problem) || !is_sound && problem.is_error()),
        );
        if !is_sound {
            return Err(Failure::reported());
        }
        let mut hunks = hunk::hunks(&script.file.text, &self.splices);
        if **after.sources.text(FileId(0)) == script.file.text {
            hunks.clear();
        } else {
            let update = after.program().map(|program| {
                workspace.check_kind(program)?;
                Update::everything(workspace, script, program)
            });
            let update = update.transpose().map_err(|error| Failure::in_sources(&after.sources, vec![error]))?;
            self.write(Step::revising(script, call, hunks.clone(), after.sources.text(FileId(0))), update, report)?;
        }
        say(&shown(&script.path), &hunks, report);
        Ok(())
    }

    fn write(&self, step: Step, update: Option<Update>, report: &mut Report) -> Done {
        let Script { path, file: old, exists, .. } = self.script;
        let file = Text { text: self.after.sources.text(FileId(0)).to_string(), encoding: old.encoding };
        let bytes = Some(file.to_bytes()).filter(|bytes| bytes.len() <= SCRIPT_BYTES);
        let bytes = bytes.ok_or_else(|| files::too_large(&shown(path), SCRIPT_BYTES))?;
        let restore = || if *exists { drop(files::write(path, &old.to_bytes())) } else { files::cut_back(path, None) };
        self.script.take_step(&step, report, |report| {
            Staged::with_bytes(path, &bytes)?.commit_durably()?;
            let Some(update) = update else {
                report.add_unplaced(self.workspace.still_broken());
                return Ok(());
            };
            update.commit(xxh3_64(file.text.as_bytes()), report).inspect_err(|_| restore())
        })
    }

    fn is_new(&self, problem: &Diagnostic) -> bool {
        count_of(problem, &self.after) > count_of(problem, &self.before) || count_of(problem, &self.before) == 0
    }

    fn is_sound(&self) -> bool {
        self.after.program().is_some() || self.is_a_step_in_mending()
    }

    /// A broken script is mended one error at a time. Mending one may uncover others, but not in the new lines.
    fn is_a_step_in_mending(&self) -> bool {
        let errors = |lowered: &'_ Lowered| {
            lowered.diagnostics.iter().filter(|problem| problem.is_error()).cloned().collect::<Vec<_>>()
        };
        let old = errors(&self.before);
        let new = errors(&self.after);
        let mends_one = old.iter().any(|error| count_of(error, &self.after) < count_of(error, &self.before));
        let mut shift = 0isize;
        let written = self.splices.iter().map(|Splice { bytes, text }| {
            let start = bytes.start.saturating_add_signed(shift);
            shift += text.len() as isize - bytes.len() as isize;
            start..start + text.len()
        });
        let written: Vec<_> = written.collect();
        let is_written =
            |span: Span| span.file == FileId(0) && written.iter().any(|bytes| bytes.contains(&(span.start as usize)));
        !old.is_empty()
            && new
                .iter()
                .filter(|error| self.is_new(error))
                .all(|error| mends_one && !error.span.is_some_and(is_written))
    }
}

impl Workspace {
    /// The warning for a call that has changed a script and left it with errors.
    pub(crate) fn still_broken(&self) -> Diagnostic {
        let effect = if self.derives_files() { ", so rig.json and the action logs are as they were" } else { "" };
        Code::StaleFiles.warning(format!("the script has errors{effect}")).with_hint("`check` lists the errors")
    }
}

/// How often a script has this problem, wherever.
fn count_of(problem: &Diagnostic, lowered: &Lowered) -> usize {
    lowered.diagnostics.iter().filter(|other| (other.code, &other.message) == (problem.code, &problem.message)).count()
}

/// Reports the old lines with their old numbers, and the new ones with their new numbers. Of a large change, it
/// only says where they are.
fn say(script: &str, hunks: &[Hunk], report: &mut Report) {
    const MOST_SHOWN: usize = 20;
    fn numbered(first: usize, text: &str) -> impl Iterator<Item = NumberedLine<'_>> {
        hunk::lines(text)
            .zip(first + 1..)
            .map(|(text, line)| NumberedLine { line, text: text.trim_end_matches(['\n', '\r']) })
    }
    let removed: Vec<_> = hunks.iter().flat_map(|hunk| numbered(hunk.at[0], &hunk.old)).collect();
    let added: Vec<_> = hunks.iter().flat_map(|hunk| numbered(hunk.at[1], &hunk.new)).collect();
    let signed = hunks.iter().flat_map(|hunk| {
        numbered(hunk.at[0], &hunk.old)
            .map(|line| ('-', line))
            .chain(numbered(hunk.at[1], &hunk.new).map(|line| ('+', line)))
    });
    match removed.len() + added.len() {
        0 => report.say(format!("{script}: nothing changed")),
        1..=MOST_SHOWN => {
            signed.for_each(|(sign, NumberedLine { line, text })| report.say(format!("{sign} {script}:{line}: {text}")))
        }
        _ => {
            let [old, new] = [&removed, &added].map(|lines| counted(lines.len(), "line") + &ranges(lines));
            report.say(format!("{script}: took out {old}, and put in {new}"));
        }
    }
    report.set("script", script);
    report.set("removed", removed);
    report.set("added", added);
}

/// Where some lines are, as ` (3, 7-12)`.
fn ranges(lines: &[NumberedLine]) -> String {
    let runs = lines.chunk_by(|a, b| a.line + 1 == b.line).map(|run| match run {
        [first, .., last] => format!("{}-{}", first.line, last.line),
        _ => run[0].line.to_string(),
    });
    if lines.is_empty() { String::new() } else { format!(" ({})", vxs_ir::limits::listed(runs)) }
}
