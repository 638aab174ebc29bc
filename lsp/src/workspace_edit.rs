//! Converts edits of the analyzed text to edits of the client's documents.

use crate::documents::Document;
use crate::positions::LineIndex;
use crate::session::Session;
use clinit_database::Workspace;
use clinit_text::{FileEdit, group_edits};
use gen_lsp_types::{
    CreateFile, CreateFileOptions, DocumentChange, OptionalVersionedTextDocumentIdentifier, TextDocumentEdit,
    TextDocumentIdentifier, TextEdit, WorkspaceEdit,
};
use std::collections::HashMap;

/// `None` if a file has unanalyzed edits, or must be created and the client cannot create files.
pub fn build_workspace_edit(session: &Session, workspace: &Workspace, edits: &[FileEdit]) -> Option<WorkspaceEdit> {
    let capabilities = &session.client.capabilities;
    let (mut versioned, mut unversioned) = (Vec::<DocumentChange>::new(), HashMap::new());
    for (path, file_edits) in group_edits(edits) {
        let (uri, document) = (session.get_uri(path)?, session.documents.get(path));
        if document.is_some_and(Document::has_unanalyzed_edits) {
            return None;
        }
        let text = document.map(|open| open.text.as_str().into()).or_else(|| workspace.read_text(path));
        if text.is_none() {
            let options = Some(CreateFileOptions { overwrite: None, ignore_if_exists: Some(true) });
            let creation = CreateFile { uri: uri.clone(), options, annotation_id: None };
            versioned.push(capabilities.creates_files.then_some(creation)?.into());
        }
        let line_index = LineIndex::new(text.as_deref().unwrap_or_default());
        let to_text_edit = |FileEdit { byte_range, replacement, .. }: &FileEdit| TextEdit {
            range: line_index
                .to_range(document.map_or(byte_range.clone(), |it| it.to_current_range(byte_range.clone()))),
            new_text: replacement.clone(),
        };
        let edits: Vec<TextEdit> = file_edits.iter().map(to_text_edit).collect();
        let text_document = OptionalVersionedTextDocumentIdentifier {
            version: document.map(|open| open.version),
            text_document_identifier: TextDocumentIdentifier { uri: uri.clone() },
        };
        versioned
            .push(TextDocumentEdit { text_document, edits: edits.iter().cloned().map(Into::into).collect() }.into());
        unversioned.insert(uri, edits);
    }
    Some(match capabilities.applies_versioned_edits || versioned.len() > unversioned.len() {
        true => WorkspaceEdit { document_changes: Some(versioned), ..Default::default() },
        false => WorkspaceEdit { changes: Some(unversioned), ..Default::default() },
    })
}
