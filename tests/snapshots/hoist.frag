// prepare: to-ssa, simplify, dead-code
void main() { float t = a; if (n > 0) x = sin(t); else y = sin(t); }

/* before
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: i32 = Load @2.n
  %2: bool = SGreaterThan %1 0i
  If %2 0 {
    %3: f32 = Sin %0
    Store @3.x %3
    Jump L0
  } {
    %4: f32 = Sin %0
    Store @4.y %4
    Jump L0
  } L0
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: i32 = Load @2.n
  %2: bool = SGreaterThan %1 0i
  %3: f32 = Sin %0
  If %2 0 {
    Store @3.x %3
    Jump L0
  } {
    Store @4.y %3
    Jump L0
  } L0
  Return
}
*/
