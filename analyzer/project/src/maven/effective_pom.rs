//! A POM with its parents and active profiles applied.

use crate::formats::xml::Element;
use crate::module_descriptor::PluginApplication;
use crate::quarkus;
use crate::spanned_string::SpannedString;
use std::path::Path;

pub const NATIVE_PLUGIN_ARTIFACT: &str = "native-maven-plugin";
const PLUGINS: &[&str] = &["build", "plugins"];
const MANAGED_PLUGINS: &[&str] = &["build", "pluginManagement", "plugins"];

/// A `<project>` or `<profile>`.
pub struct Section<'a> {
    pub element: &'a Element,
    /// In the module's POM rather than a parent's.
    is_in_module_pom: bool,
}

pub struct EffectivePom<'a> {
    /// In ascending precedence.
    pub sections: Vec<Section<'a>>,
    pub directory: &'a Path,
    /// The ids of the activated profiles.
    pub profiles: Vec<&'a str>,
    project: Option<&'a Element>,
}

impl<'a> EffectivePom<'a> {
    /// Activates the profile `native` and the nearest profile that builds an image.
    pub fn for_native_build(parent_chain: &[&'a Element], directory: &'a Path) -> Self {
        let profiles = parent_chain.iter().rev().flat_map(|pom| pom.get_children(&["profiles"]));
        let mut image_profiles: Vec<&str> =
            profiles.filter(|profile| builds_image(profile)).map(|profile| profile.get_child_text("id")).collect();
        image_profiles.sort_by_key(|id| (*id != "native", is_test_profile(id)));
        Self::new(parent_chain, directory, ["native"].into_iter().chain(image_profiles.first().copied()).collect())
    }

    pub fn new(parent_chain: &[&'a Element], directory: &'a Path, profiles: Vec<&'a str>) -> Self {
        let mut sections = Vec::new();
        for (index, &pom) in parent_chain.iter().enumerate() {
            let declared_profiles = pom.get_children(&["profiles"]);
            let mut active: Vec<&Element> =
                declared_profiles.iter().filter(|profile| profiles.contains(&profile.get_child_text("id"))).collect();
            if active.is_empty() {
                let is_default = |profile: &&Element| {
                    profile
                        .find_child("activation")
                        .is_some_and(|activation| activation.get_child_text("activeByDefault") == "true")
                };
                active.extend(declared_profiles.iter().filter(is_default));
            }
            let is_in_module_pom = index + 1 == parent_chain.len();
            sections.extend([pom].into_iter().chain(active).map(|element| Section { element, is_in_module_pom }));
        }
        Self { sections, directory, profiles, project: parent_chain.last().copied() }
    }

    pub fn find_property(&self, name: &str) -> Option<&'a Element> {
        self.sections.iter().rev().find_map(|section| {
            section.element.get_children(&["properties"]).iter().rfind(|property| property.name() == name)
        })
    }

    pub fn interpolate_text(&self, element: &Element) -> SpannedString {
        element.decode_text().expand(&|name| self.resolve_expression(name))
    }

    /// The interpolated text of `child`, if it exists and can be evaluated.
    pub fn evaluate_child(&self, parent: &Element, child: &str) -> Option<String> {
        match parent.get_child_text(child) {
            raw_text if !raw_text.contains(['$', '&']) => (!raw_text.is_empty()).then(|| raw_text.to_owned()),
            _ => self.interpolate_text(parent.find_child(child)?).as_resolved().map(str::to_owned),
        }
    }

    /// The nearest declaration that applies the plugin `artifact`, which `pluginManagement` does not.
    pub fn find_plugin(&self, artifact: &str) -> Option<(&'a Element, PluginApplication)> {
        let (plugin, is_in_module_pom) = self.list_plugins(PLUGINS, artifact).pop()?;
        Some((plugin, if is_in_module_pom { PluginApplication::Direct } else { PluginApplication::Shared }))
    }

    /// All declarations of the plugin `artifact`, in ascending precedence.
    pub fn find_declarations(&self, artifact: &str) -> Vec<&'a Element> {
        [MANAGED_PLUGINS, PLUGINS]
            .into_iter()
            .flat_map(|path| self.list_plugins(path, artifact))
            .map(|(plugin, _)| plugin)
            .collect()
    }

    fn list_plugins(&self, path: &[&str], artifact: &str) -> Vec<(&'a Element, bool)> {
        let plugins = self.sections.iter().flat_map(|section| {
            section.element.get_children(path).iter().map(|plugin| (plugin, section.is_in_module_pom))
        });
        plugins
            .filter(|(plugin, is_in_module_pom)| {
                is_plugin(plugin, artifact) && (*is_in_module_pom || plugin.get_child_text("inherited") != "false")
            })
            .collect()
    }

    fn resolve_expression(&self, name: &str) -> Option<SpannedString> {
        let path = |suffix: &str| Some(SpannedString::synthetic(&format!("{}{suffix}", self.directory.display())));
        let project = self.project?;
        match name {
            "basedir" | "project.basedir" => path(""),
            "project.build.sourceDirectory" if project.find_descendant(&["build", "sourceDirectory"]).is_none() => {
                path("/src/main/java")
            }
            "project.build.directory" => path("/target"),
            // The output directory contains a copy of the resources.
            "project.build.outputDirectory" => path("/src/main/resources"),
            _ => {
                let coordinate = || {
                    let segments: Vec<&str> = name.strip_prefix("project.")?.split('.').collect();
                    project
                        .find_descendant(&segments)
                        .or_else(|| project.find_child("parent")?.find_descendant(&segments))
                };
                coordinate().or_else(|| self.find_property(name)).map(Element::decode_text)
            }
        }
    }
}

pub fn is_test_profile(profile_id: &str) -> bool {
    profile_id.to_lowercase().contains("test")
}

fn is_plugin(plugin: &Element, artifact: &str) -> bool {
    let (name, group) = (plugin.get_child_text("artifactId"), || plugin.get_child_text("groupId"));
    if artifact == NATIVE_PLUGIN_ARTIFACT {
        // MojoHaus has a C compiler plugin of the same name, and GraalVM's had another name before 21.2.
        return (name == artifact || name == "native-image-maven-plugin") && group() != "org.codehaus.mojo";
    }
    name == artifact
}

fn builds_image(profile: &Element) -> bool {
    profile.get_children(PLUGINS).iter().any(|plugin| is_plugin(plugin, NATIVE_PLUGIN_ARTIFACT))
        || profile.get_children(&["properties"]).iter().any(|property| {
            property.name().starts_with("quarkus.") && quarkus::enables_native(property.name(), &property.decode_text())
        })
}
