//! USD, as text, binary or an archive. `openusd` composes the stage.

mod binding;
mod counts;
mod details;
mod elements;
mod files;
mod instancer;
mod material;
mod materialx;
mod mesh;
mod mtlx;
mod paint;
mod places;
mod plain;
mod primvars;
mod shapes;
mod skeleton;
mod skin;
mod syntax;
mod timeline;
mod transform;
mod values;
mod variants;
mod walk;

use std::cell::RefCell;
use std::rc::Rc;

use openusd::pcp;
use openusd::usd::Stage;
use planish_mesh::{Asset, Axis, Code, Problem};

use self::files::{Files, Shelf};
use crate::context::{Context, malformed};

/// For a failure of which the parser says nothing that a person could use.
fn unreadable() -> Problem {
    malformed("this USD file cannot be read: it is cut off, or has something that our parser does not know")
}

pub(crate) fn parse(bytes: &[u8], context: &mut Context) -> Result<Asset, Problem> {
    // The parser is chosen by the ending, so the root gets the one that its bytes call for. Brackets would mean an archive.
    let ending = if bytes.starts_with(b"PK") {
        "usdz"
    } else if bytes.starts_with(openusd::usdc::MAGIC) {
        "usdc"
    } else {
        "usda"
    };
    let folder = context.path.parent().and_then(planish_mesh::disk::real_path).unwrap_or_default();
    let folder = if ending == "usdz" { "".into() } else { folder };
    let root = folder.join(format!("(root).{ending}")).to_string_lossy().into_owned();
    // The shelf has a copy, and so has the parser.
    context.spend(2 * bytes.len() as u64)?;
    let files = Files(Rc::new(RefCell::new(Shelf::new(std::mem::take(context), &root, bytes))));
    let result = read(&root, &files);

    let shelf = &mut *files.0.borrow_mut();
    let result = match (shelf.failure.take(), result) {
        (Some(failure), _) => Err(failure),
        (None, Err(error)) => Err(error.downcast().unwrap_or_else(|error| {
            log::info!("{error:#}");
            shelf.text_fault().unwrap_or_else(unreadable)
        })),
        (None, Ok(asset)) => Ok(asset),
    };
    *context = std::mem::take(&mut shelf.context);
    for files in [&mut context.layers, &mut context.sources] {
        files.sort();
        files.dedup();
    }
    result
}

/// `openusd` parses the root layer once just to look for expression variables, and then again. Few layers have any, so that
/// first look is given an empty one. A layer that turns out to have some is opened again.
fn open_once(root: &str, files: &Files, session: Option<&str>) -> anyhow::Result<Stage> {
    let open = || {
        let builder = Stage::builder().resolver(files.clone());
        session.into_iter().fold(builder, |builder, session| builder.session_layer(session)).open(root)
    };
    files.0.borrow_mut().hide_once(root);
    let stage = open()?;
    if plain::has_field(&stage, &openusd::sdf::Path::abs_root(), "expressionVariables") {
        open()
    } else {
        Ok(stage)
    }
}

/// The stage with some variants chosen. A choice may bring in further sets, so it is opened until nothing changes.
fn open(root: &str, files: &Files, choices: &[[String; 2]]) -> anyhow::Result<Stage> {
    const SESSION: &str = "(choices).usda";
    let mut stage = open_once(root, files, None)?;
    let mut chosen = String::new();
    for _ in 0..choices.len() {
        let text = variants::layer_for(&stage, choices)?;
        if text == chosen {
            break;
        }
        files.0.borrow_mut().insert(SESSION, text.clone());
        stage = open_once(root, files, Some(SESSION))?;
        chosen = text;
    }
    Ok(stage)
}

#[allow(clippy::wildcard_enum_match_arm, reason = "the other errors are in plain words")]
fn read(root: &str, files: &Files) -> anyhow::Result<Asset> {
    let choices = files.0.borrow().context.variants.clone();
    let stage = open(root, files, &choices)?;
    let mut asset = walk::asset(&stage, files)?;
    variants::check(&asset.variants, &choices)?;
    if let Some(name) = stage.default_prim().filter(|name| name.as_str() == "Model") {
        let top = values::Timed::new(stage.prim(format!("/{name}")), None);
        asset.copyright =
            Some(top.word("planish:copyright")?).filter(|line| !line.is_empty()).map(Into::into);
        asset.extras = details::extras(&top, "planish:assetExtras")?
            .filter(|_| top.has("planish:assetExtras").unwrap_or(false));
    }
    let up = stage.stage_metadata("upAxis")?.and_then(|up| up.cast::<String>().ok());
    let unit = stage.stage_metadata("metersPerUnit")?.and_then(|unit| unit.cast::<f64>().ok());
    asset.up = Some(if up.as_deref() == Some("Z") { Axis::Z } else { Axis::Y });
    asset.meters_per_unit = Some(unit.filter(|unit| unit.is_normal() && *unit > 0.0).unwrap_or(0.01));

    let shelf = &mut *files.0.borrow_mut();
    let mut fault = None;
    for error in stage.composition_errors() {
        log::info!("{error}");
        let cause = match &error {
            pcp::Error::MalformedLayer { asset_path, .. }
            | pcp::Error::MalformedSublayer { asset_path, .. } => {
                let fault = fault.get_or_insert_with(|| shelf.text_fault());
                fault.as_ref().map_or(format!("the layer @{asset_path}@ cannot be read"), Problem::to_string)
            }
            _ => error.to_string(),
        };
        shelf.context.warn(Code::MissingLayer, format!("part of the stage was left out: {cause}"));
    }
    Ok(asset)
}
