const float K[3] = float[](1, 2, 4);
void main() { x = K[n]; y = K[n + 1]; }

/* before
fn @0.main() -> void {
  %0.indexable: &Function [f32; 3] = Variable
  %1.indexable: &Function [f32; 3] = Variable
  %2: i32 = Load @1.n
  Store %0.indexable @2
  %3: &Function f32 = AccessChain %0.indexable %2
  %4: f32 = Load %3
  Store @3.x %4
  %5: i32 = Load @1.n
  %6: i32 = IAdd %5 1i
  Store %1.indexable @2
  %7: &Function f32 = AccessChain %1.indexable %6
  %8: f32 = Load %7
  Store @4.y %8
  Return
}
*/

/* after
fn @0.main() -> void {
  %0.indexable: &Function [f32; 3] = Variable
  %1.indexable: &Function [f32; 3] = Variable
  Store %0.indexable @1
  %2: i32 = Load @2.n
  %3: &Function f32 = AccessChain %0.indexable %2
  %4: &Function f32 = AccessChain %0.indexable %2
  %5: f32 = Load %4
  Store @3.x %5
  %6: i32 = Load @2.n
  %7: i32 = IAdd %6 1i
  %8: &Function f32 = AccessChain %1.indexable %7
  %9: &Function f32 = AccessChain %0.indexable %7
  %10: f32 = Load %9
  Store @4.y %10
  Return
}
*/
