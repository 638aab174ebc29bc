//! `clinit-lint.toml`. The file is part of the linted repository, so no setting can execute a program.

mod file;
mod levels;
mod model;

pub use file::read_text;
pub use levels::Selector;
pub use model::{FAILING_SEVERITIES, GRAALVM_VERSIONS, Settings};
