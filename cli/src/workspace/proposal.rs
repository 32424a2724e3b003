//! New lines for the script, which are evaluated at its end and then appended or refused.

use vxs_ir::{Code, Diagnostic, FileId, Program};
use vxs_lang::Lowered;

use super::cache::Cache;
use super::derived::Update;
use super::{Script, Workspace, journal};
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
}

impl<'a> Proposal<'a> {
    /// Evaluates `lines` after the whole script. Each line ends in `\n`.
    pub(crate) fn new(workspace: &'a Workspace, script: &'a Script, lines: String) -> Self {
        Self::after(workspace, script, lines, None)
    }

    /// Like `new`, but uses the cache in place of the script. Returns `None` if it cannot, or there is any diagnostic.
    pub(crate) fn abridged(workspace: &'a Workspace, script: &'a Script, lines: String, cache: &Cache) -> Option<Self> {
        let proposal = Self::after(workspace, script, lines, Some(cache));
        (proposal.cache.is_some() && proposal.lowered.diagnostics.is_empty()).then_some(proposal)
    }

    fn after(workspace: &'a Workspace, script: &'a Script, lines: String, earlier: Option<&Cache>) -> Self {
        let (before, addition) = (earlier.map_or(&script.file.text, |cache| &cache.text), script.addition(&lines));
        let mut lowered = workspace.setting.lower([before.as_str(), &addition].concat());
        lowered.excuse_assertions();
        // Warnings about the rest of the script were given when it was written, and `check` repeats them.
        lowered.diagnostics.retain(|diagnostic| diagnostic.is_error() || is_from(diagnostic, before.len() as u32));
        let end = || lowered.sources.locate(vxs_ir::Span::new(FileId(0), before.len()..before.len())).line;
        let first_line =
            earlier.map_or_else(|| end() + usize::from(script.is_unterminated()), |cache| cache.line_count + 1);
        let cache =
            Cache::after(workspace, script, &addition, &lowered, earlier, first_line - 1 + lines.lines().count());
        Self { workspace, script, lines, addition, lowered, first_line, cache }
    }

    pub(crate) fn program(&self) -> Option<&Program> {
        self.lowered.program()
    }

    /// Makes diagnostics about the new lines point into a file of their own, with this name.
    pub(crate) fn attribute_to(&mut self, name: &str) {
        let own = if self.script.is_unterminated() {
            self.addition.split_at(vxs_lang::line_end(&self.addition).len()).1
        } else {
            &self.addition
        };
        let start = (self.script.file.text.len() + self.addition.len() - own.len()) as u32;
        let file = self.lowered.sources.add(name, own.to_owned());
        for diagnostic in &mut self.lowered.diagnostics {
            let details = &mut **diagnostic;
            let others = details
                .notes
                .iter_mut()
                .map(|note| &mut note.span)
                .chain(details.fix.iter_mut().map(|fix| &mut fix.span));
            for span in
                details.span.iter_mut().chain(others).filter(|span| span.file == FileId(0) && span.start >= start)
            {
                *span = vxs_ir::Span { file, start: span.start - start, end: span.end - start };
            }
        }
    }

    /// Appends the lines and updates the derived files, or else changes nothing.
    pub(crate) fn accept(
        self,
        report: &mut Report,
        update: impl FnOnce(&Program) -> Result<Update, Diagnostic>,
    ) -> Done {
        let Self { workspace, script, lines, addition, lowered, cache, .. } = self;
        report.add(&lowered.sources, &lowered.diagnostics);
        let program = lowered.program().ok_or_else(Failure::reported)?;
        workspace.check_kind(program)?;
        let update = if script.exists { update(program) } else { Update::everything(workspace, program) };
        let update = update.map_err(|error| Failure::in_sources(&lowered.sources, vec![error]))?;
        let journalled = journal::record(script, &lines);
        let appended = script.append(&addition)?;
        update.commit().inspect_err(|_| appended.take_back())?;
        cache.iter().for_each(|cache| cache.save(script));
        if let Err(cause) = journalled {
            report.add_unplaced(Code::NoJournal.warning(format!("this call cannot be undone: {}", cause.message)));
        }
        Ok(())
    }

    pub(crate) fn own_diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.lowered.diagnostics.iter().filter(|diagnostic| is_from(diagnostic, self.script.file.text.len() as u32))
    }
}

/// Whether a diagnostic, or a step of its trail, is in the script at or after a byte.
fn is_from(diagnostic: &Diagnostic, start: u32) -> bool {
    let mut spans = diagnostic.span.into_iter().chain(diagnostic.notes.iter().map(|note| note.span));
    spans.any(|span| span.file == FileId(0) && span.start >= start)
}
