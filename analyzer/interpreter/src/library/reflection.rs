//! Reflective and method-handle access to members whose classes and names are known.

use super::items::{self, Items};
use super::{Invocation, classes};
use crate::domain::{Member, MemberKind, ObjectKind, Slot, ValueId, ValueNode};
use crate::interpreter::{Interpreter, Outcome};
use crate::summary::TriggerKind;
use crate::transfer::{calls, dispatch, exceptions, memory, operators, paths, statics};
use clinit_ir::{AccessFlags, CallKind, Callee, ClassId, Constant, FieldId, MethodId, Name, Operator, Primitive, name};

/// The bits of `AccessFlags` that `Member.getModifiers` reports.
const MODIFIER_MASK: u32 = 0xFFF;

/// The members of `classes` with one of `names`. `parameter_types` selects among overloads if it is known.
pub fn find_members(
    cx: &mut Interpreter,
    kind: MemberKind,
    classes: ValueId,
    names: ValueId,
    parameter_types: ValueId,
) -> Outcome {
    let names = operators::get_text(cx, names);
    let types =
        if parameter_types == ValueId::BOTTOM { Items::default() } else { items::list_items(cx, parameter_types)? };
    [classes, names].into_iter().for_each(|value| classes::record_constant_argument_use(cx, value));
    let mut missing_exception = None;
    let members = operators::fold(cx, &[classes, names], |cx, leaves| {
        let ValueNode::Class(_, Some(class)) = cx.values.node(leaves[0]) else {
            cx.record_unanalyzed_call();
            return Some(ValueId::NON_NULL).into();
        };
        cx.methods.class_dependencies.insert(class);
        let name = cx.values.as_string(leaves[1]).map(|name| Name::from(name));
        let member = name.and_then(|name| resolve(cx, kind, class, name, &types));
        // The index of the JDK lacks private members, and an older JDK some of the others.
        if member.is_none() || !cx.program.classes().origin(class).is_application() {
            cx.record_may_throw();
        }
        let is_complete = cx.program.hierarchy().is_complete(class) && !cx.program.classes().is_platform(class);
        if member.is_none() && name.is_some() && is_complete {
            missing_exception = Some(if kind == MemberKind::Field {
                "java.lang.NoSuchFieldException"
            } else {
                "java.lang.NoSuchMethodException"
            });
        }
        Some(cx.values.add(ValueNode::Member(member.unwrap_or(Member { class, name, overload: None, kind })))).into()
    })?;
    let members = cx.values.strip_taint_and_provenance(members);
    match missing_exception.filter(|_| cx.find_unique_leaf(members).is_some()) {
        Some(class_name) => exceptions::raise_by_default(cx, class_name, members),
        None => Ok(members),
    }
}

fn resolve(cx: &mut Interpreter, kind: MemberKind, class: ClassId, name: Name, types: &Items) -> Option<Member> {
    let (program, declarations) = (cx.program, cx.program.declarations());
    if kind == MemberKind::Field {
        return program.members().find_field(class, name).map(|field| Member {
            class: field.class,
            name: Some(name),
            overload: None,
            kind,
        });
    }
    let type_names: Vec<Option<Constant>> = types.values.iter().map(|&ty| cx.values.as_constant(ty)).collect();
    let matches = |method: &MethodId| {
        let parameters = &declarations.signature(*method).parameters;
        let is_same = |(parameter, given): (_, &Option<Constant>)| {
            let declared = program.typing().create_class_literal(parameter);
            declared.zip(given.as_ref()).is_none_or(|(declared, given)| declared.as_name() == given.as_name())
        };
        (name != name!("<init>") || method.class == class)
            && (!types.is_exact
                || (parameters.len() == type_names.len() && parameters.iter().zip(&type_names).all(is_same)))
    };
    let mut candidates = program.members().find_methods(class, name).filter(matches);
    let nearest = candidates.next()?;
    let is_unique = candidates.all(|other| program.members().overrides(nearest, other));
    Some(Member {
        class: nearest.class,
        name: Some(name),
        overload: is_unique.then_some(nearest.overload_index as u16),
        kind,
    })
}

pub fn convert_to_handle(cx: &mut Interpreter, fields: ValueId, kind: MemberKind) -> ValueId {
    cx.map_leaves(fields, |cx, leaf| match cx.values.node(leaf) {
        ValueNode::Member(member) => cx.values.add(ValueNode::Member(Member { kind, ..member })),
        _ => leaf,
    })
}

