//! How `use … as=` and `symmetric` rename the parts, joints and sockets inside them.

use std::rc::Rc;

use ecow::{EcoString, eco_format};
use rustc_hash::FxHashSet;
use vxs_ir::{Axis, Span};

/// The renamings in force at some place, from the innermost out.
#[derive(Clone, Default)]
pub(crate) struct Naming(Option<Rc<(Rename, Naming)>>);

enum Rename {
    /// With whether it is for animations too.
    Prefix(EcoString, bool),
    SwapSides,
}

/// A name as it was written, with the renamings around it.
#[derive(Clone)]
pub(crate) struct Reference {
    pub(crate) text: EcoString,
    pub(crate) span: Span,
    pub(crate) naming: Naming,
}

/// For each `symmetric` that is running, what its first pass defined.
#[derive(Default)]
pub(super) struct Mirrors(Vec<Mirror>);

#[derive(Default)]
struct Mirror {
    defined: FxHashSet<(Span, EcoString)>,
    is_second_pass: bool,
}

impl Naming {
    pub(super) fn with_prefix(&self, prefix: EcoString, owns_animations: bool) -> Self {
        Self(Some(Rc::new((Rename::Prefix(prefix, owns_animations), self.clone()))))
    }

    pub(super) fn swapping_sides(&self) -> Self {
        Self(Some(Rc::new((Rename::SwapSides, self.clone()))))
    }

    fn renames(&self) -> impl Iterator<Item = &Rename> {
        std::iter::successors(self.0.as_deref(), |(_, outer)| outer.0.as_deref()).map(|(rename, _)| rename)
    }
}

impl Reference {
    /// The name that a definition gets.
    pub(crate) fn defined(&self) -> EcoString {
        self.skipping_prefixes(0)
    }

    pub(crate) fn unprefixed(&self) -> EcoString {
        self.skipping_prefixes(usize::MAX)
    }

    /// The name that an animation gets. Instances share theirs, unless they have `own-animations`.
    pub(crate) fn animation(&self) -> EcoString {
        self.skipping_prefixes(self.prefixes().position(|owns_animations| owns_animations).unwrap_or(usize::MAX))
    }

    /// The animations that it may mean: the innermost instance's own first, and the script's last.
    pub(crate) fn animations(&self) -> impl Iterator<Item = EcoString> {
        let owners =
            self.prefixes().enumerate().filter(|(_, owns_animations)| *owns_animations).map(|(skipped, _)| skipped);
        owners.chain([usize::MAX]).map(|skipped| self.skipping_prefixes(skipped))
    }

    /// The name of the joint about one axis, of a joint that has several.
    pub(crate) fn about(&self, axis: Axis) -> Self {
        Self { text: eco_format!("{}_{axis}", self.text), ..self.clone() }
    }

    /// What a reference may mean: the innermost instance's name first, and the script's own last.
    pub(crate) fn candidates(&self) -> impl Iterator<Item = EcoString> {
        (0..=self.prefixes().count()).map(|skipped| self.skipping_prefixes(skipped))
    }

    /// The first candidate that exists, or else the script's own name.
    pub(super) fn resolve(&self, exists: impl Fn(&str) -> bool) -> EcoString {
        self.candidates().find(|name| exists(name)).unwrap_or_else(|| self.unprefixed())
    }

    /// For each prefix, whether it is for animations too.
    fn prefixes(&self) -> impl Iterator<Item = bool> {
        self.naming.renames().filter_map(|rename| if let Rename::Prefix(_, owns) = rename { Some(*owns) } else { None })
    }

    fn skipping_prefixes(&self, mut skipped: usize) -> EcoString {
        self.naming.renames().fold(self.text.clone(), |name, rename| match rename {
            Rename::Prefix(..) if skipped > 0 => {
                skipped -= 1;
                name
            }
            // A name this long is refused, and need not grow further.
            Rename::Prefix(..) if name.len() > vxs_ir::limits::NAME_BYTES => name,
            Rename::Prefix(prefix, _) => eco_format!("{prefix}_{name}"),
            Rename::SwapSides => vxs_ir::swap_sides(&name).into(),
        })
    }
}

impl Mirrors {
    pub(super) fn begin(&mut self) {
        self.0.push(Mirror::default());
    }

    pub(super) fn begin_second_pass(&mut self) {
        self.0.iter_mut().rev().take(1).for_each(|mirror| mirror.is_second_pass = true);
    }

    pub(super) fn end(&mut self) {
        self.0.pop();
    }

    /// Whether this statement already defined this name in a first pass of `symmetric`, as a name with no `l` or `r`
    /// does.
    pub(super) fn is_repeat(&mut self, statement: Span, name: impl std::fmt::Display) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let definition = (statement, eco_format!("{name}"));
        for mirror in self.0.iter_mut().filter(|mirror| !mirror.is_second_pass) {
            mirror.defined.insert(definition.clone());
        }
        self.0.iter().any(|mirror| mirror.is_second_pass && mirror.defined.contains(&definition))
    }
}
