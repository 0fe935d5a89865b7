#pragma once

// From now on the collector reports what it moves. That slows it, so it waits until it is needed.
void profiler_follow_objects(void);
