//! What an editor asks about a script.
//!
//! An [`Index`] is made from syntax alone, so it is quick whatever the script builds, and works in broken files and in
//! code that never runs. Places are bytes of the script, which is file 0 of its sources.

mod complete;
mod describe;
mod edits;
mod names;
mod resolve;

use std::ops::Range;

use vxs_ir::{FileId, Span};

pub use self::complete::Completion;
pub use self::describe::{Entry, colors};
pub use self::edits::quick_fix;
use crate::eval::Loader;
use crate::source::Sources;

/// The names in a script and its imports, and what each one means.
#[derive(Debug, Default)]
pub struct Index {
    sources: Sources,
    symbols: Vec<Symbol>,
    /// Every word that means something, definitions included.
    mentions: Vec<(Span, Meaning)>,
    /// Every place where a name of the rig is, or may be, written out.
    names: Vec<(names::Written, crate::syntax::Name)>,
    /// The heads of the script's statements, in order.
    heads: Vec<Span>,
    outline: Vec<Entry>,
    broken: Vec<FileId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A `let`, a material or a loop's variable.
    Variable,
    /// A `param`, or a parameter of a function or component.
    Parameter,
    Function,
    Component,
    Module,
    /// A part or a frame.
    Part,
    Joint,
    Animation,
    Socket,
    Pose,
    /// A statement's verb, or a keyword.
    Verb,
    Field,
    /// One of the words that a field takes.
    Choice,
}

#[derive(Debug)]
struct Symbol {
    name: String,
    kind: Kind,
    /// The span of its name; for a module without `as`, of its path.
    span: Span,
    /// The span of the statement that defines it, or of the parameter if it is a component's.
    head: Span,
    /// The byte range of its file in which it is in scope.
    scope: Range<u32>,
    is_exported: bool,
    file: Option<FileId>,
    /// A component's parameters.
    members: Vec<usize>,
    /// The words that a parameter takes.
    choices: Vec<String>,
    /// The fields of a variable that is written as a record.
    fields: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
enum Meaning {
    Symbol(usize),
    /// The path of an import.
    File(FileId),
    /// A verb, keyword or function of the manual.
    Topic,
    Field(&'static crate::eval::statement::FieldSpec),
}

impl Index {
    /// Reads a script and what it imports. `name` is what the loader calls it.
    pub fn new(name: &str, text: impl Into<String>, loader: &mut dyn Loader) -> Self {
        resolve::index(name, text.into(), loader)
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Where the name at a byte is defined. A module's definition is the start of its file.
    pub fn definition(&self, offset: usize) -> Option<Span> {
        let start_of = |file| Span::new(file, 0..0);
        match self.mention_at(offset)?.1 {
            Meaning::Symbol(index) => Some(self.symbols[index].file.map_or(self.symbols[index].span, start_of)),
            Meaning::File(file) => Some(start_of(file)),
            Meaning::Topic | Meaning::Field(_) => None,
        }
    }

    /// The word at a byte and its declaration, if a script declares it.
    pub fn declaration(&self, offset: usize) -> Option<(Span, Span)> {
        let (span, Meaning::Symbol(index)) = self.mention_at(offset)? else { return None };
        Some((span, self.symbols[index].span))
    }

    /// Every mention, in any of the files, of what is declared at a byte of the file with this name.
    pub fn mentions(&self, file: &str, start: u32) -> Vec<Span> {
        let is_it = |symbol: &Symbol| symbol.span.start == start && self.sources.name(symbol.span.file) == file;
        let found = self
            .mentions
            .iter()
            .filter(|(_, meaning)| matches!(*meaning, Meaning::Symbol(index) if is_it(&self.symbols[index])));
        found.map(|(span, _)| *span).collect()
    }

    /// What the script declares, nested as its blocks are.
    pub fn outline(&self) -> &[Entry] {
        &self.outline
    }

    fn mention_at(&self, offset: usize) -> Option<(Span, Meaning)> {
        let touches = |span: &Span| span.file == FileId(0) && (span.start..=span.end).contains(&(offset as u32));
        self.mentions.iter().copied().filter(|(span, _)| touches(span)).max_by_key(|(span, _)| span.start)
    }

    fn exports(&self, file: FileId) -> impl Iterator<Item = (usize, &Symbol)> {
        self.symbols.iter().enumerate().filter(move |(_, symbol)| symbol.is_exported && symbol.span.file == file)
    }
}

impl Kind {
    /// What a name in this field refers to.
    fn of_field(field: &str) -> Option<Self> {
        match field {
            "part" | "parts" | "parent" | "feet" | "frame" | "frames" => Some(Self::Part),
            "joint" | "joints" => Some(Self::Joint),
            "animation" | "source" | "then" => Some(Self::Animation),
            "socket" | "place" | "target" => Some(Self::Socket),
            "pose" => Some(Self::Pose),
            _ => None,
        }
    }

    /// The same for a field of this statement. A place is a socket if there is one of that name, and else a part.
    fn of_field_in(verb: &str, field: &str) -> Option<Self> {
        match (verb, field) {
            ("define-marker", "target") => None,
            ("add-clip", "source") => Some(Self::Animation),
            (_, "source" | "prefer" | "map") | ("define-frame", "from") => Some(Self::Part),
            ("set-origin", "at") => Some(Self::Socket),
            _ => Self::of_field(field),
        }
    }

    fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Component)
    }

    /// Whether its names belong to the whole model, and not to a scope.
    fn is_of_rig(self) -> bool {
        matches!(self, Self::Part | Self::Joint | Self::Animation | Self::Socket | Self::Pose)
    }
}
