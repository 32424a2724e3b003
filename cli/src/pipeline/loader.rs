//! Evaluating a script from a file, with imports confined to its root folder.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use vxs_ir::interchange::voxels::{self, ReadOptions};
use vxs_ir::{Choice, Code, Diagnostic, FileId, Model};
use vxs_lang::limits::SCRIPT_BYTES;
use vxs_lang::{Loader, Lowered, Options, Sources};
use xxhash_rust::xxh3::xxh3_64;

use super::project::{Choices, Project};
use super::protected::Protected;
use crate::system::files::{self, Text, folder_of, io_error, shown, without_dots};
use crate::system::process;
use crate::system::report::{Done, Failure, Report};
use crate::system::watch::Inputs;

#[derive(Clone, Debug)]
pub(crate) struct Setting {
    pub(crate) script: PathBuf,
    /// The folder that imports stay within; if `None`, the project's or else the script's own.
    pub(crate) root: Option<PathBuf>,
    /// With what it says of this script.
    pub(crate) project: Option<(Arc<Project>, Choices)>,
    pub(crate) options: Options,
    /// How to read a file that is not a script.
    pub(crate) reading: ReadOptions,
    pub(crate) inputs: Inputs,
    /// The hash of each file that the script has imported or placed, by name.
    contents: Arc<Mutex<BTreeMap<String, u64>>>,
}

/// A compiled model, with the sources that its diagnostics point into.
pub(crate) struct Compiled {
    pub(crate) model: Model,
    pub(crate) sources: Sources,
    pub(crate) parameters: Vec<vxs_lang::Parameter>,
    pub(crate) variants: Vec<String>,
    /// The name of the format that the model was read from, or `None` for a script.
    pub(crate) format: Option<String>,
    pub(crate) is_from_mesh: bool,
    pub(crate) has_exports: bool,
    pub(crate) notes: vxs_ir::interchange::voxels::Notes,
}

pub(crate) struct FileLoader<'a> {
    setting: &'a Setting,
    /// The path on disk of each file, by the name that messages use for it.
    paths: HashMap<String, PathBuf>,
}

impl Compiled {
    pub(crate) fn is_empty(&self) -> bool {
        self.model.count() == 0 && self.model.frames().is_empty()
    }
}

impl Setting {
    /// The setting for a script, with whatever its project says.
    pub(crate) fn new(script: PathBuf, root: Option<PathBuf>, options: Options) -> Self {
        let mut setting = Self::alone(script, root, options);
        let project = Project::around(folder_of(&setting.script));
        let choices = project.as_ref().map(|project| project.choices_for(&setting.script)).unwrap_or_default();
        project.iter().for_each(|project| setting.inputs.extend(project.inputs.stamps()));
        let options = &mut setting.options;
        (options.volume.voxels_per_metre, options.snaps) = (choices.voxels_per_metre, choices.snaps == Some(true));
        options.palette = choices.palette.clone().unwrap_or_default();
        Self { project: project.map(|project| (project, choices)), ..setting }
    }

    pub(super) fn alone(script: PathBuf, root: Option<PathBuf>, options: Options) -> Self {
        let inputs = Inputs::default();
        inputs.add(&script);
        Self { script, root, project: None, options, reading: ReadOptions::default(), inputs, contents: Arc::default() }
    }

    pub(crate) fn protected(&self) -> Protected {
        Protected::new(self.inputs.list())
    }

    pub(crate) fn lower(&self, text: String) -> Lowered {
        self.lower_with(&shown(&self.script), text, &mut self.loader())
    }

    pub(crate) fn lower_with(&self, name: &str, text: String, loader: &mut dyn Loader) -> Lowered {
        let mut lowered = vxs_lang::lower(name, text, &self.options, loader);
        let faults = self.project.iter().flat_map(|(project, _)| project.faults_in(&mut lowered.sources));
        lowered.diagnostics.splice(..0, Vec::from_iter(faults));
        lowered
    }

    /// The file with what evaluating it gives, for a command that rewrites it. A file that is no script is refused.
    pub(crate) fn read_script(&self) -> Done<(Text, Lowered)> {
        let file = self.read()?;
        let lowered = self.lower(file.text.clone());
        self.check_is_script(&lowered)?;
        Ok((file, lowered))
    }

    /// Like `lower`, for a model that is still being made: a failed `assert` is a warning, and so is an unmet constraint.
    pub(crate) fn lower_unfinished(&self, text: String) -> Lowered {
        let mut lowered = self.lower(text);
        lowered.excuse_assertions();
        let of_solving = lowered.program().map(vxs_ir::lint::of_solving).unwrap_or_default();
        lowered.diagnostics.extend(of_solving);
        lowered
    }

    /// A hash of all that decides what the script means, other than its own text. Ask once it has been evaluated.
    pub(crate) fn context_hash(&self) -> u64 {
        let Options { settings, variant, severed, volume, is_rig, palette, snaps, .. } = &self.options;
        let contents = self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        let context = (process::build_id(), settings, variant, severed, volume, is_rig, palette, snaps, &*contents);
        xxh3_64(format!("{context:?}").as_bytes())
    }

