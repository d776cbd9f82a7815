// run: on the driver
// most: 1 OpVariable.* Function
// most: 1 OpStore
const uint TABLE[4] = uint[](3, 1, 4, 15);
void main() {
    uint i = gl_LocalInvocationIndex, sum = 0, own[4];
    own[0] = 3; own[1] = 1; own[2] = 4; own[3] = 15;
    for (uint j = 0; j < src.u[i].x; j++) sum += TABLE[j & 3] * TABLE[(i + j) & 3] + own[sum & 3];
    dst.u[i].x = sum;
}
