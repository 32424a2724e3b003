//! The answer to each request.
#![expect(clippy::mutable_key_type, reason = "the protocol's edits are keyed by URI")]

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use lsp_types::*;
use vxs_ir::lint::Lint;
use vxs_ir::{Choice, FileId, Order, Span};
use vxs_lang::editor::{self, Entry, Index, Kind};
use vxs_lang::limits::SCRIPT_BYTES;
use vxs_lang::{Loader, Sources};

use super::Server;
use super::documents::{Document, range};
use crate::system::files::{Text, folder_of, shown};

/// The most folder entries to search for scripts that import a name.
const MOST_SEARCHED: usize = 20_000;

type Answer<T> = Result<Option<T>, String>;

impl Server {
    pub(super) fn completion(&self, params: CompletionParams) -> Answer<CompletionResponse> {
        let (document, index, offset) = self.index_at(&params.text_document_position)?;
        let (word, offers) = index.completions(offset, &self.checker.rig(&document.uri));
        let range = range(index.sources(), Span::new(FileId(0), word));
        let item = |(place, offer): (usize, editor::Completion)| CompletionItem {
            label: offer.label,
            kind: Some(kinds(offer.kind).0),
            sort_text: Some(format!("{place:05}")),
            documentation: (!offer.documentation.is_empty())
                .then(|| Documentation::MarkupContent(markdown(offer.documentation))),
            text_edit: Some(TextEdit::new(range, offer.text).into()),
            ..Default::default()
        };
        Ok(Some(offers.into_iter().enumerate().map(item).collect::<Vec<_>>().into()))
    }

    pub(super) fn hover(&self, params: HoverParams) -> Answer<Hover> {
        let (document, index, offset) = self.index_at(&params.text_document_position_params)?;
        let found = self.with_loader(&document.path, |loader| index.hover(offset, loader));
        Ok(found.map(|(span, text)| Hover {
            contents: HoverContents::Markup(markdown(text)),
            range: Some(range(index.sources(), span)),
        }))
    }

    pub(super) fn definition(&self, params: GotoDefinitionParams) -> Answer<GotoDefinitionResponse> {
        let (_, index, offset) = self.index_at(&params.text_document_position_params)?;
        Ok(index.definition(offset).and_then(|span| self.documents.location(index.sources(), span)).map(Into::into))
    }

    pub(super) fn references(&self, params: ReferenceParams) -> Answer<Vec<Location>> {
        let keeps = |index: &Index, file: &str, start, span: &Span| {
            params.context.include_declaration || (index.sources().name(span.file), span.start) != (file, start)
        };
        self.everywhere(&params.text_document_position, |index, file, start, _| {
            Ok(index.mentions(file, start).into_iter().filter(|span| keeps(index, file, start, span)).collect())
        })
    }

    pub(super) fn prepare_rename(&self, params: TextDocumentPositionParams) -> Answer<PrepareRenameResponse> {
        let (_, index, offset) = self.index_at(&params)?;
        Ok(index.declaration(offset).map(|(word, _)| PrepareRenameResponse::Range(range(index.sources(), word))))
    }

    pub(super) fn rename(&self, params: RenameParams) -> Answer<WorkspaceEdit> {
        let places = self.everywhere(&params.text_document_position, |index, file, start, loader| {
            index.rename(file, start, &params.new_name, loader)
        })?;
        Ok(places.map(|places| edit(places.into_iter().map(|place| (place, params.new_name.clone())))))
    }

    pub(super) fn outline(&self, params: DocumentSymbolParams) -> Answer<DocumentSymbolResponse> {
        let document = self.documents.get(&params.text_document.uri)?;
        let index = Index::new(&document.name(), document.text.as_str(), &mut vxs_lang::NoImports);
        Ok(Some(symbols(index.outline(), index.sources()).into()))
    }

    pub(super) fn format(&self, params: DocumentFormattingParams) -> Answer<Vec<TextEdit>> {
        let document = self.documents.get(&params.text_document.uri)?;
        let whole = range(&document.sources(), Span::new(FileId(0), 0..document.text.len()));
        Ok(vxs_lang::format(&document.text)
            .ok()
            .map(|text| Vec::from_iter((text != *document.text).then(|| TextEdit::new(whole, text)))))
    }

