//! The table of what library methods do and store. The directory `jdk` has the JDK's, and users may add their own.

mod action;
mod model;
mod parse;

pub use action::{Action, Closure, ClosureId, Expr, HazardKind, HazardSource};
pub use model::ApiModel;

use clinit_database::Program;
use clinit_ir::{AccessFlags, MethodId, Type, simple_name};
use dashmap::DashMap;
use model::Selector;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Reflection and serialization are everywhere, and matter only to a project that cares about Native Image.
pub const METADATA_CATEGORIES: [&str; 10] = [
    "class-by-name",
    "class-by-loader",
    "instantiate",
    "constructor-lookup",
    "member-listing",
    "method-lookup",
    "field-lookup",
    "proxy",
    "serialize",
    "deserialize",
];

const JDK_TABLES: [&str; 9] = [
    include_str!("jdk/image_heap.apis"),
    include_str!("jdk/lang.apis"),
    include_str!("jdk/collections.apis"),
    include_str!("jdk/streams.apis"),
    include_str!("jdk/environment.apis"),
    include_str!("jdk/io.apis"),
    include_str!("jdk/threads.apis"),
    include_str!("jdk/native.apis"),
    include_str!("jdk/reflection.apis"),
];

#[derive(Clone, Copy, Debug)]
pub struct ApiId(u32);

#[derive(Debug, Default)]
pub struct ApiTable {
    apis: Vec<ApiModel>,
    closures: Vec<Closure>,
    by_class: FxHashMap<String, Vec<(Selector, ApiId)>>,
    method_cache: DashMap<MethodId, Option<ApiId>, FxBuildHasher>,
}

impl ApiTable {
    /// The user's entries, which win, and then the JDK's. An error has its line in the user's text.
    pub fn parse(own: &str) -> Result<Self, (usize, String)> {
        let mut table = Self::default();
        table.read(own)?;
        for text in JDK_TABLES {
            table.read(text).expect("the JDK's table is valid");
        }
        Ok(table)
    }

    fn read(&mut self, text: &str) -> Result<(), (usize, String)> {
        let mut classes = Vec::new();
        for (text, number) in
            text.lines().map(str::trim).zip(1..).filter(|(text, _)| !text.is_empty() && !text.starts_with('#'))
        {
            match parse::parse_line(text, &mut self.closures).map_err(|message| (number, message))? {
                parse::Line::Classes(named) => classes = named,
                parse::Line::Entry(..) if classes.is_empty() => {
                    return Err((number, "a `[class]` line must come first".into()));
                }
                parse::Line::Entry(selectors, api) => {
                    let id = ApiId(self.apis.len() as u32);
                    self.apis.push(api);
                    for class in &classes {
                        self.by_class
                            .entry(class.clone())
                            .or_default()
                            .extend(selectors.iter().map(|selector| (selector.clone(), id)));
                    }
                }
            }
        }
        Ok(())
    }

    pub(crate) fn get_closure(&self, id: ClosureId) -> &Closure {
        &self.closures[id.0 as usize]
    }

    fn get(&self, id: ApiId) -> &ApiModel {
        &self.apis[id.0 as usize]
    }

    fn entries<'t>(&'t self, class: &str, member: &'t str) -> impl Iterator<Item = &'t (Selector, ApiId)> + use<'t> {
        self.by_class.get(class).into_iter().flatten().filter(move |(selector, _)| {
            match selector.name.strip_suffix('*') {
                Some(prefix) => member.starts_with(prefix) && (!prefix.is_empty() || !member.starts_with('.')),
                None => *selector.name == *member,
            }
        })
    }

    /// The model of `method`, which takes precedence over its code.
    pub fn find_method(&self, program: &Program, method: MethodId) -> Option<&ApiModel> {
        let classes = program.classes();
        if !classes.is_platform(method.class) {
            self.by_class.get(classes.name(method.class).as_str())?;
        }
        let cached = self.method_cache.get(&method).map(|id| *id);
        let id = cached.unwrap_or_else(|| {
            let id = self.find(program, method);
            self.method_cache.insert(method, id);
            id
        });
        id.map(|id| self.get(id))
    }

    /// An edit can change which method a [`MethodId`] denotes.
    pub(crate) fn clear_method_cache(&mut self) {
        self.method_cache.clear();
    }

    /// The first entry of the method's class that matches. A method of the JDK also takes those of its supertypes.
    fn find(&self, program: &Program, method: MethodId) -> Option<ApiId> {
        let is_platform = program.classes().is_platform(method.class);
        let owners =
            if is_platform { program.hierarchy().ancestors(method.class) } else { std::slice::from_ref(&method.class) };
        // What an interface says of a method takes precedence over what `Object` does.
        let is_object = |owner: &&clinit_ir::ClassId| program.classes().is_object(**owner);
        let mut entries = owners
            .iter()
            .filter(|owner| !is_object(owner))
            .chain(owners.iter().filter(is_object))
            .flat_map(|&owner| self.entries(&program.classes().name(owner), method.name.as_str()))
            .peekable();
        entries.peek().filter(|_| method.name != "<clinit>" && method.name != "<fields>")?;
        let signature = program.declarations().signature(method);
        if is_platform && !signature.flags.intersects(AccessFlags::PUBLIC | AccessFlags::PROTECTED) {
            return None;
        }
        let is_named = |index: usize, name: &str| written_type(program, &signature.parameters[index]) == name;
        let matching: Vec<_> =
            entries.filter(|(selector, _)| selector.accepts(signature.parameters.len(), is_named)).collect();
        // A class's `*` yields to what a supertype says of the method by name.
        matching.iter().find(|(selector, _)| *selector.name != *"*").or(matching.first()).map(|entry| entry.1)
    }

    /// For a method of a class that we do not have, so only the number of arguments is known.
    pub fn find_missing(&self, class: &str, method: &str, arguments: usize) -> Option<&ApiModel> {
        let mut entries = self.entries(class, method);
        entries.find(|(selector, _)| selector.accepts(arguments, |_, _| true)).map(|entry| self.get(entry.1))
    }

    /// What reading a static field gives.
    pub fn find_field(&self, class: &str, field: &str) -> Option<&ApiModel> {
        self.by_class.get(class)?;
        self.entries(class, &format!(".{field}")).next().map(|entry| self.get(entry.1))
    }

    /// Each topic that is watched, with a word that any call of such an API is written with.
    pub fn list_tracked_keywords(&self) -> Vec<(&str, &str)> {
        let mut words = Vec::new();
        for (class, entries) in &self.by_class {
            for (selector, id) in entries {
                let word = if *selector.name == *"<init>" { simple_name(class) } else { &selector.name };
                words.extend(self.get(*id).category().map(|topic| (topic, word)));
            }
        }
        words.sort_unstable();
        words.dedup();
        words
    }
}

fn written_type(program: &Program, ty: &Type) -> String {
    match ty.element_type() {
        Some(element) => written_type(program, element) + "[]",
        None => program.typing().format_type_name(ty).map(|name| simple_name(&name).to_owned()).unwrap_or_default(),
    }
}
