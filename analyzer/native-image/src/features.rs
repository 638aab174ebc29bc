//! Reads the initialization requests and field value transformers of the Features that an image enables.

use clinit_analysis::{CallSite, SummaryProvider, Worklist, find_call_sites, find_call_sites_in};
use clinit_database::{ClassOrigin, Program, Workspace};
use clinit_interpreter::AbstractArgument;
use clinit_ir::{Callee, ClassId, CodeLocation, FieldId, MethodId, Name, Op, name, package_of};
use clinit_project::{EntryOrigin, Framework, GraalVmVersion, Image, InitEntry, RequestedInitKind};

const CATEGORIES: [&str; 1] = ["initialization-request"];
const REGISTRIES: [&str; 4] = ["RuntimeReflection", "RuntimeSerialization", "RuntimeJNIAccess", "RuntimeProxyCreation"];
const REGISTRY_ACCESSORS: [&str; 2] = ["getReflectiveAccess", "getJNIAccess"];

/// The effects of Features other than policy entries.
#[derive(Clone, Debug, Default)]
pub struct Features {
    /// The Features and their helper classes.
    pub classes: Vec<ClassId>,
    /// The fields that are given a value transformer.
    pub transformed_fields: Vec<FieldId>,
}

pub struct FeatureRequests {
    pub entries: Vec<InitEntry>,
    /// Every Feature of the application is in the program, and every argument is constant.
    pub is_complete: bool,
    pub features: Features,
}

/// All calls in the application that request an initialization time.
pub fn find_application_requests(summaries: SummaryProvider) -> Vec<CallSite> {
    if summaries.workspace().project().images.is_empty() { Vec::new() } else { find_call_sites(summaries, &CATEGORIES) }
}

/// `added_features` are those that the framework enables.
pub fn read_features(
    summaries: SummaryProvider,
    image: &Image,
    added_features: &[&str],
    application_requests: &[CallSite],
) -> FeatureRequests {
    let (workspace, program) = (summaries.workspace(), summaries.program());
    let classes =
        add_helper_classes(program, list_enabled_features(workspace, image, added_features, application_requests));
    let methods = classes.iter().flat_map(|&class| program.declarations().methods(class));
    let has_request = |&method: &MethodId| {
        program.bodies().list_callees(method).any(|callee| callee.name().starts_with("initializeAt"))
    };
    let mut sites: Vec<CallSite> =
        methods.filter(has_request).flat_map(|method| find_call_sites_in(summaries, method, &CATEGORIES)).collect();
    // A Quarkus extension makes its requests in its deployment module, which no application depends on.
    let is_build_item = |site: &&CallSite| {
        !site.call.callee.name().starts_with("initializeAt") && is_extension_of(workspace, site.method.class, image)
    };
    sites.extend(application_requests.iter().filter(is_build_item).cloned());
    let transformed_fields = find_transformed_fields(program, &classes);
    let is_complete = has_all_application_features(workspace, image);
    let mut requests =
        FeatureRequests { entries: Vec::new(), is_complete, features: Features { classes, transformed_fields } };
    sites.iter().for_each(|site| requests.add_call_site(program, site, &sites));
    requests.entries.extend(list_configuration_builder_entries(workspace, image));
    requests
}

