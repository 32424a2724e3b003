//! `rig.json` and the action logs, which are derived from the script for classic readers.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use vxs_ir::interchange::action_log;
use vxs_ir::interchange::rig_json::RigFile;
use vxs_ir::interchange::unknown_keys::UnknownKeys;
use vxs_ir::{Code, Diagnostic, Operation, PartId, Program};

use super::ledger::{Ledger, LogRecord};
use super::log_append::LogAppend;
use super::outside::says_no_more_than;
use super::{Script, Workspace, history};
use crate::pipeline::authorship::text_hash;
use crate::pipeline::classic_files::{self, json_value};
use crate::pipeline::outputs::{Outputs, Prepared, Replaces};
use crate::pipeline::protected::Protected;
use crate::system::files::{self, Text, shown};
use crate::system::report::Report;

/// Changes to the derived files, prepared so that little can fail once the script has changed.
pub(crate) struct Update<'a> {
    changes: Changes<'a>,
    prepared: Prepared,
}

struct Changes<'a> {
    workspace: &'a Workspace,
    /// As it was before the call.
    script: &'a Script,
    protected: Protected,
    ledger: Ledger,
    /// Whether every log will match the script.
    is_complete: bool,
    /// Whether the new script was made from `rig.json` as it is now.
    has_read_rig: bool,
    /// For the history: the versions that are written, and the ones of ours that they replace.
    hashes: Vec<u64>,
    appends: Vec<LogAppend>,
    outputs: Outputs,
}

impl<'a> Update<'a> {
    /// Rewrites `rig.json` and every log, and removes the files of parts that have gone.
    pub(crate) fn everything(
        workspace: &'a Workspace,
        script: &'a Script,
        program: &Program,
    ) -> Result<Self, Diagnostic> {
        Changes::new(workspace, script, Ledger::default()).rewrite_all(program)
    }

    /// Like `everything`, for `init`, which has read `rig.json` into the new script.
    pub(crate) fn afresh(workspace: &'a Workspace, old: &'a Script, program: &Program) -> Result<Self, Diagnostic> {
        Changes { has_read_rig: true, ..Changes::new(workspace, old, Ledger::default()) }.rewrite_all(program)
    }

    /// Like `everything`, for a call that must go on even if the logs are past their limit. They then stay as they are.
    pub(crate) fn everything_possible(
        workspace: &'a Workspace,
        script: &'a Script,
        program: &Program,
        report: &mut Report,
    ) -> Result<Self, Diagnostic> {
        match Self::everything(workspace, script, program) {
            Err(limit) if limit.is(Code::Limit) => {
                let warning =
                    Code::StaleFiles.warning(format!("the action logs are as they were, since {}", limit.message));
                report.add_unplaced(limit.hint.iter().fold(warning, Diagnostic::with_hint));
                let ledger = script.found.ledger.clone().unwrap_or_default();
                let mut changes = Changes { is_complete: false, ..Changes::new(workspace, script, ledger) };
                changes.rewrite_rig(program).and_then(|()| changes.prepare())
            }
            other => other,
        }
    }

