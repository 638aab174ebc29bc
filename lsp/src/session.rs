//! The client, its workspace folders and its open documents.

use crate::client::Client;
use crate::documents::{Document, Documents};
use crate::uri::{to_canonical_path, to_client_path};
use crate::workspace_root::WorkspaceRoot;
use clinit_database::find_search_root;
use clinit_native_image::AnalysisHost;
use clinit_rules::Settings;
use gen_lsp_types::Uri;
use std::path::Path;

pub struct Session {
    pub client: Client,
    pub shows_notes: bool,
    pub roots: Vec<WorkspaceRoot>,
    pub documents: Documents,
}

impl Session {
    pub fn new(client: Client) -> Self {
        Self { client, shows_notes: true, roots: Vec::new(), documents: Documents::new() }
    }

    pub fn add_root(&mut self, uri: &Uri) {
        let root = to_client_path(uri).map(WorkspaceRoot::new);
        self.roots.extend(root.filter(|new| self.roots.iter().all(|root| root.path != new.path)));
    }

    /// Adds the open file at `uri` to the root of its project, so that each project is loaded once.
    pub fn add_file_root(&mut self, uri: &Uri, path: &Path) {
        let identify_project = |file: &Path| (find_search_root(file), Settings::find_file(file));
        let project = identify_project(path);
        match self.roots.iter_mut().find(|root| path.is_file() && identify_project(&root.path) == project) {
            Some(root) => root.sibling_files.extend((!root.contains(path)).then(|| path.to_owned())),
            None => self.add_root(uri),
        }
    }

    /// The innermost root that contains `path`.
    pub fn find_root(&self, path: &Path) -> Option<&WorkspaceRoot> {
        Some(&self.roots[self.find_root_index(path)?])
    }

    pub fn find_root_index(&self, path: &Path) -> Option<usize> {
        let containing = self.roots.iter().enumerate().filter(|(_, root)| root.contains(path));
        containing.max_by_key(|(_, root)| root.path.as_os_str().len()).map(|(index, _)| index)
    }

    /// An open document, with its canonical path and its workspace.
    pub fn find_document(&self, uri: &Uri) -> Option<(&Path, &Document, &AnalysisHost)> {
        let (path, document) = self.documents.get_key_value(&to_canonical_path(uri)?)?;
        Some((path, document, self.find_root(path)?.workspace.as_ref()?))
    }

    /// The URI by which the client refers to the canonical `path`.
    pub fn get_uri(&self, path: &Path) -> Option<Uri> {
        let rebase_path =
            |root: &WorkspaceRoot| Some(root.client_path.iter().chain(path.strip_prefix(&root.path).ok()?).collect());
        self.documents.get(path).map(|document| document.uri.clone()).or_else(|| {
            Uri::from_file_path(self.find_root(path).and_then(rebase_path).unwrap_or_else(|| path.to_owned())).ok()
        })
    }
}
