//! What the editor asks about a place in the text.

use serde_json::{Value, json};
use vxs_ir::Rig;
use vxs_lang::editor::{Completion, Index};

use super::files::Files;

fn byte_at(text: &str, units: usize) -> usize {
    let mut count = 0;
    let is_past = |letter: char| {
        count += letter.len_utf16();
        count > units
    };
    text.find(is_past).unwrap_or(text.len())
}

fn units_at(text: &str, byte: usize) -> usize {
    text.get(..byte).unwrap_or(text).encode_utf16().count()
}

pub(super) fn complete(name: &str, text: &str, at: usize, rig: &Rig, files: &mut Files) -> Value {
    let (word, offers) = Index::new(name, text, files).completions(byte_at(text, at), rig);
    let offer = |Completion { label, text, kind, documentation }| json!({ "label": label, "text": text, "kind": format!("{kind:?}"), "documentation": documentation });
    json!({ "from": units_at(text, word.start), "offers": Value::from_iter(offers.into_iter().map(offer)) })
}

pub(super) fn hover(name: &str, text: &str, at: usize, files: &mut Files) -> Value {
    let found = Index::new(name, text, files).hover(byte_at(text, at), files).map(|(span, documentation)| {
        let [from, to] = [span.start, span.end].map(|byte| units_at(text, byte as usize));
        json!({ "from": from, "to": to, "documentation": documentation })
    });
    json!({ "found": found })
}
