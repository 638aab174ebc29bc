//! Parses declarations with tree-sitter.

mod context;
mod template;
mod token_buffer;
mod tree;

pub use context::ParseContext;
pub use template::{count_error_nodes, run_parser};
pub use token_buffer::TokenBuffer;
pub use tree::{Node, Tree};
