//! `render`: meshes and pictures in a workspace, and pictures alone for `vxs`.

mod advice;
mod flags;
mod looks;
mod plan;
mod request;

use serde::Serialize;
use vxs_backend_render::Backend;
use vxs_ir::{Code, Diagnostic, Model};
use vxs_lang::Sources;

use self::flags::{Flags, describe};
pub(super) use self::request::Request;
use super::{COMPILER, Call, RECORDERS, Spec};
use crate::pipeline::artifacts::{self, Job, Made, Product};
use crate::pipeline::layout::Layout;
use crate::pipeline::loader::{Compiled, Setting};
use crate::pipeline::outputs::{Outputs, Removed, Replaces, check_ending};
use crate::pipeline::protected::Protected;
use crate::pipeline::renderer::LazyRenderer;
use crate::pipeline::{depfile, former};
use crate::system::report::{Done, Failure, Report, counted};
use crate::system::tool::Tool;
use crate::workspace::derived::Update;
use crate::workspace::live::{self, Frame};
use crate::workspace::{Access, Workspace};

pub(super) const SPEC: Spec = Spec {
    name: "render",
    about: "Write meshes and pictures: look at them. Also sheets, filmstrips and GIFs",
    tools: RECORDERS,
    describe,
    run,
};

pub(super) const COMPILER_SPEC: Spec = Spec { about: "Write pictures, and nothing else", tools: COMPILER, ..SPEC };

/// What was made of one model.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Summary {
    voxel_count: u64,
    triangle_count: usize,
    renderer: String,
    pub(super) files: Vec<String>,
    /// Of a GIF or APNG.
    #[serde(skip)]
    frame_count: Option<usize>,
    #[serde(skip)]
    headline: String,
    #[serde(skip)]
    warnings: Vec<Diagnostic>,
    #[serde(skip)]
    sources: Sources,
}

fn run(call: &mut Call) -> Done {
    let flags: Flags = call.flags()?;
    let request = Request::read(&flags)?;
    let (summary, removed) = match call.tool {
        Tool::Compiler => render_file(call, &flags, &request)?,
        _ => render_workspace(call, &flags, &request)?,
    };
    summary.say(call.report);
    removed.say(call.report);
    if let Some(frames) = summary.frame_count.filter(|&frames| request.frames.is_some_and(|asked| asked > frames)) {
        let message = format!("a GIF shows at most 50 frames a second, so this one has {}", counted(frames, "frame"));
        call.report.add_unplaced(Code::LostInExport.warning(message).with_hint("an .apng can show more"));
    }
    if request.animation.is_some() && request.time.is_none() && request.form == request::Form::Still {
        call.report.say(advice::REST_POSE);
    }
    call.report.set("voxelCount", summary.voxel_count);
    call.report.set("triangleCount", summary.triangle_count);
    call.report.set("renderer", summary.renderer);
    call.report.set("files", summary.files);
    Ok(())
}

fn render_file(call: &mut Call, flags: &Flags, request: &Request) -> Done<(Summary, Removed)> {
    let (compiled, setting, _) = call.compile(&flags.source)?;
    let model = &compiled.model;
    let layout = Layout::new(model.program().is_rig(), Layout::default_folder(&setting.script));
    let pictured = request.pictured(model)?;
    request.advise(model, call.report);
    let mut jobs = request.jobs(&pictured, &layout)?;
    jobs.retain(|job| {
        !matches!(job.product, Product::Mesh(_)) && request.out.as_ref().is_none_or(|out| *out == job.path)
    });
    let protected = setting.protected();
    let (mut outputs, files) = claim(flags, &jobs, Replaces::OurOwn, &setting, &protected)?;
    if request.out.is_none() && model.program().is_rig() {
        former::retire_previews(model, &layout, &mut outputs);
    }
    let renderer = LazyRenderer::new(flags.drawing.renderer.unwrap_or(Backend::Auto), call.report);
    let shown = (&*pictured, request.animation.as_deref());
    let made = artifacts::make(model, shown, &jobs, layout.vertex_colors, &renderer, &outputs)?;
    Ok((Summary::new(&compiled, &jobs, made, files), outputs.commit(&protected, call.report)?))
}

