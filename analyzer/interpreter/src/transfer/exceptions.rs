//! Throws exceptions, and matches them against handlers.

use super::paths;
use super::{memory, types};
use crate::domain::{ObjectKind, PathFlags, ValueId};
use crate::interpreter::{Interpreter, Interrupt, Outcome};
use crate::state::ThrownException;
use clinit_ir::{BlockId, ClassId, Handler, Register};

/// Stands for library code that catches whatever a callback throws.
static CATCH_ALL: [Handler; 1] =
    [Handler { catch_type: None, target: BlockId(0), exception: Register(0), always_throws: false }];

pub fn throw(cx: &mut Interpreter, exception: ValueId) -> Interrupt {
    if cx.exceptions.scopes.is_empty() {
        return Interrupt::NoReturn;
    }
    let mut abnormal = cx.context.get_abnormal_flags();
    let is_recovered =
        |leaf: &crate::domain::Leaf| find_recovering_handler(cx, |it| catches(cx, it, leaf.value)).is_some();
    if !cx.values.list_leaves(exception).iter().any(is_recovered) {
        abnormal |= PathFlags::ERROR;
    }
    // A second abnormal exception of one class would reach the same handlers.
    let get_class = |exception| cx.get_leaf_object(exception).and_then(|object| object.class);
    let is_same =
        |other: &ThrownException| other.abnormal == abnormal && get_class(other.exception) == get_class(exception);
    if !abnormal.is_abnormal() || !cx.exceptions.list_undispatched().iter().any(is_same) {
        cx.exceptions.thrown.push(ThrownException { exception, heap: cx.heap.take_snapshot(), abnormal });
    }
    Interrupt::NoReturn
}

/// The innermost handler that may catch an exception and need not rethrow it, with the class that has the handler.
fn find_recovering_handler<'a>(
    cx: &Interpreter<'a>,
    catches: impl Fn(&Handler) -> Option<bool>,
) -> Option<(&'a Handler, ClassId)> {
    let mut handlers =
        cx.exceptions.scopes.iter().rev().flat_map(|scope| scope.handlers.iter().map(|it| (it, scope.class)));
    handlers.find(|(handler, _)| !handler.always_throws && catches(handler) != Some(false))
}

fn catches(cx: &Interpreter, handler: &Handler, leaf: ValueId) -> Option<bool> {
    let Some(catch_type) = &handler.catch_type else { return Some(true) };
    let is_throwable = catch_type.class().is_some_and(|it| cx.program.classes().name(it) == "java.lang.Throwable");
    if is_throwable { Some(true) } else { types::is_instance(cx, leaf, catch_type) }
}

/// The parts of an exception that a handler may catch, and that it may let pass.
pub fn split_caught(cx: &mut Interpreter, exception: ValueId, handler: &Handler) -> (ValueId, ValueId) {
    let (mut caught, mut passed) = (ValueId::BOTTOM, ValueId::BOTTOM);
    for leaf in cx.values.list_leaves(exception) {
        let answer = catches(cx, handler, leaf.value);
        if answer != Some(false) {
            caught = cx.values.join(caught, leaf.value);
        }
        if answer != Some(true) {
            passed = cx.values.join(passed, leaf.value);
        }
    }
    (caught, passed)
}

fn find_handler_of<'a>(cx: &Interpreter<'a>, class_name: &str) -> Option<(&'a Handler, ClassId)> {
    let class = cx.exceptions.scopes.first().and_then(|_| cx.find_platform_class(class_name))?;
    find_recovering_handler(cx, |handler| {
        let is_caught =
            |ty: &clinit_ir::Type| ty.class().is_some_and(|it| cx.program.hierarchy().is_subclass(class, it));
        Some(handler.catch_type.as_ref().is_none_or(is_caught))
    })
}

/// A new exception of a class of the JDK.
pub fn create(cx: &mut Interpreter, class_name: &str) -> ValueId {
    let exception = memory::allocate(cx, cx.find_platform_class(class_name), ObjectKind::Instance);
    cx.heap.object(exception).value
}

