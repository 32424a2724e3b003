//! Names that stay distinct in an engine. Clips find their nodes by name, and three.js renames whatever repeats.

use rustc_hash::FxHashSet;

#[derive(Clone, Default)]
pub(super) struct Names(FxHashSet<String>);

impl Names {
    /// `wanted` if it is free, or else that with `_kind`, and then with a number too.
    pub(super) fn claim(&mut self, wanted: &str, kind: &str) -> String {
        let (mut name, mut tries) = (wanted.to_owned(), 0);
        while !self.take(&name) {
            tries += 1;
            name = if tries == 1 { format!("{wanted}_{kind}") } else { format!("{wanted}_{kind}{tries}") };
        }
        name
    }

    /// Claims several names. The free ones are taken first, so that renaming a duplicate never uses one of them up.
    pub(super) fn claim_all<'a>(&mut self, wanted: impl Iterator<Item = &'a String>, kind: &str) -> Vec<String> {
        let tried: Vec<_> = wanted.map(|name| (name, self.take(name))).collect();
        tried.into_iter().map(|(name, is_free)| if is_free { name.clone() } else { self.claim(name, kind) }).collect()
    }

    fn take(&mut self, name: &str) -> bool {
        let kept = name.chars().filter(|c| !matches!(c, '[' | ']' | '.' | ':' | '/'));
        let loaded: String = kept.map(|c| if c.is_whitespace() || c == '\u{feff}' { '_' } else { c }).collect();
        !loaded.is_empty() && self.0.insert(loaded)
    }
}
