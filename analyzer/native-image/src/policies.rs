//! The policies of all images of a project, and which of them apply to a class.

use crate::extensions::QuarkusExtensions;
use crate::features::{find_application_requests, read_features};
use crate::jdk_defaults::list_jdk_entries;
use crate::policy::{InitKind, Policy};
use clinit_analysis::SummaryProvider;
use clinit_database::{ClassOrigin, Workspace};
use clinit_ir::ClassId;
use clinit_project::{Framework, Image, InitEntry, PolicyCompleteness};
use std::ops::Deref;

/// Dereferences to one policy for each image of the project, followed by the default policy.
pub struct PolicySet<'w> {
    workspace: &'w Workspace,
    policies: Vec<Policy<'w>>,
}

impl<'w> PolicySet<'w> {
    #[tracing::instrument(name = "compute_policies", skip_all)]
    pub(crate) fn new(summaries: SummaryProvider<'w>, extensions: &QuarkusExtensions) -> Self {
        let workspace = summaries.workspace();
        let (version, application_requests) =
            (workspace.inputs().overrides.graalvm, find_application_requests(summaries));
        let create_policy = |image: &'w Image| {
            let is_quarkus = image.framework == Some(Framework::Quarkus) && image.build_location.is_some();
            let added_features: Vec<&str> = extensions.list_features().filter(|_| is_quarkus).collect();
            let requests = read_features(summaries, image, &added_features, &application_requests);
            let configured =
                if is_quarkus { extensions.apply_to_entries(&image.init_entries) } else { image.init_entries.clone() };
            let entries = [configured, requests.entries, list_jdk_entries(version, &image.future_defaults)];
            let completeness = match image.policy_completeness {
                PolicyCompleteness::Complete if !requests.is_complete => PolicyCompleteness::Unevaluated,
                completeness => completeness,
            };
            Policy::new(summaries, Some(image), requests.features, completeness, entries.concat())
        };
        let default_policy = Policy::new(
            summaries,
            None,
            Default::default(),
            PolicyCompleteness::OptionsOnly,
            list_jdk_entries(version, &[]),
        );
        Self {
            workspace,
            policies: workspace.project().images.iter().map(create_policy).chain([default_policy]).collect(),
        }
    }

    /// The policy of the classes that are in no image.
    pub fn default_policy(&self) -> &Policy<'w> {
        self.policies.last().expect("the default policy always exists")
    }

    /// The indices of the policies that apply to `class`. A test class has none.
    pub fn find_indices(&self, class: ClassId) -> Vec<usize> {
        let (classes, project) = (self.workspace.program().classes(), self.workspace.project());
        match classes.origin(class) {
            ClassOrigin::Test => Vec::new(),
            ClassOrigin::Main => {
                let images: Vec<usize> = project.find_images(classes.path(class)).collect();
                if images.is_empty() { vec![self.policies.len() - 1] } else { images }
            }
            ClassOrigin::Dependency | ClassOrigin::Platform => (0..project.images.len().max(1)).collect(),
        }
    }

    /// Whether `policy` is the default policy of a project that builds an image, so that its classes are in none.
    pub fn is_outside_images(&self, policy: &Policy) -> bool {
        policy.image.is_none()
            && self
                .workspace
                .project()
                .images
                .iter()
                .any(|image| image.policy_completeness != PolicyCompleteness::OptionsOnly)
    }

    /// Build time if `class` is initialized at build time in any image.
    pub fn compute_earliest_init_kind(&self, class: ClassId) -> InitKind {
        self.find_indices(class)
            .into_iter()
            .map(|index| self.policies[index].init_kind(class))
            .min()
            .unwrap_or(InitKind::Unknown)
    }

    /// `entries` has one list for each policy.
    pub(crate) fn with_entries(&self, entries: Vec<Vec<InitEntry>>) -> Self {
        let policies = self
            .policies
            .iter()
            .zip(entries)
            .map(|(policy, entries)| policy.with_entries(policy.completeness, entries));
        Self { workspace: self.workspace, policies: policies.collect() }
    }
}

impl<'w> Deref for PolicySet<'w> {
    type Target = [Policy<'w>];

    fn deref(&self) -> &[Policy<'w>] {
        &self.policies
    }
}
