float f(const float t) { return sin(t); }
void main() { x = f(a); }

/* before
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: f32 = FunctionCall @2.f(f1; %0
  Store @3.x %1
  Return
}

fn @2.f(f1;(%0.t: f32) -> f32 {
  %1: f32 = Sin %0.t
  ReturnValue %1
}
*/

/* after
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: f32 = PureCall @2.f(f1; %0
  Store @3.x %1
  Return
}

fn @2.f(f1;(%0.t: f32) -> f32 {
  %1: f32 = Sin %0.t
  ReturnValue %1
}
*/
