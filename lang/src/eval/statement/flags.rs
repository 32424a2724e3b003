//! Turns a recorder's flags into the text of a statement. No value of a flag can inject another field or statement.

use vxs_ir::{Code, Diagnostic, FileId, Order};

use super::field::Commas;
use super::{FieldKind, StatementSpec, canonical};
use crate::syntax::{Head, Item, Lexer, Statement, Token, is_word, quoted};

/// A statement and its flags, as they were typed.
pub(crate) struct Flags<'a> {
    pub(crate) spec: &'a StatementSpec,
    pub(crate) flags: &'a [(String, String)],
    /// Whether every name and choice goes in quotes.
    pub(crate) quotes_words: bool,
    /// Whether commas in `part` separate parts. Otherwise they belong to one name, as in the classic tool.
    pub(crate) lists_parts: bool,
}

impl Flags<'_> {
    /// The statement with each flag as a field, in the table's order.
    pub(crate) fn as_typed(&self) -> Result<String, Diagnostic> {
        let mut flags = self.flags.to_vec();
        for (field, default) in
            self.spec.fields.iter().filter_map(|field| Some((field, field.default?().triple().ok()?)))
        {
            // With the default for the parts that are left out, the vector form can be written.
            let is_given = |part: &&str| self.flags.iter().any(|(flag, _)| flag == part);
            let parts = field.parts.filter(|parts| parts.iter().any(is_given)).into_iter().flatten();
            flags.extend(
                parts
                    .zip(default)
                    .filter(|(part, _)| !is_given(part))
                    .map(|(part, value)| (part.into(), value.to_string())),
            );
        }
        flags.order_by_key(|(flag, _)| self.spec.slot(flag));
        let mut line = self.spec.name.to_owned();
        for (flag, value) in &flags {
            line += &format!(" {flag}={}", self.field_value(flag, value)?);
        }
        Ok(line)
    }

    /// A flag's value as a script writes it.
    pub(crate) fn field_value(&self, flag: &str, value: &str) -> Result<String, Diagnostic> {
        let (kind, commas) =
            self.spec.field(flag).map_or((FieldKind::Other, Commas::None), |field| (field.kind, field.commas));
        let word = |word: &str| if is_word(word) && !self.quotes_words { word.into() } else { quoted(word) };
        // An item of a list is an expression, where `if` is a keyword.
        let item = |name: &str| if name == "if" { quoted(name) } else { word(name) };
        let list = |items: Vec<String>| format!("[{}]", items.join(", "));
        let items = || value.split(',').map(str::trim);
        let is_part = flag == "part" && self.spec.takes_several_parts();
        let part = |name: &str| vxs_ir::check_name(&name.replace('*', "_")).map(|()| item(name));
        let text = match (kind, commas) {
            _ if is_part && self.lists_parts && value.contains(',') => {
                list(items().map(part).collect::<Result<_, _>>()?)
            }
            _ if is_part && value.contains('*') => return part(value),
            (FieldKind::Name, Commas::Vector) if value.contains(',') && !value.starts_with('(') => with_brackets(value),
            (FieldKind::Name, Commas::Vector) if value.starts_with('(') && value.contains(',') => value.into(),
            (FieldKind::Name, _) => return vxs_ir::check_name(value).map(|()| word(value)),
            (FieldKind::Choice, _) if !value.starts_with(['(', '"']) => return Ok(word(value)),
            (FieldKind::Text, _) => quoted(value),
            (FieldKind::Names, _) if !value.starts_with('[') => {
                items().try_for_each(|name| {
                    vxs_ir::check_name(&if flag == "parts" { name.replace('*', "_") } else { name.into() })
                })?;
                list(items().map(item).collect())
            }
            (_, Commas::Strings) if !value.starts_with(['[', '(', '"']) => list(items().map(quoted).collect()),
            (_, Commas::List | Commas::Strings) if has_bare_comma(value) => format!("[{value}]"),
            (_, Commas::Vector) if has_bare_comma(value) => with_brackets(value),
            _ => as_literal(value)?,
        };
        check_is_one_value(&text).map(|()| text).map_err(|mut error| {
            error.message = format!("`--{flag}` cannot be {value:?}: {}", error.message);
            unplaced(error)
        })
    }
}

/// Whether a text has a comma outside all brackets and strings.
fn has_bare_comma(text: &str) -> bool {
    let mut depth = 0;
    Lexer::new(text).any(|(token, _)| {
        depth += i64::from(matches!(token, Token::Open | Token::CallOpen | Token::ListOpen));
        depth -= i64::from(matches!(token, Token::Close | Token::ListClose));
        token == Token::Comma && depth == 0
    })
}

/// A vector that was typed as `1,2,3`, in its brackets.
pub(crate) fn with_brackets(text: &str) -> String {
    let mut depth = 0;
    let is_separator = |c| {
        depth += i64::from(matches!(c, '(' | '[')) - i64::from(matches!(c, ')' | ']'));
        c == ',' && depth == 0
    };
    let parts: Vec<_> = text.split(is_separator).map(|part| as_literal(part).unwrap_or_else(|_| part.into())).collect();
    if parts.len() > 1 { format!("({})", parts.join(", ")) } else { text.into() }
}

/// The classic tool read numbers as Rust does, which allows `+3` and `5.`.
fn as_literal(text: &str) -> Result<String, Diagnostic> {
    let text = text.trim_matches([' ', '\t']);
    match text.parse::<f64>() {
        Ok(number) if !number.is_finite() => Err(Code::NotFinite.error(format!("`{text}` is not a finite number"))),
        Ok(_) => Ok(text.trim_start_matches('+').trim_end_matches('.').replace(".e", "e").replace(".E", "e")),
        Err(_) => Ok(text.into()),
    }
}

pub(crate) fn check_is_one_value(text: &str) -> Result<(), Diagnostic> {
    let not_one = || Code::Syntax.error("it is not one value").with_hint("an expression goes in brackets: \"(a + 1)\"");
    if text.is_empty() || text.contains(char::is_control) {
        return Err(not_one());
    }
    let line = format!("with value={text}");
    let (items, errors) = super::parse(FileId(0), &line);
    match (&items[..], errors.into_iter().next()) {
        (_, Some(error)) if error.is(Code::Syntax) => Err(not_one()),
        (_, Some(error)) => Err(error),
        ([Item::Statement(Statement { head: Head::Command(command), body: None, .. })], None)
            if command.fields.len() == 1 =>
        {
            Ok(())
        }
        _ => Err(not_one()),
    }
}

pub(crate) fn unplaced(mut error: Diagnostic) -> Diagnostic {
    (error.span, error.fix) = (None, None);
    error.notes.clear();
    error
}

pub(crate) fn tidy(line: String) -> String {
    canonical(&line).map_or(line, |formatted| formatted.trim_end().into())
}
