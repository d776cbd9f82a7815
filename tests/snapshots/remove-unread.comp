shared float t;
void main() { t = 1; }

/* before
fn @0.main() -> void {
  Store @1.t 1.0
  Return
}
*/

/* after
fn @0.main() -> void {
  Return
}
*/
