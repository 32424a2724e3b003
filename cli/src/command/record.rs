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
    // Whether a fraction is a fault depends on the part, which only the script knows.
    let mut if_coarse = None;
    let mut line = flags.line().or_else(|errors| {
        match flags.for_fine_part().and_then(|fine| Some((fine.line().ok()?, fine))) {
            Some((line, fine)) => {
                (flags, if_coarse) = (fine, Some(errors));
                Ok(line)
            }
            None => Err(Failure::usage(errors)),
        }
    })?;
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
    if let Some(errors) =
        if_coarse.filter(|_| proposal.own_diagnostics().any(|diagnostic| diagnostic.is(Code::NotWhole)))
    {
        return Err(Failure::usage(errors));
    }
    let number = proposal.first_line;
    proposal.accept(call.report)?;
    call.report.say(format!("{}:{number}: {line}", shown(&script.path)));
    call.report.set("script", shown(&script.path));
    call.report.set("line", number);
    call.report.set("statement", line);
    Ok(())
}