/// Throws an exception on behalf of the JVM or the JDK. If nothing recovers from it, the operation has an unknown result
/// instead: an initializer that always fails is less likely than a model that is too simple.
pub fn raise(cx: &mut Interpreter, class_name: &str) -> Outcome {
    if find_handler_of(cx, class_name).is_none() {
        cx.record_may_throw();
        return Ok(ValueId::TOP);
    }
    let exception = create(cx, class_name);
    Err(throw(cx, exception))
}

/// Throws because of `operand`, unless only the default configuration gives it its value.
pub fn raise_for(cx: &mut Interpreter, operand: ValueId, class_name: &str) -> Outcome {
    if cx.values.has_abnormal_leaf(operand) {
        cx.record_may_throw();
        return Ok(cx.values.add_taint(ValueId::TOP, cx.values.taint(operand)));
    }
    raise(cx, class_name)
}

pub fn raise_null_pointer(cx: &mut Interpreter, operand: ValueId) -> Outcome {
    raise_for(cx, operand, "java.lang.NullPointerException")
}

/// Throws in the target environment, and gives `result` in any other.
pub fn raise_by_default(cx: &mut Interpreter, class_name: &str, result: ValueId) -> Outcome {
    if find_handler_of(cx, class_name).is_none() {
        cx.record_may_throw();
        return Ok(result);
    }
    let alternatives = [(true, PathFlags::empty()), (false, PathFlags::NON_DEFAULT)].into();
    paths::evaluate_alternatives(cx, alternatives, ValueId::BOTTOM, |cx, throws| {
        if throws { raise(cx, class_name) } else { Ok(result) }
    })
}

/// A class `user` that needs a missing class presumably has it at run time, unless it probes for an optional dependency: it names
/// the `LinkageError` in a handler, or a handler in another class shields it.
pub fn use_missing_class(cx: &mut Interpreter, user: ClassId) -> Outcome<()> {
    const ERROR_CLASS: &str = "java.lang.NoClassDefFoundError";
    let Some((handler, handling_class)) = find_handler_of(cx, ERROR_CLASS) else { return Ok(()) };
    let hierarchy = cx.program.hierarchy();
    let caught = handler.catch_type.as_ref().and_then(|ty| ty.class());
    let is_probe = caught.is_some_and(|caught| {
        hierarchy.has_ancestor_named(caught, "java.lang.LinkageError")
            || hierarchy.top_level_class(handling_class) != hierarchy.top_level_class(user)
    });
    if is_probe && cx.environment.is_class_path_complete && !cx.context.point.path_flags.is_abnormal() {
        raise_by_default(cx, ERROR_CLASS, ValueId::TOP)?;
    }
    Ok(())
}

/// Evaluates an operation whose exceptions a library catches. Returns its result, or the exception if it always throws.
pub fn catch_all<'a>(
    cx: &mut Interpreter<'a>,
    operation: impl FnOnce(&mut Interpreter<'a>) -> Outcome,
) -> Outcome<Result<ValueId, ValueId>> {
    let (outer, first_thrown) = (cx.context, cx.exceptions.thrown.len());
    cx.exceptions.enter_scope(&CATCH_ALL, cx.context.class());
    let outcome = operation(cx);
    cx.exceptions.scopes.pop();
    cx.context = outer;
    let thrown = cx.exceptions.thrown.drain(first_thrown..).min_by_key(|thrown| thrown.abnormal.bits());
    match (outcome, thrown) {
        (Ok(result), _) => Ok(Ok(result)),
        (Err(Interrupt::NoReturn), Some(thrown)) => {
            cx.heap.restore(thrown.heap);
            Ok(Err(thrown.exception))
        }
        (Err(Interrupt::NoReturn), None) => Ok(Ok(ValueId::TOP)),
        (Err(interrupt), _) => Err(interrupt),
    }
}

/// Evaluates an operation that may not be the one that runs, so that its certain exception proves nothing.
pub fn ignore_certain_throw<'a>(
    cx: &mut Interpreter<'a>,
    operation: impl FnOnce(&mut Interpreter<'a>) -> Outcome,
) -> Outcome {
    let (context, heap) = (cx.context, cx.heap.take_snapshot());
    match operation(cx) {
        Err(Interrupt::NoReturn) => {
            cx.context = context;
            cx.heap.restore(heap);
            Ok(ValueId::TOP)
        }
        other => other,
    }
}
