//! The ways in which a program's four invocations run. Each knows itself by `ID`.

use crate::vulkan::Work;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    OneWorkgroup,
    /// The driver compiles this much faster.
    WorkgroupEach,
    Vertex,
    /// One quad, in which pixels may be discarded.
    Discarding,
    /// One quad, in which pixels may be demoted to helpers.
    Demoting,
}

/// Without a workgroup, what it would share is private.
const NOTHING_SHARED: &str = "#define NEXT ID
#define gl_LocalInvocationIndex 0u
#define shared
#define atomicXor(place, value) (place ^= value)
#define atomicExchange(place, value) (place += value)";

impl Stage {
    pub fn of(seed: u64) -> Self {
        match seed % 19 {
            0..3 => Self::OneWorkgroup,
            3..11 => Self::WorkgroupEach,
            11..14 => Self::Vertex,
            14..17 => Self::Discarding,
            _ => Self::Demoting,
        }
    }

    pub fn is_fragment(self) -> bool {
        matches!(self, Self::Discarding | Self::Demoting)
    }

    pub fn file_extension(self) -> &'static str {
        match self {
            Self::OneWorkgroup | Self::WorkgroupEach => "comp",
            Self::Vertex => "vert",
            Self::Discarding | Self::Demoting => "frag",
        }
    }

    pub fn work(self) -> Work {
        match self {
            Self::OneWorkgroup => Work::Workgroups(1),
            Self::WorkgroupEach => Work::Workgroups(4),
            Self::Vertex => Work::Vertices(4),
            Self::Discarding | Self::Demoting => Work::Pixels { side: 2 },
        }
    }

    /// The statement that ends an invocation's effects.
    pub fn farewell(self) -> Option<&'static str> {
        match self {
            Self::Discarding => Some("discard;"),
            Self::Demoting => Some("demote;"),
            _ => None,
        }
    }

    pub fn declarations(self) -> String {
        match self {
            Self::OneWorkgroup => "layout(local_size_x = 4) in;
#define ID gl_LocalInvocationIndex
#define NEXT (3u - ID)"
                .into(),
            Self::WorkgroupEach => "layout(local_size_x = 1) in;
#define ID gl_WorkGroupID.x
#define NEXT ID"
                .into(),
            Self::Vertex => format!(
                "invariant gl_Position;
#define ID uint(gl_VertexIndex)
#define barrier() gl_Position = vec4(q), gl_PointSize = 1.0
{NOTHING_SHARED}"
            ),
            Self::Discarding | Self::Demoting => format!(
                "#extension GL_EXT_demote_to_helper_invocation : require
#define HAS_HELPERS
#define ID (uint(gl_FragCoord.x) % 2u + uint(gl_FragCoord.y) % 2u * 2u)
#define barrier()
{NOTHING_SHARED}"
            ),
        }
    }
}
