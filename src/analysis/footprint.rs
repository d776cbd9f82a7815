//! The one query for what an instruction may read and write.

use crate::ir::{Class, Code, Effect, Inst, Op, Value};
use spirv::MemorySemantics;

bitflags::bitflags! {
    /// Groups of storage classes.
    #[derive(Clone, Copy)]
    pub struct Memories: u8 {
        const PRIVATE = 1;
        /// Storage, `BufferBlock` and physical buffers, which may alias one another.
        const BUFFERS = 1 << 1;
        const WORKGROUP = 1 << 2;
        const OUTPUT = 1 << 3;
        /// Payloads, hit attributes, and every class that is not named here.
        const OTHER = 1 << 4;
    }
}

impl Memories {
    pub fn of(class: Class) -> Self {
        match class {
            _ if class.is_private() => Self::PRIVATE,
            _ if class.is_buffer() => Self::BUFFERS,
            Class::WORKGROUP => Self::WORKGROUP,
            Class::OUTPUT => Self::OUTPUT,
            _ => Self::OTHER,
        }
    }
}

/// The memory that an instruction involves, besides what a load, store or atomic points to.
#[derive(Clone, Copy)]
pub struct Footprint {
    /// What it reads or shows to others, so that earlier stores must have happened by then.
    pub reads: Memories,
    pub writes: Memories,
    /// Whether the stores of other invocations may show after it.
    synchronizes: bool,
}

impl Footprint {
    /// That of a construct says only that its arms may read anything.
    #[inline]
    pub fn of(code: Code, inst: &Inst) -> Self {
        let effect = code.effect(inst);
        let reads = match (inst.op, effect) {
            // In tessellation control, `barrier()` has no semantics and yet publishes the outputs.
            (Op::ControlBarrier, _) => {
                released(code, inst.args[2]) | Memories::OUTPUT | Memories::WORKGROUP
            }
            (Op::MemoryBarrier, _) => released(code, inst.args[1]),
            (_, Effect::Atomic) => released(code, inst.args[2]),
            (Op::EmitVertex | Op::EmitStreamVertex, _) => Memories::OUTPUT,
            (Op::TraceRayKHR | Op::ExecuteCallableKHR | Op::ReportIntersectionKHR, _) => {
                Memories::BUFFERS | Memories::OTHER
            }
            (Op::ImageRead | Op::ImageSparseRead | Op::ImageWrite, _) => Memories::BUFFERS,
            (Op::DemoteToHelperInvocation, _) => Memories::BUFFERS,
            (_, Effect::Barrier | Effect::Signal) => !Memories::PRIVATE,
            (_, Effect::Query | Effect::Construct | Effect::Terminator | Effect::Unknown) => {
                Memories::all()
            }
            _ => Memories::empty(),
        };
        let writes = match effect {
            Effect::ImageWrite => Memories::BUFFERS,
            Effect::Unknown => Memories::all(),
            _ => Memories::empty(),
        };
        let synchronizes = matches!(effect, Effect::Atomic | Effect::Barrier);
        Self {
            reads,
            writes,
            synchronizes,
        }
    }

    /// The memory that may hold something else afterwards, whoever wrote it.
    pub fn changes(self) -> Memories {
        match self.synchronizes {
            true => self.writes | !Memories::PRIVATE,
            false => self.writes,
        }
    }
}

fn released(code: Code, semantics: Value) -> Memories {
    let Some(bits) = code.globals.index(semantics) else {
        return !Memories::PRIVATE;
    };
    let semantics = MemorySemantics::from_bits_retain(bits);
    let releases = MemorySemantics::RELEASE
        | MemorySemantics::ACQUIRE_RELEASE
        | MemorySemantics::SEQUENTIALLY_CONSISTENT;
    let classes = [
        (MemorySemantics::UNIFORM_MEMORY, Memories::BUFFERS),
        (MemorySemantics::WORKGROUP_MEMORY, Memories::WORKGROUP),
        (MemorySemantics::OUTPUT_MEMORY, Memories::OUTPUT),
        (releases, Memories::OTHER),
    ];
    let is_released = |class| semantics.intersects(releases) && semantics.intersects(class);
    let released = classes.into_iter().filter(|&(class, _)| is_released(class));
    released.map(|(_, memories)| memories).collect()
}
