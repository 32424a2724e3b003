//! `completions`: a shell's completion script. The recorders have it too, since an agent may be given only one binary.

use clap::{Arg, value_parser};
use clap_complete::Shell;

use super::{Call, EVERY_TOOL, Spec, parse as args};
use crate::system::report::Done;

pub(super) const SPEC: Spec = Spec {
    name: "completions",
    about: "Print a script that completes this program's commands and flags in a shell",
    tools: EVERY_TOOL,
    describe: |tool, command| {
        let shell =
            Arg::new("shell").value_name("SHELL").required(true).value_parser(value_parser!(Shell)).help("The shell");
        command.arg(shell).after_help(format!("Example, for ~/.bashrc:\n  source <({} completions bash)", tool.name()))
    },
    run,
};

fn run(call: &mut Call) -> Done {
    let mut script = Vec::new();
    clap_complete::generate(
        call.value("shell").unwrap_or(Shell::Bash),
        &mut args::top_level(call.tool),
        call.tool.name(),
        &mut script,
    );
    // For bash, the generator spells a hyphen in the program's name in two ways, which then never match.
    let script = String::from_utf8_lossy(&script).replace("voxel__subcmd__anim", "voxel__anim");
    call.report.say(script.trim_end());
    call.report.set("text", script);
    Ok(())
}
