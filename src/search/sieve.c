#include "config.h"

#include "search/sieve.h"

/* The columns for one byte of the term. */
struct letter {
	const uint64_t *has;
	const uint64_t *starts;
	/* It follows the byte before it. */
	const uint64_t *follows;
	/* A bit for its code and for each later one. */
	uint64_t codes;
};

struct sieve {
	const struct snapshot *snapshot;
	const struct pattern *part;
	/* Where the last part starts, and its first code. */
	size_t start;
	unsigned code;
	size_t length;
	struct letter letters[];
};

struct sieve *sieve_new(const struct snapshot *snapshot,
			const struct term *term)
{
	const char *text = term->whole.text;
	size_t length = term->whole.length;
	struct sieve *sieve = xcalloc(
		1, sizeof(*sieve) + (length + 1) * sizeof(struct letter));

	sieve->snapshot = snapshot;
	sieve->part = &term->parts[term->count - 1];
	sieve->start = length - sieve->part->length;
	sieve->code = key_code(text[sieve->start]);
	sieve->length = length;
	for (size_t i = length; i-- > 0;) {
		unsigned code = key_code(text[i]);
		unsigned pair = key_pair(i ? key_code(text[i - 1]) : 0, code);

		sieve->letters[i] = (struct letter){
			snapshot_trait(snapshot, TRAIT_HAS + code),
			snapshot_trait(snapshot, TRAIT_STARTS + code),
			snapshot_trait(snapshot, TRAIT_PAIR + pair),
			sieve->letters[i + 1].codes | (uint64_t)1 << code,
		};
	}
	return sieve;
}

void sieve_free(struct sieve *sieve)
{
	free(sieve);
}

/* Each of these keeps the names that may have some bytes of the term... */

/* ...anywhere. */
static uint64_t keep_having(const struct sieve *sieve, size_t from, size_t word,
			    uint64_t names)
{
	const uint64_t *has = snapshot_trait(sieve->snapshot, TRAIT_HAS) + word;
	size_t words = sieve->snapshot->words;

	for (uint64_t codes = sieve->letters[from].codes; codes;
	     codes &= codes - 1)
		names &= has[(size_t)__builtin_ctzll(codes) * words];
	return names;
}

/* ...in a row. */
static uint64_t keep_run(const struct sieve *sieve, size_t from, size_t end,
			 size_t word, uint64_t names)
{
	for (size_t i = from + 1; i < end; i++)
		names &= sieve->letters[i].follows[word];
	return names;
}

/* ...each at the start of a word or after the one before. */
static uint64_t keep_initials(const struct sieve *sieve, size_t from,
			      size_t word, uint64_t names)
{
	for (size_t i = from; i < sieve->length; i++)
		names &= sieve->letters[i].follows[word] |
			 sieve->letters[i].starts[word];
	return names;
}

/* ...first. */
static uint64_t keep_leading(const struct sieve *sieve, size_t word,
			     uint64_t names)
{
	for (unsigned n = 0; n < CODE_BITS; n++)
		names &=
			snapshot_trait(sieve->snapshot, TRAIT_FIRST + n)[word] ^
			((uint64_t)(sieve->code >> n & 1) - 1);
	return names;
}

/* ...with a typo, which spares one half and all letters but one. */
static uint64_t keep_typo(const struct sieve *sieve, size_t word,
			  uint64_t names)
{
	const struct letter *letters = sieve->letters;
	size_t start = sieve->start, middle = start + sieve->part->length / 2;
	uint64_t all = names;

	if (!sieve->part->forgiving)
		return 0;
	if (!sieve->part->ascii)
		return names;
	for (size_t i = start; i < sieve->length; i++) {
		names = (names & letters[i].has[word]) | all;
		all &= letters[i].has[word];
	}
	if (!names)
		return 0;
	return keep_run(sieve, start, middle, word,
			names & letters[start].starts[word]) |
	       keep_run(sieve, middle + 1, sieve->length, word, names);
}

/* Keeps the names that may match the last part at least so well. */
static uint64_t keep_matching(const struct sieve *sieve, enum match worst,
			      size_t word, uint64_t names)
{
	size_t start = sieve->start;
	uint64_t starts, run, initials;

	if (start == sieve->length)
		return names;
	names = keep_having(sieve, start, word, names);
	if (!names || worst >= MATCH_SCATTERED)
		return names;
	run = keep_run(sieve, start, sieve->length, word, names);
	if (worst <= MATCH_PREFIX)
		return keep_leading(sieve, word, run);
	starts = sieve->letters[start].starts[word];
	if (worst == MATCH_WORD)
		return run & starts;
	initials = keep_initials(sieve, start + 1, word, names & starts);
	if (worst == MATCH_LEADING_INITIALS)
		return (run & starts) | keep_leading(sieve, word, initials);
	if (worst == MATCH_INITIALS)
		return initials;
	if (worst == MATCH_INSIDE)
		return initials | run;
	return initials | run | keep_leading(sieve, word, names);
}

uint64_t sieve_pass(const struct sieve *sieve, const struct trail *trail,
		    const struct ways *ways, size_t word, uint64_t names)
{
	uint64_t kept = 0, having;

	/* Any other match also has its letters in order. */
	if (ways->scattered)
		return keep_having(sieve, trail->scattered, word, names);
	if (ways->below > MATCH_EXACT)
		kept = keep_matching(sieve, ways->below - 1, word, names);
	if (ways->below > MATCH_TYPO_EXACT)
		kept |= keep_typo(sieve, word, names);
	if (ways->initials &&
	    (having = keep_having(sieve, trail->initials, word, names)))
		kept |= keep_initials(sieve, trail->initials, word, having);
	return kept;
}
