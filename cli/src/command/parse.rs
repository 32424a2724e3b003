//! The command lines of the three binaries.

use super::{help, statements};

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use vxs_ir::interchange::voxels::Pictures;
use vxs_ir::{Axis, Choice, Diagnostic};

use crate::command;
use crate::system::report::{Done, Failure, Report};
use crate::system::tool::Tool;

/// The parsed call, or `None` if it only asked for help or the version, which is then in the report.
pub(crate) fn parse(tool: Tool, arguments: Vec<OsString>, report: &mut Report) -> Done<Option<ArgMatches>> {
    let wants_help = arguments.len() == 1
        || arguments.iter().any(|argument| ["--help", "-h", "help"].iter().any(|word| argument == word));
    let command = if wants_help { help::describe(tool, top_level(tool)) } else { top_level(tool) };
    let error = match command.try_get_matches_from(arguments) {
        Ok(matches) => return Ok(Some(matches)),
        Err(error) => error,
    };
    let text = error.render().to_string();
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => {
            report.say(text.trim_end());
            report.set("text", text);
            Ok(None)
        }
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            report.complain(&text);
            Err(Failure::usage(Vec::new()))
        }
        _ => Err(Failure::usage(vec![usage_error(tool, &text)])),
    }
}

pub(crate) fn top_level(tool: Tool) -> Command {
    let root = option("root", "DIR", "The folder that imports must stay within [default: the script's own]")
        .value_parser(value_parser!(PathBuf));
    let mut command = Command::new(tool.name())
        .version(env!("CARGO_PKG_VERSION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .arg(
            flag("json", "Print one JSON object and nothing else")
                .global(true)
                .overrides_with("json")
                .display_order(103),
        )
        .arg(root.global(true).display_order(102));
    if tool != Tool::Compiler {
        let config = format!("The workspace's config [default: {}.config.json]", tool.name());
        let part =
            option("part", "NAME", "The part to work on. Required for sculpting, and for whatever a part carries");
        command = command
            .arg(option("config", "FILE", config).value_parser(value_parser!(PathBuf)).global(true).display_order(101))
            .arg(part.global(true).hide(tool == Tool::Static).display_order(0))
            .subcommands(statements::subcommands(tool));
    }
    command.subcommands(command::subcommands(tool))
}

/// Turns clap's message into a diagnostic like any other.
fn usage_error(tool: Tool, text: &str) -> Diagnostic {
    let mut paragraphs = text.split("\n\n").map(|paragraph| paragraph.split_whitespace().collect::<Vec<_>>().join(" "));
    let message = paragraphs.next().unwrap_or_default();
    let tip = paragraphs
        .find_map(|paragraph| paragraph.strip_prefix("tip: ").filter(|tip| tip.contains("similar")).map(String::from));
    let is_rig_command = tool == Tool::Static
        && statements::of(Tool::Rig).any(|spec| message.ends_with(&format!("subcommand '{}'", spec.name)));
    let hint = match tip {
        _ if is_rig_command => "`voxel` makes static models; rigs are made with `voxel-anim`".into(),
        Some(tip) => tip,
        None => format!("`{0} --help` lists the commands, and `{0} COMMAND --help` their flags", tool.name()),
    };
    Diagnostic::error("usage", message.trim_start_matches("error: ")).with_hint(hint)
}

pub(crate) fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

pub(crate) fn option(name: &'static str, value: &'static str, help: impl Into<clap::builder::StyledStr>) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help.into())
}

pub(crate) fn path_option(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    option(name, value, help).value_parser(value_parser!(PathBuf))
}

pub(crate) fn choice_option<C: Choice + Send + Sync>(
    name: &'static str,
    value: &'static str,
    help: &'static str,
) -> Arg {
    option(name, value, help)
        .value_parser(PossibleValuesParser::new(C::WORDS).map(|word| C::from_word(&word).unwrap_or(C::ALL[0])))
}

