//! Changing the fields of a statement where it stands.

use vxs_ir::{Code, Diagnostic, Order, Span};

use super::{Chosen, Draft, Lines, Placed, Splice, overlap, spliced};
use crate::eval::statement::flags::{Flags, check_is_one_value};
use crate::eval::statement::{self, STATEMENTS, StatementSpec, Use};
use crate::syntax::{Command, Expr, ExprKind, Field, Head, Lexer, Statement, Token, is_word};

impl Draft {
    /// Gives new values to fields of one statement, or of each one that has them in a range of lines. A value is typed
    /// as for a flag, or as in a script, and an empty one takes the field out.
    pub fn amend(&self, chosen: &Chosen, changes: &[(String, String)]) -> Result<Vec<Splice>, Diagnostic> {
        let has_fields = |statement: &Statement| changes.iter().all(|(field, _)| has_field(statement, field));
        let heads = match chosen {
            Chosen::Lines(lines) => self.heads_on(lines, has_fields)?,
            Chosen::Name(name) => vec![self.declaration(name, has_fields)?],
        };
        let amend = |head: Span| {
            let text = all_amended(self.sources.snippet(head), changes).map_err(|error| error.at(head))?;
            Ok(Splice { bytes: head.range(), text })
        };
        heads.into_iter().map(amend).collect()
    }

    fn heads_on(&self, lines: &Lines, has_fields: impl Fn(&Statement) -> bool) -> Result<Vec<Span>, Diagnostic> {
        let bytes = self.checked(lines)?;
        let placed = self.placed();
        let on_lines = placed.iter().filter(|own| overlap(&own.statement.span.range(), &bytes));
        let mut chosen: Vec<&Placed> = Vec::new();
        for own in on_lines.clone().filter(|own| has_fields(own.statement)) {
            match chosen.last().filter(|last| self.line_of(last.bytes.start) == self.line_of(own.bytes.start)) {
                Some(block) if own.bytes.start < block.bytes.end => {}
                Some(other) if lines.start() == lines.end() => {
                    let error =
                        Code::NoStatement.error("this line has more than one such statement").at(other.statement.span);
                    return Err(error
                        .with_note(own.statement.span, "and this")
                        .with_hint("`batch --replace` rewrites the line"));
                }
                _ => chosen.push(own),
            }
        }
        chosen.extend(on_lines.take(usize::from(chosen.is_empty())));
        if chosen.is_empty() {
            return Err(self.no_statement(*lines.start()).with_hint("`list` shows the lines with their numbers"));
        }
        Ok(chosen.iter().map(|own| own.statement.span).collect())
    }
}

fn all_amended(head: &str, changes: &[(String, String)]) -> Result<String, Diagnostic> {
    let mut text = head.to_owned();
    for (index, (field, value)) in changes.iter().enumerate() {
        if changes[..index].iter().any(|(earlier, _)| earlier == field) {
            return Err(Code::DuplicateField
                .error(format!("`{field}` is given twice"))
                .with_hint("keep one of the two"));
        }
        text = amended(&text, field, value.trim())?;
    }
    let comments = |text| Lexer::new(text).filter(|(token, _)| *token == Token::Comment).count();
    if comments(&text) < comments(head) {
        let error = Code::NoStatement.error("the old value has comments in it, which would be lost");
        return Err(error.with_hint("`batch --replace` rewrites its lines"));
    }
    Ok(text)
}

fn has_field(statement: &Statement, field: &str) -> bool {
    let Head::Command(command) = &statement.head else { return false };
    command.field(field).is_some() || statement::find(&command.verb.text).is_some_and(|spec| spec.knows(field))
}

fn amended(head: &str, field: &str, value: &str) -> Result<String, Diagnostic> {
    let (items, _) = statement::parse(vxs_ir::FileId(0), head);
    let editor = Editor { head, field };
    let bound = |name: &str, old: &Expr| match field == name || field == "value" {
        true => Ok(vec![put(old.span, script_value(None, field, value)?)]),
        false => Err(Code::UnknownField
            .error(format!("this line has no field `{field}`"))
            .with_hint(format!("write {name}=VALUE"))),
    };
    let mut splices = match crate::syntax::statements(&items).next().map(|statement| &statement.head) {
        Some(Head::Command(command)) => editor.command(command, value)?,
        Some(Head::Let(name, old)) => bound(&name.text, old)?,
        Some(Head::Param(parameter)) => match &parameter.default {
            Some(old) if !["min", "max", "choices"].contains(&field) => bound(&parameter.name.text, old)?,
            _ => editor.among(&parameter.constraints, &[field], None, value)?,
        },
        other => {
            let cause = if let Some(Head::Broken { .. }) = other { "does not parse" } else { "has no fields" };
            let error = Code::NoStatement.error(format!("this statement {cause}"));
            return Err(error.with_hint("`batch --replace` puts another line in its place"));
        }
    };
    splices.order_by_key(|splice| splice.bytes.start);
    Ok(spliced(head, &splices))
}

