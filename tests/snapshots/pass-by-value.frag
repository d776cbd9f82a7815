float square(float t) { return t * t; }
void main() { x = square(a); }

/* before
fn @0.main() -> void {
  %0.param: &Function f32 = Variable
  %1: f32 = Load @1.a
  Store %0.param %1
  %2: f32 = FunctionCall @2.square(f1; %0.param
  Store @3.x %2
  Return
}

fn @2.square(f1;(%0.t: &Function f32) -> f32 {
  %1: f32 = Load %0.t
  %2: f32 = Load %0.t
  %3: f32 = FMul %1 %2
  ReturnValue %3
}
*/

/* after
fn @0.main() -> void {
  %0.param: &Function f32 = Variable
  %1: f32 = Load @1.a
  Store %0.param %1
  %2: f32 = Load %0.param
  %3: f32 = FunctionCall @2.square(f1; %2
  Store @3.x %3
  Return
}

fn @2.square(f1;(%0.t: f32) -> f32 {
  %1: &Function f32 = Variable
  Store %1 %0.t
  %2: f32 = Load %1
  %3: f32 = Load %1
  %4: f32 = FMul %2 %3
  ReturnValue %4
}
*/
