//! Marks for what a picture cannot show: pivots, axes, sockets and faults. They are drawn on top, hidden or not.

use glam::{DAffine3, DQuat, DVec2, DVec3};
use vxs_ir::{Axis, Color, Joint, JointKind, PartId};

use super::canvas::{Canvas, INK, LETTER, axis_color};
use crate::camera::Camera;
use crate::scene::{FAULT, part_color};
use crate::{Overlay, Picture, Shot, Subject};

const SOCKET: Color = Color([0, 128, 128]);

pub(crate) fn annotate(picture: Picture, camera: &Camera, subject: &Subject, values: &[f64], shot: &Shot) -> Picture {
    let mut canvas = Canvas::new(picture, camera);
    draw(&mut canvas, camera, subject, values, shot);
    canvas.picture
}

pub(super) fn draw(canvas: &mut Canvas, camera: &Camera, subject: &Subject, values: &[f64], shot: &Shot) {
    if shot.overlays.is_empty() {
        return;
    }
    let rig = subject.model.rig();
    let pose = subject.pose(values, shot);
    let shown = || {
        rig.parts
            .iter()
            .zip(subject.model.grids())
            .zip(&pose)
            .enumerate()
            .filter_map(|(index, (part, matrix))| Some((index, part, (*matrix)?)))
    };
    // Marks keep their size in the picture, whatever the model's.
    let reach = 0.045 * camera.side() as f64 / camera.framing.scale;
    let mut labels = Vec::new();

    let frames = rig
        .joints
        .iter()
        .zip(rig.joint_frames(values))
        .filter(|(joint, _)| joint.part.is_some_and(|part| pose[part].is_some()));
    let joints: Vec<_> = frames
        .filter_map(|(joint, frame)| Some((joint, if shot.only_part.is_some() { DAffine3::IDENTITY } else { frame? })))
        .collect();
    for (joint, frame) in joints.iter().filter(|_| shot.shows(Overlay::Axes)) {
        labels.push((draw_axis(canvas, joint, frame, reach), joint.name.as_str(), axis_color(joint.axis)));
    }
    for (index, (part, grid), matrix) in shown() {
        let turning = joints
            .iter()
            .filter(|(joint, _)| joint.part == Some(PartId::new(index)) && joint.kind == JointKind::Rotation);
        let mut points: Vec<_> = turning.map(|(joint, frame)| frame.transform_point3(joint.pivot)).collect();
        // A pivot at the origin has usually just not been set.
        points.extend((part.pivot != DVec3::ZERO || grid.is_empty()).then(|| matrix.transform_point3(part.pivot)));
        let is_socket = grid.is_empty() && shot.shows(Overlay::Sockets);
        let color = if is_socket { SOCKET } else { INK };
        for (nth, point) in points.into_iter().filter(|_| is_socket || shot.shows(Overlay::Pivots)).enumerate() {
            canvas.dot(canvas.project(point), 7.0, color);
            labels.extend((nth == 0).then(|| (canvas.project(point), part.name.as_str(), color)));
        }
    }
    for (socket, matrix) in rig
        .sockets
        .iter()
        .filter(|_| shot.shows(Overlay::Sockets))
        .filter_map(|socket| Some((socket, pose[socket.part]?)))
    {
        let ends = [0.0, 1.5 * reach]
            .map(|along| canvas.project(matrix.transform_point3(socket.position + socket.facing * along)));
        canvas.arrow(&ends, SOCKET);
        canvas.dot(ends[0], 7.0, SOCKET);
        labels.push((ends[0], &socket.name, SOCKET));
    }
    let findings = subject.findings.iter().filter(|_| shot.shows(Overlay::Lints));
    for (finding, (nth, (part, cells))) in findings.flat_map(|it| it.cells().enumerate().map(move |cells| (it, cells)))
    {
        let Some((bounds, matrix)) = cells.bounds().zip(pose[*part]) else { continue };
        let corners = bounds.corners().map(|corner| canvas.project(matrix.transform_point3(corner)));
        for (corner, bit) in
            (0..8).flat_map(|corner| [1, 2, 4].map(|bit| (corner, bit))).filter(|(corner, bit)| corner & bit == 0)
        {
            canvas.line(corners[corner], corners[corner | bit], 1.2, FAULT, 0.9);
        }
        let rightmost = corners.into_iter().reduce(|a, b| if b.x > a.x { b } else { a }).unwrap_or_default();
        labels.extend((nth == 0).then_some((rightmost, finding.diagnostic.code, Color([176, 0, 150]))));
    }
    if shot.shows(Overlay::Parts) {
        let rows = (canvas.size().y / LETTER.y) as usize;
        for (row, (index, (part, _), _)) in (2..rows).zip(shown().filter(|(_, (_, grid), _)| !grid.is_empty())) {
            let corner =
                DVec2::new(canvas.size().x - 20.0 - super::canvas::text_size(&part.name).x, row as f64 * LETTER.y);
            canvas.dot(DVec2::new(canvas.size().x - 11.0, corner.y + LETTER.y / 2.0), 10.0, part_color(index));
            canvas.text(corner, &part.name, INK);
        }
    }
    let game =
        if shot.shows(Overlay::Game) { super::game::draw(canvas, subject.model, &pose, reach) } else { Vec::new() };
    labels.extend(game.iter().map(|(at, text, color)| (*at, text.as_str(), *color)));
    super::labels::draw(canvas, &labels, !shot.shows(Overlay::Parts));
}

/// Draws an arrow in the direction that a joint's value grows, and returns the place for its label.
fn draw_axis(canvas: &mut Canvas, joint: &Joint, frame: &DAffine3, reach: f64) -> DVec2 {
    let along = joint.direction();
    let color = axis_color(joint.axis);
    let at = |canvas: &Canvas, offset: DVec3| canvas.project(frame.transform_point3(joint.pivot + offset * reach));
    let axis = [at(canvas, -along), at(canvas, along * 1.4)];
    if joint.kind != JointKind::Rotation {
        canvas.arrow(&axis, color);
        return axis[1];
    }
    canvas.stroke(&axis, 1.2, color);
    let sense = if joint.axis == Axis::X { -1.0 } else { 1.0 };
    let spoke = along.any_orthonormal_vector();
    let arc: Vec<_> = (0..=20)
        .map(|step| at(canvas, DQuat::from_axis_angle(along, sense * 0.25 * f64::from(step)) * spoke * 0.75))
        .collect();
    canvas.arrow(&arc, color);
    axis[1]
}
