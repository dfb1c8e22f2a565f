#include "store/event_writer.h"

#include "data/value.h"
#include "store/event_block.h"
#include "store/events.h"
#include "store/query.h"

/* How much text is held back. Little is enough while few sessions are under way at once, and a
 * short flush lets the thread that reads the log go on. The limit doubles whenever a flush shows
 * that the one before it cut many blocks short. */
enum { FIRST_LIMIT_BYTES = 128 << 10, MAX_LIMIT_BYTES = 32 << 20, MAX_BLOCK_BYTES = 256 << 10 };
enum { BLOCKS_PER_RESUMED = 8 };

/* Consecutive events of one block, as a span of the writer's text. */
typedef struct {
    uint32_t start, end;
    uint32_t next; /* the block's next span, or 0 */
} Span;

typedef struct {
    int64_t id;
    int64_t base_us;
    EventStream *stream;
    uint32_t events, bytes;
    uint32_t first_span, last_span;
} Block;

struct EventWriter {
    Workspace *workspace;
    int64_t file;
    GString *text;     /* the events in order of arrival, each after a comma */
    GArray *spans;     /* of Span */
    GArray *blocks;    /* of Block */
    GString *joined;   /* the texts of the blocks that are being inserted */
    EventStream *last; /* of the last event, or NULL after a flush */
    size_t limit;      /* the length of `text` at which it is flushed */
    size_t resumed;    /* blocks that go on with a session whose last block was flushed */
    int64_t last_id;   /* of the last block */
    bool unsorted;     /* some block has a lower id than the one before it */
};

EventWriter *event_writer_new(Workspace *workspace, int64_t file)
{
    EventWriter *writer = g_new(EventWriter, 1);
    *writer = (EventWriter){.workspace = workspace,
                            .file = file,
                            .limit = FIRST_LIMIT_BYTES,
                            .text = g_string_new(NULL),
                            .spans = g_array_new(false, false, sizeof(Span)),
                            .blocks = g_array_new(false, false, sizeof(Block)),
                            .joined = g_string_new(NULL)};
    return writer;
}

void event_writer_free(EventWriter *writer)
{
    g_string_free(writer->text, true);
    g_array_unref(writer->spans);
    g_array_unref(writer->blocks);
    g_string_free(writer->joined, true);
    g_free(writer);
}

static Span *span_at(const EventWriter *writer, uint32_t index)
{
    return &g_array_index(writer->spans, Span, index);
}

/* The block that takes the stream's next event, with its last span at the end of the text. */
static Block *block_for(EventWriter *writer, EventStream *stream, const Event *event)
{
    Block *block = stream->block ? &g_array_index(writer->blocks, Block, stream->block - 1) : NULL;
    bool has_room = block && block->events < MAX_BLOCK_EVENTS && block->bytes < MAX_BLOCK_BYTES;
    if (has_room && stream == writer->last)
        return block;
    writer->last = stream;
    uint32_t span = writer->spans->len;
    g_array_append_vals(writer->spans, &(Span){.start = (uint32_t)writer->text->len}, 1);
    if (has_room) {
        span_at(writer, block->last_span)->next = span;
        block->last_span = span;
        return block;
    }
    Block fresh = {.id = event_id(stream->session, stream->steps + 1),
                   .base_us = event->time_us == NO_TIME ? 0 : event->time_us,
                   .stream = stream,
                   .first_span = span,
                   .last_span = span};
    writer->resumed += !block && stream->steps > 0;
    writer->unsorted |= fresh.id < writer->last_id;
    writer->last_id = fresh.id;
    g_array_append_val(writer->blocks, fresh);
    stream->block = writer->blocks->len;
    return &g_array_index(writer->blocks, Block, stream->block - 1);
}

void event_writer_add(EventWriter *writer, EventStream *stream, const Event *event)
{
    Block *block = block_for(writer, stream, event);
    size_t before = writer->text->len;
    event_block_append(writer->text, (BlockOrigin){block->base_us, writer->file}, event);
    span_at(writer, block->last_span)->end = (uint32_t)writer->text->len;
    block->bytes += (uint32_t)(writer->text->len - before);
    block->events++;
    stream->steps++;
    if (writer->text->len >= writer->limit)
        event_writer_flush(writer);
}

/* Copies the block's spans to `at`, as a JSON array and its terminator. */
static char *join_spans(const EventWriter *writer, const Block *block, char *at)
{
    char *start = at;
    for (const Span *span = span_at(writer, block->first_span);;
         span = span_at(writer, span->next)) {
        at = mempcpy(at, writer->text->str + span->start, span->end - span->start);
        if (!span->next)
            break;
    }
    *start = '[';
    return mempcpy(at, "]", sizeof "]");
}

static void insert_blocks(EventWriter *writer, const Block *blocks, size_t count)
{
    enum { ID, FILE_ID, STEPS, BASE_US, EVENTS, COLUMNS };
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += blocks[i].bytes + sizeof "]";
    char *at = g_string_set_size(writer->joined, bytes)->str;
    Value rows[INSERT_ROWS][COLUMNS];
    for (size_t i = 0; i < count; i++) {
        rows[i][ID] = value_int(blocks[i].id);
        rows[i][FILE_ID] = value_int(writer->file);
        rows[i][STEPS] = value_int(blocks[i].events);
        rows[i][BASE_US] = value_int(blocks[i].base_us);
        rows[i][EVENTS] = value_text(at);
        at = join_spans(writer, &blocks[i], at);
        blocks[i].stream->block = 0;
    }
    query_insert(writer->workspace, "event_blocks.add", rows[0], count, COLUMNS);
}

static int compare_blocks(const void *a, const void *b)
{
    return ORDER(((const Block *)a)->id, ((const Block *)b)->id);
}

void event_writer_flush(EventWriter *writer)
{
    if (writer->resumed > 1 && BLOCKS_PER_RESUMED * writer->resumed > writer->blocks->len)
        writer->limit = MIN(2 * writer->limit, MAX_LIMIT_BYTES);
    if (writer->unsorted)
        g_array_sort(writer->blocks, compare_blocks);
    for (size_t i = 0; i < writer->blocks->len; i += INSERT_ROWS)
        insert_blocks(writer, &g_array_index(writer->blocks, Block, i),
                      MIN(INSERT_ROWS, writer->blocks->len - i));
    g_string_truncate(writer->text, 0);
    g_array_set_size(writer->spans, 0);
    g_array_set_size(writer->blocks, 0);
    writer->last = NULL;
    writer->resumed = 0;
    writer->unsorted = false;
}
