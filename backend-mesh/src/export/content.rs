//! The bytes of a file, of which the bulk is made only as it is written. So a large mesh is never whole in memory.

use std::io::{self, Write};

type Fill = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + Send + Sync>;

#[derive(Default)]
pub struct Content {
    pieces: Vec<Piece>,
    length: usize,
}

enum Piece {
    Held(Vec<u8>),
    Deferred(Fill),
}

impl Content {
    pub fn length(&self) -> usize {
        self.length
    }

    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        self.pieces.iter().try_for_each(|piece| match piece {
            Piece::Held(bytes) => out.write_all(bytes),
            Piece::Deferred(fill) => fill(out),
        })
    }

    pub fn to_vec(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.length);
        let written = self.write_to(&mut bytes);
        debug_assert!(written.is_ok() && bytes.len() == self.length, "a vector takes any bytes");
        bytes
    }

    pub(super) fn extend(&mut self, bytes: impl IntoIterator<Item = u8>) {
        if !matches!(self.pieces.last(), Some(Piece::Held(_))) {
            self.pieces.push(Piece::Held(Vec::new()));
        }
        if let Some(Piece::Held(held)) = self.pieces.last_mut() {
            self.length -= held.len();
            held.extend(bytes);
            self.length += held.len();
        }
    }

    /// Adds the `length` bytes that `fill` will write.
    pub(super) fn defer(
        &mut self,
        length: usize,
        fill: impl Fn(&mut dyn Write) -> io::Result<()> + Send + Sync + 'static,
    ) {
        self.pieces.push(Piece::Deferred(Box::new(fill)));
        self.length += length;
    }

    pub(super) fn pad_to(&mut self, length: usize) {
        self.extend(std::iter::repeat_n(0, length - self.length));
    }

    pub(super) fn prepend(&mut self, bytes: Vec<u8>) {
        self.length += bytes.len();
        self.pieces.insert(0, Piece::Held(bytes));
    }
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        Self { length: bytes.len(), pieces: vec![Piece::Held(bytes)] }
    }
}
