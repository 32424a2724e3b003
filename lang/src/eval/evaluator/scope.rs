//! Lexical scopes. Functions and components are not values, so none outlives its scope, and a stack will do.

use std::rc::Rc;

use ecow::EcoString;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use vxs_ir::{Code, Diagnostic, Span};

use crate::eval::value::Value;
use crate::syntax::{Block, Function, Name, Signature};

#[derive(Default)]
pub(super) struct Scopes(Vec<Scope>);

struct Scope {
    parent: Option<ScopeRef>,
    bindings: IndexMap<EcoString, Binding, FxBuildHasher>,
}

/// A scope as it stands, or as it stood when something was defined in it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ScopeRef {
    index: usize,
    /// How many of its bindings are seen; all, if `None`.
    visible: Option<usize>,
}

pub(super) struct Binding {
    pub(super) meaning: Meaning,
    pub(super) span: Span,
    pub(super) is_exported: bool,
}

#[derive(Clone)]
pub(super) enum Meaning {
    Value(Value),
    Function(Rc<Function>, ScopeRef),
    Component(Rc<Component>),
    Module(ScopeRef),
    /// A name whose declaration failed. The error has already been reported.
    Poison,
}

pub(super) struct Component {
    pub(super) signature: Rc<Signature>,
    pub(super) body: Block,
    pub(super) scope: ScopeRef,
    /// The kind of socket that it fits.
    pub(super) kind: Option<EcoString>,
    pub(super) trail_message: std::sync::Arc<str>,
}

impl Scopes {
    pub(super) fn push(&mut self, parent: Option<ScopeRef>) -> ScopeRef {
        self.0.push(Scope { parent, bindings: IndexMap::default() });
        ScopeRef { index: self.0.len() - 1, visible: None }
    }

    pub(super) fn pop(&mut self) {
        self.0.pop();
    }

    pub(super) fn is_file_scope(&self, scope: ScopeRef) -> bool {
        self.0[scope.index].parent.is_none()
    }

    /// A view of the scope that hides anything bound in it later.
    pub(super) fn snapshot(&self, scope: ScopeRef) -> ScopeRef {
        ScopeRef { visible: Some(self.0[scope.index].bindings.len()), ..scope }
    }

    pub(super) fn declare(
        &mut self,
        scope: ScopeRef,
        name: &Name,
        meaning: Meaning,
        is_exported: bool,
    ) -> Result<(), Diagnostic> {
        let Name { text, span } = name;
        if matches!(text.as_str(), "true" | "false" | "if") {
            return Err(Code::DuplicateName.error(format!("`{text}` cannot be a name")).with_hint("choose another"));
        }
        let bindings = &mut self.0[scope.index].bindings;
        match bindings.get(text) {
            Some(first) if !matches!(first.meaning, Meaning::Poison) => Err(Code::DuplicateName
                .error(format!("`{text}` is bound twice in one scope"))
                .with_note(first.span, "first bound here")
                .with_hint("a name keeps its value, so choose another")),
            _ => {
                bindings.insert(text.clone(), Binding { meaning, span: *span, is_exported });
                Ok(())
            }
        }
    }

    /// The nearest variable or module with this name.
    pub(super) fn variable(&self, scope: ScopeRef, name: &str) -> Option<&Binding> {
        self.chain(scope).find_map(|scope| {
            let (index, _, binding) = self.0[scope.index].bindings.get_full(name)?;
            let is_callable = matches!(binding.meaning, Meaning::Function(..) | Meaning::Component(_));
            (!is_callable && scope.visible.is_none_or(|visible| index < visible)).then_some(binding)
        })
    }

    /// The nearest function or component with this name. These may use one another in any order.
    pub(super) fn callable(&self, scope: ScopeRef, name: &str) -> Option<&Meaning> {
        let mut meanings = self.chain(scope).filter_map(|scope| self.own(scope, name)).map(|binding| &binding.meaning);
        meanings.find(|meaning| !matches!(meaning, Meaning::Value(_) | Meaning::Module(_)))
    }

    /// A binding in this scope itself, not in an enclosing one.
    pub(super) fn own(&self, scope: ScopeRef, name: &str) -> Option<&Binding> {
        self.0[scope.index].bindings.get(name)
    }

    /// Every binding that can be seen from a scope, the nearest first.
    pub(super) fn visible(&self, scope: ScopeRef) -> impl Iterator<Item = (&str, &Binding)> {
        self.chain(scope).flat_map(|scope| {
            let bindings = self.0[scope.index].bindings.iter().take(scope.visible.unwrap_or(usize::MAX));
            bindings.map(|(name, binding)| (name.as_str(), binding))
        })
    }

    fn chain(&self, scope: ScopeRef) -> impl Iterator<Item = ScopeRef> {
        std::iter::successors(Some(scope), |scope| self.0[scope.index].parent)
    }
}
