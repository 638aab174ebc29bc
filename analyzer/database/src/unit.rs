//! Compilation units: the source files, class files and jars that define classes.

use clinit_bytecode::{ClassFile, Jar};
use clinit_ir::{ClassId, Name};
use clinit_source::SourceFile;
use encoding_rs::Encoding;
use std::path::PathBuf;
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassOrigin {
    Main,
    Test,
    Dependency,
    /// The embedded JDK index, which has signatures and no code.
    Platform,
}

impl ClassOrigin {
    /// Whether the class belongs to the linted project, as opposed to a library.
    pub fn is_application(self) -> bool {
        matches!(self, Self::Main | Self::Test)
    }
}

pub struct Unit {
    pub path: PathBuf,
    pub origin: ClassOrigin,
    pub content: UnitContent,
    /// For a source file, in the order of its outline.
    pub classes: Vec<ClassId>,
}

pub enum UnitContent {
    Jdk,
    Source(SourceUnit),
    Class(ClassFile),
    Jar(Jar),
    /// A source file that was deleted.
    Removed,
}

/// The result of scanning a source file. The text of most files is dropped, and read again on demand.
pub struct SourceUnit {
    pub encoding: &'static Encoding,
    pub class_names: Vec<Name>,
    /// The rest of `class_names` are models of generated classes.
    pub written_class_count: usize,
    /// The outline indices of the types that have a nontrivial static initializer.
    pub initializer_types: Vec<u32>,
    /// The keywords that rules search for, each with its offset.
    pub keyword_occurrences: Vec<(Name, u32)>,
    pub file: OnceLock<Option<Box<SourceFile>>>,
}

impl SourceUnit {
    pub fn has_keyword(&self, keyword: Name) -> bool {
        self.keyword_occurrences.iter().any(|occurrence| occurrence.0 == keyword)
    }
}

impl Unit {
    pub fn new(path: PathBuf, origin: ClassOrigin, content: UnitContent) -> Self {
        Self { path, origin, content, classes: Vec::new() }
    }

    pub fn source(&self) -> Option<&SourceUnit> {
        match &self.content {
            UnitContent::Source(source) => Some(source),
            _ => None,
        }
    }

    pub fn is_compiled(&self) -> bool {
        matches!(self.content, UnitContent::Class(_) | UnitContent::Jar(_))
    }

    /// The source file, if its text is in memory.
    pub(crate) fn loaded_file(&self) -> Option<&SourceFile> {
        self.source()?.file.get()?.as_deref()
    }
}
