//! Reading the classic tool's `rig.json` and action logs.

use std::path::{Component, Path};

use vxs_ir::interchange::rig_json::RigFile;
use vxs_ir::interchange::{JsonError, action_log};
use vxs_ir::{Builder, Code};
use vxs_lang::ClassicModel;

use super::layout::Layout;
use crate::system::files::{Text, shown};
use crate::system::report::{Done, Failure, Report};

/// The largest `rig.json` or action log that is read.
pub(crate) const MOST_BYTES: usize = 256 << 20;

/// Reads the action logs into a model whose rig is already loaded, and mends whatever vxs would refuse in the rig.
pub(crate) fn add_logs(model: &mut ClassicModel, layout: &Layout, is_rig: bool, report: &mut Report) -> Done {
    let log_of = |part: &str| {
        // Classic names were not checked, and must not lead out of the workspace.
        let stays_inside =
            !part.contains('\0') && Path::new(part).components().all(|step| matches!(step, Component::Normal(_)));
        let log = stays_inside.then(|| read_log(&layout.actions(part))).transpose();
        log.map(|log| log.flatten().unwrap_or_default())
    };
    let logs = model.rig.parts.iter().map(|part| log_of(&part.name)).collect::<Done<Vec<_>>>()?;
    model.rig.mend().into_iter().for_each(|warning| report.add_unplaced(warning));
    model.logs = model.rig.parts.iter().map(|part| Some(part.name.clone())).zip(logs).collect();
    if !is_rig {
        model.logs.push((None, log_of(Builder::ROOT)?));
    }
    Ok(())
}

pub(crate) fn read_log(path: &Path) -> Done<Option<Vec<action_log::Entry>>> {
    read(path, Code::BadLog, action_log::parse)
}

pub(crate) fn read_rig(path: &Path) -> Done<Option<RigFile>> {
    read(path, Code::BadRig, RigFile::parse)
}

/// Parses JSON, tolerating the odd whitespace that editors save. An error points at its place in the file.
pub(crate) fn read_json<T>(
    name: &str,
    text: &str,
    code: Code,
    parse: impl FnOnce(&str) -> Result<T, JsonError>,
) -> Done<T> {
    let text = with_plain_spaces(text);
    parse(&text).map_err(|JsonError { message, line, column }| {
        let source = text.lines().nth(line - 1).unwrap_or_default();
        let hint = match () {
            () if source.contains('\0') => {
                "it holds zero bytes, as UTF-16 without a byte order mark does: save it as UTF-8"
            }
            () if source.contains(['“', '”', '‘', '’']) => "JSON needs straight double quotes, not curly ones",
            () if source.contains("//") || source.trim_start().starts_with('#') => "JSON has no comments",
            () if text.trim().is_empty() => "the file is empty",
            () if message.contains("trailing comma") => "remove the comma after the last item",
            () => "mend the file; nothing has been changed",
        };
        let error = code.error(format!("{name} cannot be read: {message}")).with_hint(hint);
        Failure::in_file(name, &text, (line, column), error)
    })
}

/// Any JSON, with the same tolerance.
pub(crate) fn json_value(text: &str) -> Option<serde_json::Value> {
    serde_json::from_str(&with_plain_spaces(text)).ok()
}

/// An empty file counts as none, since a harness may make one in advance.
fn read<T>(path: &Path, code: Code, parse: fn(&str) -> Result<T, JsonError>) -> Done<Option<T>> {
    let file = Text::read_if_there(path, MOST_BYTES)?.filter(|file| !file.text.trim().is_empty());
    file.map(|file| read_json(&shown(path), &file.text, code, parse)).transpose()
}

/// The text with an ordinary space for each no-break space outside strings, and `\n` for each lone `\r`.
fn with_plain_spaces(text: &str) -> String {
    let mut in_string = false;
    let mut is_escaped = false;
    let plain = |(at, c): (usize, char)| {
        in_string ^= c == '"' && !is_escaped;
        is_escaped = in_string && c == '\\' && !is_escaped;
        match c {
            '\r' if !text[at + 1..].starts_with('\n') => '\n',
            _ if !in_string && !c.is_ascii() && (c.is_whitespace() || c == '\u{feff}') => ' ',
            _ => c,
        }
    };
    text.char_indices().map(plain).collect()
}
