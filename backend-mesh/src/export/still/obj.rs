//! Wavefront OBJ, with its MTL file and texture.

use std::fmt::Write;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use vxs_ir::{Color, Material};

use super::{Files, Label, Posed, posed};
use crate::export::surface::Surfaces;
use crate::export::{Job, gltf};

pub(super) fn write(job: &Job, label: &Label, surfaces: &Surfaces) -> Files {
    let stem = plain_name(label.stem);
    let texture =
        surfaces.texture.as_ref().map(|texture| (format!("{stem}.texture.png"), texture.colors(&job.palette)));
    let library = (format!("{stem}.mtl"), mtl(&surfaces.looks, texture.as_ref().map(|(name, _)| name)).into_bytes());
    let head = format!("# {}\nmtllib {}\n", label.signature(job), library.0);
    (
        obj(job, head, texture.is_some(), posed(job, surfaces)).into_bytes(),
        [library].into_iter().chain(texture).collect(),
    )
}

/// What the names of an OBJ's other files start with. The format has no quoting, so they are kept plain.
pub fn plain_name(stem: &str) -> String {
    stem.replace(|c: char| c.is_whitespace() || c.is_control() || c == '#' || c == '\\', "_")
}

/// The lines of one kind in an OBJ file, each written once.
#[derive(Default)]
struct Table(IndexSet<Vec<u32>, FxBuildHasher>);

impl Table {
    /// The number of the line with these values, from 1.
    fn number(&mut self, text: &mut String, keyword: &str, values: &[f32]) -> usize {
        let (index, is_new) = self.0.insert_full(values.iter().map(|value| value.to_bits()).collect());
        if is_new {
            *text += keyword;
            for value in values {
                let _ = write!(text, " {value}");
            }
            text.push('\n');
        }
        index + 1
    }
}

fn obj<'a>(job: &Job, head: String, is_textured: bool, posed: impl Iterator<Item = Posed<'a>>) -> String {
    let mut text = head;
    let [mut positions, mut coordinates, mut normals]: [Table; 3] = Default::default();
    let mut part = None;
    let mut earlier_positions = 0;
    for (batch, placed) in posed {
        if part.replace(batch.part) != Some(batch.part) {
            let _ = writeln!(text, "o {}", job.model.rig().parts[batch.part].name);
            // Some readers give each object only the positions that follow its name.
            earlier_positions += std::mem::take(&mut positions).0.len();
        }
        let corners: Vec<_> = (batch.vertices.iter().zip(placed))
            .map(|(vertex, [position, normal])| {
                let [u, v, _] = vertex.paint;
                let normal = normals.number(&mut text, "vn", &normal);
                let color =
                    (!is_textured).then(|| Color::from_linear(vertex.paint).0.map(|byte| f32::from(byte) / 255.0));
                let values: Vec<_> = position.into_iter().chain(color.into_iter().flatten()).collect();
                let position = earlier_positions + positions.number(&mut text, "v", &values);
                let texel = is_textured.then(|| coordinates.number(&mut text, "vt", &[u, 1.0 - v]).to_string());
                format!("{position}/{}/{normal}", texel.unwrap_or_default())
            })
            .collect();
        let _ = writeln!(text, "usemtl {}", gltf::look_name(batch.look));
        for triangle in batch.indices.chunks(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| &corners[triangle[corner] as usize]);
            let _ = writeln!(text, "f {a} {b} {c}");
        }
    }
    text
}

fn mtl(looks: &[Material], texture: Option<&String>) -> String {
    let mut text = String::from("# vxs\n");
    for (index, look @ Material { finish, .. }) in looks.iter().enumerate() {
        let [opacity, metal, roughness] =
            [finish.opacity, finish.metal, finish.roughness].map(|percent| f32::from(percent) / 100.0);
        let [red, green, blue] = look.emission();
        let name = gltf::look_name(index);
        let gloss = 1.0 - roughness;
        let _ = write!(
            text,
            "\nnewmtl {name}\nKd 1 1 1\nKs {gloss:.2} {gloss:.2} {gloss:.2}\nNs {:.0}\n",
            1000.0 * gloss * gloss
        );
        let _ = writeln!(text, "Ke {red} {green} {blue}\nd {opacity}\nPm {metal}\nPr {roughness}");
        text.extend(texture.map(|name| format!("map_Kd {name}\n")));
    }
    text
}
