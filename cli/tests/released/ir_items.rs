//! The released items of `vxs-ir`.

use super::*;

#[expect(unused_imports, reason = "naming them is the test")]
use {
    ir::Cell as _, ir::Choice as _, ir::DAffine3 as _, ir::DMat3 as _, ir::DVec3 as _, ir::Layer as _, ir::choice as _,
    ir::interchange::voxels::Companion as _,
};

values! {
    ir::BRICK: usize,
    ir::Builder::ROOT: &'static str,
    ir::interchange::voxels::MOST_BYTES: usize,
    ir::limits::COORDINATE: i64,
    ir::limits::EXTENT: i64,
    ir::limits::LAYERS: u32,
    ir::limits::NAME_BYTES: usize,
    ir::limits::PARTS: usize,
    ir::limits::RIG_NUMBER: f64,
    ir::limits::WORK: u64,
}

functions! {
    ir::check_name(&str) -> Result<(), ir::Diagnostic>;
    ir::closest(&str, std::vec::IntoIter<&str>) -> Option<&str>;
    ir::interchange::action_log::depends_on_earlier(&ir::Operation, &ir::Palette) -> bool;
    ir::interchange::action_log::entries(&ir::Program, usize, usize) -> Result<Vec<ir::interchange::action_log::Entry>, ir::Diagnostic>;
    ir::interchange::action_log::parse(&str) -> Result<Vec<ir::interchange::action_log::Entry>, ir::interchange::JsonError>;
    ir::interchange::action_log::to_json(&[ir::interchange::action_log::Entry]) -> String;
    ir::interchange::game_json::chunk_name(&ir::Part, usize) -> String;
    ir::interchange::game_json::cues(&ir::Rig, &ir::Animation, &ir::DAffine3) -> _;
    ir::interchange::game_json::describe(&ir::Item, &ir::DAffine3, f64) -> _;
    ir::interchange::game_json::extras(&ir::Rig) -> _;
    ir::interchange::voxels::boxes(&ir::Grid) -> Vec<(ir::Bounds, ir::MaterialId)>;
    ir::interchange::voxels::merged(&ir::Model, fn(usize) -> bool) -> Result<(ir::Grid, ir::Cell), ir::Diagnostic>;
    ir::interchange::voxels::read(&[(&str, &[u8])], &ir::interchange::voxels::ReadOptions, ir::interchange::voxels::Companion) -> Result<ir::interchange::voxels::Imported, ir::Diagnostic>;
    ir::interchange::voxels::recognises(&str, &[u8]) -> bool;
    ir::interchange::voxels::write(&ir::Model, ir::interchange::voxels::Format, &str) -> Result<ir::interchange::voxels::Written, ir::Diagnostic>;
    ir::limits::counted(u64, &str) -> String;
    ir::limits::exceeded(&str, &str) -> ir::Diagnostic;
    ir::limits::grouped(u64) -> String;
    ir::lint::run(&ir::Model) -> Vec<ir::lint::Finding>;
}

released! {
    ir::Action: Clone, Debug, PartialEq, Send, Sync;
    variants {
        This::Fill(_, _), This::Clear(_), This::Mirror { plane: _, at: _ }, This::Replace { from: _, to: _ },
        This::Translate(_), This::Copy(_, _), This::Stroke(_), This::Stamp(_), This::Edit(_), This::Patch(_), _
    }
}

released! {
    ir::Animation: Clone, Debug, Send, Sync;
    fields {
        name: String, period_ms: u32, playback: ir::Playback, is_defined: bool, requirement: Option<ir::Requirement>,
        tracks: Vec<ir::Track>, events: Vec<ir::Event>, flips: Vec<ir::Flip>, travel: Option<ir::Travel>,
        driver: Option<ir::Driver>, origin: ir::Origin,
    }
    methods {
        events_between(&This, f64, f64) -> _;
        frame_at(&This, usize, f64) -> Option<usize>;
        driven_time_ms(&This, f64) -> Option<f64>;
        sample(&This, &ir::Track, f64) -> f64;
        reach(&This, &ir::Track) -> [f64; 2];
        length_ms(&This) -> f64;
        has_keys(&This) -> bool;
    }
}

released! {
    ir::Axis: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::X, This::Y, This::Z }
    methods {
        index(This) -> usize;
        unit(This) -> ir::DVec3;
        nearest(ir::DVec3) -> This;
    }
}

released! {
    ir::Background: Clone, Copy, Debug, Default, PartialEq, Eq, Send, Sync, Display, FromStr;
    variants { This::Transparent, This::Color(_) }
}

released! {
    ir::Bounds: Clone, Copy, Debug, PartialEq, Eq, Send, Sync;
    all_fields { min: ir::Cell, end: ir::Cell }
    methods {
        new(ir::Cell, ir::Cell) -> This;
        spanning(ir::Cell, ir::Cell) -> This;
        max(&This) -> ir::Cell;
        size(&This) -> ir::Cell;
        is_empty(&This) -> bool;
        contains(&This, ir::Cell) -> bool;
        union(This, This) -> This;
        middle(&This) -> ir::DVec3;
        corners(&This) -> [ir::DVec3; 8];
        cells(This) -> _;
    }
}

