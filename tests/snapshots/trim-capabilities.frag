// prepare: dead-code, remove-unused
// disassembly: OpCapability
void main() { double unused = a; x = b; }

/* before
OpCapability Shader
OpCapability Float64
*/

/* after
OpCapability Shader
*/