/// `--set`, `--variant`, `--severed`, and for `vxs` the script or scripts.
pub(crate) fn script_args(tool: Tool, is_many: bool) -> impl Iterator<Item = Arg> {
    let file = match is_many {
        true => files_arg("The .vxs scripts, or any files that `import` reads"),
        false => files_arg("The .vxs script, or any file that `import` reads").num_args(1),
    };
    let setting = |text: &str| match text.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() => Ok((name.trim().to_owned(), value.to_owned())),
        _ => Err("expected NAME=VALUE"),
    };
    let set = option("set", "NAME=VALUE", "Give one of the script's `param`s a value. May be repeated");
    let variant = option("variant", "NAME", "Restyle the model as one of the script's `define-variant`s says");
    (tool == Tool::Compiler)
        .then_some(file)
        .into_iter()
        .chain([set.action(ArgAction::Append).value_parser(setting), variant])
        .chain(
            (tool != Tool::Static).then(|| option("severed", "PART", "Work on the piece that `sever` takes off here")),
        )
        .chain((tool == Tool::Compiler).then(reading_args).into_iter().flatten())
}

pub(crate) fn files_arg(help: &'static str) -> Arg {
    Arg::new("file").value_name("FILE").required(true).num_args(1..).value_parser(value_parser!(PathBuf)).help(help)
}

/// How to read a file that is no script.
pub(crate) fn reading_args() -> [Arg; 5] {
    [
        flag("hidden", "Read a .vox file's hidden objects and layers too"),
        flag("solid", "Fill what a surface encloses, since .kv6 and .kvx store no interior"),
        choice_option::<Pictures>("as", "KIND", "What pictures stand for [default: sprite]"),
        option("thickness", "CELLS", "Of a sprite or a slice; or a heightmap's white [default: 1; 32]")
            .value_parser(value_parser!(u16).range(1..=vxs_ir::limits::EXTENT)),
        option("frame-ms", "MS", "How long a frame shows if its file does not say [default: 100]")
            .value_parser(value_parser!(u32).range(1..=60_000)),
    ]
    .map(|flag| flag.help_heading("Reading other formats"))
}

/// `--bake`, and what goes with it.
pub(crate) fn bake_args() -> [Arg; 3] {
    [
        flag("bake", "Turn each pose back into one grid of voxels"),
        option("fps", "N", "Baked frames a second [default: 12]")
            .value_parser(value_parser!(u32).range(1..=120))
            .requires("bake"),
        option("heading", "DEGREES", "Turn the model about y before baking")
            .value_parser(degrees)
            .allow_hyphen_values(true)
            .requires("bake"),
    ]
}

pub(crate) fn degrees(text: &str) -> Result<f64, &'static str> {
    let angle = text.trim_end_matches("deg").trim().parse::<f64>().ok();
    angle.filter(|angle| angle.abs() <= 1e6).ok_or("expected an angle in degrees")
}

/// `--animation` and `--time`.
pub(crate) fn time_args() -> [Arg; 2] {
    let millis = |text: &str| {
        let (number, scale) = text
            .strip_suffix("ms")
            .map(|number| (number, 1.0))
            .or(text.strip_suffix('s').map(|number| (number, 1000.0)))
            .unwrap_or((text, 1.0));
        number
            .parse::<f64>()
            .ok()
            .map(|time| time * scale)
            .filter(|time| time.is_finite())
            .ok_or("expected a number of milliseconds")
    };
    [
        option("time", "MS", "Pose the model at this time of an animation, in milliseconds")
            .value_parser(millis)
            .allow_hyphen_values(true),
        option("animation", "NAME", "The animation [default: the only one, or the first that auto-plays]"),
    ]
}

/// `--slice y=12`.
pub(crate) fn slice_arg(help: &'static str) -> Arg {
    let layer = |text: &str| {
        let parsed = text
            .split_once('=')
            .and_then(|(axis, at)| Some((Axis::from_word(axis.trim())?, at.trim().parse::<i32>().ok()?.into())));
        parsed.ok_or("expected an axis and a layer, such as y=12") as Result<(Axis, i64), _>
    };
    option("slice", "AXIS=N", help).value_parser(layer)
}

/// The value of an argument that this subcommand may not have.
pub(crate) fn value<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Option<T> {
    matches.try_get_one::<T>(name).ok().flatten().cloned()
}

pub(crate) fn values<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Vec<T> {
    matches.try_get_many::<T>(name).ok().flatten().into_iter().flatten().cloned().collect()
}
