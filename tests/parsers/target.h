/* Each file here feeds any bytes to one parser. The folder of the same name holds its seeds and
   past findings, which `make test` replays. Targets run in the project's root folder. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
