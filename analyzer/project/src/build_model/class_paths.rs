//! Tells which class paths contain a jar or a module, when the modules of a build use different versions of a library.

use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

#[derive(Debug, Default, PartialEq)]
pub struct ClassPathIndex {
    index_by_module: FxHashMap<PathBuf, usize>,
    /// For each jar, class directory and module directory, the ascending indices of the class paths that contain it.
    indices_by_member: FxHashMap<PathBuf, Vec<usize>>,
}

impl ClassPathIndex {
    /// Takes the directory of each module, with the other members of its class path.
    pub(super) fn new<'a>(class_paths: impl Iterator<Item = (&'a Path, impl Iterator<Item = &'a PathBuf>)>) -> Self {
        let mut result = Self::default();
        for (index, (module_directory, members)) in class_paths.enumerate() {
            result.index_by_module.insert(module_directory.to_owned(), index);
            for member in members.cloned().chain([module_directory.to_owned()]) {
                result.indices_by_member.entry(member).or_default().push(index);
            }
        }
        result
    }

    /// Whether the dependency at `path` is on the class path of other modules only.
    pub fn excludes(&self, module_directory: &Path, path: &Path) -> bool {
        let Some(index) = self.index_by_module.get(module_directory) else { return false };
        // A jar that the user adds from a module's directory is on every class path.
        let member = path.ancestors().find(|&ancestor| self.indices_by_member.contains_key(ancestor));
        member.is_some_and(|member| {
            !self.index_by_module.contains_key(member) && self.indices_by_member[member].binary_search(index).is_err()
        })
    }

    /// The number of class paths that contain both files.
    pub fn count_shared(&self, path: &Path, other_path: &Path) -> usize {
        if self.index_by_module.len() < 2 {
            return 0;
        }
        let other_indices = self.find_indices(other_path);
        self.find_indices(path).iter().filter(|index| other_indices.binary_search(index).is_ok()).count()
    }

    fn find_indices(&self, path: &Path) -> &[usize] {
        path.ancestors().find_map(|ancestor| self.indices_by_member.get(ancestor)).map_or(&[], Vec::as_slice)
    }
}
