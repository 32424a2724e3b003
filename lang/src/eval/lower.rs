//! What evaluating a script takes and gives.

use vxs_ir::{Code, Color, Diagnostic, FileId, Program, Rig, Volume};

use super::abridge::Abridged;
use crate::source::{Sources, limits};

/// What a script is evaluated with.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Values for its `param`s, by name, as they were typed.
    pub settings: Vec<(String, String)>,
    /// The variant to restyle it with.
    pub variant: Option<String>,
    /// A part that the script severs, whose piece is then the model.
    pub severed: Option<String>,
    /// The volume to use if the script declares none. If this has a size, a declared size must match.
    pub volume: Volume,
    /// What to call the source of that volume in messages.
    pub volume_source: String,
    /// The colours to declare if the script declares none.
    pub palette: Vec<Color>,
    /// Whether every colour then goes to the nearest of those.
    pub snaps: bool,
    /// Whether to treat the script as a rig even if it declares no part, joint or animation.
    pub is_rig: bool,
    /// Animations that were solved for an earlier state of the script.
    #[doc(hidden)]
    pub memo: Option<vxs_ir::Memo>,
    /// Asks for a snapshot of the voxels, from which a later evaluation can go on.
    #[doc(hidden)]
    pub resumption: Option<super::Resumption>,
    /// The file and byte offset of a declaration. Its first few values are recorded, for an editor's hover.
    pub(crate) watched: Option<(String, u32)>,
}

/// Finds and reads the files that scripts import. Its errors need no span, since the evaluator adds one.
pub trait Loader {
    /// The name of the file that `path` means in the file called `importer`. One file always has one name.
    fn resolve(&mut self, importer: &str, path: &str) -> Result<String, Diagnostic>;

    /// Like [`Loader::resolve`], for a file that a voxel file names, perhaps in another letter case.
    #[doc(hidden)]
    fn resolve_companion(&mut self, file: &str, name: &str) -> Result<String, Diagnostic> {
        self.resolve(file, name)
    }

    fn read(&mut self, name: &str) -> Result<String, Diagnostic>;

    fn read_bytes(&mut self, name: &str) -> Result<Vec<u8>, Diagnostic> {
        Err(Code::BadImport.error(format!("`{name}` cannot be read here")))
    }
}

/// A loader for scripts that have no files around them. `std` can still be imported.
#[derive(Clone, Copy, Debug)]
pub struct NoImports;

/// What evaluating a script gave.
#[derive(Debug)]
pub struct Lowered {
    /// Its errors and warnings, in the order of the source.
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Sources,
    pub parameters: Vec<Parameter>,
    pub variants: Vec<String>,
    /// If it exports anything, as a module does: the colours among that.
    pub exported_colors: Option<Vec<Color>>,
    pub(crate) program: Program,
    pub(crate) abridger: super::abridge::Abridger,
    pub(crate) watched_values: Vec<String>,
}

/// A `param` of the script. Its values are as a script would write them.
#[derive(Clone, Debug, Default)]
pub struct Parameter {
    pub name: String,
    pub value: String,
    /// Its lowest value, in the same unit.
    pub min: Option<String>,
    /// Its highest value, in the same unit.
    pub max: Option<String>,
    pub choices: Vec<String>,
    /// Whether its default or a bound is written as `1.0` is, which says that it is not a count, unless it is `whole`.
    pub has_decimal_point: bool,
}

impl Lowered {
    /// The program, unless there is an error other than a failed `assert`.
    pub fn program(&self) -> Option<&Program> {
        let is_sound = self.diagnostics.iter().all(|problem| !problem.is_error() || problem.is(Code::AssertionFailed));
        is_sound.then_some(&self.program)
    }

    pub fn into_program(self) -> Option<Program> {
        self.program().is_some().then_some(self.program)
    }

    /// As much of the rig as was declared without error.
    pub fn partial_rig(&self) -> &Rig {
        self.program.rig()
    }

    /// Turns each failed `assert` into a warning, for a model that is known to be unfinished.
    pub fn excuse_assertions(&mut self) {
        let failed = self.diagnostics.iter_mut().filter(|problem| problem.is(Code::AssertionFailed));
        failed.for_each(|problem| problem.severity = vxs_ir::Severity::Warning);
    }
}

impl Loader for NoImports {
    fn resolve(&mut self, _: &str, path: &str) -> Result<String, Diagnostic> {
        self.read(path)
    }

    fn read(&mut self, name: &str) -> Result<String, Diagnostic> {
        Err(Code::BadImport.error(format!("`{name}` cannot be imported here")).with_hint("only `std/…` can"))
    }
}

impl Lowered {
    /// Abridges the script. If it began with an abridged script, `earlier` is that one's `spent`. Returns `None` if the
    /// script has an error, needs voxels and has no snapshot, or may be past a limit.
    pub fn abridged(&self, earlier: [u64; 4]) -> Option<Abridged> {
        let whole = self.sources.text(FileId(0));
        let [statements, steps] = self.abridger.spent;
        let work = self
            .program
            .snapshot()
            .map(|snapshot| snapshot.work().saturating_sub(earlier[2]))
            .or(self.program.planned_work())?;
        let own = [statements, steps, work, self.sources.texts().map(|text| text.len() as u64).sum()];
        let spent: [u64; 4] = std::array::from_fn(|i| earlier[i].saturating_add(own[i]));
        let most = [limits::STATEMENTS, limits::STEPS, vxs_ir::limits::WORK, limits::SCRIPT_BYTES as u64];
        if self.diagnostics.iter().any(vxs_ir::Diagnostic::is_error) || (0..4).any(|i| spent[i] > most[i]) {
            return None;
        }
        let mut text = String::new();
        let mut done = 0;
        for spare in &self.abridger.spare {
            text += whole[done..spare.start].trim_end_matches(['\n', '\r']);
            // What follows must not become part of a comment.
            text.push('\n');
            done = spare.end;
        }
        text += whole[done..].trim_start_matches(if done > 0 { &['\n', '\r'][..] } else { &[] });
        Some(Abridged { text, spent })
    }
}
