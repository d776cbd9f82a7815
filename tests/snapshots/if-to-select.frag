// prepare: to-ssa, simplify, dead-code
void main() { float t = a; if (n > 0) t += 1; x = t; }

/* before
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: i32 = Load @2.n
  %2: bool = SGreaterThan %1 0i
  If %2 0 {
    %3: f32 = FAdd %0 1.0
    Jump L0 %3
  } {
    Jump L0 %0
  } L0(%4: f32)
  Store @3.x %4
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: i32 = Load @2.n
  %2: bool = SGreaterThan %1 0i
  %3: f32 = FAdd %0 1.0
  %4: f32 = Select %2 %3 %0
  Store @3.x %4
  Return
}
*/
