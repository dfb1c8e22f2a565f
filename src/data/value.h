/* A typed value: a cell of a result table, or a parameter or column of an SQL statement.
 * It borrows its text or bytes. */
#pragma once

#include "util/error.h"

#include <math.h>

typedef enum __attribute__((packed)) {
    VALUE_NULL,
    VALUE_INT,
    VALUE_REAL,
    VALUE_TEXT,
    VALUE_BLOB,
} ValueType;

typedef struct {
    ValueType type;
    bool secret;   /* rare typing: masked in reports and exports */
    bool typed;    /* may be or come from typing: masked there unless known to be harmless */
    bool borrowed; /* the text outlives its table, which therefore need not copy it */
    uint32_t size; /* of a blob, in bytes */
    union {
        int64_t integer;
        double real;
        const char *text;
        const void *blob;
    };
} Value;

/* A row or a list of parameters. VALUES(a, b) makes one that lasts to the end of the block. */
typedef struct {
    const Value *items;
    size_t count;
} Values;

#define VALUES(...)                                                                                \
    ((Values){(const Value[]){__VA_ARGS__}, sizeof((const Value[]){__VA_ARGS__}) / sizeof(Value)})
#define NO_VALUES ((Values){NULL, 0})

static inline Value value_null(void)
{
    return (Value){.type = VALUE_NULL};
}

static inline Value value_int(int64_t integer)
{
    return (Value){.type = VALUE_INT, .integer = integer};
}

static inline Value value_count(uint64_t count)
{
    return value_int((int64_t)count);
}

/* A count, but null for 0. */
static inline Value value_count_or_null(uint64_t count)
{
    return count ? value_count(count) : value_null();
}

/* NaN and the infinities are null. */
static inline Value value_real(double real)
{
    return isfinite(real) ? (Value){.type = VALUE_REAL, .real = real} : value_null();
}

/* NULL is null. */
static inline Value value_text(const char *text)
{
    return text ? (Value){.type = VALUE_TEXT, .text = text} : value_null();
}

static inline Value value_blob(const void *blob, size_t size)
{
    return (Value){.type = VALUE_BLOB, .blob = size ? blob : "", .size = (uint32_t)size};
}

static inline Value value_bytes(GBytes *bytes)
{
    return value_blob(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static inline Value value_secret_if(bool secret, Value value)
{
    value.secret = secret;
    return value;
}

static inline Value value_typed(Value value)
{
    value.typed = true;
    return value;
}

/* The value as a double; NaN unless it is a number. */
static inline double value_number(Value value)
{
    if (value.type == VALUE_INT)
        return (double)value.integer;
    return value.type == VALUE_REAL ? value.real : NAN;
}

/* -1, 0 or 1, for comparison functions. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Ascending order of floats, for qsort() and g_array_sort(). */
static inline int compare_floats(const void *a, const void *b)
{
    return ORDER(*(const float *)a, *(const float *)b);
}
