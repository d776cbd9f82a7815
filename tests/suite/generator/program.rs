//! Makes a random compute or vertex shader from a seed.
//!
//! Programs end, have no undefined behaviour and no races, and compute only what is exact. Any
//! statement can be deleted, since all variables are declared and set at the top of a function.

use crate::vulkan::Work;
use std::fmt;

pub const INVOCATIONS: usize = 4;
pub const SOURCE_WORDS: usize = 32;
/// `Slot` has 20 words, and a total follows the slots.
pub const RESULT_WORDS: usize = INVOCATIONS * 20 + 4;

/// The invocations form one workgroup, or one each, which the driver compiles much faster.
const TOGETHER: &str = "layout(local_size_x = 4) in;
#define ID gl_LocalInvocationIndex
#define NEXT (3u - ID)";
const APART: &str = "layout(local_size_x = 1) in;
#define ID gl_WorkGroupID.x
#define NEXT ID";
/// In a vertex shader, what a workgroup would share is private.
const VERTEX: &str = "invariant gl_Position;
#define ID uint(gl_VertexIndex)
#define NEXT ID
#define gl_LocalInvocationIndex 0u
#define shared
#define barrier() gl_Position = vec4(q), gl_PointSize = 1.0
#define atomicXor(place, value) (place ^= value)
#define atomicExchange(place, value) (place += value)";

pub fn work(seed: u64) -> Work {
    match seed % 10 {
        0 | 5 => Work::Workgroups(1),
        7 => Work::Vertices(INVOCATIONS as u32),
        _ => Work::Workgroups(INVOCATIONS as u32),
    }
}

const EXTENSIONS: &str = "#extension GL_EXT_control_flow_attributes : require
#extension GL_ARB_gpu_shader_int64 : require";
const PRELUDE: &str = "
layout(constant_id = 0) const uint K = 3;
layout(constant_id = 1) const bool B = false;
struct Slot { uvec4 v[3]; uint s[8]; };
layout(std430, binding = 0) readonly buffer Source { uvec4 v[8]; } src;
layout(std430, binding = 3) readonly restrict buffer Table { uint spare, a, b, c, row[4], last; } table;
layout(std430, binding = 1) buffer Result { Slot slots[4]; uint total; } dst;
layout(std430, binding = 2) buffer Alias { Slot slots[4]; } alias;
struct S { uint a; uvec4 v; uint r[2]; };
struct Tile { uint total; uvec4 cells[4]; uint spare[4]; };
shared Tile tile;
shared uvec4 lanes[4];
uint g = 5u;
uvec4 h[2] = uvec4[](uvec4(1, 2, 3, 4), uvec4(9));
const uint DIGITS[4] = uint[](3u, 1u, 4u, 1u);
uint pick(uint a, uint b) { [[dont_flatten]] if (a > b) b = b * 5u + a; return b ^ (b >> 7) ^ (b >> 11); }
uint twin(uint a, uint b) { [[dont_flatten]] if (a > b) b = b * 5u + a; return b ^ (b >> 7) ^ (b >> 11); }
void step_on(inout uint a, uint b) { if (b > 3u) return; a = pick(b, a) + table.b; }
#define OWN dst.slots[ID]
#define TWIN alias.slots[ID]
#define CELL tile.cells[ID]
";

/// A line, with the statements in its block if it opens one.
#[derive(Clone)]
pub struct Statement {
    head: String,
    body: Vec<Statement>,
    tail: String,
    is_required: bool,
}

#[derive(Clone)]
pub struct Program(Statement);

fn line(text: impl Into<String>) -> Statement {
    block(text, Vec::new(), "")
}

fn block(head: impl Into<String>, body: Vec<Statement>, tail: impl Into<String>) -> Statement {
    Statement {
        head: head.into(),
        body,
        tail: tail.into(),
        is_required: false,
    }
}

impl Statement {
    fn required(self) -> Self {
        Self {
            is_required: true,
            ..self
        }
    }

    /// Deletes the optional statement that is `skip` places further on.
    fn delete(&mut self, skip: &mut usize) -> bool {
        for index in 0..self.body.len() {
            if !self.body[index].is_required {
                let Some(rest) = skip.checked_sub(1) else {
                    self.body.remove(index);
                    return true;
                };
                *skip = rest;
            }
            if self.body[index].delete(skip) {
                return true;
            }
        }
        false
    }

