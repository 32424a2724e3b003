//! `vxs upgrade`: scripts in the newest version of the language.

use std::path::PathBuf;

use clap::Args;
use vxs_lang::VERSION;
use vxs_lang::revise::spliced;

use super::{COMPILER, Call, Spec};
use crate::system::files::{Staged, Text, shown};
use crate::system::report::{Done, Failure};

#[derive(Args)]
struct Flags {
    /// The .vxs scripts
    #[arg(required = true)]
    file: Vec<PathBuf>,
}

pub(super) const SPEC: Spec = Spec {
    name: "upgrade",
    about: "Rewrite older scripts in the newest version of the language. Comments and the model stay",
    tools: COMPILER,
    describe: |_, command| {
        Flags::augment_args(command).after_help(
            "Each default that has changed is written out as a field. Every other command reads an older script as it is.\n\
             A script without a `vxs` line is in the newest version: put `vxs 1` at the top of an old one first.",
        )
    },
    run,
};

fn run(call: &mut Call) -> Done {
    let Flags { file } = call.flags()?;
    let mut changed = Vec::new();
    let settings = call.settings(&file, &Default::default(), &Default::default())?;
    let outcome = call.for_each(&settings, |setting, report| {
        let name = shown(&setting.script);
        let (file, lowered) = setting.read_script()?;
        // A line that cannot be read may be one that must change.
        let is_unread = |problem: &&vxs_ir::Diagnostic| problem.is(vxs_ir::Code::UnknownVersion);
        let faults = vxs_lang::format(&file.text).err().into_iter().flatten();
        let faults: Vec<_> = faults.chain(lowered.diagnostics.iter().filter(is_unread).cloned()).collect();
        if !faults.is_empty() {
            return Err(Failure::in_sources(&lowered.sources, faults));
        }
        let splices = vxs_lang::upgrade(&file.text, false);
        if splices.is_empty() {
            report.say(format!("{name} is in version {VERSION} already"));
            return Ok(());
        }
        let text = spliced(&file.text, &splices);
        Staged::with_bytes(&setting.script, &Text { text, ..file }.to_bytes())?.commit_durably()?;
        report.say(format!("upgraded {name} to version {VERSION}"));
        changed.push(name);
        Ok(())
    });
    call.report.set("changed", changed);
    outcome
}
