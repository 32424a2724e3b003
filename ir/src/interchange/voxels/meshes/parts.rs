//! Shares a mesh's voxels out among its bones, as the parts of a rig.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec3};

use super::samples::Sample;
use super::scene::Scene;
use super::shell::{Shell, commonest};
use crate::animate::Skeleton;
use crate::base::{Diagnostic, Order};
use crate::geometry::{Bounds, cell_at, point};
use crate::interchange::voxels::draft::{Draft, in_place};
use crate::voxel::{Grid, GridWriter, MEMBER, Meter, Reach};

/// How a scene's bones become parts.
pub(super) struct Owners {
    /// For each bone, the one whose part takes its voxels: the nearest at or above it that can move, or else its root.
    pub(super) of_bone: Vec<usize>,
    /// For each bone, whether it shares a triangle with another. One that does not moves a rigid piece.
    pub(super) bends: Vec<bool>,
}

impl Owners {
    /// `None` if the scene is no rig. Each attachment owns itself.
    pub(super) fn of(scene: &Scene, attachments: &BTreeSet<usize>) -> Option<Self> {
        let Skeleton { bones, clips, .. } = &scene.skeleton;
        let mut moves = Vec::from_iter((0..bones.len()).map(|bone| attachments.contains(&bone)));
        let channels = clips.iter().flat_map(|clip| &clip.channels);
        channels.filter(|channel| channel.moves(bones)).for_each(|channel| moves[channel.bone] = true);
        let weights = scene.meshes.iter().flat_map(|mesh| mesh.weights.as_flattened());
        weights.filter(|(_, weight)| *weight > 0.0).for_each(|&(bone, _)| moves[usize::from(bone)] = true);
        let mut of_bone = Vec::with_capacity(bones.len());
        for (index, bone) in bones.iter().enumerate() {
            of_bone.push(bone.parent.filter(|_| !moves[index]).map_or(index, |parent| of_bone[parent]));
        }
        moves.contains(&true).then(|| Self { bends: bends(scene, &of_bone), of_bone })
    }
}

/// Adds a part for each bone that gets voxels, and returns those bones in the parts' order. `shell` is shared out, and
/// each of the `pieces` is one bone's alone.
pub(super) fn add(
    draft: &mut Draft,
    (shell, pieces): (&Shell, BTreeMap<usize, Grid>),
    skeleton: &Skeleton,
    owners: &Owners,
    to_cells: &DAffine3,
) -> Result<Vec<usize>, Diagnostic> {
    // The resolution and the size of the surface bound this work.
    let meter = &Meter::unlimited();
    let (sharers, skins): (Vec<_>, Vec<_>) = skins(shell, owners)?.into_iter().unzip();
    let mut bodies = bodies(&skins, &shell.inside, meter)?;
    let rest = skeleton.rest_pose();
    let mut bones = Vec::new();
    let mut parts = BTreeMap::new();
    let has_voxels = |bone: &usize| pieces.contains_key(bone) || sharers.binary_search(bone).is_ok();
    for last in (0..rest.len()).filter(has_voxels) {
        // A foot may come before the leg that it hangs from.
        let waiting = skeleton.lineage(last).filter(has_voxels).take_while(|bone| !parts.contains_key(bone));
        for bone in Vec::from_iter(waiting).into_iter().rev() {
            let above = skeleton.lineage(bone).skip(1).find(has_voxels);
            let part = draft.add_part(&skeleton.bones[bone].name, above.map(|above| parts[&above]))?;
            let pivot = (to_cells.transform_point3(rest[bone].translation) * 100.0).round() / 100.0 + 0.0;
            draft.parts[part].pivot = Some(pivot);
            parts.insert(bone, part);
            bones.push(bone);
            let sides = above
                .filter(|_| owners.bends[bone])
                .map(|above| [above, bone].map(|side| sharers.binary_search(&side)));
            if let Some([Ok(parent), Ok(child)]) = sides {
                let knuckle = knuckle(pivot, [&bodies[parent], &bodies[child]], meter)?;
                [parent, child].into_iter().try_for_each(|side| bodies[side].fill_set(&knuckle, Some(MEMBER)))?;
            }
        }
    }
    let solid = Grid::united([&shell.grid, &shell.inside], |_, _| MEMBER)?;
    for ((bone, skin), body) in sharers.into_iter().zip(&skins).zip(bodies) {
        let mut grid = shell.grid.within(&body, meter)?;
        let filling = commonest(&shell.grid.within(skin, meter)?);
        grid.fill_set(&body.outside(&grid, meter)?, filling)?;
        if !owners.bends[bone] {
            // Something that moves in and out of a rigid part leaves no hole in it.
            grid.fill_set(&skin.cavities(meter)?.within(&solid, meter)?.outside(&grid, meter)?, filling)?;
        }
        draft.parts[parts[&bone]].voxels = in_place(grid);
    }
    pieces.into_iter().for_each(|(bone, grid)| draft.parts[parts[&bone]].voxels = in_place(grid));
    Ok(bones)
}

