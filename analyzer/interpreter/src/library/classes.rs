//! `Class` objects: loading them by name, testing them, and the initialization that their users trigger.

use super::items::{self, Items};
use super::{Invocation, reflection};
use crate::domain::{ObjectKind, ValueId, ValueNode};
use crate::interpreter::{Interpreter, Outcome};
use crate::summary::TriggerKind;
use crate::transfer::{dispatch, exceptions, memory, operators, paths, statics, types};
use clinit_ir::{AccessFlags, CallKind, Callee, ClassId, Constant, Name, Primitive, Type, name, simple_name};

const NOT_FOUND_EXCEPTION: &str = "java.lang.ClassNotFoundException";
/// Libraries look for these to tell whether they run on Android.
const ANDROID_PACKAGES: [&str; 3] = ["android.", "dalvik.", "libcore."];
/// The JDK's index has only the exported classes of these.
const INTERNAL_PACKAGES: [&str; 4] = ["sun.", "com.sun.", "jdk.", "java."];
const SERVICES_DIRECTORY: &str = "META-INF/services/";

pub fn create_literal(cx: &mut Interpreter, class: ClassId) -> ValueId {
    cx.values.add(ValueNode::Class(cx.program.classes().name(class), Some(class)))
}

/// Evaluates `operation` for each class that a `Class` value may be.
pub fn explore_classes<'a>(
    cx: &mut Interpreter<'a>,
    classes: ValueId,
    mut operation: impl FnMut(&mut Interpreter<'a>, ClassId) -> Outcome,
) -> Outcome {
    record_constant_argument_use(cx, classes);
    paths::explore_leaves(cx, classes, |cx, leaf| match cx.values.node(leaf) {
        ValueNode::Class(_, Some(class)) => {
            cx.methods.class_dependencies.insert(class);
            operation(cx, class)
        }
        _ => Ok(cx.record_unanalyzed_call()),
    })
}

/// Records that the evaluation needs the value of whatever parameter `value` is computed from.
pub fn record_constant_argument_use(cx: &mut Interpreter, value: ValueId) {
    cx.calls.needs_constant_arguments |=
        list_taint_sources(cx, value).iter().any(|it| matches!(it, ValueNode::Parameter(_)));
}

/// The sources of the data that a value is computed from.
fn list_taint_sources(cx: &Interpreter, value: ValueId) -> Vec<ValueNode> {
    cx.values.list_leaves(cx.values.taint(value)).iter().map(|leaf| cx.values.node(leaf.value)).collect()
}

pub fn get_class(cx: &mut Interpreter, object: ValueId) -> ValueId {
    cx.map_leaves(object, |cx, leaf| match types::find_class(cx, leaf) {
        Some((class, true)) if !cx.get_leaf_object(leaf).is_some_and(|it| it.is_array()) => create_literal(cx, class),
        _ if leaf == ValueId::NULL => ValueId::BOTTOM,
        _ => ValueId::NON_NULL,
    })
}

pub fn load_class(cx: &mut Interpreter, names: ValueId) -> Outcome {
    let names = operators::get_text(cx, names);
    record_constant_argument_use(cx, names);
    paths::explore_leaves(cx, names, |cx, leaf| {
        let Some(name) = cx.values.as_string(leaf).map(|name| Name::from(name)) else {
            cx.record_may_throw();
            return Ok(load_listed_providers(cx, names).unwrap_or(ValueId::NON_NULL));
        };
        let class = cx.methods.find_class(name, cx.context.class());
        let literal = cx.values.add(ValueNode::Class(name, class));
        let has_prefix = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        match class {
            // An older JDK may lack it, and the class path at run time may lack a library.
            Some(class) if !cx.program.classes().origin(class).is_application() => cx.record_may_throw(),
            Some(_) => {}
            None if has_prefix(&ANDROID_PACKAGES) => {
                return exceptions::raise_by_default(cx, NOT_FOUND_EXCEPTION, ValueId::NULL);
            }
            None if has_prefix(&INTERNAL_PACKAGES) || name.starts_with('[') => cx.record_may_throw(),
            None if cx.environment.is_class_path_complete => {
                return exceptions::raise_by_default(cx, NOT_FOUND_EXCEPTION, literal);
            }
            None => {
                return paths::branch(cx, ValueId::TOP, |cx, is_found| {
                    if is_found { Ok(literal) } else { exceptions::raise(cx, NOT_FOUND_EXCEPTION).map(|_| literal) }
                });
            }
        }
        Ok(literal)
    })
}

