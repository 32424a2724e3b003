//! Four views in one picture, with rulers to read coordinates from.

use glam::{DMat3, DVec2, DVec3};
use rayon::prelude::*;
use vxs_ir::{Axis, Background, Choice, Diagnostic};

use super::canvas::{Canvas, INK, LETTER, axis_color, paper, text_size};
use super::overlay;
use crate::framing::Framing;
use crate::{Picture, Renderer, Shot, Subject, View};

/// Pixels kept clear at the left and the bottom of a tile, for the rulers.
const BORDER: f64 = 46.0;

#[doc(hidden)]
impl Renderer {
    /// The shot's own view, and the front, side and top views, each filling its tile, with rulers in voxel coordinates.
    pub fn sheet(&self, subject: &Subject, values: &[f64], shot: &Shot) -> Result<Picture, Diagnostic> {
        let background = paper(subject, shot);
        let mut scene = [subject.scene(values, shot)];
        scene[0].background = Background::Transparent;
        let [width, height] = shot.sides();
        super::moments::check_pixels(4, [width, height])?;
        self.expect(4, [width, height]);
        let margins = [DVec2::new(BORDER - 4.0, 24.0), DVec2::new(12.0, BORDER - 4.0)]
            .map(|side| side.min(DVec2::splat(shot.shorter_side() / 4.0)));
        let tile = |view: View| {
            let mut shot = super::on_paper(shot);
            if view != View::Iso {
                (shot.direction, shot.perspective) = (view.into(), None);
            }
            let frame = shot.direction.frame();
            let shot = &shot;
            let framing = Framing::around(
                &scene,
                &[frame],
                shot,
                if view == View::Iso { [DVec2::splat(margins[0].y); 2] } else { margins },
            )?;
            let (model, camera) = self.expose(subject, &scene[0], frame, framing, shot)?;
            let mut canvas = Canvas::new(Picture::filled(width, height, Some(background)), &camera);
            let rulers = [(frame.x_axis, true), (frame.y_axis, false)]
                .map(|(direction, is_level)| Ruler::new(direction, is_level, framing));
            let rulers = if view == View::Iso { &[][..] } else { &rulers };
            rulers.iter().for_each(|ruler| ruler.draw_lines(&mut canvas, 0.16));
            canvas.lay(&model);
            rulers.iter().for_each(|ruler| ruler.draw_lines(&mut canvas, 0.07));
            rulers.iter().for_each(|ruler| ruler.draw_numbers(&mut canvas));
            if view == View::Iso {
                draw_compass(&mut canvas, frame);
            }
            canvas.text(DVec2::new(BORDER + 4.0, 6.0), &title(view, shot), INK);
            canvas.border = if view == View::Iso { 0.0 } else { BORDER - 10.0 };
            overlay::draw(&mut canvas, &camera, subject, values, shot);
            Ok(canvas.picture)
        };
        Ok(Picture::tiled(
            &View::STANDARD.into_par_iter().map(tile).collect::<Result<Vec<_>, Diagnostic>>()?,
            2,
            Some(INK),
        ))
    }
}

fn title(view: View, shot: &Shot) -> String {
    match view {
        View::Front => "front, from +z".into(),
        View::Side => "side, from +x".into(),
        View::Top => "top, from +y".into(),
        _ if shot.direction == view.into() => view.word().into(),
        _ => format!("azimuth {}°, elevation {}°", shot.direction.azimuth, shot.direction.elevation),
    }
}

/// Marks on the boundaries of cells, along one axis.
struct Ruler {
    axis: Axis,
    is_level: bool,
    /// Whether coordinates grow to the right, or upward.
    is_forward: bool,
    framing: Framing,
}

impl Ruler {
    fn new(direction: DVec3, is_level: bool, framing: Framing) -> Self {
        Self { axis: Axis::nearest(direction), is_level, is_forward: direction.element_sum() > 0.0, framing }
    }

    /// The coordinates to mark, at least `least_gap` pixels apart, each with its pixel position along the ruler.
    fn marks(&self, canvas: &Canvas, least_gap: f64) -> Vec<(i64, f64)> {
        let Framing { pivot, scale, .. } = self.framing;
        let size = canvas.size();
        let steps = (0..16).flat_map(|power| [1, 5].map(|step| step * 10i64.pow(power)));
        let step = steps.into_iter().find(|&step| step as f64 * scale >= least_gap).unwrap_or(i64::MAX);
        let [first, last] = [-1.0, 1.0]
            .map(|side| ((pivot[self.axis.index()] + side * size.max_element() / scale) / step as f64) as i64);
        let place =
            |value: i64| canvas.project(self.axis.unit() * value as f64)[usize::from(!self.is_level)].floor() + 0.5;
        let room = if self.is_level { BORDER - 10.0..size.x - 10.0 } else { 23.0..size.y - BORDER + 12.0 };
        (first..=last)
            .map(|index| (index * step, place(index * step)))
            .filter(|(_, place)| room.contains(place))
            .collect()
    }

    /// The point at a place along the ruler, some way in from the picture's edge.
    fn point(&self, canvas: &Canvas, place: f64, inward: f64) -> DVec2 {
        if self.is_level { DVec2::new(place, canvas.size().y - inward) } else { DVec2::new(inward, place) }
    }

    fn draw_lines(&self, canvas: &mut Canvas, opacity: f64) {
        for (_, place) in self.marks(canvas, 26.0) {
            canvas.line(
                self.point(canvas, place, 32.0),
                self.point(canvas, place, canvas.size().max_element()),
                1.0,
                INK,
                opacity,
            );
        }
    }

    fn draw_numbers(&self, canvas: &mut Canvas) {
        let color = axis_color(self.axis);
        for (_, place) in self.marks(canvas, 4.0) {
            canvas.line(self.point(canvas, place, 32.0), self.point(canvas, place, 35.0), 1.0, color, 1.0);
        }
        for (value, place) in self.marks(canvas, 26.0) {
            let text = value.to_string();
            let size = text_size(&value.to_string());
            canvas.line(self.point(canvas, place, 28.0), self.point(canvas, place, 35.0), 1.0, color, 1.0);
            let corner = if self.is_level {
                DVec2::new(-size.x / 2.0, 0.0)
            } else {
                DVec2::new(-size.x.min(26.0), -size.y / 2.0)
            };
            canvas.text(self.point(canvas, place, 26.0) + corner, &text, color);
        }
        let (centre, way) = if self.is_level {
            (canvas.size() - DVec2::new(44.0, 7.0), DVec2::X)
        } else {
            (DVec2::new(9.0, 15.0), DVec2::NEG_Y)
        };
        let way = if self.is_forward { way * 10.0 } else { way * -10.0 };
        canvas.arrow(&[centre - way, centre + way], color);
        canvas.text(
            centre + DVec2::new(if self.is_level { 16.0 } else { 8.0 }, -LETTER.y / 2.0),
            &format!("+{}", self.axis),
            color,
        );
    }
}

fn draw_compass(canvas: &mut Canvas, frame: DMat3) {
    let origin = DVec2::new(BORDER, canvas.size().y - BORDER + 6.0);
    for &axis in Axis::ALL {
        let seen = frame.transpose() * axis.unit();
        let way = DVec2::new(seen.x, -seen.y);
        canvas.arrow(&[origin, origin + way * 30.0], axis_color(axis));
        canvas.text(origin + way * 42.0 - LETTER / 2.0, axis.word(), axis_color(axis));
    }
}
