//! Renaming and quick fixes.

use rustc_hash::FxHashMap;
use vxs_ir::{Diagnostic, FileId, Fix, Span, closest};

use super::{Index, Meaning};
use crate::eval::{Loader, Options};
use crate::source::Sources;
use crate::syntax::{Lexer, Token, is_word};

/// The edit that mends a diagnostic: its own, or else the one that its "did you mean" asks for.
pub fn quick_fix(diagnostic: &Diagnostic, sources: &Sources) -> Option<Fix> {
    let from_hint = || {
        let meant = diagnostic.hint.as_ref()?.strip_prefix("did you mean `")?.strip_suffix("`?")?;
        let span = diagnostic.span?;
        let is_slip = |word: &str| {
            word != meant && diagnostic.message.contains(&format!("`{word}`")) && closest(word, [meant]).is_some()
        };
        let mut tokens = Lexer::new(sources.snippet(span));
        let (_, slip) = tokens.find(
            |(token, _)| matches!(token, Token::Word(word) | Token::Key(word) | Token::Text(word) if is_slip(word)),
        )?;
        Some(Fix {
            span: Span { start: span.start + slip.start, end: span.start + slip.end, ..span },
            text: meant.into(),
        })
    };
    diagnostic.fix.clone().or_else(from_hint)
}

/// Files as they would be after a renaming.
struct Renamed<'a> {
    texts: &'a FxHashMap<&'a str, String>,
    others: &'a mut dyn Loader,
}

impl Index {
    /// The places to write a new name, for what is declared at a byte of the file with this name. It is refused if the
    /// script would then mean something else.
    pub fn rename(&self, file: &str, start: u32, name: &str, loader: &mut dyn Loader) -> Result<Vec<Span>, String> {
        let mut spans = self.mentions(file, start);
        spans.sort_unstable();
        spans.dedup();
        let refusal = if spans.is_empty() {
            return Ok(spans);
        } else if !is_word(name) || ["true", "false", "if"].contains(&name) {
            format!("`{name}` cannot be a name")
        } else if spans.iter().any(|span| self.sources.name(span.file).starts_with("std/")) {
            "a built-in module has this name".into()
        } else if spans.iter().any(|span| self.sources.snippet(*span).starts_with('"')) {
            "this module is named after its file: add `as NAME` first".into()
        } else if let Some(broken) = self.broken.first() {
            format!("{} has a syntax error, which may hide a use of the name", self.sources.name(*broken))
        } else if let Some(harm) = self.harm_of(&spans, name, loader) {
            harm
        } else {
            return Ok(spans);
        };
        Err(refusal)
    }

    fn harm_of(&self, spans: &[Span], name: &str, loader: &mut dyn Loader) -> Option<String> {
        let mut texts = FxHashMap::default();
        let script = self.sources.name(FileId(0));
        texts.insert(script, self.sources.text(FileId(0)).to_string());
        let before = crate::eval::lower(script, texts[script].as_str(), &Options::default(), loader);
        for span in spans.iter().rev() {
            let text =
                texts.entry(self.sources.name(span.file)).or_insert_with(|| self.sources.text(span.file).to_string());
            text.replace_range(span.range(), name);
        }
        let loader = &mut Renamed { texts: &texts, others: loader };
        if !self.meanings().eq(Self::new(script, texts[script].as_str(), loader).meanings()) {
            return Some(format!("`{name}` means something else here already"));
        }
        // The index cannot see computed names, `as=` or `symmetric`, so run the script to check the result.
        let after = crate::eval::lower(script, texts[script].as_str(), &Options::default(), loader);
        let count = |list: &[Diagnostic], code| list.iter().filter(|problem| problem.code == code).count();
        let new = after
            .diagnostics
            .iter()
            .find(|new| count(&after.diagnostics, new.code) > count(&before.diagnostics, new.code));
        let sizes =
            |lowered: &crate::eval::Lowered| [lowered.partial_rig().parts.len(), lowered.partial_rig().joints.len()];
        let changed = (sizes(&before) != sizes(&after)).then(|| "the model would have other parts or joints".into());
        new.map(|new| format!("the script would break: {}", new.message)).or(changed)
    }

    fn meanings(&self) -> impl Iterator<Item = Option<usize>> {
        self.mentions.iter().map(|(_, meaning)| if let Meaning::Symbol(index) = meaning { Some(*index) } else { None })
    }
}

impl Loader for Renamed<'_> {
    fn resolve(&mut self, importer: &str, path: &str) -> Result<String, Diagnostic> {
        self.others.resolve(importer, path)
    }

    fn resolve_companion(&mut self, file: &str, name: &str) -> Result<String, Diagnostic> {
        self.others.resolve_companion(file, name)
    }

    fn read(&mut self, name: &str) -> Result<String, Diagnostic> {
        self.texts.get(name).cloned().map_or_else(|| self.others.read(name), Ok)
    }

    fn read_bytes(&mut self, name: &str) -> Result<Vec<u8>, Diagnostic> {
        self.others.read_bytes(name)
    }
}
