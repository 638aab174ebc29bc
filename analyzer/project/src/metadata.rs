//! Reachability metadata: what is registered for reflection, proxies, serialization and JNI.

use crate::spanned_string::Source;
use clinit_text::Problem;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MetadataKind {
    Reflection,
    Proxy,
    Serialization,
    Jni,
}

/// The source of a registration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MetadataProvider {
    Project,
    Dependency,
    /// An unreadable file, which may contain the registration.
    Unreadable,
}

/// The file names that `native-image` looks for. The first holds every kind.
pub const METADATA_FILES: [(&str, Option<MetadataKind>); 5] = [
    ("reachability-metadata.json", None),
    ("reflect-config.json", Some(MetadataKind::Reflection)),
    ("proxy-config.json", Some(MetadataKind::Proxy)),
    ("serialization-config.json", Some(MetadataKind::Serialization)),
    ("jni-config.json", Some(MetadataKind::Jni)),
];

/// The metadata of one image. Conditions are assumed true, and names are binary names.
#[derive(Clone, Debug, Default)]
pub struct ReachabilityMetadata(Vec<(MetadataProvider, Arc<Registrations>)>);

impl ReachabilityMetadata {
    /// Whether the project itself has metadata of this kind, or may have.
    pub fn has_project_entries(&self, kind: MetadataKind) -> bool {
        self.0.iter().any(|(provider, file)| {
            *provider == MetadataProvider::Project && (file.has_entries(kind) || file.is_unreadable(kind))
        })
    }

    /// Whether any class may be registered, by `-H:Preserve` or by a file of the project that could not be read.
    pub fn is_unbounded(&self) -> bool {
        self.0.iter().any(|(provider, file)| {
            *provider == MetadataProvider::Project
                && (file.is_unreadable(MetadataKind::Reflection) || !file.preserved_packages.is_empty())
        })
    }

    /// The entries for reflection, JNI and serialization.
    pub fn list_type_registrations(&self) -> impl Iterator<Item = &TypeRegistration> {
        self.0.iter().flat_map(|(_, file)| &file.registrations)
    }

    pub fn find_type_provider(&self, name: &str) -> Option<MetadataProvider> {
        self.find_member_provider(name, |_| true)
    }

    /// The provider of a reflection entry for the class `name` that `predicate` accepts.
    pub fn find_member_provider(
        &self,
        name: &str,
        predicate: impl Fn(&TypeRegistration) -> bool,
    ) -> Option<MetadataProvider> {
        self.find_provider(MetadataKind::Reflection, |file| {
            file.is_preserved(name)
                || file
                    .types
                    .get(name)
                    .is_some_and(|indices| indices.iter().any(|&index| predicate(&file.registrations[index])))
        })
    }

    /// The order of the interfaces matters.
    pub fn find_proxy_provider(&self, interfaces: &[&str]) -> Option<MetadataProvider> {
        self.find_provider(MetadataKind::Proxy, |file| file.proxies.iter().any(|proxy| proxy == interfaces))
    }

    pub fn find_serialization_provider(&self, name: &str) -> Option<MetadataProvider> {
        self.find_provider(MetadataKind::Serialization, |file| {
            file.is_preserved(name) || file.serializable.contains(name)
        })
    }

    pub fn find_jni_provider(&self, name: &str) -> Option<MetadataProvider> {
        self.find_provider(MetadataKind::Jni, |file| file.is_preserved(name) || file.jni.contains(name))
    }

    pub(super) fn add_file(&mut self, provider: MetadataProvider, file: Arc<Registrations>) {
        self.0.push((provider, file));
    }

    fn find_provider(
        &self,
        kind: MetadataKind,
        is_registered: impl Fn(&Registrations) -> bool,
    ) -> Option<MetadataProvider> {
        let providers = self.0.iter().filter_map(|(provider, file)| {
            if file.is_unreadable(kind) {
                Some(MetadataProvider::Unreadable)
            } else {
                is_registered(file).then_some(*provider)
            }
        });
        providers.min()
    }
}

/// The registrations of one metadata file.
#[derive(Debug, Default)]
pub struct Registrations {
    registrations: Vec<TypeRegistration>,
    /// The indices of the reflection entries, by class name.
    types: FxHashMap<String, Vec<usize>>,
    /// Each a package, or a package and `.*` for it and all below it.
    preserved_packages: Vec<String>,
    proxies: Vec<Vec<String>>,
    serializable: FxHashSet<String>,
    jni: FxHashSet<String>,
    unreadable: Vec<MetadataKind>,
}

/// One entry for a class. Constructors are named `<init>`.
#[derive(Debug)]
pub struct TypeRegistration {
    pub name: String,
    /// The entry applies if this class is reachable.
    pub condition: Option<String>,
    /// Objects may be created without a constructor.
    pub is_allocated: bool,
    /// An entry with the key `type` allows every lookup.
    allows_all_lookups: bool,
    methods: Vec<String>,
    queried_methods: Vec<String>,
    fields: Vec<String>,
    /// Keys such as `allPublicMethods` whose value is `true`.
    flags: Vec<String>,
}

impl TypeRegistration {
    fn parse(name: &str, kind: MetadataKind, entry: &Value) -> Self {
        let list_names = |key: &str| {
            iterate_array(&entry[key]).filter_map(|member| member["name"].as_str()).map(str::to_owned).collect()
        };
        let condition = entry["condition"]["typeReached"].as_str().or(entry["condition"]["typeReachable"].as_str());
        let flags = entry.as_object().into_iter().flatten().filter(|(_, value)| **value == true);
        Self {
            name: name.to_owned(),
            condition: condition.map(str::to_owned),
            is_allocated: kind == MetadataKind::Serialization
                || entry["unsafeAllocated"] == true
                || entry["serializable"] == true,
            allows_all_lookups: entry["type"].is_string(),
            methods: list_names("methods"),
            queried_methods: list_names("queriedMethods"),
            fields: list_names("fields"),
            flags: flags.map(|(key, _)| key.clone()).collect(),
        }
    }