released! {
    ir::Brick: Clone, Debug, Send, Sync;
    methods {
        occupied(&This, usize) -> ir::Layer;
        occupied_across(&This, ir::Axis, usize) -> ir::Layer;
        holding_row(&This, usize, usize, ir::MaterialId) -> u16;
        holding(&This, usize, ir::MaterialId) -> ir::Layer;
        material(&This, [usize; 3]) -> ir::MaterialId;
        only_material(&This) -> Option<ir::MaterialId>;
        is_solid(&This) -> bool;
        with_levels_across(&This, ir::Axis) -> This;
    }
}

released! {
    ir::Builder: Debug, Default, Send, Sync;
    methods {
        layer_interior(&mut This, &ir::Layering, &ir::Origin) -> Result<(), ir::Diagnostic>;
        place_inside(&mut This, ir::Stroke, &ir::Transform, &ir::Origin) -> Result<(), ir::Diagnostic>;
        wound(&mut This, ir::Stroke, &ir::Transform, &ir::Origin) -> Result<(), ir::Diagnostic>;
        sever(&mut This, usize, &ir::Origin) -> Result<(), ir::Diagnostic>;
        define_frame(&mut This, &str, usize) -> Result<usize, ir::Diagnostic>;
        frame(&This, &str) -> Option<(usize, &ir::Frame)>;
        frames(&This) -> _;
        sculpt_frame(&mut This, usize, ir::Operation) -> Result<(), ir::Diagnostic>;
        add_flip(&mut This, usize, ir::Flip) -> ();
        define_item(&mut This, ir::Item, bool) -> Result<(), ir::Diagnostic>;
        has_item(&This, &str) -> bool;
        add_tag(&mut This, usize, &str) -> Result<(), ir::Diagnostic>;
        fracture(&mut This, usize, ir::Cracks, ir::Origin) -> ();
        animation(&This, usize) -> &ir::Animation;
        clear_track(&mut This, usize, &str) -> ();
        add_wave(&mut This, usize, &str, ir::Wave, &ir::Origin) -> Result<(), ir::Diagnostic>;
        add_event(&mut This, usize, ir::Event) -> ();
        drive(&mut This, usize, ir::DriverDraft, ir::Origin) -> ();
        add_gait(&mut This, ir::Walk) -> Result<Vec<String>, ir::Diagnostic>;
        define_part(&mut This, &str, Option<&str>, ir::Origin) -> Result<usize, ir::Diagnostic>;
        set_pivot(&mut This, usize, ir::DVec3) -> Result<(), ir::Diagnostic>;
        define_joint(&mut This, ir::JointDraft) -> Result<(), ir::Diagnostic>;
        joint(&This, &str) -> Option<&ir::JointDraft>;
        joint_names(&This) -> _;
        define_animation(&mut This, &str, u32, ir::Playback, ir::Origin) -> Result<(), ir::Diagnostic>;
        require_animation(&mut This, &str, ir::Requirement, ir::Origin) -> Result<(), ir::Diagnostic>;
        animation_index(&This, &str) -> Result<usize, ir::Diagnostic>;
        add_keyframe(&mut This, usize, &str, ir::Keyframe) -> Result<(), ir::Diagnostic>;
        define_socket(&mut This, ir::Socket) -> Result<(), ir::Diagnostic>;
        new(ir::Volume, bool) -> This;
        volume(&This) -> &ir::Volume;
        set_volume(&mut This, ir::Volume, ir::Origin) -> Result<(), ir::Diagnostic>;
        material(&mut This, ir::Material) -> ir::MaterialId;
        paint(&mut This, &ir::Recipe) -> ir::Paint;
        palette(&This) -> &ir::Palette;
        allow(&mut This, &'static str, Option<ir::Span>) -> ();
        warn(&mut This, String, ir::Origin) -> ();
        declare_colors(&mut This, std::vec::IntoIter<ir::Color>) -> ();
        is_rig(&This) -> bool;
        root_part(&mut This, &ir::Origin) -> Result<usize, ir::Diagnostic>;
        part_index(&This, &str) -> Result<usize, ir::Diagnostic>;
        parts(&This) -> _;
        part(&This, &str) -> Option<(usize, &ir::Part)>;
        sculpt(&mut This, usize, ir::Operation) -> Result<(), ir::Diagnostic>;
        scattered(&mut This, usize, &ir::Scatter, &ir::Transform) -> Result<Vec<ir::Cell>, ir::Diagnostic>;
        grid(&mut This, usize) -> Result<&ir::Grid, ir::Diagnostic>;
        finish(This) -> (ir::Program, Vec<ir::Diagnostic>);
    }
}

released! {
    ir::Chunk: Clone, Debug, Send, Sync;
    fields { grid: ir::Grid, center: ir::DVec3 }
}

released! {
    ir::ColliderShape: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Box, This::Cylinder, This::Sphere, This::Capsule, _ }
}

