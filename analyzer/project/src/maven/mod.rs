//! Reads Maven builds.

mod effective_pom;
mod native_plugin;
mod reactor;

use crate::edit::InsertionPoint;
use crate::file_reader::FileReader;
use crate::formats::setting::Setting;
use crate::formats::xml::Element;
use crate::layout::{get_parent, join_normalized};
use crate::module_descriptor::{ImageBuild, ModuleDescriptor, PluginApplication};
use crate::quarkus;
use crate::render::ArgumentEncoding;
use crate::resources::Resources;
use effective_pom::{EffectivePom, NATIVE_PLUGIN_ARTIFACT};
use encoding_rs::Encoding;
use rayon::prelude::*;
use reactor::{Pom, Reactor};
use std::path::{Path, PathBuf};

pub fn read_modules(files: &FileReader, paths: &[&Path]) -> Vec<ModuleDescriptor> {
    let reactor = Reactor::load(files, paths);
    (0..reactor.poms.len()).into_par_iter().map(|index| describe_module(files, &reactor, index)).collect()
}

/// The directories of the modules that the POM in `directory` lists.
pub fn list_module_directories(files: &FileReader, directory: &Path) -> Vec<PathBuf> {
    let modules = Pom::load(files, &directory.join("pom.xml")).map(|pom| pom.list_module_poms()).unwrap_or_default();
    modules.iter().map(|path| get_parent(path).to_owned()).collect()
}

pub fn inherits_from(files: &FileReader, child: &Path, parent: &Path) -> bool {
    let load = |directory: &Path| Pom::load(files, &directory.join("pom.xml"));
    load(child)
        .zip(load(parent))
        .is_some_and(|(child, parent)| child.get_parent_coordinates() == Some(parent.get_coordinates()))
}

fn describe_module(files: &FileReader, reactor: &Reactor, index: usize) -> ModuleDescriptor {
    let pom = &reactor.poms[index];
    let directory = get_parent(&pom.path);
    let mut descriptor = ModuleDescriptor::new(directory);
    let (parent_chain, is_complete) = reactor.resolve_parent_chain(files, index);
    descriptor.is_incomplete = !is_complete;
    let Some(root) = &pom.root else {
        descriptor.builds.extend(
            pom.native_plugin_span.clone().map(|span| ImageBuild { declaration: Some(span), ..ImageBuild::default() }),
        );
        return descriptor;
    };
    let model = EffectivePom::for_native_build(&parent_chain, directory);
    descriptor.is_aggregator = root.get_child_text("packaging") == "pom";
    descriptor.module.rules_out_native_image =
        matches!(root.get_child_text("packaging"), "war" | "ear" | "apk" | "aar");
    descriptor.missing_parent = reactor.find_missing_parent(index);
    descriptor.resources = read_resources(&model);
    let mut profiles = model.sections.iter().map(|section| section.element);
    descriptor.native_profile =
        profiles.rfind(|it| it.name() == "profile" && it.get_child_text("id") == "native").map(|it| it.tag.clone());
    descriptor.module.name = model.evaluate_child(root, "artifactId").unwrap_or(descriptor.module.name);
    descriptor.module.encoding = read_encoding(&model);
    let test_directory = model
        .sections
        .iter()
        .rev()
        .find_map(|section| section.element.find_descendant(&["build", "testSourceDirectory"]));
    let test_directory = test_directory
        .and_then(|element| Some(join_normalized(directory, model.interpolate_text(element).as_resolved()?)));
    descriptor
        .module
        .test_directories
        .extend(test_directory.filter(|tests| !directory.join("src/main").starts_with(tests)));
    descriptor.module.source_directories = read_source_directories(files, &model);
    descriptor.module.submodule_directories =
        pom.list_module_poms().iter().map(|path| get_parent(path).to_owned()).collect();
    read_libraries(&mut descriptor, &model, reactor, index);
    descriptor.mentions_native_image = model.find_plugin(NATIVE_PLUGIN_ARTIFACT).is_some();
    if !descriptor.is_aggregator {
        descriptor.builds = native_plugin::read_builds(&model, &parent_chain);
        if descriptor.builds.is_empty() && !descriptor.mentions_native_image {
            descriptor.builds.extend(read_micronaut_build(&model, &parent_chain));
        }
        descriptor.quarkus_plugin =
            model.find_plugin("quarkus-maven-plugin").map(|(_, plugin_application)| plugin_application);
        (descriptor.default_settings, descriptor.overriding_settings) = read_quarkus_settings(&model);
    }
    descriptor
}

