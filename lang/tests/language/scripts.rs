//! Runs the cases in `tests/scripts`.
//!
//! A line `// === NAME` starts a case. Whatever comes before a file's first case is put in front of each.
//!
//! | in a case | says that |
//! |---|---|
//! | `STATEMENT // expect CODE: WORDS` | this line gets that error, warning or lint, with those words, if any, in its message |
//! | `// quiet with OLD => NEW \| OTHER` | nothing at all is reported once `OLD` is replaced by `NEW`, or by `OTHER`. In those, `; ` starts a line |
//!
//! A case that expects nothing must be quiet. One that expects a lint may get others besides.

use std::path::Path;

use vxs_ir::{Diagnostic, lint};

use super::lower;

/// The script's errors and warnings, each with its line; or else its lints, and `true`.
fn messages(source: &str) -> (Vec<(usize, Diagnostic)>, bool) {
    let lowered = lower(source);
    let sources = lowered.sources.clone();
    let are_lints = lowered.diagnostics.is_empty();
    let mut found = lowered.diagnostics.clone();
    if are_lints {
        let model = lowered.into_program().expect("no errors").compile().expect("within the limits");
        found.extend(lint::run(&model).into_iter().map(|finding| finding.diagnostic));
    }
    (found.into_iter().map(|one| (sources.locate(one.span.expect("a place")).line, one)).collect(), are_lints)
}

/// Each expectation's line, code and words.
fn expectations(source: &str) -> Vec<(usize, &str, &str)> {
    let marks = source.lines().zip(1..).filter_map(|(text, line)| Some((line, text.split_once("// expect ")?.1)));
    marks
        .map(|(line, mark)| mark.split_once(": ").map_or((line, mark, ""), |(code, words)| (line, code, words)))
        .collect()
}

fn judge(prelude: &str, case: &str) -> Result<(), String> {
    let source = format!("{prelude}{case}");
    let expected = expectations(&source);
    let (mut found, are_lints) = messages(&source);
    if are_lints && !expected.is_empty() {
        found.retain(|(_, one)| expected.iter().any(|(_, code, _)| *code == one.code));
    }
    let is_expected = |(at, one): &(usize, Diagnostic)| {
        expected.iter().any(|&(line, code, _)| (line, code) == (*at, one.code)) && (!are_lints || one.hint.is_some())
    };
    let is_found = |&(line, code, words): &(usize, &str, &str)| {
        let first = found.iter().find(|(at, one)| (*at, one.code) == (line, code));
        first.is_some_and(|(_, one)| one.message.contains(words))
    };
    if !found.iter().all(is_expected) || !expected.iter().all(is_found) {
        return Err(format!("expected {expected:?}, and found {found:?}"));
    }
    for (_, code, _) in expected.iter().filter(|_| are_lints) {
        if messages(&format!("allow {code}\n{source}")).0.iter().any(|(_, one)| one.code == *code) {
            return Err(format!("`allow {code}` does not silence it"));
        }
    }
    let mut changes = case.split("// quiet with ");
    let script = changes.next().unwrap_or_default();
    for change in changes {
        let (old, others) = change.trim_end().split_once(" => ").ok_or("a change needs `=>`")?;
        for new in others.split(" | ") {
            let (found, _) = messages(&format!("{prelude}{}", script.replace(old, &new.replace("; ", "\n"))));
            if !found.is_empty() {
                return Err(format!("with `{new}`, found {found:?}"));
            }
        }
    }
    Ok(())
}

#[test]
fn every_case_gets_the_messages_that_it_expects() {
    let mut failures = Vec::new();
    let mut count = 0;
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scripts").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let mut pieces = text.split("// === ");
        let prelude = pieces.next().unwrap();
        for (name, case) in pieces.map(|piece| piece.split_once('\n').unwrap()) {
            failures.extend(judge(prelude, case).err().map(|why| format!("{}: {name}: {why}", path.display())));
            count += 1;
        }
    }
    assert!(count > 0 && failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn a_case_fails_on_a_message_that_is_missing_wrong_or_unexpected() {
    assert_eq!(judge("", "let a = b // expect undefined-name: `b`"), Ok(()));
    for case in [
        "let a = b",
        "let a = b // expect syntax",
        "let a = b // expect undefined-name: `c`",
        "let a = b // expect undefined-name\n// quiet with b => c",
        "set-voxel at=(0, 0, 0) color=#000000 // expect no-effect",
    ] {
        assert!(judge("", case).is_err(), "{case}");
    }
}
