//! `edit`: put new text in place of some text of the script.

use clap::Args;

use super::{Call, RECORDERS, Spec};
use crate::system::report::{Done, Failure};
use crate::workspace::Access;
use crate::workspace::revision::Revision;

#[derive(Args)]
struct Flags {
    /// Text that occurs once in the script: a piece of a line, or several lines
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    old: String,
    /// The text to put in its place, which may be empty
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    new: String,
}

pub(super) const SPEC: Spec = Spec {
    name: "edit",
    about: "Replace some text of the script: edit --old 'r=4' --new 'r=5'",
    tools: RECORDERS,
    describe: |_, command| {
        Flags::augment_args(command).after_help(
            "It is checked, all or nothing, and one step to `undo`. If the text occurs twice or never, it shows the candidates.",
        )
    },
    run,
};

fn run(call: &mut Call) -> Done {
    const MOST_QUOTED: usize = 60;
    let Flags { old, new } = call.flags()?;
    let workspace = call.workspace(Default::default(), Access::Write)?;
    let script = workspace.script_to_change(call.report)?;
    let draft = script.draft();
    let splice = draft.edit(&old, &new).map_err(|error| Failure::in_sources(draft.sources(), vec![error]))?;
    let start = String::from_iter(old.trim().chars().take(MOST_QUOTED));
    Revision::new(&workspace, &script, vec![splice]).accept(&format!("edit --old {start:?}"), call.report)
}
