//! Finds misspelt verbs, fields and names in code that may never have run: an unused component, a branch not
//! taken. It raises the same errors as evaluation does, so each is still reported once.

use vxs_ir::Span;

use super::arguments::unknown_field;
use super::parameter::takes_words;
use super::recovery::placement_fault;
use super::scope::{Meaning, ScopeRef};
use super::{Evaluator, Outcome};
use crate::eval::function;
use crate::eval::statement::{self, FieldKind, Use};
use crate::syntax::{Command, Expr, ExprKind, Head, Name, Statement, statements};

impl Evaluator<'_> {
    /// Checks what is inside a top-level statement, given the scope as it stood before that statement.
    pub(super) fn check_unvisited(&mut self, statement: &Statement, scope: ScopeRef) {
        // A broken head may have been meant to bind names for its block.
        if !matches!(statement.head, Head::Broken { .. }) {
            let _ = self.scoped(scope, statement.span, |this| this.check_inside(statement));
        }
    }

    /// Every name is bound to poison here, since only its presence matters.
    fn check_inside(&mut self, statement: &Statement) -> Outcome<()> {
        self.spend(0, statement.span)?;
        let body = statement.body.as_deref().unwrap_or_default();
        match &statement.head {
            Head::For(name, _) => self.assume(name),
            Head::Command(command @ Command { verb, .. }) if verb.text == "scatter" => {
                if command.field("pattern").is_some() {
                    self.assume(&Name { text: "row".into(), span: verb.span });
                }
                self.assume(&Name { text: "index".into(), span: verb.span })
            }
            Head::Function(function) => {
                function.parameters.iter().for_each(|name| self.assume(name));
                self.check_expr(&function.body);
            }
            Head::Component(signature) => {
                for parameter in &signature.parameters {
                    parameter
                        .default
                        .iter()
                        .filter(|_| !takes_words(parameter))
                        .for_each(|default| self.check_expr(default));
                    self.assume(&parameter.name);
                }
            }
            _ => {}
        }
        // Functions and components may be used before they are defined.
        for inner in statements(body) {
            match &inner.head {
                Head::Function(function) => self.assume(&function.name),
                Head::Component(signature) => self.assume(&signature.name),
                _ => {}
            }
        }
        statements(body).try_for_each(|inner| self.check_statement(inner))
    }

    fn check_statement(&mut self, statement: &Statement) -> Outcome<()> {
        if let Some(error) = placement_fault(statement, false) {
            self.report(error);
        }
        match &statement.head {
            Head::Command(command) => {
                self.check_command(command);
                command
                    .declared_name()
                    .iter()
                    .filter(|_| command.verb.text == "define-material")
                    .for_each(|name| self.assume(name));
            }
            Head::Let(name, value) => {
                self.check_expr(value);
                self.assume(name);
            }
            Head::For(_, expr) | Head::If(expr) | Head::Else(Some(expr)) => self.check_expr(expr),
            Head::Assert(test, message) => [test].into_iter().chain(message).for_each(|expr| self.check_expr(expr)),
            Head::Param(parameter) => self.assume(&parameter.name),
            Head::Import(_, name) => name.iter().for_each(|name| self.assume(name)),
            Head::Broken { verb, declares } => {
                verb.iter().chain(declares).for_each(|name| self.assume(name));
                return Ok(());
            }
            Head::Function(_) | Head::Component(_) | Head::Else(None) => {}
        }
        if statement.body.is_none() && !matches!(statement.head, Head::Function(_)) {
            return Ok(());
        }
        self.scoped(self.context.scope, statement.span, |this| this.check_inside(statement))
    }

    fn check_command(&mut self, command: &Command) {
        let verb = command.verb.text.as_str();
        let spec = statement::find(verb);
        if spec.is_none() && !matches!(verb, "with" | "vxs") {
            self.report(self.unknown_statement(command));
            return command.fields.iter().take(1).for_each(|field| self.assume(&field.name));
        }
        let is_use = verb == Use::SPEC.name;
        let component = (is_use && command.model_path().is_none()).then(|| self.component_of(command).ok()).flatten();
        let parameters = component.iter().flat_map(|component| &component.signature.parameters);
        let parameters: Vec<_> = parameters.map(|parameter| parameter.name.text.as_str()).collect();
        command
            .subject
            .iter()
            .filter(|subject| !is_use && subject.as_word().is_none())
            .for_each(|subject| self.check_expr(subject));
        for field in &command.fields {
            let name = field.name.text.as_str();
            let known = spec.and_then(|spec| Some(&spec.fields[spec.slot(name)?.0]));
            if let (Some(spec), None) = (spec, known)
                && !parameters.contains(&name)
                && is_use == component.is_some()
            {
                self.report(unknown_field(spec, &field.name, &parameters));
            }
            // Bare words in a list of names are literal.
            let takes_names = verb == "with" || known.is_some_and(|known| known.kind == FieldKind::Names);
            if let (ExprKind::List(items), true) = (&field.value.kind, takes_names || known.is_some() && name == "part")
            {
                items.iter().filter(|item| item.as_word().is_none()).for_each(|item| self.check_expr(item));
            } else if field.value.as_word().is_none()
                || !takes_names && known.is_some_and(|known| !known.takes_bare_words())
            {
                self.check_expr(&field.value);
            }
        }
    }

    fn check_expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Number(..) | ExprKind::Color(_) | ExprKind::Text(_) => {}
            ExprKind::Word(word) => self.check_word(word, expr.span),
            ExprKind::Bracketed(inner) | ExprKind::Negate(inner) | ExprKind::Not(inner) => self.check_expr(inner),
            ExprKind::Template(parts) | ExprKind::Tuple(parts) | ExprKind::List(parts) => self.check_exprs(parts),
            ExprKind::Binary(_, parts) | ExprKind::Index(parts) => self.check_exprs(&**parts),
            ExprKind::Record(fields) => fields.iter().for_each(|field| self.check_expr(&field.value)),
            ExprKind::If(parts) => self.check_exprs(&**parts),
            ExprKind::Member(access) => match self.module(&access.0) {
                Ok(Some(module)) => drop(self.exported(module, &access.1)),
                _ => self.check_expr(&access.0),
            },
            ExprKind::Call(call) => {
                let is_built_in = call.0.as_word().is_some_and(|word| function::find(word).is_some());
                match self.callee(&call.0, "function") {
                    Ok(Some(Meaning::Function(..))) | Err(_) => {}
                    Ok(_) if is_built_in => {}
                    Ok(_) => drop(self.report(self.undefined_callee(&call.0, "function"))),
                }
                self.check_exprs(&call.1);
            }
        }
    }

    fn check_exprs(&mut self, exprs: &[Expr]) {
        exprs.iter().for_each(|expr| self.check_expr(expr));
    }

    fn check_word(&mut self, word: &str, span: Span) {
        if self.look_up(word).is_none() && !self.problems.is_halted() {
            self.report(self.undefined_name(word, span));
        }
    }

    fn assume(&mut self, name: &Name) {
        let _ = self.scopes.declare(self.context.scope, name, Meaning::Poison, false);
    }
}
