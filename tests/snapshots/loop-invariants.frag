// prepare: to-ssa, simplify, dead-code
void main() { float s = a, t = b; do x += s * t; while (x < 9); }

/* before
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: f32 = Load @2.b
  Loop 0 { L0
    %2: f32 = FMul %0 %1
    %3: f32 = Load @3.x
    %4: f32 = FAdd %3 %2
    Store @3.x %4
    %5: f32 = Load @3.x
    %6: bool = FOrdLessThan %5 9.0
    If %6 0 {
      Jump L1
    } {
      Jump L2
    } L1
    Jump L0
  } L2
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: f32 = Load @2.b
  %2: f32 = FMul %0 %1
  Loop 0 { L0
    %3: f32 = Load @3.x
    %4: f32 = FAdd %3 %2
    Store @3.x %4
    %5: f32 = Load @3.x
    %6: bool = FOrdLessThan %5 9.0
    If %6 0 {
      Jump L1
    } {
      Jump L2
    } L1
    Jump L0
  } L2
  Return
}
*/
