//! The builder's frames.

use super::Builder;
use super::masonry::Masonries;
use crate::base::{Code, Diagnostic, limits};
use crate::rig::{Flip, Frame, PartId};
use crate::sculpt::Operation;

#[derive(Debug)]
pub(super) struct FrameDraft {
    pub(super) frame: Frame,
    pub(super) operations: Vec<Operation>,
    pub(super) masonries: Masonries,
}

impl Builder {
    /// Defines an empty frame for a part, unless there is one of that name, and returns its index.
    pub fn define_frame(&mut self, name: &str, part: PartId) -> Result<usize, Diagnostic> {
        self.check_no_namesake(name, self.parts.index_of(name).is_some())?;
        match self.frame(name) {
            Some((index, frame)) if frame.part == part => Ok(index),
            Some((_, frame)) => {
                let message = format!("`{name}` is a frame of `{}` already", self.parts[frame.part].part.name);
                Err(Code::Redefinition.error(message).with_hint("choose another name"))
            }
            None => {
                let frame = Frame { name: name.into(), part };
                let (operations, masonries) = Default::default();
                self.frames.insert(name, FrameDraft { frame, operations, masonries }, "frames", limits::FRAMES)
            }
        }
    }

    pub fn frame(&self, name: &str) -> Option<(usize, &Frame)> {
        self.frames.index_of(name).map(|index| (index, &self.frames[index].frame))
    }

    pub fn frame_at(&self, index: usize) -> &Frame {
        &self.frames[index].frame
    }

    pub fn frames(&self) -> impl ExactSizeIterator<Item = &Frame> {
        self.frames.values().map(|draft| &draft.frame)
    }

    pub fn sculpt_frame(&mut self, frame: usize, mut operation: Operation) -> Result<(), Diagnostic> {
        self.admit(self.frames[frame].frame.part, &mut operation)?;
        let FrameDraft { operations, masonries, .. } = &mut self.frames[frame];
        masonries.push(operations, operation);
        Ok(())
    }

    /// Starts an empty frame as a copy of a part, or of another frame, as sculpted so far. Returns the number of
    /// operations that it took over.
    pub fn copy_into_frame(&mut self, frame: usize, part: PartId, source: Option<usize>) -> Result<usize, Diagnostic> {
        let (operations, masonries) = match source {
            Some(source) => (self.frames[source].operations.clone(), self.frames[source].masonries.clone()),
            None => (self.parts[part].operations.clone(), self.parts[part].masonries.clone()),
        };
        if self.fineness(part) != self.fineness(self.frames[frame].frame.part) {
            let error =
                Code::Redefinition.error(format!("`{}` has voxels of another size", self.parts[part].part.name));
            return Err(error.with_hint("give both parts the same `voxel`"));
        }
        let draft = &mut self.frames[frame];
        if !draft.operations.is_empty() {
            let error = Code::Redefinition.error(format!("`{}` is sculpted already", draft.frame.name));
            return Err(error.with_hint("give `from` where the frame is first defined"));
        }
        (draft.operations, draft.masonries) = (operations, masonries);
        Ok(draft.operations.len())
    }

    pub fn period_ms(&self, animation: usize) -> u32 {
        self.animations[animation].animation.period_ms
    }

    /// Makes an animation show a frame, in place of any that it showed for that part from that time.
    pub fn add_flip(&mut self, animation: usize, flip: Flip) {
        self.animations[animation].flips.insert((flip.time_ms, flip.part), flip);
    }

    pub(super) fn check_no_namesake(&self, name: &str, is_taken: bool) -> Result<(), Diagnostic> {
        if is_taken {
            let error = Code::NameClash.error(format!("`{name}` cannot be both a part and a frame"));
            return Err(error.with_hint("choose another name"));
        }
        Ok(())
    }
}
