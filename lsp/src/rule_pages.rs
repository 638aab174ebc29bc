//! The command that shows a rule's documentation.

use crate::client::{Client, create_error};
use clinit_rules::{Rule, find_rule};
use gen_lsp_types::{ExecuteCommandParams, MessageType, ShowDocumentParams, ShowDocumentRequest, Uri};
use lsp_server::{ErrorCode, ResponseError};
use serde_json::Value;
use std::cell::OnceCell;
use std::io;
use tempfile::TempDir;

pub const EXPLAIN_COMMAND: &str = "clinit-lint.explain";

/// The temporary directory of the pages that the client was asked to show.
#[derive(Default)]
pub struct RulePages(OnceCell<TempDir>);

impl RulePages {
    pub fn show_page(&self, client: &Client, params: &ExecuteCommandParams) -> Result<(), ResponseError> {
        let name = params.arguments.iter().flatten().next().and_then(Value::as_str);
        let rule = name.filter(|_| params.command == EXPLAIN_COMMAND).and_then(find_rule).ok_or_else(|| {
            create_error(ErrorCode::InvalidParams, format!("expected {EXPLAIN_COMMAND} and a rule name"))
        })?;
        if !client.capabilities.shows_documents {
            client.show_message(MessageType::Info, &rule.render_page());
            return Ok(());
        }
        let uri = self
            .write_page(rule)
            .map_err(|error| create_error(ErrorCode::RequestFailed, format!("cannot write the rule page: {error}")))?;
        let params = ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: None };
        client.send_request::<ShowDocumentRequest>(params);
        Ok(())
    }

    fn write_page(&self, rule: &Rule) -> io::Result<Uri> {
        if self.0.get().is_none() {
            _ = self.0.set(TempDir::with_prefix("clinit-lint-")?);
        }
        let file = self.0.get().expect("initialized above").path().join(format!("{}.md", rule.name));
        clinit_project::write_atomically(&file, rule.render_page().as_bytes())?;
        Uri::from_file_path(file).map_err(|()| io::Error::other("the temporary directory has no absolute path"))
    }
}
