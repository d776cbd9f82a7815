float f() { return sin(a); }
void main() { x = f(); }

/* before
fn @0.main() -> void {
  %0: f32 = FunctionCall @1.f(
  Store @2.x %0
  Return
}

fn @1.f(() -> f32 {
  %0: f32 = Load @3.a
  %1: f32 = Sin %0
  ReturnValue %1
}
*/

/* after
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: f32 = Sin %0
  Store @2.x %1
  Return
}

fn @3.f(() -> f32 {
  %0: f32 = Load @1.a
  %1: f32 = Sin %0
  ReturnValue %1
}
*/
