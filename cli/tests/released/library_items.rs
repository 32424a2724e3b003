//! The released items of `vxs` itself.

use super::*;

functions! {
    vxs::compile(&str, String) -> Result<vxs::Asset, vxs::Error>;
    vxs::compile_with(&str, String, &vxs::lang::Options, &mut OwnLoader) -> Result<vxs::Asset, vxs::Error>;
}

released! {
    vxs::Asset: Send, Sync;
    methods {
        model(&This) -> &vxs::ir::Model;
        warnings(&This) -> Vec<vxs::Problem>;
        glb(&This) -> Result<Vec<u8>, vxs::Error>;
        export(&This, vxs::mesh::export::Format, &str, &mesh::export::Options) -> Result<mesh::export::Export, vxs::Error>;
        png(&This) -> Result<Vec<u8>, vxs::Error>;
        draw(&This, &vxs::render::Renderer, &[f64], &render::Shot) -> Result<render::Picture, vxs::Error>;
        player(&This) -> ir::Player;
    }
}

released! {
    vxs::Error: Debug, Display, std::error::Error, Send, Sync;
    methods {
        problems(&This) -> &[vxs::Problem];
    }
}

released! {
    vxs::Problem: Clone, Debug, Send, Sync;
    fields {
        code: &'static str, message: String, hint: Option<String>, file: Option<String>, line: Option<usize>,
        column: Option<usize>,
    }
}
