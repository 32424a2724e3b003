//! Which names a part, joint, animation or socket may have.

use unicode_normalization::UnicodeNormalization;

use super::Code;
use super::Origin;
use super::diagnostic::Diagnostic;
use super::limits;

/// Refuses a name that would be unsafe as a file name on Linux, macOS or Windows.
pub fn check_name(name: &str) -> Result<(), Diagnostic> {
    let Some(fault) = fault(name) else { return Ok(()) };
    let shown: String = name.chars().take(limits::NAME_BYTES).collect();
    Err(Code::UnsafeName
        .error(format!("{shown:?} cannot be a name: {fault}"))
        .with_hint("names become file names, so keep to letters, digits, `_` and `-`"))
}

/// A warning for each part whose files would not work on some system, though they do on others.
pub(crate) fn portability_warnings<'a>(parts: impl Iterator<Item = (&'a str, &'a Origin)>) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let mut by_file_name = rustc_hash::FxHashMap::default();
    for (name, origin) in parts {
        // macOS compares names without regard to case, or to how an accent is encoded.
        let folded: String = name.to_uppercase().to_lowercase().nfd().collect();
        let twin = by_file_name.insert(folded, (name, origin.span));
        let clash = twin.map(|(twin, span)| {
            let message = format!("on macOS, the files of `{name}` and `{twin}` would be the same files");
            Code::UnportableName.warning(message).with_note(span, "the other part is defined here")
        });
        let device = is_rare_windows_device(name).then(|| {
            Code::UnportableName.warning(format!("on Windows, `{name}` names a device, so its files cannot be written"))
        });
        warnings.extend(clash.or(device).map(|warning| warning.with_hint("choose another name").from_origin(origin)));
    }
    warnings
}

/// The devices that [`check_name`] accepts, since stored scripts may use their names.
fn is_rare_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    matches!(port, Some("0" | "¹" | "²" | "³"))
        || matches!(stem.as_str(), "conin$" | "conout$")
        || is_windows_device(&stem)
}

/// A name like this one that [`check_name`] accepts, with room left for a numeric suffix.
pub(crate) fn safe_name(name: &str) -> String {
    let mut safe = String::new();
    for c in name.chars() {
        if safe.len() + c.len_utf8() > limits::NAME_BYTES - 16 {
            break;
        }
        safe.push(if is_unsafe(c) || c == '.' || c.is_whitespace() { '_' } else { c });
    }
    if fault(&safe).is_some() {
        safe.push('_');
    }
    safe
}

fn fault(name: &str) -> Option<String> {
    if name.is_empty() {
        Some("it is empty".into())
    } else if name.len() > limits::NAME_BYTES {
        Some(format!("it is longer than the limit of {} bytes", limits::NAME_BYTES))
    } else if let Some(c) = name.chars().find(|&c| is_unsafe(c)) {
        Some(format!("it holds {c:?}"))
    } else if name.ends_with('.') {
        Some("it ends with a dot".into())
    } else if name.trim() != name {
        Some("it starts or ends with a space".into())
    } else if is_windows_device(name) {
        Some("Windows keeps it for a device".into())
    } else {
        None
    }
}

fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '/' | '\\' | ':' | '*' | '?' | '"' | '<' | '>' | '|' | '\u{2028}' | '\u{2029}')
}

fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).as_bytes();
    let is = |text: &[u8], words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()));
    match stem {
        [port @ .., b'1'..=b'9'] => is(port, &["com", "lpt"]),
        _ => is(stem, &["con", "prn", "aux", "nul"]),
    }
}

/// The name of the same thing on the other side: `leg_l` for `leg_r`.
pub fn swap_sides(name: &str) -> String {
    let swap = |segment| match segment {
        "l" => "r",
        "r" => "l",
        other => other,
    };
    name.split('_').map(swap).collect::<Vec<_>>().join("_")
}

/// Whether a name fits a pattern in which each `*` stands for any text.
pub fn fits(pattern: &str, name: &str) -> bool {
    wildmatch::WildMatchPattern::<'*', '\0'>::new(pattern).matches(name)
}

/// As much of a name as leaves room for a suffix.
pub(crate) fn prefix(name: &str) -> &str {
    let end = (0..=name.len().min(super::limits::NAME_BYTES - 16)).rev().find(|&end| name.is_char_boundary(end));
    &name[..end.unwrap_or(0)]
}

/// `wanted`, or that with a number, whichever first differs from every name in `taken` by more than case.
pub(crate) fn unused_name(wanted: &str, taken: &mut rustc_hash::FxHashSet<String>) -> String {
    let mut name = wanted.to_owned();
    let mut number = 1;
    while !taken.insert(name.to_lowercase()) {
        number += 1;
        name = format!("{}_{number}", prefix(wanted));
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_names_pass() {
        for name in ["hull", "leg_l", "front wheel", "腕", "arm.001", "2nd", "console", "com10"] {
            assert_eq!(check_name(name), Ok(()), "{name}");
        }
    }

    #[test]
    fn unsafe_names_are_refused_and_can_be_mended() {
        let long = "é".repeat(65);
        for name in ["", ".", "..", "../x", "a/b", "a\\b", "c:", "a\nb", "a\0", " a", "NUL", "com1.x", &long] {
            assert_eq!(check_name(name).map_err(|error| error.code), Err("unsafe-name"), "{name:?}");
            assert_eq!(check_name(&safe_name(name)), Ok(()), "{name:?}");
        }
    }
}
