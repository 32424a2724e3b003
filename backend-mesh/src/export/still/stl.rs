//! Binary STL.

use super::{Files, Label, posed};
use crate::export::Job;
use crate::export::surface::Surfaces;

pub(super) fn write(job: &Job, label: &Label, surfaces: &Surfaces) -> Files {
    let mut bytes = format!("{:80}", label.signature(job)).into_bytes();
    bytes.extend((surfaces.triangle_count() as u32).to_le_bytes());
    for (batch, placed) in posed(job, surfaces) {
        for triangle in batch.indices.chunks(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| placed[triangle[corner] as usize]);
            bytes.extend(
                [a[1], a[0], b[0], c[0]].as_flattened().iter().flat_map(|value| value.to_le_bytes()).chain([0; 2]),
            );
        }
    }
    (bytes, Vec::new())
}
