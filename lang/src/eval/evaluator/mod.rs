//! Runs statements in order, feeding the IR's builder.
//!
//! An error is reported where it is found, and evaluation goes on with the next statement. Whatever depended on the
//! failed statement then fails silently, so that one mistake makes one report.

mod arguments;
mod component;
mod control;
mod defaults;
mod expression;
mod intents;
mod keys;
mod material;
mod model;
mod module;
mod naming;
mod operator;
mod parameter;
mod placed;
mod poses;
mod problems;
mod recovery;
mod rig;
mod scope;
mod several;
mod socket;
mod unvisited;

use std::rc::Rc;
use std::sync::Arc;

use vxs_ir::limits::{exceeded, grouped};
use vxs_ir::{Budget, Builder, Code, Diagnostic, FileId, Origin, Span, Trail, Transform};

pub(crate) use self::arguments::{Argument, Arguments};
use self::defaults::Defaults;
pub(crate) use self::intents::ConstraintDraft;
use self::module::Modules;
use self::naming::Naming;
pub(crate) use self::naming::Reference;
pub(crate) use self::operator::arithmetic;
use self::problems::Problems;
pub(crate) use self::problems::{Outcome, Reported};
use self::recovery::Forgotten;
use self::rig::RigState;
pub(crate) use self::rig::{Kind, unit_of};
use self::scope::{ScopeRef, Scopes};
pub(crate) use self::socket::SocketDraft;
use super::lower::{Loader, Lowered, Options};
use super::migration::VERSION;
use super::statement::{self, Body, Volume};
use crate::source::{Sources, limits};
use crate::syntax::{Command, ExprKind, Head, Item, Statement, Suffix, statements};

pub(crate) struct Evaluator<'a> {
    pub(crate) builder: Builder,
    options: &'a Options,
    loader: &'a mut dyn Loader,
    sources: Sources,
    problems: Problems,
    scopes: Scopes,
    modules: Modules,
    /// The file that is the model. It is the first, unless another script uses this one.
    script: FileId,
    /// What that `use` has given, and no param has taken yet.
    given: Vec<model::Given>,
    used: model::UsedModels,
    placed: placed::PlacedFiles,
    rig: RigState,
    keys: Vec<keys::Pending>,
    intents: Vec<intents::PendingIntent>,
    pub(crate) poses: vxs_ir::Poses,
    mounts: indexmap::IndexMap<ecow::EcoString, socket::Mount, rustc_hash::FxBuildHasher>,
    forgotten: Forgotten,
    variants: material::Variants,
    context: Context,
    parameters: Vec<super::lower::Parameter>,
    watched_values: Vec<String>,
    abridger: super::abridge::Abridger,
    budget: Budget,
    statements: u64,
    /// Set while a recorder's call is checked by itself. Whatever depends on a script then fails in silence.
    is_isolated: bool,
    /// That of the part that the latest statement sculpts. Its measures are in that part's cells.
    pub(crate) fineness: vxs_ir::Fineness,
    pub(crate) has_fine_parts: bool,
}

/// What the blocks and uses around a statement give it.
#[derive(Clone, Default)]
struct Context {
    scope: ScopeRef,
    transform: Transform,
    trail: Option<Arc<Trail>>,
    defaults: Option<Rc<Defaults>>,
    naming: Naming,
    /// Inside `use`, `group` or `symmetric`: the index of the first part that is defined there.
    first_own_part: Option<usize>,
    is_mirrored: bool,
    depth: usize,
}

