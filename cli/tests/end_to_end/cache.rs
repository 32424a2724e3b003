//! The cache beside a long script must be used, and must never change what a call does.

use super::Sandbox;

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
    assert!(sandbox.bytes("rig.vxs.cache").len() < 1500);
    sandbox
}

/// Adds a variable to the cache that the script lacks. A call that names it succeeds only if it uses the cache.
fn plant_variable(sandbox: &Sandbox) {
    let stored = sandbox.text("rig.vxs.cache");
    let rest = stored.split_once('\n').expect("a checksum").1.replacen("vxs 1\n", "vxs 1\nlet planted = 0\n", 1);
    sandbox.write("rig.vxs.cache", format!("{}\n{rest}", xxhash_rust::xxh3::xxh3_64(rest.as_bytes())));
}

/// Whether the cache is current and still has the planted variable, which a cache miss would have removed.
fn is_planted_and_current(sandbox: &Sandbox) -> bool {
    let (stored, script) = (sandbox.text("rig.vxs.cache"), xxhash_rust::xxh3::xxh3_64(&sandbox.bytes("rig.vxs")));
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
    let _ = std::fs::remove_file(sandboxes[1].path("rig.vxs.cache"));
    let [cached, plain] = sandboxes.each_ref().map(|sandbox| {
        let (output, mut files) = (sandbox.run(&format!("voxel-anim {call}")), sandbox.contents());
        files.retain(|name, _| !name.ends_with(".cache") && !name.ends_with(".voxels"));
        (output.code, output.out, output.err, files)
    });
    assert!(cached == plain, "{call}\n{}{}", cached.2, plain.2);
}

#[test]
fn calls_do_the_same_with_a_cache_and_without() {
    let (mut rng, sandboxes) = (fastrand::Rng::with_seed(11), [long_rig(), long_rig()]);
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
    sandboxes[0].write("rig.vxs.voxels", "damaged");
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
        |sandbox| sandbox.append("rig.vxs.cache", "\n"),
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
