//! Lists the parts and the warnings of the OBJ file given as an argument, or of a built-in one.

fn main() -> Result<(), planish_mesh::Problem> {
    let obj = match std::env::args_os().nth(1) {
        Some(path) => planish_obj::read(path)?,
        None => planish_obj::parse(planish_assets::JUG.as_bytes(), None)?,
    };
    obj.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    for part in obj.mesh.parts() {
        println!("faces {:?}: object {:?}, group {:?}", part.faces, part.labels.object, part.labels.group);
    }
    Ok(())
}
