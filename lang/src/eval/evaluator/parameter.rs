//! `param`, `--set`, and the constraints that components' parameters share with them.

use vxs_ir::{Code, Diagnostic, Span, closest};

use super::arguments::Words;
use super::arguments::duplicate_field;
use super::{Argument, Evaluator, Outcome, Reported, operator};
use crate::eval::statement::flags::with_brackets;
use crate::eval::value::{Number, Value};
use crate::syntax::{self, Expr, ExprKind, Field, Head, Item, Operator, Parameter, Statement};

const CONSTRAINTS: [&str; 4] = ["min", "max", "whole", "choices"];

impl Evaluator<'_> {
    pub(super) fn run_param(&mut self, parameter: &Parameter, is_exported: bool) -> Outcome<()> {
        let name = &parameter.name;
        let is_settable = name.span.file == self.script;
        let value = self.check_constraint_names(parameter).and_then(|()| {
            let default = self.parameter_value(parameter, None, name.span)?;
            match self.options.settings.iter().rfind(|(set, _)| is_settable && name.text == *set) {
                Some((_, text)) => {
                    let given = self.setting(parameter, text, &default);
                    self.parameter_value(parameter, Some(given), name.span)
                }
                None => match is_settable.then(|| self.take_given(&name.text)).flatten() {
                    Some(given) => {
                        let given = given.and_then(|given| self.of_same_type(parameter, &default, given));
                        self.parameter_value(parameter, Some(given), name.span)
                    }
                    None => Ok(default),
                },
            }
        });
        if is_settable {
            let mut listed = crate::eval::lower::Parameter { name: name.text.to_string(), ..Default::default() };
            value.iter().for_each(|value| _ = self.describe(parameter, value, &mut listed));
            self.parameters.push(listed);
        }
        self.declare_value(name, value, is_exported)
    }

    fn describe(
        &mut self,
        parameter: &Parameter,
        value: &Value,
        listed: &mut crate::eval::lower::Parameter,
    ) -> Outcome<()> {
        listed.value = value.to_string();
        let written = parameter.default.iter().chain(parameter.constraints.iter().map(|field| &field.value));
        listed.has_decimal_point = written
            .flat_map(|expr| self.sources.snippet(expr.span).split('.').skip(1))
            .any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        for Field { name, value: constraint } in &parameter.constraints {
            if name.text == "choices" {
                listed.choices = self.choices(constraint)?.iter().map(Value::to_string).collect();
                continue;
            }
            if name.text == "whole" {
                listed.has_decimal_point = !self.test(constraint)?;
                continue;
            }
            let bound = match (self.evaluate(constraint)?, value) {
                (Value::Number(bound), Value::Number(own)) => Value::Number(Number { unit: own.unit, ..bound }),
                (bound, _) => bound,
            };
            *if name.text == "min" { &mut listed.min } else { &mut listed.max } = Some(bound.to_string());
        }
        Ok(())
    }

    /// Reports each `--set`, and each field of a `use`, that no `param` took.
    pub(super) fn check_settings(&mut self) {
        let given = self.given.iter().map(|(name, _)| (name.text.as_str(), Some(name.span)));
        for (name, span) in self.options.settings.iter().map(|(name, _)| (name.as_str(), None)).chain(given) {
            let known = || self.parameters.iter().map(|known| known.name.as_str());
            if !known().any(|known| known == name) && !self.problems.has_errors() {
                let hint = match known().collect::<Vec<_>>().join(", ") {
                    none if none.is_empty() => format!("it has none; declare one with `param {name} = …`"),
                    all => format!("its params are {all}"),
                };
                let script = if span.is_some() { self.sources.name(self.script) } else { "the script" };
                let mut error = Code::UnknownParam.error(format!("{script} has no param `{name}` to set"));
                error.span = span;
                self.problems.add(error.with_hint(hint).suggesting(name, known()));
            }
        }
    }

    pub(super) fn check_constraint_names(&mut self, parameter: &Parameter) -> Outcome<()> {
        for (index, Field { name, .. }) in parameter.constraints.iter().enumerate() {
            if !CONSTRAINTS.contains(&name.text.as_str()) {
                let error = Code::UnknownField.error(format!("a parameter has no `{}`", name.text)).with_hint(
                    "it may have `min`, `max`, `whole` and `choices`; a component's parameters are separated by commas",
                );
                return Err(self.report(error.suggesting(&name.text, CONSTRAINTS).at(name.span)));
            }
            if let Some(first) = parameter.constraints[..index].iter().find(|first| first.name.text == name.text) {
                return Err(self.report(duplicate_field(&format!("`{}`", name.text), first.value.span).at(name.span)));
            }
        }
        Ok(())
    }

    /// The given value or else the default, checked against the constraints. If neither exists, the error is at
    /// `asked_at`.
    pub(super) fn parameter_value(
        &mut self,
        parameter: &Parameter,
        given: Option<Outcome<Argument>>,
        asked_at: Span,
    ) -> Outcome<Value> {
        let name = &parameter.name;
        let Argument { value, span, .. } = match (given, &parameter.default) {
            (Some(given), _) => given?,
            (None, Some(default)) => self.argument(default, Words::names_if(takes_words(parameter)))?,
            (None, None) => {
                let error = Code::MissingField
                    .error(format!("the component needs `{}`", name.text))
                    .with_note(name.span, "this parameter has no default")
                    .with_hint(format!("add `{}=…`", name.text));
                return Err(self.report(error.at(asked_at)));
            }
        };
        for constraint in &parameter.constraints {
            let fault = match constraint.name.text.as_str() {
                "choices" => unlisted(&name.text, &value, &self.choices(&constraint.value)?, span),
                "whole" if self.test(&constraint.value)? => not_whole(&name.text, &value),
                "whole" => None,
                end => {
                    let bound = self.evaluate(&constraint.value)?;
                    let (operator, side) =
                        if end == "min" { (Operator::Less, "at least") } else { (Operator::Greater, "at most") };
                    let is_past = self.accept(any_part(operator, &value, &bound), span)?;
                    is_past.then(|| {
                        Code::OutOfRange.error(format!("`{}` must be {side} {bound}, but is {value}", name.text))
                    })
                }
            };
            if let Some(fault) = fault {
                return Err(self.report(fault.with_note(constraint.span(), "as declared here").at(span)));
            }
        }
        Ok(value)
    }

    fn choices(&mut self, list: &Expr) -> Outcome<Vec<Value>> {
        if let ExprKind::List(items) = &list.kind {
            self.spend(items.len(), list.span)?;
            return items.iter().map(|item| self.argument(item, Words::Names).map(|argument| argument.value)).collect();
        }
        let value = self.evaluate(list)?;
        self.spend(value.weight(), list.span)?;
        match value {
            Value::List(list) => Ok(list.items.clone()),
            other => Err(self.report(other.mismatch("a list").at(list.span))),
        }
    }

    /// The value of a `--set`. It is literal for a string, and otherwise an expression of the default's type.
    fn setting(&mut self, parameter: &Parameter, text: &str, default: &Value) -> Outcome<Argument> {
        let is_literal = matches!(default, Value::Text(_)) && !text.starts_with('"');
        let text = match default {
            _ if is_literal => syntax::quoted(text),
            Value::Vector(_) => with_brackets(text),
            _ => text.into(),
        };
        let file = self.sources.add("--set", format!("param {} = {text}", parameter.name.text));
        let (items, errors) = crate::eval::statement::parse(file, self.sources.text(file));
        let expr = match (&items[..], errors.into_iter().next()) {
            (_, Some(error)) => return Err(self.report(error)),
            ([Item::Statement(Statement { head: Head::Param(set), body: None, .. })], _)
                if set.constraints.is_empty() =>
            {
                set.default.as_ref()
            }
            _ => None,
        };
        let Some(expr) = expr else {
            return Err(self.report(Code::Syntax.error(format!("`--set {}` takes one value", parameter.name.text))));
        };
        let given = self.argument(expr, Words::None)?;
        self.of_same_type(parameter, default, given)
    }

    fn of_same_type(&mut self, parameter: &Parameter, default: &Value, given: Argument) -> Outcome<Argument> {
        let span = given.span;
        let suits = match (default, &given.value) {
            (Value::Number(default), Value::Number(number)) => default.common_unit(*number).map(drop),
            (Value::Color(_) | Value::Material(_), value) => value.color().map(drop),
            (default, value) if std::mem::discriminant(default) == std::mem::discriminant(value) => Ok(()),
            (default, value) => Err(value.mismatch(default.kind())),
        };
        suits.map(|()| given).map_err(|error| -> Reported {
            self.report(error.with_note(parameter.name.span, "for this param").at(span))
        })
    }
}

