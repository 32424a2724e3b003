//! The binder, which gives each field of a statement's spec a value: one written there, or one that a block supplies.

use vxs_ir::{Code, Diagnostic, Fineness, Span, closest};

use super::naming::Naming;
use super::scope::Meaning;
use super::{Evaluator, Outcome, Reported};
use crate::eval::statement::field::FieldType;
use crate::eval::statement::{FieldKind, FieldSpec, StatementSpec};
use crate::eval::value::{Number, Value, Vector};
use crate::syntax::{Command, Expr, ExprKind, Field, Name, quoted};

#[derive(Clone)]
pub(crate) struct Argument {
    pub(crate) value: Value,
    pub(crate) span: Span,
    /// For a vector, where each part was written.
    pub(crate) part_spans: [Span; 3],
    /// For a list that was written out, where each item was.
    pub(crate) item_spans: Option<std::rc::Rc<[Span]>>,
    /// The renaming in force where it was written.
    pub(crate) naming: Naming,
    /// That of the part that it is a measure in.
    pub(crate) fineness: Fineness,
}

/// A value, a failure or nothing for each field of a spec, to be read in order.
pub(crate) struct Arguments {
    pub(crate) span: Span,
    slots: std::vec::IntoIter<Slot>,
    is_sound: bool,
}

/// The bare words that a field takes literally.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Words {
    None,
    Names,
    NamesOrPoints,
    OneOf(&'static [&'static str]),
}

impl Words {
    pub(super) fn names_if(takes_words: bool) -> Self {
        if takes_words { Self::Names } else { Self::None }
    }

    fn of(field: &FieldSpec) -> Self {
        match field.kind {
            FieldKind::Choice => Self::OneOf(field.choices),
            FieldKind::Name if !field.takes_only_names() => Self::NamesOrPoints,
            _ => Self::names_if(field.takes_bare_words()),
        }
    }
}

type Slot = Option<Outcome<Argument>>;

/// The expressions that a statement has for one field.
#[derive(Clone, Copy, Default)]
struct Written<'t> {
    whole: Option<&'t Expr>,
    parts: [Option<&'t Expr>; 3],
}

impl Argument {
    /// A value that was written as one expression, not as separate fields such as `x`, `y` and `z`.
    pub(crate) fn whole(value: Value, span: Span, naming: Naming) -> Self {
        Self { value, span, part_spans: [span; 3], item_spans: None, naming, fineness: Fineness::default() }
    }

    /// A value within this one.
    pub(crate) fn inner(&self, value: &Value, span: Span) -> Self {
        Self { fineness: self.fineness, ..Self::whole(value.clone(), span, self.naming.clone()) }
    }

    /// Where an item of a list was written, or else the list.
    pub(crate) fn item_span(&self, index: usize) -> Span {
        self.item_spans.as_ref().and_then(|spans| spans.get(index)).copied().unwrap_or(self.span)
    }
}

impl Arguments {
    /// The value of the first field, which for a sculpting statement is `part`.
    pub(super) fn first(&self) -> Option<&Argument> {
        self.slots.as_slice().first()?.as_ref()?.as_ref().ok()
    }

    /// A copy with another value for the first field.
    pub(super) fn with_first(&self, first: Argument) -> Self {
        let slots: Vec<_> = [Some(Ok(first))].into_iter().chain(self.slots.clone().skip(1)).collect();
        Self { slots: slots.into_iter(), ..*self }
    }

    /// Has the measures that were given be read in a part's own cells. A default, such as one layer, counts those already.
    pub(super) fn refine(&mut self, fineness: Fineness) {
        let given = self.slots.as_mut_slice().iter_mut().flatten().flatten();
        given
            .filter(|argument| argument.part_spans != [self.span; 3])
            .for_each(|argument| argument.fineness = fineness);
    }

    pub(crate) fn read_next<T: FieldType>(&mut self, evaluator: &mut Evaluator) -> Outcome<T::Output> {
        let read = match self.slots.next().flatten() {
            Some(argument) => argument.and_then(|argument| evaluator.accept(T::read(&argument), argument.span)),
            None => T::absent().ok_or(Reported),
        };
        read.and_then(|read| if self.is_sound { Ok(read) } else { Err(Reported) })
    }
}

