//! What the logs on the disk hold that the script does not.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use vxs_ir::Program;
use vxs_ir::interchange::action_log::{self, Entry};
use vxs_lang::ClassicModel;
use xxhash_rust::xxh3::xxh3_64;

use super::ledger::{Ledger, LogRecord};
use super::state::{Kept, State};
use super::{Workspace, history};
use crate::pipeline::classic_files::{self, read_log};
use crate::system::files::{Text, shown};

/// What a call knows of the derived files that it finds.
#[derive(Default)]
pub(super) struct Found {
    pub(super) ledger: Option<Ledger>,
    /// Whether every log is there, with the length that the ledger gives it.
    pub(super) has_expected_lengths: bool,
    /// The parts whose logs had entries added, which are now in the script's text.
    pub(super) taken_in: BTreeSet<String>,
    history: OnceCell<HashSet<u64>>,
    /// What the script gives. It vouches for files that neither the ledger nor the history knows.
    from_script: OnceCell<Option<Program>>,
}

impl Found {
    /// Looks at the logs of a script that is on the disk. Also returns the lines that the script should gain.
    pub(super) fn survey(workspace: &Workspace, text: &str) -> (Self, String) {
        let state = State::of(&workspace.setting.script);
        let Some(ledger) = Ledger::read(&state).filter(|_| workspace.derives_files()) else {
            return Default::default();
        };
        let mut found = Self { has_expected_lengths: true, ..Self::default() };
        let mut lines = String::new();
        for (part, record) in ledger.logs.iter().filter(|(part, _)| vxs_ir::check_name(part).is_ok()) {
            let path = workspace.config.layout.actions(part);
            if path.metadata().is_ok_and(|about| about.len() == record.bytes) {
                continue;
            }
            found.has_expected_lengths = false;
            let entries = read_log(&path).ok().flatten().unwrap_or_default();
            if entries.len() <= record.count || !LogRecord::of(&entries[..record.count]).has_same_entries(record) {
                continue;
            }
            // The history does not know what vxs wrote in another clone, or before there was a history.
            let history_may_miss = ledger.script != xxh3_64(text.as_bytes()) || state.unmoved(Kept::Ledger).is_some();
            if history_may_miss && is_in_our_layout(&path, &entries) {
                continue;
            }
            let ours = found.count_written(&state, *record, &entries);
            let added = &entries[ours.max(found.count_from_script(workspace, text, part, &entries))..];
            let more = statements(workspace, part, &path, added);
            if !added.is_empty() && workspace.setting.lower(format!("{text}\n{more}")).program().is_some() {
                lines += &more;
                found.taken_in.insert(part.clone());
            }
        }
        (Self { ledger: Some(ledger), ..found }, lines)
    }

    pub(super) fn history(&self, state: &State) -> &HashSet<u64> {
        self.history.get_or_init(|| history::read(state))
    }

    /// The length of the longest start of a log that we have written. `record` is of a start that we know.
    fn count_written(&self, state: &State, mut record: LogRecord, entries: &[Entry]) -> usize {
        let mut count = record.count;
        for entry in &entries[count..] {
            record = record.with([entry.to_json()].iter());
            count = if self.history(state).contains(&record.hash) { record.count } else { count };
        }
        count
    }

    /// How many of a log's first entries are the ones that the script gives.
    fn count_from_script(&self, workspace: &Workspace, text: &str, part: &str, entries: &[Entry]) -> usize {
        let own = self.entries_from_script(workspace, text, part).unwrap_or_default();
        own.iter().zip(entries).take_while(|(own, found)| own == found).count()
    }

    pub(super) fn entries_from_script(&self, workspace: &Workspace, text: &str, part: &str) -> Option<Vec<Entry>> {
        let program = self.program(workspace, text)?;
        action_log::entries(program, program.rig().part(part)?, 0).ok()
    }

    pub(super) fn program(&self, workspace: &Workspace, text: &str) -> Option<&Program> {
        self.from_script.get_or_init(|| workspace.setting.lower(text.into()).into_program()).as_ref()
    }
}

fn is_in_our_layout(log: &Path, entries: &[Entry]) -> bool {
    let file = Text::read_if_there(log, classic_files::MOST_BYTES).ok().flatten();
    file.is_some_and(|file| file.text.lines().eq(action_log::to_json(entries).lines()))
}

fn statements(workspace: &Workspace, part: &str, log: &Path, entries: &[Entry]) -> String {
    let logs = vec![(workspace.is_rig().then(|| part.into()), entries.into())];
    let lines: String =
        ClassicModel { logs, ..ClassicModel::default() }.log_statements().map(|line| line + "\n").collect();
    format!("// Taken from the end of {}.\n{lines}", shown(log).escape_debug())
}
