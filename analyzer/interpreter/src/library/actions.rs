//! Maps each action of the API table to its model.

use super::{
    Invocation, classes, equality, hazards, items, iterators, lists, maps, numbers, reflection, streams, strings,
    threads,
};
use crate::api::{Action, Expr};
use crate::domain::{
    HazardEffect, MemberKind, ObjectFlags, ObjectKind, OffsetKind, Slot, StreamStage, ValueId, ValueNode,
};
use crate::interpreter::{Interpreter, Outcome};
use crate::limits::Incompleteness;
use crate::summary::EventKind;
use crate::transfer::{dispatch, exceptions, locks, memory, operators, paths, statics};
use clinit_ir::{Operator, Primitive};

/// An action that names no result gives its first operand.
pub fn perform(
    cx: &mut Interpreter,
    action: Action,
    operands: &[Expr],
    values: &[ValueId],
    call: &Invocation,
) -> Outcome {
    let [first, second, third] = [0, 1, 2].map(|index| values.get(index).copied().unwrap_or_default());
    let rest = values.get(1..).unwrap_or_default();
    let get_text = |index: usize| operands[index].text();
    Ok(match action {
        Action::If | Action::UnlessZero | Action::IfTrue | Action::Maybe | Action::OrElse => {
            unreachable!("evaluated lazily")
        }
        Action::Spawn | Action::Bind | Action::ForEach => unreachable!("evaluated lazily"),

        Action::Usual => super::apply_default_model(cx, call)?,
        Action::Unknown => {
            cx.record_may_throw();
            ValueId::TOP
        }
        Action::Nothing => ValueId::TOP,
        Action::NonNull => ValueId::NON_NULL,
        Action::Null => ValueId::NULL,
        Action::Absent => ValueId::ABSENT,
        Action::True => ValueId::ONE,
        Action::False => ValueId::ZERO,
        Action::Number => get_text(0).parse().map_or(ValueId::TOP, |number| cx.values.add_int(number)),
        Action::Text => cx.values.add_string(&get_text(0)),
        Action::Do => values.last().copied().unwrap_or_default(),
        Action::Either => cx.values.join_all(values.iter().copied()),
        Action::Data => {
            cx.record_may_throw();
            memory::derive_unknown(cx, values)
        }
        Action::Test => values.iter().fold(ValueId::TOP, |result, &value| cx.values.add_control_taint(result, value)),
        Action::Pick => memory::select_by_key(cx, first, second),
        Action::AllowsNull => {
            statics::find_source_field(cx, first).into_iter().for_each(|field| statics::record_test(cx, field));
            first
        }
        Action::RequireNonNull if memory::is_null(&cx.list_leaves(first)) => exceptions::raise_null_pointer(cx, first)?,
        Action::RequireNonNull => exclude_null(cx, first),
        Action::IsNull => operators::compare(cx, first, ValueId::NULL, true),
        Action::IsAbsent => operators::test(cx, &[first], |_, leaves| Some(leaves[0] == ValueId::ABSENT)),
        Action::IsClosure => operators::test(cx, &[first], |cx, leaves| {
            Some(cx.get_leaf_object(leaves[0]).is_some_and(|it| matches!(it.kind, ObjectKind::ModelFunction(_))))
        }),
        Action::OrNull => maps::replace_absent(cx, first, if values.len() > 1 { second } else { ValueId::NULL }),
        Action::Same => operators::compare(cx, first, second, true),
        Action::Not => operators::compare(cx, first, ValueId::ZERO, true),
        Action::Less => operators::compute(cx, Operator::Less, values)?,
        Action::Plus => operators::compute(cx, Operator::Add(Primitive::Long), values)?,
        Action::Minus => operators::compute(cx, Operator::Subtract(Primitive::Long), values)?,
        Action::Equals => equality::call_equals(cx, first, second)?,
        Action::DefaultEquals => equality::apply_default_equals(cx, first, second)?,
        Action::DefaultHash => equality::apply_default_hash(cx, first)?,
        Action::Compare => equality::compare(cx, first, second, third)?,
        Action::Raise => exceptions::raise(cx, &get_text(0))?,
        Action::Throw => return Err(exceptions::throw(cx, first)),
        Action::Ambient => {
            cx.record_incompleteness(Incompleteness::ProcessSideEffect);
            ValueId::TOP
        }

        Action::New => {
            let object = super::create_result(cx, call, values);
            cx.heap.object(object).value
        }
        Action::Object => items::create_object(cx, &get_text(0)),
        Action::As => {
            let class = cx.find_platform_class(&get_text(1));
            cx.get_points_to_set(first).into_iter().for_each(|object| cx.heap.object_mut(object).class = class);
            first
        }
        Action::Clone => memory::read_through(cx, first, memory::clone_object)?,
        Action::Load => load_slot(cx, first, Slot::Named(get_text(1)), third)?,
        Action::Store => {
            memory::write_through(cx, first, third, |_, _| Some(Slot::Named(get_text(1)))).map(|_| first)?
        }
        Action::LoadThreadLocal => load_slot(cx, first, Slot::ThreadLocal, ValueId::ABSENT)?,
        Action::StoreThreadLocal => {
            memory::write_through(cx, first, second, |_, _| Some(Slot::ThreadLocal)).map(|_| second)?
        }
        Action::Escape => {
            let written = cx.values.join_all(rest.iter().copied().chain([ValueId::TOP]));
            memory::escape(cx, &[first], written);
            ValueId::TOP
        }
        Action::Keep => {
            for object in cx.get_points_to_set(first) {
                rest.iter().for_each(|&item| items::add_item(cx, object, item));
            }
            first
        }
        Action::KeepCallback => memory::write_through(cx, first, second, |_, _| Some(Slot::Function)).map(|_| first)?,
        Action::Callback => load_slot(cx, first, Slot::Function, ValueId::NULL)?,
        Action::Each if rest.contains(&ValueId::BOTTOM) => ValueId::BOTTOM,
        Action::Call | Action::Each => dispatch::call_function(cx, first, rest)?,
        Action::Send => call_override(cx, first, get_text(1))?,
        Action::Virtual => dispatch::call_by_name(cx, first, get_text(1), &values[2..])?,

        Action::Items => items::list_items(cx, first)?.join(cx),
        Action::Size => items::get_size(cx, first)?,
        Action::IsEmpty => {
            let size = items::get_size(cx, first)?;
            operators::compare(cx, size, ValueId::ZERO, true)
        }
        Action::Clear => items::with_objects(cx, first, |cx, object| Ok(items::clear(cx, object)))?,
        Action::InitializeContainer => items::initialize_container(cx, first, call),
        Action::Freeze => {
            cx.get_points_to_set(first)
                .into_iter()
                .for_each(|object| cx.heap.object_mut(object).flags |= ObjectFlags::IMMUTABLE);
            first
        }
        Action::Arguments => memory::create_array_of(cx, None, call.arguments.to_vec()),
        Action::Array => memory::create_array_of(cx, None, values.to_vec()),
        Action::Add => items::add(cx, first, second)?,
        Action::AddAll => items::add_all(cx, first, second)?,
        Action::Remove => items::remove(cx, first, second)?,
        Action::RemoveIf => items::remove_if(cx, first, second)?,
        Action::Contains => items::contains(cx, first, second)?,
        Action::IndexOf => lists::find_index(cx, first, second)?,
        Action::Element => lists::get_item(cx, first, second, third)?,
        Action::Insert => lists::insert(cx, first, second, third)?,
        Action::Replace => lists::replace(cx, first, second, third)?,
        Action::RemoveAt => lists::remove_at(cx, first, second, third)?,
        Action::Slice => lists::create_slice(cx, first, second, third)?,
        Action::Assign => lists::assign(cx, first, second)?,
        Action::Reverse => lists::create_reversed(cx, first)?,
        Action::ToArray => lists::create_array(cx, first, second, call)?,
        Action::CopyArray => lists::copy_array(cx, values)?,
        Action::Repeat => lists::create_repeated(cx, first, second),
        Action::Range => streams::create_range(cx, first, second),
        Action::Lookup => maps::get(cx, first, second)?,
        Action::Put => maps::put(cx, first, second, third)?,
        Action::PutPairs => maps::put_pairs(cx, first, call.arguments)?,
        Action::Keys => maps::create_view(cx, first, ObjectKind::KeyView),
        Action::Values => maps::create_view(cx, first, ObjectKind::ValueView),
        Action::Entries => maps::create_view(cx, first, ObjectKind::EntryView),
        Action::Owner => load_slot(cx, first, Slot::Owner, ValueId::TOP)?,
        Action::Iterator => iterators::create(cx, first, call)?,
        Action::HasNext => iterators::has_next(cx, first)?,
        Action::Next => iterators::take_next(cx, first)?,

        Action::Map => streams::add_stage(cx, StreamStage::Map, first, second),
        Action::FlatMap => streams::add_stage(cx, StreamStage::FlatMap, first, second),
        Action::Filter => streams::add_stage(cx, StreamStage::Filter, first, second),
        Action::Parallel => streams::add_stage(cx, StreamStage::Parallel, first, second),
        Action::Sequential => streams::add_stage(cx, StreamStage::Sequential, first, second),
        Action::Stage => streams::add_named_stage(cx, first, &get_text(1), third),
        Action::First => streams::find_first(cx, first)?,

        Action::Link => threads::link(cx, first, second),
        Action::Signal => threads::signal(cx, first),
        Action::Wait | Action::WaitTimed => threads::wait(cx, first, action == Action::WaitTimed),
        Action::Acquire => locks::change_hold_count(cx, first, 1),
        Action::Release => locks::change_hold_count(cx, first, -1),
        Action::Permit => cx.heap.object(statics::CLASS_TABLE).value,
        Action::Then => threads::add_dependent(cx, call, first, second, third)?,
        Action::Complete => threads::complete(cx, first, second, third)?,
        Action::Result => threads::get_result(cx, first, &get_text(1))?,

        Action::Frozen => hazards::create(cx, operands, HazardEffect::BuildTimeValue, call),
        Action::Property => hazards::get_property(cx, first, second)?,
        Action::SetProperty => hazards::set_property(cx, first, second),
        Action::Hold => hazards::mark_disallowed(cx, first, operands, HazardEffect::DisallowedInImageHeap, call),
        Action::HoldSince21 => hazards::mark_disallowed(cx, first, operands, HazardEffect::DisallowedSince21, call),
        Action::Start => hazards::start_thread(cx, first, operands, call),
        Action::Close => hazards::close(cx, first),
        Action::Effect => {
            let hazard = hazards::create(cx, operands, HazardEffect::SideEffect, call);
            cx.record_event(EventKind::SideEffect { hazard, owner: None });
            ValueId::TOP
        }
        Action::Seed => hazards::set_seed(cx, first, second),
        Action::Draw => hazards::draw(cx, first, call),
        Action::FieldOffset => hazards::create_offset(cx, OffsetKind::Field, values, call),
        Action::ArrayOffset => hazards::create_offset(cx, OffsetKind::Array, values, call),
        Action::LeadingZeros => {
            hazards::count_leading_zeros(cx, first).map_or_else(|| numbers::fold_call(cx, call), Ok)?
        }
        Action::Watch => {
            super::record_tracked_call(cx, &get_text(0), call);
            ValueId::TOP
        }

        Action::StringMethod => strings::fold_call(cx, call)?,
        Action::NumberMethod => numbers::fold_call(cx, call)?,
        Action::Parse => numbers::parse(cx, first, &get_text(1))?,
        Action::ToString => strings::convert_argument(cx, first, call)?,
        Action::DefaultString => strings::apply_default_to_string(cx, first)?,
        Action::Concat => operators::compute(cx, Operator::Concat, values)?,
        Action::GetText => operators::get_text(cx, first),
        Action::SetText => memory::write_through(cx, first, second, |_, _| Some(Slot::Text)).map(|_| first)?,
        Action::Join => strings::join(cx, first, second)?,
        Action::Format => strings::format(cx, first, second)?,

        Action::ClassMethod => classes::fold_call(cx, call)?,
        Action::ClassOf => classes::get_class(cx, first),
        Action::LoadClass => classes::load_class(cx, first)?,
        Action::Initialize if values.len() > 1 => paths::branch(cx, second, |cx, is_initialized| {
            if is_initialized { statics::initialize_reflectively(cx, first) } else { Ok(first) }
        })?,
        Action::Initialize => statics::initialize_reflectively(cx, first)?,
        Action::EnumConstants => classes::list_enum_constants(cx, first)?,
        Action::InitializeInterfaces => classes::initialize_proxy_interfaces(cx, first)?,
        Action::ParseAnnotations => classes::parse_annotations(cx, first)?,
        Action::ProvidedService => classes::find_provided_service(cx, &get_text(0)),
        Action::Resource => classes::get_resource_taint(cx, first),
        Action::NewArray => classes::create_array(cx, first, second),
        Action::Method => reflection::find_members(cx, MemberKind::Method, first, second, third)?,
        Action::Field => reflection::find_members(cx, MemberKind::Field, first, second, third)?,
        Action::Getter => reflection::convert_to_handle(cx, first, MemberKind::Getter),
        Action::Setter => reflection::convert_to_handle(cx, first, MemberKind::Setter),
        Action::ListMembers => reflection::list_members(cx, first, call)?,
        Action::MemberMethod => reflection::fold_call(cx, call)?,
        Action::Invoke => reflection::invoke(cx, first, second, third)?,
        Action::InvokeHandle => reflection::invoke_handle(cx, first, second)?,
        Action::ReadField => reflection::access_field(cx, first, second, None)?,
        Action::WriteField => reflection::access_field(cx, first, second, Some(third))?,
        Action::AccessVariable => reflection::access_variable(cx, first, second, call.callee.name())?,
    })
}

