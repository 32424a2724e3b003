//! Every Rust item that has been released, by its path and with its types. The test is that this compiles.
//!
//! Add to these lists when an item is released. Never change or remove an entry: if an item moves or gets a better
//! name, re-export it from its crate's `compat` module.
#![expect(clippy::disallowed_methods, reason = "users may make diagnostics with codes of their own")]
#![expect(dead_code, reason = "nothing here runs")]

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::{Range, RangeInclusive};
use std::str::FromStr;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use {vxs_backend_mesh as mesh, vxs_backend_render as render, vxs_ir as ir, vxs_lang as lang};

/// Stands for an argument of any type.
fn any<T>() -> T {
    unreachable!("this is only compiled")
}

macro_rules! values {
    ($($value:path: $type:ty,)+) => {
        fn values() {
            $(let _: $type = $value;)+
        }
    };
}

macro_rules! functions {
    ($($($step:ident)::+($($argument:ty),*) -> $result:ty;)+) => {
        fn functions() {
            $(let _: $result = $($step)::+($(any::<$argument>()),*);)+
        }
    };
}

/// Checks a type's traits, fields, variants and methods. `all_fields`, or a list of variants without a final `_`, marks
/// the list as complete: users may name every member, so none may ever be added.
macro_rules! released {
    (
        $($step:ident)::+: $($trait:path),*;
        $(fields { $($field:tt: $field_type:ty),+ $(,)? })?
        $(all_fields { $($only_field:tt: $only_type:ty),+ $(,)? })?
        $(variants { $($variant:pat),+ $(,)? })?
        $(methods { $($method:ident($($argument:ty),*) -> $result:ty;)+ })?
    ) => {
        const _: () = {
            use $($step)::+ as This;

            fn implements<T: $($trait +)*>() {}

            fn check() {
                implements::<This>();
                $($(let _: &$field_type = &any::<This>().$field;)+)?
                $(let _ = This { $($only_field: any::<$only_type>()),+ };)?
                $(match any::<This>() { $($variant => {})+ })?
                $($(let _: $result = This::$method($(any::<$argument>()),*);)+)?
            }
        };
    };
}

mod ir_items;
mod lang_items;
mod library_items;
mod mesh_items;
mod render_items;

/// A trait that users implement cannot gain a required method.
struct OwnLoader;

impl lang::Loader for OwnLoader {
    fn resolve(&mut self, _: &str, path: &str) -> Result<String, ir::Diagnostic> {
        Ok(path.into())
    }

    fn read(&mut self, _: &str) -> Result<String, ir::Diagnostic> {
        Err(ir::Diagnostic::error("own-code", "a code may be any string"))
    }
}

ir::choice! {
    enum OwnChoice {
        Only = "only",
    }
}

fn binaries() -> [std::process::ExitCode; 3] {
    [vxs::Tool::Compiler, vxs::Tool::Static, vxs::Tool::Rig].map(vxs::main)
}
