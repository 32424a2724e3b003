//! Statements that steer the lints.

use vxs_ir::lint::Lint;
use vxs_ir::{Allowance, Choice, Code};

use super::field::{Colors, Many, OneOf, Pattern, Text};
use super::{Body, Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome};
use crate::syntax::Statement;

statement! {
    /// Silences one lint, where what it reports is intended.
    ///
    /// With `parts` it holds only between those: `allow passes-through parts=[sword, scabbard]`. With a block it holds
    /// for the statements inside, and for whatever names a part, a joint or an animation that is defined there:
    /// `allow clipped { fill-sphere … }`. With neither it holds for the whole script. Say why in a comment.
    pub(super) struct Allow("allow", Lints, Declares, "allow floating-voxels") {
        /// The lint's code.
        lint("name"): OneOf<Lint>,
        /// The parts, where `*` stands for any text. A fault between two parts is silenced if they fit two items. A lone
        /// name covers all that part's faults, and a lone pattern those among its parts.
        parts("parts"; never_supplied): Option<Many<Pattern>>,
    }
}

impl Run for Allow {
    const BODY: Body = Body::Optional;

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        if statement.body.is_none() && self.parts.is_none() && !evaluator.is_at_top_level() {
            let error = Code::Misplaced.error("`allow` without a block holds for the whole script");
            return Err(evaluator.report(
                error.with_hint("give it `parts` or a block, or move it to the top level").at(statement.span),
            ));
        }
        let parts = self.parts.iter().flatten().map(|part| part.candidates().map(Into::into).collect());
        let allowance = Allowance {
            code: self.lint.word(),
            statement: Some(statement.span),
            block: statement.body.as_ref().map(|_| statement.extent()),
            parts: parts.collect(),
        };
        evaluator.spend(allowance.parts.len(), statement.span)?;
        evaluator.builder.open_allowance(allowance);
        let outcome = evaluator.run_in_place(statement);
        evaluator.builder.close_allowance();
        outcome
    }
}

statement! {
    /// Declares the colours that the model may use.
    ///
    /// They may come from a file, as `palette("dungeon.gpl")`. Any other colour gets the lint `off-palette`. Their
    /// order is that of the indices in a `.vox` and of the texels in a GLB, so that models with one palette share one
    /// texture. A second palette adds to the first.
    pub(super) struct DefinePalette("define-palette", Lints, Declares, "define-palette colors=[#56684a, #8a6f4d]") {
        /// The colours.
        colors("colors"): Colors,
        /// Whether every colour of the finished model goes to the declared one that looks nearest.
        snaps("snap"): bool = false,
    }
}

impl Run for DefinePalette {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        evaluator.spend(self.colors.len(), statement.span)?;
        evaluator.builder.declare_colors(self.colors);
        if self.snaps {
            evaluator.builder.snap_colors(evaluator.origin(statement));
        }
        Ok(())
    }
}

statement! {
    /// Gives a warning of the script's own, as the lint `script-warning`.
    pub(super) struct Warn("warn", Structure, ScriptOnly, "warn text=\"the wheels are too small to turn\"") {
        /// What it says.
        text("text"): Text,
    }
}

impl Run for Warn {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        const LONGEST: usize = 1000;
        let message = self.text.0.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect();
        evaluator.builder.warn(message, evaluator.origin(statement));
        Ok(())
    }
}
