//! The lines that bear on a part or an animation.

use std::collections::BTreeSet;

use vxs_ir::{Code, Diagnostic, FileId, Origin, PartId, Span, limits::listed};

use super::{Draft, Placed};
use crate::eval::{Loader, Lowered};
use crate::tools::editor::{Index, Kind};

/// Statements, by their indices in the order of the text.
type Chosen = BTreeSet<usize>;

struct Finder<'a> {
    placed: Vec<Placed<'a>>,
    index: Index,
    lowered: &'a Lowered,
}

impl Draft {
    /// The lines that make, sculpt and move a part, or that make an animation; with both, those that move the part in
    /// it. The blocks around them and the variables in them are included. `lowered` is what the script gives.
    pub fn lines_about(
        &self,
        [part, animation]: [Option<&str>; 2],
        lowered: &Lowered,
        loader: &mut dyn Loader,
    ) -> Result<BTreeSet<usize>, Diagnostic> {
        let index = Index::new(self.sources.name(FileId(0)), self.text(), loader);
        let finder = Finder { placed: self.placed(), index, lowered };
        let rig = lowered.partial_rig();
        let missing = |code: Code, kind: &str, name: &str, known: Vec<&str>| {
            let hint =
                if known.is_empty() { "the script has none".into() } else { format!("there are {}", listed(&known)) };
            code.error(format!("there is no {kind} called `{name}`")).with_hint(hint).suggesting(name, known)
        };
        let parts = || rig.parts.iter().map(|part| part.name.as_str()).collect();
        let clips = || rig.animations.iter().map(|animation| animation.name.as_str()).collect();
        let part = part.map(|name| rig.part(name).ok_or_else(|| missing(Code::UndefinedPart, "part", name, parts())));
        let animation = animation.map(|name| {
            rig.animation(name).ok_or_else(|| missing(Code::UndefinedAnimation, "animation", name, clips()))
        });
        let chosen = match (part.transpose()?, animation.transpose()?) {
            (Some(part), None) => finder.of_part(part),
            (part, Some(animation)) => finder.of_animation(animation, part),
            (None, None) => return Ok((1..=self.line_count()).collect()),
        };
        let lines_of = |index: usize| {
            let Placed { statement, bytes, .. } = &finder.placed[index];
            let head = statement.span.range();
            (self.line_of(head.start)..=self.line_of(head.end - 1)).chain([self.line_of(bytes.end - 1)])
        };
        Ok(finder.with_context(chosen).into_iter().flat_map(lines_of).collect())
    }
}

