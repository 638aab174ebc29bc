//! Formats a parsed project as text.

use crate::fixture::Fixture;
use clinit_project::{EntryOrigin, Image, MetadataKind};
use clinit_text::Location;
use std::path::Path;

pub fn format_project(fixture: &Fixture) -> String {
    let project = fixture.read_project();
    let format_path = |path: &Path| path.strip_prefix(&fixture.root).unwrap().to_string_lossy().replace('\\', "/");
    let format_location = |location: &Option<Location>| match location {
        Some(Location { path, start, end, .. }) => {
            format!(" at {}:{}:{}-{}:{}", format_path(path), start.line, start.column, end.line, end.column)
        }
        None => String::new(),
    };
    let get_module_names =
        |modules: &[usize]| modules.iter().map(|&index| &*project.modules[index].name).collect::<Vec<_>>();
    let mut lines = vec![format!("uses native image: {}", project.uses_native_image)];
    for module in &project.modules {
        lines.extend(module.encoding.map(|encoding| format!("{} is in {}", module.name, encoding.name())));
        lines.extend(module.test_directories.iter().map(|directory| format!("tests in {}", format_path(directory))));
    }
    for image in &project.images {
        lines.push(format!(
            "image {} {:?} of {:?}{}",
            image.name,
            image.policy_completeness,
            get_module_names(&image.modules),
            format_location(&image.build_location)
        ));
        lines.push(format!("  options go in {} as {:?}", format_path(&image.options_file), image.options_syntax));
        lines.extend(list_properties(image).into_iter().map(|property| format!("  {property}")));
        for entry in &image.init_entries {
            let origin = if let EntryOrigin::Dependency(jar) = &entry.origin {
                format_path(jar)
            } else {
                format!("{:?}", entry.origin)
            };
            lines.push(format!(
                "  {:?} {:?} from {origin}{}",
                entry.requested_kind,
                entry.name,
                format_location(&entry.location)
            ));
        }
        lines.extend(
            image.features.iter().map(|(name, location)| format!("  feature {name}{}", format_location(location))),
        );
    }
    lines.extend(project.problems.iter().map(|problem| {
        format!("problem {}:{}: {}", format_path(&problem.path), problem.line.unwrap_or(0), problem.message)
    }));
    lines.join("\n") + "\n"
}

fn list_properties(image: &Image) -> Vec<String> {
    let mut properties = Vec::from_iter(image.framework.map(|framework| format!("{framework:?}")));
    properties.extend(image.main_class.iter().map(|class| format!("main {class}")));
    properties.extend(image.future_defaults.iter().map(|value| format!("future {value}")));
    properties.extend((!image.has_strict_image_heap).then(|| "legacy heap".to_owned()));
    properties.extend((!image.installs_exit_handlers).then(|| "no exit handlers".to_owned()));
    let metadata = &image.metadata;
    let kinds = [MetadataKind::Reflection, MetadataKind::Proxy, MetadataKind::Serialization, MetadataKind::Jni];
    properties.extend(
        kinds.iter().filter(|&&kind| metadata.has_project_entries(kind)).map(|kind| format!("has {kind:?} metadata")),
    );
    for name in ["m.A", "m.B"] {
        let registrations = [
            ("type", metadata.find_type_provider(name)),
            ("method run of", metadata.find_member_provider(name, |entry| entry.allows_call("run", || true))),
            ("constructor of", metadata.find_member_provider(name, |entry| entry.allows_call("<init>", || true))),
            ("field size of", metadata.find_member_provider(name, |entry| entry.allows_field_access("size", || true))),
            ("proxy of", metadata.find_proxy_provider(&[name])),
            ("serializable", metadata.find_serialization_provider(name)),
            ("JNI type", metadata.find_jni_provider(name)),
        ];
        properties.extend(
            registrations
                .iter()
                .filter_map(|(description, provider)| Some(format!("{description} {name}: {:?}", (*provider)?))),
        );
    }
    properties
}
