//! The library gives what the commands give.

use vxs::render::{Backend, Renderer, Shot};

use super::{Sandbox, column};

const SCRIPT: &str = include_str!("../../templates/cube.vxs");

#[test]
fn an_asset_exports_draws_and_plays_as_the_commands_do() {
    let sandbox = Sandbox::empty();
    let asset = vxs::compile("model.vxs", SCRIPT).unwrap();
    sandbox.write("model.vxs", SCRIPT);
    sandbox.ok("vxs export model.vxs --out model.glb");
    assert!(asset.glb().unwrap() == sandbox.bytes("model.glb"));
    sandbox.ok("vxs render model.vxs --renderer cpu --out rest.png");
    assert!(asset.png().unwrap() == sandbox.bytes("rest.png"));

    let mut player = asset.player();
    player.play(&asset.model().rig().animations[0], 0.0);
    player.advance(150.0);
    let picture = asset.draw(&Renderer::new(Backend::Cpu).unwrap(), &player.values(), &Shot::default()).unwrap();
    sandbox.ok("vxs render model.vxs --renderer cpu --time 150 --out posed.png");
    assert!(picture.to_png() == sandbox.bytes("posed.png") && sandbox.bytes("posed.png") != sandbox.bytes("rest.png"));
}

#[test]
fn errors_and_warnings_are_those_of_check() {
    let sandbox = Sandbox::empty();
    let loose = format!("{SCRIPT}set-voxel at=(20, 20, 20) color=#ffffff\ndefine-joint lost part=nowhere axis=x\n");
    sandbox.write("model.vxs", &loose);
    let warnings = vxs::compile("model.vxs", loose).unwrap().warnings();
    assert!(warnings.iter().any(|warning| warning.code == "floating-voxels"));
    let lines: Vec<_> = warnings.iter().map(|warning| warning.line.unwrap()).collect();
    assert_eq!(
        serde_json::json!(column(&sandbox.ask("vxs check model.vxs", 0)["diagnostics"], "line")),
        serde_json::json!(lines)
    );

    let broken = "fil-box\nlet a = b\n";
    sandbox.write("model.vxs", broken);
    let error: Box<dyn std::error::Error + Send + Sync> = vxs::compile("model.vxs", broken).unwrap_err().into();
    assert_eq!(error.to_string(), sandbox.run("vxs check model.vxs").err.trim_end());
}

#[test]
fn a_limit_in_sculpting_is_a_located_error() {
    let text = "set-voxel at=(0, 0, 0) color=#ffffff\ntranslate by=(5000, 0, 0)";
    let error = vxs::compile("far.vxs", text).unwrap_err();
    assert_eq!((error.problems()[0].code, error.problems()[0].line), ("limit", Some(2)));
}

/// The calls of `docs/embedding.md` that the tests above leave out, by the paths that it gives.
#[test]
fn a_script_takes_params_and_imports_and_leaves_as_any_format() {
    use vxs::ir::Diagnostic;
    use vxs::ir::interchange::voxels;
    use vxs::mesh::export::{Format, Options};

    struct Shelf;
    impl vxs::lang::Loader for Shelf {
        fn resolve(&mut self, _: &str, path: &str) -> Result<String, Diagnostic> {
            Ok(path.into())
        }

        fn read(&mut self, _: &str) -> Result<String, Diagnostic> {
            Ok("export let paint = #336699".into())
        }
    }
    let text = "import \"kit.vxs\" as kit\nparam wheels = 2\nfill-box at=(0, 0, 0) size=(wheels, 1, 1) color=kit.paint";
    let mut options = vxs::lang::Options::default();
    options.settings.push(("wheels".into(), "6".into()));
    assert!(vxs::compile_with("tank.vxs", text, &options, &mut vxs::lang::NoImports).is_err());
    let tank = vxs::compile_with("tank.vxs", text, &options, &mut Shelf).unwrap();
    assert_eq!(tank.model().count(), 6);
    assert_eq!(tank.export(Format::Stl, "tank", &Options::default()).unwrap().files[0].0, "tank.stl");
    assert!(voxels::write(tank.model(), voxels::Format::Vox, "tank").unwrap().files[0].1.starts_with(b"VOX "));
    // Released manuals name these two by their own crate.
    let _: (vxs_ir::Player, _) = (tank.player(), vxs_ir::bake::PoseCache::new(tank.model(), 12, 4, 1 << 20).unwrap());
}
