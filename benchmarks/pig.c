/* Two-player Pig to 100 with random play, by hand and with no checks: the practical limit for speed.py.
   It draws the same numbers as ruledsl, so it plays the same games. */

#include <stdint.h>

#define GAMMA 0x9E3779B97F4A7C15u

static inline uint64_t mix(uint64_t z) {
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return z ^ z >> 31;
}

static inline uint32_t below(uint64_t *stream, uint32_t count) {
    uint64_t product;
    do product = (mix(*stream += GAMMA) >> 32) * count;
    while ((uint32_t)product < -count % count);
    return product >> 32;
}

/* The number of games that the first seat wins. */
int64_t pig(uint64_t seed, int64_t games) {
    uint64_t run = mix(seed + GAMMA);
    int64_t wins = 0;
    for (int64_t game = 0; game < games; game++) {
        uint64_t played = mix(run + (game + 1) * GAMMA), dice = mix(played + GAMMA);
        uint64_t seats[2] = {mix(played + 2 * GAMMA), mix(played + 3 * GAMMA)};
        int scores[2] = {0, 0}, seat = 1;
        do {
            int total = 0;
            seat ^= 1;
            while (scores[seat] + total < 100 && below(&seats[seat], 2) == 0) {
                int face = 1 + below(&dice, 6);
                if (face == 1) {
                    total = 0;
                    break;
                }
                total += face;
            }
            scores[seat] += total;
        } while (scores[seat] < 100);
        wins += seat == 0;
    }
    return wins;
}
