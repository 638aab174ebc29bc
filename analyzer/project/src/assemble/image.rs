//! Merges the options and metadata of one image.

use super::plan::ImagePlan;
use crate::build_model::ClassPathIndex;
use crate::bundled_configuration::{BundledConfiguration, read_referenced_metadata};
use crate::configured_classes::find_configured_classes;
use crate::edit::InsertionPoint;
use crate::file_reader::FileReader;
use crate::image::{Framework, Image, PolicyCompleteness};
use crate::init_entry::is_initialization_option;
use crate::init_entry::{EntryOrigin, InitEntry, RequestedInitKind};
use crate::inputs::GraalVmVersion;
use crate::layout;
use crate::metadata::{MetadataProvider, ReachabilityMetadata, Registrations};
use crate::module_descriptor::{ImageBuild, ModuleDescriptor};
use crate::options::{OptionContext, Options};
use crate::render::OptionSyntax;
use crate::spanned_string::SpannedString;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

/// The shared metadata repository marks these `override`, so the build plugins exclude the configuration in their jars.
const OVERRIDDEN_ARTIFACTS: [&str; 16] = [
    "grpc-core",
    "grpc-netty",
    "grpc-netty-shaded",
    "netty-buffer",
    "netty-codec-http",
    "netty-codec-http2",
    "netty-common",
    "netty-handler",
    "netty-resolver-dns",
    "netty-transport",
    "opentelemetry-exporter-jaeger",
    "opentelemetry-exporter-logging",
    "opentelemetry-exporter-otlp",
    "opentelemetry-exporter-zipkin",
    "opentelemetry-sdk-metrics",
    "opentelemetry-sdk-trace",
];

/// The inputs that all images share.
pub struct ImageBuilder<'a> {
    pub files: &'a FileReader<'a>,
    pub descriptors: &'a [ModuleDescriptor],
    /// Indexed by module.
    pub bundled_by_module: &'a [Vec<BundledConfiguration>],
    pub dependencies: Vec<BundledConfiguration>,
    pub class_paths: &'a ClassPathIndex,
    pub command_line: Options,
    pub version: GraalVmVersion,
}

