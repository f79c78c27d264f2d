/// What is known of a mesh before it is made. Each stage that will use it works out its own memory from these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// The number of its vertices.
    pub vertices: u64,
    /// The number of its faces' corners.
    pub corners: u64,
    /// The memory of its arrays.
    pub bytes: u64,
    /// Whether corners at one vertex may differ in some attribute.
    pub has_seams: bool,
    /// Whether each face has a normal of its own.
    pub is_flat: bool,
}
