//! Brings the text of an older script up to the newest version of the language, so that it means what it did.
//!
//! Each default that has changed is written out as a field. Lines and comments stay.

use vxs_ir::{FileId, Order};

use super::statement;
use crate::source::line_end;
use crate::syntax::{Command, Expr, ExprKind, Head, Item, Splice, Statement, statements};

pub const VERSION: u64 = 2;

pub fn version_line() -> String {
    format!("vxs {VERSION}\n")
}

/// The changes that upgrade a script, in order; none unless it says that it is older. With `has_volume`, a config gives
/// it a volume.
pub fn upgrade(text: &str, has_volume: bool) -> Vec<Splice> {
    // Most scripts are new, and are not parsed twice.
    if !text.match_indices("vxs").any(|(at, _)| text[at + 3..].trim_start().starts_with('1')) {
        return Vec::new();
    }
    let (items, _) = statement::parse(FileId(0), text);
    let mut all = Vec::new();
    collect(&items, &mut Vec::new(), &mut all);
    let is_old = |placed: &&Placed| {
        placed.is("vxs") && placed.command.subject.as_ref().is_some_and(|version| &text[version.span.range()] == "1")
    };
    let versions = all.iter().filter(is_old).filter_map(|placed| placed.command.subject.as_ref());
    let mut splices: Vec<_> =
        versions.map(|old| Splice { bytes: old.span.range(), text: VERSION.to_string() }).collect();
    if splices.is_empty() {
        return splices;
    }
    let script = Script { items: &items, all: &all };
    for placed in &all {
        let fields = script.old_defaults(placed).into_iter().filter(|(name, _)| !script.may_have(placed, name));
        let end = placed.statement.span.end as usize;
        let text = fields.map(|(name, old)| format!(" {name}={old}"));
        splices.extend(Some(Splice { bytes: end..end, text: text.collect() }).filter(|splice| !splice.text.is_empty()));
    }
    splices.extend(script.missing_volume(text).filter(|_| !has_volume));
    splices.order_by_key(|splice| splice.bytes.start);
    splices
}

struct Script<'a> {
    items: &'a [Item],
    all: &'a [Placed<'a>],
}

struct Placed<'a> {
    statement: &'a Statement,
    command: &'a Command,
    /// The statements whose blocks hold it.
    around: Vec<&'a Statement>,
}

fn collect<'a>(items: &'a [Item], around: &mut Vec<&'a Statement>, all: &mut Vec<Placed<'a>>) {
    for statement in statements(items) {
        if let Head::Command(command) = &statement.head
            && ["vxs", "volume", "place-model", "use", "with"].contains(&command.verb.text.as_str())
        {
            all.push(Placed { statement, command, around: around.clone() });
        }
        around.push(statement);
        statement.body.iter().for_each(|body| collect(body, around, all));
        around.pop();
    }
}

impl Placed<'_> {
    fn is(&self, verb: &str) -> bool {
        self.command.verb.text == verb
    }
}

