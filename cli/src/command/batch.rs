//! `batch`: many statements from standard input, all or none.

use clap::Args;
use vxs_lang::limits::SCRIPT_BYTES;
use vxs_lang::revise::{Draft, Lines, spliced};

use super::flags::{line, lines, typed};
use super::{Call, RECORDERS, Spec};
use crate::system::files::{Text, shown};
use crate::system::report::{Done, Failure, Report, counted};
use crate::system::tool::Tool;
use crate::workspace::proposal::Proposal;
use crate::workspace::refused::{self, Place};
use crate::workspace::revision::Revision;
use crate::workspace::{Access, Script, Workspace};

const INPUT: &str = "<stdin>";

#[derive(Args)]
struct Flags {
    /// Put them in place of these lines of the script
    #[arg(long, value_name = "FIRST-LAST", value_parser = lines, conflicts_with = "before")]
    replace: Option<Lines>,
    /// Put them above this line of the script
    #[arg(long, value_name = "LINE", value_parser = line)]
    before: Option<usize>,
    /// Send the last refused batch again, with standard input in place of these lines of it. Without lines, as it is
    #[arg(long, value_name = "FIRST-LAST", value_parser = lines)]
    retry: Option<Option<Lines>>,
}

pub(super) const SPEC: Spec = Spec {
    name: "batch",
    about: "Append, insert or replace statements from standard input: all or none",
    tools: RECORDERS,
    describe: |tool, command| {
        let part = if tool == Tool::Rig { " part=hull" } else { "" };
        Flags::augment_args(command).after_help(format!(
            "A statement is a subcommand with `field=value` for each flag. There are also `let`, `for`, `symmetric` and\n\
             more, which `{0} docs language` explains. A batch is one step to `undo`.\n\n\
             Examples:\n  {0} batch <<'END'\n  let steel = #5c6670\n  for i in 0..4 {{\n    \
             fill-box{part} at=(i * 3, 0, 0) size=(2, 5, 2) color=steel\n  }}\n  END\n  \
             echo 'let steel = #44505c' | {0} batch --replace 3",
            tool.name()
        ))
    },
    run,
};

fn run(call: &mut Call) -> Done {
    let Flags { replace, before, retry } = call.flags()?;
    // Read before the lock is taken, since the writer may be slow.
    let input = match retry {
        Some(None) => String::new(),
        _ => with_plain_ends(&Text::read_from(std::io::stdin().lock(), INPUT, SCRIPT_BYTES)?.text),
    };
    let workspace = call.workspace(Default::default(), Access::Write)?;
    let script = workspace.script_for(&input, call.report)?;
    let mut place = replace.map(Place::Replacing).or(before.map(Place::Before));
    let mut batch = input;
    if let Some(mended) = &retry {
        let (name, kept) = refused::read(&script)?;
        let splice = mended.iter().map(|lines| Draft::new(&name, kept.clone()).replace(lines, &batch));
        batch = with_plain_ends(&spliced(&kept, &splice.collect::<Result<Vec<_>, _>>()?));
        place = place.map_or_else(|| refused::place(&script), |place| Ok(Some(place)))?;
    }
    // The kept batch may be the one that starts the script.
    let script = if script.exists { script } else { workspace.script_for(&batch, &mut Report::new(false))? };
    let outcome = match &place {
        Some(place) => put(&workspace, &script, &batch, place, call.report),
        None => append(&workspace, &script, &batch, call.report),
    };
    match outcome {
        Err(failure) if !batch.is_empty() => {
            call.report.absorb(Err(failure));
            let kept = shown(&refused::keep(&script, &batch, place.as_ref())?);
            let retry = if call.served.is_some() { "`edit` with the action `retry`" } else { "`batch --retry LINE`" };
            call.report.complain(&format!(
                "Nothing was changed. What you sent ({INPUT}) is kept as {kept}: {retry} sends it again, with new text \
                 in place of one of its lines.\n"
            ));
            call.report.set("kept", kept);
            Err(Failure::reported())
        }
        other => other.map(|()| retry.iter().for_each(|_| refused::forget(&script))),
    }
}

/// The text with `\n` after each line, and without blank lines at its end.
fn with_plain_ends(text: &str) -> String {
    let lines = text.trim_end().replace("\r\n", "\n").replace('\r', "\n");
    if lines.is_empty() { lines } else { lines + "\n" }
}

fn append(workspace: &Workspace, script: &Script, batch: &str, report: &mut Report) -> Done {
    let count = batch.lines().count();
    let mut span = String::new();
    if count > 0 {
        let mut proposal = Proposal::new(workspace, script, batch.into());
        report.set("line", proposal.first_line);
        span = format!(", from line {}", proposal.first_line);
        proposal.attribute_to(INPUT);
        proposal.accept(report)?;
    }
    report.say(format!("{}: appended {}{span}", shown(&script.path), counted(count, "line")));
    report.set("script", shown(&script.path));
    report.set("lineCount", count);
    Ok(())
}

fn put(workspace: &Workspace, script: &Script, batch: &str, place: &Place, report: &mut Report) -> Done {
    let draft = script.draft();
    let (splice, call) = match place {
        // An empty pipe is more often a slip than a wish.
        Place::Replacing(_) if batch.is_empty() => {
            let error = vxs_ir::Code::NoStatement.error("there are no statements to put in place of those lines");
            return Err(error.with_hint("`remove` takes lines out").into());
        }
        Place::Replacing(lines) => (draft.replace(lines, batch)?, format!("batch --replace {}", typed(lines))),
        Place::Before(line) => (draft.insert(*line, batch)?, format!("batch --before {line}")),
    };
    let cut = draft
        .statement_cut_by(&splice)
        .map(|lines| format!("Lines {} of the script are one statement.\n", typed(&lines)));
    let mut revision = Revision::new(workspace, script, vec![splice]);
    revision.attribute_to(INPUT);
    revision.accept(&call, report).inspect_err(|_| report.complain(&cut.unwrap_or_default()))?;
    report.set("lineCount", batch.lines().count());
    Ok(())
}
