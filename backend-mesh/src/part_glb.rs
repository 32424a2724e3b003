//! One part as a GLB that the classic client's small reader accepts: one mesh with one primitive, tightly packed
//! f32 attributes, u32 indices, and no node transform.

use std::io::{self, Write};

use gltf_json::accessor::{ComponentType, Type};
use gltf_json::buffer::Target;
use gltf_json::mesh::Semantic;
use gltf_json::{self as json, Index, Root};
use rustc_hash::FxHashMap;
use vxs_ir::{Color, DMat3, Palette};

use crate::glb::{self, Document, stream};
use crate::{Lean, Mesh, Quad};

vxs_ir::choice! {
    pub enum VertexColors {
        Linear = "linear",
        /// The sRGB bytes over 255, as the classic tool wrote them.
        Srgb = "srgb",
    }
}

/// Writes a part's GLB. The vertices are streamed, so a large mesh needs no second copy in memory.
pub fn write_part_glb(
    out: &mut dyn Write,
    name: &str,
    mesh: &Mesh,
    palette: &Palette,
    colors: VertexColors,
) -> io::Result<()> {
    let quads = mesh.quads();
    glb::write_head(out, &document(name, mesh))?;
    let vertices = |values: [[f32; 3]; 4]| bytemuck::cast::<_, [u32; 12]>(values).map(u32::to_le);
    stream(out, quads, |_, quad| vertices(corners(quad, mesh)))?;
    stream(out, quads, |_, quad| {
        let leaning = || quad.lean.normal_under(quad.face, &DMat3::IDENTITY).as_vec3().into();
        vertices([if quad.lean == Lean::default() { quad.face.normal().map(f32::from) } else { leaning() }; 4])
    })?;
    let mut known = FxHashMap::default();
    stream(out, quads, |_, quad| {
        vertices([*known.entry(quad.material).or_insert_with(|| colors.encode(palette[quad.material].color)); 4])
    })?;
    stream(out, quads, |index, _| [0, 1, 2, 0, 2, 3].map(|corner| (4 * index as u32 + corner).to_le()))
}

impl VertexColors {
    fn encode(self, color: Color) -> [f32; 3] {
        match self {
            Self::Linear => color.linear(),
            Self::Srgb => color.0.map(|byte| f32::from(byte) / 255.0),
        }
    }
}

/// In the model's voxels.
#[inline]
fn corners(quad: &Quad, mesh: &Mesh) -> [[f32; 3]; 4] {
    let cell = mesh.fineness().cell() as f32;
    quad.corners().map(|corner| corner.map(|part| f32::from(part) * cell))
}

fn document(name: &str, mesh: &Mesh) -> Root {
    let mut document = Document::new();
    let mesh = (!mesh.quads().is_empty()).then(|| add_mesh(&mut document, name, mesh));
    let node = document.root.push(json::Node { name: Some(name.into()), mesh, ..Default::default() });
    document.finish(None, vec![node], None)
}

fn add_mesh(document: &mut Document, name: &str, mesh: &Mesh) -> Index<json::Mesh> {
    let quads = mesh.quads();
    let attributes = [Semantic::Positions, Semantic::Normals, Semantic::Colors(0)].map(|semantic| {
        (semantic, document.accessor(4 * quads.len(), ComponentType::F32, Type::Vec3, Some(Target::ArrayBuffer)))
    });
    let indices =
        document.accessor(6 * quads.len(), ComponentType::U32, Type::Scalar, Some(Target::ElementArrayBuffer));
    document.bound(attributes[0].1, quads.iter().flat_map(|quad| corners(quad, mesh)));
    let mut material = json::Material { name: Some("voxel".into()), ..Default::default() };
    material.pbr_metallic_roughness.metallic_factor = json::material::StrengthFactor(0.0);
    let material = document.root.push(material);
    document.mesh(name.into(), vec![glb::triangles(attributes, indices, Some(material))])
}
