//! Assembles modules, their builds and their bundled configuration into images.

mod image;
mod modules;
mod plan;

use crate::bundled_configuration::BundledConfiguration;
use crate::file_reader::{FileReader, ReadFile};
use crate::init_entry::EntryOrigin;
use crate::inputs::{ClasspathResource, Overrides};
use crate::layout::{self, BuildFileKind};
use crate::module_descriptor::PluginApplication;
use crate::options::{OptionContext, Options};
use crate::project::Project;
use crate::spanned_string::SpannedString;
use plan::{ImagePlan, plan_images};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

impl Project {
    /// `paths` are the files below `roots` that [`crate::is_build_file`] accepts. All paths are absolute.
    pub fn read(
        roots: &[PathBuf],
        paths: &[PathBuf],
        read: ReadFile<'_>,
        dependencies: &[ClasspathResource],
        jar_resources: &[ClasspathResource],
        overrides: &Overrides,
    ) -> Self {
        let files = FileReader::new(read);
        let paths = if overrides.argument_file.is_some() { &[] } else { paths };
        let mut base_directories: FxHashSet<PathBuf> = roots.iter().cloned().collect();
        let mut modules = modules::ModuleGraph::read(&files, &classify_build_files(&base_directories, paths));
        // A listed module is not build output, even below a directory named `out`.
        base_directories.extend(
            modules
                .descriptors
                .iter()
                .flat_map(|descriptor| descriptor.module.submodule_directories.clone())
                .filter(|directory| modules.module_by_directory.contains_key(directory)),
        );
        let model = overrides.build_model.clone().unwrap_or_default();
        modules.apply_build_model(&files, &model);
        base_directories.extend(model.list_resource_directories().cloned());
        let paths = &Vec::from_iter(paths.iter().cloned().chain(model.list_bundled_files()));
        let build_files = classify_build_files(&base_directories, paths);
        modules.add_implicit_modules(&files, roots, &build_files, jar_resources);
        let mut project = Self::default();
        if overrides.native_image != Some(false) {
            let is_image_forced = overrides.native_image == Some(true)
                || overrides.argument_file.is_some()
                || !overrides.arguments.is_empty();
            let bundled = modules.read_bundled_configuration(&files, &build_files, jar_resources);
            let builds = modules.take_builds(&files, &build_files);
            project.uses_native_image = is_image_forced
                || bundled.iter().flatten().any(|bundled| !bundled.is_precautionary)
                || builds.iter().any(|(_, build)| build.plugin_application != PluginApplication::Implicit)
                || modules.descriptors.iter().any(|descriptor| descriptor.mentions_native_image);
            let plans = match (&overrides.argument_file, &mut modules.descriptors[..]) {
                (Some(file), descriptors @ [_, ..]) => {
                    let build = file.create_build(&files, &mut descriptors[0]);
                    descriptors[0].module.dependencies = (1..descriptors.len()).collect();
                    vec![ImagePlan { module: 0, members: (0..descriptors.len()).collect(), build: Some(build) }]
                }
                (_, descriptors) => plan_images(descriptors, builds, &bundled, is_image_forced),
            };
            let dependencies = if plans.is_empty() { &[] } else { dependencies };
            let read_dependency = |resource: &ClasspathResource| {
                BundledConfiguration::from_resource(
                    &files,
                    resource,
                    dependencies,
                    EntryOrigin::Dependency(resource.path.clone()),
                )
            };
            let mut dependencies: Vec<BundledConfiguration> = dependencies.par_iter().map(read_dependency).collect();
            dependencies.sort_by(|a, b| (&a.container, &a.name).cmp(&(&b.container, &b.name)));
            let arguments: Vec<SpannedString> =
                overrides.arguments.iter().map(|argument| SpannedString::synthetic(argument)).collect();
            let directory = roots.first().map(PathBuf::as_path);
            let command_line = Options::parse(
                &arguments,
                &OptionContext {
                    files: &files,
                    origin: EntryOrigin::CommandLine,
                    directory,
                    allows_only_options: false,
                },
            );
            let (descriptors, version) = (&modules.descriptors[..], overrides.graalvm);
            let builder = image::ImageBuilder {
                files: &files,
                descriptors,
                bundled_by_module: &bundled,
                class_paths: &model.class_paths,
                dependencies,
                command_line,
                version,
            };
            project.images = plans.into_par_iter().map(|plan| builder.build_image(plan)).collect();
        }
        project.images_by_module = vec![Vec::new(); modules.descriptors.len()];
        for (index, image) in project.images.iter().enumerate() {
            image.modules.iter().for_each(|&module| project.images_by_module[module].push(index));
        }
        project.modules = modules.descriptors.into_iter().map(|descriptor| descriptor.module).collect();
        project.module_by_directory = modules.module_by_directory;
        project.problems = files.into_problems();
        project
    }
}

/// Classifies `paths` and sorts them, without build output and test fixtures.
fn classify_build_files<'a>(
    base_directories: &FxHashSet<PathBuf>,
    paths: &'a [PathBuf],
) -> Vec<(&'a Path, BuildFileKind)> {
    let classify_path = |path: &'a PathBuf| {
        let base_directory = path.ancestors().find(|&directory| base_directories.contains(directory));
        let relative_path = base_directory.and_then(|directory| path.strip_prefix(directory).ok()).unwrap_or(path);
        layout::classify_build_file(path)
            .filter(|&kind| !layout::is_copy_or_fixture(relative_path, kind))
            .map(|kind| (&**path, kind))
    };
    let mut build_files: Vec<_> = paths.iter().filter_map(classify_path).collect();
    build_files.sort_by_key(|(path, _)| path.as_os_str());
    build_files.dedup();
    build_files
}
