//! Shortens a long script by dropping sculpting that nothing later depends on, so one more line is quick to check.
//!
//! Sculpting affects later statements in only three ways: the voxels, the first use of a part, and the limits. If
//! the script needs its voxels, a snapshot of them goes with it.

use ecow::EcoString;
use rustc_hash::FxHashSet;

use super::statement::{self, Effect};
use crate::syntax::{Head, Statement};

/// A shortened script. Any statement that needs no voxels means the same after it as after the whole script.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Abridged {
    pub text: String,
    /// An upper bound on what the whole script spends: statements, steps of evaluation, steps of sculpting and bytes.
    pub spent: [u64; 4],
}

/// What a script goes on from.
#[derive(Clone, Debug, Default)]
pub struct Resumption {
    /// The snapshot of an earlier script, and the length of its abridged text, with which this script starts.
    pub earlier: Option<(std::sync::Arc<vxs_ir::Snapshot>, usize)>,
}

/// Collects the top-level statements that can be left out.
#[derive(Debug, Default)]
pub(crate) struct Abridger {
    sculpted_parts: FxHashSet<Option<EcoString>>,
    /// The byte ranges to leave out, in order. Adjacent ranges are joined.
    pub(super) spare: Vec<std::ops::Range<usize>>,
    pub(crate) spent: [u64; 2],
}

impl Abridger {
    pub(crate) fn see(&mut self, statement: &Statement, text: &str) {
        let (Head::Command(command), None) = (&statement.head, &statement.body) else { return };
        if statement::find(&command.verb.text).is_none_or(|spec| spec.effect != Effect::Sculpts) {
            return;
        }
        let part = command.field("part").map(|part| part.value.as_literal_name().cloned());
        if part == Some(None) || self.sculpted_parts.insert(part.flatten()) {
            return;
        }
        let bytes = statement.span.range();
        match self.spare.last_mut() {
            Some(last) if text[last.end..bytes.start].bytes().all(|byte| byte.is_ascii_whitespace()) => {
                last.end = bytes.end
            }
            _ => self.spare.push(bytes),
        }
    }
}