/// `getDeclaredFields` and the like. Methods are not told apart, as code that lists them selects by what we do not model.
pub fn list_members(cx: &mut Interpreter, classes: ValueId, call: &Invocation) -> Outcome {
    let (method_name, declarations) = (call.callee.name(), cx.program.declarations());
    let is_listed = |flags: AccessFlags| method_name.contains("Declared") || flags.contains(AccessFlags::PUBLIC);
    classes::explore_classes(cx, classes, |cx, class| {
        let unnamed = Member { class, name: None, overload: None, kind: MemberKind::Method };
        let members: Vec<Member> = if cx.program.classes().is_platform(class) || method_name.ends_with("Methods") {
            let member = cx.values.add(ValueNode::Member(unnamed));
            let result = super::create_result(cx, call, &[member]);
            return Ok(cx.heap.object(result).value);
        } else if method_name.ends_with("Fields") {
            let owners = cx.program.hierarchy().ancestors(class).iter().take(if method_name.contains("Declared") {
                1
            } else {
                usize::MAX
            });
            let fields = owners.flat_map(|&class| declarations.fields(class).iter().map(move |field| (class, field)));
            let to_member = |(class, field): (_, &clinit_ir::Field)| Member {
                class,
                name: Some(field.name),
                overload: None,
                kind: MemberKind::Field,
            };
            fields.filter(|(_, field)| is_listed(field.flags)).map(to_member).collect()
        } else {
            let constructors = declarations
                .overloads(class, name!("<init>"))
                .filter(|&it| is_listed(declarations.signature(it).flags));
            constructors
                .map(|it| Member { name: Some(it.name), overload: Some(it.overload_index as u16), ..unnamed })
                .collect()
        };
        let members = members.into_iter().map(|member| cx.values.add(ValueNode::Member(member))).collect();
        Ok(memory::create_array_of(cx, None, members))
    })
}

fn to_method(member: Member) -> Option<MethodId> {
    Some(MethodId { class: member.class, name: member.name?, overload_index: member.overload?.into() })
}

/// A method of `Field`, `Method` or `Constructor` that only inspects the declaration.
pub fn fold_call(cx: &mut Interpreter, call: &Invocation) -> Outcome {
    let (method_name, program, declarations) = (call.callee.name(), cx.program, cx.program.declarations());
    operators::fold(cx, call.receiver.as_slice(), |cx, leaves| {
        let Some(ValueNode::Member(member)) = leaves.first().map(|&leaf| cx.values.node(leaf)) else {
            return None.into();
        };
        let field = member
            .name
            .filter(|_| member.kind == MemberKind::Field)
            .and_then(|name| declarations.field(FieldId { class: member.class, name }));
        let signature = to_method(member).map(|method| declarations.signature(method));
        let flags = field.map(|field| field.flags).or(signature.map(|signature| signature.flags));
        let result = match method_name.as_str() {
            "getName" => {
                member.name.filter(|name| !name.starts_with('<')).map(|name| Constant::Str(name.as_str().into()))
            }
            "getModifiers" => flags.map(|flags| Constant::Int((flags.bits() & MODIFIER_MASK).into())),
            "isSynthetic" => flags.map(|flags| Constant::boolean(flags.contains(AccessFlags::SYNTHETIC))),
            "isEnumConstant" => flags.map(|flags| Constant::boolean(flags.contains(AccessFlags::ENUM))),
            "getType" => field.and_then(|field| program.typing().create_class_literal(&field.ty)),
            "getParameterCount" => signature.map(|signature| Constant::Int(signature.parameters.len() as i64)),
            "getDeclaringClass" => {
                flags.and_then(|_| program.typing().create_class_literal(&clinit_ir::Type::raw(member.class)))
            }
            _ => None,
        };
        result.map(|result| cx.values.add_constant(&result)).into()
    })
}

/// Creates an object of each of `classes` with its constructor that takes no arguments.
pub fn instantiate(cx: &mut Interpreter, classes: ValueId) -> Outcome {
    classes::explore_classes(cx, classes, |cx, class| {
        let no_arguments = Items::exact(Vec::new());
        let member = resolve(cx, MemberKind::Method, class, name!("<init>"), &no_arguments);
        let unresolved = Member { class, name: Some(name!("<init>")), overload: None, kind: MemberKind::Method };
        invoke_method(cx, member.unwrap_or(unresolved), ValueId::BOTTOM, &no_arguments)
    })
}