    pub fn allows_call(&self, method: &str, is_public: impl FnOnce() -> bool) -> bool {
        self.methods.iter().any(|name| name == method) || self.has_flag("all", get_member_kind(method), is_public)
    }

    pub fn allows_method_lookup(&self, method: &str, is_public: bool) -> bool {
        self.allows_all_lookups
            || self.queried_methods.iter().any(|name| name == method)
            || self.has_flag("queryAll", get_member_kind(method), || is_public)
            || self.allows_call(method, || is_public)
    }

    pub fn allows_field_access(&self, field: &str, is_public: impl FnOnce() -> bool) -> bool {
        self.fields.iter().any(|name| name == field) || self.has_flag("all", "Fields", is_public)
    }

    pub fn allows_field_lookup(&self, field: &str, is_public: bool) -> bool {
        self.allows_all_lookups || self.allows_field_access(field, || is_public)
    }

    fn has_flag(&self, prefix: &str, member_kind: &str, is_public: impl FnOnce() -> bool) -> bool {
        let scopes = || self.flags.iter().filter_map(|flag| flag.strip_prefix(prefix)?.strip_suffix(member_kind));
        scopes().any(|scope| scope == "Declared") || (scopes().any(|scope| scope == "Public") && is_public())
    }
}

fn get_member_kind(method: &str) -> &'static str {
    if method == "<init>" { "Constructors" } else { "Methods" }
}

impl Registrations {
    /// `kind` is `None` for `reachability-metadata.json`.
    pub fn parse(source: &Source, kind: Option<MetadataKind>) -> Result<Self, Problem> {
        let json: Value = serde_json::from_str(&source.text)
            .map_err(|error| source.create_problem(error.line().max(1) as u32, &format!("not valid JSON: {error}")))?;
        let sections = match (kind, &json) {
            (None, Value::Object(_)) => {
                vec![
                    (MetadataKind::Reflection, &json["reflection"]),
                    (MetadataKind::Jni, &json["jni"]),
                    (MetadataKind::Serialization, &json["serialization"]),
                ]
            }
            (Some(kind @ MetadataKind::Serialization), Value::Object(_)) => {
                vec![
                    (kind, &json["types"]),
                    (kind, &json["lambdaCapturingTypes"]),
                    (MetadataKind::Proxy, &json["proxies"]),
                ]
            }
            (Some(kind), Value::Array(_)) => vec![(kind, &json)],
            (None, _) => return Err(source.create_problem(1, "the metadata must be a JSON object")),
            (Some(_), _) => return Err(source.create_problem(1, "the metadata must be a JSON array")),
        };
        let mut file = Self::default();
        for (kind, section) in sections {
            iterate_array(section).for_each(|entry| file.register_entry(kind, entry));
        }
        Ok(file)
    }

    pub fn unreadable(kind: Option<MetadataKind>) -> Self {
        let kinds = METADATA_FILES
            .iter()
            .filter_map(|file| file.1)
            .filter(|&candidate| kind.is_none_or(|kind| kind == candidate));
        Self { unreadable: kinds.collect(), ..Self::default() }
    }

    /// What the `selectors` of `-H:Preserve` register. A module or class path entry may hold any class.
    pub fn preserve(selectors: &[String]) -> Self {
        let packages = selectors.iter().map(|selector| selector.strip_prefix("package=").map(str::to_owned));
        match packages.collect() {
            Some(preserved_packages) => Self { preserved_packages, ..Self::default() },
            None => Self::unreadable(None),
        }
    }

    fn register_entry(&mut self, kind: MetadataKind, entry: &Value) {
        if let Some(list) =
            [entry, &entry["interfaces"], &entry["type"]["proxy"]].into_iter().find(|list| list.is_array())
        {
            self.proxies.push(iterate_array(list).filter_map(Value::as_str).map(str::to_owned).collect());
        }
        let Some(name) = entry["type"].as_str().or(entry["name"].as_str()) else { return };
        if kind == MetadataKind::Serialization || entry["serializable"] == true {
            self.serializable.insert(name.to_owned());
        }
        if kind == MetadataKind::Jni || entry["jniAccessible"] == true {
            self.jni.insert(name.to_owned());
        }
        if kind == MetadataKind::Reflection {
            self.types.entry(name.to_owned()).or_default().push(self.registrations.len());
        }
        self.registrations.push(TypeRegistration::parse(name, kind, entry));
    }

    fn is_preserved(&self, class: &str) -> bool {
        let package = class.rsplit_once('.').map_or("", |(package, _)| package);
        self.preserved_packages.iter().any(|selector| match selector.strip_suffix(".*") {
            Some(root) => package.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')),
            None => package == selector,
        })
    }

    fn has_entries(&self, kind: MetadataKind) -> bool {
        match kind {
            MetadataKind::Reflection => !self.types.is_empty(),
            MetadataKind::Proxy => !self.proxies.is_empty(),
            MetadataKind::Serialization => !self.serializable.is_empty(),
            MetadataKind::Jni => !self.jni.is_empty(),
        }
    }

    fn is_unreadable(&self, kind: MetadataKind) -> bool {
        self.unreadable.contains(&kind)
    }
}

fn iterate_array(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