/// The state of the `if`/`else` chain that precedes a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Branches {
    /// The previous statement was not an `if` or an `else`.
    None,
    NoneTaken,
    Taken,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(sources: Sources, options: &'a Options, loader: &'a mut dyn Loader) -> Self {
        Self {
            builder: Builder::new(options.volume, options.is_rig),
            options,
            loader,
            sources,
            problems: Problems::default(),
            scopes: Scopes::default(),
            modules: Modules::default(),
            script: FileId(0),
            given: Vec::new(),
            used: Default::default(),
            placed: Default::default(),
            rig: RigState::default(),
            keys: Vec::new(),
            intents: Vec::new(),
            poses: Default::default(),
            mounts: Default::default(),
            forgotten: Forgotten::default(),
            variants: Default::default(),
            context: Context::default(),
            parameters: Vec::new(),
            watched_values: Vec::new(),
            abridger: Default::default(),
            budget: Budget::new(&limits::EVALUATION),
            statements: 0,
            is_isolated: false,
            fineness: Default::default(),
            has_fine_parts: false,
        }
    }

    pub(crate) fn run_script(mut self) -> Lowered {
        let exported_colors = self.run_root(self.script);
        let variant = self.take_given("variant").and_then(Result::ok).map(|given| given.value.plain());
        self.check_settings();
        self.settle_nexts();
        self.settle_intents();
        self.settle_keys();
        self.options.memo.iter().for_each(|memo| self.builder.remember(memo.clone()));
        variant.as_ref().or(self.options.variant.as_ref()).into_iter().for_each(|name| self.apply_variant(name));
        self.apply_default_palette();
        let (mut program, warnings) = std::mem::take(&mut self.builder).finish();
        if !self.problems.has_errors() {
            warnings.into_iter().for_each(|warning| self.problems.add(warning));
        }
        if let Some(part) = self.options.severed.as_deref().filter(|_| !self.problems.has_errors()) {
            program.severed(part).map(|piece| program = piece).unwrap_or_else(|error| self.problems.add(error));
        }
        self.abridger.spent = [self.statements, self.budget.spent()];
        let variants = self.variants.keys().map(Into::into).collect();
        let mut diagnostics = self.problems.into_sorted();
        diagnostics.retain(|diagnostic| !vxs_ir::lint::silences(&mut program, diagnostic));
        Lowered {
            program,
            diagnostics,
            sources: self.sources,
            parameters: self.parameters,
            watched_values: self.watched_values,
            abridger: self.abridger,
            variants,
            exported_colors,
        }
    }

    /// Checks a statement by itself, for faults that do not depend on the rest of the script.
    pub(crate) fn check_alone(
        mut self,
        statement: &Statement,
        fineness: vxs_ir::Fineness,
    ) -> (Vec<Diagnostic>, Sources) {
        (self.is_isolated, self.fineness) = (true, fineness);
        self.context.scope = self.scopes.push(None);
        if let Head::Command(command) = &statement.head
            && let Some(spec) = statement::find(&command.verb.text)
        {
            let arguments = self.bind(spec, command, statement.span);
            let _ = self.run_for_each_part(spec, arguments, statement);
        }
        (self.problems.into_sorted(), self.sources)
    }

    pub(crate) fn origin(&self, statement: &Statement) -> Origin {
        Origin { span: statement.span, trail: self.context.trail.clone() }
    }

    pub(crate) fn transform(&self) -> &Transform {
        &self.context.transform
    }

    pub(crate) fn is_at_top_level(&self) -> bool {
        self.scopes.is_file_scope(self.context.scope)
    }

    /// Runs a statement's block, if it has one, in the context as it is.
    pub(crate) fn run_in_place(&mut self, statement: &Statement) -> Outcome<()> {
        self.run_body(statement, |_| Ok(()))
    }

    /// Counts steps of evaluation, and halts evaluation at the limit.
    pub(crate) fn spend(&mut self, steps: usize, span: Span) -> Outcome<()> {
        if self.problems.is_halted() {
            return Err(Reported);
        }
        self.budget.spend(steps as u64).map_err(|error| self.halt(error.at(span)))
    }

    /// Runs something one level deeper, in a context that it may change freely.
    fn nested<T>(&mut self, span: Span, run: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.context.depth == limits::NESTING {
            let error = exceeded("blocks, calls and uses are nested too deeply", format!("{} levels", limits::NESTING));
            return Err(self.halt(error.with_hint("a recursion needs an `if` that ends it").at(span)));
        }
        let outer = self.context.clone();
        self.context.depth += 1;
        // Leave enough stack for the deepest expression that the parser accepts.
        let outcome = stacker::maybe_grow(1 << 20, 16 << 20, || run(self));
        self.context = outer;
        outcome
    }

    /// Runs something in a new scope, which sees `parent`.
    fn scoped<T>(&mut self, parent: ScopeRef, span: Span, run: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let scope = self.scopes.push(Some(parent));
        let outcome = self.nested(span, |this| {
            this.context.scope = scope;
            run(this)
        });
        self.scopes.pop();
        outcome
    }

    /// Runs a statement's block, if it has one, once `prepare` has adjusted the context for it.
    fn run_body(&mut self, statement: &Statement, prepare: impl FnOnce(&mut Self) -> Outcome<()>) -> Outcome<()> {
        let Some(body) = &statement.body else { return Ok(()) };
        self.scoped(self.context.scope, statement.span, |this| {
            prepare(this)?;
            this.run_items(body)
        })
    }

    fn run_items(&mut self, items: &[Item]) -> Outcome<()> {
        self.budget.add(items.len() as u64 / 8);
        let mut branches = Branches::None;
        statements(items).try_for_each(|statement| self.run_statement(statement, &mut branches))
    }

    /// Runs one statement. Returns an error only if evaluation has halted.
    fn run_statement(&mut self, statement: &Statement, branches: &mut Branches) -> Outcome<()> {
        let outer = self.budget.bill(self.origin(statement));
        let outcome = self.dispatch(statement, branches);
        self.budget.bill(outer);
        outcome
    }

    fn dispatch(&mut self, statement: &Statement, branches: &mut Branches) -> Outcome<()> {
        self.spend(2 + self.context.depth / 4, statement.span)?;
        let before = std::mem::replace(branches, Branches::None);
        let is_well_placed = self.check_placement(statement).is_ok();
        let _ = match &statement.head {
            Head::Broken { verb, declares } => {
                *branches = Branches::Taken;
                self.skip_broken(statement, verb.as_ref(), declares.as_ref())
            }
            Head::If(test) => self.run_branch(statement, Some(test), Branches::NoneTaken, branches),
            Head::Else(test) => self.run_branch(statement, test.as_ref(), before, branches),
            Head::Command(command) => self.run_command(statement, command),
            Head::Let(name, value) => {
                let value = self.evaluate(value);
                self.declare_value(name, value, statement.is_exported)
            }
            Head::Param(parameter) => self.run_param(parameter, statement.is_exported),
            Head::Function(function) => self.declare_function(function, statement),
            Head::Component(signature) => self.declare_component(signature, statement),
            Head::For(name, values) => self.run_for(statement, name, values),
            Head::Import(path, alias) => self.run_import(statement, path, alias.as_ref(), is_well_placed),
            Head::Assert(test, message) => self.run_assert(test, message.as_ref()),
        };
        self.spend(0, statement.span)
    }

    fn run_command(&mut self, statement: &Statement, command: &Command) -> Outcome<()> {
        let spec = match command.verb.text.as_str() {
            "vxs" => return self.check_version(command),
            "with" => return self.run_with(statement, command),
            "use" => return self.run_use(statement, command),
            verb => statement::find(verb),
        };
        let Some(spec) = spec else {
            self.report(self.unknown_statement(command));
            return self.skip_unknown(statement, command);
        };
        if spec.name == Volume::SPEC.name {
            self.read_scale_ahead(command);
        } else if spec.body == Body::Required {
            self.spend(20, statement.span)?;
        } else {
            self.count_statement(statement.span)?;
        }
        let arguments = self.bind(spec, command, statement.span);
        self.run_for_each_part(spec, arguments, statement)
            .or_else(|Reported| self.skip_failed(statement, command, spec))
    }

    fn count_statement(&mut self, span: Span) -> Outcome<()> {
        self.statements += 1;
        if self.statements > limits::STATEMENTS {
            let error =
                exceeded("the script runs too many statements", format!("{} statements", grouped(limits::STATEMENTS)));
            return Err(self.halt(error.at(span)));
        }
        Ok(())
    }

    fn check_version(&mut self, command: &Command) -> Outcome<()> {
        let span = command.subject.as_ref().map_or(command.verb.span, |version| version.span);
        let stated = match command.subject.as_ref().map(|version| &version.kind) {
            Some(&ExprKind::Number(number, Suffix::None)) if number.fract() == 0.0 => number as u64,
            _ => 0,
        };
        if stated > VERSION {
            let message =
                format!("this script is in version {stated} of the language, and this release knows version {VERSION}");
            return Err(self.halt(Code::UnknownVersion.error(message).with_hint("install a newer vxs").at(span)));
        }
        if stated < VERSION || !command.fields.is_empty() {
            let error = Code::UnknownVersion.error("this is not a version of the language");
            return Err(self.report(error.with_hint(format!("the line is `vxs {VERSION}`")).at(span)));
        }
        Ok(())
    }
}
