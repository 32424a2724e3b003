//! Numbers and places, as the lints' messages give them.

use glam::DVec3;
use indexmap::IndexSet;

use crate::geometry::Cell;

pub(super) fn cell_text([x, y, z]: Cell) -> String {
    format!("({x}, {y}, {z})")
}

pub(super) fn point_text(point: DVec3) -> String {
    format!("({}, {}, {})", short(point.x), short(point.y), short(point.z))
}

pub(super) fn short(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}

pub(super) const SEE_IT: &str = ". See it with ";

/// A remedy, followed by the call that shows the fault.
pub(super) fn with_picture(remedy: &str, animation: &str, time_ms: f64) -> String {
    let is_plain =
        animation.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-') && !animation.starts_with('-');
    let name = if is_plain { format!(" {animation}") } else { format!("='{}'", animation.replace('\'', "'\\''")) };
    format!("{remedy}{SEE_IT}`render --animation{name} --time {time_ms:.0} --overlay lints`")
}

/// "`a`", "`a` and `b`", or "`a`, `b`, `c` and 2 more".
pub(super) fn names<'a>(names: impl Iterator<Item = &'a str>, most: usize) -> String {
    let mut names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
    if names.len() > most {
        let more = names.split_off(most - 1).len();
        names.push(format!("{more} more"));
    }
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

/// The narrowest statement that silences a lint for some parts or pairs of them.
pub(super) fn allowing(code: &str, groups: &[Vec<&str>]) -> String {
    const MOST_NAMED: usize = 6;
    let are_many = IndexSet::<_>::from_iter(groups.iter().flatten()).len() > MOST_NAMED;
    let item = |name: &&str| {
        let stems = name.split(|letter: char| are_many && letter.is_ascii_digit());
        let pattern = Vec::from_iter(stems).join("*").replace("**", "*");
        let is_word = pattern.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
            && pattern.starts_with(|first: char| first.is_ascii_alphabetic())
            && pattern != "if";
        if is_word { pattern } else { format!("\"{}\"", pattern.replace('{', "\\{")) }
    };
    // A pair of parts that fit one pattern needs it twice.
    let mut items = IndexSet::new();
    for group in groups.iter().map(|group| Vec::from_iter(group.iter().map(item))) {
        items.extend(group.iter().enumerate().map(|(nth, item)| (item.clone(), nth > 0 && *item == group[0])));
    }
    format!("allow {code} parts=[{}]", Vec::from_iter(items.into_iter().map(|(item, _)| item)).join(", "))
}