    fn write(&self, f: &mut fmt::Formatter, indent: usize) -> fmt::Result {
        writeln!(f, "{:indent$}{}", "", self.head)?;
        self.body
            .iter()
            .try_for_each(|statement| statement.write(f, indent + 2))?;
        if self.tail.is_empty() {
            Ok(())
        } else {
            writeln!(f, "{:indent$}{}", "", self.tail)
        }
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.write(f, 0)
    }
}

impl Program {
    pub fn new(seed: u64) -> Self {
        let mut generator = Generator {
            rng: fastrand::Rng::with_seed(seed),
            callees: 0,
            loops: 0,
            breakable: false,
            fuel: 0,
            theme: 0,
            condition: "B".into(),
            expression: "K".into(),
        };
        let mut functions: Vec<_> = (0..generator.rng.usize(1..4))
            .map(|index| generator.function(index))
            .collect();
        functions.push(generator.main(functions.len()));
        let (stage, layout) = match work(seed) {
            Work::Workgroups(1) => ("compute", TOGETHER),
            Work::Workgroups(_) => ("compute", APART),
            Work::Vertices(_) => ("vertex", VERTEX),
        };
        Self(block(
            format!("#version 450\n#pragma shader_stage({stage})\n{EXTENSIONS}\n{layout}{PRELUDE}"),
            functions,
            "",
        ))
    }

    /// Deletes statements for as long as the program still fails.
    pub fn shrink(mut self, fails: impl Fn(&Self) -> bool) -> Self {
        let mut position = 0;
        loop {
            let mut smaller = self.clone();
            match smaller.0.delete(&mut { position }) {
                true if fails(&smaller) => self = smaller,
                true => position += 1,
                false => return self,
            }
        }
    }
}

struct Generator {
    rng: fastrand::Rng,
    /// How many functions may be called.
    callees: usize,
    /// How many loops are open. Each has a counter of its own, which nothing else assigns.
    loops: usize,
    breakable: bool,
    /// How many more statements the function gets.
    fuel: usize,
    /// A function favours one kind of storage, so that its accesses meet.
    theme: usize,
    /// The last condition, to be used again.
    condition: String,
    /// Likewise an expression.
    expression: String,
}

impl Generator {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    /// Fills the holes of one template: `$u`, `$b` and `$v` are expressions, `$U` and `$V` places,
    /// `$k` a constant, `$c` a component, `$s` a swizzle, and a digit an index below it.
    fn expand(&mut self, templates: &[&str], depth: usize) -> String {
        let mut parts = self.pick(templates).split('$');
        let mut text = parts.next().unwrap_or_default().to_string();
        for part in parts {
            let (hole, rest) = part.split_at(1);
            let inner = depth.saturating_sub(1);
            text += &match hole {
                "u" => self.uint(inner),
                "b" => self.bool(inner),
                "v" => self.vector(inner),
                "U" => self.uint_place(),
                "V" => self.vector_place(),
                "k" => format!(
                    "{}u",
                    self.pick(&[0, 0, 1, 1, 2, 3, 4, 7, 8, 31, 255, 1 << 31, u32::MAX])
                ),
                "c" => self.pick(&["x", "x", "y", "z", "w"]).into(),
                "s" => self.pick(&["xy", "zw", "yx", "wx"]).into(),
                bound => self.index(bound.parse().unwrap()),
            };
            text += rest;
        }
        text
    }

    fn index(&mut self, bound: u32) -> String {
        match self.rng.u8(..8) {
            0 => format!("{} % {bound}u", self.pick(&["x", "y", "p", "ID"])),
            1 | 2 if self.loops > 0 => format!("i{} % {bound}u", self.rng.usize(..self.loops)),
            _ => self.rng.u32(..bound).to_string(),
        }
    }

    fn themed(&mut self, themes: &[&[&str]; 5]) -> String {
        let theme =
            self.pick(&[0, 0, self.theme, self.theme, self.theme, self.theme + 1]) % themes.len();
        self.expand(themes[theme], 0)
    }

    fn uint_place(&mut self) -> String {
        self.themed(&[
            &["x", "y", "p", "q", "v.$c", "v[$4]"],
            &[
                "s[$2].a",
                "s[$2].r[$2]",
                "s[$2].v.$c",
                "t[$3].$c",
                "t[$3][$4]",
            ],
            &["OWN.s[$4]", "TWIN.s[$4]", "OWN.v[$3].$c", "TWIN.v[$3].$c"],
            &["CELL.$c", "lanes[ID].$c"],
            &["g", "h[$2].$c"],
        ])
    }

    fn vector_place(&mut self) -> String {
        self.themed(&[
            &["v", "w"],
            &["s[$2].v", "t[$3]"],
            &["OWN.v[$3]", "TWIN.v[$3]"],
            &["CELL", "lanes[ID]"],
            &["h[$2]"],
        ])
    }

