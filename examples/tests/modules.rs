//! Within their stated ranges, the built-in components work, or say at the user's line which parameter to change.

use std::collections::BTreeMap;

/// Each component's parameters, as the manual gives them: the name, the default, and the range or choices.
fn components(module: &str) -> BTreeMap<String, Vec<[String; 3]>> {
    let page = vxs_lang::manual::page(Some(module)).expect("a module");
    let mut found = Vec::<(String, Vec<_>)>::new();
    for line in page.lines() {
        let name = line.split('`').nth(1).unwrap_or_default().to_owned();
        match (line.rsplit_once("Default: `").and_then(|(_, rest)| rest.split_once("`.")), found.last_mut()) {
            (Some((default, range)), Some((_, parameters))) => {
                parameters.push([name, default.into(), range.trim().into()])
            }
            (None, Some((_, parameters))) if line.ends_with("Required.") => {
                let usual = [("size", "(5, 5, 5)"), ("color", "#808080")].into_iter().find(|(known, _)| *known == name);
                parameters.push([name, usual.map_or("5", |(_, value)| value).into(), "Required.".into()])
            }
            _ => found.push((name, Vec::new())),
        }
    }
    found.into_iter().filter(|(_, parameters)| !parameters.is_empty()).collect()
}

/// A value within a range. Sizes stay small, so that the test is quick.
fn value_in(rng: &mut fastrand::Rng, default: &str, range: &str) -> Option<String> {
    let range = range.trim_end_matches('.');
    if range == "Required" {
        return Some(default.into());
    }
    if let Some(choices) = range.strip_prefix("One of ") {
        return rng.choice(choices.split(", ").collect::<Vec<_>>()).map(String::from);
    }
    let number = |text: &str| text.trim_end_matches(['%', 'd', 'e', 'g']).parse::<i64>().ok();
    if let Some(parts) = default.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        let parts: Vec<_> =
            parts.split(", ").map(|part| Some(rng.i64(2..=2 * number(part)?).to_string())).collect::<Option<_>>()?;
        return Some(format!("({})", parts.join(", ")));
    }
    let (low, high) = match range.strip_prefix("From ") {
        Some(ends) => ends.split_once(" to ")?,
        None => (range.strip_prefix("At least ")?, default),
    };
    let unit = high.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
    let low = number(low)?;
    let high = number(high)?;
    Some(format!("{}{unit}", rng.i64(low..=if unit.is_empty() { high.clamp(low, low + 40) } else { high })))
}

#[track_caller]
fn assert_works_or_says_why(module: &str, call: &str, parameters: &[[String; 3]]) {
    // A creature stands on the ground, and anything else is placed where nothing of it is clipped.
    let place = if module == "std/creature" { "" } else { "at=(300, 300, 300)" };
    let script = format!("import \"{module}\" as module\nuse module.{call} {place}");
    let problems =
        vxs::compile("user.vxs", script).map_or_else(|error| error.problems().into(), |asset| asset.warnings());
    for problem in problems {
        let names_one = parameters.iter().any(|[name, ..]| problem.message.contains(&format!("`{name}`")));
        let is_users = (problem.file.as_deref(), problem.line) == (Some("user.vxs"), Some(2));
        assert!(
            names_one && is_users && matches!(problem.code, "script-warning" | "assertion-failed"),
            "{call}\n{problem}"
        );
    }
}

#[test]
fn seeded_combinations_of_parameters() {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut count = 0;
    for module in ["std/building", "std/creature", "std/rock", "std/shapes", "std/tree"] {
        for (name, parameters) in components(module) {
            for seed in 0..8 {
                let field = |[name, default, range]: &[String; 3]| match name.as_str() {
                    "seed" => Some(format!(" seed={seed}")),
                    _ => Some(format!(" {name}={}", value_in(&mut rng, default, range)?)),
                };
                let fields: String = parameters.iter().filter_map(field).collect();
                count += fields.matches('=').count();
                assert_works_or_says_why(module, &format!("{name}{fields}"), &parameters);
            }
        }
    }
    assert!(count > 500, "{count}");
}

#[test]
fn combinations_that_once_failed_inside_their_modules() {
    for (module, call) in [
        ("std/creature", "humanoid size=48 girth=150%"),
        ("std/tree", "palm height=131 lean=37% seed=4064"),
        ("std/rock", "pebbles r=6 count=7 seed=3004"),
        ("std/creature", "quadruped head=140% bounce=200%"),
        ("std/creature", "quadruped preset=dog size=48 length=140% legs=150% limbs=70% stride=50% bounce=200%"),
        ("std/creature", "quadruped size=32 ears=160%"),
        ("std/building", "walls size=(12, 12, 12) thickness=7"),
    ] {
        assert_works_or_says_why(module, call, &components(module)[call.split(' ').next().unwrap()]);
    }
}
