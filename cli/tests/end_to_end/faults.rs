//! Parallel callers, kills, full disks and tight limits.

use std::process::{Command, Stdio};
use std::time::Duration;

use super::{Output, Sandbox, binary, column, finish, items};

/// Runs a call under a `ulimit` option.
fn limited(sandbox: &Sandbox, limit: &str, call: &str) -> Output {
    let (tool, rest) = call.split_once(' ').expect("a binary and its arguments");
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit {limit}; exec \"$0\" {rest}")]).arg(binary(tool)).current_dir(sandbox.path(""));
    finish(&mut shell, "")
}

#[test]
fn sixteen_callers_at_once_lose_nothing() {
    let sandbox = Sandbox::new();
    std::thread::scope(|scope| {
        for caller in 0..16 {
            let sandbox = &sandbox;
            scope.spawn(move || {
                sandbox.ok(&format!("voxel-anim define-part --name p{caller}"));
                for n in 0..12 {
                    sandbox.ok(&format!("voxel-anim set-voxel --part p{caller} --at {n},0,0 --color '#000000'"));
                    sandbox.ok(&format!("voxel-anim define-joint --name j{caller}_{n} --part p{caller} --axis x"));
                }
            });
        }
    });
    assert_eq!(sandbox.text("rig.vxs").lines().count(), 2 + 400);
    assert_eq!(column(&sandbox.ask("voxel-anim inspect", 0)["parts"], "voxelCount"), [12; 16]);
    assert!((0..16).all(|caller| items(&sandbox.json(&format!("parts/p{caller}.actions.json"))).len() == 12));
    sandbox.ok("vxs build rig.vxs --renderer cpu");
    assert_eq!(sandbox.text("rig.json"), sandbox.text("out/rig/rig.json"));
    sandbox.ok("voxel-anim undo 400");
}

#[test]
fn a_kill_at_any_moment_loses_no_acknowledged_call() {
    let sandbox = Sandbox::with_rig("");
    let mut rng = fastrand::Rng::with_seed(1);
    sandbox.ok("voxel-anim render");
    let mut acknowledged = Vec::new();
    let mut killed = 0;
    let mut patience = 2000.0;
    for n in 0..240 {
        let (call, line, slowness) = match n % 8 {
            0 => ("render".into(), String::new(), 20.0),
            1 | 2 => (format!("define-joint --name j{n} --part arm --axis x"), format!("define-joint j{n} "), 1.0),
            _ => (format!("set-voxel --part hull --at 0,{n},0 --color '#000000'"), format!("at=(0, {n}, 0)"), 1.0),
        };
        let mut child = sandbox.command(&format!("voxel-anim {call}")).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_micros((patience * slowness * (0.5 + rng.f64())) as u64));
        child.kill().unwrap();
        // The delay adapts to how long a call takes, so that on any machine the kills land at every stage of it.
        if child.wait().unwrap().success() {
            acknowledged.push(line);
            patience *= 0.85;
        } else {
            killed += 1;
            patience *= 1.15;
        }
        sandbox.json("rig.json");
        sandbox.json("parts/hull.actions.json");
        if n % 8 == 0 {
            sandbox.picture("scene/iso.png");
            gltf::Gltf::from_slice(&sandbox.bytes("meshes/hull.glb")).unwrap();
        }
    }
    let script = sandbox.text("rig.vxs");
    assert!(killed > 20 && acknowledged.len() > 20 && acknowledged.iter().all(|line| script.contains(line)));
    assert!(!sandbox.files_under("").iter().any(|name| name.ends_with(".bak")));
    sandbox.ok("voxel-anim check");
    sandbox.ok(&format!("voxel-anim undo {}", script.lines().count() - 2));
}

