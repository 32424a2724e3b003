//! Small props of random sizes, each made twice: once sound, and once with a fault that is plain from its measures.

use fastrand::Rng;

pub(crate) struct Prop {
    pub(crate) kind: &'static str,
    pub(crate) lint: &'static str,
    /// With `@` where the two differ.
    pub(crate) script: String,
    pub(crate) sound: String,
    pub(crate) faulty: String,
}

pub(crate) const MAKERS: [fn(&mut Rng) -> Prop; 5] = [crossed_bars, sliding_ram, thrust_rod, low_sword, inset_door];

fn prop(kind: &'static str, lint: &'static str, script: String, [sound, faulty]: [&dyn ToString; 2]) -> Prop {
    Prop { kind, lint, script, sound: sound.to_string(), faulty: faulty.to_string() }
}

/// The faulty bars are equally wide, so their sides are in one plane.
fn crossed_bars(rng: &mut Rng) -> Prop {
    let [width, lean, other, turn] = [4..8, 25..50, 25..50, 0..90].map(|range| rng.i32(range));
    let script = format!(
        "define-part base {{ fill-box at=(0, 0, 0) size=(12, 6, 26) color=#44484f\ndefine-joint turn axis=y rest={turn}deg }}
        define-part a parent=base pivot=(4, 4, 5) {{ fill-box at=(2, 4, 3) size=({width}, 28, 4) color=#e2b347
          define-joint ja axis=x rest=-{lean}deg }}
        define-part b parent=base pivot=(4, 4, 21) {{ fill-box at=(2 + @, 4, 19) size=({width} - 2 * @, 28, 4) color=#3563a8
          define-joint jb axis=x rest={other}deg }}"
    );
    prop("cross two bars", "z-fighting", script, [&1, &0])
}

/// The faulty ram is as wide as the sleeve that a clip slides it into.
fn sliding_ram(rng: &mut Rng) -> Prop {
    let [width, tilt] = [3..8, 0..60].map(|range| rng.i32(range));
    let stroke = 2.0 + 6.0 * rng.f64();
    let script = format!(
        "define-part sleeve pivot=(0, 9, 0) {{ fill-box at=(0, 9, 0) size=({width}, 12, {width}) color=#e2b347
          define-joint tilt axis=x rest={tilt}deg }}
        define-part ram parent=sleeve {{ fill-box at=(@, 21, @) size=({width} - 2 * @, 14, {width} - 2 * @) color=#3563a8
          define-joint push kind=translation axis=y }}
        define-animation a period-ms=1s {{ add-keys joint=push keys=[(0, 0), (500, -{stroke}), (1s, 0)] }}"
    );
    prop("slide a ram", "z-fighting", script, [&1, &0])
}

/// The sound rod stops inside the block.
fn thrust_rod(rng: &mut Rng) -> Prop {
    let [width, depth, inside, beyond] = [1..4, 4..10, 0..3, 2..7].map(|range| rng.i32(range));
    let script = format!(
        "define-part block {{ fill-box at=(0, 0, 24) size=(11, 11, {depth}) color=#3563a8 }}
        define-part rod parent=block {{ fill-box at=(4, 4, 0) size=({width}, {width}, 24 + {inside}) color=#c8372d
          define-joint push kind=translation axis=z }}
        define-animation a period-ms=1s {{ add-keys joint=push keys=[(0, 0), (400, @), (1s, 0)] }}"
    );
    prop("thrust a rod", "passes-through", script, [&(depth - inside - 1), &(depth - inside + beyond)])
}

/// The faulty sword sweeps through the waist, where the hips and a twisting chest meet or overlap.
fn low_sword(rng: &mut Rng) -> Prop {
    let [width, height, level, overlap, twist] = [1..3, 1..3, 9..11, 0..3, 0..10].map(|range| rng.i32(range));
    let script = format!(
        "define-part hips {{ fill-box at=(10, 0, 10) size=(8, 10 + {overlap}, 6) color=#3563a8 }}
        define-part chest parent=hips pivot=(14, 10, 13) {{ fill-box at=(10, 10, 10) size=(8, 9, 6) color=#3563a8
          fill-box at=(6, 17, 12) size=(4, 2, 2) color=#3563a8\ndefine-joint twist axis=y }}
        define-part arm parent=chest pivot=(7, 17, 13) {{ fill-box at=(6, 9, 12) size=(2, 8, 2) color=#eab48c
          define-joint swing axis=y }}
        define-part sword parent=arm {{ fill-box at=(6, {level}, 14) size=({width}, {height}, 16) color=#c8372d }}
        define-animation a period-ms=1s {{ add-keys joint=swing keys=[(0, 0), (500, @), (1s, 0)]
          add-swing joints=[twist] value={twist}deg }}"
    );
    prop("sweep a sword", "passes-through", script, [&"-120deg", &"120deg"])
}

/// The door is larger than its opening, so it can swing only outward.
fn inset_door(rng: &mut Rng) -> Prop {
    let [wall, door, lap, angle] = [2..4, 1..4, 2..5, 70..110].map(|range| rng.i32(range));
    let inset = rng.i32(0..door.min(wall));
    let face = 12 + wall - inset;
    let script = format!(
        "define-part wall {{ fill-box at=(0, 0, 12) size=(34, 22, {wall}) color=#d9cdb2\nclear-box at=(12, 0, 12) size=(10, 14, {wall}) }}
        define-part door parent=wall pivot=(12 - {lap}, 0, 12 + {wall}) {{
          fill-box at=(12 - {lap}, 0, {face}) size=(10 + 2 * {lap}, 14 + {lap}, {door}) color=#7a5230\ndefine-joint hinge axis=y }}
        define-animation a period-ms=2s loop=false {{ add-keys joint=hinge keys=[(0, 0), (2s, @)] }}\nsettle-z-fighting"
    );
    prop("swing a door", "passes-through", script, [&format!("-{}deg", angle.min(90)), &format!("{angle}deg")])
}
