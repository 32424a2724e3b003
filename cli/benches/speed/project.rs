//! Building a project of many small models.

use std::process::Command;

use super::Bench;
use super::measure::{compare, median, run, time};

const MODEL: &str = include_str!("../../templates/crate.vxs");

pub(crate) fn build(bench: &Bench) {
    let model =
        |nth: usize, note: usize| format!("{MODEL}set-voxel at=(0, {}, 0) color=#{:06x}\n", nth % 16, 977 * nth + note);
    let start = |count: usize| {
        let folder = bench.path(&format!("project{count}"));
        std::fs::create_dir_all(&folder).expect("a writable folder");
        bench.write(&format!("project{count}/vxs.toml"), "out = \"assets\"\n");
        (0..count).for_each(|nth| bench.write(&format!("project{count}/m{nth}.vxs"), model(nth, 0)));
        folder
    };
    let [few, many] = [50, 500].map(start);
    let call = |folder: &std::path::Path, arguments: &str| {
        let mut command = bench.vxs(arguments);
        command.current_dir(folder);
        command
    };
    let afresh = |command: &mut Command| {
        let folder = command.get_current_dir().expect("a folder").to_owned();
        ["assets", ".vxs-state"].iter().for_each(|made| _ = std::fs::remove_dir_all(folder.join(made)));
        time(1, || run(command))
    };
    let mut commands = [call(&many, "build"), call(&few, "build"), call(&many, "build")];
    commands[0].env("RAYON_NUM_THREADS", "1");
    let rounds = Vec::from_iter((0..5).map(|_| commands.each_mut().map(afresh)));
    let [one, small, all] = [0, 1, 2].map(|nth| median(rounds.iter().map(|round| round[nth]).collect()));
    println!(
        "500 models: {all:.0} ms; {:.2} times as fast as on one thread; {:.1}× the time of 50",
        one / all,
        all / small
    );

    let [(idle, _), (alone, _)] =
        compare(11, [&mut call(&many, "build"), &mut call(&many, "export m7.vxs --out ../m7.glb")]);
    let edited = (1..8).map(|note| {
        bench.write("project500/m7.vxs", model(7, 0x40_0000 + note));
        time(1, || run(&mut call(&many, "build")))
    });
    println!(
        "with nothing to do: {idle:.1} ms; after one edit: {:.0} ms; that model's export alone: {alone:.1} ms",
        median(edited.collect())
    );
}
