//! Recognizes the calls of logging frameworks and their facades by name, since most are not on the class path.

use clinit_database::Program;
use clinit_ir::{Callee, Name, simple_name};

/// The levels that are switched off by default.
const VERBOSE_METHODS: [&str; 6] = ["trace", "debug", "config", "fine", "finer", "finest"];
const OTHER_METHODS: [&str; 8] = ["info", "warn", "warning", "error", "severe", "fatal", "log", "logp"];

pub fn is_logging_call(program: &Program, callee: Callee) -> bool {
    (is_verbose_level(callee) || OTHER_METHODS.contains(&callee.name().as_str()))
        && find_owner_name(program, callee).is_some_and(|owner| owner.ends_with("Logger") || owner.ends_with("Log"))
}

pub fn is_verbose_level(callee: Callee) -> bool {
    VERBOSE_METHODS.contains(&callee.name().as_str())
}

/// Whether the static method `callee` gets a logger, which makes the framework read its configuration. That of the JDK
/// creates no handler yet.
pub fn is_logger_factory(program: &Program, callee: Callee) -> bool {
    let is_factory = |owner: Name| {
        let class_name = simple_name(owner.as_str());
        !owner.starts_with("java.")
            && ["Logger", "LoggerFactory", "LogFactory", "LogManager"].iter().any(|it| class_name.ends_with(it))
    };
    (callee.name() == "getInstance" || callee.name().contains("Log"))
        && find_owner_name(program, callee).is_some_and(is_factory)
}

fn find_owner_name(program: &Program, callee: Callee) -> Option<Name> {
    match callee {
        Callee::Method(method) => Some(program.classes().name(method.class)),
        Callee::Missing { owner, .. } => owner,
    }
}
