//! Game data, drawn as wire frames over a picture.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DVec2, DVec3};
use vxs_ir::{ColliderShape, Color, Item, Model, Response, Role};

use super::canvas::{Canvas, INK};

/// Draws the items and tags of the parts that have a matrix, and returns their labels.
pub(super) fn draw(
    canvas: &mut Canvas,
    model: &Model,
    pose: &[Option<DAffine3>],
    reach: f64,
) -> Vec<(DVec2, String, Color)> {
    let mut labels = Vec::new();
    for (item, matrix) in model.rig().items.iter().filter_map(|item| Some((item, pose[item.part]?))) {
        let frame = matrix * item.frame;
        let (color, remark) = style(&item.role);
        let at = |canvas: &Canvas, point: DVec3| canvas.project(frame.transform_point3(point));
        for wire in wires(item) {
            canvas.stroke(&wire.iter().map(|&point| at(canvas, point)).collect::<Vec<_>>(), 1.3, color);
        }
        if matches!(item.role, Role::Marker { .. } | Role::Lamp { cone: Some(_), .. }) {
            canvas.arrow(&[at(canvas, DVec3::ZERO), at(canvas, DVec3::Z * 1.5 * reach)], color);
        }
        let anchor = match &item.role {
            Role::Footprint { supports, .. } => {
                supports
                    .iter()
                    .for_each(|&point| canvas.dot(canvas.project(matrix.transform_point3(point)), 7.0, color));
                at(canvas, item.size * DVec3::new(0.5, -0.5, 0.5))
            }
            Role::Collider { .. } => at(canvas, DVec3::Y * item.size.y / 2.0),
            _ => {
                canvas.dot(at(canvas, DVec3::ZERO), 7.0, color);
                at(canvas, DVec3::ZERO)
            }
        };
        labels.push((anchor, format!("{} ({remark})", item.name), color));
    }
    for ((part, grid), matrix) in
        model.rig().parts.iter().zip(model.grids()).zip(pose).filter(|((part, _), _)| !part.tags.is_empty())
    {
        let middle = grid.bounds().map_or(part.pivot, |bounds| bounds.middle());
        labels.extend(matrix.map(|matrix| {
            (canvas.project(matrix.transform_point3(middle)), format!("{} #{}", part.name, part.tags.join(" #")), INK)
        }));
    }
    labels
}

fn style(role: &Role) -> (Color, String) {
    let (color, remark) = match role {
        Role::Collider { response, .. } => {
            let color = match response {
                Response::Solid => [0, 140, 70],
                Response::Knockable => [214, 96, 0],
                _ => [110, 116, 128],
            };
            (color, response.to_string())
        }
        Role::Marker { kind, .. } => ([108, 58, 210], kind.to_string()),
        Role::Footprint { placement, .. } => ([0, 104, 200], placement.to_string()),
        _ => ([176, 126, 0], "lamp".into()),
    };
    (Color(color), remark)
}

/// Lines that show an item's extent, in its own coordinates.
fn wires(item: &Item) -> Vec<Vec<DVec3>> {
    let half = item.size / 2.0;
    let shape = if let Role::Collider { shape, .. } = item.role { shape } else { ColliderShape::Box };
    if shape == ColliderShape::Box {
        let corner =
            |index: usize| half * DVec3::from([0, 1, 2].map(|axis| if index >> axis & 1 == 0 { -1.0 } else { 1.0 }));
        let edges = (0..8)
            .flat_map(|index| [1, 2, 4].map(|bit| (index, index | bit)))
            .filter(|&(from, to)| corner(from) != corner(to));
        return edges.map(|(from, to)| vec![corner(from), corner(to)]).collect();
    }
    let arc = |turn: f64, centre: DVec3, [first, second]: [DVec3; 2]| {
        (0..=32)
            .map(move |step| turn * f64::from(step) / 32.0)
            .map(move |angle| centre + (first * libm::cos(angle) + second * libm::sin(angle)) * half.x)
    };
    let cap = if shape == ColliderShape::Cylinder { 0.0 } else { 1.0 };
    let top = DVec3::Y * (half.y - cap * half.x);
    let rings = [top, -top].map(|centre| arc(TAU, centre, [DVec3::X, DVec3::Z]).collect());
    let sections = [DVec3::X, DVec3::Z].map(|out| {
        arc(PI, top, [out, DVec3::Y * cap])
            .chain(arc(PI, -top, [-out, DVec3::NEG_Y * cap]))
            .chain([top + out * half.x])
            .collect()
    });
    rings.into_iter().chain(sections).collect()
}
