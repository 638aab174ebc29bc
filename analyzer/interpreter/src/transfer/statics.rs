//! Static fields, and the class initialization that their use triggers.

use super::{calls, imports, memory, paths, speculation};
use crate::domain::{ObjectFlags, ObjectId, ObjectKind, PathFlags, Slot, ValueId, ValueNode};
use crate::interpreter::{Interpreter, Interrupt, Outcome};
use crate::library::{Invocation, apply_api};
use crate::limits::{LIMITS, Limit};
use crate::state::StaticField;
use crate::summary::{EventKind, SummaryKey, TriggerKind};
use clinit_database::ClassOrigin;
use clinit_ir::{AccessFlags, Body, CallKind, Callee, ClassId, Field, FieldId, MethodId, Op, Type, name};

/// The object whose elements refer to the static fields of the classes that have been initialized in this heap.
pub const CLASS_TABLE: ObjectId = ObjectId(0);

fn is_root(cx: &Interpreter, class: ClassId) -> bool {
    cx.key.initialized_class() == Some(class)
}

#[inline]
pub fn initialize(cx: &mut Interpreter, class: ClassId, cause: TriggerKind) -> Outcome<()> {
    if is_root(cx, class) && cx.context.task.is_none() {
        return Ok(());
    }
    cx.record_event(EventKind::ClassTrigger(class, cause));
    let is_exact = !cx.context.point.path_flags.is_low_confidence();
    if is_exact && cx.statics.triggered_classes.insert(class) {
        super::locks::record_use_under_locks(cx, SummaryKey::ClassInitializer(class));
        cx.methods.class_dependencies.insert(class);
        let is_inlining = matches!(cx.key, SummaryKey::ClassInitializer(_) | SummaryKey::SharedCall { .. });
        if is_inlining
            && !is_root(cx, class)
            && !cx.statics.objects_by_class.contains_key(&class)
            && may_register(cx, class)
        {
            run_nested_initializer(cx, class, LIMITS.nested_initializer_steps)?;
        }
    } else if !is_exact {
        cx.methods.class_dependencies.insert(class);
    }
    Ok(())
}

/// Whether the initializer of `class` visibly changes another class of the program, as one that registers itself does.
fn may_register(cx: &Interpreter, class: ClassId) -> bool {
    let method = cx.program.declarations().static_initializer(class);
    let Some(body) = method.and_then(|method| cx.program.bodies().code(method)).map(|code| &code.bodies[0]) else {
        return false;
    };
    let is_other =
        |other: ClassId| other != class && other != ClassId::UNKNOWN && !cx.program.classes().is_platform(other);
    body.blocks.iter().any(|block| {
        let instructions = body.block_instructions(block);
        instructions.iter().enumerate().any(|(index, instruction)| {
            let is_statement =
                || instruction.result.is_none_or(|it| !body.is_live(it, &instructions[index + 1..], block));
            let has_other_receiver = || {
                let receiver = body.operands(instruction).first().copied();
                let mut definitions = instructions[..index].iter().rev().filter(|it| it.result == receiver);
                definitions.next().is_some_and(|it| matches!(it.op, Op::GetStatic(field) if is_other(field.class)))
            };
            match instruction.op {
                Op::PutStatic(field) => is_other(field.class),
                Op::Call(CallKind::Static, Callee::Method(method)) => is_other(method.class) && is_statement(),
                Op::Call(CallKind::Virtual, _) => is_statement() && has_other_receiver(),
                _ => false,
            }
        })
    })
}

/// Evaluates the initializer of `class` in this heap, as the JVM would. Returns whether it ended within `steps`.
fn run_nested_initializer(cx: &mut Interpreter, class: ClassId, steps: u64) -> Outcome<bool> {
    let Some(method) = cx.program.declarations().static_initializer(class) else { return Ok(false) };
    if !cx.budget.allows_speculation(method, 0, false) {
        return Ok(false);
    }
    let slot = Slot::Element(cx.statics.nested_classes.insert_full(class).0 as u32);
    let outer_scopes = std::mem::take(&mut cx.exceptions.scopes);
    let outcome = speculation::run_or_roll_back(cx, Some(steps), |cx| {
        let outer = cx.context;
        (cx.context.nested_class, cx.context.direct_depth) = (Some(class), None);
        let statics_object = memory::allocate(cx, Some(class), ObjectKind::Statics);
        memory::write_slot(cx, CLASS_TABLE, slot, cx.heap.object(statics_object).value);
        let outcome = calls::execute_initializer(cx, method);
        cx.context = outer;
        // Whether the class fails to initialize is a matter for its own summary.
        outcome.map_err(
            |interrupt| if matches!(interrupt, Interrupt::NoReturn) { Interrupt::DepthExceeded } else { interrupt },
        )
    });
    cx.exceptions.scopes = outer_scopes;
    if matches!(outcome, Ok(None)) {
        cx.budget.record_rollback(method, 0, false);
    }
    cx.imports.accessed_owners.insert(class);
    Ok(outcome?.is_some())
}

