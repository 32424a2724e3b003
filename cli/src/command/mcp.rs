//! `vxs mcp`: the server for agents, and the calls that it makes back into this binary.

use std::ffi::OsString;
use std::path::PathBuf;

use super::{COMMANDS, COMPILER, Call, Spec};
use crate::mcp;
use crate::system::report::Done;
use crate::system::tool::Tool;

pub(super) const SPEC: Spec = Spec {
    name: "mcp",
    about: "Serve the Model Context Protocol on standard input and output",
    tools: COMPILER,
    describe: |_, command| {
        command.after_help("Nothing outside --root is read or written. Here it is the current folder by default.")
    },
    run,
};

fn run(call: &mut Call) -> Done {
    Ok(mcp::serve(&call.root()?.unwrap_or_else(|| ".".into()))?)
}

/// If the server started this process: takes its mark and the script off the arguments, and returns the script with the
/// tool that has the command.
pub(super) fn served_call(tool: Tool, arguments: &mut Vec<OsString>) -> (Tool, Option<PathBuf>) {
    match &arguments[..] {
        [_, mark, script, command, ..] if tool == Tool::Compiler && mark == mcp::MARK => {
            let is_own = COMMANDS.iter().any(|spec| command == spec.name && spec.tools.contains(&Tool::Compiler));
            let script = script.into();
            arguments.drain(1..3);
            (if is_own { Tool::Compiler } else { Tool::Rig }, Some(script))
        }
        _ => (tool, None),
    }
}
