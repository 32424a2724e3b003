//! `vxs build` with no file: every model of a project that has changed, an index and a contact sheet.

mod catalogue;
mod model;
mod record;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use vxs_ir::Code;
use vxs_ir::interchange::voxels::ReadOptions;
use vxs_ir::limits::listed;

use self::record::{Entry, Record};
use super::export::{MeshFlags, check_project};
use super::many;
use crate::pipeline::depfile;
use crate::pipeline::outputs::Outputs;
use crate::pipeline::project::Project;
use crate::pipeline::protected::Protected;
use crate::system::files::{io_error, shown, without_dots, without_ending};
use crate::system::process;
use crate::system::report::{Done, Failure, Report, counted};
use crate::system::watch::{Inputs, Watcher};

/// What the command line says.
#[derive(Debug)]
pub(super) struct Order {
    pub(super) out: Option<PathBuf>,
    pub(super) mesh: MeshFlags,
    pub(super) depfile: Option<PathBuf>,
    pub(super) root: Option<PathBuf>,
    pub(super) reading: ReadOptions,
}

/// One build of a project.
struct Pack<'a> {
    project: &'a Project,
    order: &'a Order,
    /// As the user would type it, and as it really is.
    out: [PathBuf; 2],
    /// The files that may be models, from the root, by their names in lower case and without endings.
    stems: BTreeMap<String, Vec<PathBuf>>,
    last: Record,
}

pub(super) fn build(order: &Order, watches: bool, report: &mut Report) -> Done {
    let mut watcher = watches.then(Watcher::new);
    loop {
        let inputs = Inputs::default();
        let found = Project::around(".".as_ref());
        found.iter().for_each(|project| inputs.extend(project.inputs.stamps()));
        let outcome = Project::here().and_then(|project| Pack::open(&project, order)?.build(&inputs, report));
        let Some(watcher) = watcher.as_mut().filter(|_| found.is_some()) else { return outcome };
        report.say("watching for changes");
        report.flush(outcome);
        watcher.wait(&[&inputs]);
    }
}

fn stem_of(path: &Path) -> String {
    shown(&without_ending(path)).replace(std::path::MAIN_SEPARATOR, "/")
}

impl<'a> Pack<'a> {
    fn open(project: &'a Project, order: &'a Order) -> Done<Self> {
        check_project(project)?;
        let out = order.out.clone().unwrap_or_else(|| project.path(&project.out));
        let made = std::fs::create_dir_all(&out).and_then(|()| dunce::canonicalize(Path::new(".").join(&out)));
        let real_out = made.map_err(|error| io_error("write", &out, &error))?;
        let last =
            Record::read(project, &(process::build_id(), &project.real_root, &real_out, &order.mesh, &order.reading));
        Ok(Self { project, order, out: [without_dots(&out), real_out], stems: BTreeMap::new(), last })
    }

    /// All that it reads goes into `inputs`.
    fn build(mut self, inputs: &Inputs, report: &mut Report) -> Done {
        let mut sources = self.project.files(inputs)?;
        sources.retain(|source| self.project.may_be_model(source));
        for source in &sources {
            self.stems.entry(stem_of(source).to_lowercase()).or_default().push(source.clone());
        }
        let mut entries = self.last.current_entries(&sources);
        let stale =
            Vec::from_iter(sources.iter().map(PathBuf::as_path).filter(|source| !entries.contains_key(*source)));
        let unchanged = entries.values().filter(|entry| entry.listing.is_some()).count();
        let old_warnings = entries.values().map(|entry| entry.warning_count).sum::<usize>();
        let finished =
            many::for_all(&stale, usize::MAX, report.is_json(), |nth, own| self.build_model(stale[nth], inputs, own));
        let [mut built, mut failed] = [Vec::new(), Vec::new()];
        for (&source, (outcome, own)) in stale.iter().zip(finished) {
            report.append(own);
            let is_ok = report.absorb(outcome.map(|entry| {
                built.extend(entry.listing.is_some().then(|| shown(source)));
                entries.insert(source.into(), entry);
            }));
            failed.extend((!is_ok).then(|| shown(source)));
        }
        entries.values().for_each(|entry| inputs.extend(entry.inputs.iter().cloned()));

        let mut outputs = Outputs::default();
        let protected = Protected::default();
        let rules = Vec::from_iter(
            entries.values().filter(|_| self.order.depfile.is_some()).map(|entry| (entry.output_names(), entry)),
        );
        let rules =
            rules.iter().filter(|(files, _)| !files.is_empty()).map(|(files, entry)| (&files[..], entry.input_paths()));
        depfile::add(self.order.depfile.as_deref(), rules, &protected, &mut outputs)?;
        let catalogued = self.catalogue(&entries, &failed, &mut outputs);
        let committed = catalogued.and_then(|sheet| Ok((sheet, outputs.commit(&protected, report)?)));
        let sheet = committed.as_ref().ok().map(|(sheet, _)| *sheet);
        self.last.replace(self.project, entries, sheet.map(|key| (key, self.out[1].join(catalogue::SHEET))));
        committed?.1.say(report);

        let mut line = format!("built {} into {}", counted(built.len(), "model"), shown(&self.out[0]));
        line.extend((unchanged > 0).then(|| format!("; {unchanged} unchanged")));
        line.extend(
            (old_warnings > 0).then(|| format!(", with {} that `vxs check` shows", counted(old_warnings, "warning"))),
        );
        line.extend((!failed.is_empty()).then(|| format!("; these failed: {}", listed(&failed))));
        report.say(line);
        if built.len() + unchanged + failed.len() == 0 {
            let warning = Code::NoVoxels.warning("the project has no models");
            report.add_unplaced(
                warning.with_hint("a model is a script that makes voxels; `vxs new crate.vxs` writes one"),
            );
        }
        report.set("built", built);
        report.set("unchanged", unchanged);
        report.set("index", shown(&self.out[0].join(catalogue::INDEX)));
        report.set("failed", &failed);
        if failed.is_empty() { Ok(()) } else { Err(Failure::reported()) }
    }
}

type Entries = BTreeMap<PathBuf, Entry>;
