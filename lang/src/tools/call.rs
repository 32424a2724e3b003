//! A recorder's call: a statement and its flags, checked without a script.

use vxs_ir::{Code, Diagnostic, FileId, Fineness};

use crate::eval::statement::flags::{Flags, tidy, unplaced};
use crate::eval::statement::{FieldKind, StatementSpec};
use crate::eval::{Evaluator, NoImports, Options};
use crate::source::Sources;
use crate::syntax::{self, Head, Statement};

/// A statement and its flags, as they were typed.
#[derive(Clone, Debug)]
pub struct Call {
    spec: &'static StatementSpec,
    flags: Vec<(String, String)>,
    quotes_words: bool,
    lists_parts: bool,
    is_for_fine_part: bool,
}

impl Call {
    pub fn new(spec: &'static StatementSpec) -> Self {
        Self { spec, flags: Vec::new(), quotes_words: false, lists_parts: false, is_for_fine_part: false }
    }

    pub fn example(spec: &'static StatementSpec) -> Self {
        let mut call = Self::new(spec);
        let (items, _) = crate::eval::statement::parse(FileId(0), spec.example);
        if let Some(Statement { head: Head::Command(command), .. }) = syntax::statements(&items).next() {
            let fields = command.fields.iter().map(|field| (field.name.text.as_str(), &field.value));
            for (flag, value) in command.subject.iter().map(|name| ("name", name)).chain(fields) {
                let text = &spec.example[value.span.range()];
                match spec.field(flag).map(|field| field.kind) {
                    Some(FieldKind::Names) => call.set(flag, &text.replace(['[', ' ', ']'], "")),
                    Some(FieldKind::Vector | FieldKind::Pair) => call.set(flag, &text.replace(['(', ' ', ')'], "")),
                    Some(FieldKind::Text) => call.set(flag, text.trim_matches('"')),
                    _ => call.set(flag, text),
                }
            }
        }
        call
    }

    pub fn flags(&self) -> &[(String, String)] {
        &self.flags
    }

    /// Adds a flag. A name is literal; any other value is one field value, which is recorded unevaluated.
    pub fn set(&mut self, flag: &str, value: &str) {
        self.flags.push((flag.into(), value.into()));
    }

    /// The same call with every name and choice in quotes, for a script whose variables have the same names.
    pub fn with_quoted_words(self) -> Self {
        Self { quotes_words: true, ..self }
    }

    /// The same call with the commas in `part` taken to separate parts, if there are any.
    pub fn with_listed_parts(&self) -> Option<Self> {
        let has_commas = self.flags.iter().any(|(flag, value)| flag == "part" && value.contains(','));
        (has_commas && self.spec.takes_several_parts()).then(|| Self { lists_parts: true, ..self.clone() })
    }

    /// The same call with the fractions allowed that the finest part takes, if it sculpts a part.
    pub fn for_fine_part(&self) -> Option<Self> {
        let names_part = self.flags.iter().any(|(flag, _)| flag == "part");
        (names_part && self.spec.sculpts()).then(|| Self { is_for_fine_part: true, ..self.clone() })
    }

    /// The line, without any check of what its fields mean.
    pub(crate) fn spelled_out(&self) -> Result<String, Diagnostic> {
        self.as_typed().map(tidy)
    }

    fn as_typed(&self) -> Result<String, Diagnostic> {
        Flags { spec: self.spec, flags: &self.flags, quotes_words: self.quotes_words, lists_parts: self.lists_parts }
            .as_typed()
    }

    /// The line to record, or what is wrong with the call whatever script it is for. The errors have no place.
    pub fn line(&self) -> Result<String, Vec<Diagnostic>> {
        let text = self.as_typed().map_err(|error| vec![error])?;
        let mut sources = Sources::default();
        let file = sources.add("", text.clone());
        let (items, _) = crate::eval::statement::parse(file, &text);
        let Some(statement @ Statement { head: Head::Command(command), .. }) = syntax::statements(&items).next() else {
            return Err(vec![Code::Limit.error("the call is too long or too deeply nested to record")]);
        };
        let fineness = if self.is_for_fine_part { Fineness::FINEST } else { Fineness::default() };
        let (errors, _) = Evaluator::new(sources, &Options::default(), &mut NoImports).check_alone(statement, fineness);
        let blame = |mut error: Diagnostic| {
            let holds = |span: vxs_ir::Span| {
                command.fields.iter().find(|field| field.value.span.range().contains(&(span.start as usize)))
            };
            if let Some(field) = error.span.and_then(holds) {
                error.message = format!("`--{}`: {}", field.name.text, error.message);
            }
            unplaced(error)
        };
        if errors.is_empty() { Ok(tidy(text)) } else { Err(errors.into_iter().map(blame).collect()) }
    }
}
