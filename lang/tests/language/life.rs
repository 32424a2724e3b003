//! Bends, cloth, ropes, water, particles and weight, against the shapes that physics gives them.

use std::collections::BTreeMap;
use std::f64::consts::{FRAC_PI_2, PI};

use vxs_ir::{DAffine3, DVec3, Model, PartId, Seed, point};

use super::{assert_faults, model};

const IDLE: &str = "\ndefine-animation idle period-ms=2000\n";
const POLE: &str = "define-part pole { fill-box at=(0, 0, 0) size=(1, 60, 1) color=#808080 }\n";
const WALKER: &str = "define-part hips pivot=(0, 18, 0) { fill-box at=(-5, 17, -2) size=(10, 4, 4) color=#808080 }
define-joint push part=hips kind=translation axis=z
define-part chest parent=hips pivot=(0, 21, 0) {
  fill-box at=(-4, 21, -2) size=(8, 9, 4) color=#808080
  define-joint bow axes=xz
  define-socket heart at=(0, 27, 2)
}
symmetric plane=x at=0 {
  define-part thigh_l parent=hips pivot=(3.5, 17, 0) { fill-box at=(2, 10, -1) size=(3, 7, 2) color=#808080 }
  define-part shin_l parent=thigh_l pivot=(3.5, 10, 2) { fill-box at=(2, 2, -1) size=(3, 8, 3) color=#808080 }
  define-part foot_l parent=shin_l pivot=(3.5, 2, 0) { fill-box at=(2, 0, -1) size=(3, 2, 5) color=#808080 }
  for name in [\"thigh_l\", \"shin_l\", \"foot_l\"] { define-joint \"bend_{name}\" part=(name) axis=x }
}\n";

fn alive(script: &str) -> Model {
    model(script).fully_alive().expect("it is within the limits").into_owned()
}

fn pose(model: &Model, time_ms: f64) -> Vec<DAffine3> {
    model.rig().pose_at(&model.rig().animations[0], time_ms)
}

/// The pieces of a part that show, each with its matrix.
fn pieces(model: &Model, name: &str, pose: &[DAffine3]) -> Vec<(PartId, DAffine3)> {
    let rig = model.rig();
    let shows = |&part: &PartId| !model.grids()[part].is_empty() && !Model::is_hidden_by(&pose[part]);
    rig.part_ids()
        .filter(|&part| rig.parts[rig.owner(part)].name == name)
        .filter(shows)
        .map(|part| (part, pose[part]))
        .collect()
}

/// The middle of each of their voxels.
fn places(model: &Model, name: &str, time_ms: f64) -> Vec<DVec3> {
    let own = |(part, matrix): (PartId, DAffine3)| {
        model.grids()[part].voxels().into_iter().map(move |(cell, _)| matrix.transform_point3(point(cell) + 0.5))
    };
    pieces(model, name, &pose(model, time_ms)).into_iter().flat_map(own).collect()
}

fn middles(model: &Model, name: &str, pose: &[DAffine3]) -> Vec<DVec3> {
    let middle = |(part, matrix): (PartId, DAffine3)| matrix.transform_point3(model.rig().parts[part].pivot);
    pieces(model, name, pose).into_iter().map(middle).collect()
}

fn covers(model: &Model, name: &str, pose: &[DAffine3], place: DVec3) -> bool {
    let holds = |(part, matrix): (PartId, DAffine3)| {
        model.grids()[part].get(matrix.inverse().transform_point3(place).floor().as_i64vec3().into()).is_some()
    };
    pieces(model, name, pose).into_iter().any(holds)
}

fn socket(model: &Model, name: &str, time_ms: f64) -> DVec3 {
    let socket = model.rig().sockets.iter().find(|socket| socket.name == name).expect(name);
    pose(model, time_ms)[socket.part].transform_point3(socket.position)
}

fn values(model: &Model, joint: &str) -> Vec<f64> {
    let rig = model.rig();
    let clip = &rig.animations[0];
    let value =
        |step: u32| rig.values_at(clip, f64::from(step * clip.period_ms) / 200.0)[rig.joint(joint).expect(joint)];
    (0..200).map(value).collect()
}

fn span(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    values.into_iter().fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)])
}

#[track_caller]
fn assert_closes(model: &Model) {
    let [start, end] = [0.0, model.rig().animations[0].length_ms() - 1e-7].map(|time| pose(model, time));
    assert!(start.iter().zip(&end).all(|(a, b)| a.abs_diff_eq(*b, 0.01)));
}

#[test]
fn a_rope_hangs_as_a_catenary() {
    for (to, slack) in [(DVec3::new(40.0, 30.0, 0.0), 0.1), (DVec3::new(0.0, 45.0, 30.0), 0.3)] {
        let from = DVec3::new(0.0, 30.0, 0.0);
        let ship =
            alive(&format!("{POLE}define-rope stay from=(0, 30, 0) to=({}, {}, {}) slack={slack}", to.x, to.y, to.z));
        // y = a·cosh((s − s₀) / a) + c through both ends, with `a` found by trying each in turn.
        let [run, rise] = [(to - from).with_y(0.0).length(), to.y - from.y];
        let length = from.distance(to) * (1.0 + slack);
        let miss = |a: f64| ((2.0 * a * (run / 2.0 / a).sinh()).hypot(rise) - length).abs();
        let a = (100..10_000).map(|step| f64::from(step) / 100.0).min_by(|a, b| miss(*a).total_cmp(&miss(*b))).unwrap();
        let lowest = run / 2.0 - a * (rise / length).atanh();
        let bars = middles(&ship, "stay", &ship.rig().rest_pose());
        assert!(bars.len() >= 6);
        for bar in bars {
            let height = from.y + a * (((bar.with_y(0.0).length() - lowest) / a).cosh() - (lowest / a).cosh());
            assert!((bar.y - height).abs() < 0.2, "{bar} is not at {height}");
        }
    }
}

#[test]
fn a_rope_follows_its_ends_and_stretches() {
    let crane = alive(&format!(
        "{POLE}define-part hook parent=pole pivot=(20, 50, 0) {{ fill-box at=(19, 49, -1) size=(2, 2, 2) color=#808080 }}
define-joint out part=hook kind=translation axis=x\ndefine-socket top part=pole at=(0, 50, 0)\ndefine-socket end part=hook at=(20, 50, 0)
define-rope line from=top to=end slack=20%{IDLE}add-swing animation=idle joints=[out] value=10"
    ));
    for time in [0.0, 333.0, 500.0, 1234.0, 1500.0] {
        assert!(
            ["top", "end"].iter().all(|end| covers(&crane, "line", &pose(&crane, time), socket(&crane, end, time))),
            "{time}"
        );
    }
    let lowest = |time| span(places(&crane, "line", time).iter().map(|place| place.y))[0];
    assert!((lowest(500.0) - 50.0).abs() < 0.1 && lowest(1500.0) < 41.0);
    assert_closes(&crane);
}

#[test]
fn a_bend_is_a_circular_arc_with_no_gap() {
    let script = "define-part tail { fill-box at=(-2, 10, 0) size=(4, 4, 24) color=#808080 }
define-part tuft parent=tail { fill-box at=(-1, 11, 24) size=(2, 2, 3) color=#ff0000 }
define-bend tail part=tail from=(0, 12, 0) to=(0, 12, 24) segments=6
define-animation idle period-ms=1000 { add-keys joint=tail_y keys=[(0, 0), (500, 90deg), (1000, 0)] }";
    let bent = alive(script);
    let radius = 24.0 / FRAC_PI_2;
    // Six straight segments of this length go round a circle of radius 2 / tan 7.5°, which is 0.09 less.
    assert!(socket(&bent, "tail_tip", 500.0).distance(DVec3::new(radius, 12.0, radius)) < 0.13);
    let posed = pose(&bent, 500.0);
    for (step, aside) in (2..98).flat_map(|step| [-1.6, 0.0, 1.6].map(|aside| (step, aside))) {
        let (sine, cosine) = (FRAC_PI_2 * f64::from(step) / 100.0).sin_cos();
        let place = DVec3::new(radius - (radius + aside) * cosine, 12.0, (radius + aside) * sine);
        assert!(covers(&bent, "tail", &posed, place), "{place}");
    }
    assert!(covers(&bent, "tuft", &posed, DVec3::new(radius + 2.0, 12.0, radius)));
    assert!(bent.count() == 4 * 4 * 24 + 12 && vxs_ir::lint::run(&model(script)).is_empty());

    let pinned = model(&format!("{script}\nadd-pin place=tail_tip target=(0, 20, 21) joints=[tail]"));
    assert!(socket(&pinned, "tail_tip", 250.0).distance(DVec3::new(0.0, 20.0, 21.0)) < 0.15);
}

#[test]
fn a_particle_flies_a_parabola_and_leaves_its_place_behind() {
    let gun = "volume voxels-per-metre=10
define-part gun { fill-box at=(0, 0, 0) size=(2, 2, 2) color=#808080 }
define-joint run part=gun kind=translation axis=x\ndefine-socket muzzle part=gun at=(0, 5, 0) facing=(0, 3, 4)
define-animation shot period-ms=1500 loop=false {
  add-keys joint=run keys=[(0, 0), (1500, 30)] interp=linear
  add-event fire t-ms=200
}
add-particles ball place=muzzle on=fire count=1 life-ms=1000 speed=50 spread=0 size=[1, 3] colors=[#ff0000, #0000ff] gravity=50%";
    let flying = alive(gun);
    assert!(
        middles(&flying, "ball", &pose(&flying, 190.0)).is_empty()
            && pieces(&flying, "ball", &pose(&flying, 1210.0)).is_empty()
    );
    for age in [0.0, 0.123, 0.45, 0.77, 0.99] {
        let posed = pose(&flying, 200.0 + 1000.0 * age);
        let [(part, matrix)] = pieces(&flying, "ball", &posed)[..] else { panic!("one particle at {age}") };
        assert!(
            matrix.translation.distance(DVec3::new(4.0, 5.0 + 30.0 * age - 49.05 * age * age / 2.0, 40.0 * age)) < 0.1
        );
        let [low, high] = flying.grids()[part].posed_bounds(&matrix).unwrap();
        assert!((high.x - low.x - (1.0 + 2.0 * age)).abs() < 0.01);
        assert_eq!(flying.palette()[flying.grids()[part].voxels()[0].1].color.0[0] == 255, age < 0.5);
    }
    assert_eq!((flying.count(), flying.bounds()), (8, model(gun).bounds()));
}

#[test]
fn a_stream_keeps_its_count_and_closes_whatever_its_life() {
    for life in [300, 1500, 2000, 5200] {
        let smoke = alive(&format!(
            "{POLE}add-particles smoke place=pole count=12 life-ms={life} colors=[#111111, #222222]\nadd-wind{IDLE}"
        ));
        for time in [0.0, 333.5, 1777.5] {
            assert!((11..=13).contains(&pieces(&smoke, "smoke", &pose(&smoke, time)).len()), "{life} at {time}");
        }
        assert_closes(&smoke);
    }
}

#[test]
fn random_cloths_never_open_and_always_close() {
    for seed in 0..10 {
        let random = |salt: u64, most: f64| (Seed::default().with(seed).with(salt).fraction() * most).round();
        let [wide, low, belly] = [8.0 + random(0, 24.0), 46.0 - random(1, 24.0), random(2, 8.0)];
        let corner = if seed % 2 == 0 { format!("({wide}, 58, 0)") } else { format!("(1, {low}, 0)") };
        let cloth = alive(&format!(
            "{POLE}define-joint turn part=pole axis=y\ndefine-part flag parent=pole {{
  fill-sheet color=#ff0000 points=[[(1, 58, 0), ({0}, 58, 0), ({wide}, 58, 0)], [(1, {low}, 0), ({0}, {low}, {belly}), ({wide}, {low}, 0)]]
  define-cloth pin=[(1, 58, 0), {corner}] stiffness={1}%
}}\nadd-wind direction=({2}, 0, 1) strength={3}% gusts=60%{IDLE}add-swing animation=idle joints=[turn] value={4}deg",
            wide / 2.0, random(3, 60.0), random(4, 4.0) - 2.0, random(5, 120.0), random(6, 50.0)
        ));
        for time in (0..2000).step_by(173).map(f64::from) {
            let mut copies = BTreeMap::<_, Vec<_>>::new();
            for (tile, matrix) in pieces(&cloth, "flag", &pose(&cloth, time)) {
                for (cell, _) in cloth.grids()[tile].voxels() {
                    copies.entry(cell).or_default().push(matrix.transform_point3(point(cell) + 0.5));
                }
            }
            assert_eq!(copies.len() as u64, cloth.count() - 60);
            // Each voxel is still next to its neighbours, so the cubes touch or overlap.
            for ([x, y, z], own) in &copies {
                for other in
                    [[x + 1, *y, *z], [*x, y + 1, *z], [*x, *y, z + 1]].iter().filter_map(|cell| copies.get(cell))
                {
                    let nearest = span(own.iter().flat_map(|a| other.iter().map(|b| a.distance(*b))))[0];
                    assert!(nearest < 1.05, "seed {seed} at {time} ms: {nearest} at ({x}, {y}, {z})");
                }
            }
            // And a voxel that two tiles share is in about one place.
            let apart = copies.values().map(|own| own[0].distance(own[own.len() - 1]));
            assert!(span(apart)[1] < 2.5, "seed {seed} at {time} ms");
            let pinned = pose(&cloth, time)[0].transform_point3(DVec3::new(1.5, 58.5, 0.5));
            assert!(copies[&[1, 58, 0]][0].distance(pinned) < 0.35, "seed {seed} at {time} ms");
        }
        assert_closes(&cloth);
    }
}

#[test]
fn cloth_hangs_flies_downwind_and_stays_out_of_what_it_avoids() {
    let shelf = |more: &str| {
        alive(&format!(
            "{POLE}define-part rock parent=pole {{ fill-sphere center=(6, 38, 7) r=8 color=#808080 }}
define-part sheet parent=pole {{ fill-box at=(1, 50, 0) size=(12, 1, 20) color=#ff0000 }}
define-cloth part=sheet pin=[(1, 50, 0), (12, 50, 0)] {more}{IDLE}"
        ))
    };
    let reach = |model: &Model, axis: usize| span(places(model, "sheet", 700.0).iter().map(|place| place[axis]));
    assert!(reach(&shelf(""), 1)[0] < 33.0 && reach(&shelf("stiffness=100%"), 1)[0] > 39.0);
    assert!(reach(&shelf("\nadd-wind direction=(0, 0, -1) strength=80%"), 2)[0] < -12.0);
    let nearest =
        |model: &Model| span(places(model, "sheet", 700.0).iter().map(|at| at.distance(DVec3::new(6.5, 38.5, 7.5))))[0];
    assert!(nearest(&shelf("")) < 7.5 && nearest(&shelf("avoid=[rock]")) > 8.0);
}

#[test]
fn waves_have_their_height_and_travel_and_a_raft_rides_them() {
    let sea = alive(&format!(
        "define-part sea {{ fill-box at=(0, 0, 0) size=(12, 5, 96) color=#2060c0 }}
define-part raft {{ fill-box at=(5, 5, 47) size=(2, 1, 2) color=#806040 }}\ndefine-socket deck part=raft at=(6, 5, 48)
add-wave part=sea height=2 length=24 direction=(0, 0, 1) riders=[raft]{IDLE}"
    ));
    let level = |z: f64, time: f64| {
        let posed = pose(&sea, time);
        (0..200)
            .map(|step| f64::from(step) / 25.0)
            .rfind(|&y| covers(&sea, "sea", &posed, DVec3::new(6.5, y, z)))
            .unwrap()
    };
    let times = || (0..20).map(|step| f64::from(step) * 100.0);
    let [low, high] = span(times().map(|time| level(48.5, time)));
    assert!((high - low - 2.0).abs() < 0.15, "{low} to {high}");
    assert!(times().all(|time| (socket(&sea, "deck", time).y - level(48.5, time)).abs() < 0.7));
    // A quarter of a period later, the same wave is a quarter of its length further on.
    let miss = |by: f64| times().map(|time| (level(48.5 + by, time + 500.0) - level(48.5, time)).abs()).sum::<f64>();
    assert!(2.0 * miss(6.0) < miss(-6.0));
    assert!(["raft_pitch", "raft_roll"].iter().all(|joint| span(values(&sea, joint))[1] > 0.05));
    assert_closes(&sea);
}

#[test]
fn a_flicker_lies_on_top_of_keys_and_dims_a_glow() {
    let lamp = model(&format!(
        "{POLE}define-joint shine kind=glow part=pole\ndefine-joint turn part=pole axis=y{IDLE}add-spin animation=idle joints=[turn]
add-flicker joints=[shine] value=30% rate=8\nadd-flicker joints=[turn] value=0.1"
    ));
    let [low, high] = span(values(&lamp, "shine"));
    assert!((0.69..0.85).contains(&low) && (1.15..1.31).contains(&high), "{low} to {high}");
    let [low, high] =
        span(values(&lamp, "turn").iter().zip(0..).map(|(turn, step)| turn - PI * f64::from(step) / 100.0));
    assert!((-0.102..-0.05).contains(&low) && (0.05..0.102).contains(&high), "{low} to {high}");
    assert_eq!(lamp.rig().glows(&lamp.rig().rest_values()), [1.0]);
    assert_closes(&lamp);
}

#[test]
fn an_impulse_dies_away_while_the_feet_stay() {
    let standing = format!("{WALKER}define-socket sole part=foot_l at=(3.5, 0, 1)");
    let on_a_slab = format!(
        "group at=(0, 4, 0) {{ {standing} }}\ndefine-part slab {{ fill-box at=(-9, 0, -9) size=(18, 4, 18) color=#808080 }}"
    );
    for body in [standing, on_a_slab] {
        let hit = model(&format!(
            "{body}
define-animation hit period-ms=1200 loop=false {{ add-impulse place=heart t-ms=200 direction=(0, 0, -1) strength=40% }}"
        ));
        let moved = |name: &str, time: f64| socket(&hit, name, time) - socket(&hit, name, 0.0);
        assert!(
            moved("heart", 195.0).length() < 0.02
                && moved("heart", 290.0).z < -2.0
                && moved("heart", 1150.0).length() < 0.05
        );
        assert!(span(values(&hit, "bow_x"))[1] > 0.08 && span(values(&hit, "bow_z")) == [0.0; 2]);
        assert!((0..120).all(|step| moved("sole", f64::from(step) * 10.0).length() < 0.2));
    }
}

#[test]
fn a_heavy_walk_sinks_after_each_footfall_and_shifts_over_the_planted_foot() {
    let walk = |weight: u32| {
        model(&format!(
            "{WALKER}define-animation walk period-ms=1000 {{ add-gait feet=[foot_l, foot_r] stride=8 weight={weight}% }}"
        ))
    };
    let heavy = walk(100);
    let landing =
        heavy.rig().animations[0].events.iter().find(|event| event.part.as_deref() == Some("foot_l")).unwrap().time_ms;
    let after = |model: &Model, joint: &str, ms: u32| values(model, joint)[((landing + ms) % 1000 / 5) as usize];
    let drop = |model: &Model| after(model, "hips_bob", 0) - after(model, "hips_bob", 150);
    assert!(drop(&heavy) > drop(&walk(0)) + 1.0);
    assert!(after(&heavy, "hips_sway", 300) > 0.8 && after(&heavy, "hips_sway", 800) < -0.8);
    assert!(after(&heavy, "hips_roll", 300) > 0.04 && after(&heavy, "bow_z", 400) < after(&heavy, "bow_z", 300));
    assert!(vxs_ir::lint::run(&heavy).iter().all(|finding| !finding.diagnostic.code.starts_with("foot-")));
}

#[test]
fn a_wind_bends_a_spring_and_carries_smoke() {
    let reed = alive(&format!(
        "{POLE}define-joint sway part=pole axis=z\nadd-spring joints=[sway]\ndefine-socket top part=pole at=(0, 60, 0)
add-particles smoke place=(0, 70, 0) spread=0\nadd-wind direction=(1, 0, 0) strength=30%{IDLE}"
    ));
    assert!(
        socket(&reed, "top", 900.0).x > 8.0
            && span(middles(&reed, "smoke", &pose(&reed, 900.0)).iter().map(|at| at.x))[1] > 4.0
    );
    assert_closes(&reed);
}

#[test]
fn what_cannot_work_is_refused_at_its_line() {
    for (line, code) in [
        ("define-cloth part=pole", "missing-field"),
        ("define-cloth part=pole pin=[]", "out-of-range"),
        ("define-cloth part=pole pin=[(9, 9, 9), (9, 20, 9)]", "out-of-reach"),
        ("define-rope stay from=pole to=pole", "bad-range"),
        ("define-rope pole from=(0, 0, 0) to=(9, 0, 0)", "redefinition"),
        ("define-bend curl part=pole from=(0, 0, 0) to=(0, 0, 0)", "bad-range"),
        ("add-particles dust place=pole count=1000000", "out-of-range"),
        ("add-particles dust place=pole count=2000 life-ms=20", "limit"),
        ("add-particles dust place=pole on=fire", "dangling-name"),
        ("add-impulse place=pole t-ms=0", "unsuitable-joint"),
        ("add-wave part=pole riders=[pole]", "parent-cycle"),
    ] {
        assert_faults(&format!("{POLE}{line}{IDLE}"), &[(2, code)]);
    }
    assert_faults(&format!("{POLE}add-wind"), &[(2, "no-animation")]);
}

#[test]
fn every_effect_makes_particles() {
    for name in ["smoke", "steam", "fire", "sparks", "dust", "splash", "muzzle-flash"] {
        let script = format!(
            "import \"std/effects\"\n{POLE}use effects.{name} place=\"pole\" on=\"bang\"{IDLE}add-event bang animation=idle t-ms=0"
        );
        let effect = alive(&script);
        let shown = |time| pose(&effect, time).iter().filter(|matrix| !Model::is_hidden_by(matrix)).count();
        assert!(shown(100.0) >= shown(1990.0) + 3, "{name}");
    }
}

#[test]
fn what_hangs_from_a_rope_swings_with_it() {
    let line = alive(&format!(
        "{POLE}define-rope line from=(0, 30, 0) to=(32, 30, 0) slack=15%\ndefine-socket peg part=line at=(16, 22, 0)
define-part sheet parent=line {{ fill-box at=(12, 10, 0) size=(8, 12, 1) color=#4f7fb8 }}
define-cloth part=sheet pin=[(12, 21, 0), (19, 21, 0)]\nadd-wind direction=(0, 0, 1) strength=100%{IDLE}"
    ));
    let peg = socket(&line, "peg", 700.0);
    let gap = |name: &str| span(places(&line, name, 700.0).iter().map(|place| place.distance(peg)))[0];
    assert!(peg.z > 4.0 && gap("line") < 1.2 && gap("sheet") < 1.5, "{peg}");
}

#[test]
fn a_burst_ends_with_its_clip_and_a_sagging_bend_closes_its_loop() {
    let shot = alive(&format!(
        "{POLE}define-animation shot period-ms=500 loop=false {{ add-event bang t-ms=100 }}
add-particles smoke place=pole on=bang count=3 life-ms=2000"
    ));
    assert_eq!([490.0, 500.0].map(|time| pieces(&shot, "smoke", &pose(&shot, time)).len()), [3, 0]);
    assert_closes(&model(&format!(
        "define-part tail {{ fill-box at=(-1, 30, -16) size=(2, 2, 16) color=#808080 }}
define-bend swish part=tail from=(0, 31, 0) to=(0, 31, -16)\nadd-spring joints=[swish] gravity=60%{IDLE}\
add-swing animation=idle joints=[swish_y] value=60deg cycles=2"
    )));
}
