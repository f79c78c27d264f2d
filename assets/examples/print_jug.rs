//! Prints the jug, to save as an OBJ file.

fn main() {
    print!("{}", planish_assets::JUG);
}
