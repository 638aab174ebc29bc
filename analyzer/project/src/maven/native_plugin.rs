//! The configuration of `native-maven-plugin`.

use super::effective_pom::{EffectivePom, NATIVE_PLUGIN_ARTIFACT, is_test_profile};
use crate::edit::InsertionPoint;
use crate::formats::xml::Element;
use crate::module_descriptor::{ImageBuild, PluginApplication};
use crate::options::{UNKNOWN_POLICY_MESSAGE, may_set_policy};
use crate::render::ArgumentEncoding;
use crate::spanned_string::SpannedString;
use std::collections::BTreeSet;

const BUILD_GOALS: [&str; 4] = ["compile", "compile-no-fork", "build", "native-image"];

/// The image builds of the plugin. They are ambiguous if an inactive profile would change their policy.
pub fn read_builds(model: &EffectivePom, parent_chain: &[&Element]) -> Vec<ImageBuild> {
    let mut builds = read_executions(model);
    if builds.is_empty() {
        return builds;
    }
    let collect_policy_options = |builds: &[ImageBuild]| -> BTreeSet<String> {
        builds
            .iter()
            .flat_map(|build| &build.arguments)
            .filter(|argument| may_set_policy(argument))
            .map(|argument| argument.to_string())
            .collect()
    };
    let active_options = collect_policy_options(&builds);
    let mut profiles = parent_chain.iter().flat_map(|pom| pom.get_children(&["profiles"]));
    let conflicting_profile = profiles.find(|profile| {
        let id = profile.get_child_text("id");
        let is_active = model.sections.iter().any(|section| std::ptr::eq(section.element, *profile));
        !is_active && !is_test_profile(id) && {
            // Default profiles stay active here, since their deactivation would count as a difference.
            let active = model.sections.iter().map(|section| section.element.get_child_text("id"));
            let ids = model.profiles.iter().copied().chain(active).chain([id]).collect();
            let alternative_builds = read_executions(&EffectivePom::new(parent_chain, model.directory, ids));
            !alternative_builds.is_empty() && collect_policy_options(&alternative_builds) != active_options
        }
    });
    if let Some(profile) = conflicting_profile {
        let id = profile.get_child_text("id");
        let ambiguity = profile
            .tag
            .create_problem(&format!("cannot tell whether the profile `{id}` is active; {UNKNOWN_POLICY_MESSAGE}"));
        builds.iter_mut().for_each(|build| build.ambiguity = Some(ambiguity.clone()));
    }
    builds
}

/// The build that runs from the command line, outside any execution.
pub fn read_default_build(model: &EffectivePom, plugin: &Element) -> ImageBuild {
    PluginConfiguration::for_command_line(model).create_build(plugin)
}

fn read_executions(model: &EffectivePom) -> Vec<ImageBuild> {
    let Some((plugin, plugin_application)) = model.find_plugin(NATIVE_PLUGIN_ARTIFACT) else { return Vec::new() };
    let declarations = model.find_declarations(NATIVE_PLUGIN_ARTIFACT);
    let executions: Vec<&Element> =
        declarations.iter().flat_map(|plugin| plugin.get_children(&["executions"])).collect();
    let has_goal = |execution: &Element, goals: &[&str]| {
        execution.get_children(&["goals"]).iter().any(|goal| goals.contains(&&*goal.decode_text()))
    };
    let builds_image = |execution: &&&Element| {
        has_goal(execution, &BUILD_GOALS)
            || (execution.find_child("goals").is_none() && execution.get_child_text("id") == "build-native")
    };
    let ids: BTreeSet<&str> =
        executions.iter().filter(builds_image).map(|execution| execution.get_child_text("id")).collect();
    let mut configurations: Vec<PluginConfiguration> = Vec::new();
    for &id in &ids {
        let matching_executions: Vec<&Element> =
            executions.iter().copied().filter(|execution| execution.get_child_text("id") == id).collect();
        if matching_executions
            .iter()
            .map(|execution| execution.get_child_text("phase"))
            .rfind(|phase| !phase.is_empty())
            != Some("none")
        {
            configurations.push(PluginConfiguration::new(model, &[&declarations[..], &matching_executions].concat()));
        }
    }
    if ids.is_empty() {
        let default_configuration = PluginConfiguration::for_command_line(model);
        let is_test_only = executions.iter().any(|execution| has_goal(execution, &["test"]))
            && default_configuration.evaluate_parameter("mainClass").is_none();
        configurations.extend((!is_test_only).then_some(default_configuration));
    }
    configurations.retain(|configuration| !configuration.is_skipped());
    let names_main_class = |configuration: &PluginConfiguration| {
        let main_class_span = configuration.evaluate_parameter("mainClass").and_then(|name| name.find_last_span());
        main_class_span.is_some_and(|span| span.source.path.parent() == Some(model.directory))
    };
    let build = |configuration: &PluginConfiguration| ImageBuild {
        plugin_application: if names_main_class(configuration) {
            PluginApplication::Direct
        } else {
            plugin_application
        },
        ..configuration.create_build(plugin)
    };
    configurations.iter().map(build).collect()
}

