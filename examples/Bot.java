// A minimal player for the tower contest. It makes the same moves as bot.py.
//
//   javac -d build examples/Bot.java
//   polystack judge -- java -cp build Bot

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.Map;

public class Bot {
    // The cells {x, y} of each piece at 0 degrees, with y rising.
    static final Map<String, int[][]> PIECES = Map.of(
        "o", new int[][] {{0, 0}, {1, 0}, {0, 1}, {1, 1}},
        "j", new int[][] {{0, 0}, {1, 0}, {2, 0}, {0, 1}},
        "l", new int[][] {{0, 0}, {1, 0}, {2, 0}, {2, 1}},
        "s", new int[][] {{0, 0}, {1, 0}, {1, 1}, {2, 1}},
        "z", new int[][] {{1, 0}, {2, 0}, {0, 1}, {1, 1}},
        "i", new int[][] {{0, 0}, {1, 0}, {2, 0}, {3, 0}},
        "t", new int[][] {{0, 0}, {1, 0}, {2, 0}, {1, 1}});

    /** The greatest x (axis 0) or y (axis 1). */
    static int extent(int[][] cells, int axis) {
        int most = 0;
        for (int[] cell : cells) most = Math.max(most, cell[axis]);
        return most;
    }

    /** A quarter turn counter-clockwise. */
    static int[][] turned(int[][] cells) {
        int top = extent(cells, 1);
        return Arrays.stream(cells).map(cell -> new int[] {top - cell[1], cell[0]}).toArray(int[][]::new);
    }

    /** The columns' heights once the cells have fallen with their left edge in column `left`, from 0. */
    static int[] drop(int[] heights, int[][] cells, int left) {
        int row = 0;
        for (int[] cell : cells) row = Math.max(row, heights[left + cell[0]] - cell[1]);
        int[] after = heights.clone();
        for (int[] cell : cells) after[left + cell[0]] = Math.max(after[left + cell[0]], row + cell[1] + 1);
        return after;
    }

    /** Lower is better. */
    static long cost(int[] heights) {
        long lowest = Arrays.stream(heights).min().getAsInt(), sum = 0;
        for (int x = 0; x < heights.length; x++) {
            sum += 40L * heights[x] + (heights[x] - lowest) * (heights[x] - lowest);
            if (x > 0) sum += 8L * Math.abs(heights[x] - heights[x - 1]);
        }
        return sum;
    }

    /** Answers with the best move, and returns the heights after it. */
    static int[] play(int[] heights, int[][] cells) {
        int[] best = null;
        String answer = null;
        for (int degrees = 0; degrees < 360; degrees += 90, cells = turned(cells)) {
            for (int left = 0; left + extent(cells, 0) < heights.length; left++) {
                int[] after = drop(heights, cells, left);
                if (best == null || cost(after) < cost(best)) {
                    best = after;
                    answer = "pos " + (left + 1) + " " + degrees;
                }
            }
        }
        System.out.println(answer);
        System.out.flush(); // the judge waits for this
        return best;
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        int[] heights = {};
        for (String line; (line = input.readLine()) != null; ) { // the game ends when the input closes
            String[] words = line.split(" ");
            heights = words[0].equals("start") ? new int[Integer.parseInt(words[1])] : play(heights, PIECES.get(words[1]));
        }
    }
}
