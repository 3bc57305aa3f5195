double weight(int i) { return i * 0.5; }
