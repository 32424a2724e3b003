//! `check`: reports errors and warnings, and changes no file.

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
    /// Show every finding [default: the gravest, in under 4 KB]
    #[arg(long)]
    all: bool,
}

/// What the findings of one model may fill. It leaves room in 4 KB for the count of the rest, and for the verdict.
const BRIEF_BYTES: usize = 3500;

pub(super) const SPEC: Spec = Spec {
    name: "check",
    about: "Report errors, and faults such as floating voxels or a backward walk, each at its line",
    tools: EVERY_TOOL,
    describe: |_, command| {
        super::flags::for_project_too(Flags::augment_args(command))
            .after_help("`docs CODE` explains a finding, and `docs allow` how to silence one.")
    },
    run,
};

fn run(call: &mut Call) -> Done {
    let Flags { source, strict: is_strict, all: shows_all } = call.flags()?;
    let shortened = |setting: &Setting, report: &mut Report, compile: &dyn Fn(&mut Report) -> Done<Compiled>| {
        let work = |report: &mut Report| check(setting, compile, is_strict, report);
        let room = BRIEF_BYTES.saturating_sub(shown(&setting.script).len()).max(BRIEF_BYTES / 2);
        if shows_all { work(report) } else { report.briefly(room, work) }
    };
    if call.tool == Tool::Compiler {
        let files = call.named_or_project(source.files(), false)?;
        let settings = call.settings(&files, &source.options(), &source.reading)?;
        let paths = Vec::from_iter(files.iter().map(AsRef::as_ref));
        let work =
            |nth: usize, report: &mut Report| shortened(&settings[nth], report, &|report| settings[nth].load(report));
        let mut is_ok = true;
        for (outcome, own) in super::many::for_all(&paths, usize::MAX, call.report.is_json(), work) {
            call.report.append(own);
            is_ok &= call.report.absorb(outcome);
        }
        return if is_ok { Ok(()) } else { Err(Failure::reported()) };
    }
    let workspace = call.workspace(source.options(), Access::Read)?;
    let text = workspace.script(call.report)?.file.text;
    shortened(&workspace.setting, call.report, &|report| workspace.setting.compile(text.clone(), report))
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
        crate::describe::summary::headline(&compiled.model)
    ));
    if is_strict && warnings > 0 { Err(Failure::reported()) } else { Ok(()) }
}
