//! Many poses or directions from a camera that stays put: filmstrips, movies and sprite sheets.

use glam::DVec2;
use rayon::prelude::*;
use vxs_ir::footfalls::{FootFinder, MeasuredGait};
use vxs_ir::{Animation, Background, Diagnostic, JointId, Rig, limits};

use super::canvas::{Canvas, INK, paper};
use super::{overlay, telling};
use crate::camera::Camera;
use crate::framing::{Framing, MARGIN, even_margins};
use crate::scene::part_color;
use crate::{Direction, Movie, Picture, Renderer, Shot, Style, Subject};

/// The most pixels in all the frames of one study.
const MOST_PIXELS: usize = 8192 * 8192;
/// How long a turntable takes if no animation sets the pace.
const TURN_MS: f64 = 4000.0;

#[derive(Clone, Debug, Default)]
pub struct Posing<'a> {
    pub animation: Option<&'a Animation>,
    /// Joints that are held at a value whatever the animation does, by index.
    pub held: Vec<(JointId, f64)>,
}

/// A sprite sheet: a row for each direction, and a column for each time.
#[derive(Clone, Debug)]
pub struct Sprites {
    pub picture: Picture,
    /// For each row, where the camera is, in degrees.
    pub azimuths: Vec<f64>,
    /// For each column, the time.
    pub times_ms: Vec<f64>,
    /// The pixel, in every frame, of the shot's anchor, or else of the point on y = 0 that the model turns about.
    pub anchor: [f64; 2],
    pub pixels_per_voxel: f64,
    pub frame_size: [usize; 2],
}

impl Posing<'_> {
    pub fn values_at(&self, rig: &Rig, time_ms: f64) -> Vec<f64> {
        let mut values =
            self.animation.map_or_else(|| rig.rest_values(), |animation| rig.values_at(animation, time_ms));
        self.held
            .iter()
            .for_each(|&(joint, value)| values.get_mut(joint.index()).into_iter().for_each(|slot| *slot = value));
        values
    }

    /// The same for a shot, in which the clips that play by themselves may move the joints that this leaves alone.
    pub fn values_in(&self, shot: &Shot, rig: &Rig, time_ms: f64) -> Vec<f64> {
        let mut values = self.values_at(rig, time_ms);
        let mut is_set = vec![false; rig.joints.len()];
        let joints = |animation: &Animation| Vec::from_iter(animation.tracks.iter().map(|track| track.joint));
        let own = self.animation.into_iter().flat_map(joints).chain(self.held.iter().map(|&(joint, _)| joint));
        own.for_each(|joint| is_set.get_mut(joint.index()).into_iter().for_each(|slot| *slot = true));
        for animation in rig.animations.iter().filter(|animation| shot.auto_plays && animation.playback.auto_play) {
            let under = rig.values_at(animation, time_ms);
            joints(animation)
                .into_iter()
                .filter(|&joint| !is_set[joint])
                .for_each(|joint| values[joint] = under[joint]);
        }
        values
    }

    /// Evenly spaced times. A loop leaves out its end, which is its start again.
    fn times(&self, count: usize) -> Vec<f64> {
        let (period, loops) =
            self.animation.map_or((0, true), |animation| (animation.period_ms, animation.playback.looping));
        let steps = if loops { count } else { count - 1 }.max(1);
        (0..count).map(|step| f64::from(period) * step as f64 / steps as f64).collect()
    }
}

#[doc(hidden)]
impl Renderer {
    /// Moments of an animation side by side, its events and extremes among them. Each has its time, the ground and the
    /// paths of any feet.
    pub fn filmstrip(
        &self,
        subject: &Subject,
        posing: &Posing,
        count: usize,
        shot: &Shot,
    ) -> Result<Picture, Diagnostic> {
        let gait = posing
            .animation
            .filter(|_| shot.only_part.is_none())
            .and_then(|animation| FootFinder::of(subject.model).gait_along_travel(animation));
        let even = posing.times(count.max(1));
        let times =
            posing.animation.into_iter().fold(even, |even, clip| telling::telling(subject.model.rig(), clip, even));
        let moments: Vec<_> = times.into_iter().map(|time| (time, shot.direction)).collect();
        let (frames, framing) = self.frames(subject, posing, &moments, &super::on_paper(shot), None, true)?;
        let mark = |((model, camera), &(time, _)): ((Picture, Camera), &(f64, Direction))| {
            let mut canvas =
                Canvas::new(Picture::filled(model.width(), model.height(), Some(paper(subject, shot))), &camera);
            if shot.direction.elevation == 0.0 {
                let level = canvas.project(framing.pivot.with_y(0.0)).y;
                canvas.line(DVec2::new(0.0, level), DVec2::new(canvas.size().x, level), 1.0, INK, 0.5);
            }
            canvas.lay(&model);
            gait.iter()
                .zip(posing.animation)
                .for_each(|(gait, animation)| draw_paths(&mut canvas, gait, time / f64::from(animation.period_ms)));
            let events = posing.animation.into_iter().flat_map(telling::events).filter(|(at, _)| *at == time);
            let names = String::from_iter(events.flat_map(|(_, name)| ["  ", name]));
            canvas.text(DVec2::splat(5.0), &format!("{time:.0} ms{names}"), INK);
            canvas.picture
        };
        let tiles: Vec<_> = frames.into_iter().zip(&moments).map(mark).collect();
        let rows = if tiles.len() <= 4 { 1 } else { (tiles.len() as f64 / 2.0).sqrt().round() as usize };
        Ok(Picture::tiled(&tiles, tiles.len().div_ceil(rows), Some(INK)))
    }

