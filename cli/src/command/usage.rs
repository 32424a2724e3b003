//! Turns clap's errors into ordinary diagnostics.

use std::error::Error as _;

use clap::error::{ContextKind, ContextValue, Error, ErrorKind};
use vxs_ir::{Code, Diagnostic};

use super::statements;
use crate::system::tool::Tool;

pub(super) fn explain(tool: Tool, error: &Error) -> Diagnostic {
    let suggestions = [ContextKind::SuggestedSubcommand, ContextKind::SuggestedArg, ContextKind::SuggestedValue];
    let similar: Vec<_> = suggestions.into_iter().flat_map(|kind| context(error, kind)).collect();
    let is_rig_command = tool == Tool::Static
        && context(error, ContextKind::InvalidSubcommand)
            .iter()
            .any(|name| statements::find(Tool::Rig, name).is_some());
    let hint = if is_rig_command {
        "`voxel` makes static models; rigs are made with `voxel-anim`".into()
    } else if similar.is_empty() && crate::system::fence::is_up() {
        "`docs` with the topic `render`, `inspect`, `check` or `export` lists that tool's arguments".into()
    } else if similar.is_empty() {
        format!("`{0} --help` lists the commands, and `{0} COMMAND --help` their flags", tool.name())
    } else {
        format!("did you mean `{}`?", similar.iter().rev().copied().collect::<Vec<_>>().join("` or `"))
    };
    Code::Usage.error(message(error)).with_hint(hint)
}

fn message(error: &Error) -> String {
    let [flag, earlier, value, command] =
        [ContextKind::InvalidArg, ContextKind::PriorArg, ContextKind::InvalidValue, ContextKind::InvalidSubcommand]
            .map(|kind| context(error, kind).join("', '"));
    let choices = match context(error, ContextKind::ValidValue).join(", ") {
        none if none.is_empty() => none,
        words => format!(" [possible values: {words}]"),
    };
    let cause = error.source().map(|cause| format!(": {cause}")).unwrap_or_default();
    match error.kind() {
        ErrorKind::InvalidSubcommand => format!("unrecognized subcommand '{command}'"),
        ErrorKind::MissingSubcommand => format!("'{command}' needs a command"),
        ErrorKind::UnknownArgument => format!("unexpected argument '{flag}' found"),
        ErrorKind::InvalidValue if value.is_empty() => {
            format!("a value is required for '{flag}' but none was supplied{choices}")
        }
        ErrorKind::InvalidValue | ErrorKind::ValueValidation => {
            format!("invalid value '{value}' for '{flag}'{cause}{choices}")
        }
        ErrorKind::TooManyValues => format!("unexpected value '{value}' for '{flag}'"),
        ErrorKind::MissingRequiredArgument => format!("these required arguments were not provided: '{flag}'"),
        ErrorKind::ArgumentConflict if flag == earlier => {
            format!("the argument '{flag}' cannot be used multiple times")
        }
        ErrorKind::ArgumentConflict => format!("the argument '{flag}' cannot be used with '{earlier}'"),
        other => other.to_string(),
    }
}

fn context(error: &Error, kind: ContextKind) -> Vec<&str> {
    match error.get(kind) {
        Some(ContextValue::String(word)) => vec![word],
        Some(ContextValue::Strings(words)) => words.iter().map(String::as_str).collect(),
        _ => Vec::new(),
    }
}
