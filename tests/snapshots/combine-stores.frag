void main() { color.x = a; color.z = b; }

/* before
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: &Output f32 = AccessChain @2.color 0u
  Store %1 %0
  %2: f32 = Load @3.b
  %3: &Output f32 = AccessChain @2.color 2u
  Store %3 %2
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: &Output f32 = AccessChain @2.color 0u
  %2: f32 = Load @3.b
  %3: &Output f32 = AccessChain @2.color 2u
  %4: f32x4 = CompositeInsert %0 undef 0
  %5: f32x4 = CompositeInsert %2 %4 2
  Store @2.color %5 mask=0b101
  Return
}
*/
