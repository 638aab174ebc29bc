//! Memoizes method lookups, and records the classes that an evaluation depends on.

use crate::api::{ApiModel, ApiTable};
use crate::domain::{ContainerKind, ObjectFlags};
use crate::summary::{Dependencies, SummaryKey};
use clinit_database::Program;
use clinit_ir::{AccessFlags, ClassId, MethodCode, MethodId, Name};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy)]
pub struct MethodInfo<'a> {
    /// The entry of the API table, which takes precedence over the code.
    pub api: Option<&'a ApiModel>,
    pub flags: AccessFlags,
    /// No subclass can override the method.
    pub is_statically_bound: bool,
    pub top_level_class: ClassId,
}

pub struct MethodCache<'a> {
    program: &'a Program,
    table: &'a ApiTable,
    infos: FxHashMap<MethodId, MethodInfo<'a>>,
    codes: FxHashMap<MethodId, Option<&'a MethodCode>>,
    targets: FxHashMap<(ClassId, MethodId), Option<MethodId>>,
    named_targets: FxHashMap<(ClassId, Name, usize), Option<MethodId>>,
    container_kinds: FxHashMap<ClassId, (Option<ContainerKind>, ObjectFlags)>,
    pub class_dependencies: FxHashSet<ClassId>,
    searched_classes: FxHashSet<ClassId>,
    class_names: FxHashSet<Name>,
}

impl<'a> MethodCache<'a> {
    pub fn new(program: &'a Program, table: &'a ApiTable) -> Self {
        let (infos, codes, targets, named_targets, container_kinds, class_dependencies) = Default::default();
        let (searched_classes, class_names) = Default::default();
        Self {
            program,
            table,
            infos,
            codes,
            targets,
            named_targets,
            container_kinds,
            class_dependencies,
            searched_classes,
            class_names,
        }
    }

    pub fn into_dependencies(self, summaries: Box<[SummaryKey]>) -> Dependencies {
        let mut classes: Box<[ClassId]> = self.class_dependencies.into_iter().collect();
        classes.sort_unstable();
        Dependencies {
            classes,
            methods: self.codes.into_keys().map(|method| (method.class, method.name)).collect(),
            searched_classes: self.searched_classes.into_iter().collect(),
            class_names: self.class_names.into_iter().collect(),
            summaries,
        }
    }

    /// The class that the code of `from` loads by this computed `name`.
    pub fn find_class(&mut self, name: Name, from: ClassId) -> Option<ClassId> {
        self.class_names.insert(name);
        self.program.classes().find(&name, from)
    }

    /// The methods in the nest of `class` that may contain `identifier`.
    pub fn search_nest(&mut self, class: ClassId, identifier: Name) -> impl Iterator<Item = MethodId> + use<'a> {
        let (members, hierarchy) = (self.program.members(), self.program.hierarchy());
        let nest = hierarchy.list_nest_members(hierarchy.top_level_class(class));
        self.class_dependencies.extend(&nest);
        self.searched_classes.extend(&nest);
        nest.into_iter().flat_map(move |class| members.find_methods_mentioning(class, identifier))
    }

    #[inline]
    pub fn get_info(&mut self, method: MethodId) -> MethodInfo<'a> {
        *self.infos.entry(method).or_insert_with(|| {
            self.class_dependencies.insert(method.class);
            let declarations = self.program.declarations();
            let flags = declarations.signature(method).flags;
            MethodInfo {
                api: self.table.find_method(self.program, method),
                flags,
                is_statically_bound: flags.intersects(AccessFlags::PRIVATE | AccessFlags::FINAL)
                    || declarations.header(method.class).flags.contains(AccessFlags::FINAL),
                top_level_class: self.program.hierarchy().top_level_class(method.class),
            }
        })
    }

    /// The method's code, and whether this is the first request for it.
    #[inline]
    pub fn get_code(&mut self, method: MethodId) -> (Option<&'a MethodCode>, bool) {
        let known_count = self.codes.len();
        let code = *self.codes.entry(method).or_insert_with(|| self.program.bodies().code(method));
        (code, self.codes.len() > known_count)
    }

    /// The method that a virtual call runs on an object of `class`, or `None` if the class does not inherit `callee`.
    pub fn resolve_virtual_call(&mut self, class: ClassId, callee: MethodId) -> Option<MethodId> {
        *self.targets.entry((class, callee)).or_insert_with(|| {
            self.class_dependencies.insert(class);
            let is_inherited = self.program.hierarchy().is_subclass(class, callee.class);
            is_inherited.then(|| self.program.members().resolve_virtual_call(class, callee)).flatten()
        })
    }

    /// The method of `class` that a call must mean, given only its name and its number of arguments.
    pub fn find_by_name(&mut self, class: ClassId, name: Name, argument_count: usize) -> Option<MethodId> {
        if let Some(&known) = self.named_targets.get(&(class, name, argument_count)) {
            return known;
        }
        self.class_dependencies.insert(class);
        let target = self.search_by_name(class, name, argument_count);
        *self.named_targets.entry((class, name, argument_count)).or_insert(target)
    }

    /// How the objects of a class of the JDK store and order their items.
    pub fn get_container_kind(&mut self, class: ClassId) -> (Option<ContainerKind>, ObjectFlags) {
        *self.container_kinds.entry(class).or_insert_with(|| {
            let (mut kind, mut flags) = (None, ObjectFlags::empty());
            for &ancestor in self.program.hierarchy().ancestors(class).iter().rev() {
                match self.program.classes().name(ancestor).as_str() {
                    "java.util.Map" => kind = Some(ContainerKind::Map),
                    "java.util.Set" => kind = Some(ContainerKind::Set),
                    "java.util.Collection" => kind = kind.or(Some(ContainerKind::List)),
                    "java.util.SortedMap" | "java.util.SortedSet" | "java.util.EnumMap" | "java.util.EnumSet" => {
                        flags |= ObjectFlags::SORTED
                    }
                    "java.util.PriorityQueue" | "java.util.concurrent.PriorityBlockingQueue" => {
                        flags |= ObjectFlags::SORTED
                    }
                    "java.util.HashMap" | "java.util.HashSet" | "java.util.concurrent.ConcurrentHashMap" => {
                        flags |= ObjectFlags::HASH_ORDERED
                    }
                    "java.util.LinkedHashMap" | "java.util.LinkedHashSet" => flags -= ObjectFlags::HASH_ORDERED,
                    "java.util.IdentityHashMap" => flags |= ObjectFlags::IDENTITY_KEYS,
                    _ => {}
                }
            }
            (kind, flags)
        })
    }

    fn search_by_name(&self, class: ClassId, name: Name, argument_count: usize) -> Option<MethodId> {
        let (members, declarations) = (self.program.members(), self.program.declarations());
        let mut candidates = members.find_methods(class, name).filter(|&method| {
            members.accepts_argument_count(method, argument_count)
                && declarations.signature(method).parameters.len() == argument_count
                && !declarations.signature(method).flags.contains(AccessFlags::SYNTHETIC)
        });
        let nearest = candidates.next()?;
        let is_platform = |method: MethodId| self.program.classes().is_platform(method.class);
        // A generic method of the JDK is overridden by one with narrower parameter types.
        (is_platform(nearest) || candidates.all(|other| is_platform(other) || members.overrides(nearest, other)))
            .then_some(nearest)
    }
}
