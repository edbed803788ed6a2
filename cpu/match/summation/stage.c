#include "cpu/match/summation/stage.h"

bool stage_run(struct call *call, struct stage *stage, struct portion *portion, double deadline_ms)
{
    struct preparation *first = &stage->preparation;
    if (first->next < first->units) {
        team_slice(call, &first->next, first->units, first->body, stage->context);
        return false;
    }
    if (stage->body) {
        if (portion_count(*portion))
            team_slice(call, &portion->next, portion->end, stage->body, stage->context);
        return !portion_count(*portion);
    }
    stage->portion = *portion;
    stage->next = 0;
    stage->end = portion_count(*portion);
    if (stage->rebalance && !stage->end && !cpu_workers_is_alone(&stage->workers))
        stage->rebalance(stage->context);
    cpu_workers_round(call, &stage->workers, deadline_ms);
    portion->next = portion_at(*portion, smaller(stage->next, stage->end));
    return stage->workers.ran_out;
}
