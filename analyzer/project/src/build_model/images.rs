//! Replaces the image options that were read from the build files with the effective ones. An option that both have
//! keeps its location, so that findings point at it and fixes can edit it.

use super::edits::OptionEdits;
use super::model::GradleBinary;
use crate::file_reader::FileReader;
use crate::formats::setting::Setting;
use crate::maven;
use crate::module_descriptor::{ImageBuild, ModuleDescriptor, PluginApplication};
use crate::options::may_set_policy;
use crate::spanned_string::{Span, SpannedString};
use std::io::ErrorKind;
use std::path::Path;

pub struct OptionMerger<'a> {
    /// The location of the configuration that no local file spells out.
    pub anchor: Span,
    pub edits: OptionEdits<'a>,
}

impl OptionMerger<'_> {
    pub fn apply_effective_pom(&self, descriptor: &mut ModuleDescriptor, pom: &str) {
        let pom_path = descriptor.module.directory.join("pom.xml");
        let read_pom = |path: &Path| if path == pom_path { Ok(pom.into()) } else { Err(ErrorKind::NotFound.into()) };
        let Some(effective) = maven::read_modules(&FileReader::new(&read_pom), &[&pom_path]).pop() else { return };
        descriptor.mentions_native_image |= effective.mentions_native_image;
        descriptor.quarkus_plugin =
            descriptor.quarkus_plugin.or(effective.quarkus_plugin.and(Some(PluginApplication::Shared)));
        descriptor.libraries.extend(effective.libraries);
        for (settings, effective_settings) in [
            (&mut descriptor.default_settings, &effective.default_settings),
            (&mut descriptor.overriding_settings, &effective.overriding_settings),
        ] {
            self.merge_settings(settings, effective_settings.iter().map(|it| (it.key.as_str(), &*it.value)));
        }
        if effective.builds.is_empty() {
            return;
        }
        let mut declared_builds = std::mem::take(&mut descriptor.builds);
        for mut build in effective.builds {
            let declared =
                take_matching_build(&mut declared_builds, build.name.as_deref(), build.main_class.as_deref());
            let declared_arguments = declared.as_ref().map_or(&[][..], |declared| &declared.arguments);
            // A new list in the module's POM would replace the list that it inherits.
            let has_inherited_arguments = build
                .arguments
                .iter()
                .any(|it| !self.edits.is_removed(it) && find_argument(declared_arguments, it).is_none());
            build.arguments = self.merge_arguments(build.arguments.iter().map(|it| &**it), declared_arguments);
            // An effective POM does not show whether the plugin is inherited.
            if build.plugin_application == PluginApplication::Direct {
                build.plugin_application =
                    declared.as_ref().map_or(PluginApplication::Shared, |it| it.plugin_application);
            }
            let declared = declared.unwrap_or_default();
            descriptor.builds.push(ImageBuild {
                declaration: declared.declaration.or_else(|| Some(self.anchor.clone())),
                insertion_point: declared.insertion_point.filter(|_| !has_inherited_arguments),
                ambiguity: None,
                ..build
            });
        }
    }

    pub fn apply_gradle_binaries(&self, descriptor: &mut ModuleDescriptor, binaries: &[GradleBinary]) {
        descriptor.mentions_native_image = true;
        let mut declared_builds = std::mem::take(&mut descriptor.builds);
        // The plugin always defines `main`. Beside another binary, it counts only if it is configured.
        let is_configured =
            |binary: &&GradleBinary| binaries.len() == 1 || binary.name != "main" || binary.main_class.is_some();
        for binary in binaries.iter().filter(is_configured) {
            let name = Some(&*binary.name).filter(|&name| name != "main");
            let mut build = match take_matching_build(&mut declared_builds, name, binary.main_class.as_deref()) {
                Some(declared) => declared,
                // A library applies the plugin for its tests.
                None if name.is_none() && binary.arguments.iter().any(|argument| argument == "--shared") => continue,
                None => ImageBuild {
                    name: name.map(str::to_owned),
                    declaration: Some(self.anchor.clone()),
                    plugin_application: PluginApplication::Shared,
                    ..ImageBuild::default()
                },
            };
            let effective = self.merge_arguments(binary.arguments.iter().map(String::as_str), &build.arguments);
            // The model has only `buildArgs`. The reader also derives exclusions and metadata from other properties.
            build.arguments.retain(|argument| {
                find_argument(&effective, argument).is_none()
                    && (&**argument == "--exclude-config" || !may_set_policy(argument))
            });
            build.arguments.splice(0..0, effective);
            build.main_class = binary.main_class.clone().or(build.main_class);
            build.ambiguity = None;
            descriptor.builds.push(build);
        }
    }

    /// Gives each key its effective value. A setting that has this value already stays as it is.
    pub fn merge_settings<'a>(&self, settings: &mut Vec<Setting>, effective: impl Iterator<Item = (&'a str, &'a str)>) {
        for (key, value) in effective.filter(|(key, value)| !self.edits.is_removed(&format!("{key}={value}"))) {
            if settings.iter().rfind(|setting| setting.key == key).is_none_or(|setting| &*setting.value != value) {
                let (key, value) = (key.to_owned(), SpannedString::synthetic(value));
                settings.push(Setting { key, value, span: self.anchor.clone(), list_insertion_point: None });
            }
        }
    }

    fn merge_arguments<'a>(
        &self,
        effective: impl Iterator<Item = &'a str>,
        declared: &[SpannedString],
    ) -> Vec<SpannedString> {
        let locate_argument =
            |text| find_argument(declared, text).cloned().unwrap_or_else(|| SpannedString::synthetic(text));
        let added = declared.iter().filter(|argument| self.edits.is_added(argument)).cloned();
        effective.filter(|text| !self.edits.is_removed(text)).map(locate_argument).chain(added).collect()
    }
}

fn take_matching_build(
    builds: &mut Vec<ImageBuild>,
    name: Option<&str>,
    main_class: Option<&str>,
) -> Option<ImageBuild> {
    let count_differences = |&index: &usize| {
        usize::from(builds[index].name.as_deref() != name)
            + usize::from(builds[index].main_class.as_deref() != main_class)
    };
    let index = (0..builds.len()).min_by_key(count_differences)?;
    Some(builds.remove(index))
}

fn find_argument<'a>(arguments: &'a [SpannedString], text: &str) -> Option<&'a SpannedString> {
    arguments.iter().find(|argument| &***argument == text)
}
