//! Builds the module graph and determines which modules build an image.

use crate::build_model::{BuildModel, apply_module};
use crate::bundled_configuration::BundledConfiguration;
use crate::file_reader::FileReader;
use crate::image::Framework;
use crate::init_entry::EntryOrigin;
use crate::inputs::ClasspathResource;
use crate::layout::BuildFileKind;
use crate::module_descriptor::{ImageBuild, ModuleDescriptor, PluginApplication};
use crate::shell_script::ShellScript;
use crate::{gradle, layout, maven, quarkus, shell_script};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

type BuildFiles<'a> = [(&'a Path, BuildFileKind)];

#[derive(Default)]
pub struct ModuleGraph {
    pub descriptors: Vec<ModuleDescriptor>,
    pub module_by_directory: FxHashMap<PathBuf, usize>,
}

impl ModuleGraph {
    /// The modules that Maven and Gradle define.
    pub fn read(files: &FileReader, build_files: &BuildFiles) -> Self {
        let filter_by_kind =
            |kind| build_files.iter().filter(|file| file.1 == kind).map(|file| file.0).collect::<Vec<_>>();
        let mut modules = Self::default();
        let descriptors = maven::read_modules(files, &filter_by_kind(BuildFileKind::Pom))
            .into_iter()
            .chain(gradle::read_modules(files, &filter_by_kind(BuildFileKind::Gradle)));
        descriptors.for_each(|descriptor| modules.add_module(descriptor));
        modules
    }

    pub fn apply_build_model(&mut self, files: &FileReader, model: &BuildModel) {
        for resolved in &model.modules {
            self.add_module(ModuleDescriptor::new(&resolved.directory));
            apply_module(files, &mut self.descriptors[self.module_by_directory[&resolved.directory]], resolved);
        }
    }

    /// Adds the directories and jars that no build file defines, and resolves the dependencies between modules.
    pub fn add_implicit_modules(
        &mut self,
        files: &FileReader,
        roots: &[PathBuf],
        build_files: &BuildFiles,
        jar_resources: &[ClasspathResource],
    ) {
        let conventional = build_files
            .iter()
            .filter(|file| file.1 != BuildFileKind::Gradle)
            .filter_map(|file| layout::find_conventional_module(file.0));
        let mut implicit_modules: Vec<&Path> = conventional
            .chain(roots.iter().chain(jar_resources.iter().map(|resource| &resource.path)).map(|path| &**path))
            .collect();
        let scripts = build_files
            .iter()
            .filter(|file| file.1 == BuildFileKind::ShellScript && self.find_owner(file.0).is_none())
            .map(|file| file.0);
        implicit_modules.extend(
            scripts
                .filter(|path| !shell_script::read_script(files, path).builds.is_empty())
                .map(shell_script::find_target_directory),
        );
        implicit_modules.sort();
        implicit_modules.dedup();
        // A directory or jar inside a module belongs to that module.
        implicit_modules.retain(|path| self.find_owner(path).is_none());
        implicit_modules.into_iter().for_each(|path| self.add_module(ModuleDescriptor::new(path)));
        self.resolve_transitive_dependencies();
    }

    /// Reads the files below `META-INF/native-image/` of each module.
    pub fn read_bundled_configuration(
        &self,
        files: &FileReader,
        build_files: &BuildFiles,
        jar_resources: &[ClasspathResource],
    ) -> Vec<Vec<BundledConfiguration>> {
        let mut jars: Vec<&ClasspathResource> = jar_resources.iter().collect();
        jars.sort_by_key(|resource| (&resource.path, &resource.name));
        let read = |(paths, descriptor): (Vec<&Path>, &ModuleDescriptor)| {
            paths.into_iter().map(|path| BundledConfiguration::from_file(files, path, descriptor)).collect()
        };
        let mut bundled: Vec<Vec<BundledConfiguration>> = self
            .group_files_by_module(build_files, BuildFileKind::BundledConfiguration)
            .into_par_iter()
            .zip(&self.descriptors)
            .map(read)
            .collect();
        for resource in jars {
            if let Some(module) = self.find_owner(&resource.path) {
                bundled[module].push(BundledConfiguration::from_resource(
                    files,
                    resource,
                    jar_resources,
                    EntryOrigin::ProjectFile,
                ));
            }
        }
        bundled
    }

