//! Hands a recorder's call to the `vxs` beside it, so that the compiler is installed only once.

use std::io::{self, Write};
use std::process::{Command, ExitCode};

pub(crate) fn run_as(name: &str) -> ExitCode {
    hand_over(name).unwrap_or_else(|error| {
        let message = format!(
            "`{name}` cannot start the `vxs` in its own folder: {error}. \
             Install them together, or use a copy of `vxs` that is named `{name}`"
        );
        let _ = if std::env::args_os().any(|argument| argument == "--json") {
            let problem = serde_json::json!({
                "severity": "error", "code": "io", "message": message, "file": null, "line": null, "column": null,
            });
            writeln!(io::stdout(), "{}", serde_json::json!({ "ok": false, "diagnostics": [problem] }))
        } else {
            writeln!(io::stderr(), "[io] Error: {message}")
        };
        ExitCode::FAILURE
    })
}

fn hand_over(name: &str) -> io::Result<ExitCode> {
    let own = dunce::canonicalize(std::env::current_exe()?)?;
    let mut command = Command::new(own.with_file_name(format!("vxs{}", std::env::consts::EXE_SUFFIX)));
    command.args([vxs::CALLED_AS, name]).args(std::env::args_os().skip(1));
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    command.status().map(|status| ExitCode::from(status.code().map_or(1, |code| code as u8)))
}
