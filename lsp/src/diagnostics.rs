//! Converts findings to diagnostics, and publishes those of each file whose diagnostics changed.

use crate::client::SERVER_NAME;
use crate::positions::{LineIndex, convert_range};
use crate::problems::list_problems;
use crate::session::Session;
use crate::workspace_root::WorkspaceRoot;
use clinit_rules::{Finding, Severity, Step};
use clinit_text::{Location, Problem};
use gen_lsp_types::{
    Code, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Message, Position,
    PublishDiagnosticsNotification, PublishDiagnosticsParams, Range, Uri,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

type DiagnosticsByFile = BTreeMap<PathBuf, (Uri, Vec<PublishedDiagnostic>)>;
type ClientLocations<'f> = FxHashMap<&'f Location, gen_lsp_types::Location>;

#[derive(Clone)]
pub struct PublishedDiagnostic {
    pub diagnostic: Diagnostic,
    /// An index into the findings of the file's root. `None` for a problem.
    pub finding_index: Option<usize>,
}

impl PartialEq for PublishedDiagnostic {
    fn eq(&self, other: &Self) -> bool {
        self.diagnostic == other.diagnostic
    }
}

#[derive(Default)]
pub struct PublishedDiagnostics {
    files: DiagnosticsByFile,
    /// These are republished even if unchanged, because the editor shifts ranges on edits and may do so wrongly.
    edited_paths: Vec<PathBuf>,
}

impl PublishedDiagnostics {
    pub fn mark_edited(&mut self, path: PathBuf) {
        self.edited_paths.retain(|other| *other != path);
        self.edited_paths.push(path);
    }

    pub fn is_current(&self, path: &Path) -> bool {
        self.edited_paths.iter().all(|edited| edited != path)
    }

    pub fn get(&self, path: &Path) -> &[PublishedDiagnostic] {
        self.files.get(path).map_or(&[], |(_, diagnostics)| diagnostics)
    }

    /// Publishes the most recently edited document last, so its version tells the client that the update is complete.
    pub fn publish(&mut self, session: &Session) {
        let (files, documents) = (compute_diagnostics(session), &session.documents);
        let Self { files: old_files, edited_paths } = std::mem::take(self);
        let publish_file = |path: &Path, uri: &Uri, diagnostics: &[PublishedDiagnostic]| {
            let version = documents.get(path).filter(|open| open.uri == *uri).map(|open| open.version);
            let diagnostics = diagnostics.iter().map(|published| published.diagnostic.clone()).collect();
            let params = PublishDiagnosticsParams { uri: uri.clone(), version, diagnostics };
            session.client.send_notification::<PublishDiagnosticsNotification>(params);
        };
        let is_edited = |path: &Path| edited_paths.iter().any(|it| it == path) && documents.contains_key(path);
        for (path, (uri, _)) in &old_files {
            let new_uri = files.get(path).map(|new| &new.0).or_else(|| is_edited(path).then(|| &documents[path].uri));
            if new_uri != Some(uri) {
                publish_file(path, uri, &[]);
            }
        }
        for (path, new) in files.iter().filter(|(path, new)| !is_edited(path) && old_files.get(*path) != Some(new)) {
            publish_file(path, &new.0, &new.1);
        }
        for path in edited_paths.iter().filter(|path| is_edited(path)) {
            publish_file(path, &documents[path].uri, files.get(path).map_or(&[], |new| &new.1));
        }
        self.files = files;
    }
}

fn compute_diagnostics(session: &Session) -> DiagnosticsByFile {
    let mut files: BTreeMap<PathBuf, Vec<PublishedDiagnostic>> = BTreeMap::new();
    for root in &session.roots {
        let is_in_root = |path: &Path| session.find_root(path).is_none_or(|owner| owner.path == root.path);
        let is_shown = |Finding { location, severity, .. }: &Finding| {
            let document = session.documents.get(&location.path);
            let is_deleted = document.zip(location.byte_range.clone()).is_some_and(|(it, range)| it.is_deleted(range));
            let is_hidden_note = *severity == Severity::Note && !(session.shows_notes && document.is_some());
            is_in_root(&location.path) && !is_deleted && !is_hidden_note
        };
        let findings = root.findings.iter().enumerate().filter(|(_, finding)| is_shown(finding));
        let locations = convert_locations(session, root, findings.clone().map(|(_, finding)| finding));
        let findings =
            findings.map(|(index, it)| (it.location.path.clone(), convert_finding(it, &locations), Some(index)));
        let problems = list_problems(root, &session.documents).into_iter();
        let problems = problems.map(|(it, severity)| (it.path.clone(), convert_problem(&it, severity), None));
        for (path, diagnostic, finding_index) in findings.chain(problems) {
            let diagnostic = PublishedDiagnostic { diagnostic, finding_index };
            let in_file = files.entry(path).or_default();
            // Several roots can share a build file or settings file.
            if session.roots.len() == 1 || !in_file.contains(&diagnostic) {
                in_file.push(diagnostic);
            }
        }
    }
    files.into_iter().filter_map(|(path, list)| Some((path.clone(), (session.get_uri(&path)?, list)))).collect()
}

/// Maps each location of `findings` to its range in the client's current text.
fn convert_locations<'f>(
    session: &Session,
    root: &WorkspaceRoot,
    findings: impl Iterator<Item = &'f Finding>,
) -> ClientLocations<'f> {
    let mut by_file: FxHashMap<&OsStr, Vec<&Location>> = FxHashMap::default();
    for finding in findings {
        for location in list_steps(finding).map(|step| &step.location).chain([&finding.location]) {
            by_file.entry(location.path.as_os_str()).or_default().push(location);
        }
    }
    let resolve_file = |(path, locations): (&'f OsStr, Vec<&'f Location>)| {
        let path = Path::new(path);
        Some((path, session.get_uri(path)?, session.documents.get(path), locations))
    };
    let files: Vec<_> = by_file.into_iter().filter_map(resolve_file).collect();
    let converted = files.par_iter().flat_map_iter(|(path, uri, document, locations)| {
        let read_text = || root.workspace.as_ref().filter(|_| locations[0].byte_range.is_some())?.read_text(path);
        let open = document.map(|document| (document, LineIndex::new(&document.text)));
        let closed_text = if open.is_some() { None } else { read_text() };
        let convert_location = |location: &'f Location| {
            let range = match &open {
                Some((document, line_index)) => {
                    line_index.to_range(document.to_current_range(location.byte_range.clone().unwrap_or_default()))
                }
                None => closed_text.as_ref().and_then(|text| convert_range(text, location)).unwrap_or_default(),
            };
            (location, gen_lsp_types::Location { uri: uri.clone(), range })
        };
        locations.iter().copied().map(convert_location).collect::<Vec<_>>()
    });
    converted.collect()
}

