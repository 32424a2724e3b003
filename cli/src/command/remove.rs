//! `remove`: take statements out of the script.

use clap::Args;
use vxs_lang::revise::Chosen;

use super::flags::chosen;
use super::{Call, RECORDERS, Spec};
use crate::system::report::{Done, Failure};
use crate::workspace::Access;
use crate::workspace::revision::Revision;

#[derive(Args)]
struct Flags {
    /// The name that a statement declares; or a line or a range of them, as `list` numbers them
    #[arg(value_name = "NAME|FIRST-LAST", value_parser = chosen)]
    statements: (Chosen, String),
}

pub(super) const SPEC: Spec = Spec {
    name: "remove",
    about: "Take out statements with their blocks, by name or by line: remove 12-14",
    tools: RECORDERS,
    describe: |_, command| {
        Flags::augment_args(command).after_help(
            "If other lines depend on them, it changes nothing and names those. Later lines get new numbers.",
        )
    },
    run,
};

fn run(call: &mut Call) -> Done {
    let Flags { statements: (chosen, typed) } = call.flags()?;
    let workspace = call.workspace(Default::default(), Access::Write)?;
    let script = workspace.script_to_change(call.report)?;
    let draft = script.draft();
    let splices = draft.remove(&chosen).map_err(|error| Failure::in_sources(draft.sources(), vec![error]))?;
    let revision = Revision::new(&workspace, &script, splices);
    revision.check_unused(&draft)?;
    revision.accept(&format!("remove {typed}"), call.report)
}
