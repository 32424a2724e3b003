//! The linear system of one step of the solver, factored as L·D·Lᵀ.
//!
//! Its pattern never changes, so the order of elimination is worked out once. Taking the unknown with the fewest
//! neighbours first keeps the cost in proportion to the size, for long chains and for many limbs on one body alike.
//! That is the minimum-degree ordering (Tinney and Walker, 1967).

use std::collections::{BTreeMap, BTreeSet};

/// A symmetric matrix whose pivots may be taken in any order. The first entries are the diagonal.
#[derive(Clone)]
pub(super) struct Sparse {
    pub(super) entries: Vec<f64>,
    pivots: Vec<Pivot>,
}

#[derive(Clone)]
struct Pivot {
    unknown: usize,
    /// Each unknown that is left and is linked to this one, with the entry that links them.
    links: Vec<(usize, usize)>,
    /// The entry between each pair of those, in the order (1, 0), (2, 0), (2, 1) and so on.
    between: Vec<usize>,
}

impl Sparse {
    /// The entry for `pairs[i]` is at `size + i`. Returns `None` if factoring would take more than `most_work` steps.
    pub(super) fn new(size: usize, pairs: &[(usize, usize)], most_work: usize) -> Option<Self> {
        let mut linked = vec![BTreeMap::new(); size];
        for (entry, &(a, b)) in (size..).zip(pairs) {
            linked[a].insert(b, entry);
            linked[b].insert(a, entry);
        }
        let mut left: BTreeSet<_> = linked.iter().map(BTreeMap::len).zip(0..).collect();
        let mut count = size + pairs.len();
        let mut work = 0;
        let mut pivots = Vec::with_capacity(size);
        while let Some((degree, unknown)) = left.pop_first() {
            work = Some(work + degree * degree / 2).filter(|&work| work <= most_work)?;
            let links = Vec::from_iter(std::mem::take(&mut linked[unknown]));
            let mut between = Vec::new();
            for (nth, &(a, _)) in links.iter().enumerate() {
                left.remove(&(linked[a].len(), a));
                linked[a].remove(&unknown);
                for &(b, _) in &links[..nth] {
                    let entry = *linked[a].entry(b).or_insert(count);
                    linked[b].insert(a, entry);
                    count = count.max(entry + 1);
                    between.push(entry);
                }
            }
            left.extend(links.iter().map(|&(other, _)| (linked[other].len(), other)));
            pivots.push(Pivot { unknown, links, between });
        }
        Some(Self { entries: vec![0.0; count], pivots })
    }

    /// Replaces `vector` with the solution. This spoils the entries.
    pub(super) fn solve(&mut self, vector: &mut [f64]) {
        let entries = &mut self.entries;
        for Pivot { unknown, links, between } in &self.pivots {
            let inverse = entries[*unknown].recip();
            let mut between = between.iter();
            for (nth, &(other, link)) in links.iter().enumerate() {
                let factor = entries[link] * inverse;
                entries[other] -= factor * entries[link];
                vector[other] -= factor * vector[*unknown];
                for (&(_, earlier), &entry) in links[..nth].iter().zip(&mut between) {
                    entries[entry] -= factor * entries[earlier];
                }
            }
        }
        for Pivot { unknown, links, .. } in self.pivots.iter().rev() {
            let known: f64 = links.iter().map(|&(other, link)| entries[link] * vector[other]).sum();
            vector[*unknown] = (vector[*unknown] - known) / entries[*unknown];
        }
    }
}
