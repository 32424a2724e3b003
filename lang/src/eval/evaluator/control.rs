//! `if`, `for`, `assert`, `group` and `symmetric`.

use std::sync::Arc;

use vxs_ir::limits::{exceeded, grouped};
use vxs_ir::{Code, DAffine3, Trail};

use super::scope::Meaning;
use super::{Branches, Evaluator, Outcome, Reported};
use crate::source::limits;
use crate::syntax::{Expr, ExprKind, Name, Statement};

/// What one turn of a loop costs in steps, before its body.
const TURN_STEPS: u64 = 8;

impl Evaluator<'_> {
    /// An `if`, `else if` or `else`, given how the branches before it went.
    pub(super) fn run_branch(
        &mut self,
        statement: &Statement,
        test: Option<&Expr>,
        before: Branches,
        after: &mut Branches,
    ) -> Outcome<()> {
        *after = if test.is_some() { Branches::Taken } else { Branches::None };
        match before {
            Branches::Taken => Ok(()),
            Branches::None => {
                let error = Code::Misplaced.error("this `else` follows no `if`");
                Err(self.report(error.with_hint("it goes right after the `}` of one").at(statement.span)))
            }
            Branches::NoneTaken => match test.map_or(Ok(true), |test| self.test(test)) {
                Ok(true) => self.run_in_place(statement),
                Ok(false) => {
                    *after = Branches::NoneTaken;
                    Ok(())
                }
                Err(Reported) => {
                    self.forgotten.skip(statement.body.as_deref());
                    self.run_poisoned(statement)
                }
            },
        }
    }

    pub(super) fn run_for(&mut self, statement: &Statement, name: &Name, source: &Expr) -> Outcome<()> {
        let counted = self.evaluate(source).and_then(|values| Ok((self.accept(values.count(), source.span)?, values)));
        let (count, values) = counted.inspect_err(|Reported| self.forgotten.skip(statement.body.as_deref()))?;
        if count * TURN_STEPS as f64 > limits::STEPS as f64 {
            let what = format!("a loop of {} turns takes too long to evaluate", grouped(count as u64));
            let error =
                exceeded(&what, format!("{} steps, and a turn takes {TURN_STEPS} or more", grouped(limits::STEPS)));
            return Err(self.halt(error.with_hint("make the loop smaller").at(source.span)));
        }
        let errors_before = self.problems.error_count();
        for index in 0..count as u64 {
            self.spend(TURN_STEPS as usize + values.search_steps(), statement.span)?;
            let value = self.accept(values.item(index as f64), source.span)?;
            self.run_body(statement, |this| {
                let shown: &dyn std::fmt::Display = if value.weight() <= 4 { &value } else { &format!("item {index}") };
                this.extend_trail(statement, format!("in the turn where `{}` is {shown}", name.text));
                this.declare(name, Meaning::Value(value), false)
            })?;
            // Stop at the first error, since later turns would only repeat it.
            if self.problems.error_count() > errors_before {
                self.forgotten.skip(statement.body.as_deref());
                break;
            }
        }
        Ok(())
    }

    pub(super) fn run_assert(&mut self, test: &Expr, message: Option<&Expr>) -> Outcome<()> {
        if self.test(test)? {
            return Ok(());
        }
        let message = message.map(|message| self.evaluate(message)).transpose()?;
        let mut error = Code::AssertionFailed.error(message.map_or("this does not hold".into(), |text| text.plain()));
        let inner = if let ExprKind::Bracketed(inner) = &test.kind { inner } else { test };
        if let ExprKind::Binary(operator, sides) = &inner.kind
            && !matches!(operator, crate::syntax::Operator::And | crate::syntax::Operator::Or)
        {
            let left = self.evaluate(&sides[0])?;
            let right = self.evaluate(&sides[1])?;
            error = error.with_hint(format!("{left} {operator} {right} is false"));
        }
        self.report(error.at(test.span));
        Ok(())
    }

    pub(crate) fn run_group(&mut self, placement: DAffine3, statement: &Statement) -> Outcome<()> {
        let transform = self.accept(self.context.transform.after(placement), statement.span)?;
        self.run_body(statement, |this| {
            this.context.transform = transform;
            this.context.first_own_part = Some(this.builder.parts().len());
            Ok(())
        })
    }

    /// Runs a statement's block once in each frame, with some numbers bound, as `scatter` does.
    pub(crate) fn run_at_each<'n>(
        &mut self,
        places: impl Iterator<Item = (DAffine3, Vec<(&'n str, usize)>)>,
        statement: &Statement,
    ) -> Outcome<()> {
        let errors_before = self.problems.error_count();
        for (frame, numbers) in places {
            self.spend(20 + TURN_STEPS as usize, statement.span)?;
            self.scoped(self.context.scope, statement.span, |this| {
                this.extend_trail(statement, format!("at place {}", numbers[0].1));
                for (name, number) in numbers {
                    let name = Name { text: name.into(), span: statement.span };
                    this.declare(&name, Meaning::Value((number as f64).into()), false)?;
                }
                this.run_group(frame, statement)
            })?;
            if self.problems.error_count() > errors_before {
                break;
            }
        }
        Ok(())
    }

    pub(crate) fn run_symmetric(&mut self, mirror: DAffine3, statement: &Statement) -> Outcome<()> {
        let transform = self.accept(self.context.transform.after(mirror), statement.span)?;
        let first_own_part = Some(self.builder.parts().len());
        let errors_before = self.problems.error_count();
        self.rig.mirrors.begin();
        let mut outcome = self.run_body(statement, |this| {
            (this.context.first_own_part, this.context.is_mirrored) = (first_own_part, false);
            Ok(())
        });
        if self.problems.error_count() > errors_before {
            self.forgotten.skip(statement.body.as_deref());
        } else {
            self.rig.mirrors.begin_second_pass();
            outcome = self.run_body(statement, |this| {
                this.extend_trail(statement, "in the mirrored pass");
                let context = &mut this.context;
                (context.transform, context.first_own_part, context.is_mirrored) = (transform, first_own_part, true);
                context.naming = context.naming.swapping_sides();
                Ok(())
            });
        }
        self.rig.mirrors.end();
        outcome
    }

    pub(super) fn extend_trail(&mut self, statement: &Statement, message: impl Into<Arc<str>>) {
        self.context.trail = Some(Arc::new(Trail { message: message.into(), origin: self.origin(statement) }));
    }
}
