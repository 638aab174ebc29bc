//! Abstract objects and their slots.

use super::ObjectId;
use super::{ProgramPoint, ValueId};
use crate::api::ClosureId;
use clinit_ir::{ClassId, FieldId, MethodId, Name, Primitive};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Debug)]
pub struct AbstractObject {
    /// The leaf that refers to this object.
    pub value: ValueId,
    /// A supertype for a library object, the interface of a function, and the innermost element class of an array.
    pub class: Option<ClassId>,
    pub kind: ObjectKind,
    pub container: Option<ContainerKind>,
    pub flags: ObjectFlags,
    pub point: ProgramPoint,
    /// The object of another summary that this one stands for. Its slots are loaded from there on demand.
    pub origin: Option<Origin>,
    /// The class whose nested initializer allocated it. That class's own summary has it too.
    pub nested_class: Option<ClassId>,
    pub(crate) named_slots: Vec<(Slot, ValueId)>,
    /// The values of [`Slot::Element`].
    pub(crate) elements: Vec<ValueId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// An index into the summary's imports.
    pub import: u32,
    pub object: ObjectId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    /// An object of exactly its class.
    Instance,
    Array {
        primitive: Option<Primitive>,
        dimensions: u8,
    },
    /// The result of a library model.
    Library,
    Function {
        method: MethodId,
        body: u32,
    },
    /// A function that the API table defines.
    ModelFunction(ClosureId),
    /// A lazy operation on the stream in [`Slot::Source`].
    Stream(StreamStage),
    /// The keys, values or entries of the map in [`Slot::Source`].
    KeyView,
    ValueView,
    EntryView,
    /// The static fields of its class, as elements.
    Statics,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamStage {
    Map,
    FlatMap,
    Filter,
    Peek,
    TakeWhile,
    DropWhile,
    Limit,
    Skip,
    Distinct,
    Sorted,
    /// The infinite stream that starts with its source and applies its function.
    Iterate,
    Generate,
    Parallel,
    Sequential,
    /// The instances of the providers of the service in its source.
    Providers,
    /// The classes of those providers.
    ProviderClasses,
}

/// A list stores its items as elements. A set or map stores three elements for each key that it ever had: the key, its
/// value or `ABSENT`, and what it is indexed by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContainerKind {
    List,
    Set,
    Map,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ObjectFlags: u16 {
        const CLOSED = 1;
        /// A random generator with a constant seed.
        const SEEDED = 1 << 1;
        /// The object has been passed to code that was not evaluated.
        const ESCAPED = 1 << 2;
        /// An array whose elements are only tracked together, in [`Slot::Items`].
        const SUMMARIZED_ELEMENTS = 1 << 3;
        const IMMUTABLE = 1 << 4;
        const SORTED = 1 << 5;
        const HASH_ORDERED = 1 << 6;
        const IDENTITY_KEYS = 1 << 7;
        /// In a finished summary: static state refers to the object.
        const GLOBAL = 1 << 8;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Field(ClassId, Name),
    /// An element of an array or container, a captured value or a static field.
    Element(u32),
    Length,
    /// The elements at unknown indexes, the values of unknown keys, or all that a library object holds.
    Items,
    /// The unknown keys of a set or map.
    Keys,
    /// What code that was not evaluated may have written to any field.
    Escaped,
    /// The text of a string builder, or of a string that a constructor made.
    Text,
    Source,
    Function,
    Hazard,
    /// The map that an entry belongs to. A real entry does not retain it.
    Owner,
    /// The value of a thread local, which the builder's thread retains rather than the object.
    ThreadLocal,
    /// A slot that a library model names.
    Named(Name),
}

/// The entries of a set or map, by the leaf or hash code that they are indexed by.
pub(crate) type KeyIndex = FxHashMap<ValueId, SmallVec<u32, 2>>;

impl From<FieldId> for Slot {
    fn from(field: FieldId) -> Self {
        Self::Field(field.class, field.name)
    }
}

impl AbstractObject {
    pub(crate) const ENTRY_WIDTH: u32 = 3;

    pub(crate) fn new(class: Option<ClassId>, kind: ObjectKind, point: ProgramPoint) -> Self {
        let (container, flags, origin, nested_class, named_slots, elements) = Default::default();
        Self {
            value: ValueId::BOTTOM,
            class,
            kind,
            container,
            flags,
            point,
            origin,
            nested_class,
            named_slots,
            elements,
        }
    }

    /// `None` if the slot has been neither written nor loaded.
    #[inline]
    pub fn get(&self, slot: Slot) -> Option<ValueId> {
        match slot {
            Slot::Element(index) => self.elements.get(index as usize).copied().filter(|&value| value != ValueId::UNSET),
            _ => self.named_slots.iter().find(|(name, _)| *name == slot).map(|(_, value)| *value),
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, slot: Slot, value: ValueId) {
        if let Slot::Element(index) = slot {
            if index as usize >= self.elements.len() {
                self.elements.resize(index as usize + 1, ValueId::UNSET);
            }
            self.elements[index as usize] = value;
        } else if let Some(entry) = self.named_slots.iter_mut().find(|(name, _)| *name == slot) {
            entry.1 = value;
        } else {
            self.named_slots.push((slot, value));
        }
    }

    pub fn is_array(&self) -> bool {
        matches!(self.kind, ObjectKind::Array { .. })
    }

    pub(crate) fn is_keyed(&self) -> bool {
        matches!(self.container, Some(ContainerKind::Set | ContainerKind::Map))
    }

    /// The value of a slot that has been written, and its key if the slot is that of a map entry.
    pub fn list_written_values(&self, slot: Slot) -> impl Iterator<Item = ValueId> {
        self.list_written_slots(slot).filter_map(|slot| self.get(slot))
    }

    pub(crate) fn list_written_slots(&self, slot: Slot) -> impl Iterator<Item = Slot> + use<> {
        let key_slot = match slot {
            Slot::Element(index) if self.is_keyed() => Some(Slot::Element(index - 1)),
            _ => None,
        };
        key_slot.into_iter().chain([slot])
    }

    /// The slots through which the object refers to other values. Removed keys are left out.
    pub fn list_slots(&self) -> impl DoubleEndedIterator<Item = (Slot, ValueId)> {
        let is_live = move |index: u32| {
            let entry_value = self.get(Slot::Element(index - index % Self::ENTRY_WIDTH + 1));
            !self.is_keyed() || (index % Self::ENTRY_WIDTH < 2 && entry_value.is_some_and(|it| it != ValueId::ABSENT))
        };
        let indexes = (0..self.elements.len() as u32).filter(move |&index| is_live(index)).map(Slot::Element);
        let named =
            self.named_slots.iter().copied().filter(|(slot, _)| !matches!(slot, Slot::Owner | Slot::ThreadLocal));
        named.chain(indexes.filter_map(|slot| Some((slot, self.get(slot)?))))
    }
}

impl Slot {
    /// Whether a library method that computes a value from an object can see this slot.
    pub fn is_content(self) -> bool {
        !matches!(self, Self::Field(..) | Self::Escaped | Self::Function | Self::Hazard)
    }
}
