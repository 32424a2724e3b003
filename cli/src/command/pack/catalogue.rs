//! A project's index and contact sheet. The last index says which outputs may have to go.

use std::collections::HashSet;
use std::path::{Component, Path};

use serde_json::{Value, json};
use vxs_backend_render::Thumbnail;
use vxs_ir::Order;
use xxhash_rust::xxh3::xxh3_64;

use super::record::Record;
use super::{Entries, Pack};
use crate::pipeline::authorship;
use crate::pipeline::outputs::{Outputs, Replaces};
use crate::pipeline::protected::Protected;
use crate::system::report::Done;
use crate::system::{files, process};

pub(super) const INDEX: &str = "index.json";
pub(super) const SHEET: &str = "contact-sheet.png";
const MOST_BYTES: usize = 64 << 20;

impl Pack<'_> {
    /// Returns a hash of what the sheet shows.
    pub(super) fn catalogue(&self, entries: &Entries, failed: &[String], outputs: &mut Outputs) -> Done<u64> {
        let [index_path, sheet_path] = [INDEX, SHEET].map(|name| self.out[0].join(name));
        let old: Value =
            serde_json::from_slice(&files::read_plain(&index_path, MOST_BYTES).unwrap_or_default()).unwrap_or_default();
        let old = Vec::from_iter(old["models"].as_array().into_iter().flatten());
        // A model that fails keeps the files of its last good build.
        let failed = Vec::from_iter(failed.iter().map(|source| source.replace(std::path::MAIN_SEPARATOR, "/")));
        let kept = old.iter().copied().filter(|model| failed.iter().any(|source| model["source"] == *source));
        let mut models = Vec::from_iter(entries.values().filter_map(|entry| entry.listing.as_ref()).chain(kept));
        models.order_by_key(|model| model["source"].as_str());

        let wanted = HashSet::<_>::from_iter(files_of(&models));
        for file in files_of(&old).filter(|file| !wanted.contains(file)).map(Path::new) {
            let is_within = file.components().all(|step| matches!(step, Component::Normal(_)));
            match self.last.wrote(&self.out[1].join(file)) {
                true if is_within => outputs.remove(self.out[0].join(file)),
                false if is_within => outputs.retire(self.out[0].join(file)),
                _ => {}
            }
        }
        let protected = Protected::default();
        let index = format!("{:#}", json!({ "models": models, "failed": failed, "contactSheet": SHEET }));
        outputs.add(&index_path, authorship::sealed(&index_path, &index).as_bytes(), Replaces::OurOwn, &protected)?;

        let shown = Vec::from_iter(entries.values().flat_map(|entry| &entry.thumbnails));
        let key = xxh3_64(format!("{shown:?}").as_bytes());
        if !self.last.has_sheet(key, &sheet_path) {
            let thumbnail = |nth: usize| Record::thumbnail(self.project, shown[nth].1);
            let labels = Vec::from_iter(shown.iter().map(|(label, _)| label.as_str()));
            let sheet = process::in_parallel(|| Thumbnail::sheet(&labels, thumbnail).map(|sheet| sheet.to_png()))?;
            outputs.add(&sheet_path, &sheet, Replaces::OurOwn, &protected)?;
        }
        Ok(key)
    }
}

fn files_of<'a>(models: &[&'a Value]) -> impl Iterator<Item = &'a str> {
    models.iter().flat_map(|model| model["files"].as_array()).flatten().filter_map(Value::as_str)
}
