//! Types of 8 and 16 bits.

use super::floats::FLOATS;
use super::{EMPTY, Hole::*, Topic};

/// Without narrow arithmetic, these values may only be loaded, stored and converted.
pub static NARROW_STORAGE: Topic = Topic {
    needs: &[&FLOATS],
    declarations: "#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
struct Packed { f16vec2 pair; float16_t halves[2]; i16vec2 couple; int16_t shorts[2]; u8vec4 quad; uint8_t bytes[4]; };
layout(std430, binding = 7) buffer Narrow { Packed slots[4]; } narrow;
#define PACKED narrow.slots[ID]",
    templates: &[
        (
            Statement,
            &[
                "$H = float16_t($f);",
                "$S = int16_t(int(x ^ $u));",
                "$B = uint8_t(y + $u);",
                "$H = $H;",
                "$S = $S;",
                "$B = $B;",
                "PACKED.pair = f16vec2($t.xy);",
                "PACKED.quad = u8vec4(v ^ $v);",
                "PACKED.pair.x = float16_t($f); PACKED.pair.y = float16_t($f);",
                "{ uint held = uint($B); @ x += uint($^B) + held; }",
                "{ float held = float($H); @ $H = $^H; f = held; }",
            ],
        ),
        (Uint, &["uint($B)", "uint(int($S))", "($u + uint($B))", "($b ? uint($B) : uint($B))"]),
        (Bool, &["(int($S) < 9)", "(float($H) > $f)"]),
        (Float, &["float($H)", "($b ? float($H) : $f)"]),
        (Vector, &["uvec4(PACKED.quad)", "uvec4(ivec2(PACKED.couple), $v.$s)"]),
        (HalfPlace, &["PACKED.halves[$2]", "PACKED.pair.y"]),
        (ShortPlace, &["PACKED.shorts[$2]", "PACKED.couple.x"]),
        (BytePlace, &["PACKED.bytes[$4]", "PACKED.quad.$c"]),
    ],
    ..EMPTY
};

/// No conversion takes a bare `$u`: for a specialization constant, glslang writes an operation that
/// needs SPIR-V 1.4.
pub static NARROW_ARITHMETIC: Topic = Topic {
    needs: &[&NARROW_STORAGE],
    declarations: "#extension GL_EXT_shader_explicit_arithmetic_types : require",
    locals: "uint8_t tiny = uint8_t(p); int16_t brief = int16_t(-3);",
    digest: "x += uint(tiny) ^ uint(brief) ^ uint(abs(PACKED.pair.x));",
    templates: &[
        (
            Statement,
            &[
                "tiny += uint8_t(y ^ $u);",
                "brief = brief * int16_t(x + $u) - int16_t($k);",
                "$B = tiny;",
                "$S += brief;",
                "$H = max(-$H, float16_t($f));",
                "PACKED.pair[$2] = float16_t($F); PACKED.pair[$2] = float16_t($f);",
            ],
        ),
        (
            Uint,
            &[
                "uint(tiny)",
                "uint(brief)",
                "uint(tiny * uint8_t($U))",
                "uint(int8_t(x ^ $u) >> $8)",
                "uint(max(brief, int16_t(y - $u)))",
                "uint($b ? brief : int16_t($k))",
            ],
        ),
        (Bool, &["(brief < int16_t(x ^ $u))", "(tiny > uint8_t($k))"]),
        (Float, &["float($H)", "float($b ? $H : $H)"]),
    ],
    ..EMPTY
};
