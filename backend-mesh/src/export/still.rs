//! The formats that hold one pose: OBJ, PLY and STL.

use std::fmt::Write;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use vxs_ir::{Color, Diagnostic, Finish, Material};

use super::surface::{Batch, Surfaces};
use super::{Format, Job};

/// A batch, with the position and normal of each vertex in the file's coordinates.
type Posed<'a> = (&'a Batch, Vec<[[f32; 3]; 2]>);

/// The main file, and those that go with it.
pub(super) fn write(job: &Job, stem: &str, surfaces: &Surfaces) -> (Vec<u8>, Vec<(String, Vec<u8>)>) {
    let pose = job.pose();
    let posed = surfaces.batches.iter().map(|batch| {
        let matrix = job.placement.matrix() * pose[batch.part];
        (batch, batch.vertices.iter().map(|vertex| vertex.placed(&matrix)).collect())
    });
    match job.format {
        Format::Ply => (ply(surfaces, posed), Vec::new()),
        Format::Stl => (stl(surfaces, posed), Vec::new()),
        _ => {
            // OBJ has no quoting, so the names that it refers to are kept plain.
            let stem = stem.replace(|c: char| c.is_whitespace() || c.is_control() || c == '#' || c == '\\', "_");
            let texture =
                surfaces.texture.as_ref().map(|texture| (format!("{stem}.texture.png"), texture.colors(&job.palette)));
            let library =
                (format!("{stem}.mtl"), mtl(&surfaces.looks, texture.as_ref().map(|(name, _)| name)).into_bytes());
            (
                obj(job, &library.0, texture.is_some(), posed).into_bytes(),
                [library].into_iter().chain(texture).collect(),
            )
        }
    }
}

/// A warning that names what the model has and the format cannot hold.
pub(super) fn losses(job: &Job, surfaces: &Surfaces) -> Vec<Diagnostic> {
    let (plain, has) =
        (Finish::default(), |test: &dyn Fn(&Finish) -> bool| surfaces.looks.iter().any(|look| test(&look.finish)));
    let is_ply = job.format == Format::Ply;
    let lost = [
        ("glass", is_ply && has(&|finish| finish.opacity != plain.opacity)),
        ("metal", is_ply && has(&|finish| finish.metal != plain.metal)),
        ("roughness", is_ply && has(&|finish| finish.roughness != plain.roughness)),
        ("glow", is_ply && has(&|finish| finish.glow != plain.glow)),
        ("night colours", job.format != Format::Stl && has(&|finish| finish.night.is_some())),
    ];
    let lost: Vec<_> = lost.into_iter().filter_map(|(name, is_lost)| is_lost.then_some(name)).collect();
    let warning = || Diagnostic::warning("lost-in-export", format!(".{} cannot hold {}", job.format, lost.join(", ")));
    (!lost.is_empty()).then(|| warning().with_hint(".glb holds them")).into_iter().collect()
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

fn obj<'a>(job: &Job, library: &str, is_textured: bool, posed: impl Iterator<Item = Posed<'a>>) -> String {
    let mut text = format!("# vxs\nmtllib {library}\n");
    let [mut positions, mut coordinates, mut normals]: [Table; 3] = Default::default();
    let (mut part, mut earlier_positions) = (None, 0);
    for (batch, placed) in posed {
        if part.replace(batch.part) != Some(batch.part) {
            let _ = writeln!(text, "o {}", job.model.rig().parts[batch.part].name);
            // Some readers give each object only the positions that follow its name.
            earlier_positions += std::mem::take(&mut positions).0.len();
        }
        let corners: Vec<_> = (batch.vertices.iter().zip(placed))
            .map(|(vertex, [position, normal])| {
                let ([u, v, _], normal) = (vertex.paint, normals.number(&mut text, "vn", &normal));
                let color =
                    (!is_textured).then(|| Color::from_linear(vertex.paint).0.map(|byte| f32::from(byte) / 255.0));
                let values: Vec<_> = position.into_iter().chain(color.into_iter().flatten()).collect();
                let position = earlier_positions + positions.number(&mut text, "v", &values);
                let texel = is_textured.then(|| coordinates.number(&mut text, "vt", &[u, 1.0 - v]).to_string());
                format!("{position}/{}/{normal}", texel.unwrap_or_default())
            })
            .collect();
        let _ = writeln!(text, "usemtl {}", super::gltf::look_name(batch.look));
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
        let (name, gloss) = (super::gltf::look_name(index), 1.0 - roughness);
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

fn ply<'a>(surfaces: &Surfaces, posed: impl Iterator<Item = Posed<'a>>) -> Vec<u8> {
    let vertex_count: usize = surfaces.batches.iter().map(|batch| batch.vertices.len()).sum();
    let properties =
        |kind: &str, names: &str| names.split(' ').map(|name| format!("property {kind} {name}\n")).collect::<String>();
    let header = format!(
        "ply\nformat binary_little_endian 1.0\ncomment vxs\nelement vertex {vertex_count}\n{}{}\
         element face {}\nproperty list uchar uint vertex_indices\nend_header\n",
        properties("float", "x y z nx ny nz"),
        properties("uchar", "red green blue"),
        surfaces.triangle_count()
    );
    let (mut bytes, mut faces, mut first) = (header.into_bytes(), Vec::new(), 0);
    for (batch, placed) in posed {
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
    [bytes, faces].concat()
}

fn stl<'a>(surfaces: &Surfaces, posed: impl Iterator<Item = Posed<'a>>) -> Vec<u8> {
    let mut bytes = format!("{:80}", "vxs").into_bytes();
    bytes.extend((surfaces.triangle_count() as u32).to_le_bytes());
    for (batch, placed) in posed {
        for triangle in batch.indices.chunks(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| placed[triangle[corner] as usize]);
            bytes.extend(
                [a[1], a[0], b[0], c[0]].as_flattened().iter().flat_map(|value| value.to_le_bytes()).chain([0; 2]),
            );
        }
    }
    bytes
}
