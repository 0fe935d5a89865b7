// Intel's header expects Microsoft's meaning of this word.
#include <windows.h>
#undef __forceinline
#define __forceinline inline
