//! The one evaluator: what an instruction gives for known operands.

use super::float::{self, float_from_bits, float_to_bits};
use crate::ir::{Code, Globals, Inst, Kind, Op, Scalar, TypeInfo, Value};
use smallvec::SmallVec;

/// The bits of each component, zero-extended. A matrix is given column by column.
pub type Lanes = SmallVec<[u64; 4]>;

/// The lanes of a constant scalar, vector or matrix.
pub fn constant_lanes(globals: &Globals, constant: Value) -> Option<Lanes> {
    let inst = &globals[constant];
    let info = globals.info(inst.ty);
    match (info.kind, inst.op) {
        (Kind::Scalar | Kind::Vector, _) => (0..info.len as usize)
            .map(|lane| globals.lane_bits(constant, lane))
            .collect(),
        (Kind::Matrix, Op::ConstantComposite) => {
            let column = |&column: &Value| constant_lanes(globals, column);
            let columns: Option<Vec<Lanes>> = globals.args_of(inst).iter().map(column).collect();
            Some(columns?.into_iter().flatten().collect())
        }
        _ => None,
    }
}

pub fn sign_extend(bits: u64, width: u8) -> i64 {
    (bits as i64) << (64 - width) >> (64 - width)
}

fn mask(width: u8) -> u64 {
    u64::MAX >> (64 - width)
}

/// The result of `inst` if its operands have these lanes. `None` where the result is undefined or
/// implementation-defined, and for an instruction that is not arithmetic.
pub fn evaluate(code: Code, inst: &Inst, operands: &[Lanes]) -> Option<Lanes> {
    let result = code.globals.info(inst.ty);
    let source = code.info(*code.args_of(inst).first()?);
    let infos = code.args_of(inst).iter().map(|&arg| code.info(arg));
    let is_number = |info: &TypeInfo| info.scalar != Scalar::Other && info.is_plain_data();
    if !infos.chain([result]).all(is_number) {
        return None;
    }
    let float_width = |info: &TypeInfo| (info.scalar == Scalar::Float).then_some(info.width);
    let widths = float_width(source).unwrap_or(0) | float_width(result).unwrap_or(0);
    let context = Context {
        op: inst.op,
        result,
        source,
        is_exact: code.is_exact(inst, widths),
        truncates: code.globals.target.truncating_widths & widths != 0,
    };
    let len = (result.len * code.globals.info(result.element).len.max(1)) as usize;
    if let Some(lanes) = context.across_lanes(operands, len) {
        return (lanes.len() == len).then_some(lanes);
    }
    let lane = |lane: usize| {
        let pick = |lanes: &Lanes| lanes.get(if lanes.len() == 1 { 0 } else { lane }).copied();
        let args: Lanes = operands.iter().map(pick).collect::<Option<_>>()?;
        Some(context.lane(&args)? & mask(result.width))
    };
    (0..len).map(lane).collect()
}

struct Context<'a> {
    op: Op,
    result: &'a TypeInfo,
    /// The type of the first operand.
    source: &'a TypeInfo,
    is_exact: bool,
    truncates: bool,
}

