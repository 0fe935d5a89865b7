#include "profile/writer.h"

void profile_slice_free(struct profile_slice *slice)
{
    vec_each (activity, &slice->activities) {
        vec_each (label, &activity->labels)
            vec_free(&label->durations);
        vec_free(&activity->costs);
        vec_free(&activity->hidden);
        vec_free(&activity->waits);
        vec_free(&activity->fibers);
        vec_free(&activity->labels);
        vec_free(&activity->spans);
    }
    vec_free(&slice->activities);
    vec_free(&slice->concurrency_ns);
}