struct Editor<'a> {
    head: &'a str,
    field: &'a str,
}

impl Editor<'_> {
    fn command(&self, command: &Command, value: &str) -> Result<Vec<Splice>, Diagnostic> {
        let verb = command.verb.text.as_str();
        let field = self.field;
        let spec = match verb {
            "with" => STATEMENTS.iter().copied().find(|spec| spec.knows(field)),
            _ => statement::find(verb).filter(|spec| spec.knows(field)),
        };
        let Some((spec, (index, part))) = spec.and_then(|spec| Some((spec, spec.slot(field)?))) else {
            // A component's parameters are known only once the script runs, and a slip may be taken out.
            if let Some(spec) =
                statement::find(verb).filter(|spec| spec.name != Use::SPEC.name && command.field(field).is_none())
            {
                let error = Code::UnknownField.error(format!("`{verb}` has no field `{field}`"));
                let names: Vec<_> = spec.fields.iter().map(|field| field.name).collect();
                return Err(error
                    .with_hint(format!("its fields are {}", names.join(", ")))
                    .suggesting(field, spec.field_names()));
            }
            return self.among(&command.fields, &[field], None, value);
        };
        let whole = &spec.fields[index];
        match (&command.subject, part.zip(command.field(whole.name))) {
            (Some(subject), _) if index == 0 && verb != Use::SPEC.name => {
                Ok(vec![put(subject.span, script_value(Some(spec), field, value)?)])
            }
            (_, Some((part, vector))) => {
                Ok(vec![self.coordinate(&vector.value, part, script_value(None, field, value)?)])
            }
            _ => {
                let parts = whole.parts.filter(|_| part.is_none()).into_iter().flatten();
                self.among(&command.fields, &Vec::from_iter(parts.chain([field])), Some(spec), value)
            }
        }
    }

    /// Writes the field in place of the first that has one of these names, or else at the end, and takes out the others.
    fn among(
        &self,
        fields: &[Field],
        names: &[&str],
        spec: Option<&StatementSpec>,
        value: &str,
    ) -> Result<Vec<Splice>, Diagnostic> {
        let field = self.field;
        let mut old = fields.iter().filter(|own| names.contains(&own.name.text.as_str())).peekable();
        let written = match old.peek() {
            None if value.is_empty() => {
                return Err(Code::UnknownField.error(format!("this statement has no `{field}` to take out")));
            }
            _ if value.is_empty() => None,
            Some(first) if first.name.text == field => Some(put(first.value.span, script_value(spec, field, value)?)),
            Some(first) => Some(put(first.span(), format!("{field}={}", script_value(spec, field, value)?))),
            None => {
                let end = self.head.len();
                Some(Splice { bytes: end..end, text: format!(" {field}={}", script_value(spec, field, value)?) })
            }
        };
        let cut = |own: &Field| {
            let bytes = own.span().range();
            Splice { bytes: self.head[..bytes.start].trim_end().len()..bytes.end, text: String::new() }
        };
        Ok(old.skip(usize::from(written.is_some())).map(cut).chain(written).collect())
    }

    /// Changes one coordinate of a vector, which may be computed.
    fn coordinate(&self, vector: &Expr, part: usize, value: String) -> Splice {
        match &vector.kind {
            ExprKind::Tuple(parts) if part < parts.len() => put(parts[part].span, value),
            kind => {
                let source = &self.head[vector.span.range()];
                let source = if let ExprKind::Negate(_) = kind { format!("({source})") } else { source.into() };
                let mut parts = ["x", "y", "z"].map(|axis| format!("{source}.{axis}"));
                parts[part] = value;
                put(vector.span, format!("({})", parts.join(", ")))
            }
        }
    }
}

fn put(span: Span, text: String) -> Splice {
    Splice { bytes: span.range(), text }
}

/// A value as a script writes it. It cannot bring in another field or statement.
fn script_value(spec: Option<&StatementSpec>, field: &str, value: &str) -> Result<String, Diagnostic> {
    if !is_word(field) {
        return Err(Code::UnknownField.error(format!("{field:?} cannot be the name of a field")));
    }
    if value.starts_with(['"', '(', '[']) && check_is_one_value(value).is_ok() {
        return Ok(value.into());
    }
    // For a field that no statement declares, commas make a vector.
    let (known, flag) = spec.map_or((&Use::SPEC, "at"), |spec| (spec, field));
    let text = Flags { spec: known, flags: &[], quotes_words: false, lists_parts: true }.field_value(flag, value);
    text.map_err(|mut error| {
        error.message = error.message.replace(&format!("`--{flag}`"), &format!("`{field}`"));
        error
    })
}
