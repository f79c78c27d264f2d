/// A setting with a few values, named alike on the command line and in the panel.
pub trait Choice: Copy + PartialEq + Send + Sync + 'static {
    /// Each value, with its name and then any other spellings.
    const ALL: &[(Self, &[&str])];

    /// This value's name.
    fn name(self) -> &'static str {
        Self::ALL.iter().find(|choice| choice.0 == self).map_or("", |choice| choice.1[0])
    }

    /// The value with this name, in any letter case.
    fn named(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .find(|choice| choice.1.iter().any(|known| known.eq_ignore_ascii_case(name)))
            .map(|choice| choice.0)
    }

    /// The value after this one, or the first after the last.
    fn next(self) -> Self {
        Self::ALL.iter().skip_while(|choice| choice.0 != self).nth(1).unwrap_or(&Self::ALL[0]).0
    }
}

/// Names every value of some enums. A value without a name does not compile.
#[doc(hidden)]
#[macro_export]
macro_rules! choices {
    ($($kind:ty { $($value:ident: $($name:literal)|+),+ })+) => {
        $(impl $crate::Choice for $kind {
            const ALL: &[(Self, &[&str])] = {
                let _ = |value: Self| match value { $(Self::$value)|+ => () };
                &[$((Self::$value, &[$($name),+])),+]
            };
        })+
    };
}