    pub(super) fn colors(&self, params: DocumentColorParams) -> Result<Vec<ColorInformation>, String> {
        let document = self.documents.get(&params.text_document.uri)?;
        let sources = document.sources();
        let swatch = |(span, color): (Span, vxs_ir::Color)| {
            let [red, green, blue] = color.0.map(|byte| f32::from(byte) / 255.0);
            ColorInformation { range: range(&sources, span), color: Color { red, green, blue, alpha: 1.0 } }
        };
        Ok(editor::colors(&document.text).into_iter().map(swatch).collect())
    }

    pub(super) fn color_text(
        &self,
        ColorPresentationParams { color, .. }: ColorPresentationParams,
    ) -> Result<Vec<ColorPresentation>, String> {
        let label =
            vxs_ir::Color([color.red, color.green, color.blue].map(|share| (255.0 * share).round() as u8)).to_string();
        Ok(vec![ColorPresentation { label, text_edit: None, additional_text_edits: None }])
    }

    pub(super) fn quick_fixes(&self, params: CodeActionParams) -> Answer<CodeActionResponse> {
        let document = self.documents.get(&params.text_document.uri)?;
        let lowered = self.with_loader(&document.path, |loader| {
            vxs_lang::lower(&document.name(), document.text.as_str(), &Default::default(), loader)
        });
        let sources = &lowered.sources;
        let mut actions = Vec::new();
        let mut offer = |title: String, problem: Diagnostic, span: Span, text: String, is_preferred: bool| {
            let edit = self.documents.location(sources, span).map(|place| edit([(place, text)]));
            let kind = Some(CodeActionKind::QUICKFIX);
            let diagnostics = Some(vec![problem]);
            actions.push(
                CodeAction { title, kind, diagnostics, edit, is_preferred: Some(is_preferred), ..Default::default() }
                    .into(),
            );
        };
        for diagnostic in &lowered.diagnostics {
            let Some(fix) = editor::quick_fix(diagnostic, sources).filter(|fix| fix.span.file == FileId(0)) else {
                continue;
            };
            let problem = super::checker::convert(diagnostic, sources, &self.documents);
            if problem.range.start.line <= params.range.end.line && params.range.start.line <= problem.range.end.line {
                offer(format!("Change to `{}`", fix.text), problem, fix.span, fix.text, true);
            }
        }
        let end = Span::new(FileId(0), document.text.len()..document.text.len());
        let line_end = vxs_lang::line_end(&document.text);
        let start = if document.text.ends_with(['\n', '\r']) { "" } else { line_end };
        for problem in params.context.diagnostics {
            if let Some(lint) = problem
                .code
                .as_ref()
                .and_then(|code| if let NumberOrString::String(code) = code { Lint::from_word(code) } else { None })
            {
                offer(
                    format!("Allow `{lint}` in this script"),
                    problem,
                    end,
                    format!("{start}allow {lint}{line_end}"),
                    false,
                );
            }
        }
        Ok(Some(actions))
    }

    fn with_loader<T>(&self, script: &Path, work: impl FnOnce(&mut dyn Loader) -> T) -> T {
        work(&mut self.documents.loader(&self.documents.setting(script)))
    }

    fn index_at(&self, place: &TextDocumentPositionParams) -> Result<(&Document, Index, usize), String> {
        let document = self.documents.get(&place.text_document.uri)?;
        let index =
            self.with_loader(&document.path, |loader| Index::new(&document.name(), document.text.as_str(), loader));
        Ok((document, index, document.offset(place.position)))
    }

