float t;
void main() { t = a; x = t; }

/* before
fn @0.main() -> void {
  %0: f32 = Load @1.a
  Store @2.t %0
  %1: f32 = Load @2.t
  Store @3.x %1
  Return
}
*/

/* after
fn @0.main() -> void {
  %0.t: &Function f32 = Variable
  %1: f32 = Load @1.a
  Store %0.t %1
  %2: f32 = Load %0.t
  Store @2.x %2
  Return
}
*/
