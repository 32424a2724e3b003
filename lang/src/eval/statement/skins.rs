//! Lofts and sheets.

use vxs_ir::{Code, Diagnostic, Form, Loft, LoftFault, Skin};

use super::brush::{Figure, shape};
use super::field::{LoftAxis, Net, OneOf, Radius, Sections};
use super::{Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome};
use crate::syntax::Statement;

shape! {
    /// Fills a smooth skin through cross-sections: a hull, a torso, a neck, a horn.
    ///
    /// A section has a `center` cell, and a `size` (across, up) with `round`: 0%, the default, is a box, and 100% an
    /// ellipse. In place of those it may have an `outline` of points about the centre. Across and up are (x, y) for
    /// `axis=z`, (z, y) for `axis=x`, and (x, z) for `axis=y`. The skin passes through every section, and never swells
    /// beyond two neighbours. For an even width, put the centre at .5.
    pub(super) struct FillLoft(
        "fill-loft",
        Solids, Sculpts,
        "fill-loft sections=[(center=(8, 7, 0), size=(7, 5), round=60%), (center=(8, 5, 6), size=(13, 11), round=90%), (center=(8, 10, 15), size=(1, 3))] color=#96683c"
    ) {
        /// Two or more, in order.
        sections("sections"): Sections,
        /// What the sections stand across. By default it is the axis along which the centres spread most. With `path`
        /// they stand across the curve through the centres, and turn with it.
        axis("axis"): Option<OneOf<LoftAxis>>,
    }
}

impl Figure for FillLoft {
    fn check_form(&self) -> Result<(), Diagnostic> {
        self.loft(0.0).check().map_err(|fault| self.explain(fault))
    }

    fn form(&self, margin: f64) -> Result<Form, Diagnostic> {
        self.loft(margin).skin().map(Form::Skin).map_err(|fault| self.explain(fault))
    }
}

impl FillLoft {
    fn loft(&self, margin: f64) -> Loft {
        let sections: Vec<_> = self.sections.iter().map(|(section, _)| section.clone()).collect();
        let axis = self.axis.map_or_else(|| Some(Loft::usual_axis(&sections)), LoftAxis::axis);
        Loft { sections, axis, overhang: 0.5 + margin }
    }

    fn explain(&self, LoftFault(index): LoftFault) -> Diagnostic {
        let error = match self.loft(0.0).axis {
            Some(axis) => Code::OutOfRange
                .error(format!("this section is no further along {axis} than the one before it"))
                .with_hint("list the sections in order; for a shape that curls back, write `axis=path`"),
            None => {
                Code::OutOfRange.error("this section has the centre of the one before it").with_hint("move one of them")
            }
        };
        error.at(self.sections[index].1)
    }
}

shape! {
    /// Fills a smooth surface through rows of cells: a sail, a wing, a cape, a roof, a leaf.
    ///
    /// It has no holes, and its cells join by faces. Three rows of three make a belly. For a tip, repeat one point.
    pub(super) struct FillSheet(
        "fill-sheet",
        Solids, Sculpts,
        "fill-sheet points=[[(1, 15, 5), (8, 15, 6), (15, 15, 5)], [(0, 8, 6), (8, 8, 11), (16, 8, 6)], [(1, 0, 5), (8, 2, 8), (15, 0, 5)]] color=#e9dfc6"
    ) {
        /// Two or more rows, each of the same number of cells.
        points("points"): Net,
        /// How thick it is.
        thickness("thickness"): Radius = 1.0,
    }
}

impl Figure for FillSheet {
    fn check_form(&self) -> Result<(), Diagnostic> {
        if self.thickness == 0.0 {
            return Err(Code::OutOfRange
                .error("a sheet's thickness cannot be 0")
                .with_hint("the thinnest is `thickness=1`"));
        }
        Ok(())
    }

    fn form(&self, _: f64) -> Result<Form, Diagnostic> {
        let error = || Code::OutOfRange.error("these points span no surface").with_hint("for a line, use `fill-tube`");
        Skin::sheet(&self.points, self.thickness).map(Form::Skin).ok_or_else(error)
    }
}