released! {
    ir::Color: Clone, Copy, Debug, PartialEq, Eq, Hash, Ord, Send, Sync, Display, FromStr, Serialize, DeserializeOwned;
    all_fields { 0: [u8; 3] }
    methods {
        linear(This) -> [f32; 3];
        mix(This, This, f64) -> This;
        from_linear([f32; 3]) -> This;
    }
}

released! {
    ir::Cracks: Clone, Copy, Debug, PartialEq, Send, Sync;
    variants { This::Grid(_), This::Voronoi(_, _), _ }
}

released! {
    ir::Details: Clone, Debug, PartialEq, Send, Sync;
    fields {
        severity: ir::Severity, code: &'static str, message: String, span: Option<ir::Span>, notes: Vec<ir::Note>,
        hint: Option<String>, fix: Option<ir::Fix>,
    }
}

released! {
    ir::Diagnostic: Clone, Debug, PartialEq, Send, Sync;
    methods {
        error(&'static str, String) -> This;
        warning(&'static str, String) -> This;
        is_error(&This) -> bool;
        at(This, ir::Span) -> This;
        from_origin(This, &ir::Origin) -> This;
        with_note(This, ir::Span, String) -> This;
        with_hint(This, String) -> This;
        with_fix(This, ir::Span, String) -> This;
        suggesting(This, &str, std::vec::IntoIter<&str>) -> This;
    }
}

released! {
    ir::Drive: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Caller, This::Auto }
}

released! {
    ir::Driver: Clone, Copy, Debug, PartialEq, Send, Sync;
    variants { This::Roll(_), This::Stride(_), This::Open { position: _, near: _, far: _ }, _ }
}

released! {
    ir::DriverDraft: Clone, Debug, Send, Sync;
    variants { This::Roll(_, _), This::Stride(_), This::Open(_, _), _ }
}

released! {
    ir::Edit: Clone, Debug, PartialEq, Send, Sync;
    variants {
        This::Move(_, _), This::Grow { region: _, layers: _, is_square: _, paint: _ }, This::Shrink(_, _),
        This::Smooth(_, _), This::Flood(_, _), This::Scatter(_, _, _), This::RemoveStrays(_), This::Recolor(_), _
    }
    methods {
        is_whole_part(&This) -> bool;
    }
}

released! {
    ir::Event: Clone, Debug, PartialEq, Eq, Ord, Send, Sync;
    all_fields { time_ms: u32, name: String, part: Option<String> }
}

released! {
    ir::FileId: Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Ord, Send, Sync;
    all_fields { 0: u32 }
}

released! {
    ir::Filter: Clone, Debug, PartialEq, Send, Sync;
    variants {
        This::Depth(_), This::Facing(_), This::Made(_), This::Patches { seed: _, share: _, size: _ }, This::Not(_),
        This::Both(_), This::Either(_), _
    }
    methods {
        weight(&This) -> usize;
    }
}

released! {
    ir::Finish: Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Send, Sync;
    fields { opacity: u8, metal: u8, roughness: u8, glow: u8, night: Option<ir::Color> }
}

released! {
    ir::Fix: Clone, Debug, PartialEq, Send, Sync;
    all_fields { span: ir::Span, text: String }
}

released! {
    ir::Flip: Clone, Copy, Debug, PartialEq, Eq, Send, Sync;
    all_fields { time_ms: u32, part: usize, frame: Option<usize> }
}

released! {
    ir::Footfalls: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Biped, This::Walk, This::Trot, This::Bound, This::Tripod, _ }
}

released! {
    ir::Form: Clone, Debug, PartialEq, Send, Sync;
    variants { This::Classic(_), This::Solid(_), _ }
}

released! {
    ir::Fracture: Clone, Debug, Send, Sync;
    fields { cracks: ir::Cracks, chunks: Vec<ir::Chunk> }
}

released! {
    ir::Frame: Clone, Debug, Send, Sync;
    fields { name: String, part: usize }
}

released! {
    ir::Grid: Clone, Debug, Default, Send, Sync;
    methods {
        united(std::vec::IntoIter<&This>, fn(usize, ir::MaterialId) -> ir::MaterialId) -> Result<This, ir::Diagnostic>;
        halved(&This) -> Result<This, ir::Diagnostic>;
        get(&This, ir::Cell) -> Option<ir::MaterialId>;
        reader(&This) -> ir::GridReader;
        is_empty(&This) -> bool;
        count(&This) -> u64;
        count_by_material(&This) -> BTreeMap<ir::MaterialId, u64>;
        bounds(&This) -> Option<ir::Bounds>;
        bricks(&This) -> Vec<([u8; 3], &ir::Brick)>;
        brick_count(&This) -> usize;
        brick(&This, [u8; 3]) -> Option<&ir::Brick>;
        voxels(&This) -> Vec<(ir::Cell, ir::MaterialId)>;
    }
}

released! {
    ir::GridReader: Send, Sync;
    methods {
        get(&mut This, ir::Cell) -> Option<ir::MaterialId>;
        occupied_around(&mut This, ir::Cell, ir::Axis) -> [[bool; 3]; 3];
    }
}

