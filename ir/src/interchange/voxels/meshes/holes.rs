//! Lids for the small holes in a surface, so that its inside can be told from its outside.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::scene::Mesh;
use crate::voxel::DisjointSets;

/// A hole is small if its lid has at most this share of the area of the surface around it. A cape's outline is not.
const MOST_SHARE: f64 = 0.22;

/// Positions are in cells.
pub(super) fn lids<'a>(meshes: impl Iterator<Item = &'a Mesh>) -> Mesh {
    let (points, triangles) = welded(meshes);
    let area = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).length() / 2.0;
    let mut surfaces = DisjointSets::new(points.len());
    let mut areas = vec![0.0; points.len()];
    triangles.iter().for_each(|&[a, b, c]| [b, c].into_iter().for_each(|other| surfaces.join(a, other)));
    triangles
        .iter()
        .for_each(|triangle| areas[surfaces.name(triangle[0])] += area(triangle.map(|corner| points[corner])));

    let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let mut sides: Vec<_> = sides.map(|[a, b]| [a.min(b) as u32, a.max(b) as u32]).filter(|[a, b]| a != b).collect();
    sides.sort_unstable();
    let open = sides.chunk_by(|a, b| a == b).filter(|alike| alike.len() == 1);
    let open = Vec::from_iter(open.map(|side| side[0].map(|end| end as usize)));
    let mut rims = DisjointSets::new(points.len());
    open.iter().for_each(|&[a, b]| rims.join(a, b));
    let mut open: Vec<_> = open.into_iter().map(|side| (rims.name(side[0]), side.map(|end| points[end]))).collect();
    open.sort_by_key(|&(rim, _)| rim);

    let mut lids = Mesh::default();
    for rim in open.chunk_by(|a, b| a.0 == b.0) {
        let middle = rim.iter().map(|(_, [a, b])| a.midpoint(*b)).sum::<DVec3>() / rim.len() as f64;
        let fan = rim.iter().map(|&(_, [a, b])| [middle, a, b]);
        if fan.clone().map(area).sum::<f64>() <= MOST_SHARE * areas[surfaces.name(rim[0].0)] {
            lids.positions.extend(fan.flatten());
        }
    }
    lids.triangles = (0..lids.positions.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
    lids
}

/// The triangles, with one index for all the vertices at one point. Files split vertices along seams.
fn welded<'a>(meshes: impl Iterator<Item = &'a Mesh>) -> (Vec<DVec3>, Vec<[usize; 3]>) {
    let mut points = Vec::new();
    let mut triangles = Vec::new();
    let mut known = FxHashMap::default();
    for mesh in meshes {
        let mut index = |&position: &DVec3| {
            *known.entry((position * 256.0).round().as_ivec3()).or_insert_with(|| {
                points.push(position);
                points.len() - 1
            })
        };
        let indices: Vec<_> = mesh.positions.iter().map(&mut index).collect();
        triangles.extend(mesh.triangles.iter().map(|triangle| triangle.map(|vertex| indices[vertex as usize])));
    }
    (points, triangles)
}
