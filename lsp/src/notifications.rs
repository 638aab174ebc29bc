//! Records the client's notifications. The resulting work is deferred until no message is pending.

use crate::client::{SERVER_NAME, create_error, parse_params, to_json_value};
use crate::documents::Document;
use crate::server::{Phase, Server};
use crate::uri::{to_canonical_path, to_client_path};
use gen_lsp_types::{
    CancelParams, DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidChangeWatchedFilesRegistrationOptions,
    DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, FileSystemWatcher,
    GlobPattern, Id, LspNotificationMethod as Method, MessageType, Registration, RegistrationParams,
    RegistrationRequest, TextDocumentItem,
};
use lsp_server::{ErrorCode, Notification, RequestId};
use std::path::PathBuf;

impl Server {
    pub fn handle_notification(&mut self, Notification { method, params }: Notification) {
        let result = match Method::from(&*method) {
            _ if self.phase != Phase::Running => return,
            Method::Initialized => return self.handle_initialized(),
            Method::CancelRequest => parse_params(params).map(|params| self.cancel_request(params)),
            Method::TextDocumentDidSave => return self.pending_changes.get_or_insert_default().needs_rescan = true,
            Method::TextDocumentDidOpen => parse_params(params).map(|params| self.open_document(params)),
            Method::TextDocumentDidChange => parse_params(params).map(|params| self.change_document(params)),
            Method::TextDocumentDidClose => parse_params(params).map(|params| self.close_document(&params)),
            Method::WorkspaceDidChangeWatchedFiles => {
                parse_params(params).map(|params| self.record_file_events(&params))
            }
            Method::WorkspaceDidChangeWorkspaceFolders => parse_params(params).map(|params| self.update_roots(&params)),
            _ => return,
        };
        if let Err(error) = result {
            self.session.client.log_message(MessageType::Error, format!("{method} is ignored: {}", error.message));
        }
    }

    fn handle_initialized(&mut self) {
        self.pending_changes.get_or_insert_default();
        if self.session.client.capabilities.registers_file_watchers {
            // Renaming a directory reports only the directory's own path, which a narrower pattern would miss.
            let watchers = vec![FileSystemWatcher { glob_pattern: GlobPattern::Pattern("**/*".into()), kind: None }];
            let registrations = vec![Registration {
                id: SERVER_NAME.into(),
                method: Method::WorkspaceDidChangeWatchedFiles.into(),
                register_options: Some(to_json_value(DidChangeWatchedFilesRegistrationOptions { watchers })),
            }];
            self.session.client.send_request::<RegistrationRequest>(RegistrationParams { registrations });
        }
    }

    fn cancel_request(&mut self, params: CancelParams) {
        let id: RequestId = match params.id {
            Id::Int(number) => number.into(),
            Id::String(text) => text.into(),
        };
        for request in self.deferred_requests.extract_if(.., |request| request.id == id) {
            self.session.client.send_response(request.id, Err(create_error(ErrorCode::RequestCanceled, "cancelled")));
        }
    }

    fn open_document(&mut self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        let Some(path) = to_canonical_path(&uri) else { return };
        // Without a workspace folder, each Java file is analyzed in its project, as on the command line.
        let has_workspace_folder = self.session.roots.iter().any(|root| root.path.is_dir());
        if !has_workspace_folder && path.extension().is_some_and(|extension| extension == "java") {
            self.session.add_file_root(&uri, &path);
        }
        self.session.documents.insert(path.clone(), Document::new(uri, version, text));
        self.mark_edited(path);
    }

    fn change_document(&mut self, params: DidChangeTextDocumentParams) {
        let Some(path) = to_canonical_path(&params.text_document.text_document_identifier.uri) else { return };
        let Some(document) = self.session.documents.get_mut(&path) else { return };
        document.version = params.text_document.version;
        params.content_changes.into_iter().for_each(|change| document.apply_change(change));
        self.mark_edited(path);
    }

    fn close_document(&mut self, params: &DidCloseTextDocumentParams) {
        let Some(path) = to_canonical_path(&params.text_document.uri) else { return };
        self.session.documents.remove(&path);
        self.session.roots.retain_mut(|root| root.remove_file(&path));
        self.mark_edited(path);
    }

    fn mark_edited(&mut self, path: PathBuf) {
        self.diagnostics.mark_edited(path.clone());
        self.pending_changes.get_or_insert_default().edited_paths.push(path);
    }

    fn record_file_events(&mut self, params: &DidChangeWatchedFilesParams) {
        let paths = params.changes.iter().filter_map(|change| to_canonical_path(&change.uri));
        self.pending_changes.get_or_insert_default().modified_paths.extend(paths);
    }

    fn update_roots(&mut self, params: &DidChangeWorkspaceFoldersParams) {
        let removed: Vec<PathBuf> = params.event.removed.iter().filter_map(|it| to_client_path(&it.uri)).collect();
        self.session.roots.retain(|root| !removed.contains(&root.client_path));
        params.event.added.iter().for_each(|added| self.session.add_root(&added.uri));
        self.pending_changes.get_or_insert_default();
    }
}
