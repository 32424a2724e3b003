//! Fields that blocks supply to the statements inside them.

use std::cell::Cell;
use std::rc::Rc;

use ecow::EcoString;
use vxs_ir::{Code, Diagnostic, Span};

use super::arguments::{Words, duplicate_field};
use super::naming::Naming;
use super::{Argument, Evaluator, Outcome, Reported};
use crate::eval::statement::{self, FieldKind, STATEMENTS};
use crate::eval::value::Value;
use crate::syntax::{Command, Expr, ExprKind, Field, Item, Statement, any_command};

/// What one block supplies, and the blocks around it.
pub(super) struct Defaults {
    supplied: Vec<Supplied>,
    /// Set for the block of a statement that failed, which might have supplied anything.
    is_poison: bool,
    outer: Option<Rc<Defaults>>,
}

struct Supplied {
    field: EcoString,
    given: Given,
    is_taken: Cell<bool>,
}

#[derive(Clone)]
enum Given {
    Argument(Outcome<Argument>),
    /// Whether a bare word is a word or a variable depends on the field that takes it.
    Word {
        word: Argument,
        is_variable: bool,
        value: Option<Outcome<Value>>,
    },
}

impl Evaluator<'_> {
    pub(super) fn run_with(&mut self, statement: &Statement, command: &Command) -> Outcome<()> {
        self.spend(10 + command.fields.len().pow(2), statement.span)?;
        if let Some(subject) = &command.subject {
            let error = Code::Syntax.error("this value has no field name");
            self.report(error.with_hint("it is written `with field=value … {`").at(subject.span));
        }
        let mut supplied = Vec::new();
        for (index, field) in command.fields.iter().enumerate() {
            if let Some(first) = command.fields[..index].iter().find(|first| first.name.text == field.name.text) {
                self.report(duplicate_field(&format!("`{}`", field.name.text), first.value.span).at(field.name.span));
            }
            supplied.push(Supplied {
                field: field.name.text.clone(),
                given: self.given(field),
                is_taken: Cell::new(false),
            });
        }
        // A field that no statement has is probably misspelt, and the statements that miss it are not at fault.
        let body = statement.body.as_deref().unwrap_or_default();
        let is_poison =
            command.subject.is_some() || command.fields.iter().any(|field| !may_be_taken(&field.name.text, body));
        let defaults = Rc::new(Defaults { supplied, is_poison, outer: self.context.defaults.clone() });
        let uses_before = self.rig.uses_run();
        self.run_body(statement, |this| {
            this.context.defaults = Some(defaults.clone());
            Ok(())
        })?;
        let ran_a_use = self.rig.uses_run() > uses_before;
        for (field, supplied) in command.fields.iter().zip(&defaults.supplied) {
            let name = &field.name.text;
            let is_known = STATEMENTS.iter().any(|spec| spec.inherits(name));
            let could_be_taken = takes_directly(name, body) || (may_be_taken(name, body) && (is_known || !ran_a_use));
            if !supplied.is_taken.get() && !could_be_taken && statement.body.is_some() {
                self.report(untaken(field));
            }
        }
        Ok(())
    }

    /// Runs a statement's block, supplying the name of what it declared as each of these fields.
    pub(crate) fn run_supplying(&mut self, fields: &[&str], name: &str, statement: &Statement) -> Outcome<()> {
        self.run_body(statement, |this| {
            this.supply(fields, name, statement.span);
            Ok(())
        })
    }

    /// Supplies a name that has already been renamed, so `as=` and `symmetric` leave it alone.
    pub(super) fn supply(&mut self, fields: &[&str], name: &str, span: Span) {
        let argument = Argument::whole(name.into(), span, Naming::default());
        let given = Given::Argument(Ok(argument));
        let supplied = fields.iter().map(|&field| Supplied {
            field: field.into(),
            given: given.clone(),
            is_taken: Cell::new(false),
        });
        let outer = self.context.defaults.take();
        self.context.defaults = Some(Rc::new(Defaults { supplied: supplied.collect(), is_poison: false, outer }));
    }

    /// Runs the block of a statement that failed, only to report the errors inside it.
    pub(super) fn run_poisoned(&mut self, statement: &Statement) -> Outcome<()> {
        self.run_body(statement, |this| {
            this.context.defaults = Some(Rc::new(Defaults { supplied: Vec::new(), is_poison: true, outer: None }));
            Ok(())
        })
    }

    /// The innermost supplied value for any of these names, and the index of the name that matched.
    pub(super) fn supplied(&mut self, names: &[&str], words: Words) -> Option<(usize, Outcome<Argument>)> {
        let mut blocks = std::iter::successors(self.context.defaults.as_deref(), |block| block.outer.as_deref());
        let (index, given) = blocks.find_map(|block| {
            let own = names.iter().enumerate().find_map(|(index, &name)| {
                let supplied = block.supplied.iter().find(|supplied| supplied.field == name)?;
                supplied.is_taken.set(true);
                Some((index, supplied.given.clone()))
            });
            own.or(block.is_poison.then_some((0, Given::Argument(Err(Reported)))))
        })?;
        let argument = match given {
            Given::Argument(argument) => argument,
            Given::Word { word, is_variable, value } if words != Words::None => {
                let variable = value.and_then(Result::ok).filter(|_| is_variable);
                self.warn_if_meant(&word.value.plain(), word.span, variable.as_ref(), words);
                Ok(word)
            }
            Given::Word { word, value: Some(value), .. } => value.map(|value| Argument { value, ..word }),
            Given::Word { word, .. } => Err(self.report(self.undefined_name(&word.value.plain(), word.span))),
        };
        Some((index, argument))
    }

    fn given(&mut self, field: &Field) -> Given {
        let takes_names = || {
            let mut fields = STATEMENTS.iter().filter_map(|spec| spec.field(&field.name.text));
            fields.any(|own| own.kind == FieldKind::Names || own.name == "part")
        };
        let is_name = |item: &Expr| item.as_word().is_some_and(|word| !self.is_variable(word));
        if matches!(&field.value.kind, ExprKind::List(items) if items.iter().any(is_name)) && takes_names() {
            return Given::Argument(self.names(&field.value));
        }
        let Some(text) = field.value.as_word() else {
            return Given::Argument(self.argument(&field.value, Words::None));
        };
        let span = field.value.span;
        let naming = self.context.naming.clone();
        let word = Argument::whole(Value::Text(text.clone()), span, naming);
        Given::Word { word, is_variable: self.is_variable(text), value: self.look_up(text) }
    }
}

/// Whether a statement in a block has this field, even in a branch that does not run.
fn takes_directly(field: &str, items: &[Item]) -> bool {
    any_command(items, &|command| statement::find(&command.verb.text).is_some_and(|spec| spec.inherits(field)))
}

/// Like [`takes_directly`], but assumes that components and broken lines might take the field.
fn may_be_taken(field: &str, items: &[Item]) -> bool {
    any_command(items, &|command| match command.verb.text.as_str() {
        "with" => false,
        verb => verb == "use" || statement::find(verb).is_none_or(|spec| spec.inherits(field)),
    })
}

fn untaken(field: &Field) -> Diagnostic {
    let name = &field.name;
    let error = Code::UnknownField.error(format!("no statement in this block has a field `{}`", name.text));
    match vxs_ir::closest(&name.text, STATEMENTS.iter().flat_map(|spec| spec.field_names()))
        .filter(|&near| name.text != near)
    {
        Some(near) => error.with_hint(format!("did you mean `{near}`?")).with_fix(name.span, near),
        None => error.with_hint("remove it"),
    }
    .at(name.span)
}
