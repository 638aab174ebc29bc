//! Which instance fields of dependencies an image reads. The builder's heap scan follows no others.

use clinit_analysis::{Fact, InstanceField, Phase, Reachability};
use clinit_database::{ClassOrigin, Program};
use clinit_ir::{AccessFlags, FieldId, MethodId, Op};
use rustc_hash::FxHashMap;
use std::sync::{Mutex, OnceLock};

/// Few fields lie on the path to a hazard, so each is examined on demand.
#[derive(Default)]
pub struct FieldReaders {
    methods_by_package: OnceLock<FxHashMap<&'static str, Vec<MethodId>>>,
    is_read_by_field: Mutex<FxHashMap<FieldId, bool>>,
}

impl FieldReaders {
    /// `reachability` is the walk of the dependencies, and the same in every call.
    pub fn is_unread(
        &self,
        program: &Program,
        reachability: &Reachability,
        InstanceField { receiver, field }: InstanceField,
    ) -> bool {
        let is_reached = |fact| reachability.contains(program, (fact, Phase::Image));
        // The walk has no virtual calls on an object whose creation it has missed.
        let is_tracked = program.classes().origin(receiver) == ClassOrigin::Dependency
            && reachability.contains(program, (Fact::Instantiate(receiver), Phase::Builder));
        if !is_tracked || is_reached(Fact::Read(field)) || is_reached(Fact::Reflect(receiver)) {
            return false;
        }
        let lock_cache = || self.is_read_by_field.lock().expect("the lock is not poisoned");
        let cached = lock_cache().get(&field).copied();
        let is_read = cached.unwrap_or_else(|| self.may_be_read(program, reachability, field));
        lock_cache().insert(field, is_read);
        !is_read
    }

    fn may_be_read(&self, program: &Program, reachability: &Reachability, field: FieldId) -> bool {
        let (classes, declarations, hierarchy) = (program.classes(), program.declarations(), program.hierarchy());
        let Some(flags) = declarations.field(field).map(|declaration| declaration.flags) else { return true };
        // The generated methods of a record read its fields through method handles.
        if classes.origin(field.class) != ClassOrigin::Dependency
            || flags.intersects(AccessFlags::PUBLIC | AccessFlags::PROTECTED)
            || declarations.header(field.class).flags.contains(AccessFlags::RECORD)
        {
            return true;
        }
        let top_level_class = hierarchy.top_level_class(field.class);
        // A field updater, a `VarHandle` and an `Unsafe` offset take the field's name.
        let mut nest_methods =
            hierarchy.list_nest_members(top_level_class).into_iter().flat_map(|class| declarations.methods(class));
        let is_name =
            |(op, _): &(Op, _)| matches!(op, Op::Constant(text) if text.as_name() == Some(field.name.as_str()));
        if nest_methods.any(|method| program.bodies().list_references(method).iter().any(is_name)) {
            return true;
        }
        let index = self.methods_by_package.get_or_init(|| index_methods(program, reachability));
        let has_access = |method: &&MethodId| {
            !flags.contains(AccessFlags::PRIVATE) || hierarchy.top_level_class(method.class) == top_level_class
        };
        let mut methods = index.get(classes.package(field.class)).into_iter().flatten().filter(has_access);
        methods.any(|&method| program.bodies().ops(method).any(|op| *op == Op::GetField(field)))
    }
}

fn index_methods(program: &Program, reachability: &Reachability) -> FxHashMap<&'static str, Vec<MethodId>> {
    let mut methods_by_package: FxHashMap<_, Vec<MethodId>> = FxHashMap::default();
    for node in reachability.nodes() {
        if let (Fact::DirectCall(method), Phase::Image) = node {
            methods_by_package.entry(program.classes().package(method.class)).or_default().push(method);
        }
    }
    methods_by_package
}