fn list_steps(finding: &Finding) -> impl Iterator<Item = &Step> {
    finding.trace.iter().chain(&finding.related)
}

fn convert_finding(finding: &Finding, locations: &ClientLocations) -> Diagnostic {
    let convert_step = |step: &Step| {
        let message = format!("{}{}", step.format_with_thread(), format_compiled_location(&step.location));
        Some(DiagnosticRelatedInformation { location: locations.get(&step.location)?.clone(), message })
    };
    let message = format!("{}{}\n{}", finding.message, format_compiled_location(&finding.location), finding.help);
    let range = locations.get(&finding.location).map(|location| location.range).unwrap_or_default();
    Diagnostic {
        code: Some(Code::String(finding.rule.name.to_owned())),
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Note => DiagnosticSeverity::Hint,
        }),
        related_information: Some(list_steps(finding).filter_map(convert_step).collect()),
        ..create_error_diagnostic(range, message.trim_end())
    }
}

/// A range cannot point into a jar or class file, so the message names the entry and line.
fn format_compiled_location(location: &Location) -> String {
    let file =
        location.class_file.as_ref().and_then(|origin| origin.jar_entry.as_ref().or(origin.source_file.as_ref()));
    file.map(|file| format!(" ({file}:{})", location.start.line)).unwrap_or_default()
}

fn convert_problem(problem: &Problem, severity: DiagnosticSeverity) -> Diagnostic {
    let line = problem.line.unwrap_or(1).saturating_sub(1);
    let (start, end) = (Position { line, character: 0 }, Position { line: line + 1, character: 0 });
    Diagnostic { severity: Some(severity), ..create_error_diagnostic(Range { start, end }, &problem.message) }
}

fn create_error_diagnostic(range: Range, message: &str) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(DiagnosticSeverity::Error),
        source: Some(SERVER_NAME.to_owned()),
        message: Message::String(message.to_owned()),
        ..Default::default()
    }
}
