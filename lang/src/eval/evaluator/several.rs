//! One sculpting statement for several parts: `part=[hull, turret]`, or `part="leg_*"`.

use ecow::EcoString;
use vxs_ir::{Code, Fineness, limits};

use super::naming::Naming;
use super::{Argument, Arguments, Evaluator, Outcome, Reference, Reported};
use crate::eval::statement::StatementSpec;
use crate::eval::statement::field::{FieldType, Name};
use crate::eval::value::Value;
use crate::syntax::Statement;

impl Evaluator<'_> {
    /// Runs a statement once for each part that it names. With no script, it only checks the statement.
    pub(super) fn run_for_each_part(
        &mut self,
        spec: &StatementSpec,
        mut arguments: Arguments,
        statement: &Statement,
    ) -> Outcome<()> {
        let run = |this: &mut Self, arguments: &mut Arguments| {
            if this.is_isolated {
                arguments.refine(this.fineness);
                return (spec.check)(this, arguments);
            }
            this.fineness = arguments
                .first()
                .filter(|_| spec.sculpts())
                .and_then(|part| this.fineness_of(part))
                .unwrap_or_default();
            if this.fineness.is_fine() {
                arguments.refine(this.fineness);
            }
            (spec.run)(this, arguments, statement)
        };
        let Some(given) =
            arguments.first().filter(|part| spec.takes_several_parts() && is_several(&part.value)).cloned()
        else {
            return run(self, &mut arguments);
        };
        for (index, part) in self.several_parts(&given)?.into_iter().enumerate() {
            if index > 0 {
                self.count_statement(statement.span)?;
            }
            // The name has been renamed already.
            let part = Argument::whole(Value::Text(part), given.span, Naming::default());
            run(self, &mut arguments.with_first(part))?;
        }
        Ok(())
    }

    /// That of the part or the frame that a statement names.
    fn fineness_of(&self, part: &Argument) -> Option<Fineness> {
        let part = Name::read(self.has_fine_parts.then_some(part)?).ok()?;
        let owner = self.existing_frame(&part).map(|frame| self.builder.frame_at(frame).part);
        let named = || self.builder.part(&part.resolve(|name| self.builder.part(name).is_some())).map(|(id, _)| id);
        Some(self.builder.fineness(owner.or_else(named)?))
    }

    /// The parts that a list or a pattern names, each once.
    fn several_parts(&mut self, given: &Argument) -> Outcome<Vec<EcoString>> {
        let items =
            if let Value::List(list) = &given.value { &list.items[..] } else { std::slice::from_ref(&given.value) };
        if items.is_empty() {
            let error = Code::OutOfRange.error("this list is empty").with_hint("it needs one part or more");
            return Err(self.report(error.at(given.span)));
        }
        let mut parts = indexmap::IndexSet::<EcoString, rustc_hash::FxBuildHasher>::default();
        for (index, item) in items.iter().enumerate() {
            let span = given.item_span(index);
            let naming = given.naming.clone();
            match item {
                Value::Text(text) if text.contains('*') => {
                    self.accept(vxs_ir::check_name(&text.replace("*", "_")), span)?;
                    parts.extend(self.matching_parts(&Reference { text: text.clone(), span, naming })?);
                }
                _ => {
                    let part = self.accept(Name::read(&Argument::whole(item.clone(), span, naming)), span)?;
                    parts.insert(match self.existing_frame(&part) {
                        Some(frame) => self.builder.frame_at(frame).name.as_str().into(),
                        None if self.is_isolated => part.text,
                        None => self.existing_part(&part)?.1,
                    });
                }
            }
        }
        Ok(parts.into_iter().collect())
    }

    /// The parts so far that a pattern matches: the innermost instance's own, if it has any.
    fn matching_parts(&mut self, pattern: &Reference) -> Outcome<Vec<EcoString>> {
        if self.is_isolated || !self.builder.is_rig() && pattern.text == "*" {
            return Ok(vec![vxs_ir::Builder::ROOT.into()]);
        }
        let count = self.builder.parts().len();
        self.spend(count, pattern.span)?;
        let names = || self.builder.parts().map(|part| part.name.as_str());
        let matching =
            |pattern: EcoString| names().filter(|name| vxs_ir::fits(&pattern, name)).map(Into::into).collect();
        match pattern.candidates().map(matching).find(|found: &Vec<_>| !found.is_empty()) {
            Some(found) => Ok(found),
            None if self.problems.has_errors() => Err(Reported),
            None => {
                let hint = format!("the parts so far are {}", limits::listed(names()));
                let error = Code::UndefinedPart.error(format!("no part matches `{}`", pattern.text));
                Err(self.report(if count > 0 { error.with_hint(hint) } else { error }.at(pattern.span)))
            }
        }
    }
}

fn is_several(part: &Value) -> bool {
    matches!(part, Value::List(_)) || matches!(part, Value::Text(text) if text.contains('*'))
}
