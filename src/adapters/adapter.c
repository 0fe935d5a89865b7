#include "adapters/adapter.h"

#include "adapters/text.h"

void adapter_note(const char *sentence)
{
    struct live_message message = {.kind = LIVE_MESSAGE_NOTE};
    text_add(&TEXT_IN(message.text), sentence);
    adapter_send(&message);
}
