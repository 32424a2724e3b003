//! Binary PLY, with vertex colours.

use vxs_ir::Color;

use super::{Files, Label, posed};
use crate::export::Job;
use crate::export::surface::Surfaces;

pub(super) fn write(job: &Job, label: &Label, surfaces: &Surfaces) -> Files {
    let vertex_count: usize = surfaces.batches.iter().map(|batch| batch.vertices.len()).sum();
    let properties =
        |kind: &str, names: &str| names.split(' ').map(|name| format!("property {kind} {name}\n")).collect::<String>();
    let header = format!(
        "ply\nformat binary_little_endian 1.0\ncomment {}\nelement vertex {vertex_count}\n{}{}\
         element face {}\nproperty list uchar uint vertex_indices\nend_header\n",
        label.signature(job),
        properties("float", "x y z nx ny nz"),
        properties("uchar", "red green blue"),
        surfaces.triangle_count()
    );
    let mut bytes = header.into_bytes();
    let mut faces = Vec::new();
    let mut first = 0;
    for (batch, placed) in posed(job, surfaces) {
        for (vertex, placed) in batch.vertices.iter().zip(placed) {
            bytes.extend(
                placed
                    .as_flattened()
                    .iter()
                    .flat_map(|value| value.to_le_bytes())
                    .chain(Color::from_linear(vertex.paint).0),
            );
        }
        for triangle in batch.indices.chunks(3) {
            faces.extend([3].into_iter().chain(triangle.iter().flat_map(|index| (first + index).to_le_bytes())));
        }
        first += batch.vertices.len() as u32;
    }
    ([bytes, faces].concat(), Vec::new())
}
