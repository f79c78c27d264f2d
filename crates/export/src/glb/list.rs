use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

/// The items of a JSON array. Each is held as its text, since a tree of values takes ten times the memory.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub(super) struct List(Vec<Box<RawValue>>);

impl List {
    /// Gives the item's number.
    pub(super) fn push(&mut self, item: impl Serialize) -> usize {
        self.0.push(to_raw_value(&item).expect("only a map whose keys are not strings has no JSON"));
        self.0.len() - 1
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<T: Serialize> FromIterator<T> for List {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut list = Self::default();
        for item in items {
            list.push(item);
        }
        list
    }
}

/// A list that has no item twice.
#[derive(Default)]
pub(super) struct Distinct {
    pub list: List,
    numbers: std::collections::HashMap<String, usize>,
}

impl Distinct {
    /// That of an item, which is added if it is new.
    pub(super) fn number(&mut self, item: serde_json::Value) -> usize {
        *self.numbers.entry(item.to_string()).or_insert_with(|| self.list.push(item))
    }
}
