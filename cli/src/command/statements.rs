//! The modelling subcommands, made from the statement table.

use clap::{Arg, ArgMatches, Command};
use vxs_ir::{Builder, Code};
use vxs_lang::{Call, Effect, FieldKind, FieldSpec, STATEMENTS, StatementSpec};

use crate::system::report::{Done, Failure};
use crate::system::tool::Tool;

/// The statements that a recorder has subcommands for.
pub(crate) fn of(tool: Tool) -> impl Iterator<Item = &'static StatementSpec> {
    STATEMENTS.iter().copied().filter(move |spec| match tool {
        Tool::Compiler => false,
        Tool::Static => !matches!(spec.effect, Effect::Rigs | Effect::Severs | Effect::ScriptOnly),
        Tool::Rig => spec.effect != Effect::ScriptOnly,
    })
}

pub(crate) fn find(tool: Tool, name: &str) -> Option<&'static StatementSpec> {
    of(tool).find(|spec| spec.name == name)
}

/// The flags are added only to the subcommand that is called, which keeps every call quick.
pub(super) fn subcommands(tool: Tool) -> impl Iterator<Item = Command> {
    let complete = match tool {
        Tool::Rig => |command| with_flags(Tool::Rig, command),
        _ => |command| with_flags(Tool::Static, command),
    };
    of(tool).map(move |spec| Command::new(spec.name).defer(complete))
}

/// The call that a modelling subcommand's flags make.
pub(crate) fn call(tool: Tool, spec: &'static StatementSpec, matches: &ArgMatches) -> Done<Call> {
    let mut call = Call::new(spec);
    let is_for_any_part = matches!(spec.name, "layer-interior" | "add-event") || may_be_inside(matches);
    if tool == Tool::Rig && spec.field("part").is_some() && !is_for_any_part && !matches.contains_id("part") {
        let error = Code::MissingField.error(format!("`{}` needs `--part`", spec.name));
        return Err(Failure::usage(vec![error.with_hint("name a part that `define-part` has made")]));
    }
    for name in spec.fields.iter().flat_map(|field| [field.name].into_iter().chain(field.parts.into_iter().flatten())) {
        match text_of(matches, name) {
            Some(part) if tool == Tool::Static && name == "part" && part == Builder::ROOT => {}
            Some(text) => call.set(name, text),
            None => {}
        }
    }
    Ok(call)
}

/// Whether a shape may go into the whole body, and so need no part. A computed mode is known only once the script runs.
fn may_be_inside(matches: &ArgMatches) -> bool {
    text_of(matches, "mode").is_some_and(|mode| mode.trim_matches('"') == "inside" || mode.starts_with('('))
}

/// The text of a flag that this subcommand may not have.
fn text_of<'a>(matches: &'a ArgMatches, name: &str) -> Option<&'a str> {
    matches.try_get_one::<String>(name).ok().flatten().map(String::as_str)
}

fn option(name: &'static str, value_name: &'static str, help: String) -> Arg {
    Arg::new(name).long(name).value_name(value_name).help(help)
}

fn with_flags(tool: Tool, command: Command) -> Command {
    let Some(spec) = find(tool, command.get_name()) else { return command };
    let (own, shared) = spec.split_fields();
    let shared = shared.iter().flat_map(flags).map(|flag| flag.help_heading("On every shape"));
    let flags = own.iter().filter(|field| field.name != "part").flat_map(flags).chain(shared);
    let help = format!("Example:\n  {}", example(tool, spec));
    command
        .about(spec.description())
        .args(flags.zip(1..).map(|(flag, place)| flag.display_order(place)))
        .after_help(help)
}

fn flags(field: &'static FieldSpec) -> Vec<Arg> {
    let status = match field.default() {
        Some(default) => format!(" [default: {}]", default.replace(['(', ' ', ')'], "")),
        None if field.is_required() => " [required]".into(),
        None => String::new(),
    };
    let unit = if field.choices.is_empty() { field.takes.into() } else { field.choices.join(", ") };
    let value_name = match field.kind() {
        FieldKind::Name => "NAME",
        FieldKind::Names => "NAME,…",
        FieldKind::Choice => "WORD",
        FieldKind::Text => "TEXT",
        FieldKind::Pair => "DT,DV",
        FieldKind::Vector => "X,Y,Z",
        _ => "VALUE",
    };
    let whole = option(field.name, value_name, format!("{} ({unit}){status}", field.description()));
    let defaults = field.default().unwrap_or_default();
    let mut defaults = defaults.split(['(', ',', ' ', ')']).filter(|part| !part.is_empty());
    let parts = field.parts.into_iter().flatten().zip(["x", "y", "z"]).map(|(part, axis)| {
        let default = defaults.next().map(|default| format!(" [default: {default}]")).unwrap_or_default();
        option(part, "VALUE", format!("  or by itself, the {axis} of --{} ({}){default}", field.name, field.takes))
    });
    // A name that starts with a hyphen must be written `--name=-x`, so that a forgotten value is noticed.
    [whole].into_iter().chain(parts).map(|flag| flag.allow_hyphen_values(!field.takes_only_names())).collect()
}

/// A statement's example as a shell command.
fn example(tool: Tool, spec: &'static StatementSpec) -> String {
    let mut call = Call::new(spec);
    if tool == Tool::Rig && spec.sculpts() {
        call.set("part", "hull");
    }
    let example = Call::example(spec);
    let flags = call.flags().iter().chain(example.flags()).filter(|(flag, _)| tool == Tool::Rig || flag != "part");
    let words = flags.map(|(flag, value)| {
        if value.contains('"') {
            format!(" --{flag} '{value}'")
        } else if value.contains(['#', '[', '(']) {
            format!(" --{flag} \"{value}\"")
        } else {
            format!(" --{flag} {value}")
        }
    });
    format!("{} {}{}", tool.name(), spec.name, words.collect::<String>())
}
