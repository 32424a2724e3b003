//! `batch`: many statements from standard input, all or none.

use vxs_lang::limits::SCRIPT_BYTES;

use super::{Call, RECORDERS, Spec};
use crate::system::files::{Text, shown};
use crate::system::report::{Done, counted};
use crate::workspace::Access;
use crate::workspace::proposal::Proposal;

const INPUT: &str = "<stdin>";

pub(super) const SPEC: Spec = Spec {
    name: "batch",
    about: "Append statements from standard input: all or none, as one step to undo",
    tools: RECORDERS,
    describe: |tool, command| {
        let part = if tool == crate::system::tool::Tool::Rig { " part=hull" } else { "" };
        command.after_help(format!(
            "A statement is a subcommand with `field=value` for each flag. There are also `let`, `for`, `symmetric` and\n\
             more, which `{0} docs` explains.\n\n\
             Example:\n  {0} batch <<'END'\n  let steel = #5c6670\n  for i in 0..4 {{\n    \
             fill-box{part} at=(i * 3, 0, 0) size=(2, 5, 2) color=steel\n  }}\n  END",
            tool.name()
        ))
    },
    run,
};

fn run(call: &mut Call) -> Done {
    // Read before the lock is taken, since the writer may be slow.
    let input = Text::read_from(std::io::stdin().lock(), INPUT, SCRIPT_BYTES)?.text;
    let lines = input.trim_end().replace("\r\n", "\n").replace('\r', "\n") + "\n";
    let workspace = call.workspace(Default::default(), Access::Write)?;
    let script = workspace.script(call.report)?;
    let count = if input.trim().is_empty() { 0 } else { lines.lines().count() };
    if count > 0 {
        let mut proposal = Proposal::new(&workspace, &script, lines);
        call.report.set("line", proposal.first_line);
        proposal.attribute_to(INPUT);
        proposal.accept(call.report)?;
    }
    call.report.say(format!("{}: appended {}", shown(&script.path), counted(count, "line")));
    call.report.set("script", shown(&script.path));
    call.report.set("lineCount", count);
    Ok(())
}
