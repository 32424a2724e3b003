//! Giving a new name to something, wherever the script says the old one.

use vxs_ir::{Choice, Code, Diagnostic, FileId, Origin, PartId, Rig, Span, swap_sides};

use super::{Draft, Splice, spliced};
use crate::eval::{Loader, Lowered, Options, lower};
use crate::syntax::{is_word, quoted};
use crate::tools::editor::{Index, Kind};

vxs_ir::choice! {
    #[expect(missing_docs, reason = "each word says it")]
    pub enum Nameable {
        Part = "part",
        Joint = "joint",
        Socket = "socket",
        Animation = "animation",
        Pose = "pose",
        Variable = "variable",
    }
}

/// Places in the script, each with the name to write there.
type Renaming = Vec<(Span, String)>;

struct Renamer<'a> {
    draft: &'a Draft,
    options: &'a Options,
    loader: &'a mut dyn Loader,
    index: Index,
    before: Lowered,
}

impl Draft {
    /// Renames the thing with this name. `kind` chooses, if things of several kinds have it. The renamed script is run,
    /// and refused unless it gives the same model.
    pub fn rename(
        &self,
        [old, new]: [&str; 2],
        kind: Option<Nameable>,
        options: &Options,
        loader: &mut dyn Loader,
    ) -> Result<Vec<Splice>, Diagnostic> {
        let name = self.sources.name(FileId(0));
        let index = Index::new(name, self.text(), loader);
        let before = lower(name, self.text(), options, loader);
        if let Some(error) =
            before.diagnostics.iter().find(|problem| problem.is_error() && !problem.is(Code::AssertionFailed))
        {
            let refusal = Code::CannotRename
                .error(format!("the script has an error, which may hide a use of `{old}`: {}", error.message));
            return Err(error
                .span
                .into_iter()
                .filter(is_own)
                .fold(refusal.with_hint("mend that first"), Diagnostic::at));
        }
        let mut renamer = Renamer { draft: self, options, loader, index, before };
        let kind = renamer.kind_of(old, kind)?;
        let renaming = match kind.in_index() {
            _ if old == new => Vec::new(),
            Some(own) => renamer.in_rig((kind, own), old, new)?,
            None => renamer.variable(old, new)?,
        };
        Ok(self.splices(renaming))
    }

    fn splices(&self, mut renaming: Renaming) -> Vec<Splice> {
        renaming.retain(|(span, _)| is_own(span));
        renaming.sort();
        renaming.dedup_by_key(|(span, _)| *span);
        let splice = |(span, name): (Span, String)| {
            let bytes = span.range();
            let literal = quoted(&name);
            let is_quoted = self.text()[..bytes.start].ends_with('"');
            let text = match is_word(&name) && name != "if" {
                true => name,
                false if is_quoted => literal[1..literal.len() - 1].into(),
                false => literal,
            };
            Splice { bytes, text }
        };
        renaming.into_iter().map(splice).collect()
    }
}

impl Nameable {
    fn in_index(self) -> Option<Kind> {
        match self {
            Self::Part => Some(Kind::Part),
            Self::Joint => Some(Kind::Joint),
            Self::Socket => Some(Kind::Socket),
            Self::Animation => Some(Kind::Animation),
            Self::Pose => Some(Kind::Pose),
            Self::Variable => None,
        }
    }

    fn in_rig(self, rig: &Rig) -> Vec<(&str, &Origin)> {
        match self {
            Self::Part => rig.parts.iter().map(|it| (it.name.as_str(), &it.origin)).collect(),
            Self::Joint => rig.joints.iter().map(|it| (it.name.as_str(), &it.origin)).collect(),
            Self::Socket => rig.sockets.iter().map(|it| (it.name.as_str(), &it.origin)).collect(),
            Self::Animation => rig.animations.iter().map(|it| (it.name.as_str(), &it.origin)).collect(),
            Self::Pose | Self::Variable => Vec::new(),
        }
    }
}

