//! Which lanes of each vector are read.
//!
//! A use is judged by the operand's slot, never by its value: a store reads only the lanes in its
//! write mask from its data, but all of whatever serves as its address. A lane that only feeds
//! unread lanes, such as its own loop phi, is unread.

use super::{all_lanes, tolerates_any_operands};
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
        let func = self.code.func;
        let vector_lanes = |this: &Self| -> u32 {
            let vectors = func[arm]
                .phis
                .iter()
                .filter(|&&phi| this.code.info(phi).kind == Kind::Vector);
            vectors.map(|&phi| this.read[phi].count_ones()).sum()
        };
        if self.walks == MAX_WALKS {
            func[arm]
                .phis
                .iter()
                .for_each(|&phi| self.mark(phi, u32::MAX));
        }
        let before = vector_lanes(self);
        for &value in func[arm].insts.iter().rev() {
            let inst = &func[value];
            if inst.has_arms() {
                func[inst.label]
                    .arms
                    .iter()
                    .rev()
                    .for_each(|&arm| self.arm(arm));
            }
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
        func[arm]
            .phis
            .iter()
            .for_each(|&phi| self.mark(func[phi].args[0], self.read[phi]));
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
        let mark_all =
            |this: &mut Self, args: &[Value]| args.iter().for_each(|&arg| this.mark(arg, u32::MAX));
        match inst.op {
            Op::Jump => code
                .args_of(inst)
                .iter()
                .zip(&code.func[inst.label].phis)
                .for_each(|(&arg, &phi)| self.mark(arg, self.read[phi])),
            Op::Store => {
                self.mark(inst.args[0], u32::MAX);
                self.mark(inst.args[1], inst.args[2].number());
            }
            Op::ImageWrite => {
                mark_all(self, &code.args_of(inst)[..2]);
                self.mark(inst.args[2], all_lanes(channels(code, inst.args[0])));
                mark_all(self, &code.args_of(inst)[3..]);
            }
            op if op.is_debug() => {}
            _ if code.has_exotic_operand(inst) => mark_all(self, code.args_of(inst)),
            Op::CompositeExtract if is_vector(inst.args[0]) => {
                self.mark(inst.args[0], 1 << inst.args[1].number())
            }
            Op::CompositeInsert if is_vector(value) => {
                let lane = 1 << inst.args[2].number();
                self.mark(inst.args[0], read & lane);
                self.mark(inst.args[1], read & !lane);
            }
            Op::CompositeConstruct if is_vector(value) => self.spread(code.args_of(inst), read),
            Op::VectorShuffle if is_vector(value) => {
                let picks = code.args_of(inst)[2..]
                    .iter()
                    .zip(0..)
                    .filter(|&(_, lane)| read >> lane & 1 != 0);
                self.spread(
                    &code.args_of(inst)[..2],
                    picks.fold(0, |mask, (pick, _)| {
                        mask | 1u32.unbounded_shl(pick.number())
                    }),
                );
            }
            _ if code.is_lanewise(inst) && tolerates_any_operands(code, inst) => code
                .args_of(inst)
                .iter()
                .for_each(|&arg| self.mark(arg, read)),
            _ => mark_all(self, code.args_of(inst)),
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
    let format = code
        .globals
        .args(code.ty(image))
        .get(6)
        .and_then(|format| ImageFormat::from_u32(format.number()));
    match format {
        Some(
            R32f | R16f | R16 | R8 | R16Snorm | R8Snorm | R32i | R16i | R8i | R32ui | R16ui | R8ui
            | R64ui | R64i,
        ) => 1,
        Some(
            Rg32f | Rg16f | Rg16 | Rg8 | Rg16Snorm | Rg8Snorm | Rg32i | Rg16i | Rg8i | Rg32ui
            | Rg16ui | Rg8ui,
        ) => 2,
        Some(R11fG11fB10f) => 3,
        _ => 32,
    }
}