    fn uint(&mut self, depth: usize) -> String {
        if depth == 0 || self.rng.u8(..4) == 0 {
            let counter = if self.loops > 0 {
                format!("i{}", self.rng.usize(..self.loops))
            } else {
                "K".into()
            };
            return self.expand(
                &[
                    "$U",
                    "$U",
                    "$U",
                    "$k",
                    "src.v[$8].$c",
                    &counter,
                    "table.row[$4]",
                    "DIGITS[$4]",
                ],
                0,
            );
        }
        if self.rng.u8(..4) == 0 && self.expression.len() < 48 {
            return self.expression.clone();
        }
        self.expression = self.expand(
            &[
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
                "(pick(x, y) - twin(x, $U))",
            ],
            depth,
        );
        self.expression.clone()
    }

    fn bool(&mut self, depth: usize) -> String {
        match self.rng.u8(..8) {
            0 => self.condition.clone(),
            _ if depth == 0 => self.expand(
                &["b", "B", "($U < $U)", "(($U & 1u) == 0u)", "($U == $k)"],
                0,
            ),
            _ => self.expand(
                &[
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
                    "(v.x == $k || v.y == $k)",
                    "b",
                ],
                depth,
            ),
        }
    }

    fn vector(&mut self, depth: usize) -> String {
        match depth {
            0 => self.expand(
                &[
                    "$V",
                    "$V",
                    "src.v[$8]",
                    "uvec4($k, $k, 1u, 2u)",
                    "uvec4($U)",
                ],
                0,
            ),
            _ => self.expand(
                &[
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
                    "uvec4(w.x * 3u >> 1, w.y * $k >> 2, w.z * x >> 3, w.w * 5u >> $8)",
                    "$V",
                ],
                depth,
            ),
        }
    }

    fn statements(&mut self, depth: usize) -> Vec<Statement> {
        let mut statements: Vec<_> = (0..self.rng.usize(1..4))
            .filter_map(|_| self.statement(depth))
            .collect();
        let exits = [
            ("return $u;", true),
            ("break;", self.breakable),
            ("break;", self.breakable),
            ("continue;", self.loops > 0),
        ];
        if let (exit, true) = self.pick(&exits)
            && self.rng.u8(..3) == 0
        {
            statements.push(line(self.expand(&[exit], 2)));
        }
        statements
    }

    fn statement(&mut self, depth: usize) -> Option<Statement> {
        self.fuel = self.fuel.checked_sub(1)?;
        Some(match self.rng.u8(..if depth < 4 { 22 } else { 13 }) {
            0..=9 => line(self.expand(
                &[
                    "$U = $u;",
                    "$U = $u;",
                    "$U += $u;",
                    "$U = $k;",
                    "$V = $v;",
                    "$V.$s = $v.$s;",
                    "$V.xyz = $v.wzy;",
                    "b = $b;",
                    "b = true;",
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
                    "if ($b) OWN.s[0] = $u; else OWN.s[0] = $u;",
                    "{ uint row[4] = table.row; x += row[y % 4u]; }",
                    // Indices that may fold to constants out of range, where they are not used.
                    "{ int n = int($u) - 1; if (n >= 0 && n < 2) v[n] = t[n][n] + s[n].r[n] + w[n]; }",
                    "if (ID > 99u) { int n = int($k); w[n] = DIGITS[n] + v[n]; OWN.v[n][n] = h[n].x + lanes[n][n]; t[n] = w; }",
                    "[[unroll]] for (uint j = 0u; j < 3u; j++) OWN.s[j] += t[j].$c * ($u >> j);",
                ],
                3,
            )),
            10..=12 if self.callees > 0 => {
                let call = format!("y ^= f{}($u, $U);", self.rng.usize(..self.callees));
                line(self.expand(&[&call], 2))
            }
            10..=12 => line(self.expand(&["x = x * 3u + $u;"], 2)),
            13..=17 => self.branch(depth),
            18..=20 if self.loops < 2 => self.repetition(depth),
            _ => self.switch(depth),
        })
    }

    fn branch(&mut self, depth: usize) -> Statement {
        self.condition = self.bool(1);
        let then = block(
            format!("if ({}) {{", self.condition),
            self.statements(depth + 1),
            "}",
        );
        match self.rng.bool() {
            true => block(
                "",
                vec![
                    then.required(),
                    block("else {", self.statements(depth + 1), "}"),
                ],
                "",
            ),
            false => then,
        }
    }

