/* What a Sharing shows about its loop, in a C programmer's words. */
#pragma once

#include "model/verdict.h"
#include "parallel/sharing.h"

/* Corrects a verdict that the affine model could not reach, or made too severe. */
void sharing_judge(Sharing *sharing, Verdict *verdict);

/* Why the loop cannot be shared, or would not gain; else NULL. It lasts as long as the Sharing. */
const char *sharing_hindrance(const Sharing *sharing);

/* For a loop in which too much depends on what must stay in order. */
void sharing_obstruct_by_order(const Sharing *sharing, const Node *at);
