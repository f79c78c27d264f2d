//! Prints level 2 of the OBJ file given as an argument, or of a built-in one.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let obj = match std::env::args_os().nth(1) {
        Some(path) => planish_obj::read(path)?,
        None => planish_obj::parse(planish_assets::CUBE.as_bytes(), None)?,
    };
    let smooth = planish_subdiv::subdivide_to_limit(&obj.mesh, 2)?;
    Ok(planish_obj::write(&smooth, std::io::stdout())?)
}
