//! The input of every format.

use crate::paths::PathFormatter;
use clinit_database::SkippedInput;
use clinit_rules::{Finding, Group, Severity};
use clinit_text::{Location, Position, Problem};
use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

const MAX_LISTED_NOTE_COUNT: usize = 10;

/// How a format for people presents notes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NoteDisplay {
    Hidden,
    /// A few of them, one line each.
    Listed,
    /// All of them, like any other finding.
    Full,
}

pub struct ReportContext<'a> {
    pub findings: &'a [Finding],
    pub problems: &'a [Problem],
    pub skipped: &'a [SkippedInput],
    /// Which fixes the findings lack, and why.
    pub fix_notices: &'a [String],
    pub paths: &'a PathFormatter,
    /// The decoded text of a file.
    pub text: &'a dyn Fn(&Path) -> Option<Cow<'a, str>>,
    pub note_display: NoteDisplay,
    /// The maximum line width of wrapped text.
    pub width: usize,
}

impl ReportContext<'_> {
    /// The findings to print in full: notes only on request.
    pub fn list_visible_findings(&self) -> impl Iterator<Item = &Finding> {
        let shows_notes = self.note_display == NoteDisplay::Full;
        self.findings.iter().filter(move |finding| shows_notes || finding.severity > Severity::Note)
    }

    /// The notes that get one line each. Those of the JVM rules come first, since they concern every project.
    pub fn list_abbreviated_notes(&self) -> Vec<&Finding> {
        let is_listed = self.note_display == NoteDisplay::Listed;
        let mut notes: Vec<_> = self.findings.iter().filter(|it| is_listed && it.severity == Severity::Note).collect();
        notes.sort_by_key(|note| note.rule.group != Group::Jvm);
        notes.truncate(MAX_LISTED_NOTE_COUNT);
        notes
    }

    /// `message`, with the location in compiled code that a code host's path and line cannot express.
    pub fn append_compiled_location(&self, message: &str, location: &Location) -> String {
        match location.class_file {
            Some(_) => format!("{message} (in {})", self.paths.format_location_in_repository(location)),
            None => message.to_owned(),
        }
    }
}

/// The span that a code host annotates. A jar or class file has no lines, so its span is the start of the file.
pub fn get_annotation_span(location: &Location) -> Range<Position> {
    let file_start = Position { line: 1, column: 1 };
    if location.class_file.is_some() {
        file_start..file_start
    } else {
        location.start.max(file_start)..location.end.max(file_start)
    }
}
