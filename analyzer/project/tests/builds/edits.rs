//! Edited and rendered options parse back to the expected entries.

use crate::fixture::Fixture;
use clinit_project::{
    EntryOrigin, Image, OptionSyntax, RequestedInitKind, create_removal_edits, get_file_encoding, render_options,
};
use clinit_text::{FileEdit, apply_edits, decode_text, group_edits};
use std::collections::BTreeSet;

fn collect_entries(image: &Image) -> BTreeSet<(String, bool)> {
    image
        .init_entries
        .iter()
        .map(|entry| (entry.name.clone(), entry.requested_kind == RequestedInitKind::BuildTime))
        .collect()
}

/// Applies `edits` to a copy of `fixture`, and returns the entries of the image at `index`.
fn read_edited_entries(fixture: &Fixture, index: usize, edits: &[FileEdit]) -> BTreeSet<(String, bool)> {
    let mut edited = fixture.clone();
    for (path, edits) in group_edits(edits) {
        let encoding = get_file_encoding(path);
        let text = decode_text(&fixture.read(path).unwrap_or_default(), encoding);
        edited.files.insert(path.to_owned(), encoding.encode(&apply_edits(&text, 0..text.len(), edits)).0.into_owned());
    }
    let project = edited.read_project();
    assert_eq!(project.problems, [], "{edits:?}");
    collect_entries(&project.images[index])
}

#[test]
fn an_edit_changes_its_entries_and_no_other() {
    let mut unremovable = BTreeSet::new();
    for fixture in Fixture::load_all() {
        let project = fixture.read_project();
        for (index, image) in project.images.iter().enumerate().filter(|_| project.problems.is_empty()) {
            let names = ["new.Café$Inner", "new.Second"];
            let options = names.map(|name| RequestedInitKind::RunTime.format_option(name));
            let insertion = image.create_insertion(&options, &|path| fixture.read(path)).unwrap();
            let mut expected = collect_entries(image);
            expected.extend(names.map(|name| (name.to_owned(), false)));
            assert_eq!(
                read_edited_entries(&fixture, index, std::slice::from_ref(&insertion)),
                expected,
                "{insertion:?}"
            );

            for entry in image.init_entries.iter().filter(|entry| entry.origin == EntryOrigin::ProjectFile) {
                let edits = create_removal_edits(image.init_entries.iter().filter(|other| other.name == entry.name));
                let mut expected = collect_entries(image);
                expected.retain(|(name, _)| *name != entry.name);
                if image.init_entries.iter().any(|it| it.name == entry.name && create_removal_edits([it]).is_empty()) {
                    unremovable.insert(entry.name.clone());
                    continue;
                }
                let mut actual = read_edited_entries(&fixture, index, &edits);
                // A POM whose last `<buildArg>` is removed inherits those of its parent.
                actual.retain(|inherited| inherited.0 != "shop.common" || expected.contains(inherited));
                assert_eq!(actual, expected, "{edits:?}");
            }
        }
    }
    // These names are computed, or written apart from their commas.
    assert_eq!(
        Vec::from_iter(unremovable),
        ["a.E", "shop.Clock", "shop.Dice$Holder", "shop.tables", "tool.A$B", "tool.C"]
    );
}

#[test]
fn rendered_options_round_trip() {
    let arguments = ["--initialize-at-run-time=a.B$C,a.Café$$1", "--initialize-at-run-time=d"].map(str::to_owned);
    let maven = "<project><build><plugins><plugin><artifactId>native-maven-plugin</artifactId>\
                 <configuration>%</configuration></plugin></plugins></build></project>";
    let gradle = "plugins { id(\"org.graalvm.buildtools.native\") }\n%";
    for (syntax, name, template) in [
        (OptionSyntax::Properties, "META-INF/native-image/native-image.properties", "%"),
        (OptionSyntax::Maven, "pom.xml", maven),
        (OptionSyntax::GradleGroovy, "build.gradle", gradle),
        (OptionSyntax::GradleKotlin, "build.gradle.kts", gradle),
        (OptionSyntax::Quarkus, "src/main/resources/application.properties", "quarkus.native.enabled=true\n%"),
    ] {
        let mut fixture = Fixture::load_all().remove(0);
        fixture.files =
            [(fixture.root.join(name), template.replace('%', &render_options(&arguments, syntax)).into_bytes())].into();
        let project = fixture.read_project();
        let deferred =
            project.images[0].init_entries.iter().filter(|entry| entry.requested_kind == RequestedInitKind::RunTime);
        assert_eq!(deferred.map(|entry| &entry.name).collect::<Vec<_>>(), ["a.B$C", "a.Café$$1", "d"], "{syntax:?}");
    }
}
