//! Measures the figures in docs/performance.md, each beside a baseline. An argument chooses sections by name.
//!
//! `VXS_CORPUS` names a folder with `vox/`, `meshes/` and `scripts/`. Without it, the examples stand in. `VXS_VENGI` names
//! the program vengi-voxconvert, to convert the same files in turn with us. `VXS_PYTHON` names a Python that has Mitsuba.
#![expect(clippy::print_stdout, reason = "the figures are this program's output")]

mod bare_wgpu;
mod commands;
mod editor;
mod growth;
mod library;
mod measure;
mod meshing;
mod motion;
mod project;

use std::path::{Path, PathBuf};

/// What is measured, and where.
struct Bench {
    folder: tempfile::TempDir,
    /// `.vox` files. The first is the one that is pictured.
    models: Vec<PathBuf>,
    rig: PathBuf,
    mesh: PathBuf,
}

type Section = (&'static str, fn(&Bench));

/// Sections that measure memory come first, since a child process's peak starts from its parent's size.
const SECTIONS: [Section; 21] = [
    ("pictures", commands::pictures),
    ("scaling", growth::scaling),
    ("growth", growth::run),
    ("terrain", commands::terrain),
    ("calls", commands::calls),
    ("calls", commands::rig_calls),
    ("convert", commands::convert),
    ("convert", commands::schematic),
    ("pack", commands::pack),
    ("project", project::build),
    ("voxelising", commands::voxelising),
    ("tracing", commands::tracing),
    ("atlas", commands::atlas),
    ("solving", motion::solving),
    ("checking", motion::checking),
    ("meshing", meshing::run),
    ("completion", editor::completion),
    ("viewer", editor::viewer),
    ("library", library::run),
    ("form", library::form),
    ("life", library::life),
];

fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    if let [first, mesh] = &words[..]
        && first == bare_wgpu::ARGUMENT
    {
        return bare_wgpu::draw(mesh.as_ref());
    }
    let bench = Bench::new();
    SECTIONS
        .iter()
        .filter(|(name, _)| words.is_empty() || words.iter().any(|word| word == name))
        .for_each(|(_, run)| run(&bench));
}

impl Bench {
    fn new() -> Self {
        let mut bench = Self {
            folder: tempfile::tempdir().expect("a temporary folder"),
            models: Vec::new(),
            rig: example("tank"),
            mesh: "rock.glb".into(),
        };
        if let Some(corpus) = std::env::var_os("VXS_CORPUS").map(PathBuf::from) {
            bench.models =
                ["monu9", "monu10", "dragon", "menger"].map(|name| corpus.join(format!("vox/{name}.vox"))).into();
            bench.rig = corpus.join("scripts/fortress.vxs");
            bench.mesh = corpus.join("meshes/horse.glb");
            return bench;
        }
        for name in ["castle", "mossy-rock"] {
            bench.models.push(bench.path(&format!("{name}.vox")));
            measure::run(bench.vxs(&format!("export --out {name}.vox")).arg(example(name)));
        }
        measure::run(bench.vxs("export --out rock.glb").arg(example("mossy-rock")));
        bench
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).expect("a writable folder");
    }

    fn command(&self, program: impl AsRef<Path>, arguments: &str) -> std::process::Command {
        let mut command = std::process::Command::new(program.as_ref());
        command.args(arguments.split(' ')).current_dir(self.folder.path());
        command
    }

    fn vxs(&self, arguments: &str) -> std::process::Command {
        self.command(env!("CARGO_BIN_EXE_vxs"), arguments)
    }
}

fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../examples/{name}.vxs"))
}

fn name(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// A script like those that a recorder writes. Up to 160,000 statements, the model fits in 64 cells a side.
fn recorded(statements: usize) -> String {
    let line =
        |i: usize| format!("fill-box at=({}, {}, {}) size=(2, 1, 3) color=#3a4a5a\n", i % 50, i / 50 % 50, i / 2500);
    (0..statements).map(line).collect()
}
