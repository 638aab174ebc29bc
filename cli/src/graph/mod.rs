//! The formats of the `graph` command.

pub mod dot;
pub mod html;
mod listing;
mod subgraph;

pub use listing::GraphListing;
pub use subgraph::Subgraph;