/// The `<configuration>` elements of a build, in ascending precedence.
struct PluginConfiguration<'a> {
    model: &'a EffectivePom<'a>,
    layers: Vec<&'a Element>,
}

impl<'a> PluginConfiguration<'a> {
    fn new(model: &'a EffectivePom<'a>, owners: &[&'a Element]) -> Self {
        let mut layers: Vec<&Element> = owners.iter().filter_map(|owner| owner.find_child("configuration")).collect();
        layers.drain(..layers.iter().rposition(|layer| overrides_parent(layer)).unwrap_or(0));
        Self { model, layers }
    }

    /// A goal on the command line runs as the execution `default-cli`.
    fn for_command_line(model: &'a EffectivePom<'a>) -> Self {
        let declarations = model.find_declarations(NATIVE_PLUGIN_ARTIFACT);
        let executions = declarations.iter().flat_map(|plugin| plugin.get_children(&["executions"]));
        let default_executions = executions.filter(|execution| execution.get_child_text("id") == "default-cli");
        Self::new(model, &declarations.iter().copied().chain(default_executions).collect::<Vec<_>>())
    }

    fn is_skipped(&self) -> bool {
        let element = self.find_element("skip").or_else(|| self.model.find_property("skipNativeBuild"));
        element.is_some_and(|element| &*self.model.interpolate_text(element) == "true")
    }

    fn create_build(&self, plugin: &Element) -> ImageBuild {
        let list = self.find_element("buildArgs");
        let items = self.merge_list("buildArgs");
        let mut arguments: Vec<SpannedString> = match (self.evaluate_parameter("buildArgs"), &items[..]) {
            (Some(value), []) => value.split_nonempty(|c| c == ',').iter().map(SpannedString::to_trimmed).collect(),
            _ => items.iter().map(|item| self.model.interpolate_text(item)).collect(),
        };
        arguments = arguments.iter().flat_map(split_at_whitespace).collect();
        for directory in self.merge_list("configFiles") {
            let mut option = SpannedString::synthetic("-H:ConfigurationFileDirectories=");
            option.push(&self.model.interpolate_text(directory));
            arguments.push(option);
        }
        for entry in self.merge_list("excludeConfig") {
            let patterns = ["jarPath", "resourcePattern"]
                .map(|name| entry.find_child(name).map(|pattern| self.model.interpolate_text(pattern)));
            arguments.push(entry.tag.with_decoded_text("--exclude-config"));
            arguments.extend(patterns.map(|pattern| pattern.unwrap_or_else(|| entry.tag.to_unresolved())));
        }
        if self.is_enabled("sharedLibrary") {
            arguments.push(SpannedString::synthetic("--shared"));
        }
        let resolve_parameter = |name| Some(self.evaluate_parameter(name)?.as_resolved()?.to_owned());
        let insertion_point = match list {
            Some(list) if !list.children.is_empty() => create_insertion_point(list, &[]),
            _ if list.is_some() || !arguments.is_empty() => None,
            _ => plugin.find_child("configuration").map_or_else(
                || create_insertion_point(plugin, &["configuration", "buildArgs"]),
                |configuration| create_insertion_point(configuration, &["buildArgs"]),
            ),
        };
        ImageBuild {
            name: resolve_parameter("imageName"),
            declaration: plugin.find_child("artifactId").and_then(|artifact| artifact.decode_text().find_last_span()),
            main_class: ["mainClass", "exec.mainClass", "start-class"].into_iter().find_map(resolve_parameter),
            arguments,
            uses_metadata_repository: self
                .find_element("metadataRepository")
                .is_none_or(|it| it.get_child_text("enabled") != "false"),
            // A parent's POM may serve other applications too.
            insertion_point: insertion_point
                .filter(|insertion_point| insertion_point.get_target_file().0.parent() == Some(self.model.directory))
                .filter(|_| plugin.get_child_text("artifactId") == NATIVE_PLUGIN_ARTIFACT || list.is_some()),
            ..ImageBuild::default()
        }
    }

    fn find_element(&self, name: &str) -> Option<&'a Element> {
        self.layers.iter().rev().find_map(|layer| layer.find_child(name))
    }

