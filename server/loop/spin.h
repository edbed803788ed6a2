/* Waking a thread costs more than a small job does. So where cores are to spare, a thread that
 * expects work soon polls for it for a short time before it sleeps. Any thread. */
#pragma once

#include <stdbool.h>

/* When a spin that starts now must end, by now_ms(). */
double spin_deadline(void);
/* Whether to go on spinning. Never on a host with few cores, or while they are all in use. */
bool spin_lasts(double deadline_ms);
/* Between two polls. */
void spin_yield(void);
