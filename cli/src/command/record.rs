//! A modelling call: check one statement against the script, and append it.

use vxs_ir::interchange::action_log;
use vxs_ir::{Builder, Code, Diagnostic, Program};
use vxs_lang::{Effect, StatementSpec};

use super::{Call, statements};
use crate::system::files::shown;
use crate::system::report::{Done, Failure};
use crate::workspace::cache::Cache;
use crate::workspace::derived::Update;
use crate::workspace::proposal::Proposal;
use crate::workspace::{Access, Workspace};

/// The derived files that a statement changes.
enum Reach {
    Everything,
    /// The log of the part with this index gets an operation.
    Operation(usize),
    /// `rig.json`, and the log of this part.
    Part(usize),
    Rig,
}

pub(super) fn run(call: &mut Call, spec: &'static StatementSpec) -> Done {
    let flags = statements::call(call.tool, spec, call.matches)?;
    let mut line = flags.line().map_err(Failure::usage)?;
    let workspace = call.workspace(Default::default(), Access::Write)?;
    let (script, matches) = (workspace.script(call.report)?, call.matches);
    let reach = |program: &Program| {
        let named = |flag| program.rig().part(statements::text_of(matches, flag).unwrap_or(Builder::ROOT));
        match (spec.name, named("part"), named("name")) {
            _ if matches!(spec.effect, Effect::SculptsBody | Effect::Severs) || statements::is_inside(matches) => {
                Reach::Everything
            }
            (_, Some(part), _) if spec.sculpts() => Reach::Operation(part),
            ("define-part", _, Some(part)) => Reach::Part(part),
            _ => Reach::Rig,
        }
    };

    // Try the cache first. On any error or unusual case, fall back to evaluating the whole script.
    let quick =
        Cache::read(&script).and_then(|cache| Proposal::abridged(&workspace, &script, format!("{line}\n"), &cache));
    let quick = quick.and_then(|proposal| {
        let program = proposal.program()?;
        Some((reach(program).update_from_abridged(&workspace, program)?, proposal))
    });
    let (update, mut proposal) = quick.map_or_else(
        || (None, Proposal::new(&workspace, &script, format!("{line}\n"))),
        |(update, proposal)| (Some(update), proposal),
    );
    if proposal.own_diagnostics().any(|diagnostic| diagnostic.is(Code::AmbiguousWord)) {
        line = flags.with_quoted_words().line().map_err(Failure::usage)?;
        proposal = Proposal::new(&workspace, &script, format!("{line}\n"));
    }
    let number = proposal.first_line;
    proposal.accept(call.report, |program| update.map_or_else(|| reach(program).update(&workspace, program), Ok))?;
    call.report.say(format!("{}:{number}: {line}", shown(&script.path)));
    call.report.set("script", shown(&script.path));
    call.report.set("line", number);
    call.report.set("statement", line);
    Ok(())
}

impl Reach {
    fn update(self, workspace: &Workspace, program: &Program) -> Result<Update, Diagnostic> {
        let (mut update, part) = match self {
            Self::Everything => return Update::everything(workspace, program),
            Self::Rig => return Update::rig(workspace, program),
            Self::Part(part) => (Update::rig(workspace, program)?, part),
            Self::Operation(part) => match Update::last_operation(workspace, program, part)? {
                Some(update) => return Ok(update),
                None => (Update::default(), part),
            },
        };
        update.rewrite_log(workspace, program, part).map(|()| update)
    }

    /// Like `update`, for a program from the cache. Returns `None` if it needs operations that the cache leaves out.
    fn update_from_abridged(self, workspace: &Workspace, program: &Program) -> Option<Update> {
        match self {
            Self::Operation(part)
                if !action_log::depends_on_earlier(program.operations(part).last()?, program.palette()) =>
            {
                Update::last_operation(workspace, program, part).ok()?
            }
            Self::Part(part) if !program.operations(part).is_empty() => None,
            Self::Everything | Self::Operation(_) => None,
            Self::Part(_) | Self::Rig => self.update(workspace, program).ok(),
        }
    }
}