/// `Method.invoke` and `Constructor.newInstance`, which wrap what the member throws.
pub fn invoke(cx: &mut Interpreter, members: ValueId, receiver: ValueId, arguments: ValueId) -> Outcome {
    let arguments = items::list_items(cx, arguments)?;
    let run = |cx: &mut Interpreter| {
        paths::explore_leaves(cx, members, |cx, leaf| match cx.values.node(leaf) {
            ValueNode::Member(member) => invoke_method(cx, member, receiver, &arguments),
            _ => Ok(escape_to_unknown_member(cx, receiver, &arguments)),
        })
    };
    if !cx.exceptions.has_recovering_handler() {
        return run(cx);
    }
    exceptions::catch_all(cx, run)?.map_err(|cause| {
        let wrapper = exceptions::create(cx, "java.lang.reflect.InvocationTargetException");
        let object = cx.values.as_object(wrapper).expect("a new exception is an object");
        cx.heap.object_mut(object).set(Slot::Named(name!("cause")), cause);
        exceptions::throw(cx, wrapper)
    })
}

fn escape_to_unknown_member(cx: &mut Interpreter, receiver: ValueId, arguments: &Items) -> ValueId {
    memory::escape(cx, &[&[receiver], &arguments.values[..]].concat(), ValueId::TOP);
    cx.record_unanalyzed_call()
}

fn invoke_method(cx: &mut Interpreter, member: Member, receiver: ValueId, arguments: &Items) -> Outcome {
    let is_constructor = member.name == Some(name!("<init>"));
    let method = to_method(member);
    let signature = method.map(|method| cx.program.declarations().signature(method));
    let is_static = signature.is_some_and(|it| it.flags.contains(AccessFlags::STATIC))
        || (method.is_none() && receiver == ValueId::NULL && member.name.is_some());
    if is_constructor || is_static {
        statics::initialize(cx, member.class, TriggerKind::Reflection)?;
    }
    let created = is_constructor.then(|| memory::allocate(cx, Some(member.class), ObjectKind::Instance));
    let receiver = created.map_or(receiver, |object| cx.heap.object(object).value);
    let (Some(method), Some(signature)) = (method, signature) else {
        let unknown = escape_to_unknown_member(cx, receiver, arguments);
        return Ok(if is_constructor { receiver } else { unknown });
    };
    let mut operands: Vec<ValueId> = if is_static { Vec::new() } else { vec![receiver] };
    if arguments.is_exact && arguments.values.len() == signature.parameters.len() {
        operands.extend(&arguments.values);
    } else {
        let argument = arguments.join(cx);
        operands.extend(std::iter::repeat_n(cx.values.join(argument, ValueId::TOP), signature.parameters.len()));
    }
    if !is_constructor && !is_static {
        return dispatch::call(cx, CallKind::Virtual, Callee::Method(method), &operands);
    }
    let result = calls::invoke(cx, method, &operands, false)?;
    Ok(if is_constructor { receiver } else { result })
}

/// Calls a method handle, whose first argument is the receiver if its member has one.
pub fn invoke_handle(cx: &mut Interpreter, handles: ValueId, arguments: ValueId) -> Outcome {
    let listed = items::list_items(cx, arguments)?;
    paths::explore_leaves(cx, handles, |cx, leaf| {
        let member = match cx.values.node(leaf) {
            ValueNode::Member(member) => member,
            // A bound or adapted handle is a closure that takes the array of arguments.
            ValueNode::Object(_) => return dispatch::call_function(cx, leaf, &[arguments]),
            _ => return Ok(escape_to_unknown_member(cx, ValueId::BOTTOM, &listed)),
        };
        let (receiver, rest) = split_receiver(cx, member, &listed);
        match member.kind {
            MemberKind::Method => invoke_method(cx, member, receiver, &rest),
            MemberKind::Setter => {
                let value = rest.join(cx);
                access_field(cx, leaf, receiver, Some(value))
            }
            _ => access_field(cx, leaf, receiver, None),
        }
    })
}

