// prepare: to-ssa, simplify, dead-code
layout(binding = 0) uniform U { vec4 light; };
void main() { vec4 t = light; x = t.y; }

/* before
fn @0.main() -> void {
  %0: &Uniform f32x4 = AccessChain @1. 0i
  %1: f32x4 = Load %0
  %2: f32 = CompositeExtract %1 1
  Store @2.x %2
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: &Uniform f32x4 = AccessChain @1. 0i
  %1: &Uniform f32 = AccessChain %0 1u
  %2: f32 = Load %1
  Store @2.x %2
  Return
}
*/