fn bends(scene: &Scene, owners: &[usize]) -> Vec<bool> {
    let mut bends = vec![false; owners.len()];
    for mesh in scene.meshes.iter().filter(|mesh| !mesh.weights.is_empty()) {
        for triangle in &mesh.triangles {
            let pulls = triangle.iter().flat_map(|&vertex| mesh.weights[vertex as usize]).filter(|pull| pull.1 > 0.0);
            let bones = pulls.map(|(bone, _)| owners[usize::from(bone)]);
            if bones.clone().min() != bones.clone().max() {
                bones.for_each(|bone| bends[bone] = true);
            }
        }
    }
    bends
}

/// For each bone that weighs most in some cell, its cells of the surface. A bone with a fair share of a cell has it
/// too, so that two things that touch at rest each stay whole when they part.
fn skins(shell: &Shell, owners: &Owners) -> Result<BTreeMap<usize, Grid>, Diagnostic> {
    const FAIR_SHARE: f32 = 0.3;
    let shares = |samples: &[Sample]| {
        let mut areas = BTreeMap::<usize, f32>::new();
        samples
            .iter()
            .for_each(|sample| *areas.entry(owners.of_bone[usize::from(sample.bone)]).or_default() += sample.area);
        areas
    };
    let mut writers = BTreeMap::new();
    let mut winners = BTreeSet::new();
    for samples in shell.samples.chunk_by(|a, b| a.place == b.place) {
        let areas = shares(samples);
        let Some((&winner, &most)) = areas.iter().max_by(|a, b| a.1.total_cmp(b.1)) else { continue };
        winners.insert(winner);
        for (&bone, _) in areas.iter().filter(|&(_, &area)| area >= FAIR_SHARE * most) {
            writers.entry(bone).or_insert_with(|| GridWriter::new(1)).set(samples[0].place.cell(), MEMBER);
        }
    }
    let kept = writers.into_iter().filter(|(bone, _)| winners.contains(bone));
    kept.map(|(bone, writer)| Ok((bone, writer.finish()?))).collect()
}

/// Each skin with the inner cells that are nearest to it. The skins grow inward in turn, a layer at a time.
fn bodies(skins: &[Grid], inside: &Grid, meter: &Meter) -> Result<Vec<Grid>, Diagnostic> {
    let mut bodies = skins.to_vec();
    let mut fronts = skins.to_vec();
    let mut free = inside.clone();
    // What one skin encloses by itself is its own, whatever touches it.
    let mut hollows = skins
        .iter()
        .map(|skin| skin.cavities(meter))
        .zip(0..)
        .map(|(hollow, nth)| Ok((hollow?, nth)))
        .collect::<Result<Vec<_>, Diagnostic>>()?;
    hollows.order_by_key(|(hollow, _)| hollow.count());
    for (hollow, nth) in hollows {
        bodies[nth].fill_set(&hollow.within(&free, meter)?, Some(MEMBER))?;
        free.fill_set(&hollow, None)?;
    }
    for layer in 0.. {
        for (front, body) in fronts.iter_mut().zip(&mut bodies) {
            *front = front.dilated(Reach::for_layer(layer), meter)?.within(&free, meter)?;
            free.fill_set(front, None)?;
            body.fill_set(front, Some(MEMBER))?;
        }
        if fronts.iter().all(Grid::is_empty) {
            break;
        }
    }
    Ok(bodies)
}

/// The cells of a ball around a joint, as wide as the limb is there. Both sides get them, so a bend shows no gap.
fn knuckle(pivot: DVec3, [parent, child]: [&Grid; 2], meter: &Meter) -> Result<Grid, Diagnostic> {
    let mut seam = child.dilated(Reach::Faces, meter)?.within(parent, meter)?;
    let distance = |cell| (point(cell) + 0.5).distance(pivot);
    let Some(nearest) = seam.cells().map(distance).reduce(f64::min) else { return Ok(seam) };
    let radius = seam.cells().map(distance).sum::<f64>() / seam.count() as f64;
    let mut both = parent.clone();
    both.fill_set(child, Some(MEMBER))?;
    // A joint that is far from where the two meet swings them apart anyway.
    if nearest > 0.75 * radius + 1.0 {
        return Ok(Grid::default());
    }
    let around = Bounds::new(cell_at(pivot), [1; 3]).grown(radius.ceil() as i64 + 1);
    // Only buried cells are shared, so that the surface stays with the bone that weighs most on it.
    let buried = both.cropped(&around.grown(1), meter)?.eroded(1, |_| Reach::Faces, meter)?;
    seam = buried.mapped(1, meter, |cell| (distance(cell) <= radius + 1.0).then_some(MEMBER))?;
    Ok(seam)
}
