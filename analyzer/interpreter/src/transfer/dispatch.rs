//! Finds the targets of a call. A virtual call goes to the objects that flow to it, never to all subclasses.

use super::paths::{self, Alternatives};
use super::{calls, exceptions, fallback, memory, statics, types};
use crate::domain::{Leaf, Leaves, ObjectFlags, ObjectId, ObjectKind, PathFlags, Slot, ValueId, ValueNode};
use crate::interpreter::{Interpreter, Outcome};
use crate::library::{self, Invocation};
use crate::summary::TriggerKind;
use clinit_ir::{AccessFlags, CallKind, Callee, ClassId, MethodId, Name};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target {
    Method(MethodId),
    Function(ObjectId),
    /// The receiver is unknown, or of a missing class.
    Unknown,
}

pub fn call(cx: &mut Interpreter, kind: CallKind, callee: Callee, arguments: &[ValueId]) -> Outcome {
    match (kind, callee) {
        (CallKind::Static, Callee::Method(method)) => {
            statics::initialize(cx, method.class, TriggerKind::StaticCall(method.name))?;
            calls::invoke(cx, method, arguments, true)
        }
        (CallKind::Special, Callee::Method(method)) => calls::invoke(cx, method, arguments, true),
        (CallKind::Virtual, _) if !arguments.is_empty() => call_virtual(cx, callee, arguments),
        _ => call_missing(cx, callee, kind != CallKind::Static, arguments),
    }
}

/// Unseen code proves nothing: a missing method is not taken to call its receiver or its arguments.
fn call_missing(cx: &mut Interpreter, callee: Callee, has_receiver: bool, arguments: &[ValueId]) -> Outcome {
    let invocation = Invocation::from_operands(callee, has_receiver, arguments);
    if let Callee::Missing { owner: Some(owner), name } = callee {
        if let Some(api) = cx.table.find_missing(&owner, &name, invocation.arguments.len()) {
            return library::apply_api(cx, api, &invocation);
        }
        if !cx.exceptions.scopes.is_empty() && cx.program.classes().find_all(&owner).is_empty() {
            exceptions::use_missing_class(cx, cx.context.class())?;
        }
    }
    memory::escape(cx, arguments, ValueId::TOP);
    Ok(cx.record_unanalyzed_call())
}

fn call_virtual(cx: &mut Interpreter, callee: Callee, arguments: &[ValueId]) -> Outcome {
    let mut leaves = cx.list_leaves(arguments[0]);
    if memory::is_null(&leaves) {
        if !cx.values.has_abnormal_leaf(arguments[0]) {
            let receiver = exceptions::raise_null_pointer(cx, arguments[0])?;
            return call_virtual(cx, callee, &[&[receiver], &arguments[1..]].concat());
        }
        // The default configuration would fail here, so the program has another.
        cx.record_may_throw();
        leaves.iter_mut().for_each(|leaf| leaf.abnormal = PathFlags::empty());
    }
    // An object that other code could substitute for the known one has no code that could be evaluated.
    let has_object = leaves.iter().any(|leaf| leaf.abnormal.is_empty() && cx.values.has_object(leaf.value));
    leaves.retain(|leaf| {
        leaf.value != ValueId::NULL
            && !(has_object && leaf.value == ValueId::TOP && leaf.abnormal == PathFlags::NON_DEFAULT)
    });
    let is_bound = matches!(callee, Callee::Method(method) if cx.methods.get_info(method).is_statically_bound);
    if let (true, Callee::Method(method)) = (is_bound, callee) {
        let mut arguments: SmallVec<ValueId, 6> = arguments.into();
        if cx.values.has_object(arguments[0]) || cx.values.has_abnormal_leaf(arguments[0]) {
            arguments[0] = cx.values.filter(arguments[0], |_, leaf| leaf != ValueId::NULL);
        }
        return calls::invoke(cx, method, &arguments, true);
    }
    let is_guess = add_guessed_receivers(cx, callee, &mut leaves)?;
    let targets = group_by_target(cx, callee, &leaves, arguments.len() - 1);
    let (taint, is_single) = (cx.values.taint(arguments[0]), targets.len() == 1 && leaves.len() == 1);
    let mut arguments: SmallVec<ValueId, 6> = arguments.into();
    let original = arguments[0];
    paths::evaluate_alternatives(cx, targets, ValueId::BOTTOM, |cx, (target, receiver)| {
        arguments[0] = if is_single && !is_guess && !cx.values.has_abnormal_leaf(original) {
            original
        } else {
            cx.values.add_taint(receiver, taint)
        };
        match target {
            Target::Method(method) => calls::invoke(cx, method, &arguments, false),
            Target::Function(function) => invoke_function(cx, function, &arguments[1..]),
            Target::Unknown => call_on_unknown_receiver(cx, callee, &arguments, is_guess),
        }
    })
}

