//! The members that all three generators give a value type.

use super::declaration::Method;
use crate::grammar::NodeKind;
use crate::syntax::Node;
use clinit_ir::AccessFlags;

/// `equals`, `hashCode` and `toString` over the `fields` of `class`, each with its name and parameter count.
pub fn format_object_methods(class: &str, fields: &[&str]) -> [(&'static str, usize, String); 3] {
    let format_each = |format_field: &dyn Fn(&str) -> String| fields.iter().map(|it| format_field(it)).collect();
    let comparisons: String =
        format_each(&|field| format!("if (!java.util.Objects.equals(this.{field}, that.{field})) return false; "));
    let hashes: String = format_each(&|field| format!("hash = hash * 31 + java.util.Objects.hashCode(this.{field}); "));
    let texts: String = format_each(&|field| format!("text = text + \" {field}=\" + this.{field}; "));
    let equals = format!(
        "public boolean equals(java.lang.Object other) {{ if (!(other instanceof {class})) return false; \
         {class} that = ({class}) other; {comparisons}return true; }}"
    );
    let hash_code = format!("public int hashCode() {{ int hash = 1; {hashes}return hash; }}");
    let to_string =
        format!("public java.lang.String toString() {{ java.lang.String text = \"{class}\"; {texts}return text; }}");
    [("equals", 1, equals), ("hashCode", 0, hash_code), ("toString", 0, to_string)]
}

/// Those of [`format_object_methods`] that are not implemented in `declared`.
pub fn format_missing_object_methods(class: &str, fields: &[&str], declared: &[Method]) -> String {
    let is_implemented = |name, parameter_count| {
        let mut implemented = declared.iter().filter(|method| !method.flags.contains(AccessFlags::ABSTRACT));
        implemented.any(|method| method.name == name && method.parameters.len() == parameter_count)
    };
    let methods = format_object_methods(class, fields).into_iter();
    methods.filter(|&(name, count, _)| !is_implemented(name, count)).map(|(.., text)| text).collect()
}

/// The `methods` that have the signature of an accessor, each with its return type.
pub fn list_accessors<'m, 't>(methods: &'m [Method<'t>]) -> impl Iterator<Item = (&'m Method<'t>, Node<'t>)> {
    let is_candidate = |method: &&Method| {
        method.parameters.is_empty()
            && !method.flags.contains(AccessFlags::STATIC)
            && !matches!(method.name, "toString" | "hashCode")
    };
    let typed = methods.iter().filter(is_candidate).filter_map(|method| Some((method, method.return_type?)));
    typed.filter(|(_, return_type)| return_type.kind() != NodeKind::VoidType)
}
