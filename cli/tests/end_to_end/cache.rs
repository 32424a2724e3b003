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

/// Calls that make the script uncacheable, so that every later call evaluates all of it.
const SPOILERS: [&str; 3] = [
    "define-joint --name lost --part nowhere --axis x",
    "set-voxel --part hull --at '(floor(count() / 100), 9, 9)' --color '#00ff00'",
    "define-collider --name body --part hull",
];

#[test]
fn calls_do_the_same_with_a_cache_and_without() {
    let (mut rng, sandboxes) = (fastrand::Rng::with_seed(11), [long_rig(), long_rig()]);
    let both = |call: &str| {
        let _ = std::fs::remove_file(sandboxes[1].path("rig.vxs.cache"));
        let [cached, plain] = sandboxes.each_ref().map(|sandbox| {
            let (output, mut files) = (sandbox.run(&format!("voxel-anim {call}")), sandbox.contents());
            files.remove("rig.vxs.cache");
            (output.code, output.out, output.err, files)
        });
        assert!(cached == plain, "{call}\n{}{}", cached.2, plain.2);
    };
    plant_variable(&sandboxes[0]);
    for call in HITS {
        both(call);
        assert!(is_planted_and_current(&sandboxes[0]), "{call} did not use the cache");
    }
    let mixed = [&HITS[..], &MISSES].concat();
    let shuffled = (0..60).map(|_| mixed[rng.usize(..mixed.len())]);
    MISSES.into_iter().chain(shuffled).chain(SPOILERS).chain(HITS).for_each(both);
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
