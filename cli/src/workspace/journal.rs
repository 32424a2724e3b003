//! The journal, which remembers each call so that `undo` removes only what a call wrote.
//!
//! Each step is a line of JSON. It is written before the script changes, and holds the script's hash at that moment.
//! The hash reveals a step that never reached the script, or was undone, so that it can be skipped.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use vxs_ir::{Code, Diagnostic};

use super::Script;
use super::hunk::{self, Hunk};
use super::state::Kept;
use super::step::Step;
use crate::system::files::{self, io_error};
use crate::system::report::Report;

pub(crate) struct Journal {
    steps: Vec<Step>,
}

pub(crate) enum Refusal {
    NothingLeft,
    /// The script no longer ends with these lines.
    Changed(String),
    /// The lines that this revision wrote are no longer as it left them.
    Revised(String),
}

/// A step that has just been written, and can be taken back if its call fails.
struct Recorded {
    path: PathBuf,
    /// The journal's length before, if there was one.
    old_length: Option<u64>,
}

impl Step {
    /// `addition` is the lines as they will be written.
    pub(super) fn appending(script: &Script, lines: &str, addition: &str) -> Self {
        Self {
            before: hex(script.hash_with("")),
            after: hex(script.hash_with(addition)),
            hunks: Vec::new(),
            lines: lines.into(),
            copies: copies(&script.file.text, lines),
            ended_line: script.is_unterminated(),
        }
    }

    /// `text` is the revised script.
    pub(super) fn revising(script: &Script, call: &str, hunks: Vec<Hunk>, text: &str) -> Self {
        let before = hex(script.hash_with(""));
        Self { before, after: hash(text), hunks, lines: format!("{call}\n"), copies: 0, ended_line: false }
    }

    fn take_back(&self, text: &mut String) -> Result<(), Refusal> {
        if !self.hunks.is_empty() {
            let reverted = hunk::revert(text, &self.hunks, hash(text) == self.after);
            return reverted.map(|old| *text = old).ok_or_else(|| Refusal::Revised(self.lines.clone()));
        }
        let is_recorded = |bytes: &std::ops::Range<usize>| copies(&text[..bytes.start], &self.lines) <= self.copies;
        let mut bytes =
            last_lines(text, &self.lines).filter(is_recorded).ok_or_else(|| Refusal::Changed(self.lines.clone()))?;
        if self.ended_line && bytes.end == text.len() {
            bytes.start = without_line_end(&text[..bytes.start]).len();
        }
        text.replace_range(bytes, "");
        Ok(())
    }
}

fn record(script: &Script, step: &Step) -> Result<Recorded, Diagnostic> {
    let path = writable_path(script)?;
    let append = || {
        // A journal without its script is from another model.
        let mut file =
            files::open_private(&path, File::options().write(true).append(script.exists).truncate(!script.exists))?;
        // The line end comes first, so that a step that was cut short cannot spoil the next.
        file.write_all(format!("\n{}", serde_json::to_string(step)?).as_bytes())
    };
    let recorded = Recorded {
        old_length: path.metadata().ok().filter(|_| script.exists).map(|about| about.len()),
        path: path.clone(),
    };
    append().map_err(|error| io_error("write", &path, &error)).inspect_err(|_| recorded.take_back()).map(|()| recorded)
}

/// Notes a step and takes it. The note goes if the step fails, and the step goes on without its note.
pub(super) fn around(
    script: &Script,
    step: &Step,
    report: &mut Report,
    take: impl FnOnce(&mut Report) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    let recorded = record(script, step);
    take(report).inspect_err(|_| recorded.iter().for_each(Recorded::take_back))?;
    if let Err(cause) = recorded {
        report.add_unplaced(Code::NoJournal.warning(format!("this call cannot be undone: {}", cause.message)));
    }
    Ok(())
}

impl Recorded {
    fn take_back(&self) {
        files::cut_back(&self.path, self.old_length);
    }
}

impl Journal {
    /// Reads a script's journal, skipping steps that are damaged or that are no longer in the script.
    pub(crate) fn read(script: &Script) -> Self {
        let path = script.state.to_read(Kept::Journal);
        let bytes =
            if script.exists { files::read_plain(&path, isize::MAX as usize).unwrap_or_default() } else { Vec::new() };
        let steps = bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect();
        let mut journal = Self { steps };
        journal.end_at(&script.file.text);
        journal
    }

    /// Drops the steps after the one that gave this text: those that were undone, killed or discarded by a checkout.
    fn end_at(&mut self, text: &str) {
        let now = hash(text);
        // Revisions can lead back to an earlier text, so the latest step that gave this one counts first.
        let done = self.steps.iter().rposition(|step| step.after == now).map(|last| last + 1);
        let kept = done.or_else(|| self.steps.iter().position(|step| step.before == now));
        self.steps.truncate(kept.unwrap_or(usize::MAX));
    }

    /// Removes the last step from the journal and its lines from the text, and returns those.
    pub(crate) fn take_back(&mut self, text: &mut String) -> Result<String, Refusal> {
        let step = self.steps.pop().ok_or(Refusal::NothingLeft)?;
        step.take_back(text)?;
        self.end_at(text);
        Ok(step.lines)
    }

    pub(crate) fn save(&self, script: &Script) -> Result<(), Diagnostic> {
        let lines = self.steps.iter().filter_map(|step| serde_json::to_string(step).ok());
        files::write(&writable_path(script)?, lines.map(|line| format!("\n{line}")).collect::<String>().as_bytes())
    }
}

/// For a script that starts again.
pub(crate) fn forget(script: &Script) {
    script.state.forget(Kept::Journal);
}

fn writable_path(script: &Script) -> Result<PathBuf, Diagnostic> {
    script.state.to_write(Kept::Journal).map_err(|error| io_error("write", &script.state.path(Kept::Journal), &error))
}

fn hash(text: &str) -> String {
    hex(xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
}

fn hex(hash: u64) -> String {
    format!("{hash:016x}")
}

fn copies(text: &str, lines: &str) -> usize {
    lines
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty())
        .map_or(0, |line| memchr::memmem::find_iter(text.as_bytes(), line).count())
}

/// Where these lines are, if nothing but blank lines follows them. Line ends and trailing spaces may differ.
fn last_lines(text: &str, lines: &str) -> Option<std::ops::Range<usize>> {
    let content = text.trim_end().len();
    let line_end = text[content..].find(['\n', '\r']).map(|at| content + at);
    let end = line_end.map_or(text.len(), |at| at + if text[at..].starts_with("\r\n") { 2 } else { 1 });
    let mut start = end;
    for wanted in lines.lines().rev() {
        let before = without_line_end(&text[..start]);
        start = before.rfind(['\n', '\r']).map_or(0, |at| at + 1);
        if before[start..].trim_end() != wanted.trim_end() {
            return None;
        }
    }
    Some(start..end)
}

fn without_line_end(text: &str) -> &str {
    text.strip_suffix("\r\n").or(text.strip_suffix(['\n', '\r'])).unwrap_or(text)
}
