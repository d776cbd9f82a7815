float f() { return a; }
float g() { return a; }
void main() { x = f() + g(); }

/* before
fn @0.main() -> void {
  %0: f32 = FunctionCall @1.f(
  %1: f32 = FunctionCall @2.g(
  %2: f32 = FAdd %0 %1
  Store @3.x %2
  Return
}

fn @1.f(() -> f32 {
  %0: f32 = Load @4.a
  ReturnValue %0
}

fn @2.g(() -> f32 {
  %0: f32 = Load @4.a
  ReturnValue %0
}
*/

/* after
fn @0.main() -> void {
  %0: f32 = FunctionCall @1.f(
  %1: f32 = FunctionCall @1.f(
  %2: f32 = FAdd %0 %1
  Store @2.x %2
  Return
}

fn @1.f(() -> f32 {
  %0: f32 = Load @3.a
  ReturnValue %0
}

fn @4.g(() -> f32 {
  %0: f32 = Load @3.a
  ReturnValue %0
}
*/
