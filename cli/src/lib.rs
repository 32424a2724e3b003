//! The `vxs`, `voxel` and `voxel-anim` commands: all of the compiler's work with files, sockets and the terminal.
//!
//! This library exists so that the three binaries can share it, and has no stable interface. Programs should use
//! `vxs-lang`, `vxs-ir` and the back ends.

mod command;
mod lsp;
mod pipeline;
mod system;
mod viewer;
mod workspace;

use std::process::ExitCode;

use self::system::process;
use self::system::report::Report;
pub use self::system::tool::Tool;

/// Runs a binary. It must be the first thing that the process does.
#[doc(hidden)]
pub fn main(tool: Tool) -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    // Looked for by hand, so that a call that does not parse is answered in JSON too.
    let is_json = arguments.iter().skip(1).any(|argument| argument == "--json");
    process::prepare(is_json);
    let mut report = Report::new(is_json);
    let outcome = match command::parse::parse(tool, arguments, &mut report) {
        Ok(Some(matches)) => command::run(tool, &matches, &mut report),
        other => other.map(drop),
    };
    report.finish(outcome)
}
