//! USD, as text, binary or an archive. `openusd` composes the stage.

mod counts;
mod files;
mod material;
mod mesh;
mod syntax;
mod values;
mod walk;

use std::cell::RefCell;
use std::rc::Rc;

use openusd::usd::Stage;
use planish_mesh::{Assembly, Axis, Problem};

use self::files::{Files, Shelf};
use self::values::Timed;
use self::walk::{Inherited, Walk};
use crate::context::{Context, malformed};

pub(crate) fn parse(bytes: &[u8], context: &mut Context) -> Result<Assembly, Problem> {
    // The parser is chosen by the ending, so the root gets the one that its bytes call for. Brackets would mean an archive.
    let ending = if bytes.starts_with(b"PK") {
        "usdz"
    } else if bytes.starts_with(openusd::usdc::MAGIC) {
        "usdc"
    } else {
        "usda"
    };
    let path = std::path::absolute(&context.path).unwrap_or(context.path.clone());
    let folder = path.parent().and_then(|folder| dunce::canonicalize(folder).ok()).unwrap_or_default();
    let folder = if ending == "usdz" { "".into() } else { folder };
    let root = folder.join(format!("(root).{ending}")).to_string_lossy().into_owned();
    // The shelf has a copy, and so has the parser.
    context.spend(2 * bytes.len() as u64)?;
    let files = Files(Rc::new(RefCell::new(Shelf::new(std::mem::take(context), &root, bytes))));
    let result = read(&root, &files);

    let shelf = &mut *files.0.borrow_mut();
    let result = match (shelf.failure.take(), result) {
        (Some(failure), _) => Err(failure),
        (None, Err(error)) => Err(error
            .downcast()
            .unwrap_or_else(|error| explained(&error, shelf.layer(&root).ok().filter(|_| ending == "usda")))),
        (None, Ok(assembly)) => Ok(assembly),
    };
    *context = std::mem::take(&mut shelf.context);
    context.files.sort();
    context.files.dedup();
    result
}

/// Finds the line of a fault in the root's own text.
fn explained(error: &anyhow::Error, text: Option<Vec<u8>>) -> Problem {
    let mut problem = malformed(format!("this USD file is damaged or cut off: {}", error.root_cause()));
    problem.line = text.as_deref().and_then(|text| {
        let mut parser = openusd::usda::parser::Parser::new(str::from_utf8(text).ok()?);
        parser.parse().err().and(parser.last_error_highlight()).map(|highlight| highlight.line)
    });
    problem
}

fn read(root: &str, files: &Files) -> anyhow::Result<Assembly> {
    let (stage, mut walk) = (Stage::builder().resolver(files.clone()).open(root)?, Walk::new(files.clone()));
    for name in stage.root_prims()? {
        walk.visit(
            &Timed { prim: stage.prim(format!("/{name}")), time: stage.start_time_code() },
            &Inherited::default(),
        )?;
    }
    let mut assembly = Assembly::default();
    let up = stage.stage_metadata("upAxis")?.and_then(|up| up.cast::<String>().ok());
    let unit = stage.stage_metadata("metersPerUnit")?.and_then(|unit| unit.cast::<f64>().ok());
    assembly.up = Some(if up.as_deref() == Some("Z") { Axis::Z } else { Axis::Y });
    assembly.meters_per_unit = Some(unit.filter(|unit| unit.is_normal() && *unit > 0.0).unwrap_or(0.01));
    walk.found.into_iter().for_each(|(number, instance)| walk.prototypes[number].instances.push(instance));
    assembly.prototypes =
        walk.prototypes.into_iter().filter(|prototype| !prototype.instances.is_empty()).collect();
    for error in stage.composition_errors() {
        files
            .0
            .borrow_mut()
            .context
            .warn("missing-layer", format!("part of the stage was left out: {error}"));
    }
    Ok(assembly)
}
