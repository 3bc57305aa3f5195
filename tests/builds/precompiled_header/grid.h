#pragma once
#include "hash.h"
struct grid {
  int cells[1000000];
};
