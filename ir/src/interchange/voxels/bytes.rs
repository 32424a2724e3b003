//! Reading little-endian bytes, with errors that say where and what was expected.

use crate::base::{Code, Diagnostic, limits};
use crate::geometry::Cell;

#[derive(Clone)]
pub(crate) struct Reader<'a> {
    format: &'static str,
    /// The file up to the end of what may be read.
    bytes: &'a [u8],
    pub(crate) at: usize,
}

pub(crate) fn fault(format: &str, at: usize, expected: impl std::fmt::Display) -> Diagnostic {
    Code::BadFile
        .error(format!("not a sound {format} file: at byte {at}, expected {expected}"))
        .with_hint("it may be cut short or damaged")
}

impl<'a> Reader<'a> {
    pub(crate) fn new(format: &'static str, bytes: &'a [u8]) -> Self {
        Self { format, bytes, at: 0 }
    }

    pub(crate) fn left(&self) -> usize {
        self.bytes.len() - self.at
    }

    /// An error that points `back` bytes before the current position.
    pub(crate) fn fault(&self, back: usize, expected: impl std::fmt::Display) -> Diagnostic {
        fault(self.format, self.at.saturating_sub(back), expected)
    }

    pub(crate) fn take(&mut self, count: impl TryInto<usize>, what: &str) -> Result<&'a [u8], Diagnostic> {
        let count = count.try_into().unwrap_or(usize::MAX);
        let taken = self.bytes[self.at..].get(..count);
        let taken = taken.ok_or_else(|| {
            self.fault(0, format!("{what} of {}, but there are {} left", limits::counted(count, "byte"), self.left()))
        })?;
        self.at += count;
        Ok(taken)
    }

    /// A reader for the next bytes alone.
    pub(crate) fn section(&mut self, count: u32, what: &str) -> Result<Self, Diagnostic> {
        let at = self.at;
        self.take(count, what).map(|_| Self { format: self.format, bytes: &self.bytes[..self.at], at })
    }

    pub(crate) fn array<const N: usize>(&mut self, what: &str) -> Result<[u8; N], Diagnostic> {
        self.take(N, what).map(|bytes| std::array::from_fn(|i| bytes[i]))
    }

    pub(crate) fn mark(&mut self, mark: &[u8]) -> Result<(), Diagnostic> {
        if self.take(mark.len(), "a mark")? == mark {
            Ok(())
        } else {
            Err(self.fault(mark.len(), format!("the mark \"{}\"", mark.escape_ascii())))
        }
    }

    pub(crate) fn u32(&mut self, what: &str) -> Result<u32, Diagnostic> {
        self.array(what).map(u32::from_le_bytes)
    }

    pub(crate) fn i32(&mut self, what: &str) -> Result<i32, Diagnostic> {
        self.array(what).map(i32::from_le_bytes)
    }

    /// A number that is at most `most`.
    pub(crate) fn count(&mut self, most: usize, what: &str) -> Result<usize, Diagnostic> {
        let count = self.u32(what)? as usize;
        if count <= most { Ok(count) } else { Err(self.fault(4, format!("{what} up to {most}, but found {count}"))) }
    }

    pub(crate) fn extents(&mut self) -> Result<Cell, Diagnostic> {
        let mut extent = || self.count(limits::EXTENT as usize, "an extent").map(|count| count as i64);
        Ok([extent()?, extent()?, extent()?])
    }

    pub(crate) fn point(&mut self, what: &str) -> Result<[f32; 3], Diagnostic> {
        let mut part = || self.array(what).map(f32::from_le_bytes);
        let point = [part()?, part()?, part()?];
        if point.iter().all(|part| part.abs() <= 1e6) {
            Ok(point)
        } else {
            Err(self.fault(12, format!("{what} within a million voxels")))
        }
    }
}

/// Appends little-endian words.
pub(crate) fn put(bytes: &mut Vec<u8>, words: impl IntoIterator<Item = i64>) {
    bytes.extend(words.into_iter().flat_map(|word| (word as u32).to_le_bytes()));
}
