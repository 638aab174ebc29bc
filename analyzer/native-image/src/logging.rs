//! The logging libraries, whose loggers other libraries retain in the static fields of build-time classes.

use clinit_database::Program;
use clinit_ir::ClassId;

/// Each implementation, followed by the facades whose objects it creates.
const LOGGING_PACKAGES: [&[&str]; 5] = [
    &["ch.qos.logback", "org.slf4j"],
    &["org.apache.logging", "org.slf4j"],
    &["org.apache.commons.logging"],
    &["org.jboss.logging"],
    &["org.slf4j"],
];

/// The packages to initialize at build time so that an image can retain an object of `class`. Empty unless `class` is
/// part of a logging library.
pub fn find_logging_packages(program: &Program, class: ClassId) -> Vec<&'static str> {
    let is_same_or_subpackage = |name: &str, package: &str| {
        name.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    let family =
        LOGGING_PACKAGES.iter().find(|family| is_same_or_subpackage(program.classes().package(class), family[0]));
    let mut packages = family.map_or(Vec::new(), |family| family.to_vec());
    packages.retain(|root| program.classes().packages().any(|package| is_same_or_subpackage(package, root)));
    packages
}