    /// Adds only the operations that `is_new` picks, which end their parts' lists. It returns `None` if the files were
    /// not current, or cannot be added to.
    pub(super) fn incremental(
        workspace: &'a Workspace,
        script: &'a Script,
        program: &Program,
        is_new: impl Fn(&Operation) -> bool,
        changes_rig: bool,
    ) -> Result<Option<Self>, Diagnostic> {
        let is_current = |ledger: &Ledger| {
            (ledger.script, ledger.context) == (script.hash_with(""), workspace.setting.context_hash())
        };
        let ledger = script
            .found
            .ledger
            .clone()
            .filter(is_current)
            .filter(|_| script.found.has_expected_lengths && !program.recolors_at_end());
        let Some(mut update) = ledger.map(|ledger| Changes::new(workspace, script, ledger)) else { return Ok(None) };
        let part_count = update.ledger.logs.len();
        for (index, part) in PartId::enumerate(&program.rig().parts) {
            let operations = program.operations(index);
            let first = operations.len() - operations.iter().rev().take_while(|operation| is_new(operation)).count();
            match update.ledger.logs.get(&part.name).copied() {
                None => update.rewrite_log(program, index)?,
                Some(_) if first == operations.len() => {}
                Some(old) => {
                    let entries = action_log::entries(program, index, first)?;
                    let Some((append, record)) = LogAppend::new(update.log_path(&part.name)?, old, &entries) else {
                        return Ok(None);
                    };
                    update
                        .record_log(&part.name, record)
                        .map_err(|limit| limit.from_origin(&operations[first].origin))?;
                    update.appends.push(append);
                    update.hashes.extend([old.hash, record.hash]);
                }
            }
        }
        if changes_rig || update.ledger.logs.len() > part_count {
            update.rewrite_rig(program)?;
        }
        update.prepare().map(Some)
    }

    /// `script_hash` is that of the script's text as it now is on the disk.
    pub(crate) fn commit(self, script_hash: u64, report: &mut Report) -> Result<(), Diagnostic> {
        let Changes { workspace, script, mut ledger, is_complete, hashes, appends, .. } = self.changes;
        if !workspace.derives_files() {
            return Ok(());
        }
        let noted = history::note(&script.state, &hashes);
        for (done, append) in appends.into_iter().enumerate() {
            append.commit().inspect_err(|_| noted.iter().filter(|_| done == 0).for_each(history::Noted::take_back))?;
        }
        self.prepared.commit(report)?;
        ledger.script = if is_complete { script_hash } else { 0 };
        ledger.context = workspace.setting.context_hash();
        ledger.save(&script.state);
        Ok(())
    }
}

impl<'a> Changes<'a> {
    fn new(workspace: &'a Workspace, script: &'a Script, ledger: Ledger) -> Self {
        Self {
            workspace,
            script,
            protected: workspace.protected(),
            ledger,
            is_complete: true,
            has_read_rig: false,
            hashes: Vec::new(),
            appends: Vec::new(),
            outputs: Outputs::default(),
        }
    }

