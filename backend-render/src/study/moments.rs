//! Many poses or directions from a camera that stays put: filmstrips, movies and sprite sheets.

use glam::DVec2;
use rayon::prelude::*;
use vxs_ir::footfalls::{FootFinder, MeasuredGait};
use vxs_ir::{Animation, Background, Diagnostic, Rig, limits};

use super::canvas::{Canvas, INK, paper};
use super::overlay;
use crate::camera::{Camera, Framing};
use crate::renderer::MARGIN;
use crate::scene::part_color;
use crate::{Direction, Movie, Picture, Renderer, Shot, Subject};

/// The most pixels in all the frames of one study.
const MOST_PIXELS: usize = 64_000_000;
/// How long a turntable takes if no animation sets the pace.
const TURN_MS: f64 = 4000.0;

/// What moves the joints.
#[derive(Clone, Debug, Default)]
pub struct Posing<'a> {
    /// The animation to play. Without one the joints are at rest.
    pub animation: Option<&'a Animation>,
    /// Joints that are held at a value whatever the animation does, by index.
    pub held: Vec<(usize, f64)>,
}

/// A sprite sheet: a row for each direction, and a column for each time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sprites {
    /// The sheet.
    pub picture: Picture,
    /// For each row, where the camera is, in degrees.
    pub azimuths: Vec<f64>,
    /// For each column, the time.
    pub times_ms: Vec<f64>,
    /// The pixel, in every frame, of the point on y = 0 that the model turns about.
    pub anchor: [f64; 2],
    /// The scale.
    pub pixels_per_voxel: f64,
}

impl Posing<'_> {
    /// The value of each joint at a time.
    pub fn values_at(&self, rig: &Rig, time_ms: f64) -> Vec<f64> {
        let mut values =
            self.animation.map_or_else(|| rig.rest_values(), |animation| rig.values_at(animation, time_ms));
        self.held.iter().for_each(|&(joint, value)| values.get_mut(joint).into_iter().for_each(|slot| *slot = value));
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

impl Renderer {
    /// Moments of an animation side by side, each with its time, the ground and the paths of any feet.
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
            .and_then(|animation| FootFinder::of(subject.model).gait(animation));
        let moments: Vec<_> = posing.times(count.max(1)).into_iter().map(|time| (time, shot.direction)).collect();
        let (frames, framing) = self.frames(subject, posing, &moments, shot, true)?;
        let mark = |((model, camera), &(time, _)): ((Picture, Camera), &(f64, Direction))| {
            let mut canvas = Canvas::new(
                Picture::filled(shot.side(), shot.side(), Some(paper(subject.model.background()))),
                &camera,
            );
            if shot.direction.elevation == 0.0 {
                let level = canvas.project(framing.centre.with_y(0.0)).y;
                canvas.line(DVec2::new(0.0, level), DVec2::new(canvas.side(), level), 1.0, INK, 0.5);
            }
            canvas.lay(&model);
            gait.iter()
                .zip(posing.animation)
                .for_each(|(gait, animation)| draw_paths(&mut canvas, gait, time / f64::from(animation.period_ms)));
            canvas.text(DVec2::splat(5.0), &format!("{time:.0} ms"), INK);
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
        let directions = if turns { around(shot.direction, count) } else { vec![shot.direction; count] };
        let moments: Vec<_> = posing.times(count).into_iter().zip(directions).collect();
        let (frames, _) = self.frames(subject, posing, &moments, shot, false)?;
        let played = posing.animation.filter(|animation| animation.period_ms > 0);
        Ok(Movie {
            frames: frames.into_iter().map(|(picture, _)| picture).collect(),
            duration_ms: played.map_or(TURN_MS, |animation| animation.period_ms.into()),
            loops: turns || played.is_none_or(|animation| animation.playback.looping),
        })
    }

    /// The model from some directions, evenly spaced from the shot's own, at some times.
    pub fn sprites(
        &self,
        subject: &Subject,
        posing: &Posing,
        [rows, columns]: [usize; 2],
        shot: &Shot,
    ) -> Result<Sprites, Diagnostic> {
        let (directions, times_ms) = (around(shot.direction, rows.max(1)), posing.times(columns.max(1)));
        let moments: Vec<_> =
            directions.iter().flat_map(|&direction| times_ms.iter().map(move |&time| (time, direction))).collect();
        let (frames, framing) = self.frames(subject, posing, &moments, shot, false)?;
        let (pictures, cameras): (Vec<_>, Vec<_>) = frames.into_iter().unzip();
        let anchor = cameras[0].to_screen.transform_point3(framing.centre.with_y(0.0)) / crate::picture::SAMPLES as f64;
        Ok(Sprites {
            picture: Picture::tiled(&pictures, times_ms.len(), None),
            azimuths: directions.iter().map(|direction| direction.azimuth).collect(),
            times_ms,
            anchor: [anchor.x, anchor.y],
            pixels_per_voxel: shot.side() as f64 / framing.span,
        })
    }

    /// A picture for each time and direction, all with one framing. `is_on_paper` makes the background transparent and
    /// leaves room for labels.
    fn frames(
        &self,
        subject: &Subject,
        posing: &Posing,
        moments: &[(f64, Direction)],
        shot: &Shot,
        is_on_paper: bool,
    ) -> Result<(Vec<(Picture, Camera)>, Framing), Diagnostic> {
        if moments.len().saturating_mul(shot.side().pow(2)) > MOST_PIXELS {
            let limit = format!("{} pixels in all", limits::grouped(MOST_PIXELS as u64));
            return Err(limits::exceeded("the frames are too many or too large", limit)
                .with_hint("use fewer, or a smaller --size"));
        }
        let values = |time| posing.values_at(subject.model.rig(), time);
        let (mut times, mut azimuths): (Vec<_>, Vec<_>) =
            moments.iter().map(|(time, direction)| (*time, direction.azimuth)).unzip();
        for distinct in [&mut times, &mut azimuths] {
            distinct.sort_by(f64::total_cmp);
            distinct.dedup();
        }
        let mut scenes: Vec<_> = times.iter().map(|&time| subject.scene(&values(time), shot)).collect();
        scenes.iter_mut().filter(|_| is_on_paper).for_each(|scene| scene.background = Background::Transparent);
        let frames: Vec<_> = azimuths.iter().map(|&azimuth| Direction { azimuth, ..shot.direction }.frame()).collect();
        let framing = Framing::around(&scenes, &frames, if is_on_paper { 2.0 * MARGIN } else { MARGIN });
        let take = |&(time, direction): &(f64, Direction)| {
            let (picture, camera) = self.expose(
                &scenes[times.partition_point(|&earlier| earlier < time)],
                direction.frame(),
                shot.side(),
                framing,
            )?;
            Ok((overlay::annotate(picture, &camera, subject, &values(time), shot), camera))
        };
        Ok((moments.par_iter().map(take).collect::<Result<_, Diagnostic>>()?, framing))
    }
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
