//! Checks the syntax of a build file.

use crate::formats::{properties, xml, yaml};
use crate::gradle;
use crate::layout::classify_build_file;
use crate::spanned_string::Source;
use clinit_text::{Location, Problem};
use std::path::Path;

/// The first syntax error of `text` in the format that `path` implies. An unknown format accepts any text.
pub fn find_syntax_error(path: &Path, text: String) -> Option<Problem> {
    let source = Source::new(path.to_owned(), None, text);
    match classify_build_file(path).and(path.extension())?.to_str()? {
        "xml" => xml::parse(&source).err(),
        "gradle" | "kts" => gradle::parse_script(&source).err(),
        "properties" => properties::parse(&source).err(),
        "yaml" | "yml" => yaml::parse(&source).err(),
        "json" => {
            let error = serde_json::from_str::<serde::de::IgnoredAny>(&source.text).err()?;
            Some(source.create_problem(error.line() as u32, &format!("not valid JSON: {error}")))
        }
        "toml" => {
            let error = source.text.parse::<toml::Table>().err()?;
            let line = Location::from_text(path, &source.text, error.span().unwrap_or_default()).start.line;
            Some(source.create_problem(line, &format!("not valid TOML: {}", error.message())))
        }
        _ => None,
    }
}