/// Whether a parameter is a choice among words, so that a bare word given for it is taken literally.
pub(super) fn takes_words(parameter: &Parameter) -> bool {
    let choices = parameter.constraints.iter().find(|field| field.name.text == "choices");
    choices.is_some_and(|field| matches!(&field.value.kind, ExprKind::List(items) if items.iter().any(|item| item.as_literal_name().is_some())))
}

/// Whether a comparison holds for a number, or for some part of a vector.
fn any_part(operator: Operator, value: &Value, bound: &Value) -> Result<bool, Diagnostic> {
    let Value::Vector(vector) = value else { return operator::apply(operator, value, bound)?.bool() };
    (0..vector.len()).try_fold(false, |so_far, i| {
        let bound = if let Value::Vector(_) = bound { bound.item(i as f64)? } else { bound.clone() };
        Ok(so_far || any_part(operator, &Value::Number(vector.part(i)), &bound)?)
    })
}

fn not_whole(name: &str, value: &Value) -> Option<Diagnostic> {
    let is_whole = |number: Number| number.value.fract() == 0.0;
    let fits = if let Value::Vector(vector) = value {
        vector.parts().all(is_whole)
    } else {
        value.number().is_ok_and(is_whole)
    };
    (!fits).then(|| Code::NotWhole.error(format!("`{name}` must be a whole number, but is {value}")))
}

fn unlisted(name: &str, value: &Value, choices: &[Value], span: Span) -> Option<Diagnostic> {
    if choices.iter().any(|choice| operator::equal(choice, value) == Ok(true)) {
        return None;
    }
    let words: Vec<_> = choices.iter().take(100).map(Value::plain).collect();
    let error =
        Code::UnknownChoice.error(format!("`{name}` must be one of {}, but is {}", words.join(", "), value.plain()));
    Some(match closest(&value.plain(), words.iter().map(String::as_str)) {
        Some(near) => error.with_hint(format!("did you mean `{near}`?")).at(span),
        None => error.with_hint("use one of those"),
    })
}
