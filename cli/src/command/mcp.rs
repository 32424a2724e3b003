//! `vxs mcp`: the server for agents, and the calls that it makes back into this binary.

use std::ffi::OsString;
use std::path::PathBuf;

use super::{COMMANDS, COMPILER, Call, Spec};
use crate::mcp;
use crate::system::process;
use crate::system::report::Done;
use crate::system::tool::Tool;

pub(super) const SPEC: Spec = Spec {
    name: "mcp",
    about: "Serve the Model Context Protocol on standard input and output",
    tools: COMPILER,
    describe: |_, command| {
        command.after_help("Nothing outside --root is read or written. Here it is the current folder by default, and imports may then reach the whole of a project that it is in.")
    },
    run,
};

fn run(call: &mut Call) -> Done {
    Ok(mcp::serve(call.root()?.as_deref())?)
}

/// If the server started this process: reads the call's arguments, and returns the tool that has the command, with the
/// folder that it may read and its script.
pub(super) fn served_call(tool: Tool, arguments: &mut Vec<OsString>) -> (Tool, Option<[PathBuf; 2]>) {
    if tool != Tool::Compiler || arguments.get(1).is_none_or(|first| first != mcp::MARK) {
        return (tool, None);
    }
    process::end_with_parent();
    let line = std::io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    let given: Vec<String> = serde_json::from_str(&line).unwrap_or_default();
    let [readable, script, command, ..] = &given[..] else { return (tool, None) };
    arguments.splice(1.., given[2..].iter().map(OsString::from));
    let is_own = COMMANDS.iter().any(|spec| command == spec.name && spec.tools.contains(&Tool::Compiler));
    (if is_own { Tool::Compiler } else { Tool::Rig }, Some([readable.into(), script.into()]))
}
