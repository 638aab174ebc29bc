//! The client's capabilities, and the messages that the server sends to it.

use gen_lsp_types::{
    LogMessageNotification, LogMessageParams, MarkupKind, MessageType, Notification, Request, ResourceOperationKind,
    ShowMessageNotification, ShowMessageParams,
};
use lsp_server::{ErrorCode, ResponseError};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::io::Write;

pub const SERVER_NAME: &str = "clinit-lint";

/// The client capabilities that the server uses.
#[derive(Default)]
pub struct Capabilities {
    pub registers_file_watchers: bool,
    pub applies_versioned_edits: bool,
    pub applies_requested_edits: bool,
    pub accepts_code_action_literals: bool,
    pub creates_files: bool,
    pub shows_documents: bool,
    pub shows_progress: bool,
    pub renders_markdown_hovers: bool,
}

pub struct Client {
    output: RefCell<Box<dyn Write>>,
    last_request_id: Cell<i32>,
    pub capabilities: Capabilities,
}

/// The body of a JSON-RPC message. `lsp-server` can neither send a `null` id nor serialize parameters without a copy.
#[derive(Serialize)]
#[serde(untagged)]
enum Body<Id, Payload> {
    Request { id: Id, method: String, params: Payload },
    Notification { method: String, params: Payload },
    Result { id: Id, result: Payload },
    Error { id: Id, error: ResponseError },
}

#[derive(Serialize)]
struct Envelope<Id, Payload> {
    jsonrpc: &'static str,
    #[serde(flatten)]
    body: Body<Id, Payload>,
}

impl Capabilities {
    /// Reads each capability separately, so that a malformed one does not prevent initialization.
    pub fn parse(json: &Value) -> Self {
        fn read_value<T: DeserializeOwned>(json: &Value, pointer: &str) -> Option<T> {
            T::deserialize(json.pointer(pointer)?).ok()
        }
        let read_flag = |pointer| read_value(json, pointer).unwrap_or(false);
        let operations: Option<Vec<ResourceOperationKind>> =
            read_value(json, "/workspace/workspaceEdit/resourceOperations");
        let hover_formats: Option<Vec<MarkupKind>> = read_value(json, "/textDocument/hover/contentFormat");
        Self {
            registers_file_watchers: read_flag("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            applies_versioned_edits: read_flag("/workspace/workspaceEdit/documentChanges"),
            applies_requested_edits: read_flag("/workspace/applyEdit"),
            accepts_code_action_literals: json
                .pointer("/textDocument/codeAction/codeActionLiteralSupport")
                .is_some_and(Value::is_object),
            creates_files: operations.is_some_and(|kinds| kinds.contains(&ResourceOperationKind::Create)),
            shows_documents: read_flag("/window/showDocument/support"),
            shows_progress: read_flag("/window/workDoneProgress"),
            renders_markdown_hovers: hover_formats.is_none_or(|formats| formats.contains(&MarkupKind::Markdown)),
        }
    }
}

impl Client {
    pub fn new(output: Box<dyn Write>) -> Self {
        Self { output: RefCell::new(output), last_request_id: Cell::new(0), capabilities: Capabilities::default() }
    }

    pub fn send_response(&self, id: impl Serialize, result: Result<Value, ResponseError>) {
        self.send_message(match result {
            Ok(result) => Body::Result { id, result },
            Err(error) => Body::Error { id, error },
        });
    }

    pub fn send_notification<N: Notification>(&self, params: N::Params) {
        self.send_message(Body::<(), _>::Notification { method: N::METHOD.into(), params });
    }

    pub fn get_next_request_id(&self) -> i32 {
        self.last_request_id.get() + 1
    }

    pub fn send_request<R: Request>(&self, params: R::Params) {
        let id = self.get_next_request_id();
        self.last_request_id.set(id);
        self.send_message(Body::Request { id, method: R::METHOD.into(), params });
    }

    pub fn log_message(&self, kind: MessageType, message: String) {
        self.send_notification::<LogMessageNotification>(LogMessageParams { kind, message });
    }

    pub fn show_message(&self, kind: MessageType, message: &str) {
        let message = format!("{SERVER_NAME}: {message}");
        self.send_notification::<ShowMessageNotification>(ShowMessageParams { kind, message });
    }

    fn send_message(&self, body: Body<impl Serialize, impl Serialize>) {
        let json = serde_json::to_string(&Envelope { jsonrpc: "2.0", body }).expect("keys are strings");
        let (frame, mut output) = (format!("Content-Length: {}\r\n\r\n{json}", json.len()), self.output.borrow_mut());
        // A disconnected client also closes the input stream, which stops the server.
        _ = output.write_all(frame.as_bytes()).and_then(|()| output.flush());
    }
}

pub fn create_error(code: ErrorCode, message: impl Into<String>) -> ResponseError {
    ResponseError { code: code as i32, message: message.into(), data: None }
}

pub fn parse_params<T: DeserializeOwned>(json: Value) -> Result<T, ResponseError> {
    serde_json::from_value(json).map_err(|error| create_error(ErrorCode::InvalidParams, error.to_string()))
}

pub fn to_json_value(value: impl Serialize) -> Value {
    serde_json::to_value(value).expect("keys are strings")
}
