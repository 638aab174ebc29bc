//! The `log` field of `@Slf4j` and the other logger annotations.

use crate::generated::declaration::TypeDeclaration;
use crate::generated::output::GeneratedCode;

/// The annotation in `lombok.extern`, the field's type, and its initializer, in which `$` is the class literal.
const LOGGERS: [(&str, &str, &str); 8] = [
    ("slf4j.Slf4j", "org.slf4j.Logger", "org.slf4j.LoggerFactory.getLogger($)"),
    ("slf4j.XSlf4j", "org.slf4j.ext.XLogger", "org.slf4j.ext.XLoggerFactory.getXLogger($)"),
    ("java.Log", "java.util.logging.Logger", "java.util.logging.Logger.getLogger($.getName())"),
    ("log4j.Log4j", "org.apache.log4j.Logger", "org.apache.log4j.Logger.getLogger($)"),
    ("log4j.Log4j2", "org.apache.logging.log4j.Logger", "org.apache.logging.log4j.LogManager.getLogger($)"),
    ("apachecommons.CommonsLog", "org.apache.commons.logging.Log", "org.apache.commons.logging.LogFactory.getLog($)"),
    ("jbosslog.JBossLog", "org.jboss.logging.Logger", "org.jboss.logging.Logger.getLogger($)"),
    (
        "flogger.Flogger",
        "com.google.common.flogger.FluentLogger",
        "com.google.common.flogger.FluentLogger.forEnclosingClass()",
    ),
];

pub fn generate_logger(declaration: &TypeDeclaration, output: &mut GeneratedCode) {
    for (name, ty, initializer) in LOGGERS {
        let Some(annotation) = declaration.annotations.find(&format!("lombok.extern.{name}")) else { continue };
        let initializer = match annotation.get_string("topic") {
            Some(topic) if !topic.contains(['\\', '\n']) => {
                initializer.replace("$.getName()", "$").replace('$', &format!("\"{topic}\""))
            }
            _ => initializer.replace('$', &format!("{}.class", declaration.name)),
        };
        let text = format!("private static final {ty} log = {initializer};");
        output.add_members(declaration.index, annotation.span(), &text);
    }
}
