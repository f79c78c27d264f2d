//! For tests: holds a Rust struct to the WGSL struct that mirrors it.

/// The name, offset and size of each member of a WGSL struct. Panics if the module has no such struct.
pub fn members(module: &str, name: &str) -> Vec<(String, usize, usize)> {
    let module = naga::front::wgsl::parse_str(module).expect("the module is valid");
    let found = module.types.iter().find(|(_, kind)| kind.name.as_deref() == Some(name));
    let Some(naga::TypeInner::Struct { members, .. }) = found.map(|(_, kind)| &kind.inner) else {
        panic!("there is no struct {name}")
    };
    let size = |member: &naga::StructMember| module.types[member.ty].inner.size(module.to_ctx()) as usize;
    members
        .iter()
        .map(|member| (member.name.clone().unwrap_or_default(), member.offset as usize, size(member)))
        .collect()
}

/// The size of the field that a closure picks.
pub fn field_size<S, F>(_: impl Fn(&S) -> &F) -> usize {
    size_of::<F>()
}

/// Fails unless the WGSL struct has just these fields of the Rust one, at the same offsets and of the same sizes.
#[macro_export]
macro_rules! assert_mirrors {
    ($module:expr, $name:literal, $kind:path { $($field:ident),+ }) => {
        assert_eq!(
            $crate::layout::members($module, $name),
            [$((
                stringify!($field).to_owned(),
                std::mem::offset_of!($kind, $field),
                $crate::layout::field_size(|value: &$kind| &value.$field),
            )),+]
        )
    };
}