/// A reference to the object that holds the static fields of a class.
fn get_statics_object(cx: &mut Interpreter, class: ClassId) -> ValueId {
    if let Some(index) = cx.statics.nested_classes.get_index_of(&class) {
        let statics_object = memory::read_slot(cx, CLASS_TABLE, Slot::Element(index as u32));
        if statics_object != ValueId::BOTTOM {
            return statics_object;
        }
    }
    let statics_object = cx.statics.objects_by_class.get(&class).copied();
    let statics_object = statics_object.unwrap_or_else(|| {
        let statics_object = memory::allocate_preexisting(cx, Some(class), ObjectKind::Statics);
        *cx.statics.objects_by_class.entry(class).or_insert(statics_object)
    });
    cx.heap.object(statics_object).value
}

/// Before the first access to the fields of another class, obtains the state that its initializer leaves.
fn prepare_class(cx: &mut Interpreter, class: ClassId) -> Outcome<()> {
    if cx.statics.objects_by_class.contains_key(&class)
        || is_root(cx, class)
        || cx.program.declarations().static_initializer(class).is_none()
    {
        return Ok(());
    }
    if let Some(index) = cx.statics.nested_classes.get_index_of(&class)
        && memory::read_slot(cx, CLASS_TABLE, Slot::Element(index as u32)) != ValueId::BOTTOM
    {
        return Ok(());
    }
    let is_exact = !cx.context.point.path_flags.is_low_confidence() && !matches!(cx.key, SummaryKey::Fallback { .. });
    if cx.statics.cyclic_depth > LIMITS.requesting_cyclic_depth {
        cx.imports.requested.entry(SummaryKey::ClassInitializer(class)).or_insert(None);
    }
    match imports::request(cx, &SummaryKey::ClassInitializer(class))? {
        Some(summary) => {
            cx.imports.accessed_owners.extend(&summary.state_owners);
            if is_exact && imports::has_conflicting_state(cx, &summary) {
                run_nested_initializer(cx, class, LIMITS.nested_initializer_steps)?;
            }
        }
        None if is_exact => {
            cx.statics.cyclic_depth += 1;
            let is_finished = run_nested_initializer(cx, class, LIMITS.cyclic_initializer_steps);
            cx.statics.cyclic_depth -= 1;
            if !is_finished? {
                cx.record_exceeded_limit(Limit::CyclicInitializer);
            }
        }
        None => {}
    }
    Ok(())
}

fn get_field<'a, 'c>(cx: &'c mut Interpreter<'a>, field: FieldId) -> &'c mut StaticField<'a> {
    let declarations = cx.program.declarations();
    cx.statics.get_or_add(field, || declarations.field(field))
}

fn is_final(declaration: Option<&Field>) -> bool {
    declaration.is_none_or(|field| field.flags.contains(AccessFlags::FINAL))
}

