//! Scans the abstract heap that is reachable from the static fields which an initializer writes.

mod retained;
mod types;

pub use retained::{InstanceField, RetainedKind, RetainedValue};

use crate::graph::{InitializationGraph, NodeId};
use clinit_database::{ClassOrigin, Program};
use clinit_interpreter::{
    AbstractObject, FallbackCall, Hazard, HazardEffect, HazardKind, ObjectFlags, ObjectKind, OffsetKind, PathFlags,
    ProgramPoint, Slot, StaticStore, Summary, SummaryKey, ValueId, ValueNode, is_input_class,
};
use clinit_ir::{AccessFlags, ClassId, FieldId, Type};
use retained::{InterproceduralEdge, ValueSource};
use rustc_hash::FxHashSet;
use types::{is_container, may_hold_instance, returns_plain_value};

/// The limit on the values of other summaries that the scan of one class visits.
const MAX_EXTERNAL_VALUE_COUNT: usize = 20_000;
/// The limit on the results of shared methods that it visits. Thousands of classes may reach the same thousands.
const MAX_CALL_RESULT_COUNT: usize = 500;
/// The limit on the edges, and on the instance fields, that a retained value records of its path.
const MAX_PATH_LENGTH: usize = 64;

#[derive(Clone, Copy)]
pub struct HeapScanOptions<'a> {
    /// Selects the static fields that the scan starts from.
    pub is_root_field: &'a dyn Fn(FieldId) -> bool,
    /// Selects the static and instance fields whose values are ignored.
    pub is_excluded_field: &'a dyn Fn(FieldId) -> bool,
    /// The scan does not enter such a static field of another class, so that one cause is found once.
    pub is_reported_separately: &'a dyn Fn(FieldId) -> bool,
    /// Selects the retained objects that the result has, in addition to the hazards. `None` makes the scan faster.
    pub is_included_object: Option<&'a dyn Fn(&AbstractObject) -> bool>,
}

impl HeapScanOptions<'_> {
    /// Finds all that an initializer retains.
    pub const ALL: Self = Self {
        is_root_field: &|_| true,
        is_excluded_field: &|_| false,
        is_reported_separately: &|_| false,
        is_included_object: Some(&|_| true),
    };

    fn is_relevant(&self, summary: &Summary, value: ValueId) -> bool {
        match self.is_included_object {
            Some(_) => !summary.values.is_untainted_scalar(value),
            None => summary.may_reach_hazard(value),
        }
    }
}

pub struct HeapScan<'a> {
    pub retained: Vec<RetainedValue<'a>>,
    /// A limit ended the scan, so `retained` may be incomplete.
    pub is_truncated: bool,
}

/// The values that the summary of `node` retains in static fields. Each is attributed to the first field that has it.
pub fn scan_static_heap<'a>(
    graph: &'a InitializationGraph<'a>,
    node: NodeId,
    options: &HeapScanOptions,
) -> HeapScan<'a> {
    let summary: &Summary = &graph.node(node).summary;

    let mut scanner = HeapScanner {
        graph,
        program: graph.program(),
        root_summary: summary,
        options,
        remaining_call_results: MAX_CALL_RESULT_COUNT,
        visited_local: vec![None; summary.values.node_count()],
        visited_external: FxHashSet::default(),
        edges: Vec::new(),
        instance_fields: Vec::new(),
        stack: Vec::new(),
        abnormal_stack: Vec::new(),
        result: HeapScan { retained: Vec::new(), is_truncated: false },
    };
    scanner.scan_stores(summary, None, None);
    scanner.scan_shared_stores(node);
    scanner.result
}

