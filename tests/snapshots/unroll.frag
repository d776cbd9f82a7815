// prepare: to-ssa, simplify, dead-code
void main() { for (int i = 0; i < 2; i++) x = float(i); }

/* before
fn @0.main() -> void {
  Loop 0 { L0(%0: i32 = 0i)
    %1: bool = SLessThan %0 2i
    If %1 0 {
      Jump L1
    } {
      Jump L2
    } L1
    %2: f32 = ConvertSToF %0
    Store @1.x %2
    %3: i32 = IAdd %0 1i
    Jump L0 %3
  } L2
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: bool = SLessThan 0i 2i
  %1: f32 = ConvertSToF 0i
  Store @1.x %1
  %2: i32 = IAdd 0i 1i
  %3: bool = SLessThan %2 2i
  %4: f32 = ConvertSToF %2
  Store @1.x %4
  %5: i32 = IAdd %2 1i
  %6: bool = SLessThan %5 2i
  Return
}
*/
