//! Flipbooks: other voxels for a part, and when they show.

use vxs_ir::{Code, Diagnostic, Flip};

use super::field::{Many, Millis, Name};
use super::{Body, Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome};
use crate::syntax::Statement;

/// What copying an operation, or showing a frame once more, costs in steps of evaluation.
const STEPS: usize = 30;

statement! {
    /// Defines a frame: other voxels that a part can show in place of its own.
    ///
    /// A frame starts empty, or as a copy. To sculpt it, put shapes in its block, or give its name as their `part`. A lamp
    /// or a marker there is present only while the frame shows. Frames show in pictures and exports, but not in part GLBs.
    pub(super) struct DefineFrame("define-frame", Cues, Rigs, "define-frame blink part=hull") {
        /// Its name.
        name("name"): Name,
        /// The part. By default it is that of `from`, and a static model needs none.
        part("part"): Option<Name>,
        /// The part or frame that it starts as a copy of, as that is sculpted so far.
        source("from"; never_supplied): Option<Name>,
    }
}

impl Run for DefineFrame {
    const BODY: Body = Body::Optional;

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let name = self.name.defined();
        let source = self.source.as_ref().map(|source| evaluator.part_or_frame(Some(source), statement)).transpose()?;
        let part = match source.filter(|_| self.part.is_none()) {
            Some((part, _)) => part,
            None => evaluator.part_or_root(self.part.as_ref(), statement)?.0,
        };
        let defined = evaluator.builder.define_frame(&name, part);
        let frame = evaluator.accept_or_halt(defined, self.name.span)?;
        if let Some((part, other)) = source.filter(|_| !evaluator.is_mirrored_repeat(statement, &name)) {
            let copied = evaluator.builder.copy_into_frame(frame, part, other);
            let count = evaluator.accept(copied, statement.span)?;
            evaluator.spend(STEPS * count, statement.span)?;
        }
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
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let (animation, _) = evaluator.existing_animation(&self.animation)?;
        let (part, frame) = evaluator.part_or_frame(Some(&self.frame), statement)?;
        evaluator.builder.add_flip(animation, Flip { time_ms: self.time_ms, part, frame });
        Ok(())
    }
}

statement! {
    /// Makes an animation show some frames in turn.
    pub(super) struct CycleFrames("cycle-frames", Cues, Rigs, "cycle-frames animation=sweep frames=[hull, blink] frame-ms=250") {
        /// The animation.
        animation("animation"): Name,
        /// The frames of one part, in order. The part's name shows its own voxels.
        frames("frames"): Many<Name>,
        /// How long each shows, over and over until the animation ends. By default, one round fills the period.
        frame_ms("frame-ms"): Option<Millis>,
    }
}

impl Run for CycleFrames {
    fn check(&self) -> Result<(), Diagnostic> {
        match self.frame_ms {
            Some(0) => Err(Code::OutOfRange.error("a frame cannot show for 0 ms").with_hint("give 1 or more")),
            _ => Ok(()),
        }
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let (animation, name) = evaluator.existing_animation(&self.animation)?;
        let frames = self.frames.iter().map(|frame| evaluator.part_or_frame(Some(frame), statement));
        let frames = frames.collect::<Outcome<Vec<_>>>()?;
        if let Some(stray) = frames.iter().position(|(part, _)| *part != frames[0].0) {
            let [first, stray] = [&self.frames[0], &self.frames[stray]];
            let error = Code::OutOfRange.error(format!("`{}` and `{}` are of different parts", first.text, stray.text));
            return Err(evaluator.report(error.with_hint("give each part a `cycle-frames` of its own").at(stray.span)));
        }
        let period = f64::from(evaluator.builder.period_ms(animation));
        let length = self.frame_ms.map_or(period / frames.len() as f64, f64::from).max(1.0);
        let count = (period / length - 1e-9).ceil() as usize;
        if count < frames.len() {
            let error = Code::OutOfRange
                .error(format!("`{name}` ends at {period} ms, before `{}` would show", self.frames[count].text));
            return Err(evaluator
                .report(error.with_hint("give it a longer period, or a shorter `frame-ms`").at(statement.span)));
        }
        evaluator.spend(STEPS * count, statement.span)?;
        for (nth, &(part, frame)) in frames.iter().cycle().take(count).enumerate() {
            evaluator.builder.add_flip(animation, Flip { time_ms: (nth as f64 * length).round() as u32, part, frame });
        }
        Ok(())
    }
}
