//! Wavefront OBJ, with its MTL files and their textures.

use rustc_hash::FxHashMap;
use ufbx::FileFormat;

use super::coats::{Coats, Source};
use super::{Piece, load, pieces};
use crate::base::Diagnostic;
use crate::geometry::Up;
use crate::interchange::voxels::codec::Input;
use crate::interchange::voxels::decode::text_of;
use crate::interchange::voxels::meshes::read_named;
use crate::interchange::voxels::meshes::scene::Scene;

/// Programs that write z up, by what their first comment says.
const UPRIGHT_IN_Z: [&str; 3] = ["tinkercad", "freecad", "openscad"];
const MOST_LIBRARIES: usize = 64;

struct Library {
    file: ufbx::SceneRoot,
    folder: String,
    /// Blender writes linear colours where others write sRGB.
    is_linear: bool,
}

pub(crate) fn read(input: &mut Input) -> Result<Scene, Diagnostic> {
    let mut text = text_of(input.bytes) + "\n";
    let mut scene = Scene::new("Wavefront OBJ");
    let count = |verb: &str| arguments(&text, verb).count();
    let [vertices, faces] = [count("v"), count("f")];
    Scene::default().admit([vertices, faces])?;
    if count("surf") + count("curv") > 0 {
        scene.draft.warn("NURBS surfaces are left out");
    } else if faces + count("l") + count("p") == 0 {
        // Vertices by themselves are a point cloud.
        text.extend((1..=vertices).map(|vertex| format!("p {vertex}\n")));
    }
    let header = text.lines().take_while(|line| line.starts_with('#')).take(4).collect::<String>().to_lowercase();
    if !header.contains("blender") && UPRIGHT_IN_Z.iter().any(|maker| header.contains(maker)) {
        scene.up = Some(Up::Z);
    }
    let file = load(text.as_bytes(), FileFormat::Obj)?;
    // ufbx would keep only the last library, and lose the mesh to a fault in it.
    let names: indexmap::IndexSet<_> = arguments(&text, "mtllib").collect();
    let libraries: Vec<_> =
        names.into_iter().take(MOST_LIBRARIES).flat_map(|names| libraries(names, input, &mut scene)).collect();
    let mut materials = FxHashMap::default();
    for Library { file, folder, is_linear } in &libraries {
        let source = |material| Source { material, folder, is_linear: *is_linear };
        materials.extend(file.materials.iter().map(|material| (&*material.element.name, source(material))));
    }
    let mut coats = Coats::default();
    for node in &file.nodes {
        let Some(source) = &node.mesh else { continue };
        for Piece { material, mut mesh, .. } in pieces(&node.element.name, source, &source.vertex_uv, &mut scene)? {
            let name = material.and_then(|index| node.materials.get(index)).map(|material| &*material.element.name);
            let material = name.and_then(|name| materials.get(name).copied());
            coats.apply(material, &mut mesh, input, &mut scene);
            scene.meshes.push(mesh);
        }
    }
    Ok(scene)
}

/// What follows the verb on each line that starts with it.
fn arguments<'a>(text: &'a str, verb: &'a str) -> impl Iterator<Item = &'a str> {
    let rests = text.lines().filter_map(move |line| line.trim_start().strip_prefix(verb));
    rests.filter(|rest| rest.starts_with([' ', '\t'])).map(|rest| rest.split(" #").next().unwrap_or(rest).trim())
}

/// One line may name several libraries, and one name may have spaces.
fn libraries(names: &str, input: &mut Input, scene: &mut Scene) -> Vec<Library> {
    let open = |name: &str| {
        let name = name.trim().trim_matches('"');
        let library = read_named(input, name).and_then(|bytes| {
            let text = text_of(&bytes) + "\n";
            let folder = name[..name.rfind(['/', '\\']).map_or(0, |slash| slash + 1)].into();
            Ok(Library {
                file: load(text.as_bytes(), FileFormat::Mtl)?,
                folder,
                is_linear: text.starts_with("# Blender"),
            })
        });
        let warn = |error: &Diagnostic| {
            scene.draft.warn(&format!("the materials of `{}` are left out: {}", name.escape_debug(), error.message));
        };
        library.inspect_err(warn).ok()
    };
    names.split_inclusive(".mtl ").take(MOST_LIBRARIES).filter_map(open).collect()
}
