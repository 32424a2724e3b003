//! Statements that cannot run: saying why, and keeping what they meant to declare from causing more errors.

use ecow::EcoString;
use rustc_hash::FxHashSet;
use vxs_ir::{Code, Diagnostic, closest};

use super::scope::Meaning;
use super::{Evaluator, Outcome, Reported};
use crate::eval::statement::{self, Body, STATEMENTS, StatementSpec, Volume};
use crate::syntax::{Command, Head, Item, KEYWORDS, Name, Statement, any_command};

/// What statements that failed were meant to declare.
#[derive(Default)]
pub(super) struct Forgotten {
    /// Parts, animations and sockets, as they were written.
    names: FxHashSet<EcoString>,
    /// Set once a skipped block might have declared any name at all.
    is_anything: bool,
    pub(super) is_volume: bool,
}

impl Forgotten {
    /// Notes that a block, or some of its runs, had to be skipped. `None` means that its contents are unknown.
    pub(super) fn skip(&mut self, block: Option<&[Item]>) {
        let declares = |command: &Command| command.verb.text == "use" || command.verb.text.starts_with("define-");
        self.is_anything = self.is_anything || block.is_none_or(|items| any_command(items, &declares));
    }

    pub(super) fn may_include(&self, name: &str) -> bool {
        self.is_anything || self.names.contains(name)
    }
}

impl Evaluator<'_> {
    pub(super) fn unknown_statement(&self, command: &Command) -> Diagnostic {
        let Name { text, span } = &command.verb;
        let error = Code::UnknownStatement.error(format!("`{text}` is not a statement")).at(*span);
        let is_component = matches!(self.scopes.callable(self.context.scope, text), Some(Meaning::Component(_)));
        match nearest_verb(text) {
            _ if is_component => {
                error.with_hint("it is a component, which `use` runs").with_fix(*span, format!("use {text}"))
            }
            Some(verb) if verb == text.replace("_", "-") => {
                error.with_hint("a verb has hyphens, not underscores").with_fix(*span, verb)
            }
            Some(verb) => error.with_hint(format!("did you mean `{verb}`?")).with_fix(*span, verb),
            None if text == "while" => error.with_hint("there is no `while`, so that every script ends; use `for`"),
            None => error.with_hint("`docs` lists the statements"),
        }
    }

    /// Reports a block, an `export` or a declaration that is not where it may be.
    pub(super) fn check_placement(&mut self, statement: &Statement) -> Outcome<()> {
        placement_fault(statement, self.is_at_top_level()).map_or(Ok(()), |error| Err(self.report(error)))
    }

    pub(super) fn skip_broken(
        &mut self,
        statement: &Statement,
        verb: Option<&Name>,
        declares: Option<&Name>,
    ) -> Outcome<()> {
        self.problems.count_broken();
        let verb = verb.map(|verb| &verb.text);
        match (verb.and_then(|verb| nearest_verb(verb)), declares) {
            (Some("let" | "param" | "fn" | "component" | "define-material"), name) => self.poison(name),
            (Some("import"), Some(name)) => {
                let stem = name.text.trim_end_matches(".vxs").rsplit('/').next().unwrap_or_default();
                self.poison(Some(&Name { text: stem.into(), span: name.span }));
            }
            (Some("volume"), _) => self.forgotten.is_volume = true,
            (Some("for" | "use"), _) => self.forgotten.skip(statement.body.as_deref()),
            (meant, name) => {
                if meant.and_then(statement::find).is_none_or(StatementSpec::declares) {
                    self.forgotten.names.extend(name.map(|name| name.text.clone()));
                }
                // `width = 4` was probably meant as a `let`.
                if let (None, Some(text)) = (meant, verb) {
                    self.poison(Some(&Name { text: text.clone(), span: statement.span }));
                }
                return self.run_poisoned(statement);
            }
        }
        Ok(())
    }

    pub(super) fn skip_unknown(&mut self, statement: &Statement, command: &Command) -> Outcome<()> {
        let name = command.declared_name().or_else(|| command.fields.first().map(|field| field.name.clone()));
        match nearest_verb(&command.verb.text) {
            Some(_) => self.skip_broken(statement, Some(&command.verb), name.as_ref()),
            None => {
                self.poison(name.as_ref());
                self.forgotten.names.extend(name.map(|name| name.text));
                self.run_poisoned(statement)
            }
        }
    }

    pub(super) fn skip_failed(
        &mut self,
        statement: &Statement,
        command: &Command,
        spec: &StatementSpec,
    ) -> Outcome<()> {
        self.forgotten.is_volume |= spec.name == Volume::SPEC.name;
        if spec.declares() {
            match command.declared_name() {
                Some(name) if spec.name == "define-material" => self.poison(Some(&name)),
                Some(name) => drop(self.forgotten.names.insert(name.text)),
                None => self.forgotten.is_anything = true,
            }
        }
        self.run_poisoned(statement).and(Err(Reported))
    }

    /// Marks an unbound name as failed, so that uses of it are not reported as further errors.
    fn poison(&mut self, name: Option<&Name>) {
        if let Some(name) = name {
            let _ = self.scopes.declare(self.context.scope, name, Meaning::Poison, true);
        }
    }
}

pub(super) fn placement_fault(statement: &Statement, is_top_level: bool) -> Option<Diagnostic> {
    let (verb, body) = match &statement.head {
        Head::Broken { .. } => return None,
        Head::Command(command) => match command.verb.text.as_str() {
            "with" => ("with", Body::Required),
            "vxs" => ("vxs", Body::Never),
            verb => (verb, statement::find(verb)?.body),
        },
        Head::Let(..) => ("let", Body::Never),
        Head::Param(_) => ("param", Body::Never),
        Head::Function(_) => ("fn", Body::Never),
        Head::Import(..) => ("import", Body::Never),
        Head::Assert(..) => ("assert", Body::Never),
        Head::Component(_) => ("component", Body::Required),
        Head::For(..) => ("for", Body::Required),
        Head::If(_) => ("if", Body::Required),
        Head::Else(_) => ("else", Body::Required),
    };
    let (message, hint) = match (body, &statement.body) {
        (Body::Never, Some(_)) => {
            (format!("`{verb}` takes no block"), "to give fields to several statements, use `with`")
        }
        (Body::Required, None) => {
            (format!("`{verb}` needs a block"), "end this line with `{`, and close the block with `}`")
        }
        _ if statement.is_exported && !matches!(verb, "let" | "param" | "fn" | "component" | "define-material") => (
            format!("`{verb}` cannot be exported"),
            "`export` goes before `let`, `param`, `fn`, `component` or `define-material`",
        ),
        _ if !is_top_level && (statement.is_exported || matches!(verb, "param" | "import" | "vxs")) => {
            let verb = if statement.is_exported { "export" } else { verb };
            (format!("`{verb}` belongs at the top level of a file"), "move it out of the block")
        }
        _ => return None,
    };
    Some(Code::Misplaced.error(message).with_hint(hint).at(statement.span))
}

/// The verb or keyword that a word is, or is probably a slip for.
fn nearest_verb(word: &str) -> Option<&'static str> {
    closest(word, STATEMENTS.iter().map(|spec| spec.name).chain(KEYWORDS.iter().map(|keyword| keyword.name)))
}
