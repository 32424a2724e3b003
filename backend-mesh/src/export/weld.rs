//! Lets the faces of a smooth slope share their corners, which takes about two thirds of their vertices away.

use glam::{DMat3, DVec3};
use rustc_hash::FxHashMap;
use vxs_ir::Axis;

use super::batch::{Batch, Vertex};
use crate::{Face, Lean, Quad};

/// The cosine of the widest angle between normals that become one.
const ALIKE: f64 = 0.75;
/// Shared corners blend the normals, so faces whose leans differ by less than this (about 12°) can stay one quad.
pub(super) const STEP: i8 = 14;

pub(super) fn welded(mut batch: Batch, swatches: &[[f32; 2]]) -> Batch {
    let sloped = Vec::from_iter(batch.quads.extract_if(.., |quad| quad.lean != Lean::default()));
    let mut known = FxHashMap::<_, Vec<u32>>::default();
    let mut normals = Vec::<DVec3>::new();
    for quad @ Quad { face, lean, material, .. } in sloped {
        let normal = lean.normal_under(face, &DMat3::IDENTITY);
        let [u, v] = swatches[material.0 as usize];
        let [a, b, c, d] = quad.corners().map(|position| {
            let here = known.entry((position, material)).or_default();
            let alike = here.iter().copied().find(|&index| normals[index as usize].normalize().dot(normal) > ALIKE);
            let index = alike.unwrap_or_else(|| {
                batch.vertices.push(Vertex { position, face, lean, paint: [u, v, 0.0] });
                normals.push(DVec3::ZERO);
                here.push(normals.len() as u32 - 1);
                normals.len() as u32 - 1
            });
            normals[index as usize] += normal;
            index
        });
        batch.indices.extend([a, b, c, a, c, d]);
    }
    for (vertex, normal) in batch.vertices.iter_mut().zip(normals) {
        let axis = Axis::nearest(normal);
        vertex.face = Face { axis, is_positive: normal[axis.index()] > 0.0 };
        vertex.lean = Lean::of(normal.normalize(), vertex.face);
    }
    batch
}
