//! Finding things by their names, for the commands that have no cursor.

use vxs_ir::{FileId, Span};

use super::{Index, Kind, Meaning, Symbol};

impl Index {
    /// The names that the script itself declares: of one kind of a rig's, or with `None`, of all other kinds.
    pub(crate) fn declared_names(&self, kind: Option<Kind>) -> impl Iterator<Item = &str> {
        self.own_symbols(kind).map(|symbol| symbol.name.as_str())
    }

    /// Where the script declares a variable, function, component or module with this name: at its top level, or else in
    /// each block that has one.
    pub(crate) fn variables(&self, name: &str) -> Vec<Span> {
        let named = self.own_symbols(None).filter(|symbol| symbol.name == name);
        let (outer, inner): (Vec<_>, Vec<_>) = named.partition(|symbol| symbol.scope.end == u32::MAX);
        if outer.is_empty() { inner } else { outer }.iter().map(|symbol| symbol.span).collect()
    }

    /// Each place where a part, a joint or the like is defined with this name.
    pub(crate) fn definitions(&self, kind: Kind, name: &str) -> impl Iterator<Item = Span> {
        self.written(name, Written::Definition(kind))
    }

    /// Each place where a field or a query refers to one, whether it is defined or not.
    pub(crate) fn references(&self, kind: Kind, name: &str) -> impl Iterator<Item = Span> {
        self.written(name, Written::Reference(kind))
    }

    /// Each string that is just this name, other than in a statement's own fields.
    pub(crate) fn plain_texts(&self, name: &str) -> impl Iterator<Item = Span> {
        self.written(name, Written::Text)
    }

    /// Each mention of something that must be declared before it is used, with that declaration.
    pub(crate) fn dependencies(&self) -> impl Iterator<Item = (Span, Span)> {
        self.mentions.iter().filter_map(|(span, meaning)| {
            let Meaning::Symbol(index) = meaning else { return None };
            let symbol = &self.symbols[*index];
            (!symbol.kind.is_of_rig() || symbol.kind == Kind::Pose).then_some((*span, symbol.span))
        })
    }

    fn own_symbols(&self, kind: Option<Kind>) -> impl Iterator<Item = &Symbol> {
        let is_wanted = move |own: Kind| kind.map_or(!own.is_of_rig(), |kind| own == kind);
        self.symbols.iter().filter(move |symbol| symbol.span.file == FileId(0) && is_wanted(symbol.kind))
    }

    fn written(&self, name: &str, how: Written) -> impl Iterator<Item = Span> {
        self.names.iter().filter(move |(own, word)| *own == how && word.text == name).map(|(_, word)| word.span)
    }
}

/// The ways in which a name of the rig is written out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Written {
    Definition(Kind),
    Reference(Kind),
    Text,
}
