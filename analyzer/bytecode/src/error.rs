//! The error type of the readers.

/// Why a class file or jar cannot be read.
pub type ReadError = Box<dyn std::error::Error>;
