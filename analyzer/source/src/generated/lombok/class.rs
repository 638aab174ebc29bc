//! A class as Lombok sees it.

use crate::generated::annotations::Annotation;
use crate::generated::declaration::{Method, TypeDeclaration, Variable};
use crate::generated::output::{DeclarationChange, GeneratedCode};
use clinit_ir::Span;
use rustc_hash::FxHashSet;

pub const BUILDER_DEFAULT: &str = "lombok.Builder.Default";

/// A class after Lombok has changed its modifiers.
pub struct LombokClass<'t> {
    pub declaration: &'t TypeDeclaration<'t>,
    pub fields: Vec<Variable<'t>>,
    /// Without those that `@Tolerate` hides from Lombok.
    pub methods: Vec<Method<'t>>,
    /// The lowercase name and parameter count of each of `methods`.
    pub method_keys: FxHashSet<(String, usize)>,
}

impl<'t> LombokClass<'t> {
    pub fn find_annotation(&self, canonical_name: &str) -> Option<Annotation<'t>> {
        self.declaration.annotations.find(canonical_name)
    }

    /// `@Data` or `@Value`, each of which implies several other annotations.
    pub fn find_shorthand(&self) -> Option<Annotation<'t>> {
        self.find_annotation("lombok.Data").or_else(|| self.find_annotation("lombok.Value"))
    }

    /// The fields that an annotation on the class applies to.
    pub fn list_instance_fields(&self) -> impl Iterator<Item = &Variable<'t>> {
        self.fields.iter().filter(|field| is_instance_field(field))
    }

    /// Adds the method in `text`, unless the class declares one with this `name` and `parameter_count`.
    pub fn add_method(&self, output: &mut GeneratedCode, origin: Span, name: &str, parameter_count: usize, text: &str) {
        if !self.method_keys.contains(&(name.to_lowercase(), parameter_count)) {
            output.add_members(self.declaration.index, origin, text);
        }
    }

    /// Moves the initializer of `field` into the method `$default$NAME`.
    pub fn move_initializer(&self, output: &mut GeneratedCode, field: &Variable, modifier: &str) -> Option<()> {
        let (type_index, ty) = (self.declaration.index, &field.type_text);
        let member_index = self.declaration.extent.find_member_at(field.name_span.start)?;
        let prefix = format!("private {modifier} {ty} $default${}() {{ {ty} $value =", field.name);
        output.add_initializer_method(type_index, &prefix, field.initializer?, "; return $value; }");
        output.add_change(DeclarationChange::MoveInitializer { type_index, member_index });
        Some(())
    }
}

pub fn is_instance_field(field: &Variable) -> bool {
    !field.is_static() && !field.name.starts_with('$')
}

pub fn has_builder_default(field: &Variable) -> bool {
    field.initializer.is_some() && field.annotations.contains(BUILDER_DEFAULT)
}

/// The keyword for the `AccessLevel` in the element `key`. `None` for `NONE`, which generates nothing.
pub fn get_access_keyword(annotation: Annotation, key: &str) -> Option<&'static str> {
    match annotation.get_enum_constant(key) {
        Some("NONE") => None,
        Some("PRIVATE") => Some("private"),
        Some("PROTECTED") => Some("protected"),
        Some("PACKAGE" | "MODULE") => Some(""),
        _ => Some("public"),
    }
}