impl Context<'_> {
    fn across_lanes(&self, operands: &[Lanes], len: usize) -> Option<Lanes> {
        let first = &operands[0];
        match self.op {
            Op::Any => Some(Lanes::from_slice(&[first.contains(&1).into()])),
            Op::All => Some(Lanes::from_slice(&[(!first.contains(&0)).into()])),
            Op::Bitcast => self.bitcast(first),
            Op::Transpose if self.result.kind == Kind::Matrix => {
                let rows = self.result.len as usize;
                let row = |row| first.iter().skip(row).step_by(rows).copied();
                Some((0..rows).flat_map(row).collect())
            }
            Op::Dot
            | Op::Length
            | Op::Distance
            | Op::Normalize
            | Op::Cross
            | Op::Reflect
            | Op::OuterProduct
            | Op::VectorTimesMatrix
            | Op::MatrixTimesVector
            | Op::MatrixTimesMatrix
                if !self.is_exact =>
            {
                let decode = |&bits: &u64| float_from_bits(bits, self.source.width);
                let encode = |&number: &f64| float_to_bits(number, self.result.width);
                let floats = |lanes: &Lanes| lanes.iter().map(decode).collect();
                let operands: Vec<Vec<f64>> = operands.iter().map(floats).collect::<Option<_>>()?;
                let result = float::geometric(self.op, &operands, len)?;
                result.iter().map(encode).collect()
            }
            _ => None,
        }
    }

    fn bitcast(&self, lanes: &Lanes) -> Option<Lanes> {
        let [from, to] = [self.source, self.result].map(|info| usize::from(info.width / 8));
        let low_bytes = |lane: &u64| lane.to_le_bytes().into_iter().take(from);
        let bytes: Vec<u8> = lanes.iter().flat_map(low_bytes).collect();
        let lane = |bytes: &[u8]| {
            let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
            let bits = bytes.iter().rfold(0, append);
            let is_special = self.result.scalar == Scalar::Float
                && float_from_bits(bits, self.result.width).is_none();
            (!is_special).then_some(bits)
        };
        bytes.chunks(to.max(1)).map(lane).collect()
    }

    fn lane(&self, args: &[u64]) -> Option<u64> {
        match (self.op, args) {
            (Op::Select, &[condition, a, b]) => Some(if condition != 0 { a } else { b }),
            (Op::ConvertSToF, &[x]) => self.converted(sign_extend(x, self.source.width).into()),
            (Op::ConvertUToF, &[x]) => self.converted(x.into()),
            _ if self.source.scalar == Scalar::Float => self.float_lane(args),
            _ => integer(self.op, self.source.width, args),
        }
    }

    fn converted(&self, integer: i128) -> Option<u64> {
        let number = integer as f64;
        self.rounded(number).filter(|_| number as i128 == integer)
    }

    /// How a conversion rounds is up to the device, unless nothing is lost.
    fn rounded(&self, number: f64) -> Option<u64> {
        let bits = float_to_bits(number, self.result.width)?;
        (!self.is_exact || float_from_bits(bits, self.result.width) == Some(number)).then_some(bits)
    }

    fn float_lane(&self, args: &[u64]) -> Option<u64> {
        let decode = |&bits: &u64| float_from_bits(bits, self.source.width);
        let numbers: SmallVec<[f64; 4]> = args.iter().map(decode).collect::<Option<_>>()?;
        let (first, range) = (numbers[0].trunc(), 2f64.powi(self.result.width.into()));
        let signed_range = -range / 2.0..range / 2.0;
        match self.op {
            Op::ConvertFToU => (numbers[0] >= 0.0 && first < range).then_some(first as u64),
            Op::ConvertFToS => signed_range.contains(&first).then_some(first as i64 as u64),
            Op::FConvert => self.rounded(numbers[0]),
            op if self.result.scalar == Scalar::Bool => {
                float::compared(op, &numbers).map(u64::from)
            }
            _ if self.truncates => None,
            op => {
                let approximated = || float::approximated(op, &numbers).filter(|_| !self.is_exact);
                let number = float::correctly_rounded(op, &numbers).or_else(approximated)?;
                float_to_bits(number, self.result.width)
            }
        }
    }
}

