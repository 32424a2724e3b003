//! The rigid things of a rig that must stay whole, whatever shares their place at rest.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::parts::Owners;
use super::samples::Sample;
use super::scene::Scene;
use crate::base::limits;
use crate::interchange::voxels::Purpose;
use crate::interchange::voxels::draft::Draft;
use crate::rig::PartId;

/// The nodes of the rigid meshes that hang from a skin's bones, such as a helmet or a sword.
pub(super) fn attachments(scene: &Scene) -> BTreeSet<usize> {
    let weighted = weighted(scene);
    let rigid = scene
        .meshes
        .iter()
        .filter(|mesh| mesh.weights.is_empty() && !weighted.is_empty())
        .map(|mesh| usize::from(mesh.bone));
    rigid.filter(|&bone| scene.skeleton.lineage(bone).skip(1).any(|above| weighted.contains(&above))).collect()
}

fn weighted(scene: &Scene) -> BTreeSet<usize> {
    let pulls = scene.meshes.iter().flat_map(|mesh| mesh.weights.as_flattened()).filter(|(_, weight)| *weight > 0.0);
    pulls.map(|&(bone, _)| usize::from(bone)).collect()
}

/// The bones whose surfaces are voxelised by themselves. Then the samples that are left, followed by those of each bone.
pub(super) fn set_apart(
    samples: Vec<Sample>,
    owners: &Owners,
    attachments: &BTreeSet<usize>,
) -> (Vec<usize>, Vec<Vec<Sample>>) {
    let apart: BTreeSet<_> = coincident(&samples, owners).chain(attachments.iter().copied()).collect();
    let mut surfaces = BTreeMap::from([(None, Vec::new())]);
    for sample in samples {
        let owner = Some(owners.of_bone[usize::from(sample.bone)]).filter(|owner| apart.contains(owner));
        surfaces.entry(owner).or_default().push(sample);
    }
    (surfaces.keys().copied().flatten().collect(), surfaces.into_values().collect())
}

/// Tells a script of the attachments, or else warns of those that share a slot. `bones` has each part's.
pub(super) fn note(draft: &mut Draft, scene: &Scene, attachments: &BTreeSet<usize>, bones: &[usize], purpose: Purpose) {
    draft.notes.has_attachments = !attachments.is_empty();
    for (slot, held) in alternatives(scene, attachments) {
        let parts: Vec<_> =
            held.iter().filter_map(|bone| bones.iter().position(|own| own == bone)).map(PartId::new).collect();
        let slot = &scene.skeleton.bones[slot].name;
        if purpose == Purpose::Model {
            let names = limits::listed(parts.iter().map(|&part| &draft.parts[part].name));
            let advice = "`import` makes a param that chooses one, and --meshes reads only some";
            draft.warn(&format!("`{}` holds all of {names} at once; {advice}", slot.escape_debug()));
        }
        draft.notes.slots.extend((!parts.is_empty()).then(|| (slot.clone(), parts)));
    }
}

/// The rigid owners that share much of their surface with others, as the blades of closed scissors do.
fn coincident(samples: &[Sample], owners: &Owners) -> impl Iterator<Item = usize> + use<> {
    const LEAST_SHARE: f64 = 0.5;
    let mut counts = BTreeMap::<usize, [u32; 2]>::new();
    for cell in samples.chunk_by(|a, b| a.place == b.place) {
        let present: BTreeSet<_> = cell.iter().map(|sample| owners.of_bone[usize::from(sample.bone)]).collect();
        for &owner in present.iter().filter(|&&owner| !owners.bends[owner]) {
            let [shared, all] = counts.entry(owner).or_default();
            (*shared, *all) = (*shared + u32::from(present.len() > 1), *all + 1);
        }
    }
    counts
        .into_iter()
        .filter(|(_, [shared, all])| f64::from(*shared) > LEAST_SHARE * f64::from(*all))
        .map(|(owner, _)| owner)
}

/// Each bone that is only a slot, with the attachments that overlap there. A game shows one of them at a time.
fn alternatives(scene: &Scene, attachments: &BTreeSet<usize>) -> BTreeMap<usize, Vec<usize>> {
    let mut boxes = BTreeMap::<usize, [DVec3; 2]>::new();
    for mesh in scene.meshes.iter().filter(|mesh| mesh.weights.is_empty()) {
        let own = boxes.entry(mesh.bone.into()).or_insert([DVec3::INFINITY, DVec3::NEG_INFINITY]);
        *own = mesh.places().fold(*own, |[low, high], place| [low.min(place), high.max(place)]);
    }
    let weighted = weighted(scene);
    let mut slots = BTreeMap::<usize, Vec<usize>>::new();
    for &bone in attachments {
        let slot =
            scene.skeleton.bones[bone].parent.filter(|slot| !weighted.contains(slot) && !boxes.contains_key(slot));
        slot.into_iter().for_each(|slot| slots.entry(slot).or_default().push(bone));
    }
    for held in slots.values_mut() {
        let overlap =
            |a: usize, b: usize| a != b && boxes[&a][0].max(boxes[&b][0]).cmplt(boxes[&a][1].min(boxes[&b][1])).all();
        *held = held.iter().copied().filter(|&bone| held.iter().any(|&other| overlap(bone, other))).collect();
    }
    slots.retain(|_, held| !held.is_empty());
    slots
}
