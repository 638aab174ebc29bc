//! Quick fixes and the fix-all action. Fixes are verified on the first request for them, never during a lint.

use crate::client::{Client, create_error, parse_params, to_json_value};
use crate::diagnostics::{PublishedDiagnostic, PublishedDiagnostics};
use crate::rule_pages::EXPLAIN_COMMAND;
use crate::session::Session;
use crate::uri::to_canonical_path;
use crate::workspace_edit::build_workspace_edit;
use clinit_rules::fix::{FileChange, Fix};
use clinit_rules::{Finding, Group, Rule};
use clinit_source::suppressions::create_suppression_edit;
use clinit_text::FileEdit;
use gen_lsp_types::{
    ApplyWorkspaceEditParams, ApplyWorkspaceEditRequest, CodeAction, CodeActionKind, CodeActionParams, Command,
    ExecuteCommandParams, WorkspaceEdit,
};
use lsp_server::{ErrorCode, ResponseError};
use serde_json::Value;
use std::path::Path;

/// Carries the edit of an action to a client that accepts only commands.
pub const APPLY_EDIT_COMMAND: &str = "clinit-lint.applyEdit";
pub const FIX_ALL_KIND: &str = "source.fixAll.clinit-lint";

/// The diagnostics that `params` asks quick fixes for.
pub fn list_requested_diagnostics<'d>(
    diagnostics: &'d PublishedDiagnostics,
    params: &CodeActionParams,
) -> Vec<&'d PublishedDiagnostic> {
    let is_requested = params.context.only.is_none() || requests_kind(params, "quickfix");
    let path = to_canonical_path(&params.text_document.uri).filter(|_| is_requested);
    let is_in_range = |it: &&PublishedDiagnostic| {
        it.diagnostic.range.start <= params.range.end && params.range.start <= it.diagnostic.range.end
    };
    path.map_or(&[][..], |path| diagnostics.get(&path)).iter().filter(is_in_range).collect()
}

/// Editors request the actions at the cursor all the time, so fix-all is computed only if it is named.
pub fn requests_fix_all(params: &CodeActionParams) -> bool {
    requests_kind(params, FIX_ALL_KIND)
}

fn requests_kind(params: &CodeActionParams, kind: &str) -> bool {
    let is_prefix = |requested: &CodeActionKind| format!("{kind}.").starts_with(&format!("{}.", requested.as_str()));
    params.context.only.iter().flatten().any(is_prefix)
}

/// The response to `textDocument/codeAction`. It is incomplete if `is_cancelled` has returned `true`.
pub fn compute_code_actions(
    session: &mut Session,
    diagnostics: &PublishedDiagnostics,
    params: &CodeActionParams,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<Value, String> {
    let path = to_canonical_path(&params.text_document.uri).unwrap_or_default();
    let requested = list_requested_diagnostics(diagnostics, params);
    let Some(root_index) = session.find_root_index(&path) else { return Ok(Value::Array(Vec::new())) };
    let root = &mut session.roots[root_index];
    root.verify_fixes(requested.iter().filter_map(|it| it.finding_index), is_cancelled)?;
    let fix_all_changes = if requests_fix_all(params) { root.fix_file(&path, is_cancelled)? } else { Vec::new() };

    let mut actions: Vec<CodeAction> = Vec::new();
    for PublishedDiagnostic { diagnostic, finding_index } in requested {
        let Some(finding) = finding_index.map(|index| &session.roots[root_index].findings[index]) else { continue };
        let fixes =
            finding.fixes.iter().enumerate().filter_map(|(rank, fix)| build_fix(session, &path, fix, rank == 0));
        for action in fixes.chain(build_suppression(session, finding)).chain([build_explanation(finding.rule)]) {
            if !actions.iter().any(|other| other.title == action.title && other.edit == action.edit) {
                let (kind, diagnostics) = (Some(CodeActionKind::QuickFix), Some(vec![diagnostic.clone()]));
                actions.push(CodeAction { kind, diagnostics, ..action });
            }
        }
    }
    actions.extend(build_fix_all(session, &path, &fix_all_changes));
    Ok(match session.client.capabilities.accepts_code_action_literals {
        true => to_json_value(actions),
        false => to_json_value(Vec::from_iter(actions.into_iter().filter_map(|it| to_command(&session.client, it)))),
    })
}

/// Handles [`APPLY_EDIT_COMMAND`].
pub fn request_edit(client: &Client, params: ExecuteCommandParams) -> Result<(), ResponseError> {
    let argument = params.arguments.into_iter().flatten().next();
    let argument = argument.ok_or_else(|| create_error(ErrorCode::InvalidParams, "expected a workspace edit"))?;
    let edit: WorkspaceEdit = parse_params(argument)?;
    client.send_request::<ApplyWorkspaceEditRequest>(ApplyWorkspaceEditParams { label: None, edit, metadata: None });
    Ok(())
}

fn build_edit_action(session: &Session, path: &Path, title: String, edits: &[FileEdit]) -> Option<CodeAction> {
    let workspace = session.find_root(path)?.workspace.as_ref().filter(|_| !edits.is_empty())?;
    Some(CodeAction { title, edit: Some(build_workspace_edit(session, workspace, edits)?), ..Default::default() })
}

fn build_fix(session: &Session, path: &Path, fix: &Fix, is_first: bool) -> Option<CodeAction> {
    let action = build_edit_action(session, path, fix.format_description().replace('`', ""), &fix.edits)?;
    Some(CodeAction { is_preferred: Some(is_first && fix.is_safe()), ..action })
}

fn build_fix_all(session: &Session, path: &Path, changes: &[FileChange]) -> Option<CodeAction> {
    let edits: Vec<FileEdit> = changes.iter().flat_map(FileChange::compute_edits).collect();
    let action = build_edit_action(session, path, "Apply all safe clinit-lint fixes".into(), &edits)?;
    Some(CodeAction { kind: Some(FIX_ALL_KIND.into()), ..action })
}

fn build_suppression(session: &Session, finding: &Finding) -> Option<CodeAction> {
    let (path, rule) = (&finding.location.path, finding.rule);
    let workspace = session.find_root(path)?.workspace.as_ref().filter(|_| rule.group != Group::Meta)?;
    let text = &workspace.program().loader().source_file(workspace.find_source_unit(path)?)?.text;
    let (byte_range, replacement) =
        create_suppression_edit(text, finding.location.byte_range.as_ref()?.start, rule.name);
    let edit = FileEdit { path: path.clone(), byte_range, replacement };
    build_edit_action(session, path, format!("Suppress {} here", rule.name), &[edit])
}

fn build_explanation(rule: &Rule) -> CodeAction {
    let (title, arguments) = (format!("Explain {}", rule.name), Some(vec![rule.name.into()]));
    let command = Command { title: title.clone(), tooltip: None, command: EXPLAIN_COMMAND.into(), arguments };
    CodeAction { title, command: Some(command), ..Default::default() }
}

/// `None` for an edit if `client` cannot apply one on request.
fn to_command(client: &Client, action: CodeAction) -> Option<Command> {
    let Some(edit) = action.edit else { return action.command };
    let arguments = Some(vec![to_json_value(edit)]);
    let command = Command { title: action.title, tooltip: None, command: APPLY_EDIT_COMMAND.into(), arguments };
    client.capabilities.applies_requested_edits.then_some(command)
}
