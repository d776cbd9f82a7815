void main() { x = float((n + 3) - 1); y = a * b + b * a; }

/* before
fn @0.main() -> void {
  %0: i32 = Load @1.n
  %1: i32 = IAdd %0 3i
  %2: i32 = ISub %1 1i
  %3: f32 = ConvertSToF %2
  Store @2.x %3
  %4: f32 = Load @3.a
  %5: f32 = Load @4.b
  %6: f32 = FMul %4 %5
  %7: f32 = Load @4.b
  %8: f32 = Load @3.a
  %9: f32 = FMul %7 %8
  %10: f32 = FAdd %6 %9
  Store @5.y %10
  Return
}
*/

/* after
fn @0.main() -> void {
  %0: i32 = Load @1.n
  %1: i32 = IAdd %0 3i
  %2: i32 = IAdd %0 2i
  %3: f32 = ConvertSToF %2
  Store @2.x %3
  %4: f32 = Load @3.a
  %5: f32 = Load @4.b
  %6: f32 = FMul %4 %5
  %7: f32 = FAdd %6 %6
  Store @5.y %7
  Return
}
*/