/// A value in the field of another class comes first, so that it is attributed to that field. The objects of a dependency
/// come last, because most writes to them only fill a cache or pool.
fn list_stores<'s>(program: &Program, summary: &'s Summary) -> impl Iterator<Item = StaticStore> + use<'s> {
    // A write into an object from another class's static field counts as a store to that field.
    let indirect_stores = summary.external_writes.iter().flat_map(move |write| {
        let object = summary.object(write.object);
        let field = object.origin.and_then(|origin| summary.imports[origin.import as usize].field);
        let values = object.list_written_values(write.slot);
        values.filter_map(move |value| Some(StaticStore { field: field?, value, point: write.point }))
    });
    let owner = summary.key.initialized_class();
    let filter_stores =
        move |is_own| summary.static_stores.iter().copied().filter(move |it| (Some(it.field.class) == owner) == is_own);
    let (library_stores, indirect_stores): (Vec<StaticStore>, Vec<StaticStore>) =
        indirect_stores.partition(|store| program.classes().origin(store.field.class) == ClassOrigin::Dependency);
    filter_stores(false).chain(indirect_stores).chain(filter_stores(true)).chain(library_stores)
}

/// How a static field depends on a value, the strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum DependenceKind {
    Reference,
    Data,
    Control,
}

/// How a value relates to the fallback call through which the scan has reached it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CallRole {
    None,
    /// The callee returns it. What it contains is over-approximated.
    Result,
    /// An argument of a method that returns no resource, and so reads an input stream and does not retain it.
    ConsumedArgument,
}

#[derive(Clone, Copy)]
struct WorkItem<'a> {
    summary: &'a Summary,
    value: ValueId,
    dependence: DependenceKind,
    /// How certain it is that the field holds the value.
    path_flags: PathFlags,
    call_role: CallRole,
    /// Only JDK containers lie between the field and the value, so the field's declared type constrains the value.
    is_type_constrained: bool,
    /// The last edge of the path to `summary`, as an index into [`HeapScanner::edges`].
    edge_index: Option<usize>,
    /// The last instance field of the path to the value, as an index into [`HeapScanner::instance_fields`].
    field_index: Option<usize>,
}

struct HeapScanner<'a, 'o> {
    graph: &'a InitializationGraph<'a>,
    program: &'a Program,
    root_summary: &'a Summary,
    options: &'o HeapScanOptions<'o>,
    remaining_call_results: usize,
    /// For each value of `root_summary`, the strongest dependence that it was visited with.
    visited_local: Vec<Option<DependenceKind>>,
    visited_external: FxHashSet<(*const Summary, ValueId, DependenceKind)>,
    /// Each with the index of the edge before it.
    edges: Vec<(Option<usize>, InterproceduralEdge<'a>)>,
    /// Each with the index of the field before it.
    instance_fields: Vec<(Option<usize>, InstanceField)>,
    stack: Vec<WorkItem<'a>>,
    /// Visited last, so that a value which is also on a normal path is found there.
    abnormal_stack: Vec<WorkItem<'a>>,
    result: HeapScan<'a>,
}

impl<'a> HeapScanner<'a, '_> {
    /// `call_point` and `edge_index` say how the initializer reaches `summary`, if that is a shared method.
    fn scan_stores(&mut self, summary: &'a Summary, call_point: Option<ProgramPoint>, edge_index: Option<usize>) {
        let (options, mut recomputed) = (self.options, Vec::new());
        for mut store in list_stores(self.program, summary)
            .filter(|store| options.is_relevant(summary, store.value))
            .filter(|store| (options.is_root_field)(store.field) && !(options.is_excluded_field)(store.field))
        {
            if is_recomputed_offset(self.program, summary, &store) && !recomputed.contains(&store.value) {
                recomputed.push(store.value);
                continue;
            }
            if let Some(point) = call_point {
                store.point = ProgramPoint { path_flags: point.path_flags | store.point.path_flags, ..point };
            }
            self.stack.push(WorkItem {
                summary,
                value: store.value,
                dependence: DependenceKind::Reference,
                path_flags: PathFlags::empty(),
                call_role: CallRole::None,
                is_type_constrained: true,
                edge_index,
                field_index: None,
            });
            while let Some(item) = self.stack.pop().or_else(|| self.abnormal_stack.pop()) {
                if self.mark_visited(item) {
                    self.visit_value(item, store);
                }
            }
        }
    }

