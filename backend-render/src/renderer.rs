//! Choosing a rasteriser, and taking a picture with it.

use std::sync::atomic::{AtomicU64, Ordering};

use vxs_ir::{Code, DMat3, Diagnostic};

use crate::camera::Camera;
use crate::facet::{Facet, Facets, Seen};
use crate::framing::{Framing, MARGIN, even_margins};
use crate::lighting::{self, Light};
use crate::raster::cpu;
use crate::raster::gpu::Gpu;
use crate::scene::{Scene, Standing};
use crate::studio::Set;
use crate::{Picture, Shot, Style, Subject, study};

vxs_ir::choice! {
    pub enum Backend {
        /// wgpu if there is a graphics card, or else the CPU.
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
    /// The pixels that have been traced, and those that have been asked for.
    traced: [AtomicU64; 2],
    on_progress: Option<Box<dyn Fn(f64) + Send + Sync + std::panic::RefUnwindSafe + std::panic::UnwindSafe>>,
}

impl Renderer {
    /// Starts the rasteriser. Only [`Backend::Gpu`] can fail.
    pub fn new(backend: Backend) -> Result<Self, Diagnostic> {
        let gpu = match backend {
            Backend::Auto => Gpu::on_a_card(),
            Backend::Gpu => Some(Gpu::new().map_err(gpu_error)?),
            Backend::Cpu => None,
        };
        Ok(Self { gpu, backend, traced: Default::default(), on_progress: None })
    }

    /// Has it report, from any thread, the share of the path tracing that is done.
    #[doc(hidden)]
    pub fn reporting(
        self,
        report: impl Fn(f64) + Send + Sync + std::panic::RefUnwindSafe + std::panic::UnwindSafe + 'static,
    ) -> Self {
        Self { on_progress: Some(Box::new(report)), ..self }
    }

    /// The name of the graphics adapter, if one is in use.
    pub fn adapter(&self) -> Option<&str> {
        self.gpu.as_ref().map(|gpu| gpu.adapter_name.as_str())
    }

    /// An anti-aliased picture that the model fills, given the value of each joint. Only [`Backend::Gpu`] can fail.
    #[doc(hidden)]
    pub fn still(&self, subject: &Subject, values: &[f64], shot: &Shot) -> Result<Picture, Diagnostic> {
        let shot = &subject.composed(shot);
        let mut scene = [subject.scene(values, shot)];
        let frame = shot.direction.frame();
        // A sprite keeps the canvas that it was drawn on.
        let is_sprite = shot.style == Style::Pixel && shot.is_cropped && shot.focus.is_none();
        let is_square_on = shot.direction.towards_eye().abs().max_element() > 1.0 - 1e-9;
        scene[0].canvas = subject.model.program().volume().declared().filter(|_| is_sprite && is_square_on);
        let margins = even_margins(shot, if shot.overlays.is_empty() { MARGIN } else { 2.0 * MARGIN });
        let framing = match shot.anchor {
            Some(anchor) => Framing::shared(subject, anchor, shot, margins)?,
            None => Framing::around(&scene, &[frame], shot, margins)?,
        };
        self.expect(1, framing.size);
        let (picture, camera) = self.expose(subject, &scene[0], frame, framing, shot)?;
        Ok(study::annotate(picture, &camera, subject, values, shot))
    }

    pub(crate) fn expect(&self, count: usize, [width, height]: [usize; 2]) {
        self.traced[1].fetch_add((count * width * height) as u64, Ordering::Relaxed);
    }

    /// Draws a picture without overlays, and returns it with its camera.
    pub(crate) fn expose(
        &self,
        subject: &Subject,
        scene: &Scene,
        frame: DMat3,
        framing: Framing,
        shot: &Shot,
    ) -> Result<(Picture, Camera), Diagnostic> {
        let camera = Camera::new(scene, frame, if shot.style == Style::Pixel { 1 } else { 2 }, framing);
        let picture = if shot.style == Style::Studio {
            let set = Set::new(scene, &camera, shot)?;
            in_windows(&camera, Set::WINDOW, set.reach(), |window, pixels| {
                let picture = set.picture(window);
                let done = self.traced[0].fetch_add(pixels, Ordering::Relaxed) + pixels;
                self.on_progress
                    .iter()
                    .for_each(|report| report(done as f64 / self.traced[1].load(Ordering::Relaxed).max(done) as f64));
                Ok(picture)
            })
        } else {
            let light = Light::new(scene, &camera, shot);
            in_windows(&camera, 1024, lighting::reach(&camera), |window, _| {
                let facets = Facets::seen_by(window, scene, Standing::Ground);
                let ids = |facets| self.nearest_ids(facets, window.screen());
                let seen = Seen {
                    ids: ids(facets.opaque())?,
                    glass: (!facets.glass().is_empty()).then(|| ids(facets.glass())).transpose()?,
                };
                Ok(lighting::develop(&seen, &light.on(scene, window, &facets), subject.model, shot))
            })
        };
        Ok((picture?, camera))
    }

    fn nearest_ids(&self, facets: &[Facet], size: [usize; 2]) -> Result<Vec<u32>, Diagnostic> {
        match self.gpu.as_ref().filter(|_| !facets.is_empty()).map(|gpu| gpu.nearest_ids(facets, size)) {
            Some(Ok(ids)) => Ok(ids),
            Some(Err(cause)) if self.backend == Backend::Gpu => Err(gpu_error(cause)),
            _ => Ok(cpu::nearest_ids(facets, size)),
        }
    }
}

/// Draws a picture in windows of at most `side` pixels, so that memory is bounded. Each is drawn with an `apron` of the
/// pixels that can affect it, and with the number of its own.
fn in_windows(
    camera: &Camera,
    side: usize,
    apron: usize,
    draw: impl Fn(&Camera, u64) -> Result<Picture, Diagnostic>,
) -> Result<Picture, Diagnostic> {
    let whole @ [width, height] = camera.size;
    if width.max(height) <= side {
        return draw(camera, (width * height) as u64);
    }
    let mut picture = Picture::filled(width, height, None);
    for corner in (0..height).step_by(side).flat_map(|top| (0..width).step_by(side).map(move |left| [left, top])) {
        let size = [0, 1].map(|i| side.min(whole[i] - corner[i]));
        let before = corner.map(|place| place.min(apron));
        let first = [0, 1].map(|i| corner[i] - before[i]);
        let window = camera.window(first, [0, 1].map(|i| (corner[i] + size[i] + apron).min(whole[i]) - first[i]));
        picture.set(corner, size, &draw(&window, (size[0] * size[1]) as u64)?, before);
    }
    Ok(picture)
}

fn gpu_error(cause: String) -> Diagnostic {
    Code::NoGpu.error(format!("the GPU renderer cannot draw: {cause}")).with_hint(
        "`--renderer cpu` draws the same picture; or install a driver, such as Debian's `mesa-vulkan-drivers`",
    )
}
