//! A prim's attributes at the stage's start, in whatever precision they were written.

use anyhow::Result;
use openusd::sdf::Value;
use openusd::usd::{Prim, TimeCode};

use super::syntax::check_name;

#[derive(Clone)]
pub(super) struct Timed {
    pub prim: Prim,
    pub time: f64,
}

/// Numbers of any type, one after another. A quaternion's real part comes last.
#[allow(clippy::wildcard_enum_match_arm, reason = "the others are not numbers")]
pub(super) fn numbers(value: Value) -> Vec<f64> {
    macro_rules! flat {
        ($($($one:ident $many:ident)|+ => $fields:tt),+) => {
            match value {
                $($(Value::$one(item) => flat!(@ item $fields).to_vec(),
                Value::$many(items) => items.iter().flat_map(|item| flat!(@ item $fields)).collect(),)+)+
                Value::IntVec(items) => items.into_iter().map(f64::from).collect(),
                Value::UintVec(items) => items.into_iter().map(f64::from).collect(),
                Value::Int64Vec(items) => items.into_iter().map(|item| item as f64).collect(),
                Value::HalfVec(items) => items.into_iter().map(f64::from).collect(),
                Value::FloatVec(items) => items.into_iter().map(f64::from).collect(),
                Value::DoubleVec(items) => items,
                other => other.cast::<f64>().into_iter().collect(),
            }
        };
        (@ $item:ident [$($field:ident)+]) => { [$(f64::from($item.$field)),+] };
    }
    flat! {
        Vec2h Vec2hVec | Vec2f Vec2fVec | Vec2d Vec2dVec => [x y],
        Vec3h Vec3hVec | Vec3f Vec3fVec | Vec3d Vec3dVec => [x y z],
        Vec4h Vec4hVec | Vec4f Vec4fVec | Vec4d Vec4dVec | Quath QuathVec | Quatf QuatfVec | Quatd QuatdVec => [x y z w]
    }
}

impl Timed {
    pub(super) fn at(&self, prim: Prim) -> Self {
        Self { prim, time: self.time }
    }

    /// Its type. This is the first thing asked of any prim, so its name is checked here.
    pub(super) fn kind(&self) -> Result<String> {
        check_name(self.prim.path().as_str())?;
        Ok(self.prim.type_name()?.map(String::from).unwrap_or_default())
    }

    pub(super) fn value(&self, name: &str) -> Result<Option<Value>> {
        check_name(name)?;
        self.prim.attribute(name).get_at(TimeCode::from(self.time))
    }

    /// A token or a string, or nothing.
    pub(super) fn word(&self, name: &str) -> Result<String> {
        Ok(self.value(name)?.and_then(|value| value.cast().ok()).unwrap_or_default())
    }

    pub(super) fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        Ok(self.value(name)?.map(numbers).unwrap_or_default())
    }

    pub(super) fn vectors<const N: usize>(&self, name: &str) -> Result<Vec<[f64; N]>> {
        Ok(self.numbers(name)?.as_chunks().0.to_vec())
    }

    /// A negative one becomes one past any end, and is reported with those.
    pub(super) fn indices(&self, name: &str) -> Result<Vec<u32>> {
        Ok(self
            .numbers(name)?
            .into_iter()
            .map(|index| if index < 0.0 { u32::MAX - 1 } else { index as u32 })
            .collect())
    }

    /// Whether it is a definition, and is switched on.
    pub(super) fn is_present(&self) -> Result<bool> {
        Ok(self.prim.specifier()? == Some(openusd::sdf::Specifier::Def) && self.prim.is_active()?)
    }

    /// The path that all its instances share.
    pub(super) fn shared_path(&self) -> Result<openusd::sdf::Path> {
        Ok(self.prim.prim_in_prototype()?.as_ref().unwrap_or(&self.prim).path().clone())
    }
}