fn split_receiver(cx: &mut Interpreter, member: Member, arguments: &Items) -> (ValueId, Items) {
    let declarations = cx.program.declarations();
    let field = member
        .name
        .filter(|_| member.kind != MemberKind::Method)
        .and_then(|name| declarations.field(FieldId { class: member.class, name }));
    let flags = field.map(|field| field.flags).or(to_method(member).map(|method| declarations.signature(method).flags));
    if member.name == Some(name!("<init>")) || flags.is_some_and(|flags| flags.contains(AccessFlags::STATIC)) {
        return (ValueId::NULL, arguments.clone());
    }
    match arguments.values.split_first().filter(|_| arguments.is_exact) {
        Some((&receiver, rest)) => (receiver, Items::exact(rest.to_vec())),
        None => (arguments.join(cx), arguments.clone()),
    }
}

/// Reads the field, or assigns `value` to it.
pub fn access_field(cx: &mut Interpreter, members: ValueId, receiver: ValueId, value: Option<ValueId>) -> Outcome {
    let declarations = cx.program.declarations();
    paths::explore_leaves(cx, members, |cx, leaf| {
        let member = if let ValueNode::Member(member) = cx.values.node(leaf) { Some(member) } else { None };
        let field = member.and_then(|member| Some(FieldId { class: member.class, name: member.name? }));
        let Some((field, declaration)) = field.and_then(|field| Some((field, declarations.field(field)?))) else {
            let has_statics =
                |it: &Member| declarations.fields(it.class).iter().any(|it| it.flags.contains(AccessFlags::STATIC));
            if let Some(member) = member.filter(|it| it.name.is_none() && has_statics(it)) {
                statics::initialize(cx, member.class, TriggerKind::Reflection)?;
            }
            value.into_iter().for_each(|value| memory::escape(cx, &[receiver], value));
            cx.record_may_throw();
            return Ok(ValueId::TOP);
        };
        match (declaration.flags.contains(AccessFlags::STATIC), value) {
            (false, Some(value)) => memory::put_field(cx, receiver, field, value),
            (false, None) => memory::get_field(cx, receiver, field),
            (true, Some(value)) => statics::put_static(cx, field, value),
            (true, None) => match declarations.constant(field) {
                Some(constant) => statics::initialize(cx, field.class, TriggerKind::Reflection)
                    .map(|()| cx.values.add_constant(constant)),
                None => statics::get_static(cx, field, || true),
            },
        }
    })
}

/// An access mode of a `VarHandle` or a field updater.
pub fn access_variable(cx: &mut Interpreter, handles: ValueId, arguments: ValueId, mode: Name) -> Outcome {
    let arguments = items::list_items(cx, arguments)?;
    paths::explore_leaves(cx, handles, |cx, handle| {
        let (receiver, operands) = match cx.values.node(handle) {
            ValueNode::Member(member) if arguments.is_exact => split_receiver(cx, member, &arguments),
            _ => {
                let (holder, value) = (
                    arguments.values.first().copied().unwrap_or_default(),
                    arguments.values.last().copied().unwrap_or_default(),
                );
                let contents = items::list_items(cx, holder)?.join(cx);
                if !mode.starts_with("get") || mode.starts_with("getAnd") {
                    let written = cx.values.join(value, ValueId::TOP);
                    memory::escape(cx, &[holder], written);
                }
                return Ok(cx.values.join(contents, ValueId::TOP));
            }
        };
        let store = |cx: &mut Interpreter, value| access_field(cx, handle, receiver, Some(value));
        if let (true, &[value]) = (mode.starts_with("set") || mode == "lazySet", &operands.values[..]) {
            return store(cx, value);
        }
        let old = access_field(cx, handle, receiver, None)?;
        match operands.values[..] {
            [] if mode.starts_with("get") && !mode.starts_with("getAnd") => Ok(old),
            [value] if mode.starts_with("getAndSet") => store(cx, value).map(|_| old),
            [delta] if mode.starts_with("getAndAdd") => {
                let sum = operators::compute(cx, Operator::Add(Primitive::Long), &[old, delta])?;
                store(cx, sum).map(|_| old)
            }
            [expected, value] if mode.contains("ompareAnd") => {
                let is_expected = operators::compare(cx, old, expected, true);
                paths::branch(cx, is_expected, |cx, is_expected| {
                    if is_expected {
                        store(cx, value)?;
                    }
                    Ok(if mode.contains("Exchange") { old } else { ValueId::from_bool(is_expected) })
                })
            }
            _ => store(cx, ValueId::TOP),
        }
    })
}
