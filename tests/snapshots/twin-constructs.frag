// prepare: to-ssa, simplify, dead-code
void main() {
    float t = a, s = t, r = t;
    if (t > 0) s = sin(t);
    if (t > 0) r = sin(t);
    x = s + r;
}

/* before
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: bool = FOrdGreaterThan %0 0.0
  If %1 0 {
    %2: f32 = Sin %0
    Jump L0 %2
  } {
    Jump L0 %0
  } L0(%3: f32)
  If %1 0 {
    %4: f32 = Sin %0
    Jump L1 %4
  } {
    Jump L1 %0
  } L1(%5: f32)
  %6: f32 = FAdd %3 %5
  Store @2.x %6
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: bool = FOrdGreaterThan %0 0.0
  If %1 0 {
    %2: f32 = Sin %0
    Jump L0 %2
  } {
    Jump L0 %0
  } L0(%3: f32)
  %4: f32 = FAdd %3 %3
  Store @2.x %4
  Return
}
*/
