//! The main loop: the protocol's life cycle, and which function answers each message.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{self as lsp, LspNotificationMethod as Notified, LspRequestMethod as Asked};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::features::diagnostics::Publisher;
use crate::features::{self, actions, completion, highlight, hover, navigation, signature, symbols};
use crate::transport::{self, Incoming};
use crate::verification::{Finished, Verifier};
use crate::view::View;
use crate::workspace::Workspace;
use crate::{Ending, Settings};

pub enum Event {
    Incoming(Incoming),
    Verified(Finished),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

/// Why a message is not acted on.
struct Refusal(ErrorCode, String);

struct Server {
    phase: Phase,
    workspace: Workspace,
    verifier: Verifier,
    publisher: Publisher,
    labels: signature::Labels,
}

pub fn run(settings: Settings) -> Ending {
    let (sender, events) = mpsc::channel();
    let mut server = Server {
        phase: Phase::Starting,
        verifier: Verifier::new(&settings, sender.clone()),
        workspace: Workspace::new(settings),
        publisher: Publisher::default(),
        labels: signature::Labels::Text,
    };
    std::thread::spawn(move || listen(&sender));
    // Changes that arrive together are checked once.
    while let Some(event) = events.try_recv().ok().or_else(|| {
        server.guarded("checking", Server::publish);
        events.recv().ok()
    }) {
        match event {
            Event::Incoming(Incoming::End) => break,
            Event::Incoming(Incoming::Malformed(reason)) => transport::refuse(&reason),
            Event::Incoming(Incoming::Message(Message::Request(request))) => server.answer(request),
            Event::Incoming(Incoming::Message(Message::Notification(Notification { method, params }))) => {
                match Notified::from(method.as_str()) {
                    Notified::Exit => break,
                    known if server.phase == Phase::Serving => server.guarded(&method, |it| it.notice(known, params)),
                    _ => {}
                }
            }
            Event::Incoming(Incoming::Message(Message::Response(_))) => {}
            Event::Verified(finished) => server.verifier.finish(finished, &server.workspace),
        }
    }
    if server.phase == Phase::ShutDown { Ending::Orderly } else { Ending::Abrupt }
}

fn listen(events: &Sender<Event>) {
    let mut input = std::io::stdin().lock();
    loop {
        let incoming = transport::read(&mut input);
        let is_last = matches!(incoming, Incoming::End);
        if events.send(Event::Incoming(incoming)).is_err() || is_last {
            return;
        }
    }
}

impl Server {
    /// A bug in one answer must not take the editor's other features with it.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Refusal>) -> Result<T, Refusal> {
        let bug =
            |_| Err(Refusal(ErrorCode::InternalError, "isakit has a bug: the server's log says where".to_owned()));
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(bug)
    }

    /// Does work that no request waits for. What goes wrong is for the editor's log.
    fn guarded(&mut self, subject: &str, work: impl FnOnce(&mut Self) -> Result<(), Refusal>) {
        if let Err(Refusal(_, reason)) = self.attempt(work) {
            let entry =
                lsp::LogMessageParams { kind: lsp::MessageType::Error, message: format!("{subject}: {reason}") };
            transport::send(Notification::new(Notified::WindowLogMessage.into(), entry));
        }
    }

    fn publish(&mut self) -> Result<(), Refusal> {
        if self.phase == Phase::Serving {
            self.workspace.refresh();
            for params in self.publisher.news(&self.workspace, &self.verifier) {
                transport::send(Notification::new(Notified::TextDocumentPublishDiagnostics.into(), params));
            }
        }
        Ok(())
    }

    fn notice(&mut self, method: Notified<'_>, params: Value) -> Result<(), Refusal> {
        match method {
            Notified::TextDocumentDidOpen => {
                let lsp::DidOpenTextDocumentParams { text_document: item } = parsed(params)?;
                self.workspace.open(item.uri, item.version, &item.text);
            }
            Notified::TextDocumentDidChange => {
                let lsp::DidChangeTextDocumentParams { text_document, content_changes } = parsed(params)?;
                let uri = &text_document.text_document_identifier.uri;
                let address = self.workspace.change(uri, text_document.version, content_changes);
                self.verifier.forget(&address.ok_or_else(|| not_open(uri))?);
            }
            Notified::TextDocumentDidSave => {
                let lsp::DidSaveTextDocumentParams { text_document, .. } = parsed(params)?;
                self.workspace.refresh();
                self.verifier.start(&text_document.uri, &self.workspace);
            }
            Notified::TextDocumentDidClose => {
                let lsp::DidCloseTextDocumentParams { text_document } = parsed(params)?;
                self.workspace.close(&text_document.uri);
            }
            _ => {}
        }
        Ok(())
    }