released! {
    ir::Interp: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants {
        This::Constant, This::Linear, This::Bezier, This::EaseIn, This::EaseOut, This::EaseInOut, This::CatmullRom,
        This::Step, _
    }
}

released! {
    ir::Item: Clone, Debug, Send, Sync;
    all_fields { name: String, part: usize, frame: ir::DAffine3, size: ir::DVec3, role: ir::Role, origin: ir::Origin }
    methods {
        transformed(This, &ir::Transform) -> This;
        along(ir::Axis) -> ir::DMat3;
    }
}

released! {
    ir::Joint: Clone, Debug, Send, Sync;
    fields {
        name: String, part: ir::Link, kind: ir::JointKind, axis: ir::Axis, is_uniform: bool, tilt: Option<ir::DMat3>,
        pivot: ir::DVec3, min: f64, max: f64, rest: f64, offset: ir::DVec3, orient: ir::DVec3, drive: ir::Drive,
        origin: ir::Origin,
    }
    methods {
        clamp(&This, f64) -> f64;
        direction(&This) -> ir::DVec3;
        right_handed_direction(&This) -> ir::DVec3;
        factors(Option<ir::Axis>, f64) -> ir::DVec3;
        matrix(&This, f64) -> ir::DAffine3;
        mount(&This) -> ir::DAffine3;
    }
}

released! {
    ir::JointDraft: Clone, Debug, Send, Sync;
    all_fields {
        name: String, part: String, kind: ir::JointKind, axis: ir::Axis, is_uniform: bool, tilt: Option<ir::DMat3>,
        pivot: Option<ir::DVec3>, min: Option<f64>, max: Option<f64>, rest: f64, offset: ir::DVec3, orient: ir::DVec3,
        drive: ir::Drive, origin: ir::Origin,
    }
    methods {
        new(String, String, ir::JointKind, ir::Axis, ir::Origin) -> This;
        check_range(Option<f64>, Option<f64>) -> Result<(), ir::Diagnostic>;
        transformed(This, &ir::Transform) -> Result<This, ir::Diagnostic>;
        value_factor(&This, &ir::Transform) -> f64;
        mirrored_value(&This, f64, &This) -> f64;
    }
}

released! {
    ir::JointKind: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Rotation, This::Translation, This::Scale, _ }
}

released! {
    ir::Keyframe: Clone, Debug, PartialEq, Send, Sync;
    all_fields {
        time_ms: u32, value: f64, interp: ir::Interp, out_handle: Option<[f64; 2]>, in_handle: Option<[f64; 2]>,
        origin: ir::Origin,
    }
    methods {
        transformed(This, &ir::Transform, &ir::JointDraft) -> This;
        new(u32, f64, ir::Interp, ir::Origin) -> This;
    }
}

released! {
    ir::Layering: Clone, Debug, Send, Sync;
    all_fields { top: Option<usize>, skin: u32, layers: Vec<(ir::Paint, u32)>, cover: Option<ir::Paint> }
}

released! {
    ir::Link: Clone, Debug, PartialEq, Send, Sync;
    all_fields { name: String, index: Option<usize> }
}

released! {
    ir::MarkerKind: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Seat, This::Emitter, This::Portal, This::Floor, _ }
    methods {
        detail_key(This) -> Option<&'static str>;
    }
}

released! {
    ir::Material: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync;
    fields { color: ir::Color, finish: ir::Finish }
    methods {
        is_see_through(&This) -> bool;
        look(&This) -> This;
        at_night(&This) -> This;
        emission(&This) -> [f32; 3];
    }
}

released! {
    ir::MaterialId: Clone, Copy, Debug, PartialEq, Eq, Hash, Ord, Send, Sync;
    all_fields { 0: u32 }
}

released! {
    ir::Mode: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Fill, This::Paint, This::Under, This::Carve, This::Keep, This::Inside, _ }
    methods {
        writes(This) -> bool;
    }
}

released! {
    ir::Model: Clone, Debug, Send, Sync;
    methods {
        baked(&This, &ir::bake::Baking) -> Result<This, ir::Diagnostic>;
        is_hidden_by(&ir::DAffine3) -> bool;
        unfolded(&This) -> Cow<This>;
        program(&This) -> &ir::Program;
        rig(&This) -> &ir::Rig;
        palette(&This) -> &ir::Palette;
        background(&This) -> ir::Background;
        grids(&This) -> &[ir::Grid];
        frames(&This) -> &[ir::Grid];
        size(&This) -> ir::Cell;
        bounds(&This) -> Option<ir::Bounds>;
        cropped(&This, &ir::Bounds) -> Result<This, ir::Diagnostic>;
        with_only(&This, &ir::Animation) -> This;
        count(&This) -> u64;
    }
}

released! {
    ir::Motion: Clone, Copy, Debug, PartialEq, Send, Sync;
    variants { This::Rotate(_), This::Flip(_), This::Row(_, _), This::Ring(_, _, _), _ }
}

