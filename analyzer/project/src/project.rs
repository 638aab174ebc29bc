//! The modules and images of a project, and the lookup of those that contain a file.

use crate::bundled_configuration::PRECAUTIONARY_HEADER;
use crate::image::Image;
use crate::layout;
use crate::module::Module;
use crate::render::{OptionSyntax, render_options};
use clinit_text::{FileEdit, Problem};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::path::{Path, PathBuf};

#[derive(Debug, Default)]
pub struct Project {
    pub modules: Vec<Module>,
    pub images: Vec<Image>,
    /// A file or option refers to Native Image, even if no image build was found.
    pub uses_native_image: bool,
    pub problems: Vec<Problem>,
    pub(crate) module_by_directory: FxHashMap<PathBuf, usize>,
    pub(crate) images_by_module: Vec<Vec<usize>>,
    /// The source directories that lie outside the modules which compile them. File discovery supplies them.
    pub aliases: Vec<DirectoryAlias>,
}

impl Project {
    /// The edit that creates a `native-image.properties` with `arguments` in `module`.
    pub fn create_options_file(&self, module: usize, arguments: &[String]) -> FileEdit {
        let header = if self.uses_native_image { "" } else { PRECAUTIONARY_HEADER };
        let text = header.to_owned() + &render_options(arguments, OptionSyntax::Properties);
        FileEdit::new(&self.modules[module].get_default_options_file(), "", 0..0, &text)
    }

    /// The index of the innermost module that contains `path`.
    pub fn find_module(&self, path: &Path) -> Option<usize> {
        self.find_memberships(path).next().map(|(module, _)| module)
    }

    /// The images that a source file or linted jar is part of. A test source is in none.
    pub fn find_images(&self, path: &Path) -> impl Iterator<Item = usize> + use<> {
        let mut images = Vec::new();
        if !self.images.is_empty() {
            let memberships = self.find_memberships(path).filter(|(module, path)| !self.modules[*module].is_test(path));
            images.extend(memberships.flat_map(|(module, _)| &self.images_by_module[module]));
            images.sort_unstable();
            images.dedup();
        }
        images.into_iter()
    }

    /// Whether `path` is a test source of its module, by convention or because the build says so.
    pub fn is_test(&self, path: &Path) -> bool {
        let mut memberships = self.find_memberships(path).peekable();
        memberships.peek().is_some() && memberships.all(|(module, path)| self.modules[module].is_test(&path))
    }

    /// Whether the module of `source` also compiles files that are not Java, such as Kotlin or a grammar.
    pub fn has_non_java_sources(&self, source: &Path) -> bool {
        const KNOWN_DIRECTORIES: [&str; 7] =
            ["java", "resources", "docker", "webapp", "assembly", "scripts", "javadoc"];
        let list_entries =
            |directory: &Path| std::fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
        let is_other_language = |file: PathBuf| {
            file.extension().is_some_and(|extension| extension == "kt" || extension == "scala" || extension == "groovy")
        };
        let module = self.find_module(source).map(|module| &self.modules[module].directory);
        source.parent().is_some_and(|directory| list_entries(directory).any(is_other_language))
            || module.is_some_and(|module| {
                list_entries(&module.join("src/main"))
                    .any(|entry| entry.is_dir() && !KNOWN_DIRECTORIES.iter().any(|name| entry.ends_with(name)))
            })
    }

    /// Each module that compiles `path`, with the file's logical path in that module.
    fn find_memberships<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = (usize, Cow<'a, Path>)> {
        let logical_paths = self.aliases.iter().filter_map(|alias| alias.to_logical_path(path));
        let is_direct_member =
            logical_paths.clone().next().is_none() || layout::find_conventional_module(path).is_some();
        let paths = is_direct_member.then_some(Cow::from(path)).into_iter().chain(logical_paths.map(Cow::from));
        paths.filter_map(|path| {
            Some((*path.ancestors().find_map(|directory| self.module_by_directory.get(directory))?, path))
        })
    }
}

/// A directory that a build reaches through a symbolic link or a relative path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DirectoryAlias {
    pub canonical_path: PathBuf,
    /// The equivalent path inside the module.
    pub logical_path: PathBuf,
}

impl DirectoryAlias {
    pub fn to_logical_path(&self, path: &Path) -> Option<PathBuf> {
        Some(self.logical_path.join(path.strip_prefix(&self.canonical_path).ok()?))
    }
}
