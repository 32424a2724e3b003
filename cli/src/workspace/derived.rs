//! `rig.json` and the action logs, which are derived from the script for classic readers.

use std::path::{Path, PathBuf};

use vxs_ir::interchange::action_log;
use vxs_ir::interchange::rig_json::RigFile;
use vxs_ir::{Code, Diagnostic, Operation, Program, Rig};

use super::ledger::{self, Ledger, LogRecord, rig_hash};
use super::log_append::LogAppend;
use super::{Script, Workspace, backup};
use crate::pipeline::classic_files;
use crate::system::files::{self, Staged, shown};
use crate::system::report::Report;

/// Changes to the derived files, prepared so that little can fail once the script has changed.
pub(crate) struct Update<'a> {
    workspace: &'a Workspace,
    /// As it was before the call.
    script: &'a Script,
    ledger: Ledger,
    /// Whether every log will match the script.
    is_complete: bool,
    /// Files that someone else has changed, which become backups.
    foreign: Vec<PathBuf>,
    appends: Vec<LogAppend>,
    staged: Vec<Staged>,
    removed: Vec<PathBuf>,
}

impl<'a> Update<'a> {
    fn new(workspace: &'a Workspace, script: &'a Script, ledger: Ledger) -> Self {
        let (foreign, appends, staged, removed) = Default::default();
        Self { workspace, script, ledger, is_complete: true, foreign, appends, staged, removed }
    }

    /// Rewrites `rig.json` and every log.
    pub(crate) fn everything(
        workspace: &'a Workspace,
        script: &'a Script,
        program: &Program,
    ) -> Result<Self, Diagnostic> {
        let mut update = Self::new(workspace, script, Ledger::default());
        if !workspace.derives_files() {
            return Ok(update);
        }
        (0..program.rig().parts.len()).try_for_each(|part| update.rewrite_log(program, part))?;
        update.rewrite_rig(program).map(|()| update)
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
                let mut update = Self { is_complete: false, ..Self::new(workspace, script, ledger) };
                update.rewrite_rig(program).map(|()| update)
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
        let Some(mut update) = ledger.map(|ledger| Self::new(workspace, script, ledger)) else { return Ok(None) };
        let part_count = update.ledger.logs.len();
        for (index, part) in program.rig().parts.iter().enumerate() {
            let operations = program.operations(index);
            let first = operations.len() - operations.iter().rev().take_while(|operation| is_new(operation)).count();
            match update.ledger.logs.get(&part.name).copied() {
                None => update.rewrite_log(program, index)?,
                Some(_) if first == operations.len() => {}
                Some(record) => {
                    let entries = action_log::entries(program, index, first)?;
                    let Some((append, record)) = LogAppend::new(update.log_path(&part.name)?, record, &entries) else {
                        return Ok(None);
                    };
                    update
                        .record_log(&part.name, record)
                        .map_err(|limit| limit.from_origin(&operations[first].origin))?;
                    update.appends.push(append);
                }
            }
        }
        if changes_rig || update.ledger.logs.len() > part_count {
            update.rewrite_rig(program)?;
        }
        Ok(Some(update))
    }

    /// Takes away the logs of the parts that were in the rig before, and are not now.
    pub(crate) fn remove_logs(&mut self, before: &Rig, now: &Rig) {
        for part in before.parts.iter().filter(|part| now.part(&part.name).is_none()) {
            match self.log_path(&part.name) {
                Ok(path) if self.has_foreign_log(&part.name) => self.foreign.push(path),
                Ok(path) => self.removed.push(path),
                Err(_) => {}
            }
        }
    }

    /// For `init`, which has read `rig.json` into the new script, so that nothing in it is lost.
    pub(crate) fn without_backup_of_rig(mut self) -> Self {
        self.foreign.retain(|path| *path != self.workspace.config.layout.rig());
        self
    }

