void main() { dst.f[0] = src.f[0]; }

/* before
@0.src: &StorageBuffer Struct@1.In = Variable [restrict]

fn @2.main() -> void {
  %0: &StorageBuffer [f32x4; 16] = AccessChain @0.src 0i
  %1: &StorageBuffer f32x4 = AccessChain %0 0i
  %2: f32x4 = Load %1
  %3: &StorageBuffer [f32x4; 16] = AccessChain @3.dst 0i
  %4: &StorageBuffer f32x4 = AccessChain %3 0i
  Store %4 %2
  Return
}
*/

/* after
@0.src: &StorageBuffer Struct@1.In = Variable [read_only] [restrict]

fn @2.main() -> void {
  %0: &StorageBuffer [f32x4; 16] = AccessChain @0.src 0i
  %1: &StorageBuffer f32x4 = AccessChain %0 0i
  %2: f32x4 = Load %1
  %3: &StorageBuffer [f32x4; 16] = AccessChain @3.dst 0i
  %4: &StorageBuffer f32x4 = AccessChain %3 0i
  Store %4 %2
  Return
}
*/
