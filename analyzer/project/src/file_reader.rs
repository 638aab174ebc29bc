//! Reads build files and collects their problems.

use crate::spanned_string::Source;
use clinit_text::{Problem, decode_text};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

/// Returns the content of a file, including an editor's unsaved changes.
pub type ReadFile<'a> = &'a (dyn Fn(&Path) -> io::Result<Vec<u8>> + Sync);

const MAX_FILE_MIB: usize = 32;

/// The encoding in which the build file at `path` is decoded.
pub fn get_file_encoding(path: &Path) -> &'static Encoding {
    if path.ends_with("native-image.properties") { WINDOWS_1252 } else { UTF_8 }
}

/// The file could not be read or parsed, and a [`Problem`] was reported.
#[derive(Clone, Copy, Debug)]
pub struct ReadError;

pub struct FileReader<'a> {
    read: ReadFile<'a>,
    problems: Mutex<BTreeSet<Problem>>,
}

impl<'a> FileReader<'a> {
    pub fn new(read: ReadFile<'a>) -> Self {
        Self { read, problems: Mutex::default() }
    }

    /// `None` if there is no such file.
    pub fn open(&self, path: &Path) -> Result<Option<Arc<Source>>, ReadError> {
        let message = match (self.read)(path) {
            Ok(bytes) if bytes.len() <= MAX_FILE_MIB << 20 => {
                return Ok(Some(Source::new(path.to_owned(), None, decode_text(&bytes, get_file_encoding(path)))));
            }
            Ok(_) => format!("not read: larger than {MAX_FILE_MIB} MiB"),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            Err(error) => format!("cannot be read: {error}"),
        };
        Err(self.report_problem(Problem { path: path.to_owned(), line: None, message }))
    }

    /// Opens `path` and applies `parse`, reporting an error in either step.
    pub fn parse<T>(
        &self,
        path: &Path,
        parse: impl FnOnce(&Arc<Source>) -> Result<T, Problem>,
    ) -> Result<Option<T>, ReadError> {
        self.open(path)?.map(|source| parse(&source).map_err(|problem| self.report_problem(problem))).transpose()
    }

    pub fn report_problem(&self, problem: Problem) -> ReadError {
        self.problems.lock().unwrap_or_else(PoisonError::into_inner).insert(problem);
        ReadError
    }

    /// Discards the problems that have been reported for `path` so far.
    pub fn discard_problems(&self, path: &Path) {
        self.problems.lock().unwrap_or_else(PoisonError::into_inner).retain(|problem| problem.path != path);
    }

    pub fn into_problems(self) -> Vec<Problem> {
        self.problems.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().collect()
    }
}
