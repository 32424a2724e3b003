//! A glTF file's JSON and buffers. The `gltf` crate's own readers panic on a lying accessor, so we check and read those.

use std::borrow::Cow;
use std::cell::Cell;

use glam::DVec4;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::buffer::View;
use gltf::json::root::Get;
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index, Root};

use crate::base::{Code, Diagnostic, limits};
use crate::interchange::voxels::MOST_BYTES;
use crate::interchange::voxels::codec::Input;
use crate::interchange::voxels::decode::text_of;
use crate::interchange::voxels::meshes::read_named;

/// The most numbers that are read from a file's accessors. One that is used twice counts twice.
const MOST_NUMBERS: u64 = 100_000_000;

pub(super) struct File<'a> {
    pub(super) root: Root,
    /// A fault counts only if the buffer is needed.
    buffers: Vec<Result<Cow<'a, [u8]>, Diagnostic>>,
    numbers_read: Cell<u64>,
}

pub(super) fn unsound(cause: impl std::fmt::Display) -> Diagnostic {
    Code::BadFile.error(format!("not a sound glTF file: {cause}")).with_hint("it may be cut short or damaged")
}

pub(super) fn compressed(method: &str) -> Diagnostic {
    Code::UnknownFormat
        .error(format!("it is compressed with {method}, which cannot be read"))
        .with_hint("export it again without compression")
}

/// The bytes that a URI stands for. Nothing is ever fetched from a network.
pub(super) fn fetch(input: &mut Input, uri: &str) -> Result<Vec<u8>, Diagnostic> {
    match data_url::DataUrl::process(uri) {
        Ok(data) => data.decode_to_vec().map(|(bytes, _)| bytes).map_err(|_| unsound("a data URI is not base64")),
        Err(_) => read_named(input, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy()),
    }
}

impl<'a> File<'a> {
    pub(super) fn open(input: &mut Input<'a>) -> Result<Self, Diagnostic> {
        let (text, mut own) = match input.bytes {
            [b'g', b'l', b'T', b'F', _, _, _, _, 0..20, 0, 0, 0, ..] => {
                return Err(unsound("its header gives too short a length"));
            }
            [b'g', b'l', b'T', b'F', ..] => {
                let glb = gltf::Glb::from_slice(input.bytes).map_err(unsound)?;
                (text_of(&glb.json), glb.bin)
            }
            text => (text_of(text), None),
        };
        let root: Root = serde_json::from_str(text.trim_end_matches('\0')).map_err(unsound)?;
        if root.extensions_required.iter().any(|name| name.ends_with("_meshopt_compression")) {
            return Err(compressed("meshopt"));
        }
        let mut buffers = Vec::new();
        let mut total = 0;
        for buffer in &root.buffers {
            let bytes = match &buffer.uri {
                Some(uri) => fetch(input, uri).map(Cow::Owned),
                None => own.take().ok_or_else(|| unsound("a buffer has no data")),
            };
            total += bytes.as_ref().map_or(MOST_BYTES >> 12, |bytes| bytes.len().max(MOST_BYTES >> 12));
            if total > 2 * MOST_BYTES {
                return Err(limits::exceeded("its buffers are too large", format!("{} MiB", MOST_BYTES >> 19)));
            }
            buffers.push(bytes);
        }
        Ok(Self { root, buffers, numbers_read: Cell::new(0) })
    }

    pub(super) fn get<T>(&self, index: Index<T>, kind: &str) -> Result<&T, Diagnostic>
    where
        Root: Get<T>,
    {
        self.root.get(index).ok_or_else(|| unsound(format!("there is no {kind} {}", index.value())))
    }

    pub(super) fn view(&self, index: Index<View>) -> Result<&[u8], Diagnostic> {
        let view = self.get(index, "buffer view")?;
        let buffer = self
            .buffers
            .get(view.buffer.value())
            .ok_or_else(|| unsound(format!("there is no buffer {}", view.buffer)))?;
        let buffer = buffer.as_ref().map_err(Diagnostic::clone)?;
        let start = view.byte_offset.map_or(0, |offset| offset.0);
        let bytes = buffer.get(start as usize..).and_then(|rest| rest.get(..view.byte_length.0 as usize));
        bytes.ok_or_else(|| unsound(format!("buffer view {index} goes past the end of its buffer")))
    }

