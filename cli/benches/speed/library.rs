//! Evaluating and baking, within one process.

use vxs_ir::Model;
use vxs_ir::bake::Baker;
use vxs_lang::{NoImports, Options};

use super::measure::time;
use super::{Bench, recorded};

pub(crate) fn run(_: &Bench) {
    let looped = "component brick { fill-box at=(0, 0, 0) size=(2, 1, 3) color=#3a4a5a }
        for i in 0..100000 { use brick at=(mod(i, 50), mod(floor(i / 50), 50), floor(i / 2500)) }";
    let plain = recorded(100_000);
    assert!(compile(looped).grids()[0].voxels() == compile(&plain).grids()[0].voxels());
    let [expanded, written] = [looped, &plain].map(|text| time(7, || compile(text)));
    println!(
        "100,000 statements: {expanded:.0} ms through `for` and `use`, {written:.0} ms written out; {:.2}×",
        expanded / written
    );

    let rat = compile("import \"std/creature\" as creature\nuse creature.quadruped size=43");
    let baker = Baker::new(&rat).expect("small enough");
    let walk = &rat.rig().animations[0];
    let mut step = 0.0;
    let mut count = 0;
    let millis = time(1001, || {
        step += 1.0;
        count = baker.bake_at(walk, 83.0 * step, step).expect("small enough").grid.count();
    });
    println!("baking a walking rat of {count} voxels, at any heading: {millis:.3} ms");
}

/// Each shape is timed beside an older one of about its size, and the ship beside one that is made of formulas.
pub(crate) fn form(bench: &Bench) {
    let loft = "fill-loft color=#808080 sections=[(center=(0, 0, 0), size=40, round=60%),
        (center=(0, 0, 120), size=64, round=80%), (center=(0, 9, 255), size=(9, 40))]";
    let sheet = "fill-sheet color=#808080 points=[[(0, 0, 0), (128, 20, 0), (255, 0, 0)],
        [(0, 20, 128), (128, 70, 128), (255, 20, 128)], [(0, 0, 255), (128, 20, 255), (255, 0, 255)]]";
    let tube = "fill-tube color=#808080 points=[(0, 0, 32), (0, 9, 128), (0, 0, 223)] r=32";
    let dome = "fill-ellipsoid color=#808080 center=(0.5, 0, 0) radii=(128, 35, 128) hollow=1";
    for (name, ours, peer, other) in
        [("a loft of 256×64×64", loft, "a tube", tube), ("a sheet of 256×256", sheet, "a hollow ellipsoid", dome)]
    {
        let [ours, other] = [ours, other].map(|text| time(21, || compile(text)));
        println!("{name}: {ours:.1} ms; {peer}: {other:.1} ms");
    }
    let trial = bench.rig.with_file_name("../trials/ship.vxs");
    for ship in [super::example("ship"), trial].iter().filter(|ship| ship.exists()) {
        let text = std::fs::read_to_string(ship).expect("a readable script");
        println!("compiling {}: {:.0} ms", ship.display(), time(7, || compile(&text)));
    }
}

fn compile(text: &str) -> Model {
    let program = vxs_lang::lower("bench.vxs", text, &Options::default(), &mut NoImports).into_program();
    program.expect("a script without errors").compile().expect("within the limits")
}

/// Cloth and particles at one size and at ten times that, and the ship with all its life.
pub(crate) fn life(_: &Bench) {
    let cloth = |side: u32| {
        format!(
            "define-part flag {{ fill-box at=(0, 200, 0) size=({side}, {side}, 1) color=#808080 }}
            define-cloth part=flag pin=[(0, 200, 0), (0, {}, 0)]\nadd-wind\ndefine-animation idle period-ms=2s",
            199 + side
        )
    };
    let smoke = |count: u32| {
        format!("add-particles smoke place=(0, 0, 0) count={count} gravity=-10%\ndefine-animation idle period-ms=2s")
    };
    let simulating = |text: String| {
        let model = compile(&text);
        time(7, || model.fully_alive().expect("within the limits").grids().len())
    };
    let [small, large] = [32, 101].map(cloth).map(simulating);
    println!("cloth of 32×32 for 2 s: {small:.0} ms; ten times the cloth: {:.1} times as long", large / small);
    let [few, many] = [100, 1000].map(smoke).map(simulating);
    println!("100 particles for 2 s: {few:.1} ms; ten times as many: {:.1} times as long", many / few);
    let ship = std::fs::read_to_string(super::example("ship")).expect("an example");
    let size = vxs::compile("ship.vxs", &ship).and_then(|ship| ship.glb()).expect("a sound model").len();
    println!(
        "the ship with every clip simulated: {:.0} ms; its GLB: {:.2} MB",
        time(7, || vxs::compile("ship.vxs", &ship)),
        size as f64 / 1e6
    );
}