/// The taint of what is read from the resource with this name.
pub fn get_resource_taint(cx: &mut Interpreter, names: ValueId) -> ValueId {
    record_constant_argument_use(cx, names);
    cx.map_leaves(names, |cx, leaf| {
        let service =
            cx.values.as_string(leaf).and_then(|name| name.trim_start_matches('/').strip_prefix(SERVICES_DIRECTORY));
        let service = service.and_then(|service| cx.methods.find_class(service.into(), cx.context.class()));
        service.map_or(ValueId::TOP, |service| cx.values.add(ValueNode::ServiceFile(service)))
    })
}

/// The classes that a name from a hand-written reader of `META-INF/services` may mean.
fn load_listed_providers(cx: &mut Interpreter, name: ValueId) -> Option<ValueId> {
    let services = list_taint_sources(cx, name)
        .into_iter()
        .filter_map(|it| if let ValueNode::ServiceFile(it) = it { Some(it) } else { None });
    let providers: Vec<ClassId> = services.flat_map(|service| find_providers(cx, service)).collect();
    let literals: Vec<ValueId> = providers.into_iter().map(|provider| create_literal(cx, provider)).collect();
    (!literals.is_empty()).then(|| cx.values.join_all(literals))
}

/// The class of a service of the JDK if the program provides it, and otherwise `null`.
pub fn find_provided_service(cx: &mut Interpreter, service_name: &str) -> ValueId {
    let service = cx.find_platform_class(service_name).filter(|&service| !find_providers(cx, service).is_empty());
    service.map_or(ValueId::NULL, |service| create_literal(cx, service))
}

fn find_providers(cx: &Interpreter, service: ClassId) -> Vec<ClassId> {
    cx.program
        .find_service_providers(service)
        .filter_map(|name| cx.program.classes().find(name, cx.context.class()))
        .collect()
}

/// The providers that `META-INF/services` lists for a service: their instances, or else their classes.
pub fn list_providers(cx: &mut Interpreter, services: ValueId, is_instantiated: bool) -> Outcome<Items> {
    record_constant_argument_use(cx, services);
    // The class path or a module may declare more.
    cx.record_unanalyzed_call();
    let mut items = Items { is_exact: cx.find_unique_leaf(services).is_some(), ..Items::default() };
    for leaf in cx.list_leaves(services) {
        let ValueNode::Class(_, Some(service)) = cx.values.node(leaf.value) else {
            items.append(cx, Items::inexact(ValueId::NON_NULL));
            continue;
        };
        let providers = find_providers(cx, service);
        if providers.is_empty()
            && !(cx.environment.is_class_path_complete && !cx.program.classes().is_platform(service))
        {
            items.append(cx, Items::inexact(ValueId::NON_NULL));
        }
        for provider in providers {
            let literal = create_literal(cx, provider);
            let instantiate =
                |cx: &mut Interpreter| exceptions::ignore_certain_throw(cx, |cx| reflection::instantiate(cx, literal));
            items.values.push(if is_instantiated { instantiate(cx)? } else { literal });
        }
    }
    Ok(items)
}

/// The array of the constants of an enum.
pub fn list_enum_constants(cx: &mut Interpreter, classes: ValueId) -> Outcome {
    explore_classes(cx, classes, |cx, class| {
        // A constant with a body is of a subclass.
        let is_enum = |&&class: &&ClassId| cx.program.declarations().header(class).flags.contains(AccessFlags::ENUM);
        let candidates: Vec<ClassId> =
            cx.program.hierarchy().ancestors(class).iter().take(2).filter(is_enum).copied().collect();
        match candidates.into_iter().find_map(|class| cx.methods.find_by_name(class, name!("values"), 0)) {
            Some(values) => dispatch::call(cx, CallKind::Static, Callee::Method(values), &[]),
            None => Ok(ValueId::NULL),
        }
    })
}

