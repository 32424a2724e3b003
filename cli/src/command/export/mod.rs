//! `export`: a whole model as one file, in the format that its ending names; or many models into a folder.

mod flags;
mod target;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde_json::json;
use vxs_ir::{Code, Diagnostic, lint};
use vxs_lang::Sources;

use self::flags::{Flags, MeshFlags};
use self::target::{Made, PoseFlags, Target, ending};
use super::{Call, EVERY_TOOL, Spec, many};
use crate::pipeline::artifacts::Protected;
use crate::pipeline::depfile::Depfile;
use crate::pipeline::loader::{Compiled, Setting};
use crate::pipeline::summary::headline;
use crate::system::files::{Staged, shown};
use crate::system::process;
use crate::system::report::{Done, Failure, Report, counted};
use crate::viewer;

pub(super) const SPEC: Spec = Spec {
    name: "export",
    about: "Write the model as one file: .glb with its clips, .obj, .stl, .vox, .html and more",
    tools: EVERY_TOOL,
    describe: flags::describe,
    run,
};

/// How each model of a call is exported.
struct Exporter {
    target: Target,
    mesh: MeshFlags,
    posing: PoseFlags,
}

/// One model's export, which is written beside its place and not yet in it.
struct Exported {
    staged: Vec<Staged>,
    paths: Vec<PathBuf>,
    summary: Summary,
}

struct Summary {
    headline: String,
    voxel_count: u64,
    /// Without its files.
    made: Made,
    lints: Vec<Diagnostic>,
    sources: Sources,
}

fn run(call: &mut Call) -> Done {
    let Flags { source, out, pack, depfile, mesh, moment, bake } = call.flags()?;
    let posing = PoseFlags { time: moment.time, animation: moment.animation.clone(), baking: bake.baking() };
    let format = pack.format_in(&out, source.files().len()).map_err(|error| Failure::usage(vec![error]))?;
    let sample = format.as_ref().map_or_else(|| out.clone(), |format| out.join(format!("*.{format}")));
    let target = Target::of(&sample, &mesh, &posing).map_err(|error| Failure::usage(vec![error]))?;
    let exporter = Exporter { target, mesh, posing };
    call.report.set("format", ending(&sample));
    if let Some(format) = format {
        let place =
            |file: &Path| out.join(format!("{}.{format}", file.file_stem().unwrap_or_default().to_string_lossy()));
        return export_all(&exporter, &many::with_places(call.settings_of(&source)?, place)?, depfile, call.report);
    }
    let (compiled, setting, workspace) = call.compile(&source)?;
    let protected = workspace
        .map_or_else(|| setting.protected(), |workspace| workspace.protected(&[workspace.config.layout.rig()]));
    let Exported { staged, paths, summary } =
        exporter.export(compiled, &setting, &out, |path| protected.check(path))?;
    let depfile = Depfile::of(depfile.as_deref(), &paths, &setting, &protected)?;
    staged.into_iter().rev().try_for_each(Staged::commit)?;
    depfile.iter().try_for_each(Depfile::write)?;

    let (Made { choices, triangle_counts, .. }, report) = (&summary.made, &mut *call.report);
    let files: Vec<_> = paths.iter().map(|path| shown(path)).collect();
    report.say(&summary.headline);
    if !choices.is_empty() {
        report.say(format!("chose: {}", choices.join("; ")));
        report.set("choices", choices);
    }
    summary.warn(report);
    report.say(format!("wrote {}", files.join(" ")));
    report.set("voxelCount", summary.voxel_count);
    triangle_counts.first().into_iter().for_each(|count| report.set("triangleCount", count));
    report.set("files", files);
    Ok(())
}

