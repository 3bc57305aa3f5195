/* The ways to find parallel loops that `--strategy` names. */
#pragma once

typedef enum { STRATEGY_AUTO, STRATEGY_SLICES, STRATEGY_FREE } Strategy;
