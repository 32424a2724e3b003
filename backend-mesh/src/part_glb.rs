//! One part as a GLB that the classic client's small reader accepts: one mesh with one primitive, tightly packed
//! f32 attributes, u32 indices, and no node transform.

use std::io::{self, Write};

use gltf_json::accessor::{ComponentType, GenericComponentType, Type};
use gltf_json::buffer::Target;
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::Valid;
use gltf_json::{self as json, Index, Root};
use rustc_hash::FxHashMap;
use vxs_ir::{Color, Palette};

use crate::{Mesh, Quad};

const ATTRIBUTE_BYTES_PER_QUAD: usize = 4 * 3 * size_of::<f32>();
const INDEX_BYTES_PER_QUAD: usize = 6 * size_of::<u32>();

vxs_ir::choice! {
    /// What `COLOR_0` holds.
    pub enum VertexColors {
        /// Linear light, as glTF defines it.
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
    let binary_length = quads.len() * (3 * ATTRIBUTE_BYTES_PER_QUAD + INDEX_BYTES_PER_QUAD);
    let mut json = document(name, quads, binary_length).to_vec()?;
    json.resize(json.len().next_multiple_of(4), b' ');

    let binary_chunk_length = if quads.is_empty() { 0 } else { 8 + binary_length };
    let word = |value: usize| (value as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(20 + json.len() + binary_chunk_length), word(json.len()), *b"JSON"];
    out.write_all(header.as_flattened())?;
    out.write_all(&json)?;
    if quads.is_empty() {
        return Ok(());
    }
    out.write_all([word(binary_length), *b"BIN\0"].as_flattened())?;

    let vertices = |values: [[f32; 3]; 4]| bytemuck::cast::<_, [u32; 12]>(values);
    stream(out, quads, |_, quad| vertices(quad.corners().map(|corner| corner.map(f32::from))))?;
    stream(out, quads, |_, quad| vertices([quad.face.normal().map(f32::from); 4]))?;
    let mut known = FxHashMap::default();
    stream(out, quads, |_, quad| {
        vertices([*known.entry(quad.material).or_insert_with(|| colors.encode(palette[quad.material].color)); 4])
    })?;
    stream(out, quads, |index, _| [0, 1, 2, 0, 2, 3].map(|corner| 4 * index as u32 + corner))
}

impl VertexColors {
    fn encode(self, color: Color) -> [f32; 3] {
        match self {
            Self::Linear => color.linear(),
            Self::Srgb => color.0.map(|byte| f32::from(byte) / 255.0),
        }
    }
}

/// Writes some little-endian words for each quad.
fn stream<const N: usize>(
    out: &mut dyn Write,
    quads: &[Quad],
    mut words: impl FnMut(usize, &Quad) -> [u32; N],
) -> io::Result<()> {
    const BATCH: usize = 1024;
    let mut buffer = Vec::with_capacity(BATCH * N);
    for (batch, quads) in quads.chunks(BATCH).enumerate() {
        buffer.clear();
        for (index, quad) in quads.iter().enumerate() {
            buffer.extend(words(batch * BATCH + index, quad).map(u32::to_le));
        }
        out.write_all(bytemuck::cast_slice(&buffer))?;
    }
    Ok(())
}

fn document(name: &str, quads: &[Quad], binary_length: usize) -> Root {
    let mut root = Root::default();
    root.asset.generator = Some("vxs".into());
    let mesh = (!quads.is_empty()).then(|| add_mesh(&mut root, name, quads, binary_length));
    let node = root.push(json::Node { name: Some(name.into()), mesh, ..Default::default() });
    root.scene =
        Some(root.push(json::Scene { nodes: vec![node], name: None, extensions: None, extras: Default::default() }));
    root
}

fn add_mesh(root: &mut Root, name: &str, quads: &[Quad], binary_length: usize) -> Index<json::Mesh> {
    let buffer = root.push(json::Buffer {
        byte_length: binary_length.into(),
        uri: None,
        name: None,
        extensions: None,
        extras: Default::default(),
    });
    let mut offset = 0;
    let mut add = |target| {
        let (length, count, component, type_) = match target {
            Target::ArrayBuffer => (ATTRIBUTE_BYTES_PER_QUAD, 4, ComponentType::F32, Type::Vec3),
            Target::ElementArrayBuffer => (INDEX_BYTES_PER_QUAD, 6, ComponentType::U32, Type::Scalar),
        };
        let view = root.push(json::buffer::View {
            buffer,
            byte_length: (length * quads.len()).into(),
            byte_offset: Some(offset.into()),
            byte_stride: None,
            target: Some(Valid(target)),
            name: None,
            extensions: None,
            extras: Default::default(),
        });
        offset += length * quads.len();
        root.push(json::Accessor {
            buffer_view: Some(view),
            byte_offset: None,
            count: (count * quads.len()).into(),
            component_type: Valid(GenericComponentType(component)),
            type_: Valid(type_),
            min: None,
            max: None,
            normalized: false,
            sparse: None,
            name: None,
            extensions: None,
            extras: Default::default(),
        })
    };
    let semantics = [Semantic::Positions, Semantic::Normals, Semantic::Colors(0)];
    let attributes = semantics.map(|semantic| (Valid(semantic), add(Target::ArrayBuffer)));
    let indices = add(Target::ElementArrayBuffer);

    let extreme = |pick: fn(u16, u16) -> u16| {
        let corners = quads.iter().flat_map(Quad::corners);
        corners.reduce(|a, b| std::array::from_fn(|i| pick(a[i], b[i]))).map(|corner| corner.to_vec().into())
    };
    let positions = &mut root.accessors[attributes[0].1.value()];
    (positions.min, positions.max) = (extreme(u16::min), extreme(u16::max));

    let mut material = json::Material { name: Some("voxel".into()), ..Default::default() };
    material.pbr_metallic_roughness.metallic_factor = json::material::StrengthFactor(0.0);
    let primitive = Primitive {
        attributes: attributes.into(),
        indices: Some(indices),
        material: Some(root.push(material)),
        mode: Valid(Mode::Triangles),
        targets: None,
        extensions: None,
        extras: Default::default(),
    };
    root.push(json::Mesh {
        primitives: vec![primitive],
        name: Some(name.into()),
        weights: None,
        extensions: None,
        extras: Default::default(),
    })
}
