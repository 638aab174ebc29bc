//! A mutable heap with constant-time snapshots.
//!
//! The versions form a tree, and each holds the writes that lead to it from its parent. The objects always show the
//! current version; moving to another undoes and redoes the writes on the path between the two.

use super::{AbstractObject, KeyIndex, ObjectId, Slot, ValueId};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Versions are numbered in the order of their creation, so an ancestor has the smaller id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct VersionId(u32);

struct Version {
    parent: VersionId,
    first_write: usize,
    first_object: usize,
}

struct Write {
    object: ObjectId,
    slot: Slot,
    old: ValueId,
    new: ValueId,
}

struct Stamps {
    allocated: VersionId,
    observed: VersionId,
}

/// A slot whose value differs between the current version and another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    pub object: ObjectId,
    pub slot: Slot,
    /// `BOTTOM` if the object does not exist in that version.
    pub current: ValueId,
    pub other: ValueId,
    pub is_written_by_other: bool,
}

pub struct Heap {
    objects: Vec<AbstractObject>,
    stamps: Vec<Stamps>,
    /// The last one is the current version, and the only one that still changes.
    versions: Vec<Version>,
    writes: Vec<Write>,
    /// Entries are never removed from an index, so one serves all versions.
    pub key_indexes: FxHashMap<ObjectId, KeyIndex>,
    /// The smallest id among the objects whose mutable state was accessed since this was reset.
    pub oldest_accessed: u32,
}

impl Default for Heap {
    fn default() -> Self {
        let (objects, stamps, writes, key_indexes) = Default::default();
        let root = Version { parent: Self::ROOT, first_write: 0, first_object: 0 };
        Self { objects, stamps, versions: vec![root], writes, key_indexes, oldest_accessed: u32::MAX }
    }
}

impl Heap {
    const ROOT: VersionId = VersionId(0);

    pub fn object_count(&self) -> u32 {
        self.objects.len() as u32
    }

    #[inline]
    pub fn object(&self, id: ObjectId) -> &AbstractObject {
        &self.objects[id.0 as usize]
    }

    /// A change through this reference applies to all versions.
    #[inline]
    pub fn object_mut(&mut self, id: ObjectId) -> &mut AbstractObject {
        &mut self.objects[id.0 as usize]
    }

    fn current_version(&self) -> VersionId {
        VersionId(self.versions.len() as u32 - 1)
    }

    /// An object that `is_preexisting` is in every version, as one from another summary is.
    pub fn allocate(&mut self, object: AbstractObject, is_preexisting: bool) {
        let allocated = if is_preexisting { Self::ROOT } else { self.current_version() };
        self.stamps.push(Stamps { allocated, observed: Self::ROOT });
        self.objects.push(object);
    }

    /// Replaces the value `old` of a slot.
    #[inline]
    pub fn write(&mut self, object: ObjectId, slot: Slot, old: ValueId, new: ValueId) {
        self.oldest_accessed = self.oldest_accessed.min(object.0);
        if old != new && self.stamps[object.0 as usize].allocated != self.current_version() {
            self.writes.push(Write { object, slot, old, new });
        }
        self.object_mut(object).set(slot, new);
    }

    /// Records that the mutable state of the object has influenced the evaluation.
    #[inline]
    pub fn mark_observed(&mut self, object: ObjectId) {
        self.oldest_accessed = self.oldest_accessed.min(object.0);
        self.stamps[object.0 as usize].observed = self.current_version();
    }

    pub fn is_observed_after(&self, object: ObjectId, version: VersionId) -> bool {
        self.stamps[object.0 as usize].observed > version
    }

    /// The id under which the present contents can be restored.
    pub fn take_snapshot(&mut self) -> VersionId {
        let current = self.current_version();
        let version = &self.versions[current.0 as usize];
        if current != Self::ROOT
            && (version.first_write, version.first_object) == (self.writes.len(), self.objects.len())
        {
            return version.parent;
        }
        self.open_version(current);
        current
    }

    pub fn restore(&mut self, target: VersionId) {
        let (undone, redone, _) = self.find_path(target);
        for write in undone.iter().flat_map(|writes| self.writes[writes.clone()].iter().rev()) {
            self.objects[write.object.0 as usize].set(write.slot, write.old);
        }
        for write in redone.iter().rev().flat_map(|writes| &self.writes[writes.clone()]) {
            self.objects[write.object.0 as usize].set(write.slot, write.new);
        }
        self.open_version(target);
    }

    fn open_version(&mut self, parent: VersionId) {
        self.versions.push(Version { parent, first_write: self.writes.len(), first_object: self.objects.len() });
    }

    /// The slots in which the version `other` differs from the current one, and the number of writes visited.
    pub fn compare(&self, other: VersionId) -> (Vec<Difference>, usize) {
        let (own_writes, other_writes, ancestor) = self.find_path(other);
        let mut differences = IndexMap::<_, Difference, FxBuildHasher>::default();
        let is_shared = |object: ObjectId| self.stamps[object.0 as usize].allocated <= ancestor;
        let list_latest_first =
            |ranges: WriteRanges| ranges.into_iter().flat_map(|range| self.writes[range].iter().rev());
        let visited_count: usize = own_writes.iter().chain(&other_writes).map(ExactSizeIterator::len).sum();
        differences.reserve(visited_count.min(256));
        for &Write { object, slot, old, new } in list_latest_first(own_writes) {
            let difference = Difference { object, slot, current: new, other: old, is_written_by_other: false };
            let other = if is_shared(object) { old } else { ValueId::BOTTOM };
            differences.entry((object, slot)).or_insert(difference).other = other;
        }
        for &Write { object, slot, new, .. } in list_latest_first(other_writes) {
            let difference = differences.entry((object, slot)).or_insert_with(|| {
                let current = self.object(object).get(slot).filter(|_| is_shared(object)).unwrap_or(ValueId::BOTTOM);
                Difference { object, slot, current, other: new, is_written_by_other: false }
            });
            if !std::mem::replace(&mut difference.is_written_by_other, true) {
                difference.other = new;
            }
        }
        let is_relevant = |it: &Difference| it.current != it.other && (it.is_written_by_other || is_shared(it.object));
        (differences.into_values().filter(is_relevant).collect(), visited_count)
    }

    /// The writes from the current version and from `other` back to their nearest common ancestor, and that ancestor.
    fn find_path(&self, mut other: VersionId) -> (WriteRanges, WriteRanges, VersionId) {
        let (mut own, mut own_writes, mut other_writes) =
            (self.current_version(), WriteRanges::new(), WriteRanges::new());
        while own != other {
            let (id, writes) = if own > other { (&mut own, &mut own_writes) } else { (&mut other, &mut other_writes) };
            let version = &self.versions[id.0 as usize];
            let end = self.versions.get(id.0 as usize + 1).map_or(self.writes.len(), |next| next.first_write);
            if version.first_write < end {
                writes.push(version.first_write..end);
            }
            *id = version.parent;
        }
        (own_writes, other_writes, own)
    }
}

type WriteRanges = smallvec::SmallVec<std::ops::Range<usize>, 4>;
