// prepare: to-ssa, simplify, dead-code
layout(location = 3) out vec2 pair;
void main() { vec2 t = v.xy; pair = vec2(t.x * 2, t.y * 3); }

/* before
fn @0.main() -> void {
  %0: f32x4 = Load @1.v
  %1: f32 = CompositeExtract %0 0
  %2: f32 = FMul %1 2.0
  %3: f32 = CompositeExtract %0 1
  %4: f32 = FMul %3 3.0
  %5: f32x2 = CompositeConstruct %2 %4
  Store @2.pair %5
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: f32x4 = Load @1.v
  %1: f32 = CompositeExtract %0 0
  %2: f32 = FMul %1 2.0
  %3: f32 = CompositeExtract %0 1
  %4: f32 = FMul %3 3.0
  %5: f32x2 = CompositeConstruct %1 %3
  %6: f32x2 = CompositeConstruct 2.0 3.0
  %7: f32x2 = FMul %5 %6
  %8: f32x2 = CopyObject %7
  Store @2.pair %8
  Return
}
*/
