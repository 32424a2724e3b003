//! `component` and `use`.

use std::rc::Rc;

use vxs_ir::Code;

use super::arguments::{Words, duplicate_field};
use super::parameter::takes_words;
use super::scope::{Component, Meaning};
use super::{Argument, Evaluator, Outcome, Reported};
use crate::eval::statement::Use;
use crate::eval::statement::field::{FieldType, Name};
use crate::syntax::{Command, Field, Parameter, Signature, Statement};

impl Evaluator<'_> {
    pub(super) fn declare_component(&mut self, signature: &Rc<Signature>, statement: &Statement) -> Outcome<()> {
        self.spend(signature.parameters.len(), statement.span)?;
        let checked: Vec<_> = signature.parameters.iter().map(|parameter| self.check_parameter(parameter)).collect();
        let kind = self.component_kind(signature);
        let meaning = match (&statement.body, kind) {
            (Some(body), Ok(kind)) if checked.iter().all(Result::is_ok) => {
                let scope = self.scopes.snapshot(self.context.scope);
                let trail_message = format!("in this use of `{}`", signature.name.text).into();
                Meaning::Component(Rc::new(Component {
                    signature: signature.clone(),
                    body: body.clone(),
                    scope,
                    kind,
                    trail_message,
                }))
            }
            _ => Meaning::Poison,
        };
        self.declare(&signature.name, meaning, statement.is_exported)
    }

    pub(super) fn run_use(&mut self, statement: &Statement, command: &Command) -> Outcome<()> {
        if let Some(path) = command.model_path() {
            return self.use_model(path, statement, command).inspect_err(|Reported| self.forgotten.skip(None));
        }
        let component = self.component_of(command).inspect_err(|Reported| self.forgotten.skip(None))?;
        self.instantiate(&component, statement, command)
            .inspect_err(|Reported| self.forgotten.skip(Some(&component.body)))
    }

    pub(super) fn component_of(&mut self, command: &Command) -> Outcome<Rc<Component>> {
        let Some(subject) = &command.subject else {
            let error = Code::MissingField.error("`use` needs the name of a component, or the path of a script");
            return Err(
                self.report(error.with_hint(format!("for example: {}", Use::SPEC.example)).at(command.verb.span))
            );
        };
        match self.callee(subject, "component")? {
            Some(Meaning::Component(component)) => Ok(component),
            _ => Err(self.report(self.undefined_callee(subject, "component"))),
        }
    }

    fn instantiate(&mut self, component: &Component, statement: &Statement, command: &Command) -> Outcome<()> {
        let Signature { parameters, .. } = &*component.signature;
        self.spend(40 + parameters.len() * (2 + command.fields.len()), statement.span)?;
        let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.text.as_str()).collect();
        let own_fields = command.fields.iter().filter(|field| !names.contains(&field.name.text.as_str()));
        let mut arguments = self.bind_fields(&Use::SPEC, None, own_fields, &names, statement.span);
        let given: Vec<_> = parameters.iter().map(|parameter| self.given_for(parameter, &command.fields)).collect();
        let (placement, prefix, socket) = Use::read(self, &mut arguments)?.into_parts();

        self.scoped(component.scope, statement.span, |this| {
            if let Some(socket) = &socket {
                this.attach(socket, (&component.signature.name, component.kind.as_ref()), statement)?;
            }
            this.context.transform = this.accept(this.context.transform.after(placement), statement.span)?;
            let mut are_sound = true;
            for (parameter, given) in parameters.iter().zip(given) {
                let value = this.parameter_value(parameter, given, statement.span);
                are_sound &= value.is_ok();
                this.declare_value(&parameter.name, value, false)?;
            }
            if !are_sound {
                return Err(Reported);
            }
            this.extend_trail(statement, component.trail_message.clone());
            this.context.first_own_part = Some(this.builder.parts().len());
            if let Some((prefix, owns_animations)) = prefix {
                this.context.naming = this.context.naming.with_prefix(prefix.text, owns_animations);
            }
            this.rig.begin_instance(statement.span);
            let outcome = this.run_items(&component.body);
            this.end_instance();
            outcome
        })
    }

    fn given_for(&mut self, parameter: &Parameter, fields: &[Field]) -> Option<Outcome<Argument>> {
        let name = &parameter.name.text;
        let mut written = fields.iter().filter(|field| field.name.text == *name);
        match (written.next(), written.next()) {
            (Some(first), Some(again)) => {
                Some(Err(self.report(duplicate_field(&format!("`{name}`"), first.value.span).at(again.name.span))))
            }
            (Some(only), None) => Some(self.argument(&only.value, Words::names_if(takes_words(parameter)))),
            (None, _) => self.supplied(&[name], Words::names_if(takes_words(parameter))).map(|(_, argument)| argument),
        }
    }

    fn check_parameter(&mut self, parameter: &Parameter) -> Outcome<()> {
        let name = &parameter.name;
        // A parameter that is named `own-animations` comes before the field.
        if Use::SPEC.field(&name.text).is_some() && name.text != "own-animations" {
            let error = Code::DuplicateName
                .error(format!("`{}` is a field of `use`, so no parameter can have that name", name.text));
            return Err(self.report(error.with_hint("choose another").at(name.span)));
        }
        self.check_constraint_names(parameter)
    }

    fn component_kind(&mut self, signature: &Signature) -> Outcome<Option<ecow::EcoString>> {
        let mut kind = None;
        for field in &signature.fields {
            if field.name.text != "kind" || kind.is_some() {
                let error = Code::UnknownField.error(format!("`{}` does not belong here", field.name.text)).with_hint(
                    "parameters go in brackets; after them comes only `kind`, the kind of socket that it fits",
                );
                return Err(self.report(error.at(field.name.span)));
            }
            let argument = self.argument(&field.value, Words::Names)?;
            kind = Some(self.accept(Name::read(&argument), argument.span)?.text);
        }
        Ok(kind)
    }
}
