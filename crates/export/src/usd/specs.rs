//! A layer's specs, for `openusd`'s writers to read.
//!
//! Its own `Data` takes over a kilobyte for each property, and scatters them over the heap. These lie in the order in which
//! they are made, which is nearly that in which they are written and freed.

use std::borrow::Cow;

use indexmap::IndexMap;
use openusd::sdf::{AbstractData, DataError, Path, SpecType, Value};
use openusd::tf::Token;

/// Most values are tokens, and a `Value` is many times as large.
enum Held {
    Token(Token),
    Other(Box<Value>),
}

pub(super) struct Spec {
    kind: SpecType,
    fields: Vec<(Token, Held)>,
}

impl Spec {
    pub(super) fn add(&mut self, field: &'static str, value: impl Into<Value>) {
        self.set(Token::new(field), value.into());
    }

    #[allow(clippy::wildcard_enum_match_arm, reason = "any other value is boxed whole")]
    fn set(&mut self, field: Token, value: Value) {
        self.fields.retain(|known| known.0 != field);
        self.fields.reserve_exact(if self.fields.is_empty() { 2 } else { 1 });
        self.fields.push(match value {
            Value::Token(token) => (field, Held::Token(token)),
            other => (field, Held::Other(Box::new(other))),
        });
    }
}

#[derive(Default)]
pub(super) struct Specs(IndexMap<Path, Spec>);

impl Specs {
    /// The spec at a path, which is made if there is none.
    pub(super) fn at(&mut self, path: Path, kind: SpecType) -> &mut Spec {
        self.0.entry(path).or_insert(Spec { kind, fields: Vec::new() })
    }

    /// Every field's value that is not a token.
    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let fields = self.0.values_mut().flat_map(|spec| &mut spec.fields);
        fields.filter_map(|(_, held)| match held {
            Held::Token(_) => None,
            Held::Other(value) => Some(&mut **value),
        })
    }
}

impl AbstractData for Specs {
    fn has_spec(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    fn has_field(&self, path: &Path, field: &str) -> bool {
        matches!(self.try_field(path, field), Ok(Some(_)))
    }

    fn spec_type(&self, path: &Path) -> Option<SpecType> {
        Some(self.0.get(path)?.kind)
    }

    fn try_field(&self, path: &Path, field: &str) -> Result<Option<Cow<'_, Value>>, DataError> {
        let found =
            self.0.get(path).and_then(|spec| spec.fields.iter().find(|known| known.0.as_str() == field));
        Ok(found.map(|(_, held)| match held {
            Held::Token(token) => Cow::Owned(Value::Token(token.clone())),
            Held::Other(value) => Cow::Borrowed(&**value),
        }))
    }

    fn list_fields(&self, path: &Path) -> Option<Vec<String>> {
        Some(self.0.get(path)?.fields.iter().map(|known| known.0.as_str().to_owned()).collect())
    }

    fn spec_paths(&self) -> Vec<Path> {
        let mut paths = Vec::from_iter(self.0.keys().cloned());
        paths.sort_by(|a, b| a.as_str().cmp(b.as_str()));
        paths
    }

    fn create_spec(&mut self, path: Path, kind: SpecType) {
        self.0.insert(path, Spec { kind, fields: Vec::new() });
    }

    fn erase_spec(&mut self, path: &Path) {
        self.0.swap_remove(path);
    }

    fn set_field(&mut self, path: &Path, field: &str, value: Value) {
        if let Some(spec) = self.0.get_mut(path) {
            spec.set(field.into(), value);
        }
    }

    fn erase_field(&mut self, path: &Path, field: &str) {
        if let Some(spec) = self.0.get_mut(path) {
            spec.fields.retain(|known| known.0.as_str() != field);
        }
    }
}
