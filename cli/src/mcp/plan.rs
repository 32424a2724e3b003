//! From a tool's arguments to a command line.

use std::path::Path;

use rmcp::model::JsonObject;
use serde_json::Value;
use vxs_ir::{Code, Diagnostic};

use super::tools;
use crate::system::fence;

/// Flags that would change where a command reads, or what it prints.
const KEPT_FROM_TOOLS: [&str; 6] = ["root", "config", "json", "depfile", "help", "version"];

#[derive(Default)]
pub(super) struct Plan {
    pub(super) script: String,
    pub(super) command: &'static str,
    pub(super) flags: Vec<String>,
    /// The arguments that are not flags, whatever they start with.
    pub(super) operands: Vec<String>,
    pub(super) input: String,
    /// The file that the caller has asked for.
    pub(super) out: Option<String>,
    pub(super) changes_script: bool,
}

struct Arguments<'a> {
    values: JsonObject,
    root: &'a Path,
    /// What imports may reach.
    readable: &'a Path,
}

impl Plan {
    /// `None` if there is no such tool.
    pub(super) fn of(
        tool: &str,
        mut values: JsonObject,
        [root, readable]: [&Path; 2],
    ) -> Option<Result<Self, Diagnostic>> {
        let make: fn(&mut Arguments) -> Result<Self, Diagnostic> = match tool {
            "append" => |given| Ok(Self { input: given.required("text")?, ..given.revising("batch", [])? }),
            "edit" => edit,
            "undo" => |given| {
                let steps = given.take("steps");
                given.revising("undo", steps)
            },
            "list" => |given| {
                let script = given.script()?;
                let operands = given.take("lines").into_iter().collect();
                Ok(Self { script, command: "list", operands, flags: given.flags()?, ..Self::default() })
            },
            "check" => |given| given.compiling("check"),
            "inspect" => |given| given.compiling("inspect"),
            "render" => render,
            "export" => |given| given.compiling("export"),
            "docs" => docs,
            _ => return None,
        };
        // Empty new text takes the old text out.
        let has_empty_new = values.get("new").is_some_and(|new| new == "");
        values.iter_mut().filter(|(name, _)| !tools::is_text(tool, name)).for_each(|(_, value)| unwrap_json(value));
        values.retain(|_, value| !is_omitted(value));
        if has_empty_new && values.contains_key("old") {
            values.insert("new".into(), "".into());
        }
        let mut given = Arguments { values, root, readable };
        Some(make(&mut given).and_then(|plan| match given.values.keys().next() {
            Some(name) => Err(Code::Usage.error(format!("this call of `{tool}` takes no argument `{name}`"))),
            None => Ok(plan),
        }))
    }
}

/// Some clients send every argument as a string.
fn unwrap_json(value: &mut Value) {
    if let Some(Ok(inner)) = value.as_str().map(serde_json::from_str) {
        *value = inner;
    }
}

/// Some clients send every argument, and leave those empty that they mean to omit.
fn is_omitted(value: &Value) -> bool {
    match value {
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        other => other.is_null(),
    }
}

fn render(given: &mut Arguments) -> Result<Plan, Diagnostic> {
    let has = |name: &str| given.values.get(name).is_some_and(|value| value != false);
    let forms = ["time", "filmstrip", "sheet", "sprites", "atlas", "turntable", "out", "bake"];
    if has("animation") && !forms.into_iter().any(has) {
        given.values.insert("filmstrip".into(), 8.into());
    }
    given.compiling("render")
}

fn edit(given: &mut Arguments) -> Result<Plan, Diagnostic> {
    let action = given.take("action").unwrap_or_else(|| "edit".into());
    let by_text = given.values.contains_key("old") && action == "replace";
    let (command, flag, operands) = match action.as_str() {
        _ if action == "edit" || by_text => {
            let flags = vec![format!("--old={}", given.required("old")?), format!("--new={}", given.required("new")?)];
            return Ok(Plan { flags, ..given.revising("edit", [])? });
        }
        "amend" => {
            let fields = given.values.shift_remove("fields").as_ref().and_then(assignments);
            let fields = fields.ok_or_else(|| Code::Usage.error("`amend` needs `fields`, such as [\"r=4\"]"))?;
            ("amend", None, [vec![given.statements()?], fields].concat())
        }
        "remove" => ("remove", None, vec![given.statements()?]),
        "rename" => {
            let kind = given.take("kind").map(|kind| format!("--kind={kind}"));
            ("rename", kind, vec![given.required("old")?, given.required("new")?])
        }
        "replace" => ("batch", Some(format!("--replace={}", given.required("lines")?)), Vec::new()),
        "insert" => ("batch", Some(format!("--before={}", given.required("lines")?)), Vec::new()),
        "retry" => (
            "batch",
            Some(given.take("lines").map_or("--retry".into(), |lines| format!("--retry={lines}"))),
            Vec::new(),
        ),
        _ => {
            let error = Code::Usage.error(format!("there is no action `{action}`"));
            return Err(error.with_hint("the actions are edit, amend, remove, replace, insert, rename and retry"));
        }
    };
    let has_text = command == "batch" && flag.as_deref() != Some("--retry");
    let input = if has_text { given.required("text")? } else { String::new() };
    Ok(Plan { flags: flag.into_iter().collect(), input, ..given.revising(command, operands)? })
}

