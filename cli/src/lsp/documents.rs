//! The files that the editor has open, and its way of naming files and places.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Location, Position, Range, Uri,
};
use vxs_ir::{Diagnostic, FileId, Span};
use vxs_lang::{Loader, Options, Sources};

use crate::pipeline::loader::{FileLoader, Setting};
use crate::system::files::{self, shown};

#[derive(Clone)]
pub(super) struct Documents {
    /// By URI.
    pub(super) open: BTreeMap<String, Document>,
    root: Option<PathBuf>,
}

#[derive(Clone)]
pub(super) struct Document {
    pub(super) uri: Uri,
    /// The file's path with links resolved, so that it can be compared with the paths of imports.
    pub(super) path: PathBuf,
    pub(super) version: i32,
    pub(super) text: Arc<String>,
}

/// A loader that prefers the editor's unsaved text to the file on disk.
pub(super) struct Unsaved<'a> {
    documents: &'a Documents,
    disk: FileLoader<'a>,
}

impl Documents {
    pub(super) fn new(root: Option<PathBuf>) -> Self {
        Self { open: BTreeMap::new(), root: root.map(|root| real(&root)) }
    }

    pub(super) fn open(&mut self, DidOpenTextDocumentParams { text_document: item }: DidOpenTextDocumentParams) {
        let path = path_of(item.uri.as_str()).unwrap_or_else(|| item.uri.as_str().into());
        self.open.insert(
            item.uri.to_string(),
            Document { uri: item.uri, path, version: item.version, text: item.text.into() },
        );
    }

    pub(super) fn change(&mut self, params: DidChangeTextDocumentParams) {
        let Some(document) = self.open.get_mut(params.text_document.uri.as_str()) else { return };
        for change in params.content_changes {
            let [start, end] = change
                .range
                .map_or([0, document.text.len()], |range| [range.start, range.end].map(|at| document.offset(at)));
            Arc::make_mut(&mut document.text).replace_range(start..end.max(start), &change.text);
        }
        document.version = params.text_document.version;
    }

    pub(super) fn close(&mut self, params: DidCloseTextDocumentParams) {
        self.open.remove(params.text_document.uri.as_str());
    }

    pub(super) fn get(&self, uri: &Uri) -> Result<&Document, String> {
        self.open.get(uri.as_str()).ok_or_else(|| format!("{} is not open", uri.as_str()))
    }

    pub(super) fn at(&self, path: &Path) -> Option<&Document> {
        self.open.values().find(|document| document.path == path)
    }

    pub(super) fn setting(&self, path: &Path) -> Setting {
        Setting::new(path.into(), self.root.clone(), Options::default())
    }

    pub(super) fn loader<'a>(&'a self, setting: &'a Setting) -> Unsaved<'a> {
        Unsaved { documents: self, disk: setting.loader() }
    }

    /// A built-in module is written to the user's cache, so that there is a file to show.
    pub(super) fn location(&self, sources: &Sources, span: Span) -> Option<Location> {
        let mut path = PathBuf::from(sources.name(span.file));
        if path.starts_with("std") {
            let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
            let cache = variable("XDG_CACHE_HOME")
                .or(variable("LOCALAPPDATA"))
                .or(variable("HOME").map(|home| home.join(".cache")))?;
            path = cache.join("vxs").join(env!("CARGO_PKG_VERSION")).join(path.with_extension("vxs"));
            files::write(&path, sources.text(span.file).as_bytes()).ok()?;
        }
        let uri = self
            .at(&path)
            .map(|document| document.uri.clone())
            .or_else(|| url::Url::from_file_path(&path).ok()?.as_str().parse().ok())?;
        Some(Location { uri, range: range(sources, span) })
    }
}

impl Document {
    pub(super) fn name(&self) -> String {
        shown(&self.path)
    }

    pub(super) fn sources(&self) -> Sources {
        let mut sources = Sources::default();
        sources.add(self.name(), self.text.clone());
        sources
    }

    /// The byte offset of a position. A position past the end of its line counts as the end of that line.
    pub(super) fn offset(&self, position: Position) -> usize {
        let start = self.sources().span_at(FileId(0), position.line as usize + 1, 1).start as usize;
        let mut units = 0;
        let is_reached = |c: char| {
            units += c.len_utf16();
            units > position.character as usize || matches!(c, '\n' | '\r')
        };
        self.text[start..].find(is_reached).map_or(self.text.len(), |at| start + at)
    }
}

impl Loader for Unsaved<'_> {
    fn resolve(&mut self, importer: &str, path: &str) -> Result<String, Diagnostic> {
        self.disk.resolve(importer, path)
    }

    fn resolve_companion(&mut self, file: &str, name: &str) -> Result<String, Diagnostic> {
        self.disk.resolve_companion(file, name)
    }

    fn read(&mut self, name: &str) -> Result<String, Diagnostic> {
        let open = self.documents.at(self.disk.path_of(name)?);
        open.map_or_else(|| self.disk.read(name), |document| Ok(document.text.to_string()))
    }

    fn read_bytes(&mut self, name: &str) -> Result<Vec<u8>, Diagnostic> {
        self.disk.read_bytes(name)
    }
}

/// The protocol counts lines from 0, and UTF-16 units within them.
pub(super) fn range(sources: &Sources, span: Span) -> Range {
    let [start, end] = [span.start, span.end].map(|offset| {
        let line = sources.locate(Span { start: offset, end: offset, ..span }).line;
        let before = sources.snippet(Span { end: offset, ..sources.span_at(span.file, line, 1) });
        Position::new(line as u32 - 1, before.encode_utf16().count() as u32)
    });
    Range { start, end }
}

pub(super) fn path_of(uri: &str) -> Option<PathBuf> {
    url::Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok().map(|path| real(&path))
}

fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.into())
}
