//! Describes the source of a hazard, for messages and for baselines.

use clinit_interpreter::{Hazard, HazardEffect, HazardSource};

/// A noun phrase, or a verb phrase for a [`HazardEffect::SideEffect`].
pub fn describe_hazard(hazard: &Hazard) -> String {
    let argument = hazard.argument.as_deref().map(|argument| format!("`{argument}`"));
    let describe_named = |definite: &str, indefinite: &str| {
        argument.as_ref().map_or_else(|| indefinite.to_owned(), |argument| format!("{definite} {argument}"))
    };
    match &hazard.source {
        HazardSource::SystemProperty => describe_named("the system property", "a system property"),
        HazardSource::EnvironmentVariable => describe_named("the environment variable", "an environment variable"),
        HazardSource::NativeLibrary => describe_named("loads the native library", "loads a native library"),
        HazardSource::SystemProperties => "the system properties".into(),
        HazardSource::ProcessorCount => "the number of processors".into(),
        HazardSource::HeapSize => "the size of the heap".into(),
        HazardSource::DefaultCharset => "the default charset".into(),
        HazardSource::DefaultLocale => "the default locale".into(),
        HazardSource::DefaultTimeZone => "the default time zone".into(),
        HazardSource::Clock => "a reading of the clock".into(),
        HazardSource::MBeanServer => "creates an MBean server".into(),
        HazardSource::StartedThread => "a started thread".into(),
        HazardSource::Timer => "a `Timer` and its thread".into(),
        HazardSource::Cleaner => "a `Cleaner` and its thread".into(),
        HazardSource::ThreadPool => "a thread pool with a started worker".into(),
        HazardSource::WatchService => "a `WatchService` and its thread".into(),
        HazardSource::ChannelGroup => "a channel group and its threads".into(),
        HazardSource::HttpClient => "an `HttpClient` and its selector thread".into(),
        HazardSource::HttpServer => "an HTTP server and its threads".into(),
        HazardSource::RandomValue => "a random value".into(),
        HazardSource::RandomBytes => "random bytes".into(),
        HazardSource::NativeMethod(method) => format!("a result of the native method `{method}`"),
        HazardSource::Offset(method) => format!("an offset from `{method}`"),
        HazardSource::Described(template) => match &argument {
            Some(argument) => template.replace(HazardSource::PLACEHOLDER, argument),
            None => template.replace(&format!(" {}", HazardSource::PLACEHOLDER), ""),
        },
    }
}

/// A verb phrase for what an initializer does.
pub fn describe_effect(hazard: &Hazard) -> String {
    let description = describe_hazard(hazard);
    if hazard.effect == HazardEffect::SideEffect { description } else { format!("creates {description}") }
}

/// The `subject` of a side effect in baseline format 1. Fingerprints hash it, so these strings never change.
pub fn format_effect_subject(hazard: &Hazard) -> String {
    let template = match &hazard.source {
        HazardSource::NativeLibrary => "loads the native library {0}",
        HazardSource::StartedThread => "a started thread",
        HazardSource::Timer => "a `Timer` and its thread",
        HazardSource::Cleaner => "a `Cleaner` and its thread",
        HazardSource::ThreadPool => "a pool with a started worker",
        HazardSource::WatchService => "a `WatchService` and its thread",
        HazardSource::ChannelGroup => "a channel group and its threads",
        HazardSource::HttpClient => "an `HttpClient` and its selector thread",
        HazardSource::HttpServer => "an HTTP server and its threads",
        HazardSource::Described(template) => template,
        // The JDK's table gives these to values only, but a user's entry can name them in an effect.
        source => return format!("{source:?} {}", hazard.argument.as_deref().unwrap_or_default()),
    };
    match &hazard.argument {
        Some(argument) => template.replace(HazardSource::PLACEHOLDER, &format!("`{argument}`")),
        None if hazard.source.has_argument() => {
            let article = if template.contains("the environment") { "an " } else { "a " };
            let (before, after) = template.rsplit_once("the ").unwrap_or(("", template));
            [before, article, after].concat().replace(" {0}", "")
        }
        None => template.to_owned(),
    }
}
