void main() { x = a; y = x; }

/* before
fn @0.main() -> void {
  %0: f32 = Load @1.a
  Store @2.x %0
  %1: f32 = Load @2.x
  Store @3.y %1
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: f32 = Load @1.a
  Store @2.x %0
  Store @3.y %0
  Return
}
*/
