//! Finding the passages of the manual that have some words.

use std::fmt::Write;

use vxs_ir::lint::Lint;
use vxs_ir::{Choice, Order};

use super::{KEYWORDS, STATEMENTS, STD, all_functions, page};

const MOST_SHOWN: usize = 8;
const LONGEST_EXCERPT: usize = 320;

/// Words that nearly any passage has.
const COMMON: [&str; 16] =
    ["a", "an", "the", "to", "of", "in", "on", "and", "or", "is", "it", "how", "do", "i", "my", "with"];

/// A page, or one section of a long one.
struct Passage {
    topic: &'static str,
    heading: String,
    /// Paragraphs, items and rows, each on one line.
    blocks: Vec<String>,
}

/// The passages that fit a query best, each with its topic and an excerpt.
pub fn search(query: &str) -> String {
    let mut wanted: Vec<_> = stems(query).filter(|word| !COMMON.contains(&word.as_str())).take(32).collect();
    wanted.sort();
    wanted.dedup();
    let passages = passages();
    let counts = |text: &str| {
        let words: Vec<_> = stems(text).collect();
        wanted.iter().map(|word| words.iter().filter(|own| is_alike(own, word)).count() as f64).collect::<Vec<_>>()
    };
    let found: Vec<_> = passages.iter().map(|passage| counts(&passage.blocks.join(" "))).collect();
    // A rare word says more than a frequent one, and each repeat of a word says less than the last.
    let rarity = |word: usize| 1.0 / (2.0 + found.iter().filter(|counts| counts[word] > 0.0).count() as f64).sqrt();
    let weights: Vec<_> = (0..wanted.len()).map(rarity).collect();
    let score =
        |counts: &[f64]| counts.iter().zip(&weights).map(|(count, weight)| weight * count / (count + 0.5)).sum::<f64>();
    // A page's first sentence says what it is for, so a word there counts too, if it is just as it was typed.
    let in_summary = |passage: &Passage| {
        let summary = STATEMENTS.iter().find(|spec| spec.name == passage.topic).map(|spec| spec.summary());
        let words = Vec::from_iter(stems(&summary.unwrap_or_default()));
        score(&Vec::from_iter(wanted.iter().map(|word| f64::from(u8::from(words.contains(word))))))
    };
    let total = |(passage, in_text): (&Passage, &Vec<f64>)| {
        score(in_text) + score(&counts(&passage.heading)) + in_summary(passage)
    };
    let mut ranked: Vec<_> =
        passages.iter().zip(&found).map(total).zip(&passages).filter(|(score, _)| *score > 0.0).collect();
    ranked.order_by(|a, b| b.0.total_cmp(&a.0));
    let mut text = String::new();
    for (_, passage) in ranked.iter().take(MOST_SHOWN) {
        let best = passage.blocks.iter().rev().max_by(|a, b| score(&counts(a)).total_cmp(&score(&counts(b))));
        let section = if passage.heading == passage.topic { String::new() } else { format!(" ({})", passage.heading) };
        let best = best.map_or("", String::as_str);
        let (excerpt, cut) = best.char_indices().nth(LONGEST_EXCERPT).map_or((best, ""), |(at, _)| (&best[..at], "…"));
        let _ = writeln!(text, "docs {}{section}\n  {excerpt}{cut}", passage.topic);
    }
    if text.is_empty() { "The manual has none of those words. `docs` lists its topics.\n".into() } else { text }
}

fn passages() -> Vec<Passage> {
    let names = STATEMENTS.iter().map(|spec| spec.name).chain(KEYWORDS.iter().map(|keyword| keyword.name));
    let topics = names
        .chain(["craft", "language", "shapes", "packs", "limits"])
        .chain(Lint::WORDS.iter().copied())
        .chain(all_functions().map(|function| function.name()));
    let mut passages = Vec::new();
    for topic in topics.chain(STD.iter().map(|module| module.name)) {
        passages.push(Passage { topic, heading: topic.into(), blocks: Vec::new() });
        let mut is_open = false;
        for line in page(Some(topic)).unwrap_or_default().lines().map(str::trim) {
            let Some(passage) = passages.last_mut() else { break };
            match (line.strip_prefix("##").or(line.strip_prefix("# ")), passage.blocks.last_mut()) {
                (Some(heading), _) => passages.push(Passage {
                    topic,
                    heading: heading.trim_start_matches(['#', ' ']).into(),
                    blocks: Vec::new(),
                }),
                // Each limit is a passage of its own, so that a search shows several.
                _ if topic == "limits" && line.starts_with("| ") => {
                    let limit = line.trim_matches(['|', ' ']).replace(" | ", ": at most ");
                    passages.extend((!line.starts_with("| what")).then(|| Passage {
                        topic,
                        heading: topic.into(),
                        blocks: vec![limit],
                    }));
                }
                _ if line.starts_with("|--") => {}
                _ if line.is_empty() || line.starts_with("```") => {}
                (_, Some(block)) if is_open && !line.starts_with(['-', '|']) => *block += &format!(" {line}"),
                _ => passage.blocks.push(line.into()),
            }
            is_open = !line.is_empty() && !line.starts_with("```");
        }
    }
    passages.retain(|passage| !passage.blocks.is_empty());
    passages
}

/// The words of a text in lower case, with both spellings of colour and centre alike.
fn stems(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word.to_lowercase().replace("colour", "color").replace("centre", "center"))
}

/// Whether two words are the same, but for a short ending.
fn is_alike(a: &str, b: &str) -> bool {
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let is_ending =
        |word: &str| word.get(shared..).is_some_and(|end| ["", "s", "e", "es", "ed", "ing", "us", "i"].contains(&end));
    a == b || shared >= 3 && is_ending(a) && is_ending(b)
}
