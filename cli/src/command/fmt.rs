//! `vxs fmt`: the canonical layout.

use std::path::PathBuf;

use clap::Args;
use vxs_ir::{Code, Diagnostic};

use super::{COMPILER, Call, Spec};
use crate::system::files::{Staged, Text, shown};
use crate::system::report::{Done, Failure};

#[derive(Args)]
struct Flags {
    /// The .vxs scripts [default: the whole project]
    file: Vec<PathBuf>,
    /// Change nothing, and fail if a file would change
    #[arg(long)]
    check: bool,
}

pub(super) const SPEC: Spec = Spec {
    name: "fmt",
    about: "Lay out scripts in one style. Comments and the model stay; a file with errors is left alone",
    tools: COMPILER,
    describe: |_, command| Flags::augment_args(command),
    run,
};

fn run(call: &mut Call) -> Done {
    let Flags { file, check: only_checks } = call.flags()?;
    let mut changed = Vec::new();
    let settings = call.settings(&call.named_or_project(&file, true)?, &Default::default(), &Default::default())?;
    let outcome = call.for_each(&settings, |setting, report| {
        let name = shown(&setting.script);
        let (file, lowered) = setting.read_script()?;
        let refuse = |errors: Vec<Diagnostic>| Failure::in_sources(&lowered.sources, errors);
        lowered.program().ok_or_else(|| refuse(lowered.diagnostics.clone()))?;
        let text = vxs_lang::format(&file.text).map_err(refuse)?;
        if text == file.text {
            return Ok(());
        }
        changed.push(name.clone());
        if only_checks {
            let line = file
                .text
                .split_inclusive('\n')
                .zip(text.split_inclusive('\n'))
                .take_while(|(old, new)| old == new)
                .count()
                + 1;
            let error = Code::Unformatted.error(format!("{name} is not formatted")).with_hint("run `vxs fmt` on it");
            return Err(Failure::in_file(&name, &file.text, (line, 1), error));
        }
        Staged::with_bytes(&setting.script, &Text { text, ..file }.to_bytes())?.commit_durably()?;
        report.say(format!("formatted {name}"));
        Ok(())
    });
    call.report.set("changed", changed);
    outcome
}
