//! Converts URIs to paths.

use clinit_database::resolve_symlinks;
use gen_lsp_types::Uri;
use std::path::PathBuf;

pub fn to_canonical_path(uri: &Uri) -> Option<PathBuf> {
    to_client_path(uri).map(|path| resolve_symlinks(&path))
}

/// Keeps symbolic links unresolved. `None` unless the scheme is `file`, as for a git revision that the editor shows.
pub fn to_client_path(uri: &Uri) -> Option<PathBuf> {
    uri.to_file_path().ok().filter(|_| uri.scheme() == "file")
}