    /// Scans what the shared methods that the initializer calls store in static fields.
    fn scan_shared_stores(&mut self, root: NodeId) {
        let graph = self.graph;
        let (mut worklist, mut visited) = (vec![(root, None, None)], FxHashSet::default());
        while let Some((node, call_point, edge_index)) = worklist.pop() {
            let from: &Summary = &graph.node(node).summary;
            let calls = graph
                .node(node)
                .edges
                .iter()
                .filter(|edge| graph.node(edge.to).is_shared_method() && !edge.path_flags.is_low_confidence());
            for edge in calls.filter(|edge| visited.insert(edge.to)) {
                if self.remaining_call_results == 0 {
                    return self.result.is_truncated = true;
                }
                self.remaining_call_results -= 1;
                let callee: &Summary = &graph.node(edge.to).summary;
                let point = call_point.or(edge.event_index.map(|index| from.events[index as usize].point));
                let point = point.map(|point: ProgramPoint| ProgramPoint {
                    path_flags: point.path_flags | edge.path_flags,
                    ..point
                });
                self.edges
                    .push((edge_index, InterproceduralEdge { from, source: ValueSource::CallResult(callee.key) }));
                worklist.push((edge.to, point, Some(self.edges.len() - 1)));
                self.scan_stores(callee, point, Some(self.edges.len() - 1));
            }
        }
    }

    /// Returns whether the value needs a visit.
    fn mark_visited(&mut self, WorkItem { summary, value, dependence, .. }: WorkItem) -> bool {
        let Some(index) = value.table_index().filter(|_| self.options.is_relevant(summary, value)) else {
            return false;
        };
        if !std::ptr::eq(summary, self.root_summary) {
            let is_at_limit = self.visited_external.len() == MAX_EXTERNAL_VALUE_COUNT;
            self.result.is_truncated |= is_at_limit;
            return !is_at_limit && self.visited_external.insert((summary, value, dependence));
        }
        let strongest = &mut self.visited_local[index];
        let is_stronger = strongest.is_none_or(|strongest| dependence < strongest);
        if is_stronger {
            *strongest = Some(dependence);
        }
        is_stronger
    }

    fn visit_value(&mut self, item: WorkItem<'a>, store: StaticStore) {
        use DependenceKind::{Control, Data, Reference};
        let summary = item.summary;
        let mut push_operands = |operands: &[(ValueId, DependenceKind)]| {
            let to_item =
                |(value, kind): (_, DependenceKind)| WorkItem { value, dependence: kind.max(item.dependence), ..item };
            self.stack.extend(operands.iter().copied().rev().map(to_item));
        };
        match summary.values.node(item.value) {
            ValueNode::Join(first, second) => push_operands(&[(first, Reference), (second, Reference)]),
            ValueNode::Tainted { value, taint } => push_operands(&[(value, Reference), (taint, Data)]),
            ValueNode::Predicate(taint) => push_operands(&[(taint, Control)]),
            ValueNode::Abnormal(value, flags) => {
                self.abnormal_stack.push(WorkItem { value, path_flags: item.path_flags | flags, ..item })
            }
            ValueNode::Hazard(index) => self.visit_hazard(item, &summary.hazards[index as usize], store),
            ValueNode::Object(id) => self.visit_object(item, summary.object(id), store),
            ValueNode::UnknownStatic(field) => self.visit_static_field(item, field),
            ValueNode::CallResult(index) => self.visit_call_result(item, &summary.fallback_calls[index as usize]),
            ValueNode::Imported { import, value } => self.visit_import(item, import, |_| value),
            _ => {}
        }
    }

    /// The result of a call that was not inlined may be what its callee returns, or hold any argument.
    fn visit_call_result(&mut self, item: WorkItem<'a>, call: &FallbackCall) {
        if self.remaining_call_results == 0 {
            return self.result.is_truncated = true;
        }
        self.remaining_call_results -= 1;
        let path_flags = item.path_flags | (call.point.path_flags & PathFlags::LOW_CONFIDENCE);
        let item = WorkItem { path_flags, call_role: CallRole::Result, is_type_constrained: false, ..item };
        let is_consumer = call.key.method(self.program).is_some_and(|method| returns_plain_value(self.program, method));
        self.abnormal_stack.push(WorkItem {
            value: call.retained,
            path_flags: path_flags | PathFlags::APPROXIMATED,
            call_role: if is_consumer { CallRole::ConsumedArgument } else { CallRole::None },
            ..item
        });
        if let Some(summary) = self.find_summary(call.key) {
            self.push_external(item, ValueSource::CallResult(call.key), summary, summary.return_value);
        }
    }

