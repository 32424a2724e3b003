//! Things of one kind, by name, in the order of definition.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::base::{Code, Diagnostic, check_name, limits};

#[derive(Debug)]
pub(super) struct Names<T> {
    entries: IndexMap<String, T, FxBuildHasher>,
    by_folded_name: FxHashMap<String, usize>,
}

impl<T> Names<T> {
    /// Adds an entry, or replaces the one with that name and keeps its index.
    pub(super) fn insert(&mut self, name: &str, thing: T, plural: &str, limit: usize) -> Result<usize, Diagnostic> {
        if self.index_of(name).is_none() {
            check_name(name)?;
            let folded = name.to_lowercase();
            if let Some((twin, _)) = self.by_folded_name.get(&folded).and_then(|&at| self.entries.get_index(at)) {
                let message = format!("`{name}` differs from `{twin}` only in letter case");
                return Err(Code::NameClash
                    .error(message)
                    .with_hint(format!("some file systems cannot tell them apart: use `{twin}`, or another name")));
            }
            if self.len() == limit {
                let limit = format!("{} {plural}", limits::grouped(limit as u64));
                return Err(limits::exceeded(&format!("there are too many {plural}"), limit));
            }
            self.by_folded_name.insert(folded, self.len());
        }
        Ok(self.entries.insert_full(name.into(), thing).0)
    }

    pub(super) fn index_of(&self, name: &str) -> Option<usize> {
        self.entries.get_index_of(name)
    }

    pub(super) fn get(&self, name: &str) -> Option<&T> {
        self.entries.get(name)
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub(super) fn values(&self) -> impl ExactSizeIterator<Item = &T> {
        self.entries.values()
    }

    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.values_mut()
    }

    pub(super) fn into_values(self) -> impl Iterator<Item = T> {
        self.entries.into_values()
    }

    /// The end of a hint that lists the first few names, or nothing if there are none.
    pub(super) fn listing(&self, subject: &str) -> String {
        const SHOWN: usize = 12;
        let names: Vec<_> = self.names().take(SHOWN).collect();
        let more = if self.len() > SHOWN { ", …" } else { "" };
        if names.is_empty() { String::new() } else { format!("; {subject} so far are {}{more}", names.join(", ")) }
    }
}

impl<T> Default for Names<T> {
    fn default() -> Self {
        Self { entries: IndexMap::default(), by_folded_name: FxHashMap::default() }
    }
}

impl<T> std::ops::Index<usize> for Names<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.entries[index]
    }
}

impl<T> std::ops::IndexMut<usize> for Names<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.entries[index]
    }
}
