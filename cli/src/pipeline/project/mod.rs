//! A project: the folder that a `vxs.toml` marks, and what that file says of the models in it.

mod file;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use glob::{MatchOptions, Pattern};
use vxs_ir::{Code, Color, Diagnostic, Span};
use vxs_lang::Sources;

use crate::system::fence;
use crate::system::files::{self, shown, without_dots};
use crate::system::report::{Done, Failure};
use crate::system::watch::Inputs;

pub(crate) const FILE: &str = "vxs.toml";

#[derive(Debug, Default)]
pub(crate) struct Project {
    /// As the user would type it from the current folder.
    pub(crate) root: PathBuf,
    pub(crate) real_root: PathBuf,
    /// From the root.
    pub(crate) out: PathBuf,
    /// The file, and those that its palettes are read from.
    pub(crate) inputs: Inputs,
    models: Vec<Pattern>,
    excluded: Vec<Pattern>,
    /// The general ones first, which have no pattern.
    sections: Vec<(Option<Pattern>, Choices)>,
    text: Arc<String>,
    faults: Vec<(Diagnostic, Range<usize>)>,
}

/// What the file says of some models.
#[derive(Clone, Debug, Default)]
pub(crate) struct Choices {
    pub(crate) voxels_per_metre: Option<f64>,
    pub(crate) palette: Option<Vec<Color>>,
    pub(crate) snaps: Option<bool>,
    pub(crate) has_variants: Option<bool>,
    /// `format` and the flags of `export`, by name.
    pub(crate) export: BTreeMap<&'static str, Written>,
}

/// A value as a command line would have it, and its bytes in the file.
pub(crate) type Written = (String, Range<usize>);

impl Project {
    /// The project that a folder is in. Whatever is wrong with its file is kept for [`Self::check`].
    pub(crate) fn around(folder: &Path) -> Option<Arc<Self>> {
        static KNOWN: Mutex<Vec<Arc<Project>>> = Mutex::new(Vec::new());
        let real = dunce::canonicalize(folder).ok()?;
        let mut above = real.ancestors().take_while(|above| fence::check_read(above).is_ok()).enumerate();
        let (steps, real_root) = above.find(|(_, above)| above.join(FILE).is_file())?;
        let typed = without_dots(&folder.join(PathBuf::from_iter(vec![".."; steps])));
        let typed = if typed.as_os_str().is_empty() { ".".into() } else { typed };
        let root = if dunce::canonicalize(&typed).is_ok_and(|own| own == real_root) { typed } else { real_root.into() };
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        known.retain(|project| !project.inputs.have_changed());
        if known.iter().all(|project| project.root != root) {
            known.push(Arc::new(Self::read(root.clone(), real_root.into())));
        }
        known.iter().find(|project| project.root == root).cloned()
    }

    /// The one that the current folder is in, for a command that was given no file.
    pub(crate) fn here() -> Done<Arc<Self>> {
        let project = Self::around(".".as_ref()).ok_or_else(|| {
            let error =
                Code::Usage.error(format!("no file is named, and there is no {FILE} in this folder or above it"));
            Failure::usage(vec![error.with_hint("name a script, or start a project with `vxs new --project`")])
        })?;
        project.check().map(|()| project)
    }

    /// A path from the root, as the user would type it.
    pub(crate) fn path(&self, within: impl AsRef<Path>) -> PathBuf {
        without_dots(&self.root.join(within))
    }

    pub(crate) fn check(&self) -> Done {
        if self.faults.is_empty() { Ok(()) } else { Err(self.failure(&self.faults)) }
    }

    pub(crate) fn failure(&self, faults: &[(Diagnostic, Range<usize>)]) -> Failure {
        let mut sources = Sources::default();
        let placed = self.placed(faults, &mut sources);
        Failure::in_sources(&sources, placed)
    }

    /// Its faults, with its file added to the sources that they then point into.
    pub(crate) fn faults_in(&self, sources: &mut Sources) -> Vec<Diagnostic> {
        if self.faults.is_empty() { Vec::new() } else { self.placed(&self.faults, sources) }
    }