released! {
    ir::Note: Clone, Debug, PartialEq, Send, Sync;
    all_fields { span: ir::Span, message: String }
}

released! {
    ir::Operation: Clone, Debug, PartialEq, Send, Sync;
    all_fields { action: ir::Action, transform: ir::Transform, origin: ir::Origin }
}

released! {
    ir::Origin: Clone, Debug, Default, PartialEq, Send, Sync;
    all_fields { span: ir::Span, trail: Option<Arc<ir::Trail>> }
    methods {
        steps(&This) -> _;
    }
}

released! {
    ir::Outline: Clone, Debug, PartialEq, Send, Sync;
    methods {
        new(&[[f64; 2]]) -> Result<This, ir::OutlineFault>;
        profile(&[[f64; 2]]) -> Result<This, ir::OutlineFault>;
    }
}

released! {
    ir::OutlineFault: Clone, Copy, Debug, PartialEq, Eq, Send, Sync;
    variants { This::Crossing(_), This::Flat, _ }
}

released! {
    ir::Paint: Clone, Debug, PartialEq, Send, Sync;
    methods {
        flat(&This) -> Option<ir::MaterialId>;
        tones(&This) -> &[ir::MaterialId];
    }
}

released! {
    ir::Palette: Clone, Debug, Default, Send, Sync;
    methods {
        with_color(&This, ir::Color) -> &[ir::MaterialId];
        at_night(&This) -> This;
        iter(&This) -> _;
    }
}

released! {
    ir::Part: Clone, Debug, Send, Sync;
    fields {
        name: String, parent: Option<ir::Link>, pivot: ir::DVec3, tags: Vec<String>,
        fracture: Option<Arc<ir::Fracture>>, origin: ir::Origin,
    }
    methods {
        parent_index(&This) -> Option<usize>;
    }
}

released! {
    ir::Patch: Clone, Debug, Default, PartialEq, Send, Sync;
    methods {
        writing(ir::Grid) -> Arc<This>;
    }
}

released! {
    ir::Playback: Clone, Copy, Debug, PartialEq, Eq, Send, Sync;
    all_fields { looping: bool, auto_play: bool }
}

released! {
    ir::Player: Clone, Debug, Send, Sync;
    methods {
        new(&ir::Rig) -> This;
        play(&mut This, &ir::Animation, f64) -> ();
        advance(&mut This, f64) -> Vec<&ir::Event>;
        current(&This) -> Option<(&ir::Animation, f64)>;
        values(&This) -> Vec<f64>;
        pose(&This) -> Vec<ir::DAffine3>;
    }
}

released! {
    ir::Program: Clone, Debug, Send, Sync;
    methods {
        volume(&This) -> &ir::Volume;
        is_rig(&This) -> bool;
        palette(&This) -> &ir::Palette;
        rig(&This) -> &ir::Rig;
        operations(&This, usize) -> &[ir::Operation];
        frame_operations(&This, usize) -> &[ir::Operation];
        planned_work(&This) -> Option<u64>;
        compile(This) -> Result<ir::Model, ir::Diagnostic>;
        severed(&This, &str) -> Result<This, ir::Diagnostic>;
    }
}

released! {
    ir::Recipe: Clone, Copy, Debug, Send, Sync;
    all_fields {
        style: ir::Style, color: ir::Color, accent: Option<ir::Color>, size: Option<f64>, tones: usize, axis: ir::Axis,
        offset: ir::Cell, seed: ir::Seed, finish: ir::Finish,
    }
}

released! {
    ir::Replay: Send, Sync;
    methods {
        new(&ir::Program, &[ir::Operation]) -> This;
        step(&mut This, usize) -> Result<Vec<(ir::Bounds, Option<ir::MaterialId>)>, ir::Diagnostic>;
        trace(&This) -> Result<ir::Trace, ir::Diagnostic>;
    }
}

released! {
    ir::Requirement: Clone, Debug, PartialEq, Send, Sync;
    all_fields { playback: ir::Playback, joints: Vec<String> }
}

released! {
    ir::Response: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Solid, This::Knockable, This::Decor, _ }
}

released! {
    ir::Rig: Clone, Debug, Default, Send, Sync;
    fields {
        parts: Vec<ir::Part>, joints: Vec<ir::Joint>, animations: Vec<ir::Animation>, sockets: Vec<ir::Socket>,
        items: Vec<ir::Item>, frames: Vec<ir::Frame>, origin: Option<ir::DVec3>,
    }
    methods {
        rest_pose(&This) -> Vec<ir::DAffine3>;
        pose_at(&This, &ir::Animation, f64) -> Vec<ir::DAffine3>;
        rest_values(&This) -> Vec<f64>;
        values_at(&This, &ir::Animation, f64) -> Vec<f64>;
        pose(&This, &[f64]) -> Vec<ir::DAffine3>;
        blend(&This, &[f64], &[f64], f64) -> Vec<f64>;
        joint_frames(&This, &[f64]) -> Vec<Option<ir::DAffine3>>;
        parents_first(&This) -> Vec<usize>;
        part(&This, &str) -> Option<usize>;
        driven(&This, &ir::Animation) -> _;
        has_game_data(&This) -> bool;
        joints_by_part(&This) -> Vec<Vec<usize>>;
        animation(&This, &str) -> Option<&ir::Animation>;
    }
}