fn export_all(
    exporter: &Exporter,
    models: &[(Setting, PathBuf)],
    depfile: Option<PathBuf>,
    report: &mut Report,
) -> Done {
    let inputs: Vec<_> = models.iter().map(|(setting, _)| setting.script.as_path()).collect();
    let (protected, taken) = (Protected::new(inputs.iter().copied()), Mutex::new(HashSet::new()));
    depfile.iter().try_for_each(|path| protected.check(path))?;
    let finished = many::for_all(&inputs, usize::MAX, report.is_json(), |index, own| {
        let (setting, out) = &models[index];
        let compiled = setting.load(own)?;
        let needed = setting.protected();
        // One model's coarser version may have the name of another model.
        let claim =
            |path: &Path| match taken.lock().unwrap_or_else(PoisonError::into_inner).insert(shown(path).to_lowercase())
            {
                true => protected.check(path).and_then(|()| needed.check(path)),
                false => Err(Code::ProtectedFile.error(format!("two models would both write {}", shown(path)))),
            };
        let Exported { staged, paths, summary } = exporter.export(compiled, setting, out, claim)?;
        staged.into_iter().rev().try_for_each(Staged::commit)?;
        Ok((Vec::from_iter(paths.iter().map(|path| shown(path))), summary))
    });
    let (mut entries, mut rules, mut failed) = (Vec::new(), Vec::new(), Vec::new());
    for ((setting, _), (outcome, own)) in models.iter().zip(finished) {
        let name = shown(&setting.script);
        report.append(own);
        let said = outcome.map(|(files, summary)| {
            report.say(format!("{name}: {}; wrote {}", summary.headline, files.join(" ")));
            summary.warn(report);
            let Summary { voxel_count, made: Made { choices, triangle_counts, .. }, .. } = summary;
            let triangles = triangle_counts.first();
            entries.push(json!({ "script": name, "voxelCount": voxel_count, "triangleCount": triangles, "choices": choices, "files": files }));
            rules.push((files, setting.inputs.list()));
        });
        failed.extend((!report.absorb(said)).then_some(name));
    }
    let failures =
        if failed.is_empty() { String::new() } else { format!("; these failed: {}", vxs_ir::limits::listed(&failed)) };
    report.say(format!("exported {} of {}{failures}", entries.len(), counted(models.len(), "file")));
    report.set("models", entries);
    report.set("failed", &failed);
    if let Some(path) = depfile {
        models.iter().try_for_each(|(setting, _)| setting.protected().check(&path))?;
        Depfile::new(&path, rules.iter().map(|(files, inputs)| (&files[..], inputs.clone())))?.write()?;
    }
    if failed.is_empty() { Ok(()) } else { Err(Failure::reported()) }
}

impl Exporter {
    /// `check` refuses a file that may not be written.
    fn export(
        &self,
        compiled: Compiled,
        setting: &Setting,
        out: &Path,
        check: impl Fn(&Path) -> Result<(), Diagnostic>,
    ) -> Done<Exported> {
        let (stem, model) = (out.file_stem().unwrap_or_default().to_string_lossy(), &compiled.model);
        let place = self.mesh.origin_place(model.rig()).map_err(|error| Failure::usage(vec![error]))?;
        let make = || match &self.target {
            Target::Mesh(format, options) => {
                let mut options = options.clone();
                if let Some(place) = &place {
                    (options.origin_point, options.origin_part) = (Some(place.at_rest(model.rig())), place.part);
                }
                self.posing.meshes(model, *format, options, &stem)
            }
            Target::Voxels(format) => self.posing.voxels(model, *format, &stem),
            Target::Page => Ok(Made::default()),
        };
        let lint = || lint::run(model).into_iter().map(|finding| finding.diagnostic).collect::<Vec<_>>();
        let (mut made, lints) = process::in_parallel(|| rayon::join(make, lint));
        if let Target::Page = self.target {
            let page = viewer::standalone(
                &compiled,
                &setting.script.file_name().unwrap_or_default().to_string_lossy(),
                &lints,
            );
            made = page.map(|page| Made { files: vec![(String::new(), page.into_bytes().into())], ..Made::default() });
        }
        let mut made = made.map_err(|error| Failure::in_sources(&compiled.sources, vec![error]))?;
        let files = std::mem::take(&mut made.files);
        let beside = files.iter().skip(1).map(|(name, _)| out.with_file_name(name));
        let paths: Vec<_> = [out.to_owned()].into_iter().chain(beside).collect();
        paths.iter().try_for_each(|path| check(path))?;
        let staged = paths
            .iter()
            .zip(&files)
            .map(|(path, (_, content))| Staged::of_length(path, content.length(), |out| content.write_to(out)))
            .collect::<Result<_, _>>()?;
        let triangles: Vec<_> = made.triangle_counts.iter().map(|&count| counted(count, "triangle")).collect();
        let headline =
            format!("{}{}{}", headline(model), if triangles.is_empty() { "" } else { ", " }, triangles.join(", then "));
        let summary = Summary { headline, voxel_count: model.count(), made, lints, sources: compiled.sources };
        Ok(Exported { staged, paths, summary })
    }
}

impl Summary {
    fn warn(&self, report: &mut Report) {
        report.add(&self.sources, &self.made.warnings);
        report.add_briefly(&self.sources, &self.lints);
    }
}
