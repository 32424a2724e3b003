//! `amend`: change fields of a statement where it stands.

use clap::Args;
use vxs_lang::revise::Chosen;

use super::flags::{chosen, setting};
use super::{Call, RECORDERS, Spec};
use crate::system::report::{Done, Failure};
use crate::workspace::Access;
use crate::workspace::revision::Revision;

#[derive(Args)]
struct Flags {
    /// The name that the statement declares, or its line as `list` numbers it. In a range such as 12-14, each statement
    /// that has the fields
    #[arg(value_name = "NAME|LINE", value_parser = chosen)]
    statement: (Chosen, String),
    /// The fields to change or add, with values as for their flags. FIELD= takes one out. For a `let` or a `param`,
    /// the field is its name
    #[arg(value_name = "FIELD=VALUE", value_parser = setting, required = true)]
    changes: Vec<(String, String)>,
}

pub(super) const SPEC: Spec = Spec {
    name: "amend",
    about: "Change fields of a statement, by its name or its line: amend 12 y=3 size=4,2,4",
    tools: RECORDERS,
    describe: |tool, command| {
        let name = tool.name();
        Flags::augment_args(command)
            .after_help(format!("Example:\n  {name} amend 12 y=3 size=4,2,4 \"color=#56684a\" hollow="))
    },
    run,
};

fn run(call: &mut Call) -> Done {
    let Flags { statement: (chosen, typed), changes } = call.flags()?;
    let workspace = call.workspace(Default::default(), Access::Write)?;
    let script = workspace.script_to_change(call.report)?;
    let draft = script.draft();
    let splices = draft.amend(&chosen, &changes).map_err(|error| Failure::in_sources(draft.sources(), vec![error]))?;
    let fields: String = changes.iter().map(|(field, value)| format!(" {field}={value}")).collect();
    Revision::new(&workspace, &script, splices).accept(&format!("amend {typed}{fields}"), call.report)
}