/// The value of the static field at `index` in `statics_object` before this evaluation assigns it.
pub fn get_value_before_assignment(cx: &mut Interpreter, statics_object: ObjectId, index: u32) -> ValueId {
    let Some(class) = cx.heap.object(statics_object).class else { return ValueId::BOTTOM };
    let field = cx.statics.get_field_at(class, index);
    let declaration = get_field(cx, field).declaration;
    let default = declaration.map_or(ValueId::NULL, |declaration| memory::get_default_value(&declaration.ty));
    let mut value = match cx.imports.requested.get(&SummaryKey::ClassInitializer(class)).cloned() {
        _ if cx.heap.object(statics_object).nested_class.is_some() => default,
        // The code after a read that comes too early is evaluated too, since it has the assignment.
        _ if is_root(cx, class) && is_assigned_by_root(cx, field) => {
            let assigned = cx.values.mark_abnormal(ValueId::TOP, PathFlags::ERROR);
            cx.values.join(default, assigned)
        }
        _ if is_root(cx, class) => default,
        _ if cx.program.classes().origin(class) == ClassOrigin::Platform => {
            create_library_constant(cx, field, declaration)
        }
        Some(None) => cx.values.add(ValueNode::UnknownStatic(field)),
        summary => {
            let store = summary.flatten().and_then(|summary| Some((summary.find_static_store(field)?.value, summary)));
            let imported = store.map(|(value, summary)| {
                let import = cx.imports.add(&summary, Some(field));
                imports::import_value(cx, import, value)
            });
            match imported {
                None if is_final(declaration) => ValueId::TOP,
                _ if is_final(declaration) || is_effectively_final(cx, field) => imported.unwrap_or(default),
                _ => {
                    cx.imports.accessed_owners.insert(class);
                    cx.values.assume(imported.unwrap_or(default))
                }
            }
        }
    };
    if cx.statics.is_havocked && !is_final(declaration) {
        value = cx.values.join(value, ValueId::TOP);
    }
    cx.values.add(ValueNode::StaticRead { field, value })
}

fn is_assigned_by_root(cx: &mut Interpreter, field: FieldId) -> bool {
    let (program, key) = (cx.program, cx.key);
    let assigned = cx.statics.assigned_by_root.get_or_insert_with(|| {
        let ops = key.method(program).into_iter().flat_map(|method| program.bodies().ops(method));
        ops.filter_map(|op| if let Op::PutStatic(field) = op { Some(*field) } else { None }).collect()
    });
    assigned.contains(&field)
}

/// A static field of the JDK's index holds an object of its type.
fn create_library_constant(cx: &mut Interpreter, field: FieldId, declaration: Option<&Field>) -> ValueId {
    let Some(declaration) = declaration.filter(|it| it.ty.class().is_some() && is_final(Some(it))) else {
        return ValueId::TOP;
    };
    if cx.program.typing().is_string(&declaration.ty) {
        return ValueId::NON_NULL;
    }
    let constant = memory::allocate_preexisting(cx, declaration.ty.class(), ObjectKind::Library);
    let name = cx.values.add_string(&field.name);
    let object = cx.heap.object_mut(constant);
    object.flags |= ObjectFlags::IMMUTABLE;
    object.set(Slot::Items, ValueId::TOP);
    if declaration.flags.contains(AccessFlags::ENUM) {
        object.set(Slot::Named(name!("name")), name);
    }
    object.value
}

/// Whether the field is a private primitive that only its initializer assigns, as debugging switches often are.
fn is_effectively_final(cx: &mut Interpreter, field: FieldId) -> bool {
    let (program, declaration) = (cx.program, get_field(cx, field).declaration);
    let is_candidate = declaration.is_some_and(|it| {
        matches!(it.ty, Type::Primitive(_))
            && it.flags & (AccessFlags::PRIVATE | AccessFlags::VOLATILE) == AccessFlags::PRIVATE
    });
    let assigns = |method: MethodId| {
        if Some(method) != program.declarations().static_initializer(field.class) {
            return program.bodies().list_references(method).iter().any(|(op, _)| *op == Op::PutStatic(field));
        }
        // The lambdas of the initializer may run after it.
        let lambdas = program.bodies().code(method).into_iter().flat_map(|code| &code.bodies[1..]);
        lambdas.flat_map(|body: &Body| &body.instructions).any(|instruction| instruction.op == Op::PutStatic(field))
    };
    is_candidate && !cx.methods.search_nest(field.class, field.name).any(assigns)
}

