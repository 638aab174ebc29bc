//! The workspace and its program database: all files and classes, with declarations and code that are loaded on demand.

mod bodies;
mod body_edit;
mod caches;
mod changes;
mod class_cache;
mod class_table;
mod declarations;
mod editing;
mod file_interface;
mod files;
mod hierarchy;
mod invalidation;
mod linker;
mod loader;
mod members;
mod module_class_path;
mod problems;
mod program;
mod reading;
mod resolver;
mod typing;
mod unit;
mod workspace;

pub use bodies::Bodies;
pub use changes::{Changes, Invalidation, SpanShift};
pub use class_table::ClassTable;
pub use clinit_source::hash_word;
pub use declarations::Declarations;
pub use files::{Language, count_syntax_errors, resolve_symlinks};
pub use hierarchy::Hierarchy;
pub use loader::Loader;
pub use members::Members;
pub use module_class_path::ModuleClassPath;
pub use problems::ProblemLog;
pub use program::Program;
pub use typing::Typing;
pub use unit::{ClassOrigin, SourceUnit, Unit, UnitContent, UnitId};
pub use workspace::{
    Inputs, Interrupted, LOCK_KEYWORDS, LOG_RECORD_KEYWORDS, SkippedInput, TrackedKeywords, Workspace, find_search_root,
};