    pub(crate) fn loader(&self) -> FileLoader<'_> {
        FileLoader { setting: self, paths: HashMap::new() }
    }

    /// A copy of this setting with a fresh record of the files read.
    pub(crate) fn renewed(&self) -> Self {
        Self {
            reading: self.reading.clone(),
            ..Self::new(self.script.clone(), self.root.clone(), self.options.clone())
        }
    }

    /// Evaluates and voxelises, reporting every diagnostic.
    pub(crate) fn compile(&self, text: String, report: &mut Report) -> Done<Compiled> {
        self.finish(self.lower(text), report)
    }

    /// Gives one error for a text that is plainly something else, in place of one for each of its lines.
    pub(crate) fn check_is_script(&self, lowered: &Lowered) -> Done {
        let name = shown(&self.script);
        let text = lowered.sources.text(FileId(0));
        let claims_to_be = name.to_lowercase().ends_with(".vxs") || text.lines().any(|line| line.starts_with("vxs "));
        let errors = lowered.diagnostics.iter().filter(|problem| problem.is_error()).count();
        let is_mostly_errors = || errors > 2 && errors >= vxs_lang::limits::DIAGNOSTICS.min(text.lines().count() / 2);
        if lowered.program().is_none() && !claims_to_be && (voxels::other_format(&name).is_some() || is_mostly_errors())
        {
            return Err(voxels::unreadable(&name).into());
        }
        Ok(())
    }

    pub(super) fn finish(&self, mut lowered: Lowered, report: &mut Report) -> Done<Compiled> {
        report.add(&lowered.sources, &lowered.diagnostics);
        if lowered.diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Failure::reported());
        }
        let sources = std::mem::take(&mut lowered.sources);
        let parameters = std::mem::take(&mut lowered.parameters);
        let variants = std::mem::take(&mut lowered.variants);
        let has_exports = lowered.exported_colors.is_some();
        let program = lowered.into_program().ok_or_else(Failure::reported)?;
        match process::in_parallel(|| program.compile()) {
            Ok(model) => Ok(Compiled {
                model,
                sources,
                parameters,
                variants,
                format: None,
                is_from_mesh: false,
                has_exports,
                notes: Default::default(),
            }),
            Err(error) => Err(Failure::in_sources(&sources, vec![error])),
        }
    }

    pub(crate) fn read(&self) -> Done<Text> {
        Text::read(&self.script, SCRIPT_BYTES)
    }
}

impl Loader for FileLoader<'_> {
    fn resolve(&mut self, importer: &str, path: &str) -> Result<String, Diagnostic> {
        let script = &self.setting.script;
        let root = self.setting.root.as_ref().or(self.setting.project.as_ref().map(|(project, _)| &project.root));
        let root = root.map_or(folder_of(script), PathBuf::as_path);
        let real = |path: &Path| dunce::canonicalize(path).map_err(|error| io_error("read", path, &error));
        let real_root = real(root)?;
        let outside = || {
            Code::OutsideRoot.error(format!("`{path}` is outside the root folder"))
                .with_hint("an import is a relative path that stays within the script's folder, links included; a vxs.toml above it, or `--root DIR`, widens that")
        };
        let base = match self.paths.get(importer) {
            Some(importer) => folder_of(importer).to_owned(),
            None => real(folder_of(script))?,
        };
        // Checked before the disk is asked, so that a script cannot learn what exists outside.
        let lexical = without_dots(&base.join(path));
        if Path::new(path).has_root() || !lexical.starts_with(&real_root) {
            return Err(outside());
        }
        self.setting.inputs.add(&lexical);
        let found = dunce::canonicalize(&lexical).map_err(|error| {
            let mut error =
                io_error("import", Path::new(path), &error).with_hint("the path is relative to the importing file");
            error.code = Code::BadImport.word();
            error
        })?;
        let within = found.strip_prefix(&real_root).map_err(|_| outside())?;
        let mut name = if dunce::canonicalize(script).is_ok_and(|script| script == found) {
            shown(script)
        } else {
            shown(&without_dots(&root.join(within)))
        };
        // That prefix belongs to the built-in modules.
        if name.starts_with("std/") && name != shown(script) {
            name.insert_str(0, "./");
        }
        self.paths.insert(name.clone(), found);
        Ok(name)
    }

    fn resolve_companion(&mut self, file: &str, name: &str) -> Result<String, Diagnostic> {
        let name = files::name_on_disk(folder_of(self.path_of(file)?), name);
        self.resolve(file, &name)
    }

    fn read(&mut self, name: &str) -> Result<String, Diagnostic> {
        let bytes = self.read_noted(name, SCRIPT_BYTES)?;
        Ok(Text::decode(bytes, name).map_err(Failure::into_diagnostic)?.text)
    }

    fn read_bytes(&mut self, name: &str) -> Result<Vec<u8>, Diagnostic> {
        self.read_noted(name, voxels::MOST_BYTES)
    }
}

impl FileLoader<'_> {
    fn read_noted(&self, name: &str, most_bytes: usize) -> Result<Vec<u8>, Diagnostic> {
        let bytes = files::read_plain(self.path_of(name)?, most_bytes)?;
        self.setting.contents.lock().unwrap_or_else(PoisonError::into_inner).insert(name.into(), xxh3_64(&bytes));
        Ok(bytes)
    }

    pub(crate) fn path_of(&self, name: &str) -> Result<&Path, Diagnostic> {
        self.paths.get(name).map(PathBuf::as_path).ok_or_else(|| Code::BadImport.error(format!("{name} has gone")))
    }
}
