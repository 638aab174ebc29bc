//! `clinit-lint classes [PATH...]`

use super::result::CommandResult;
use crate::json_text::to_json;
use crate::load::ProjectArguments;
use crate::paths::PathFormatter;
use crate::terminal::{BOLD, sanitize_line};
use clap::{Args, ValueEnum};
use clinit_native_image::{Coverage, InitKind};
use clinit_rules::advice::{self, ClassRow};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;
use textwrap::core::display_width;

/// A wider cell shifts the rest of its own row, and does not widen the column.
const MAX_COLUMN_WIDTH: usize = 120;

#[derive(Args)]
pub struct Arguments {
    /// The format of the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write the list to FILE
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Select one of the project's images
    #[arg(long, value_name = "NAME")]
    image: Option<String>,
    #[command(flatten)]
    project: ProjectArguments,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Table,
    Csv,
    Json,
}

/// A row as it is printed.
#[derive(Serialize)]
pub struct FormattedRow<'a> {
    pub name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<&'a str>,
    pub policy: &'static str,
    pub reason: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(rename = "set_at")]
    pub entry_location: Option<String>,
    pub safety: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub safety_reason: Option<&'a str>,
}

impl<'a> FormattedRow<'a> {
    pub fn from_row(row: &'a ClassRow, paths: &PathFormatter) -> Self {
        Self {
            name: row.class,
            image: row.image,
            policy: match row.init_kind {
                InitKind::BuildTime => "build-time",
                InitKind::RunTime => "run-time",
                InitKind::Rerun => "rerun",
                InitKind::Unknown => "unknown",
            },
            reason: &row.reason,
            entry_location: row.entry_location.as_ref().map(|location| paths.format_line(location)),
            safety: advice::format_verdict(row.verdict),
            safety_reason: row.safety_reason.as_deref(),
        }
    }

    pub fn format_reason_with_location(&self) -> String {
        self.entry_location
            .as_ref()
            .map_or_else(|| self.reason.to_owned(), |location| format!("{} ({location})", self.reason))
    }
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let loaded = arguments.project.load()?;
    let image = arguments.image.as_deref();
    loaded.check_image(image)?;
    let analysis = loaded.workspace.analyze(Coverage::AllClasses);
    let mut rows = advice::list_classes(&analysis);
    rows.retain(|row| image.is_none() || row.image == image);
    let formatted_rows: Vec<FormattedRow> = rows.iter().map(|row| FormattedRow::from_row(row, &loaded.paths)).collect();
    let text = match arguments.format {
        Format::Table => render_table(&formatted_rows),
        Format::Csv => render_csv(&formatted_rows).expect("text can be written to memory"),
        Format::Json => to_json(&BTreeMap::from([("classes", &formatted_rows)])),
    };
    loaded.finish();
    loaded.write_output(&text, arguments.output.as_deref()).map(|()| ExitCode::SUCCESS)
}

fn render_table(formatted_rows: &[FormattedRow]) -> String {
    let has_images = formatted_rows.iter().any(|line| line.image != formatted_rows[0].image);
    let format_cells = |line: &FormattedRow| {
        let safety = line
            .safety_reason
            .map_or_else(|| line.safety.into(), |safety_reason| format!("{}: {safety_reason}", line.safety));
        [line.image.unwrap_or("-"), line.name, line.policy, &line.format_reason_with_location(), &safety]
            .map(|cell| sanitize_line(cell).into_owned())
    };
    let header = ["IMAGE", "CLASS", "INITIALIZED", "BECAUSE", "AT BUILD TIME"].map(str::to_owned);
    let rows: Vec<[String; 5]> = [header].into_iter().chain(formatted_rows.iter().map(format_cells)).collect();
    let widths = [0, 1, 2, 3].map(|column| {
        rows.iter().map(|row| display_width(&row[column])).filter(|&width| width <= MAX_COLUMN_WIDTH).max().unwrap_or(0)
    });
    let format_row = |(index, row): (usize, &[String; 5])| {
        let padded = row.iter().zip(widths).skip(usize::from(!has_images));
        let padded =
            padded.map(|(cell, width)| cell.clone() + &" ".repeat(width.saturating_sub(display_width(cell)) + 2));
        let line = padded.collect::<String>() + &row[4];
        if index == 0 { format!("{BOLD}{line}{BOLD:#}\n") } else { line + "\n" }
    };
    rows.iter().enumerate().map(format_row).collect()
}

/// The first three columns are those of `-H:+PrintClassInitialization`.
fn render_csv(formatted_rows: &[FormattedRow]) -> Result<String, Box<dyn std::error::Error>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let graalvm = ["Class Name", "Initialization Kind", "Reason for Initialization"];
    writer.write_record(graalvm.iter().chain(&["Set At", "Safety at Build Time", "Reason for Safety", "Image"]))?;
    for line in formatted_rows {
        let kind = line.policy.to_uppercase().replace('-', "_");
        let [entry_location, safety_reason, image] =
            [line.entry_location.as_deref(), line.safety_reason, line.image].map(Option::unwrap_or_default);
        writer.write_record(
            [line.name, &kind, line.reason, entry_location, line.safety, safety_reason, image].map(escape_formula),
        )?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// A spreadsheet evaluates a cell that starts with a formula character.
fn escape_formula(cell: &str) -> String {
    let prefix = if cell.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{prefix}{}", sanitize_line(cell))
}