/// A proxy class is initialized like any other that implements the interfaces.
pub fn initialize_proxy_interfaces(cx: &mut Interpreter, interfaces: ValueId) -> Outcome {
    let interfaces = items::list_items(cx, interfaces)?;
    items::for_each(cx, &interfaces, |cx, interface| {
        explore_classes(cx, interface, statics::initialize_default_method_interfaces)
    })
}

/// Reading any annotation of a class parses all of them, which initializes the enums that their values are constants of.
pub fn parse_annotations(cx: &mut Interpreter, classes: ValueId) -> Outcome {
    let (program, declarations) = (cx.program, cx.program.declarations());
    for leaf in cx.list_leaves(classes) {
        let ValueNode::Class(_, Some(class)) = cx.values.node(leaf.value) else { continue };
        cx.methods.class_dependencies.insert(class);
        for annotation in declarations.read_class_annotations(class) {
            let Some(declaration) =
                find_annotation_class(cx, class, annotation.simple_name).filter(|&it| has_runtime_retention(cx, it))
            else {
                continue;
            };
            cx.methods.class_dependencies.insert(declaration);
            for method in declarations.methods(declaration).filter(|method| !method.name.starts_with('<')) {
                let ty = &declarations.signature(method).return_type;
                let element = ty.element_type().unwrap_or(ty).class();
                let is_given = ty.element_type().is_none() || annotation.element_values(&method.name).next().is_some();
                if let Some(element) = element
                    .filter(|&it| is_given && program.declarations().header(it).flags.contains(AccessFlags::ENUM))
                {
                    statics::initialize(cx, element, TriggerKind::Reflection)?;
                }
            }
        }
    }
    Ok(ValueId::TOP)
}

/// An annotation is recorded by its simple name, so the nearest declaration of that name is taken.
fn find_annotation_class(cx: &Interpreter, annotated: ClassId, annotation_name: Name) -> Option<ClassId> {
    let (classes, declarations) = (cx.program.classes(), cx.program.declarations());
    let outer_classes = std::iter::successors(Some(annotated), |&class| declarations.header(class).outer);
    let nested_names = outer_classes.map(|outer| format!("{}${annotation_name}", classes.name(outer)));
    let package_name = format!("{}.{annotation_name}", classes.package(annotated));
    nested_names.chain([package_name]).find_map(|name| classes.find(name.trim_start_matches('.'), annotated))
}

fn has_runtime_retention(cx: &Interpreter, annotation: ClassId) -> bool {
    let annotations = cx.program.declarations().read_class_annotations(annotation);
    let mut retentions =
        annotations.iter().filter(|it| it.simple_name == "Retention").flat_map(|it| it.element_values("value"));
    retentions.any(|policy| policy.as_name() == Some("RUNTIME"))
}

/// `Array.newInstance`.
pub fn create_array(cx: &mut Interpreter, element_class: ValueId, length: ValueId) -> ValueId {
    let element_type = match cx.find_unique_leaf(element_class).map(|leaf| cx.values.node(leaf)) {
        Some(ValueNode::Class(_, Some(class))) => Type::raw(class),
        Some(ValueNode::Class(name, None)) => {
            Primitive::ALL.into_iter().find(|it| name == it.keyword()).map_or(Type::Unknown, Type::Primitive)
        }
        _ => Type::Unknown,
    };
    let array = memory::create_array(cx, &element_type.clone().into_array(), &[length]);
    if let Some(object) = cx.values.as_object(array).filter(|_| element_type == Type::Unknown) {
        debug_assert!(matches!(cx.heap.object(object).kind, ObjectKind::Array { .. }));
        items::add_item(cx, object, ValueId::ZERO);
    }
    array
}

