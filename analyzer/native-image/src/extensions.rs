//! The Quarkus extensions on the class path, what their deployment artifacts request, and the libraries that they cover.

use crate::build_steps::BuildSteps;
use clinit_bytecode::Jar;
use clinit_database::{Program, SkippedInput, UnitContent, UnitId, Workspace};
use clinit_ir::ClassId;
use clinit_project::{EntryOrigin, Framework, InitEntry, RequestedInitKind};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::PathBuf;
use std::sync::OnceLock;

const DESCRIPTOR_NAME: &str = "META-INF/quarkus-extension.properties";

/// Quarkus keeps these at run time, although it moves the rest of the JDK to build time.
const RUN_TIME_PACKAGES: [&str; 7] =
    ["com.sun.imageio", "java.awt", "javax.imageio", "sun.awt", "sun.datatransfer", "sun.font", "sun.java2d"];

/// A jar on the class path, or a nested jar.
type LibraryId = (UnitId, u32);

/// The Quarkus extension coverage of a dependency class of a dependency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExtensionCoverage {
    None,
    /// Extensions refer to its library, and their build steps were read.
    Read,
    /// An extension refers to its library, and its deployment artifact is not available.
    Unread,
    /// A build step rewrites the class, so the image has other code.
    Transformed,
}

#[derive(Default)]
pub struct QuarkusExtensions(OnceLock<ExtensionIndex>);

#[derive(Default)]
struct ExtensionIndex {
    extensions: Vec<Extension>,
    coverage_by_library: FxHashMap<LibraryId, ExtensionCoverage>,
    transformed_classes: FxHashSet<String>,
}

struct Extension {
    library: LibraryId,
    path: PathBuf,
    /// The Maven coordinates of the deployment artifact.
    coordinates: String,
    deployment: Option<(PathBuf, BuildSteps)>,
}

impl QuarkusExtensions {
    /// Must precede the queries.
    pub fn load(&self, workspace: &Workspace) {
        if workspace.project().images.iter().any(|image| image.framework == Some(Framework::Quarkus)) {
            self.0.get_or_init(|| ExtensionIndex::new(workspace));
        }
    }

    pub fn get_coverage(&self, program: &Program, class: ClassId) -> ExtensionCoverage {
        let Some(index) = self.0.get() else { return ExtensionCoverage::None };
        if index.transformed_classes.contains(program.classes().name(class).as_str()) {
            return ExtensionCoverage::Transformed;
        }
        index.coverage_by_library.get(&program.classes().library_id(class)).copied().unwrap_or(ExtensionCoverage::None)
    }

    /// `entries` without those that the extensions exclude, and with those that they and Quarkus add.
    pub fn apply_to_entries(&self, entries: &[InitEntry]) -> Vec<InitEntry> {
        let patterns = self.list_deployments().flat_map(|(_, steps)| &steps.excluded_jars);
        // A pattern matches `group.artifact-version.jar`, the name that Quarkus gives its copy of a jar.
        let artifacts: Vec<&str> = patterns.filter_map(|pattern| pattern.rsplit("\\.").next()).collect();
        let is_excluded = |entry: &InitEntry| match &entry.origin {
            EntryOrigin::Dependency(jar) => {
                artifacts.iter().any(|name| jar.file_name().unwrap_or_default().to_string_lossy().contains(name))
            }
            _ => false,
        };
        let built_in = RUN_TIME_PACKAGES
            .map(|name| InitEntry::new(name, RequestedInitKind::RunTime, EntryOrigin::Framework("Quarkus"), None));
        let requested = self.list_deployments().flat_map(|(path, steps)| {
            steps
                .deferred_names
                .iter()
                .map(|(name, kind)| InitEntry::new(name, *kind, EntryOrigin::Dependency(path.clone()), None))
        });
        entries.iter().filter(|entry| !is_excluded(entry)).cloned().chain(built_in).chain(requested).collect()
    }

    pub fn list_features(&self) -> impl Iterator<Item = &str> {
        self.list_deployments().flat_map(|(_, steps)| &steps.features).map(String::as_str)
    }

