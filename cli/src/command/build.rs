//! `vxs build`: every artifact of some scripts.

use std::path::{Path, PathBuf};

use crate::command::flags::{Drawing, Source};
use clap::Args;
use vxs_backend_render::{Backend, Style};
use vxs_ir::Diagnostic;
use vxs_ir::interchange::rig_json::RigFile;

use super::render::{Request, Summary};
use super::{COMPILER, Call, Spec, many};
use crate::pipeline::artifacts::{self, Layout};
use crate::pipeline::depfile::Depfile;
use crate::pipeline::loader::Setting;
use crate::pipeline::renderer::LazyRenderer;
use crate::system::files::{self, shown};
use crate::system::process;
use crate::system::report::{Done, Failure, Report};
use crate::system::watch::Watcher;

/// Each build holds its pictures in memory.
const MOST_AT_ONCE: usize = 8;

#[derive(Args)]
struct Flags {
    #[command(flatten)]
    source: Source<true>,
    /// The folder to write to; with several scripts, each gets DIR/STEM/ [default: out/STEM/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    drawing: Drawing,
    /// Build again whenever a script, or anything that it reads, changes
    #[arg(long)]
    watch: bool,
    /// Write what each artifact depends on, for Make or Ninja
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
}

pub(super) const SPEC: Spec = Spec {
    name: "build",
    about: "Write each part's GLB and preview; for a rig, also four scene pictures and rig.json",
    tools: COMPILER,
    describe: |_, command| {
        Flags::augment_args(command).after_help(
                "It goes on past a script that fails, and leaves a file untouched if its bytes would be the same.\n\n\
                 Examples:\n  vxs build tank.vxs --set wheels=6\n  vxs build models/*.vxs --out assets --depfile assets.d",
            )
    },
    run,
};

/// A script, where it is built, and the files that its last build made.
struct Target {
    setting: Setting,
    folder: PathBuf,
    style: Option<Style>,
    made: Vec<String>,
}

fn run(call: &mut Call) -> Done {
    let Flags { source, out, drawing, watch, depfile } = call.flags()?;
    let mut targets = targets(call.settings_of(&source)?, out, drawing.style)?;
    depfile.iter().try_for_each(|path| check_depfile(path, &targets))?;
    let backend = drawing.renderer.unwrap_or(Backend::Auto);
    if backend != Backend::Cpu {
        process::expect_waits_for_device();
    }
    let renderer = LazyRenderer::new(backend, call.report);
    let (mut wanted, mut watcher) = (Vec::from_iter(0..targets.len()), watch.then(Watcher::new));
    loop {
        let outcome = build_all(&mut targets, &wanted, &renderer, call.report);
        let outcome = outcome.and(depfile.as_ref().map_or(Ok(()), |path| write_depfile(path, &targets)));
        let Some(watcher) = &mut watcher else { return outcome };
        call.report.say("watching for changes");
        call.report.flush(outcome);
        wanted = watcher.wait(&targets.iter().map(|target| &target.setting.inputs).collect::<Vec<_>>());
    }
}

fn targets(settings: Vec<Setting>, out: Option<PathBuf>, style: Option<Style>) -> Done<Vec<Target>> {
    let count = settings.len();
    let placed = many::with_places(settings, |script| match (&out, Layout::default_folder(script)) {
        (Some(out), _) if count == 1 => out.clone(),
        (Some(out), default) => out.join(default.file_name().unwrap_or_default()),
        (None, default) => default,
    })?;
    Ok(placed.into_iter().map(|(setting, folder)| Target { setting, folder, style, made: Vec::new() }).collect())
}

/// Builds the targets at some indices, a few at a time, and reports them in order.
fn build_all(targets: &mut [Target], wanted: &[usize], renderer: &LazyRenderer, report: &mut Report) -> Done {
    wanted.iter().for_each(|&index| targets[index].setting = targets[index].setting.renewed());
    let scripts: Vec<_> = wanted.iter().map(|&index| targets[index].setting.script.as_path()).collect();
    let finished =
        many::for_all(&scripts, MOST_AT_ONCE, report.is_json(), |nth, own| build(&targets[wanted[nth]], renderer, own));
    let (mut models, mut is_ok, is_many) = (Vec::new(), true, targets.len() > 1);
    for (&index, (built, own)) in wanted.iter().zip(finished) {
        let target = &mut targets[index];
        report.append(own);
        let said = built.map(|summary| {
            if is_many {
                report.say(format!("{}:", shown(&target.setting.script)));
            }
            summary.say(report);
            let mut model = serde_json::json!(summary);
            model["script"] = shown(&target.setting.script).into();
            models.push(model);
            target.made = summary.files;
        });
        is_ok &= report.absorb(said);
    }
    report.set("models", models);
    if is_ok { Ok(()) } else { Err(Failure::reported()) }
}

fn build(
    Target { setting, folder, style, .. }: &Target,
    renderer: &LazyRenderer,
    report: &mut Report,
) -> Done<Summary> {
    let compiled = renderer.start_beside(|| setting.load(report))?;
    let model = &compiled.model;
    let layout = Layout::new(model.program().is_rig(), folder.clone());
    let jobs = Request::in_style(*style).jobs(model, &layout)?;
    let rig = (model.program().is_rig() || model.rig().has_game_data()).then(|| layout.rig());
    let protected = setting.protected();
    jobs.iter().map(|job| &job.path).chain(&rig).try_for_each(|path| protected.check(path))?;

    let mut summary =
        Summary::new(&compiled, &jobs, artifacts::make(model, (model, None), &jobs, layout.vertex_colors, renderer)?);
    if let Some(rig) = rig {
        files::write(&rig, RigFile::from_rig(model.rig()).to_json().as_bytes())?;
        summary.files.push(shown(&rig));
    }
    Ok(summary)
}

fn check_depfile(path: &Path, targets: &[Target]) -> Result<(), Diagnostic> {
    targets.iter().try_for_each(|target| target.setting.protected().check(path))
}

fn write_depfile(path: &Path, targets: &[Target]) -> Done {
    check_depfile(path, targets)?;
    let rules = targets.iter().map(|target| (&target.made[..], target.setting.inputs.list()));
    Ok(Depfile::new(path, rules)?.write()?)
}
