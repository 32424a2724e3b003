//! Files: running one, `import`, and what a module exports.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use vxs_ir::limits::exceeded;
use vxs_ir::lint::Lint;
use vxs_ir::{Choice, Code, Color, Diagnostic, FileId, Span};

use super::scope::{Meaning, ScopeRef};
use super::{Branches, Evaluator, Outcome, Reported};
use crate::eval::value::Value;
use crate::eval::{library, statement};
use crate::source::limits;
use crate::syntax::{self, Expr, ExprKind, Head, Item, Name, Statement, is_word};

#[derive(Default)]
pub(super) struct Modules {
    /// The scope of each file that has been run, by name.
    finished: FxHashMap<String, ScopeRef>,
    /// The files being run, the script first.
    pub(super) running: Vec<String>,
    bytes: usize,
}

impl Evaluator<'_> {
    /// Returns the colours that the script exports, if it exports anything.
    pub(super) fn run_root(&mut self, file: FileId) -> Option<Vec<Color>> {
        if let Some(resumption) = &self.options.resumption {
            self.builder.keep_snapshot(resumption.earlier.as_ref().map(|(snapshot, _)| snapshot.clone()));
        }
        let scope = self.run_file(file, None);
        self.resume_before(usize::MAX);
        let mut exports = self.scopes.visible(scope.ok()?).filter(|(_, binding)| binding.is_exported).peekable();
        exports.peek()?;
        let values =
            exports.filter_map(|(_, own)| if let Meaning::Value(value) = &own.meaning { Some(value) } else { None });
        Some(values.flat_map(Value::colors).collect())
    }

    pub(super) fn check_no_cycle(&mut self, name: &str, span: Span) -> Outcome<()> {
        let Some(first) = self.modules.running.iter().position(|running| running == name) else { return Ok(()) };
        let chain = [&self.modules.running[first..], &[name.into()]].concat().join(" → ");
        let error = Code::ImportCycle.error(format!("the files form a cycle: {chain}"));
        Err(self.report(error.with_hint("move what they share to a file of its own").at(span)))
    }

    /// Puts the earlier script's voxels in place, if that script has ended by this byte.
    fn resume_before(&mut self, byte: usize) {
        if self.options.resumption.iter().flat_map(|resumption| &resumption.earlier).any(|(_, end)| *end <= byte) {
            self.builder.resume().unwrap_or_else(|error| self.problems.add(error));
        }
    }

    pub(super) fn run_import(
        &mut self,
        statement: &Statement,
        path: &Expr,
        alias: Option<&Name>,
        is_well_placed: bool,
    ) -> Outcome<()> {
        let module = match &path.kind {
            ExprKind::Text(text) if is_well_placed => self.import(statement, text, path.span),
            ExprKind::Text(_) => Err(Reported),
            _ => {
                let error = Code::BadImport.error("an import's path is a plain string");
                Err(self.report(error.with_hint("for example: import \"./palette.vxs\" as palette").at(path.span)))
            }
        };
        let stem = path.as_literal_name().and_then(|path| path.trim_end_matches(".vxs").rsplit('/').next());
        match alias
            .cloned()
            .or(stem.filter(|stem| is_word(stem)).map(|stem| Name { text: stem.into(), span: path.span }))
        {
            Some(name) => self.declare(&name, module.map_or(Meaning::Poison, Meaning::Module), false),
            None => {
                module?;
                Err(self
                    .report(Code::BadImport.error("this module needs a name").with_hint("add `as NAME`").at(path.span)))
            }
        }
    }

    pub(super) fn exported(&mut self, module: ScopeRef, name: &Name) -> Outcome<Meaning> {
        let error = match self.scopes.own(module, &name.text) {
            Some(binding) if binding.is_exported => return Ok(binding.meaning.clone()),
            Some(binding) => Code::NotExported
                .error(format!("the module does not export `{}`", name.text))
                .with_note(binding.span, "it is private here")
                .with_hint("put `export` before its definition"),
            None => {
                let exports =
                    || self.scopes.visible(module).filter(|(_, binding)| binding.is_exported).map(|(name, _)| name);
                Code::UndefinedName
                    .error(format!("the module has no `{}`", name.text))
                    .with_hint(format!("it exports {}", exports().take(30).collect::<Vec<_>>().join(", ")))
                    .suggesting(&name.text, exports())
            }
        };
        Err(self.report(error.at(name.span)))
    }

    fn import(&mut self, statement: &Statement, path: &str, span: Span) -> Outcome<ScopeRef> {
        let importer = self.sources.name(span.file);
        let built_in = library::resolve(importer, path).transpose();
        let name = built_in.clone().and_then(|built_in| {
            built_in.map_or_else(|| self.loader.resolve(importer, path), |module| Ok(module.name.into()))
        });
        let name = self.accept(name, span)?;
        if let Some(&scope) = self.modules.finished.get(&name) {
            return Ok(scope);
        }
        self.check_no_cycle(&name, span)?;
        let built_in = built_in.ok().flatten();
        let text = built_in.map_or_else(|| self.loader.read(&name), |module| Ok(module.source.into()));
        let text = self.accept(text, span)?;
        let file = self.sources.add(name, text);
        self.problems.built_in_files.extend(built_in.map(|_| file));
        self.nested(statement.span, |this| {
            this.extend_trail(statement, "imported here");
            this.run_file(file, Some(span))
        })
    }

    /// Runs a file in its own scope. The scope is kept, so that importers can see the file's exports.
    fn run_file(&mut self, file: FileId, imported_at: Option<Span>) -> Outcome<ScopeRef> {
        let name = self.sources.name(file).to_owned();
        let text = self.sources.text(file).clone();
        self.modules.bytes += text.len();
        if self.modules.bytes > limits::SCRIPT_BYTES {
            let mut error =
                exceeded("the script and its imports are too large", format!("{} MiB", limits::SCRIPT_BYTES >> 20));
            error.span = imported_at;
            return Err(self.halt(error));
        }
        let scope = self.scopes.push(None);
        self.context.scope = scope;
        self.modules.running.push(name.clone());
        let mut branches = Branches::None;
        let mut nested = Vec::new();
        let upgrade = crate::eval::upgrade(&text, self.options.volume.size.is_some());
        syntax::parse_each(file, (&text, &upgrade), &statement::Table, |parsed| {
            match parsed {
                Err(error) => drop(self.report(error)),
                Ok(Item::Statement(statement)) => {
                    let before = self.scopes.snapshot(scope);
                    let answers = self.builder.answer_count();
                    if imported_at.is_none() {
                        self.resume_before(statement.span.start as usize);
                    }
                    // A module that is checked by itself is not meant to have voxels.
                    if statement.is_exported && imported_at.is_none() {
                        self.builder.allow(vxs_ir::Allowance::everywhere(Lint::EmptyModel.word()));
                    }
                    match imported_at.and_then(|_| builds_in_module(&statement)) {
                        Some(error) => drop(self.report(error)),
                        None => drop(self.run_statement(&statement, &mut branches)),
                    }
                    // The answers are given back in order, so each statement that asks must stay.
                    if imported_at.is_none() && answers == self.builder.answer_count() {
                        self.abridger.see(&statement, &text);
                    }
                    if statement.body.is_some() || matches!(statement.head, Head::Function(_)) {
                        nested.push((statement, before));
                    }
                }
                Ok(Item::Comment(_)) => {}
            }
            if self.problems.is_halted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        nested.iter().for_each(|(statement, scope)| self.check_unvisited(statement, *scope));
        self.modules.running.pop();
        self.modules.finished.insert(name, scope);
        Ok(scope)
    }
}

/// Importing must not change the model, so a module's top level only declares.
fn builds_in_module(statement: &Statement) -> Option<Diagnostic> {
    statement::builds(statement).then(|| {
        Code::Misplaced
            .error("an imported file only declares things at its top level")
            .with_hint(
                "put this in an `export component`, and `use` that; or take a whole model with `use \"./FILE.vxs\"`",
            )
            .at(statement.span)
    })
}
