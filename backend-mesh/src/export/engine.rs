//! What each program does with a file, from its importer's source or its manual. All such facts are here.

use std::f64::consts::PI;

vxs_ir::choice! {
    /// The way that the model faces in the file.
    #[non_exhaustive]
    pub enum Forward {
        /// As in the script, and as glTF defines it.
        PlusZ = "+z",
        /// A quarter turn.
        PlusX = "+x",
        /// A half turn.
        MinusZ = "-z",
        /// Three quarters of a turn.
        MinusX = "-x",
    }
}

vxs_ir::choice! {
    /// A program that an export is made for.
    #[non_exhaustive]
    pub enum Engine {
        /// Godot 4.
        Godot = "godot",
        /// Unity, with glTFast.
        Unity = "unity",
        /// Unreal 5.
        Unreal = "unreal",
        /// three.js.
        Three = "three",
        /// Babylon.js.
        Babylon = "babylon",
        /// Bevy.
        Bevy = "bevy",
        /// Blender.
        Blender = "blender",
        /// A slicer for 3D printing.
        Print = "print",
    }
}

#[derive(Clone, Copy)]
pub(super) struct Habits {
    /// The way that its objects move forward, in the file's axes.
    pub(super) forward: Forward,
    /// The way that its retargeting wants a humanoid to face.
    pub(super) humanoid_forward: Forward,
    /// The names that it finds a humanoid's bones by. Without any, the parts keep theirs.
    pub(super) bone_names: Option<BoneNames>,
    /// Whether only a skin can have clips.
    pub(super) animates_only_skins: bool,
    pub(super) most_bones: usize,
    pub(super) bodies: Bodies,
    pub(super) lamps: Lamps,
    /// It changes a node, a mesh or a material whose name ends in one of these, after `-` or `_`.
    pub(super) active_endings: &'static [&'static str],
    /// It loops a clip whose name starts or ends with one of these.
    pub(super) loop_words: &'static [&'static str],
    /// It takes a mesh whose name starts with one of these for something else.
    pub(super) active_starts: &'static [&'static str],
    /// Whether it drops a track that equals the rest pose, so that the last clip's pose stays.
    pub(super) drops_still_tracks: bool,
    /// Whether it resamples moves and scales into blends. It keeps the steps of a morph target's weight.
    pub(super) blends_steps: bool,
    pub(super) reads_meshopt: bool,
    /// What its user must do about a clip that does not loop, and about a humanoid.
    pub(super) to_play_once: Option<&'static str>,
    pub(super) to_retarget: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BoneNames {
    /// `LeftUpperArm`: Godot's `SkeletonProfileHumanoid` and Unity's `HumanBodyBones`.
    Pascal,
    /// `leftUpperArm`.
    Vrm,
    /// `upperarm_l`: Unreal's mannequin.
    Mannequin,
}

/// How colliders become bodies.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bodies {
    /// A mesh whose name ends in `-colonly` becomes a static body, and one that ends in `-rigid` a loose one.
    /// `-convcolonly` would be solid inside, but its hull is only roughly the mesh. It reads `OMI_physics_body` too.
    Suffixes,
    /// A mesh called `UBX_MESH_00` or `UCX_MESH_00` becomes a box or a hull of that static mesh.
    Prefixes,
    /// It has no such habit, so a script goes beside the file. This has the script's ending and its text.
    Script(&'static str, &'static str),
    /// It has no such habit, and the game reads the nodes' extras.
    Extras,
}

#[derive(Clone, Copy)]
pub(super) enum Lamps {
    /// A white wall shows white under an energy of 1 at a metre, and the light falls with the distance itself.
    Energy,
    /// It takes candelas. At its default exposure, a white wall shows white under this many lux.
    Candelas { white: f64 },
}

const GLTF: Habits = Habits {
    forward: Forward::PlusZ,
    humanoid_forward: Forward::PlusZ,
    bone_names: None,
    animates_only_skins: false,
    most_bones: u16::MAX as usize,
    bodies: Bodies::Extras,
    lamps: Lamps::Candelas { white: PI },
    active_endings: &[],
    loop_words: &[],
    active_starts: &[],
    drops_still_tracks: false,
    blends_steps: false,
    reads_meshopt: false,
    to_play_once: None,
    to_retarget: None,
};

impl Habits {
    pub(super) const GLTF: Self = GLTF;
    pub(super) const VRM: Self = Self { bone_names: Some(BoneNames::Vrm), ..GLTF };
}

impl Engine {
    pub(super) fn habits(self) -> Habits {
        match self {
            Self::Godot => Habits {
                bone_names: Some(BoneNames::Pascal),
                bodies: Bodies::Suffixes,
                lamps: Lamps::Energy,
                active_endings: &[
                    "noimp",
                    "col",
                    "convcol",
                    "colonly",
                    "convcolonly",
                    "occ",
                    "occonly",
                    "navmesh",
                    "rigid",
                    "vehicle",
                    "wheel",
                    "alpha",
                    "vcol",
                ],
                loop_words: &["loop", "cycle", "loop_mode"],
                drops_still_tracks: true,
                blends_steps: true,
                ..GLTF
            },
            // glTFast hands candelas to URP as they are, and URP's diffuse light has no 1/π.
            Self::Unity => Habits {
                bone_names: Some(BoneNames::Pascal),
                lamps: Lamps::Candelas { white: 1.0 },
                reads_meshopt: true,
                to_play_once: Some("glTFast loops every clip: duplicate each that plays once, and clear its Loop Time"),
                to_retarget: Some(
                    "glTFast builds no Avatar: for Mecanim's retargeting, export a .vrm and import it with UniVRM",
                ),
                ..GLTF
            },
            // It exchanges y and z. An actor goes along +X, and a character's mesh faces +Y.
            Self::Unreal => Habits {
                forward: Forward::PlusX,
                bone_names: Some(BoneNames::Mannequin),
                animates_only_skins: true,
                bodies: Bodies::Prefixes,
                lamps: Lamps::Candelas { white: 10.0 },
                active_starts: &["ubx_", "ucx_", "ucp_", "usp_", "mcdcx_", "socket_", "lod"],
                ..GLTF
            },
            Self::Three => Habits {
                bodies: Bodies::Script("js", include_str!("../../engines/three.js")),
                reads_meshopt: true,
                ..GLTF
            },
            Self::Babylon => Habits {
                bodies: Bodies::Script("js", include_str!("../../engines/babylon.js")),
                reads_meshopt: true,
                ..GLTF
            },
            // Its camera's default EV100 of 9.7 divides light by about a thousand.
            Self::Bevy => Habits {
                forward: Forward::MinusZ,
                humanoid_forward: Forward::MinusZ,
                most_bones: 256,
                lamps: Lamps::Candelas { white: 1000.0 * PI },
                ..GLTF
            },
            // It counts 683 lumens to the watt.
            Self::Blender => Habits {
                bodies: Bodies::Script("py", include_str!("../../engines/blender.py")),
                lamps: Lamps::Candelas { white: 683.0 * PI },
                ..GLTF
            },
            Self::Print => GLTF,
        }
    }
}
