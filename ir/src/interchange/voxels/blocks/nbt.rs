//! Minecraft's trees of tags. They are big-endian and gzipped in the Java edition, and little-endian in Bedrock.

use std::borrow::Cow;
use std::io::{Read, Write};

use na_nbt::{BE, CompoundOwn, CompoundRef, LE, ListRef, ValueRef, VisitRef, Writable};

use crate::base::{Code, Diagnostic, limits};
use crate::geometry::Cell;

pub(super) const GZIP: &[u8] = b"\x1f\x8b\x08";
pub(super) const MOST_BYTES: usize = 128 << 20;
const MOST_TAGS: usize = 8_000_000;
/// Blocks and their palettes lie no deeper than this.
const DEPTH: usize = 8;

/// The little that we need to know of a tag.
pub(super) enum Tag {
    Number(i64),
    Text(String),
    Bytes(Vec<u8>),
    Numbers(Vec<i64>),
    List(Vec<Tag>),
    Fields(Vec<(String, Tag)>),
    Other,
}

/// A compound of the NBT crate's, from keys and values.
macro_rules! compound {
    ($($key:literal: $value:expr),* $(,)?) => {{
        let mut compound = na_nbt::CompoundOwn::default();
        $(compound.insert($key, $value);)*
        compound
    }};
}

/// The same for a list, from anything that can be iterated.
macro_rules! list {
    ($items:expr) => {{
        let mut list = na_nbt::ListOwn::default();
        $items.into_iter().for_each(|item| list.push(item));
        list
    }};
}

pub(super) use {compound, list};

pub(super) fn damaged(cause: impl std::fmt::Display) -> Diagnostic {
    Code::BadFile.error(format!("not a sound Minecraft file: {cause}")).with_hint("it may be cut short or damaged")
}

pub(super) fn too_large() -> Diagnostic {
    limits::exceeded("it has too many blocks", format!("{} MiB without compression", MOST_BYTES >> 20))
}

pub(super) fn from_java(bytes: &[u8]) -> Result<Tag, Diagnostic> {
    let mut plain = Cow::Borrowed(bytes);
    if bytes.starts_with(GZIP) {
        let mut inflated = Vec::new();
        flate2::read::GzDecoder::new(bytes).take(MOST_BYTES as u64 + 1).read_to_end(&mut inflated).map_err(damaged)?;
        plain = inflated.into();
    }
    if plain.len() > MOST_BYTES {
        return Err(too_large());
    }
    Tag::of(&na_nbt::read_borrowed::<BE>(&plain).map_err(damaged)?.root(), DEPTH, &mut 0)
}

pub(super) fn from_bedrock(bytes: &[u8]) -> Result<Tag, Diagnostic> {
    if bytes.len() > MOST_BYTES {
        return Err(too_large());
    }
    Tag::of(&na_nbt::read_borrowed::<LE>(bytes).map_err(damaged)?.root(), DEPTH, &mut 0)
}

pub(super) fn to_java(name: &str, root: &CompoundOwn<BE>) -> Result<Vec<u8>, Diagnostic> {
    let mut plain = root.write_to_vec::<BE>();
    // The crate gives every root an empty name.
    plain.splice(1..3, (name.len() as u16).to_be_bytes().into_iter().chain(name.bytes()));
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(&plain).and_then(|()| encoder.finish()).map_err(|error| Code::Io.error(error.to_string()))
}

impl Tag {
    fn of<'a>(value: &impl ValueRef<'a>, depth: usize, count: &mut usize) -> Result<Self, Diagnostic> {
        *count += 1;
        if *count > MOST_TAGS {
            return Err(limits::exceeded("it has too many tags", limits::grouped(MOST_TAGS as u64)));
        }
        value.visit(|value| {
            Ok(match value {
                VisitRef::Byte(&number) => Self::Number(number.into()),
                VisitRef::Short(&number) => Self::Number(number.into()),
                VisitRef::Int(&number) => Self::Number(number.into()),
                VisitRef::String(text) => Self::Text(text.decode_lossy().into()),
                VisitRef::ByteArray(bytes) => Self::Bytes(bytemuck::cast_slice(bytes).into()),
                VisitRef::IntArray(numbers) => Self::Numbers(numbers.iter().map(|own| own.get().into()).collect()),
                VisitRef::LongArray(numbers) => Self::Numbers(numbers.iter().map(|own| own.get()).collect()),
                VisitRef::List(items) if depth > 0 => {
                    let whole = |item| ValueRef::into_::<na_nbt::tag::Int>(item).map(i64::from);
                    match items.iter().map(whole).collect::<Option<Vec<_>>>().filter(|numbers| !numbers.is_empty()) {
                        Some(numbers) => Self::Numbers(numbers),
                        None => Self::List(
                            items.iter().map(|item| Self::of(&item, depth - 1, count)).collect::<Result<_, _>>()?,
                        ),
                    }
                }
                VisitRef::Compound(fields) if depth > 0 => {
                    let mut own = Vec::new();
                    for (key, value) in fields.iter() {
                        own.push((key.decode_lossy().into(), Self::of(&value, depth - 1, count)?));
                    }
                    Self::Fields(own)
                }
                _ => Self::Other,
            })
        })
    }

    pub(super) fn fields(&self) -> &[(String, Tag)] {
        if let Self::Fields(fields) = self { fields } else { &[] }
    }

    /// `Other` if it is missing.
    pub(super) fn get(&self, key: &str) -> &Self {
        self.fields().iter().find(|field| field.0 == key).map_or(&Self::Other, |field| &field.1)
    }

    pub(super) fn has(&self, key: &str) -> bool {
        !matches!(self.get(key), Self::Other)
    }

    pub(super) fn items(&self) -> &[Tag] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub(super) fn numbers(&self) -> &[i64] {
        if let Self::Numbers(numbers) = self { numbers } else { &[] }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        if let Self::Bytes(bytes) = self { bytes } else { &[] }
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub(super) fn number_at(&self, key: &str) -> Result<i64, Diagnostic> {
        if let Self::Number(number) = self.get(key) {
            Ok(*number)
        } else {
            Err(damaged(format!("it lacks the number `{key}`")))
        }
    }

    /// It may be a list, or have the fields x, y and z.
    pub(super) fn cell_at(&self, key: &str) -> Result<Cell, Diagnostic> {
        let own = self.get(key);
        let listed = Cell::try_from(own.numbers()).ok().filter(|cell| cell.iter().all(|&at| i32::try_from(at).is_ok()));
        let named = || Some([own.number_at("x").ok()?, own.number_at("y").ok()?, own.number_at("z").ok()?]);
        listed.or_else(named).ok_or_else(|| damaged(format!("`{key}` is not three numbers")))
    }
}
