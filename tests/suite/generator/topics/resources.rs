//! What a program reaches through descriptors, push constants and addresses.

use super::floats::{FLOATS, MATRICES};
use super::{EMPTY, Hole::*, Topic};

/// One struct in several layouts. From SPIR-V 1.4 on, glslang copies it with `OpCopyLogical`.
pub static LAYOUTS: Topic = Topic {
    needs: &[&MATRICES],
    declarations: "struct Record { uint a; mat3 m; uint r[2]; vec3 u; };
layout($l, binding = 4) buffer Left { Record records[4]; } left;
layout($l, binding = 5) buffer Right { uint spare; Record records[4]; } right;
layout($l, binding = 6) uniform Given { Record records[2]; uint r[2]; } given;
Record renew(Record old, uint a) { if (a > old.a) return old; old.r[a & 1u] = a; return old; }",
    locals: "Record record = Record(p, m, uint[](x, y), u);",
    digest: "x += record.a + record.r[1] + uint(int(record.m[1].z + record.u.x));",
    templates: &[
        (
            Layout,
            &[
                "std140",
                "std430",
                "scalar",
                "std140, row_major",
                "std430, row_major",
                "scalar, row_major",
            ],
        ),
        (
            Statement,
            &[
                "$R = $r;",
                "$R = $R;",
                "$R.r = $r.r;",
                "s[$2].r = $R.r;",
                "$R.r = given.r;",
                "$M = $m;",
                "$T = $t;",
                "{ Record held = $R; @ x += held.r[y & 1u]; $T = held.m[$3]; }",
                "{ Record both[2] = given.records; $R = both[x & 1u]; }",
            ],
        ),
        (
            Record,
            &[
                "$R",
                "$R",
                "given.records[$2]",
                "Record($u, $m, s[$2].r, $t)",
                "renew($r, $u)",
                "($b ? $r : $r)",
            ],
        ),
        (Bool, &["($R.r == $R.r)", "($u < $r.a)"]),
        (
            RecordPlace,
            &["record", "left.records[ID]", "right.records[ID]"],
        ),
        (UintPlace, &["$R.a", "$R.r[$2]"]),
        (FloatPlace, &["$R.m[$3][$3]", "$R.u.z"]),
        (TriplePlace, &["$R.u", "$R.m[$3]"]),
        (MatrixPlace, &["$R.m"]),
    ],
    ..EMPTY
};

/// An array here takes only uniform indices, but a copy of it takes any.
pub static PUSH_CONSTANTS: Topic = Topic {
    needs: &[&FLOATS],
    declarations: "layout(push_constant) uniform Push { uint64_t heap, links; uint row[4]; vec3 triples[2]; mat3 m; } push;",
    templates: &[
        (
            Statement,
            &[
                "{ uint row[4] = push.row; $U += row[$U % 4u]; }",
                "{ vec3 triples[2] = push.triples; @ $T = triples[$2]; }",
                "$U += push.row[$a];",
            ],
        ),
        (
            Uint,
            &[
                "push.row[$a]",
                "push.row[3]",
                "($b ? push.row[$a] : push.row[$a])",
            ],
        ),
        (
            Triple,
            &["push.triples[$a]", "push.m[2]", "wrap(push.m * $t)"],
        ),
        (AgreedIndex, &["push.row[2] & 1u"]),
    ],
    ..EMPTY
};

