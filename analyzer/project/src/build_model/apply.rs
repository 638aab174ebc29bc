//! Corrects what the build files suggest about a module with what the build tool has evaluated.

use super::edits::OptionEdits;
use super::images::OptionMerger;
use super::model::ResolvedModule;
use crate::file_reader::FileReader;
use crate::layout::{BUILD_SCRIPTS, SETTINGS_SCRIPTS};
use crate::module_descriptor::ModuleDescriptor;
use crate::spanned_string::Span;
use encoding_rs::Encoding;
use std::sync::Arc;

pub fn apply_module(files: &FileReader, descriptor: &mut ModuleDescriptor, resolved: &Arc<ResolvedModule>) {
    let module = &mut descriptor.module;
    module.resolved = Some(resolved.clone());
    if resolved.class_path.is_none() {
        return;
    }
    descriptor.dependency_directories.extend_from_slice(&resolved.module_dependencies);
    module.encoding =
        resolved.encoding.as_ref().and_then(|label| Encoding::for_label(label.as_bytes())).or(module.encoding);
    module.source_directories.extend_from_slice(&resolved.source_directories);
    let main_directories = &resolved.source_directories;
    module.test_directories.extend_from_slice(&resolved.test_source_directories);
    module.test_directories.retain(|tests| !main_directories.iter().any(|main| main.starts_with(tests)));
    if !resolved.quarkus_deployment_artifacts.is_empty() {
        descriptor.libraries.push(("io.quarkus".to_owned(), "quarkus-core".to_owned()));
    }
    let Some(anchor) = find_anchor(files, resolved) else { return };
    if resolved.effective_pom.is_some() || resolved.native_images.is_some() {
        // The build tool has evaluated whatever the readers could not.
        descriptor.is_incomplete = false;
        files.discard_problems(&anchor.source.path);
    }
    let merger = OptionMerger { anchor, edits: OptionEdits::new(descriptor, &resolved.declared_options) };
    if let Some(pom) = &resolved.effective_pom {
        merger.apply_effective_pom(descriptor, pom);
    }
    if let Some(binaries) = &resolved.native_images {
        merger.apply_gradle_binaries(descriptor, binaries);
    }
    let properties = resolved.quarkus_properties.iter().map(|(key, value)| (key.as_str(), value.as_str()));
    merger.merge_settings(&mut descriptor.overriding_settings, properties);
}

/// The start of the module's nearest build file.
fn find_anchor(files: &FileReader, resolved: &ResolvedModule) -> Option<Span> {
    let gradle_names = [BUILD_SCRIPTS, SETTINGS_SCRIPTS].concat();
    let names = if resolved.effective_pom.is_some() { &["pom.xml"] } else { &gradle_names[..] };
    let mut paths = resolved.directory.ancestors().flat_map(|directory| names.iter().map(|name| directory.join(name)));
    Some(paths.find_map(|path| files.open(&path).ok()?)?.span(0..0))
}