fn docs(given: &mut Arguments) -> Result<Plan, Diagnostic> {
    let _ = given.take("script");
    let topic = given.take("topic");
    let search = given.take("search");
    let plan = match ["check", "inspect", "render", "export"].into_iter().find(|tool| topic.as_deref() == Some(tool)) {
        Some(command) => Plan { command, flags: vec!["--help".into()], ..Plan::default() },
        None => Plan {
            command: "docs",
            flags: search.iter().map(|words| format!("--search={words}")).collect(),
            operands: topic.into_iter().collect(),
            ..Plan::default()
        },
    };
    Ok(plan)
}

impl Arguments<'_> {
    fn take(&mut self, name: &str) -> Option<String> {
        self.values.shift_remove(name).map(|value| plain(&value))
    }

    fn required(&mut self, name: &str) -> Result<String, Diagnostic> {
        self.take(name).ok_or_else(|| Code::Usage.error(format!("the argument `{name}` is required")))
    }

    fn statements(&mut self) -> Result<String, Diagnostic> {
        let chosen = self.take("name").or_else(|| self.take("lines"));
        chosen.ok_or_else(|| Code::Usage.error("the argument `name` or `lines` is required"))
    }

    /// Refuses a path that leaves the root. The command checks again at each file, such as those that an export adds.
    fn within_root(&self, path: String) -> Result<String, Diagnostic> {
        if path.is_empty() || path.contains('\0') {
            return Err(Code::Usage.error(format!("{path:?} is not a path")));
        }
        if !fence::encloses(self.root, path.as_ref()) {
            let error = Code::OutsideRoot.error(format!("`{path}` is outside the root folder"));
            return Err(error.with_hint("give a path within the server's folder, links included, such as model.vxs"));
        }
        Ok(path)
    }

    fn script(&mut self) -> Result<String, Diagnostic> {
        let path = self.required("script").and_then(|path| self.within_root(path))?;
        // Reading a pipe could block for ever.
        match self.root.join(&path).metadata() {
            Ok(about) if !about.is_file() => Err(Code::Io.error(format!("cannot read {path}: it is not a file"))),
            _ => Ok(path),
        }
    }

    fn revising(
        &mut self,
        command: &'static str,
        operands: impl IntoIterator<Item = String>,
    ) -> Result<Plan, Diagnostic> {
        let script = self.script()?;
        if !script.to_lowercase().ends_with(".vxs") {
            return Err(Code::Usage
                .error(format!("`{script}` is not a script"))
                .with_hint("a script's name ends in .vxs"));
        }
        Ok(Plan { script, command, operands: operands.into_iter().collect(), changes_script: true, ..Plan::default() })
    }

    fn compiling(&mut self, command: &'static str) -> Result<Plan, Diagnostic> {
        let script = self.script()?;
        let out = self.take("out").map(|out| self.within_root(out)).transpose()?;
        let flags = [vec![format!("--root={}", self.readable.display())], self.flags()?].concat();
        Ok(Plan { operands: vec![script.clone()], script, command, flags, out, ..Plan::default() })
    }

    /// Each remaining argument as the flag of that name.
    fn flags(&mut self) -> Result<Vec<String>, Diagnostic> {
        let mut flags = Vec::new();
        for (name, value) in std::mem::take(&mut self.values) {
            let flag = name.replace('_', "-");
            let is_a_name =
                flag.starts_with(char::is_lowercase) && flag.chars().all(|c| c.is_ascii_lowercase() || c == '-');
            if !is_a_name || KEPT_FROM_TOOLS.contains(&flag.as_str()) {
                return Err(Code::Usage.error(format!("there is no argument {name:?}")));
            }
            match (assignments(&value), value) {
                (Some(pairs), _) => flags.extend(pairs.iter().map(|pair| format!("--{flag}={pair}"))),
                (_, Value::Bool(is_set)) if flag != "canvas" => flags.extend(is_set.then(|| format!("--{flag}"))),
                (_, value) => flags.push(format!("--{flag}={}", plain(&value))),
            }
        }
        Ok(flags)
    }
}

/// Each `NAME=VALUE` of an object, of a list of those, or of one.
fn assignments(value: &Value) -> Option<Vec<String>> {
    let one = |item: &Value| item.as_str().filter(|text| text.contains('=')).map(String::from);
    match value {
        Value::Object(values) => Some(values.iter().map(|(name, value)| format!("{name}={}", plain(value))).collect()),
        Value::Array(items) => items.iter().map(one).collect(),
        other => one(other).map(|only| vec![only]),
    }
}

/// A value as it would be typed after a flag.
fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}
