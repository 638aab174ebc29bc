//! Abstract values, hash-consed in a table so that equal values have equal ids.

use super::PathFlags;
use clinit_ir::{ClassId, Constant, FieldId, Name, Primitive};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

/// An index into a [`ValueTable`], or a 31-bit integer if the highest bit is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub u32);

const SMALL_INT_TAG: u32 = 1 << 31;

impl ValueId {
    /// The empty set: the value of an unassigned register, or the taint of an untainted value.
    pub const BOTTOM: Self = Self(0);
    pub const TOP: Self = Self(1);
    pub const NON_NULL: Self = Self(2);
    pub const NULL: Self = Self(3);
    /// The value of a key that a map does not contain.
    pub const ABSENT: Self = Self(4);
    /// Marks an element whose initial value has not been computed. It is never the operand of an operation.
    pub(crate) const UNSET: Self = Self(5);
    pub const ZERO: Self = Self(SMALL_INT_TAG);
    pub const ONE: Self = Self(SMALL_INT_TAG | 1);

    const PREDEFINED: [ValueNode; 6] =
        [ValueNode::Bottom, ValueNode::Top, ValueNode::NonNull, ValueNode::Null, ValueNode::Absent, ValueNode::Bottom];

    pub fn from_bool(value: bool) -> Self {
        if value { Self::ONE } else { Self::ZERO }
    }

    #[inline]
    pub fn as_small_int(self) -> Option<i32> {
        (self.0 & SMALL_INT_TAG != 0).then_some((self.0 << 1) as i32 >> 1)
    }

    /// The index of the value's node, or `None` if the id means the same in every table.
    #[inline]
    pub fn table_index(self) -> Option<usize> {
        (Self::PREDEFINED.len() as u32..SMALL_INT_TAG).contains(&self.0).then_some(self.0 as usize)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueNode {
    Bottom,
    Top,
    NonNull,
    Null,
    Absent,
    /// Any integral type, or a boolean as 0 or 1.
    Int(i64),
    /// The bits of an `f64`.
    Float(u64),
    /// An index into the table's strings.
    String(u32),
    /// A string of which only both ends are known. Each is a [`Self::String`].
    PartialString {
        prefix: ValueId,
        suffix: ValueId,
    },
    Class(Name, Option<ClassId>),
    /// A wrapper object, and the leaf in it.
    Boxed(Primitive, ValueId),
    Object(ObjectId),
    Member(Member),

    // These leaves are unknown values that taint whatever is computed from them.
    /// An index into the summary's hazards.
    Hazard(u32),
    /// A static field of a class whose summary was not available. The heap scan looks it up.
    UnknownStatic(FieldId),
    /// An argument of the summarized method.
    Parameter(u32),
    /// The result of the summary's fallback call at this index.
    CallResult(u32),
    /// A value of the summary's import at this index.
    Imported {
        import: u32,
        value: ValueId,
    },
    /// Text from the `META-INF/services` file of this service.
    ServiceFile(ClassId),

    Join(ValueId, ValueId),
    /// Leaves that only a path with these flags produces.
    Abnormal(ValueId, PathFlags),
    Tainted {
        value: ValueId,
        taint: ValueId,
    },
    /// A taint that only decided a condition: a control dependence.
    Predicate(ValueId),
    /// A value straight from a static field that may not have been assigned yet.
    StaticRead {
        field: FieldId,
        value: ValueId,
    },
}

/// A reflective field, method or constructor, or a handle on one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub class: ClassId,
    pub name: Option<Name>,
    /// The index among the class's methods of that name, if known.
    pub overload: Option<u16>,
    pub kind: MemberKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemberKind {
    Method,
    Field,
    Getter,
    Setter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub value: ValueId,
    /// Empty if the normal path can produce the leaf.
    pub abnormal: PathFlags,
}

pub type Leaves = SmallVec<Leaf, 4>;

/// A node, and the facts about it that would otherwise take a traversal.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub node: ValueNode,
    pub taint: ValueId,
    /// The number of leaves, counting repeated ones, saturated.
    pub leaf_count: u32,
    /// Every leaf is a number or `TOP`.
    pub is_numeric: bool,
    pub has_object: bool,
    pub has_abnormal_leaf: bool,
}

#[derive(Debug)]
pub struct ValueTable {
    entries: Vec<Entry>,
    strings: Vec<Arc<str>>,
    ids_by_node: FxHashMap<ValueNode, ValueId>,
    /// The joins, which are most of the nodes, by their operands.
    ids_by_join: FxHashMap<(ValueId, ValueId), ValueId>,
    pub(super) join_cache: JoinCache,
    /// The result of `convert_to_predicate` for each taint.
    pub(super) predicates: FxHashMap<ValueId, ValueId>,
    ids_by_string: FxHashMap<Arc<str>, ValueId>,
    /// The nodes that traversals have visited, which count against the budget.
    pub(super) visited_count: AtomicUsize,
}

/// A direct-mapped cache of the latest joins. Paths that merge repeatedly join the same values.
#[derive(Debug, Default)]
pub(super) struct JoinCache(Vec<[ValueId; 3]>);

impl JoinCache {
    const INDEX_BITS: u32 = 10;

