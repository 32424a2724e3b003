//! What a game needs to know besides the voxels. All of it is declared, and none of it changes a cell.

mod fracture;

use glam::{DAffine3, DMat3, DVec3};

pub use self::fracture::{Chunk, Cracks, Fracture};
use crate::base::Origin;
use crate::geometry::{Axis, Bounds, Transform};
use crate::rig::PartId;
use crate::voxel::{Color, Grid};

/// Something for a game, carried by a part.
#[derive(Clone, Debug)]
pub struct Item {
    pub name: String,
    pub part: PartId,
    /// The name of the part's frame that it is present with, unless it always is.
    pub shown_with: Option<String>,
    /// Its middle and its axes, unposed. It faces along its +z, and a round collider runs along its y.
    pub frame: DAffine3,
    /// Its extent along those axes; zero for a point.
    pub size: DVec3,
    pub role: Role,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum Role {
    Collider {
        /// The shape within the item's extent.
        shape: ColliderShape,
        response: Response,
        /// The share of its speed that something keeps when it bounces off.
        bounce: f64,
        /// The speed of a hit that knocks it over, in voxels a second.
        topple: Option<f64>,
    },
    /// A place with a meaning.
    Marker {
        kind: MarkerKind,
        /// An extra word about it. [`MarkerKind::detail_key`] says what the word means.
        detail: Option<String>,
    },
    Lamp {
        color: Color,
        /// In candelas.
        intensity: f64,
        /// How far it reaches, in voxels.
        range: f64,
        /// For a spot light, the angle from the middle of its beam to the edge.
        cone: Option<f64>,
    },
    /// The ground that the model takes up.
    Footprint {
        /// How it stands on a slope.
        placement: Stance,
        /// The model's points that bear on the ground.
        supports: Vec<DVec3>,
    },
}

crate::choice! {
    pub enum ColliderShape {
        Box = "box",
        Cylinder = "cylinder",
        Sphere = "sphere",
        Capsule = "capsule",
    }
}

crate::choice! {
    pub enum Response {
        Solid = "solid",
        Knockable = "knockable",
        /// Things pass through it.
        Decor = "decor",
    }
}

crate::choice! {
    pub enum MarkerKind {
        Seat = "seat",
        /// Where smoke, sparks or sound come from.
        Emitter = "emitter",
        /// A way in or out.
        Portal = "portal",
        /// An area to walk on.
        Floor = "floor",
    }
}

crate::choice! {
    pub enum Stance {
        /// Level, as a house does.
        Upright = "upright",
        /// Tilted with the ground, as a cart is.
        Slope = "slope",
    }
}

impl MarkerKind {
    /// The key for the detail word of a marker of this kind, if it can have one.
    pub fn detail_key(self) -> Option<&'static str> {
        [Some("vehicle"), Some("effect"), Some("target"), None][self as usize]
    }
}

impl Item {
    /// The item that was declared inside a transform, in the model's coordinates.
    pub fn transformed(mut self, transform: &Transform) -> Self {
        let placed = transform.forward() * self.frame;
        let up = placed.matrix3.y_axis;
        let forward = placed.matrix3.z_axis.normalize();
        let across = up.cross(forward).normalize();
        self.size *= DVec3::from(DVec3::AXES.map(|axis| (placed.matrix3 * axis).length()));
        self.frame = DAffine3::from_mat3_translation(
            DMat3::from_cols(across, forward.cross(across), forward),
            placed.translation,
        );
        match &mut self.role {
            Role::Footprint { supports, .. } => supports.iter_mut().for_each(|point| *point = transform.point(*point)),
            Role::Lamp { range, .. } => *range *= libm::cbrt(placed.matrix3.determinant().abs()),
            _ => {}
        }
        self.make_round()
    }

    /// The frame of a round collider that runs along an axis.
    pub fn along(axis: Axis) -> DMat3 {
        let up = axis.unit();
        let forward = if axis == Axis::Z { DVec3::NEG_Y } else { DVec3::Z };
        DMat3::from_cols(up.cross(forward), up, forward)
    }

    /// Sized to a box of voxels, keeping its axes. A footprint takes the ground below them, and stands on the corners
    /// of their lowest layer.
    pub(crate) fn fitted(mut self, bounds: Bounds, grids: &[&Grid]) -> Self {
        self.frame.translation = bounds.middle();
        self.size = self.frame.matrix3.transpose().abs() * crate::geometry::point(bounds.size());
        if let Role::Footprint { supports, .. } = &mut self.role {
            (self.frame.translation.y, self.size.y) = (bounds.min[1] as f64, 0.0);
            let soles = grids.iter().filter_map(|grid| grid.lowest_layer()).filter(|sole| sole.min[1] == bounds.min[1]);
            let corners = soles.reduce(Bounds::union).map(|sole| [0, 1, 5, 4].map(|corner| sole.corners()[corner]));
            if supports.is_empty() {
                supports.extend(corners.into_iter().flatten());
            }
        }
        self.make_round()
    }

    /// Widens a round collider to a circular section, because engines have no oval colliders.
    fn make_round(mut self) -> Self {
        let width = self.size.x.max(self.size.z);
        self.size = match self.role {
            Role::Collider { shape: ColliderShape::Sphere, .. } => DVec3::splat(self.size.max_element()),
            Role::Collider { shape: ColliderShape::Cylinder, .. } => DVec3::new(width, self.size.y, width),
            Role::Collider { shape: ColliderShape::Capsule, .. } => DVec3::new(width, self.size.y.max(width), width),
            _ => self.size,
        };
        self
    }
}
