//! Materials, and the variants that restyle a finished model.

use std::sync::Arc;

use ecow::EcoString;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use vxs_ir::{Action, Code, Edit, Filter, MaterialId, Operation, Origin, Paint, PartId, Recipe, Transform};

use super::{Evaluator, Outcome, Reference};
use crate::eval::statement::field::{Ink, Selection};
use crate::eval::value::{NamedMaterial, Value};
use crate::syntax::{Name, Statement};

/// For each variant, its first statement and its `[from, to]` replacements.
pub(super) type Variants = IndexMap<EcoString, (Origin, Vec<[Ink; 2]>), FxBuildHasher>;

impl Evaluator<'_> {
    pub(crate) fn define_material(
        &mut self,
        name: Reference,
        recipe: &Recipe,
        tile: Option<i64>,
        statement: &Statement,
    ) -> Outcome<()> {
        self.spend(40, statement.span)?;
        let material = self.material_value(name.text.clone(), recipe, tile);
        self.declare_value(&Name { text: name.text, span: name.span }, Ok(material), statement.is_exported)
    }

    pub(super) fn material_value(&mut self, name: EcoString, recipe: &Recipe, tile: Option<i64>) -> Value {
        let paint = self.builder.named_paint(&name, recipe, tile);
        let tones = paint.tones().iter().map(|&tone| self.builder.palette()[tone].color).collect();
        Value::Material(NamedMaterial { name, recipe: *recipe, tile, tones, paint }.into())
    }

    /// Declares the palette of the options, unless the script has one of its own.
    pub(super) fn apply_default_palette(&mut self) {
        if !self.options.palette.is_empty() && !self.builder.has_declared_colors() {
            self.builder.declare_colors(self.options.palette.iter().copied());
            self.options.snaps.then(|| self.builder.snap_colors(Origin::default()));
        }
    }

    pub(crate) fn paint(&mut self, ink: &Ink) -> Paint {
        match ink {
            Ink::Color(color) => self.builder.material(*color).into(),
            Ink::Material(material) => material.paint.refined(self.fineness),
        }
    }

    /// The palette entries that an ink matches: a material's own tones, or every entry that shows as a given colour.
    pub(crate) fn materials_of(&mut self, ink: &Ink) -> Arc<[MaterialId]> {
        let paint = self.paint(ink);
        let materials =
            if let Ink::Color(color) = ink { self.builder.palette().with_color(*color) } else { paint.tones() };
        self.budget.add(materials.len() as u64);
        materials.into()
    }

    pub(crate) fn filter(&mut self, selection: Option<Selection>) -> Option<Filter> {
        selection.map(|selection| self.filter_of(selection))
    }

    pub(super) fn filter_of(&mut self, selection: Selection) -> Filter {
        match selection {
            Selection::Filter(filter) => Filter::clone(&filter),
            Selection::Ink(ink) => Filter::Made(self.materials_of(&ink)),
        }
    }

    pub(crate) fn add_to_variant(&mut self, name: EcoString, swap: [Ink; 2], statement: &Statement) {
        let origin = self.origin(statement);
        self.variants.entry(name).or_insert((origin, Vec::new())).1.push(swap);
    }

    /// Recolours every part as the chosen variant says, once everything else has run.
    pub(super) fn apply_variant(&mut self, name: &str) {
        if self.problems.has_errors() {
            return;
        }
        let Some((origin, swaps)) = self.variants.get(name).cloned() else {
            let known = || self.variants.keys().map(EcoString::as_str);
            let hint = match known().collect::<Vec<_>>().join(", ") {
                none if none.is_empty() => "it has none; declare one with `define-variant`".into(),
                all => format!("its variants are {all}"),
            };
            let error = Code::UnknownVariant.error(format!("the script has no variant `{name}`"));
            return self.problems.add(error.with_hint(hint).suggesting(name, known()));
        };
        let color_of = |ink: &Ink| match ink {
            Ink::Color(color) => *color,
            Ink::Material(material) => material.recipe.color,
        };
        let [colors, of_materials] = [true, false].map(|is_color| {
            let chosen = swaps.iter().filter(|[from, _]| matches!(from, Ink::Color(_)) == is_color);
            Vec::from_iter(chosen.map(|[from, to]| (color_of(from), color_of(to))))
        });
        // Where a material is on either side, its whole look goes or comes. Elsewhere only the colour changes.
        let whole = swaps.iter().filter(|swap| swap.iter().any(|ink| matches!(ink, Ink::Material(_))));
        let whole = Vec::from_iter(whole.map(|[from, to]| (self.materials_of(from), to)));
        let mut shades = self.builder.restyle(&colors, &of_materials);
        whole.iter().flat_map(|(from, _)| from.iter()).for_each(|material| _ = shades.remove(material));
        let parts = (0..self.builder.parts().len()).map(|part| (PartId::new(part), None));
        let frames = self.builder.frames().enumerate().map(|(index, frame)| (frame.part, Some(index)));
        let mut actions = std::collections::BTreeMap::new();
        for (part, frame) in Vec::from_iter(parts.chain(frames)) {
            self.fineness = self.builder.fineness(part);
            let action = actions.entry(self.fineness).or_insert_with(|| {
                let swaps = whole.iter().map(|(from, to)| (from.clone(), self.paint(to)));
                let shades = shades.iter().map(|(&from, &to)| ([from].into(), to.into()));
                Action::Edit(Edit::Recolor(swaps.chain(shades).collect()).into())
            });
            let operation =
                Operation { action: action.clone(), transform: Transform::default(), origin: origin.clone() };
            let sculpted = match frame {
                Some(frame) => self.builder.sculpt_frame(frame, operation),
                None => self.builder.sculpt(part, operation),
            };
            let _ = self.accept(sculpted, origin.span);
        }
    }
}
