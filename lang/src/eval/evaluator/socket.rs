//! Sockets, and attaching components to them.

use ecow::EcoString;
use vxs_ir::{Code, DAffine3, DVec3, Diagnostic, Socket, Span, Transform};

use super::{Evaluator, Kind, Outcome, Reference, Reported};
use crate::syntax::{Name, Statement};

/// The name and the kind of what is attached.
type Offer<'a> = (&'a Name, Option<&'a EcoString>);

pub(crate) struct SocketDraft {
    pub(crate) name: Reference,
    pub(crate) part: Option<Reference>,
    /// From an attached component's coordinates to the statement's.
    pub(crate) frame: DAffine3,
    pub(crate) kind: Option<EcoString>,
}

/// What `use` needs to know of a socket.
#[derive(Clone)]
pub(super) struct Mount {
    part: EcoString,
    frame: Transform,
    kind: Option<EcoString>,
    defined_at: Span,
    filled_at: Option<Span>,
}

impl Evaluator<'_> {
    pub(crate) fn define_socket(&mut self, draft: SocketDraft, statement: &Statement) -> Outcome<()> {
        let name = draft.name.defined();
        if self.is_mirrored_repeat(statement, &name) {
            return Ok(());
        }
        self.claim(Kind::Socket, &name, statement)?;
        let (part, part_name) = self.part_or_root(draft.part.as_ref(), statement)?;
        let frame = self.accept(self.context.transform.after(draft.frame), statement.span)?;
        let socket = Socket {
            name: name.to_string(),
            part,
            position: frame.point(DVec3::ZERO),
            facing: frame.forward().matrix3.z_axis.normalize(),
            kind: draft.kind.as_ref().map(EcoString::to_string),
            origin: self.origin(statement),
        };
        let defined = self.builder.define_socket(socket);
        self.accept_or_halt(defined, draft.name.span)?;
        let mount = Mount { part: part_name, frame, kind: draft.kind, defined_at: statement.span, filled_at: None };
        self.mounts.insert(name, mount);
        Ok(())
    }

    /// Makes the current context that of a component attached to a socket.
    pub(super) fn attach(&mut self, socket: &Reference, offer: Offer, statement: &Statement) -> Outcome<()> {
        let name = socket.resolve(|name| self.mounts.contains_key(name));
        let Some(mount) = self.mounts.get(&name).cloned() else {
            if self.forgotten.may_include(&socket.text) {
                return Err(Reported);
            }
            let error = Code::UndefinedSocket
                .error(format!("there is no socket called `{name}`"))
                .with_hint("define it first with `define-socket`")
                .suggesting(&name, self.mounts.keys().map(EcoString::as_str));
            return Err(self.report(error.at(socket.span)));
        };
        // A socket with no `l` or `r` in its name is filled once, however many passes `symmetric` makes.
        let is_repeat = self.is_mirrored_repeat(statement, &name);
        if let Some(error) = mount.refusal(&name, offer, is_repeat) {
            return Err(self.report(error.at(socket.span)));
        }
        self.mounts.entry(name).and_modify(|mount| mount.filled_at = Some(statement.span));
        let is_mirrored = |transform: &Transform| transform.forward().matrix3.determinant() < 0.0;
        let needs_flip = !is_repeat && is_mirrored(&self.context.transform) && !is_mirrored(&mount.frame);
        let flip = DAffine3::from_scale(DVec3::new(if needs_flip { -1.0 } else { 1.0 }, 1.0, 1.0));
        self.context.transform = self.accept(mount.frame.after(flip), statement.span)?;
        self.supply(&["part", "parent"], &mount.part, socket.span);
        Ok(())
    }
}

impl Mount {
    fn refusal(&self, name: &str, (offered, kind): Offer, is_repeat: bool) -> Option<Diagnostic> {
        let error = match (&self.kind, self.filled_at) {
            (Some(wanted), _) if kind != Some(wanted) => {
                let has = kind.map_or("has no kind".into(), |kind| format!("is of kind `{kind}`"));
                Code::WrongSocketKind
                    .error(format!("`{name}` takes kind `{wanted}`, but `{}` {has}", offered.text))
                    .with_note(offered.span, format!("the component {has}"))
                    .with_hint(format!("choose another socket, or declare the component with `kind={wanted}`"))
            }
            (_, Some(filled_at)) if !is_repeat => Code::SocketFull
                .error(format!("the socket `{name}` is already full"))
                .with_note(filled_at, "filled here")
                .with_hint("a socket holds one component: define another"),
            _ => return None,
        };
        Some(error.with_note(self.defined_at, "the socket is defined here"))
    }
}
