/* Emits the code that asks the kernel about a hit: its task, its CPU and its site. */
#pragma once

#include "emit/fetch.h"

/* For FETCH_FACT and FETCH_PID_NUMBER. Each leaves the number in r0. */
void emit_fact(struct fetch_emitter *emitter, enum hit_fact fact);
void emit_pid_number(struct fetch_emitter *emitter, const struct fetch *fetch);
