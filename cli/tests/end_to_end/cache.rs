//! The caches of a script must be used, and must never change what a call does.

use super::{Sandbox, items};

fn long_rig() -> Sandbox {
    let sandbox = Sandbox::with_rig("");
    sandbox.write("paint.vxs", "export let main = #102030");
    let boxes = (0..200).map(|i| {
        format!(
            "set-voxel part=hull at=({}, 5, {}) color=paint.main{}\n",
            i % 16,
            i / 16,
            if i % 50 == 0 { " // why" } else { "" }
        )
    });
    assert_eq!(
        sandbox.batch("voxel-anim", &format!("import \"paint.vxs\"\nlet arm = 1\n{}", boxes.collect::<String>())).code,
        0
    );
    assert!(sandbox.bytes(".vxs-state/rig.vxs.cache").len() < 1500);
    sandbox
}

/// Adds a variable to the cache that the script lacks. A call that names it succeeds only if it uses the cache.
fn plant_variable(sandbox: &Sandbox) {
    let stored = sandbox.text(".vxs-state/rig.vxs.cache");
    let rest = stored.split_once('\n').expect("a checksum").1.replacen("vxs 2\n", "vxs 2\nlet planted = 0\n", 1);
    sandbox.write(".vxs-state/rig.vxs.cache", format!("{}\n{rest}", xxhash_rust::xxh3::xxh3_64(rest.as_bytes())));
}

/// Whether the cache is current and still has the planted variable, which a cache miss would have removed.
fn is_planted_and_current(sandbox: &Sandbox) -> bool {
    let stored = sandbox.text(".vxs-state/rig.vxs.cache");
    let script = xxhash_rust::xxh3::xxh3_64(&sandbox.bytes("rig.vxs"));
    stored.contains("planted") && stored.contains(&format!("\"script\":{script},"))
}

const HITS: [&str; 6] = [
    "fill-box --part hull --at 0,0,0 --size 2,2,2 --color paint.main",
    "fill-cone --part hull --center 8,8,8 --r 3 --height 4 --axis y --color '#ff00ff'",
    "mirror --part hull --plane x --at 8",
    "replace-color --part hull --from '#102030' --to '#302010'",
    "define-part --name leg --parent hull",
    "add-keyframe --animation sweep --joint yaw --t-ms 900 --value 1",
];

/// Calls that must evaluate the whole script. The script can still be cached after each of them.
const MISSES: [&str; 7] = [
    "fill-box --part arm --at 0,0,0 --size 2,2,2 --color '#00ff00'",
    "fill-sphere --part hull --center 8,5,8 --r 4 --color '#ffff00' --mode paint",
    "grow --part hull",
    "define-part --name hull",
    "clear-voxel --part missing --at 0,0,0",
    "set-voxel --part hull --at 0,0,0 --color paint.other",
    "undo",
];

/// Calls after which the cache has the voxels too.
const READERS: [&str; 4] = [
    "set-voxel --part hull --at '(floor(count() / 100), 9, 9)' --color '#00ff00'",
    "define-collider --name body --part hull",
    "fill-box --part arm --source hull --mode take --at 4,0,4 --size 2,2,2",
    "fill-box --part hull --at 6,1,6 --size 3,2,3 --mode inside --color '#ff00ff'",
];

/// Makes a call in both sandboxes, in the second without a cache. They must end the same.
#[track_caller]
fn call_both(sandboxes: &[Sandbox; 2], call: &str) {
    const CACHES: [&str; 3] = [".vxs-state/rig.vxs.cache", ".vxs-state/rig.vxs.voxels", ".vxs-state/rig.vxs.solved"];
    CACHES.iter().for_each(|cache| _ = std::fs::remove_file(sandboxes[1].path(cache)));
    let [cached, plain] = sandboxes.each_ref().map(|sandbox| {
        let output = sandbox.run(&format!("voxel-anim {call}"));
        let mut files = sandbox.contents();
        files.retain(|name, _| !CACHES.contains(&name.as_str()));
        (output.code, output.out, output.err, files)
    });
    assert!(cached == plain, "{call}\n{}{}", cached.2, plain.2);
}

