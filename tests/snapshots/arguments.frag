float f(const float used, const float same, const float unused) { return used * same; }
void main() { x = f(a, 3, b); }

/* before
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: f32 = Load @2.b
  %2: f32 = FunctionCall @3.f(f1;f1;f1; %0 3.0 %1
  Store @4.x %2
  Return
}

fn @3.f(f1;f1;f1;(%0.used: f32, %1.same: f32, %2.unused: f32) -> f32 {
  %3: f32 = FMul %0.used %1.same
  ReturnValue %3
}
*/

/* after
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: f32 = Load @2.b
  %2: f32 = FunctionCall @3.f(f1;f1;f1; %0
  Store @4.x %2
  Return
}

fn @3.f(f1;f1;f1;(%0.used: f32) -> f32 {
  %1: f32 = FMul %0.used 3.0
  ReturnValue %1
}
*/