/// A read for which `is_used` is false only forces the initialization of the class.
pub fn get_static(cx: &mut Interpreter, field: FieldId, is_used: impl FnOnce() -> bool) -> Outcome {
    initialize(cx, field.class, TriggerKind::StaticRead(field.name))?;
    if cx.program.classes().is_platform(field.class) {
        let owner = cx.program.classes().name(field.class);
        if let Some(api) = cx.table.find_field(&owner, &field.name) {
            let callee = Callee::Missing { owner: Some(owner), name: field.name };
            return apply_api(cx, api, &Invocation::new(callee, None, &[]));
        }
    }
    let depth = cx.stack.depth();
    let entry = get_field(cx, field);
    entry.read_depth = depth;
    let StaticField { slot, declaration, .. } = *entry;
    if cx.context.task.is_none() && !cx.statics.stores.contains_key(&field) && (cx.log.has_read(field) || is_used()) {
        cx.record_event(EventKind::StaticRead(field));
    }
    prepare_class(cx, field.class)?;
    let (statics_object, is_mutable) = (get_statics_object(cx, field.class), !is_final(declaration));
    if is_mutable {
        cx.statics.recently_accessed.insert(field);
    }
    let is_observed = is_mutable || (is_root(cx, field.class) && !cx.statics.stores.contains_key(&field));
    memory::read_through(cx, statics_object, |cx, statics_object| {
        if is_observed {
            memory::observe_slot(cx, statics_object, slot)
        } else {
            memory::read_slot(cx, statics_object, slot)
        }
    })
}

pub fn put_static(cx: &mut Interpreter, field: FieldId, value: ValueId) -> Outcome {
    initialize(cx, field.class, TriggerKind::StaticWrite(field.name))?;
    if cx.context.nested_class.is_none() {
        record_write_event(cx, field, value);
    }
    if cx.context.nested_class != Some(field.class) || !cx.values.is_untainted_scalar(value) {
        let point = cx.retain_program_point();
        let stored = cx.statics.stores.entry(field).or_insert(point);
        if !cx.values.is_untainted_scalar(value) && point.path_flags.bits() <= stored.path_flags.bits() {
            *stored = point;
        }
    }
    if !is_root(cx, field.class) && cx.context.nested_class != Some(field.class) {
        cx.imports.accessed_owners.insert(field.class);
        cx.imports.changed_owners.insert(field.class);
    }
    overwrite_static(cx, field, value)
}

/// Assigns a static field without recording the write.
pub fn overwrite_static(cx: &mut Interpreter, field: FieldId, value: ValueId) -> Outcome {
    prepare_class(cx, field.class)?;
    let (statics_object, slot) = (get_statics_object(cx, field.class), get_field(cx, field).slot);
    cx.statics.recently_accessed.insert(field);
    let value = match cx.values.node(value) {
        ValueNode::StaticRead { value, .. } => value,
        _ => value,
    };
    memory::write_through(cx, statics_object, value, |_, _| Some(slot))
}

fn record_write_event(cx: &mut Interpreter, field: FieldId, value: ValueId) {
    let StaticField { declaration: Some(declaration), read_depth, .. } = *get_field(cx, field) else { return };
    let (depth, path) = (cx.stack.depth(), cx.context.point.path_flags);
    let is_default = |value| [ValueId::NULL, ValueId::ZERO].contains(&value);
    // A class file does not say which write is the declaration's, but one of a constant most likely is.
    let is_declaration = depth == 1
        && match cx.program.loader().source_class(field.class) {
            Some(_) => cx.context.point.location.span == declaration.span,
            None => path.is_empty() && cx.values.as_constant(value).is_some(),
        };
    // `count++` reads the default on purpose.
    let is_update = !is_final(Some(declaration)) && !is_declaration && read_depth == depth;
    let is_certain = depth == 1 || !path.intersects(PathFlags::CONDITIONAL | PathFlags::NON_DEFAULT);
    // Code that ran earlier handled the default, but the declaration now discards its work.
    let earlier = cx.statics.stores.get(&field).copied();
    let is_overwrite = is_declaration
        && earlier.is_some_and(|it| it.call_index.is_some() && !it.path_flags.is_abnormal())
        && !is_default(get_final_value(cx, field));
    let is_initializing_write = is_overwrite || (!is_update && is_certain && !is_default(value));
    if is_overwrite {
        cx.statics.tested.shift_remove(&field);
    }
    if earlier.is_none() || (is_initializing_write && is_declaration) {
        cx.record_event(EventKind::StaticWrite { field, is_initializing_write });
    }
}

