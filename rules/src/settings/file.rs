//! Parses a settings file, with the span of each key so that an error can name its line.

use super::levels::Levels;
use super::model::{FAILING_SEVERITIES, GRAALVM_VERSIONS, Override, Settings};
use crate::choices::find_choice;
use clinit_bytecode::expand_classpath;
use clinit_interpreter::ApiTable;
use clinit_text::{Location, Problem, decode_text};
use encoding_rs::Encoding;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::ops::Range;
use std::path::Path;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

type Value<'t> = Spanned<DeValue<'t>>;
/// The byte range of an error, and its message.
type SettingError = (Range<usize>, String);
type Setter = fn(&mut SettingsParser<'_>, &Value<'_>) -> Result<(), SettingError>;

const SETTERS: [(&str, Setter); 11] = [
    ("apis", set_apis),
    ("baseline", |parser, value| {
        parser.settings.baseline = Some(parser.directory.join(get_string(value)?));
        Ok(())
    }),
    ("classpath", |parser, value| {
        for entry in get_array(value)? {
            parser
                .settings
                .inputs
                .classpath
                .extend(parse_string_with(entry, |spec| expand_classpath(spec, parser.directory))?);
        }
        Ok(())
    }),
    ("encoding", |parser, value| {
        let find_encoding = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
        let encoding = parse_string_with(value, |label| {
            find_encoding(label).ok_or_else(|| format!("unknown encoding `{label}`"))
        })?;
        parser.settings.inputs.encoding = Some(encoding);
        Ok(())
    }),
    ("exclude", |parser, value| {
        parse_patterns(value, parser.directory)?;
        parser.settings.inputs.excludes = get_strings(value)?;
        Ok(())
    }),
    ("fail-on", |parser, value| {
        parser.settings.fail_on = parse_string_with(value, |name| find_choice("severity", name, &FAILING_SEVERITIES))?;
        Ok(())
    }),
    ("graalvm", |parser, value| {
        let version =
            find_choice("GraalVM version", parser.text[value.span()].trim_matches(['"', '\'']), &GRAALVM_VERSIONS);
        parser.settings.inputs.overrides.graalvm = version.map_err(|_| create_type_error("17, 21 or 25", value))?;
        Ok(())
    }),
    ("native-image", |parser, value| {
        let builds_image = value.get_ref().as_bool().ok_or_else(|| create_type_error("true or false", value))?;
        parser.settings.inputs.overrides.native_image = Some(builds_image);
        Ok(())
    }),
    ("options", |parser, value| {
        parser.settings.inputs.overrides.arguments = get_strings(value)?;
        Ok(())
    }),
    ("overrides", |parser, value| {
        let overrides = get_array(value)?.iter().map(|table| parse_override(table, parser.directory));
        parser.settings.overrides = overrides.collect::<Result<_, _>>()?;
        Ok(())
    }),
    ("rules", |parser, value| {
        parser.settings.levels = parse_levels(value)?;
        Ok(())
    }),
];

struct SettingsParser<'a> {
    text: &'a str,
    directory: &'a Path,
    settings: Settings,
}

impl Settings {
    pub fn read(file: &Path) -> Result<Self, Problem> {
        Self::parse(&read_text(file)?, file)
    }

    /// Paths in `text` are relative to the directory of `file`.
    pub fn parse(text: &str, file: &Path) -> Result<Self, Problem> {
        parse_settings(text, file)
    }
}

/// The text of a settings file or a baseline.
pub fn read_text(file: &Path) -> Result<String, Problem> {
    let convert_error =
        |error| Problem { path: file.to_owned(), line: None, message: format!("cannot be read: {error}") };
    std::fs::read(file).map(|bytes| decode_text(&bytes, encoding_rs::UTF_8)).map_err(convert_error)
}

fn parse_settings(text: &str, file: &Path) -> Result<Settings, Problem> {
    let directory = file.parent().unwrap_or(file);
    let mut parser =
        SettingsParser { text, directory, settings: Settings { path: Some(file.to_owned()), ..Settings::default() } };
    parser.settings.inputs.excludes_base = directory.to_owned();
    parse_keys(&mut parser).map(|()| parser.settings).map_err(|(bytes, message)| Problem {
        path: file.to_owned(),
        line: Some(Location::from_text(file, text, bytes).start.line),
        message,
    })
}

fn parse_keys(parser: &mut SettingsParser<'_>) -> Result<(), SettingError> {
    let document =
        DeTable::parse(parser.text).map_err(|error| (error.span().unwrap_or_default(), error.message().to_owned()))?;
    for (key, value) in document.get_ref() {
        find_choice("key", key.get_ref(), &SETTERS).map_err(|message| (key.span(), message))?(parser, value)?;
    }
    Ok(())
}

fn set_apis(parser: &mut SettingsParser<'_>, value: &Value<'_>) -> Result<(), SettingError> {
    let entries = get_string(value)?;
    if let Err((line, message)) = ApiTable::parse(entries) {
        let entry = entries.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let start = value.span().start + parser.text[value.span()].find(entry).unwrap_or(0);
        return Err((start..start, message));
    }
    parser.settings.inputs.apis = entries.to_owned();
    Ok(())
}

fn parse_override(value: &Value<'_>, directory: &Path) -> Result<Override, SettingError> {
    let table = get_table(value)?;
    for key in table.keys() {
        find_choice("key", key.get_ref(), &[("paths", ()), ("rules", ())]).map_err(|message| (key.span(), message))?;
    }
    let get_required =
        |key: &str| table.get(key).ok_or_else(|| (value.span(), format!("this override has no `{key}`")));
    Ok(Override {
        directory: directory.to_owned(),
        paths: parse_patterns(get_required("paths")?, directory)?,
        levels: parse_levels(get_required("rules")?)?,
    })
}

fn parse_levels(value: &Value<'_>) -> Result<Levels, SettingError> {
    let entries = get_table(value)?.iter().map(|(key, level)| {
        Ok((key.get_ref().parse().map_err(|message| (key.span(), message))?, parse_string_with(level, str::parse)?))
    });
    entries.collect::<Result<_, _>>().map(Levels)
}

fn parse_patterns(value: &Value<'_>, directory: &Path) -> Result<Gitignore, SettingError> {
    let mut builder = GitignoreBuilder::new(directory);
    for pattern in get_array(value)? {
        parse_string_with(pattern, |line| builder.add_line(None, line).map(drop).map_err(|error| error.to_string()))?;
    }
    builder.build().map_err(|error| (value.span(), error.to_string()))
}

fn parse_string_with<T>(value: &Value<'_>, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T, SettingError> {
    parse(get_string(value)?).map_err(|message| (value.span(), message))
}

fn get_strings(value: &Value<'_>) -> Result<Vec<String>, SettingError> {
    get_array(value)?.iter().map(|item| get_string(item).map(str::to_owned)).collect()
}

fn get_string<'v>(value: &'v Value<'_>) -> Result<&'v str, SettingError> {
    value.get_ref().as_str().ok_or_else(|| create_type_error("a string", value))
}

fn get_array<'v, 't>(value: &'v Value<'t>) -> Result<&'v [Value<'t>], SettingError> {
    value.get_ref().as_array().map(AsRef::as_ref).ok_or_else(|| create_type_error("an array", value))
}

fn get_table<'v, 't>(value: &'v Value<'t>) -> Result<&'v DeTable<'t>, SettingError> {
    value.get_ref().as_table().ok_or_else(|| create_type_error("a table", value))
}

fn create_type_error(description: &str, value: &Value<'_>) -> SettingError {
    (value.span(), format!("expected {description}"))
}