fn exclude_null(cx: &mut Interpreter, value: ValueId) -> ValueId {
    let refined = cx.map_leaves(value, |cx, leaf| match cx.values.node(leaf) {
        ValueNode::Null => ValueId::BOTTOM,
        ValueNode::Top | ValueNode::Hazard(_) => ValueId::NON_NULL,
        _ => leaf,
    });
    cx.values.add_taint(refined, cx.values.taint(value))
}

/// `default` is for a known object without the slot. An unknown object may have anything in it.
fn load_slot(cx: &mut Interpreter, reference: ValueId, slot: Slot, default: ValueId) -> Outcome {
    memory::read_through(cx, reference, |cx, object| match memory::observe_slot(cx, object, slot) {
        ValueId::BOTTOM if default == ValueId::BOTTOM => {
            let contents = items::join_items(cx, object);
            cx.values.join(contents, ValueId::TOP)
        }
        ValueId::BOTTOM => default,
        value => value,
    })
}

/// Calls a method on those of the objects whose class the program defines it for.
fn call_override(cx: &mut Interpreter, receiver: ValueId, name: clinit_ir::Name) -> Outcome {
    if !cx.values.has_object(receiver) {
        return Ok(ValueId::BOTTOM);
    }
    paths::explore_leaves(cx, receiver, |cx, leaf| {
        match (0..3).find_map(|count| dispatch::find_override(cx, leaf, name, count)) {
            Some(method) => crate::transfer::calls::invoke(cx, method, &[leaf], false),
            None => Ok(ValueId::BOTTOM),
        }
    })
}
