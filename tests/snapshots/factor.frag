// prepare: to-ssa, simplify, dead-code
void main() { if (n > 0) x = a; else x = b; }

/* before
fn @0.main() -> void {
  %0: i32 = Load @1.n
  %1: bool = SGreaterThan %0 0i
  If %1 0 {
    %2: f32 = Load @2.a
    Store @3.x %2
    Jump L0
  } {
    %3: f32 = Load @4.b
    Store @3.x %3
    Jump L0
  } L0
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: i32 = Load @1.n
  %1: bool = SGreaterThan %0 0i
  If %1 0 {
    %2: f32 = Load @2.a
    Jump L0 %2
  } {
    %3: f32 = Load @3.b
    Jump L0 %3
  } L0(%4: f32)
  Store @4.x %4
  Return
}
*/
