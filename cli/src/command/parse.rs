//! The command lines of the three commands.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{ArgMatches, Args, Command};

use super::{help, statements, usage};
use crate::system::report::{Done, Failure, Report};
use crate::system::tool::Tool;

// Flags that every command takes, before or after its name.
#[derive(Args)]
pub(super) struct Global {
    /// The folder that imports must stay within [default: that of vxs.toml, or else the script's own]
    #[arg(long, value_name = "DIR", global = true, display_order = 102)]
    pub(super) root: Option<PathBuf>,
    /// Print one JSON object and nothing else
    #[arg(long, global = true, overrides_with = "json", display_order = 103)]
    json: bool,
}

// Flags that every command of a recorder takes.
#[derive(Args)]
pub(super) struct RecorderGlobal {
    #[arg(long, value_name = "FILE", global = true, display_order = 101)]
    pub(super) config: Option<PathBuf>,
    /// The part to work on. Sculpting needs it, and can take a,b or "leg_*" for several
    #[arg(long, value_name = "NAME", global = true, display_order = 0)]
    part: Option<String>,
}

/// The parsed call, or `None` if it only asked for help or the version, which is then in the report.
pub(crate) fn parse(tool: Tool, arguments: Vec<OsString>, report: &mut Report) -> Done<Option<ArgMatches>> {
    let wants_help = arguments.len() == 1
        || arguments.iter().any(|argument| ["--help", "-h", "help"].iter().any(|word| argument == word));
    let command = if wants_help { help::describe(tool, top_level(tool)) } else { top_level(tool) };
    let error = match command.try_get_matches_from(arguments) {
        Ok(matches) => return Ok(Some(matches)),
        Err(error) => error,
    };
    let text = || error.render().to_string();
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => {
            report.say(text().trim_end());
            report.set("text", text());
            Ok(None)
        }
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            report.complain(&text());
            Err(Failure::usage(Vec::new()))
        }
        _ => Err(Failure::usage(vec![usage::explain(tool, &error)])),
    }
}

pub(super) fn top_level(tool: Tool) -> Command {
    let command = Command::new(tool.name()).version(env!("CARGO_PKG_VERSION"));
    let mut command = Global::augment_args(command.subcommand_required(true).arg_required_else_help(true));
    if tool != Tool::Compiler {
        command = RecorderGlobal::augment_args(command)
            .mut_arg("config", |arg| arg.help(format!("The workspace's config [default: {}.config.json]", tool.name())))
            .mut_arg("part", |arg| arg.hide(tool == Tool::Static))
            .subcommands(statements::subcommands(tool));
    }
    command.subcommands(super::subcommands(tool))
}
