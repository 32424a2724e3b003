//! Buffer views that are compressed with meshopt.

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use optimesh::{indexcodec, vertexcodec, vertexfilter};

use super::schema::Meshopt;

/// `None` if the view does not keep to the extension's rules, or its bytes are damaged.
pub(super) fn decode(view: &Meshopt, packed: &[u8]) -> Option<Vec<u8>> {
    let count = view.count.0;
    let stride = view.byte_stride.0;
    if view.mode != "ATTRIBUTES" {
        let mut indices = vec![0u32; count];
        match (view.mode.as_str(), stride) {
            ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => indexcodec::decode_index_buffer(&mut indices, packed),
            ("INDICES", 2 | 4) => indexcodec::decode_index_sequence(&mut indices, packed),
            _ => return None,
        }
        .ok()?;
        return Some(indices.into_iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect());
    }
    if !(4..=256).contains(&stride) || !stride.is_multiple_of(4) {
        return None;
    }
    let mut bytes = vec![0; count * stride];
    vertexcodec::decode_vertex_buffer(&mut bytes, count, stride, packed).ok()?;
    Some(match (view.filter.as_str(), stride) {
        ("" | "NONE", _) => bytes,
        ("OCTAHEDRAL", 4) => filtered(&bytes, vertexfilter::decode_filter_oct8),
        ("OCTAHEDRAL", 8) => filtered(&bytes, vertexfilter::decode_filter_oct16),
        ("QUATERNION", 8) => filtered(&bytes, vertexfilter::decode_filter_quat),
        ("EXPONENTIAL", _) => filtered(&bytes, vertexfilter::decode_filter_exp),
        ("COLOR", 4) => filtered(&bytes, vertexfilter::decode_filter_color8),
        ("COLOR", 8) => filtered(&bytes, vertexfilter::decode_filter_color16),
        _ => return None,
    })
}

fn filtered<Word: Pod>(bytes: &[u8], filter: fn(&mut [Word])) -> Vec<u8> {
    let mut words = pod_collect_to_vec(bytes);
    filter(&mut words);
    cast_slice(&words).into()
}
