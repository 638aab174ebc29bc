//! Lowers the stack code of a method to register instructions.

mod cfg;
mod context;
mod dynamic;
mod frame;
mod instruction;
mod lines;
mod members;
mod method;
mod operations;
mod references;

pub use context::ClassContext;
pub use lines::LineNumberTable;
pub use method::lower_method;
pub use references::list_references;
