//! `vxs build`: every artifact of some scripts.

use std::path::{Path, PathBuf};

use clap::Args;
use vxs_backend_render::{Backend, Style};
use vxs_ir::Code;
use vxs_ir::interchange::rig_json::RigFile;

use super::export::MeshFlags;
use super::render::{Request, Summary};
use super::{COMPILER, Call, Spec, many, pack};
use crate::command::flags::{Drawing, Source};
use crate::pipeline::artifacts;
use crate::pipeline::layout::Layout;
use crate::pipeline::loader::Setting;
use crate::pipeline::outputs::{Outputs, Replaces};
use crate::pipeline::renderer::LazyRenderer;
use crate::pipeline::{depfile, former};
use crate::system::files::shown;
use crate::system::process;
use crate::system::report::{Done, Failure, Report};
use crate::system::watch::Watcher;

/// Each build holds its pictures in memory.
const MOST_AT_ONCE: usize = 8;

#[derive(Args)]
struct Flags {
    #[command(flatten)]
    source: Source<true>,
    /// The folder to write to; with several scripts, each gets DIR/STEM/ [default: out/STEM/, or the project's `out`]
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
    #[command(flatten)]
    mesh: MeshFlags,
}

pub(super) const SPEC: Spec = Spec {
    name: "build",
    about: "Export a whole project; or write a script's part GLBs, pictures and rig.json",
    tools: COMPILER,
    describe: |_, command| {
        let command = super::flags::for_project_too(Flags::augment_args(command));
        let mesh_flags = MeshFlags::default().given().map(|(name, _)| name);
        let is_export_s = move |arg: &clap::Arg| arg.get_long().is_some_and(|name| mesh_flags.contains(&name));
        command.mut_args(|arg| if is_export_s(&arg) { arg.hide(true) } else { arg }).after_help(
                "With no file, it exports each model of the project that has changed, and writes an index and a contact sheet.\n\
                 It then takes `export`'s flags too, such as --for, which beat those of vxs.toml. See `vxs docs packs`.\n\
                 It goes on past a script that fails, and leaves a file untouched if its bytes would be the same.\n\n\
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
    let Flags { source, out, drawing, watch, depfile, mesh } = call.flags()?;
    let options = source.options();
    let of_scripts = [
        ("set", !options.settings.is_empty()),
        ("variant", options.variant.is_some()),
        ("severed", options.severed.is_some()),
        ("style", drawing.style.is_some()),
    ];
    let (others, use_of) = match source.files() {
        [] => (&of_scripts[..], "a script that is named"),
        _ => (&mesh.given()[..], "`export`, or for a project's build"),
    };
    if let Some((flag, _)) = others.iter().find(|(_, is_given)| *is_given) {
        return Err(Failure::usage(vec![
            Code::Usage.error(format!("--{flag} is for {use_of}")).with_hint("leave it out"),
        ]));
    }
    if source.files().is_empty() {
        return pack::build(
            &pack::Order { out, mesh, depfile, root: call.root()?, reading: source.reading.options() },
            watch,
            call.report,
        );
    }
    let mut targets = targets(call.settings_of(&source)?, out, drawing.style)?;
    let backend = drawing.renderer.unwrap_or(Backend::Auto);
    if backend != Backend::Cpu {
        process::expect_waits_for_device();
    }
    let renderer = LazyRenderer::new(backend, call.report);
    let mut wanted = Vec::from_iter(0..targets.len());
    let mut watcher = watch.then(Watcher::new);
    loop {
        let outcome = build_all(&mut targets, &wanted, depfile.as_deref(), &renderer, call.report);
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
fn build_all(
    targets: &mut [Target],
    wanted: &[usize],
    depfile: Option<&Path>,
    renderer: &LazyRenderer,
    report: &mut Report,
) -> Done {
    wanted.iter().for_each(|&index| targets[index].setting = targets[index].setting.renewed());
    let scripts: Vec<_> = wanted.iter().map(|&index| targets[index].setting.script.as_path()).collect();
    let finished =
        many::for_all(&scripts, MOST_AT_ONCE, report.is_json(), |nth, own| build(&targets[wanted[nth]], renderer, own));
    let (summaries, mut outputs) = many::gather(finished, report)?;
    let built = || wanted.iter().zip(&summaries).filter_map(|(&index, summary)| Some((index, summary.as_ref()?)));
    built().for_each(|(index, summary)| targets[index].made.clone_from(&summary.files));
    let protected = many::read_by(targets.iter().map(|target| &target.setting));
    let rules = targets.iter().map(|target| (&target.made[..], target.setting.inputs.list()));
    depfile::add(depfile, rules, &protected, &mut outputs)?;
    let removed = outputs.commit(&protected, report)?;

    let mut models = Vec::new();
    for (index, summary) in built() {
        let script = shown(&targets[index].setting.script);
        if targets.len() > 1 {
            report.say(format!("{script}:"));
        }
        summary.say(report);
        let mut model = serde_json::json!(summary);
        model["script"] = script.into();
        models.push(model);
    }
    removed.say(report);
    report.set("models", models);
    if summaries.iter().all(Option::is_some) { Ok(()) } else { Err(Failure::reported()) }
}

fn build(
    Target { setting, folder, style, .. }: &Target,
    renderer: &LazyRenderer,
    report: &mut Report,
) -> Done<(Summary, Outputs)> {
    let compiled = renderer.start_beside(|| setting.load(report))?;
    let model = &compiled.model;
    let layout = Layout::new(model.program().is_rig(), folder.clone());
    let request = Request::in_style(*style);
    let pictured = request.pictured(model)?;
    let jobs = request.jobs(&pictured, &layout)?;
    let protected = setting.protected();
    let mut outputs = Outputs::default();
    jobs.iter().try_for_each(|job| job.claim(Replaces::OurOwn, &protected, &mut outputs))?;
    if model.program().is_rig() || model.rig().has_game_data() {
        outputs.add(
            &layout.rig(),
            RigFile::from_rig(model.rig()).to_json().as_bytes(),
            Replaces::OurOwn,
            &protected,
        )?;
    }
    former::retire_built(model, &setting.script, folder, &mut outputs);
    let made = artifacts::make(model, (&pictured, None), &jobs, layout.vertex_colors, renderer, &outputs)?;
    Ok((Summary::new(&compiled, &jobs, made, outputs.names()), outputs))
}
