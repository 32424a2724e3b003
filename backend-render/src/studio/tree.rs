//! Nested boxes around the volumes, so that a ray is only tried on those that it comes near.

use glam::Vec3A;

use super::march::Ray;
use super::volume::Volume;

pub(super) struct Tree {
    bounds: [Vec3A; 2],
    content: Content,
}

enum Content {
    Nothing,
    Volume(usize),
    Halves(Box<[Tree; 2]>),
}

impl Tree {
    pub(super) fn of(volumes: &[Volume]) -> Self {
        Self::around(&mut Vec::from_iter(volumes.iter().map(|volume| volume.bounds.map(Vec3A::from)).enumerate()))
    }

    /// It is halved where the halves' boxes have the least surface for what they hold.
    fn around(boxes: &mut [(usize, [Vec3A; 2])]) -> Self {
        let union = |a: [Vec3A; 2], b: [Vec3A; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let bounds_of = |boxes: &[(usize, [Vec3A; 2])]| boxes.iter().map(|own| own.1).reduce(union).unwrap_or_default();
        let cost = |boxes: &[(usize, [Vec3A; 2])]| {
            let [low, high] = bounds_of(boxes);
            (high - low).dot(glam::Vec3Swizzles::yzx(high - low)) * boxes.len() as f32
        };
        let sort = |boxes: &mut [(usize, [Vec3A; 2])], axis: usize| {
            let middle = |own: &(usize, [Vec3A; 2])| (own.1[0] + own.1[1])[axis];
            boxes.sort_by(|a, b| middle(a).total_cmp(&middle(b)).then(a.0.cmp(&b.0)));
        };
        let content = match boxes {
            [] => Content::Nothing,
            [(index, _)] => Content::Volume(*index),
            _ => {
                let mut best = (f32::INFINITY, 0, boxes.len() / 2);
                for axis in 0..3 {
                    sort(boxes, axis);
                    for at in (1..8).map(|eighth| (boxes.len() * eighth / 8).max(1)) {
                        let own = cost(&boxes[..at]) + cost(&boxes[at..]);
                        best = if own < best.0 { (own, axis, at) } else { best };
                    }
                }
                sort(boxes, best.1);
                let (first, second) = boxes.split_at_mut(best.2);
                Content::Halves(Box::new([first, second].map(Self::around)))
            }
        };
        Self { bounds: bounds_of(boxes), content }
    }

    /// Calls `cross` with the index of each volume, and the indices of the rays that reach its box.
    pub(super) fn visit(&self, rays: &mut [Ray], cross: &mut impl FnMut(usize, &mut [Ray], &[u32])) {
        let mut near = Vec::from_iter(0..rays.len() as u32);
        // With one volume, most rays start in it, so sorting them out first would gain nothing.
        if let Content::Volume(index) = self.content {
            return cross(index, rays, &near);
        }
        let line = |ray: &Ray| {
            let way = Vec3A::from(ray.way);
            [ray.from.into(), way.abs().max(Vec3A::splat(1e-9)).copysign(way).recip()]
        };
        self.descend(&Vec::from_iter(rays.iter().map(line)), rays, (&mut near, 0), cross);
    }

    /// The rays that came this far are those in `near` from `first` on. Its own go on top of them for a while.
    fn descend(
        &self,
        lines: &[[Vec3A; 2]],
        rays: &mut [Ray],
        (near, first): (&mut Vec<u32>, usize),
        cross: &mut impl FnMut(usize, &mut [Ray], &[u32]),
    ) {
        let own = near.len();
        near.resize(2 * own - first, 0);
        let mut end = own;
        for at in first..own {
            let index = near[at];
            let [from, inverse] = lines[index as usize];
            let [low, high] = self.bounds.map(|corner| (corner - from) * inverse);
            let leaves = low.max(high).min_element().min(rays[index as usize].reach);
            near[end] = index;
            end += usize::from(low.min(high).max(Vec3A::ZERO).max_element() <= leaves);
        }
        near.truncate(end);
        match &self.content {
            Content::Volume(index) if end > own => cross(*index, rays, &near[own..]),
            Content::Halves(halves) if end > own => {
                halves.iter().for_each(|half| half.descend(lines, rays, (near, own), cross))
            }
            _ => {}
        }
        near.truncate(own);
    }
}
