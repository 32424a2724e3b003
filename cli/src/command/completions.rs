//! `completions`: a shell's completion script. The recorders have it too, since an agent may be given only one binary.

use clap::Args;
use clap_complete::Shell;

use super::{Call, EVERY_TOOL, Spec};
use crate::system::report::Done;

#[derive(Args)]
struct Flags {
    /// The shell
    shell: Shell,
}

pub(super) const SPEC: Spec = Spec {
    name: "completions",
    about: "Print a script that completes this program's commands and flags in a shell",
    tools: EVERY_TOOL,
    describe: |tool, command| {
        Flags::augment_args(command)
            .after_help(format!("Example, for ~/.bashrc:\n  source <({} completions bash)", tool.name()))
    },
    run,
};

fn run(call: &mut Call) -> Done {
    let mut script = Vec::new();
    clap_complete::generate(
        call.flags::<Flags>()?.shell,
        &mut super::parse::top_level(call.tool),
        call.tool.name(),
        &mut script,
    );
    // The bash generator spells the hyphen of `voxel-anim` in two different ways, which breaks the script.
    let script = String::from_utf8_lossy(&script).replace("voxel__subcmd__anim", "voxel__anim");
    call.report.say(script.trim_end());
    call.report.set("text", script);
    Ok(())
}