fn read_source_directories(files: &FileReader, model: &EffectivePom) -> Vec<PathBuf> {
    let sections = || model.sections.iter().map(|section| section.element);
    let main_directory = sections().rev().find_map(|section| section.find_descendant(&["build", "sourceDirectory"]));
    if let Some(element) = main_directory.filter(|element| model.interpolate_text(element).is_unresolved()) {
        files.report_problem(
            element.tag.create_problem("cannot evaluate `sourceDirectory`; only the project directory is searched"),
        );
    }
    let maven4_sources = sections().flat_map(|section| section.get_children(&["build", "sources"]));
    let maven4_directories = maven4_sources
        .filter(|source| source.get_child_text("scope") != "test")
        .filter_map(|source| source.find_child("directory"));
    let plugin_settings = [
        ("build-helper-maven-plugin", "add-test-source", "sources"),
        ("maven-compiler-plugin", "testCompile", "compileSourceRoots"),
    ];
    let plugin_directories = plugin_settings.into_iter().flat_map(|(artifact, test_goal, parameter)| {
        let plugins = model.find_declarations(artifact).into_iter();
        plugins
            .flat_map(|plugin| plugin.get_children(&["executions"]).iter().chain([plugin]))
            .filter(move |execution| {
                execution.get_children(&["goals"]).iter().all(|goal| *goal.decode_text() != *test_goal)
            })
            .flat_map(move |execution| execution.get_children(&["configuration", parameter]))
    });
    let elements = main_directory.into_iter().chain(maven4_directories).chain(plugin_directories);
    elements
        .filter_map(|element| Some(join_normalized(model.directory, model.interpolate_text(element).as_resolved()?)))
        .collect()
}

fn read_resources(model: &EffectivePom) -> Resources {
    let sections = || model.sections.iter().map(|section| section.element);
    let mut resources = Resources::default();
    for resource in sections().flat_map(|section| section.get_children(&["build", "resources"])) {
        let Some(directory) = model.evaluate_child(resource, "directory") else { continue };
        let directory = join_normalized(model.directory, &directory);
        resources
            .filtered_directories
            .extend((resource.get_child_text("filtering") == "true").then(|| directory.clone()));
        resources.directories.extend((!resources.directories.contains(&directory)).then_some(directory));
    }
    if !resources.filtered_directories.is_empty() {
        let properties = sections().flat_map(|section| section.get_children(&["properties"]));
        resources
            .properties
            .extend(properties.map(|property| (property.name().to_owned(), model.interpolate_text(property))));
    }
    resources
}

fn read_encoding(model: &EffectivePom) -> Option<&'static Encoding> {
    let declarations = model.find_declarations("maven-compiler-plugin");
    let configured =
        declarations.iter().rev().find_map(|plugin| plugin.find_descendant(&["configuration", "encoding"]));
    let element = configured.or_else(|| model.find_property("project.build.sourceEncoding"))?;
    Encoding::for_label(model.interpolate_text(element).as_bytes())
}

