//! `export`: a whole model as one file, in the format that its ending names; or many models into a folder.

mod flags;
mod project;
mod target;

use std::path::{Path, PathBuf};

use serde_json::json;
use vxs_backend_mesh::export::Content;
use vxs_ir::{Code, Diagnostic, lint};
use vxs_lang::Sources;

use self::flags::Flags;
pub(super) use self::flags::MeshFlags;
pub(super) use self::project::{check_project, format_of};
use self::target::{Made, PoseFlags, Target};
use super::flags::Source;
use super::{Call, EVERY_TOOL, Spec, many};
use crate::describe::summary::headline;
use crate::pipeline::loader::{Compiled, Setting};
use crate::pipeline::outputs::{Outputs, Replaces};
use crate::pipeline::protected::Protected;
use crate::pipeline::{authorship, depfile, former};
use crate::system::files::{ending, shown, stem};
use crate::system::process;
use crate::system::report::{Done, Failure, Report, counted};
use crate::system::watch::Watcher;
use crate::viewer;

pub(super) const SPEC: Spec = Spec {
    name: "export",
    about: "Write the model as one file: .glb with its clips, .obj, .stl, .vox, .html and more",
    tools: EVERY_TOOL,
    describe: flags::describe,
    run,
};

/// How each model of a call is exported.
pub(super) struct Exporter {
    mesh: MeshFlags,
    posing: PoseFlags,
}

pub(super) struct Summary {
    pub(super) files: Vec<String>,
    pub(super) headline: String,
    voxel_count: u64,
    /// Without its files.
    made: Made,
    lints: Vec<Diagnostic>,
    sources: Sources,
}

fn run(call: &mut Call) -> Done {
    let Flags { source, out, pack, depfile, watching, mesh, moment, bake } = call.flags()?;
    let posing = PoseFlags { time: moment.time, animation: moment.animation.clone(), baking: bake.baking() };
    let format =
        pack.format_in(&out, source.files().len(), mesh.usual_ending()).map_err(|error| Failure::usage(vec![error]))?;
    let sample = format.as_ref().map_or_else(|| out.clone(), |format| out.join(format!("*.{format}")));
    Target::of(&sample, &mesh, &posing).map_err(|error| Failure::usage(vec![error]))?;
    let exporter = Exporter { mesh, posing };
    let place = |file: &Path| match &format {
        Some(format) => out.join(format!("{}.{format}", stem(file))),
        None => out.clone(),
    };
    let mut models = many::with_places(call.settings_of(&source)?, place)?;
    let mut watcher = watching.watch.then(Watcher::new);
    let mut wanted = Vec::from_iter(0..models.len());
    loop {
        call.report.set("format", ending(&sample));
        let outcome = match format {
            Some(_) => export_all(&exporter, &models, &wanted, depfile.as_deref(), call.report),
            None => {
                export_one(&exporter, (&source, models.first().map(|model| &model.0)), &out, depfile.as_deref(), call)
            }
        };
        let Some(watcher) = &mut watcher else { return outcome };
        call.report.say("watching for changes");
        call.report.flush(outcome);
        wanted = watcher.wait(&Vec::from_iter(models.iter().map(|(setting, _)| &setting.inputs)));
        // A depfile lists every model, so all are made again for it.
        if depfile.is_some() {
            wanted = Vec::from_iter(0..models.len());
        }
        wanted.iter().for_each(|&index| models[index].0 = models[index].0.renewed());
    }
}

