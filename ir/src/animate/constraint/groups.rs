//! Sorts an animation's constraints into groups that must be solved together, and solves each after those that move it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::keying::{Keyed, key};
use super::{Hold, Unmet};
use crate::animate::tracks::Tracks;
use crate::base::{Budget, Diagnostic};
use crate::voxel::DisjointSets;

/// Keys the constraints' joints, and returns what could not be met.
pub(crate) fn solve<'a>(
    holds: &[&Hold<'a>],
    tracks: &mut Tracks<'a>,
    budget: &mut Budget,
) -> Result<Vec<Unmet>, Diagnostic> {
    let mut unmet = Vec::new();
    for groups in families(holds) {
        let mut solve = |group: &[usize], tracks: &mut Tracks<'a>| {
            let group: Vec<_> = group.iter().map(|&hold| holds[hold]).collect();
            budget.bill(group[0].origin.clone());
            let Keyed { tracks: keyed, unmet } =
                key(&group, tracks, budget).map_err(|error| error.from_origin(group[0].origin))?;
            keyed.into_iter().for_each(|(joint, keys)| tracks.set_unless_resting(joint, keys));
            Ok::<_, Diagnostic>(unmet)
        };
        let joints = groups.iter().flatten().flat_map(|&hold| &holds[hold].joints).filter(|_| groups.len() > 1);
        let before: Vec<_> = joints.map(|&joint| (joint, tracks.keys(joint).to_vec())).collect();
        let mut missed = Vec::new();
        groups.iter().try_for_each(|group| solve(group, tracks).map(|more| missed.extend(more)))?;
        // One after another, a constraint that cannot be met spoils no other. But together, they may all be met.
        if !missed.is_empty() && groups.len() > 1 {
            let mut together = tracks.clone();
            before.into_iter().for_each(|(joint, keys)| together.set(joint, keys));
            if solve(&groups.concat(), &mut together).is_ok_and(|missed| missed.is_empty()) {
                (*tracks, missed) = (together, Vec::new());
            }
        }
        unmet.extend(missed);
    }
    Ok(unmet)
}

/// The indices of the holds, in families that do not affect each other. Each family is its groups in order.
fn families(holds: &[&Hold]) -> Vec<Vec<Vec<usize>>> {
    let mut groups = DisjointSets::new(holds.len());
    let mut families = DisjointSets::new(holds.len());
    let mut owner = FxHashMap::default();
    for (index, hold) in holds.iter().enumerate() {
        for &joint in &hold.joints {
            let first = *owner.entry(joint).or_insert(index);
            groups.join(first, index);
            families.join(first, index);
        }
    }
    let mut movers = vec![BTreeSet::new(); holds.len()];
    for (index, hold) in holds.iter().enumerate() {
        for &mover in hold.bond.joints().filter_map(|joint| owner.get(&joint)) {
            movers[groups.name(index)].insert(mover);
            families.join(mover, index);
        }
    }
    let order = in_order(&mut groups, movers);
    let mut members = vec![Vec::new(); holds.len()];
    (0..holds.len()).for_each(|hold| members[groups.name(hold)].push(hold));
    let mut sorted = vec![Vec::new(); holds.len()];
    order.into_iter().for_each(|group| sorted[families.name(group)].push(std::mem::take(&mut members[group])));
    sorted.retain(|family| !family.is_empty());
    sorted
}

/// The groups' names, each after those that move it. Groups that move each other become one.
fn in_order(groups: &mut DisjointSets, mut movers: Vec<BTreeSet<usize>>) -> Vec<usize> {
    let mut order = Vec::new();
    let mut is_done = vec![false; movers.len()];
    for first in 0..movers.len() {
        let mut trail = Vec::from_iter(Some(groups.name(first)).filter(|&group| !is_done[group]));
        while let Some(&group) = trail.last() {
            match movers[group].pop_first().map(|mover| groups.name(mover)) {
                None => {
                    is_done[group] = true;
                    order.extend(trail.pop());
                }
                Some(mover) if is_done[mover] || mover == group => {}
                Some(mover) => {
                    let Some(at) = trail.iter().position(|&waiting| waiting == mover) else {
                        trail.push(mover);
                        continue;
                    };
                    let ring = trail.split_off(at);
                    ring.iter().for_each(|&member| groups.join(member, mover));
                    let merged = ring.iter().flat_map(|&member| std::mem::take(&mut movers[member])).collect();
                    movers[groups.name(mover)] = merged;
                    trail.push(groups.name(mover));
                }
            }
        }
    }
    order
}
