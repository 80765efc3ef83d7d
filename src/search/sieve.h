#ifndef LAKEWALK_SEARCH_SIEVE_H
#define LAKEWALK_SEARCH_SIEVE_H

/* Rules out 64 names at a time by their traits, without reading them. */

#include "search/cost.h"
#include "search/snapshot.h"

struct sieve;

/* The term and the snapshot outlive it. */
struct sieve *sieve_new(const struct snapshot *snapshot,
			const struct term *term);
void sieve_free(struct sieve *sieve);

/* Of the names in that word of the columns, those in which the term might end
 * in one of the ways; "above" is not one. */
uint64_t sieve_pass(const struct sieve *sieve, const struct trail *trail,
		    const struct ways *ways, size_t word, uint64_t names);

#endif