    fn repetition(&mut self, depth: usize) -> Statement {
        let (head, tail) = self.pick(&[
            ("for (uint I = 0u; I < N; I++) {", "}"),
            ("[[unroll]] for (uint I = 0u; I < N; I++) {", "}"),
            ("for (uint I = N; int(I) > 0; I -= 2u, x += I) {", "}"),
            ("{ uint I = 0u; do {", "} while (++I < N); }"),
            ("{ uint I = 0u; while (true) { if (I++ >= N) break;", "} }"),
            ("{ uint I = 0u; bool again = false; while (true) { if (again) I++; else q++; again = true; if (I >= N) break;", "} }"),
            ("{ uint I = 0u, last = 0u; bool first = true; for (;; I++, first = false, last = y) { q += (first ? 7u : I) ^ (last + 4u); if (I >= N) break;", "} }"),
        ]);
        let bound = self.expand(&["1u", "2u", "3u", "K", "(src.v[$8].$c & 3u)", "ID"], 0);
        let fill = |text: &str| {
            text.replace("I ", "# ")
                .replace("I+", "#+")
                .replace("I)", "#)")
                .replace("+I", "+#")
                .replace('N', &bound)
                .replace('#', &format!("i{}", self.loops))
        };
        let (head, tail) = (fill(head), fill(tail));
        let outer = (
            std::mem::replace(&mut self.breakable, true),
            self.condition.clone(),
            self.expression.clone(),
        );
        self.loops += 1;
        let body = self.statements(depth + 1);
        self.loops -= 1;
        (self.breakable, self.condition, self.expression) = outer;
        block(head, body, tail)
    }

    fn switch(&mut self, depth: usize) -> Statement {
        let head = self.expand(&["switch ($u & 3u) {", "switch ($k) {"], 2);
        let mut labels = [
            "case 0u: {",
            "case 1u: case 7u: {",
            "case 2u: {",
            "default: {",
        ];
        self.rng.shuffle(&mut labels);
        let outer = std::mem::replace(&mut self.breakable, true);
        let count = self.rng.usize(1..=labels.len());
        let cases = labels[..count].iter().map(|&label| {
            block(
                label,
                self.statements(depth + 1),
                self.pick(&["}", "} break;", "} break;"]),
            )
        });
        let cases = cases.collect();
        self.breakable = outer;
        block(head, cases, "}")
    }

    fn function(&mut self, index: usize) -> Statement {
        (self.callees, self.fuel, self.theme, self.condition) = (
            index,
            self.rng.usize(3..14),
            self.rng.usize(..5),
            "b".into(),
        );
        self.expression = "p".into();
        let locals = "uint x = p, y = src.v[ID].y; bool b = x > y; uint64_t l = 1ul; uvec4 v = src.v[ID], w = uvec4(2), e[3], t[3] = uvec4[](v, w, uvec4(p));";
        let structs = "S s[2] = S[](S(1u, v, uint[](2u, 3u)), S(q, w, uint[](x, y)));";
        let mut body = vec![line(locals).required(), line(structs).required()];
        body.extend(std::iter::from_fn(|| self.statement(0)));
        body.push(
            line(self.expand(
                &[
                    "return x;",
                    "return x ^ y ^ $u ^ uint(b);",
                    "return $u + uint(l >> 31) + $v.$c;",
                ],
                2,
            ))
            .required(),
        );
        block(format!("uint f{index}(uint p, inout uint q) {{"), body, "}").required()
    }

    /// Each invocation keeps to its own memory, but between two barriers reads its neighbour's.
    fn main(&mut self, functions: usize) -> Statement {
        let start = "uint q = ID; CELL = src.v[ID + 4u]; lanes[ID] = src.v[ID]; if (gl_LocalInvocationIndex == 0u) tile.total = 0u; barrier();";
        let mut body = vec![line(start).required()];
        for (phase, callee) in [functions - 1, self.rng.usize(..functions)]
            .into_iter()
            .enumerate()
            .take(self.rng.usize(1..3))
        {
            body.push(line(format!(
                "OWN.s[{}] += f{callee}(src.v[ID].x, q);",
                4 + phase
            )));
            body.push(line(self.expand(
                &["barrier(); q += tile.cells[NEXT].$c + lanes[NEXT].$c + tile.total; barrier();"],
                0,
            )));
        }
        body.push(line(
            self.expand(&["OWN.s[7] ^= q + g + h[ID & 1u].$c;"], 0),
        ));
        block("void main() {", body, "}").required()
    }
}