released! {
    ir::Role: Clone, Debug, Send, Sync;
    variants {
        This::Collider { shape: _, response: _, bounce: _, topple: _ }, This::Marker { kind: _, detail: _ },
        This::Lamp { color: _, intensity: _, range: _, cone: _ }, This::Footprint { placement: _, supports: _ }, _
    }
}

released! {
    ir::Scatter: Clone, Debug, PartialEq, Send, Sync;
    all_fields {
        region: Option<ir::Bounds>, facing: ir::DVec3, filter: Option<ir::Filter>, count: usize, spacing: f64,
        seed: ir::Seed,
    }
}

released! {
    ir::Seed: Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Ord, Send, Sync;
    methods {
        with(This, u64) -> This;
        with_real(This, f64) -> This;
        fraction(This) -> f64;
        noise(This, ir::DVec3) -> f64;
    }
}

released! {
    ir::Severity: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Error, This::Warning }
}

released! {
    ir::Shape: Clone, Copy, Debug, PartialEq, Send, Sync;
    variants {
        This::Cell(_), This::Box(_), This::Edges(_), This::Line(_), This::Sphere { center: _, radius: _ },
        This::Ellipsoid { center: _, radii: _ }, This::Cylinder { base: _, radius: _, height: _, axis: _ }, _
    }
    methods {
        bounds(&This) -> ir::Bounds;
    }
}

released! {
    ir::Socket: Clone, Debug, Send, Sync;
    all_fields {
        name: String, part: usize, position: ir::DVec3, facing: ir::DVec3, kind: Option<String>, origin: ir::Origin,
    }
}

released! {
    ir::Solid: Clone, Debug, PartialEq, Send, Sync;
    methods {
        ellipsoid(ir::DVec3, ir::DVec3) -> This;
        icosphere(ir::DVec3, f64, u32) -> This;
        cylinder(ir::DVec3, [f64; 2], f64, ir::Axis, Option<u32>) -> This;
        lathe(ir::DVec3, ir::Outline, ir::Axis, Option<u32>) -> This;
        torus(ir::DVec3, f64, f64, ir::Axis) -> This;
        tube(&[ir::DVec3], [f64; 2]) -> This;
        beveled_box(ir::Bounds, f64) -> This;
        pyramid(ir::Bounds) -> This;
        wedge(ir::Bounds, ir::DVec3) -> This;
        stairs(ir::Bounds, ir::DVec3, u32) -> This;
        beam([ir::DVec3; 2], f64, f64) -> This;
        prism(ir::DVec3, ir::Outline, f64, ir::Axis) -> This;
        rotated(This, ir::DVec3) -> This;
        dented(This, f64, ir::Seed) -> This;
        half_thickness(&This) -> f64;
        weight(&This) -> usize;
    }
}

released! {
    ir::Span: Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Ord, Send, Sync;
    all_fields { file: ir::FileId, start: u32, end: u32 }
    methods {
        new(ir::FileId, Range<usize>) -> This;
        range(This) -> Range<usize>;
        to(This, This) -> This;
    }
}

released! {
    ir::Stamp: Clone, Debug, PartialEq, Send, Sync;
    all_fields {
        layers: Vec<(Option<ir::Paint>, Vec<[i64; 2]>)>, at: ir::Cell, facing: ir::DVec3, scale: i64, depth: i64,
        is_projected: bool, mode: ir::Mode, filter: Option<ir::Filter>,
    }
}

released! {
    ir::Stance: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Upright, This::Slope, _ }
}

released! {
    ir::Stroke: Clone, Debug, PartialEq, Send, Sync;
    all_fields {
        form: ir::Form, hollow: Option<u32>, mode: ir::Mode, paint: Option<ir::Paint>, filter: Option<ir::Filter>,
    }
}

released! {
    ir::Style: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants {
        This::Plain, This::Brick, This::Wood, This::Stone, This::Grain, This::Gradient, This::Stripes, This::Checker, _
    }
}

released! {
    ir::Trace: Send, Sync;
    methods {
        of(&ir::Program, usize) -> Result<This, ir::Diagnostic>;
        history(&This, ir::Cell) -> Vec<&ir::Operation>;
        groups(&This) -> _;
    }
}

released! {
    ir::Track: Clone, Debug, Send, Sync;
    fields { joint: ir::Link, keys: Vec<ir::Keyframe> }
}

released! {
    ir::Trail: Debug, PartialEq, Send, Sync;
    all_fields { message: Arc<str>, origin: ir::Origin }
}

