//! The released items of `vxs-backend-mesh`.

use super::*;

values! {
    mesh::Face::ALL: [mesh::Face; 6],
    mesh::export::MOST_LODS: u8,
    mesh::export::TOLERANCE: f64,
}

functions! {
    mesh::export::export(&ir::Model, mesh::export::Format, &str, &mesh::export::Options) -> Result<mesh::export::Export, ir::Diagnostic>;
    mesh::write_part_glb(&mut dyn std::io::Write, &str, &mesh::Mesh, &ir::Palette, mesh::VertexColors) -> std::io::Result<()>;
}

released! {
    mesh::Face: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync;
    all_fields { axis: ir::Axis, is_positive: bool }
    methods {
        index(This) -> usize;
        normal(This) -> [i8; 3];
        normal_under(This, &ir::DMat3) -> ir::DVec3;
        axes_along(This) -> [usize; 2];
        openness(This, &mut ir::GridReader, ir::Cell) -> [f32; 4];
    }
}

released! {
    mesh::Mesh: Clone, Debug, Default, PartialEq, Eq, Send, Sync;
    methods {
        of_grid(&ir::Grid, &ir::Palette) -> Result<This, ir::Diagnostic>;
        of_parts(&ir::Model) -> Result<Vec<This>, ir::Diagnostic>;
        of_parts_behind_glass(&ir::Model) -> Result<Option<Vec<This>>, ir::Diagnostic>;
        quads(&This) -> &[mesh::Quad];
        triangle_count(&This) -> usize;
        area(&This) -> u64;
    }
}

released! {
    mesh::Quad: Clone, Copy, Debug, PartialEq, Eq, Send, Sync;
    all_fields { min: [u16; 3], size: [u16; 3], face: mesh::Face, material: ir::MaterialId }
    methods {
        corners(&This) -> [[u16; 3]; 4];
    }
}

released! {
    mesh::VertexColors: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Linear, This::Srgb }
}

released! {
    mesh::export::Anchor: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Script, This::Corner, This::Center, This::BottomCenter, _ }
}

released! {
    mesh::export::Coloring: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Texture, This::Vertex, _ }
}

released! {
    mesh::export::Engine: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Godot, This::Unity, This::Unreal, This::Three, This::Babylon, This::Bevy, This::Blender, This::Print, _ }
}

released! {
    mesh::export::Export: Debug, Default, Send, Sync;
    fields { files: Vec<(String, Vec<u8>)>, triangle_counts: Vec<usize>, warnings: Vec<ir::Diagnostic>, choices: Vec<String> }
}

released! {
    mesh::export::Format: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Glb, This::Gltf, This::Obj, This::Ply, This::Stl, This::Vrm, _ }
    methods {
        has_rig(This) -> bool;
    }
}

released! {
    mesh::export::Forward: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::PlusZ, This::PlusX, This::MinusZ, This::MinusX, _ }
}

released! {
    mesh::export::Meshing: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Greedy, This::Watertight, This::Atlas, This::Faces, _ }
}

released! {
    mesh::export::Options: Clone, Debug, Default, Send, Sync;
    fields {
        coloring: Option<mesh::export::Coloring>, meshing: Option<mesh::export::Meshing>, is_skinned: bool,
        bakes_occlusion: bool, is_night: bool, scale: Option<f64>, origin: Option<mesh::export::Anchor>,
        forward: Option<mesh::export::Forward>, lods: u8, joint_values: Option<Vec<f64>>,
        engine: Option<mesh::export::Engine>, origin_point: Option<ir::DVec3>, merges: bool, is_compressed: bool,
    }
    methods {
        check(&This, mesh::export::Format) -> Result<(), ir::Diagnostic>;
    }
}