    /// A parameter, or else the property of the same name.
    fn evaluate_parameter(&self, name: &str) -> Option<SpannedString> {
        self.find_element(name)
            .or_else(|| self.model.find_property(name))
            .map(|element| self.model.interpolate_text(element))
    }

    fn is_enabled(&self, name: &str) -> bool {
        self.evaluate_parameter(name).is_some_and(|value| &*value == "true")
    }

    /// Maven's merge of lists: children replace inherited ones of the same name, unless the list says to append.
    fn merge_list(&self, name: &str) -> Vec<&'a Element> {
        let (mut items, mut appends) = (Vec::<&Element>::new(), false);
        for list in self.layers.iter().filter_map(|layer| layer.find_child(name)) {
            appends = list.find_attribute("combine.children").map_or(appends, |mode| mode == "append");
            items.retain(|item| !overrides_parent(list) && (appends || list.find_child(item.name()).is_none()));
            items.extend(&list.children);
        }
        items
    }
}

fn overrides_parent(element: &Element) -> bool {
    element.find_attribute("combine.self") == Some("override")
}

/// Splits once, at the first whitespace that is not inside a list of names which spans several lines.
fn split_at_whitespace(argument: &SpannedString) -> Vec<SpannedString> {
    let mut words: Vec<SpannedString> = Vec::new();
    for word in argument.split_nonempty(char::is_whitespace) {
        match &mut words[..] {
            [.., last] if last.ends_with([',', '=']) && !word.starts_with('-') => last.push(&word),
            [_, last] => [&SpannedString::synthetic(" "), &word].into_iter().for_each(|part| last.push(part)),
            _ => words.push(word),
        }
    }
    words
}

/// The insertion point for a `<buildArg>` at the end of `parent`, inside new `wrappers` elements.
fn create_insertion_point(parent: &Element, wrappers: &[&str]) -> Option<InsertionPoint> {
    let outer_indentation = parent.tag.get_indentation();
    let indentation_step =
        parent.children.last().and_then(|child| child.tag.get_indentation().strip_prefix(outer_indentation));
    let indentation_step = indentation_step.filter(|indentation_step| !indentation_step.is_empty()).unwrap_or("  ");
    let start_line = |depth: usize| format!("\n{outer_indentation}{}", indentation_step.repeat(depth + 1));
    let (mut prefix, mut suffix) = (String::new(), String::new());
    for (depth, name) in wrappers.iter().enumerate() {
        prefix += &format!("{}<{name}>", start_line(depth));
        suffix.insert_str(0, &format!("{}</{name}>", start_line(depth)));
    }
    Some(InsertionPoint::after(
        &parent.find_content_end()?,
        &(prefix + &start_line(wrappers.len())),
        ArgumentEncoding::Maven,
        &suffix,
    ))
}
