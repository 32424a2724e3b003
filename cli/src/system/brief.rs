//! Many diagnostics in a bounded length: the gravest in full, and the rest counted.

use std::collections::BTreeMap;

use vxs_ir::limits::counted;
use vxs_ir::{Diagnostic, Order};
use vxs_lang::{Reporter, Sources};

/// Each code gets this many before any gets more, so that one fault in many places does not hide the others.
const FIRST_OF_A_CODE: usize = 3;
const MOST_CODES_COUNTED: usize = 8;

/// Diagnostics come with the gravest warnings first. The count of the rest is not within `most_bytes`.
pub(super) fn brief(all: &[(Sources, Vec<Diagnostic>)], most_bytes: usize, is_colored: bool) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    let mut ranked = Vec::new();
    for (sources, diagnostic) in all.iter().flat_map(|(sources, own)| own.iter().map(move |one| (sources, one))) {
        let count = counts.entry(diagnostic.code).or_default();
        ranked.push(((!diagnostic.is_error(), *count >= FIRST_OF_A_CODE, ranked.len()), sources, diagnostic));
        *count += 1;
    }
    ranked.order_by_key(|(rank, ..)| *rank);
    let mut left = most_bytes;
    let mut shown = Vec::new();
    for ((.., place), sources, diagnostic) in ranked {
        let reporter = Reporter::new(sources, false);
        let mut text = reporter.in_words(diagnostic);
        if text.len() > most_bytes / 2 {
            text = reporter.one_line(diagnostic) + "\n";
            text.replace_range(text.floor_char_boundary((most_bytes / 2).min(text.len() - 1))..text.len() - 1, "");
        }
        let Some(rest) = left.checked_sub(text.len()) else { break };
        left = rest;
        shown.push((place, sources, diagnostic, text));
        counts.entry(diagnostic.code).and_modify(|count| *count -= 1);
    }
    shown.order_by_key(|(place, ..)| *place);
    // Any room that is left goes to drawing the source of the first ones.
    for (_, sources, diagnostic, text) in &mut shown {
        let drawn = Reporter::new(sources, false).render(diagnostic);
        let Some(rest) = (left + text.len()).checked_sub(drawn.len()) else { break };
        (left, *text) = (rest, if is_colored { Reporter::new(sources, true).render(diagnostic) } else { drawn });
    }
    shown.into_iter().map(|(.., text)| text).chain(rest_counted(counts)).collect()
}

fn rest_counted(counts: BTreeMap<&str, usize>) -> Option<String> {
    let mut counts = Vec::from_iter(counts.into_iter().filter(|(_, count)| *count > 0));
    counts.order_by_key(|(_, count)| std::cmp::Reverse(*count));
    let total: usize = counts.iter().map(|(_, count)| count).sum();
    let codes = Vec::from_iter(counts.iter().take(MOST_CODES_COUNTED).map(|(code, count)| format!("{count} {code}")));
    let more = if counts.len() > codes.len() { ", …" } else { "" };
    (total > 0).then(|| format!("And {}: {}{more}. `--all` shows them.\n", counted(total, "other"), codes.join(", ")))
}
