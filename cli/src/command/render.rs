//! `render`: meshes and pictures in a workspace, and pictures alone for `vxs`.

use std::path::PathBuf;

use clap::Command;
use serde::Serialize;
use vxs_backend_render::{Backend, View};
use vxs_ir::{Choice, Diagnostic, Model};

use super::{Call, EVERY_TOOL, Spec, choose_animation};
use crate::artifacts::{self, Job, Layout, LazyRenderer, Made, Product, Protected};
use crate::files::shown;
use crate::report::{Done, Failure, Report, counted};
use crate::workspace::derived::Update;
use crate::workspace::live::{self, Frame};
use crate::workspace::{Access, Workspace};
use crate::{Tool, args};

pub(super) const SPEC: Spec =
    Spec {
        name: "render", about: "Write meshes and 512×512 pictures. Look at them", tools: EVERY_TOOL, describe, run
    };

/// What `render`'s flags ask for.
#[derive(Default)]
pub(super) struct Request {
    view: Option<View>,
    out: Option<PathBuf>,
    component: Option<String>,
    time: Option<f64>,
    animation: Option<String>,
}

/// What was made of one model.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Summary {
    voxel_count: u64,
    triangle_count: usize,
    renderer: String,
    pub(super) files: Vec<String>,
    #[serde(skip)]
    headline: String,
}

pub(super) fn renderer_arg() -> clap::Arg {
    args::choice_option::<Backend>(
        "renderer",
        "RENDERER",
        "Draw with wgpu (gpu), without it (cpu), or with it if there is an adapter [default: auto]",
    )
}

fn describe(tool: Tool, command: Command) -> Command {
    let view =
        "iso is from +x, +y, +z; front from +z; side from +x; top from above, with +z at the bottom [default: iso]";
    let command = command
        .args(args::script_args(tool, false))
        .arg(args::choice_option::<View>("view", "VIEW", view))
        .arg(args::path_option("out", "PNG", "Where to write the picture of that view"));
    let posing = || [args::option("component", "PART", "Only this part, unposed")].into_iter().chain(args::time_args());
    match tool {
        Tool::Static => command.after_help("Example:\n  voxel render --view front --out front.png"),
        Tool::Rig => command.args(posing()).after_help(
            "With no flags it writes every part's mesh and preview, and the rest pose in all four views.\n\n\
             Examples:\n  voxel-anim render\n  voxel-anim render --time 250 --animation walk --view side",
        ),
        Tool::Compiler => command.args(posing()).about("Write 512×512 pictures, and nothing else").after_help(
            "With --out it writes that one picture. Otherwise they go where `vxs build` puts them, in out/STEM/.\n\n\
             Example:\n  vxs render tank.vxs --time 1000 --animation sweep --out pose.png",
        ),
    }
    .arg(renderer_arg())
}

fn run(call: &mut Call) -> Done {
    let request = Request {
        view: call.value("view"),
        out: call.value("out"),
        component: call.value("component"),
        time: call.value("time"),
        animation: call.value("animation"),
    };
    if request.time.is_some() && request.component.is_some() {
        let error = Diagnostic::error("usage", "--time poses the whole model, so it cannot go with --component");
        return Err(error.with_hint("leave out one of the two").into());
    }
    let summary = match call.tool {
        Tool::Compiler => render_file(call, &request)?,
        _ => render_workspace(call, &request)?,
    };
    summary.say(call.report);
    if request.animation.is_some() && request.time.is_none() {
        call.report.say("this is the rest pose: add --time MS to see the animation");
    }
    call.report.set("voxelCount", summary.voxel_count);
    call.report.set("triangleCount", summary.triangle_count);
    call.report.set("renderer", summary.renderer);
    call.report.set("files", summary.files);
    Ok(())
}

fn render_file(call: &mut Call, request: &Request) -> Done<Summary> {
    let (compiled, setting, _) = call.compile()?;
    let model = &compiled.model;
    let layout = Layout::new(model.program().is_rig(), Layout::default_folder(&setting.script));
    let mut jobs = request.jobs(model, &layout)?;
    jobs.retain(|job| {
        !matches!(job.product, Product::Mesh(_)) && request.out.as_ref().is_none_or(|out| *out == job.path)
    });
    let protected = Protected::new([setting.script.as_path()]);
    jobs.iter().try_for_each(|job| protected.check(&job.path))?;
    let renderer = LazyRenderer::new(call.value("renderer").unwrap_or(Backend::Auto));
    Ok(Summary::new(model, &jobs, artifacts::make(model, &jobs, layout.vertex_colors, &renderer)?))
}

