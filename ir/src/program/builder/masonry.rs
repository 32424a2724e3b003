//! When the tops of masonry are laid: before anything takes up their colours, and at the end.

use super::Builder;
use crate::base::Origin;
use crate::geometry::Transform;
use crate::sculpt::{Action, Edit, Operation};
use crate::voxel::Paint;

#[derive(Clone, Debug, Default)]
pub(super) struct Masonries {
    /// Each with the first statement that used it.
    paints: Vec<(Paint, Origin)>,
    /// Whether any sculpting has come since the tops were laid.
    is_rough: bool,
}

impl Masonries {
    pub(super) fn push(&mut self, operations: &mut Vec<Operation>, operation: Operation) {
        let takes_up_colors = !self.paints.is_empty() && operation.action.takes_up_colors();
        if takes_up_colors {
            self.pave(operations);
        }
        self.is_rough |= !takes_up_colors;
        for paint in operation.action.paints().into_iter().filter(|paint| paint.masonry().is_some()) {
            self.is_rough = true;
            if self.paints.iter().all(|(known, _)| known != paint) {
                self.paints.push((paint.clone(), operation.origin.clone()));
            }
        }
        operations.push(operation);
    }

    fn pave(&mut self, operations: &mut Vec<Operation>) {
        let is_rough = std::mem::take(&mut self.is_rough);
        operations.extend(self.paints.iter().filter(|_| is_rough).map(|(paint, origin)| Operation {
            action: Action::Edit(Edit::Pave(paint.clone()).into()),
            transform: Transform::default(),
            origin: origin.clone(),
        }));
    }
}

impl Builder {
    /// Returns whether there is any masonry.
    pub(super) fn pave(&mut self) -> bool {
        let parts = self.parts.values_mut().map(|draft| (&mut draft.masonries, &mut draft.operations));
        let frames = self.frames.values_mut().map(|draft| (&mut draft.masonries, &mut draft.operations));
        parts.chain(frames).fold(false, |has_any, (masonries, operations)| {
            masonries.pave(operations);
            has_any || !masonries.paints.is_empty()
        })
    }
}
