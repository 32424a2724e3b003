//! The released items of `vxs-backend-render`.

use super::*;

values! {
    render::Shot::SIZES: RangeInclusive<usize>,
    render::View::STANDARD: [render::View; 4],
}

released! {
    render::Anchor: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Origin, This::Pivot, _ }
}

released! {
    render::Backend: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Auto, This::Gpu, This::Cpu }
}

released! {
    render::Direction: Clone, Copy, Debug, PartialEq, Send, Sync;
    all_fields { azimuth: f64, elevation: f64 }
    methods {
        towards_eye(This) -> ir::DVec3;
    }
}

released! {
    render::Motion: Clone, Debug, Default, Send, Sync;
    all_fields { animation: Option<&ir::Animation>, held: Vec<(usize, f64)> }
    methods {
        values_at(&This, &ir::Rig, f64) -> Vec<f64>;
    }
}

released! {
    render::Movie: Clone, Debug, Send, Sync;
    methods {
        frames(&This) -> &[render::Picture];
        to_gif(&This) -> Vec<u8>;
        to_apng(&This) -> Vec<u8>;
    }
}

released! {
    render::Overlay: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Pivots, This::Axes, This::Sockets, This::Parts, This::Lints, This::Game, _ }
}

released! {
    render::Picture: Clone, Debug, PartialEq, Eq, Send, Sync;
    methods {
        width(&This) -> usize;
        height(&This) -> usize;
        pixels(&This) -> &[[u8; 4]];
        to_png(&This) -> Vec<u8>;
    }
}

released! {
    render::Posing: Clone, Debug, Default, Send, Sync;
    all_fields { animation: Option<&ir::Animation>, held: Vec<(usize, f64)> }
    methods {
        values_at(&This, &ir::Rig, f64) -> Vec<f64>;
    }
}

released! {
    render::Renderer: Send, Sync;
    methods {
        new(render::Backend) -> Result<This, ir::Diagnostic>;
        adapter(&This) -> Option<&str>;
        still(&This, &render::Subject, &[f64], &render::Shot) -> Result<render::Picture, ir::Diagnostic>;
        filmstrip(&This, &render::Subject, &render::Motion, usize, &render::Shot) -> Result<render::Picture, ir::Diagnostic>;
        movie(&This, &render::Subject, &render::Motion, usize, bool, &render::Shot) -> Result<render::Movie, ir::Diagnostic>;
        sprites(&This, &render::Subject, &render::Motion, [usize; 2], &render::Shot) -> Result<render::Sprites, ir::Diagnostic>;
        sheet(&This, &render::Subject, &[f64], &render::Shot) -> Result<render::Picture, ir::Diagnostic>;
    }
}

released! {
    render::Shot: Clone, Debug, Default, Send, Sync;
    fields {
        direction: render::Direction, size: usize, has_ground: bool, is_night: bool, overlays: Vec<render::Overlay>,
        only_part: Option<usize>, height: Option<usize>, pixels_per_voxel: Option<u16>, is_cropped: bool,
        perspective: Option<f64>, focus: Option<usize>, anchor: Option<render::Anchor>, style: render::Style,
        studio: render::Studio, shades: u8, outline: Option<ir::Color>, auto_plays: bool,
    }
}

released! {
    render::Sprites: Clone, Debug, Send, Sync;
    fields {
        picture: render::Picture, azimuths: Vec<f64>, times_ms: Vec<f64>, anchor: [f64; 2], pixels_per_voxel: f64,
        frame_size: [usize; 2],
    }
}

released! {
    render::Studio: Clone, Debug, Default, Send, Sync;
    fields {
        samples: Option<u16>, sun: Option<render::Direction>, sun_size: f64, exposure: f64, backdrop: Option<ir::Background>,
    }
}

released! {
    render::Style: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Preview, This::Clay, This::Studio, This::Pixel, _ }
}

released! {
    render::Subject: Send, Sync;
    methods {
        new(&ir::Model, &[mesh::Mesh], &[ir::lint::Finding]) -> This;
    }
}

released! {
    render::View: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants { This::Iso, This::Front, This::Side, This::Top, This::Back, This::Left, This::Bottom, This::ThreeQuarter, _ }
}
