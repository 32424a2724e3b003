//! `docs`: the built-in manual. The recorders have it too, since `batch` takes the whole language.

use super::{Call, EVERY_TOOL, Spec};
use crate::system::report::{Done, Failure};
use clap::Args;
use vxs_lang::manual;

#[derive(Args)]
struct Flags {
    /// What to explain [default: list the topics]
    topic: Option<String>,
    /// Find the passages that have these words
    #[arg(long, value_name = "WORDS", num_args = 1.., conflicts_with = "topic")]
    search: Vec<String>,
}

pub(super) const SPEC: Spec = Spec {
    name: "docs",
    about: "The manual: `docs craft` for worked examples, `docs TOPIC`, or `docs --search WORDS`",
    tools: EVERY_TOOL,
    describe: |_, command| Flags::augment_args(command),
    run,
};

fn run(call: &mut Call) -> Done {
    let Flags { topic, search } = call.flags()?;
    let page = match search.is_empty() {
        true => manual::page(topic.as_deref()).map_err(|error| Failure::usage(vec![error]))?,
        false => manual::search(&search.join(" ")),
    };
    call.report.say(page.trim_end());
    call.report.set("text", page);
    Ok(())
}
