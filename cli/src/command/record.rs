//! A modelling call: check one statement against the script, and append it.

use vxs_ir::{Builder, Diagnostic, FileId, Program};
use vxs_lang::{Group, Lowered, StatementSpec};

use super::Call;
use crate::args;
use crate::files::shown;
use crate::report::{Done, Failure, Report};
use crate::workspace::derived::Update;
use crate::workspace::{Access, Script, Workspace, journal};

pub(super) fn run(call: &mut Call, spec: &'static StatementSpec) -> Done {
    let flags = args::statements::call(call.tool, spec, call.matches)?;
    let mut line = flags.line().map_err(Failure::usage)?;
    let workspace = call.workspace(Access::Write)?;
    let script = workspace.script(call.report)?;
    let mut proposal = Proposal::new(&workspace, &script, format!("{line}\n"));
    if proposal.own_diagnostics().any(|diagnostic| diagnostic.code == "ambiguous-word") {
        line = flags.with_quoted_words().line().map_err(Failure::usage)?;
        proposal = Proposal::new(&workspace, &script, format!("{line}\n"));
    }
    let number = proposal.first_line();
    proposal.accept(call.report, |program| {
        let named =
            |flag| program.rig().part(&args::value::<String>(call.matches, flag).unwrap_or(Builder::ROOT.into()));
        match (spec.name, named("part"), named("name")) {
            _ if spec.group == Group::Body || args::statements::is_inside(call.matches) => {
                Update::everything(&workspace, program)
            }
            (_, Some(part), _) if spec.sculpts() => Update::last_operation(&workspace, program, part),
            ("define-part", _, Some(part)) => {
                let mut update = Update::rig(&workspace, program)?;
                update.rewrite_log(&workspace, program, part).map(|()| update)
            }
            _ => Update::rig(&workspace, program),
        }
    })?;
    call.report.say(format!("{}:{number}: {line}", shown(&script.path)));
    call.report.set("script", shown(&script.path));
    call.report.set("line", number);
    call.report.set("statement", line);
    Ok(())
}

/// Some lines, evaluated at the end of the script and not yet written.
pub(super) struct Proposal<'a> {
    workspace: &'a Workspace,
    script: &'a Script,
    lines: String,
    addition: String,
    lowered: Lowered,
}

impl<'a> Proposal<'a> {
    /// Each of the lines ends in `\n`.
    pub(super) fn new(workspace: &'a Workspace, script: &'a Script, lines: String) -> Self {
        let addition = script.addition(&lines);
        let mut lowered = workspace.setting.lower([script.file.text.as_str(), &addition].concat());
        lowered.excuse_assertions();
        // Warnings about the rest of the script were given when it was written, and `check` repeats them.
        let start = script.file.text.len() as u32;
        lowered.diagnostics.retain(|diagnostic| diagnostic.is_error() || is_from(diagnostic, start));
        Self { workspace, script, lines, addition, lowered }
    }

    /// The number that the first new line will have.
    pub(super) fn first_line(&self) -> usize {
        let start = self.script.file.text.len();
        self.lowered.sources.locate(vxs_ir::Span::new(FileId(0), start..start)).line
            + usize::from(self.script.is_unterminated())
    }

    /// Makes diagnostics about the new lines point into a file of their own, with this name.
    pub(super) fn attribute_to(&mut self, name: &str) {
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
    pub(super) fn accept(
        self,
        report: &mut Report,
        update: impl FnOnce(&Program) -> Result<Update, Diagnostic>,
    ) -> Done {
        let Self { workspace, script, lines, addition, lowered } = self;
        report.add(&lowered.sources, &lowered.diagnostics);
        let program = lowered.program().ok_or_else(Failure::reported)?;
        workspace.check_kind(program)?;
        let update = if script.exists { update(program) } else { Update::everything(workspace, program) };
        let update = update.map_err(|error| Failure::in_sources(&lowered.sources, vec![error]))?;
        let journalled = journal::record(script, &lines);
        let appended = script.append(&addition)?;
        update.commit().inspect_err(|_| appended.take_back())?;
        if let Err(cause) = journalled {
            report.add_unplaced(Diagnostic::warning(
                "no-journal",
                format!("this call cannot be undone: {}", cause.message),
            ));
        }
        Ok(())
    }

    fn own_diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.lowered.diagnostics.iter().filter(|diagnostic| is_from(diagnostic, self.script.file.text.len() as u32))
    }
}

/// Whether a diagnostic, or a step of its trail, is in the script at or after a byte.
fn is_from(diagnostic: &Diagnostic, start: u32) -> bool {
    let mut spans = diagnostic.span.into_iter().chain(diagnostic.notes.iter().map(|note| note.span));
    spans.any(|span| span.file == FileId(0) && span.start >= start)
}
