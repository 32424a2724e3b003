//! What `render`'s flags ask for, once they have been checked against each other.

use std::path::PathBuf;

use vxs_backend_render::{Direction, Overlay, Shot, Style, View};
use vxs_ir::bake::Baking;
use vxs_ir::{Axis, Choice, Code};

use crate::system::report::{Done, Failure};

use super::flags::Flags;

/// What the flags ask for.
#[derive(Default)]
pub(crate) struct Request {
    pub(super) view: Option<View>,
    pub(super) azimuth: Option<f64>,
    pub(super) elevation: Option<f64>,
    pub(super) size: Option<[usize; 2]>,
    /// All of the shot that depends on neither the model nor the form.
    pub(super) shot: Shot,
    pub(super) focus: Option<String>,
    pub(super) out: Option<PathBuf>,
    pub(super) component: Option<String>,
    pub(super) time: Option<f64>,
    pub(super) animation: Option<String>,
    pub(super) joints: Vec<(String, f64)>,
    pub(super) overlays: Vec<Overlay>,
    pub(super) slice: Option<(Axis, i64)>,
    pub(super) form: Form,
    pub(super) frames: Option<usize>,
    pub(super) baking: Option<Baking>,
    pub(super) is_severed: bool,
}

/// The kind of picture.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Form {
    #[default]
    Still,
    Sheet,
    Filmstrip(usize),
    Movie {
        turns: bool,
    },
    Sprites([usize; 2]),
    Atlas([usize; 2]),
}

impl Request {
    /// The usual files, in a style.
    pub(crate) fn in_style(style: Option<Style>) -> Self {
        let mut request = Self::default();
        request.shot.style = style.unwrap_or(request.shot.style);
        request
    }

    pub(super) fn read(flags: &Flags) -> Done<Self> {
        let Flags { source, out, camera, moment, held, bake, studies, .. } = flags;
        let mut shot = Self::in_style(flags.drawing.style).shot;
        (shot.has_ground, shot.is_night, shot.auto_plays) = (camera.ground, camera.night, held.auto_play);
        (shot.pixels_per_voxel, shot.perspective, shot.anchor) =
            (camera.pixels_per_voxel, camera.perspective, camera.anchor);
        shot.is_cropped = camera.pixels_per_voxel.is_some() && camera.size.is_none() && studies.overlay.is_empty();
        super::looks::apply(&flags.studio, &flags.pixel, &mut shot).map_err(|error| Failure::usage(vec![error]))?;
        let ending = out.as_ref().and_then(|out| out.extension()).map(|ending| ending.to_ascii_lowercase());
        let is_movie = ending.is_some_and(|ending| ending == "gif" || ending == "apng");
        let chosen = (studies.sheet.then_some(Form::Sheet))
            .or(studies.filmstrip.map(|count| Form::Filmstrip(count.into())))
            .or(studies.sprites.map(Form::Sprites))
            .or(studies.atlas.map(Form::Atlas))
            .or(studies.turntable.then_some(Form::Movie { turns: true }));
        let request = Self {
            view: camera.view,
            azimuth: camera.azimuth,
            elevation: camera.elevation,
            size: camera.size,
            shot,
            focus: held.focus.clone(),
            out: out.clone(),
            component: held.component.clone(),
            time: moment.time,
            animation: moment.animation.clone(),
            joints: held.joint.clone(),
            overlays: studies.overlay.clone(),
            slice: studies.slice,
            form: chosen.unwrap_or(if is_movie { Form::Movie { turns: false } } else { Form::Still }),
            frames: studies.frames.map(usize::from),
            baking: bake.baking(),
            is_severed: source.options().severed.is_some(),
        };
        let clash = |message: &str| Code::Usage.error(message).with_hint("leave out one of the two");
        let plays = !matches!(request.form, Form::Still | Form::Sheet);
        let fault = match request.form {
            // As in the classic tool, this pair of flags exits with 1, not with the usage code 2.
            _ if request.time.is_some() && request.component.is_some() => {
                return Err(clash("--time poses the whole model, so it cannot go with --component").into());
            }
            _ if !request.joints.is_empty() && request.component.is_some() => {
                "--joint poses the whole model, so it cannot go with --component"
            }
            _ if request.baking.is_some() && request.component.is_some() => {
                "--bake merges the parts, so it cannot go with --component"
            }
            _ if plays && request.time.is_some() => "this plays the whole animation, so it cannot go with --time",
            Form::Atlas(_) if request.animation.is_some() => "--atlas has every clip, so it cannot go with --animation",
            Form::Movie { .. } => return Ok(request),
            _ if is_movie => "this is one picture, so --out cannot end in .gif or .apng",
            _ if request.frames.is_some() => "--frames is for a GIF or APNG, not for this picture",
            _ => return Ok(request),
        };
        Err(Failure::usage(vec![clash(fault)]))
    }

    /// The camera's direction: from the flags, or else `default`.
    pub(super) fn direction(&self, default: View) -> Direction {
        let view = Direction::from(self.view.unwrap_or(default));
        Direction { azimuth: self.azimuth.unwrap_or(view.azimuth), elevation: self.elevation.unwrap_or(view.elevation) }
    }

    /// Whether the studio may choose the camera.
    pub(super) fn leaves_camera_open(&self) -> bool {
        let Shot { style, perspective, pixels_per_voxel, anchor, .. } = self.shot;
        let has_direction = self.view.is_some() || self.azimuth.or(self.elevation).is_some() || self.slice.is_some();
        let has_frame = perspective.is_some() || pixels_per_voxel.is_some() || anchor.is_some() || self.focus.is_some();
        style == Style::Studio && !has_direction && !has_frame
    }

    /// The name of the study, if the flags ask for one. A study is a single picture made in place of the usual files.
    pub(super) fn study_name(&self) -> Option<&'static str> {
        match self.form {
            Form::Sheet => Some("sheet"),
            Form::Filmstrip(_) => Some("filmstrip"),
            Form::Movie { .. } => Some("turntable"),
            Form::Sprites(_) => Some("sprites"),
            Form::Atlas(_) => Some("atlas"),
            Form::Still if self.time.is_some() || !self.joints.is_empty() => Some("pose"),
            Form::Still if self.slice.is_some() => Some("slice"),
            Form::Still if self.baking.is_some() => Some("baked"),
            Form::Still if self.is_severed => Some("severed"),
            Form::Still if self.focus.is_some() => Some("focus"),
            Form::Still if !self.overlays.is_empty() => Some("overlay"),
            // The usual pictures should not all change their look for the sake of one.
            Form::Still => (self.out.is_some() && self.shot.style != Style::Preview).then(|| self.shot.style.word()),
        }
    }

    /// The name of the scene picture that the camera's flags describe, unless it is one of the four standard views.
    pub(super) fn extra_view_name(&self) -> Option<&'static str> {
        let named = self.view.filter(|view| !View::STANDARD.contains(view)).map(View::word);
        self.azimuth.or(self.elevation).map(|_| "custom").or(named)
    }
}
