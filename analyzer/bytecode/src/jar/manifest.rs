//! The main section of a jar's manifest.

use percent_encoding::percent_decode_str;
use std::path::PathBuf;

#[derive(Default)]
pub struct Manifest {
    pub is_multi_release: bool,
    pub main_class: Option<String>,
    pub class_path: Vec<PathBuf>,
}

impl Manifest {
    pub fn parse(text: &str) -> Self {
        // A line that starts with a space continues the previous one.
        let text = text.replace("\r\n", "\n").replace("\n ", "");
        let attributes = text.lines().take_while(|line| !line.is_empty()).filter_map(|line| line.split_once(':'));
        let find_value =
            |key: &str| attributes.clone().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|it| it.1.trim());
        let to_path =
            |url: &str| PathBuf::from(&*percent_decode_str(url.trim_start_matches("file:")).decode_utf8_lossy());
        Self {
            is_multi_release: find_value("Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true")),
            main_class: find_value("Main-Class").map(str::to_owned),
            class_path: find_value("Class-Path").unwrap_or_default().split_whitespace().map(to_path).collect(),
        }
    }
}
