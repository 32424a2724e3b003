//! The journal beside the script, which remembers each call so that `undo` removes only what a call wrote.
//!
//! Each step is a line of JSON. It is written before the script changes, and holds the script's hash at that moment.
//! The hash reveals a step that never reached the script, or was undone, so that it can be skipped.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vxs_ir::Diagnostic;

use super::Script;
use crate::system::files::{self, io_error};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Step {
    /// The hash of the script's text before the step.
    before: String,
    /// The lines that it added, each ending in `\n`.
    lines: String,
    /// How many times the first line was already in the script. This tells the recorded line from a person's copy.
    copies: usize,
    /// Whether the step also added a missing line end to the previous line.
    ended_line: bool,
}

pub(crate) struct Journal {
    path: PathBuf,
    steps: Vec<Step>,
}

/// Why a step cannot be undone.
pub(crate) enum Refusal {
    NothingLeft,
    /// The script no longer ends with these lines.
    Changed(String),
}

pub(crate) fn path_for(script: &Path) -> PathBuf {
    super::beside(script, ".journal")
}

/// A step that has just been written, and can be taken back if its call fails.
pub(super) struct Recorded {
    path: PathBuf,
    /// The journal's length before, if there was one.
    old_length: Option<u64>,
}

/// Notes that these lines are about to be appended.
pub(super) fn record(script: &Script, lines: &str) -> Result<Recorded, Diagnostic> {
    let (path, text) = (path_for(&script.path), &script.file.text);
    let step = Step {
        before: format!("{:016x}", script.hash_with("")),
        lines: lines.into(),
        copies: copies(text, lines),
        ended_line: script.is_unterminated(),
    };
    let append = || {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        // A journal without its script is from another model.
        let mut file =
            File::options().create(true).write(true).append(script.exists).truncate(!script.exists).open(&path)?;
        // The line end comes first, so that a step that was cut short cannot spoil the next.
        file.write_all(format!("\n{}", serde_json::to_string(&step)?).as_bytes())
    };
    let recorded = Recorded {
        old_length: path.metadata().ok().filter(|_| script.exists).map(|about| about.len()),
        path: path.clone(),
    };
    append().map_err(|error| io_error("write", &path, &error)).inspect_err(|_| recorded.take_back()).map(|()| recorded)
}

impl Recorded {
    pub(super) fn take_back(&self) {
        files::cut_back(&self.path, self.old_length);
    }
}

impl Journal {
    /// Reads a script's journal, skipping steps that are damaged or that are no longer in the script.
    pub(crate) fn read(script: &Script) -> Self {
        let path = path_for(&script.path);
        let bytes = if path.is_file() && script.exists { std::fs::read(&path).unwrap_or_default() } else { Vec::new() };
        let mut steps: Vec<Step> =
            bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect();
        let now = hash(&script.file.text);
        steps.truncate(steps.iter().position(|step| step.before == now).unwrap_or(usize::MAX));
        Self { path, steps }
    }

    /// Removes the last step from the journal and its lines from the text, and returns those.
    pub(crate) fn take_back(&mut self, text: &mut String) -> Result<String, Refusal> {
        let step = self.steps.pop().ok_or(Refusal::NothingLeft)?;
        let Some(mut bytes) = last_lines(text, &step.lines) else { return Err(Refusal::Changed(step.lines)) };
        if copies(&text[..bytes.start], &step.lines) > step.copies {
            return Err(Refusal::Changed(step.lines));
        }
        if step.ended_line && bytes.end == text.len() {
            bytes.start = without_line_end(&text[..bytes.start]).len();
        }
        text.replace_range(bytes, "");
        let now = hash(text);
        while self.steps.pop_if(|step| step.before == now).is_some() {}
        Ok(step.lines)
    }

    pub(crate) fn save(&self) -> Result<(), Diagnostic> {
        let lines = self.steps.iter().filter_map(|step| serde_json::to_string(step).ok());
        files::write(&self.path, lines.map(|line| format!("\n{line}")).collect::<String>().as_bytes())
    }
}

fn hash(text: &str) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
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
