/* Dellacherie's agent on a board 10 wide in ordinary scalar C: bit masks for rows, one placement at a time.
 * It is the fixed point that speed.py measures against.
 *
 *     cc -O2 -march=native baseline.c -o baseline && ./baseline [PIECES [HEIGHT]]
 *
 * With a height of 10 it clears about 2,300 lines a game, as polystack's `dellacherie` does.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define WIDTH 10
#define MAX_HEIGHT 20
#define FULL_ROW ((1u << WIDTH) - 1)

struct rotation {
    int width, height, floor[4]; /* floor: each column's lowest cell */
    unsigned mask[4];
};
struct stack {
    int used; /* rows that are not empty */
    unsigned short mask[MAX_HEIGHT + 4];
};

/* Each piece's distinct rotations. A hexadecimal digit is a row, the lowest last, with the left column in bit 0. */
static const unsigned PICTURES[7][5] = {
    {0x33}, {0x17, 0x223, 0x74, 0x311}, {0x47, 0x322, 0x71, 0x113}, {0x63, 0x132},
    {0x36, 0x231}, {0xf, 0x1111}, {0x27, 0x232, 0x72, 0x131},
};
static struct rotation rotations[7][5];
static int ceiling = MAX_HEIGHT;

static struct rotation unpack(unsigned picture) {
    struct rotation r = {0};
    for (unsigned seen = 0; picture; picture >>= 4, r.height++) {
        r.mask[r.height] = picture & 15;
        for (int x = 0; x < 4; x++)
            if ((picture & ~seen) >> x & 1) r.floor[x] = r.height, r.width++;
        seen |= picture & 15;
    }
    return r;
}

/* Fix the piece, remove full rows, and return how many. `eroded` gets that number times the piece's cells in them. */
static int settle(struct stack *s, const struct rotation *r, int left, int row, int *eroded) {
    int lines = 0, cells = 0;
    for (int y = 0; y < r->height; y++)
        if ((s->mask[row + y] |= r->mask[y] << left) == FULL_ROW) lines++, cells += __builtin_popcount(r->mask[y]);
    if (s->used < row + r->height) s->used = row + r->height;
    if (lines) {
        int kept = row;
        for (int y = row; y < s->used; y++)
            if (s->mask[y] != FULL_ROW) s->mask[kept++] = s->mask[y];
        while (s->used > kept) s->mask[--s->used] = 0;
    }
    *eroded = lines * cells;
    return lines;
}

/* Row transitions + column transitions + 4 x holes + wells. */
static int penalty(const struct stack *s) {
    int sum = 2 * (ceiling - s->used);
    unsigned above = 0, covered = 0;
    for (int y = s->used - 1; y >= 0; y--) {
        unsigned row = s->mask[y], on_left = row << 1 | 1, walled = row | 1u << WIDTH;
        sum += __builtin_popcount(on_left ^ walled) + __builtin_popcount(row ^ above);
        sum += 4 * __builtin_popcount(covered & ~row);
        unsigned well = ~row & on_left & walled >> 1;
        for (int below = y; below >= 0 && (well &= ~s->mask[below]); below--) sum += __builtin_popcount(well);
        covered |= above = row;
    }
    return sum + __builtin_popcount(above ^ FULL_ROW);
}

/* Make the best move and return the lines cleared, or -1 if no move fits. */
static int play(struct stack *s, int piece) {
    int heights[WIDTH] = {0}, least = 0, lines = -1;
    for (int y = 0; y < s->used; y++)
        for (int x = 0; x < WIDTH; x++) heights[x] = s->mask[y] >> x & 1 ? y + 1 : heights[x];
    struct stack chosen = *s;
    for (const struct rotation *r = rotations[piece]; r->width; r++)
        for (int left = 0; left + r->width <= WIDTH; left++) {
            int row = 0, eroded;
            for (int x = 0; x < r->width; x++)
                if (row < heights[left + x] - r->floor[x]) row = heights[left + x] - r->floor[x];
            if (row + r->height > ceiling) continue;
            struct stack trial = *s;
            int cleared = settle(&trial, r, left, row, &eroded);
            int cost = 2 * (penalty(&trial) - eroded + row) + r->height; /* doubled, for the landing height's halves */
            if (lines < 0 || cost < least) least = cost, lines = cleared, chosen = trial;
        }
    *s = chosen;
    return lines;
}

int main(int argc, char **argv) {
    long pieces = argc > 1 ? atol(argv[1]) : 300000, lines = 0, games = 0;
    if (argc > 2) ceiling = atoi(argv[2]);
    if (pieces < 1 || ceiling < 4 || ceiling > MAX_HEIGHT) return fputs("usage: baseline [PIECES [4..20]]\n", stderr), 2;
    for (int piece = 0; piece < 7; piece++)
        for (int turn = 0; turn < 4; turn++) rotations[piece][turn] = unpack(PICTURES[piece][turn]);

    struct stack s = {0};
    clock_t started = clock();
    for (long n = 0; n < pieces; n++) {
        int cleared = play(&s, rand() % 7);
        if (cleared < 0) games++, s = (struct stack){0};
        else lines += cleared;
    }
    double seconds = (double)(clock() - started) / CLOCKS_PER_SEC;
    printf("%ld lines, %ld games lost; pieces a second: %.0f\n", lines, games, pieces / seconds);
}
