//! `check`: reports every error and warning, and changes no file.

use super::{Call, EVERY_TOOL, Spec};
use crate::command::flags::Source;
use crate::pipeline::loader::{Compiled, Setting};
use crate::system::files::shown;
use crate::system::report::{Done, Failure, Report, counted};
use crate::system::tool::Tool;
use crate::workspace::Access;
use clap::Args;

#[derive(Args)]
struct Flags {
    #[command(flatten)]
    source: Source<true>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

pub(super) const SPEC: Spec = Spec {
    name: "check",
    about: "Report errors, and faults such as floating voxels or a backward walk, each at its line",
    tools: EVERY_TOOL,
    describe: |_, command| Flags::augment_args(command),
    run,
};

fn run(call: &mut Call) -> Done {
    let Flags { source, strict: is_strict } = call.flags()?;
    if call.tool == Tool::Compiler {
        let settings = call.settings_of(&source)?;
        return call
            .for_each(&settings, |setting, report| check(setting, |report| setting.load(report), is_strict, report));
    }
    let workspace = call.workspace(source.options(), Access::Read)?;
    let text = workspace.script(call.report)?.file.text;
    check(&workspace.setting, |report| workspace.setting.compile(text, report), is_strict, call.report)
}

fn check(
    setting: &Setting,
    compile: impl FnOnce(&mut Report) -> Done<Compiled>,
    is_strict: bool,
    report: &mut Report,
) -> Done {
    let before = report.warnings;
    let compiled = compile(report)?;
    let findings = crate::system::process::in_parallel(|| vxs_ir::lint::run(&compiled.model));
    report.add(&compiled.sources, findings.iter().map(|finding| &finding.diagnostic));
    let warnings = report.warnings - before;
    let verdict = if warnings == 0 { "ok".into() } else { counted(warnings, "warning") };
    report.say(format!(
        "{}: {verdict}; {}",
        shown(&setting.script),
        crate::pipeline::summary::headline(&compiled.model)
    ));
    if is_strict && warnings > 0 { Err(Failure::reported()) } else { Ok(()) }
}
