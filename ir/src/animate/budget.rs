//! The limit on the work of solving one model's motion.

use crate::base::{Diagnostic, limits};

/// A step is about the cost of one joint's matrix.
const MOST_STEPS: u64 = 25_000_000;

#[derive(Default)]
pub(crate) struct Budget(u64);

impl Budget {
    pub(super) fn spend(&mut self, steps: u64) -> Result<(), Diagnostic> {
        self.0 = self.0.saturating_add(steps);
        if self.0 > MOST_STEPS {
            let error = limits::exceeded(
                "the motion takes too much work to solve",
                format!("{} steps", limits::grouped(MOST_STEPS)),
            );
            return Err(
                error.with_hint("list fewer joints, or give each constraint and spring the `animation` that needs it")
            );
        }
        Ok(())
    }
}