#[test]
fn calls_do_the_same_with_a_cache_and_without() {
    let mut rng = fastrand::Rng::with_seed(11);
    let sandboxes = [long_rig(), long_rig()];
    plant_variable(&sandboxes[0]);
    for call in HITS {
        call_both(&sandboxes, call);
        assert!(is_planted_and_current(&sandboxes[0]), "{call} did not use the cache");
    }
    let mixed =
        [&HITS[..], &MISSES, &READERS, &["wound --center 8,3,8 --r 2", "layer-interior --colors '#aa0000'"]].concat();
    let shuffled = (0..80).map(|_| mixed[rng.usize(..mixed.len())]);
    let calls = MISSES.into_iter().chain(shuffled).chain(["define-joint --name lost --part nowhere --axis x"]);
    calls.chain(HITS).for_each(|call| call_both(&sandboxes, call));
}

#[test]
fn a_script_that_needs_its_voxels_is_cached_with_them() {
    let sandboxes = [long_rig(), long_rig()];
    for sandbox in &sandboxes {
        let scattered = "scatter part=hull count=3 { set-voxel part=arm at=(0, 0, 0) color=#123456 }";
        assert_eq!(sandbox.batch("voxel-anim", scattered).code, 0);
    }
    plant_variable(&sandboxes[0]);
    for call in [&READERS[..], &HITS, &MISSES[1..3], &READERS].concat() {
        call_both(&sandboxes, call);
        assert!(is_planted_and_current(&sandboxes[0]), "{call} did not use the cache");
    }
    sandboxes[0].write(".vxs-state/rig.vxs.voxels", "damaged");
    call_both(&sandboxes, READERS[0]);
    assert!(!is_planted_and_current(&sandboxes[0]));
}

#[test]
fn a_gait_follows_a_foot_that_is_sculpted_through_the_cache() {
    let sandboxes = [(); 2].map(|()| {
        let sandbox = Sandbox::empty();
        sandbox.ok("voxel-anim init --width 64 --height 64 --depth 96");
        let dog = "import \"std/creature\" as creature\nuse creature.quadruped preset=dog size=60 at=(8, 2, 0)";
        assert_eq!(sandbox.batch("voxel-anim", dog).code, 0);
        sandbox
    });
    plant_variable(&sandboxes[0]);
    let before = sandboxes[0].text("rig.json");
    call_both(&sandboxes, "fill-box --part foot_front_l --at 22,0,50 --size 3,2,6 --color '#ff0000'");
    assert!(is_planted_and_current(&sandboxes[0]) && sandboxes[0].text("rig.json") != before);
}

#[test]
fn a_cache_counts_only_for_the_script_and_imports_that_it_was_made_from() {
    let call = "voxel-anim clear-voxel --part hull --at planted,0,0";
    let changes: [fn(&Sandbox); 3] = [
        |sandbox| sandbox.write("rig.vxs", sandbox.text("rig.vxs").replace("at=(7, 5, 7)", "at=(7, 6, 7)")),
        |sandbox| sandbox.write("paint.vxs", "export let main = #302010"),
        |sandbox| sandbox.append(".vxs-state/rig.vxs.cache", "\n"),
    ];
    for change in changes {
        let sandbox = long_rig();
        plant_variable(&sandbox);
        sandbox.ok("voxel-anim clear-voxel --part hull --at 0,0,0");
        assert!(is_planted_and_current(&sandbox));
        change(&sandbox);
        sandbox.refuses(call, 1, "undefined-name");
    }
    let sandbox = long_rig();
    plant_variable(&sandbox);
    sandbox.ok(call);
}

