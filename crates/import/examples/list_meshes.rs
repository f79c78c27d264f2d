//! Lists the meshes of a file, and where each stands.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("give a USD, FBX, glTF, STL or PLY file")?;
    let imported = planish_import::read(path, &Default::default())?;
    imported.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    for (mesh, instance) in imported.asset.instances() {
        let faces = mesh.topology().face_count();
        let creases = mesh.topology().creases().len();
        println!(
            "{} at {:?}: {faces} faces, {creases} creases",
            instance.path(),
            instance.world().to_cols_array_2d()[3]
        );
    }
    Ok(())
}
