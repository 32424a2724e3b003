//! What the readers of meshes give.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec2, Vec4};
use image::RgbaImage;

use super::coat::Coat;
use crate::animate::{BoneClip, Skeleton};
use crate::base::{Choice, Code, Diagnostic, limits};
use crate::geometry::Up;
use crate::interchange::voxels::ReadOptions;
use crate::interchange::voxels::decode::decoded;
use crate::interchange::voxels::draft::{Draft, Part};

/// The most triangles in a scene, and the most vertices. Every instance counts.
pub(super) const MOST_TRIANGLES: usize = 4_000_000;
/// The most texels in all of a scene's textures.
const MOST_TEXELS: usize = 1 << 27;

#[derive(Default)]
pub(super) struct Scene {
    /// It has the format's name and the warnings so far.
    pub(super) draft: Draft,
    pub(super) meshes: Vec<Mesh>,
    pub(super) skeleton: Skeleton,
    /// The axis that the file or its format says is up.
    pub(super) up: Option<Up>,
    /// The side of a voxel, if the file states one.
    pub(super) voxel_size: Option<f64>,
    /// Whether the skeleton is no longer the one in the file.
    is_reposed: bool,
    counts: [usize; 2],
    texels: usize,
}

/// Triangles with one coat. Each list about vertices is either empty or as long as `positions`.
#[derive(Clone, Default)]
pub(super) struct Mesh {
    pub(super) name: String,
    /// In the scene's space, at rest.
    pub(super) positions: Vec<DVec3>,
    /// Anticlockwise from outside.
    pub(super) triangles: Vec<[u32; 3]>,
    /// The vertices that stand by themselves, as in a point cloud.
    pub(super) points: Vec<u32>,
    /// Linear light and opacity.
    pub(super) colors: Vec<Vec4>,
    /// With (0, 0) at the texture's top left.
    pub(super) uvs: Vec<Vec2>,
    /// The bones that weigh most on each vertex.
    pub(super) weights: Vec<[(u16, f32); 4]>,
    /// The bone that carries it, if it has no weights.
    pub(super) bone: u16,
    pub(super) coat: Coat,
}

impl Scene {
    pub(super) fn new(format: impl Into<String>) -> Self {
        Self { draft: Draft::new(format), up: Some(Up::Y), ..Self::default() }
    }

    /// Takes the voxel size and the up axis from the comment that our own exports start with.
    pub(super) fn with_note_in(mut self, bytes: &[u8]) -> Self {
        let start = String::from_utf8_lossy(&bytes[..bytes.len().min(160)]);
        let Some((_, note)) = start.split_once("vxs") else { return self };
        let stated = |key: &str| note.split_whitespace().find_map(|word| word.strip_prefix(key));
        self.voxel_size = stated("voxel-size=").and_then(|side| side.parse().ok());
        self.up = stated("up=").and_then(Up::from_word).or(self.up);
        self
    }

    /// Gives it its bones and clips, and returns each bone's matrix at rest.
    pub(super) fn pose(&mut self, mut skeleton: Skeleton) -> Vec<DAffine3> {
        for name in skeleton.grow_specks() {
            let name = name.escape_debug();
            self.is_reposed = true;
            self.draft.warn(&format!("`{name}` is a speck at rest, so it is modelled at its greatest size in a clip"));
        }
        self.skeleton = skeleton;
        self.skeleton.rest_pose()
    }

    /// Whether to read a hidden object. If not, it warns.
    pub(super) fn takes_hidden(&mut self, options: &ReadOptions) -> bool {
        if !options.includes_hidden {
            self.draft.warn("hidden objects are left out; --hidden reads them");
        }
        options.includes_hidden
    }

    /// Turns the scene so that y is up.
    pub(super) fn stand_up(&mut self, stated: Option<Up>) {
        let Some(up) = stated.or(self.up) else {
            return self.draft.warn(
                "it does not say which way is up, so y is assumed; if it lies on its side, give `--up z` or `up=z`",
            );
        };
        let turn = up.to_file().transpose();
        self.meshes.iter_mut().flat_map(|mesh| &mut mesh.positions).for_each(|position| *position = turn * *position);
        if up != Up::Y {
            self.is_reposed = true;
            self.skeleton.turn(glam::DQuat::from_mat3(&turn));
        }
    }