    /// An accessor's count, once it is known to fit its data.
    pub(super) fn count(&self, index: Index<Accessor>) -> Result<usize, Diagnostic> {
        let accessor = self.get(index, "accessor")?;
        let room = accessor
            .buffer_view
            .map(|view| self.view(view))
            .transpose()?
            .map_or(MOST_NUMBERS, |view| view.len() as u64);
        if accessor.count.0 > room { Err(overrun(index)) } else { Ok(accessor.count.0 as usize) }
    }

    /// Parts that the accessor does not have are 1.
    pub(super) fn vectors(&self, index: Index<Accessor>) -> Result<Vec<DVec4>, Diagnostic> {
        let numbers = self.numbers(index)?;
        let vector = |parts: &[f64]| DVec4::from_array(std::array::from_fn(|i| parts.get(i).copied().unwrap_or(1.0)));
        Ok(numbers.chunks((numbers.len() / self.count(index)?.max(1)).max(1)).map(vector).collect())
    }

    /// Every part of every element. They are all finite.
    pub(super) fn numbers(&self, index: Index<Accessor>) -> Result<Vec<f64>, Diagnostic> {
        let accessor = self.get(index, "accessor")?;
        let count = self.count(index)?;
        let (Checked::Valid(GenericComponentType(kind)), Checked::Valid(shape)) =
            (accessor.component_type, accessor.type_)
        else {
            return Err(unsound(format!("accessor {index} has an unknown type")));
        };
        let width = shape.multiplicity();
        self.numbers_read.set(self.numbers_read.get() + (count * width) as u64);
        if self.numbers_read.get() > MOST_NUMBERS {
            return Err(limits::exceeded("it holds too much", format!("{} numbers", limits::grouped(MOST_NUMBERS))));
        }
        let read =
            |view: Index<View>, offset: u64, count: usize, (kind, width, is_share): (ComponentType, usize, bool)| {
                let stride =
                    self.get(view, "buffer view")?.byte_stride.map_or(0, |stride| stride.0).max(width * kind.size());
                let elements = self.view(view)?.get(offset as usize..).unwrap_or_default().chunks(stride).take(count);
                let parts = elements.flat_map(|element| element.chunks_exact(kind.size()).take(width));
                let numbers: Vec<_> = parts.map(|bytes| number(bytes, kind, is_share)).collect();
                if numbers.len() == count * width { Ok(numbers) } else { Err(overrun(index)) }
            };
        let layout = (kind, width, accessor.normalized);
        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        let mut numbers = accessor
            .buffer_view
            .map_or_else(|| Ok(vec![0.0; count * width]), |view| read(view, offset, count, layout))?;
        if let Some(sparse) = &accessor.sparse {
            let Checked::Valid(IndexComponentType(kind)) = sparse.indices.component_type else {
                return Err(overrun(index));
            };
            let changes = (sparse.count.0 as usize).min(count);
            let places = read(sparse.indices.buffer_view, sparse.indices.byte_offset.0, changes, (kind, 1, false))?;
            let values = read(sparse.values.buffer_view, sparse.values.byte_offset.0, changes, layout)?;
            for (place, value) in places.into_iter().zip(values.chunks(width)) {
                numbers.chunks_mut(width).nth(place as usize).ok_or_else(|| overrun(index))?.copy_from_slice(value);
            }
        }
        if numbers.iter().all(|number| number.is_finite()) {
            Ok(numbers)
        } else {
            Err(unsound(format!("accessor {index} holds a number that is not finite")))
        }
    }
}

fn overrun(index: Index<Accessor>) -> Diagnostic {
    unsound(format!("accessor {index} claims more than its buffer view holds"))
}

/// With `is_share`, a whole number is a share of its type's largest.
fn number(bytes: &[u8], kind: ComponentType, is_share: bool) -> f64 {
    let word: [u8; 4] = std::array::from_fn(|i| bytes.get(i).copied().unwrap_or(0));
    let (value, full) = match kind {
        ComponentType::F32 => (f32::from_le_bytes(word).into(), 1.0),
        ComponentType::I8 => (f64::from(word[0] as i8), 127.0),
        ComponentType::I16 => (i16::from_le_bytes([word[0], word[1]]).into(), 32767.0),
        _ => (u32::from_le_bytes(word).into(), ((1u64 << (8 * bytes.len())) - 1) as f64),
    };
    if is_share { (value / full).max(-1.0) } else { value }
}
