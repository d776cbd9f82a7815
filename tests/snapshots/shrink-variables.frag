void main() { vec4 t[8]; t[n] = v; x = t[2].z; }

/* before
fn @0.main() -> void {
  %0.t: &Function [f32x4; 8] = Variable
  %1: i32 = Load @1.n
  %2: f32x4 = Load @2.v
  %3: &Function f32x4 = AccessChain %0.t %1
  Store %3 %2
  %4: &Function f32x4 = AccessChain %0.t 2i
  %5: &Function f32 = AccessChain %4 2u
  %6: f32 = Load %5
  Store @3.x %6
  Return
}
*/

/* after
fn @0.main() -> void {
  %0.t: &Function [f32; 8] = Variable
  %1: i32 = Load @1.n
  %2: f32x4 = Load @2.v
  %3: &Function f32 = AccessChain %0.t %1
  %4: f32 = CompositeExtract %2 2
  Store %3 %4
  %5: &Function f32 = AccessChain %0.t 2i
  %6: f32 = Load %5
  Store @3.x %6
  Return
}
*/
