/* Moves a box between memory and a file. The box is cut into runs that are contiguous in the file,
   neighbouring runs make one call, and several threads keep the disk's queue full. */
#pragma once

#include "copy.h"
#include "files.h"

void transfer_box(const File *file, const Window *window, const View *view, const Box *box,
                  bool writes);

/* Moves the next `size` bytes of a file that is a plain sequence of them. */
void transfer_bytes(File *file, char *bytes, long size, bool writes);