/// Without a setting, the model is a recorder's.
fn export_one(
    exporter: &Exporter,
    (source, setting): (&Source<true>, Option<&Setting>),
    out: &Path,
    depfile: Option<&Path>,
    call: &mut Call,
) -> Done {
    let (compiled, setting, workspace) = match setting {
        Some(setting) => (setting.load(call.report)?, setting.clone(), None),
        None => call.compile(source)?,
    };
    if compiled.has_exports && compiled.is_empty() {
        let error = Code::NoVoxels.error(format!("{} is a module, and makes no voxels", shown(&setting.script)));
        return Err(error.with_hint("export a script that imports it").into());
    }
    let protected = workspace
        .map_or_else(|| setting.protected(), |workspace| workspace.protected_with_derived(compiled.model.rig()));
    let (summary, mut outputs) = exporter.export(&compiled, &setting, (out, Replaces::Anything), &protected)?;
    depfile::add(depfile, [(&summary.files[..], setting.inputs.list())], &protected, &mut outputs)?;
    let removed = outputs.commit(&protected, call.report)?;

    let Made { choices, triangle_counts, .. } = &summary.made;
    let report = &mut *call.report;
    report.say(&summary.headline);
    if !choices.is_empty() {
        report.say(format!("chose: {}", choices.join("; ")));
        report.set("choices", choices);
    }
    summary.warn(report);
    report.say(format!("wrote {}", summary.files.join(" ")));
    removed.say(report);
    report.set("voxelCount", summary.voxel_count);
    triangle_counts.first().into_iter().for_each(|count| report.set("triangleCount", count));
    summary.made.cube_count.into_iter().for_each(|count| report.set("cubeCount", count));
    summary.made.size.iter().for_each(|(size, _)| report.set("size", size.to_array().map(significant)));
    report.set("files", &summary.files);
    Ok(())
}

fn export_all(
    exporter: &Exporter,
    models: &[(Setting, PathBuf)],
    wanted: &[usize],
    depfile: Option<&Path>,
    report: &mut Report,
) -> Done {
    let models = Vec::from_iter(wanted.iter().map(|&index| &models[index]));
    let inputs: Vec<_> = models.iter().map(|(setting, _)| setting.script.as_path()).collect();
    let finished = many::for_all(&inputs, usize::MAX, report.is_json(), |index, own| {
        let (setting, out) = &models[index];
        let compiled = setting.load(own)?;
        if compiled.has_exports && compiled.is_empty() {
            return Ok((None, Outputs::default()));
        }
        let (summary, outputs) =
            exporter.export(&compiled, setting, (out, Replaces::Anything), &setting.protected())?;
        Ok((Some(summary), outputs))
    });
    let (summaries, mut outputs) = many::gather(finished, report)?;
    let outcomes = || models.iter().map(|(setting, _)| setting).zip(&summaries);
    let protected = many::read_by(outcomes().map(|(setting, _)| setting));
    let rules = outcomes()
        .filter_map(|(setting, summary)| Some((&summary.as_ref()?.as_ref()?.files[..], setting.inputs.list())));
    depfile::add(depfile, rules, &protected, &mut outputs)?;
    let removed = outputs.commit(&protected, report)?;

    let mut entries = Vec::new();
    let mut failed = Vec::new();
    for (setting, summary) in outcomes() {
        let name = shown(&setting.script);
        let Some(Some(summary @ Summary { files, voxel_count, made, .. })) = summary else {
            if summary.is_none() {
                failed.push(name)
            } else {
                report.say(format!("{name}: a module, left out"))
            }
            continue;
        };
        report.say(format!("{name}: {}; wrote {}", summary.headline, files.join(" ")));
        summary.warn(report);
        let triangles = made.triangle_counts.first();
        entries.push(json!({ "script": name, "voxelCount": voxel_count, "triangleCount": triangles, "choices": made.choices, "files": files }));
    }
    removed.say(report);
    let failures =
        if failed.is_empty() { String::new() } else { format!("; these failed: {}", vxs_ir::limits::listed(&failed)) };
    report.say(format!("exported {} of {}{failures}", entries.len(), counted(models.len(), "file")));
    report.set("models", entries);
    report.set("failed", &failed);
    if failed.is_empty() { Ok(()) } else { Err(Failure::reported()) }
}

impl Exporter {
    /// A pack may mix formats, so each model gets the flags that its own takes.
    pub(super) fn of_pack(mesh: &MeshFlags, format: &str) -> Self {
        Self { mesh: mesh.meant_for(format), posing: PoseFlags::default() }
    }

