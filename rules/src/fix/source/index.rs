//! Finds the source of classes and the uses of their members. Each file is parsed at most once.

use super::class::EditableClass;
use super::class::ParsedFile;
use clinit_database::Workspace;
use clinit_database::{Program, UnitId};
use clinit_ir::{AccessFlags, ClassId, FieldId, Name};
use clinit_source::structure::{FieldReference, FileStructure};
use clinit_text::Location;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

pub struct SourceIndex<'w> {
    pub workspace: &'w Workspace,
    pub program: &'w Program,
    parsed_files: RefCell<FxHashMap<UnitId, Option<Rc<ParsedFile<'w>>>>>,
    classes_by_package: OnceCell<FxHashMap<&'static str, Vec<ClassId>>>,
    opened_classes: RefCell<FxHashMap<ClassId, EditableClass<'w>>>,
    word_indexes: RefCell<FxHashMap<&'static str, Option<WordIndex<'w>>>>,
    /// The uses in a package of the fields that have one name. `None` if one of them is unresolved.
    package_uses: RefCell<FxHashMap<(&'static str, Name), Option<UsesByField<'w>>>>,
}

/// For each word in the files of one package, a class of each file that contains it.
type WordIndex<'w> = FxHashMap<&'w str, Vec<ClassId>>;
type UsesByField<'w> = FxHashMap<FieldId, Vec<FieldUse<'w>>>;

/// Where a declaration can be used from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    File,
    Package,
    Public,
}

#[derive(Clone)]
pub struct FieldUse<'w> {
    pub file: Rc<ParsedFile<'w>>,
    pub reference: FieldReference,
}

impl Visibility {
    fn from_flags(flags: AccessFlags) -> Self {
        if flags.intersects(AccessFlags::PRIVATE | AccessFlags::LOCAL) {
            Self::File
        } else if flags.intersects(AccessFlags::PUBLIC | AccessFlags::PROTECTED) {
            Self::Public
        } else {
            Self::Package
        }
    }
}