released! {
    ir::Transform: Clone, Debug, Default, PartialEq, Send, Sync;
    methods {
        after(&This, ir::DAffine3) -> Result<This, ir::Diagnostic>;
        rotation(ir::DVec3) -> ir::DMat3;
        angles(ir::DMat3) -> ir::DVec3;
        facing(ir::DVec3) -> ir::DMat3;
        forward(&This) -> ir::DAffine3;
        inverse(&This) -> ir::DAffine3;
        point(&This, ir::DVec3) -> ir::DVec3;
        local_bounds(&This, &ir::Bounds) -> ir::Bounds;
    }
}

released! {
    ir::Travel: Clone, Copy, Debug, PartialEq, Send, Sync;
    fields { ground_speed: f64, turn_rate: f64, direction: ir::DVec3 }
}

released! {
    ir::Volume: Clone, Copy, Debug, Default, PartialEq, Send, Sync;
    all_fields { size: Option<ir::Cell>, background: ir::Background, voxels_per_metre: Option<f64> }
    methods {
        check_size(ir::Cell) -> Result<(), ir::Diagnostic>;
    }
}

released! {
    ir::Walk: Clone, Debug, Send, Sync;
    all_fields {
        animation: usize, feet: Vec<usize>, pattern: Option<ir::Footfalls>, phases: Option<Vec<f64>>,
        forward: ir::DVec3, stride: f64, lift: f64, duty: f64, turn: f64, bob: Option<f64>, crouch: Option<f64>,
        origin: ir::Origin,
    }
}

released! {
    ir::Wave: Clone, Copy, Debug, Send, Sync;
    all_fields { middle: f64, amplitude: f64, cycles: u32, delay: f64 }
    methods {
        keys(&This, u32, &ir::Origin) -> Vec<ir::Keyframe>;
    }
}

released! {
    ir::bake::Baked: Clone, Debug, Default, Send, Sync;
    fields { grid: ir::Grid, origin: ir::Cell }
}

released! {
    ir::bake::Baker: Send, Sync;
    methods {
        new(&ir::Model) -> Result<This, ir::Diagnostic>;
        bake(&This, &[f64], f64) -> Result<ir::bake::Baked, ir::Diagnostic>;
        bake_at(&This, &ir::Animation, f64, f64) -> Result<ir::bake::Baked, ir::Diagnostic>;
    }
}

released! {
    ir::bake::Baking: Clone, Debug, Default, Send, Sync;
    fields {
        frames_per_second: u32, heading: f64, animations: Option<Vec<String>>, moment: Option<(String, f64)>,
        held: Vec<(usize, f64)>,
    }
    methods {
        spacing(&ir::Animation, u32) -> (u32, f64);
    }
}

released! {
    ir::bake::PoseCache: Send, Sync;
    methods {
        new(&ir::Model, u32, u32, u64) -> Result<This, ir::Diagnostic>;
        get(&mut This, &str, f64, f64) -> Result<Arc<ir::bake::Baked>, ir::Diagnostic>;
        bytes(&This) -> u64;
    }
}

released! {
    ir::gait::Body: Send, Sync;
    methods {
        of(&ir::Model) -> This;
        gait(&This, &ir::Animation) -> Option<ir::gait::Gait>;
    }
}

released! {
    ir::gait::Foot: Clone, Debug, Send, Sync;
    fields { part: usize, path: Vec<ir::gait::Footing>, stride: f64, lift: f64 }
}

released! {
    ir::gait::Footing: Clone, Copy, Debug, Send, Sync;
    fields { time_ms: f64, position: ir::DVec3, is_planted: bool, tilt: f64 }
}

released! {
    ir::gait::Gait: Clone, Debug, Send, Sync;
    fields { feet: Vec<ir::gait::Foot>, ground_speed: f64 }
}

released! {
    ir::interchange::JsonError: Clone, Debug, PartialEq, Eq, Send, Sync;
    all_fields { message: String, line: usize, column: usize }
}

released! {
    ir::interchange::action_log::Entry: Clone, Copy, Debug, PartialEq, Send, Sync, Serialize, DeserializeOwned;
    variants {
        This::SetVoxel { x: _, y: _, z: _, color: _ },
        This::FillBox { x: _, y: _, z: _, width: _, height: _, depth: _, color: _ },
        This::StrokeBox { x: _, y: _, z: _, width: _, height: _, depth: _, color: _ },
        This::Line { x0: _, y0: _, z0: _, x1: _, y1: _, z1: _, color: _ },
        This::FillSphere { cx: _, cy: _, cz: _, r: _, color: _ },
        This::FillEllipsoid { cx: _, cy: _, cz: _, rx: _, ry: _, rz: _, color: _ },
        This::FillCylinder { cx: _, cy: _, cz: _, r: _, height: _, axis: _, color: _ },
        This::ClearVoxel { x: _, y: _, z: _ }, This::ClearBox { x: _, y: _, z: _, width: _, height: _, depth: _ },
        This::Mirror { plane: _, at: _ }, This::ReplaceColor { from: _, to: _ },
        This::Translate { dx: _, dy: _, dz: _ },
        This::CopyBox { x: _, y: _, z: _, width: _, height: _, depth: _, dx: _, dy: _, dz: _ },
    }
    methods {
        to_json(&This) -> String;
    }
}

