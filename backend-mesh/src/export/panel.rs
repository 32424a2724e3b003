//! Rectangles that are ready to colour: the mesher's quads, cut up wherever their corners cannot carry the shading.

use vxs_ir::GridReader;

use crate::Quad;

/// The shade of a panel without baked occlusion.
pub(super) const UNSHADED: [f32; 4] = [1.0; 4];

#[derive(Clone, Copy)]
pub(super) struct Panel {
    pub(super) quad: Quad,
    /// How much light reaches (0, 0), (1, 0), (0, 1) and (1, 1) along the face's axes.
    pub(super) shade: [f32; 4],
}

impl Panel {
    /// Cuts a quad into panels over each of which the occlusion changes evenly.
    pub(super) fn shaded(quad: Quad, reader: &mut GridReader, panels: &mut Vec<Panel>) {
        let [width, height] = quad.extent();
        let mut left: Vec<_> =
            quad.faces().map(|face| Some(quad.face.openness(reader, face.min.map(i64::from)))).collect();
        for first in 0..left.len() {
            let Some(shade @ [a, b, c, d]) = left[first] else { continue };
            let u = first % width;
            let v = first / width;
            let is_alike = |other: &Option<[f32; 4]>| *other == Some(shade);
            let widest = if a == b && c == d { width - u } else { 1 };
            let across = left[first..][..widest].iter().take_while(|other| is_alike(other)).count();
            let tallest = if a == c && b == d { height - v } else { 1 };
            let up = (0..tallest).take_while(|row| left[first + row * width..][..across].iter().all(is_alike)).count();
            (0..up).for_each(|row| left[first + row * width..][..across].fill(None));
            panels.push(Panel { quad: quad.piece([u, v], [across, up]), shade });
        }
    }

    /// Where a point lies on it, from 0 to 1 along each of the face's axes.
    pub(super) fn share(&self, point: [i16; 3]) -> [f32; 2] {
        self.quad
            .face
            .axes_along()
            .map(|axis| f32::from(point[axis] - self.quad.min[axis]) / f32::from(self.quad.size[axis]))
    }
}

/// Interpolates between four corner values, which are in the order of [`Panel::shade`].
pub(super) fn blend([a, b, c, d]: [f32; 4], [s, t]: [f32; 2]) -> f32 {
    let near = a + (b - a) * s;
    let far = c + (d - c) * s;
    near + (far - near) * t
}
