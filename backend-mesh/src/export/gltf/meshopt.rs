//! `EXT_meshopt_compression`, without loss: a reader that has the decoder gets the same numbers.

use gltf_json::buffer::Target;
use gltf_json::validation::Checked::Valid;
use gltf_json::{self as json, Index, Root};
use optimesh::{indexcodec, vertexcodec};
use rayon::prelude::*;
use serde_json::json;

const EXTENSION: &str = "EXT_meshopt_compression";

/// The extension takes only the first version of the codec for vertices, which has no levels.
const VERTEX_VERSION: i32 = 0;

/// Compresses the views that accessors read, and returns the new buffer. The views then belong to a second buffer,
/// which has no bytes until a reader decodes them.
pub(super) fn compress(root: &mut Root, plain: &[u8]) -> Vec<u8> {
    let mut strides = vec![None; root.buffer_views.len()];
    for accessor in &root.accessors {
        if let (Some(view), Valid(component), Valid(shape)) =
            (accessor.buffer_view, &accessor.component_type, &accessor.type_)
        {
            strides[view.value()] = Some(component.0.size() * shape.multiplicity());
        }
    }
    let encode = |(view, stride): (&json::buffer::View, &Option<usize>)| {
        let bytes = &plain[view.byte_offset.map_or(0, |offset| offset.0 as usize)..][..view.byte_length.0 as usize];
        match (*stride, &view.target) {
            (Some(stride), Some(Valid(Target::ElementArrayBuffer))) => {
                (triangles(bytes, stride), Some(("TRIANGLES", stride)))
            }
            (Some(stride), _) => (attributes(bytes, stride), Some(("ATTRIBUTES", stride))),
            (None, _) => (bytes.to_vec(), None),
        }
    };
    let (encoded, mut packed): (Vec<_>, _) =
        (root.buffer_views.par_iter().zip(&strides).map(encode).collect(), Vec::new());
    for (view, (bytes, mode)) in root.buffer_views.iter_mut().zip(encoded) {
        match mode {
            Some((mode, stride)) => {
                let count = view.byte_length.0 as usize / stride;
                let source = json!({
                    "buffer": 0, "byteOffset": packed.len(), "byteLength": bytes.len(), "byteStride": stride,
                    "count": count, "mode": mode,
                });
                view.extensions.get_or_insert_default().others.insert(EXTENSION.into(), source);
                view.buffer = Index::new(1);
            }
            None => view.byte_offset = Some(packed.len().into()),
        }
        packed.extend(bytes);
        packed.resize(packed.len().next_multiple_of(4), 0);
    }
    if let Some(stored) = root.buffers.first_mut() {
        let mut decoded = stored.clone();
        stored.byte_length = packed.len().into();
        decoded.extensions.get_or_insert_default().others.insert(EXTENSION.into(), json!({ "fallback": true }));
        root.buffers.push(decoded);
        root.extensions_used.push(EXTENSION.into());
        root.extensions_required.push(EXTENSION.into());
    }
    packed
}

fn attributes(bytes: &[u8], stride: usize) -> Vec<u8> {
    let count = bytes.len() / stride;
    let mut encoded = vec![0; vertexcodec::encode_vertex_buffer_bound(count, stride)];
    let length = vertexcodec::encode_vertex_buffer_level(&mut encoded, bytes, count, stride, 0, VERTEX_VERSION);
    encoded.truncate(length);
    encoded
}

fn triangles(bytes: &[u8], stride: usize) -> Vec<u8> {
    let index = |bytes: &[u8]| bytes.iter().rev().fold(0, |index, &byte| index << 8 | u32::from(byte));
    let indices: Vec<_> = bytes.chunks_exact(stride).map(index).collect();
    let vertex_count = indices.iter().max().map_or(0, |&last| last as usize + 1);
    let mut encoded = vec![0; indexcodec::encode_index_buffer_bound(indices.len(), vertex_count)];
    let length = indexcodec::encode_index_buffer(&mut encoded, &indices);
    encoded.truncate(length);
    encoded
}