    fn visit_hazard(&mut self, item: WorkItem<'a>, hazard: &'a Hazard, store: StaticStore) {
        let is_primitive_field = || {
            self.program.declarations().field(store.field).is_some_and(|field| matches!(field.ty, Type::Primitive(_)))
        };
        // Whether an address or offset exists at all is the same in every process.
        let is_existence_check = item.dependence == DependenceKind::Control
            && match hazard.effect {
                HazardEffect::Offset(kind, _) => kind == OffsetKind::Field || !is_primitive_field(),
                _ => hazard.kind == HazardKind::Native,
            };
        // Any value of a setting is frozen, its default included.
        let item = if hazard.kind == HazardKind::Environment {
            WorkItem { path_flags: item.path_flags - PathFlags::NON_DEFAULT, ..item }
        } else {
            item
        };
        if !is_existence_check && !hazard.nested_class.is_some_and(|class| self.is_class_reported_separately(class)) {
            self.record_retained(item, store, RetainedKind::Hazard(hazard));
        }
    }

    fn visit_static_field(&mut self, item: WorkItem<'a>, field: FieldId) {
        let Some(summary) = self.find_summary(SummaryKey::ClassInitializer(field.class)) else { return };
        // A recomputed offset is correct in its own field, and in no copy.
        let is_followed =
            |store: &&StaticStore| !self.is_boundary(field) || is_recomputed_offset(self.program, summary, store);
        if let Some(store) = summary.find_static_store(field).filter(is_followed) {
            self.push_external(item, ValueSource::StaticRead(field), summary, store.value);
        }
    }

    fn visit_import(&mut self, item: WorkItem<'a>, index: u32, get_value: impl FnOnce(&Summary) -> ValueId) {
        let import = &item.summary.imports[index as usize];
        let summary = &*import.summary;
        let holds_offset = |field| {
            summary.find_static_store(field).is_some_and(|store| is_recomputed_offset(self.program, summary, store))
        };
        if !import.field.is_some_and(|field| self.is_boundary(field) && !holds_offset(field)) {
            let source = import.field.map_or(ValueSource::CallResult(summary.key), ValueSource::StaticRead);
            self.push_external(item, source, summary, get_value(summary));
        }
    }

    fn visit_object(&mut self, mut item: WorkItem<'a>, object: &'a AbstractObject, store: StaticStore) {
        if let Some(origin) = object.origin {
            return self.visit_import(item, origin.import, |summary| summary.object(origin.object).value);
        }
        let (program, options) = (self.program, self.options);
        // The heap model merges the keys and values of a map, and all inputs of a collector. Types separate them again.
        if item.is_type_constrained
            && item.dependence == DependenceKind::Reference
            && let (ObjectKind::Instance, Some(class), Some(field)) =
                (object.kind, object.class, program.declarations().field(store.field))
            && program.hierarchy().is_complete(class)
            && !may_hold_instance(program, &field.ty, class)
        {
            return;
        }
        let is_type_constrained =
            item.is_type_constrained && object.class.is_none_or(|class| is_container(program, class));
        if item.call_role == CallRole::ConsumedArgument
            && item.dependence == DependenceKind::Reference
            && object.class.is_some_and(|class| is_input_class(program, class))
        {
            // The result depends on the contents of the stream, and most likely does not refer to it.
            self.visit_object(WorkItem { dependence: DependenceKind::Data, ..item }, object, store);
            item.path_flags |= PathFlags::DEEPLY_CONDITIONAL;
        }
        let is_closed = object.flags.contains(ObjectFlags::CLOSED);
        let hazard = object.get(Slot::Hazard).filter(|&hazard| !is_closed && hazard != ValueId::BOTTOM);
        if item.dependence == DependenceKind::Reference
            && hazard.is_none()
            && options.is_included_object.is_some_and(|is_included| is_included(object))
            && !object.nested_class.is_some_and(|class| self.is_class_reported_separately(class))
        {
            self.record_retained(item, store, RetainedKind::Object(object));
        }
        let is_followed = |slot: Slot| match item.dependence {
            _ if matches!(slot, Slot::Field(class, name) if (options.is_excluded_field)(FieldId { class, name })) => {
                false
            }
            DependenceKind::Reference => !is_closed && (hazard.is_none() || slot == Slot::Hazard),
            DependenceKind::Data => slot.is_content(),
            DependenceKind::Control => false,
        };
        let slots = object.list_slots().rev().filter(|&(_, value)| options.is_relevant(item.summary, value));
        for (slot, value) in slots.filter(|(slot, _)| is_followed(*slot)) {
            let mut field_index = item.field_index;
            if let (Slot::Field(class, name), Some(receiver)) = (slot, object.class) {
                self.instance_fields.push((field_index, InstanceField { receiver, field: FieldId { class, name } }));
                field_index = Some(self.instance_fields.len() - 1);
            }
            self.stack.push(WorkItem {
                value,
                dependence: if slot == Slot::Text { DependenceKind::Data } else { item.dependence },
                is_type_constrained: is_type_constrained && matches!(slot, Slot::Element(_) | Slot::Items | Slot::Keys),
                path_flags: match item.call_role {
                    CallRole::Result if slot != Slot::Hazard => item.path_flags | PathFlags::APPROXIMATED,
                    _ => item.path_flags,
                },
                call_role: CallRole::None,
                field_index,
                ..item
            });
        }
    }

