#version 450
layout(location = 0) in float a;
layout(location = 0) invariant out float x;
layout(location = 1) out float y;
void main() { x = a * 2; y = a * 3; }

/* before
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: f32 = FMul %0 2.0
  Store @2.x %1
  %2: f32 = Load @1.a
  %3: f32 = FMul %2 3.0
  Store @3.y %3
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: f32 = Load @1.a [exact]
  %1: f32 = FMul %0 2.0 [exact]
  Store @2.x %1 [exact]
  %2: f32 = Load @1.a
  %3: f32 = FMul %2 3.0
  Store @3.y %3
  Return [exact]
}
*/
