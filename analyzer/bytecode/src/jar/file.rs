//! Reads jar files through a bounded cache of open files, so that any class path stays under the process's limit.

use rawzip::{FileReader, ReaderAt};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const MAX_OPEN_FILE_COUNT: usize = 32;

/// By the id of their [`JarFile`], the least recently used first.
type OpenFiles = Vec<(u64, Arc<FileReader>)>;

pub struct JarFile {
    path: PathBuf,
    /// Not the path, because a jar that was replaced on disk must be opened again.
    id: u64,
}

impl JarFile {
    pub fn new(path: &Path) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { path: path.to_owned(), id: NEXT_ID.fetch_add(1, Ordering::Relaxed) }
    }

    pub fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.get_or_open()?.read_at(buffer, offset)
    }

    fn get_or_open(&self) -> io::Result<Arc<FileReader>> {
        let mut open_files = lock_open_files();
        let reader = match open_files.iter().rposition(|(id, _)| *id == self.id) {
            Some(index) => open_files.remove(index).1,
            None => Arc::new(File::open(&self.path)?.into()),
        };
        if open_files.len() == MAX_OPEN_FILE_COUNT {
            open_files.remove(0);
        }
        open_files.push((self.id, Arc::clone(&reader)));
        Ok(reader)
    }
}

impl Drop for JarFile {
    fn drop(&mut self) {
        lock_open_files().retain(|(id, _)| *id != self.id);
    }
}

fn lock_open_files() -> MutexGuard<'static, OpenFiles> {
    static OPEN_FILES: Mutex<OpenFiles> = Mutex::new(Vec::new());
    OPEN_FILES.lock().unwrap_or_else(PoisonError::into_inner)
}
