void main() { float t = a; if (n > 0) t = b; x = t; }

/* before
fn @0.main() -> void {
  %0.t: &Function f32 = Variable
  %1: f32 = Load @1.a
  Store %0.t %1
  %2: i32 = Load @2.n
  %3: bool = SGreaterThan %2 0i
  If %3 0 {
    %4: f32 = Load @3.b
    Store %0.t %4
    Jump L0
  } {
    Jump L0
  } L0
  %5: f32 = Load %0.t
  Store @4.x %5
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: i32 = Load @2.n
  %2: bool = SGreaterThan %1 0i
  If %2 0 {
    %3: f32 = Load @3.b
    Jump L0 %3
  } {
    Jump L0 %0
  } L0(%4: f32)
  Store @4.x %4
  Return
}
*/
