//! The class hierarchy and nesting, and the supertypes that the JVM initializes with a class.

use crate::class_cache::ClassCache;
use crate::class_table::ClassTable;
use crate::declarations::Declarations;
use crate::unit::UnitContent;
use clinit_ir::{AccessFlags, ClassId, Type};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::sync::OnceLock;

/// Keeps a generated hierarchy from costing quadratic time.
const MAX_SUPERTYPE_COUNT: usize = 256;
/// Ends the cycle that malformed `InnerClasses` attributes can form.
const MAX_NESTING_DEPTH: usize = 256;

const JAVA_BASE_PACKAGES: [&str; 11] = [
    "java.io",
    "java.lang",
    "java.math",
    "java.net",
    "java.nio",
    "java.security",
    "java.text",
    "java.time",
    "java.util",
    "javax.crypto",
    "javax.net",
];

#[derive(Clone, Copy)]
pub struct Hierarchy<'p> {
    pub(crate) declarations: Declarations<'p>,
    pub(crate) cache: &'p ClassCache<HierarchyData>,
}

#[derive(Default)]
pub(crate) struct HierarchyData {
    pub ancestors: OnceLock<Ancestors>,
    has_default_method: OnceLock<bool>,
}

pub(crate) struct Ancestors {
    pub classes: Box<[ClassId]>,
    is_complete: bool,
}

