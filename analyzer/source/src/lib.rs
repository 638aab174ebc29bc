//! The source front end. A scanner finds the extents of declarations, and tree-sitter parses each on demand.

mod class;
mod declarations;
mod file;
mod generated;
mod grammar;
mod lower;
mod outline;
mod overloads;
mod scan;
mod scope;
pub mod structure;
pub mod suppressions;
mod syntax;
#[cfg(test)]
mod whole_file_tests;

pub use class::SourceClass;
pub use file::{SourceFile, count_syntax_errors, hash_word};
pub use outline::{MemberExtent, MemberKind, TypeExtent, TypeKind};
pub use scan::{is_word_byte, scan_words};
