//! Models the code that Lombok, Immutables and AutoValue generate during compilation.
//!
//! The model is Java text that follows the file's own, so every written declaration keeps its offsets. It has the
//! triggers and the data flow of the real output, without its validation.

mod annotations;
mod auto_value;
mod container;
mod declaration;
mod immutables;
mod lombok;
mod names;
mod output;
mod value_type;

pub use annotations::denotes_type;

use crate::file::SourceFile;
use declaration::TypeDeclaration;
use output::GeneratedCode;
use regex::Regex;
use std::sync::LazyLock;

static GENERATOR_PACKAGES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"lombok\.|org\.immutables\.value|com\.google\.auto\.value").expect("the pattern is valid")
});

impl SourceFile {
    /// The file with the code that its annotations generate.
    pub fn new(text: String) -> Self {
        let mut file = Self::from_written_text(text);
        if let Some(generated) = generate_code(&file) {
            file.extend_code(|outline| generated.extend_outline(outline));
        }
        file
    }
}

/// The code that the annotations in `file` generate. `None` if it uses no generator, or its brackets are unbalanced.
fn generate_code(file: &SourceFile) -> Option<GeneratedCode> {
    if file.outline.syntax_error.is_some() || !GENERATOR_PACKAGES.is_match(file.code()) {
        return None;
    }
    let mut output = GeneratedCode::new(file.code());
    for declaration in (0..file.outline.types.len()).filter_map(|index| TypeDeclaration::new(file, index)) {
        lombok::generate_members(&declaration, &mut output);
        immutables::generate_subclass(&declaration, &mut output);
        auto_value::generate_subclass(&declaration, &mut output);
    }
    Some(output)
}
