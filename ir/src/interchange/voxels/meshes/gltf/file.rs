//! A glTF file's JSON, and the numbers in its buffers. Every index and count is checked before it is used.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

use glam::DVec4;

use super::schema::{Accessor, Root, Whole};
use crate::base::{Code, Diagnostic, limits};
use crate::interchange::voxels::MOST_BYTES;
use crate::interchange::voxels::bytes::Reader;
use crate::interchange::voxels::codec::Input;
use crate::interchange::voxels::decode::text_of;
use crate::interchange::voxels::meshes::read_named;

/// The most numbers that are read from a file's accessors. One that is used twice counts twice.
const MOST_NUMBERS: u64 = 100_000_000;

pub(super) struct File<'a> {
    pub(super) root: Root,
    /// A fault counts only if the buffer is needed.
    buffers: Vec<Result<Cow<'a, [u8]>, Diagnostic>>,
    /// For each view that is compressed, its bytes once they are needed.
    unpacked: Vec<OnceCell<Option<Vec<u8>>>>,
    numbers_read: Cell<u64>,
}

/// How one number is stored.
#[derive(Clone, Copy)]
pub(super) struct Component {
    code: usize,
    size: usize,
    /// What stands for 1.
    pub(super) full: f64,
}

pub(super) fn unsound(cause: impl std::fmt::Display) -> Diagnostic {
    Code::BadFile.error(format!("not a sound glTF file: {cause}")).with_hint("it may be cut short or damaged")
}

pub(super) fn get<'a, T>(list: &'a [T], index: Whole, kind: &str) -> Result<&'a T, Diagnostic> {
    list.get(index.0).ok_or_else(|| unsound(format!("there is no {kind} {index}")))
}

/// The bytes that a URI stands for. Nothing is ever fetched from a network.
pub(super) fn fetch(input: &mut Input, uri: &str) -> Result<Vec<u8>, Diagnostic> {
    match data_url::DataUrl::process(uri) {
        Ok(data) => data.decode_to_vec().map(|(bytes, _)| bytes).map_err(|_| unsound("a data URI is not base64")),
        Err(_) => read_named(input, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy()),
    }
}

/// A GLB's JSON, and its buffer if it has one.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Diagnostic> {
    let mut reader = Reader::new("glTF", bytes);
    reader.mark(b"glTF")?;
    if reader.u32("a version")? != 2 {
        return Err(Code::UnknownFormat.error("only version 2 of glTF can be read"));
    }
    let end = (reader.u32("a length")? as usize).min(bytes.len());
    let length = reader.u32("a length")?;
    reader.mark(b"JSON")?;
    let json = reader.take(length, "its JSON")?;
    if reader.at + 8 > end {
        return Ok((json, None));
    }
    let length = reader.u32("a length")?;
    let is_buffer = reader.array("a chunk's name")? == *b"BIN\0";
    Ok((json, is_buffer.then(|| reader.take(length, "its buffer")).transpose()?))
}

impl<'a> File<'a> {
    pub(super) fn open(input: &mut Input<'a>) -> Result<Self, Diagnostic> {
        let (json, mut own) = if input.bytes.starts_with(b"glTF") { chunks(input.bytes)? } else { (input.bytes, None) };
        let root: Root = serde_json::from_str(text_of(json).trim_end_matches('\0')).map_err(unsound)?;
        let mut buffers = Vec::new();
        let packed = root.buffer_views.iter().filter_map(|view| view.extensions.meshopt.as_ref());
        let mut total =
            packed.map(|view| view.count.0.saturating_mul(view.byte_stride.0.max(4))).fold(0, usize::saturating_add);
        for buffer in &root.buffers {
            let bytes = match &buffer.uri {
                Some(uri) => fetch(input, uri).map(Cow::Owned),
                None => own.take().map(Cow::Borrowed).ok_or_else(|| unsound("a buffer has no data")),
            };
            total = total.saturating_add(bytes.as_ref().map_or(0, |bytes| bytes.len()).max(MOST_BYTES >> 12));
            if total > 2 * MOST_BYTES {
                return Err(limits::exceeded("its buffers are too large", format!("{} MiB", MOST_BYTES >> 19)));
            }
            buffers.push(bytes);
        }
        let unpacked = vec![OnceCell::new(); root.buffer_views.len()];
        Ok(Self { root, buffers, unpacked, numbers_read: Cell::new(0) })
    }

    pub(super) fn view(&self, index: Whole) -> Result<&[u8], Diagnostic> {
        let view = get(&self.root.buffer_views, index, "buffer view")?;
        let stored = |buffer: Whole, start: Whole, length: Whole| {
            let buffer = get(&self.buffers, buffer, "buffer")?.as_ref().map_err(Diagnostic::clone)?;
            let bytes = buffer.get(start.0..).and_then(|rest| rest.get(..length.0));
            bytes.ok_or_else(|| unsound(format!("buffer view {index} goes past the end of its buffer")))
        };
        let Some(meshopt) = &view.extensions.meshopt else {
            return stored(view.buffer, view.byte_offset, view.byte_length);
        };
        let packed = stored(meshopt.buffer, meshopt.byte_offset, meshopt.byte_length)?;
        let bytes = self.unpacked[index.0].get_or_init(|| super::meshopt::decode(meshopt, packed));
        bytes.as_deref().ok_or_else(|| unsound(format!("buffer view {index} cannot be decoded with meshopt")))
    }

