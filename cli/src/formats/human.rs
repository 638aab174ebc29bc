//! Renders each finding as numbered source snippets in execution order, followed by the help.

use super::concise;
use super::context::ReportContext;
use crate::terminal::{sanitize_line, sanitize_lines};
use clinit_rules::{Finding, Severity};
use clinit_text::Location;
use codespan_reporting::diagnostic::{self, Diagnostic, Label, LabelStyle};
use codespan_reporting::files::{Error, Files, SimpleFile};
use codespan_reporting::term::{self, Config, termcolor::Buffer};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::path::Path;
use textwrap::{Options, WordSplitter};

/// A longer line is cited by location only, or generated code would fill the screen.
const MAX_LINE_BYTES: usize = 400;
/// A label that starts far to the right still gets this many columns before its first break.
const MIN_FIRST_LINE_WIDTH: usize = 40;

type Source = SimpleFile<String, String>;
type Sources<'a> = FxHashMap<&'a Path, Option<Source>>;

struct SourceRange<'a> {
    source: &'a Source,
    bytes: Range<usize>,
    /// Where the underline ends on the screen.
    end_column: usize,
}

/// One labelled location of a finding.
struct Annotation<'a> {
    location: &'a Location,
    text: String,
    thread: Option<u8>,
}

/// codespan groups labels by file and sorts them by line. To keep the trace's order, each run of steps with ascending
/// lines in one file is passed as a separate file.
struct Snippets<'a>(Vec<&'a Source>);

pub fn render(context: &ReportContext<'_>) -> String {
    let mut sources = Sources::default();
    let (config, mut output) = (Config::default(), Buffer::ansi());
    for finding in context.list_visible_findings() {
        let annotations = list_annotations(finding);
        for Annotation { location, .. } in
            annotations.iter().filter(|annotation| annotation.location.class_file.is_none())
        {
            sources.entry(&location.path).or_insert_with(|| load_source(&location.path, context));
        }
        let (snippets, diagnostic) = build_diagnostic(finding, &annotations, &sources, context);
        term::emit_to_write_style(&mut output, &config, &snippets, &diagnostic).expect("labels lie within their lines");
    }
    let mut text = String::from_utf8_lossy(output.as_slice()).into_owned();
    text.extend(context.list_abbreviated_notes().into_iter().map(|note| concise::render_line(context, note)));
    text
}

fn load_source(path: &Path, context: &ReportContext<'_>) -> Option<Source> {
    let text = (context.text)(path)?;
    let mut sanitized = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let (content, line_end) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
        sanitized.extend([&*sanitize_line(content), line_end]);
    }
    Some(SimpleFile::new(sanitize_line(&context.paths.format_relative(path)).into_owned(), sanitized))
}

fn list_annotations(finding: &Finding) -> Vec<Annotation<'_>> {
    let format_number = |index: usize| if finding.trace.len() > 1 { format!("{}. ", index + 1) } else { String::new() };
    let trace = finding.trace.iter().enumerate().map(|(index, step)| (step, format_number(index)));
    let steps = trace.chain(finding.related.iter().map(|step| (step, String::new())));
    let mut annotations: Vec<Annotation<'_>> = steps
        .map(|(step, number)| Annotation {
            location: &step.location,
            text: number + &sanitize_line(&step.format_with_thread()),
            thread: step.thread,
        })
        .collect();
    if annotations.iter().all(|annotation| *annotation.location != finding.location) {
        let thread = annotations.first().and_then(|first| first.thread);
        annotations.insert(0, Annotation { location: &finding.location, text: String::new(), thread });
    }
    annotations
}

