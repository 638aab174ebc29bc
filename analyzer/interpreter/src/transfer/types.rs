//! The run-time classes of values.

use crate::domain::{ObjectKind, ValueId, ValueNode};
use crate::interpreter::Interpreter;
use clinit_ir::{AccessFlags, ClassId, Primitive, Type};

/// The class of a leaf, and whether it is exactly that class and no subclass.
pub fn find_class(cx: &Interpreter, leaf: ValueId) -> Option<(ClassId, bool)> {
    let typing = cx.program.typing();
    let class = match cx.values.node(leaf) {
        ValueNode::Object(id) => {
            let object = cx.heap.object(id);
            return match object.kind {
                ObjectKind::Array { .. } => Some((cx.find_platform_class("java.lang.Object")?, true)),
                kind => Some((object.class?, kind == ObjectKind::Instance)),
            };
        }
        ValueNode::String(_) | ValueNode::PartialString { .. } => typing.string_type().class(),
        ValueNode::Class(..) => cx.find_platform_class("java.lang.Class"),
        ValueNode::Boxed(primitive, _) => typing.box_type(&Type::Primitive(primitive)).class(),
        _ => None,
    };
    Some((class?, true))
}

/// Whether `leaf instanceof ty` holds, if that is certain.
pub fn is_instance(cx: &Interpreter, leaf: ValueId, ty: &Type) -> Option<bool> {
    let (hierarchy, object) = (cx.program.hierarchy(), cx.get_leaf_object(leaf));
    match (cx.values.node(leaf), object.map(|object| object.kind)) {
        (ValueNode::Null, _) => return Some(false),
        (_, Some(ObjectKind::Array { primitive, dimensions })) => {
            return is_array_assignable(cx, (primitive, object?.class), dimensions, ty);
        }
        (node, _) if !node.is_opaque() && ty.class().is_some_and(|class| cx.program.classes().is_object(class)) => {
            return Some(true);
        }
        _ => {}
    }
    let (class, is_exact) = find_class(cx, leaf)?;
    let is_function = matches!(object.map(|it| it.kind), Some(ObjectKind::Function { .. }));
    let is_closed = is_exact && hierarchy.is_complete(class);
    match *ty {
        Type::Class(target, _) if hierarchy.is_subclass(class, target) => Some(true),
        Type::Class(target, _) => {
            // An object of the JDK's is of no class of the program's, and a class has one superclass.
            let is_foreign = !is_exact && !cx.program.classes().is_platform(target) && hierarchy.is_complete(class);
            let is_unrelated = !hierarchy.is_subclass(target, class)
                && (cx.program.declarations().header(target).flags.contains(AccessFlags::FINAL)
                    || !(hierarchy.is_interface(class) || hierarchy.is_interface(target)))
                && hierarchy.is_complete(class);
            (is_closed || is_foreign || is_unrelated || (is_function && !hierarchy.is_interface(target)))
                .then_some(false)
        }
        Type::Missing(_) | Type::Array(_) => is_closed.then_some(false),
        _ => None,
    }
}

fn is_array_assignable(
    cx: &Interpreter,
    element: (Option<Primitive>, Option<ClassId>),
    dimensions: u8,
    ty: &Type,
) -> Option<bool> {
    match (ty, dimensions, element) {
        (Type::Array(inner), 1.., _) => is_array_assignable(cx, element, dimensions - 1, inner),
        (Type::Class(target, _), 1.., _) => {
            let name = cx.program.classes().name(*target);
            Some(["java.lang.Object", "java.lang.Cloneable", "java.io.Serializable"].contains(&name.as_str()))
        }
        (_, 0, (None, None)) | (Type::Unknown | Type::Missing(_) | Type::Variable(..), ..) => None,
        (Type::Primitive(target), 0, (primitive, _)) => Some(primitive == Some(*target)),
        (Type::Class(target, _), 0, (None, Some(class))) => Some(cx.program.hierarchy().is_subclass(class, *target)),
        _ => Some(false),
    }
}

pub fn test_instance(cx: &mut Interpreter, value: ValueId, ty: &Type) -> ValueId {
    cx.methods.class_dependencies.extend(ty.class());
    let result = cx.map_leaves(value, |cx, leaf| is_instance(cx, leaf, ty).map_or(ValueId::TOP, ValueId::from_bool));
    if result.as_small_int().is_some() { result } else { cx.values.add_control_taint(result, value) }
}

/// The leaves of `value` that a cast to `ty` lets pass.
pub fn narrow(cx: &mut Interpreter, value: ValueId, ty: &Type) -> ValueId {
    cx.methods.class_dependencies.extend(ty.class());
    let leaves = cx.list_leaves(value);
    let is_rejected = |leaf: &ValueId| *leaf != ValueId::NULL && is_instance(cx, *leaf, ty) == Some(false);
    let rejected: rustc_hash::FxHashSet<ValueId> = leaves.iter().map(|leaf| leaf.value).filter(is_rejected).collect();
    if rejected.is_empty() { value } else { cx.values.filter(value, |_, leaf| !rejected.contains(&leaf)) }
}

/// Whether the object's behavior is wholly the program's: it is a lambda, or extends no class of the JDK.
pub fn is_program_object(cx: &Interpreter, object: crate::domain::ObjectId) -> bool {
    let (classes, hierarchy, object) = (cx.program.classes(), cx.program.hierarchy(), cx.heap.object(object));
    let is_library =
        |&class: &ClassId| classes.is_platform(class) && !hierarchy.is_interface(class) && !classes.is_object(class);
    match object.kind {
        ObjectKind::Instance => object.class.is_some_and(|class| !hierarchy.ancestors(class).iter().any(is_library)),
        kind => matches!(kind, ObjectKind::Function { .. }),
    }
}
