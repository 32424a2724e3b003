//! Which pieces of a model are joined to its body at rest.

use glam::DAffine3;

use super::WORK;
use super::pieces::{self, Piece};
use crate::analysis::contact::Solids;
use crate::geometry::enclose;
use crate::program::Model;
use crate::rig::{PartId, Rig};

pub(super) struct Contacts {
    /// The largest first.
    pub(super) pieces: Vec<Piece>,
    /// The piece that the others must be joined to: the largest piece of the first part that has voxels, parents first.
    pub(super) body: usize,
    /// For each piece, the largest one that it is joined to.
    pub(super) clusters: Vec<usize>,
    /// For each piece, whether it is apart from the body.
    pub(super) is_loose: Vec<bool>,
    /// For each part, whether all of its pieces are loose.
    pub(super) is_detached: Vec<bool>,
    /// Steps of work that are left for finding contacts in other poses.
    pub(super) allowance: u64,
}

impl Contacts {
    /// Finds the contacts in the rest pose. `None` if that is too much work.
    pub(super) fn at_rest(model: &Model, solids: Option<&Solids>) -> Option<Self> {
        let rig = model.rig();
        let pieces = pieces::find(model.grids())?;
        let mut allowance = WORK;
        let body = rig.parents_first().into_iter().find_map(|part| largest_of(&pieces, part)).unwrap_or(0);
        let rest = rig.rest_pose();
        let clusters = pieces::clusters(&pieces, solids, &rest, &mut allowance)?;
        let is_loose = if pieces.is_empty() { Vec::new() } else { loose_at_rest(rig, &pieces, &rest, &clusters, body) };
        let mut is_detached = vec![true; rig.parts.len()];
        pieces.iter().zip(&is_loose).for_each(|(piece, is_loose)| is_detached[piece.part] &= is_loose);
        Some(Self { pieces, body, clusters, is_loose, is_detached, allowance })
    }

    pub(super) fn loose(&self) -> impl Iterator<Item = (usize, &Piece)> {
        self.pieces.iter().enumerate().filter(|&(index, _)| self.is_loose[index])
    }
}

/// The index of a part's largest piece.
pub(super) fn largest_of(pieces: &[Piece], part: PartId) -> Option<usize> {
    pieces.iter().position(|piece| piece.part == part)
}

/// For each piece, whether it is apart from the body. A sizeable cluster that stands on the ground and has a piece of a
/// root part is scenery, and does not count as loose.
fn loose_at_rest(rig: &Rig, pieces: &[Piece], rest: &[DAffine3], clusters: &[usize], body: usize) -> Vec<bool> {
    let mut totals = vec![(0, i64::MAX, false); pieces.len()];
    for (piece, &cluster) in pieces.iter().zip(clusters) {
        let (count, bottom, has_root) = &mut totals[cluster];
        *count += piece.count;
        *bottom = enclose(&rest[piece.part], &piece.bounds).min[1].min(*bottom);
        *has_root |= rig.parts[piece.part].parent.is_none();
    }
    let (body_count, ground, _) = totals[clusters[body]];
    let is_scenery = |(count, bottom, has_root): (u64, i64, bool)| {
        has_root && bottom == ground && ground <= 0 && (count >= 27 || 4 * count >= body_count)
    };
    clusters.iter().map(|&cluster| cluster != clusters[body] && !is_scenery(totals[cluster])).collect()
}
