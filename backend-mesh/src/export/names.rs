//! Names that stay distinct in an engine, and set off none of its habits. Clips find their nodes by name, and three.js
//! renames whatever repeats.

use rustc_hash::FxHashSet;

use super::engine::Habits;

#[derive(Clone, Default)]
pub(super) struct Names {
    taken: FxHashSet<String>,
    habits: Option<Habits>,
}

impl Names {
    pub(super) fn new(habits: Option<Habits>) -> Self {
        Self { habits, ..Self::default() }
    }

    /// `wanted` if it is free and harmless, or else that with `_kind`, and then with a number too.
    pub(super) fn claim(&mut self, wanted: &str, kind: &str) -> String {
        let wanted = self.defused(wanted, kind);
        let mut name = wanted.clone();
        let mut tries = 0;
        while !self.take(&name) {
            tries += 1;
            name = if tries == 1 { format!("{wanted}_{kind}") } else { format!("{wanted}_{kind}{tries}") };
        }
        name
    }

    /// Claims several names. The free ones are taken first, so that renaming a duplicate never uses one of them up.
    pub(super) fn claim_all<'a>(&mut self, wanted: impl Iterator<Item = &'a String>, kind: &str) -> Vec<String> {
        let tried: Vec<_> = wanted.map(|name| (name, self.defused(name, kind) == *name && self.take(name))).collect();
        tried.into_iter().map(|(name, is_free)| if is_free { name.clone() } else { self.claim(name, kind) }).collect()
    }

    /// A clip's name, which for some engines says whether it loops.
    pub(super) fn claim_clip(&mut self, wanted: &str, loops: bool) -> String {
        let Some(habits) = self.habits.filter(|habits| !habits.loop_words.is_empty()) else { return wanted.into() };
        let mut name = wanted.to_owned();
        let lower = bare(wanted);
        if habits.loop_words.iter().any(|word| lower.starts_with(word)) && !loops {
            name.insert_str(0, "clip_");
        }
        if habits.loop_words.iter().any(|word| lower.ends_with(word)) {
            name.push_str("_clip");
        }
        self.claim(&name, "clip") + if loops { "-loop" } else { "" }
    }

    /// The name with `kind` after any ending, or before any start, that the engine would act on.
    fn defused(&self, name: &str, kind: &str) -> String {
        let Some(Habits { active_endings, active_starts, .. }) = self.habits else { return name.into() };
        // Godot also finds its words anywhere after a `$`.
        let name = if active_endings.is_empty() { name.into() } else { name.replace('$', "_") };
        let lower = bare(&name);
        if lower.rsplit_once(['-', '_']).is_some_and(|(_, ending)| active_endings.contains(&ending)) {
            format!("{name}_{kind}")
        } else if active_starts.iter().any(|start| lower == *start || start.ends_with('_') && lower.starts_with(start))
        {
            format!("{kind}_{name}")
        } else {
            name
        }
    }

    fn take(&mut self, name: &str) -> bool {
        let kept = name.chars().filter(|c| !matches!(c, '[' | ']' | '.' | ':' | '/'));
        let loaded: String = kept.map(|c| if c.is_whitespace() || c == '\u{feff}' { '_' } else { c }).collect();
        !loaded.is_empty() && self.taken.insert(loaded)
    }
}

/// In lower case, and without the number that tells copies apart.
fn bare(name: &str) -> String {
    name.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | ' ' | '_')).to_lowercase()
}