/// An unknown receiver may be what a fallback call returns, or else of a class that this evaluation has instantiated.
/// Returns whether there is such an object.
fn add_guessed_receivers(cx: &mut Interpreter, callee: Callee, leaves: &mut Leaves) -> Outcome<bool> {
    let is_unknown = |leaf: &Leaf| leaf.abnormal.is_empty() && cx.values.node(leaf.value).is_unknown();
    let Callee::Method(method) = callee else { return Ok(false) };
    if !leaves.iter().any(is_unknown) {
        return Ok(false);
    }
    let mut guesses = Leaves::new();
    for leaf in leaves.clone() {
        if let ValueNode::CallResult(index) = cx.values.node(leaf.value) {
            let returned = fallback::list_returned_objects(cx, index)?;
            guesses.extend(cx.values.list_leaves(returned));
        }
    }
    let is_subclass = |class: ClassId| cx.program.hierarchy().is_subclass(class, method.class);
    guesses.retain(|leaf| cx.get_leaf_object(leaf.value).and_then(|object| object.class).is_some_and(is_subclass));
    let has_object = !guesses.is_empty() || leaves.iter().any(|leaf| cx.values.has_object(leaf.value));
    if !has_object && !cx.program.classes().is_platform(method.class) {
        let instances = cx.calls.instances.iter().filter(|(class, _)| is_subclass(**class));
        guesses.extend(instances.map(|(_, &value)| Leaf { value, abnormal: PathFlags::empty() }));
        cx.budget.spend(cx.calls.instances.len() / 4);
    }
    *leaves = guesses.iter().chain(&*leaves).copied().collect();
    Ok(has_object || !guesses.is_empty())
}

/// Each target with the receivers that lead to it.
fn group_by_target(
    cx: &mut Interpreter,
    callee: Callee,
    leaves: &Leaves,
    argument_count: usize,
) -> Alternatives<(Target, ValueId)> {
    if let [leaf] = leaves[..] {
        let target = find_target(cx, callee, leaf.value, argument_count).unwrap_or(Target::Unknown);
        return [((target, leaf.value), PathFlags::empty())].into();
    }
    let mut groups: IndexMap<Target, (ValueId, PathFlags), FxBuildHasher> = IndexMap::default();
    for leaf in leaves {
        let Some(target) = find_target(cx, callee, leaf.value, argument_count) else { continue };
        let (receivers, abnormal) = groups.entry(target).or_insert((ValueId::BOTTOM, leaf.abnormal));
        let receiver =
            if abnormal.is_empty() { cx.values.mark_abnormal(leaf.value, leaf.abnormal) } else { leaf.value };
        *receivers = cx.values.join(*receivers, receiver);
    }
    if groups.values().all(|(_, abnormal)| !abnormal.is_empty()) {
        groups.entry(Target::Unknown).or_insert((ValueId::TOP, PathFlags::empty())).1 = PathFlags::empty();
    }
    groups.into_iter().map(|(target, (receivers, abnormal))| ((target, receivers), abnormal)).collect()
}

