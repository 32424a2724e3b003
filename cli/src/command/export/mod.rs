//! `export`: the whole model as one file, in the format that its ending names.

mod flags;

use std::borrow::Cow;
use std::path::Path;

use vxs_backend_mesh::export;
use vxs_ir::bake::Baking;
use vxs_ir::interchange::voxels;
use vxs_ir::{Choice, Code, Diagnostic, Model, lint};

use self::flags::{Flags, MeshFlags};
use super::{Call, EVERY_TOOL, Spec, choose_animation};
use crate::pipeline::depfile::Depfile;
use crate::system::files::{Staged, shown};
use crate::system::process;
use crate::system::report::{Done, Failure, counted};
use crate::viewer;

pub(super) const SPEC: Spec = Spec {
    name: "export",
    about: "Write the model as one file: .glb with its clips, .obj, .stl, .vox, .html and more",
    tools: EVERY_TOOL,
    describe: flags::describe,
    run,
};

enum Target {
    Mesh(export::Format, export::Options),
    Voxels(voxels::Format),
    Page,
}

/// The pose flags.
struct PoseFlags {
    time: Option<f64>,
    animation: Option<String>,
    baking: Option<Baking>,
}

#[derive(Default)]
struct Made {
    files: Vec<(String, Vec<u8>)>,
    warnings: Vec<Diagnostic>,
    triangle_counts: Vec<usize>,
    choices: Vec<String>,
}

fn run(call: &mut Call) -> Done {
    let Flags { source, out, depfile, mesh, moment, bake } = call.flags()?;
    let posing = PoseFlags { time: moment.time, animation: moment.animation.clone(), baking: bake.baking() };
    let mut target = Target::of(&out, &mesh, &posing).map_err(|error| Failure::usage(vec![error]))?;
    let (compiled, setting, workspace) = call.compile(&source)?;
    let (stem, model) = (out.file_stem().unwrap_or_default().to_string_lossy(), &compiled.model);
    if let Target::Mesh(_, options) = &mut target {
        let place = mesh.origin_place(model.rig()).map_err(|error| Failure::usage(vec![error]))?;
        if let Some(place) = place {
            (options.origin_point, options.origin_part) = (Some(place.at_rest(model.rig())), place.part);
        }
    }
    let lints = std::sync::LazyLock::new(|| {
        process::in_parallel(|| lint::run(model)).into_iter().map(|finding| finding.diagnostic).collect::<Vec<_>>()
    });
    let make = || match &target {
        Target::Mesh(format, options) => posing.meshes(model, *format, options.clone(), &stem),
        Target::Voxels(format) => posing.voxels(model, *format, &stem),
        Target::Page => Ok(Made::default()),
    };
    let (mut made, _) = process::in_parallel(|| rayon::join(make, || lints.len()));
    if let Target::Page = target {
        let page =
            viewer::standalone(&compiled, &setting.script.file_name().unwrap_or_default().to_string_lossy(), &lints);
        made = page.map(|page| Made { files: vec![(String::new(), page.into_bytes())], ..Made::default() });
    }
    let made = made.map_err(|error| Failure::in_sources(&compiled.sources, vec![error]))?;

    let protected = workspace
        .map_or_else(|| setting.protected(), |workspace| workspace.protected(&[workspace.config.layout.rig()]));
    let beside = made.files.iter().skip(1).map(|(name, _)| out.with_file_name(name));
    let paths: Vec<_> = [out.clone()].into_iter().chain(beside).collect();
    paths.iter().try_for_each(|path| protected.check(path))?;
    let depfile = Depfile::of(depfile.as_deref(), &paths, &setting, &protected)?;
    // Nothing is replaced until everything is written.
    let staged = paths.iter().zip(&made.files).map(|(path, (_, bytes))| Staged::with_bytes(path, bytes));
    staged.collect::<Result<Vec<_>, _>>()?.into_iter().rev().try_for_each(Staged::commit)?;
    depfile.iter().try_for_each(Depfile::write)?;

    let triangles: Vec<_> = made.triangle_counts.iter().map(|&count| counted(count, "triangle")).collect();
    let (files, report) = (paths.iter().map(|path| shown(path)).collect::<Vec<_>>(), &mut *call.report);
    let separator = if triangles.is_empty() { "" } else { ", " };
    report.say(format!("{}{separator}{}", crate::pipeline::summary::headline(model), triangles.join(", then ")));
    if !made.choices.is_empty() {
        report.say(format!("chose: {}", made.choices.join("; ")));
        report.set("choices", &made.choices);
    }
    report.add(&compiled.sources, &made.warnings);
    report.add_briefly(&compiled.sources, &lints);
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
    fn of(out: &Path, mesh: &MeshFlags, posing: &PoseFlags) -> Result<Self, Diagnostic> {
        let ending = ending(out);
        if let Some(format) = export::Format::from_word(&ending) {
            if format == export::Format::Vrm && posing.baking.is_some() {
                return Err(Code::Usage
                    .error("a .vrm needs the bones that --bake takes away")
                    .with_hint("leave out --bake"));
            }
            let mut options = mesh.options();
            options.joint_values = (posing.is_asked() && posing.baking.is_none()).then(Vec::new);
            return options.check(format).map(|()| Self::Mesh(format, options));
        }
        let target = voxels::Format::from_word(&ending)
            .map(Self::Voxels)
            .or((ending == "html").then_some(Self::Page))
            .ok_or_else(|| {
                let known = [export::Format::WORDS, voxels::Format::WORDS, &["html"]].concat().join(", .");
                Code::UnknownFormat
                    .error(format!("the ending of {} names no format; the known ones are .{known}", shown(out)))
                    .with_hint("game engines take .glb; `render` writes pictures")
            })?;
        let poses = [
            ("time", posing.time.is_some()),
            ("animation", posing.animation.is_some()),
            ("bake", posing.baking.is_some()),
        ];
        let mut needless = mesh.given().into_iter().chain(poses.into_iter().filter(|_| ending == "html"));
        match needless.find_map(|(flag, is_given)| is_given.then_some(flag)) {
            Some(flag) => Err(Code::Usage
                .error(format!("--{flag} has no meaning for .{ending}"))
                .with_hint("leave it out, or export to .glb")),
            None => Ok(target),
        }
    }
}