fn render_workspace(call: &mut Call, request: &Request) -> Done<Summary> {
    let workspace = call.workspace(Access::Write)?;
    let script = workspace.script(call.report)?;
    let compiled = workspace.setting.compile(script.file.text.clone(), call.report)?;
    let (model, layout) = (&compiled.model, &workspace.config.layout);
    workspace.check_kind(model.program())?;
    let jobs = request.jobs(model, layout)?;
    let logs = model.rig().parts.iter().map(|part| layout.actions(&part.name));
    let protected = workspace.protected(&logs.chain(workspace.is_rig().then(|| layout.rig())).collect::<Vec<_>>());
    jobs.iter().try_for_each(|job| protected.check(&job.path))?;

    let update = Update::everything(&workspace, model.program())
        .map_err(|error| Failure::in_sources(&compiled.sources, vec![error]))?;
    let renderer = LazyRenderer::new(call.value("renderer").unwrap_or(workspace.config.renderer));
    let made = artifacts::make(model, &jobs, layout.vertex_colors, &renderer)?;
    script.save_if_new()?;
    update.commit()?;
    send_frames(workspace, model, &jobs);
    Ok(Summary::new(model, &jobs, made))
}

/// Gives up the workspace first, so that a slow listener holds up no other call.
fn send_frames(workspace: Workspace, model: &Model, jobs: &[Job]) {
    let config = workspace.config.clone();
    drop(workspace);
    let frames = jobs.iter().filter_map(|job| match job.product {
        Product::Preview(index, _) => Some(Frame {
            index,
            operation_count: model.program().operations(index).len(),
            picture: job.path.clone(),
            mesh: config.layout.mesh(&model.rig().parts[index].name),
        }),
        _ => None,
    });
    let frames: Vec<_> = frames.collect();
    if let Some(listener) = config.live.filter(|_| !frames.is_empty()) {
        live::send(listener, frames);
    }
}

impl Request {
    /// The files that the contract's `render` writes for these flags.
    pub(super) fn jobs(&self, model: &Model, layout: &Layout) -> Result<Vec<Job>, Diagnostic> {
        let (rig, view) = (model.rig(), self.view.unwrap_or(View::Iso));
        let part_jobs = |part: usize, view, out: Option<&PathBuf>| {
            let name = &rig.parts[part].name;
            let preview = Job {
                product: Product::Preview(part, view),
                path: out.cloned().unwrap_or_else(|| layout.preview(name)),
            };
            [Job { product: Product::Mesh(part), path: layout.mesh(name) }, preview]
        };
        if let Some(time) = self.time {
            let pose = rig.pose_at(choose_animation(rig, self.animation.as_deref())?, time);
            return Ok(vec![Job {
                product: Product::Scene(pose, view),
                path: self.out.clone().unwrap_or_else(|| layout.scene("pose")),
            }]);
        }
        if let Some(name) = &self.component {
            let names = || rig.parts.iter().map(|part| part.name.as_str());
            let part = rig.part(name).ok_or_else(|| {
                let error = Diagnostic::error("undefined-part", format!("there is no part called `{name}`"));
                error.with_hint("`inspect` lists the parts").suggesting(name, names())
            })?;
            return Ok(part_jobs(part, view, self.out.as_ref()).into());
        }
        if !model.program().is_rig() {
            return Ok(part_jobs(0, view, self.out.as_ref()).into());
        }
        let scene = |view, path| Job { product: Product::Scene(rig.rest_pose(), view), path };
        let mut jobs: Vec<_> = (0..rig.parts.len()).flat_map(|part| part_jobs(part, View::Iso, None)).collect();
        jobs.extend(View::ALL.iter().map(|&view| scene(view, layout.scene(view.word()))));
        jobs.retain(|job| Some(&job.path) != self.out.as_ref());
        jobs.extend(self.out.clone().map(|out| scene(view, out)));
        Ok(jobs)
    }
}

impl Summary {
    pub(super) fn new(model: &Model, jobs: &[Job], made: Made) -> Self {
        let triangle_count = made.meshes.iter().map(|mesh| mesh.triangle_count()).sum();
        let headline = format!("{}, {}", super::inspect::headline(model), counted(triangle_count, "triangle"));
        let files = jobs.iter().map(|job| shown(&job.path)).collect();
        Self { voxel_count: model.count(), triangle_count, renderer: made.renderer, files, headline }
    }

    /// Says the figures, and names the files: folder by folder where there are many.
    pub(super) fn say(&self, report: &mut Report) {
        const MOST_NAMED: usize = 5;
        report.say(&self.headline);
        let mut folders: Vec<(&str, Vec<&str>)> = Vec::new();
        for file in &self.files {
            let folder = &file[..file.rfind(std::path::is_separator).map_or(0, |at| at + 1)];
            match folders.iter_mut().find(|(known, _)| *known == folder) {
                Some((_, files)) => files.push(file),
                None => folders.push((folder, vec![file])),
            }
        }
        for (folder, files) in folders {
            let is_many = files.len() > MOST_NAMED && !folder.is_empty();
            report.say(format!(
                "wrote {}",
                if is_many { format!("{} in {folder}", counted(files.len(), "file")) } else { files.join(" ") }
            ));
        }
    }
}
