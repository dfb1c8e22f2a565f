/* What the stand-in servers share. */
#pragma once

#include "tests/support/test.h"

/* A socket that listens on the loopback interface, at a free port if `*port` is 0. */
int loopback_listen(int *port);
/* A request with its body. The caller frees it. */
char *loopback_read(int client);
void loopback_send(int client, const GString *reply);