    fn prepare(mut self) -> Result<Update<'a>, Diagnostic> {
        let prepared = std::mem::take(&mut self.outputs).prepare(&self.protected)?;
        Ok(Update { changes: self, prepared })
    }

    fn rewrite_all(mut self, program: &Program) -> Result<Update<'a>, Diagnostic> {
        if self.workspace.derives_files() {
            program.rig().part_ids().try_for_each(|part| self.rewrite_log(program, part))?;
            self.rewrite_rig(program)?;
            self.remove_former_parts(program);
        }
        self.prepare()
    }

    fn remove_former_parts(&mut self, program: &Program) {
        let layout = &self.workspace.config.layout;
        let former = match &self.script.found.ledger {
            _ if !self.workspace.is_rig() || !self.script.exists => Vec::new(),
            Some(ledger) => ledger.logs.keys().filter(|part| vxs_ir::check_name(part).is_ok()).cloned().collect(),
            None => layout.listed_parts(),
        };
        for part in former.iter().filter(|part| program.rig().part(part).is_none()) {
            layout.retire_part(part, &mut self.outputs);
            let Ok(path) = self.log_path(part) else { continue };
            if path.is_file() && !self.keep_if_foreign(&path, part) {
                self.outputs.remove(path);
            }
        }
    }

    fn rewrite_rig(&mut self, program: &Program) -> Result<(), Diagnostic> {
        if !self.workspace.is_rig() {
            return Ok(());
        }
        let path = self.workspace.config.layout.rig();
        let own = RigFile::from_rig(program.rig());
        let mut json = own.to_json();
        self.ledger.is_rig_plain = true;
        match Text::read_if_there(&path, classic_files::MOST_BYTES) {
            Ok(Some(old)) if old.text != json && !old.text.trim().is_empty() => {
                json = self.take_over_rig(&path, &old.text, &own).unwrap_or(json);
            }
            Err(_) if path.is_file() => self.back_up(&path),
            _ => {}
        }
        if json.len() > classic_files::MOST_BYTES {
            return Err(files::too_large(&shown(&path), classic_files::MOST_BYTES));
        }
        let hash = text_hash(&json);
        self.ledger.rig = Some(hash);
        self.hashes.extend((!files::holds(&path, json.as_bytes())).then_some(hash));
        self.outputs.add(&path, json.as_bytes(), Replaces::Anything, &self.protected)
    }

    /// Sees to it that nothing in the old `rig.json` is lost. Returns the new text, if there are keys to carry into it.
    fn take_over_rig(&mut self, path: &Path, old: &str, own: &RigFile) -> Option<String> {
        let hash = text_hash(old);
        let last = self.script.found.ledger.as_ref().filter(|ledger| ledger.rig == Some(hash));
        if last.is_some_and(|ledger| ledger.is_rig_plain) {
            return None;
        }
        let Some(mut known) = json_value(old).filter(Value::is_object) else {
            self.back_up(path);
            return None;
        };
        let unknown = UnknownKeys::take_from(&mut known);
        let mut new = json!(own);
        let is_accounted_for = last.is_some()
            || self.script.has_written(hash)
            || self.has_read_rig && says_no_more_than(&known, &new)
            || self.script.accounts_for_rig(self.workspace, &known);
        self.ledger.is_rig_plain = unknown.is_empty();
        if unknown.put_into(&mut new) && is_accounted_for {
            self.hashes.push(hash);
        } else {
            self.back_up(path);
        }
        (!self.ledger.is_rig_plain).then(|| format!("{new:#}\n"))
    }

    fn rewrite_log(&mut self, program: &Program, part: PartId) -> Result<(), Diagnostic> {
        let name = &program.rig().parts[part].name;
        let json = action_log::to_json(&action_log::entries(program, part, 0)?);
        let record = LogRecord::of_text(&json);
        let last = program.operations(part).last().map(|operation| &operation.origin);
        self.record_log(name, record).map_err(|limit| last.into_iter().fold(limit, Diagnostic::from_origin))?;
        let path = self.workspace.config.layout.actions(name);
        self.outputs.claim(&path, Replaces::Anything, &self.protected)?;
        if files::holds(&path, json.as_bytes()) {
            return Ok(());
        }
        self.keep_if_foreign(&path, name);
        self.hashes.push(record.hash);
        self.outputs.put(&path, json.as_bytes())
    }

    fn record_log(&mut self, part: &str, record: LogRecord) -> Result<(), Diagnostic> {
        self.ledger.logs.insert(part.into(), record);
        self.ledger.check_size()
    }

    /// Has a log backed up if it holds anything that the script does not, and says whether it does.
    fn keep_if_foreign(&mut self, path: &Path, part: &str) -> bool {
        let is_foreign = match Text::read_if_there(path, classic_files::MOST_BYTES) {
            Ok(Some(log)) if self.script.accounts_for_log(self.workspace, part, &log.text) => {
                // If a checkout drops the lines that were taken in, this text is all that is left of them.
                self.hashes.extend((!self.script.has_taken_in(part)).then(|| LogRecord::of_text(&log.text).hash));
                false
            }
            _ => path.is_file(),
        };
        if is_foreign {
            self.back_up(path);
        }
        is_foreign
    }

    fn back_up(&mut self, path: &Path) {
        let hint = format!("it is derived from {}: make any change there", shown(&self.script.path));
        self.outputs.back_up(path, "held something that the script does not", hint);
    }

    fn log_path(&self, part: &str) -> Result<PathBuf, Diagnostic> {
        let path = self.workspace.config.layout.actions(part);
        self.protected.check(&path).map(|()| path)
    }
}
