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

fn compile(text: &str) -> Model {
    let program = vxs_lang::lower("bench.vxs", text, &Options::default(), &mut NoImports).into_program();
    program.expect("a script without errors").compile().expect("within the limits")
}