/// Each invocation has two nodes, and any pointer may name either. A helper invocation keeps no
/// pointer in a buffer, since its store would vanish.
pub static POINTERS: Topic = Topic {
    needs: &[&LAYOUTS, &PUSH_CONSTANTS],
    declarations: "#extension GL_EXT_buffer_reference : require
layout(buffer_reference, $l) buffer Node { mat3 m; uint s[4]; Record record; };
#ifdef HAS_HELPERS
Node link;
#define LINK link
#else
layout(buffer_reference, std430) buffer Links { Node to[4]; };
#define LINK Links(push.links).to[ID]
#endif
#define NODE(n) Node(push.heap + uint64_t((ID * 2u + uint(n)) * 256u))
Node choose(Node a, Node b, uint c) { if (a.s[0] > c) return a; return b; }",
    setup: "LINK = NODE(1);",
    locals: "Node near = NODE(0), far = NODE(p & 1u);",
    templates: &[
        (
            Statement,
            &[
                "$P = $p;",
                "$P.m[$3] = $t;",
                "$T = wrap($^T + $t);",
                "$M = $m;",
                "$R = $r;",
                "x += atomicAdd($P.s[$4], $u);",
                "{ vec3 held = $T; @ $^T = wrap(held + $t); }",
            ],
        ),
        (
            Pointer,
            &["$P", "NODE($2)", "($b ? $p : $p)", "choose($p, $p, $u)"],
        ),
        (
            Uint,
            &["$U", "uint(int($F))", "$p.s[$4]", "uint(int($t.y))"],
        ),
        (Bool, &["(uint64_t($P) == uint64_t($P))", "($F < $f)"]),
        (PointerPlace, &["near", "near", "near", "far", "LINK"]),
        (UintPlace, &["$P.s[$4]"]),
        (FloatPlace, &["$P.m[$3][$3]"]),
        (TriplePlace, &["$P.m[$3]"]),
        (MatrixPlace, &["$P.m"]),
        (RecordPlace, &["$P.record"]),
    ],
    ..EMPTY
};

pub static DESCRIPTOR_ARRAYS: Topic = Topic {
    declarations: "#extension GL_EXT_nonuniform_qualifier : require
layout(std430, binding = 8) buffer Bank { uvec4 v[4]; } banks[2];
layout(std140, binding = 9) uniform Option { uvec4 v[2]; } options[2];",
    templates: &[
        (
            Statement,
            &["$U = $u;", "$V = $v;", "x += options[$d].v[$2].$c;"],
        ),
        (Uint, &["$U", "options[$d].v[$2].$c", "($b ? $U : $U)"]),
        (UintPlace, &["banks[$d].v[ID].$c"]),
        (VectorPlace, &["banks[$d].v[ID]"]),
        (
            DescriptorIndex,
            &[
                "$a",
                "$a",
                "nonuniformEXT(x & 1u)",
                "nonuniformEXT(ID >> 1)",
            ],
        ),
    ],
    ..EMPTY
};

/// Images have four by four texels, and samples hit their centres. Coordinates have no branches, or
/// glslang itself would load an image in one block and use it in another.
pub static IMAGES: Topic = Topic {
    needs: &[&FLOATS],
    declarations: "layout(binding = 10) uniform sampler2D pictures[2];
layout(binding = 11) uniform texture2D sheet;
layout(binding = 12) uniform sampler nearest;
layout(binding = 13, r32ui) uniform uimage2D canvas;
#define CENTRE(column, row) (vec2(column & 3u, uint(row)) * 0.25 + 0.125)
vec3 look(sampler2D picture, uint a) { vec3 seen = texelFetch(picture, ivec2(a & 3u, 0), 0).xyz; if (seen.x > 3.0) return seen; return textureLod(picture, CENTRE(a, 1), 0.0).zyx; }",
    templates: &[
        (
            Statement,
            &[
                "imageStore(canvas, ivec2($4, ID), uvec4($U));",
                "x += imageAtomicAdd(canvas, ivec2($4, ID), $U);",
                "$T = textureLod($X, CENTRE($U, $4), 0.0).xyz;",
                "f = textureLod($X, CENTRE(x, $4), 0.0).w; @ u = textureLod($^X, CENTRE(y, $4), 0.0).xyz;",
            ],
        ),
        (Derivative, &["slopes = texture($X, CENTRE($U, ID)).xyz;"]),
        (
            Uint,
            &[
                "imageLoad(canvas, ivec2($4, ID)).x",
                "uint(textureSize($X, 0).x)",
                "uint(int($f))",
            ],
        ),
        (Float, &["texelFetch($X, ivec2($4, $4), 0).$c", "$t.x"]),
        (Triple, &["textureLod($X, CENTRE(x, $4), 0.0).xyz", "look(pictures[$a], $u)"]),
        (Texture, &["pictures[$d]", "pictures[0]", "sampler2D(sheet, nearest)"]),
    ],
    ..EMPTY
};
