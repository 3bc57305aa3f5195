/* Names that can be compared by address. */
#pragma once

/* The one copy of `text`, which lives as long as the process; NULL for NULL. */
const char *intern(const char *text);