/// A method of `Class` that only inspects declarations.
pub fn fold_call(cx: &mut Interpreter, call: &Invocation) -> Outcome {
    let (method_name, operands) = (call.callee.name(), call.list_operands());
    if method_name == name!("desiredAssertionStatus") {
        return Ok(ValueId::ZERO);
    }
    let unknown = if method_name.ends_with("Name") && method_name != "getCanonicalName" {
        ValueId::NON_NULL
    } else {
        ValueId::TOP
    };
    let result = operators::fold(cx, &operands, |cx, leaves| {
        let ValueNode::Class(name, class) = cx.values.node(leaves[0]) else { return Some(unknown).into() };
        cx.methods.class_dependencies.extend(class);
        let result = match (method_name.as_str(), &leaves[1..]) {
            ("isInstance", &[value]) => {
                class.and_then(|it| types::is_instance(cx, value, &Type::raw(it))).map(Constant::boolean)
            }
            ("isAssignableFrom", &[other]) => test_assignability(cx, leaves[0], other).map(Constant::boolean),
            _ => inspect(cx, &method_name, name, class),
        };
        Some(result.map_or(unknown, |result| cx.values.add_constant(&result))).into()
    })?;
    let bare = cx.values.strip_taint_and_provenance(result);
    Ok(if method_name == "isInstance" && bare.as_small_int().is_some() { bare } else { result })
}

fn test_assignability(cx: &mut Interpreter, target: ValueId, source: ValueId) -> Option<bool> {
    match (cx.values.node(target), cx.values.node(source)) {
        _ if target == source => Some(true),
        (ValueNode::Class(_, Some(target)), ValueNode::Class(_, Some(source))) => {
            cx.methods.class_dependencies.insert(source);
            let is_subclass = cx.program.hierarchy().is_subclass(source, target);
            (is_subclass || cx.program.hierarchy().is_complete(source)).then_some(is_subclass)
        }
        (ValueNode::Class(target, _), ValueNode::Class(source, _)) => {
            (is_primitive(target) || is_primitive(source)).then_some(false)
        }
        _ => None,
    }
}

fn is_primitive(name: Name) -> bool {
    name == "void" || Primitive::ALL.iter().any(|primitive| name == primitive.keyword())
}

fn inspect(cx: &Interpreter, method_name: &str, name: Name, class: Option<ClassId>) -> Option<Constant> {
    let (program, is_array) = (cx.program, name.starts_with('['));
    let is_declared = !is_array && !is_primitive(name);
    let get_header = || class.map(|class| program.declarations().header(class));
    let has_flag = |flag| {
        if is_declared {
            get_header().map(|it| Constant::boolean(it.flags.contains(flag)))
        } else {
            Some(Constant::boolean(false))
        }
    };
    let is_named = !get_header().is_some_and(|header| header.flags.contains(AccessFlags::LOCAL));
    let text = match method_name {
        "getName" => name.as_str(),
        "getTypeName" if !is_array => name.as_str(),
        "getCanonicalName" if !is_array && is_named => return Some(Constant::Str(name.replace('$', ".").into())),
        "getSimpleName" if !is_array && is_named => simple_name(name.as_str()),
        "getPackageName" => program.classes().package(class?),
        "getSuperclass" if is_array => return None,
        "getSuperclass" => {
            let superclass = if is_declared {
                get_header()?
                    .superclass
                    .as_ref()
                    .filter(|_| !program.hierarchy().is_interface(class.expect("it has a header")))
            } else {
                None
            };
            return superclass
                .map_or(Some(Constant::Null), |superclass| program.typing().create_class_literal(superclass));
        }
        "getComponentType" | "componentType" if !is_array => return Some(Constant::Null),
        "getEnclosingClass" => {
            return get_header()?
                .outer
                .map_or(Some(Constant::Null), |it| program.typing().create_class_literal(&Type::raw(it)));
        }
        "isArray" => return Some(Constant::boolean(is_array)),
        "isPrimitive" => return Some(Constant::boolean(is_primitive(name))),
        "isEnum" if is_named => return has_flag(AccessFlags::ENUM),
        "isInterface" => return has_flag(AccessFlags::INTERFACE),
        "isAnnotation" => return has_flag(AccessFlags::ANNOTATION),
        "isRecord" => {
            return Some(Constant::boolean(
                is_declared && program.hierarchy().has_ancestor_named(class?, "java.lang.Record"),
            ));
        }
        _ => return None,
    };
    Some(Constant::Str(text.into()))
}