    pub(super) fn accessor(&self, index: Whole) -> Result<&Accessor, Diagnostic> {
        get(&self.root.accessors, index, "accessor")
    }

    /// An accessor's count, once it is known to fit its data.
    pub(super) fn count(&self, index: Whole) -> Result<usize, Diagnostic> {
        let accessor = self.accessor(index)?;
        let view = accessor.buffer_view.map(|view| self.view(view)).transpose()?;
        let room = view.map_or(MOST_NUMBERS as usize, <[u8]>::len);
        if accessor.count.0 > room { Err(overrun(index)) } else { Ok(accessor.count.0) }
    }

    /// Counts numbers against the limit, before they are read.
    pub(super) fn admit(&self, numbers: usize) -> Result<(), Diagnostic> {
        self.numbers_read.set(self.numbers_read.get().saturating_add(numbers as u64));
        if self.numbers_read.get() > MOST_NUMBERS {
            return Err(limits::exceeded("it holds too much", format!("{} numbers", limits::grouped(MOST_NUMBERS))));
        }
        Ok(())
    }

    /// Parts that the accessor does not have are 1.
    pub(super) fn vectors(&self, index: Whole) -> Result<Vec<DVec4>, Diagnostic> {
        Ok(vectors(&self.numbers(index)?, self.count(index)?))
    }

    /// Every part of every element. They are all finite.
    pub(super) fn numbers(&self, index: Whole) -> Result<Vec<f64>, Diagnostic> {
        let numbers = self.any_numbers(index)?;
        if numbers.iter().all(|number| number.is_finite()) {
            Ok(numbers)
        } else {
            Err(unsound(format!("accessor {index} holds a number that is not finite")))
        }
    }

    pub(super) fn any_numbers(&self, index: Whole) -> Result<Vec<f64>, Diagnostic> {
        const SHAPES: [(&str, usize); 5] = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let accessor = self.accessor(index)?;
        let count = self.count(index)?;
        let unknown = || unsound(format!("accessor {index} has an unknown type"));
        let component = Component::of(accessor).ok_or_else(unknown)?;
        let &(_, width) = SHAPES.iter().find(|(name, _)| *name == accessor.shape).ok_or_else(unknown)?;
        self.admit(count * width)?;
        let read = |source: &Accessor, count: usize, component: Component, width: usize| {
            let Some(view) = source.buffer_view else { return Ok(vec![0.0; count * width]) };
            let bytes = self.view(view)?.get(source.byte_offset.0..).unwrap_or_default();
            let stride = self.root.buffer_views[view.0].byte_stride.0.max(width * component.size);
            let parts =
                bytes.chunks(stride).take(count).flat_map(|element| element.chunks_exact(component.size).take(width));
            let numbers: Vec<_> = parts.map(|bytes| component.number(bytes)).collect();
            if numbers.len() == count * width { Ok(numbers) } else { Err(overrun(index)) }
        };
        let mut numbers = read(accessor, count, component, width)?;
        if let Some(sparse) = &accessor.sparse {
            let changes = sparse.count.0.min(count);
            let places = read(&sparse.indices, changes, Component::of(&sparse.indices).ok_or_else(unknown)?, 1)?;
            let values = read(&sparse.values, changes, component, width)?;
            for (place, value) in places.into_iter().zip(values.chunks(width)) {
                numbers.chunks_mut(width).nth(place as usize).ok_or_else(|| overrun(index))?.copy_from_slice(value);
            }
        }
        Ok(numbers)
    }
}

/// Cuts numbers into this many vectors. Parts that they do not have are 1.
pub(super) fn vectors(numbers: &[f64], count: usize) -> Vec<DVec4> {
    let vector = |parts: &[f64]| DVec4::from_array(std::array::from_fn(|i| parts.get(i).copied().unwrap_or(1.0)));
    numbers.chunks((numbers.len() / count.max(1)).max(1)).map(vector).collect()
}

fn overrun(index: Whole) -> Diagnostic {
    unsound(format!("accessor {index} claims more than its buffer view holds"))
}

impl Component {
    const I8: usize = 5120;
    const U8: usize = 5121;
    const I16: usize = 5122;
    const U16: usize = 5123;
    const U32: usize = 5125;
    const F32: usize = 5126;

    pub(super) fn of(accessor: &Accessor) -> Option<Self> {
        let code = accessor.component_type.0;
        let (size, largest) = match code {
            Self::I8 => (1, 127.0),
            Self::U8 => (1, 255.0),
            Self::I16 => (2, 32767.0),
            Self::U16 => (2, 65535.0),
            Self::U32 => (4, u32::MAX.into()),
            Self::F32 => (4, 1.0),
            _ => return None,
        };
        Some(Self { code, size, full: if accessor.normalized { largest } else { 1.0 } })
    }

    fn number(self, bytes: &[u8]) -> f64 {
        let word: [u8; 4] = std::array::from_fn(|i| bytes.get(i).copied().unwrap_or(0));
        let value = match self.code {
            Self::F32 => f32::from_le_bytes(word).into(),
            Self::I8 => f64::from(word[0] as i8),
            Self::I16 => i16::from_le_bytes([word[0], word[1]]).into(),
            _ => u32::from_le_bytes(word).into(),
        };
        if self.full > 1.0 { (value / self.full).max(-1.0) } else { value }
    }
}