const STALE_KEYS: &str = "define-part body {
  fill-box at=(4, 6, 4) size=(8, 6, 4) color=#3563a8
  define-joint lean axis=x
  define-part arm pivot=(13, 11, 6) {
    fill-box at=(12, 6, 5) size=(2, 6, 2) color=#d9a066
    define-joint shoulder axis=z
    define-joint reach axis=x
    define-socket hand at=(13, 6, 6)
  }
  define-part tail pivot=(8, 10, 4) {
    fill-box at=(7, 9, 0) size=(2, 2, 4) color=#3d4450
    define-joint wag axis=x
  }
  symmetric plane=x at=8 {
    define-part leg_l pivot=(10, 6, 6) {
      fill-box at=(9, 0, 5) size=(2, 6, 2) color=#3d4450
      define-joint hip_l axis=x
    }
  }
}
define-animation wave period-ms=400
add-keyframe animation=wave joint=shoulder t-ms=0 value=0.2
define-animation run period-ms=400 {
  add-swing joints=[lean] value=10deg
  add-clip source=wave
  add-spring joints=[wag]
}
define-animation walk period-ms=400
";

fn with_borrowed_keys() -> Sandbox {
    let sandbox = Sandbox::new();
    // So many lines make the script worth abridging.
    let lines = "set-voxel part=body at=(5, 7, 5) color=#3563a8\n".repeat(100);
    assert_eq!(sandbox.batch("voxel-anim", &format!("{STALE_KEYS}{lines}")).err, "");
    sandbox
}

#[test]
fn a_clip_that_is_built_from_another_gets_its_latest_keys() {
    let sandbox = with_borrowed_keys();
    for value in [0.88, 0.5, 0.3] {
        sandbox.ok(&format!("voxel-anim add-keyframe --animation wave --joint shoulder --t-ms 0 --value {value}"));
        for animation in &items(&sandbox.json("rig.json")["animations"])[..2] {
            let track = items(&animation["tracks"]).iter().find(|track| track["joint"] == "shoulder").unwrap();
            assert_eq!(track["keyframes"][0]["value"], value);
        }
    }
}

fn random_call(rng: &mut fastrand::Rng, line_count: usize) -> String {
    let clip = ["wave", "run", "walk"][rng.usize(..3)];
    let joint = ["lean", "shoulder", "reach", "wag", "hip_l"][rng.usize(..5)];
    let part = ["body", "arm", "tail", "leg_l"][rng.usize(..4)];
    let number = rng.usize(1..9);
    let recent = line_count - rng.usize(..4);
    match rng.usize(..17) {
        0..=3 => format!(
            "add-keyframe --animation {clip} --joint {joint} --t-ms {} --value 0.{number}",
            rng.usize(..3) * 150
        ),
        4 | 5 => format!("fill-box --part {part} --at {number},{},5 --size 2,2,2 --color '#ff0000'", rng.usize(..8)),
        6 => format!("add-gait --animation {clip} --feet leg_l,leg_r --stride {} --lift 1", 1 + number % 3),
        7 => format!("add-spring --joints {joint} --frequency {number} --gravity {}", number % 2),
        8 => format!("add-pin --animation {clip} --place hand --target 13,6,{number} --joints shoulder,reach"),
        9 => format!("add-clip --animation {clip} --source wave"),
        10 => format!("define-animation --name {clip} --period-ms {}", 300 + 20 * number),
        11 => format!("set-pivot --part {part} --at 8,{number},6"),
        12 => format!("define-socket --name hand --part arm --at 13,{number},6"),
        13 => format!("remove {recent}"),
        14 => format!("amend {recent} value=0.0{number}"),
        15 => format!("add-swing --animation {clip} --joints {joint} --value {number}deg"),
        _ => "undo".into(),
    }
}

#[test]
fn random_calls_and_revisions_write_the_same_bytes_without_caches() {
    for seed in 0..4 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let sandboxes = [with_borrowed_keys(), with_borrowed_keys()];
        for _ in 0..50 {
            call_both(&sandboxes, &random_call(&mut rng, sandboxes[0].text("rig.vxs").lines().count()));
        }
        assert!(sandboxes[0].text(".vxs-state/rig.vxs.solved").contains("tracks"));
    }
}