impl Evaluator<'_> {
    pub(super) fn bind(&mut self, spec: &StatementSpec, command: &Command, span: Span) -> Arguments {
        self.bind_fields(spec, command.subject.as_ref(), command.fields.iter(), &[], span)
    }

    /// `also_known` are the names of a component's parameters. A supplied value of such a name goes to the parameter alone.
    pub(super) fn bind_fields<'t>(
        &mut self,
        spec: &StatementSpec,
        subject: Option<&'t Expr>,
        fields: impl Iterator<Item = &'t Field>,
        also_known: &[&str],
        span: Span,
    ) -> Arguments {
        let errors_before = self.problems.error_count();
        let mut written = vec![Written::default(); spec.fields.len()];
        match subject {
            Some(subject) if !spec.declares() && spec.fields[0].name != "path" => {
                self.report(stray_subject(spec, subject));
            }
            _ => written[0].whole = subject,
        }
        for field in fields {
            let placed = self.place(spec, field, &mut written, also_known);
            let _ = self.accept(placed, field.name.span);
        }
        let is_sound = self.problems.error_count() == errors_before;
        let mut missing = Vec::new();
        let slots: Vec<_> = spec
            .fields
            .iter()
            .zip(written)
            .map(|(field, written)| self.slot(field, written, (span, also_known), &mut missing))
            .collect();
        // A field that seems to be missing is usually the one that was just reported as misspelt.
        if is_sound && !missing.is_empty() {
            let example = spec.example.lines().next().unwrap_or_default();
            let error = Code::MissingField.error(format!("`{}` needs {}", spec.name, missing.join(" and ")));
            self.report(
                if self.is_isolated { error } else { error.with_hint(format!("for example: {example}")) }.at(span),
            );
        }
        Arguments { span, slots: slots.into_iter(), is_sound }
    }

    pub(super) fn argument(&mut self, expr: &Expr, words: Words) -> Outcome<Argument> {
        let value = match expr.as_word() {
            Some(word) if words != Words::None => {
                let variable = self.is_variable(word).then(|| self.look_up(word)).flatten();
                self.warn_if_meant(word, expr.span, variable.and_then(Result::ok).as_ref(), words);
                Value::Text(word.clone())
            }
            _ => self.evaluate(expr)?,
        };
        let part_spans = match &expr.kind {
            ExprKind::Tuple(parts) => [0, 1, 2].map(|i| parts.get(i).unwrap_or(expr).span),
            _ => [expr.span; 3],
        };
        let item_spans = if let ExprKind::List(items) = &expr.kind {
            Some(items.iter().map(|item| item.span).collect())
        } else {
            None
        };
        Ok(Argument { part_spans, item_spans, ..Argument::whole(value, expr.span, self.context.naming.clone()) })
    }

    /// Evaluates a list of names. Bare words in a list are literal, but a lone word is a variable if one has that name.
    pub(super) fn names(&mut self, expr: &Expr) -> Outcome<Argument> {
        let ExprKind::List(items) = &expr.kind else {
            return self.argument(expr, Words::names_if(expr.as_word().is_some_and(|word| !self.is_variable(word))));
        };
        let values: Outcome<_> =
            items.iter().map(|item| self.argument(item, Words::Names).map(|name| name.value)).collect();
        let list = self.accept(Value::list(values?), expr.span)?;
        let item_spans = Some(items.iter().map(|item| item.span).collect());
        Ok(Argument { item_spans, ..Argument::whole(list, expr.span, self.context.naming.clone()) })
    }

    pub(super) fn is_variable(&self, word: &str) -> bool {
        self.scopes
            .variable(self.context.scope, word)
            .is_some_and(|binding| matches!(binding.meaning, Meaning::Value(_)))
    }

    /// Warns if a variable has the name of a word, and a value that could stand in its place.
    pub(super) fn warn_if_meant(&mut self, word: &str, span: Span, variable: Option<&Value>, words: Words) {
        let could_be_meant = match (variable, words) {
            (Some(Value::Text(text)), Words::OneOf(choices)) => text != word && choices.contains(&text.as_str()),
            (Some(Value::Text(text)), _) => text != word,
            (Some(Value::Vector(_)), Words::NamesOrPoints) => true,
            _ => false,
        };
        if could_be_meant && !self.problems.has_seen(Code::AmbiguousWord, span) {
            let warning = Code::AmbiguousWord
                .warning(format!("this is the word `{word}`, not the variable"))
                .with_hint(format!("write `({word})` for the variable's value, or {} for the word", quoted(word)));
            self.report(warning.at(span));
        }
    }

    fn place<'t>(
        &self,
        spec: &StatementSpec,
        field: &'t Field,
        written: &mut [Written<'t>],
        also_known: &[&str],
    ) -> Result<(), Diagnostic> {
        let Some((index, part)) = spec.slot(&field.name.text) else {
            return Err(unknown_field(spec, &field.name, also_known));
        };
        let Written { whole, parts } = &mut written[index];
        let earlier = whole.or(part.map_or_else(|| parts.iter().copied().flatten().next(), |part| parts[part]));
        if let Some(earlier) = earlier {
            let name = if whole.is_some() { spec.fields[index].name } else { &field.name.text };
            return Err(duplicate_field(&self.spell(name), earlier.span));
        }
        *part.map_or(whole, |part| &mut parts[part]) = Some(&field.value);
        Ok(())
    }

    fn slot(&mut self, field: &FieldSpec, written: Written, place: (Span, &[&str]), missing: &mut Vec<String>) -> Slot {
        if let Some(expr) = written.whole {
            if let (ExprKind::Tuple(parts), FieldKind::Pair) = (&expr.kind, field.kind)
                && parts.len() == 3
            {
                return Some(Err(self.report(self.wrong_length(parts, expr.span))));
            }
            if field.kind == FieldKind::Names || field.name == "part" && matches!(expr.kind, ExprKind::List(_)) {
                return Some(self.names(expr));
            }
            return Some(self.argument(expr, Words::of(field)));
        }
        let found = match field.parts {
            Some(names) => self.slot_from_parts(field, names, written.parts, place, missing),
            None if !field.is_supplied => None,
            None => self.supplied(&[field.name], Words::of(field)).map(|(_, argument)| argument),
        };
        if found.is_none() && field.is_required() {
            missing.push(match field.parts {
                Some(parts) => {
                    format!("{} (or {})", self.spell(field.name), parts.map(|part| self.spell(part)).join(", "))
                }
                None => self.spell(field.name),
            });
        }
        found.or_else(|| field.default.map(|default| Ok(self.unwritten(default(), place.0))))
    }

    fn slot_from_parts(
        &mut self,
        field: &FieldSpec,
        names: [&str; 3],
        written: [Option<&Expr>; 3],
        (span, taken): (Span, &[&str]),
        missing: &mut Vec<String>,
    ) -> Slot {
        let found = [0, 1, 2].map(|i| {
            let (source, argument) = match written[i] {
                Some(expr) => (0, self.argument(expr, Words::None)),
                None if !field.is_supplied => return None,
                None if taken.contains(&names[i]) => (1, self.supplied(&[field.name], Words::None)?.1),
                None => self.supplied(&[names[i], field.name], Words::None)?,
            };
            Some(argument.and_then(|Argument { value, span, part_spans, .. }| match source {
                0 => self.accept(value.number(), span).map(|number| (number, span)),
                _ => self.accept(value.triple(), span).map(|parts| (parts[i], part_spans[i])),
            }))
        });
        if found.iter().all(Option::is_none) {
            return None;
        }
        let default = field.default.and_then(|default| default().triple().ok());
        let parts = [0, 1, 2].map(|i| {
            found[i].or(default.map(|default| Ok((default[i], span)))).unwrap_or_else(|| {
                missing.push(self.spell(names[i]));
                Err(Reported)
            })
        });
        Some(parts.into_iter().collect::<Outcome<Vec<(Number, Span)>>>().map(|parts| Argument {
            part_spans: [0, 1, 2].map(|i| parts[i].1),
            ..self.unwritten(Value::Vector(Vector::new(&[0, 1, 2].map(|i| parts[i].0))), span)
        }))
    }

    fn unwritten(&self, value: Value, span: Span) -> Argument {
        Argument::whole(value, span, Naming::default())
    }

    /// A field's name as the user would have typed it.
    fn spell(&self, name: &str) -> String {
        if self.is_isolated { format!("`--{name}`") } else { format!("`{name}`") }
    }
}

