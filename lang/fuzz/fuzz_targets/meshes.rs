//! Any bytes as a mesh of each kind, as a material library, as a clip to borrow and as a palette.

#![no_main]

use vxs_ir::Diagnostic;
use vxs_ir::interchange::{palette, voxels};
use vxs_lang::{Loader, NoImports, Options, lower};

const TRIANGLE: &[u8] = b"mtllib m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
const BORROWER: &str = "define-part hips { fill-box at=(0, 4, 0) size=(2, 2, 2) color=#808080 }
define-part thigh_l parent=hips pivot=(1, 4, 1) { fill-box at=(0, 0, 0) size=(2, 4, 2) color=#808080 }
define-joint hip part=thigh_l axes=xz
add-clip animation=lent path=\"m.glb\"
add-clip animation=kept path=\"m.glb\" retarget=false";

/// Every file has these bytes.
struct Only<'a>(&'a [u8]);

impl Loader for Only<'_> {
    fn resolve(&mut self, _: &str, path: &str) -> Result<String, Diagnostic> {
        Ok(path.into())
    }

    fn read(&mut self, name: &str) -> Result<String, Diagnostic> {
        NoImports.read(name)
    }

    fn read_bytes(&mut self, _: &str) -> Result<Vec<u8>, Diagnostic> {
        Ok(self.0.into())
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut options = voxels::ReadOptions::default();
    (options.resolution, options.is_solid) = (Some(6), bytes.len() % 2 == 0);
    for name in ["m", "m.aco", "m.act"] {
        let _ = palette::read(name, bytes);
    }
    let _ = lower("", BORROWER, &Options::default(), &mut Only(bytes));
    // The content decides the format if it can, and otherwise the ending does.
    let endings =
        if voxels::is_mesh("m", bytes) { &["m"][..] } else { &["m.obj", "m.stl", "m.ply", "m.gltf", "m.fbx"] };
    for file in endings.iter().map(|&name| (name, bytes)).chain([("m.obj", TRIANGLE)]) {
        let Ok(imported) = voxels::read(&[file], &options, &mut |_| Ok(bytes.into())) else { continue };
        if imported.model.count() < 1000 {
            let script = vxs_lang::print_model(&imported.model, &imported.notes, None).unwrap();
            let lowered = lower("", script, &Options::default(), &mut NoImports);
            assert!(lowered.program().is_some(), "an imported script has no errors: {:?}", lowered.diagnostics);
        }
    }
});
