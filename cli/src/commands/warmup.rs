//! `clinit-lint warmup [PATH...]`

use super::result::CommandResult;
use crate::json_text::to_json;
use crate::load::ProjectArguments;
use crate::terminal::{self, sanitize_line};
use clap::{Args, ValueEnum};
use clinit_native_image::Coverage;
use clinit_rules::advice::{self, WarmupOrder};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::process::ExitCode;

/// A method is limited to 64 KiB of code, and a class to 65,535 constants.
const MAX_NAMES_PER_CLASS: usize = 5_000;

const RESERVED_WORDS: &str = "_ abstract assert boolean break byte case catch char class const continue default do double \
    else enum extends false final finally float for goto if implements import instanceof int interface long native new \
    null package private protected public return short static strictfp super switch synchronized this throw throws \
    transient true try void volatile while";
/// Valid in a package name. The first five are restricted identifiers, and `java` would shadow the JDK's packages.
const INVALID_CLASS_NAMES: [&str; 6] = ["permits", "record", "sealed", "var", "yield", "java"];

#[derive(Args)]
pub struct Arguments {
    /// The format of the order
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write the order to FILE
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The qualified name of the Java class
    #[arg(long, value_name = "NAME", default_value = "Warmup", value_parser = parse_class_name)]
    class_name: String,
    /// List only the classes that prevent the warnings about cycles
    #[arg(long)]
    cycles_only: bool,
    #[command(flatten)]
    project: ProjectArguments,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// One binary name per line
    #[default]
    List,
    /// A class whose run() initializes them
    Java,
    Json,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let loaded = arguments.project.load()?;
    let warmup = advice::compute_warmup_order(&loaded.workspace.analyze(Coverage::Hazards), arguments.cycles_only);
    loaded.finish();
    let omitted_classes = warmup.omitted_classes.iter();
    let text = match arguments.format {
        Format::List => warmup.classes.iter().map(|name| format!("{}\n", sanitize_line(name))).collect(),
        Format::Java => render_java(&warmup, &arguments.class_name),
        Format::Json => to_json(&json!({
            "classes": warmup.classes,
            "left_out": Value::from_iter(omitted_classes.clone().map(|(name, reason)| json!({"name": name, "reason": reason}))),
        })),
    };
    loaded.write_output(&text, arguments.output.as_deref())?;
    omitted_classes.for_each(|(name, reason)| terminal::print_warning(&format!("`{name}` is omitted: {reason}")));
    Ok(ExitCode::SUCCESS)
}

fn parse_class_name(name: &str) -> Result<String, &'static str> {
    let is_identifier = |part: &str| {
        part.starts_with(|first: char| !first.is_numeric())
            && part.chars().all(|c| c.is_alphabetic() || c.is_ascii_digit() || c == '_' || c == '$')
            && !RESERVED_WORDS.split(' ').any(|word| word == part)
    };
    let is_valid = name.split('.').all(is_identifier) && !INVALID_CLASS_NAMES.contains(&split_package(name).1);
    is_valid.then(|| name.to_owned()).ok_or("not the name of a Java class, such as com.acme.Warmup")
}

fn split_package(name: &str) -> (Option<&str>, &str) {
    name.rsplit_once('.').map_or((None, name), |(package, simple)| (Some(package), simple))
}

/// Java 8 source in ASCII. It names the JDK's classes in full, as the package may have a `System` of its own.
fn render_java(warmup: &WarmupOrder, name: &str) -> String {
    let name = escape_java(name);
    let (package, simple) = split_package(&name);
    let package = package.map(|package| format!("package {package};\n\n")).unwrap_or_default();
    let omitted_classes = warmup
        .omitted_classes
        .iter()
        .map(|(name, reason)| format!("    // Omitted: {}\n", escape_java(&format!("{name}: {reason}"))));
    let omitted_classes: String = omitted_classes.collect();
    let format_calls = |names: &[&str], indent: &str| -> String {
        names.iter().map(|name| format!("{indent}initialize(\"{}\");\n", escape_java(name))).collect()
    };
    let mut chunks = warmup.classes.chunks(MAX_NAMES_PER_CLASS);
    let (mut body, mut parts) = (format_calls(chunks.next().unwrap_or_default(), "    "), String::new());
    for (names, number) in chunks.zip(2..) {
        body += &format!("    {simple}Part{number}.run();\n");
        let calls = format_calls(names, "      ");
        parts += &format!(
            "\n  private static final class {simple}Part{number} {{\n    static void run() {{\n{calls}    }}\n  }}\n"
        );
    }
    format!(
        r#"// Written by `clinit-lint warmup`. Write it again when static initializers change.
{package}/** Initializes classes in an order that enters each cycle safely. */
public final class {simple} {{
  private {simple}() {{}}

  /** Call this first in {{@code main}}, before any other thread starts. */
  public static void run() {{
{omitted_classes}{body}  }}

  public static void main(java.lang.String[] arguments) {{
    run();
  }}

  /** The program may never use a class that fails here, such as one for another platform, so initialization continues. */
  private static void initialize(java.lang.String name) {{
    try {{
      java.lang.Class.forName(name, true, {simple}.class.getClassLoader());
    }} catch (java.lang.ClassNotFoundException | java.lang.LinkageError failure) {{
      java.lang.System.err.println("Cannot initialize " + name + " at start-up:");
      failure.printStackTrace();
    }}
  }}
{parts}}}
"#
    )
}

/// Escapes `text` for a string literal or line comment. javac translates `\u` escapes first, so a control character
/// gets an octal escape.
fn escape_java(text: &str) -> String {
    let escape_unit = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ (b'"' | b'\\')) => format!("\\{}", char::from(byte)),
        Ok(byte @ b' '..=b'~') => char::from(byte).to_string(),
        Ok(byte @ ..b' ') => format!("\\{byte:03o}"),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(escape_unit).collect()
}
