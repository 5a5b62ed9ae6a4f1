/* How the numbers of aggregates are spelled. */
#pragma once

#include "base/buffer.h"
#include "plan/results.h"

__extension__ typedef unsigned __int128 wide_unsigned;

void number_add_unsigned(struct buffer *out, wide_unsigned number);
void number_add(struct buffer *out, wide_int number);
/* Exactly: 1500 with three `decimals` is 1.5. */
void number_add_scaled(struct buffer *out, wide_int number, unsigned decimals);
/* With as many digits as a double holds. There must be a count. */
void number_add_average(struct buffer *out, const struct result *result);
/* To two decimals. */
void number_add_short_average(struct buffer *out, const struct result *result);

/* 4K for 4096. What is no whole number of K is spelled out. */
void number_add_size(struct buffer *out, wide_int number);
/* In ns, µs, ms or s: with three digits, unless it is to be exact. */
void number_add_duration(struct buffer *out, wide_int ns, bool is_exact);

/* The numbers that actions give, besides their count and buckets. */
enum figure {
    FIGURE_VALUE,
    FIGURE_MIN,
    FIGURE_MAX,
    FIGURE_AVG,
    FIGURE_SUM,
    FIGURE_QUANTILES, /* and one more for each further enum quantile */
    FIGURE_KINDS = FIGURE_QUANTILES + QUANTILE_KINDS
};

const char *figure_name(enum figure figure);
bool measure_has_figure(const struct measure *measure, enum figure figure);
/* Of no values at all, only a count and a sum are. */
bool figure_is_defined(const struct measure *measure, const struct result *result,
                       enum figure figure);
bool figure_is_average(const struct measure *measure, enum figure figure);
/* An average is rounded towards zero. */
wide_int figure_of(const struct measure *measure, const struct result *result, enum figure figure);
/* For machines. It must be defined. */
void figure_add(struct buffer *out, const struct measure *measure, const struct result *result,
                enum figure figure);