    /// The names that `add-clip` would find its clips by, if that would play them rightly. `bones` has each part's.
    pub(super) fn clip_names(&self, draft: &Draft, bones: &[usize]) -> Option<Vec<String>> {
        let skeleton = &self.skeleton;
        let is_named = |(part, &bone): (&Part, &usize)| skeleton.bone(&part.name) == Some(bone);
        let is_plain = !self.is_reposed && bones.len() <= 1000 && draft.parts.iter().zip(bones).all(is_named);
        let name = |(index, clip): (usize, &BoneClip)| {
            (skeleton.clip(Some(&clip.name)).ok() == Some(index)).then(|| clip.name.clone())
        };
        skeleton.clips.iter().enumerate().map(name).collect::<Option<_>>().filter(|_| is_plain)
    }

    pub(super) fn is_cloud(&self) -> bool {
        self.meshes.iter().all(|mesh| mesh.triangles.is_empty())
    }

    /// Reverses the faces of a closed surface, if they look inward.
    pub(super) fn face_outward(&mut self) {
        if self.meshes.iter().flat_map(Mesh::faces).map(|[a, b, c]| a.cross(b).dot(c)).sum::<f64>() < 0.0 {
            self.meshes.iter_mut().flat_map(|mesh| &mut mesh.triangles).for_each(|triangle| triangle.reverse());
        }
    }

    /// Counts vertices and triangles against the limit, before they are read.
    pub(super) fn admit(&mut self, counts: [usize; 2]) -> Result<(), Diagnostic> {
        self.counts = [0, 1].map(|i| self.counts[i].saturating_add(counts[i]));
        if self.counts[0] > 3 * MOST_TRIANGLES || self.counts[1] > MOST_TRIANGLES {
            let [triangles, vertices] = [1, 3].map(|each| limits::grouped((each * MOST_TRIANGLES) as u64));
            return Err(limits::exceeded(
                "the mesh is too large",
                format!("{triangles} triangles and {vertices} vertices"),
            ));
        }
        Ok(())
    }

    /// Decodes a texture. If that fails it warns, and the mesh keeps its other colours.
    pub(super) fn texture(&mut self, name: &str, bytes: Result<Vec<u8>, Diagnostic>) -> Option<Arc<RgbaImage>> {
        let picture = match bytes {
            _ if self.texels > MOST_TEXELS => {
                Err(format!("the textures have over {} texels", limits::grouped(MOST_TEXELS as u64)))
            }
            Ok(bytes) => decoded(&bytes, Some(name)),
            Err(error) => Err(error.message.clone()),
        };
        let warning = |cause: &String| format!("the texture `{}` is left out: {cause}", name.escape_debug());
        let picture = picture.inspect_err(|cause| self.draft.warn(&warning(cause))).ok()?;
        self.texels += picture.len() / 4;
        (!picture.is_empty()).then(|| picture.into())
    }

    /// Keeps the meshes and clips that are asked for, and points only if there are no faces.
    pub(super) fn choose(&mut self, options: &ReadOptions) -> Result<(), Diagnostic> {
        keep_named(&mut self.meshes, |mesh| &mesh.name, &options.meshes, ("mesh", Code::UndefinedPart))?;
        if !self.is_cloud() && self.meshes.iter().any(|mesh| !mesh.points.is_empty()) {
            self.draft.warn("loose points are left out, since it has faces");
            self.meshes.iter_mut().for_each(|mesh| mesh.points.clear());
        }
        keep_named(&mut self.skeleton.clips, |clip| &clip.name, &options.clips, ("clip", Code::UndefinedAnimation))
    }
}

