// prepare: to-ssa, simplify, dead-code
void main() { float t[2]; [[unroll]] for (int i = 0; i < 2; i++) t[i] = a; x = t[1]; }

/* before
fn @0.main() -> void {
  %0.t: &Function [f32; 2] = Variable
  Loop 1 { L0(%1: i32 = 0i)
    %2: bool = SLessThan %1 2i
    If %2 0 {
      Jump L1
    } {
      Jump L2
    } L1
    %3: f32 = Load @1.a
    %4: &Function f32 = AccessChain %0.t %1
    Store %4 %3
    %5: i32 = IAdd %1 1i
    Jump L0 %5
  } L2
  %6: &Function f32 = AccessChain %0.t 1i
  %7: f32 = Load %6
  Store @2.x %7
  Return
}
*/

/* after
fn @0.main() -> void {
  %0.t: &Function [f32; 2] = Variable
  %1: bool = SLessThan 0i 2i
  %2: f32 = Load @1.a
  %3: &Function f32 = AccessChain %0.t 0i
  Store %3 %2
  %4: i32 = IAdd 0i 1i
  %5: bool = SLessThan %4 2i
  %6: f32 = Load @1.a
  %7: &Function f32 = AccessChain %0.t %4
  Store %7 %6
  %8: i32 = IAdd %4 1i
  %9: bool = SLessThan %8 2i
  %10: &Function f32 = AccessChain %0.t 1i
  %11: f32 = Load %10
  Store @2.x %11
  Return
}
*/