    /// Whether every static field of `class` that can retain a value is reported separately.
    fn is_class_reported_separately(&self, class: ClassId) -> bool {
        let declarations = self.program.declarations();
        let fields = declarations.fields(class).iter().filter(|field| field.flags.contains(AccessFlags::STATIC));
        let mut ids = fields
            .filter(|field| !field.flags.contains(AccessFlags::SYNTHETIC))
            .map(|field| FieldId { class, name: field.name })
            .filter(|&field| declarations.constant(field).is_none())
            .peekable();
        ids.peek().is_some() && ids.all(self.options.is_reported_separately)
    }

    fn is_boundary(&self, field: FieldId) -> bool {
        self.root_summary.key == SummaryKey::ClassInitializer(field.class)
            || (self.options.is_reported_separately)(field)
    }

    fn find_summary(&self, key: SummaryKey) -> Option<&'a Summary> {
        self.graph.find_node(key).map(|node| &*self.graph.node(node).summary)
    }

    fn push_external(&mut self, item: WorkItem<'a>, source: ValueSource, summary: &'a Summary, value: ValueId) {
        self.edges.push((item.edge_index, InterproceduralEdge { from: item.summary, source }));
        self.stack.push(WorkItem { summary, value, edge_index: Some(self.edges.len() - 1), ..item });
    }

    fn record_retained(&mut self, item: WorkItem<'a>, mut store: StaticStore, kind: RetainedKind<'a>) {
        let mut edges = list_path_backwards(&self.edges, item.edge_index);
        edges.reverse();
        let instance_fields = list_path_backwards(&self.instance_fields, item.field_index);
        store.point.path_flags |= item.path_flags;
        self.result.retained.push(RetainedValue { store, kind, summary: item.summary, instance_fields, edges });
    }
}

/// The path that ends at `last_index` in `steps`, where each step has the index of the one before it.
fn list_path_backwards<T: Copy>(steps: &[(Option<usize>, T)], last_index: Option<usize>) -> Vec<T> {
    let indices = std::iter::successors(last_index, |&index| steps[index].0);
    indices.take(MAX_PATH_LENGTH).map(|index| steps[index].1).collect()
}

/// Whether `store` writes an `Unsafe` offset directly to a final field, where Native Image recomputes it.
fn is_recomputed_offset(program: &Program, summary: &Summary, store: &StaticStore) -> bool {
    let is_boxed = |ty: &Type| ty.class().is_some() && program.typing().unbox_type(ty).is_some();
    matches!(summary.find_hazard(store.value), Some(Hazard { effect: HazardEffect::Offset(_, true), .. }))
        && program
            .declarations()
            .field(store.field)
            .is_some_and(|field| field.flags.contains(AccessFlags::FINAL) && !is_boxed(&field.ty))
}