impl<'p> Hierarchy<'p> {
    pub(crate) fn classes(&self) -> &'p ClassTable {
        self.declarations.classes()
    }

    pub fn superclass(&self, class: ClassId) -> Option<ClassId> {
        self.declarations.header(class).superclass.as_ref()?.class()
    }

    /// `class`, its superclasses, then all their interfaces.
    pub fn ancestors(&self, class: ClassId) -> &'p [ClassId] {
        &self.get_or_compute_ancestors(class).classes
    }

    /// Whether all supertypes of `class` are resolved.
    pub fn is_complete(&self, class: ClassId) -> bool {
        self.get_or_compute_ancestors(class).is_complete
    }

    /// Reflexive. Compares names, so that copies of a class in different modules are interchangeable.
    pub fn is_subclass(&self, class: ClassId, ancestor: ClassId) -> bool {
        let name = self.classes().name(ancestor);
        class == ancestor || self.ancestors(class).iter().any(|&other| self.classes().name(other) == name)
    }

    pub fn has_ancestor_named(&self, class: ClassId, name: &str) -> bool {
        self.ancestors(class).iter().any(|&ancestor| self.classes().name(ancestor).as_str() == name)
    }

    pub fn is_interface(&self, class: ClassId) -> bool {
        self.declarations.header(class).flags.contains(AccessFlags::INTERFACE)
    }

    /// A member class that `class` declares or inherits.
    pub fn find_member_class(&self, class: ClassId, simple_name: &str) -> Option<ClassId> {
        let classes = self.classes();
        let find_declared = |owner: ClassId| classes.find(&[&classes.name(owner), "$", simple_name].concat(), owner);
        let find_inherited = |&owner: &ClassId| {
            find_declared(owner)
                .filter(|&member| self.inherits_member(class, owner, self.declarations.header(member).flags))
        };
        // Header resolution calls this while headers are incomplete, so the ancestors must not be cached here.
        find_declared(class).or_else(|| match self.cache.get(class).ancestors.get() {
            Some(cached) => cached.classes[1..].iter().find_map(find_inherited),
            None => self.compute_ancestors(class).classes[1..].iter().find_map(find_inherited),
        })
    }

    /// The top-level class with `simple_name` that `import module` imports into `from`. Only JDK modules are known.
    pub fn find_in_module(&self, module: &str, simple_name: &str, from: ClassId) -> Option<ClassId> {
        let classes = self.classes();
        let is_exported = |package: &&str| match module {
            "java.base" => JAVA_BASE_PACKAGES.iter().any(|base| package.starts_with(base)),
            "java.se" => package.starts_with("java"),
            _ => package.starts_with(module) || package.rsplit('.').next() == module.rsplit('.').next(),
        };
        let packages = classes.packages().filter(is_exported);
        packages
            .filter_map(|package| classes.find(&format!("{package}.{simple_name}"), from))
            .filter(|&class| self.is_accessible_from(class, from))
            .min_by_key(|&class| (classes.name(class).len(), classes.name(class)))
    }

    /// Whether a member of `owner` with these `flags` is also a member of its subtype `class`.
    pub fn inherits_member(&self, class: ClassId, owner: ClassId, flags: AccessFlags) -> bool {
        class == owner
            || flags.intersects(AccessFlags::PUBLIC | AccessFlags::PROTECTED)
            || (!flags.contains(AccessFlags::PRIVATE) && self.classes().package(class) == self.classes().package(owner))
    }

    pub fn is_accessible_from(&self, class: ClassId, from: ClassId) -> bool {
        self.classes().package(class) == self.classes().package(from)
            || self.declarations.header(class).flags.contains(AccessFlags::PUBLIC)
    }

    /// `class`, then its enclosing classes.
    pub fn enclosing_classes(&self, class: ClassId) -> impl Iterator<Item = ClassId> + use<'p> {
        let declarations = self.declarations;
        std::iter::successors(Some(class), move |&inner| declarations.header(inner).outer).take(MAX_NESTING_DEPTH)
    }

    pub fn top_level_class(&self, class: ClassId) -> ClassId {
        self.enclosing_classes(class).last().unwrap_or(class)
    }

    /// `top_level` and all classes nested in it.
    pub fn list_nest_members(&self, top_level: ClassId) -> Vec<ClassId> {
        let classes = self.classes();
        let name = classes.name(top_level).as_str();
        let is_member = |&class: &ClassId| {
            classes.name(class).strip_prefix(name).is_some_and(|suffix| suffix.is_empty() || suffix.starts_with('$'))
        };
        let unit = classes.unit(classes.unit_id(top_level));
        if !unit.is_compiled() {
            return unit.classes.iter().copied().filter(is_member).collect();
        }
        let is_in_scope = |&class: &ClassId| {
            class != top_level
                && (matches!(unit.content, UnitContent::Class(_))
                    || classes.unit_id(class) == classes.unit_id(top_level))
        };
        let nested_classes = classes.find_compiled_nested_classes(name).iter().copied();
        std::iter::once(top_level).chain(nested_classes.filter(is_member).filter(is_in_scope)).collect()
    }

    /// The supertypes that are initialized before `class` (JVMS 5.5, step 7), excluding those of its superclass.
    pub fn list_initialized_supertypes(&self, class: ClassId) -> SmallVec<ClassId, 2> {
        if self.is_interface(class) {
            return SmallVec::new();
        }
        let mut supertypes: SmallVec<ClassId, 2> = self.superclass(class).into_iter().collect();
        let direct_interfaces = self.declarations.header(class).interfaces.iter().filter_map(Type::class);
        for interface in direct_interfaces.flat_map(|direct| self.list_default_method_interfaces(direct)) {
            if !supertypes.contains(&interface) {
                supertypes.push(interface);
            }
        }
        supertypes
    }

    /// Those of `interface` and its superinterfaces that are initialized with any class that implements it.
    pub fn list_default_method_interfaces(&self, interface: ClassId) -> impl Iterator<Item = ClassId> + use<'p> {
        let hierarchy = *self;
        self.ancestors(interface).iter().copied().rev().filter(move |&ancestor| hierarchy.has_default_method(ancestor))
    }

    fn has_default_method(&self, class: ClassId) -> bool {
        let declarations = self.declarations;
        let is_default =
            |method| !declarations.signature(method).flags.intersects(AccessFlags::STATIC | AccessFlags::ABSTRACT);
        *self.cache.get(class).has_default_method.get_or_init(|| {
            self.is_interface(class)
                && match declarations.loader.source_class(class) {
                    Some(source) => source.has_instance_method_body(),
                    None => declarations.methods(class).any(is_default),
                }
        })
    }

    fn get_or_compute_ancestors(&self, class: ClassId) -> &'p Ancestors {
        self.cache.get(class).ancestors.get_or_init(|| self.compute_ancestors(class))
    }

    fn compute_ancestors(&self, class: ClassId) -> Ancestors {
        let (mut classes, mut visited) = (vec![class], FxHashSet::from_iter([class]));
        let is_within_limit = |classes: &[ClassId]| classes[1..].len() <= MAX_SUPERTYPE_COUNT;
        while let Some(superclass) = self.superclass(classes[classes.len() - 1])
            && is_within_limit(&classes)
            && visited.insert(superclass)
        {
            classes.push(superclass);
        }
        let (mut index, mut is_complete) = (0, true);
        while index < classes.len() && is_within_limit(&classes) {
            let header = self.declarations.header(classes[index]);
            for supertype in header.superclass.iter().chain(&header.interfaces).map(Type::class) {
                is_complete &= supertype.is_some();
                classes.extend(supertype.filter(|&supertype| visited.insert(supertype)));
            }
            index += 1;
        }
        if !is_within_limit(&classes) {
            classes.truncate(MAX_SUPERTYPE_COUNT + 1);
            is_complete = false;
            let message = format!(
                "{} has more supertypes than the limit of {MAX_SUPERTYPE_COUNT}; the members of the others are skipped",
                self.classes().name(class)
            );
            self.declarations.loader.problems.report(self.classes().path(class), message);
        }
        Ancestors { classes: classes.into(), is_complete }
    }
}
