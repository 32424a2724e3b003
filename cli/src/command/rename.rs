//! `rename`: give something a new name throughout the script.

use clap::Args;
use vxs_lang::revise::Nameable;

use super::flags::choice;
use super::{Call, RECORDERS, Spec};
use crate::system::report::{Done, Failure};
use crate::workspace::Access;
use crate::workspace::revision::Revision;

#[derive(Args)]
struct Flags {
    /// The name that it has
    old: String,
    /// The name to give it
    new: String,
    /// Which to rename, if things of several kinds have the name
    #[arg(long, value_parser = choice::<Nameable>())]
    kind: Option<Nameable>,
}

pub(super) const SPEC: Spec = Spec {
    name: "rename",
    about: "Rename a part, joint, socket, animation or variable everywhere: rename arm boom",
    tools: RECORDERS,
    describe: |_, command| {
        Flags::augment_args(command).after_help(
            "Names that are made from it follow, such as its other side in `symmetric`. It is refused unless the model stays the same.",
        )
    },
    run,
};

fn run(call: &mut Call) -> Done {
    let Flags { old, new, kind } = call.flags()?;
    let workspace = call.workspace(Default::default(), Access::Write)?;
    let script = workspace.script_to_change(call.report)?;
    let setting = workspace.setting.renewed();
    let draft = script.draft();
    let renamed = draft.rename([&old, &new], kind, &setting.options, &mut setting.loader());
    let splices = renamed.map_err(|error| Failure::in_sources(draft.sources(), vec![error]))?;
    Revision::new(&workspace, &script, splices).accept(&format!("rename {old} {new}"), call.report)
}
