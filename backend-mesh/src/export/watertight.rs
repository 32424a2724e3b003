//! Triangles without T-junctions: a rectangle gets a vertex wherever another's corner lies on its edge.

use rustc_hash::FxHashSet;

use crate::Quad;

type Point = [i16; 3];

/// The corners of all the quads of one shell.
pub(super) struct Corners(FxHashSet<Point>);

impl Corners {
    pub(super) fn of(quads: impl Iterator<Item = Quad>) -> Self {
        Self(quads.flat_map(|quad| quad.corners()).collect())
    }

    /// Adds the points around a rectangle in order, and returns the place of the corner opposite the first.
    pub(super) fn outline(&self, corners: [Point; 4], outline: &mut Vec<Point>) -> usize {
        let starts = [0, 1, 2, 3].map(|side| {
            let start = outline.len();
            let mut point = corners[side];
            let end = corners[(side + 1) % 4];
            while point != end {
                outline.extend(self.0.get(&point));
                point = [0, 1, 2].map(|i| point[i] + (end[i] - point[i]).signum());
            }
            start
        });
        starts[2]
    }
}

/// Triangles over a rectangle's outline. Each reaches across from one half of the outline to the other, so none is
/// flat, and no new edge runs along the outline.
pub(super) fn triangles(outline: &[Point], opposite: usize, mut emit: impl FnMut([usize; 3])) {
    let length =
        |a: usize, b: usize| (0..3).map(|i| u32::from(outline[a][i].abs_diff(outline[b][i])).pow(2)).sum::<u32>();
    let mut ahead = 1;
    let mut behind = outline.len() - 1;
    emit([0, ahead, behind]);
    while ahead + 1 < opposite || behind - 1 > opposite {
        if behind - 1 == opposite || (ahead + 1 < opposite && length(ahead + 1, behind) <= length(ahead, behind - 1)) {
            emit([ahead, ahead + 1, behind]);
            ahead += 1;
        } else {
            emit([ahead, behind - 1, behind]);
            behind -= 1;
        }
    }
    emit([ahead, opposite, behind]);
}
