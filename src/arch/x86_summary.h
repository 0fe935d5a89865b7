// What an instruction does, apart from its displacement and immediate.
#pragma once

#include "arch/x86_decode.h"

#include <Zydis/Zydis.h>

void x86_summarize(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands,
                   struct x86_instruction *out);
