#include "models/chat_reply.h"
