// never: Private|OpVariable .* Function
uint state = 7;
uint next() { state = state * 5 + src.u[0].x; return state; }
void main() { dst.u[0].x = next(); }
