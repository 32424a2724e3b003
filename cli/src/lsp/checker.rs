//! The thread that evaluates and lints the open files, and publishes what it finds.

use std::collections::{BTreeMap, HashMap};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lsp_server::{Message, Notification};
use lsp_types::notification::{Notification as _, PublishDiagnostics};
use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, PublishDiagnosticsParams, Uri};
use vxs_ir::{Diagnostic, FileId, Rig, Span, lint};
use vxs_lang::Sources;

use super::documents::{Document, Documents, range};
use crate::system::process;
use crate::system::watch::Inputs;

/// How often to check for changes to imported files that are not open in the editor.
const POLL: Duration = Duration::from_millis(500);

pub(super) struct Checker {
    requests: Sender<Documents>,
    shared: Arc<Mutex<Shared>>,
}

struct Shared {
    /// `None` once the server has stopped, so that a long check does not hold up its exit.
    send: Option<Box<dyn Fn(Message) + Send>>,
    /// By URI: the rig that each file had when it was last evaluated.
    rigs: HashMap<String, Arc<Rig>>,
}

/// What a file was last checked with.
struct Checked {
    uri: Uri,
    inputs: Inputs,
    documents: Documents,
}

impl Checker {
    pub(super) fn start(send: impl Fn(Message) + Send + 'static) -> Self {
        let (requests, waiting) = mpsc::channel::<Documents>();
        let shared = Arc::new(Mutex::new(Shared { send: Some(Box::new(send)), rigs: HashMap::new() }));
        let own = shared.clone();
        process::spawn(move || {
            let mut documents = Documents::new(None);
            let mut checked = BTreeMap::<String, Checked>::new();
            loop {
                documents = waiting.try_iter().last().unwrap_or(documents);
                let closed = checked.extract_if(.., |uri, _| !documents.open.contains_key(uri));
                closed.for_each(|(_, Checked { uri, .. })| publish(&own, uri, None, Vec::new()));
                let stale = documents
                    .open
                    .iter()
                    .find(|(uri, document)| checked.get(*uri).is_none_or(|last| last.is_stale(document, &documents)));
                match stale {
                    Some((key, document)) => {
                        let uri = document.uri.clone();
                        let inputs = check(document, &documents, &own);
                        checked.insert(key.clone(), Checked { uri, inputs, documents: documents.clone() });
                    }
                    None => match waiting.recv_timeout(POLL) {
                        Ok(newer) => documents = newer,
                        Err(RecvTimeoutError::Timeout) => {}
                        Err(RecvTimeoutError::Disconnected) => return,
                    },
                }
            }
        });
        Self { requests, shared }
    }

    pub(super) fn check(&self, documents: Documents) {
        let _ = self.requests.send(documents);
    }

    pub(super) fn rig(&self, uri: &Uri) -> Arc<Rig> {
        lock(&self.shared).rigs.get(uri.as_str()).cloned().unwrap_or_default()
    }

    pub(super) fn stop(self) {
        lock(&self.shared).send = None;
    }
}

impl Checked {
    fn is_stale(&self, document: &Document, now: &Documents) -> bool {
        let state =
            |documents: &Documents, path| documents.at(path).map(|open| (open.version, Arc::as_ptr(&open.text)));
        let paths = self.inputs.list();
        self.inputs.have_changed()
            || paths.iter().chain([&document.path]).any(|path| state(&self.documents, path) != state(now, path))
    }
}

fn check(document: &Document, documents: &Documents, shared: &Mutex<Shared>) -> Inputs {
    let setting = documents.setting(&document.path);
    let mut lowered =
        setting.lower_with(&document.name(), document.text.as_str().into(), &mut documents.loader(&setting));
    lock(shared).rigs.insert(document.uri.to_string(), lowered.partial_rig().clone().into());
    let sources = std::mem::take(&mut lowered.sources);
    let mut found = std::mem::take(&mut lowered.diagnostics);
    let is_sound = found.iter().all(|problem| !problem.is_error());
    if let Some(program) = lowered.into_program().filter(|_| is_sound) {
        match process::in_parallel(|| program.compile().map(|model| lint::run(&model))) {
            Ok(findings) => found.extend(findings.into_iter().map(|finding| finding.diagnostic)),
            Err(error) => found.push(error),
        }
    }
    let diagnostics = found.iter().map(|diagnostic| convert(diagnostic, &sources, documents)).collect();
    publish(shared, document.uri.clone(), Some(document.version), diagnostics);
    setting.inputs
}

/// Converts a diagnostic for the editor. A fault in an imported file is shown at the line here that leads to it.
pub(super) fn convert(diagnostic: &Diagnostic, sources: &Sources, documents: &Documents) -> lsp_types::Diagnostic {
    let notes = diagnostic.notes.iter().map(|note| (note.span, note.message.as_str()));
    let mut places: Vec<_> = diagnostic.span.map(|span| (span, "the fault is here")).into_iter().chain(notes).collect();
    let own = places
        .iter()
        .position(|(span, _)| span.file == FileId(0))
        .map_or(Span::default(), |index| places.remove(index).0);
    let related = places.into_iter().filter_map(|(span, message)| {
        Some(DiagnosticRelatedInformation { location: documents.location(sources, span)?, message: message.into() })
    });
    lsp_types::Diagnostic {
        range: range(sources, own),
        severity: Some(if diagnostic.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
        code: Some(NumberOrString::String(diagnostic.code.into())),
        source: Some("vxs".into()),
        message: [Some(diagnostic.message.clone()), sources.full_hint(diagnostic)]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("\n"),
        related_information: Some(related.collect()),
        ..Default::default()
    }
}

fn publish(shared: &Mutex<Shared>, uri: Uri, version: Option<i32>, diagnostics: Vec<lsp_types::Diagnostic>) {
    let notification =
        Notification::new(PublishDiagnostics::METHOD.into(), PublishDiagnosticsParams { uri, diagnostics, version });
    lock(shared).send.iter().for_each(|send| send(notification.clone().into()));
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
