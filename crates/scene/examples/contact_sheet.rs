//! Saves the built-in scene at levels 0 to 3, in the folder given as an argument or else the temporary one.

use planish_scene::{Command, Scene, Settings};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).map_or_else(std::env::temp_dir, Into::into);
    let mut scene = Scene::new(planish_gpu::Gpu::open()?, Settings::default(), || ());
    scene.apply(Command::Open(Vec::new()));
    for level in 0..=3 {
        scene.apply(Command::SetLevel(level));
        scene.wait()?;
        println!("{}: {}", scene.screenshot(&folder, [640, 360])?.display(), scene.title());
    }
    Ok(())
}
