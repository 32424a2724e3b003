//! The statement table as the parser sees it.

use vxs_ir::{Diagnostic, FileId};

use super::flags::{Flags, tidy};
use super::{FieldKind, find};
use crate::syntax::{self, Item, Vocabulary};

pub(crate) struct Table;

/// The items of a file, and its syntax errors.
pub(crate) fn parse(file: FileId, text: &str) -> (Vec<Item>, Vec<Diagnostic>) {
    syntax::parse(file, text, &Table)
}

impl Vocabulary for Table {
    fn example(&self, verb: &str) -> Option<&str> {
        find(verb)?.example.lines().next()
    }

    fn has_field(&self, verb: &str, field: &str) -> bool {
        find(verb).is_some_and(|spec| spec.knows(field))
    }

    fn takes_vector(&self, verb: &str, field: &str) -> bool {
        let field = find(verb).and_then(|spec| spec.field(field));
        field.is_some_and(|field| matches!(field.kind, FieldKind::Vector | FieldKind::Pair))
    }

    fn line_for(&self, verb: &str, flags: &[(String, String)]) -> Option<String> {
        Flags { spec: find(verb)?, flags, quotes_words: false, lists_parts: false }.as_typed().map(tidy).ok()
    }
}
