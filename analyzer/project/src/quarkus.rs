//! Determines whether a Quarkus application builds an image, and with which arguments.

use crate::edit::InsertionPoint;
use crate::file_reader::FileReader;
use crate::formats::setting::Setting;
use crate::formats::{properties, yaml};
use crate::layout::{get_file_name, get_parent};
use crate::module_descriptor::{ImageBuild, ModuleDescriptor};
use crate::render::{ArgumentEncoding, ArgumentSetting, OptionSyntax, QUARKUS_ARGUMENTS_KEY};
use crate::shell_script::{ShellScript, find_native_dockerfile};
use crate::spanned_string::{Span, SpannedString};
use std::path::Path;

const ARGUMENT_KEYS: [&str; 2] = [QUARKUS_ARGUMENTS_KEY, "quarkus.native.additional-build-args-append"];

/// Whether `key` set to `value` enables the native build.
pub fn enables_native(key: &str, value: &str) -> bool {
    match key {
        "quarkus.native.enabled" => value.trim().eq_ignore_ascii_case("true"),
        "quarkus.package.type" => matches!(value.trim(), "native" | "native-sources"),
        _ => false,
    }
}

/// A setting as it applies to one profile.
pub struct ProfileSetting {
    /// Empty for all profiles.
    profile: String,
    /// The key with its profile prefix.
    written_key: String,
    pub setting: Setting,
}

/// The settings of one module, in ascending precedence.
#[derive(Default)]
pub struct Configuration {
    settings: Vec<ProfileSetting>,
    pub is_incomplete: bool,
}

impl Configuration {
    /// Files that do not mention Quarkus are not parsed, so their syntax errors are not reported.
    pub fn read(files: &FileReader, descriptor: &ModuleDescriptor, paths: &[&Path], scripts: &[&ShellScript]) -> Self {
        let mut configuration = Self::default();
        configuration.add_settings("", descriptor.default_settings.clone());
        let mut paths = paths.to_vec();
        let resource_directories = descriptor.list_resource_directories();
        let is_microprofile = |path: &Path| path.ends_with("META-INF/microprofile-config.properties");
        paths.retain(|path| {
            let directory = get_parent(if is_microprofile(path) { get_parent(path) } else { path });
            resource_directories.iter().any(|resources| resources == directory)
                || directory.ends_with("src/main/resources")
                || directory == descriptor.module.directory.join("config")
        });
        paths.sort_by_key(|path| {
            (
                !is_microprofile(path),
                get_parent(path).ends_with("config"),
                !get_file_name(path).ends_with(".properties"),
            )
        });
        for path in paths {
            let (stem, extension) = get_file_name(path).rsplit_once('.').unwrap_or_default();
            let parse = if extension == "properties" { properties::parse } else { yaml::parse };
            match files
                .parse(path, |source| if source.text.contains("quarkus") { parse(source) } else { Ok(Vec::new()) })
            {
                Ok(settings) => {
                    let apply_filter = |setting: Setting| Setting {
                        value: descriptor.resources.apply_filter(path, &setting.value),
                        ..setting
                    };
                    let settings = settings.into_iter().flatten().map(apply_filter).collect();
                    configuration.add_settings(stem.strip_prefix("application-").unwrap_or(""), settings);
                }
                Err(_) => configuration.is_incomplete = true,
            }
        }
        configuration.add_settings("", descriptor.overriding_settings.clone());
        scripts.iter().for_each(|scripts| configuration.add_settings("", scripts.settings.clone()));
        configuration
    }

    /// The setting that enables the native build.
    pub fn find_native_switch(&self) -> Option<&ProfileSetting> {
        self.settings.iter().find(|ProfileSetting { profile, setting, .. }| {
            !matches!(profile.as_str(), "dev" | "test")
                && matches!(setting.key.as_str(), "quarkus.native.enabled" | "quarkus.package.type")
                && enables_native(&setting.key, &self.interpolate_value(setting, profile))
        })
    }

    /// The first of [`ARGUMENT_KEYS`] that can be assigned without losing the arguments that it has.
    pub fn find_argument_setting(&self) -> Option<ArgumentSetting> {
        ARGUMENT_KEYS.into_iter().find_map(|key| match self.find_entry(key, self.find_native_profile()) {
            Some(entry) => entry.setting.to_argument_setting(&entry.written_key),
            None => Some(ArgumentSetting { key: key.to_owned(), value: String::new(), location: None }),
        })
    }

    fn find_native_profile(&self) -> &str {
        let enabling =
            self.find_native_switch().map(|entry| entry.profile.as_str()).filter(|profile| !profile.is_empty());
        enabling.or_else(|| Some(self.find_setting("quarkus.profile", "")?.value.trim())).unwrap_or("prod")
    }