/// The value that a field has in the current heap.
pub fn get_final_value(cx: &mut Interpreter, field: FieldId) -> ValueId {
    let (statics_object, slot) = (get_statics_object(cx, field.class), get_field(cx, field).slot);
    cx.map_leaves(statics_object, |cx, statics_object| {
        cx.values.as_object(statics_object).map_or(ValueId::BOTTOM, |it| memory::read_slot(cx, it, slot))
    })
}

/// Lets code that is not evaluated assign any static field, and change the objects in those that have been used.
pub fn havoc_statics(cx: &mut Interpreter) {
    cx.statics.is_havocked = true;
    for field in std::mem::take(&mut cx.statics.recently_accessed) {
        let StaticField { slot, declaration, .. } = *get_field(cx, field);
        let (value, statics_object) = (get_final_value(cx, field), get_statics_object(cx, field.class));
        memory::escape(cx, &[value], ValueId::TOP);
        for statics_object in cx.get_points_to_set(statics_object).into_iter().filter(|_| !is_final(declaration)) {
            memory::add_to_slot(cx, statics_object, slot, ValueId::TOP);
        }
    }
}

/// The static field that a value was just read from, in this method or in a getter that it called.
pub fn find_source_field(cx: &mut Interpreter, value: ValueId) -> Option<FieldId> {
    let ValueNode::StaticRead { field, .. } = cx.values.node(value) else { return None };
    let depth = cx.stack.depth();
    (get_field(cx, field).read_depth >= depth).then_some(field)
}

pub fn find_mutable_source_field(cx: &mut Interpreter, value: ValueId) -> Option<FieldId> {
    find_source_field(cx, value).filter(|&field| !is_final(get_field(cx, field).declaration))
}

/// The field in `value == other`, if comparing its default value does no harm: no object equals one that is not created
/// yet, and a number that can be assigned again may be tested for 0.
pub fn find_default_test(cx: &mut Interpreter, value: ValueId, other: ValueId) -> Option<FieldId> {
    let field = find_source_field(cx, value)?;
    let declaration = get_field(cx, field).declaration?;
    (!matches!(declaration.ty, Type::Primitive(_)) || (other == ValueId::ZERO && !is_final(Some(declaration))))
        .then_some(field)
}

pub fn record_test(cx: &mut Interpreter, field: FieldId) {
    if cx.context.nested_class.is_none() {
        cx.statics.tested.insert(field);
    }
}

/// Initializes what javac's switch table for the current top-level class refers to: every enum that it switches on.
pub fn initialize_switch_table(cx: &mut Interpreter) -> Outcome {
    let (program, hierarchy) = (cx.program, cx.program.hierarchy());
    let top_level = hierarchy.top_level_class(cx.context.class());
    if !cx.calls.initialized_switch_tables.insert((top_level, cx.context.point.path_flags)) {
        return Ok(ValueId::TOP);
    }
    let methods = cx.methods.search_nest(top_level, name!("switch"));
    let ops = methods.flat_map(|method| program.bodies().ops(method));
    let enums: indexmap::IndexSet<ClassId> =
        ops.filter_map(|op| if let Op::SwitchTable(it) = op { Some(*it) } else { None }).collect();
    for class in enums {
        initialize(cx, class, TriggerKind::SwitchTable)?;
        if !cx.statics.stores.contains_key(&FieldId { class, name: name!("$VALUES") }) && cx.context.task.is_none() {
            cx.record_event(EventKind::StaticRead(FieldId { class, name: name!("$VALUES") }));
        }
    }
    Ok(ValueId::TOP)
}

/// Initializes each class that a `Class` value may be.
pub fn initialize_reflectively(cx: &mut Interpreter, classes: ValueId) -> Outcome {
    paths::explore_leaves(cx, classes, |cx, leaf| {
        match cx.values.node(leaf) {
            ValueNode::Class(_, Some(class)) => initialize(cx, class, TriggerKind::Reflection)?,
            _ => _ = cx.record_unanalyzed_call(),
        }
        Ok(ValueId::TOP)
    })?;
    Ok(classes)
}

pub fn initialize_default_method_interfaces(cx: &mut Interpreter, interface: ClassId) -> Outcome {
    for interface in cx.program.hierarchy().list_default_method_interfaces(interface) {
        initialize(cx, interface, TriggerKind::LambdaInterface)?;
    }
    Ok(ValueId::TOP)
}
