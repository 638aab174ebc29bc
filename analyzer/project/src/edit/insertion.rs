//! Where and how new arguments are written.

use super::{QUOTES, create_edit};
use crate::file_reader::{FileReader, ReadFile};
use crate::init_entry::is_initialization_option;
use crate::render::{ArgumentEncoding, OptionSyntax, encode_argument, render_options};
use crate::spanned_string::{Source, Span, SpannedString};
use clinit_text::{FileEdit, find_indentation};
use std::path::PathBuf;

/// Where a new argument is inserted.
#[derive(Clone, Debug)]
pub enum InsertionPoint {
    Inline {
        span: Span,
        prefix: String,
        encoding: ArgumentEncoding,
        suffix: String,
    },
    /// A whole new setting or block at the end of a file, which may not exist yet.
    EndOfFile(PathBuf, OptionSyntax),
}

impl InsertionPoint {
    pub fn after(span: &Span, prefix: &str, encoding: ArgumentEncoding, suffix: &str) -> Self {
        let span = span.source.span(span.bytes.end..span.bytes.end);
        Self::Inline { span, prefix: prefix.to_owned(), encoding, suffix: suffix.to_owned() }
    }

    /// A new line that starts with `line_prefix`, after `span` and a comment that follows it on its line.
    pub fn on_next_line(span: &Span, line_prefix: &str, encoding: ArgumentEncoding) -> Self {
        let rest = span.source.text[span.bytes.end..].lines().next().unwrap_or_default();
        let trailer = rest.trim_start_matches([';', ' ', '\t']).trim_end();
        let is_comment = trailer.starts_with("//")
            || trailer.starts_with('#')
            || (trailer.starts_with("/*") && trailer.find("*/") == Some(trailer.len() - 2));
        let end = span.bytes.end + if trailer.is_empty() || is_comment { rest.len() } else { 0 };
        Self::after(&span.source.span(end..end), &format!("\n{line_prefix}"), encoding, "")
    }

    /// After the last initialization option among the `words` of a command or an argument file. Without one, before the
    /// first word, where it cannot separate an option from its value.
    pub fn among_words(words: &[SpannedString], encoding: ArgumentEncoding) -> Option<Self> {
        let last_option = words.iter().rfind(|word| is_initialization_option(word));
        let word = last_option.or(words.first())?;
        let (first, last) = (word.slice(0..word.ceil_char_boundary(1)).find_last_span()?, word.find_last_span()?);
        let text = &last.source.text;
        let start = text[..first.bytes.start].trim_end_matches(QUOTES).len();
        let span = last.source.span(start..text.len() - text[last.bytes.end..].trim_start_matches(QUOTES).len());
        let separator = match (find_indentation(text, start), encoding) {
            (Some(indentation), ArgumentEncoding::Shell) => format!(" \\\n{indentation}"),
            (Some(indentation), _) if last_option.is_some() => {
                return Some(Self::on_next_line(&span, indentation, encoding));
            }
            (Some(indentation), _) => format!("\n{indentation}"),
            (None, _) => " ".to_owned(),
        };
        Some(match last_option {
            Some(_) => Self::after(&span, &separator, encoding, ""),
            None => Self::after(&last.source.span(start..start), "", encoding, &separator),
        })
    }

    pub fn get_target_file(&self) -> (PathBuf, OptionSyntax) {
        match self {
            Self::EndOfFile(path, syntax) => (path.clone(), *syntax),
            Self::Inline { span, encoding, .. } => {
                let syntax = match encoding {
                    ArgumentEncoding::Properties => OptionSyntax::Properties,
                    ArgumentEncoding::QuarkusProperties
                    | ArgumentEncoding::QuarkusXml
                    | ArgumentEncoding::QuarkusYaml => OptionSyntax::Quarkus,
                    ArgumentEncoding::Maven => OptionSyntax::Maven,
                    ArgumentEncoding::Groovy => OptionSyntax::GradleGroovy,
                    ArgumentEncoding::Kotlin => OptionSyntax::GradleKotlin,
                    ArgumentEncoding::ArgumentFile => OptionSyntax::Plain,
                    ArgumentEncoding::Shell => OptionSyntax::Shell,
                };
                (span.source.path.clone(), syntax)
            }
        }
    }

    pub(crate) fn create_insertion(&self, arguments: &[String], read: ReadFile) -> Option<FileEdit> {
        match self {
            Self::Inline { span, prefix, encoding, suffix } => {
                let encoded: Vec<String> =
                    arguments.iter().map(|argument| encode_argument(argument, *encoding)).collect();
                let separator = derive_separator(prefix, suffix, *encoding);
                Some(create_edit(span, &format!("{prefix}{}{suffix}", encoded.join(&separator))))
            }
            Self::EndOfFile(path, syntax) => {
                let source = FileReader::new(read).open(path).ok()?;
                let source = source.unwrap_or_else(|| Source::new(path.clone(), None, String::new()));
                let end = source.text.len();
                // A blank line also ends a properties line that was left continued.
                let separator = match source.text.chars().next_back() {
                    None => "",
                    Some('\n') => "\n",
                    Some(_) => "\n\n",
                };
                Some(create_edit(&source.span(end..end), &format!("{separator}{}", render_options(arguments, *syntax))))
            }
        }
    }
}

/// The text between two new arguments, in the layout that `prefix` and `suffix` give a single one.
fn derive_separator(prefix: &str, suffix: &str, encoding: ArgumentEncoding) -> String {
    let line_prefix = prefix.rsplit_once('\n').map(|(_, line_prefix)| line_prefix);
    match encoding {
        ArgumentEncoding::Properties => format!(" \\\n{}", line_prefix.unwrap_or("       ")),
        ArgumentEncoding::Maven => format!("\n{}", line_prefix.unwrap_or_default()),
        ArgumentEncoding::QuarkusProperties => ",\\\n    ".to_owned(),
        ArgumentEncoding::QuarkusXml => ",".to_owned(),
        ArgumentEncoding::QuarkusYaml if prefix.ends_with(": ") => ",".to_owned(),
        _ => [prefix, suffix].concat(),
    }
}