/// With no patterns, it keeps everything.
fn keep_named<T>(
    items: &mut Vec<T>,
    name: fn(&T) -> &String,
    patterns: &[String],
    (kind, code): (&str, Code),
) -> Result<(), Diagnostic> {
    const MOST_LISTED: usize = 100;
    if let Some(idle) = patterns.iter().find(|pattern| !items.iter().any(|item| matches(pattern, name(item)))) {
        let names: indexmap::IndexSet<_> =
            items.iter().map(|item| name(item).as_str()).filter(|name| !name.is_empty()).collect();
        let listed = Vec::from_iter(names.iter().copied().take(MOST_LISTED)).join(", ");
        let hint = if names.is_empty() { "none has a name".into() } else { format!("it has {listed}") };
        return Err(code.error(format!("it has no {kind} called `{idle}`")).with_hint(hint).suggesting(idle, names));
    }
    items.retain(|item| patterns.is_empty() || patterns.iter().any(|pattern| matches(pattern, name(item))));
    Ok(())
}

/// A `*` at the end of a pattern stands for any text. An armature's name before a `|` may be left out.
fn matches(pattern: &str, name: &str) -> bool {
    let is_match =
        |name: &str| pattern == name || pattern.strip_suffix('*').is_some_and(|start| name.starts_with(start));
    is_match(name) || name.rsplit_once('|').is_some_and(|(_, short)| is_match(short))
}

impl Mesh {
    pub(super) fn faces(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|vertex| self.positions[vertex as usize]))
    }

    /// The corners of its faces, and its points.
    pub(super) fn places(&self) -> impl Iterator<Item = DVec3> {
        self.triangles.as_flattened().iter().chain(&self.points).map(|&vertex| self.positions[vertex as usize])
    }

    pub(super) fn placed(mut self, matrix: &DAffine3) -> Self {
        self.positions.iter_mut().for_each(|position| *position = matrix.transform_point3(*position));
        if matrix.matrix3.determinant() < 0.0 {
            self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        self
    }

    pub(super) fn title(&self) -> String {
        if self.name.is_empty() { "the mesh".into() } else { format!("`{}`", self.name.escape_debug()) }
    }

    pub(super) fn add_strip(&mut self, corners: &[u32]) -> Result<(), Diagnostic> {
        let mut faces = corners.windows(3).enumerate();
        faces.try_for_each(|(nth, face)| self.add_face(&[face[nth % 2], face[1 - nth % 2], face[2]]))
    }

    /// Adds the triangles of a face, which may be concave. A face of one corner is a point.
    pub(super) fn add_face(&mut self, corners: &[u32]) -> Result<(), Diagnostic> {
        const MOST_CORNERS: usize = 10_000;
        let count = self.positions.len();
        if let Some(stray) = corners.iter().find(|&&corner| corner as usize >= count) {
            return Err(
                Code::BadFile.error(format!("a face of {} uses vertex {stray}, but there are {count}", self.title()))
            );
        }
        if corners.len() > MOST_CORNERS {
            return Err(limits::exceeded("a face has too many corners", limits::grouped(MOST_CORNERS as u64)));
        }
        match *corners {
            [point] => self.points.push(point),
            [a, b, c] => self.triangles.push([a, b, c]),
            _ => self.add_polygon(corners),
        }
        Ok(())
    }

    fn add_polygon(&mut self, corners: &[u32]) {
        let points: Vec<_> = corners.iter().map(|&corner| self.positions[corner as usize]).collect();
        let normal: DVec3 = points.windows(2).map(|edge| (edge[0] - points[0]).cross(edge[1] - points[0])).sum();
        let Some((across, up)) = normal.try_normalize().map(|normal| normal.any_orthonormal_pair()) else {
            return;
        };
        let mut cut = Vec::<u32>::new();
        earcut::Earcut::new().earcut(points.iter().map(|point| [point.dot(across), point.dot(up)]), &[], &mut cut);
        for &triangle in cut.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|at| points[at as usize]);
            let [i, j, k] = triangle.map(|at| corners[at as usize]);
            self.triangles.push(if (b - a).cross(c - a).dot(normal) >= 0.0 { [i, j, k] } else { [i, k, j] });
        }
    }
}