    /// The extensions whose deployment artifacts are not available.
    pub fn list_skipped_inputs(&self) -> Vec<SkippedInput> {
        let unread = self.list_extensions().filter(|extension| extension.deployment.is_none());
        unread
            .map(|it| SkippedInput::QuarkusDeployment { path: it.path.clone(), artifact: it.coordinates.clone() })
            .collect()
    }

    fn list_extensions(&self) -> impl Iterator<Item = &Extension> {
        self.0.get().into_iter().flat_map(|index| &index.extensions)
    }

    fn list_deployments(&self) -> impl Iterator<Item = &(PathBuf, BuildSteps)> {
        self.list_extensions().filter_map(|extension| extension.deployment.as_ref())
    }
}

impl ExtensionIndex {
    #[tracing::instrument(name = "read_quarkus_extensions", skip_all)]
    fn new(workspace: &Workspace) -> Self {
        let (program, classes) = (workspace.program(), workspace.program().classes());
        let mut descriptors = Vec::new();
        for (id, unit) in classes.units() {
            let UnitContent::Jar(jar) = &unit.content else { continue };
            for (_, entry) in jar.resources().filter(|(name, _)| *name == DESCRIPTOR_NAME) {
                descriptors.push((
                    (id, jar.archive_index(entry)),
                    &unit.path,
                    jar.read_entry(entry).unwrap_or_default(),
                ));
            }
        }
        let has_exact_arguments = workspace.project().images.iter().any(|image| image.has_exact_arguments);
        let read_extension = |(library, path, descriptor): (LibraryId, &PathBuf, Vec<u8>)| {
            let (coordinates, deployment_path) = workspace.project().find_deployment_artifact(path, &descriptor);
            let deployment = deployment_path.filter(|_| !has_exact_arguments).and_then(|path| {
                let steps = Jar::open(&path, workspace.inputs().overrides.graalvm.get_java_version())
                    .and_then(|jar| BuildSteps::read(&jar));
                Some((path.clone(), steps.map_err(|cause| program.problems().report(&path, cause)).ok()?))
            });
            // The generated Feature of an argument file has the results of all build steps.
            let deployment = deployment.or_else(|| has_exact_arguments.then(|| (path.clone(), BuildSteps::default())));
            Extension { library, path: path.clone(), coordinates, deployment }
        };
        let mut index =
            Self { extensions: descriptors.into_par_iter().map(read_extension).collect(), ..Self::default() };
        let covered: Vec<_> =
            index.extensions.par_iter().map(|extension| extension.list_covered_libraries(program)).collect();
        for (extension, libraries) in index.extensions.iter().zip(covered) {
            let coverage =
                if extension.deployment.is_some() { ExtensionCoverage::Read } else { ExtensionCoverage::Unread };
            for library in libraries {
                index
                    .coverage_by_library
                    .entry(library)
                    .and_modify(|known| *known = coverage.max(*known))
                    .or_insert(coverage);
            }
            index
                .transformed_classes
                .extend(extension.deployment.iter().flat_map(|(_, steps)| steps.transformed_classes.clone()));
        }
        index
    }
}

impl Extension {
    /// The extension itself, and the libraries that its classes or build steps refer to.
    fn list_covered_libraries(&self, program: &Program) -> FxHashSet<LibraryId> {
        let classes = program.classes();
        let members = classes
            .unit(self.library.0)
            .classes
            .iter()
            .copied()
            .filter(|&class| classes.library_id(class) == self.library);
        let referenced = members
            .flat_map(|class| program.loader().class_file(class))
            .flat_map(|file| file.list_referenced_classes());
        let deferred =
            self.deployment.iter().flat_map(|(_, steps)| steps.deferred_names.iter().map(|(name, _)| name.clone()));
        let libraries =
            referenced.chain(deferred).flat_map(|name| classes.find_all(&name)).map(|&class| classes.library_id(class));
        libraries.chain([self.library]).collect()
    }
}
