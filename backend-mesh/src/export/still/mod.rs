//! The formats that hold one pose.

mod obj;
mod ply;
mod stl;

use vxs_ir::{Code, Diagnostic, Finish};

pub use self::obj::plain_name;
use super::batch::Batch;
use super::placement::Placement;
use super::surface::Surfaces;
use super::{Format, Job};

/// The main file, and the name and bytes of each that goes with it.
type Files = (Vec<u8>, Vec<(String, Vec<u8>)>);
type Writer = fn(&Job, &Label, &Surfaces) -> Files;
/// A batch, with the position and normal of each vertex in the file's coordinates.
type Posed<'a> = (&'a Batch, Vec<[[f32; 3]; 2]>);

/// What a file says of itself.
pub(super) struct Label<'a> {
    /// What its name starts with.
    pub(super) stem: &'a str,
    /// 0 for the model itself, and then each coarser version.
    pub(super) level: u8,
}

impl Label<'_> {
    /// The comment at the top of the file. It tells a coarser version from a model that only has such a name, and lets
    /// the voxels be read back one to one.
    fn signature(&self, job: &Job) -> String {
        let Placement { up, scale, .. } = job.placement;
        match self.level {
            0 => format!("vxs up={up} voxel-size={scale}"),
            level => format!("vxs level {level} up={up}"),
        }
    }
}

pub(super) fn writer(format: Format) -> Option<Writer> {
    match format {
        Format::Obj => Some(obj::write),
        Format::Ply => Some(ply::write),
        Format::Stl => Some(stl::write),
        Format::Glb | Format::Gltf | Format::Vrm => None,
    }
}

fn posed<'a>(job: &'a Job, surfaces: &'a Surfaces) -> impl Iterator<Item = Posed<'a>> {
    let pose = job.pose();
    surfaces.batches.iter().map(move |batch| {
        let matrix = job.placement.matrix() * pose[batch.part] * batch.fineness.to_model();
        (&**batch, batch.vertices.iter().map(|vertex| vertex.placed(&matrix)).collect())
    })
}

/// A warning that names what the model has and the format cannot hold.
pub(super) fn losses(job: &Job, surfaces: &Surfaces) -> Vec<Diagnostic> {
    let plain = Finish::default();
    let has = |test: &dyn Fn(&Finish) -> bool| surfaces.looks.iter().any(|look| test(&look.finish));
    let is_ply = job.format == Format::Ply;
    let lost = [
        ("glass", is_ply && has(&|finish| finish.opacity != plain.opacity)),
        ("metal", is_ply && has(&|finish| finish.metal != plain.metal)),
        ("roughness", is_ply && has(&|finish| finish.roughness != plain.roughness)),
        ("glow", is_ply && has(&|finish| finish.glow != plain.glow)),
        ("night colours", job.format != Format::Stl && has(&|finish| finish.night.is_some())),
    ];
    let lost: Vec<_> = lost.into_iter().filter_map(|(name, is_lost)| is_lost.then_some(name)).collect();
    let warning = || Code::LostInExport.warning(format!(".{} cannot hold {}", job.format, lost.join(", ")));
    (!lost.is_empty()).then(|| warning().with_hint(".glb holds them")).into_iter().collect()
}
