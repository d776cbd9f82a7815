void main() { x = a; x = b; }

/* before
fn @0.main() -> void {
  %0: f32 = Load @1.a
  Store @2.x %0
  %1: f32 = Load @3.b
  Store @2.x %1
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: f32 = Load @2.b
  Store @3.x %1
  Return
}
*/
