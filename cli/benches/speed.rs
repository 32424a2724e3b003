//! Measures the figures in docs/performance.md. `VXS_CORPUS` names a folder with `scripts/`; without it, the
//! examples stand in.

#![expect(clippy::print_stdout, reason = "the figures are this program's output")]

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use block_mesh::ndshape::{RuntimeShape, Shape};
use block_mesh::{GreedyQuadsBuffer, MergeVoxel, RIGHT_HANDED_Y_UP_CONFIG, Voxel, VoxelVisibility, greedy_quads};
use vxs_backend_mesh::Mesh;
use vxs_ir::Model;
use vxs_lang::{NoImports, Options};

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let (meshed, built) = match std::env::var_os("VXS_CORPUS").map(|corpus| PathBuf::from(corpus).join("scripts")) {
        Some(scripts) => (vec![scripts.join("monu9.vxs"), scripts.join("teapot.vxs")], scripts.join("fortress.vxs")),
        None => {
            let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples");
            (vec![examples.join("fighter.vxs")], examples.join("tank.vxs"))
        }
    };
    // First, while this process is small: a child's peak memory starts from its parent's.
    ["cpu", "auto"].iter().for_each(|renderer| build(&built, renderer, folder.path()));
    let mut check = Command::new(env!("CARGO_BIN_EXE_vxs"));
    check.arg("check").arg(&built);
    println!("check {}: {:.0} ms", name(&built), time(5, || run(&mut check)));
    calls(folder.path());
    meshed.iter().for_each(|script| meshing(script));
    expansion();
    baking();
}

/// The median of some runs, in milliseconds.
fn time<T>(runs: usize, mut run: impl FnMut() -> T) -> f64 {
    let once = |_| {
        let start = Instant::now();
        black_box(run());
        start.elapsed().as_secs_f64() * 1000.0
    };
    let mut times: Vec<_> = (0..runs).map(once).collect();
    times.sort_by(f64::total_cmp);
    times[runs / 2]
}

fn compile(text: &str) -> Model {
    let program = vxs_lang::lower("bench.vxs", text, &Options::default(), &mut NoImports).into_program();
    program.expect("a script without errors").compile().expect("within the limits")
}

fn name(script: &Path) -> String {
    script.file_stem().unwrap_or_default().to_string_lossy().into()
}

fn run(command: &mut Command) {
    assert!(command.stdout(Stdio::null()).stderr(Stdio::null()).status().expect("it starts").success());
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Dense(u32);

impl Voxel for Dense {
    fn get_visibility(&self) -> VoxelVisibility {
        if self.0 == 0 { VoxelVisibility::Empty } else { VoxelVisibility::Opaque }
    }
}

impl MergeVoxel for Dense {
    type MergeValue = u32;

    fn merge_value(&self) -> u32 {
        self.0
    }
}

/// Each mesher starts from its own form of the grid, on one thread.
fn meshing(script: &Path) {
    let model = compile(&std::fs::read_to_string(script).expect("a readable script"));
    let padded = model.size().map(|extent| extent as u32 + 2);
    let shape = RuntimeShape::<u32, 3>::new(padded);
    let mut dense = vec![Dense(0); shape.usize()];
    for (cell, material) in model.grids()[0].voxels() {
        dense[shape.linearize(cell.map(|part| part as u32 + 1)) as usize] = Dense(material.0 + 1);
    }
    let mut buffer = GreedyQuadsBuffer::new(dense.len());
    let theirs = time(21, || {
        greedy_quads(
            &dense,
            &shape,
            [0; 3],
            padded.map(|extent| extent - 1),
            &RIGHT_HANDED_Y_UP_CONFIG.faces,
            &mut buffer,
        )
    });

    let mesh = || Mesh::of_grid(&model.grids()[0], model.palette()).expect("within the limit");
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread");
    let (ours, quads, their_quads) =
        (one_thread.install(|| time(101, mesh)), mesh().quads().len(), buffer.quads.num_quads());
    println!(
        "mesh {}: {ours:.2} ms and {quads} quads; block-mesh {theirs:.2} ms and {their_quads} quads; {:.1}× as fast, {:+.1}% quads",
        name(script),
        theirs / ours,
        100.0 * (quads as f64 / their_quads as f64 - 1.0)
    );
}

fn build(script: &Path, renderer: &str, folder: &Path) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_vxs"));
    command.arg("build").arg(script).args(["--renderer", renderer]).current_dir(folder);
    let millis = time(5, || run(&mut command));
    println!("build {} with --renderer {renderer}: {millis:.0} ms, {}", name(script), largest_child());
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "std does not report a child's memory")]
fn largest_child() -> String {
    // SAFETY: all zeros is a valid `rusage`, and the pointer is to a live one.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    unsafe { libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage) };
    format!("{} MB at most", usage.ru_maxrss * 1024 / 1_000_000)
}

#[cfg(not(target_os = "linux"))]
fn largest_child() -> String {
    "memory not measured on this system".into()
}

fn written_out(statements: usize) -> String {
    let line =
        |i: usize| format!("fill-box at=({}, {}, {}) size=(2, 1, 3) color=#3a4a5a\n", i % 50, i / 50 % 50, i / 2500);
    (0..statements).map(line).collect()
}

fn calls(folder: &Path) {
    let voxel = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_voxel"));
        command.args(arguments.split(' ')).current_dir(folder);
        time(21, || run(&mut command))
    };
    std::fs::write(folder.join("voxel.config.json"), r#"{"width": 64, "height": 64, "depth": 64}"#)
        .expect("a writable folder");
    let floor = voxel("--version");
    for lines in [1000, 100_000] {
        std::fs::write(folder.join("actions.vxs"), written_out(lines)).expect("a writable folder");
        println!("one call on {lines} lines: {:.1} ms; --version {floor:.1} ms", voxel("clear-voxel --at 1,2,3"));
    }
}

fn expansion() {
    let looped = "component brick { fill-box at=(0, 0, 0) size=(2, 1, 3) color=#3a4a5a }
        for i in 0..100000 { use brick at=(mod(i, 50), mod(floor(i / 50), 50), floor(i / 2500)) }";
    let plain = written_out(100_000);
    assert!(compile(looped).grids()[0].voxels() == compile(&plain).grids()[0].voxels());
    let [expanded, written] = [looped, &plain].map(|text| time(7, || compile(text)));
    println!(
        "100,000 statements: {expanded:.0} ms through `for` and `use`, {written:.0} ms written out; {:.2}× as long",
        expanded / written
    );
}

fn baking() {
    let rat = compile("import \"std/creature\" as creature\nuse creature.quadruped");
    let (baker, walk) = (vxs_ir::bake::Baker::new(&rat).expect("small enough"), &rat.rig().animations[0]);
    let (mut step, mut count) = (0.0, 0);
    let millis = time(1001, || {
        step += 1.0;
        count = baker.bake_at(walk, 83.0 * step, step).expect("small enough").grid.count();
    });
    println!("baking a walking rat of {count} voxels, at any heading: {millis:.3} ms");
}