    fn answer(&mut self, Request { id, method, params }: Request) {
        transport::send(match self.attempt(|server| server.result(&method, params)) {
            Ok(result) => Response::new_ok(id, result),
            Err(Refusal(code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    fn result(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        let refuse = |code, message: &str| Err(Refusal(code, message.to_owned()));
        match (self.phase, Asked::from(method)) {
            (Phase::Starting, Asked::Initialize) => {
                (self.phase, self.labels) = (Phase::Serving, signature::Labels::wanted_by(&params));
                encoded(features::capabilities())
            }
            (Phase::Starting, _) => refuse(ErrorCode::ServerNotInitialized, "`initialize` must come first"),
            (Phase::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "only `exit` may follow `shutdown`"),
            (_, Asked::Initialize) => refuse(ErrorCode::InvalidRequest, "the server is initialised already"),
            (_, Asked::Shutdown) => {
                self.publish()?;
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (_, Asked::TextDocumentHover) => self.at(params, hover::at),
            (_, Asked::TextDocumentDefinition) => self.at(params, navigation::definitions),
            (_, Asked::TextDocumentCompletion) => self.at(params, completion::at),
            (_, Asked::TextDocumentSignatureHelp) => {
                let labels = self.labels;
                self.at(params, |view, offset| signature::at(view, offset, labels))
            }
            (_, Asked::TextDocumentReferences) => {
                let lsp::ReferenceParams { context, .. } = parsed(params.clone())?;
                self.at(params, |view, offset| navigation::references(view, offset, context))
            }
            (_, Asked::TextDocumentDocumentSymbol) => {
                let lsp::DocumentSymbolParams { text_document, .. } = parsed(params)?;
                self.about(&text_document.uri, symbols::of)
            }
            (_, Asked::TextDocumentSemanticTokensFull) => {
                let lsp::SemanticTokensParams { text_document, .. } = parsed(params)?;
                self.about(&text_document.uri, highlight::of)
            }
            (_, Asked::TextDocumentCodeAction) => {
                let lsp::CodeActionParams { text_document, range, .. } = parsed(params)?;
                self.about(&text_document.uri, |view| actions::within(view, range))
            }
            _ => refuse(ErrorCode::MethodNotFound, &format!("isakit does not answer `{method}`")),
        }
    }

    /// Answers a request about an open file. For one with no definitions, such as a golden file, the answer is null.
    fn about<T: Serialize>(&mut self, uri: &lsp::Uri, answer: impl FnOnce(&View) -> T) -> Result<Value, Refusal> {
        self.publish()?;
        let address = Some(self.workspace.address(uri)).filter(|it| self.workspace.documents.contains_key(it));
        encoded(self.workspace.view(&address.ok_or_else(|| not_open(uri))?).as_ref().map(answer))
    }

    /// Answers a request about a position.
    fn at<T: Serialize>(&mut self, params: Value, answer: impl FnOnce(&View, usize) -> T) -> Result<Value, Refusal> {
        let lsp::TextDocumentPositionParams { text_document, position } = parsed(params)?;
        self.about(&text_document.uri, |view| answer(view, view.document.lines.offset(view.text(), position)))
    }
}

fn parsed<T: DeserializeOwned>(params: Value) -> Result<T, Refusal> {
    serde_json::from_value(params).map_err(|cause| Refusal(ErrorCode::InvalidParams, cause.to_string()))
}

fn encoded(result: impl Serialize) -> Result<Value, Refusal> {
    serde_json::to_value(result).map_err(|cause| Refusal(ErrorCode::InternalError, cause.to_string()))
}

fn not_open(uri: &lsp::Uri) -> Refusal {
    Refusal(ErrorCode::InvalidParams, format!("`{uri}` is not open"))
}
