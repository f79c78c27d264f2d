use std::str::FromStr;

use strum::{EnumMessage, VariantArray};

/// A setting with a few values, named alike on the command line, in Python and in the panel.
///
/// An enum is one if it derives strum's `EnumMessage`, `EnumString`, `IntoStaticStr` and `VariantArray`.
pub trait Choice:
    Copy + PartialEq + Send + Sync + VariantArray + EnumMessage + FromStr + Into<&'static str>
{
    /// Every value.
    const ALL: &[Self] = Self::VARIANTS;

    /// This value's name.
    fn name(self) -> &'static str {
        self.into()
    }

    /// Its name and any other spellings.
    fn spellings(self) -> &'static [&'static str] {
        self.get_serializations()
    }

    /// The value with this name, in any letter case.
    fn named(name: &str) -> Option<Self> {
        name.parse().ok()
    }

    /// The value after this one, or the first after the last.
    fn next(self) -> Self {
        *Self::ALL.iter().skip_while(|&&value| value != self).nth(1).unwrap_or(&Self::ALL[0])
    }
}

impl<T> Choice for T where
    T: Copy + PartialEq + Send + Sync + VariantArray + EnumMessage + FromStr + Into<&'static str>
{
}
