//! Dispatches requests, and defers those that depend on diagnostics which are not computed yet.

use crate::client::{Capabilities, SERVER_NAME, create_error, parse_params, to_json_value};
use crate::code_actions::{
    APPLY_EDIT_COMMAND, FIX_ALL_KIND, compute_code_actions, list_requested_diagnostics, request_edit, requests_fix_all,
};
use crate::dependencies::RESOLVE_COMMAND;
use crate::hover::compute_hover;
use crate::panics::catch_panic;
use crate::rule_pages::EXPLAIN_COMMAND;
use crate::server::{Phase, Server};
use crate::uri::to_canonical_path;
use gen_lsp_types::{
    CodeActionKind, CodeActionOptions, CodeActionParams, ExecuteCommandOptions, ExecuteCommandParams, InitializeResult,
    LspRequestMethod as Method, ServerCapabilities, ServerInfo, TextDocumentSyncKind, TextDocumentSyncOptions, Uri,
    WorkspaceFolder, WorkspaceFoldersServerCapabilities, WorkspaceOptions,
};
use lsp_server::{ErrorCode, Request};
use serde::Deserialize;
use serde_json::Value;

/// The fields of `InitializeParams` that the server uses. An error in another field must not prevent initialization.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PartialInitializeParams {
    #[serde(default)]
    capabilities: Value,
    #[serde(default)]
    initialization_options: Value,
    root_uri: Option<Uri>,
    workspace_folders: Option<Vec<WorkspaceFolder>>,
}

impl Server {
    pub fn handle_request(&mut self, request: Request) {
        let reject = |code, message: &str| Err(create_error(code, message));
        let result = match (self.phase, Method::from(&*request.method)) {
            (Phase::Uninitialized, Method::Initialize) => {
                parse_params(request.params).map(|params| to_json_value(self.initialize(params)))
            }
            (Phase::Uninitialized, _) => reject(ErrorCode::ServerNotInitialized, "`initialize` must come first"),
            (Phase::ShutDown, _) => reject(ErrorCode::InvalidRequest, "the server has shut down"),
            (Phase::Running, Method::Initialize) => {
                reject(ErrorCode::InvalidRequest, "the server is already initialized")
            }
            (Phase::Running, Method::Shutdown) => {
                for deferred in self.deferred_requests.drain(..) {
                    self.session
                        .client
                        .send_response(deferred.id, reject(ErrorCode::RequestCanceled, "the server is shutting down"));
                }
                (self.phase, self.pending_changes, self.diagnostics) = (Phase::ShutDown, None, Default::default());
                // Freeing a large workspace would only delay the exit.
                std::mem::forget(std::mem::take(&mut self.session.roots));
                Ok(Value::Null)
            }
            (Phase::Running, _) => {
                self.apply_pending_changes();
                return match self.can_answer(&request) {
                    true => self.answer_request(request),
                    false => self.deferred_requests.push(request),
                };
            }
        };
        self.session.client.send_response(request.id, result);
    }

    fn initialize(&mut self, params: PartialInitializeParams) -> InitializeResult {
        self.phase = Phase::Running;
        self.session.client.capabilities = Capabilities::parse(&params.capabilities);
        self.session.shows_notes = params.initialization_options["showNotes"] != false;
        let folders = params.workspace_folders.filter(|folders| !folders.is_empty());
        let uris = folders.map(|folders| folders.into_iter().map(|folder| folder.uri).collect());
        uris.unwrap_or_else(|| Vec::from_iter(params.root_uri)).iter().for_each(|uri| self.session.add_root(uri));
        let server_info = ServerInfo { name: SERVER_NAME.into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        InitializeResult { capabilities: build_server_capabilities(), server_info: Some(server_info) }
    }

    /// Whether `request` is read-only and independent of the pending lint.
    pub fn can_answer(&self, request: &Request) -> bool {
        let needs_fixes = |params: CodeActionParams| {
            to_canonical_path(&params.text_document.uri).is_some_and(|path| !self.diagnostics.is_current(&path))
                || requests_fix_all(&params)
                || !list_requested_diagnostics(&self.diagnostics, &params).is_empty()
        };
        match Method::from(&*request.method) {
            Method::Initialize | Method::Shutdown => false,
            _ if is_resolution_request(request) => false,
            Method::TextDocumentCodeAction => !CodeActionParams::deserialize(&request.params).is_ok_and(needs_fixes),
            _ => true,
        }
    }

    pub fn answer_request(&self, Request { id, method, params }: Request) {
        let session = &self.session;
        let result = catch_panic(|| match Method::from(&*method) {
            Method::TextDocumentHover => Ok(to_json_value(compute_hover(session, &parse_params(params)?))),
            Method::TextDocumentCodeAction => parse_params(params).map(|_: CodeActionParams| Value::Array(Vec::new())),
            Method::WorkspaceExecuteCommand => {
                let params: ExecuteCommandParams = parse_params(params)?;
                match params.command.as_str() {
                    APPLY_EDIT_COMMAND => request_edit(&session.client, params)?,
                    _ => self.rule_pages.show_page(&session.client, &params)?,
                }
                Ok(Value::Null)
            }
            _ => Err(create_error(ErrorCode::MethodNotFound, format!("unknown method `{method}`"))),
        });
        let result = result.unwrap_or_else(|message| Err(create_error(ErrorCode::InternalError, message)));
        session.client.send_response(id, result);
    }

    /// Answers a deferred code action `request`, or defers it again if `is_cancelled` cuts the verification short.
    pub fn answer_deferred_request(&mut self, request: Request, is_cancelled: &dyn Fn() -> bool) {
        let params = CodeActionParams::deserialize(&request.params).expect("`can_answer` has parsed them");
        let result = catch_panic(|| compute_code_actions(&mut self.session, &self.diagnostics, &params, is_cancelled));
        match result.flatten() {
            Ok(_) if is_cancelled() => self.deferred_requests.push(request),
            Ok(actions) => self.session.client.send_response(request.id, Ok(actions)),
            Err(message) => {
                // A workspace may still hold the edits of the failed verification.
                self.session.roots.iter_mut().for_each(|root| root.workspace = None);
                self.pending_changes.get_or_insert_default();
                self.session.client.send_response(request.id, Err(create_error(ErrorCode::InternalError, message)));
            }
        }
    }
}

pub fn is_resolution_request(request: &Request) -> bool {
    Method::from(&*request.method) == Method::WorkspaceExecuteCommand && request.params["command"] == RESOLVE_COMMAND
}

fn build_server_capabilities() -> ServerCapabilities {
    let synchronization = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::Incremental),
        save: Some(true.into()),
        ..Default::default()
    };
    let code_actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QuickFix, FIX_ALL_KIND.into()]),
        ..Default::default()
    };
    let commands = ExecuteCommandOptions {
        commands: [EXPLAIN_COMMAND, APPLY_EDIT_COMMAND, RESOLVE_COMMAND].map(String::from).into(),
        ..Default::default()
    };
    let folders = WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(true.into()) };
    ServerCapabilities {
        text_document_sync: Some(synchronization.into()),
        hover_provider: Some(true.into()),
        code_action_provider: Some(code_actions.into()),
        execute_command_provider: Some(commands),
        workspace: Some(WorkspaceOptions { workspace_folders: Some(folders), ..Default::default() }),
        ..Default::default()
    }
}
