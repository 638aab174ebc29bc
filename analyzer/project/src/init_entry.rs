//! The entries of class initialization options.

use crate::spanned_string::{Span, SpannedString};
use clinit_text::Location;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

/// One name in an initialization option.
#[derive(Clone, Debug)]
pub struct InitEntry {
    /// A class or package; empty for the root.
    pub name: String,
    pub requested_kind: RequestedInitKind,
    pub origin: EntryOrigin,
    /// Where the name is written. In a jar, `compiled` names the entry.
    pub location: Option<Location>,
    pub(crate) written: Option<WrittenEntry>,
}

impl InitEntry {
    pub fn new(
        name: impl Into<String>,
        requested_kind: RequestedInitKind,
        origin: EntryOrigin,
        location: Option<Location>,
    ) -> Self {
        Self { name: name.into(), requested_kind, origin, location, written: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RequestedInitKind {
    BuildTime,
    RunTime,
    Rerun,
}

impl RequestedInitKind {
    /// The `native-image` option that requests this kind for `names`, or for every class if that is empty.
    pub fn format_option(self, names: &str) -> String {
        let option = match self {
            Self::BuildTime => "--initialize-at-build-time",
            Self::RunTime => "--initialize-at-run-time",
            Self::Rerun => "--rerun-class-initialization-at-runtime",
        };
        if names.is_empty() { option.to_owned() } else { format!("{option}={names}") }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum EntryOrigin {
    CommandLine,
    ProjectFile,
    /// The jar or class directory.
    Dependency(PathBuf),
    Framework(&'static str),
}

pub const INITIALIZATION_OPTIONS: [(&str, RequestedInitKind); 5] = [
    ("--initialize-at-build-time", RequestedInitKind::BuildTime),
    ("--initialize-at-run-time", RequestedInitKind::RunTime),
    ("--delay-class-initialization-to-runtime", RequestedInitKind::RunTime),
    ("--rerun-class-initialization-at-runtime", RequestedInitKind::Rerun),
    ("-H:ClassInitialization", RequestedInitKind::BuildTime),
];

pub fn is_initialization_option(argument: &str) -> bool {
    INITIALIZATION_OPTIONS.iter().any(|(name, _)| argument.starts_with(name))
}

/// An initialization option in a file that the user can edit.
#[derive(Debug)]
pub struct WrittenArgument {
    pub text: SpannedString,
    /// The range of each comma-separated item in `text`.
    pub item_ranges: Vec<Range<usize>>,
}

#[derive(Clone, Debug)]
pub struct WrittenEntry {
    pub argument: Arc<WrittenArgument>,
    pub item_index: usize,
    /// The word `build` of a build-time entry, if it applies to this entry alone.
    pub build_keyword: Option<Span>,
}