impl ImageBuilder<'_> {
    pub fn build_image(&self, plan: ImagePlan) -> Image {
        let descriptor = &self.descriptors[plan.module];
        let is_built = plan.build.is_some();
        let build = plan.build.unwrap_or_default();
        let (mut options, metadata) = self.merge_configuration(plan.module, &build);
        let framework = if build.is_quarkus { Some(Framework::Quarkus) } else { descriptor.detect_framework() };
        let is_quarkus = is_built && framework == Some(Framework::Quarkus);
        let declaration = build.declaration.map(|span| span.to_location());
        let is_helidon_2_or_3 =
            descriptor.helidon_version.as_ref().is_some_and(|version| version.starts_with(['2', '3']));
        let default_entry = if is_quarkus {
            Some(("", "Quarkus"))
        } else {
            (is_built && is_helidon_2_or_3).then_some(("io.helidon", "Helidon"))
        };
        let default_entry = default_entry.map(|(name, framework_name)| {
            InitEntry::new(
                name,
                RequestedInitKind::BuildTime,
                EntryOrigin::Framework(framework_name),
                declaration.clone(),
            )
        });
        options.init_entries.splice(0..0, default_entry);
        let members = || plan.members.iter().map(|&member| &self.descriptors[member]);
        let libraries = || members().flat_map(|member| &member.libraries);
        let insertion_point = options
            .argument_file_point
            .unwrap_or_else(|| self.choose_insertion_point(plan.module, build.insertion_point, &build.arguments));
        let (options_file, syntax) = insertion_point.get_target_file();
        Image {
            name: build.name.unwrap_or_else(|| descriptor.module.name.clone()),
            module: plan.module,
            policy_completeness: match (is_built, options.is_incomplete || members().any(|member| member.is_incomplete))
            {
                (false, _) => PolicyCompleteness::OptionsOnly,
                (true, false) => PolicyCompleteness::Complete,
                (true, true) => PolicyCompleteness::Unevaluated,
            },
            framework,
            build_location: declaration,
            init_entries: options.init_entries,
            features: options.features,
            has_strict_image_heap: match self.version {
                GraalVmVersion::V17 => false,
                GraalVmVersion::V21 => options.has_strict_image_heap || is_quarkus,
                _ => true,
            },
            installs_exit_handlers: options.installs_exit_handlers.unwrap_or(
                (self.version >= GraalVmVersion::V25 && !options.is_shared_library)
                    || matches!(framework, Some(Framework::Quarkus | Framework::Micronaut)),
            ),
            requires_exact_metadata: options.requires_exact_metadata,
            allows_runtime_class_loading: options.allows_runtime_class_loading,
            future_defaults: expand_future_defaults(&options.future_defaults, self.version),
            metadata,
            generates_metadata: framework.is_some() || libraries().any(|(_, artifact)| artifact == "picocli-codegen"),
            has_exact_arguments: build.is_argument_file,
            is_shared_library: options.is_shared_library,
            system_properties: options.system_properties,
            configured_classes: members()
                .filter(|_| is_built)
                .flat_map(|member| find_configured_classes(self.files, member))
                .collect(),
            dependency_declarations: members()
                .flat_map(|member| &member.dependency_declarations)
                .filter_map(|artifact| Some((artifact.to_string(), artifact.to_location()?)))
                .collect(),
            main_class: build.main_class.or(options.main_class),
            modules: plan.members,
            options_syntax: syntax,
            options_file,
            bundled_arguments: self.bundled_by_module[plan.module].iter().find_map(|bundled| bundled.arguments.clone()),
            insertion_point,
        }
    }

    fn merge_configuration(&self, index: usize, build: &ImageBuild) -> (Options, ReachabilityMetadata) {
        let descriptor = &self.descriptors[index];
        let module = &descriptor.module;
        let directory = build.working_directory.as_ref().unwrap_or(&module.directory);
        let context = OptionContext {
            files: self.files,
            origin: EntryOrigin::ProjectFile,
            directory: Some(directory),
            allows_only_options: false,
        };
        let mut build_options = Options::parse(&build.arguments, &context);
        for problem in
            build.ambiguity.iter().chain(descriptor.missing_parent.iter().filter(|_| build.declaration.is_some()))
        {
            self.files.report_problem(problem.clone());
            build_options.is_incomplete = true;
        }
        build_options.append(&self.command_line);
        let (mut options, mut metadata) = (Options::default(), ReachabilityMetadata::default());
        let project_configuration = module.dependencies.iter().chain([&index]).flat_map(|&member| {
            self.bundled_by_module[member]
                .iter()
                .map(move |bundled| (MetadataProvider::Project, &*self.descriptors[member].module.name, bundled))
        });
        for (provider, artifact, bundled) in self
            .dependencies
            .iter()
            .filter(|bundled| !self.class_paths.excludes(&module.directory, &bundled.container))
            .map(|bundled| (MetadataProvider::Dependency, "", bundled))
            .chain(project_configuration)
        {
            let is_excluded = build_options.exclusions.iter().any(|(jar, resource)| {
                (jar.is_match(&bundled.container.to_string_lossy())
                    || (!artifact.is_empty() && jar.is_match(&format!("{artifact}.jar"))))
                    && (resource.is_match(&format!("/{}", bundled.name)) || resource.is_match(&bundled.name))
            });
            if !is_excluded {
                // The metadata of an overridden jar stands in for the repository's, which is not read.
                let is_overridden = build.uses_metadata_repository && is_overridden_by_repository(&bundled.container);
                if !is_overridden && !(build_options.is_compatibility_mode && self.version >= GraalVmVersion::V25_1) {
                    options.append(&bundled.options);
                }
                bundled.metadata.iter().for_each(|file| metadata.add_file(provider, file.clone()));
            }
        }
        let open = |name: &str, is_resource| {
            let bases = if is_resource { descriptor.list_resource_directories() } else { vec![directory.clone()] };
            bases.iter().find_map(|base| self.files.open(&layout::join_normalized(base, name)).transpose()).transpose()
        };
        read_referenced_metadata(self.files, &build_options.metadata, &open)
            .into_iter()
            .for_each(|file| metadata.add_file(MetadataProvider::Project, file));
        options.append(&build_options);
        options.argument_file_point = build_options.argument_file_point;
        if !options.preserved.is_empty() {
            metadata.add_file(MetadataProvider::Project, Arc::new(Registrations::preserve(&options.preserved)));
        }
        (options, metadata)
    }

    /// Every build tool reads `native-image.properties`, so it is the fallback. An existing one also takes precedence
    /// over a shell command that has no initialization option.
    fn choose_insertion_point(
        &self,
        module: usize,
        in_build: Option<InsertionPoint>,
        arguments: &[SpannedString],
    ) -> InsertionPoint {
        let in_properties = self.bundled_by_module[module].iter().find_map(|bundled| bundled.insertion_point.clone());
        let is_plain_command = in_build.as_ref().is_some_and(|it| it.get_target_file().1 == OptionSyntax::Shell)
            && !arguments.iter().any(|argument| is_initialization_option(argument));
        let preferred = if is_plain_command { in_properties.or(in_build) } else { in_build.or(in_properties) };
        let default_file = || self.descriptors[module].module.get_default_options_file();
        preferred.unwrap_or_else(|| InsertionPoint::EndOfFile(default_file(), OptionSyntax::Properties))
    }
}

fn is_overridden_by_repository(jar: &Path) -> bool {
    let is_version =
        |rest: &str| rest.strip_prefix('-').is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()));
    OVERRIDDEN_ARTIFACTS
        .iter()
        .any(|artifact| layout::get_file_name(jar).strip_prefix(artifact).is_some_and(is_version))
}

fn expand_future_defaults(option_values: &[String], version: GraalVmVersion) -> Vec<String> {
    const ALL: [&str; 5] = [
        "run-time-initialize-security-providers",
        "run-time-initialize-file-system-providers",
        "complete-reflection-types",
        "run-time-initialize-resource-bundles",
        "class-for-name-respects-class-loader",
    ];
    let available = if version >= GraalVmVersion::V25_1 { &ALL[..] } else { &ALL[..3] };
    let mut values = BTreeSet::new();
    for value in option_values {
        match value.as_str() {
            "none" => values.clear(),
            "all" => values.extend(available),
            "run-time-initialize-jdk" => {
                values.extend(available.iter().filter(|value| value.starts_with("run-time-initialize")))
            }
            other => values.extend([other]),
        }
    }
    values.into_iter().map(str::to_owned).collect()
}
