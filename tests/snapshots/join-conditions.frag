// prepare: to-ssa, simplify, dead-code
void main() { float t = a; if (t > 0) { if (t < 1) x = t; } }

/* before
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: bool = FOrdGreaterThan %0 0.0
  If %1 0 {
    %2: bool = FOrdLessThan %0 1.0
    If %2 0 {
      Store @2.x %0
      Jump L0
    } {
      Jump L0
    } L0
    Jump L1
  } {
    Jump L1
  } L1
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: bool = FOrdGreaterThan %0 0.0
  %2: bool = FOrdLessThan %0 1.0
  %3: bool = LogicalAnd %1 %2
  If %3 0 {
    Store @2.x %0
    Jump L0
  } {
    Jump L0
  } L0
  Return
}
*/
