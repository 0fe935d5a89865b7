// Usage: duktape_host SCALE. Runs a mix of JavaScript in the Duktape interpreter.
#include <duktape.h>
#include <stdio.h>
#include <stdlib.h>

static const char script[] =
    "(function (scale) {"
    "  function Account(id) { this.id = id; this.entries = []; }"
    "  Account.prototype.post = function (sum) { this.entries.push({sum: sum, note: 'n' + sum}); };"
    "  var check = 0;"
    "  for (var round = 0; round < scale; round++) {"
    "    var accounts = {};"
    "    for (var i = 0; i < 2000; i++) {"
    "      var id = 'account-' + (i * 7919 + round) % 97;"
    "      (accounts[id] = accounts[id] || new Account(id)).post(i * i % 1009);"
    "    }"
    "    var text = JSON.stringify(accounts), copy = JSON.parse(text);"
    "    Object.keys(copy).sort().forEach(function (id) {"
    "      check += copy[id].entries.reduce(function (all, entry) { return all + entry.sum; }, 0);"
    "    });"
    "    check += text.slice(0, 9000).replace(/n(\\d+)/g, '$1').split(',').length;"
    "  }"
    "  return check;"
    "})";

int main(int, char **argv)
{
    duk_context *context = duk_create_heap_default();
    duk_eval_string(context, script);
    duk_push_int(context, atoi(argv[1]));
    duk_call(context, 1);
    printf("%.0f\n", duk_get_number(context, -1));
    duk_destroy_heap(context);
}
