//! Posing a skinned mesh as its bones rest.

use glam::DAffine3;

use super::scene::{Mesh, Scene};
use crate::base::{Code, Diagnostic};

/// Each joint of a skin: its bone, and the matrix that takes a vertex to where that bone has it at rest.
pub(super) type Binding = Vec<(u16, DAffine3)>;

/// A joint of the skin, and its weight on a vertex.
pub(super) type Pull = (usize, f32);

impl Scene {
    /// Adds a mesh with its vertices posed, and keeps each one's heaviest bones.
    pub(super) fn add_skinned(
        &mut self,
        mut mesh: Mesh,
        binding: &Binding,
        pulls_on: impl Fn(usize) -> Vec<Pull>,
    ) -> Result<(), Diagnostic> {
        let is_sound = |pull: &Pull| pull.1 > 0.0 && pull.1.is_finite();
        let mut is_weighted = Vec::new();
        for pulls in (0..mesh.positions.len()).map(&pulls_on) {
            if pulls.iter().any(|pull| !pull.1.is_finite()) {
                let title = mesh.title();
                self.draft.warn(&format!(
                    "some weights of {title} are not numbers, so those vertices follow their neighbours"
                ));
            }
            is_weighted.push(pulls.iter().any(is_sound));
        }
        for (vertex, leader) in leaders(&mesh, &is_weighted).into_iter().enumerate() {
            let pull = |(joint, weight): Pull| {
                let stray = || {
                    Code::BadFile
                        .error(format!("a vertex of {} uses joint {joint}, which its skin lacks", mesh.title()))
                };
                binding.get(joint).map(|(bone, matrix)| (*bone, weight, matrix)).ok_or_else(stray)
            };
            let mut pulls = pulls_on(leader).into_iter().filter(is_sound).map(pull).collect::<Result<Vec<_>, _>>()?;
            pulls.extend(binding.first().filter(|_| pulls.is_empty()).map(|(bone, matrix)| (*bone, 1.0, matrix)));
            pulls.sort_by(|a, b| b.1.total_cmp(&a.1));
            let total: f32 = pulls.iter().map(|pull| pull.1).sum();
            let position = mesh.positions[vertex];
            let posed =
                pulls.iter().map(|(_, weight, matrix)| matrix.transform_point3(position) * f64::from(weight / total));
            mesh.positions[vertex] = posed.sum();
            mesh.weights.push(std::array::from_fn(|nth| {
                pulls.get(nth).map_or((mesh.bone, 0.0), |pull| (pull.0, pull.1 / total))
            }));
        }
        self.meshes.push(mesh);
        Ok(())
    }
}

/// For each vertex, the one whose weights it takes: itself, or else the nearest weighted one that it shares a face
/// with, or else the nearest of all.
fn leaders(mesh: &Mesh, is_weighted: &[bool]) -> Vec<usize> {
    /// Beyond this, only some of the weighted vertices are looked at.
    const MOST_COMPARISONS: usize = 20_000_000;
    let weighted: Vec<_> = (0..is_weighted.len()).filter(|&vertex| is_weighted[vertex]).collect();
    let distance = |a: usize, b: usize| mesh.positions[a].distance_squared(mesh.positions[b]);
    let mut leaders: Vec<_> = is_weighted.iter().enumerate().map(|(vertex, is_own)| is_own.then_some(vertex)).collect();
    for corners in mesh.triangles.iter().map(|triangle| triangle.map(|corner| corner as usize)) {
        for loose in corners.into_iter().filter(|&corner| !is_weighted[corner]) {
            let neighbours = corners.into_iter().filter(|&corner| is_weighted[corner]).chain(leaders[loose]);
            leaders[loose] = neighbours.min_by(|&a, &b| distance(a, loose).total_cmp(&distance(b, loose)));
        }
    }
    let step = 1 + weighted.len().saturating_mul(is_weighted.len() - weighted.len()) / MOST_COMPARISONS;
    let nearest = |loose: usize| {
        weighted.iter().copied().step_by(step).min_by(|&a, &b| distance(a, loose).total_cmp(&distance(b, loose)))
    };
    leaders
        .into_iter()
        .enumerate()
        .map(|(vertex, leader)| leader.or_else(|| nearest(vertex)).unwrap_or(vertex))
        .collect()
}
