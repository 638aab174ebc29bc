//! Writes all output. Text may contain ANSI colours, which are stripped where colour is disabled.

use crate::output_file;
use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use clap::ColorChoice;
use clinit_project::write_atomically;
use std::borrow::Cow;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

pub const BOLD: Style = Style::new().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const ERROR: Style = AnsiColor::Red.on_default().bold();

static IS_QUIET: AtomicBool = AtomicBool::new(false);

pub fn set_quiet(is_quiet: bool) {
    IS_QUIET.store(is_quiet, Ordering::Relaxed);
}

pub fn is_quiet() -> bool {
    IS_QUIET.load(Ordering::Relaxed)
}

pub fn set_color_choice(choice: ColorChoice) {
    match choice {
        ColorChoice::Auto => {}
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
}

/// The terminal's width, clamped to a readable range.
pub fn get_width() -> usize {
    terminal_size::terminal_size_of(io::stdout()).map_or(120, |(width, _)| usize::from(width.0).clamp(80, 120))
}

/// Writes `text` to `file`, or to standard output. A broken pipe is not an error.
pub fn write_output(text: &str, file: Option<&Path>) -> Result<(), String> {
    let strip_colors = || anstream::adapter::strip_str(text).to_string();
    if let Some(file) = file {
        let content = strip_colors().into_bytes();
        output_file::check_file_name(file, &content)?;
        return write_atomically(file, &content).map_err(|error| format_write_error(file, &error));
    }
    // Stripped in one pass, since the stream would make a system call for each line.
    let text = if AutoStream::choice(&io::stdout()) == anstream::ColorChoice::Never { &strip_colors() } else { text };
    let mut output = AutoStream::always(io::stdout().lock());
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format_write_error(Path::new("standard output"), &error))
        }
        _ => Ok(()),
    }
}

pub fn format_write_error(file: &Path, error: &io::Error) -> String {
    format!("cannot write {}: {error}", file.display())
}

/// Writes trusted text to standard error, unless `--quiet` is given.
pub fn print_status(line: &str) {
    if !is_quiet() {
        print_to_stderr(line);
    }
}

/// A failure is ignored, since it cannot be reported.
fn print_to_stderr(line: &str) {
    writeln!(anstream::stderr(), "{line}").ok();
}

pub fn print_warning(message: &str) {
    print_to_stderr(&format!("{WARNING}warning:{WARNING:#} {}", sanitize_line(message)));
}

pub fn print_error(message: &str) {
    print_to_stderr(&format!("{ERROR}error:{ERROR:#} {}", sanitize_lines(message)));
}

/// Whether a terminal would interpret `c` as a control or bidirectional character.
pub fn is_unprintable(c: char) -> bool {
    (c.is_control() && c != '\t')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Untrusted `text` as one printable line. Each replacement has the byte length of the original, so offsets stay valid.
pub fn sanitize_line(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| if is_unprintable(c) { ['?', '¿', '\u{fffd}'][c.len_utf8() - 1] } else { c }).collect()
}

pub fn sanitize_lines(text: &str) -> String {
    text.lines().map(sanitize_line).collect::<Vec<_>>().join("\n")
}

/// `1 error`, `2 errors`.
pub fn format_count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
