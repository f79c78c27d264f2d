//! Reads a prim straight from its layer, where there is nothing to compose.
//!
//! Most prims of most files have one opinion, in the root layer. The stage would still build an index for each, and walk that
//! for every question, which takes many times as long as the answer.

use openusd::sdf::{Path, Value};
use openusd::usd::Stage;

/// A prim with only these fields has no arcs, no clips, and no order but its own.
const PLAIN_FIELDS: [&str; 13] = [
    "active",
    "apiSchemas",
    "assetInfo",
    "comment",
    "customData",
    "displayName",
    "documentation",
    "hidden",
    "kind",
    "primChildren",
    "propertyChildren",
    "specifier",
    "typeName",
];

/// A field of the root layer. One that cannot be decoded is an error.
pub(super) fn field(stage: &Stage, path: &Path, name: &str) -> anyhow::Result<Option<Value>> {
    Ok(stage.root_layer().data().try_field(path, name)?.map(|value| value.into_owned()))
}

pub(super) fn has_field(stage: &Stage, path: &Path, name: &str) -> bool {
    stage.root_layer().data().has_field(path, name)
}

/// A field that lists names.
pub(super) fn names(stage: &Stage, path: &Path, name: &str) -> anyhow::Result<Vec<String>> {
    let tokens = field(stage, path, name)?.and_then(Value::try_as_token_vec);
    Ok(tokens.into_iter().flatten().map(String::from).collect())
}

/// Whether a stage's root prims may be plain.
pub(super) fn is_one_layer(stage: &Stage) -> bool {
    stage.layer_stack().len() == 1
        && !["layerRelocates", "relocates"].iter().any(|name| has_field(stage, &Path::abs_root(), name))
}

/// Whether a prim whose parent is plain is so too.
pub(super) fn is_plain(stage: &Stage, path: &Path) -> bool {
    let fields = stage.root_layer().data().list_fields(path);
    fields.is_some_and(|fields| fields.iter().all(|name| PLAIN_FIELDS.contains(&name.as_str())))
}
