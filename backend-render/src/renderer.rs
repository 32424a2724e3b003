//! Choosing a rasteriser, and taking a picture with it.

use vxs_ir::Diagnostic;

use crate::camera::Camera;
use crate::facet::Facets;
use crate::lighting::Lighting;
use crate::picture::SAMPLES;
use crate::raster::cpu;
use crate::raster::gpu::Gpu;
use crate::{Picture, Scene, View};

/// The share of a picture's side that is left clear on each side of the model.
const MARGIN: f64 = 0.04;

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

    /// An anti-aliased picture that the scene fills. Only [`Backend::Gpu`] can fail.
    pub fn draw(&self, scene: &Scene, view: View) -> Result<Picture, Diagnostic> {
        let size = Picture::DEFAULT_SIZE;
        let camera = Camera::fitted(scene, view.frame(), size * SAMPLES, MARGIN);
        let facets = Facets::seen_by(&camera, scene);
        let lighting = Lighting::new(scene, &camera, view.frame(), &facets);
        let gpu = self.gpu.as_ref().filter(|_| !facets.list.is_empty());
        let ids = match gpu.map(|gpu| gpu.nearest_ids(&facets.list, camera.size)) {
            Some(Ok(ids)) => ids,
            Some(Err(cause)) if self.backend == Backend::Gpu => return Err(gpu_error(cause)),
            _ => cpu::nearest_ids(&facets.list, camera.size),
        };
        Ok(Picture::develop(&ids, size, &lighting, scene.background))
    }
}

fn gpu_error(cause: String) -> Diagnostic {
    Diagnostic::error("no-gpu", format!("the GPU renderer cannot draw: {cause}")).with_hint(
        "`--renderer cpu` draws the same picture; or install a driver, such as Debian's `mesa-vulkan-drivers`",
    )
}
