// prepare: to-ssa, simplify, dead-code
void main() {
    if (n == 3) x = float(n);
    if (n == 3) y = b;
}

/* before
fn @0.main() -> void {
  %0: i32 = Load @1.n
  %1: bool = IEqual %0 3i
  If %1 0 {
    %2: f32 = ConvertSToF %0
    Store @2.x %2
    Jump L0
  } {
    Jump L0
  } L0
  If %1 0 {
    %3: f32 = Load @3.b
    Store @4.y %3
    Jump L1
  } {
    Jump L1
  } L1
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: i32 = Load @1.n
  %1: bool = IEqual %0 3i
  If %1 0 {
    %2: f32 = ConvertSToF 3i
    Store @2.x %2
    %3: f32 = Load @3.b
    Store @4.y %3
    Jump L0
  } {
    Jump L0
  } L0
  Return
}
*/
