//! Puts prims and properties in a USD layer.

use std::collections::HashMap;

use indexmap::IndexMap;
use openusd::sdf::{AbstractData, ListOp, SpecType, Specifier, Value, Variability};
use openusd::tf::Token;

use super::specs::{Spec, Specs};

#[derive(Default)]
pub(super) struct Layer {
    is_text: bool,
    data: Specs,
    /// The names under each prim, by the field that lists them.
    children: IndexMap<(String, &'static str), Vec<Token>>,
    /// The schemas that are applied to each prim.
    schemas: IndexMap<String, Vec<Token>>,
    /// How often each path has been asked for.
    asked: HashMap<String, usize>,
}

pub(super) fn token(text: &str) -> Value {
    Value::Token(text.into())
}

/// A name as USD allows it.
pub(super) fn identifier(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if name.starts_with(|c: char| !c.is_ascii_digit()) { name } else { format!("_{name}") }
}

/// A string as it must stand between quotes, since `openusd` escapes nothing.
fn escaped(text: &str) -> String {
    text.replace('\\', r"\134").replace('"', r"\042")
}

impl Layer {
    pub(super) fn new(is_text: bool) -> Self {
        Self { is_text, ..Self::default() }
    }

    /// Any text as the value of a string or a token. In a binary layer, a zero would end it and shift all that follow.
    pub(super) fn text(&self, text: &str) -> String {
        let text = text.replace(char::is_control, " ");
        if self.is_text { escaped(&text) } else { text }
    }

    /// The layer's own metadata under `/`, or a prim's.
    pub(super) fn set(&mut self, path: &str, field: &'static str, value: impl Into<Value>) {
        self.data.at(path.into(), SpecType::PseudoRoot).add(field, value);
    }

    /// Defines a prim under a name that is allowed and free, and returns its path.
    pub(super) fn prim(&mut self, parent: &str, name: &str, kind: &str) -> String {
        let stem = identifier(name);
        let mut unique = identifier(name);
        let path = |child: &str| format!("{}/{child}", parent.trim_end_matches('/'));
        while self.data.has_spec(&path(&unique).into()) {
            let count = self.asked.entry(path(&stem)).or_insert(1);
            *count += 1;
            unique = format!("{stem}_{count}");
        }
        let shown = (stem != name).then(|| self.text(name));
        let spec = self.data.at(path(&unique).into(), SpecType::Prim);
        spec.add("specifier", Specifier::Def);
        spec.add("typeName", token(kind));
        if let Some(shown) = shown {
            spec.add("displayName", shown);
        }
        self.children.entry((parent.to_owned(), "primChildren")).or_default().push(unique.as_str().into());
        path(&unique)
    }

    fn property(&mut self, prim: &str, name: &str, kind: SpecType) -> &mut Spec {
        self.children.entry((prim.to_owned(), "propertyChildren")).or_default().push(name.into());
        self.data.at(format!("{prim}.{name}").into(), kind)
    }

    /// An attribute with no value.
    pub(super) fn declare(&mut self, prim: &str, kind: &str, name: &str) -> &mut Spec {
        let spec = self.property(prim, name, SpecType::Attribute);
        spec.add("typeName", token(kind.trim_start_matches("uniform ")));
        if kind.starts_with("uniform ") {
            spec.add("variability", Variability::Uniform);
        }
        spec
    }

    pub(super) fn attribute(
        &mut self,
        prim: &str,
        kind: &str,
        name: &str,
        value: impl Into<Value>,
    ) -> &mut Spec {
        let spec = self.declare(prim, kind, name);
        spec.add("default", value);
        spec
    }

    /// One that is in no schema.
    pub(super) fn custom(&mut self, prim: &str, kind: &str, name: &str, value: impl Into<Value>) {
        self.attribute(prim, kind, name, value).add("custom", true);
    }

    /// One that has a value at rest, and others at some time codes.
    pub(super) fn sampled(
        &mut self,
        prim: &str,
        kind: &str,
        name: &str,
        rest: Value,
        samples: Vec<(f64, Value)>,
    ) {
        let changes = samples.iter().any(|(_, value)| *value != rest);
        let spec = self.attribute(prim, kind, name, rest);
        if changes {
            spec.add("timeSamples", Value::TimeSamples(samples));
        }
    }

    /// An attribute that takes its value from another.
    pub(super) fn connect(&mut self, prim: &str, kind: &str, name: &str, source: String) {
        self.declare(prim, kind, name)
            .add("connectionPaths", Value::PathListOp(ListOp::explicit([source.into()])));
    }

    pub(super) fn apply(&mut self, prim: &str, schema: &str) {
        self.schemas.entry(prim.to_owned()).or_default().push(schema.into());
    }

    pub(super) fn relate(&mut self, prim: &str, name: &str, targets: impl IntoIterator<Item = String>) {
        let targets = ListOp::explicit(Vec::from_iter(targets.into_iter().map(Into::into)));
        self.property(prim, name, SpecType::Relationship).add("targetPaths", Value::PathListOp(targets));
    }

    pub(super) fn bind(&mut self, prim: &str, material: &str) {
        self.apply(prim, "MaterialBindingAPI");
        self.relate(prim, "material:binding", [material.to_owned()]);
    }

    pub(super) fn finish(mut self) -> Specs {
        for (path, schemas) in std::mem::take(&mut self.schemas) {
            self.set(&path, "apiSchemas", Value::TokenListOp(ListOp::prepended(schemas)));
        }
        for ((path, field), names) in std::mem::take(&mut self.children) {
            self.set(&path, field, Value::TokenVec(names));
        }
        self.data
    }
}