    fn placed(&self, faults: &[(Diagnostic, Range<usize>)], sources: &mut Sources) -> Vec<Diagnostic> {
        let file = sources.add(shown(&self.path(FILE)), self.text.clone());
        let placed = |(fault, at): &(Diagnostic, Range<usize>)| {
            fault.clone().at(Span { file, start: at.start as u32, end: at.end as u32 })
        };
        faults.iter().map(placed).collect()
    }

    pub(crate) fn sections(&self) -> impl Iterator<Item = &Choices> {
        self.sections.iter().map(|(_, choices)| choices)
    }

    /// What holds for one file. Of the sections that it matches, a later one wins.
    pub(crate) fn choices_for(&self, file: &Path) -> Choices {
        let real =
            dunce::canonicalize(files::folder_of(file)).unwrap_or_default().join(file.file_name().unwrap_or_default());
        let within = real.strip_prefix(&self.real_root).unwrap_or(file);
        let matching =
            self.sections.iter().filter(|(pattern, _)| pattern.as_ref().is_none_or(|own| matches(own, within)));
        matching.fold(Choices::default(), |mut all, (_, own)| {
            all.voxels_per_metre = own.voxels_per_metre.or(all.voxels_per_metre);
            (all.palette, all.snaps) = (own.palette.clone().or(all.palette), own.snaps.or(all.snaps));
            all.has_variants = own.has_variants.or(all.has_variants);
            all.export.extend(own.export.clone());
            all
        })
    }

    pub(crate) fn may_be_model(&self, within: &Path) -> bool {
        let is_listed = self.models.iter().any(|pattern| names_file(pattern, within));
        if self.models.is_empty() { files::ending(within) == "vxs" } else { is_listed }
    }

    /// Its scripts and any other files that are listed as models, from the root and in order. Each folder that is looked in
    /// goes into `folders`. Hidden folders, other projects and the output are left out.
    pub(crate) fn files(&self, folders: &Inputs) -> Result<Vec<PathBuf>, Diagnostic> {
        let within =
            |entry: &walkdir::DirEntry| entry.path().strip_prefix(&self.root).unwrap_or(entry.path()).to_owned();
        let is_wanted = |entry: &walkdir::DirEntry| {
            let is_apart =
                entry.file_type().is_dir() && (within(entry) == self.out || entry.path().join(FILE).exists());
            let is_excluded = || self.excluded.iter().any(|pattern| matches(pattern, &within(entry)));
            entry.depth() == 0 || !(entry.file_name().as_encoded_bytes().starts_with(b".") || is_apart || is_excluded())
        };
        let mut found = Vec::new();
        for entry in walkdir::WalkDir::new(&self.root).sort_by_file_name().into_iter().filter_entry(is_wanted) {
            let entry = entry.map_err(|error| Code::Io.error(format!("cannot list the project: {error}")))?;
            let path = within(&entry);
            if entry.file_type().is_dir() {
                folders.add(entry.path());
            } else if files::ending(&path) == "vxs" || self.may_be_model(&path) {
                found.push(path);
            }
        }
        Ok(found)
    }
}

/// Whether a pattern matches a path or a folder above it.
fn matches(pattern: &Pattern, path: &Path) -> bool {
    path.ancestors().any(|own| matches_exactly(pattern, own))
}

/// A folder stands for the scripts in it, and not for the pictures and notes beside them.
fn names_file(pattern: &Pattern, path: &Path) -> bool {
    let is_for_any_ending = pattern.as_str().ends_with('*');
    if files::ending(path) == "vxs" {
        matches(pattern, path)
    } else {
        !is_for_any_ending && matches_exactly(pattern, path)
    }
}

fn matches_exactly(pattern: &Pattern, path: &Path) -> bool {
    !path.as_os_str().is_empty()
        && pattern.matches_path_with(path, MatchOptions { require_literal_separator: true, ..MatchOptions::new() })
}
