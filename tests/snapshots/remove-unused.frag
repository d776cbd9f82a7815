// prepare: simplify
#version 450
layout(location = 0) in float a;
layout(location = 0) out float x;
float f() { return a; }
void main() { if (false) x = f(); }

/* before
@0.a: &Input f32 = Variable [read_only]

fn @1.main() -> void {
  Return
}

fn @2.f(() -> f32 {
  %0: f32 = Load @0.a
  ReturnValue %0
}
*/

/* after
fn @0.main() -> void {
  Return
}
*/
