//! Prints the whole subdivision module, for a shader compiler or profiler to read.

fn main() {
    print!("{}", planish_shaders::SUBDIVIDE);
}
