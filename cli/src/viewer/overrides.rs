//! The one list of params that have been changed. Every page shows it, and none keeps its own.

use std::collections::BTreeMap;

use serde::Serialize;
use vxs_ir::{Choice, Code, Diagnostic};
use vxs_lang::{Lowered, Parameter};

/// The names of params, each with a value as `--set` takes it.
pub(crate) type Values = BTreeMap<String, String>;

/// Its shape is `Overrides` in `viewer/types.d.ts`.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Overrides {
    pub(crate) wanted: Values,
    /// Those that the last good model was built with.
    pub(crate) built: Values,
    dropped: BTreeMap<String, Dropped>,
    declared: BTreeMap<String, Declared>,
}

/// An override that was taken off the list, which is kept until the user has seen why.
#[derive(Clone, Serialize)]
struct Dropped {
    value: String,
    reason: String,
    /// The earlier override that holds again in its place.
    kept: Option<String>,
}

/// A param as the script gives it, with nothing overridden.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Declared {
    value: String,
    has_decimal_point: bool,
}

impl Overrides {
    /// Without a value, the param is the script's again.
    pub(crate) fn change(&mut self, name: String, value: Option<String>) {
        self.dropped.remove(&name);
        match value {
            Some(value) => self.wanted.insert(name, value),
            None => self.wanted.remove(&name),
        };
    }

    pub(crate) fn replace(&mut self, values: Values) {
        self.wanted = values;
        self.dropped.clear();
    }

    /// Takes the script's own params. An edit to one's value is newer than its override, and so wins.
    ///
    /// A script with errors may not have reached them all, so those that are missing are remembered.
    pub(super) fn follow_script(&mut self, parameters: &[Parameter]) {
        for Parameter { name, value, has_decimal_point, .. } in parameters.iter().filter(|own| !own.value.is_empty()) {
            let declared = Declared { value: value.clone(), has_decimal_point: *has_decimal_point };
            if self.declared.insert(name.clone(), declared).is_some_and(|before| before.value != *value) {
                self.drop(name, format!("the script now gives it {value}"), None);
            }
        }
    }

    /// Goes back to the last good value, which it returns, unless the user has changed the param again since it was tried.
    pub(super) fn refuse(&mut self, name: &str, tried: &str, reason: String) -> Option<String> {
        let kept = self.built.get(name).filter(|good| *good != tried).cloned();
        if self.wanted.get(name).is_some_and(|value| value == tried) {
            self.drop(name, reason, kept.clone());
        }
        kept
    }

    fn drop(&mut self, name: &str, reason: String, kept: Option<String>) {
        if let Some((name, value)) = self.wanted.remove_entry(name) {
            self.wanted.extend(kept.clone().map(|kept| (name.clone(), kept)));
            self.dropped.insert(name, Dropped { value, reason, kept });
        }
    }
}

/// Why a script would not take a value for a param. Any other error may be the script's.
pub(super) fn refusal(lowered: &Lowered, name: &str) -> Option<String> {
    let mut errors = lowered.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    if lowered.parameters.iter().all(|parameter| parameter.name != name) {
        let is_unknown = errors.any(|error| error.code == Code::UnknownParam.word());
        return is_unknown.then(|| "the script has no such param".into());
    }
    // Each value is evaluated as a file of its own, which declares the param.
    let is_in_value = |error: &&Diagnostic| match error.span {
        Some(span) => {
            lowered.sources.locate(span).file == "--set"
                && lowered.sources.text(span.file).starts_with(&format!("param {name} ="))
        }
        None => error.message.contains(&format!("`--set {name}`")),
    };
    errors.find(is_in_value).map(|error| error.message.clone())
}
