extern double gain, tab[4];
_Pragma("omp threadprivate(gain, tab)")
