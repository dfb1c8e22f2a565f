/* Limits on the memory and time that a log can demand. Each is far above any real file, and the
 * manual lists them for users. */
#pragma once

enum {
    MAX_LINE_BYTES = 16 << 20, /* bytes; also of a table's row that goes on over several lines */
    MAX_TABLE_COLUMNS = 2000,
    MAX_RECORD_BYTES = 128 << 20, /* bytes of one record of JSON */
    MAX_RECORD_VALUES = 2000000,  /* in one record of JSON */
    MAX_NESTING = 1100, /* of JSON or XML; browsers stop at 512 elements, of two levels each */
    MAX_WORKBOOK_BYTES = 512 << 20, /* of an .xlsx file, and of the text of its cells */
    /* A file may decompress to UNPACK_ALLOWANCE_BYTES, or to MAX_COMPRESSION_RATIO times its own
     * size. */
    UNPACK_ALLOWANCE_BYTES = 64 << 20,
    MAX_COMPRESSION_RATIO = 500,
};