/// The classes that a local deployment module passes to the builder of a `NativeImageConfigBuildItem`. The calls are
/// matched by name, since the type of a chained call on a missing class is unknown.
fn list_configuration_builder_entries(workspace: &Workspace, image: &Image) -> Vec<InitEntry> {
    let (program, project, mut entries) = (workspace.program(), workspace.project(), Vec::new());
    let is_in_deployment_module = |class| {
        let module = project.find_module(program.classes().path(class));
        module.is_some_and(|module| project.modules[module].name.ends_with("deployment"))
    };
    if image.framework != Some(Framework::Quarkus) || !project.modules.iter().any(|it| it.name.ends_with("deployment"))
    {
        return entries;
    }
    let classes = program.classes().application_classes();
    for class in classes.filter(|&class| is_in_deployment_module(class) && is_extension_of(workspace, class, image)) {
        for method in program.members().find_methods_mentioning(class, name!("addRuntime")) {
            let mut last_name = None;
            for (op, span) in program.bodies().list_references(method) {
                match op {
                    Op::Constant(constant) => last_name = constant.as_name().map(str::to_owned),
                    Op::Call(_, callee) if callee.name().starts_with("addRuntime") => {
                        let location = Some(program.loader().locate(CodeLocation { class, span }));
                        let to_entry =
                            |name| InitEntry::new(name, RequestedInitKind::RunTime, EntryOrigin::ProjectFile, location);
                        entries.extend(last_name.take().map(to_entry));
                    }
                    _ => {}
                }
            }
        }
    }
    entries
}

impl FeatureRequests {
    fn add_call_site(&mut self, program: &Program, site: &CallSite, all_sites: &[CallSite]) {
        let time = if site.call.callee.name() == "initializeAtBuildTime" {
            RequestedInitKind::BuildTime
        } else {
            RequestedInitKind::RunTime
        };
        let (class, location) = (site.method.class, program.loader().locate(site.point.location));
        let is_application = program.classes().origin(class).is_application();
        let origin = if is_application {
            EntryOrigin::ProjectFile
        } else {
            EntryOrigin::Dependency(program.classes().path(class).to_owned())
        };
        let entry = |name: &str| InitEntry::new(name, time, origin.clone(), Some(location.clone()));
        self.entries.extend(list_argument_names(site).flatten().map(entry));
        let is_constant = all_sites.iter().any(|other| {
            other.point.location == site.point.location && list_argument_names(other).all(|name| name.is_some())
        });
        if !is_constant && is_application {
            let message = "the classes that this call names are not constant, so the policy is unknown";
            program.problems().report_at(&location.path, Some(location.start.line), message.into());
            self.is_complete = false;
        }
    }
}

fn list_enabled_features(
    workspace: &Workspace,
    image: &Image,
    added_features: &[&str],
    application_requests: &[CallSite],
) -> Vec<ClassId> {
    let program = workspace.program();
    let is_in_image = |&class: &ClassId| match program.classes().origin(class) {
        ClassOrigin::Main => workspace
            .project()
            .find_module(program.classes().path(class))
            .is_some_and(|module| image.modules.contains(&module)),
        origin => origin == ClassOrigin::Dependency,
    };
    let is_automatic = |&class: &ClassId| {
        program
            .declarations()
            .read_class_annotations(class)
            .iter()
            .any(|annotation| annotation.simple_name == "AutomaticFeature")
    };
    let names = image.features.iter().map(|(name, _)| name.as_str()).chain(added_features.iter().copied());
    let named = names.flat_map(|name| program.classes().find_all(name)).copied();
    // GraalVM 25.1 removed the annotation.
    let application_requests =
        if workspace.inputs().overrides.graalvm < GraalVmVersion::V25_1 { application_requests } else { &[] };
    let automatic = application_requests.iter().map(|site| site.method.class).filter(is_automatic);
    let list_required = |feature| {
        let methods = program.members().find_methods(feature, name!("getRequiredFeatures"));
        let names = methods.flat_map(|method| program.bodies().list_name_constants(method));
        names.flat_map(|name| program.classes().find_all(name)).copied().filter(is_in_image)
    };
    Worklist::<ClassId>::traverse(named.chain(automatic).filter(is_in_image), list_required).visited().collect()
}

/// Whether `method` of a Feature registers something for reflection, serialization, JNI or proxies.
pub fn registers_metadata(program: &Program, method: MethodId) -> bool {
    program.bodies().list_callees(method).any(|callee| {
        let owner = match callee {
            Callee::Method(method) => Some(program.classes().name(method.class)),
            Callee::Missing { owner, .. } => owner,
        };
        REGISTRY_ACCESSORS.contains(&callee.name().as_str())
            || owner.is_some_and(|owner| REGISTRIES.iter().any(|registry| owner.ends_with(registry)))
    })
}