fn read_libraries(descriptor: &mut ModuleDescriptor, model: &EffectivePom, reactor: &Reactor, index: usize) {
    for section in &model.sections {
        if let Some(parent) = section.element.find_child("parent") {
            descriptor
                .libraries
                .push((parent.get_child_text("groupId").to_owned(), parent.get_child_text("artifactId").to_owned()));
            if parent.get_child_text("groupId") == "io.helidon.applications" {
                descriptor.helidon_version = Some(parent.get_child_text("version").to_owned());
            }
        }
        for dependency in section.element.get_children(&["dependencies"]) {
            let Some(artifact) = model.evaluate_child(dependency, "artifactId") else { continue };
            if matches!(dependency.get_child_text("scope"), "test" | "provided")
                || dependency.get_child_text("type") == "test-jar"
            {
                continue;
            }
            let group = model.evaluate_child(dependency, "groupId").unwrap_or_default();
            descriptor.dependency_directories.extend(
                reactor
                    .find_module(&group, &artifact, index)
                    .map(|dependency| get_parent(&reactor.poms[dependency].path).to_owned()),
            );
            descriptor.libraries.push((group, artifact));
            descriptor.dependency_declarations.extend(dependency.find_child("artifactId").map(Element::decode_text));
        }
    }
    for plugin in model.find_declarations("maven-compiler-plugin") {
        let processors = plugin.get_children(&["configuration", "annotationProcessorPaths"]).iter();
        descriptor.libraries.extend(
            processors
                .map(|path| (path.get_child_text("groupId").to_owned(), path.get_child_text("artifactId").to_owned())),
        );
    }
    if model.find_plugin("quarkus-maven-plugin").is_some() {
        descriptor.libraries.push(("io.quarkus".to_owned(), "quarkus-maven-plugin".to_owned()));
    }
}

/// Micronaut's plugin builds an image on `-Dpackaging=native-image`.
fn read_micronaut_build(model: &EffectivePom, parent_chain: &[&Element]) -> Option<ImageBuild> {
    let (plugin, _) = model
        .find_plugin("micronaut-maven-plugin")
        .filter(|(_, plugin_application)| *plugin_application == PluginApplication::Direct)?;
    let is_native =
        model.evaluate_child(parent_chain.last()?, "packaging").is_some_and(|packaging| packaging.contains("native"));
    let plugin_application = if is_native { PluginApplication::Direct } else { PluginApplication::Implicit };
    Some(ImageBuild { plugin_application, ..native_plugin::read_default_build(model, plugin) })
}

/// The settings with lower and higher precedence than the configuration files.
fn read_quarkus_settings(model: &EffectivePom) -> (Vec<Setting>, Vec<Setting>) {
    let plugins = model.find_declarations("quarkus-maven-plugin");
    let list_parameters = |name| {
        let owners = plugins.iter().flat_map(|plugin| plugin.get_children(&["executions"]).iter().chain([*plugin]));
        owners.flat_map(move |owner| owner.get_children(&["configuration", name]))
    };
    let properties = model.sections.iter().flat_map(|section| section.element.get_children(&["properties"]));
    let defaults = convert_quarkus_settings(model, properties.chain(list_parameters("properties")));
    (defaults, convert_quarkus_settings(model, list_parameters("systemProperties")))
}

fn convert_quarkus_settings<'a>(model: &EffectivePom, elements: impl Iterator<Item = &'a Element>) -> Vec<Setting> {
    let settings = elements.filter(|element| element.name().starts_with("quarkus.")).map(|element| {
        let value = model.interpolate_text(element);
        let separator = if value.is_empty() { "" } else { "," };
        let list_insertion_point = element
            .find_content_end()
            .map(|end| InsertionPoint::after(&end, separator, ArgumentEncoding::QuarkusXml, ""));
        Setting { key: element.name().to_owned(), value, span: element.tag.clone(), list_insertion_point }
    });
    let mut settings: Vec<Setting> = settings.collect();
    // A module may disable the native build that its parent enables.
    for key in ["quarkus.native.enabled", "quarkus.package.type"] {
        let last = settings.iter().rfind(|setting| setting.key == key);
        if let Some(last) = last.filter(|last| !quarkus::enables_native(key, &last.value)).cloned() {
            settings.retain(|setting| setting.key != key);
            settings.push(last);
        }
    }
    settings
}
