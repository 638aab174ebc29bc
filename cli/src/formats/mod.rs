//! Findings as text, one file per format.

mod checkstyle;
mod concise;
mod context;
mod github;
mod gitlab;
mod human;
mod json;
mod sarif;
#[cfg(test)]
mod tests;

pub use context::{NoteDisplay, ReportContext};

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Concise,
    Json,
    Sarif,
    Github,
    Gitlab,
    Checkstyle,
}

impl Format {
    pub fn render(self, context: &ReportContext<'_>) -> String {
        match self {
            Self::Human => human::render(context),
            Self::Concise => concise::render(context),
            Self::Json => json::render(context),
            Self::Sarif => sarif::render(context),
            Self::Github => github::render(context),
            Self::Gitlab => gitlab::render(context),
            Self::Checkstyle => checkstyle::render(context),
        }
    }

    /// The number of notes that it prints in one line, or `None` if it prints every note in full.
    pub fn count_abbreviated_notes(self, context: &ReportContext<'_>) -> Option<usize> {
        match self {
            _ if context.note_display == NoteDisplay::Full => None,
            Self::Human | Self::Concise => Some(context.list_abbreviated_notes().len()),
            Self::Github => Some(0),
            Self::Json | Self::Sarif | Self::Gitlab | Self::Checkstyle => None,
        }
    }
}
