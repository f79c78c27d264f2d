//! The shaders need no adapter to be checked.

use naga::valid::{Capabilities, ValidationFlags, Validator};

#[test]
fn every_module_is_valid_with_no_optional_capability() {
    use planish_shaders::{LINES, SILHOUETTE, SKY, SMOOTH, SUBDIVIDE, SURFACE};
    for source in [SURFACE, LINES, SILHOUETTE, SKY, SMOOTH, SUBDIVIDE] {
        let module = naga::front::wgsl::parse_str(source)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
        // Shading by sample is in WebGPU's core, and naga has a name for it only because WebGL lacks it.
        Validator::new(ValidationFlags::all(), Capabilities::MULTISAMPLED_SHADING).validate(&module).unwrap();
        assert!(!module.entry_points.is_empty());
    }
}
