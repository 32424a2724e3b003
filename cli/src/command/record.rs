//! A modelling call: check one statement against the script, and append it.

use vxs_ir::Code;
use vxs_lang::StatementSpec;

use super::{Call, statements};
use crate::system::files::shown;
use crate::system::report::{Done, Failure};
use crate::workspace::Access;
use crate::workspace::proposal::Proposal;

pub(super) fn run(call: &mut Call, spec: &'static StatementSpec) -> Done {
    let mut flags = statements::call(call.tool, spec, call.matches)?;
    let mut line = flags.line().map_err(Failure::usage)?;
    let mut workspace = call.workspace(Default::default(), Access::Write)?;
    workspace.reuse_solved();
    let script = workspace.script_to_change(call.report)?;
    let mut proposal = Proposal::of_statement(&workspace, &script, &line, spec.effect);
    // One part may have commas in its name, so they make a list only if there is no such part.
    if let Some(listed) = flags.with_listed_parts()
        && proposal.own_diagnostics().any(|diagnostic| diagnostic.is(Code::UndefinedPart))
    {
        (line, flags) = (listed.line().map_err(Failure::usage)?, listed);
        proposal = Proposal::of_statement(&workspace, &script, &line, spec.effect);
    }
    if proposal.own_diagnostics().any(|diagnostic| diagnostic.is(Code::AmbiguousWord)) {
        line = flags.with_quoted_words().line().map_err(Failure::usage)?;
        proposal = Proposal::of_statement(&workspace, &script, &line, spec.effect);
    }
    let number = proposal.first_line;
    proposal.accept(call.report)?;
    call.report.say(format!("{}:{number}: {line}", shown(&script.path)));
    call.report.set("script", shown(&script.path));
    call.report.set("line", number);
    call.report.set("statement", line);
    Ok(())
}
