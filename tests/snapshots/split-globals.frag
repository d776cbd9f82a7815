float t[2];
void main() { t[0] = a; t[1] = b; x = t[1]; }

/* before
fn @0.main() -> void {
  %0: f32 = Load @1.a
  %1: &Private f32 = AccessChain @2.t 0i
  Store %1 %0
  %2: f32 = Load @3.b
  %3: &Private f32 = AccessChain @2.t 1i
  Store %3 %2
  %4: &Private f32 = AccessChain @2.t 1i
  %5: f32 = Load %4
  Store @4.x %5
  Return
}
*/

/* after
@0.t: &Private f32 = Variable
@1.t: &Private f32 = Variable

fn @2.main() -> void {
  %0: f32 = Load @3.a
  Store @0.t %0
  %1: f32 = Load @4.b
  Store @1.t %1
  %2: f32 = Load @1.t
  Store @5.x %2
  Return
}
*/
