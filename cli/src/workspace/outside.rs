//! Changes that someone else has made to `rig.json` or an action log.
//!
//! Entries that were added at the end of a log go into the script. Any other change is kept in a backup, since we are
//! about to write over it.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::Path;

use vxs_ir::Program;
use vxs_ir::interchange::action_log::{self, Entry};
use vxs_ir::interchange::rig_json::RigFile;
use vxs_lang::ClassicModel;

use super::Workspace;
use super::ledger::{Ledger, LogRecord, rig_hash};
use crate::pipeline::classic_files::{self, read_log};
use crate::system::files::{Text, shown};

/// What a call knows of the derived files that it finds.
#[derive(Default)]
pub(super) struct Found {
    pub(super) ledger: Option<Ledger>,
    /// Whether every log is there, with the length that the ledger gives it.
    pub(super) has_expected_lengths: bool,
    /// The parts whose logs had entries added, which are now in the script's text.
    taken_in: BTreeSet<String>,
    /// What the script on the disk gives. It vouches for our files when the ledger is missing or a call behind.
    from_script: OnceCell<Option<Program>>,
}

impl Found {
    /// Looks at the logs of a script that is on the disk. Also returns the lines that the script should gain.
    pub(super) fn survey(workspace: &Workspace, text: &str) -> (Self, String) {
        let Some(ledger) = Ledger::read(&workspace.setting.script).filter(|_| workspace.derives_files()) else {
            return Default::default();
        };
        let (mut found, mut lines) = (Self { has_expected_lengths: true, ..Self::default() }, String::new());
        for (part, record) in ledger.logs.iter().filter(|(part, _)| vxs_ir::check_name(part).is_ok()) {
            let path = workspace.config.layout.actions(part);
            if path.metadata().is_ok_and(|about| about.len() == record.bytes) {
                continue;
            }
            found.has_expected_lengths = false;
            let entries = read_log(&path).ok().flatten().unwrap_or_default();
            let Some(old) = entries.get(..record.count).filter(|old| old.len() < entries.len()) else { continue };
            // A call that was killed may have added entries, and never told the ledger.
            let added = &entries[found.count_from_script(workspace, text, part, &entries).max(old.len())..];
            if !added.is_empty() && LogRecord::of(old).has_same_entries(record) {
                let more = statements(workspace, part, &path, added);
                if workspace.setting.lower(format!("{text}\n{more}")).program().is_some() {
                    lines += &more;
                    found.taken_in.insert(part.clone());
                }
            }
        }
        (Self { ledger: Some(ledger), ..found }, lines)
    }

    /// Whether writing over a part's log would lose something that the script does not have.
    pub(super) fn has_foreign_log(&self, workspace: &Workspace, text: &str, part: &str) -> bool {
        let (path, recorded) =
            (workspace.config.layout.actions(part), self.ledger.as_ref().and_then(|ledger| ledger.logs.get(part)));
        let is_recorded = |log: &LogRecord| recorded.map_or(log.count == 0, |recorded| recorded.has_same_entries(log));
        let is_ours = |entries: Vec<Entry>| {
            let own = || self.entries_from_script(workspace, text, part).unwrap_or_default();
            let has_grown = recorded.is_none_or(|recorded| entries.len() > recorded.count);
            is_recorded(&LogRecord::of(&entries))
                || if has_grown { own().starts_with(&entries) } else { own() == entries }
        };
        match Text::read_if_there(&path, classic_files::MOST_BYTES) {
            _ if self.taken_in.contains(part) || !path.is_file() => false,
            // Parsing is slow, so it is left for a log whose lines are not as we wrote them.
            Ok(Some(file)) if file.text.trim().is_empty() || is_recorded(&LogRecord::of_text(&file.text)) => false,
            _ => !read_log(&path).ok().flatten().is_some_and(is_ours),
        }
    }

    /// The same for `rig.json`.
    pub(super) fn has_foreign_rig(&self, workspace: &Workspace, text: &str) -> bool {
        let path = workspace.config.layout.rig();
        let is_ours = |json: &str| {
            let has_it =
                |ledger: &Ledger| ledger.rig.iter().chain(&ledger.later_rigs).any(|&hash| hash == rig_hash(json));
            json.trim().is_empty()
                || self.ledger.iter().any(has_it)
                || self
                    .program(workspace, text)
                    .is_some_and(|program| RigFile::from_rig(program.rig()).to_json() == json)
        };
        let file = Text::read_if_there(&path, classic_files::MOST_BYTES).ok().flatten();
        path.is_file() && !file.is_some_and(|file| is_ours(&file.text))
    }

    /// How many of a log's first entries are the ones that the script gives.
    fn count_from_script(&self, workspace: &Workspace, text: &str, part: &str, entries: &[Entry]) -> usize {
        let own = self.entries_from_script(workspace, text, part).unwrap_or_default();
        own.iter().zip(entries).take_while(|(own, found)| own == found).count()
    }

    fn entries_from_script(&self, workspace: &Workspace, text: &str, part: &str) -> Option<Vec<Entry>> {
        let program = self.program(workspace, text)?;
        action_log::entries(program, program.rig().part(part)?, 0).ok()
    }

    fn program(&self, workspace: &Workspace, text: &str) -> Option<&Program> {
        self.from_script.get_or_init(|| workspace.setting.lower(text.into()).into_program()).as_ref()
    }
}

fn statements(workspace: &Workspace, part: &str, log: &Path, entries: &[Entry]) -> String {
    let logs = vec![(workspace.is_rig().then(|| part.into()), entries.into())];
    let lines: String =
        ClassicModel { logs, ..ClassicModel::default() }.log_statements().map(|line| line + "\n").collect();
    format!("// Taken from the end of {}.\n{lines}", shown(log).escape_debug())
}
