// Comes before every file of the runtime, so that all addresses are relative and need no GOT.
#pragma once
#pragma GCC visibility push(hidden)
