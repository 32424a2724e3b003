//! New lines for the script, which are evaluated at its end and then appended or refused.

use vxs_ir::interchange::action_log;
use vxs_ir::{Diagnostic, FileId, Operation, Span};
use vxs_lang::{Effect, Lowered};

use super::cache::Cache;
use super::derived::Update;
use super::step::Step;
use super::{Script, Workspace, solved};
use crate::system::report::{Done, Failure, Report};

/// Some lines, evaluated at the end of the script and not yet written.
pub(crate) struct Proposal<'a> {
    workspace: &'a Workspace,
    script: &'a Script,
    lines: String,
    addition: String,
    lowered: Lowered,
    /// The number that the first new line will have.
    pub(crate) first_line: usize,
    /// The cache for the script once the lines are appended.
    cache: Option<Cache>,
    /// Where the new lines start in the text that was evaluated.
    start: u32,
    /// `None` if every derived file must be written again.
    update: Option<Result<Update<'a>, Diagnostic>>,
}

impl<'a> Proposal<'a> {
    /// Evaluates `lines` after the whole script. Each line ends in `\n`.
    pub(crate) fn new(workspace: &'a Workspace, script: &'a Script, lines: String) -> Self {
        Self::after(workspace, script, lines, None)
    }

    /// Like `new`, for one statement. It uses the cache in place of the script if that changes nothing but the time.
    pub(crate) fn of_statement(workspace: &'a Workspace, script: &'a Script, line: &str, effect: Effect) -> Self {
        let attempt = |earlier: Option<&Cache>| {
            let mut proposal = Self::after(workspace, script, format!("{line}\n"), earlier);
            proposal.update =
                proposal.incremental_update(effect, earlier.is_some_and(|cache| cache.snapshot.is_none()));
            proposal
        };
        // Anything unusual, including every error, is left to the whole script.
        let is_plain = |proposal: &Self| {
            proposal.cache.is_some()
                && proposal.lowered.diagnostics.is_empty()
                && matches!(proposal.update, Some(Ok(_)))
        };
        // A snapshot does not have the inside of the body.
        let cache = if matches!(effect, Effect::SculptsBody | Effect::Severs) { None } else { Cache::read(script) };
        cache.map(|cache| attempt(Some(&cache))).filter(is_plain).unwrap_or_else(|| attempt(None))
    }

    /// What one statement changes in the derived files, unless they must all be written again.
    fn incremental_update(&self, effect: Effect, lacks_voxels: bool) -> Option<Result<Update<'a>, Diagnostic>> {
        let program = self.lowered.program().filter(|_| effect != Effect::Severs)?;
        let is_new = |operation: &Operation| {
            operation.origin.span.file == FileId(0) && operation.origin.span.start >= self.start
        };
        let mut last_operations = program.rig().part_ids().filter_map(|part| program.operations(part).last());
        if lacks_voxels
            && last_operations.any(|last| is_new(last) && action_log::depends_on_earlier(last, program.palette()))
        {
            return None;
        }
        let only_sculpts = matches!(effect, Effect::Sculpts | Effect::PlacesFile) && !program.rig_follows_voxels();
        Update::incremental(self.workspace, self.script, program, is_new, !only_sculpts).transpose()
    }

    fn after(workspace: &'a Workspace, script: &'a Script, lines: String, earlier: Option<&Cache>) -> Self {
        let before = earlier.map_or(&script.file.text, |cache| &cache.text);
        let addition = script.addition(&lines);
        let mut setting = workspace.setting.clone();
        setting.options.resumption = Cache::resumption(earlier).filter(|_| workspace.derives_files());
        let mut lowered = setting.lower_unfinished([before.as_str(), &addition].concat());
        // Warnings about the rest of the script were given when it was written, and `check` repeats them.
        lowered.diagnostics.retain(|diagnostic| diagnostic.is_error() || is_from(diagnostic, before.len() as u32));
        let end = || lowered.sources.locate(Span::new(FileId(0), before.len()..before.len())).line;
        let first_line =
            earlier.map_or_else(|| end() + usize::from(script.is_unterminated()), |cache| cache.line_count + 1);
        let cache =
            Cache::after(workspace, script, &addition, &lowered, earlier, first_line - 1 + lines.lines().count());
        Self {
            workspace,
            script,
            lines,
            addition,
            lowered,
            first_line,
            cache,
            start: before.len() as u32,
            update: None,
        }
    }

    /// For lines that are going to be refused: makes their diagnostics point into a file of their own, with this name.
    pub(crate) fn attribute_to(&mut self, name: &str) {
        if self.lowered.program().is_some() {
            return;
        }
        let own = if self.script.is_unterminated() {
            self.addition.split_at(vxs_lang::line_end(&self.addition).len()).1
        } else {
            &self.addition
        };
        let start = (self.script.file.text.len() + self.addition.len() - own.len()) as u32;
        let file = self.lowered.sources.add(name, own.to_owned());
        move_spans(&mut self.lowered.diagnostics, |span| match span.start.checked_sub(start) {
            Some(within) => Span { file, start: within, end: span.end - start },
            None => span,
        });
    }

    /// Appends the lines and updates the derived files, or else changes nothing.
    pub(crate) fn accept(self, report: &mut Report) -> Done {
        let Self { workspace, script, lines, addition, lowered, cache, update, .. } = self;
        report.add(&lowered.sources, &lowered.diagnostics);
        let program = lowered.program().ok_or_else(Failure::reported)?;
        workspace.check_kind(program)?;
        let update = update.unwrap_or_else(|| Update::everything(workspace, script, program));
        let update = update.map_err(|error| Failure::in_sources(&lowered.sources, vec![error]))?;
        script.take_step(&Step::appending(script, &lines, &addition), report, |report| {
            let appended = script.append(&addition)?;
            update.commit(script.hash_with(&addition), report).inspect_err(|_| appended.take_back())
        })?;
        cache.into_iter().for_each(|cache| cache.save(script));
        let is_new = |memo: &&vxs_ir::Memo| !memo.is_empty() && workspace.setting.options.memo.as_ref() != Some(memo);
        program.memo().filter(is_new).into_iter().for_each(|memo| solved::save(&script.state, memo));
        Ok(())
    }

    pub(crate) fn own_diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.lowered.diagnostics.iter().filter(|diagnostic| is_from(diagnostic, self.start))
    }
}

/// Changes every place in the script that some diagnostics point at.
pub(super) fn move_spans(diagnostics: &mut [Diagnostic], moved: impl Fn(Span) -> Span) {
    for diagnostic in diagnostics {
        let details = &mut **diagnostic;
        let others =
            details.notes.iter_mut().map(|note| &mut note.span).chain(details.fix.iter_mut().map(|fix| &mut fix.span));
        details
            .span
            .iter_mut()
            .chain(others)
            .filter(|span| span.file == FileId(0))
            .for_each(|span| *span = moved(*span));
    }
}

/// Whether a diagnostic, or a step of its trail, is in the script at or after a byte.
fn is_from(diagnostic: &Diagnostic, start: u32) -> bool {
    let mut spans = diagnostic.span.into_iter().chain(diagnostic.notes.iter().map(|note| note.span));
    spans.any(|span| span.file == FileId(0) && span.start >= start)
}