fn build_diagnostic<'s>(
    finding: &Finding,
    annotations: &[Annotation<'_>],
    sources: &'s Sources<'_>,
    context: &ReportContext<'_>,
) -> (Snippets<'s>, Diagnostic<usize>) {
    let severity = match finding.severity {
        Severity::Error => diagnostic::Severity::Error,
        Severity::Warning => diagnostic::Severity::Warning,
        Severity::Note => diagnostic::Severity::Note,
    };
    let heading_width = finding.severity.name().len() + finding.rule.name.len() + "[]: ".len();
    let message = wrap_text(&sanitize_line(&finding.message), heading_width, "  ", context.width);
    let mut diagnostic = Diagnostic::new(severity).with_code(finding.rule.name).with_message(message);
    let source_ranges: Vec<_> =
        annotations.iter().map(|annotation| find_source_range(annotation.location, sources)).collect();
    let with_source = annotations.iter().zip(&source_ranges).filter(|(_, source_range)| source_range.is_some());
    let line_number_width =
        with_source.map(|(annotation, _)| annotation.location.start.line.to_string().len()).max().unwrap_or(0);
    let gutter = format!("{:line_number_width$} │ ", "");
    let wrap_note = |text: &str| wrap_text(text, 0, "", context.width - gutter.chars().count());
    let (mut snippets, mut snippet_annotations) = (Vec::new(), Vec::<&Annotation<'_>>::new());
    let mut named_files = FxHashSet::default();
    for (annotation, source_range) in annotations.iter().zip(source_ranges) {
        let Some(SourceRange { source, bytes, end_column }) = source_range else {
            let location = match named_files.insert(&annotation.location.path) {
                true => context.paths.format_location(annotation.location),
                false => context.paths.format_location_in_jar(annotation.location),
            };
            diagnostic.notes.push(
                format!("{}\nat {}", wrap_note(&annotation.text), sanitize_line(&location)).trim_start().to_owned(),
            );
            continue;
        };
        if !annotation.fits_in_snippet(&snippet_annotations) {
            snippets.push(source);
            snippet_annotations.clear();
        }
        snippet_annotations.push(annotation);
        let indent = format!("{gutter}{:1$}", "", (end_column + 1).min(context.width / 2));
        let text = wrap_text(&annotation.text, gutter.chars().count() + end_column + 1, &indent, context.width);
        let style = if *annotation.location == finding.location { LabelStyle::Primary } else { LabelStyle::Secondary };
        diagnostic.labels.push(Label::new(style, snippets.len() - 1, bytes).with_message(text));
    }
    diagnostic.notes.push(wrap_note(&format!("help: {}", sanitize_lines(&finding.help))));
    (Snippets(snippets), diagnostic)
}

impl Annotation<'_> {
    /// Whether adding it to `snippet` keeps the trace's order: its line is below the snippet's lines, or is one of
    /// them.
    fn fits_in_snippet(&self, snippet: &[&Self]) -> bool {
        let list_lines = || snippet.iter().map(|annotation| annotation.location.start.line);
        let line = self.location.start.line;
        snippet.last().is_some_and(|last| last.location.path == self.location.path && last.thread == self.thread)
            && (list_lines().all(|shown| shown < line) || list_lines().any(|shown| shown == line))
    }
}

/// Breaks `text`, which starts at `column`, at spaces only, so that options and paths can be copied.
fn wrap_text(text: &str, column: usize, indent: &str, width: usize) -> String {
    let start = " ".repeat(column.min(width - MIN_FIRST_LINE_WIDTH));
    let options = Options::new(width).initial_indent(&start).subsequent_indent(indent);
    let lines = textwrap::fill(text, options.break_words(false).word_splitter(WordSplitter::NoHyphenation));
    lines.trim_start().to_owned()
}

/// The part of a location that is on its first line.
fn find_source_range<'s>(location: &Location, sources: &'s Sources<'_>) -> Option<SourceRange<'s>> {
    let (source, bytes) = (sources.get(location.path.as_path())?.as_ref()?, location.byte_range.as_ref()?);
    let line = source.line_range((), source.line_index((), bytes.start).ok()?).ok()?;
    let code = Some(source.source()[line.clone()].trim_end()).filter(|code| code.len() <= MAX_LINE_BYTES)?;
    let end = bytes.end.min(line.start + code.len()).max(bytes.start);
    source.source().get(bytes.start..end)?;
    let end_column = textwrap::core::display_width(&source.source()[line.start..end].replace('\t', "    "));
    Some(SourceRange { source, bytes: bytes.start..end, end_column })
}

impl<'a> Files<'a> for Snippets<'a> {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&self, snippet: usize) -> Result<&'a str, Error> {
        Ok(self.0[snippet].name())
    }

    fn source(&self, snippet: usize) -> Result<&'a str, Error> {
        Ok(self.0[snippet].source())
    }

    fn line_index(&self, snippet: usize, offset: usize) -> Result<usize, Error> {
        self.0[snippet].line_index((), offset)
    }

    fn line_range(&self, snippet: usize, line: usize) -> Result<Range<usize>, Error> {
        self.0[snippet].line_range((), line)
    }
}
