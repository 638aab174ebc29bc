//! Decides which images a project has, and which modules each contains.

use crate::bundled_configuration::BundledConfiguration;
use crate::module_descriptor::{ImageBuild, ModuleDescriptor};

/// An image to assemble. If `build` is `None`, it is `OptionsOnly`.
pub struct ImagePlan {
    pub module: usize,
    pub members: Vec<usize>,
    pub build: Option<ImageBuild>,
}

pub fn plan_images(
    descriptors: &[ModuleDescriptor],
    builds: Vec<(usize, ImageBuild)>,
    bundled: &[Vec<BundledConfiguration>],
    is_image_forced: bool,
) -> Vec<ImagePlan> {
    let members = |module: usize| {
        let mut members = descriptors[module].module.dependencies.clone();
        members.insert(members.partition_point(|&other| other < module), module);
        members
    };
    let mut plans: Vec<ImagePlan> = builds
        .into_iter()
        .map(|(module, build)| ImagePlan { module, members: members(module), build: Some(build) })
        .collect();
    let mut is_built = vec![false; descriptors.len()];
    plans.iter().flat_map(|plan| &plan.members).for_each(|&member| is_built[member] = true);
    // Dependents come first, so that a library joins their images and gets none of its own.
    let mut remaining_modules: Vec<usize> = (0..descriptors.len()).collect();
    remaining_modules.sort_by_key(|&module| std::cmp::Reverse(descriptors[module].module.dependencies.len()));
    for module in remaining_modules {
        if is_built[module] {
            continue;
        }
        let mut members = members(module);
        if is_image_forced {
            members.iter().for_each(|&member| is_built[member] = true);
            plans.push(ImagePlan { module, members, build: Some(ImageBuild::default()) });
        } else if !bundled[module].is_empty() {
            members.retain(|&member| !is_built[member]);
            plans.push(ImagePlan { module, members, build: None });
        }
    }
    plans.sort_by_key(|plan| plan.module);
    plans
}
