//! From text to a syntax tree: tokens, then logical lines, then the head of each line, then blocks.
//!
//! Parsing always gives a tree. A line that does not parse becomes a broken statement with one error, and the
//! lines after it are unaffected.

mod grammar;
mod keyword;
mod layout;
mod lines;
mod mend;
mod parser;
mod recorded;
mod splice;
mod token;
mod tree;

pub(crate) use self::keyword::{KEYWORDS, Keyword, keyword};
pub(crate) use self::layout::lay_out;
pub(crate) use self::mend::Vocabulary;
pub(crate) use self::parser::{parse, parse_each};
pub use self::splice::{Splice, spliced};
pub(crate) use self::token::{Lexeme, Lexer, Token, is_word, quoted};
pub(crate) use self::tree::*;
