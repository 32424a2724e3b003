//! Building one model of a project, with its variants.

use std::path::{Path, PathBuf};

use serde_json::json;
use vxs_backend_render::Thumbnail;
use vxs_ir::{Code, Diagnostic};
use vxs_lang::Options;

use super::record::{Entry, Record};
use super::{Pack, catalogue, stem_of};
use crate::command::export::{Exporter, Summary, format_of};
use crate::pipeline::loader::{Compiled, Setting};
use crate::pipeline::outputs::{Outputs, Replaces};
use crate::system::files::shown;
use crate::system::process;
use crate::system::report::{Done, Failure, Report};
use crate::system::watch::{Inputs, stamp};

impl Pack<'_> {
    /// Its files are written only if all of them can be. Whatever it reads goes into `inputs`, even if it fails.
    pub(super) fn build_model(&self, source: &Path, inputs: &Inputs, report: &mut Report) -> Done<Entry> {
        let mut setting = Setting::new(self.project.path(source), self.order.root.clone(), Options::default());
        setting.reading = self.order.reading.clone();
        let entry = self.export(source, &setting, report);
        inputs.extend(setting.inputs.stamps());
        let absolute = |(path, stamp)| Some((std::path::absolute(path).ok()?, stamp));
        Ok(Entry { inputs: setting.inputs.stamps().into_iter().filter_map(absolute).collect(), ..entry? })
    }

    fn export(&self, source: &Path, setting: &Setting, report: &mut Report) -> Done<Entry> {
        let compiled = setting.load(report)?;
        let mut entry = Entry::default();
        if compiled.is_empty() {
            return Ok(entry);
        }
        let choices = setting.project.as_ref().map(|(_, choices)| choices.clone()).unwrap_or_default();
        let (name, format) = (stem_of(source), format_of(&choices, &self.order.mesh));
        let exporter = Exporter::of_pack(&self.order.mesh, format);
        let mut outputs = Outputs::default();
        let mut make = |name: &str, compiled: &Compiled| -> Done<(Summary, String)> {
            let file = format!("{name}.{format}");
            self.check_place(name, &file, source)?;
            let replaces =
                if self.last.wrote(&self.out[1].join(&file)) { Replaces::Anything } else { Replaces::OurOwn };
            let (summary, own) =
                exporter.export(compiled, setting, (&self.out[0].join(&file), replaces), &setting.protected())?;
            outputs.append(own);
            let metre = compiled.model.program().volume().voxels_per_metre.or(choices.voxels_per_metre);
            let thumbnail = process::in_parallel(|| Thumbnail::of(&compiled.model, metre));
            let thumbnail = thumbnail.map_err(|error| Failure::in_sources(&compiled.sources, vec![error]))?;
            entry.thumbnails.push((name.into(), Record::keep_thumbnail(self.project, &thumbnail)?));
            Ok((summary, file))
        };
        let (summary, file) = make(&name, &compiled)?;
        let mut variants = serde_json::Map::new();
        for variant in compiled.variants.iter().filter(|_| choices.has_variants != Some(false)) {
            vxs_ir::check_name(variant)?;
            let mut own = setting.clone();
            own.options.variant = Some(variant.clone());
            // Its warnings are those of the model.
            let restyled = own.load(&mut Report::new(false)).or_else(|_| own.load(report))?;
            variants.insert(variant.clone(), make(&format!("{name}.{variant}"), &restyled)?.1.into());
        }
        let written = outputs.names();
        outputs.commit(&setting.protected(), report)?.say(report);
        report.say(format!("{}: {}; wrote {}", shown(&setting.script), summary.headline, written.join(" ")));
        summary.warn(report);

        let within = |file: &String| Some(Path::new(file).strip_prefix(&self.out[0]).ok()?.to_owned());
        let files: Vec<PathBuf> = written.iter().filter_map(within).collect();
        entry.outputs =
            files.iter().map(|file| self.out[1].join(file)).map(|path| (path.clone(), stamp(&path))).collect();
        entry.warning_count = summary.warning_count();
        let slashed = |path: &Path| shown(path).replace(std::path::MAIN_SEPARATOR, "/");
        let clips = compiled.model.rig().animations.iter().filter(|clip| clip.has_keys()).map(|clip| &clip.name);
        let mut listing = json!({ "name": name, "source": slashed(source), "file": file });
        for (key, value) in summary.facts().as_object().into_iter().flatten() {
            listing[key] = value.clone();
        }
        (listing["clips"], listing["variants"]) = (json!(Vec::from_iter(clips)), variants.into());
        listing["files"] = files.iter().map(|file| slashed(file)).collect();
        Ok(Entry { listing: Some(listing), ..entry })
    }

    /// Refuses a name that another source would take too, also on a system that ignores letter case.
    fn check_place(&self, name: &str, file: &str, source: &Path) -> Result<(), Diagnostic> {
        let rival = self
            .stems
            .get(&name.to_lowercase())
            .into_iter()
            .flatten()
            .find(|other| *other != source)
            .map(|other| shown(other));
        let rival = rival.or((file == catalogue::SHEET).then(|| "the contact sheet".into()));
        rival.map_or(Ok(()), |rival| {
            let message = format!("{} and {rival} would both go to {}", shown(source), shown(&self.out[0].join(file)));
            Err(Code::ProtectedFile.error(message).with_hint("rename one of them, or add it to `exclude` in vxs.toml"))
        })
    }
}
