#include "util/spill_arena.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FIRST_BLOCK_BYTES = 4096, MAX_BLOCK_BYTES = 16 << 20, HEAP_BYTES = 30 << 20 };

typedef struct {
    char *start;
    size_t size;
    bool mapped; /* from the file, and not from the heap */
} Block;

struct SpillArena {
    GArray *blocks;    /* of Block */
    char *next;        /* the free part of the last block */
    size_t room;       /* its size */
    size_t heap_bytes; /* in the blocks that are not mapped */
    int file;          /* or -1 */
    off_t file_bytes;
};

SpillArena *spill_arena_new(void)
{
    SpillArena *arena = g_new(SpillArena, 1);
    *arena = (SpillArena){.blocks = g_array_new(false, false, sizeof(Block)), .file = -1};
    return arena;
}

void spill_arena_free(SpillArena *arena)
{
    for (size_t i = 0; i < arena->blocks->len; i++) {
        Block block = g_array_index(arena->blocks, Block, i);
        if (block.mapped)
            munmap(block.start, block.size);
        else
            g_free(block.start);
    }
    if (arena->file >= 0)
        close(arena->file);
    g_array_unref(arena->blocks);
    g_free(arena);
}

void spill_arena_trim(SpillArena *arena)
{
    for (size_t i = 0; i < arena->blocks->len; i++) {
        Block block = g_array_index(arena->blocks, Block, i);
        if (block.mapped)
            madvise(block.start, block.size, MADV_DONTNEED);
    }
}

/* Extends the file and maps the new part; NULL on a failure. The space is reserved first, since
 * writing to a mapped page that a full disk cannot hold would kill the process. */
static char *map_block(SpillArena *arena, size_t size)
{
    if (arena->file < 0)
        arena->file = open(g_get_tmp_dir(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (arena->file < 0 || posix_fallocate(arena->file, arena->file_bytes, (off_t)size) != 0)
        return NULL;
    char *start =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, arena->file, arena->file_bytes);
    if (start == MAP_FAILED)
        return NULL;
    arena->file_bytes += (off_t)size;
    spill_arena_trim(arena);
    return start;
}

static void add_block(SpillArena *arena, size_t least)
{
    Block block = {.size = CLAMP(arena->heap_bytes, FIRST_BLOCK_BYTES, MAX_BLOCK_BYTES)};
    while (block.size < least)
        block.size *= 2;
    if (arena->heap_bytes >= HEAP_BYTES)
        block.start = map_block(arena, block.size);
    block.mapped = block.start != NULL;
    if (!block.mapped) {
        block.start = g_malloc(block.size);
        arena->heap_bytes += block.size;
    }
    g_array_append_val(arena->blocks, block);
    arena->next = block.start;
    arena->room = block.size;
}

void *spill_arena_allocate(SpillArena *arena, size_t size)
{
    size = (size + sizeof(double) - 1) & ~(sizeof(double) - 1);
    if (size > arena->room || !arena->next)
        add_block(arena, size);
    void *start = arena->next;
    arena->next += size;
    arena->room -= size;
    return start;
}

char *spill_arena_copy(SpillArena *arena, const char *text)
{
    if (!text)
        return NULL;
    size_t size = strlen(text) + 1;
    return memcpy(spill_arena_allocate(arena, size), text, size);
}