impl Script<'_> {
    /// The fields of a command whose defaults have changed, with the old ones.
    fn old_defaults(&self, placed: &Placed) -> Vec<(&'static str, &'static str)> {
        let Command { subject, .. } = placed.command;
        match placed.command.verb.text.as_str() {
            "volume" if placed.command.field("size").is_none() => vec![("at", "(0, 0, 0)")],
            "place-model" => {
                let path = subject.as_ref().or(placed.command.field("path").map(|path| &path.value));
                let [canvas, resolution, up] = [("canvas", "false"), ("resolution", "64"), ("up", "y")];
                match path.and_then(ending).as_deref() {
                    Some("vox" | "gox") => vec![canvas],
                    Some("glb" | "gltf" | "obj") => vec![resolution],
                    Some("stl" | "ply") => vec![resolution, up],
                    Some("qb" | "kv6" | "kvx" | "vxl" | "kfa" | "rkc" | "rvc" | "png" | "gif") => Vec::new(),
                    _ => vec![canvas, resolution, up],
                }
            }
            "use" if subject.as_ref().is_some_and(|subject| self.is_the_human(subject)) => {
                self.old_human_size().map(|size| ("size", size)).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether a command has a field, or may get it from a `with`: one around it, or around a use of its component.
    fn may_have(&self, placed: &Placed, field: &str) -> bool {
        let supplies = |with: &Statement| matches!(&with.head, Head::Command(own) if own.verb.text == "with" && own.field(field).is_some());
        let is_inherited = statement::find(&placed.command.verb.text).is_some_and(|spec| spec.inherits(field));
        let mut waiting = Vec::from_iter((is_inherited || placed.is("use")).then_some(placed));
        let mut seen = Vec::new();
        while let Some(Placed { around, .. }) = waiting.pop() {
            if around.iter().any(|outer| supplies(outer)) {
                return true;
            }
            for outer in around {
                if let Head::Component(signature) = &outer.head
                    && !seen.contains(&&signature.name.text)
                {
                    seen.push(&signature.name.text);
                    let name = Some(&signature.name.text);
                    let uses = self.all.iter().filter(|own| own.is("use"));
                    waiting.extend(uses.filter(|own| own.command.subject.as_ref().and_then(Expr::as_word) == name));
                }
            }
        }
        placed.command.field(field).is_some()
    }

    fn imports(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        statements(self.items).filter_map(|statement| match &statement.head {
            Head::Import(path, alias) => {
                Some((path.as_literal_name()?.as_str(), alias.as_ref().map(|own| own.text.as_str())))
            }
            _ => None,
        })
    }

    fn is_the_human(&self, component: &Expr) -> bool {
        let ExprKind::Member(member) = &component.kind else { return false };
        let module = member.0.as_word().map(|word| word.as_str());
        let name = &member.1.text;
        let is_it = |(path, alias): (&str, Option<&str>)| {
            path.trim_end_matches(".vxs") == "std/human" && Some(alias.unwrap_or("human")) == module
        };
        name == "human" && self.imports().any(is_it)
    }

    /// It was 40 unless the volume stated a scale. With a scale it is as it was.
    fn old_human_size(&self) -> Option<&'static str> {
        let mut volumes = self.all.iter().filter(|placed| placed.is("volume"));
        match volumes.next() {
            Some(own) if own.around.is_empty() => own.command.field("voxels-per-metre").is_none().then_some("40"),
            None if self.first_to_build().is_some() && self.imports().all(|(path, _)| path.starts_with("std/")) => {
                Some("40")
            }
            _ => Some("clamp(voxels-per-metre(40 / 1.75) * 1.75, 24, 160)"),
        }
    }

    /// A module has no such statement.
    fn first_to_build(&self) -> Option<&Statement> {
        statements(self.items).find(|statement| statement::builds(statement))
    }

    /// A line that drops the cells below the origin, for a script that may run with no volume.
    fn missing_volume(&self, text: &str) -> Option<Splice> {
        const LINE: &str = "volume at=(0, 0, 0)";
        let is_sure = |own: &&Placed| own.around.iter().all(|outer| matches!(&outer.head, Head::Command(_)));
        if self.all.iter().filter(is_sure).any(|placed| placed.is("volume")) {
            return None;
        }
        let first = self.first_to_build()?.span.start as usize;
        let end = line_end(text);
        let version = self.all.first().filter(|own| own.is("vxs")).map(|own| own.statement.span.end as usize);
        Some(match version.and_then(|at| Some(at + text.get(at..first)?.find(['\n', '\r'])?)) {
            Some(at) => Splice { bytes: at..at, text: format!("{end}{LINE}") },
            None => Splice { bytes: first..first, text: format!("{LINE}{end}") },
        })
    }
}

/// The ending of a path, in lower case, unless it is computed.
fn ending(path: &Expr) -> Option<String> {
    match &path.kind {
        ExprKind::Text(text) => Some(text.rsplit_once('.')?.1.to_lowercase()),
        ExprKind::Template(pieces) => ending(pieces.last()?),
        _ => None,
    }
}
