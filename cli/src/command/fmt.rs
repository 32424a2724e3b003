//! `vxs fmt`: the canonical layout.

use vxs_ir::Diagnostic;

use super::{COMPILER, Call, Spec, parse as args};
use crate::system::files::{self, Text, shown};
use crate::system::report::{Done, Failure};

pub(super) const SPEC: Spec = Spec {
    name: "fmt",
    about: "Lay out scripts in one style. Comments and the model stay; a file with errors is left alone",
    tools: COMPILER,
    describe: |_, command| {
        command
            .arg(args::files_arg("The .vxs scripts"))
            .arg(args::flag("check", "Change nothing, and fail if a file would change"))
    },
    run,
};

fn run(call: &mut Call) -> Done {
    let (only_checks, mut changed) = (call.has("check"), Vec::new());
    let outcome = call.for_each_file(|setting, report| {
        let (name, file) = (shown(&setting.script), setting.read()?);
        let lowered = setting.lower(file.text.clone());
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
            let error =
                Diagnostic::error("unformatted", format!("{name} is not formatted")).with_hint("run `vxs fmt` on it");
            return Err(Failure::in_file(&name, &file.text, (line, 1), error));
        }
        files::write(&setting.script, &Text { text, ..file }.to_bytes())?;
        report.say(format!("formatted {name}"));
        Ok(())
    });
    call.report.set("changed", changed);
    outcome
}
