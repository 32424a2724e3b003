//! Materials and variants.

use vxs_ir::{Axis, Code, Color, Diagnostic, Finish, Recipe, Seed, Style};

use super::field::{Count, Ink, Name, OneOf, Position, Radius, Share, Triple};
use super::{Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome};
use crate::syntax::{Statement, is_word};

statement! {
    /// Defines a material, whose name then works wherever a colour does.
    ///
    /// Unless it has `follow`, its pattern keeps to the model's coordinates, so it lines up across statements and parts. It
    /// has few tones, so that faces still merge. Metal, glass and light show in pictures and exports; part GLBs have only its colours.
    pub(super) struct DefineMaterial("define-material", Materials, Declares, "define-material wall style=brick color=#a5533b accent=#cfc4b0") {
        /// Its name, which is bound as `let` binds one.
        name("name"): Name,
        /// Its pattern.
        style("style"): OneOf<Style> = "plain",
        /// Its main colour.
        color("color"): Color,
        /// The colour of the mortar or the seams, or the far end of its range of tones. By default it is derived from
        /// `color`.
        accent("accent"): Option<Color>,
        /// The scale of the pattern, in cells. By default a course of bricks is 3, a plank 4, a stone 6, a cluster 3
        /// and a stripe 2, and a gradient spans the volume. Those sizes are for 16 `voxels-per-metre`, and scale with
        /// it.
        size("size"): Option<Radius>,
        /// The number of tones in a grain or a gradient, from 2 to 16.
        tones("tones"): Count<2, 16> = 4.0,
        /// What courses stack along, planks run along, and stripes and gradients follow.
        axis("axis"): OneOf<Axis> = "y",
        /// The cell that the pattern starts from.
        offset("offset", ["offset-x", "offset-y", "offset-z"]): Triple<Position> = [0.0; 3],
        /// The random seed for the pattern.
        seed("seed"): Seed = 0.0,
        /// Makes the pattern repeat exactly after this many cells, so that tiles meet with no seam. It then moves and turns
        /// with each `use`, so that copies are alike.
        tile("tile"): Option<Count<2, 2048>>,
        /// Lays the pattern out in each shape's own coordinates: planks along a hull, tiles down a roof, rings round a
        /// bent tail. `axis=y` is then along the shape, or from a sheet's first row to its last, and `axis=x` is across.
        follows("follow"; never_supplied): bool = false,
        /// Shades it by the overall form in place of each step, in pictures, the viewer and exported normals. Edges stay
        /// sharp, and the outline stays voxels.
        is_smooth("smooth"; never_supplied): bool = false,
        /// How metallic it is.
        metal("metal"): Share<100> = 0.0,
        /// 0% is a mirror. By default it is 100%, or 35% for metal and 10% for glass.
        roughness("roughness"): Option<Share<100>>,
        /// How much shows through it. `true` is 60%.
        glass("glass"): Share<60> = 0.0,
        /// How much of its colour it gives off as light.
        glow("glow"): Share<100> = 0.0,
        /// The colour that it glows in at night, as a window does.
        night("night"): Option<Color>,
    }
}

impl Run for DefineMaterial {
    fn check(&self) -> Result<(), Diagnostic> {
        let error = || Code::UnsafeName.error(format!("{:?} cannot be a material's name", self.name.text));
        is_word(&self.name.text)
            .then_some(())
            .ok_or_else(|| error().with_hint("it is used as a variable, so it must be one word").at(self.name.span))
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let Self { style, color, accent, size, axis, offset, seed, is_smooth, follows, .. } = self;
        let usual_roughness = if self.glass > 0.0 {
            0.1
        } else if self.metal > 0.0 {
            0.35
        } else {
            1.0
        };
        let mut finish = Finish::default();
        [finish.opacity, finish.metal, finish.roughness, finish.glow] =
            [1.0 - self.glass, self.metal, self.roughness.unwrap_or(usual_roughness), self.glow]
                .map(|share| (100.0 * share).round() as u8);
        finish.night = self.night;
        let recipe = Recipe {
            style,
            color,
            accent,
            size,
            tones: self.tones as usize,
            axis,
            offset,
            seed,
            finish,
            is_smooth,
            follows,
        };
        evaluator.define_material(self.name, &recipe, self.tile.map(i64::from), statement)
    }
}

statement! {
    /// Adds a replacement of colours to a variant, for `--variant NAME`.
    ///
    /// It applies to the finished model. All of a variant's replacements happen at once, in every part, and change no
    /// shape. Whatever `darken`, `lighten`, `mix` or a pattern has made of a colour follows it, and keeps its finish.
    pub(super) struct DefineVariant("define-variant", Materials, Declares, "define-variant desert from=#56684a to=#d9c08c") {
        /// Its name.
        name("name"): Name,
        /// The colour or material to replace.
        from("from"): Ink,
        /// The new one.
        to("to"): Ink,
    }
}

impl Run for DefineVariant {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        evaluator.add_to_variant(self.name.text, [self.from, self.to], statement);
        Ok(())
    }
}
