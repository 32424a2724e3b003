//! Things of one kind, by name, in the order of definition.

use std::marker::PhantomData;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::base::{Code, Diagnostic, check_name, limits};

#[derive(Debug)]
pub(super) struct Names<T, Id = usize> {
    entries: IndexMap<String, T, FxBuildHasher>,
    by_folded_name: FxHashMap<String, usize>,
    handle: PhantomData<Id>,
}

/// What stands for an entry: its index, plain or typed.
pub(super) trait Handle: From<usize> + Into<usize> {}

impl<Id: From<usize> + Into<usize>> Handle for Id {}

impl<T, Id: Handle> Names<T, Id> {
    /// Adds an entry, or replaces the one with that name and keeps its index.
    pub(super) fn insert(&mut self, name: &str, thing: T, plural: &str, limit: usize) -> Result<Id, Diagnostic> {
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
        Ok(self.entries.insert_full(name.into(), thing).0.into())
    }

    pub(super) fn index_of(&self, name: &str) -> Option<Id> {
        self.entries.get_index_of(name).map(Id::from)
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = Id> + use<T, Id> {
        (0..self.len()).map(Id::from)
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

impl<T, Id> Default for Names<T, Id> {
    fn default() -> Self {
        Self { entries: IndexMap::default(), by_folded_name: FxHashMap::default(), handle: PhantomData }
    }
}

impl<T, Id: Handle> std::ops::Index<Id> for Names<T, Id> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        &self.entries[id.into()]
    }
}

impl<T, Id: Handle> std::ops::IndexMut<Id> for Names<T, Id> {
    fn index_mut(&mut self, id: Id) -> &mut T {
        &mut self.entries[id.into()]
    }
}
