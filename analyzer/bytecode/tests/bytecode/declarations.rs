use crate::support::{FixtureLinker, find_method_index, get_simple_name, load_fixture};
use clinit_bytecode::jdk::{self, JdkClass};
use clinit_ir::{AccessFlags, Constant, MethodSignature, Type};

fn format_type(ty: &Type) -> String {
    match ty {
        Type::Class(class, None) => get_simple_name(*class).into(),
        Type::Class(class, Some(arguments)) => {
            format!("{}<{}>", get_simple_name(*class), format_types(arguments.iter()))
        }
        Type::Variable(name, Some(bound)) => format!("{name}:{}", get_simple_name(*bound)),
        Type::Variable(name, None) => name.to_string(),
        Type::Array(element) => format!("{}[]", format_type(element)),
        other => format!("{other:?}"),
    }
}

fn format_types<'a>(types: impl IntoIterator<Item = &'a Type>) -> String {
    types.into_iter().map(format_type).collect::<Vec<_>>().join(", ")
}

fn format_method(signature: &MethodSignature) -> String {
    format!("({}) {}", format_types(&signature.parameters), format_type(&signature.return_type))
}

fn find_jdk_class(name: &str) -> JdkClass {
    jdk::list_classes().find(|class| class.name() == name).unwrap()
}

#[test]
fn signatures_are_generic_and_erase_to_their_descriptors() {
    for (owner, method, expected) in [
        ("Shapes", "generic", "(U:Number, List<V:Number>) U:Number[]"),
        ("Shapes$Inner", "<init>", "(Shapes, List) Void"),
        ("Shapes$Inner", "take", "(T:Number) Void"),
    ] {
        let class = load_fixture(owner);
        assert_eq!(
            format_method(&class.read_signature(find_method_index(&class.method_names(), method), &FixtureLinker)),
            expected
        );
    }
}

#[test]
fn nested_classes_have_the_flags_of_their_source() {
    for (name, flags, outer) in [
        ("Shapes", AccessFlags::PUBLIC | AccessFlags::STATIC, None),
        ("Shapes$Inner", AccessFlags::empty(), Some("Shapes")),
        ("Shapes$Point", AccessFlags::STATIC | AccessFlags::FINAL | AccessFlags::RECORD, Some("Shapes")),
        ("Shapes$1", AccessFlags::LOCAL, Some("Shapes")),
    ] {
        let header = load_fixture(name).read_header(&FixtureLinker);
        assert_eq!((header.flags, header.outer.map(get_simple_name)), (flags, outer), "{name}");
    }
}

#[test]
fn a_class_file_has_its_declarations_and_references() {
    let shapes = load_fixture("Shapes");
    let header = shapes.read_header(&FixtureLinker);
    assert_eq!(
        format_types(header.superclass.iter().chain(&header.interfaces)),
        "ArrayList<T:Number>, Supplier<String>"
    );
    assert_eq!((shapes.read_source_file_name().unwrap().as_str(), header.span.start), ("Shapes.java", 6));
    let marked = &header.annotations[0];
    let values: Vec<_> = marked.elements.iter().flat_map(|element| element.1.as_name()).collect();
    assert_eq!((marked.simple_name.as_str(), values), ("Marked", vec!["a", "b", "[I", "NEW"]));
    assert_eq!(shapes.read_constant("GREETING".into()), Some(Constant::Str("grüß 😀".into())));
    assert_eq!(shapes.read_constant("perInstance".into()), None);
    assert_eq!(shapes.method_names().iter().filter(|name| **name == "get").count(), 1);
    assert!(shapes.list_referenced_classes().any(|name| name == "Absent"));
    assert!(shapes.list_method_names().any(|name| name == "notify"));
}

#[test]
fn all_of_the_jdk_index_can_be_read() {
    for class in jdk::list_classes() {
        assert_eq!(class.read_header(&FixtureLinker).superclass.is_none(), class.name() == "java.lang.Object");
        assert!(class.read_fields(&FixtureLinker).iter().all(|field| field.ty != Type::Unknown), "{}", class.name());
        assert!(
            (0..class.read_method_names().len())
                .all(|index| class.read_signature(index, &FixtureLinker).return_type != Type::Unknown)
        );
    }
}

#[test]
fn the_jdk_index_has_generics_constants_and_removed_members() {
    for (owner, method, expected) in [
        ("java.util.Map", "computeIfAbsent", "(K, Function<K, V>) V"),
        ("java.util.EnumSet", "noneOf", "(Class<E:Enum>) EnumSet<E:Enum>"),
        ("java.lang.Thread", "suspend", "() Void"),
        ("sun.misc.Unsafe", "ensureClassInitialized", "(Class<Unknown>) Void"),
    ] {
        let class = find_jdk_class(owner);
        assert_eq!(
            format_method(&class.read_signature(find_method_index(&class.read_method_names(), method), &FixtureLinker)),
            expected
        );
    }
    for (owner, field, expected) in [
        ("java.lang.Long", "MIN_VALUE", Some(Constant::Int(i64::MIN))),
        ("java.lang.Float", "NEGATIVE_INFINITY", Some(Constant::Float(f64::NEG_INFINITY.to_bits()))),
        ("java.util.jar.JarFile", "MANIFEST_NAME", Some(Constant::Str("META-INF/MANIFEST.MF".into()))),
        ("java.io.File", "separator", None),
    ] {
        assert_eq!(find_jdk_class(owner).read_constant(field.into()), expected);
    }
}
