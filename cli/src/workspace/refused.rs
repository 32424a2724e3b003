//! The last refused batch, which is kept so that it can be mended in place of being sent again.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use vxs_ir::{Code, Diagnostic};
use vxs_lang::limits::SCRIPT_BYTES;
use vxs_lang::revise::Lines;

use super::Script;
use super::state::Kept;
use crate::system::files::{self, Text, io_error, shown};
use crate::system::report::Done;

/// Where a batch goes, if not at the end.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Place {
    Before(usize),
    Replacing(Lines),
}

/// Keeps a batch, and returns its file. The batch is kept as it was sent, so its place has a file of its own.
pub(crate) fn keep(script: &Script, lines: &str, place: Option<&Place>) -> Result<PathBuf, Diagnostic> {
    let state = &script.state;
    let batch = state.to_write(Kept::Refused).map_err(|error| io_error("write", &state.path(Kept::Refused), &error))?;
    match place.map(|place| serde_json::json!([script.hash_with(""), place])) {
        Some(place) => files::write(&state.path(Kept::RefusedAt), place.to_string().as_bytes())?,
        None => state.forget(Kept::RefusedAt),
    }
    files::write(&batch, lines.as_bytes()).map(|()| batch)
}

pub(crate) fn read(script: &Script) -> Done<(String, String)> {
    let batch = script.state.to_read(Kept::Refused);
    let missing =
        || Code::NothingToRetry.error("no refused batch is kept").with_hint("send the statements without `--retry`");
    Ok((shown(&batch), Text::read_if_there(&batch, SCRIPT_BYTES)?.ok_or_else(missing)?.text))
}

pub(crate) fn place(script: &Script) -> Done<Option<Place>> {
    let at = script.state.to_read(Kept::RefusedAt);
    let Some(kept) = Text::read_if_there(&at, SCRIPT_BYTES)? else { return Ok(None) };
    match serde_json::from_str::<(u64, Place)>(&kept.text) {
        Ok((hash, place)) if hash == script.hash_with("") => Ok(Some(place)),
        _ => Err(Code::NothingToRetry
            .error("the script has changed since the batch was refused, so its lines may have other numbers")
            .with_hint("give `--replace` or `--before` again")
            .into()),
    }
}

pub(crate) fn forget(script: &Script) {
    script.state.forget(Kept::Refused);
    script.state.forget(Kept::RefusedAt);
}
