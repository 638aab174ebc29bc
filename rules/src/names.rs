//! Formats the names of classes and members for messages.

use clinit_analysis::get_source_identifier;
use clinit_database::Program;
use clinit_ir::{AccessFlags, Callee, ClassId, FieldId, Name, Op, Type};

/// The short name, in backticks. An anonymous or local class is named by the member that contains it.
pub fn format_class_name(program: &Program, class: ClassId) -> String {
    describe_local_class(program, class).unwrap_or_else(|| format!("`{}`", program.classes().format_short_name(class)))
}

/// The name with that of the class, in backticks.
pub fn format_member_name(program: &Program, class: ClassId, name: Name) -> String {
    match describe_local_class(program, class) {
        Some(class) => format!("`{name}` of {class}"),
        None => format!("`{}.{name}`", program.classes().format_short_name(class)),
    }
}

/// As [`format_member_name`], with a description for the array of an enum's constants.
pub fn format_field_name(program: &Program, field: FieldId) -> String {
    match field.name.as_str() {
        "$VALUES" => format!("the `{}.values()` array", program.classes().format_short_name(field.class)),
        _ => format_member_name(program, field.class, field.name),
    }
}

/// `None` unless `class` is anonymous or local, and so has a number in its binary name.
fn describe_local_class(program: &Program, class: ClassId) -> Option<String> {
    let (classes, header) = (program.classes(), program.declarations().header(class));
    let outer = header.outer.filter(|_| header.flags.contains(AccessFlags::LOCAL))?;
    let name = match classes.name(class).as_str().rsplit('$').next()?.trim_start_matches(|c: char| c.is_ascii_digit()) {
        "" => {
            let supertype = header.interfaces.first().or(header.superclass.as_ref()).and_then(Type::class);
            supertype.map_or("anonymous class".into(), |it| format!("anonymous `{}`", classes.format_short_name(it)))
        }
        name => format!("`{name}`"),
    };
    let mut enclosing = program.hierarchy().enclosing_classes(outer);
    let named = enclosing.find(|&it| !program.declarations().header(it).flags.contains(AccessFlags::LOCAL))?;
    let member = find_instantiating_member(program, outer, class).filter(|_| named == outer);
    let suffix = member.map(|member| format!(".{member}")).unwrap_or_default();
    Some(format!("{name} in `{}{suffix}`", classes.format_short_name(named)))
}

/// The method of `outer` that instantiates `class`, or in an initializer, the field that is assigned next.
fn find_instantiating_member(program: &Program, outer: ClassId, class: ClassId) -> Option<Name> {
    let methods = program.members().find_methods_mentioning(outer, get_source_identifier(program, class));
    methods.into_iter().find_map(|method| {
        let mut ops = program.bodies().ops(method).skip_while(|op| **op != Op::New(class));
        ops.next()?;
        match method.name.as_str() {
            "<clinit>" | "<init>" | "<fields>" => ops.find_map(|op| match op {
                Op::PutStatic(field) | Op::PutField(field) if field.class == outer => Some(field.name),
                _ => None,
            }),
            name if name.starts_with("lambda$") => None,
            _ => Some(method.name),
        }
    })
}

/// As [`format_field_name`], for the start of a sentence.
pub fn format_field_as_subject(program: &Program, field: FieldId) -> String {
    match field.name.as_str() {
        "$VALUES" => format!("The `{}.values()` array", program.classes().format_short_name(field.class)),
        _ => format!("Static field {}", format_field_name(program, field)),
    }
}

/// As `Thread.stop`, without backticks.
pub fn format_callee_name(program: &Program, callee: Callee) -> String {
    match callee {
        Callee::Method(method) => format!("{}.{}", program.classes().format_short_name(method.class), method.name),
        Callee::Missing { owner: Some(owner), name } => {
            format!("{}.{name}", owner.rsplit('.').next().unwrap_or_default())
        }
        Callee::Missing { owner: None, name } => name.to_string(),
    }
}
