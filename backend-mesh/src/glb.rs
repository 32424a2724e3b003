//! What all our glTF files share: one buffer, tightly packed accessors, and the GLB container.

use std::io::{self, Write};

use gltf_json::accessor::{ComponentType, GenericComponentType, Type};
use gltf_json::buffer::Target;
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::Valid;
use gltf_json::{self as json, Accessor, Index, Root};

/// A document, and how much of its buffer has been handed out.
pub(crate) struct Document {
    pub(crate) root: Root,
    pub(crate) buffer_length: usize,
}

impl Document {
    pub(crate) fn new() -> Self {
        let mut root = Root::default();
        root.asset.generator = Some("vxs".into());
        Self { root, buffer_length: 0 }
    }

    /// Reserves the next `length` bytes of the buffer, padded to a multiple of four.
    pub(crate) fn view(&mut self, length: usize, target: Option<Target>) -> Index<json::buffer::View> {
        let offset = self.buffer_length;
        self.buffer_length += length.next_multiple_of(4);
        self.root.push(json::buffer::View {
            buffer: Index::new(0),
            byte_length: length.into(),
            byte_offset: Some(offset.into()),
            byte_stride: None,
            target: target.map(Valid),
            name: None,
            extensions: None,
            extras: None,
        })
    }

    /// Takes the next bytes of the buffer for some elements.
    pub(crate) fn accessor(
        &mut self,
        count: usize,
        component: ComponentType,
        shape: Type,
        target: Option<Target>,
    ) -> Index<Accessor> {
        let view = self.view(count * component.size() * shape.multiplicity(), target);
        self.root.push(Accessor {
            buffer_view: Some(view),
            byte_offset: None,
            count: count.into(),
            component_type: Valid(GenericComponentType(component)),
            type_: Valid(shape),
            min: None,
            max: None,
            normalized: false,
            sparse: None,
            name: None,
            extensions: None,
            extras: None,
        })
    }

    /// Sets an accessor's `min` and `max`, which glTF requires for positions and key times.
    pub(crate) fn bound<const N: usize>(
        &mut self,
        accessor: Index<Accessor>,
        elements: impl Iterator<Item = [f32; N]>,
    ) {
        let mut range = [[f32::INFINITY; N], [f32::NEG_INFINITY; N]];
        for element in elements {
            range = [
                std::array::from_fn(|i| range[0][i].min(element[i])),
                std::array::from_fn(|i| range[1][i].max(element[i])),
            ];
        }
        let accessor = &mut self.root.accessors[accessor.value()];
        [accessor.min, accessor.max] = range.map(|end| Some(end.to_vec().into()));
    }

    pub(crate) fn mesh(&mut self, name: String, primitives: Vec<Primitive>) -> Index<json::Mesh> {
        self.root.push(json::Mesh { primitives, name: Some(name), weights: None, extensions: None, extras: None })
    }

    /// Adds the one scene, and the buffer: at `uri`, or else in the container.
    pub(crate) fn finish(mut self, name: Option<String>, nodes: Vec<Index<json::Node>>, uri: Option<String>) -> Root {
        self.root.scene = Some(self.root.push(json::Scene { nodes, name, extensions: None, extras: None }));
        if self.buffer_length > 0 {
            let byte_length = self.buffer_length.into();
            self.root.push(json::Buffer { byte_length, uri, name: None, extensions: None, extras: None });
        }
        self.root
    }
}

pub(crate) fn triangles(
    attributes: impl IntoIterator<Item = (Semantic, Index<Accessor>)>,
    indices: Index<Accessor>,
    material: Option<Index<json::Material>>,
) -> Primitive {
    Primitive {
        attributes: attributes.into_iter().map(|(semantic, accessor)| (Valid(semantic), accessor)).collect(),
        indices: Some(indices),
        material,
        mode: Valid(Mode::Triangles),
        targets: None,
        extensions: None,
        extras: None,
    }
}

/// Writes a GLB up to the first byte of its buffer.
pub(crate) fn write_head(out: &mut dyn Write, root: &Root) -> io::Result<()> {
    write_head_with(out, root, root.to_vec()?)
}

/// The same, with the document's text given.
pub(crate) fn write_head_with(out: &mut dyn Write, root: &Root, mut json: Vec<u8>) -> io::Result<()> {
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let buffer_length = root.buffers.first().map(|buffer| buffer.byte_length.0 as usize);
    let length = 20 + json.len() + buffer_length.map_or(0, |length| 8 + length);
    out.write_all([*b"glTF", word(2), word(length), word(json.len()), *b"JSON"].as_flattened())?;
    out.write_all(&json)?;
    buffer_length.map_or(Ok(()), |length| out.write_all([word(length), *b"BIN\0"].as_flattened()))
}

/// Writes some plain data for each item, in batches that stay in the processor's cache.
pub(crate) fn stream<T, Data: bytemuck::Pod>(
    out: &mut dyn Write,
    items: &[T],
    mut data: impl FnMut(usize, &T) -> Data,
) -> io::Result<()> {
    let batch = (128 << 10) / size_of::<Data>();
    let mut buffer = Vec::with_capacity(batch.min(items.len()));
    for (nth, items) in items.chunks(batch).enumerate() {
        buffer.clear();
        buffer.extend(items.iter().zip(nth * batch..).map(|(item, index)| data(index, item)));
        out.write_all(bytemuck::cast_slice(&buffer))?;
    }
    Ok(())
}
