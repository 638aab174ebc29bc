//! An in-memory project. `jars/NAME/` represents a dependency, and `overrides` the command line.

use clinit_project::{ClasspathResource, GraalVmVersion, Overrides, Project, is_build_file};
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct Fixture {
    pub root: PathBuf,
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    overrides: Overrides,
}

impl Fixture {
    pub fn load_all() -> Vec<Self> {
        let directory = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join("testdata/builds");
        let mut roots: Vec<PathBuf> = directory.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        roots.sort();
        roots.into_iter().map(Self::load).collect()
    }

    fn load(root: PathBuf) -> Self {
        let paths =
            ignore::WalkBuilder::new(&root).standard_filters(false).build().map(|entry| entry.unwrap().into_path());
        let paths = paths.filter(|path| path.is_file() && !path.ends_with("expect"));
        let files = paths.map(|path| (path.clone(), std::fs::read(path).unwrap())).collect();
        let mut overrides = Overrides::default();
        for line in std::fs::read_to_string(root.join("overrides")).unwrap_or_default().lines() {
            match line {
                "--graalvm 21" => overrides.graalvm = GraalVmVersion::V21,
                "--native-image no" => overrides.native_image = Some(false),
                argument => overrides.arguments.push(argument.to_owned()),
            }
        }
        Self { root, files, overrides }
    }

    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.files.get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    pub fn read_project(&self) -> Project {
        let jars = self.root.join("jars");
        let to_resource = |(path, bytes): (&PathBuf, &Vec<u8>)| {
            let relative_path = path.strip_prefix(&jars).ok()?.to_str()?.replace('\\', "/");
            let (jar, name) = relative_path.split_once('/')?;
            Some(ClasspathResource { path: jars.join(jar), name: name.to_owned(), bytes: bytes.clone() })
        };
        let dependencies: Vec<ClasspathResource> = self.files.iter().filter_map(to_resource).collect();
        let files: Vec<PathBuf> =
            self.files.keys().filter(|path| is_build_file(path) && !path.starts_with(&jars)).cloned().collect();
        Project::read(
            std::slice::from_ref(&self.root),
            &files,
            &|path| self.read(path),
            &dependencies,
            &[],
            &self.overrides,
        )
    }
}