/// One lane of an operation on integers or booleans. The opcode decides the signedness.
fn integer(op: Op, width: u8, args: &[u64]) -> Option<u64> {
    let signed = |bits: u64| sign_extend(bits, width);
    let below = |count: u64| u64::MAX.checked_shr(64 - count as u32).unwrap_or(0);
    let is_field =
        |offset: u64, count: u64| offset < width.into() && count <= u64::from(width) - offset;
    let highest_bit = |bits: u64| bits.checked_ilog2().map_or(u64::MAX, u64::from);
    Some(match (op, args) {
        (Op::UConvert, &[x]) => x,
        (Op::SConvert, &[x]) => signed(x) as u64,
        (Op::SNegate, &[x]) => x.wrapping_neg(),
        (Op::Not | Op::LogicalNot, &[x]) => !x,
        (Op::SAbs, &[x]) => signed(x).unsigned_abs(),
        (Op::SSign, &[x]) => signed(x).signum() as u64,
        (Op::BitCount, &[x]) => x.count_ones().into(),
        (Op::BitReverse, &[x]) => x.reverse_bits() >> (64 - width),
        (Op::FindILsb, &[x]) => highest_bit(x & x.wrapping_neg()),
        (Op::FindUMsb, &[x]) => highest_bit(x),
        (Op::FindSMsb, &[x]) => highest_bit((signed(x) ^ signed(x) >> 63) as u64),
        (Op::IAdd, &[x, y]) => x.wrapping_add(y),
        (Op::ISub, &[x, y]) => x.wrapping_sub(y),
        (Op::IMul, &[x, y]) => x.wrapping_mul(y),
        (Op::UDiv, &[x, y]) => x.checked_div(y)?,
        (Op::UMod, &[x, y]) => x.checked_rem(y)?,
        (Op::SDiv, &[x, y]) => signed(x).checked_div(signed(y))? as u64,
        (Op::SRem, &[x, y]) => signed(x).checked_rem(signed(y))? as u64,
        (Op::SMod, &[x, y]) => match signed(x).checked_rem(signed(y))? {
            remainder if remainder != 0 && (remainder < 0) != (signed(y) < 0) => {
                (remainder + signed(y)) as u64
            }
            remainder => remainder as u64,
        },
        (Op::ShiftLeftLogical, &[x, y]) if y < width.into() => x << y,
        (Op::ShiftRightLogical, &[x, y]) if y < width.into() => x >> y,
        (Op::ShiftRightArithmetic, &[x, y]) if y < width.into() => (signed(x) >> y) as u64,
        (Op::BitwiseOr | Op::LogicalOr, &[x, y]) => x | y,
        (Op::BitwiseAnd | Op::LogicalAnd, &[x, y]) => x & y,
        (Op::BitwiseXor, &[x, y]) => x ^ y,
        (Op::IEqual | Op::LogicalEqual, &[x, y]) => (x == y).into(),
        (Op::INotEqual | Op::LogicalNotEqual, &[x, y]) => (x != y).into(),
        (Op::UGreaterThan, &[x, y]) => (x > y).into(),
        (Op::UGreaterThanEqual, &[x, y]) => (x >= y).into(),
        (Op::ULessThan, &[x, y]) => (x < y).into(),
        (Op::ULessThanEqual, &[x, y]) => (x <= y).into(),
        (Op::SGreaterThan, &[x, y]) => (signed(x) > signed(y)).into(),
        (Op::SGreaterThanEqual, &[x, y]) => (signed(x) >= signed(y)).into(),
        (Op::SLessThan, &[x, y]) => (signed(x) < signed(y)).into(),
        (Op::SLessThanEqual, &[x, y]) => (signed(x) <= signed(y)).into(),
        (Op::UMin, &[x, y]) => x.min(y),
        (Op::UMax, &[x, y]) => x.max(y),
        (Op::SMin, &[x, y]) => signed(x).min(signed(y)) as u64,
        (Op::SMax, &[x, y]) => signed(x).max(signed(y)) as u64,
        (Op::UClamp, &[x, low, high]) if low <= high => x.clamp(low, high),
        (Op::SClamp, &[x, low, high]) if signed(low) <= signed(high) => {
            signed(x).clamp(signed(low), signed(high)) as u64
        }
        (Op::BitFieldUExtract, &[x, offset, count]) if is_field(offset, count) => {
            x >> offset & below(count)
        }
        (Op::BitFieldSExtract, &[x, offset, count]) if is_field(offset, count) && count > 0 => {
            sign_extend(x >> offset, count as u8) as u64
        }
        (Op::BitFieldInsert, &[x, insert, offset, count]) if is_field(offset, count) => {
            x & !(below(count) << offset) | (insert & below(count)) << offset
        }
        _ => return None,
    })
}
