//! Benchmarks of whole commands, from the start of the process to its exit.

use super::measure::{compare, run};
use super::{Bench, bare_wgpu, name, recorded};

pub(crate) fn calls(bench: &Bench) {
    let voxel = |arguments| bench.command(env!("CARGO_BIN_EXE_voxel"), arguments);
    bench.write("voxel.config.json", r#"{"width": 64, "height": 64, "depth": 64}"#);
    for lines in [1000, 100_000] {
        bench.write("actions.vxs", recorded(lines));
        let mut call = voxel("fill-box --at 1,2,3 --size 4,5,6 --color #56684a");
        let [(cold, _)] = compare(1, [&mut call]);
        let [(floor, _), (warm, _)] = compare(101, [&mut voxel("--version"), &mut call]);
        println!(
            "one call on {lines} lines: {warm:.1} ms, {:.2}× --version's {floor:.1} ms; {cold:.0} ms without its cache",
            warm / floor
        );
    }
}

/// Calls on scripts that need their voxels or a solver.
pub(crate) fn rig_calls(bench: &Bench) {
    let tool = |arguments| bench.command(env!("CARGO_BIN_EXE_voxel-anim"), arguments);
    let walker = include_str!("../../templates/walker.vxs").lines().filter(|line| !line.starts_with("volume"));
    let long = walker.map(|line| format!("{line}\n")).collect::<String>()
        + "define-part block\n"
        + &recorded(100_000).replace("fill-box", "fill-box part=block")
        + "define-socket top part=block at=bounds(\"block\").max\nadd-pin animation=idle place=foot_l\n";
    let dog = "import \"std/creature\" as creature\nuse creature.quadruped preset=dog size=160\n".to_owned();
    bench.write("voxel-anim.config.json", r#"{"width": 256, "height": 256, "depth": 256}"#);
    for (name, script, part) in
        [("100,000 lines with a gait, a pin and a query", long, "block"), ("a dog of size 160", dog, "head")]
    {
        bench.write("rig.vxs", script);
        let mut shape = tool("fill-box --at 1,2,3 --size 4,5,6 --color #56684a --part");
        let mut socket = tool("define-socket --name extra --at 1,2,3 --part");
        let [(cold, _)] = compare(1, [shape.arg(part)]);
        let [(shape, _), (socket, _)] = compare(41, [&mut shape, socket.arg(part)]);
        println!("one call on {name}: a shape {shape:.1} ms, a socket {socket:.1} ms; the first {cold:.0} ms");
    }
}

pub(crate) fn pack(bench: &Bench) {
    const COUNT: usize = 500;
    bench.write("small.vxs", include_str!("../../templates/crate.vxs"));
    run(&mut bench.vxs("export small.vxs --out small.vox"));
    let bytes = std::fs::read(bench.path("small.vox")).expect("a model");
    let mut all = bench.vxs("export --out pack");
    for name in (0..COUNT).map(|index| format!("small{index}.vox")) {
        bench.write(&name, &bytes);
        all.arg(name);
    }
    let [(all, _), (one, _)] = compare(5, [&mut all, &mut bench.vxs("export small.vox --out small.glb")]);
    println!(
        "{COUNT} small .vox files to .glb: {all:.0} ms in one call, and {:.0} ms in a process each",
        one * COUNT as f64
    );
}

pub(crate) fn convert(bench: &Bench) {
    bench.models.iter().for_each(|model| to_glb(bench, model, 41));
}

/// Rolling ground in 256³, with layers of rock and a tower that reaches the top.
pub(crate) fn schematic(bench: &Bench) {
    bench.write(
        "land.vxs",
        "for x in 0..256 { for z in 0..256 {\n\
           let top = round(120 + 40 * sin(x / 19) * cos(z / 23))\n\
           fill-box at=(x, 0, z) size=(1, top, 1) color=#808080\n\
           fill-box at=(x, top, z) size=(1, 4, 1) color=#8a5a30\n\
           set-voxel at=(x, top + 4, z) color=#4a8a30\n\
         } }\n\
         fill-box at=(120, 0, 120) size=(16, 256, 16) color=#a04030\n",
    );
    run(&mut bench.vxs("export land.vxs --out land.schem"));
    to_glb(bench, &bench.path("land.schem"), 5);
}

fn to_glb(bench: &Bench, model: &std::path::Path, runs: usize) {
    let name = model.file_name().unwrap_or_default().to_string_lossy();
    let mut ours = bench.vxs("export --out model.glb");
    ours.arg(model);
    let Some(vengi) = std::env::var_os("VXS_VENGI") else {
        return println!("{name} to .glb: {:.1} ms", compare(runs, [&mut ours])[0].0);
    };
    let mut theirs = bench.command(vengi, "-set voxformat_meshmode 3 --output theirs.glb -f --input");
    let [(ours, _), (theirs, _)] = compare(runs, [&mut ours, theirs.arg(model)]);
    println!("{name} to .glb: {ours:.1} ms, {:.2}× vengi-voxconvert's {theirs:.1} ms", ours / theirs);
}

pub(crate) fn voxelising(bench: &Bench) {
    let mut ours = bench.vxs("export --resolution 256 --solid --out solid.vox");
    let name = name(&bench.mesh);
    ours.arg(&bench.mesh);
    let Some(vengi) = std::env::var_os("VXS_VENGI") else {
        return println!("{name}.glb to a solid .vox at 256: {:.1} ms", compare(21, [&mut ours])[0].0);
    };
    let flags = "-set voxformat_voxelsize 256 -set voxformat_voxelizemode 1 --output theirs.vox -f --input";
    let [(ours, _), (theirs, _)] = compare(21, [&mut ours, bench.command(vengi, flags).arg(&bench.mesh)]);
    println!(
        "{name}.glb to a solid .vox at 256: {ours:.1} ms, {:.2}× vengi-voxconvert's {theirs:.1} ms",
        ours / theirs
    );
}

pub(crate) fn tracing(bench: &Bench) {
    let model = &bench.models[1];
    let time =
        |flags: &str, runs| compare(runs, [bench.vxs(&format!("render {flags} --out traced.png")).arg(model)])[0].0;
    let [preview, clay, pixel] = ["preview", "clay", "pixel"].map(|style| time(&format!("--style {style}"), 11));
    let studio = time("--style studio --size 1024", 3);
    println!(
        "{}: preview {preview:.0} ms, clay {clay:.0} ms, pixel {pixel:.0} ms; studio at 1024² {studio:.0} ms",
        name(model)
    );
    bench.write("hero.vxs", include_str!("../../../examples/hero.vxs"));
    let [(build, _), (still, _)] = compare(
        3,
        [
            &mut bench.vxs("build hero.vxs --style studio"),
            &mut bench.vxs("render hero.vxs --style studio --out traced.png"),
        ],
    );
    println!("the hero's build in the studio style: {build:.0} ms, {:.1}× one still", build / still);
    let Some(python) = std::env::var_os("VXS_PYTHON") else { return };
    run(bench.vxs("export --out traced.ply --origin 0,0,0").arg(model));
    bench.write("trace.py", include_str!("trace_in_mitsuba.py"));
    let mut pairs = [(); 3].map(|()| {
        let said = bench.command(&python, "trace.py traced.ply").output().expect("Python runs").stdout;
        let theirs = String::from_utf8_lossy(&said).lines().last().and_then(|line| line.parse::<f64>().ok());
        (time("--style studio --samples 64 --view iso", 1), theirs.expect("Mitsuba's time"))
    });
    pairs.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
    let (ours, theirs) = pairs[1];
    println!("at 512² and 64 samples: {ours:.0} ms, {:.1} times as fast as Mitsuba's {theirs:.0} ms", theirs / ours);
}

pub(crate) fn pictures(bench: &Bench) {
    let model = &bench.models[0];
    let rig = &bench.rig;
    let picture = |renderer: &str| {
        let mut command = bench.vxs(&format!("render --renderer {renderer} --out {renderer}.png"));
        command.arg(model);
        command
    };
    let [(cpu_alone, _)] = compare(11, [&mut picture("cpu")]);
    let [(build_cpu, memory)] = compare(5, [bench.vxs("build --renderer cpu").arg(rig)]);
    println!(
        "build {} on the CPU: {build_cpu:.0} ms and {memory:.0} MB; one picture of {}: {cpu_alone:.0} ms",
        name(rig),
        name(model)
    );
    if !picture("gpu").output().is_ok_and(|output| output.status.success()) {
        return println!("there is no graphics adapter, so wgpu is not measured");
    }
    run(bench.vxs("export --out bare.stl --up y --origin 0,0,0 --mesh watertight").arg(model));
    let mut bare =
        bench.command(std::env::current_exe().expect("this program"), &format!("{} bare.stl", bare_wgpu::ARGUMENT));
    bare.env("NODEVICE_SELECT", "1");
    let [(bare, _), (gpu, _), (cpu, _), (build, memory)] =
        compare(11, [&mut bare, &mut picture("gpu"), &mut picture("cpu"), bench.vxs("build --renderer gpu").arg(rig)]);
    println!(
        "one picture of {}: bare wgpu {bare:.0} ms; wgpu {gpu:.0} ms, {:.2}×; CPU {cpu:.0} ms, {:.2}×",
        name(model),
        gpu / bare,
        cpu / bare
    );
    println!(
        "build {} through wgpu: {build:.0} ms, {:.1}× that wgpu picture, and {memory:.0} MB",
        name(rig),
        build / gpu
    );
}

/// Every clip of the knight, imported from its mesh, from 8 directions at 6 times.
pub(crate) fn atlas(bench: &Bench) {
    let knight = Some(bench.mesh.with_file_name("knight.glb")).filter(|file| file.exists());
    match knight {
        Some(file) => drop(run(bench.vxs("import --out figure.vxs").arg(file))),
        None => bench.write("figure.vxs", include_str!("../../../examples/hero.vxs")),
    }
    let draw = |style: &str| bench.vxs(&format!("render figure.vxs --atlas 8x6 --style {style} --out atlas.png"));
    let [(preview, _), (pixel, _)] = compare(3, [&mut draw("preview"), &mut draw("pixel")]);
    println!("an atlas of 8x6: {preview:.0} ms, and {pixel:.0} ms in the pixel style");
}

pub(crate) fn terrain(bench: &Bench) {
    bench.write(
        "terrain.vxs",
        "volume size=(1024, 1024, 1024)
        for x in 0..512 { for z in 0..512 {
          let height = round(40 + 900 * noise(1, (x, 0, z) / 260) + 30 * noise(2, (x, 0, z) / 24))
          fill-box at=(2 * x, 0, 2 * z) size=(2, height, 2) color=#7a6a55
          fill-box at=(2 * x, height, 2 * z) size=(2, 1, 2) color=(if height > 700 then #f2f0e9 else #4f9145)
        } }",
    );
    let [(millis, memory)] = compare(1, [&mut bench.vxs("build terrain.vxs")]);
    let facts = bench.vxs("inspect terrain.vxs --json").output().expect("it runs").stdout;
    let faces = &serde_json::from_slice::<serde_json::Value>(&facts).expect("JSON")["parts"][0]["exposedFaces"];
    println!("a 1024³ terrain of 524,288 statements and {faces} faces: {:.1} s and {memory:.0} MB", millis / 1000.0);
}
