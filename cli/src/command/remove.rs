//! `remove`: take statements out of the script.

use clap::Args;
use vxs_lang::revise::Lines;

use super::flags::{lines, typed};
use super::{Call, RECORDERS, Spec};
use crate::system::report::{Done, Failure};
use crate::workspace::Access;
use crate::workspace::revision::Revision;

#[derive(Args)]
struct Flags {
    /// A line or a range of them, as `list` numbers them
    #[arg(value_name = "FIRST-LAST", value_parser = lines)]
    lines: Lines,
}

pub(super) const SPEC: Spec = Spec {
    name: "remove",
    about: "Take out the statements on some lines, with their blocks: remove 12-14",
    tools: RECORDERS,
    describe: |_, command| {
        Flags::augment_args(command).after_help(
            "If other lines depend on them, it changes nothing and names those. Later lines get new numbers.",
        )
    },
    run,
};

fn run(call: &mut Call) -> Done {
    let Flags { lines } = call.flags()?;
    let workspace = call.workspace(Default::default(), Access::Write)?;
    let script = workspace.script_to_change(call.report)?;
    let draft = script.draft();
    let splices = draft.remove(&lines).map_err(|error| Failure::in_sources(draft.sources(), vec![error]))?;
    let revision = Revision::new(&workspace, &script, splices);
    revision.check_unused(&draft)?;
    revision.accept(&format!("remove {}", typed(&lines)), call.report)
}
