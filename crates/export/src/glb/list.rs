//! A list of JSON, kept as text, which takes a tenth of the memory that a tree of values does.

use std::fmt::Write;

use serde_json::Value;

#[derive(Default)]
pub(super) struct List {
    /// With no brackets.
    pub text: String,
    pub count: usize,
}

impl List {
    /// Gives the item's number.
    pub(super) fn push(&mut self, item: impl std::fmt::Display) -> usize {
        let _ = write!(self.text, "{}{item}", if self.count == 0 { "" } else { "," });
        self.count += 1;
        self.count - 1
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        let mut list = Self::default();
        items.into_iter().for_each(|item| _ = list.push(item));
        list
    }
}
