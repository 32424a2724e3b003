//! The wgpu rasteriser.

use std::sync::{Arc, Mutex, PoisonError, mpsc};

use wgpu::util::DeviceExt;

use crate::facet::Facet;

/// The most facets in one buffer. This is well within any adapter's size limit.
const FACETS_PER_BUFFER: usize = 1 << 20;
const ID_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;
const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub(crate) struct Gpu {
    pub(crate) adapter_name: String,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    /// One picture is drawn at a time, into the same textures.
    target: Mutex<Option<Target>>,
    /// wgpu would panic on an error, so the first is kept here instead.
    failure: Arc<Mutex<Option<String>>>,
}

struct Target {
    size: [u32; 2],
    ids: wgpu::Texture,
    depths: wgpu::Texture,
    screen_size: wgpu::Buffer,
    readback: wgpu::Buffer,
}

impl Gpu {
    /// Starts a graphics card. An adapter that is only software is several times slower than our own rasteriser.
    pub(crate) fn on_a_card() -> Option<Self> {
        // Merely loading a software driver takes longer than a picture does, so on Linux we look for a device first.
        let devices = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg", "/dev/mali0"];
        let may_have_one = !cfg!(target_os = "linux") || devices.iter().any(|path| std::path::Path::new(path).exists());
        may_have_one.then(|| Self::start(false).ok()).flatten()
    }

    pub(crate) fn new() -> Result<Self, String> {
        Self::start(true)
    }

    fn start(may_be_software: bool) -> Result<Self, String> {
        let mut options = wgpu::InstanceDescriptor::new_without_display_handle();
        options.flags = wgpu::InstanceFlags::empty();
        let instance = wgpu::Instance::new(options);
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))
            .ok()
            .filter(|adapter| may_be_software || adapter.get_info().device_type != wgpu::DeviceType::Cpu)
            .ok_or("there is no graphics adapter")?;
        let wanted = wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits::downlevel_defaults().using_resolution(adapter.limits()),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted)).map_err(|error| error.to_string())?;
        let failure = Arc::new(Mutex::new(None));
        let sink = Arc::clone(&failure);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            sink.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error.to_string());
        }));
        let pipeline = pipeline(&device);
        let gpu =
            Self { adapter_name: adapter.get_info().name, device, queue, pipeline, target: Mutex::new(None), failure };
        gpu.check().map(|()| gpu)
    }

    pub(crate) fn nearest_ids(&self, facets: &[Facet], size: [usize; 2]) -> Result<Vec<u32>, String> {
        let mut slot = self.target.lock().unwrap_or_else(PoisonError::into_inner);
        let size = size.map(|side| side as u32);
        slot.take_if(|target| target.size != size);
        let target = slot.get_or_insert_with(|| Target::new(&self.device, size));
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.draw(&mut encoder, target, facets)?;
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes(target.size[0])), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &target.readback, layout };
        encoder.copy_texture_to_buffer(target.ids.as_image_copy(), destination, target.ids.size());
        self.queue.submit([encoder.finish()]);
        self.read_back(target)
    }

    fn draw(&self, encoder: &mut wgpu::CommandEncoder, target: &Target, facets: &[Facet]) -> Result<(), String> {
        let [ids, depths] = [&target.ids, &target.depths].map(|texture| texture.create_view(&Default::default()));
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &ids,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
                    store: wgpu::StoreOp::Store,
                },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depths,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        for facets in facets.chunks(FACETS_PER_BUFFER) {
            let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: size_of_val(facets) as u64,
                usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            });
            self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(facets));
            self.check()?;
            let entries = [(0, &buffer), (1, &target.screen_size)]
                .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
            let layout = self.pipeline.get_bind_group_layout(0);
            let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &layout,
                entries: &entries,
            });
            pass.set_bind_group(0, &group, &[]);
            pass.draw(0..6 * facets.len() as u32, 0..1);
        }
        Ok(())
    }

    fn read_back(&self, target: &Target) -> Result<Vec<u32>, String> {
        let (sender, receiver) = mpsc::channel();
        target.readback.map_async(wgpu::MapMode::Read, .., move |mapped| drop(sender.send(mapped)));
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| error.to_string())?;
        self.check()?;
        receiver.recv().map_err(|error| error.to_string())?.map_err(|error| error.to_string())?;
        let [width, height] = target.size.map(|side| side as usize);
        let mut ids = Vec::with_capacity(width * height);
        let bytes = target.readback.get_mapped_range(..).map_err(|error| error.to_string())?;
        for row in bytes.chunks(row_bytes(target.size[0]) as usize) {
            ids.extend(row[..4 * width].as_chunks().0.iter().map(|&id| u32::from_le_bytes(id)));
        }
        drop(bytes);
        target.readback.unmap();
        Ok(ids)
    }

    fn check(&self) -> Result<(), String> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).clone().map_or(Ok(()), Err)
    }
}

impl Target {
    fn new(device: &wgpu::Device, size @ [width, height]: [u32; 2]) -> Self {
        let texture = |format, usage| {
            device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | usage,
                view_formats: &[],
                texture_binding_view_dimension: None,
            })
        };
        Self {
            size,
            ids: texture(ID_FORMAT, wgpu::TextureUsages::COPY_SRC),
            depths: texture(DEPTH_FORMAT, wgpu::TextureUsages::empty()),
            screen_size: device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents: bytemuck::bytes_of(&[width as f32, height as f32, 0.0, 0.0]),
                usage: wgpu::BufferUsages::UNIFORM,
            }),
            readback: device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: u64::from(row_bytes(width)) * u64::from(height),
                usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
        }
    }
}

fn row_bytes(width: u32) -> u32 {
    (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

fn pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("facets.wgsl"));
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(ID_FORMAT.into())],
        }),
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::LessEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