/// `None` if the leaf is of a class that cannot have the method.
fn find_target(cx: &mut Interpreter, callee: Callee, leaf: ValueId, argument_count: usize) -> Option<Target> {
    let function = cx.values.as_object(leaf).filter(|&object| {
        matches!(cx.heap.object(object).kind, ObjectKind::Function { .. } | ObjectKind::ModelFunction(_))
    });
    let method = match (callee, types::find_class(cx, leaf)) {
        (Callee::Method(method), Some((class, is_exact))) => {
            cx.methods.resolve_virtual_call(class, method).or_else(|| {
                let is_closed = is_exact || function.is_some();
                let may_inherit = if is_closed { !cx.program.hierarchy().is_complete(class) } else { false };
                (may_inherit || (!is_exact && cx.program.classes().is_platform(method.class))).then_some(method)
            })?
        }
        (Callee::Method(method), None)
            if cx.values.has_object(leaf) || matches!(cx.values.node(leaf), ValueNode::Member(_)) =>
        {
            method
        }
        (Callee::Missing { name, .. }, Some((class, _))) => {
            match cx.methods.find_by_name(class, name, argument_count) {
                Some(method) => method,
                None => return Some(Target::Unknown),
            }
        }
        _ => return Some(Target::Unknown),
    };
    let is_abstract = cx.methods.get_info(method).flags.contains(AccessFlags::ABSTRACT);
    let is_body = is_abstract && !matches!(method.name.as_str(), "equals" | "hashCode" | "toString");
    Some(function.filter(|_| is_body).map_or(Target::Method(method), Target::Function))
}

/// With `has_other_target`, objects are known or guessed for the receiver, and the declared method is not assumed.
fn call_on_unknown_receiver(
    cx: &mut Interpreter,
    callee: Callee,
    arguments: &[ValueId],
    has_other_target: bool,
) -> Outcome {
    let (mut supplied, mut hazards) = (ValueId::BOTTOM, ValueId::BOTTOM);
    for leaf in cx.list_leaves(arguments[0]) {
        if let ValueNode::Hazard(_) = cx.values.node(leaf.value) {
            hazards = cx.values.join(hazards, leaf.value);
        }
        let result = fallback::call_on_unknown_object(cx, leaf.value, callee, &arguments[1..]);
        supplied = cx.values.join(supplied, result.unwrap_or(ValueId::BOTTOM));
    }
    let result = match callee {
        Callee::Method(method) if cx.program.classes().is_platform(method.class) => {
            calls::invoke(cx, method, arguments, false)?
        }
        Callee::Method(method) => {
            // The receiver may be of a subclass whose override is not analyzed.
            let unknown =
                if cx.context.point.path_flags.is_abnormal() { ValueId::TOP } else { cx.record_unanalyzed_call() };
            let is_assumed = !has_other_target && !cx.context.point.path_flags.contains(PathFlags::NON_DEFAULT);
            match is_assumed
                .then(|| exceptions::ignore_certain_throw(cx, |cx| calls::invoke(cx, method, arguments, false)))
            {
                Some(result) => cx.values.join(result?, unknown),
                None => unknown,
            }
        }
        Callee::Missing { .. } => call_missing(cx, callee, true, arguments)?,
    };
    // A library's frozen object, such as a configuration, has only frozen values.
    let is_library = !matches!(callee, Callee::Method(method) if cx.program.classes().is_platform(method.class));
    let result = if is_library { cx.values.add_taint(result, hazards) } else { result };
    Ok(cx.values.join(result, supplied))
}

fn invoke_function(cx: &mut Interpreter, function: ObjectId, arguments: &[ValueId]) -> Outcome {
    match cx.heap.object(function).kind {
        ObjectKind::Function { method, body } => calls::invoke_lambda(cx, function, method, body, arguments),
        ObjectKind::ModelFunction(closure) => library::invoke_closure(cx, function, closure, arguments),
        _ => Ok(ValueId::TOP),
    }
}

