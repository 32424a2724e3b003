//! Where one constraint lets go of a place as another takes it, both lead it along one path.

use std::mem::discriminant;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::Hold;
use crate::animate::solve::Bond;
use crate::animate::tracks::Tracks;

/// Sets of goals that ask the same of one place at different times. Each goal is its bond's index and its own.
pub(super) struct Handovers(Vec<Vec<(usize, usize)>>);

impl Handovers {
    pub(super) fn among(holds: &[&Hold], tracks: &Tracks) -> Self {
        let mut sets: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, hold) in holds.iter().enumerate() {
            let Some(constraint) = hold.constraint.filter(|_| hold.window(tracks).is_some()) else { continue };
            for (nth, goal) in hold.bond.goals.iter().enumerate() {
                sets.entry((&constraint.place.name, discriminant(goal))).or_default().push((index, nth));
            }
        }
        Self(sets.into_values().filter(|set| set.len() > 1).collect())
    }

    /// Sets the slack of goals that act together. The bonds must have been measured in the animation's own pose.
    pub(super) fn share(&self, bonds: &mut [Bond], weights: &[f64]) {
        for set in &self.0 {
            let acting = || set.iter().copied().filter(|&(bond, _)| weights[bond] > 0.0);
            // Two that both hold in full are a conflict, which must show.
            if acting().count() < 2 || acting().filter(|&(bond, _)| weights[bond] == 1.0).count() > 1 {
                continue;
            }
            // By its odds, a goal that holds in full outweighs any that does not.
            let odds = |bond: usize| weights[bond] / (1.0 - weights[bond]).max(1e-12);
            let in_part =
                |(bond, goal): (usize, usize)| bonds[bond].ends[0].matrix3.inverse() * bonds[bond].error(goal);
            let mean = acting().map(|goal| in_part(goal) * odds(goal.0)).sum::<DVec3>()
                / acting().map(|(bond, _)| odds(bond)).sum::<f64>();
            let shift = mean * (1.0 - acting().map(|(bond, _)| 1.0 - weights[bond]).product::<f64>());
            for (index, goal) in acting().filter(|_| shift.is_finite()) {
                let bond = &mut bonds[index];
                bond.slack[goal] = Some(bond.error(goal) - bond.ends[0].matrix3 * shift);
            }
        }
    }
}
