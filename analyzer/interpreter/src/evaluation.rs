//! Starts the evaluation of one summary key, and turns its final state into a summary.

use crate::api::ApiTable;
use crate::domain::{Heap, ObjectKind, PathFlags, ProgramPoint};
use crate::domain::{ValueId, ValueNode, ValueTable};
use crate::environment::TargetEnvironment;
use crate::interpreter::{Context, Interpreter, Interrupt, Outcome};
use crate::limits::LIMITS;
use crate::requests::{Cancelled, RequestStack};
use crate::state::{
    Budget, CallRecords, CallStack, EventLog, Exceptions, Imports, LockTable, MethodCache, StaticFields, Tasks,
};
use crate::summary::{ExternalWrite, SharedArgument, StaticStore, Summary, SummaryKey};
use crate::transfer::{calls, memory, statics};
use clinit_database::Program;
use clinit_ir::{AccessFlags, CodeLocation, MethodId, Span};
use smallvec::SmallVec;
use std::sync::atomic::{AtomicU64, Ordering};

static EVALUATION_COUNT: AtomicU64 = AtomicU64::new(0);

pub fn evaluate<'a>(
    program: &'a Program,
    table: &'a ApiTable,
    environment: &'a TargetEnvironment,
    requests: &'a RequestStack<'a>,
    key: &'a SummaryKey,
) -> Result<Summary, Cancelled> {
    let location = CodeLocation { class: key.declaring_class(), span: Span::default() };
    let point = ProgramPoint { location, call_index: None, path_flags: PathFlags::empty() };
    let mut cx = Box::new(Interpreter {
        program,
        table,
        environment,
        requests,
        key,
        context: Context {
            point,
            task: None,
            conditional_depth: 0,
            direct_depth: Some(0),
            nested_class: None,
            model_depth: 0,
        },
        values: ValueTable::default(),
        heap: Heap::default(),
        hazards: Vec::new(),
        log: EventLog::default(),
        budget: Budget::new(if matches!(key, SummaryKey::Fallback { .. }) {
            LIMITS.fallback_steps
        } else {
            LIMITS.summary_steps
        }),
        stack: CallStack::default(),
        exceptions: Exceptions::default(),
        methods: MethodCache::new(program, table),
        statics: StaticFields::default(),
        imports: Imports::default(),
        calls: CallRecords::default(),
        tasks: Tasks::default(),
        locks: LockTable::default(),
        incompleteness: None,
    });
    cx.methods.class_dependencies.insert(location.class);
    let class_table = memory::allocate_preexisting(&mut cx, None, ObjectKind::Statics);
    debug_assert_eq!(class_table, statics::CLASS_TABLE);
    let returned = match key.method(program).map_or(Ok(ValueId::TOP), |method| cx.run_root(method)) {
        Ok(returned) => cx.values.join(returned, cx.calls.stored_in_parameters),
        Err(Interrupt::Cancelled(cancelled)) => {
            requests.record_cancelled(*key, cx.methods.into_dependencies(cx.imports.list_requested_keys()));
            return Err(cancelled);
        }
        Err(_) => ValueId::BOTTOM,
    };
    tracing::trace!(class = %program.classes().name(location.class), steps = cx.budget.steps, reason = ?cx.incompleteness.map(|it| it.1), ?key);
    Ok(cx.into_summary(returned))
}

impl Interpreter<'_> {
    fn run_root(&mut self, method: MethodId) -> Outcome {
        let body = if let SummaryKey::Fallback { body, .. } = *self.key { body } else { 0 };
        let Some(code) = calls::load_code(self, method) else { return Ok(ValueId::TOP) };
        let parameter_count = code.bodies[body as usize].parameter_count;
        let arguments: SmallVec<ValueId, 6> = (0..parameter_count).map(|index| self.create_argument(index)).collect();
        calls::execute_root(self, method, body, code, &arguments)
    }

    fn create_argument(&mut self, index: u32) -> ValueId {
        let parameter = ValueNode::Parameter(index);
        match *self.key {
            SummaryKey::SharedCall { ref arguments, .. } => match &arguments[index as usize] {
                SharedArgument::Constant(constant) => self.values.add_constant(constant),
                SharedArgument::Unknown => ValueId::TOP,
                SharedArgument::NonNull => {
                    let taint = self.values.add(parameter);
                    self.values.add_taint(ValueId::NON_NULL, taint)
                }
            },
            SummaryKey::Fallback { method, receiver: Some(class), .. }
                if index == 0 && !self.methods.get_info(method).flags.contains(AccessFlags::STATIC) =>
            {
                let (receiver, contents) =
                    (memory::allocate(self, Some(class), ObjectKind::Instance), self.values.add(parameter));
                memory::escape(self, &[self.heap.object(receiver).value], contents);
                self.calls.stored_in_parameters = self.heap.object(receiver).value;
                self.heap.object(receiver).value
            }
            SummaryKey::Fallback { .. } => self.values.add(parameter),
            _ => ValueId::TOP,
        }
    }

    fn into_summary(mut self: Box<Self>, returned: ValueId) -> Summary {
        let stores = std::mem::take(&mut self.statics.stores);
        let to_store = |(field, point)| StaticStore { field, value: statics::get_final_value(&mut self, field), point };
        let static_stores: Vec<StaticStore> = stores.into_iter().map(to_store).collect();
        let step_count = self.budget.steps;
        let requested_keys = self.imports.list_requested_keys();
        let Self { key, values, heap, hazards, log, methods, statics, imports, calls, incompleteness, .. } = *self;
        let to_write = |((object, slot), point)| ExternalWrite { object, slot, point };
        let other_owners = imports.accessed_owners.into_iter().filter(|&owner| Some(owner) != key.initialized_class());
        let mut summary = Summary {
            key: *key,
            step_count,
            evaluation_id: EVALUATION_COUNT.fetch_add(1, Ordering::Relaxed),
            events: log.events,
            calls: log.calls,
            values,
            objects: Vec::new(),
            hazards,
            imports: imports.list,
            fallback_calls: calls.fallback_calls,
            store_indexes: static_stores.iter().map(|store| store.field).zip(0..).collect(),
            static_stores,
            external_writes: imports.written_slots.into_iter().map(to_write).collect(),
            return_value: returned,
            null_checked_fields: statics.tested.into_iter().collect(),
            incompleteness,
            state_owners: other_owners.take(LIMITS.state_owner_count).collect(),
            parameter_calls: calls.parameter_calls.into_iter().collect(),
            needs_constant_arguments: calls.needs_constant_arguments,
            dependencies: methods.into_dependencies(requested_keys),
            hazard_reachability: Default::default(),
        };
        summary.compact(&heap);
        summary
    }
}