/// Claims the jobs' files, whose names it also returns, and the depfile. `usual` is for all but `--out`.
fn claim(
    flags: &Flags,
    jobs: &[Job],
    usual: Replaces,
    setting: &Setting,
    protected: &Protected,
) -> Done<(Outputs, Vec<String>)> {
    let mut outputs = Outputs::default();
    for job in jobs {
        let is_named = flags.out.as_ref() == Some(&job.path) && !matches!(job.product, Product::Mesh(_));
        job.claim(if is_named { Replaces::Anything } else { usual }, protected, &mut outputs)?;
        if is_named {
            check_picture_name(job).map_err(|error| Failure::usage(vec![error]))?;
        }
    }
    let files = outputs.names();
    depfile::add(flags.depfile.as_deref(), [(&files[..], setting.inputs.list())], protected, &mut outputs)?;
    Ok((outputs, files))
}

fn check_picture_name(job: &Job) -> Result<(), Diagnostic> {
    match job.product {
        Product::Movie { .. } => check_ending(&job.path, "a moving picture", &["gif", "apng", "png"]),
        _ => check_ending(&job.path, "a picture", &["png", "jpg", "jpeg"]).map_err(|error| {
            error.with_hint("end its name in .png or .jpg, or in .gif or .apng to play it; `export` writes models")
        }),
    }
}

fn render_workspace(call: &mut Call, flags: &Flags, request: &Request) -> Done<(Summary, Removed)> {
    let workspace = call.workspace(flags.source.options(), Access::Write)?;
    let script = workspace.script(call.report)?;
    let compiled = workspace.setting.compile(script.file.text.clone(), call.report)?;
    let model = &compiled.model;
    let layout = &workspace.config.layout;
    workspace.check_kind(model.program())?;
    let pictured = request.pictured(model)?;
    request.advise(model, call.report);
    let jobs = request.jobs(&pictured, layout)?;
    let protected = workspace.protected_with_derived(model.rig());
    let (outputs, files) = claim(flags, &jobs, Replaces::WithBackup, &workspace.setting, &protected)?;

    // A severed piece is not the workspace's model, so the derived files stay as they are.
    let update =
        (!request.is_severed).then(|| Update::everything_possible(&workspace, &script, model.program(), call.report));
    let update = update.transpose().map_err(|error| Failure::in_sources(&compiled.sources, vec![error]))?;
    let renderer = LazyRenderer::new(flags.drawing.renderer.unwrap_or(workspace.config.renderer), call.report);
    let shown = (&*pictured, request.animation.as_deref());
    let made = artifacts::make(model, shown, &jobs, layout.vertex_colors, &renderer, &outputs)?;
    let prepared = outputs.prepare(&protected)?;
    script.save()?;
    update.map_or(Ok(()), |update| update.commit(script.hash_with(""), call.report))?;
    let removed = prepared.commit(call.report)?;
    send_frames(workspace, model, &jobs);
    Ok((Summary::new(&compiled, &jobs, made, files), removed))
}

/// Sends the live frames. It unlocks the workspace first, so that a slow listener holds up no other call.
fn send_frames(workspace: Workspace, model: &Model, jobs: &[Job]) {
    let config = workspace.config.clone();
    drop(workspace);
    let frames = jobs.iter().filter_map(|job| match job.product {
        Product::Preview(index, _) => Some(Frame {
            index: index.index(),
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

impl Summary {
    pub(super) fn new(
        Compiled { model, sources, .. }: &Compiled,
        jobs: &[Job],
        made: Made,
        files: Vec<String>,
    ) -> Self {
        let triangle_count = made.meshes.iter().map(|mesh| mesh.triangle_count()).sum();
        let headline =
            format!("{}, {}", crate::describe::summary::headline(model), counted(triangle_count, "triangle"));
        let warnings = made.findings.into_iter().map(|finding| finding.diagnostic).collect();
        Self {
            voxel_count: model.count(),
            triangle_count,
            renderer: made.renderer,
            files,
            frame_count: jobs
                .iter()
                .find_map(|job| if let Product::Movie { count, .. } = job.product { Some(count) } else { None }),
            headline,
            warnings,
            sources: sources.clone(),
        }
    }

    /// Reports the counts and the files written. Many files are summarised by folder.
    pub(super) fn say(&self, report: &mut Report) {
        const MOST_NAMED: usize = 5;
        report.say(&self.headline);
        report.add_briefly(&self.sources, &self.warnings);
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
