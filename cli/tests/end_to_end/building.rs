//! `vxs build` on many files, and shell completions.

use std::time::{Duration, SystemTime};

use super::{Sandbox, column};

fn library() -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write("my $paint.vxs", "export let main = #ff0000");
    for name in ["a", "c"] {
        sandbox.write(
            &format!("{name}.vxs"),
            "import \"my $paint.vxs\" as paint\ndefine-part p { set-voxel at=(0, 0, 0) color=paint.main }\n",
        );
    }
    sandbox
}

#[test]
fn a_build_goes_on_past_a_failure_and_reports_in_order() {
    let sandbox = library();
    sandbox.write("b.vxs", "oops");
    let answer = sandbox.ask("vxs build c.vxs b.vxs absent.vxs a.vxs --renderer cpu", 1);
    assert_eq!(column(&answer["models"], "script"), ["c.vxs", "a.vxs"]);
    assert_eq!(column(&answer["diagnostics"], "code"), ["unknown-statement", "io"]);
    assert_eq!(sandbox.files_under("out/a/"), sandbox.files_under("out/c/"));
}

#[test]
fn unchanged_artifacts_are_left_untouched() {
    let sandbox = library();
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    sandbox.ok("vxs build a.vxs --renderer cpu");
    let files = sandbox.files_under("out/a/");
    let open = |name: &str| std::fs::File::options().write(true).open(sandbox.path(&format!("out/a/{name}"))).unwrap();
    files.iter().for_each(|name| open(name).set_modified(long_ago).unwrap());
    sandbox.append("a.vxs", "set-pivot part=p at=(1, 0, 0)");
    sandbox.ok("vxs build a.vxs --renderer cpu");
    let touched: Vec<_> =
        files.iter().filter(|name| open(name).metadata().unwrap().modified().unwrap() != long_ago).collect();
    assert_eq!((files.len(), touched), (7, vec![&"rig.json".to_owned()]));
}

#[test]
fn a_depfile_lists_what_each_model_read() {
    let sandbox = library();
    sandbox.write("b.vxs", "import \"std/colors\"\nset-voxel at=(0, 0, 0) color=colors.red");
    sandbox.ok("vxs build a.vxs b.vxs --renderer cpu --depfile deps.d");
    let text = sandbox.text("deps.d");
    assert!(text.starts_with("out/a/meshes/p.glb out/a/parts/p.png "), "{text}");
    assert!(text.ends_with(" out/a/rig.json: a.vxs my\\ $$paint.vxs\nout/b/mesh.glb out/b/model.png: b.vxs\na.vxs:\nb.vxs:\nmy\\ $$paint.vxs:\n"), "{text}");
    sandbox.refuses("vxs build a.vxs --renderer cpu --depfile a.vxs", 1, "protected-file");
}

#[test]
fn export_and_render_write_depfiles_too() {
    let sandbox = library();
    for (command, out) in [("export", "a.stl"), ("render --renderer cpu", "a.png")] {
        sandbox.ok(&format!("vxs {command} a.vxs --out {out} --depfile deps.d"));
        assert_eq!(sandbox.text("deps.d"), format!("{out}: a.vxs my\\ $$paint.vxs\na.vxs:\nmy\\ $$paint.vxs:\n"));
        for (taken, code) in [("a.vxs", "protected-file"), (out, "unknown-format")] {
            sandbox.refuses(&format!("vxs {command} a.vxs --out {out} --depfile {taken}"), 1, code);
        }
    }
}

#[test]
fn each_binary_completes_its_own_commands_and_flags() {
    for (tool, word) in [("vxs", "depfile"), ("voxel", "hollow"), ("voxel-anim", "period-ms")] {
        for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
            assert!(
                Sandbox::empty().ok(&format!("{tool} completions {shell}")).out.contains(word),
                "{tool} in {shell}"
            );
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn bash_completes_a_subcommand_s_flags() {
    let sandbox = Sandbox::empty();
    let ask =
        "COMP_WORDS=(voxel-anim fill-box --be); COMP_CWORD=2; _voxel__anim voxel-anim --be fill-box; echo $COMPREPLY";
    sandbox.write("try.sh", sandbox.ok("voxel-anim completions bash").out + ask);
    assert_eq!(sandbox.ok("bash try.sh").out, "--bevel\n");
}
