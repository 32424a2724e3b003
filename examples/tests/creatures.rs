//! The creatures of `std`, measured from their poses and voxels.

use std::collections::{BTreeSet, HashMap};

use vxs_ir::bake::Baker;
use vxs_ir::{Cell, Color, DVec3, Grid, Model};
use vxs_lang::{NoImports, Options};

const PRESETS: [&str; 8] = ["rat", "grey-rat", "lab-rat", "black-rat", "fat-rat", "fox", "cat", "dog"];
/// Bone, marrow, brain, gut, liver, lungs, heart, fat, flesh and muscle.
const INSIDES: [&str; 10] =
    ["#e9e2c8", "#b5483f", "#e3b3bd", "#d9a08a", "#5e2420", "#e89aa4", "#c41f30", "#ead9a0", "#cf6f66", "#932f2f"];

fn creatures() -> impl Iterator<Item = String> + Clone {
    PRESETS.iter().map(|preset| format!("quadruped preset={preset}")).chain(["humanoid".into(), "hexapod".into()])
}

fn build_after(volume: &str, call: &str) -> Model {
    let script = format!("import \"std/creature\" as creature\n{volume}\nuse creature.{call}");
    let lowered = vxs_lang::lower("creature.vxs", script, &Options::default(), &mut NoImports);
    assert_eq!(lowered.diagnostics, [], "{call}");
    lowered.into_program().expect("no errors").compile().expect("within the limits")
}

fn build(call: &str) -> Model {
    build_after("", call)
}

fn lints(model: &Model) -> Vec<String> {
    vxs_ir::lint::run(model).into_iter().map(|finding| finding.diagnostic.message.clone()).collect()
}

fn beside([x, y, z]: Cell) -> impl Iterator<Item = Cell> {
    [-1, 1].into_iter().flat_map(move |d| [[x + d, y, z], [x, y + d, z], [x, y, z + d]])
}

fn colors(model: &Model, grid: &Grid) -> HashMap<Cell, Color> {
    grid.voxels().into_iter().map(|(cell, id)| (cell, model.palette()[id].color)).collect()
}

fn shows_insides(voxels: &HashMap<Cell, Color>) -> bool {
    let insides = INSIDES.map(|text| text.parse::<Color>().expect("a colour"));
    voxels.iter().any(|(&cell, color)| insides.contains(color) && beside(cell).any(|next| !voxels.contains_key(&next)))
}

/// Each parameter of the creatures that has a range, as the manual gives it: its component, its name and its ends.
fn ranges() -> Vec<(String, String, [String; 2])> {
    let page = vxs_lang::manual::page(Some("std/creature"));
    let mut ranges = Vec::new();
    let mut component = "";
    for line in page.as_deref().expect("a page").lines() {
        let name = line.split('`').nth(1).unwrap_or_default();
        if line.starts_with("- ") {
            component = name;
        } else if let Some((low, high)) = line.rsplit_once("`. From ").and_then(|(_, range)| range.split_once(" to ")) {
            ranges.push((component.into(), name.into(), [low.into(), high.trim_end_matches('.').into()]));
        }
    }
    ranges
}

#[test]
fn every_preset_and_both_ends_of_every_parameter_pass_the_lints() {
    let ends =
        ranges().into_iter().flat_map(|(component, name, ends)| ends.map(|end| format!("{component} {name}={end}")));
    let calls: Vec<_> = creatures().chain(ends).collect();
    assert!(calls.len() > 55, "{calls:?}");
    calls.iter().for_each(|call| assert_eq!(lints(&build(call)), [""; 0], "{call}"));
}

#[test]
fn random_creatures_pass_the_lints_with_no_fault_of_motion_allowed() {
    let mut rng = fastrand::Rng::with_seed(27);
    let ranges = ranges();
    let quadrupeds = creatures().take(PRESETS.len()).cycle().take(40);
    for mut call in quadrupeds.chain(["humanoid", "hexapod"].repeat(6).into_iter().map(String::from)) {
        let component = call.split(' ').next().unwrap().to_owned();
        for (_, name, ends) in ranges.iter().filter(|range| range.0 == component) {
            let [low, high] = ends.each_ref().map(|end| end.trim_end_matches('%').parse::<u32>().unwrap());
            call += &if name == "size" {
                format!(" size={}", rng.u32(low..=72))
            } else {
                format!(" {name}={}%", rng.u32(low..=high))
            };
        }
        assert_eq!(lints(&build(&call)), [""; 0], "{call}");
    }
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../lang/std");
    let files = ["creature", "human"].iter().flat_map(|kind| folder.join(kind).read_dir().unwrap());
    for path in
        files.map(|entry| entry.unwrap().path()).chain(["creature.vxs", "human.vxs"].map(|name| folder.join(name)))
    {
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(!text.lines().any(|line| line.trim_start().starts_with("allow ")), "{path:?}");
    }
}

