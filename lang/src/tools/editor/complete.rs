//! Completions. They rely on the tokens before the cursor, since a line that is being typed rarely parses.

use std::ops::Range;

use rustc_hash::FxHashSet;
use vxs_ir::{FileId, Rig, Span};

use super::{Index, Kind, Symbol};
use crate::eval::function::FUNCTIONS;
use crate::eval::library::STD;
use crate::eval::statement::{self, FieldSpec, STATEMENTS, StatementSpec};
use crate::syntax::{KEYWORDS, Lexer, Token, is_word, quoted};
use crate::tools::manual;

#[derive(Clone, Debug)]
pub struct Completion {
    pub label: String,
    pub text: String,
    pub kind: Kind,
    /// Markdown about it.
    pub documentation: String,
}

/// A statement up to the word that is being written.
struct Place<'a> {
    index: &'a Index,
    rig: &'a Rig,
    offset: u32,
    tokens: Vec<Token<'a>>,
    /// The fields that it has, on either side of that word.
    keys: Vec<&'a str>,
}

impl Index {
    /// The bytes of the word that is being written, and what it could be. `rig` adds the names that the script
    /// computes, from whenever it was last evaluated.
    pub fn completions(&self, offset: usize, rig: &Rig) -> (Range<usize>, Vec<Completion>) {
        let text = self.sources.text(FileId(0));
        let offset = text.floor_char_boundary(offset);
        let line = self.sources.whole_lines(Span::new(FileId(0), offset..offset));
        let head = self.heads.iter().find(|head| (head.start as usize) < line.start && line.start < head.end as usize);
        let start = head.map_or(line.start, |head| head.start as usize);
        let mut place = Place { index: self, rig, offset: offset as u32, tokens: Vec::new(), keys: Vec::new() };
        let mut word = offset..offset;
        for (token, span) in Lexer::new(&text[start..line.end]) {
            let from = start + span.start as usize;
            let to = start + span.end as usize;
            match token {
                Token::Key(key) if from >= offset => place.keys.push(key),
                _ if from >= offset => {}
                Token::Word(_) | Token::Key(_) | Token::Text(_) if to >= offset => word.start = from,
                // A hyphen that ends a word is about to join it to more.
                Token::Operator(_)
                    if to == offset && &text[from..to] == "-" && text[..from].ends_with(char::is_alphabetic) =>
                {
                    word.start = from
                        - place
                            .tokens
                            .pop()
                            .map_or(0, |token| if let Token::Word(word) = token { word.len() } else { 0 });
                }
                Token::Comment | Token::Number(_) | Token::Color(_) if to >= offset => return (word, Vec::new()),
                Token::BlockOpen | Token::BlockClose => (place.tokens, place.keys) = Default::default(),
                Token::Word("export") if place.tokens.is_empty() => {}
                Token::Newline | Token::Comment | Token::Bad(_) => {}
                _ => {
                    place.keys.extend(if let Token::Key(key) = token { Some(key) } else { None });
                    place.tokens.push(token);
                }
            }
        }
        let mut offers = place.offers();
        let mut seen = FxHashSet::default();
        offers.retain(|offer| seen.insert(offer.text.clone()));
        (word, offers)
    }
}

