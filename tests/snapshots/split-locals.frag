void main() { float t[2]; t[0] = a; t[1] = b; x = t[1]; }

/* before
fn @0.main() -> void {
  %0.t: &Function [f32; 2] = Variable
  %1: f32 = Load @1.a
  %2: &Function f32 = AccessChain %0.t 0i
  Store %2 %1
  %3: f32 = Load @2.b
  %4: &Function f32 = AccessChain %0.t 1i
  Store %4 %3
  %5: &Function f32 = AccessChain %0.t 1i
  %6: f32 = Load %5
  Store @3.x %6
  Return
}
*/

/* after
fn @0.main() -> void {
  %0.t: &Function f32 = Variable
  %1.t: &Function f32 = Variable
  %2: f32 = Load @1.a
  Store %0.t %2
  %3: f32 = Load @2.b
  Store %1.t %3
  %4: f32 = Load %1.t
  Store @3.x %4
  Return
}
*/
