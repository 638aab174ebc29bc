//! Formats `native-image` options in the syntax of a build file.

use clinit_text::Location;

pub const QUARKUS_ARGUMENTS_KEY: &str = "quarkus.native.additional-build-args";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionSyntax {
    /// One option per line.
    Plain,
    /// One option per line, quoted where a POSIX shell would change it.
    Shell,
    /// `native-image.properties`.
    Properties,
    Maven,
    GradleGroovy,
    GradleKotlin,
    /// `application.properties`.
    Quarkus,
}

/// The syntax and escaping of one argument in a build file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentEncoding {
    Properties,
    QuarkusProperties,
    QuarkusXml,
    QuarkusYaml,
    Maven,
    Groovy,
    Kotlin,
    ArgumentFile,
    Shell,
}

/// A property whose value lists `native-image` arguments. A second assignment would override it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArgumentSetting {
    /// With its profile prefix, if it has one.
    pub key: String,
    /// Property references are not expanded.
    pub value: String,
    /// `None` if the property is not set yet.
    pub location: Option<Location>,
}

impl ArgumentSetting {
    /// An assignment of the current value followed by `arguments`. `syntax` is `Quarkus` or `Properties`.
    pub fn render_extended(&self, arguments: &[String], syntax: OptionSyntax) -> String {
        let (assignment, separator) =
            if syntax == OptionSyntax::Quarkus { ("=", ",\\\n    ") } else { (" = ", " \\\n       ") };
        let current = Some(escape_property_value(self.value.trim())).filter(|value| !value.is_empty());
        let items: Vec<String> =
            current.into_iter().chain(arguments.iter().map(|argument| escape_argument(argument, syntax))).collect();
        format!("{}{assignment}{}\n", self.key, items.join(separator))
    }
}

/// Text to paste into a file of that syntax, ending in a line feed; empty if there are no arguments.
pub fn render_options(arguments: &[String], syntax: OptionSyntax) -> String {
    let render_property = |key: &str| {
        ArgumentSetting { key: key.to_owned(), value: String::new(), location: None }.render_extended(arguments, syntax)
    };
    let (prefix, encoding, separator, suffix) = match syntax {
        _ if arguments.is_empty() => return String::new(),
        OptionSyntax::Plain => return arguments.join("\n") + "\n",
        OptionSyntax::Shell => return arguments.iter().map(|argument| quote_for_shell(argument) + "\n").collect(),
        OptionSyntax::Properties => return render_property("Args"),
        OptionSyntax::Quarkus => return render_property(QUARKUS_ARGUMENTS_KEY),
        OptionSyntax::Maven => ("<buildArgs>\n  ", ArgumentEncoding::Maven, "\n  ", "\n</buildArgs>\n"),
        OptionSyntax::GradleGroovy => {
            ("graalvmNative {\n    binaries.main {\n        ", ArgumentEncoding::Groovy, "\n        ", "\n    }\n}\n")
        }
        OptionSyntax::GradleKotlin => (
            "graalvmNative {\n    binaries.named(\"main\") {\n        ",
            ArgumentEncoding::Kotlin,
            "\n        ",
            "\n    }\n}\n",
        ),
    };
    let encoded: Vec<String> = arguments.iter().map(|argument| encode_argument(argument, encoding)).collect();
    format!("{prefix}{}{suffix}", encoded.join(separator))
}

/// Escapes `argument` for `syntax`, without the enclosing element or call.
pub fn escape_argument(argument: &str, syntax: OptionSyntax) -> String {
    let quoted = |special_chars: &[char]| {
        escape_with_backslash(argument, special_chars).replace('\n', "\\n").replace('\r', "\\r")
    };
    match syntax {
        OptionSyntax::Plain => argument.to_owned(),
        OptionSyntax::Shell => quote_for_shell(argument),
        OptionSyntax::Properties => escape_property_value(argument),
        OptionSyntax::Quarkus => escape_property_value(&escape_quarkus_item(argument)),
        OptionSyntax::Maven => escape_xml(argument),
        OptionSyntax::GradleGroovy => format!("'{}'", quoted(&['\\', '\''])),
        OptionSyntax::GradleKotlin => format!("\"{}\"", quoted(&['\\', '"', '$'])),
    }
}

pub(super) fn encode_argument(argument: &str, encoding: ArgumentEncoding) -> String {
    match encoding {
        ArgumentEncoding::Properties => escape_argument(argument, OptionSyntax::Properties),
        ArgumentEncoding::QuarkusProperties => escape_argument(argument, OptionSyntax::Quarkus),
        ArgumentEncoding::QuarkusYaml => escape_quarkus_item(argument),
        ArgumentEncoding::ArgumentFile => escape_argument(argument, OptionSyntax::Plain),
        ArgumentEncoding::Shell => escape_argument(argument, OptionSyntax::Shell),
        ArgumentEncoding::QuarkusXml => escape_xml(&escape_quarkus_item(argument)),
        ArgumentEncoding::Maven => format!("<buildArg>{}</buildArg>", escape_argument(argument, OptionSyntax::Maven)),
        ArgumentEncoding::Groovy => format!("buildArgs.add({})", escape_argument(argument, OptionSyntax::GradleGroovy)),
        ArgumentEncoding::Kotlin => format!("buildArgs.add({})", escape_argument(argument, OptionSyntax::GradleKotlin)),
    }
}

fn escape_xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn quote_for_shell(text: &str) -> String {
    let is_shell_safe = text.chars().all(|c| c.is_alphanumeric() || "-_=.,:/".contains(c));
    if is_shell_safe { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// Quarkus reads `$$` as one dollar sign, and a single `$` before a letter literally.
fn escape_quarkus_item(argument: &str) -> String {
    escape_with_backslash(argument, &['\\', ',']).replace("$$", "$$$$")
}

fn escape_with_backslash(text: &str, special_chars: &[char]) -> String {
    text.chars().flat_map(|c| special_chars.contains(&c).then_some('\\').into_iter().chain([c])).collect()
}

fn escape_property_value(text: &str) -> String {
    let code_unit = |code_unit: u16| match u8::try_from(code_unit) {
        Ok(byte @ b' '..=b'~') => char::from(byte).to_string(),
        _ => format!("\\u{code_unit:04x}"),
    };
    escape_with_backslash(text, &['\\']).encode_utf16().map(code_unit).collect()
}