pub fn is_feature(program: &Program, class: ClassId) -> bool {
    let ancestors = program.hierarchy().ancestors(class).iter();
    let mut interfaces = ancestors.flat_map(|&ancestor| &program.declarations().header(ancestor).interfaces);
    interfaces.any(|ty| program.typing().format_type_name(ty) == Some(name!("org.graalvm.nativeimage.hosted.Feature")))
}

/// False if a Feature in an application package is not in the program, such as a generated or Kotlin one.
fn has_all_application_features(workspace: &Workspace, image: &Image) -> bool {
    let program = workspace.program();
    let is_missing = |name: &str| {
        let package = package_of(name);
        program.classes().find_all(name).is_empty()
            && program.classes().application_classes().any(|class| program.classes().package(class) == package)
    };
    let Some((name, location)) = image.features.iter().find(|(name, _)| is_missing(name)) else { return true };
    let path = location.as_ref().map_or(&image.options_file, |location| &location.path);
    let message = format!("the Feature `{name}` is not among the Java classes, so the policy is unknown");
    program.problems().report_at(path, location.as_ref().map(|location| location.start.line), message);
    false
}

/// Whether `class` is in a sibling of one of the image's modules, as `deployment` is a sibling of `runtime`.
fn is_extension_of(workspace: &Workspace, class: ClassId, image: &Image) -> bool {
    let (program, project) = (workspace.program(), workspace.project());
    let parent = |module: usize| project.modules[module].directory.parent();
    let is_sibling = |module| image.modules.iter().any(|&member| parent(member) == parent(module));
    image.framework == Some(Framework::Quarkus)
        && program.classes().origin(class) == ClassOrigin::Main
        && project.find_module(program.classes().path(class)).is_some_and(is_sibling)
}

fn list_argument_names(site: &CallSite) -> impl Iterator<Item = Option<&str>> {
    let elements = site.call.arguments.iter().flatten().flat_map(|argument| match argument {
        AbstractArgument::Container(_, elements) => &elements[..],
        single => std::slice::from_ref(single),
    });
    elements.map(AbstractArgument::as_name)
}

/// `features`, their supertypes, and the classes of the same origin whose methods they call.
fn add_helper_classes(program: &Program, features: Vec<ClassId>) -> Vec<ClassId> {
    let mut classes = Vec::new();
    for feature in features {
        let called = program.declarations().methods(feature).flat_map(|method| program.bodies().list_callees(method));
        let called = called.filter_map(|callee| match callee {
            Callee::Method(method) => Some(method.class),
            Callee::Missing { .. } => None,
        });
        for class in program.hierarchy().ancestors(feature).iter().copied().chain(called) {
            if program.classes().origin(class) == program.classes().origin(feature) && !classes.contains(&class) {
                classes.push(class);
            }
        }
    }
    classes
}

/// The field is usually looked up by a helper method, so this pairs the class literals and strings of each method.
fn find_transformed_fields(program: &Program, classes: &[ClassId]) -> Vec<FieldId> {
    let methods = || classes.iter().flat_map(|&class| program.declarations().methods(class));
    if !methods()
        .flat_map(|method| program.bodies().list_callees(method))
        .any(|callee| callee.name() == "registerFieldValueTransformer")
    {
        return Vec::new();
    }
    let find_in_method = |method| {
        let names: Vec<&str> = program.bodies().list_name_constants(method).collect();
        let owners = names.iter().flat_map(|name| program.classes().find_all(name));
        let fields = owners.flat_map(|&class| names.iter().map(move |&name| FieldId { class, name: Name::from(name) }));
        fields.filter(|&field| program.declarations().field(field).is_some()).collect::<Vec<_>>()
    };
    methods().flat_map(find_in_method).collect()
}