    /// One cycle of an animation, or with `turns` one turn around the model, or both at once.
    pub fn movie(
        &self,
        subject: &Subject,
        posing: &Posing,
        count: usize,
        turns: bool,
        shot: &Shot,
    ) -> Result<Movie, Diagnostic> {
        let count = count.max(1);
        let shot = &subject.composed(shot);
        let directions = if turns { around(shot.direction, count) } else { vec![shot.direction; count] };
        let moments: Vec<_> = posing.times(count).into_iter().zip(directions).collect();
        let (frames, _) = self.frames(subject, posing, &moments, shot, None, false)?;
        let played = posing.animation.filter(|animation| animation.period_ms > 0);
        Ok(Movie {
            frames: frames.into_iter().map(|(picture, _)| picture).collect(),
            duration_ms: played.map_or(TURN_MS, |animation| animation.period_ms.into()),
            is_shaded_softly: shot.style == Style::Studio,
            loops: turns || played.is_none_or(|animation| animation.playback.looping),
        })
    }

    /// The model from some directions, evenly spaced from the shot's own, at some times.
    pub fn sprites(
        &self,
        subject: &Subject,
        posing: &Posing,
        counts: [usize; 2],
        shot: &Shot,
    ) -> Result<Sprites, Diagnostic> {
        self.sprites_within(None, subject, posing, counts, shot).map(|(sprites, _)| sprites)
    }

    /// The same, in a framing if one is known, and with the framing that it has.
    fn sprites_within(
        &self,
        framing: Option<Framing>,
        subject: &Subject,
        posing: &Posing,
        [rows, columns]: [usize; 2],
        shot: &Shot,
    ) -> Result<(Sprites, Framing), Diagnostic> {
        let directions = around(shot.direction, rows.max(1));
        let times_ms = posing.times(columns.max(1));
        let moments: Vec<_> =
            directions.iter().flat_map(|&direction| times_ms.iter().map(move |&time| (time, direction))).collect();
        let mut shot = shot.clone();
        shot.studio.backdrop.get_or_insert(subject.model.background());
        let (frames, framing) = self.frames(subject, posing, &moments, &shot, framing, false)?;
        let (pictures, cameras): (Vec<_>, Vec<_>) = frames.into_iter().unzip();
        let anchor = if shot.anchor.is_some() { framing.place } else { cameras[0].pixel_of(framing.pivot.with_y(0.0)) };
        let sprites = Sprites {
            picture: Picture::tiled(&pictures, times_ms.len(), None),
            azimuths: directions.iter().map(|direction| direction.azimuth).collect(),
            times_ms,
            anchor: [anchor.x, anchor.y],
            pixels_per_voxel: framing.scale,
            frame_size: framing.size,
        };
        Ok((sprites, framing))
    }