impl Renamer<'_> {
    fn names(&self, kind: Nameable) -> Vec<&str> {
        let written = self.index.declared_names(kind.in_index());
        kind.in_rig(self.before.partial_rig()).into_iter().map(|(name, _)| name).chain(written).collect()
    }

    fn kind_of(&self, name: &str, wanted: Option<Nameable>) -> Result<Nameable, Diagnostic> {
        let kinds = Nameable::ALL.iter().copied().filter(|kind| wanted.is_none_or(|wanted| wanted == *kind));
        let found: Vec<_> = kinds.clone().filter(|&kind| self.names(kind).contains(&name)).collect();
        match found[..] {
            [only] => Ok(only),
            [] => {
                let what = wanted.map_or("part, joint, socket, animation or variable", Nameable::word);
                let error = Code::UndefinedName.error(format!("there is no {what} called `{name}`"));
                Err(error
                    .with_hint("`list` shows the script")
                    .suggesting(name, kinds.flat_map(|kind| self.names(kind))))
            }
            _ => {
                let words: Vec<_> = found.iter().map(|kind| kind.word()).collect();
                let error =
                    Code::CannotRename.error(format!("`{name}` names more than one thing: {}", words.join(" and ")));
                Err(error.with_hint(format!("choose one with `--kind {}`", words.join("` or `--kind "))))
            }
        }
    }

    fn variable(&mut self, old: &str, new: &str) -> Result<Renaming, Diagnostic> {
        let file = self.draft.sources.name(FileId(0));
        let mut renaming = Vec::new();
        for declared in self.index.variables(old) {
            let spans = self.index.rename(file, declared.start, new, self.loader);
            let spans =
                spans.map_err(|cause| Code::CannotRename.error(cause).with_hint("nothing was renamed").at(declared))?;
            renaming.extend(spans.into_iter().map(|span| (span, new.into())));
        }
        Ok(renaming)
    }

    fn in_rig(&mut self, (kind, own): (Nameable, Kind), old: &str, new: &str) -> Result<Renaming, Diagnostic> {
        vxs_ir::check_name(new)?;
        if self.names(kind).iter().any(|name| *name != old && name.to_lowercase() == new.to_lowercase()) {
            return Err(Code::NameClash
                .error(format!("the name `{new}` is taken by another {kind}"))
                .with_hint("choose another name"));
        }
        // `symmetric` writes only one side.
        let mut sides = [[old.into(), new.into()], [old, new].map(swap_sides)];
        if self.index.definitions(own, old).next().is_none() {
            sides.reverse();
        }
        let mut renaming = self.mentions(own, &sides[0]);
        if !self.index.definitions(own, &sides[0][0]).any(|span| is_own(&span)) {
            return Err(self.not_written(kind, old));
        }
        let mut names = self.derived_names(&renaming, &sides);
        names.iter().for_each(|(kind, pair)| renaming.extend(self.mentions(*kind, pair)));
        let Some(harm) = self.harm_of(&renaming, new) else { return Ok(renaming) };
        // A name may also be given to a component, or kept in a variable.
        names.push((own, sides[0].clone()));
        for (_, [old, new]) in &names {
            renaming.extend(self.index.plain_texts(old).map(|span| (span, new.clone())));
        }
        if self.harm_of(&renaming, new).is_none() { Ok(renaming) } else { Err(harm) }
    }

    fn mentions(&self, kind: Kind, [old, new]: &[String; 2]) -> Renaming {
        self.index
            .definitions(kind, old)
            .chain(self.index.references(kind, old))
            .map(|span| (span, new.clone()))
            .collect()
    }

    /// The names that change along with one: those made from it by `symmetric`, `as=`, `axes=` or a gait.
    fn derived_names(&mut self, renaming: &Renaming, sides: &[[String; 2]; 2]) -> Vec<(Kind, [String; 2])> {
        let after = self.run(renaming);
        let mut names = Vec::new();
        for (kind, own) in Nameable::ALL.iter().filter_map(|kind| Some((kind, kind.in_index()?))) {
            let [was, is] = [&self.before, &after].map(|lowered| {
                kind.in_rig(lowered.partial_rig())
                    .into_iter()
                    .map(|(name, _)| name)
                    .collect::<std::collections::BTreeSet<_>>()
            });
            for gone in was.difference(&is) {
                let mut guesses = sides.iter().flat_map(|[old, new]| {
                    gone.match_indices(old.as_str())
                        .map(move |(at, _)| [&gone[..at], new, &gone[at + old.len()..]].concat())
                });
                let found = guesses.find(|guess| is.contains(guess.as_str()) && !was.contains(guess.as_str()));
                names.extend(found.map(|new| (own, [gone.to_string(), new])));
            }
        }
        names
    }

    fn run(&mut self, renaming: &Renaming) -> Lowered {
        let text = spliced(self.draft.text(), &self.draft.splices(renaming.clone()));
        lower(self.draft.sources.name(FileId(0)), text, self.options, self.loader)
    }

    /// Why the renamed script does not give the same model, if it does not.
    fn harm_of(&mut self, renaming: &Renaming, new: &str) -> Option<Diagnostic> {
        let after = self.run(renaming);
        let count = |lowered: &Lowered, code| lowered.diagnostics.iter().filter(|problem| problem.code == code).count();
        let fault = after.diagnostics.iter().find(|new| count(&after, new.code) > count(&self.before, new.code));
        if let Some(fault) = fault {
            let error = Code::CannotRename.error(format!("the script would break: {}", fault.message));
            let error = error.with_hint(
                "a name that is computed, or written in another file, cannot be followed: use `batch --replace`",
            );
            let spans = fault.span.into_iter().chain(fault.notes.iter().map(|note| note.span));
            // Renaming keeps every statement on its line.
            let line = spans.into_iter().find(is_own).map(|span| after.sources.locate(span).line);
            return Some(line.map(|line| self.draft.span_of_line(line)).into_iter().fold(error, Diagnostic::at));
        }
        (outline(&after) != outline(&self.before)).then(|| {
            Code::CannotRename.error(format!("with the name `{new}`, the script would make another model")).with_hint(
                "a name inside `symmetric` must keep its `l` or `r`, and a name must still fit any `*` that matches it",
            )
        })
    }

    fn not_written(&self, kind: Nameable, name: &str) -> Diagnostic {
        let error =
            Code::CannotRename.error(format!("the name of the {kind} `{name}` is not written out in the script"));
        let error = error
            .with_hint("it is computed here, or comes from a module, an `as=` or an `axes=`: `amend` it there, and wherever it is used");
        let origin =
            kind.in_rig(self.before.partial_rig()).into_iter().find(|(own, _)| *own == name).map(|(_, origin)| origin);
        let spans = origin
            .into_iter()
            .flat_map(|origin| [origin.span].into_iter().chain(origin.steps().map(|step| step.origin.span)));
        spans.filter(|span| is_own(span) && span.start < span.end).take(1).fold(error, Diagnostic::at)
    }
}

fn is_own(span: &Span) -> bool {
    span.file == FileId(0)
}

/// How a program hangs together, without its names.
fn outline(Lowered { program, .. }: &Lowered) -> Vec<(Option<usize>, usize)> {
    let rig = program.rig();
    let parts = PartId::enumerate(&rig.parts)
        .map(|(index, part)| (part.parent.map(PartId::index), program.operations(index).len()));
    let joints = rig.joints.iter().map(|joint| (joint.part.map(PartId::index), 0));
    let sockets = rig.sockets.iter().map(|socket| (Some(socket.part.index()), 1));
    let tracks = rig.animations.iter().enumerate().flat_map(|(index, animation)| {
        animation.tracks.iter().map(|track| (Some(track.joint.index()), track.keys.len())).chain([(None, index)])
    });
    parts.chain(joints).chain(sockets).chain(tracks).collect()
}
