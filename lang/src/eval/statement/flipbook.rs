//! Flipbooks: other voxels for a part, and when they show.

use vxs_ir::Flip;

use super::field::{Millis, Name};
use super::{Body, Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome};
use crate::syntax::Statement;

statement! {
    /// Defines a frame: other voxels that a part can show in place of its own.
    ///
    /// A frame starts empty. To sculpt it, put shapes in its block, or give its name as their `part`. Frames show in
    /// pictures and exports, but not in part GLBs.
    pub(super) struct DefineFrame("define-frame", Cues, Rigs, "define-frame blink part=hull") {
        /// Its name.
        name("name"): Name,
        /// The part. A static model needs none.
        part("part"): Option<Name>,
    }
}

impl Run for DefineFrame {
    const BODY: Body = Body::Optional;

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let name = self.name.defined();
        let (part, _) = evaluator.part_or_root(self.part.as_ref(), statement)?;
        let defined = evaluator.builder.define_frame(&name, part);
        evaluator.accept_or_halt(defined, self.name.span)?;
        evaluator.run_supplying(&["part"], &name, statement)
    }
}

statement! {
    /// Makes an animation show a frame, from one time until the part's next frame.
    pub(super) struct ShowFrame("show-frame", Cues, Rigs, "show-frame animation=sweep frame=blink t-ms=0") {
        /// The animation.
        animation("animation"): Name,
        /// The frame. A part's name shows the part's own voxels, which also show before its first frame.
        frame("frame"): Name,
        /// The time.
        time_ms("t-ms"): Millis,
    }
}

impl Run for ShowFrame {
    fn run(self, evaluator: &mut Evaluator, _: &Statement) -> Outcome<()> {
        let (animation, _) = evaluator.existing_animation(&self.animation)?;
        let frame = evaluator.existing_frame(&self.frame);
        let part = match frame {
            Some(frame) => evaluator.builder.frames().nth(frame).map(|frame| frame.part).unwrap_or_default(),
            None => evaluator.existing_part(&self.frame)?.0,
        };
        evaluator.builder.add_flip(animation, Flip { time_ms: self.time_ms, part, frame });
        Ok(())
    }
}
