// prepare: inline, remove-unused
void f() { if (n > 0) return; y = b; }
void main() { f(); x = a; }

/* before
fn @0.main() -> void {
  %0: i32 = Load @1.n
  %1: bool = SGreaterThan %0 0i
  Scope {
    If %1 0 {
      Jump L0
    } {
      Jump L1
    } L1
    %2: f32 = Load @2.b
    Store @3.y %2
    Jump L0
  } L0
  %3: f32 = Load @4.a
  Store @5.x %3
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: i32 = Load @1.n
  %1: bool = SGreaterThan %0 0i
  If %1 0 {
    Jump L0
  } {
    %2: f32 = Load @2.b
    Store @3.y %2
    Jump L0
  } L0
  %3: f32 = Load @4.a
  Store @5.x %3
  Return
}
*/