    fn compute_index(first: ValueId, second: ValueId) -> usize {
        (FxBuildHasher.hash_one((first, second)) & ((1 << Self::INDEX_BITS) - 1)) as usize
    }

    pub fn get(&self, first: ValueId, second: ValueId) -> Option<ValueId> {
        self.0.get(Self::compute_index(first, second)).filter(|entry| entry[..2] == [first, second]).map(|it| it[2])
    }

    pub fn insert(&mut self, first: ValueId, second: ValueId, joined: ValueId) {
        self.0.resize(1 << Self::INDEX_BITS, [ValueId::BOTTOM; 3]);
        self.0[Self::compute_index(first, second)] = [first, second, joined];
    }
}

impl Entry {
    fn from_leaf(node: ValueNode) -> Self {
        Self {
            node,
            taint: ValueId::BOTTOM,
            leaf_count: (node != ValueNode::Bottom).into(),
            is_numeric: matches!(node, ValueNode::Top | ValueNode::Int(_) | ValueNode::Float(_)),
            has_object: matches!(node, ValueNode::Object(_)),
            has_abnormal_leaf: false,
        }
    }
}

impl ValueNode {
    /// Whether the leaf can be any value, `null` included.
    pub fn is_opaque(self) -> bool {
        self == Self::Top || self.is_taint_source()
    }

    pub fn is_unknown(self) -> bool {
        self == Self::NonNull || self.is_opaque()
    }

    fn is_taint_source(self) -> bool {
        use ValueNode::*;
        matches!(self, Hazard(_) | UnknownStatic(_) | Parameter(_) | CallResult(_) | Imported { .. } | ServiceFile(_))
    }
}

impl Default for ValueTable {
    fn default() -> Self {
        let (strings, ids_by_node, ids_by_join, join_cache, predicates, ids_by_string, visited_count) =
            Default::default();
        Self {
            entries: ValueId::PREDEFINED.map(Entry::from_leaf).into(),
            strings,
            ids_by_node,
            ids_by_join,
            join_cache,
            predicates,
            ids_by_string,
            visited_count,
        }
    }
}

impl ValueTable {
    pub(crate) fn take_visited_count(&mut self) -> usize {
        std::mem::take(self.visited_count.get_mut())
    }

    pub(crate) fn list_ids(&self) -> impl Iterator<Item = ValueId> + use<> {
        (ValueId::PREDEFINED.len() as u32..self.entries.len() as u32).map(ValueId)
    }

