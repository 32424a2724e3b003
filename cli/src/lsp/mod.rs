//! The language server. Requests are answered at once from the syntax, while another thread evaluates and lints.

mod checker;
mod documents;
mod requests;

use std::path::PathBuf;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request;
use serde_json::{Value, json};
use vxs_ir::{Code, Diagnostic};

use self::checker::Checker;
use self::documents::Documents;

struct Server {
    documents: Documents,
    checker: Checker,
    /// The folders that the editor has open.
    folders: Vec<PathBuf>,
}

/// Serves an editor on standard input and output, until it says to exit. `root` is the folder that imports stay within.
pub(crate) fn serve(root: Option<PathBuf>) -> Result<(), Diagnostic> {
    let broken = |cause: &dyn std::fmt::Display| Code::Io.error(format!("the editor broke off: {cause}"));
    let (connection, threads) = Connection::stdio();
    let (id, start) = connection.initialize_start().map_err(|error| broken(&error))?;
    let about = json!({ "capabilities": capabilities(), "serverInfo": { "name": "vxs", "version": env!("CARGO_PKG_VERSION") } });
    connection.sender.send(Response::new_ok(id, about).into()).map_err(|error| broken(&error))?;
    let folders = start["workspaceFolders"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|folder| &folder["uri"])
        .chain([&start["rootUri"]]);
    let sender = connection.sender.clone();
    let mut server = Server {
        documents: Documents::new(start["initializationOptions"]["root"].as_str().map(Into::into).or(root)),
        checker: Checker::start(move |message| drop(sender.send(message))),
        folders: folders.filter_map(|uri| documents::path_of(uri.as_str()?)).collect(),
    };
    let mut is_shut_down = false;
    for message in &connection.receiver {
        let response = match message {
            Message::Request(request) if is_shut_down => {
                Response::new_err(request.id, ErrorCode::InvalidRequest as i32, "the server is shut down".into())
            }
            Message::Request(request) if request.method == "shutdown" => {
                is_shut_down = true;
                Response::new_ok(request.id, ())
            }
            Message::Request(request) => server.answer(request),
            Message::Notification(notice) if notice.method == notification::Exit::METHOD => break,
            Message::Notification(notice) => {
                server.note(notice);
                continue;
            }
            Message::Response(_) => continue,
        };
        connection.sender.send(response.into()).map_err(|error| broken(&error))?;
    }
    server.checker.stop();
    drop(connection);
    threads.join().map_err(|error| broken(&error))?;
    if is_shut_down { Ok(()) } else { Err(broken(&"it sent no `shutdown`")) }
}

fn capabilities() -> Value {
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": 2, "save": true },
        "completionProvider": { "triggerCharacters": ["=", ".", "\""] },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "colorProvider": true,
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
    })
}

impl Server {
    fn answer(&self, request: Request) -> Response {
        let answered = (self.try_as::<request::Completion>(&request, Self::completion))
            .or_else(|| self.try_as::<request::HoverRequest>(&request, Self::hover))
            .or_else(|| self.try_as::<request::GotoDefinition>(&request, Self::definition))
            .or_else(|| self.try_as::<request::References>(&request, Self::references))
            .or_else(|| self.try_as::<request::PrepareRenameRequest>(&request, Self::prepare_rename))
            .or_else(|| self.try_as::<request::Rename>(&request, Self::rename))
            .or_else(|| self.try_as::<request::DocumentSymbolRequest>(&request, Self::outline))
            .or_else(|| self.try_as::<request::Formatting>(&request, Self::format))
            .or_else(|| self.try_as::<request::DocumentColor>(&request, Self::colors))
            .or_else(|| self.try_as::<request::ColorPresentationRequest>(&request, Self::color_text))
            .or_else(|| self.try_as::<request::CodeActionRequest>(&request, Self::quick_fixes));
        answered.unwrap_or_else(|| {
            Response::new_err(
                request.id,
                ErrorCode::MethodNotFound as i32,
                format!("there is no method {}", request.method),
            )
        })
    }

    fn try_as<R: request::Request>(
        &self,
        request: &Request,
        work: fn(&Self, R::Params) -> Result<R::Result, String>,
    ) -> Option<Response> {
        let id = (request.method == R::METHOD).then(|| request.id.clone())?;
        Some(match serde_json::from_value(request.params.clone()).map(|params| work(self, params)) {
            Ok(Ok(result)) => Response::new_ok(id, result),
            Ok(Err(refusal)) => Response::new_err(id, ErrorCode::RequestFailed as i32, refusal),
            Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
        })
    }

    /// Handles a notification. A malformed one is ignored, since the protocol has no reply to a notification.
    fn note(&mut self, Notification { method, params }: Notification) {
        let _ = match method.as_str() {
            notification::DidOpenTextDocument::METHOD => {
                serde_json::from_value(params).map(|params| self.documents.open(params))
            }
            notification::DidChangeTextDocument::METHOD => {
                serde_json::from_value(params).map(|params| self.documents.change(params))
            }
            notification::DidCloseTextDocument::METHOD => {
                serde_json::from_value(params).map(|params| self.documents.close(params))
            }
            _ => Ok(()),
        };
        self.checker.check(self.documents.clone());
    }
}
