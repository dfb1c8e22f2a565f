/* An arena allocator whose memory beyond the first few megabytes is a mapped, nameless temporary
 * file. Pointers stay valid until the arena is freed, but pages that have not been used lately can
 * leave the process, so a large arena that is walked in order takes little memory.
 *
 * One thread allocates and trims. Others may use what has been allocated at any time. */
#pragma once

#include "util/error.h"

typedef struct SpillArena SpillArena;

SpillArena *spill_arena_new(void);
void spill_arena_free(SpillArena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpillArena, spill_arena_free)

/* Uninitialised memory, aligned for pointers and doubles. If there is no room for the temporary
 * file, the memory comes from the heap. */
void *spill_arena_allocate(SpillArena *arena, size_t size);
/* A copy of `text`, which may be NULL. */
char *spill_arena_copy(SpillArena *arena, const char *text);
/* Gives the file's pages back to the system, which reads them again when they are next used.
 * Allocating does this now and then; a long walk over the arena should too. */
void spill_arena_trim(SpillArena *arena);
enum { ITEMS_BETWEEN_TRIMS = 1 << 16 };
