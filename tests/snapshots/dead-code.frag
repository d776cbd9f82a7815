void main() { float t = sin(a); x = b; }

/* before
fn @0.main() -> void {
  %0.t: &Function f32 = Variable
  %1: f32 = Load @1.a
  %2: f32 = Sin %1
  Store %0.t %2
  %3: f32 = Load @2.b
  Store @3.x %3
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: f32 = Load @1.b
  Store @2.x %0
  Return
}
*/