    /// `script_hash` is that of the script's text as it now is on the disk.
    pub(crate) fn commit(mut self, script_hash: u64, report: &mut Report) -> Result<(), Diagnostic> {
        if !self.workspace.derives_files() {
            return Ok(());
        }
        for path in &self.foreign {
            let backup = backup::set_aside(path)?;
            let message =
                format!("{} was changed outside the script, so it is kept as {}", shown(path), shown(&backup));
            let hint = format!("it is derived from {}: make the change there", shown(&self.script.path));
            report.add_unplaced(Code::ForeignChange.warning(message).with_hint(hint));
        }
        if let Some(mut old) = self.script.found.ledger.clone().filter(|old| old.rig != self.ledger.rig) {
            old.later_rigs.extend(self.ledger.rig);
            old.save(&self.script.path);
        }
        let appends = self.appends.into_iter().map(LogAppend::commit);
        for (done, written) in appends.chain(self.staged.into_iter().map(Staged::commit)).enumerate() {
            // The next call must not take the entries of this failed one for someone's additions.
            written
                .inspect_err(|_| drop((done > 0).then(|| std::fs::remove_file(ledger::path_for(&self.script.path)))))?;
        }
        self.removed.iter().for_each(|path| files::cut_back(path, None));
        self.ledger.script = if self.is_complete { script_hash } else { 0 };
        self.ledger.context = self.workspace.setting.context_hash();
        self.ledger.save(&self.script.path);
        Ok(())
    }

    fn rewrite_rig(&mut self, program: &Program) -> Result<(), Diagnostic> {
        let (workspace, script) = (self.workspace, self.script);
        if !workspace.is_rig() {
            return Ok(());
        }
        let (path, json) = (workspace.config.layout.rig(), RigFile::from_rig(program.rig()).to_json());
        workspace.protected(&[]).check(&path)?;
        if json.len() > classic_files::MOST_BYTES {
            return Err(files::too_large(&shown(&path), classic_files::MOST_BYTES));
        }
        (self.ledger.rig, self.ledger.later_rigs) = (Some(rig_hash(&json)), Vec::new());
        self.stage(&path, &json, |_| script.exists && script.found.has_foreign_rig(workspace, script.saved_text()))
    }

    fn rewrite_log(&mut self, program: &Program, part: usize) -> Result<(), Diagnostic> {
        let (name, json) =
            (&program.rig().parts[part].name, action_log::to_json(&action_log::entries(program, part, 0)?));
        let last = program.operations(part).last().map(|operation| &operation.origin);
        self.record_log(name, LogRecord::of_text(&json))
            .map_err(|limit| last.into_iter().fold(limit, Diagnostic::from_origin))?;
        self.stage(&self.log_path(name)?, &json, |update| update.has_foreign_log(name))
    }

    fn record_log(&mut self, part: &str, record: LogRecord) -> Result<(), Diagnostic> {
        self.ledger.logs.insert(part.into(), record);
        self.ledger.check_size()
    }

    /// Without a script, the logs have all just been read into the new one.
    fn has_foreign_log(&self, part: &str) -> bool {
        self.script.exists && self.script.found.has_foreign_log(self.workspace, self.script.saved_text(), part)
    }

    fn stage(&mut self, path: &Path, text: &str, is_foreign: impl FnOnce(&Self) -> bool) -> Result<(), Diagnostic> {
        if !files::holds(path, text.as_bytes()) {
            self.staged.push(Staged::with_bytes(path, text.as_bytes())?);
            let foreign = is_foreign(self).then(|| path.into());
            self.foreign.extend(foreign);
        }
        Ok(())
    }

    fn log_path(&self, part: &str) -> Result<PathBuf, Diagnostic> {
        let layout = &self.workspace.config.layout;
        let (path, rig) = (layout.actions(part), self.workspace.is_rig().then(|| layout.rig()));
        self.workspace.protected(rig.as_slice()).check(&path).map(|()| path)
    }
}
