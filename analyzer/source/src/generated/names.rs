//! Builds the identifiers and lists of generated code.

/// `prefix` and `name` in camel case.
pub fn join_camel_case(prefix: &str, name: &str) -> String {
    let mut letters = name.chars();
    match letters.next() {
        Some(first) if !prefix.is_empty() => format!("{prefix}{}{}", first.to_uppercase(), letters.as_str()),
        _ => format!("{prefix}{name}"),
    }
}

/// The inverse of [`join_camel_case`]. `None` if `name` does not continue `prefix` with a new word.
pub fn strip_camel_case_prefix(name: &str, prefix: &str) -> Option<String> {
    let mut letters = name.strip_prefix(prefix)?.chars();
    let first = letters.next().filter(|first| !(prefix.ends_with(char::is_alphabetic) && first.is_lowercase()))?;
    Some(format!("{}{}", first.to_lowercase(), letters.as_str()))
}

pub fn join_with_commas<T>(items: impl IntoIterator<Item = T>, format_item: impl FnMut(T) -> String) -> String {
    items.into_iter().map(format_item).collect::<Vec<_>>().join(", ")
}
