//! The cache beside a long script must never change what a call does.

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

#[test]
fn calls_do_the_same_with_a_cache_and_without() {
    let calls = [
        "fill-box --part hull --at 0,0,0 --size 2,2,2 --color paint.main",
        "fill-box --part arm --at 0,0,0 --size 2,2,2 --color '#00ff00'",
        "set-voxel --part hull --at '(floor(count() / 100), 9, 9)' --color '#00ff00'",
        "fill-sphere --part hull --center 8,5,8 --r 4 --color '#ffff00' --mode paint",
        "fill-cone --part hull --center 8,8,8 --r 3 --height 4 --axis y --color '#ff00ff'",
        "mirror --part hull --plane x --at 8",
        "replace-color --part hull --from '#102030' --to '#302010'",
        "grow --part hull",
        "define-part --name hull",
        "define-part --name leg --parent hull",
        "set-voxel --part leg --at 1,1,1 --color '#ffffff'",
        "define-joint --name lost --part nowhere --axis x",
        "add-keyframe --animation sweep --joint yaw --t-ms 900 --value 1",
        "clear-voxel --part missing --at 0,0,0",
        "set-voxel --part hull --at 0,0,0 --color paint.other",
        "define-collider --name body --part hull",
        "undo",
    ];
    let (mut rng, sandboxes) = (fastrand::Rng::with_seed(11), [long_rig(), long_rig()]);
    for call in calls.into_iter().chain((0..60).map(|_| calls[rng.usize(..calls.len() - 2)])) {
        let _ = std::fs::remove_file(sandboxes[1].path("rig.vxs.cache"));
        let [cached, plain] = sandboxes.each_ref().map(|sandbox| {
            let (output, mut files) = (sandbox.run(&format!("voxel-anim {call}")), sandbox.contents());
            files.remove("rig.vxs.cache");
            (output.code, output.out, output.err, files)
        });
        assert!(cached == plain, "{call}\n{}{}", cached.2, plain.2);
    }
}

#[test]
fn a_cache_counts_only_for_the_script_and_imports_that_it_was_made_from() {
    let call = "voxel-anim clear-voxel --part hull --at 0,0,0";
    let sandbox = long_rig();
    let script = sandbox.text("rig.vxs");
    sandbox.write("rig.vxs", script.replace("at=(7, 5, 7)", "at=(7, 5, ?)"));
    assert_eq!(sandbox.run(call).code, 1);
    // Only a statement that the cache leaves out needs this name.
    sandbox.write("paint.vxs", "export let main = #102030\nexport let other = #000000");
    sandbox.write("rig.vxs", script.replace("(7, 5, 7) color=paint.main", "(7, 5, 7) color=paint.other"));
    sandbox.ok(call);
    sandbox.write("paint.vxs", "export let main = #102030");
    sandbox.refuses(call, 1, "undefined-name");
    sandbox.write("rig.vxs", script);
    sandbox.ok(call);
    sandbox.write("rig.vxs.cache", sandbox.text("rig.vxs.cache").replace("define-part arm", "define-part leg"));
    sandbox.refuses("voxel-anim clear-voxel --part leg --at 0,0,0", 1, "undefined-part");
}
