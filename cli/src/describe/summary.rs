//! A model and its numbers in words.

use vxs_ir::limits::counted;
use vxs_ir::{Bounds, Cell, Model};

/// The counts and bounds that every command starts with.
pub(crate) fn headline(model: &Model) -> String {
    let parts = if model.program().is_rig() {
        format!(" in {}", counted(model.rig().parts.len(), "part"))
    } else {
        String::new()
    };
    format!("{}{parts}{}", counted(model.count(), "voxel"), span(model.bounds()))
}

pub(crate) fn span(bounds: Option<Bounds>) -> String {
    let cell = |cell: Cell| tuple(&cell.map(|part| part as f64));
    bounds.map(|bounds| format!(", from {} to {}", cell(bounds.min), cell(bounds.max()))).unwrap_or_default()
}

pub(crate) fn tuple(parts: &[f64]) -> String {
    format!("({})", parts.iter().map(|&part| rounded(part).to_string()).collect::<Vec<_>>().join(", "))
}

pub(crate) fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4 + 0.0
}
