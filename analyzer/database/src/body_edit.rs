//! An edit that changes only method bodies, comments or white space. All other results stay cached, with their spans moved.

use crate::caches::Caches;
use crate::changes::{Changes, SpanShift};
use crate::declarations::ClassData;
use crate::unit::Unit;
use clinit_ir::{ClassId, MethodOrigin, Name, Span, TextChange};
use clinit_source::{MemberExtent, SourceFile, TypeExtent};

pub(crate) struct BodyEdit {
    change: TextChange,
    /// Each with its index in the outline of its class.
    changed_methods: Vec<(ClassId, Name, u32)>,
    /// The local classes of those methods.
    changed_classes: Vec<ClassId>,
}

impl BodyEdit {
    /// `None` for any other edit. The files must have equal interfaces.
    pub fn find(old: &Unit, new: &Unit) -> Option<Self> {
        let (old_file, new_file) = (old.loaded_file()?, new.loaded_file()?);
        let is_valid_without_generated_code =
            |file: &SourceFile| file.syntax_error().is_none() && file.code().len() == file.text.len();
        if old.source()?.class_names != new.source()?.class_names
            || !is_valid_without_generated_code(old_file)
            || !is_valid_without_generated_code(new_file)
        {
            return None;
        }
        let change = TextChange::between(&old_file.text, &new_file.text);
        let mut edit = Self { change, changed_methods: Vec::new(), changed_classes: Vec::new() };
        let mut changed_spans: Vec<Span> = Vec::new();
        for ((before, after), &class) in old_file.outline.types.iter().zip(&new_file.outline.types).zip(&old.classes) {
            if changed_spans.iter().any(|span| span.contains(before.body.start)) {
                edit.changed_classes.push(class);
                continue;
            } else if !has_same_members(before, after, change)
                || !list_names(old_file, before).eq(list_names(new_file, after))
            {
                return None;
            }
            for (member, index) in before.members.iter().zip(0..).filter(|(member, _)| change.overlaps(member.span)) {
                let name = member.get_method_name(&old_file.text)?;
                edit.changed_methods.push((class, name, index));
                changed_spans.push(member.span);
            }
        }
        Some(edit)
    }

    /// `classes` are those of the file.
    pub fn apply(self, classes: &[ClassId], caches: &mut Caches) -> Changes {
        self.changed_classes.iter().for_each(|&class| caches.invalidate(class));
        for &(class, name, index) in &self.changed_methods {
            let overloads = caches.declarations.get_mut(class).and_then(|data| data.methods.get_mut()?.get_mut(&name));
            let mut overloads = overloads.into_iter().flatten();
            if let Some(method) = overloads.find(|method| method.origin == MethodOrigin::Declared(index)) {
                method.lowered.take();
            }
        }
        for &class in classes {
            caches.declarations.get_mut(class).into_iter().for_each(|data| shift_spans(data, self.change));
        }
        Changes {
            classes: self.changed_classes.into_iter().collect(),
            methods: self.changed_methods.into_iter().map(|(class, name, _)| (class, name)).collect(),
            span_shifts: vec![SpanShift { classes: classes.iter().copied().collect(), change: self.change }],
            ..Changes::default()
        }
    }
}

fn list_names<'f>(file: &'f SourceFile, extent: &'f TypeExtent) -> impl Iterator<Item = &'f str> {
    extent.members.iter().map(|member| file.slice(member.name_span))
}

/// An edit can also change text outside its range, by opening or closing a comment.
fn has_same_members(before: &TypeExtent, after: &TypeExtent, change: TextChange) -> bool {
    let has_mapped_spans = |(old, new): (&MemberExtent, &MemberExtent)| {
        (old.kind, change.map_span(old.span), change.map_span(old.name_span)) == (new.kind, new.span, new.name_span)
    };
    !change.overlaps(before.header)
        && (change.map_span(before.header), before.members.len()) == (after.header, after.members.len())
        && before.members.iter().zip(&after.members).all(has_mapped_spans)
}

fn shift_spans(data: &mut ClassData, change: TextChange) {
    let shift_span = |span: &mut Span| *span = change.map_span(*span);
    data.header.get_mut().into_iter().for_each(|header| shift_span(&mut header.span));
    data.fields.get_mut().into_iter().flat_map(|table| &mut table.fields).for_each(|field| shift_span(&mut field.span));
    for method in data.methods.get_mut().into_iter().flat_map(|table| table.values_mut()).flatten() {
        method.signature.get_mut().into_iter().for_each(|signature| shift_span(&mut signature.span));
        let bodies = method.lowered.get_mut().into_iter().flatten().flat_map(|lowered| &mut lowered.code.bodies);
        bodies.flat_map(|body| &mut body.instructions).for_each(|instruction| shift_span(&mut instruction.span));
    }
}
