//! The baseline for drawing: a minimal wgpu program that draws ready-made triangles at 1024² and saves a PNG.

use std::path::Path;

use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

/// With this argument, the benchmark's binary runs as the baseline program.
pub(crate) const ARGUMENT: &str = "bare-wgpu";
const SIDE: u32 = 1024;
const SHADER: &str = "
struct Corner { @builtin(position) place: vec4f, @location(0) light: f32 }
@vertex fn place(@location(0) p: vec3f, @location(1) normal: vec3f) -> Corner {
    let along = 0.707 * (p.x + p.z);
    let eye = vec3f(1.414 * (p.x - p.z), 1.732 * p.y - along, 0.5 - 0.2 * (0.866 * along + 0.5 * p.y));
    return Corner(vec4f(eye * vec3f(0.65, 0.65, 1.0), 1.0), 0.5 + 0.5 * dot(normal, vec3f(0.2, 0.8, 0.5)));
}
@fragment fn shade(corner: Corner) -> @location(0) vec4f { return vec4f(vec3f(corner.light), 1.0); }";

/// Draws a binary STL file.
pub(crate) fn draw(mesh: &Path) {
    let stl = std::fs::read(mesh).expect("a mesh");
    let floats = |triangle: &[u8]| bytemuck::pod_read_unaligned::<[[f32; 3]; 4]>(&triangle[..48]);
    let triangles: Vec<_> = stl[84..].chunks(50).map(floats).collect();
    let reach = triangles.iter().flatten().flatten().fold(1.0, |most, &part| part.max(most));
    let corner = |point: [f32; 3], normal| [point.map(|part| part / reach - 0.5), normal];
    let vertices: Vec<_> =
        triangles.iter().flat_map(|&[normal, a, b, c]| [a, b, c].map(|point| corner(point, normal))).collect();

    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).expect("an adapter");
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).expect("a device");
    let size = wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };
    let [color, depth] = [TextureFormat::Rgba8Unorm, TextureFormat::Depth32Float].map(|format| {
        let dimension = wgpu::TextureDimension::D2;
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        })
    });
    let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(&vertices),
        usage: BufferUsages::VERTEX,
    });
    let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
    let pixels = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (4 * SIDE * SIDE).into(),
        usage,
        mapped_at_creation: false,
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    let views = [&color, &depth].map(|texture| texture.create_view(&Default::default()));
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard });
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &views[0],
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &views[1],
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_pipeline(&pipeline(&device));
    pass.set_vertex_buffer(0, buffer.slice(..));
    pass.draw(0..vertices.len() as u32, 0..1);
    drop(pass);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIDE), ..Default::default() };
    encoder.copy_texture_to_buffer(color.as_image_copy(), wgpu::TexelCopyBufferInfo { buffer: &pixels, layout }, size);
    queue.submit([encoder.finish()]);
    pixels.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely()).expect("a picture");

    let mut png =
        png::Encoder::new(std::io::BufWriter::new(std::fs::File::create("bare.png").expect("a file")), SIDE, SIDE);
    png.set_color(png::ColorType::Rgba);
    png.set_compression(png::Compression::Fast);
    png.write_header()
        .and_then(|mut writer| writer.write_image_data(&pixels.get_mapped_range(..).expect("pixels")))
        .expect("a PNG");
}

fn pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(SHADER.into()),
    });
    let attributes = &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3];
    let buffers =
        &[Some(wgpu::VertexBufferLayout { array_stride: 24, step_mode: wgpu::VertexStepMode::Vertex, attributes })];
    let targets = &[Some(TextureFormat::Rgba8Unorm.into())];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: TextureFormat::Depth32Float,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
