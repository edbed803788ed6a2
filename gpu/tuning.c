#include "gpu/tuning.h"

#include "runtime/tuning.h"

bool tuning_parse(struct tuning *tuning, const char *text, struct error *err)
{
#define THRESHOLD(name, standard, ...) tuning->name = (standard);
#include "gpu/thresholds.def"
    return tuning_change(tuning, text, err);
}

bool tuning_change(struct tuning *tuning, const char *text, struct error *err)
{
    const struct tunable tunables[] = {
#define THRESHOLD(name, standard, least, most) {#name, &tuning->name, least, most},
#include "gpu/thresholds.def"
        {0}};
    return tunables_read(tunables, text, REFUSE_UNKNOWN, err);
}