impl<'w> SourceIndex<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        let (parsed_files, classes_by_package, opened_classes, word_indexes, package_uses) = Default::default();
        Self {
            workspace,
            program: workspace.program(),
            parsed_files,
            classes_by_package,
            opened_classes,
            word_indexes,
            package_uses,
        }
    }

    /// The class with this binary `name` among those that the user asked to lint. Where several modules define it,
    /// the one nearest to `location`.
    pub fn find_class(&self, name: &str, location: &Location) -> Option<EditableClass<'w>> {
        let classes = self.program.classes();
        let count_shared_components = |&class: &ClassId| {
            classes.path(class).iter().zip(&location.path).take_while(|(first, second)| first == second).count()
        };
        self.open_class(classes.find_all(name).iter().copied().max_by_key(count_shared_components)?)
    }

    /// `None` if `class` has no valid source, or is outside the paths that the user asked to lint.
    pub fn open_class(&self, class: ClassId) -> Option<EditableClass<'w>> {
        let source = self.program.loader().source_class(class).filter(|_| self.workspace.is_reported_class(class))?;
        // The syntax of such a class does not show all of its members and their uses.
        let source = Some(source).filter(|source| !source.has_generated_code())?;
        let file = self.parse_file(class)?;
        Some(self.opened_classes.borrow_mut().entry(class).or_insert_with(|| EditableClass::new(file, source)).clone())
    }

    pub fn get_class_visibility(&self, class: ClassId) -> Visibility {
        let enclosing = self.program.hierarchy().enclosing_classes(class);
        let visibilities = enclosing.map(|it| Visibility::from_flags(self.program.declarations().header(it).flags));
        visibilities.min().unwrap_or(Visibility::Public)
    }

    /// A field of a class with restricted access is still exposed by a subclass that inherits it.
    pub fn get_field_visibility(&self, field: FieldId) -> Visibility {
        let flags = self.program.declarations().field(field).map_or(AccessFlags::PUBLIC, |field| field.flags);
        let declared = Visibility::from_flags(flags);
        if declared <= self.get_class_visibility(field.class) {
            return declared;
        }
        let package_classes = self.list_package_classes(field.class).iter();
        let subclasses = package_classes.filter(|&&class| self.program.hierarchy().is_subclass(class, field.class));
        subclasses.map(|&class| self.get_class_visibility(class)).max().map_or(declared, |widest| widest.min(declared))
    }

    /// Every use of `field`. `None` if it is public API, or if a use cannot be resolved or may be reflective.
    pub fn find_field_uses(&self, field: FieldId) -> Option<Vec<FieldUse<'w>>> {
        let select_uses = |uses: &UsesByField<'w>| uses.get(&field).cloned().unwrap_or_default();
        match self.get_field_visibility(field) {
            Visibility::Public => None,
            Visibility::File => self.find_uses_of_name(field, Visibility::File).as_ref().map(select_uses),
            Visibility::Package => {
                let (mut cache, package) =
                    (self.package_uses.borrow_mut(), self.program.classes().package(field.class));
                let find_uses = || self.find_uses_of_name(field, Visibility::Package);
                cache.entry((package, field.name)).or_insert_with(find_uses).as_ref().map(select_uses)
            }
        }
    }

    /// The uses of every field with the name of `field`, in the files that have access to it.
    fn find_uses_of_name(&self, field: FieldId, visibility: Visibility) -> Option<UsesByField<'w>> {
        let mut uses = UsesByField::default();
        for file in self.find_files_containing(&field.name, field.class, visibility)? {
            if file.text.contains(&format!("Field(\"{}\"", field.name)) {
                return None;
            }
            for reference in file.structure.find_field_references(&field.name) {
                uses.entry(reference.field?).or_default().push(FieldUse { file: file.clone(), reference });
            }
        }
        Some(uses)
    }

    /// The files that contain `word` and have access to a declaration in `owner` with that `visibility`. `None` if one
    /// of them has a syntax error, or if a class with such access has no source.
    pub fn find_files_containing(
        &self,
        word: &str,
        owner: ClassId,
        visibility: Visibility,
    ) -> Option<Vec<Rc<ParsedFile<'w>>>> {
        let mut classes = match visibility {
            Visibility::File => vec![owner],
            Visibility::Package => self.find_package_files(owner, word)?,
            Visibility::Public => self.program.classes().application_classes().collect(),
        };
        let mut visited_units = FxHashSet::default();
        classes.retain(|&class| visited_units.insert(self.program.classes().unit_id(class)));
        let mut files = Vec::new();
        for class in classes {
            if self.program.loader().source_class(class)?.file.code().contains(word) {
                files.push(self.parse_file(class)?);
            }
        }
        Some(files)
    }

    /// A class of each file in the package of `owner` that may contain the identifier `word`. `None` if a class of that
    /// package has no source.
    fn find_package_files(&self, owner: ClassId, word: &str) -> Option<Vec<ClassId>> {
        let build_index = || {
            let (mut word_index, mut visited_units) = (WordIndex::default(), FxHashSet::default());
            let classes = self.list_package_classes(owner).iter().copied();
            for class in classes.filter(|&class| visited_units.insert(self.program.classes().unit_id(class))) {
                for word in split_words(self.program.loader().source_class(class)?.file.code()) {
                    let users = word_index.entry(word).or_default();
                    users.extend((users.last() != Some(&class)).then_some(class));
                }
            }
            Some(word_index)
        };
        let mut word_indexes = self.word_indexes.borrow_mut();
        let word_index =
            word_indexes.entry(self.program.classes().package(owner)).or_insert_with(build_index).as_ref()?;
        Some(word_index.get(split_words(word).next()?).cloned().unwrap_or_default())
    }

    /// The project's classes in the package of `class`.
    fn list_package_classes(&self, class: ClassId) -> &[ClassId] {
        let classes = self.program.classes();
        let classes_by_package = self.classes_by_package.get_or_init(|| {
            let mut groups: FxHashMap<_, Vec<ClassId>> = FxHashMap::default();
            classes.application_classes().for_each(|it| groups.entry(classes.package(it)).or_default().push(it));
            groups
        });
        classes_by_package.get(classes.package(class)).map_or(&[], Vec::as_slice)
    }

    fn parse_file(&self, class: ClassId) -> Option<Rc<ParsedFile<'w>>> {
        let parse = || {
            let (source, path) =
                (self.program.loader().source_class(class)?.sibling(0), self.program.classes().path(class));
            let structure = FileStructure::parse(source)?;
            Some(Rc::new(ParsedFile { path, text: &source.file.text, class: source, structure }))
        };
        self.parsed_files.borrow_mut().entry(self.program.classes().unit_id(class)).or_insert_with(parse).clone()
    }
}

/// Splits at `$` too, so that a class is found in the binary name that reflection uses.
fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').filter(|word| !word.is_empty())
}