#[test]
fn a_rat_has_its_parts_clips_and_organs_at_any_size() {
    for size in [24, 40] {
        let rat = build(&format!("quadruped size={size}"));
        let count = |word| rat.rig().parts.iter().filter(|part| part.name.contains(word)).count();
        assert_eq!([count(""), count("foot"), count("tail"), count("ear")], [26, 4, 7, 2]);
        let clips: Vec<_> = rat.rig().animations.iter().map(|clip| clip.name.as_str()).collect();
        assert_eq!(clips, ["walk", "run", "turn-left", "turn-right", "idle", "sniff", "death"]);
        let found: BTreeSet<_> = rat
            .grids()
            .iter()
            .flat_map(|grid| colors(&rat, grid).into_values())
            .map(|color| color.to_string())
            .collect();
        let wanted = &INSIDES[..if size == 24 { 7 } else { 10 }];
        assert_eq!(wanted.iter().filter(|color| !found.contains(**color)).collect::<Vec<_>>(), [&""; 0], "at {size}");
    }
}

#[test]
fn walking_feet_are_planted_do_not_skate_and_lift() {
    for call in creatures() {
        let model = build(&call);
        let rig = model.rig();
        let walk = model.rig().animation("walk").unwrap();
        let period = f64::from(walk.period_ms);
        let speed = walk.travel.unwrap().ground_speed;
        for landing in &walk.events {
            let foot = rig.part(landing.part.as_ref().unwrap()).unwrap();
            let bounds = model.grids()[foot].bounds().unwrap();
            let place = |step: u32| {
                let time = f64::from(landing.time_ms) + period * f64::from(step) / 200.0;
                rig.pose_at(walk, time)[foot].transform_point3(bounds.middle().with_y(0.0))
                    + DVec3::Z * speed * time / 1000.0
            };
            assert_eq!(bounds.min[1], 0);
            assert!(
                (0..=100).all(|step| place(step).y.abs() < 0.1 && place(step).distance(place(0)) < 0.25),
                "{call}: {landing:?}"
            );
            assert!((100..200).any(|step| place(step).y > 1.0), "{call}");
        }
        assert_eq!(walk.events.len(), rig.parts.iter().filter(|part| part.name.contains("foot")).count());
    }
}

#[test]
fn baked_bodies_stay_whole_and_hide_their_insides() {
    for call in creatures().filter(|call| !call.contains("-rat")).chain(["quadruped size=24".into()]) {
        let model = build(&call);
        assert!(model.grids().iter().all(|grid| !shows_insides(&colors(&model, grid))), "{call}");
        let baker = Baker::new(&model).unwrap();
        for (clip, step) in
            model.rig().animations.iter().flat_map(|clip| (0..12).map(move |step| (clip, f64::from(step))))
        {
            let mut voxels =
                colors(&model, &baker.bake_at(clip, clip.length_ms() * step / 12.0, 0.4 * step).unwrap().grid);
            assert!(!shows_insides(&voxels), "{call} {} {step}", clip.name);
            let count = voxels.len();
            let inner =
                voxels.keys().copied().filter(|&cell| beside(cell).all(|next| voxels.contains_key(&next))).min();
            let mut waiting = Vec::from_iter(inner);
            while let Some(cell) = waiting.pop() {
                waiting.extend(voxels.remove(&cell).into_iter().flat_map(|_| beside(cell)));
            }
            assert!(100 * voxels.len() <= count, "{call} {} {step}: {} of {count} are loose", clip.name, voxels.len());
        }
    }
}

#[test]
fn a_scale_gives_the_real_size_or_a_warning() {
    let person = build_after("volume voxels-per-metre=32", "humanoid");
    assert!(lints(&person).is_empty() && (53..=59).contains(&person.bounds().unwrap().size()[1]));
    let [warning] = &lints(&build_after("volume voxels-per-metre=50", "quadruped"))[..] else { panic!("one warning") };
    assert!(warning.contains("12 voxels long") && warning.contains("2 times its real size"), "{warning}");
}
