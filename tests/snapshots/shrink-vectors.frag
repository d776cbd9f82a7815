// The first run only makes the unread lanes undefined.
// prepare: shrink-vectors
void main() { x = (vec2(a, b) * vec2(b, 2)).y; }

/* before
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: f32 = Load @2.b
  %2: f32x2 = CompositeConstruct undef %1
  %3: f32 = Load @2.b
  %4: f32x2 = CompositeConstruct undef 2.0
  %5: f32x2 = FMul %2 %4
  %6: f32 = CompositeExtract %5 1
  Store @3.x %6
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: f32 = Load @2.b
  %2: f32x2 = CompositeConstruct undef %1
  %3: f32 = Load @2.b
  %4: f32x2 = CompositeConstruct undef 2.0
  %5: f32 = CompositeExtract %2 1
  %6: f32 = CompositeExtract %4 1
  %7: f32 = FMul %5 %6
  %8: f32x2 = CompositeConstruct %7 %7
  %9: f32 = CompositeExtract %8 1
  Store @3.x %9
  Return
}
*/