    pub(super) fn export(
        &self,
        compiled: &Compiled,
        setting: &Setting,
        (out, replaces): (&Path, Replaces),
        protected: &Protected,
    ) -> Done<(Summary, Outputs)> {
        let mut outputs = Outputs::default();
        outputs.claim(out, replaces, protected)?;
        let stem = stem(out);
        let model = &compiled.model;
        let mesh = self.mesh.in_project(setting, model, out)?;
        let target = Target::of(out, &mesh, &self.posing).map_err(|error| Failure::usage(vec![error]))?;
        let place = mesh.origin_place(model.rig()).map_err(|error| Failure::usage(vec![error]))?;
        let make = || match &target {
            Target::Mesh(format, options) => {
                let mut options = options.clone();
                // `--up` is about the mesh that is read, if there is one.
                options.up = setting.reading.up.filter(|_| !compiled.is_from_mesh);
                if let Some(place) = &place {
                    (options.origin_point, options.origin_part) = (Some(place.at_rest(model.rig())), place.part);
                }
                self.posing.meshes(model, *format, options, &stem)
            }
            Target::Voxels(format, options) => self.posing.voxels(model, *format, options, &stem),
            Target::Page => Ok(Made::default()),
        };
        let lint = || lint::run(model).into_iter().map(|finding| finding.diagnostic).collect::<Vec<_>>();
        let (mut made, lints) = process::in_parallel(|| rayon::join(make, lint));
        if let Target::Page = target {
            let page =
                viewer::standalone(compiled, &setting.script.file_name().unwrap_or_default().to_string_lossy(), &lints);
            made = page.map(|page| Made { files: vec![(String::new(), page.into_bytes().into())], ..Made::default() });
        }
        let mut made = made.map_err(|error| Failure::in_sources(&compiled.sources, vec![error]))?;
        put_files(out, std::mem::take(&mut made.files), protected, &mut outputs)?;
        if let Target::Mesh(format, _) = target {
            former::retire_exported(out, format, &mut outputs);
        }
        let triangles: Vec<_> = made.triangle_counts.iter().map(|&count| counted(count, "triangle")).collect();
        let size = made.size.map(|(size, unit)| {
            let [width, height, depth] = size.to_array().map(significant);
            format!(", {}; {width} × {height} × {depth} {unit}", triangles.join(", then "))
        });
        let cubes = made.cube_count.map(|count| format!(", {}", counted(count, "cube")));
        let headline = headline(model) + &size.or(cubes).unwrap_or_default();
        let files = outputs.names();
        Ok((
            Summary { files, headline, voxel_count: model.count(), made, lints, sources: compiled.sources.clone() },
            outputs,
        ))
    }
}

/// The first file goes to `out`, which is claimed already, and the others beside it.
fn put_files(
    out: &Path,
    files: Vec<(String, Content)>,
    protected: &Protected,
    outputs: &mut Outputs,
) -> Result<(), Diagnostic> {
    let paths: Vec<_> =
        [out.to_owned()].into_iter().chain(files.iter().skip(1).map(|(name, _)| out.with_file_name(name))).collect();
    paths[1..].iter().try_for_each(|path| outputs.claim(path, Replaces::OurOwn, protected))?;
    paths.iter().zip(files).try_for_each(|(path, (_, content))| match authorship::takes_seal(path) {
        true => outputs.put(path, authorship::sealed(path, &String::from_utf8_lossy(&content.to_vec())).as_bytes()),
        false => outputs.stream(path, content.length(), |out| content.write_to(out)),
    })
}

/// To four digits.
fn significant(number: f64) -> f64 {
    format!("{number:.3e}").parse().unwrap_or(number)
}

impl Summary {
    /// What an index lists of the model.
    pub(super) fn facts(&self) -> serde_json::Value {
        let size = self.made.size.map(|(size, _)| size.to_array().map(significant));
        json!({ "voxelCount": self.voxel_count, "triangleCount": self.made.triangle_counts.first(), "size": size })
    }

    pub(super) fn warning_count(&self) -> usize {
        self.made.warnings.len() + self.lints.len()
    }

    pub(super) fn warn(&self, report: &mut Report) {
        report.add(&self.sources, &self.made.warnings);
        report.add_briefly(&self.sources, &self.lints);
    }
}
