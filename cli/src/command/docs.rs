//! `docs`: the built-in manual. The recorders have it too, since `batch` takes the whole language.

use super::{Call, EVERY_TOOL, Spec};
use crate::system::report::{Done, Failure};
use clap::Args;

#[derive(Args)]
struct Flags {
    /// What to explain [default: list the topics]
    topic: Option<String>,
}

pub(super) const SPEC: Spec = Spec {
    name: "docs",
    about: "Explain the script language: a statement, a function or a built-in module",
    tools: EVERY_TOOL,
    describe: |_, command| Flags::augment_args(command),
    run,
};

fn run(call: &mut Call) -> Done {
    let page =
        vxs_lang::manual::page(call.flags::<Flags>()?.topic.as_deref()).map_err(|error| Failure::usage(vec![error]))?;
    call.report.say(page.trim_end());
    call.report.set("text", page);
    Ok(())
}
