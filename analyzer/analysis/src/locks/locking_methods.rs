//! Finds the methods that may acquire a lock, whether or not an initializer calls them.

use crate::method_search::{
    KeywordOccurrence, list_compiled_classes, list_keyword_occurrences, select_compiled_methods,
};
use crate::references::get_source_identifier;
use crate::traversal::Worklist;
use crate::visibility::{Visibility, get_class_visibility, get_member_visibility};
use clinit_database::{ClassOrigin, LOCK_KEYWORDS, Program};
use clinit_ir::{AccessFlags, ClassId, FieldId, MethodId, Name, Op};
use rayon::prelude::*;

pub struct LockingMethods<'p> {
    program: &'p Program,
    occurrences: Vec<KeywordOccurrence<'p>>,
    /// The compiled application classes that may acquire a lock, each with the classes whose members it uses.
    compiled_classes: Vec<(ClassId, Vec<String>)>,
}

impl<'p> LockingMethods<'p> {
    pub fn new(program: &'p Program) -> Self {
        let index_class = |class| {
            let file = program.loader().class_file(class)?;
            let has_monitor = (0..file.list_method_descriptors().len()).any(|index| file.has_monitor(index));
            (has_monitor || calls_lock(program, class)).then(|| (class, file.list_referenced_classes().collect()))
        };
        let compiled_classes = list_compiled_classes(program).into_par_iter().filter_map(index_class).collect();
        Self {
            program,
            occurrences: list_keyword_occurrences(program, &LOCK_KEYWORDS.map(Name::from)),
            compiled_classes,
        }
    }

    /// The methods that may acquire the lock in `field` of `owner`, or without a field another lock of `owner`.
    pub fn list_for_lock(&self, owner: ClassId, field: Option<FieldId>) -> Vec<MethodId> {
        let program = self.program;
        let mut methods: Worklist<MethodId> = self.list_in_nest(owner).into_iter().collect();
        let visibility = match field.and_then(|field| program.declarations().field(field)) {
            Some(declaration) => get_member_visibility(program, owner, declaration.flags),
            None => get_class_visibility(program, owner),
        };
        if visibility > Visibility::Nest {
            let owner_name = get_source_identifier(program, owner);
            let lock_name = field.map_or(owner_name, |field| field.name);
            let occurrences = self
                .occurrences
                .iter()
                .filter(|it| it.get_line().contains(lock_name.as_str()) && it.file_text.contains(owner_name.as_str()));
            methods.extend(occurrences.filter_map(|occurrence| occurrence.find_method(program)));
            let binary_name = program.classes().name(owner);
            let referrers = self.compiled_classes.iter().filter(|(_, used)| used.iter().any(|it| binary_name == **it));
            let refers_to_lock = |&method: &MethodId| {
                program.bodies().ops(method).any(|op| match op {
                    Op::GetStatic(read) => Some(*read) == field,
                    Op::Constant(constant) => field.is_none() && constant.as_name() == Some(binary_name.as_str()),
                    _ => false,
                })
            };
            methods.extend(referrers.flat_map(|&(class, _)| self.list_in_class(class)).filter(refers_to_lock));
        }
        let may_hold =
            |method: MethodId| (field.is_none() && method.class == owner) || has_acquisition(program, method);
        methods.visited().filter(|&method| self.is_in_scope(method, owner) && may_hold(method)).collect()
    }

    pub fn list_in_nest(&self, class: ClassId) -> Vec<MethodId> {
        let hierarchy = self.program.hierarchy();
        let nest = hierarchy.list_nest_members(hierarchy.top_level_class(class));
        nest.into_iter().flat_map(|class| self.list_in_class(class)).collect()
    }

    pub fn list_in_class(&self, class: ClassId) -> Vec<MethodId> {
        let program = self.program;
        if let Some(file) = program.loader().class_file(class) {
            let calls_lock = calls_lock(program, class);
            let methods = select_compiled_methods(program, class, |index, _| calls_lock || file.has_monitor(index));
            return methods.into_iter().filter(|&method| is_locking(program, method)).collect();
        }
        let mentioning = |word| program.members().find_methods_mentioning(class, Name::from(word));
        let methods: Worklist<MethodId> = ["synchronized", ".lock"].into_iter().flat_map(mentioning).collect();
        methods.visited().filter(|&method| is_locking(program, method)).collect()
    }

    /// The application methods that may have a parameter of type `Class` and acquire a lock.
    pub fn list_with_class_parameter(&self) -> Vec<MethodId> {
        let program = self.program;
        let in_source = self.occurrences.iter().filter(|occurrence| {
            let parameters = occurrence.declaration.split_once('(').unwrap_or_default().1;
            parameters.split(|it: char| !it.is_alphanumeric()).any(|word| word == "Class")
        });
        let compiled = self.compiled_classes.iter().flat_map(|&(class, _)| {
            select_compiled_methods(program, class, |_, parameters| parameters.contains("Ljava/lang/Class;"))
        });
        let methods: Worklist<MethodId> = in_source.filter_map(|it| it.find_method(program)).chain(compiled).collect();
        methods.visited().filter(|method| program.classes().origin(method.class) != ClassOrigin::Test).collect()
    }

    /// An initializer that takes the lock is in the graph already, and a test holds it only for other tests.
    fn is_in_scope(&self, method: MethodId, owner: ClassId) -> bool {
        let is_test = |class| self.program.classes().origin(class) == ClassOrigin::Test;
        method.name != "<clinit>" && (!is_test(method.class) || is_test(owner))
    }
}

pub fn is_locking(program: &Program, method: MethodId) -> bool {
    program.declarations().signature(method).flags.contains(AccessFlags::SYNCHRONIZED)
        || has_acquisition(program, method)
}

fn has_acquisition(program: &Program, method: MethodId) -> bool {
    program.bodies().ops(method).any(|op| match op {
        Op::Call(_, callee) => LOCK_KEYWORDS.contains(&callee.name().as_str()),
        op => *op == Op::MonitorEnter,
    })
}

fn calls_lock(program: &Program, class: ClassId) -> bool {
    let file = program.loader().class_file(class);
    file.is_some_and(|file| file.list_method_names().any(|name| LOCK_KEYWORDS.contains(&&*name)))
}
