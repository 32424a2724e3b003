//! Changes to a text, and the way back from the changed text to the one that the user has.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    pub bytes: Range<usize>,
    pub text: String,
}

/// A text with splices made in it. They are in order, and do not overlap.
pub fn spliced(text: &str, splices: &[Splice]) -> String {
    let mut edited = String::with_capacity(text.len());
    let mut done = 0;
    for splice in splices {
        edited.extend([&text[done..splice.bytes.start], &splice.text]);
        done = splice.bytes.end;
    }
    edited + &text[done..]
}

/// Takes places in a spliced text back to the original.
#[derive(Default)]
pub(super) struct WayBack {
    /// For each splice, its bytes in the new text and in the old.
    moved: Vec<[Range<usize>; 2]>,
}

impl WayBack {
    pub(super) fn new(splices: &[Splice]) -> Self {
        let mut growth = 0;
        let moved = splices.iter().map(|Splice { bytes, text }| {
            let start = bytes.start.saturating_add_signed(growth);
            growth += text.len() as isize - bytes.len() as isize;
            [start..start + text.len(), bytes.clone()]
        });
        Self { moved: moved.collect() }
    }

    /// A place within a splice goes to the start of what that replaced.
    #[inline]
    pub(super) fn place(&self, at: u32) -> u32 {
        let earlier = &self.moved[..self.moved.partition_point(|[new, _]| new.start <= at as usize)];
        let Some([new, old]) = earlier.last() else { return at };
        (at as usize).checked_sub(new.end).map_or(old.start, |past| old.end + past) as u32
    }
}
