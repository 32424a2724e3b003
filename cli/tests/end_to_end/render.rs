//! `render` and `build`.

use super::{Sandbox, finish};

fn written_by(sandbox: &Sandbox, call: &str) -> Vec<String> {
    let before = sandbox.contents();
    assert_eq!(sandbox.ok(call).err, "");
    let after = sandbox.public_contents().into_iter();
    after.filter(|(name, bytes)| bytes.is_some() && before.get(name) != Some(bytes)).map(|(name, _)| name).collect()
}

#[test]
fn each_mode_writes_the_same_files_as_the_classic_tool() {
    let everything = [
        "meshes/arm.glb",
        "meshes/hull.glb",
        "parts/arm.png",
        "parts/hull.png",
        "scene/front.png",
        "scene/iso.png",
        "scene/side.png",
        "scene/top.png",
    ];
    for (call, expected) in [
        ("render", &everything[..]),
        ("render --view top --animation sweep --out z.png", &[&everything[..], &["z.png"]].concat()),
        ("render --component arm", &["meshes/arm.glb", "parts/arm.png"]),
        ("render --component arm --view side --out a/b.png", &["a/b.png", "meshes/arm.glb"]),
        ("render --time 250.5", &["scene/pose.png"]),
        ("render --time=-1 --animation sweep --out p.png", &["p.png"]),
    ] {
        let sandbox = Sandbox::with_rig("");
        assert_eq!(written_by(&sandbox, &format!("voxel-anim {call}")), expected, "{call}");
        expected
            .iter()
            .filter(|name| name.ends_with(".png"))
            .for_each(|name| assert!(sandbox.picture(name).iter().any(|pixel| pixel[3] == 255)));
    }
    let sandbox = Sandbox::with_config(r##", "background": "#102030""##);
    assert_eq!(written_by(&sandbox, "voxel render"), ["actions.json", "actions.vxs", "mesh.glb", "model.png"]);
    assert_eq!(sandbox.picture("model.png")[0], [0x10, 0x20, 0x30, 255]);
}

#[test]
fn a_posed_picture_shows_the_pose() {
    let sandbox = Sandbox::with_rig("");
    let blue_at = |time, (x, y): (usize, usize)| {
        sandbox.ok(&format!("voxel-anim render --view top --time {time}"));
        sandbox.picture("scene/pose.png")[y * 512 + x] == [0, 0, 255, 255]
    };
    // The arm starts along +z, and a quarter turn about y takes it to +x.
    assert_eq!(
        [blue_at(0, (256, 470)), blue_at(0, (470, 256)), blue_at(500, (256, 470)), blue_at(500, (470, 256))],
        [true, false, false, true]
    );
}

#[test]
fn a_render_that_cannot_be_done_writes_nothing() {
    let sandbox = Sandbox::with_rig("");
    sandbox.refuses("voxel-anim render --time 1 --component arm", 1, "usage");
    sandbox.refuses("voxel-anim render --component leg", 1, "undefined-part");
    sandbox.refuses("voxel-anim render --time 1 --animation run", 1, "undefined-animation");
    sandbox.refuses("voxel-anim render --view sideways", 2, "usage");
    sandbox.write("notes", "vxs 1\n");
    for out in [
        "rig.vxs",
        "./parts/../rig.vxs",
        "new.VXS",
        "notes",
        "rig.json",
        "voxel-anim.config.json",
        "parts/arm.actions.json",
    ] {
        sandbox.refuses(&format!("voxel-anim render --out {out}"), 1, "protected-file");
    }
    sandbox.refuses("vxs render rig.vxs --out rig.vxs", 1, "protected-file");
    sandbox.ok("voxel-anim define-animation --name idle --period-ms 1");
    sandbox.refuses("voxel-anim render --time 1", 1, "no-animation");
    sandbox.ok("voxel-anim define-animation --name idle --period-ms 1 --auto-play true");
    sandbox.ok("voxel-anim render --time 1");
}

#[test]
fn build_gives_the_workspaces_bytes_on_any_thread_count() {
    let sandbox = Sandbox::with_rig("");
    sandbox.ok("voxel-anim render");
    for threads in ["1", "7"] {
        assert_eq!(
            finish(sandbox.command("vxs build rig.vxs --renderer cpu").env("RAYON_NUM_THREADS", threads), "").code,
            0
        );
        let built = sandbox.files_under("out/rig/");
        assert_eq!(built.len(), 9);
        built
            .iter()
            .for_each(|name| assert!(sandbox.bytes(&format!("out/rig/{name}")) == sandbox.bytes(name), "{name}"));
    }
    assert_eq!(written_by(&sandbox, "vxs render rig.vxs --renderer cpu --out one.png"), ["one.png"]);
}

#[test]
fn build_goes_on_past_a_bad_script() {
    let sandbox = Sandbox::empty();
    sandbox.write("bad.vxs", "oops");
    sandbox.write("good.vxs", "set-voxel at=(0, 0, 0) color=#808080");
    sandbox.ask("vxs build bad.vxs absent.vxs good.vxs --renderer cpu --out to", 1);
    assert_eq!(sandbox.files_under("to/"), ["good/mesh.glb", "good/model.png"]);
    sandbox.refuses("vxs build good.vxs other/good.vxs", 2, "usage");
}

#[test]
#[cfg(target_os = "linux")]
fn without_an_adapter_the_cpu_draws_unless_the_gpu_was_asked_for() {
    let sandbox = Sandbox::with_rig("");
    let without_drivers = |renderer| {
        let mut command = sandbox.command(&format!("voxel-anim render --json --renderer {renderer}"));
        finish(command.env("VK_ICD_FILENAMES", "/nonexistent").env("VK_DRIVER_FILES", "/nonexistent"), "")
    };
    let gpu = without_drivers("gpu");
    let auto = without_drivers("auto");
    assert!(gpu.code == 1 && gpu.out.contains("no-gpu") && gpu.out.contains("--renderer cpu"));
    assert!(auto.code == 0 && auto.err.is_empty() && auto.out.contains(r#""renderer":"cpu""#));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn wgpu_draws_in_silence_and_by_default_only_on_a_card() {
    let sandbox = Sandbox::with_rig("");
    sandbox.ok("voxel-anim render");
    let output = finish(
        sandbox
            .command("vxs build rig.vxs --renderer gpu --json")
            .env_remove("XDG_RUNTIME_DIR")
            .env_remove("NODEVICE_SELECT"),
        "",
    );
    assert!(
        output.code == 0 && output.err.is_empty() && !output.out.contains(r#""renderer":"cpu""#),
        "{}{}",
        output.out,
        output.err
    );
    let chosen = sandbox.ask("vxs render rig.vxs --out auto.png", 0)["renderer"].take();
    assert_eq!(chosen == "cpu", output.out.contains("llvmpipe"), "{chosen}");
    let [gpu, cpu] = ["out/rig/scene/iso.png", "scene/iso.png"].map(|name| sandbox.picture(name));
    assert!(gpu.iter().zip(&cpu).filter(|(a, b)| a != b).count() < 130);
}

#[test]
fn the_reference_s_pictures_are_current() {
    let sandbox = Sandbox::empty();
    let docs = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs");
    for (name, size) in [("shapes", 800), ("styles", 560)] {
        let read = |ending| std::fs::read(docs.join(name).with_extension(ending)).unwrap();
        sandbox.write("m.vxs", read("vxs"));
        let flags = format!("--view front --size {size} --renderer cpu --out");
        sandbox.ok(&format!("vxs render m.vxs {flags} m.png"));
        let is_current = super::decode_any(&sandbox.bytes("m.png")) == super::decode_any(&read("png"));
        assert!(is_current, "run: vxs render docs/{name}.vxs {flags} docs/{name}.png");
    }
}
