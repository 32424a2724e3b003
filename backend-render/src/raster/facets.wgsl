// Writes the id of the nearest facet to each sample. The layout of `Facet` is that of the Rust struct.

struct Facet {
    corners: array<vec2f, 4>,
    slope: vec2f,
    depth: f32,
    id: u32,
}

@group(0) @binding(0) var<storage, read> facets: array<Facet>;
@group(0) @binding(1) var<uniform> screen_size: vec4f;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) origin_and_slope: vec4f,
    @location(1) @interpolate(flat) depth: f32,
    @location(2) @interpolate(flat) id: u32,
}

struct Sample {
    @location(0) id: u32,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn place(@builtin(vertex_index) index: u32) -> Corner {
    let facet = facets[index / 6u];
    // The two triangles have the corners 0, 1, 2 and 0, 2, 3.
    let point = facets[index / 6u].corners[(0xe24u >> (2u * (index % 6u))) & 3u];
    let clip = point / screen_size.xy * 2.0 - 1.0;
    return Corner(vec4f(clip.x, -clip.y, 0.5, 1.0), vec4f(facet.corners[0], facet.slope), facet.depth, facet.id);
}

// Depth comes from the facet's plane, since interpolating rounded corners would let coincident faces fight.
@fragment
fn mark(corner: Corner) -> Sample {
    let offset = corner.position.xy - corner.origin_and_slope.xy;
    return Sample(corner.id, corner.depth + dot(offset, corner.origin_and_slope.zw));
}
