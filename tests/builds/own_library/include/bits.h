double parity(double);