    /// Removes and returns every image build, with the index of its module.
    pub fn take_builds(&mut self, files: &FileReader, build_files: &BuildFiles) -> Vec<(usize, ImageBuild)> {
        let mut is_used = vec![false; self.descriptors.len()];
        self.descriptors
            .iter()
            .flat_map(|descriptor| &descriptor.module.dependencies)
            .for_each(|&used| is_used[used] = true);
        let read = |paths: Vec<&Path>| paths.into_iter().map(|path| shell_script::read_script(files, path)).collect();
        let scripts: Vec<Vec<ShellScript>> =
            self.group_files_by_module(build_files, BuildFileKind::ShellScript).into_par_iter().map(read).collect();
        let configurations = self.group_files_by_module(build_files, BuildFileKind::ApplicationConfiguration);
        let aggregators: Vec<Option<usize>> = (self.descriptors.iter())
            .map(|descriptor| {
                self.find_owner(descriptor.module.directory.parent()?)
                    .filter(|&parent| self.descriptors[parent].is_aggregator)
            })
            .collect();
        self.descriptors.par_iter_mut().enumerate().for_each(|(module, descriptor)| {
            descriptor.builds.retain(|build| build.plugin_application != PluginApplication::Shared || !is_used[module]);
            let applicable_scripts: Vec<&ShellScript> =
                [module].iter().chain(&aggregators[module]).flat_map(|&index| &scripts[index]).collect();
            add_framework_build(files, descriptor, &configurations[module], &applicable_scripts, is_used[module]);
        });
        for (module, scripts) in scripts.into_iter().enumerate() {
            let builds: Vec<_> = scripts.into_iter().flat_map(|script| script.builds).collect();
            self.add_script_builds(module, builds);
        }
        let descriptors = self.descriptors.iter_mut().enumerate();
        descriptors
            .flat_map(|(module, descriptor)| descriptor.builds.drain(..).map(move |build| (module, build)))
            .collect()
    }

    /// Assigns each of `builds` to the module that it references, unless that module declares a build.
    fn add_script_builds(&mut self, owner: usize, builds: Vec<ImageBuild>) {
        let directory = &self.descriptors[owner].module.directory;
        let find_target_module = |build: &ImageBuild| {
            // A script in a subdirectory builds a sample or a tool, not the module.
            build
                .declaration
                .as_ref()
                .filter(|span| directory.starts_with(shell_script::find_target_directory(&span.source.path)))?;
            let paths = build.arguments.iter().flat_map(|argument| argument.split(':'));
            let mut referenced_modules = paths
                .filter(|path| path.contains('/'))
                .filter_map(|path| self.find_owner(&layout::join_normalized(directory, path)));
            let module = referenced_modules
                .find(|&module| module != owner)
                .filter(|_| self.descriptors[owner].is_aggregator)
                .unwrap_or(owner);
            let descriptor = &self.descriptors[module];
            (!descriptor.is_aggregator
                && descriptor.builds.iter().all(|build| build.plugin_application == PluginApplication::Implicit))
            .then_some(module)
        };
        let targets: Vec<Option<usize>> = builds.iter().map(find_target_module).collect();
        for (build, module) in builds.into_iter().zip(targets) {
            self.descriptors[owner].mentions_native_image = true;
            if let Some(module) = module {
                self.descriptors[module].builds.retain(|build| build.plugin_application != PluginApplication::Implicit);
                self.descriptors[module].builds.push(build);
            }
        }
    }

