//! Integers, booleans, and what every program declares.

use super::{EMPTY, Hole::*, Topic};

pub static INTEGERS: Topic = Topic {
    declarations: "#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_ARB_gpu_shader_int64 : require
layout(constant_id = 0) const uint K = 3;
layout(constant_id = 1) const bool B = false;
layout(std430, binding = 0) readonly buffer Source { uvec4 v[8]; } src;
layout(std430, binding = 3) readonly restrict buffer Table { uint spare, a, b, c, row[4], last; } table;
const uint DIGITS[4] = uint[](3u, 1u, 4u, 1u);
uint pick(uint a, uint b) { [[dont_flatten]] if (a > b) b = b * 5u + a; return b ^ (b >> 7) ^ (b >> 11); }
uint twin(uint a, uint b) { [[dont_flatten]] if (a > b) b = b * 5u + a; return b ^ (b >> 7) ^ (b >> 11); }
void step_on(inout uint a, uint b) { if (b > 3u) return; a = pick(b, a) + table.b; }",
    templates: &[
        (Statement, STATEMENTS),
        (Uint, UINTS),
        (Bool, BOOLS),
        (Vector, VECTORS),
        (Constant, CONSTANTS),
        (Component, &["x", "x", "y", "z", "w"]),
        (Swizzle, &["xy", "zw", "yx", "wx"]),
        (AgreedIndex, &["0", "1", "K & 1u", "table.a & 1u"]),
        (DescriptorIndex, &["$a"]),
    ],
    ..EMPTY
};

const CONSTANTS: &[&str] = &[
    "0u",
    "0u",
    "1u",
    "1u",
    "2u",
    "3u",
    "4u",
    "7u",
    "8u",
    "31u",
    "255u",
    "0x80000000u",
    "0xffffffffu",
];

const STATEMENTS: &[&str] = &[
    "$U = $u;",
    "$U = $u;",
    "$U += $u;",
    "$U = $k;",
    "$V = $v;",
    "$V.$s = $v.$s;",
    "$V.xyz = $v.wzy;",
    "b = $b;",
    "b = true;",
    "x = x * 3u + $u;",
    "OWN.s[$8] ^= $u;",
    "l = l * 0x100000003ul + (y ^ $u);",
    "s[$2] = s[$2];",
    "s[$2] = S($u, $v, uint[]($u, $k));",
    "t = uvec4[]($v, $v, t[$3]);",
    "e = t; t[$3] = $v; w += e[$3];",
    "atomicAdd(dst.total, $u);",
    "atomicXor(tile.total, $u);",
    "x += atomicMax(OWN.s[$4], $u);",
    "y = atomicExchange(lanes[ID].$c, $u);",
    "memoryBarrierBuffer();",
    "tile.spare[ID] = $u;",
    "step_on($U, $u);",
    "{ uint held = $U; @ $^U = held + $u; }",
    "{ uint row[4] = table.row; x += row[y % 4u]; }",
    // Indices that may fold to constants out of range, where they are not used.
    "{ int n = int($u) - 1; if (n >= 0 && n < 2) v[n] = t[n][n] + s[n].r[n] + w[n]; }",
    "if (ID > 99u) { int n = int($k); w[n] = DIGITS[n] + v[n]; OWN.v[n][n] = h[n].x + lanes[n][n]; t[n] = w; }",
    "[[unroll]] for (uint j = 0u; j < 3u; j++) OWN.s[j] += t[j].$c * ($u >> j);",
];

const UINTS: &[&str] = &[
    "$U",
    "$U",
    "$U",
    "$k",
    "$i",
    "src.v[$8].$c",
    "table.row[$4]",
    "DIGITS[$4]",
    "($u + $u)",
    "($u - $u)",
    "($u * $u)",
    "($u + $k)",
    "($k - $u)",
    "($u * $k)",
    "($u & $u)",
    "($u | $k)",
    "($u ^ $u)",
    "($u & $k)",
    "(~$u)",
    "(-$u)",
    "($u << ($u & 31u))",
    "($u >> $8)",
    "($u << $8)",
    "uint(int($u) >> $8)",
    "($u / ($u | 1u))",
    "($u % ($u | 1u))",
    "($u / 4u)",
    "($u % 8u)",
    "uint(int($u) / 3)",
    "min($u, $u)",
    "uint(max(int($u), int($u)))",
    "($b ? $u : $u)",
    "uint($b)",
    "$v.$c",
    "$v[$4]",
    "uint(findMSB($u))",
    "bitfieldExtract($u, 3, 7)",
    "uint((l * (x ^ $u)) >> 29)",
    "uint(float($u & 255u) * 3.0 + 1.0)",
    "uint(float(v.x & 7u) * float(w.x & 7u) + float(v.y & 7u) * float(w.$c & 7u))",
    "uint(int($u) * int($u))",
    "($u / 3u / 5u)",
    "(($u & $k) % 8u)",
    "($b ? x + $u : x + $u)",
    "($b ? ($b ? $u : y) : y)",
    "(($b ? $k : 5u) + $k)",
    "pick($u, table.a)",
    "(pick(x, $u) - twin(x, $U))",
];

const BOOLS: &[&str] = &[
    "b",
    "B",
    "($U < $U)",
    "(($U & 1u) == 0u)",
    "($U == $k)",
    "($u < $u)",
    "($u == $k)",
    "($u != $u)",
    "(int($u) >= int($u))",
    "(($u & 3u) == 1u)",
    "(($u & 2u) != 0u)",
    "(!$b)",
    // glslang writes an invalid module if both sides are specialization constants.
    "($b && $U < $u)",
    "($U > $k || $b)",
    "($b != $b)",
    "any(lessThan($v, $v))",
    "(v.x < w.x && v.y < w.$c && v.z < $u)",
    "(v.x == $k || v.y == $u)",
];

const VECTORS: &[&str] = &[
    "$V",
    "$V",
    "src.v[$8]",
    "uvec4($k, $k, 1u, 2u)",
    "uvec4($U)",
    "($v + $v)",
    "($v * $u)",
    "($v ^ $v)",
    "min($v, $v)",
    "$v.$c$c$c$c",
    "uvec4($u, $u, $v.$s)",
    "uvec4($v.xyz, $u)",
    "uvec4($v.$s, $v.$s)",
    "($b ? $v : $v)",
    "uvec4(v.x + w.$c, w.$c + v.y, v.z + $u, $u)",
    "uvec4(w.x * 3u >> 1, w.y * $k >> 2, w.z * $u >> 3, w.w * 5u >> $8)",
];
