//! Any bytes through the readers of voxel files and pictures, and those of the crates behind them.

#![no_main]

use std::sync::LazyLock;

use vxs_ir::interchange::{action_log, rig_json::RigFile, voxels};
use vxs_lang::{ClassicModel, NoImports, Options, lower};

/// What a `.kfa` finds beside it: two limbs.
static LIMBS: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let script = "fill-box at=(0, 0, 0) size=(2, 3, 4) color=#808080\nset-voxel at=(4, 0, 0) color=#ff0000";
    let model = lower("", script, &Options::default(), &mut NoImports).into_program().unwrap().compile().unwrap();
    voxels::write(&model, voxels::Format::Kv6, "m").unwrap().files.remove(0).1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(text) =
        str::from_utf8(bytes).ok().filter(|text| text.starts_with(['[', '{']) && !voxels::recognises("m", bytes))
    {
        let mut model = ClassicModel::default();
        (model.rig, model.logs) =
            (RigFile::parse(text).unwrap_or_default(), vec![(None, action_log::parse(text).unwrap_or_default())]);
        model.rig.mend();
        return drop(lower("", model.to_script(), &Options::default(), &mut NoImports));
    }
    // A geometry's animations are read from the same bytes.
    let beside = |name: &str| Ok(if name.ends_with(".json") { bytes.into() } else { LIMBS.clone() });
    let Ok(imported) = voxels::read(&[("m", bytes)], &Default::default(), &mut |name| beside(name)) else { return };
    if imported.model.count() < 1000 && imported.model.size().iter().all(|&extent| extent < 64) {
        let lowered = lower(
            "",
            vxs_lang::print_model(&imported.model, &imported.notes, None).unwrap(),
            &Options::default(),
            &mut NoImports,
        );
        assert!(lowered.program().is_some(), "an imported script has no errors: {:?}", lowered.diagnostics);
    }
});