impl Place<'_> {
    fn offers(&self) -> Vec<Completion> {
        let Some(&Token::Word(verb)) = self.tokens.first() else {
            return if self.tokens.is_empty() { verbs() } else { Vec::new() };
        };
        let spec = statement::find(verb);
        let opens = |token: &Token| i32::from(matches!(token, Token::Open | Token::CallOpen | Token::ListOpen));
        let depth: i32 = self
            .tokens
            .iter()
            .map(|token| opens(token) - i32::from(matches!(token, Token::Close | Token::ListClose)))
            .sum();
        let key =
            self.tokens.iter().rev().find_map(|token| if let Token::Key(key) = token { Some(*key) } else { None });
        match self.tokens[..] {
            [Token::Word("import"), Token::Quote] => words(STD.iter().map(|module| module.name), Kind::Module),
            [.., Token::Word("bounds" | "count" | "pivot"), Token::CallOpen, Token::Quote] => {
                self.rig_names(Kind::Part, false)
            }
            [.., Token::Key(key), Token::Quote] => {
                Kind::of_field(key).map(|kind| self.rig_names(kind, false)).unwrap_or_default()
            }
            [.., Token::Quote | Token::Text(_)]
            | [Token::Word("let" | "param" | "fn" | "component" | "for" | "vxs" | "import")] => Vec::new(),
            [Token::Word("use")] => self.visible(|kind| matches!(kind, Kind::Component | Kind::Module)),
            [Token::Word("use"), Token::Word(module), Token::Dot] => {
                self.members(module, |kind| kind == Kind::Component)
            }
            [.., Token::Word(module), Token::Dot] if self.module(module).is_some() => {
                self.members(module, |kind| kind != Kind::Component)
            }
            [.., Token::Word(record), Token::Dot] if !self.record_fields(record).is_empty() => {
                words(self.record_fields(record), Kind::Field)
            }
            [.., Token::Close, Token::Dot] => {
                words(["min", "max", "end", "size", "center", "x", "y", "z"], Kind::Field)
            }
            [.., Token::Dot] => words(["x", "y", "z"], Kind::Field),
            [Token::Word("allow")] => self.values(spec, "name"),
            [.., Token::Key(key)] => self.values(spec, key),
            [.., Token::ListOpen | Token::Comma] if depth == 1 && key.and_then(Kind::of_field).is_some() => {
                self.values(spec, key.unwrap_or_default())
            }
            [.., Token::Operator(_) | Token::Not] => self.expressions(),
            _ if depth <= 0 && verb == "param" => {
                self.fields(["min", "max", "whole", "choices"].map(|name| (name, String::new())))
            }
            _ if depth <= 0 && (spec.is_some() || verb == "with") => {
                let own =
                    self.parameters().map(|parameter| (parameter.name.as_str(), self.index.documentation(parameter)));
                let has_name = !matches!(self.tokens.get(1), None | Some(Token::Key(_)));
                let has_parts = |field: &FieldSpec| field.parts.iter().flatten().any(|part| self.keys.contains(part));
                let fields = specs(spec)
                    .flat_map(|spec| spec.fields)
                    .filter(|field| !(has_name && field.name == "name" || has_parts(field)));
                self.fields(own.chain(fields.map(|field| (field.name, manual::field_entry(field)))))
            }
            _ => self.expressions(),
        }
    }

    fn fields<'n>(&self, fields: impl IntoIterator<Item = (&'n str, String)>) -> Vec<Completion> {
        let unused = fields.into_iter().filter(|(name, _)| !self.keys.contains(name));
        unused
            .map(|(name, documentation)| Completion {
                label: name.into(),
                text: format!("{name}="),
                kind: Kind::Field,
                documentation,
            })
            .collect()
    }

    fn values(&self, spec: Option<&'static StatementSpec>, key: &str) -> Vec<Completion> {
        if let Some(parameter) = self.parameters().find(|parameter| parameter.name == key) {
            return if parameter.choices.is_empty() {
                self.expressions()
            } else {
                words(&parameter.choices, Kind::Choice)
            };
        }
        let is_command = spec.is_some() || self.tokens[0] == Token::Word("with");
        match (specs(spec).find_map(|spec| spec.field(key)).filter(|_| is_command), Kind::of_field(key)) {
            (Some(_), Some(kind)) => self.rig_names(kind, true),
            (Some(field), _) if field.takes_bare_words() => words(field.choices, Kind::Choice),
            (Some(field), _) if field.takes == "true or false" => {
                [words(["true", "false"], Kind::Choice), self.visible(|kind| !kind.is_callable())].concat()
            }
            _ => self.expressions(),
        }
    }

    fn expressions(&self) -> Vec<Completion> {
        let functions = FUNCTIONS.iter().flat_map(|table| table.iter());
        let functions = functions.map(|function| {
            offer(function.name(), Kind::Function, format!("`{}`: {}", function.signature, function.doc))
        });
        let constants = words(["true", "false", "pi", "mirrored", "surface", "edge", "crease"], Kind::Choice);
        self.visible(|kind| kind != Kind::Component).into_iter().chain(functions).chain(constants).collect()
    }

    fn rig_names(&self, kind: Kind, needs_quotes: bool) -> Vec<Completion> {
        let written = self.index.symbols.iter().filter(|symbol| symbol.kind == kind && symbol.span.file == FileId(0));
        let computed: Vec<_> = match kind {
            Kind::Part => self.rig.parts.iter().map(|part| &part.name).collect(),
            Kind::Joint => self.rig.joints.iter().map(|joint| &joint.name).collect(),
            Kind::Animation => self.rig.animations.iter().map(|clip| &clip.name).collect(),
            Kind::Socket => self.rig.sockets.iter().map(|socket| &socket.name).collect(),
            _ => Vec::new(),
        };
        let mut offers: Vec<_> = written.map(|symbol| self.offer(symbol)).chain(words(computed, kind)).collect();
        offers
            .iter_mut()
            .filter(|offer| needs_quotes && !is_word(&offer.text))
            .for_each(|offer| offer.text = quoted(&offer.text));
        offers
    }

    /// The symbols in scope, innermost first.
    fn in_scope(&self) -> impl Iterator<Item = &Symbol> {
        let sees = |symbol: &&Symbol| {
            symbol.span.file == FileId(0)
                && !symbol.kind.is_of_rig()
                && (symbol.scope.start..=symbol.scope.end).contains(&self.offset)
        };
        self.index.symbols.iter().rev().filter(sees)
    }

    fn visible(&self, is_wanted: impl Fn(Kind) -> bool) -> Vec<Completion> {
        self.in_scope().filter(|symbol| is_wanted(symbol.kind)).map(|symbol| self.offer(symbol)).collect()
    }

    fn module(&self, name: &str) -> Option<FileId> {
        self.in_scope().find(|symbol| symbol.name == name)?.file
    }

    fn record_fields(&self, name: &str) -> &[String] {
        self.in_scope().find(|symbol| symbol.name == name).map_or(&[], |symbol| &symbol.fields)
    }

    fn members(&self, module: &str, is_wanted: impl Fn(Kind) -> bool) -> Vec<Completion> {
        let exports = self.module(module).into_iter().flat_map(|file| self.index.exports(file));
        exports.filter(|(_, symbol)| is_wanted(symbol.kind)).map(|(_, symbol)| self.offer(symbol)).collect()
    }

    /// The parameters of the component that the statement uses.
    fn parameters(&self) -> impl Iterator<Item = &Symbol> {
        let component = match self.tokens[..] {
            [Token::Word("use"), Token::Word(module), Token::Dot, Token::Word(name), ..] => self
                .module(module)
                .and_then(|file| self.index.exports(file).map(|(_, symbol)| symbol).find(|symbol| symbol.name == name)),
            [Token::Word("use"), Token::Word(name), ..] => {
                self.in_scope().find(|symbol| symbol.name == name && symbol.kind == Kind::Component)
            }
            _ => None,
        };
        component.into_iter().flat_map(|component| &component.members).map(|&member| &self.index.symbols[member])
    }

    fn offer(&self, symbol: &Symbol) -> Completion {
        offer(&symbol.name, symbol.kind, self.index.documentation(symbol))
    }
}

/// The statements whose fields to offer: the one given, or for `with`, all of them.
fn specs(spec: Option<&'static StatementSpec>) -> impl Iterator<Item = &'static StatementSpec> {
    STATEMENTS.iter().copied().filter(move |other| spec.is_none_or(|spec| spec.name == other.name))
}

fn verbs() -> Vec<Completion> {
    let statements = STATEMENTS
        .iter()
        .map(|spec| offer(spec.name, Kind::Verb, format!("{}\n\n```vxs\n{}\n```", spec.summary(), spec.example)));
    statements
        .chain(KEYWORDS.iter().map(|keyword| offer(keyword.name, Kind::Verb, format!("`{}`", keyword.form))))
        .collect()
}

fn words(words: impl IntoIterator<Item = impl AsRef<str>>, kind: Kind) -> Vec<Completion> {
    words.into_iter().map(|word| offer(word.as_ref(), kind, String::new())).collect()
}

fn offer(word: &str, kind: Kind, documentation: String) -> Completion {
    Completion { label: word.into(), text: word.into(), kind, documentation }
}
