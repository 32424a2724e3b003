//! The lints that a script silences, and where.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::base::{Span, fits};
use crate::rig::{PartId, Rig};

/// Silences one lint: everywhere, or only within a block, or only between some parts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Allowance {
    pub code: &'static str,
    /// The `allow` statement, if there is one.
    pub statement: Option<Span>,
    pub block: Option<Span>,
    /// For each name or pattern that it lists, what that may mean. The first that fits any part counts.
    pub parts: Vec<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Declared {
    Part,
    Joint,
    Animation,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Allowances {
    /// Each with what its block defines.
    all: IndexMap<Allowance, FxHashSet<(Declared, String)>, FxBuildHasher>,
    /// Those whose blocks are running.
    open: Vec<usize>,
    /// The statements that have silenced a warning of the front end's.
    pub(crate) used: FxHashSet<Span>,
    /// The statements that use other models.
    pub(crate) grafts: FxHashSet<Span>,
    /// For each part and joint of those, the first part of its copy.
    pub(crate) grafted: FxHashMap<(Declared, String), PartId>,
}

impl Allowance {
    pub fn everywhere(code: &'static str) -> Self {
        Self { code, ..Self::default() }
    }

    /// Whether its list covers a fault of one part, or between two. Two must fit two items, unless there is only one.
    fn lists(&self, rig: &Rig, parts: &[&str]) -> bool {
        let fitting = |part: &str| {
            let items = self.parts.iter().enumerate().filter(|(_, item)| item.iter().any(|it| fits(it, part)));
            Vec::from_iter(items.filter(|(_, item)| meaning(rig, item).is_some_and(|it| fits(it, part))).map(|it| it.0))
        };
        match (&self.parts[..], &Vec::from_iter(parts.iter().map(|part| fitting(part)))[..]) {
            ([], _) => true,
            ([only], [a, b]) if !only[0].contains('*') => !a.is_empty() || !b.is_empty(),
            ([_], [a, b]) => !a.is_empty() && !b.is_empty(),
            (_, [a, b]) => a.iter().any(|a| b.iter().any(|b| a != b)),
            (_, each) => each.first().is_some_and(|items| !items.is_empty()),
        }
    }

    /// An item of its list that fits no part.
    pub(crate) fn stray_item(&self, rig: &Rig) -> Option<&str> {
        self.parts.iter().find(|item| meaning(rig, item).is_none())?.last().map(String::as_str)
    }
}

fn meaning<'a>(rig: &Rig, item: &'a [String]) -> Option<&'a String> {
    item.iter().find(|pattern| rig.parts.iter().any(|part| fits(pattern, &part.name)))
}

impl Allowances {
    pub(crate) fn add(&mut self, allowance: Allowance) -> usize {
        let entry = self.all.entry(allowance);
        let index = entry.index();
        entry.or_default();
        index
    }

    /// Adds one that also covers whatever is defined until it is closed.
    pub(crate) fn open(&mut self, allowance: Allowance) {
        let index = self.add(allowance);
        self.open.push(index);
    }

    pub(crate) fn close(&mut self) {
        self.open.pop();
    }

    pub(crate) fn cover(&mut self, kind: Declared, name: &str) {
        self.open.iter().for_each(|&index| _ = self.all[index].insert((kind, name.into())));
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Allowance> {
        self.all.keys()
    }

    /// Whether a fault lies within one copy of another model, and so is for that model's own check.
    pub(crate) fn is_another_model_s(&self, statement: Span, named: &[(Declared, String)]) -> bool {
        let mut copies = named.iter().filter(|name| name.0 != Declared::Animation).map(|name| self.grafted.get(name));
        self.grafts.contains(&statement)
            && copies.next().is_none_or(|first| first.is_some() && copies.all(|own| own == first))
    }

    /// Those that silence a warning, which comes by way of some places and names some things.
    pub(crate) fn silencing(
        &self,
        rig: &Rig,
        code: &str,
        places: &[Span],
        named: &[(Declared, String)],
    ) -> Vec<&Allowance> {
        let parts = named.iter().filter(|(kind, _)| *kind == Declared::Part).map(|(_, name)| name.as_str());
        let parts = Vec::from_iter(parts);
        let holds_place = |block: Span| {
            places.iter().any(|place| place.file == block.file && block.range().contains(&(place.start as usize)))
        };
        let silences = |(allowance, defined): &(&Allowance, &FxHashSet<_>)| {
            allowance.code == code
                && (allowance.block.is_none_or(holds_place) || named.iter().any(|name| defined.contains(name)))
                && allowance.lists(rig, &parts)
        };
        self.all.iter().filter(silences).map(|(allowance, _)| allowance).collect()
    }
}
