//! Typed indices. Names are resolved to these once, and they index any vector that is in the rig's order.

use std::ops::{Index, IndexMut};

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub struct $name(usize);

        impl $name {
            pub const fn new(index: usize) -> Self {
                Self(index)
            }

            pub const fn index(self) -> usize {
                self.0
            }

            /// Pairs each item of a list in the rig's order with its handle.
            pub fn enumerate<T>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = (Self, T)> {
                items.into_iter().enumerate().map(|(index, item)| (Self(index), item))
            }
        }

        impl From<usize> for $name {
            fn from(index: usize) -> Self {
                Self(index)
            }
        }

        impl From<$name> for usize {
            fn from(handle: $name) -> Self {
                handle.0
            }
        }

        handle!($name indexes [T]);
        handle!($name indexes Vec<T>);
    };
    ($name:ident indexes $list:ty) => {
        impl<T> Index<$name> for $list {
            type Output = T;

            #[inline]
            fn index(&self, handle: $name) -> &T {
                &self[handle.0]
            }
        }

        impl<T> IndexMut<$name> for $list {
            #[inline]
            fn index_mut(&mut self, handle: $name) -> &mut T {
                &mut self[handle.0]
            }
        }
    };
}

handle! {
    /// A part of a rig. It indexes the rig's `parts`, a model's grids, and a pose.
    PartId
}

handle! {
    /// A joint of a rig. It indexes the rig's `joints`, and a list of their values.
    JointId
}
