//! The whole lines that a revision changes, for showing it and for taking it back.

use serde::{Deserialize, Serialize};
use vxs_lang::revise::{Splice, spliced};

/// Some lines that took the place of others.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Hunk {
    /// The index of its first line, before the revision and after.
    pub(super) at: [usize; 2],
    pub(super) old: String,
    pub(super) new: String,
    /// The lines on either side, by which it is found again after a person has edited the script elsewhere.
    around: [String; 2],
}

/// The lines of a text, each with its line end of whichever kind.
pub(super) fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = text.find(['\n', '\r']).map_or(text.len(), |at| at + 1 + usize::from(text[at..].starts_with("\r\n")));
        let (line, rest) = text.split_at(end);
        text = rest;
        Some(line).filter(|line| !line.is_empty())
    })
}

pub(super) fn hunks(text: &str, splices: &[Splice]) -> Vec<Hunk> {
    let is_start = |at: usize| at == 0 || text[..at].ends_with(['\n', '\r']);
    let line_from = |at: usize| lines(&text[at..]).next().unwrap_or_default();
    let mut groups: Vec<(std::ops::Range<usize>, Vec<Splice>)> = Vec::new();
    for splice in splices {
        let Splice { bytes, text: new } = splice;
        let start = text[..bytes.start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let is_whole =
            is_start(bytes.end) && if new.is_empty() { start == bytes.start } else { new.ends_with(['\n', '\r']) };
        let end = bytes.end + if is_whole { 0 } else { line_from(bytes.end).len() };
        if groups.last().is_none_or(|(last, _)| last.end < start) {
            groups.push((start..end, Vec::new()));
        }
        if let Some((whole, own)) = groups.last_mut() {
            whole.end = end;
            own.push(Splice { bytes: bytes.start - whole.start..bytes.end - whole.start, text: new.clone() });
        }
    }
    let mut at = [0; 2];
    let mut done = 0;
    let hunk = |(bytes, own): (std::ops::Range<usize>, Vec<Splice>)| {
        let (count, above) = lines(&text[done..bytes.start]).fold((0, ""), |(count, _), line| (count + 1, line));
        let old = &text[bytes.clone()];
        let first = at.map(|line| line + count);
        let new = spliced(old, &own);
        (at, done) = ([first[0] + lines(old).count(), first[1] + lines(&new).count()], bytes.end);
        Hunk { at: first, old: old.into(), new, around: [above, line_from(bytes.end)].map(String::from) }
    };
    groups.into_iter().map(hunk).collect()
}

/// The text as it was before some hunks. Unless it is just as they left it, each must be found exactly once.
pub(super) fn revert(text: &str, hunks: &[Hunk], is_untouched: bool) -> Option<String> {
    let all = Vec::from_iter(lines(text));
    let ending = vxs_lang::line_end(text);
    let mut reverted = String::new();
    let mut done = 0;
    for Hunk { at, old, new, around: [above, below] } in hunks {
        let search = || {
            let wanted: Vec<_> =
                [above, new, below].into_iter().flat_map(|text| lines(text)).map(str::trim_end).collect();
            let is_it = |start: &usize| {
                all[*start..].iter().map(|line| line.trim_end()).take(wanted.len()).eq(wanted.iter().copied())
            };
            let mut found = (0..=all.len()).filter(is_it);
            found.next().filter(|_| found.next().is_none()).map(|start| start + usize::from(!above.is_empty()))
        };
        let start = if is_untouched { at[1] } else { search()? };
        reverted += &all.get(done..start)?.concat();
        if is_untouched {
            reverted += old;
        } else {
            let gap = if reverted.is_empty() || reverted.ends_with(['\n', '\r']) { "" } else { ending };
            reverted.extend(
                [gap].into_iter().chain(lines(old).flat_map(|line| [line.trim_end_matches(['\n', '\r']), ending])),
            );
        }
        done = start + lines(new).count();
    }
    Some(reverted + &all.get(done..)?.concat())
}
