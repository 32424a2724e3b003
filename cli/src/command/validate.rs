//! `validate`: recompile the script, and judge its meshes and required animations.

use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;
use vxs_backend_mesh::{Mesh, VertexColors};
use vxs_ir::status::{Judge, Status};
use vxs_ir::{Choice, Code, Diagnostic, Model, PartId, Playback};

use super::{Call, EVERY_TOOL, Spec};
use crate::command::flags::Source;
use crate::pipeline::layout::Layout;
use crate::system::files::{io_error, shown};
use crate::system::process;
use crate::system::report::{Done, Failure, counted};

#[derive(Args)]
struct Flags {
    #[command(flatten)]
    source: Source,
    /// Require the animations in this file, in place of the script's requirements
    #[arg(long, value_name = "RIG.json")]
    require: Option<PathBuf>,
}

pub(super) const SPEC: Spec = Spec {
    name: "validate",
    about: "Count each part's voxels, and check that meshes are current and required animations move",
    tools: EVERY_TOOL,
    describe: |_, command| {
        Flags::augment_args(command).after_help(
            "An animation is ok, missing (absent, or without keys), static (no voxel moves) or mismatch (other loop or\n\
             auto-play flags). It fails unless every required one is ok and, in a workspace, every mesh is current.\n\
             It changes no file.",
        )
    },
    run,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PartVerdict<'a> {
    name: &'a str,
    voxel_count: u64,
    operation_count: usize,
    rendered: bool,
}

#[derive(Serialize)]
struct AnimationVerdict<'a> {
    name: &'a str,
    required: bool,
    status: &'static str,
}

fn run(call: &mut Call) -> Done {
    let flags: Flags = call.flags()?;
    let (compiled, setting, workspace) = call.compile(&flags.source)?;
    let model = &compiled.model;
    let required = requirements(model, flags.require)?;
    let layouts = match &workspace {
        Some(workspace) => workspace.check_kind(model.program()).map(|()| vec![workspace.config.layout.clone()])?,
        None => layouts_near(&setting.script, model),
    };
    let mut problems = Vec::new();

    let meshes = process::in_parallel(|| Mesh::of_parts(model))?;
    let mut parts = Vec::new();
    for (index, part) in PartId::enumerate(&model.rig().parts) {
        let rendered = layouts.iter().any(|layout| layout.has_current_mesh(model, index, &meshes[index]));
        let voxel_count = model.grids()[index].count();
        let operation_count = model.program().operations(index).len();
        let state = if rendered { "mesh is current" } else { "no current mesh" };
        call.report.say(format!(
            "part {}: {}, {}, {state}",
            part.name,
            counted(voxel_count, "voxel"),
            counted(operation_count, "operation")
        ));
        if !rendered && workspace.is_some() {
            let path = layouts[0].mesh(&part.name);
            let fault = if path.exists() { "does not match the script" } else { "is missing" };
            problems.push(
                Code::StaleMesh
                    .error(format!("the mesh of `{}`, {}, {fault}", part.name, shown(&path)))
                    .with_hint("run `render`"),
            );
        }
        parts.push(PartVerdict { name: &part.name, voxel_count, operation_count, rendered });
    }

    let judge = Judge::new(model);
    let mut animations = Vec::new();
    let others =
        model.rig().animations.iter().filter(|animation| required.iter().all(|(name, _)| *name != animation.name));
    for (name, wanted) in
        required.iter().map(|(name, playback)| (name, Some(*playback))).chain(others.map(|other| (&other.name, None)))
    {
        let status = judge.status(name, wanted);
        call.report.say(format!("animation {name}: {status}{}", if wanted.is_some() { " (required)" } else { "" }));
        problems.extend(wanted.and_then(|wanted| unmet(model, name, wanted, status)));
        animations.push(AnimationVerdict { name, required: wanted.is_some(), status: status.word() });
    }

    call.report.set("volume", model.size());
    call.report.set("voxelCount", model.count());
    call.report.set("parts", parts);
    call.report.set("animations", animations);
    if problems.is_empty() { Ok(()) } else { Err(Failure::in_sources(&compiled.sources, problems)) }
}

fn requirements(model: &Model, file: Option<PathBuf>) -> Done<Vec<(String, Playback)>> {
    let Some(path) = file else {
        let stated = model
            .rig()
            .animations
            .iter()
            .filter_map(|animation| Some((animation.name.clone(), animation.requirement.as_ref()?.playback)));
        return Ok(stated.collect());
    };
    let rig = crate::pipeline::classic_files::read_rig(&path)?
        .ok_or_else(|| io_error("read", &path, &std::io::Error::other("it is missing or empty")))?;
    Ok(rig.animations.iter().map(|animation| (animation.name.clone(), animation.playback())).collect())
}

/// Where a script's meshes may be when there is no config to say: under `out/STEM/`, or beside it.
fn layouts_near(script: &Path, model: &Model) -> Vec<Layout> {
    let folders = [Layout::default_folder(script), script.parent().unwrap_or(Path::new("")).into()];
    let layouts = folders.map(|folder| Layout::new(model.program().is_rig(), folder));
    layouts
        .iter()
        .flat_map(|layout| VertexColors::ALL.iter().map(|&vertex_colors| Layout { vertex_colors, ..layout.clone() }))
        .collect()
}

fn unmet(model: &Model, name: &str, wanted: Playback, status: Status) -> Option<Diagnostic> {
    let flags = format!("loop={} auto-play={}", wanted.looping, wanted.auto_play);
    let error = match status {
        Status::Ok => return None,
        Status::Missing => {
            Code::MissingAnimation.error(format!("the required animation `{name}` has no keys"))
                .with_hint(format!("use `define-animation` with {flags}, and then `add-keyframe`"))
        }
        Status::Static => Code::StaticAnimation.error(format!("the required animation `{name}` moves no voxel"),
        )
        .with_hint(
            "key different values, within the period and the joint's range, on a part that has voxels or carries some",
        ),
        Status::Mismatch => {
            Code::MismatchedAnimation.error(format!("the required animation `{name}` has other flags"))
                .with_hint(format!("define it again with {flags}; its keys are kept"))
        }
    };
    Some(match model.rig().animation(name) {
        Some(animation) => error.from_origin(&animation.origin),
        None => error,
    })
}
