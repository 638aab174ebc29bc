//! Parses version catalogs, which define accessors such as `libs.plugins.x` and `libs.x`.

use crate::spanned_string::Source;
use clinit_text::Problem;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use toml::{Table, Value};

/// From an accessor without the catalog's name, such as `plugins.graalvm`, to a plugin id or `group:artifact`.
pub type Catalog = FxHashMap<String, String>;

pub fn parse(source: &Arc<Source>) -> Result<Catalog, Problem> {
    let table: Table = source.text.parse().map_err(|error: toml::de::Error| {
        source.span(error.span().unwrap_or_default()).create_problem(&format!("not valid TOML: {}", error.message()))
    })?;
    let mut catalog = Catalog::default();
    for (section, prefix) in [("plugins", "plugins."), ("libraries", "")] {
        for (alias, entry) in table.get(section).and_then(Value::as_table).into_iter().flatten() {
            let get_field = |name: &str| entry.get(name).and_then(Value::as_str);
            let notation = entry.as_str().or(get_field("id")).or(get_field("module")).map(str::to_owned);
            let coordinates = notation.or_else(|| Some(format!("{}:{}", get_field("group")?, get_field("name")?)));
            catalog.extend(
                coordinates.map(|coordinates| (format!("{prefix}{}", alias.replace(['-', '_'], ".")), coordinates)),
            );
        }
    }
    Ok(catalog)
}
