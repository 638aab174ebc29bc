//! The front end for compiled code: jars, class files and the embedded JDK index.

mod annotations;
mod class_file;
mod classpath;
mod error;
mod jar;
pub mod jdk;
mod lower;
mod pool;
mod signature;

pub use class_file::ClassFile;
pub use classpath::expand_classpath;
pub use jar::{EntryId, Jar};
