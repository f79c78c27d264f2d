//! The shaders need no adapter to be checked.

use naga::valid::{Capabilities, ValidationFlags, Validator};

#[test]
fn every_module_is_valid_with_no_optional_capability() {
    use planish_shaders::{LINES, SILHOUETTE, SMOOTH, SUBDIVIDE, SURFACE};
    for source in [SURFACE, LINES, SILHOUETTE, SMOOTH, SUBDIVIDE] {
        let module = naga::front::wgsl::parse_str(source)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
        Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
        assert!(!module.entry_points.is_empty());
    }
}
