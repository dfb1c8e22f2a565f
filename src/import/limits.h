/* What a log may ask of memory and time. Each is far above any real file; docs/importing.md lists
 * them for users. */
#pragma once

enum {
    LONGEST_LINE = 16 << 20, /* bytes; also of a table's row that goes on over several lines */
    MOST_COLUMNS = 2000,
    LARGEST_RECORD = 128 << 20, /* bytes of one record of JSON */
    MOST_VALUES = 2000000,      /* in one such */
    DEEPEST_NESTING = 1100, /* of JSON or XML; browsers stop at 512 elements, of two levels each */
    /* A file may unpack to FREELY_UNPACKED bytes, and MOST_EXPANSION more for each of its own. */
    FREELY_UNPACKED = 64 << 20,
    MOST_EXPANSION = 500,
};
