//! Hovers, the outline and colours.

use vxs_ir::{Color, FileId, Span};

use super::{Index, Kind, Meaning, Symbol};
use crate::eval::{Loader, Options};
use crate::syntax::{Lexer, Token};
use crate::tools::manual;

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub kind: Kind,
    pub span: Span,
    /// From its head to the last statement in its block.
    pub extent: Span,
    pub children: Vec<Entry>,
}

/// Each colour that is written out in a script.
pub fn colors(text: &str) -> Vec<(Span, Color)> {
    let color = |(token, span): (Token, chumsky::span::SimpleSpan<u32>)| match token {
        Token::Color(color) => Some((Span { file: FileId(0), start: span.start, end: span.end }, color)),
        _ => None,
    };
    Lexer::new(text).filter_map(color).collect()
}

impl Index {
    /// The word at a byte, and Markdown about it. For a variable's values, the script is evaluated.
    pub fn hover(&self, offset: usize, loader: &mut dyn Loader) -> Option<(Span, String)> {
        let (span, meaning) = self.mention_at(offset)?;
        let text = match meaning {
            Meaning::Topic => manual::page(Some(self.sources.snippet(span))).ok()?.replace("```vxs fragment", "```vxs"),
            Meaning::Field(field) => manual::field_entry(field),
            Meaning::File(file) => {
                self.sources.text(file).lines().map_while(manual::comment).collect::<Vec<_>>().join("\n")
            }
            Meaning::Symbol(index) => {
                let symbol = &self.symbols[index];
                let values =
                    matches!(symbol.kind, Kind::Variable | Kind::Parameter).then(|| self.values(symbol, loader));
                let values = values
                    .filter(|values| !values.is_empty())
                    .map(|values| fenced(&format!("{} = {}", symbol.name, values.join(", then "))));
                [Some(self.documentation(symbol)), values].into_iter().flatten().collect::<Vec<_>>().join("\n\n")
            }
        };
        Some((span, text.trim_start_matches("- ").trim_end().into()))
    }

    /// Its definition, and the comment above that.
    pub(super) fn documentation(&self, symbol: &Symbol) -> String {
        const LONGEST: usize = 2000;
        let comments = manual::comment_above(self.sources.text(symbol.head.file), symbol.head.start as usize);
        let head: String = self.sources.snippet(symbol.head).chars().take(LONGEST).collect();
        format!("{}\n\n{}", fenced(&head), comments.join("\n")).trim_end().into()
    }

    fn values(&self, symbol: &Symbol, loader: &mut dyn Loader) -> Vec<String> {
        let options = Options {
            watched: Some((self.sources.name(symbol.span.file).into(), symbol.span.start)),
            ..Options::default()
        };
        crate::eval::lower(self.sources.name(FileId(0)), self.sources.text(FileId(0)).as_str(), &options, loader)
            .watched_values
    }
}

/// In a fence that no run of backticks in the code can close.
fn fenced(code: &str) -> String {
    let fence = "`".repeat(code.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}vxs\n{code}\n{fence}")
}
