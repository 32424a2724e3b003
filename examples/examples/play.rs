//! Plays a rat as a game would: `cargo run -p vxs-examples --example play`.
#![expect(clippy::print_stdout, reason = "what happens is this program's output")]

use vxs::ir::bake::PoseCache;

const SCRIPT: &str = "import \"std/creature\" as creature\nuse creature.quadruped preset=rat";
const TICK_MS: f64 = 50.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rat = vxs::compile("rat.vxs", SCRIPT)?;
    let model = rat.model();
    let mut player = rat.player();
    let mut poses = PoseCache::new(model, 12, 16, 1 << 20)?;
    let mut distance = 0.0;
    let mut heading = 0.0;
    for clip in ["walk", "turn-left", "run", "death"].into_iter().filter_map(|name| model.rig().animation(name)) {
        player.play(clip, 150.0);
        for _ in 0..24 {
            for event in player.advance(TICK_MS) {
                println!("{}: {} {}", clip.name, event.name, event.part.as_deref().unwrap_or_default());
            }
            if let Some(travel) = clip.travel {
                distance += travel.ground_speed * TICK_MS / 1000.0;
                heading += travel.turn_rate * TICK_MS / 1000.0;
            }
            // A game with meshes would draw each part at its matrix, and one with voxels would draw this grid.
            let matrices = player.pose();
            let time = player.current().map_or(0.0, |(_, time)| time);
            let baked = poses.get(&clip.name, time, heading)?;
            assert!(matrices.len() == model.grids().len() && !baked.grid.is_empty());
        }
        println!(
            "travelled {distance:.0} voxels, heading {:.0}°, {} KB of poses",
            heading.to_degrees(),
            poses.bytes() / 1000
        );
    }
    Ok(())
}