    /// The same for several posings, whose frames follow each other in the rows of one nearly square picture. Each
    /// posing's frames are in order of direction and then of time, and `times_ms` has the times of all in turn.
    pub fn atlas(
        &self,
        subject: &Subject,
        posings: &[Posing],
        [rows, columns]: [usize; 2],
        shot: &Shot,
    ) -> Result<Sprites, Diagnostic> {
        let shot = Shot { anchor: shot.anchor.or(Some(crate::Anchor::Pivot)), ..shot.clone() };
        let sheet = |framing, posing| self.sprites_within(framing, subject, posing, [rows, columns], &shot);
        let at_rest = Posing::default();
        let (first, framing) = sheet(None, posings.first().unwrap_or(&at_rest))?;
        let count = posings.len().max(1) * rows * columns;
        let size @ [width, height] = first.frame_size;
        check_pixels(count, size)?;
        let across = ((count * height) as f64 / width as f64).sqrt().ceil() as usize;
        let across = across.next_multiple_of(columns).min(count);
        let mut atlas = Sprites {
            picture: Picture::filled(across * width, count.div_ceil(across) * height, None),
            times_ms: Vec::new(),
            ..first.clone()
        };
        let others = posings.iter().skip(1).map(|posing| sheet(Some(framing), posing).map(|(sheet, _)| sheet));
        for (nth, sheet) in [Ok(first)].into_iter().chain(others).enumerate() {
            let sheet = sheet?;
            for (own, index) in (0..rows * columns).zip(nth * rows * columns..) {
                let place = |index: usize, across: usize| [index % across * width, index / across * height];
                atlas.picture.set(place(index, across), size, &sheet.picture, place(own, columns));
            }
            atlas.times_ms.extend(sheet.times_ms);
        }
        Ok(atlas)
    }

    /// A picture for each time and direction, all with one framing. `is_on_paper` makes the background transparent and
    /// leaves room for labels.
    fn frames(
        &self,
        subject: &Subject,
        posing: &Posing,
        moments: &[(f64, Direction)],
        shot: &Shot,
        framing: Option<Framing>,
        is_on_paper: bool,
    ) -> Result<(Vec<(Picture, Camera)>, Framing), Diagnostic> {
        check_pixels(moments.len(), if shot.is_cropped { [1; 2] } else { shot.sides() })?;
        let values = |time| posing.values_in(shot, subject.model.rig(), time);
        let (mut times, mut azimuths): (Vec<_>, Vec<_>) =
            moments.iter().map(|(time, direction)| (*time, direction.azimuth)).unzip();
        for distinct in [&mut times, &mut azimuths] {
            distinct.sort_by(f64::total_cmp);
            distinct.dedup();
        }
        let mut scenes: Vec<_> = times.iter().map(|&time| subject.scene(&values(time), shot)).collect();
        scenes.iter_mut().filter(|_| is_on_paper).for_each(|scene| scene.background = Background::Transparent);
        let frames: Vec<_> = azimuths.iter().map(|&azimuth| Direction { azimuth, ..shot.direction }.frame()).collect();
        let margins = even_margins(shot, if is_on_paper { 2.0 * MARGIN } else { MARGIN });
        let framing = match (framing, shot.anchor) {
            (Some(known), _) => known,
            (None, Some(anchor)) => Framing::shared(subject, anchor, shot, margins)?,
            (None, None) => Framing::around(&scenes, &frames, shot, margins)?,
        };
        check_pixels(moments.len(), framing.size)?;
        self.expect(moments.len(), framing.size);
        let take = |&(time, direction): &(f64, Direction)| {
            let scene = &scenes[times.partition_point(|&earlier| earlier < time)];
            let (picture, camera) = self.expose(subject, scene, direction.frame(), framing, shot)?;
            Ok((overlay::annotate(picture, &camera, subject, &values(time), shot), camera))
        };
        Ok((moments.par_iter().map(take).collect::<Result<_, Diagnostic>>()?, framing))
    }
}

pub(super) fn check_pixels(frames: usize, [width, height]: [usize; 2]) -> Result<(), Diagnostic> {
    if frames.saturating_mul(width * height) > MOST_PIXELS {
        let limit = format!("{} pixels in all", limits::grouped(MOST_PIXELS as u64));
        return Err(
            limits::exceeded("the frames are too many or too large", limit).with_hint("use fewer, or a smaller --size")
        );
    }
    Ok(())
}

fn around(first: Direction, count: usize) -> Vec<Direction> {
    (0..count)
        .map(|step| Direction {
            azimuth: (first.azimuth + 360.0 * step as f64 / count as f64).rem_euclid(360.0),
            ..first
        })
        .collect()
}

/// Draws each foot's path, thick where it is planted. A dot and an arrow mark the foot at `share` of the cycle.
fn draw_paths(canvas: &mut Canvas, gait: &MeasuredGait, share: f64) {
    for (number, foot) in gait.feet.iter().enumerate() {
        let count = foot.path.len();
        let points: Vec<_> = (0..2 * count).map(|step| canvas.project(foot.path[step % count].position)).collect();
        for step in 0..count {
            canvas.line(
                points[step],
                points[step + 1],
                if foot.path[step].is_planted { 3.0 } else { 1.2 },
                part_color(number),
                1.0,
            );
        }
        let now = (share * count as f64).round() as usize % count;
        canvas.arrow(&points[now..=now + count / 12], part_color(number));
        canvas.dot(points[now], 6.0, part_color(number));
    }
}
