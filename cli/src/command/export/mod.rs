//! `export`: the whole model as one file, in the format that its ending names.

mod flags;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use vxs_backend_mesh::export;
use vxs_ir::interchange::voxels;
use vxs_ir::{Choice, Diagnostic, Model, lint};

use super::{Call, EVERY_TOOL, Spec, choose_animation};
use crate::files::{Staged, shown};
use crate::process;
use crate::report::{Done, Failure, counted};

pub(super) const SPEC: Spec = Spec {
    name: "export",
    about: "Write the whole model as one file: .glb or .gltf with its clips; .obj, .ply or .stl; or .vox and other voxel formats",
    tools: EVERY_TOOL,
    describe: flags::describe,
    run,
};

enum Target {
    Mesh(export::Format, export::Options),
    Voxels(voxels::Format),
}

/// The pose flags.
struct Posing {
    time: Option<f64>,
    animation: Option<String>,
    baking: Option<vxs_ir::bake::Baking>,
}

#[derive(Default)]
struct Made {
    files: Vec<(String, Vec<u8>)>,
    warnings: Vec<Diagnostic>,
    triangle_counts: Vec<usize>,
}

fn run(call: &mut Call) -> Done {
    let out = call.value::<PathBuf>("out").unwrap_or_default();
    let posing = Posing { time: call.value("time"), animation: call.value("animation"), baking: call.baking() };
    let target = Target::of(&out, call, &posing).map_err(|error| Failure::usage(vec![error]))?;
    let (compiled, setting, workspace) = call.compile()?;
    let (stem, model) = (out.file_stem().unwrap_or_default().to_string_lossy(), &compiled.model);
    let (made, findings) =
        process::in_parallel(|| rayon::join(|| target.make(model, &posing, &stem), || lint::run(model)));
    let made = made.map_err(|error| Failure::in_sources(&compiled.sources, vec![error]))?;

    let protected = workspace
        .map_or_else(|| setting.protected(), |workspace| workspace.protected(&[workspace.config.layout.rig()]));
    let beside = made.files.iter().skip(1).map(|(name, _)| out.with_file_name(name));
    let paths: Vec<_> = [out.clone()].into_iter().chain(beside).collect();
    paths.iter().try_for_each(|path| protected.check(path))?;
    // Nothing is replaced until everything is written.
    let staged = paths.iter().zip(&made.files).map(|(path, (_, bytes))| Staged::with_bytes(path, bytes));
    staged.collect::<Result<Vec<_>, _>>()?.into_iter().rev().try_for_each(Staged::commit)?;

    let triangles: Vec<_> = made.triangle_counts.iter().map(|&count| counted(count, "triangle")).collect();
    let (files, report) = (paths.iter().map(|path| shown(path)).collect::<Vec<_>>(), &mut *call.report);
    let separator = if triangles.is_empty() { "" } else { ", " };
    report.say(format!("{}{separator}{}", super::inspect::headline(model), triangles.join(", then ")));
    report.add(&compiled.sources, &made.warnings);
    report.add_briefly(&compiled.sources, &findings.into_iter().map(|finding| finding.diagnostic).collect::<Vec<_>>());
    report.say(format!("wrote {}", files.join(" ")));
    report.set("format", ending(&out));
    report.set("voxelCount", model.count());
    made.triangle_counts.first().into_iter().for_each(|count| report.set("triangleCount", count));
    report.set("files", files);
    Ok(())
}

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl Target {
    fn of(out: &Path, call: &Call, posing: &Posing) -> Result<Self, Diagnostic> {
        let ending = ending(out);
        if let Some(format) = export::Format::from_word(&ending) {
            let mut options = flags::read_options(call);
            options.joint_values = (posing.is_asked() && posing.baking.is_none()).then(Vec::new);
            return options.check(format).map(|()| Self::Mesh(format, options));
        }
        let target = voxels::Format::from_word(&ending).map(Self::Voxels).ok_or_else(|| {
            let known = [export::Format::WORDS, voxels::Format::WORDS].concat().join(", .");
            Diagnostic::error(
                "unknown-format",
                format!("the ending of {} names no format; the known ones are .{known}", shown(out)),
            )
            .with_hint("game engines take .glb; `render` writes pictures")
        })?;
        match flags::FOR_MESHES.iter().find(|flag| call.matches.value_source(flag) == Some(ValueSource::CommandLine)) {
            Some(flag) => Err(Diagnostic::error("usage", format!("--{flag} is for meshes, and .{ending} has none"))
                .with_hint("leave it out, or export to .glb")),
            None => Ok(target),
        }
    }

    fn make(&self, model: &Model, posing: &Posing, stem: &str) -> Result<Made, Diagnostic> {
        match self {
            Self::Mesh(format, options) => {
                let (baked, mut options) = (posing.baked(model, format.has_rig())?, options.clone());
                let model = &*baked.as_ref().map_or_else(|| model.unfolded(), Cow::Borrowed);
                if let Some(values) = &mut options.joint_values {
                    *values = model.rig().values_at(
                        choose_animation(model.rig(), posing.animation.as_deref())?,
                        posing.time.unwrap_or(0.0),
                    );
                }
                let export::Export { files, warnings, triangle_counts, .. } =
                    export::export(model, *format, stem, &options)?;
                Ok(Made { files, warnings, triangle_counts })
            }
            Self::Voxels(format) => {
                // Voxels cannot be posed in any other way than by baking them.
                let needs_baking = posing.time.is_some() || posing.animation.is_some() && !format.has_joints();
                let posing = Posing {
                    baking: posing.baking.clone().or(needs_baking.then(Default::default)),
                    animation: posing.animation.clone(),
                    ..*posing
                };
                let chosen = match (posing.baked(model, format.has_frames())?, &posing.animation) {
                    (Some(baked), _) => Cow::Owned(baked),
                    (None, Some(name)) => Cow::Owned(model.with_only(choose_animation(model.rig(), Some(name))?)),
                    (None, None) => Cow::Borrowed(model),
                };
                let voxels::Written { files, warnings, .. } = voxels::write(&chosen, *format, stem)?;
                Ok(Made { files, warnings, ..Made::default() })
            }
        }
    }
}

impl Posing {
    fn is_asked(&self) -> bool {
        self.time.is_some() || self.animation.is_some()
    }

    /// The model with its poses as voxels, if that is asked for.
    fn baked(&self, model: &Model, has_frames: bool) -> Result<Option<Model>, Diagnostic> {
        let Some(mut baking) = self.baking.clone() else { return Ok(None) };
        let chosen = self.is_asked().then(|| choose_animation(model.rig(), self.animation.as_deref())).transpose()?;
        let name = chosen.map(|animation| animation.name.clone());
        baking.moment = name.clone().map(|name| (name, self.time.unwrap_or(0.0)));
        baking.animations =
            if self.time.is_some() || !has_frames { Some(Vec::new()) } else { name.map(|name| vec![name]) };
        model.baked(&baking).map(Some)
    }
}