    /// Whether the packaging that the production profile selects excludes a native build.
    pub fn disables_native_build(&self) -> bool {
        let get_value = |key| Some(self.interpolate_value(self.find_setting(key, "prod")?, "prod").trim().to_owned());
        get_value("quarkus.native.enabled").is_some_and(|value| value.eq_ignore_ascii_case("false"))
            || ["quarkus.package.type", "quarkus.package.jar.type"]
                .into_iter()
                .filter_map(get_value)
                .any(|value| value == "mutable-jar")
    }

    pub fn create_build(&self, descriptor: &ModuleDescriptor, scripts: &[&ShellScript]) -> Option<ImageBuild> {
        let declaration = self.find_native_switch().map(|entry| entry.setting.span.clone()).or_else(|| {
            let profile = descriptor.native_profile.clone().filter(|_| descriptor.quarkus_plugin.is_some());
            find_native_dockerfile(scripts).or(profile).filter(|_| !self.disables_native_build())
        })?;
        let profile = self.find_native_profile();
        let argument_settings = ARGUMENT_KEYS.map(|key| self.find_setting(key, profile));
        let arguments = argument_settings
            .iter()
            .flatten()
            .flat_map(|setting| split_list(&self.interpolate_value(setting, profile)));
        let insertion_point = match argument_settings {
            [None, _] => find_yaml_insertion_point(&declaration).or_else(|| {
                Some(InsertionPoint::EndOfFile(
                    descriptor.module.directory.join("src/main/resources/application.properties"),
                    OptionSyntax::Quarkus,
                ))
            }),
            _ => argument_settings.iter().flatten().find_map(|setting| setting.list_insertion_point.clone()),
        };
        Some(ImageBuild {
            declaration: Some(declaration),
            arguments: arguments.collect(),
            is_quarkus: true,
            insertion_point,
            ..ImageBuild::default()
        })
    }

    fn add_settings(&mut self, file_profile: &str, settings: Vec<Setting>) {
        let mut added = Vec::new();
        for setting in settings {
            let prefixed = setting.key.strip_prefix('%').and_then(|key| key.split_once('.'));
            let (profiles, key) = prefixed.unwrap_or((file_profile, &setting.key));
            let for_profile = |profile: &str| ProfileSetting {
                profile: profile.to_owned(),
                written_key: setting.key.clone(),
                setting: Setting { key: key.to_owned(), ..setting.clone() },
            };
            added.extend(profiles.split(',').map(for_profile));
        }
        // Within one file, a profile-specific setting overrides a plain one regardless of order.
        added.sort_by_key(|entry| !entry.profile.is_empty());
        self.settings.extend(added);
    }

    fn find_setting(&self, key: &str, profile: &str) -> Option<&Setting> {
        self.find_entry(key, profile).map(|entry| &entry.setting)
    }

    fn find_entry(&self, key: &str, profile: &str) -> Option<&ProfileSetting> {
        let is_active = |setting_profile: &str| {
            setting_profile.is_empty() || profile.split(',').any(|active| active == setting_profile)
        };
        self.settings.iter().rfind(|entry| entry.setting.key == key && is_active(&entry.profile))
    }

    fn interpolate_value(&self, setting: &Setting, profile: &str) -> SpannedString {
        setting.value.expand(&|expression| {
            let name = expression.split(':').next().unwrap_or_default();
            let default = || (name.len() < expression.len()).then(|| expression.slice_from(name.len() + 1));
            self.find_setting(name, profile).map(|setting| setting.value.clone()).or_else(default)
        })
    }
}

/// Splits at commas that no backslash escapes.
fn split_list(list: &SpannedString) -> Vec<SpannedString> {
    let (mut items, mut item, mut consumed_end) = (Vec::new(), SpannedString::default(), 0);
    let mut chars = list.char_indices().peekable();
    while let Some((offset, c)) = chars.next() {
        let escaped = chars.next_if(|&(_, next)| c == '\\' || (c == '$' && next == '$'));
        if c == ',' || escaped.is_some() {
            item.push(&list.slice(consumed_end..offset));
            consumed_end = escaped.map_or(offset + 1, |(next, c)| next + c.len_utf8());
            match escaped {
                Some((_, c)) => item.push(&list.decode_range(offset..consumed_end, &c.to_string())),
                None => items.push(std::mem::take(&mut item).to_trimmed()),
            }
        }
    }
    item.push(&list.slice_from(consumed_end));
    items.push(item.to_trimmed());
    items
}

/// A new key beside `enabled`, if `switch_value` is the value of that key in a YAML block mapping.
fn find_yaml_insertion_point(switch_value: &Span) -> Option<InsertionPoint> {
    let line_prefix = switch_value.source.text[..switch_value.bytes.start].rsplit('\n').next()?;
    let is_yaml =
        switch_value.source.path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
    let new_line = format!("{}additional-build-args: ", switch_value.get_indentation());
    (is_yaml && line_prefix.trim() == "enabled:")
        .then(|| InsertionPoint::on_next_line(switch_value, &new_line, ArgumentEncoding::QuarkusYaml))
}