    /// If Maven and Gradle both describe a directory, the one that builds an image takes precedence.
    fn add_module(&mut self, descriptor: ModuleDescriptor) {
        let index =
            *self.module_by_directory.entry(descriptor.module.directory.clone()).or_insert(self.descriptors.len());
        match self.descriptors.get_mut(index) {
            None => self.descriptors.push(descriptor),
            Some(earlier) if earlier.builds.is_empty() && !descriptor.builds.is_empty() => *earlier = descriptor,
            Some(_) => {}
        }
    }

    fn find_owner(&self, path: &Path) -> Option<usize> {
        path.ancestors().find_map(|directory| self.module_by_directory.get(directory).copied())
    }

    /// Groups the non-test files of `kind` by module index.
    fn group_files_by_module<'a>(&self, build_files: &BuildFiles<'a>, kind: BuildFileKind) -> Vec<Vec<&'a Path>> {
        let mut files_by_module = vec![Vec::new(); self.descriptors.len()];
        for &(path, _) in build_files.iter().filter(|file| file.1 == kind) {
            if let Some(module) = self.find_owner(path).filter(|&module| !self.descriptors[module].module.is_test(path))
            {
                files_by_module[module].push(path);
            }
        }
        files_by_module
    }

    fn resolve_transitive_dependencies(&mut self) {
        let list_local_dependencies = |descriptor: &ModuleDescriptor| {
            descriptor
                .dependency_directories
                .iter()
                .filter_map(|directory| self.module_by_directory.get(directory).copied())
                .collect()
        };
        let direct_dependencies: Vec<Vec<usize>> = self.descriptors.iter().map(list_local_dependencies).collect();
        self.descriptors.par_iter_mut().enumerate().for_each(|(module, descriptor)| {
            let (mut is_reached, mut worklist) = (vec![false; direct_dependencies.len()], vec![module]);
            while let Some(next) = worklist.pop() {
                worklist.extend(
                    direct_dependencies[next].iter().filter(|&&used| !std::mem::replace(&mut is_reached[used], true)),
                );
            }
            descriptor.module.dependencies =
                (0..direct_dependencies.len()).filter(|&other| is_reached[other] && other != module).collect();
        });
    }
}

/// Adds the build of a Quarkus or Helidon application, which needs no GraalVM plugin.
fn add_framework_build(
    files: &FileReader,
    descriptor: &mut ModuleDescriptor,
    paths: &[&Path],
    scripts: &[&ShellScript],
    is_used: bool,
) {
    if descriptor.is_aggregator {
        return;
    }
    let framework = descriptor.detect_framework();
    let dockerfile = || shell_script::find_native_dockerfile(scripts);
    if framework == Some(Framework::Helidon) && descriptor.builds.is_empty() && !is_used {
        let declaration = dockerfile();
        descriptor.builds.extend(declaration.is_some().then(|| ImageBuild { declaration, ..ImageBuild::default() }));
    }
    if framework.is_some_and(|framework| framework != Framework::Quarkus) {
        return;
    }
    let configuration = quarkus::Configuration::read(files, descriptor, paths, scripts);
    descriptor.module.quarkus_arguments = configuration.find_argument_setting();
    let is_in_module =
        |entry: &quarkus::ProfileSetting| entry.setting.span.source.path.starts_with(&descriptor.module.directory);
    let is_application = descriptor.quarkus_plugin == Some(PluginApplication::Direct)
        || (!is_used
            && (descriptor.quarkus_plugin.is_some() || configuration.find_native_switch().is_some_and(is_in_module)))
        || (!is_used && framework.is_some() && (!paths.is_empty() || dockerfile().is_some()));
    if let Some(build) = configuration.create_build(descriptor, scripts).filter(|_| is_application) {
        descriptor.is_incomplete |= configuration.is_incomplete;
        descriptor.builds = vec![build];
    } else if configuration.disables_native_build() {
        descriptor.module.rules_out_native_image = true;
    } else {
        descriptor.mentions_native_image |= descriptor.quarkus_plugin.is_some();
    }
}
