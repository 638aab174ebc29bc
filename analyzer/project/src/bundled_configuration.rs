//! The configuration that a module or jar bundles below `META-INF/native-image/`.

use crate::edit::InsertionPoint;
use crate::file_reader::{FileReader, ReadError, get_file_encoding};
use crate::formats::properties;
use crate::init_entry::EntryOrigin;
use crate::inputs::ClasspathResource;
use crate::layout;
use crate::metadata::{METADATA_FILES, MetadataKind, Registrations};
use crate::module_descriptor::ModuleDescriptor;
use crate::options::{MetadataReference, OptionContext, Options};
use crate::render::{ArgumentEncoding, ArgumentSetting};
use crate::spanned_string::{Source, SpannedString};
use clinit_text::decode_text;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Starts a `native-image.properties` that a fix created in a project with no Native Image configuration. Such a file
/// is no evidence that the project targets Native Image.
pub const PRECAUTIONARY_HEADER: &str = "# Added by clinit-lint in case a native image includes this module.\n";

/// One file's contribution to each image that includes it.
#[derive(Debug, Default)]
pub struct BundledConfiguration {
    /// The jar or directory that contains the file.
    pub container: PathBuf,
    pub name: String,
    pub options: Options,
    pub metadata: Vec<Arc<Registrations>>,
    /// The end of `Args`, in a file that the user can edit.
    pub insertion_point: Option<InsertionPoint>,
    /// `Args`, in a file that the user can edit.
    pub arguments: Option<ArgumentSetting>,
    /// Whether it starts with [`PRECAUTIONARY_HEADER`].
    pub is_precautionary: bool,
}

/// A file's text, if it exists and can be read.
pub type OpenResult = Result<Option<Arc<Source>>, ReadError>;

impl BundledConfiguration {
    pub fn from_file(files: &FileReader, path: &Path, descriptor: &ModuleDescriptor) -> Self {
        let module = &*descriptor.module.directory;
        let name = layout::get_resource_name(path).unwrap_or_default();
        let container = path.ancestors().nth(name.split('/').count()).unwrap_or(module);
        let open = |name: &str, is_resource| {
            files.open(&layout::join_normalized(if is_resource { container } else { module }, name))
        };
        Self::read(files, container, &name, EntryOrigin::ProjectFile, Some(descriptor), &open)
    }

    /// `resources` includes the other resources of the same jar, which options may reference.
    pub fn from_resource(
        files: &FileReader,
        resource: &ClasspathResource,
        resources: &[ClasspathResource],
        origin: EntryOrigin,
    ) -> Self {
        // Nested jars and `BOOT-INF/classes` put a prefix before the name.
        let prefix = &resource.name[..resource.name.rfind(layout::NATIVE_IMAGE_DIRECTORY).unwrap_or(0)];
        let open = |name: &str, _| {
            let found = resources
                .iter()
                .find(|other| other.name.strip_prefix(prefix) == Some(name) && other.path == resource.path);
            Ok(found.map(|found| {
                let text = decode_text(&found.bytes, get_file_encoding(Path::new(name)));
                Source::new(found.path.clone(), Some(found.name.clone()), text)
            }))
        };
        Self::read(files, &resource.path, &resource.name[prefix.len()..], origin, None, &open)
    }

    fn read(
        files: &FileReader,
        container: &Path,
        name: &str,
        origin: EntryOrigin,
        descriptor: Option<&ModuleDescriptor>,
        open: &dyn Fn(&str, bool) -> OpenResult,
    ) -> Self {
        let mut bundled = Self { container: container.to_owned(), name: name.to_owned(), ..Self::default() };
        let (resource_directory, file_name) = name.rsplit_once('/').unwrap_or_default();
        if let Some(&(_, kind)) = METADATA_FILES.iter().find(|file| file.0 == file_name) {
            bundled.metadata.extend(parse_registrations(files, open(name, true), kind));
        } else if file_name == "native-image.properties" {
            let directory = descriptor.map(|descriptor| &*descriptor.module.directory);
            let context = OptionContext { files, origin, directory, allows_only_options: true };
            bundled.options.is_incomplete |=
                bundled.read_properties(open(name, true), resource_directory, descriptor, &context).is_err();
            bundled.metadata = read_referenced_metadata(files, &std::mem::take(&mut bundled.options.metadata), open);
        }
        bundled
    }

    fn read_properties(
        &mut self,
        open_result: OpenResult,
        resource_directory: &str,
        descriptor: Option<&ModuleDescriptor>,
        context: &OptionContext,
    ) -> Result<(), ReadError> {
        let Some(source) = open_result? else { return Ok(()) };
        let settings = properties::parse(&source).map_err(|problem| context.files.report_problem(problem))?;
        let Some(args) = settings.iter().rfind(|setting| setting.key == "Args") else { return Ok(()) };
        let lookup = |name: &SpannedString| (&**name == ".").then(|| SpannedString::synthetic(resource_directory));
        let filtered = descriptor.map(|descriptor| descriptor.resources.apply_filter(&source.path, &args.value));
        let words = filtered.as_ref().unwrap_or(&args.value).split_nonempty(char::is_whitespace);
        self.options = Options::parse(&words.iter().map(|word| word.expand(&lookup)).collect::<Vec<_>>(), context);
        self.is_precautionary = source.text.starts_with(PRECAUTIONARY_HEADER.trim_end());
        let last_line = args.span.text().rsplit_once('\n').map(|(_, line)| line);
        let indentation = last_line.map_or("       ", |line| &line[..line.len() - line.trim_start().len()]);
        let space = if args.span.text().ends_with(char::is_whitespace) { "" } else { " " };
        let separator = if words.is_empty() { space } else { &format!("{space}\\\n{indentation}") };
        self.insertion_point = source
            .entry
            .is_none()
            .then(|| InsertionPoint::after(&args.span, separator, ArgumentEncoding::Properties, ""));
        self.arguments = source.entry.is_none().then(|| args.to_argument_setting(&args.key)).flatten();
        Ok(())
    }
}

/// Reads the metadata files of `references`. A missing file may be generated, so it counts as unreadable.
pub fn read_referenced_metadata(
    files: &FileReader,
    references: &[MetadataReference],
    open: &dyn Fn(&str, bool) -> OpenResult,
) -> Vec<Arc<Registrations>> {
    let read = |reference: &MetadataReference| {
        let read_one = |name: &str, kind| parse_registrations(files, open(name, reference.is_resource), kind);
        let found: Vec<_> = match (reference.name.as_resolved(), reference.kind) {
            (None, _) => Vec::new(),
            (Some(name), None) if reference.is_directory => {
                METADATA_FILES.iter().filter_map(|(file, kind)| read_one(&format!("{name}/{file}"), *kind)).collect()
            }
            (Some(name), kind) => read_one(name, kind).into_iter().collect(),
        };
        if found.is_empty() { vec![Arc::new(Registrations::unreadable(reference.kind))] } else { found }
    };
    references.iter().flat_map(read).collect()
}

fn parse_registrations(
    files: &FileReader,
    open_result: OpenResult,
    kind: Option<MetadataKind>,
) -> Option<Arc<Registrations>> {
    let parse =
        |source: Arc<Source>| Registrations::parse(&source, kind).map_err(|problem| files.report_problem(problem));
    Some(Arc::new(open_result.transpose()?.and_then(parse).unwrap_or_else(|_| Registrations::unreadable(kind))))
}