pub(super) fn duplicate_field(spelled: &str, earlier: Span) -> Diagnostic {
    Code::DuplicateField
        .error(format!("{spelled} is given twice"))
        .with_note(earlier, "first given here")
        .with_hint("keep one of the two")
}

pub(super) fn unknown_field(spec: &StatementSpec, name: &Name, also_known: &[&str]) -> Diagnostic {
    let error = Code::UnknownField.error(format!("`{}` has no field `{}`", spec.name, name.text)).at(name.span);
    let names = || also_known.iter().copied().chain(spec.field_names().map(|name| -> &str { name }));
    // `radius` for `r`, or `period` for `period-ms`.
    let abbreviation = || {
        names().find(|known| {
            name.text.len() > 3 && (name.text.starts_with(known) || known.starts_with(name.text.as_str()))
        })
    };
    match closest(&name.text, names()).or_else(abbreviation) {
        Some(near) => error.with_hint(format!("did you mean `{near}`?")).with_fix(name.span, near),
        None => {
            let all: Vec<_> = also_known.iter().copied().chain(spec.fields.iter().map(|field| field.name)).collect();
            error.with_hint(format!("its fields are {}", all.join(", ")))
        }
    }
}

fn stray_subject(spec: &StatementSpec, subject: &Expr) -> Diagnostic {
    Code::Syntax
        .error("this value has no field name")
        .with_hint(format!("for example: {}", spec.example.lines().next().unwrap_or_default()))
        .at(subject.span)
}