impl Finder<'_> {
    fn of_part(&self, index: PartId) -> Chosen {
        let program = &self.lowered.program;
        let rig = self.lowered.partial_rig();
        let joints = || rig.joints.iter().filter(|joint| joint.part == Some(index));
        let sockets = || rig.sockets.iter().filter(|socket| socket.part == index);
        let items = rig.items.iter().filter(|item| item.part == index).map(|item| &item.origin);
        let sculpting = program.operations(index).iter().map(|operation| &operation.origin);
        let carried = joints().map(|joint| &joint.origin).chain(sockets().map(|socket| &socket.origin)).chain(items);
        let mut chosen: Chosen = self.behind(sculpting.chain(carried).chain([&rig.parts[index].origin])).collect();
        // A child names its parent, but does not bear on it.
        let is_own = |statement: &usize| !self.has(*statement, &|verb, _| verb == "define-part");
        let name = &rig.parts[index].name;
        chosen.extend(self.mentioning(Kind::Part, name).filter(is_own).chain(self.declaring(Kind::Part, name)));
        chosen.extend(joints().flat_map(|joint| self.mentioning(Kind::Joint, &joint.name)));
        chosen.extend(sockets().flat_map(|socket| self.mentioning(Kind::Socket, &socket.name)));
        for animation in &rig.animations {
            chosen.extend(self.keying(animation, Some(index)));
        }
        let blocks = chosen.iter().copied().filter(|&own| self.has(own, &|verb, _| verb == "define-part")).collect();
        // Nothing records where a pivot came from.
        let is_pivot = |&own: &usize| self.has(own, &|verb, has_part| verb == "set-pivot" && !has_part);
        let within = |&own: &usize| self.placed[own].parent.is_some_and(|parent| Chosen::contains(&blocks, &parent));
        chosen.extend((0..self.placed.len()).filter(within).filter(is_pivot));
        chosen
    }

    fn of_animation(&self, animation: &vxs_ir::Animation, part: Option<PartId>) -> Chosen {
        let mut chosen: Chosen =
            self.keying(animation, part).chain(self.behind([&animation.origin].into_iter())).collect();
        if part.is_none() {
            let mut named: Chosen = self.mentioning(Kind::Animation, &animation.name).collect();
            named.extend(self.declaring(Kind::Animation, &animation.name));
            for (own, placed) in self.placed.iter().enumerate() {
                named.extend(placed.parent.filter(|parent| named.contains(parent)).map(|_| own));
            }
            chosen.extend(named);
        }
        chosen
    }

    /// The statements behind an animation's keys: those of one part, or all.
    fn keying<'o>(&'o self, animation: &'o vxs_ir::Animation, part: Option<PartId>) -> impl Iterator<Item = usize> {
        let tracks =
            self.lowered.partial_rig().driven(animation).filter(move |(_, joint)| part.is_none() || joint.part == part);
        self.behind(tracks.flat_map(|(track, _)| &track.keys).map(|key| &key.origin))
    }

    /// Whether a statement is a command that passes a test of its verb, and of whether it names a part.
    fn has(&self, statement: usize, test: &dyn Fn(&str, bool) -> bool) -> bool {
        let crate::syntax::Head::Command(command) = &self.placed[statement].statement.head else { return false };
        test(&command.verb.text, command.field("part").is_some())
    }

    /// The statement whose head has a span of the script.
    fn at(&self, span: Span) -> Option<usize> {
        let index = self.placed.partition_point(|own| own.statement.span.start <= span.start).checked_sub(1)?;
        (span.file == FileId(0) && span.start < self.placed[index].statement.span.end).then_some(index)
    }

    /// The statements of some origins, with each `use` and `for` on the way to them.
    fn behind<'o>(&self, origins: impl Iterator<Item = &'o Origin>) -> impl Iterator<Item = usize> {
        let spans = origins.flat_map(|origin| origin.steps().map(|step| step.origin.span).chain([origin.span]));
        spans.filter(|span| span.start < span.end).filter_map(|span| self.at(span))
    }

    fn mentioning(&self, kind: Kind, name: &str) -> impl Iterator<Item = usize> {
        self.index.references(kind, name).filter_map(|span| self.at(span))
    }

    fn declaring(&self, kind: Kind, name: &str) -> impl Iterator<Item = usize> {
        self.index.definitions(kind, name).filter_map(|span| self.at(span))
    }

    /// Adds the blocks around some statements, and the variables, functions and poses that they use.
    fn with_context(&self, chosen: Chosen) -> Chosen {
        let mut needs = vec![Vec::new(); self.placed.len()];
        for (mention, declaration) in self.index.dependencies() {
            let Some((user, source)) = self.at(mention).zip(self.at(declaration)) else { continue };
            needs[user].push(source);
            if self.has(user, &|verb, _| verb == "pose-joint") && self.has(source, &|verb, _| verb == "define-pose") {
                needs[source].push(user);
            }
        }
        for (own, placed) in self.placed.iter().enumerate() {
            needs[own].extend(placed.parent);
            let is_pose = |&parent: &usize| self.has(parent, &|verb, _| verb == "define-pose");
            let around = std::iter::successors(placed.parent, |&parent| self.placed[parent].parent);
            around.filter(is_pose).for_each(|pose| needs[pose].push(own));
        }
        let mut all = Chosen::new();
        let mut waiting = Vec::from_iter(chosen);
        while let Some(next) = waiting.pop() {
            if all.insert(next) {
                waiting.extend(&needs[next]);
            }
        }
        all
    }
}
