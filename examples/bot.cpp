// A minimal player for the tower contest. It makes the same moves as bot.py.
//
//   g++ -O2 -std=c++17 -o bot examples/bot.cpp
//   polystack judge -- ./bot

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

struct Cell {
    int x, y;  // y rises
};
using Cells = std::vector<Cell>;
using Heights = std::vector<int>;

// Each piece at 0 degrees.
const std::map<std::string, Cells> PIECES = {
    {"o", {{0, 0}, {1, 0}, {0, 1}, {1, 1}}}, {"j", {{0, 0}, {1, 0}, {2, 0}, {0, 1}}},
    {"l", {{0, 0}, {1, 0}, {2, 0}, {2, 1}}}, {"s", {{0, 0}, {1, 0}, {1, 1}, {2, 1}}},
    {"z", {{1, 0}, {2, 0}, {0, 1}, {1, 1}}}, {"i", {{0, 0}, {1, 0}, {2, 0}, {3, 0}}},
    {"t", {{0, 0}, {1, 0}, {2, 0}, {1, 1}}},
};

// A quarter turn counter-clockwise.
Cells turned(Cells cells) {
    int top = 0;
    for (Cell cell : cells) top = std::max(top, cell.y);
    for (Cell& cell : cells) cell = {top - cell.y, cell.x};
    return cells;
}

// The columns' heights once the cells have fallen with their left edge in column `left`, from 0.
Heights drop(Heights heights, const Cells& cells, int left) {
    int row = 0;
    for (auto [x, y] : cells) row = std::max(row, heights[left + x] - y);
    for (auto [x, y] : cells) heights[left + x] = std::max(heights[left + x], row + y + 1);
    return heights;
}

// Lower is better.
long long cost(const Heights& heights) {
    long long lowest = *std::min_element(heights.begin(), heights.end()), sum = 0;
    for (size_t x = 0; x < heights.size(); x++) {
        sum += 40LL * heights[x] + (heights[x] - lowest) * (heights[x] - lowest);
        if (x > 0) sum += 8LL * std::abs(heights[x] - heights[x - 1]);
    }
    return sum;
}

// Answer with the best move, and return the heights after it.
Heights play(const Heights& heights, Cells cells) {
    Heights best;
    long long bestCost = LLONG_MAX;
    int bestLeft = 0, bestDegrees = 0;
    for (int degrees = 0; degrees < 360; degrees += 90, cells = turned(cells)) {
        int right = 0;
        for (Cell cell : cells) right = std::max(right, cell.x);
        for (int left = 0; left + right < static_cast<int>(heights.size()); left++) {
            Heights after = drop(heights, cells, left);
            if (cost(after) < bestCost) best = after, bestCost = cost(after), bestLeft = left, bestDegrees = degrees;
        }
    }
    std::cout << "pos " << bestLeft + 1 << ' ' << bestDegrees << std::endl;  // endl flushes, which the judge waits for
    return best;
}

int main() {
    Heights heights;
    std::string line, word, value;
    while (std::getline(std::cin, line)) {  // the game ends when the input closes
        std::istringstream(line) >> word >> value;
        heights = word == "start" ? Heights(std::stoi(value)) : play(heights, PIECES.at(value));
    }
}
