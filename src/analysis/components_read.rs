//! Which lanes of each vector are read.
//!
//! A use is judged by the operand's slot, never by its value: a store reads only the lanes in its
//! write mask from its data, but all of whatever serves as its address. A lane that only feeds
//! unread lanes, such as its own loop phi, is unread.

use super::{all_lanes, lanes_in, tolerates_any_operands};
use crate::ir::{Code, Inst, Kind, Label, Op, Value, ValueMap};
use spirv::ImageFormat;

/// After this many, all lanes of loop phis count as read, which keeps the analysis linear.
const MAX_WALKS: usize = 8;

/// A mask for each local vector. For other values it is only a hint whether anything reads them.
pub fn components_read(code: Code) -> ValueMap<u32> {
    let mut demanded = DemandedLanes {
        code,
        read: ValueMap::with_len(code.func.value_count()),
        is_stale: true,
        walks: 0,
    };
    while std::mem::take(&mut demanded.is_stale) {
        demanded.walks += 1;
        demanded.arm(Label::BODY);
    }
    demanded.read
}

struct DemandedLanes<'a> {
    code: Code<'a>,
    read: ValueMap<u32>,
    /// Whether a loop phi has gained readers since its back edge was visited.
    is_stale: bool,
    walks: usize,
}

impl DemandedLanes<'_> {
    /// Uses follow definitions, so a backward walk sees all of a value's uses before the value.
    fn arm(&mut self, arm: Label) {
        let (func, phis) = (self.code.func, &self.code.func[arm].phis);
        let vector_lanes = |this: &Self| -> u32 {
            let is_vector = |&&phi: &&Value| this.code.info(phi).kind == Kind::Vector;
            let vectors = phis.iter().filter(is_vector);
            vectors.map(|&phi| this.read[phi].count_ones()).sum()
        };
        if self.walks == MAX_WALKS {
            self.mark_all(phis, u32::MAX);
        }
        let before = vector_lanes(self);
        for &value in func[arm].insts.iter().rev() {
            let inst = &func[value];
            func.arms(value).iter().rev().for_each(|&arm| self.arm(arm));
            let reads_all = match inst.op {
                Op::Load | Op::AccessChain => true,
                Op::CompositeExtract => false,
                op => op.is_numeric() && self.code.globals.info(inst.ty).kind == Kind::Scalar,
            };
            match reads_all {
                true => func.each_arg(inst, |arg| self.mark(arg, u32::MAX)),
                false => self.visit(value, inst),
            }
        }
        self.is_stale |= vector_lanes(self) != before;
        for &phi in phis {
            self.mark(func[phi].args[0], self.read[phi]);
        }
    }

    fn mark_all(&mut self, values: &[Value], lanes: u32) {
        values.iter().for_each(|&value| self.mark(value, lanes));
    }

    #[inline]
    fn mark(&mut self, value: Value, lanes: u32) {
        if let Some(read) = self.read.get_mut(value) {
            *read |= lanes;
        }
    }

    #[inline(never)]
    fn visit(&mut self, value: Value, inst: &Inst) {
        let (code, read) = (self.code, self.read[value]);
        let is_vector = |value| code.info(value).kind == Kind::Vector;
        let args = code.func.args_of(inst);
        match inst.op {
            Op::Jump => {
                for (&arg, &phi) in args.iter().zip(&code.func[inst.label].phis) {
                    self.mark(arg, self.read[phi]);
                }
            }
            Op::Store => {
                self.mark(args[0], u32::MAX);
                self.mark(args[1], args[2].number());
            }
            Op::ImageWrite => {
                self.mark_all(&args[..2], u32::MAX);
                self.mark(args[2], all_lanes(channels(code, args[0])));
                self.mark_all(&args[3..], u32::MAX);
            }
            op if op.is_debug() => {}
            _ if code.has_exotic_operand(inst) => self.mark_all(args, u32::MAX),
            Op::CompositeExtract if is_vector(args[0]) => self.mark(args[0], 1 << args[1].number()),
            Op::CompositeInsert if is_vector(value) => {
                let lane = 1 << args[2].number();
                self.mark(args[0], read & lane);
                self.mark(args[1], read & !lane);
            }
            Op::CompositeConstruct if is_vector(value) => self.spread(args, read),
            Op::VectorShuffle if is_vector(value) => {
                let picks = lanes_in(read & all_lanes(args.len() as u32 - 2));
                let picked = picks.map(|lane| 1u32.unbounded_shl(args[2 + lane as usize].number()));
                self.spread(&args[..2], picked.fold(0, |mask, lane| mask | lane));
            }
            _ if code.is_lanewise(inst) && tolerates_any_operands(code, inst) => {
                self.mark_all(args, read)
            }
            _ => self.mark_all(args, u32::MAX),
        }
    }

    /// Marks the lanes of several values laid end to end.
    fn spread(&mut self, parts: &[Value], mut lanes: u32) {
        for &part in parts {
            let len = self.code.info(part).len;
            self.mark(part, lanes & all_lanes(len));
            lanes = lanes.unbounded_shr(len);
        }
    }
}

/// How many channels the image's format has, or the most if that is not known.
fn channels(code: Code, image: Value) -> u32 {
    use ImageFormat::*;
    let format = code.globals.args(code.ty(image)).get(6);
    let format = format.and_then(|format| ImageFormat::from_u32(format.number()));
    match format.unwrap_or(Unknown) {
        R32f | R16f | R16 | R8 | R16Snorm | R8Snorm => 1,
        R32i | R16i | R8i | R32ui | R16ui | R8ui | R64ui | R64i => 1,
        Rg32f | Rg16f | Rg16 | Rg8 | Rg16Snorm | Rg8Snorm => 2,
        Rg32i | Rg16i | Rg8i | Rg32ui | Rg16ui | Rg8ui => 2,
        R11fG11fB10f => 3,
        _ => 32,
    }
}
