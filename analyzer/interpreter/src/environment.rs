//! What is known of the JVM or image builder that runs the initializers.

use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetEnvironment {
    /// The feature release of the JDK.
    pub java_version: u32,
    /// Whether a class that the program lacks is absent at run time too.
    pub is_class_path_complete: bool,
    /// The system properties that an image build sets with `-D`. They are unset on a JVM.
    pub builder_properties: BTreeMap<String, Vec<String>>,
}

/// The value of a system property.
#[derive(Debug, PartialEq, Eq)]
pub enum PropertyValue {
    /// Every JVM sets it, to a value that depends on the host.
    HostDependent,
    /// One of these, or unset for `None`, unless the user configures another value.
    Default(Vec<Option<String>>),
}

const HOST_PROPERTY_PREFIXES: [&str; 15] = [
    "os.",
    "user.",
    "file.",
    "path.separator",
    "line.separator",
    "java.home",
    "java.io.tmpdir",
    "java.class.path",
    "java.library.path",
    "java.vendor",
    "java.vm.",
    "java.runtime.",
    "java.specification.",
    "native.encoding",
    "sun.jnu.encoding",
];

/// The properties that an image takes from its builder by design, since both run on one platform.
const PLATFORM_PROPERTY_PREFIXES: [&str; 14] = [
    "os.name",
    "os.arch",
    "file.separator",
    "path.separator",
    "line.separator",
    "java.version",
    "java.vendor",
    "java.runtime.",
    "file.encoding",
    "java.specification.",
    "java.vm.",
    "java.class.version",
    "sun.arch.data.model",
    "org.graalvm.",
];

/// The major version of the class files of JDK `n` is `n` plus this.
const CLASS_VERSION_OFFSET: u32 = 44;

impl Default for TargetEnvironment {
    fn default() -> Self {
        Self { java_version: 25, is_class_path_complete: true, builder_properties: BTreeMap::new() }
    }
}

impl TargetEnvironment {
    pub fn get_property(&self, key: &str) -> PropertyValue {
        let version = self.java_version;
        let standard = match key {
            "java.specification.version" | "java.vm.specification.version" => Some(version.to_string()),
            "java.version" | "java.runtime.version" => Some(format!("{version}.0.2")),
            "java.class.version" => Some(format!("{}.0", version + CLASS_VERSION_OFFSET)),
            "java.vm.name" => Some("OpenJDK 64-Bit Server VM".to_owned()),
            "java.runtime.name" => Some("OpenJDK Runtime Environment".to_owned()),
            "java.specification.name" => Some("Java Platform API Specification".to_owned()),
            "sun.arch.data.model" => Some("64".to_owned()),
            // One summary serves the JVM rules and the image rules.
            "org.graalvm.nativeimage.imagecode" => return PropertyValue::Default(vec![None, Some("buildtime".into())]),
            _ if HOST_PROPERTY_PREFIXES.iter().any(|prefix| key.starts_with(prefix)) => {
                return PropertyValue::HostDependent;
            }
            _ => None,
        };
        let configured = self.builder_properties.get(key).into_iter().flatten().cloned().map(Some);
        PropertyValue::Default(std::iter::once(standard).chain(configured).collect())
    }

    /// Whether freezing the property at build time is harmless.
    pub fn is_platform_property(key: &str) -> bool {
        PLATFORM_PROPERTY_PREFIXES.iter().any(|prefix| key.starts_with(prefix))
    }
}
