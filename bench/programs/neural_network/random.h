#pragma once

void random_seed(unsigned long long seed);
float random_between(float low, float high);