#[test]
fn a_full_disk_leaves_the_old_files() {
    let sandbox = Sandbox::with_rig("");
    sandbox.ok("voxel-anim render");
    // A limit on the size of files makes a write stop partway, as a full disk does. It counts blocks of 512 bytes.
    for call in
        ["set-voxel --part hull --at 0,0,0 --color '#000000'", "define-joint --name \"j$$\" --part arm --axis x"]
    {
        let refusal = (0..40).find_map(|_| {
            let before = sandbox.contents();
            let output = limited(&sandbox, "-f 3", &format!("voxel-anim {call}"));
            (output.code != 0).then(|| (output, before == sandbox.contents()))
        });
        assert!(refusal.is_some_and(|(output, is_unchanged)| output.code == 1
            && output.err.contains("cannot write")
            && is_unchanged));
    }
    let picture = sandbox.bytes("scene/iso.png");
    assert_eq!(limited(&sandbox, "-f 3", "voxel-anim render").code, 1);
    assert!(sandbox.bytes("scene/iso.png") == picture && sandbox.contents().keys().all(|name| !name.ends_with(".tmp")));
    sandbox.ok("voxel-anim render");
}

#[test]
#[cfg(target_os = "linux")]
fn limits_give_errors_also_under_a_memory_limit() {
    let sandbox = Sandbox::empty();
    let largest = "volume size=(2048, 2048, 2048)\n";
    let doubling = |step: &str| {
        format!(
            "{largest}set-voxel at=(0, 0, 0) color=#000000\nfor n in 1..11 {{ for by in [(1, 0, 0), (0, 1, 0), (0, 0, 1)] {{ {step} }} }}"
        )
    };
    for (script, kilobytes, named) in [
        ("volume size=(2049, 1, 1)".into(), 200_000, "2,048 cells"),
        ("for i in 0..32769 { define-part \"p{i}\" }".into(), 200_000, "32,768 parts"),
        ("mirror plane=x at=0\n".repeat(1_000_001), 1_000_000, "1,000,000 statements"),
        (
            format!("{largest}for i in 0..99 {{ fill-sphere center=(0, 0, 0) r=9999 color=#000000 }}"),
            200_000,
            "500,000,000 steps",
        ),
        (" ".repeat((64 << 20) + 1), 400_000, "64 MiB"),
        (
            format!("{largest}for y in 0..128 {{ fill-box at=(0, 16 * y, 0) size=(2048, 1, 2048) color=#000000 }}"),
            2_000_000,
            "512 MiB",
        ),
        (
            format!("{largest}for y in 0..128 {{ fill-box at=(0, 16 * y, 0) size=(2048, 1, 2048) color=#000000 }}"),
            200_000,
            "memory limit",
        ),
        (
            doubling("if n < 8 { copy-box at=(0, 0, 0) size=(999, 999, 999) by=(by * pow(2, n)) }"),
            2_000_000,
            "8,000,000 quads",
        ),
    ] {
        sandbox.write("a.vxs", script);
        let output = limited(&sandbox, &format!("-v {kilobytes}"), "vxs build a.vxs --json");
        assert!(
            output.code == 1 && output.out.contains(r#""code":"limit""#) && output.out.contains(named),
            "{named}: {}{}",
            output.out,
            output.err
        );
    }
    sandbox.write("a.vxs", "volume size=(9, 9, 9)\nfill-sphere center=(0, 0, 0) r=2000000000 color=#000000\nline from=(-2000000000, 0, 0) to=(2000000000, 1, 1) color=#ffffff");
    assert!(limited(&sandbox, "-v 200000", "vxs build a.vxs").out.starts_with("729 voxels"));
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let sandbox = Sandbox::with_rig("");
    for (call, code) in
        [("voxel-anim inspect --voxels", 0), ("voxel --help", 0), ("vxs docs all --json", 0), ("voxel oops", 2)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            sandbox.command(call).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().code(),
            Some(code),
            "{call}"
        );
    }
}

#[test]
fn links_lead_neither_out_of_the_root_nor_over_a_script() {
    let sandbox = Sandbox::new();
    sandbox.write("secret.vxs", "export let a = 1");
    sandbox.write("model/a.vxs", "import \"./link.vxs\"");
    for link in ["model/link.vxs", "link.png", "actions.vxs"] {
        std::os::unix::fs::symlink(sandbox.path("secret.vxs"), sandbox.path(link)).unwrap();
    }
    sandbox.refuses("vxs check model/a.vxs", 1, "outside-root");
    sandbox.refuses("voxel render --out link.png", 1, "protected-file");
    assert_eq!(sandbox.batch("voxel", &"let b = 2 // long\n".replace("long", &"x".repeat(5000))).code, 0);
    assert!(sandbox.path("actions.vxs").is_symlink() && sandbox.text("secret.vxs").contains("let b"));
}
