//! What each format's module declares, so that the rest of the crate needs no list of formats.

use super::draft::Draft;
use super::{Companion, Losses, ReadOptions, WriteOptions};
use crate::base::Diagnostic;
use crate::program::Model;

/// How one format is recognised, read and written.
pub(super) struct Codec {
    /// The file extensions that identify the format when the content is damaged.
    pub(super) endings: &'static [&'static str],
    pub(super) sign: Sign,
    pub(super) read: fn(&mut Input) -> Result<Draft, Diagnostic>,
    pub(super) writer: Option<Writer>,
}

pub(super) enum Sign {
    /// Its header's numbers agree with each other. This is tried first, since such a header can match a mark by chance.
    Consistent(fn(&[u8]) -> bool),
    /// It starts with one of these.
    Marks(&'static [&'static [u8]]),
    /// Its start can be read as this format. This is tried last.
    Plausible(fn(&[u8]) -> bool),
}

pub(super) struct Writer {
    /// Returns the main file.
    pub(super) write: fn(&Model, &mut Output) -> Result<Vec<u8>, Diagnostic>,
    pub(super) holds: &'static [Content],
}

/// Something that only some formats can hold.
#[derive(PartialEq)]
pub(super) enum Content {
    Joints,
    Frames,
    Finishes,
    /// Fine parts, sockets and events.
    Bones,
}

pub(super) struct Input<'a> {
    /// The bytes of the first file.
    pub(super) bytes: &'a [u8],
    /// The name and bytes of each file. Only pictures come several at once.
    pub(super) files: &'a [(&'a str, &'a [u8])],
    /// The index of the file that an error is about.
    pub(super) at_fault: usize,
    pub(super) options: &'a ReadOptions,
    pub(super) companion: Companion<'a>,
}

pub(super) struct Output<'a> {
    /// What the files' names start with.
    pub(super) stem: &'a str,
    pub(super) options: &'a WriteOptions,
    pub(super) losses: Losses,
    pub(super) choices: Vec<String>,
    pub(super) cube_count: Option<usize>,
    /// The name and bytes of each file that goes with the main one.
    pub(super) beside: Vec<(String, Vec<u8>)>,
}

impl Sign {
    /// If the bytes match this sign, its rank. The format with the lowest rank wins.
    pub(super) fn rank_in(&self, bytes: &[u8]) -> Option<u8> {
        match self {
            Self::Consistent(test) => test(bytes).then_some(0),
            Self::Marks(marks) => marks.iter().any(|mark| bytes.starts_with(mark)).then_some(1),
            Self::Plausible(test) => test(bytes).then_some(2),
        }
    }
}