/// Calls a callback as a library would: a lambda, an object of a functional interface, or a library's wrapper of one.
pub fn call_function(cx: &mut Interpreter, function: ValueId, arguments: &[ValueId]) -> Outcome {
    let function = cx.values.filter(function, |_, leaf| leaf != ValueId::NULL);
    paths::explore_leaves(cx, function, |cx, leaf| {
        let Some(id) = cx.values.as_object(leaf) else {
            let supplied = arguments.iter().map(|&it| fallback::store_in_unknown_object(cx, leaf, it)).count();
            cx.exceptions.unknown_operation_count += 1;
            let is_supplied = matches!(cx.values.node(leaf), ValueNode::Parameter(_) | ValueNode::CallResult(_));
            return Ok(if is_supplied { leaf } else { memory::derive_unknown(cx, &arguments[..supplied]) });
        };
        let object = cx.heap.object(id);
        match (object.kind, object.class) {
            (ObjectKind::Instance, Some(class)) => match find_callback_method(cx, class, arguments.len()) {
                Some(method) => {
                    let parameter_count = cx.program.declarations().signature(method).parameters.len();
                    let operands: SmallVec<ValueId, 4> =
                        [leaf].into_iter().chain(arguments.iter().copied().take(parameter_count)).collect();
                    calls::invoke(cx, method, &operands, false)
                }
                None => Ok(ValueId::TOP),
            },
            (ObjectKind::Library, _) if !object.flags.contains(ObjectFlags::CLOSED) => {
                let wrapped = memory::read_slot(cx, id, Slot::Items);
                let wrapped = cx.values.filter(wrapped, |values, leaf| values.has_object(leaf));
                let result = library::enter_model(cx, |cx| call_function(cx, wrapped, arguments))?;
                Ok(cx.values.join(result, ValueId::TOP))
            }
            _ => invoke_function(cx, id, arguments),
        }
    })
}

fn find_callback_method(cx: &mut Interpreter, class: ClassId, argument_count: usize) -> Option<MethodId> {
    let program = cx.program;
    // Many classes are `Comparable`, `Iterable` or `Closeable` without being anyone's callback.
    let is_callback = |&&interface: &&ClassId| {
        let name = program.classes().name(interface);
        program.classes().is_platform(interface)
            && (name == "java.lang.Runnable" || name.starts_with("java.util") || name.starts_with("java.security"))
    };
    let interfaces = program.hierarchy().ancestors(class).iter().filter(is_callback);
    let methods = interfaces.filter_map(|&interface| program.members().functional_method(interface));
    let nearest =
        methods.min_by_key(|&it| program.declarations().signature(it).parameters.len().abs_diff(argument_count))?;
    cx.methods.resolve_virtual_call(class, nearest)
}

/// A virtual call that a library makes, by the name of the method.
pub fn call_by_name(cx: &mut Interpreter, receiver: ValueId, name: Name, arguments: &[ValueId]) -> Outcome {
    let taint = cx.values.taint(receiver);
    let receiver = cx.values.filter(receiver, |_, leaf| leaf != ValueId::NULL);
    let callee = Callee::Missing { owner: None, name };
    let leaves = cx.list_leaves(receiver);
    let targets = group_by_target(cx, callee, &leaves, arguments.len());
    paths::evaluate_alternatives(cx, targets, ValueId::BOTTOM, |cx, (target, receiver)| {
        let operands: SmallVec<ValueId, 4> =
            [cx.values.add_taint(receiver, taint)].into_iter().chain(arguments.iter().copied()).collect();
        match target {
            Target::Method(method) => calls::invoke(cx, method, &operands, false),
            Target::Function(function) => invoke_function(cx, function, arguments),
            Target::Unknown => {
                for object in cx.get_points_to_set(receiver) {
                    arguments.iter().for_each(|&argument| library::items::add_item(cx, object, argument));
                }
                Ok(memory::derive_unknown(cx, &operands))
            }
        }
    })
}

/// The method of this name that the program's own code defines for a leaf.
pub fn find_override(cx: &mut Interpreter, leaf: ValueId, name: Name, argument_count: usize) -> Option<MethodId> {
    let class = cx.get_leaf_object(leaf).filter(|object| object.kind == ObjectKind::Instance)?.class?;
    let method =
        (!cx.program.classes().is_platform(class)).then(|| cx.methods.find_by_name(class, name, argument_count))??;
    (!cx.program.classes().is_platform(method.class)).then_some(method)
}