    pub fn node_count(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn node(&self, value: ValueId) -> ValueNode {
        value.as_small_int().map_or_else(|| self.entries[value.0 as usize].node, |int| ValueNode::Int(int.into()))
    }

    #[inline]
    pub(super) fn entry(&self, value: ValueId) -> Entry {
        match value.as_small_int() {
            Some(int) => Entry::from_leaf(ValueNode::Int(int.into())),
            None => self.entries[value.0 as usize],
        }
    }

    /// The hazards that the value is computed from, not counting those in the objects that it refers to.
    #[inline]
    pub fn taint(&self, value: ValueId) -> ValueId {
        self.entry(value).taint
    }

    #[inline]
    pub fn has_object(&self, value: ValueId) -> bool {
        self.entry(value).has_object
    }

    #[inline]
    pub fn is_numeric(&self, value: ValueId) -> bool {
        self.entry(value).is_numeric
    }

    pub fn has_abnormal_leaf(&self, value: ValueId) -> bool {
        self.entry(value).has_abnormal_leaf
    }

    /// Whether no hazard can be reached from the value.
    #[inline]
    pub fn is_untainted_scalar(&self, value: ValueId) -> bool {
        let entry = self.entry(value);
        !entry.has_object && entry.taint == ValueId::BOTTOM
    }

    pub(super) fn add_join(&mut self, first: ValueId, second: ValueId) -> ValueId {
        if let Some(&known) = self.ids_by_join.get(&(first, second)) {
            return known;
        }
        let value = self.push(ValueNode::Join(first, second));
        self.ids_by_join.insert((first, second), value);
        value
    }

    pub(crate) fn add(&mut self, node: ValueNode) -> ValueId {
        if let ValueNode::Join(first, second) = node {
            return self.add_join(first, second);
        }
        if let Some(&known) = self.ids_by_node.get(&node) {
            return known;
        }
        let value = self.push(node);
        self.ids_by_node.insert(node, value);
        value
    }

    /// Adds a node that is known to be new.
    pub(crate) fn push(&mut self, node: ValueNode) -> ValueId {
        let entry = match node {
            ValueNode::Join(first, second) => {
                let (first, second) = (self.entry(first), self.entry(second));
                Entry {
                    node,
                    taint: ValueId::BOTTOM,
                    leaf_count: first.leaf_count.saturating_add(second.leaf_count),
                    is_numeric: first.is_numeric && second.is_numeric,
                    has_object: first.has_object || second.has_object,
                    has_abnormal_leaf: first.has_abnormal_leaf || second.has_abnormal_leaf,
                }
            }
            ValueNode::Abnormal(value, _) => Entry { node, has_abnormal_leaf: true, ..self.entry(value) },
            ValueNode::Tainted { value, .. } | ValueNode::StaticRead { value, .. } => {
                Entry { node, ..self.entry(value) }
            }
            _ => Entry::from_leaf(node),
        };
        let id = ValueId(self.entries.len() as u32);
        self.entries.push(entry);
        self.entries[id.0 as usize].taint = self.compute_taint(id, node);
        id
    }

    /// A node that consists only of taints is its own taint.
    fn compute_taint(&mut self, id: ValueId, node: ValueNode) -> ValueId {
        match node {
            ValueNode::Join(first, second) if [self.taint(first), self.taint(second)] == [first, second] => id,
            ValueNode::Join(first, second) => self.join(self.taint(first), self.taint(second)),
            ValueNode::Abnormal(value, _) if self.taint(value) == value => id,
            ValueNode::Abnormal(value, flags) => self.mark_abnormal(self.taint(value), flags),
            ValueNode::Tainted { value, taint } => self.join(self.taint(value), taint),
            ValueNode::StaticRead { value, .. } => self.taint(value),
            ValueNode::Predicate(_) => id,
            leaf if leaf.is_taint_source() => id,
            _ => ValueId::BOTTOM,
        }
    }

    /// Drops what only the construction of values needs.
    pub(crate) fn freeze(&mut self) {
        (self.ids_by_node, self.ids_by_join, self.join_cache, self.predicates, self.ids_by_string) = Default::default();
        self.entries.shrink_to_fit();
        self.strings.shrink_to_fit();
    }

    #[inline]
    pub(crate) fn add_int(&mut self, value: i64) -> ValueId {
        match value {
            -0x4000_0000..0x4000_0000 => ValueId(value as u32 | SMALL_INT_TAG),
            _ => self.add(ValueNode::Int(value)),
        }
    }

    pub(crate) fn add_string(&mut self, text: &str) -> ValueId {
        self.ids_by_string.get(text).copied().unwrap_or_else(|| self.add_shared_string(&text.into()))
    }

    pub(crate) fn add_shared_string(&mut self, text: &Arc<str>) -> ValueId {
        if let Some(&known) = self.ids_by_string.get(text) {
            return known;
        }
        let value = self.push_string(text.clone());
        self.ids_by_string.insert(text.clone(), value);
        value
    }

    /// Adds a string that is known to be new.
    pub(crate) fn push_string(&mut self, text: Arc<str>) -> ValueId {
        self.strings.push(text);
        self.push(ValueNode::String(self.strings.len() as u32 - 1))
    }

    #[inline]
    pub(crate) fn add_constant(&mut self, constant: &Constant) -> ValueId {
        match *constant {
            Constant::Null => ValueId::NULL,
            Constant::Int(value) => self.add_int(value),
            Constant::Float(bits) => self.add(ValueNode::Float(bits)),
            Constant::Str(ref text) => self.add_shared_string(text),
            Constant::Class(name, class) => self.add(ValueNode::Class(name, class)),
        }
    }

    /// The constant that a leaf is or wraps.
    pub fn as_constant(&self, leaf: ValueId) -> Option<Constant> {
        Some(match self.node(leaf) {
            ValueNode::Null => Constant::Null,
            ValueNode::Int(value) => Constant::Int(value),
            ValueNode::Float(bits) => Constant::Float(bits),
            ValueNode::String(index) => Constant::Str(self.strings[index as usize].clone()),
            ValueNode::Class(name, class) => Constant::Class(name, class),
            ValueNode::Boxed(_, inner) => return self.as_constant(inner),
            _ => return None,
        })
    }

    pub fn as_int(&self, leaf: ValueId) -> Option<i64> {
        match self.node(self.unbox(leaf)) {
            ValueNode::Int(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_string(&self, leaf: ValueId) -> Option<&Arc<str>> {
        match self.node(leaf) {
            ValueNode::String(index) => Some(&self.strings[index as usize]),
            _ => None,
        }
    }

    #[inline]
    pub fn as_object(&self, leaf: ValueId) -> Option<ObjectId> {
        match self.node(leaf) {
            ValueNode::Object(object) => Some(object),
            _ => None,
        }
    }

    pub fn unbox(&self, leaf: ValueId) -> ValueId {
        match self.node(leaf) {
            ValueNode::Boxed(_, inner) => inner,
            _ => leaf,
        }
    }

    /// The value without its taint and its provenance.
    #[inline]
    pub fn strip_taint_and_provenance(&self, mut value: ValueId) -> ValueId {
        while let ValueNode::Tainted { value: inner, .. } | ValueNode::StaticRead { value: inner, .. } =
            self.node(value)
        {
            value = inner;
        }
        value
    }
}
