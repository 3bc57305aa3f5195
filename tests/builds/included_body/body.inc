return x * 12.5 - 4;
