//! Choosing a rasteriser, and taking a picture with it.

use vxs_ir::{Code, DMat3, Diagnostic};

use crate::camera::{Camera, Framing};
use crate::facet::{Facet, Facets};
use crate::lighting::Lighting;
use crate::picture::SAMPLES;
use crate::raster::cpu;
use crate::raster::gpu::Gpu;
use crate::scene::Scene;
use crate::{Picture, Shot, Subject, study};

/// The share of a picture's side that is left clear on each side of the model.
pub(crate) const MARGIN: f64 = 0.04;

vxs_ir::choice! {
    /// Which rasteriser to use.
    pub enum Backend {
        /// wgpu if there is an adapter, or else the CPU.
        Auto = "auto",
        /// wgpu, or an error.
        Gpu = "gpu",
        /// Our own, which needs nothing installed.
        Cpu = "cpu",
    }
}

/// Takes pictures. Make one for the process and share it among threads, since starting a device is slow.
pub struct Renderer {
    gpu: Option<Gpu>,
    backend: Backend,
}

impl Renderer {
    /// Starts the rasteriser. Only [`Backend::Gpu`] can fail.
    pub fn new(backend: Backend) -> Result<Self, Diagnostic> {
        let gpu = match backend {
            Backend::Auto => Gpu::new().ok(),
            Backend::Gpu => Some(Gpu::new().map_err(gpu_error)?),
            Backend::Cpu => None,
        };
        Ok(Self { gpu, backend })
    }

    /// The name of the graphics adapter, if one is in use.
    pub fn adapter(&self) -> Option<&str> {
        self.gpu.as_ref().map(|gpu| gpu.adapter_name.as_str())
    }

    /// An anti-aliased picture that the model fills, given the value of each joint. Only [`Backend::Gpu`] can fail.
    pub fn still(&self, subject: &Subject, values: &[f64], shot: &Shot) -> Result<Picture, Diagnostic> {
        let (scene, frame) = ([subject.scene(values, shot)], shot.direction.frame());
        let margin = if shot.overlays.is_empty() { MARGIN } else { 2.0 * MARGIN };
        let (picture, camera) =
            self.expose(&scene[0], frame, shot.side(), Framing::around(&scene, &[frame], margin))?;
        Ok(study::annotate(picture, &camera, subject, values, shot))
    }

    /// Draws a picture without overlays, and returns it with its camera.
    pub(crate) fn expose(
        &self,
        scene: &Scene,
        frame: DMat3,
        size: usize,
        framing: Framing,
    ) -> Result<(Picture, Camera), Diagnostic> {
        let camera = Camera::new(scene, frame, size * SAMPLES, framing);
        let facets = Facets::seen_by(&camera, scene);
        let lighting = Lighting::new(scene, &camera, &facets);
        let ids = self.nearest_ids(facets.opaque(), camera.size)?;
        let glass = (!facets.glass().is_empty()).then(|| self.nearest_ids(facets.glass(), camera.size)).transpose()?;
        Ok((Picture::develop(&ids, glass.as_deref(), size, &lighting, scene.background), camera))
    }

    fn nearest_ids(&self, facets: &[Facet], size: usize) -> Result<Vec<u32>, Diagnostic> {
        match self.gpu.as_ref().filter(|_| !facets.is_empty()).map(|gpu| gpu.nearest_ids(facets, size)) {
            Some(Ok(ids)) => Ok(ids),
            Some(Err(cause)) if self.backend == Backend::Gpu => Err(gpu_error(cause)),
            _ => Ok(cpu::nearest_ids(facets, size)),
        }
    }
}

fn gpu_error(cause: String) -> Diagnostic {
    Code::NoGpu.error(format!("the GPU renderer cannot draw: {cause}")).with_hint(
        "`--renderer cpu` draws the same picture; or install a driver, such as Debian's `mesa-vulkan-drivers`",
    )
}
