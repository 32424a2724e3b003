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
        let shades: Vec<_> = quad.faces().map(|face| quad.face.openness(reader, face.min.map(i64::from))).collect();
        quad.cut(
            &shades,
            |[a, b, c, d]| [a == b && c == d, a == c && b == d],
            |quad, shade| panels.push(Panel { quad, shade }),
        );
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