released! {
    ir::interchange::rig_json::AnimationEntry: Clone, Debug, Send, Sync, Serialize, DeserializeOwned;
    fields {
        name: String, period_ms: u32, looping: bool, auto_play: bool, joints: Vec<String>,
        tracks: Vec<ir::interchange::rig_json::TrackEntry>,
    }
    methods {
        required_of(&ir::Animation) -> Option<This>;
        playback(&This) -> ir::Playback;
        is_unwritten(&This) -> bool;
        of(&ir::Rig, &ir::Animation) -> This;
    }
}

released! {
    ir::interchange::rig_json::JointEntry: Clone, Debug, Send, Sync, Serialize, DeserializeOwned;
    all_fields {
        name: String, part: String, kind: ir::JointKind, axis: ir::Axis, pivot: [f64; 3], min: f64, max: f64, rest: f64,
        offset: Option<[f64; 3]>, orient: Option<[f64; 3]>, drive: ir::Drive,
    }
}

released! {
    ir::interchange::rig_json::KeyEntry: Clone, Debug, Send, Sync, Serialize, DeserializeOwned;
    all_fields { t_ms: u32, value: f64, interp: ir::Interp, out_handle: Option<[f64; 2]>, in_handle: Option<[f64; 2]> }
}

released! {
    ir::interchange::rig_json::PartEntry: Clone, Debug, Send, Sync, Serialize, DeserializeOwned;
    fields { name: String, parent: Option<String> }
    methods {
        pivot(&This) -> [f64; 3];
    }
}

released! {
    ir::interchange::rig_json::RigFile: Clone, Debug, Default, Send, Sync, Serialize, DeserializeOwned;
    fields {
        parts: Vec<ir::interchange::rig_json::PartEntry>, joints: Vec<ir::interchange::rig_json::JointEntry>,
        animations: Vec<ir::interchange::rig_json::AnimationEntry>,
    }
    methods {
        parse(&str) -> Result<This, ir::interchange::JsonError>;
        from_rig(&ir::Rig) -> This;
        to_json(&This) -> String;
        mend(&mut This) -> Vec<ir::Diagnostic>;
    }
}

released! {
    ir::interchange::rig_json::TrackEntry: Clone, Debug, Send, Sync, Serialize, DeserializeOwned;
    all_fields { joint: String, keyframes: Vec<ir::interchange::rig_json::KeyEntry> }
}

released! {
    ir::interchange::voxels::Format: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Vox, This::Qb, This::Kv6, This::Kvx, This::Vxl, This::Kfa, This::Rkc, This::Rvc, This::Png, _ }
    methods {
        has_joints(This) -> bool;
        has_frames(This) -> bool;
    }
}

released! {
    ir::interchange::voxels::Imported: Clone, Debug, Send, Sync;
    fields { model: ir::Model, format: String, warnings: Vec<ir::Diagnostic> }
}

released! {
    ir::interchange::voxels::Pictures: Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Sprite, This::Heightmap, This::Slices, _ }
}

released! {
    ir::interchange::voxels::ReadOptions: Clone, Debug, Default, Send, Sync;
    fields {
        includes_hidden: bool, is_solid: bool, pictures: ir::interchange::voxels::Pictures, thickness: Option<u16>,
        frame_ms: Option<u32>, keeps_canvas: bool, resolution: Option<u16>, colors: Option<u16>, meshes: Vec<String>,
        clips: Vec<String>,
    }
}

released! {
    ir::interchange::voxels::Written: Debug, Default, Send, Sync;
    fields { files: Vec<(String, Vec<u8>)>, warnings: Vec<ir::Diagnostic> }
}

released! {
    ir::lint::Finding: Clone, Debug, Send, Sync;
    fields { diagnostic: ir::Diagnostic, cells: Option<(usize, ir::Grid)>, animation: Option<usize> }
}

released! {
    ir::lint::Lint: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants {
        This::EmptyModel, This::WalksBackward, This::DetachedPart, This::FloatingVoxels, This::StaticAnimation,
        This::DegreesAsRadians, This::TwoKeyLoop, This::LoopSeam, This::RootDrift, This::BelowGround, This::NoLift,
        This::FootSlide, This::FootTilt, This::OffCenterPivot, This::KeyOutOfRange, This::KeyPastPeriod,
        This::BackwardHandle, This::IgnoredHandle, This::ZFighting, This::Clipped, This::OffPalette, This::NoEffect,
        This::ScriptWarning, This::TooLargeToLint, This::ConstraintUnmet, This::KeyClash, This::PassesThrough,
        This::ComesApart, This::FootTwist, This::Jerk, This::AmbiguousWord, This::LostTrigger, This::UnmatchedBone, _
    }
}

released! {
    ir::motion::Judge: Send, Sync;
    methods {
        new(&ir::Model) -> This;
        status(&This, &str, Option<ir::Playback>) -> ir::motion::Status;
        moves(&This, &ir::Animation) -> bool;
    }
}

released! {
    ir::motion::Status: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Ok, This::Missing, This::Static, This::Mismatch }
}
