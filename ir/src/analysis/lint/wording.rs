//! Numbers and places, as the lints' messages give them.

use crate::geometry::Cell;
use glam::DVec3;

pub(super) fn cell_text([x, y, z]: Cell) -> String {
    format!("({x}, {y}, {z})")
}

pub(super) fn point_text(point: DVec3) -> String {
    format!("({}, {}, {})", short(point.x), short(point.y), short(point.z))
}

pub(super) fn short(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}

/// A remedy, followed by the call that shows the fault.
pub(super) fn with_picture(remedy: &str, animation: &str, time_ms: f64) -> String {
    let is_plain =
        animation.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-') && !animation.starts_with('-');
    let name = if is_plain { format!(" {animation}") } else { format!("='{}'", animation.replace('\'', "'\\''")) };
    format!("{remedy}. See it with `render --animation{name} --time {time_ms:.0} --overlay lints`")
}

/// "`a`", "`a` and `b`", or "`a`, `b`, `c` and 2 more".
pub(super) fn names<'a>(names: impl Iterator<Item = &'a str>) -> String {
    const SHOWN: usize = 4;
    let mut names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
    if names.len() > SHOWN {
        let more = names.split_off(SHOWN - 1).len();
        names.push(format!("{more} more"));
    }
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}