impl PoseFlags {
    fn is_asked(&self) -> bool {
        self.time.is_some() || self.animation.is_some()
    }

    fn meshes(
        &self,
        model: &Model,
        format: export::Format,
        mut options: export::Options,
        stem: &str,
    ) -> Result<Made, Diagnostic> {
        let baked = self.baked(model, self.baking.clone(), format.has_rig())?;
        baked.iter().try_for_each(|_| options.place_like(model, format))?;
        let model = baked.as_ref().unwrap_or(model);
        if let Some(values) = &mut options.joint_values {
            let model = model.unfolded();
            *values = model
                .rig()
                .values_at(choose_animation(model.rig(), self.animation.as_deref())?, self.time.unwrap_or(0.0));
        }
        let export::Export { files, warnings, triangle_counts, choices, .. } =
            export::export(model, format, stem, &options)?;
        Ok(Made { files, warnings, triangle_counts, choices })
    }

    fn voxels(&self, model: &Model, format: voxels::Format, stem: &str) -> Result<Made, Diagnostic> {
        // Without joints, baking is the only way to pose voxels.
        let needs_baking = self.time.is_some() || self.animation.is_some() && !format.has_joints();
        let baking = self.baking.clone().or(needs_baking.then(Baking::default));
        let chosen = match (self.baked(model, baking, format.has_frames())?, &self.animation) {
            (Some(baked), _) => Cow::Owned(baked),
            (None, Some(name)) => Cow::Owned(model.with_only(choose_animation(model.rig(), Some(name))?)),
            (None, None) => Cow::Borrowed(model),
        };
        let voxels::Written { files, warnings, .. } = voxels::write(&chosen, format, stem)?;
        Ok(Made { files, warnings, ..Made::default() })
    }

    /// The model with its poses as voxels, if that is asked for.
    fn baked(&self, model: &Model, baking: Option<Baking>, has_frames: bool) -> Result<Option<Model>, Diagnostic> {
        let Some(mut baking) = baking else { return Ok(None) };
        let chosen = self.is_asked().then(|| choose_animation(model.rig(), self.animation.as_deref())).transpose()?;
        let name = chosen.map(|animation| animation.name.clone());
        baking.moment = name.clone().map(|name| (name, self.time.unwrap_or(0.0)));
        baking.animations =
            if self.time.is_some() || !has_frames { Some(Vec::new()) } else { name.map(|name| vec![name]) };
        model.baked(&baking).map(Some)
    }
}
