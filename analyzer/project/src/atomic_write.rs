//! The one function through which every output file is written.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// These name an open descriptor, which may refer to a regular file that a shell redirection is writing.
const DESCRIPTOR_PATHS: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];

/// Replaces the file at `path` by a rename, so that a failed write leaves the previous content intact.
///
/// The file keeps its permissions, and a symbolic link keeps its target. A pipe or device is written directly.
pub fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    let permissions = match OpenOptions::new().append(true).open(path) {
        Ok(mut file) => {
            let metadata = file.metadata()?;
            if !metadata.is_file() || DESCRIPTOR_PATHS.iter().any(|prefix| path.starts_with(prefix)) {
                return file.write_all(content);
            }
            Some(metadata.permissions())
        }
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = resolve_link(std::path::absolute(path)?);
    // `File::create_new` applies the umask, whereas the default temporary file is private.
    let mut temporary_file =
        tempfile::Builder::new().make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?;
    let file = temporary_file.as_file_mut();
    permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
    file.write_all(content)?;
    file.sync_all()?;
    temporary_file.persist(&target).map(drop).map_err(|error| error.error)
}

/// Unlike `canonicalize`, this accepts a link whose target does not exist yet. `open` has already rejected a cycle.
fn resolve_link(mut path: PathBuf) -> PathBuf {
    while let Ok(target) = fs::read_link(&path) {
        path.pop();
        path.push(target);
    }
    path
}
