//! Every command, flag and JSON key that has been released is still there.
//!
//! The lists are in `tests/released`. Add to them at a release, and never take anything out.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Sandbox;

/// Each line is a command, a colon, and its flags. `--flag=word` is a word that the flag takes.
const COMMANDS: &str = include_str!("../released/commands.txt");
/// Each line is a call (or a file that a call wrote), a colon, and the paths of its JSON keys with their types.
const KEYS: &str = include_str!("../released/keys.txt");

fn entries(list: &str) -> impl Iterator<Item = (&str, Vec<&str>)> {
    let entry = |line| str::split_once(line, ": ").map(|(name, words)| (name, words.split(' ').collect()));
    list.lines().map(move |line| entry(line).expect("a name, a colon and some words"))
}

/// The flags of each of a tool's commands, as its completions for bash give them.
fn flags_of(tool: &str) -> BTreeMap<String, BTreeSet<String>> {
    let script = Sandbox::empty().ok(&format!("{tool} completions bash")).out;
    let mut flags = BTreeMap::<_, BTreeSet<_>>::new();
    let mut command = String::new();
    let mut flag = "";
    for line in script.lines().map(str::trim) {
        let words = line.split('"').nth(1).unwrap_or_default().split(' ');
        match line.strip_suffix(')') {
            Some(label) if label.starts_with("--") => flag = label,
            Some(label) if label.starts_with(&tool.replace('-', "__")) => {
                command = label.replace("__subcmd__", "-").replace("__", "-");
            }
            _ if line.starts_with("opts=") => {
                flag = "";
                flags.entry(command.clone()).or_default().extend(words.map(String::from));
            }
            _ if line.contains("compgen -W") => {
                flags.entry(command.clone()).or_default().extend(words.map(|word| format!("{flag}={word}")));
            }
            _ => {}
        }
    }
    flags
}

#[test]
fn released_commands_and_flags_remain() {
    let known: BTreeMap<_, _> = ["vxs", "voxel", "voxel-anim"].into_iter().flat_map(flags_of).collect();
    for (command, flags) in entries(COMMANDS) {
        let now = known.get(&command.replace(' ', "-")).unwrap_or_else(|| panic!("`{command}` is gone"));
        let lost: Vec<_> = flags.iter().filter(|&&flag| !now.contains(flag)).collect();
        assert!(lost.is_empty(), "`{command}` has lost {lost:?}");
    }
}

fn key_paths(path: &str, value: &Value, found: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(keys) => {
            return keys.iter().for_each(|(key, value)| key_paths(&format!("{path}.{key}"), value, found));
        }
        Value::Array(items) if !items.is_empty() => {
            return items.iter().for_each(|item| key_paths(&format!("{path}[]"), item, found));
        }
        Value::Array(_) => "list",
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
    };
    found.insert(format!("{path}={kind}"));
}

#[test]
fn released_json_keys_and_exit_codes_remain() {
    let sandbox = Sandbox::with_rig("");
    sandbox.write("all.vxs", include_str!("../released/all.vxs"));
    sandbox.write("life.vxs", include_str!("../stored/2/life.vxs"));
    sandbox.write("bad.vxs", "let a = 1\nlet a = 2\n");
    sandbox.write("untidy.vxs", "let a=1\n");
    for (source, wanted) in entries(KEYS) {
        let json = match source.rsplit_once(" exits ") {
            Some((call, code)) => sandbox.ask(call, code.parse().expect("an exit code")),
            None => sandbox.json(source),
        };
        let mut found = BTreeSet::new();
        key_paths("", &json, &mut found);
        let lost: Vec<_> = wanted.iter().filter(|&&path| !found.contains(path)).collect();
        assert!(lost.is_empty(), "`{source}` has lost {lost:?}");
    }
}
