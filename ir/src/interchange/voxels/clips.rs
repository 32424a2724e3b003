//! Turns a skeleton's clips into the joints and keys of the parts that its bones became.

use glam::DAffine3;
use rayon::prelude::*;

use super::draft::{Clip, Draft};
use crate::animate::{Replica, Skeleton};
use crate::base::{Diagnostic, check_name, limits, safe_name, unused_name};
use crate::rig::{JointKind, PartId};

/// The most moments of all clips, times the bones.
const MOST_POSES: u64 = 20_000_000;

pub(super) fn check_clip_length(name: impl std::fmt::Display, seconds: f64) -> Result<(), Diagnostic> {
    if seconds <= 3600.0 { Ok(()) } else { Err(limits::exceeded(&format!("the clip `{name}` is too long"), "an hour")) }
}

/// `bones` has the bone of each of the draft's first parts. Any further part is fixed to one of those.
pub(super) fn add(
    draft: &mut Draft,
    skeleton: &Skeleton,
    bones: &[usize],
    to_cells: &DAffine3,
) -> Result<(), Diagnostic> {
    if skeleton.clips.iter().map(Replica::moments).sum::<u64>() * skeleton.bones.len() as u64 > MOST_POSES {
        let limit = format!("{} poses of a bone", limits::grouped(MOST_POSES));
        return Err(limits::exceeded("its clips are too long", limit).with_hint("choose some with --clips"));
    }
    let mut replica = Replica::new(skeleton, *to_cells);
    let mut boxes = vec![Vec::new(); bones.len()];
    for (index, part) in draft.parts.iter().enumerate() {
        boxes[part.parent.filter(|_| index >= bones.len()).map_or(index, PartId::index)].extend(part.reach());
    }
    for ((part, &bone), boxes) in draft.parts.iter().zip(bones).zip(boxes) {
        let corners =
            boxes.iter().flat_map(|bounds| bounds.corners()).map(|corner| corner - part.pivot.unwrap_or_default());
        replica.add_limb(bone, part.parent.map(PartId::index), &Vec::from_iter(corners));
    }
    replica.choose_orders();
    let mut keys: Vec<_> = skeleton.clips.par_iter().map(|clip| replica.keys(clip)).collect();
    for source in &skeleton.clips {
        let loops = skeleton.closes(source, false);
        draft.clips.push(Clip { auto_plays: false, ..Clip::new(&source.name, source.period_ms(), loops) });
    }
    let mut unfit =
        skeleton.clips.iter().map(|clip| &clip.name).filter(|name| !name.is_empty() && check_name(name).is_err());
    if let Some(name) = unfit.next() {
        let others = if unfit.next().is_some() { ", and others likewise" } else { "" };
        let [old, new] = [name.escape_debug().to_string(), safe_name(name)];
        draft.warn(&format!("the clip `{old}` is called `{new}`{others}, since a name must suit a file"));
    }
    let mut taken = Default::default();
    for (part, limb) in replica.limbs.iter().enumerate() {
        let is_even = keys.iter().all(|clip| clip[part][6] == clip[part][7] && clip[part][6] == clip[part][8]);
        for nth in 0..if is_even { 7 } else { 9 } {
            let mut joint = limb.joint(nth, &draft.parts[part].name, is_even);
            // Every part can turn, so that it can be posed by hand or given other clips.
            if joint.kind == JointKind::Rotation || keys.iter().any(|clip| !clip[part][nth].is_empty()) {
                joint.name = unused_name(&joint.name, &mut taken);
                for (clip, keys) in draft.clips.iter_mut().zip(&mut keys) {
                    clip.keys.extend(keys[part][nth].drain(..).map(|key| (joint.name.clone(), key)));
                }
                draft.joints.push(joint);
            }
        }
    }
    Ok(())
}