    /// Runs `find` for the name under the cursor, in its own script and in every script that may import it.
    fn everywhere(
        &self,
        place: &TextDocumentPositionParams,
        find: impl Fn(&Index, &str, u32, &mut dyn Loader) -> Result<Vec<Span>, String>,
    ) -> Answer<Vec<Location>> {
        let (document, index, offset) = self.index_at(place)?;
        let Some((_, declared)) = index.declaration(offset) else { return Ok(None) };
        let file = index.sources().name(declared.file);
        let mut places = Vec::new();
        for script in self.scripts_near(&document.path) {
            let saved = || Some(Text::read_if_there(&script, SCRIPT_BYTES).ok()??.text);
            let text = self.documents.at(&script).map(|open| open.text.to_string()).or_else(saved);
            let Some(text) = text.filter(|text| script == document.path || text.contains("import")) else { continue };
            self.with_loader(&script, |loader| {
                let index = Index::new(&shown(&script), text, loader);
                let spans = find(&index, file, declared.start, loader)?;
                places.extend(spans.into_iter().filter_map(|span| self.documents.location(index.sources(), span)));
                Ok::<_, String>(())
            })?;
        }
        places.order_by_key(|place| (place.uri.to_string(), place.range.start));
        places.dedup();
        Ok(Some(places))
    }

    /// The open scripts, and the scripts in or below the editor's folders and this script's folder.
    fn scripts_near(&self, script: &Path) -> BTreeSet<PathBuf> {
        let mut scripts: BTreeSet<_> = self.documents.open.values().map(|document| document.path.clone()).collect();
        let mut waiting: Vec<_> =
            self.folders.iter().cloned().chain(script.is_absolute().then(|| folder_of(script).into())).collect();
        let mut allowance = 0..MOST_SEARCHED;
        while let Some(folder) = waiting.pop() {
            for (entry, _) in folder.read_dir().into_iter().flatten().flatten().zip(&mut allowance) {
                let path = entry.path();
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                if is_folder && !entry.file_name().to_string_lossy().starts_with('.') {
                    waiting.insert(0, path);
                } else if path.extension().is_some_and(|ending| ending == "vxs") {
                    scripts.extend(dunce::canonicalize(&path));
                }
            }
        }
        scripts
    }
}

fn edit(changes: impl IntoIterator<Item = (Location, String)>) -> WorkspaceEdit {
    let mut by_file = HashMap::<Uri, Vec<TextEdit>>::new();
    changes
        .into_iter()
        .for_each(|(place, text)| by_file.entry(place.uri).or_default().push(TextEdit::new(place.range, text)));
    WorkspaceEdit::new(by_file)
}

#[expect(deprecated, reason = "the struct cannot be made without that field")]
fn symbols(entries: &[Entry], sources: &Sources) -> Vec<DocumentSymbol> {
    let symbol = |entry: &Entry| DocumentSymbol {
        name: entry.name.clone(),
        detail: Some(format!("{:?}", entry.kind).to_lowercase()),
        kind: kinds(entry.kind).1,
        tags: None,
        deprecated: None,
        range: range(sources, entry.extent),
        selection_range: range(sources, entry.span),
        children: Some(symbols(&entry.children, sources)),
    };
    entries.iter().filter(|entry| !entry.name.trim().is_empty()).map(symbol).collect()
}

fn kinds(kind: Kind) -> (CompletionItemKind, SymbolKind) {
    match kind {
        Kind::Verb => (CompletionItemKind::KEYWORD, SymbolKind::KEY),
        Kind::Field | Kind::Joint | Kind::Socket => (CompletionItemKind::FIELD, SymbolKind::FIELD),
        Kind::Choice => (CompletionItemKind::ENUM_MEMBER, SymbolKind::ENUM_MEMBER),
        Kind::Function => (CompletionItemKind::FUNCTION, SymbolKind::FUNCTION),
        Kind::Component => (CompletionItemKind::CLASS, SymbolKind::CLASS),
        Kind::Module => (CompletionItemKind::MODULE, SymbolKind::MODULE),
        Kind::Part => (CompletionItemKind::STRUCT, SymbolKind::STRUCT),
        Kind::Animation | Kind::Pose => (CompletionItemKind::EVENT, SymbolKind::EVENT),
        _ => (CompletionItemKind::VARIABLE, SymbolKind::VARIABLE),
    }
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}
